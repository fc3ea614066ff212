"""The defaults here need only an information schema. A warehouse with zero-copy clones overrides
`clone_table`, and `_CATALOG` to give sizes and versions; one that must copy rows writes a `Copier`.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar
from uuid import uuid4

from dbt_groundwork.errors import GroundworkError
from dbt_groundwork.sql import Relation, literal, quoted
from dbt_groundwork.warehouses.base.core import Core
from dbt_groundwork.warehouses.session import Session

Connect = Callable[[], AbstractContextManager[Session]]
"""Opens a connection for the calling thread."""
Find = Callable[[Relation], Relation]
"""From a relation of production's to the name by which it can be read just now."""


class ProductionMoved(GroundworkError):
    """Production replaced a table under a reader, or wanted to. Reading can start again."""


@dataclass(frozen=True)
class Stored:
    """A table or view that exists."""

    relation: Relation
    kind: str
    """The words that follow DROP."""
    size: int | None = None
    """In bytes."""
    version: str | None = None
    """From the catalog: text that changes whenever the rows or columns do."""

    @property
    def is_table(self) -> bool:
        return self.kind == "TABLE"


@dataclass(frozen=True)
class State:
    """What a table held at some moment."""

    content: str
    """Equal only if the table is unchanged."""
    hint: str | None = None
    """Something cheaper to get, by which a copier may know that `content` is still the same."""


@dataclass(frozen=True)
class Prepared:
    """A copy that waits to be published."""

    original: State
    own: str | None = None
    """Its `own_content`, if that is known by now."""


@dataclass(frozen=True)
class Copy:
    original: Stored
    target: Relation
    staging: Relation
    """A free name for it, in a schema that nothing else uses."""


def _folded(relation: Relation) -> tuple[str, str]:
    return (relation.schema or "").lower(), relation.name.lower()


class Copier:
    """One command's reading of production, and its copies. `state` and `prepare` run on several threads."""

    stages: ClassVar[bool] = False
    """Whether `prepare` needs the staging schemas."""

    def __init__(self, warehouse: Cloning, session: Session, connect: Connect) -> None:
        self.warehouse = warehouse
        self.session = session
        self.connect = connect
        self.find: Find = lambda relation: relation
        self.routines: list[Relation] = []
        """The functions and sequences that it has made, and that do not go with a table."""

    @contextmanager
    def preparing(self) -> Iterator[None]:
        """Around the calls of `prepare`, during which `session` is otherwise idle."""
        yield

    @contextmanager
    def alone(self, record: Relation) -> Iterator[None]:
        """Refuse to start while another command is changing the environment that has this record."""
        yield

    @contextmanager
    def moment(
        self, file: Path | None, database: str | None, beside: Sequence[Relation]
    ) -> Iterator[list[Stored]]:
        """Read production as of now. Yields what the schemas of these relations hold."""
        with self.warehouse.reach(self.session, file, database) as self.find:
            yield self.warehouse.catalog(self.session, [self.find(relation) for relation in beside])

    @contextmanager
    def reading(self, session: Session, table: Stored) -> Iterator[None]:
        """Inside, `session` sees the table as of the moment. Raises `ProductionMoved` if it cannot."""
        yield

    def state(self, session: Session, table: Stored, known: State | None) -> State:
        """The state of a table of production's. `known` is what it was when last copied."""
        return State(table.version or uuid4().hex)

    def own_content(self, session: Session, table: Stored) -> str:
        """Likewise for a table in the environment. Without a version, it always counts as changed."""
        return table.version or uuid4().hex

    def prepare(self, session: Session, copy: Copy, state: State) -> Prepared:
        """Do what can be done in parallel. `state` is the original's, which copying may make more exact."""
        # Here each table is replaced whole or not at all, but by itself.
        for statement in self.warehouse.clone_table(copy.original, copy.target):
            session.execute(statement)
        return Prepared(state)

    def publish(self, copies: Sequence[Copy], replaced: Sequence[Stored], ours: Sequence[Relation]) -> None:
        """Put prepared copies in the place of `replaced`, in the caller's transaction.

        `ours` are the views that dbt will rebuild, and which may therefore be lost.
        """
        made = {_folded(copy.target) for copy in copies}
        left = [old for old in replaced if _folded(old.relation) not in made]
        self.warehouse.drop_relations(self.session, left)

    def copy_routines(
        self,
        schemas: Mapping[Relation, Relation],
        wanted: Callable[[str], bool],
        rename: Callable[[str], str],
    ) -> None:
        """Copy the `wanted` functions and sequences from each key's schema to its value's.

        `rename` maps production's schemas in a definition.
        """


