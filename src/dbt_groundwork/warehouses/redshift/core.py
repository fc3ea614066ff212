import re
from collections.abc import Iterable, Sequence
from typing import Any

from dbt_groundwork.sql import Column, Kind, Node, Relation, literal
from dbt_groundwork.warehouses.base.core import Core
from dbt_groundwork.warehouses.base.layouts import Layout
from dbt_groundwork.warehouses.redshift.syntax import mended
from dbt_groundwork.warehouses.session import Session

TEXT = "VARCHAR(MAX)"
"""Redshift's own TEXT, and VARCHAR without a length, hold only 256 bytes."""
_TYPES = {
    **dict.fromkeys(("TEXT", "VARCHAR"), TEXT),
    **dict.fromkeys(("JSON", "JSONB"), "SUPER"),
    "UUID": "VARCHAR(36)",
    "INTERVAL": "BIGINT",
}
_KINDS = {"BINARY VARYING": Kind.BINARY, "VARBYTE": Kind.BINARY}
_EXTREMES = {
    ("infinity", "DATE"): "9999-12-31",
    ("-infinity", "DATE"): "0001-01-01",
    ("infinity", "TIMESTAMP"): "9999-12-31 23:59:59.999999",
    ("-infinity", "TIMESTAMP"): "0001-01-01 00:00:00",
    ("24:00:00", "TIME"): "23:59:59.999999",
}
_GHOST_HASH = re.compile("0{32,}|f{32,}")


