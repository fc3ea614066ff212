"""Each environment is a file. Production's is attached read-only, and only while it is read."""

import hashlib
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from dbt_groundwork.errors import GroundworkError, WarehouseError
from dbt_groundwork.sql import Relation, quoted
from dbt_groundwork.warehouses.base.cloning import Cloning, Copier, Copy, Find, Prepared, State, Stored
from dbt_groundwork.warehouses.duckdb.core import DuckDBCore
from dbt_groundwork.warehouses.session import Session

_NEXTVAL = re.compile(r"nextval\('((?:[^']|'')*)'\)")
_NAME_PART = re.compile(r'"((?:[^"]|"")+)"|([^".]+)')
_ROUTINES = """
    SELECT sequence_name, 'SEQUENCE', regexp_extract(sql, '.* (INCREMENT BY .*);', 1)
    FROM duckdb_sequences() WHERE {place}
    UNION ALL
    SELECT function_name, IF(function_type = 'table_macro', 'MACRO TABLE', 'MACRO'), string_agg(format(
        '({{}}) AS {{}} {{}}', array_to_string(parameters, ', '),
        IF(function_type = 'table_macro', 'TABLE', ''), macro_definition), ', ')
    FROM duckdb_functions() WHERE {place} AND NOT internal GROUP BY function_name, function_type
"""


def _place(warehouse: Cloning, relation: Relation) -> str:
    names = warehouse.texts([(relation.database or "").lower(), (relation.schema or "").lower()])
    return f"(lower(database_name), lower(schema_name)) = ({names})"


class DuckDBCopier(Copier):
    """All copies are made by `publish`, in one transaction. DuckDB spreads each over the cores itself."""

    _file_stamp: str | None = None

    @contextmanager
    def moment(
        self, file: Path | None, database: str | None, beside: Sequence[Relation]
    ) -> Iterator[list[Stored]]:
        with super().moment(file, database, beside) as listing:
            # While it is attached nobody can write to the file, and it was not written since this.
            stats = [path.stat() for path in (file, Path(f"{file}.wal")) if path and path.exists()]
            self._file_stamp = repr([(stat.st_ino, stat.st_size, stat.st_mtime_ns) for stat in stats])
            self._database = self.find(self.warehouse.relation(database, None, "")).database
            yield listing

    def state(self, session: Session, table: Stored, known: State | None) -> State:
        # A view may read other files, and so may another attached database.
        in_file = table.is_table and table.relation.database == self._database
        if known and in_file and known.hint == self._file_stamp:
            return known
        place, name = _place(self.warehouse, table.relation), self.warehouse.texts([table.relation.name])
        ((definition,),) = session.query(
            f"SELECT md5(COALESCE(MAX(sql), '')) FROM duckdb_tables() WHERE {place} AND table_name = {name}"
        )
        return State(f"{self.own_content(session, table)} {definition}", self._file_stamp)

    def own_content(self, session: Session, table: Stored) -> str:
        columns = [row[:2] for row in session.query(f"DESCRIBE SELECT * FROM {table.relation.sql}")]
        values = ", ".join(self.warehouse.inline(quoted(name)) for name, _ in columns)
        rows = session.query(
            f"SELECT COUNT(*), CAST(SUM(hash(hash(0, {values}))) AS TEXT) FROM {table.relation.sql}"
        )
        return hashlib.sha256(repr((columns, rows)).encode()).hexdigest()[:32]

    def prepare(self, session: Session, copy: Copy, state: State) -> Prepared:
        return Prepared(state, state.content.split()[0] if copy.original.is_table else None)

    def publish(self, copies: Sequence[Copy], replaced: Sequence[Stored], ours: Sequence[Relation]) -> None:
        self.warehouse.drop_relations(self.session, replaced)
        definitions = self._definitions([copy.original.relation for copy in copies]) if copies else {}
        for copy in copies:
            original, target = copy.original.relation, copy.target
            if definition := definitions.get(original.sql) if copy.original.is_table else None:
                self.session.execute(f"CREATE TABLE {target.sql} ({self._own_sequences(copy, definition)})")
                self.session.execute(f"INSERT INTO {target.sql} SELECT * FROM {original.sql}")
            else:
                self.session.execute(f"CREATE TABLE {target.sql} AS SELECT * FROM {original.sql}")

    def _definitions(self, tables: Sequence[Relation]) -> dict[str, str]:
        """Column lists for those tables that have defaults or constraints. Foreign keys are left out."""
        databases = self.warehouse.texts({table.database for table in tables})
        rows = self.session.query(f"""
            WITH parts AS (
                SELECT database_name, schema_name, table_name, column_index AS position,
                    concat_ws(' ', '"' || replace(column_name, '"', '""') || '"', data_type,
                        IF(is_nullable, NULL, 'NOT NULL'),
                        -- the catalog gives a generated column's expression as its default
                        IF(contains(sql, 'DEFAULT(' || column_default), 'DEFAULT ' || column_default, NULL)
                    ) AS text,
                    NOT is_nullable OR column_default IS NOT NULL AS special
                FROM duckdb_columns() JOIN duckdb_tables() USING (database_name, schema_name, table_name)
                WHERE database_name IN ({databases})
                UNION ALL
                SELECT database_name, schema_name, table_name, 1e6 + constraint_index, constraint_text, TRUE
                FROM duckdb_constraints()
                WHERE database_name IN ({databases}) AND constraint_type IN ('PRIMARY KEY', 'UNIQUE', 'CHECK')
            )
            SELECT database_name, schema_name, table_name, string_agg(text, ', ' ORDER BY position)
            FROM parts GROUP BY ALL HAVING bool_or(special)
        """)
        return {self.warehouse.relation(*name).sql: text for *name, text in rows}

    def _own_sequences(self, copy: Copy, definition: str) -> str:
        """The definition, with a sequence of the copy's own for each that a default draws from."""
        warehouse, original, target = self.warehouse, copy.original.relation, copy.target

        def own(match: re.Match[str]) -> str:
            parts = _NAME_PART.findall(match[1].replace("''", "'"))
            *path, name = (inside.replace('""', '"') or bare for inside, bare in parts)
            sequence = warehouse.companion(target, name)
            home = warehouse.relation(original.database, path[-1] if path else original.schema, name)
            main = warehouse.relation(original.database, "main", name)
            for place in (main, home):
                for found, kind, options in self.session.query(
                    _ROUTINES.format(place=_place(warehouse, place))
                ):
                    if (found.lower(), kind) == (name.lower(), "SEQUENCE"):
                        self.session.execute(f"CREATE OR REPLACE SEQUENCE {sequence.sql} {options}")
            self.routines.append(sequence)
            return f"nextval({warehouse.texts([warehouse.relation(None, target.schema, sequence.name).sql])})"

        return _NEXTVAL.sub(own, definition)

    def copy_routines(
        self,
        schemas: Mapping[Relation, Relation],
        wanted: Callable[[str], bool],
        rename: Callable[[str], str],
    ) -> None:
        warehouse = self.warehouse
        for original, target in schemas.items():
            query = _ROUTINES.format(place=_place(warehouse, self.find(original)))
            for name, kind, definition in self.session.query(query):
                if wanted(name):
                    routine = warehouse.relation(target.database, target.schema, name)
                    create = (
                        "CREATE SEQUENCE IF NOT EXISTS" if kind == "SEQUENCE" else "CREATE OR REPLACE MACRO"
                    )
                    self.session.execute(f"{create} {routine.sql} {rename(definition)}")
                    self.routines.append(routine)


