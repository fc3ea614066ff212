from collections.abc import Iterable, Sequence
from typing import Any

from sqlglot import exp

from dbt_groundwork.sql import Kind, Node, Relation, fill, literal, quoted, template, verbatim
from dbt_groundwork.warehouses.base.core import Core
from dbt_groundwork.warehouses.session import Session

_SEEDED_HASH = {
    # These two would take 2^32 for 1, and -1 for 1, so the seed carries the high half and the sign.
    Kind.INTEGER: "hashint8extended({0}, {0} # {1})",
    Kind.DECIMAL: "hash_numeric_extended({0}, CASE WHEN {0} < 0 THEN -{1} ELSE {1} END)",
    Kind.DATE: "hashint8extended({} - DATE '2000-01-01', {})",
    Kind.TIMESTAMP: "timestamp_hash_extended({}, {})",
    Kind.TIMESTAMPTZ: "interval_hash_extended({} - TIMESTAMPTZ 'epoch', {})",
}
_PLANNED_WHOLE = template("SELECT * FROM :query AS gw_whole OFFSET 0")
_SEEDED_TEXT_HASH = 'hashtextextended(CAST({} AS TEXT) COLLATE "C", {})'


class PostgresCore(Core):
    adapter_type = "postgres"
    dialect = "postgres"
    max_name_bytes = 63
    has_databases = False
    rebuild_drops_views = True

    def _table_columns(self, session: Session, relation: Relation) -> Iterable[Sequence[str]]:
        # The information schema is slow, and has no exact types or materialized views.
        name = self.relation(None, relation.schema, relation.name).sql
        return session.query(
            "SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute "
            f"WHERE attrelid = to_regclass({self.inline(literal(name))}) "
            "AND attnum > 0 AND NOT attisdropped ORDER BY attnum"
        )

    def _query_columns(self, session: Session, sql: str) -> Iterable[Sequence[str]]:
        probe = self.relation(None, "pg_temp", "gw_probe")
        session.execute(f"CREATE VIEW {probe.sql} AS\n{sql}")
        found = self._table_columns(session, probe)
        session.execute(f"DROP VIEW {probe.sql}")
        return found

    def fenced(self, query: Node) -> Node:
        if not isinstance(query, exp.Select):
            return query  # a union computes its columns once
        # A volatile column stops the planner from merging the query. OFFSET 0 would also stop its workers.
        columns = [*query.expressions, verbatim("clock_timestamp() AS gw_fence")]
        return exp.Select(**query.args | {"expressions": columns})

    def first_rows(self, query: Node, count: int) -> Node:
        # Seeing the LIMIT, the planner would expect to stop early, and join by a loop over both tables.
        return super().first_rows(fill(_PLANNED_WHOLE, query=query), count)

    def to_micros(self, moment: Node, kind: Kind) -> Node:
        return self.native("CAST(EXTRACT(EPOCH FROM {}) * 1000000 AS BIGINT)", moment)

    def from_micros(self, micros: Node, kind: Kind) -> Node:
        # An interval is multiplied as a float, so whole days go apart from the rest.
        moment = self.native(
            "(TIMESTAMP 'epoch' + {0} / 86400000000 * INTERVAL '1 day' "
            "+ {0} % 86400000000 * INTERVAL '1 microsecond')",
            micros,
        )
        return self.native("({} AT TIME ZONE 'UTC')", moment) if kind is Kind.TIMESTAMPTZ else moment

    def hour_of(self, moment: Node, kind: Kind) -> Node:
        # An origin before any real moment, since older releases put one before it in the wrong hour.
        return self.native("date_bin('1 hour', {}, '0002-01-01 00:00:00+00 BC')", moment)

    def checksum(self, values: Sequence[tuple[Node, Kind]]) -> Node:
        # The seed is the column's place, so that equal or swapped values do not cancel out.
        hashes = [
            self.native(f"COALESCE({_SEEDED_HASH.get(kind, _SEEDED_TEXT_HASH)}, 0)", value, literal(seed))
            for seed, (value, kind) in enumerate(values, 1)
        ]
        return verbatim(f"hashint8({' # '.join(map(self.inline, hashes)) or 0})")

    def prepare(self, handle: Any) -> None:
        handle.commit()  # dbt may have set a role on it
        handle.autocommit = True

    def lock(self, target: Relation) -> list[str]:
        return [f"SELECT pg_advisory_xact_lock(hashtextextended({self.inline(literal(target.sql))}, 0))"]

    def rows_gained(self, table: Relation) -> Node | None:
        return self.native(
            "(SELECT pg_stat_get_xact_tuples_inserted(oid) - pg_stat_get_xact_tuples_deleted(oid) "
            "FROM pg_class WHERE oid = to_regclass({}) AND relkind = 'r' AND NOT relhassubclass "
            "AND current_setting('track_counts') = 'on')",
            literal(table.sql),
        )

    def replace_table(self, table: Relation, query: str) -> list[str]:
        return [f"DROP TABLE IF EXISTS {table.sql}", f"CREATE TABLE {table.sql} AS\n{query}"]

    def index_by_time(self, table: Relation, column: exp.Identifier) -> list[str]:
        # Unlike a B-tree, it costs an insert next to nothing.
        name = self.inline(quoted(self.companion(table, "by_time").name))
        return [
            f"CREATE INDEX IF NOT EXISTS {name} ON {table.sql} "
            f"USING brin ({self.inline(column)}) WITH (autosummarize = on)"
        ]

    def work_table(self, companion: Relation, role: str) -> Relation:
        return self.relation(None, "pg_temp", f"gw_{role}")

    def parallel_work_table(self, companion: Relation, role: str) -> Relation:
        # Workers cannot read a temporary table. This one is dropped before any other session could see it.
        return companion

    def create_work(self, table: Relation, query: str) -> list[str]:
        # Nothing else gathers statistics for a temporary table.
        return [f"{create}\n;\n{self._analyze(table)}" for create in self.hold_rows(table, query)]

    def hold_rows(self, table: Relation, query: str) -> list[str]:
        if table.schema != "pg_temp":
            return [f"CREATE UNLOGGED TABLE {table.sql} AS\n{query}"]
        return [f"CREATE TEMPORARY TABLE {table.sql} ON COMMIT DROP AS\n{query}"]

    def _analyze(self, table: Relation) -> str:
        """A small sample keeps it quick."""
        return (
            f"SET LOCAL default_statistics_target = 10; ANALYZE {table.sql}; "
            "SET LOCAL default_statistics_target TO DEFAULT"
        )

    def drop_work(self, tables: Sequence[Relation]) -> list[str]:
        return super().drop_work([table for table in tables if table.schema != "pg_temp"])