class Cloning(Core):
    """Copies, catalogs and grants for developer environments."""

    copier: ClassVar[type[Copier]] = Copier
    folds_unquoted: ClassVar[bool] = True
    """False where a name is stored as it is written, with quotes or without."""

    _CATALOG: ClassVar[str] = """
        SELECT table_schema, table_name, CASE WHEN table_type LIKE '%VIEW' THEN table_type ELSE 'TABLE' END,
            NULL AS size, NULL AS version
        FROM {database}information_schema.tables WHERE LOWER(table_schema) IN ({schemas})
    """

    def common_form(self, sql: str) -> str:
        """For the guard round production: the statement with standard quotes and no word left out."""
        return sql

    def texts(self, values: Iterable[str | None]) -> str:
        """A list of string literals."""
        return ", ".join(self.inline(literal(value)) for value in values)

    def lower_schemas(self, beside: Iterable[Relation]) -> str:
        """Literals for what LOWER makes of these schemas. In PostgreSQL's catalog it changes only ASCII."""
        schemas = {each.schema or "" for each in beside}
        forms = {form for name in schemas for form in (name.lower(), name.encode().lower().decode())}
        return self.texts(sorted(forms))

    def schema_sql(self, beside: Relation) -> str:
        return self.relation(None, beside.database if self.has_databases else None, beside.schema or "").sql

    def _database_dot(self, database: str | None) -> str:
        return f"{self.inline(quoted(database))}." if database and self.has_databases else ""

    def catalog(self, session: Session, beside: Sequence[Relation]) -> list[Stored]:
        """Every table and view in the schemas of these relations."""
        found = []
        for database in dict.fromkeys(relation.database for relation in beside):
            query = self._CATALOG.format(
                database=self._database_dot(database),
                name=self.texts([database]),
                schemas=self.lower_schemas(each for each in beside if each.database == database),
            )
            found += [
                Stored(self.relation(database, schema, name), kind, size and int(size), version)
                for schema, name, kind, size, version in session.query(query)
            ]
        return found

    def find_tables(self, session: Session, database: str | None, name: str) -> list[Relation]:
        """The tables of this name, in any schema."""
        rows = session.query(
            f"SELECT table_schema FROM {self._database_dot(database)}information_schema.tables "
            f"WHERE table_name = {self.texts([name])} ORDER BY 1"
        )
        return [self.relation(database, schema, name) for (schema,) in rows]

    def size(self, session: Session, held: Sequence[Stored]) -> int | None:
        """The bytes that an environment with these relations takes."""
        sizes = [stored.size for stored in held if stored.size is not None]
        return sum(sizes) if sizes or not held else None

    @contextmanager
    def reach(
        self, session: Session, file: Path | None, database: str | None, *, write: bool = False
    ) -> Iterator[Find]:
        """Where databases are files, hold another one open for as long as this lasts."""
        yield lambda relation: relation

    def clone_table(self, original: Stored, target: Relation) -> list[str]:
        """Statements that replace `target` with an independent copy of a table, or of a view's rows."""
        return self.replace_table(target, f"SELECT * FROM {original.relation.sql}")

    def share(self, table: Relation) -> list[str]:
        """Statements that let colleagues read an environment's record."""
        return []

    def drop_relations(self, session: Session, held: Sequence[Stored]) -> None:
        """Drop these and nothing else."""
        for stored in sorted(held, key=lambda stored: stored.is_table):
            session.execute(f"DROP {stored.kind} IF EXISTS {stored.relation.sql}")

    def routines(self, session: Session, beside: Sequence[Relation]) -> list[Relation]:
        """The functions and sequences in the schemas of these relations."""
        return []

    def drop_routines(self, session: Session, routines: Sequence[Relation]) -> None:
        """Drop those of these functions and sequences that exist."""

    def drop_schema(self, beside: Relation) -> str:
        """A statement that fails unless the schema is empty."""
        return f"DROP SCHEMA IF EXISTS {self.schema_sql(beside)} RESTRICT"

    def drop_empty_schema(self, session: Session, beside: Relation) -> None:
        """Raises `WarehouseError` if the schema holds anything."""
        session.execute(self.drop_schema(beside))

    def grants(
        self, role: str, builder: str | None, read: Sequence[Relation], write: Sequence[str]
    ) -> list[str]:
        """SQL for a role that reads the schemas of `read`, where `builder` keeps making new tables, and
        that can make schemas of its own in the databases of `write`.
        """
        raise GroundworkError(f"`groundwork env grants` has no SQL for {self.adapter_type}.")