class DuckDBCloning(DuckDBCore, Cloning):
    copier = DuckDBCopier
    folds_unquoted = False

    _CATALOG = """
        SELECT schema_name, table_name, 'TABLE', NULL, NULL FROM duckdb_tables()
        WHERE lower(database_name) = lower({name}) AND lower(schema_name) IN ({schemas})
        UNION ALL
        SELECT schema_name, view_name, 'VIEW', NULL, NULL FROM duckdb_views()
        WHERE lower(database_name) = lower({name}) AND lower(schema_name) IN ({schemas}) AND NOT internal
    """

    def find_tables(self, session: Session, database: str | None, name: str) -> list[Relation]:
        rows = session.query(
            f"SELECT schema_name FROM duckdb_tables() WHERE table_name = {self.texts([name])} "
            f"AND lower(database_name) = lower({self.texts([database])}) ORDER BY 1"
        )
        return [self.relation(database, schema, name) for (schema,) in rows]

    def size(self, session: Session, held: Sequence[Stored]) -> int | None:
        databases = self.texts({stored.relation.database for stored in held}) or "NULL"
        paths = session.query(f"SELECT path FROM duckdb_databases() WHERE database_name IN ({databases})")
        files = [Path(f"{path}{suffix}") for (path,) in paths for suffix in ("", ".wal")]
        return sum(file.stat().st_size for file in files if file.is_file())

    @contextmanager
    def reach(
        self, session: Session, file: Path | None, database: str | None, *, write: bool = False
    ) -> Iterator[Find]:
        if file is None or not file.is_file():
            raise GroundworkError(f"{file} does not exist. Build production first, or correct its `path`.")
        taken = {name.lower() for (name,) in session.query("SELECT database_name FROM duckdb_databases()")}
        # Its own name if that is free, since its views may spell the name out.
        alias = database if database and database.lower() not in taken else "gw_production"
        name = self.inline(quoted(alias))
        try:
            session.execute(f"ATTACH {self.texts([str(file)])} AS {name}{'' if write else ' (READ_ONLY)'}")
        except WarehouseError as error:
            if "lock" not in str(error):
                raise
            raise GroundworkError(
                f"{file} is in use by another process. Try again when it is done."
            ) from None

        def find(relation: Relation) -> Relation:
            here = (relation.database or "").lower() == (database or "").lower()
            return self.relation(alias, relation.schema, relation.name) if here else relation

        try:
            yield find
        finally:
            session.execute(f"DETACH {name}")

    def routines(self, session: Session, beside: Sequence[Relation]) -> list[Relation]:
        return [
            self.relation(each.database, each.schema, name)
            for each in beside
            for name, *_ in session.query(_ROUTINES.format(place=_place(self, each)))
        ]

    def drop_routines(self, session: Session, routines: Sequence[Relation]) -> None:
        for routine in routines:
            for name, kind, _ in session.query(_ROUTINES.format(place=_place(self, routine))):
                if name == routine.name:
                    session.execute(f"DROP {kind} {routine.sql}")

    def grants(
        self, role: str, builder: str | None, read: Sequence[Relation], write: Sequence[str]
    ) -> list[str]:
        raise GroundworkError(
            "DuckDB has no roles, and needs none: each environment is a file of its own. To be sure of "
            "production's file, let developers read it and not write it."
        )