class RedshiftCore(Core):
    adapter_type = "redshift"
    dialect = "redshift"
    max_name_bytes = 127
    layout_settings = ("dist", "sort", "sort_type")
    rebuild_drops_views = True

    def render(self, node: Node) -> str:
        return super().render(mended(node))

    def inline(self, node: Node) -> str:
        return super().inline(mended(node))

    def kind(self, type_: str) -> Kind:
        return _KINDS.get(type_.partition("(")[0].upper()) or super().kind(type_)

    def type_name(self, neutral: str) -> str:
        if neutral.upper().startswith("ARRAY"):
            return "SUPER"
        return _TYPES.get(neutral.upper()) or super().type_name(neutral)

    def cast(self, value: Node, type_: str) -> Node:
        if value.is_string and (extreme := _EXTREMES.get((value.name, type_))):
            value = literal(extreme)
        elif value.is_string and type_ == TEXT and _GHOST_HASH.fullmatch(value.name):
            # It decides the width of each hash column, and a join takes memory by the declared width.
            type_ = f"VARCHAR({len(value.name)})"
        return super().cast(value, type_)

    def _any_text(self, value: Node, kind: Kind) -> Node:
        """A BOOLEAN has no cast to text, and that of a SUPER object is NULL."""
        if kind is Kind.BOOLEAN:
            return self.native("CASE WHEN {0} THEN 'true' WHEN NOT {0} THEN 'false' END", value)
        return self.native("JSON_SERIALIZE({})", value) if kind is Kind.JSON else self.cast(value, TEXT)

    def to_text(self, value: Node, type_: str) -> Node:
        kind = self.kind(type_)
        return self.native("TO_HEX({})", value) if kind is Kind.BINARY else self._any_text(value, kind)

    def from_text(self, text: Node, type_: str) -> Node:
        patterns = {Kind.BINARY: "FROM_HEX({})", Kind.JSON: "JSON_PARSE({})", Kind.BOOLEAN: "({} = 'true')"}
        return (
            self.native(found, text) if (found := patterns.get(self.kind(type_))) else self.cast(text, type_)
        )

    def _query_columns(self, session: Session, sql: str) -> Iterable[Sequence[str]]:
        probe = self.relation(None, None, "gw__gw_probe")
        for statement in self.create_work(probe, f"{sql} LIMIT 0"):
            session.execute(statement)
        found = session.query(
            "SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute "
            f"""WHERE attrelid IN (SELECT c."oid" FROM pg_class AS c WHERE relname = '{probe.name}' """
            'AND pg_table_is_visible(c."oid")) AND attnum > 0 ORDER BY attnum'
        )
        session.execute(f"DROP TABLE {probe.sql}")
        return found

    def to_micros(self, moment: Node, kind: Kind) -> Node:
        # DATEDIFF takes no TIMESTAMPTZ. The cast is for GETDATE(), which stands for CURRENT_TIMESTAMP.
        zoneless = "CAST({} AS TIMESTAMP)"
        if kind is Kind.TIMESTAMPTZ:
            zoneless = "TIMEZONE('UTC', CAST({} AS TIMESTAMPTZ))"
        return self.native(f"DATEDIFF(microsecond, TIMESTAMP '1970-01-01', {zoneless})", moment)

    def _interval(self, micros: Node) -> Node:
        # DATEADD counts in 32 bits. An interval is multiplied as a float, so whole days go apart.
        return self.native(
            "({0} / 86400000000 * INTERVAL '1 day' + {0} % 86400000000 * INTERVAL '1 microsecond')", micros
        )

    def from_micros(self, micros: Node, kind: Kind) -> Node:
        moment = self.native("(TIMESTAMP '1970-01-01' + {})", self._interval(micros))
        return self.native("TIMEZONE('UTC', {})", moment) if kind is Kind.TIMESTAMPTZ else moment

    def checksum(self, values: Sequence[tuple[Node, Kind]]) -> Node:
        return self.native("({} / 4294967296)", self._row_hash(values))

    def _row_hash(self, values: Sequence[tuple[Node, Kind]]) -> Node:
        # Hashing each value's hash spreads a change in its last byte, which FNV alone hardly does.
        mixed = self.cast(literal(1), "BIGINT")
        for value, kind in values:
            if kind is Kind.BINARY:
                value = self.native("TO_HEX({})", value)
            elif kind in (Kind.JSON, Kind.OTHER):
                value = self._any_text(value, kind)
            mixed = self.native("FNV_HASH(COALESCE(FNV_HASH({}), 0), {})", value, mixed)
        return mixed

    def number_rows(self, names: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
        return "\nUNION ALL ".join(
            "SELECT "
            + ", ".join(f"CAST({cell} AS BIGINT) AS {name}" for name, cell in zip(names, row, strict=True))
            for row in rows
        )

    def prepare(self, handle: Any) -> None:
        if not handle.autocommit:
            handle.commit()
            handle.autocommit = True

    def _layout(self, keys: Sequence[Column], time: Column | None) -> Layout:
        # A hub and its satellites then join within each node. One column of several may have few values.
        spread = {"dist": self.inline(keys[0].id)} if len(keys) == 1 else {}
        order = [self.inline(column.id) for column in (time, *keys) if column]
        return Layout({**spread, "sort": order} if order else {})

    def create_schema(self, database: str | None, schema: str) -> str:
        return super().create_schema(None, schema)

    def create_if_absent(self, table: Relation, query: str) -> list[str]:
        # CREATE TABLE AS has no IF NOT EXISTS. Callers give a query with no rows, for its columns.
        shape = self.relation(None, None, "gw__gw_shape")
        return [
            *self.create_work(shape, query),
            f"CREATE TABLE IF NOT EXISTS {table.sql} (LIKE {shape.sql})",
            f"DROP TABLE {shape.sql}",
        ]

    def replace_table(self, table: Relation, query: str) -> list[str]:
        return [f"DROP TABLE IF EXISTS {table.sql}", f"CREATE TABLE {table.sql} AS\n{query}"]

    def add_column(self, table: Relation, column: Column) -> str:
        # There is no IF NOT EXISTS. Callers have looked.
        return f"ALTER TABLE {table.sql} ADD COLUMN {self.inline(column.id)} {column.type}"

    def work_table(self, companion: Relation, role: str) -> Relation:
        # With our mark in it, the bare name cannot be that of a user's table on the search path.
        return self.relation(None, None, companion.name)

    def create_work(self, table: Relation, query: str) -> list[str]:
        return [f"DROP TABLE IF EXISTS {table.sql}", f"CREATE TEMPORARY TABLE {table.sql} AS\n{query}"]

    def _grantee(self, role: str) -> str:
        """A role, unless it is written `user:NAME` or `group:NAME`."""
        sort, _, name = role.partition(":")
        if sort not in ("user", "group") or not name:
            return f"ROLE {self.inline(self.name(role))}"
        return f"{'GROUP ' * (sort == 'group')}{self.inline(self.name(name))}"
