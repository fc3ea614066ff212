from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from sqlglot import exp

from dbt_groundwork.errors import WarehouseError
from dbt_groundwork.sql import Kind, Relation, literal, quoted
from dbt_groundwork.warehouses.base.cloning import (
    Cloning,
    Copier,
    Copy,
    Prepared,
    ProductionMoved,
    State,
    Stored,
)
from dbt_groundwork.warehouses.session import Session
from dbt_groundwork.warehouses.snowflake.core import SnowflakeCore

_SCHEMA_OBJECTS = (
    "OBJECTS",
    "USER FUNCTIONS",
    "USER PROCEDURES",
    "SEQUENCES",
    "STAGES",
    "FILE FORMATS",
    "PIPES",
    "STREAMS",
    "TASKS",
)
_READABLE = ("TABLES", "VIEWS", "MATERIALIZED VIEWS", "DYNAMIC TABLES", "EXTERNAL TABLES", "ICEBERG TABLES")


class SnowflakeCopier(Copier):
    """Zero-copy clones, all as of one moment by Time Travel. They replace the old ones once all are made."""

    stages = True

    @contextmanager
    def moment(
        self, file: Path | None, database: str | None, beside: Sequence[Relation]
    ) -> Iterator[list[Stored]]:
        warehouse = self.warehouse
        with super().moment(file, database, beside) as held:
            # After the listing, so that no clone is older than the version recorded for it.
            now = warehouse.to_micros(exp.CurrentTimestamp(), Kind.TIMESTAMPTZ)
            ((micros,),) = self.session.query(f"SELECT {warehouse.inline(now)}")
            self._moment = warehouse.inline(warehouse.from_micros(literal(int(micros)), Kind.TIMESTAMPTZ))
            yield held

    def prepare(self, session: Session, copy: Copy, state: State) -> Prepared:
        (clone,) = self.warehouse.clone_table(copy.original, copy.staging)
        try:
            session.execute(f"{clone} AT (TIMESTAMP => {self._moment})" if copy.original.is_table else clone)
        except WarehouseError as error:
            if "time travel data is not available" not in str(error).lower():
                raise
            # The table keeps no history, or has been replaced. A clone of now will do if nothing changed.
            session.execute(clone)
            if copy.original not in self.warehouse.catalog(session, [copy.original.relation]):
                raise ProductionMoved(f"{copy.original.relation.sql} changed while it was cloned.") from None
        return Prepared(state)

    def publish(self, copies: Sequence[Copy], replaced: Sequence[Stored], ours: Sequence[Relation]) -> None:
        # OR REPLACE is atomic, but replaces only a table.
        targets = {copy.target.sql for copy in copies}
        others = [old for old in replaced if not old.is_table or old.relation.sql not in targets]
        self.warehouse.drop_relations(self.session, others)
        for copy in copies:
            for statement in self.warehouse.clone_table(Stored(copy.staging, "TABLE"), copy.target):
                self.session.execute(statement)


class SnowflakeCloning(SnowflakeCore, Cloning):
    copier = SnowflakeCopier

    # What cannot be cloned as a plain table has another kind, and no version if its rows live elsewhere.
    _CATALOG = """
        SELECT table_schema, table_name,
            CASE WHEN is_dynamic = 'YES' THEN 'DYNAMIC TABLE' WHEN is_iceberg = 'YES' THEN 'ICEBERG TABLE'
                WHEN is_hybrid = 'YES' THEN 'HYBRID TABLE'
                WHEN table_type = 'BASE TABLE' THEN 'TABLE' ELSE table_type END,
            bytes,
            CASE WHEN table_type = 'BASE TABLE' THEN
                DATE_PART(EPOCH_MICROSECOND, last_altered) || ' ' || COALESCE(row_count, 0) END
        FROM {database}information_schema.tables
        WHERE LOWER(table_schema) IN ({schemas}) AND table_type <> 'TEMPORARY TABLE'
    """

    def clone_table(self, original: Stored, target: Relation) -> list[str]:
        # A transient table has no permanent clone, and no copy needs Fail-safe.
        source = "CLONE" if original.is_table else "AS SELECT * FROM"
        return [f"CREATE OR REPLACE TRANSIENT TABLE {target.sql} {source} {original.relation.sql}"]

    def drop_relations(self, session: Session, held: Sequence[Stored]) -> None:
        # These two have no DROP of their own.
        plain = [
            replace(one, kind="TABLE") if one.kind in ("EVENT TABLE", "HYBRID TABLE") else one for one in held
        ]
        super().drop_relations(session, plain)

    def share(self, table: Relation) -> list[str]:
        return [
            f"GRANT USAGE ON SCHEMA {self.schema_sql(table)} TO ROLE PUBLIC",
            f"GRANT SELECT ON TABLE {table.sql} TO ROLE PUBLIC",
        ]

    def drop_empty_schema(self, session: Session, beside: Relation) -> None:
        # Here RESTRICT guards only foreign keys: the schema would go with all that it holds.
        schema = self.schema_sql(beside)
        for kind in _SCHEMA_OBJECTS:
            try:
                held = session.query(f"SHOW {kind} IN SCHEMA {schema}")
            except WarehouseError as error:
                if "does not exist" in str(error):
                    return
                raise
            if held:
                raise WarehouseError(f"The schema {schema} is not empty.")
        super().drop_empty_schema(session, beside)

    def grants(
        self, role: str, builder: str | None, read: Sequence[Relation], write: Sequence[str]
    ) -> list[str]:
        who = self.inline(self.name(role))
        databases = {self.fold(name): "USAGE, CREATE SCHEMA" for name in write}
        databases = {**{each.database: "USAGE" for each in read if each.database}, **databases}
        statements = [f"CREATE ROLE IF NOT EXISTS {who}"]
        statements += [
            f"GRANT {rights} ON DATABASE {self.inline(quoted(name))} TO ROLE {who}"
            for name, rights in sorted(databases.items())
        ]
        for schema in sorted({self.schema_sql(relation) for relation in read}):
            statements.append(f"GRANT USAGE ON SCHEMA {schema} TO ROLE {who}")
            # Each rebuild makes a new table, which has only the future grants.
            statements += [
                f"GRANT SELECT ON {which} {kind} IN SCHEMA {schema} TO ROLE {who}"
                for kind in _READABLE
                for which in ("ALL", "FUTURE")
            ]
        return statements
