"""A landing table: its name, its columns, and how it is created."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from dbt_groundwork.cdc.aliases import Aliases
from dbt_groundwork.errors import GroundworkError
from dbt_groundwork.sql import Column, Columns, Kind, Node, Relation, fill, literal, template
from dbt_groundwork.warehouses import Row, Session, Warehouse
from dbt_groundwork.warehouses.base.landing import LandingTable

CONTENT, METADATA = "record_content", "record_metadata"
RECEIPTS, POSITIONS, REJECTS = "receipts", "offsets", "rejects"
EPOCH = datetime(1970, 1, 1)

_PART = r'"(?:[^"]|"")+"|[^".]+'
_NAME = re.compile(rf"(?:({_PART})\.)?({_PART})\.({_PART})")
_NOW = template("CURRENT_TIMESTAMP")
_SELECT = template("SELECT :cells")


def stored_name(warehouse: Warehouse, name: str) -> str:
    """A name in double quotes is taken exactly. Any other is folded as the warehouse folds it."""
    folded = warehouse.name(name).name
    return name[1:-1].replace('""', '"') if len(name) > 2 and name[0] == name[-1] == '"' else folded


def named_relation(warehouse: Warehouse, text: str, database: str | None) -> Relation:
    """The relation that `[DATABASE.]SCHEMA.TABLE` names. `database` is the target's."""
    if not (match := _NAME.fullmatch(text.strip())):
        raise GroundworkError(
            f"'{text}' is not a table's name. Write SCHEMA.TABLE, and quote a part that has a dot."
        )
    given, schema, table = (part and stored_name(warehouse, part) for part in match.groups())
    if given and not warehouse.has_databases and given.lower() != (database or "").lower():
        raise GroundworkError(f"This target reaches only the database '{database}'. Write SCHEMA.TABLE.")
    return warehouse.relation(given or (database and warehouse.fold(database)), schema, table)


def planned(warehouse: Warehouse, relation: Relation, aliases: Aliases) -> LandingTable:
    """The table as we would create it."""
    columns = [
        Column(warehouse.name(name).name, type_, kind)
        for name, type_, kind in (
            (aliases.row_id, warehouse.type_name("BIGINT"), Kind.INTEGER),
            (CONTENT, warehouse.json_type, Kind.JSON),
            (METADATA, warehouse.json_type, Kind.JSON),
            (aliases.loaded_at, warehouse.type_name("TIMESTAMP"), Kind.TIMESTAMP),
        )
    ]
    if len({column.name.lower() for column in columns}) < len(columns):
        raise GroundworkError(
            f"The aliases row_id and loaded_at must differ from each other, {CONTENT} and {METADATA}."
        )
    return LandingTable(relation, *columns)


@dataclass(frozen=True)
class Destination:
    """A landing table on a connection. It need not exist yet."""

    warehouse: Warehouse
    session: Session
    relation: Relation
    aliases: Aliases

    def columns(self, relation: Relation) -> Columns:
        return self.warehouse.columns(self.session, relation)

    def stored(self, *, reading: bool = False) -> LandingTable | None:
        """Another loader's table may lack the metadata column. That will do for `reading`."""
        if not (found := self.columns(self.relation)):
            return None
        plan = planned(self.warehouse, self.relation, self.aliases)
        needed = [column for column in plan.columns if not (reading and column is plan.metadata)]
        if missing := [column.name for column in needed if column.name not in found]:
            raise GroundworkError(
                f"{self.relation.sql} has no column {' or '.join(missing)}, so it is not a landing table. "
                "Name another table, or set the vars row_id__alias and loaded_at__alias to match it."
            )
        return LandingTable(self.relation, *(found.get(one.name) or one for one in plan.columns))

    def metadata_text(self, table: LandingTable, *path: str) -> Node:
        if table.metadata.name not in self.columns(self.relation):
            return self.warehouse.cast(literal(None), self.warehouse.type_name("TEXT"))
        return self.warehouse.landed_text(table.metadata.of(), *path)

    def creation(self) -> list[str]:
        """Statements that create the table, which is absent, and its schema if need be."""
        warehouse, relation = self.warehouse, self.relation
        statements = warehouse.create_landing(planned(warehouse, relation, self.aliases))
        if self.columns(positions := warehouse.companion(relation, POSITIONS)):
            # They tell of a table that was dropped. The new one must read its topic from the start.
            statements.insert(0, f"DROP TABLE {positions.sql}")
        if relation.schema is None or warehouse.has_schema(self.session, relation):
            return statements
        return [warehouse.create_schema(relation.database, relation.schema), *statements]

    def ensure(self) -> LandingTable:
        if table := self.stored():
            return table
        with self.session.transaction():
            self.run(self.warehouse.lock(self.relation))
            return self.stored() or self.create()

    def create(self) -> LandingTable:
        """In the open transaction, which holds the table's lock."""
        warehouse, relation = self.warehouse, self.relation
        if not warehouse.has_schema(self.session, relation):
            # Two first landings may both find the schema absent, even if their tables differ.
            self.run(warehouse.lock(warehouse.relation(None, None, relation.schema or "")))
        self.run(self.creation())
        return planned(warehouse, relation, self.aliases)

    def run(self, statements: Iterable[str | Node]) -> None:
        for sql in statements:
            self.session.execute(sql if isinstance(sql, str) else self.warehouse.inline(sql))

    def query(self, query: Node) -> Sequence[Row]:
        return self.session.query(self.warehouse.inline(query))

    def now(self) -> int:
        """The warehouse's clock, in microseconds since 1970."""
        micros = self.warehouse.to_micros(fill(_NOW), Kind.TIMESTAMPTZ)
        return int(self.query(fill(_SELECT, cells=[micros]))[0][0])


def moment(micros: int) -> datetime:
    return EPOCH + timedelta(microseconds=micros)
