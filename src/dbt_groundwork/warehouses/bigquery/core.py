import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from sqlglot import exp

from dbt_groundwork.errors import GroundworkError
from dbt_groundwork.sql import Column, Kind, Node, Relation, literal, verbatim
from dbt_groundwork.warehouses.base.core import Core
from dbt_groundwork.warehouses.base.layouts import Layout
from dbt_groundwork.warehouses.bigquery import api
from dbt_groundwork.warehouses.bigquery.syntax import mended
from dbt_groundwork.warehouses.bigquery.transactions import HeldWrites, atomic, script
from dbt_groundwork.warehouses.session import Session

_TYPES = {"UUID": "STRING", "JSONB": "JSON", "TIMETZ": "STRING"}
# PostgreSQL's extremes become BigQuery's. A literal that cannot be cast fails even if it is not reached.
_EXTREMES = {
    ("infinity", "DATE"): "9999-12-31",
    ("-infinity", "DATE"): "0001-01-01",
    **{("infinity", type_): "9999-12-31 23:59:59.999999" for type_ in ("DATETIME", "TIMESTAMP")},
    **{("-infinity", type_): "0001-01-01 00:00:00" for type_ in ("DATETIME", "TIMESTAMP")},
    ("24:00:00", "TIME"): "23:59:59.999999",
}
_FOREIGN = re.compile(
    r"(N?VARCHAR|CHAR|CHARACTER|TEXT|DOUBLE|REAL|FLOAT|TIMESTAMPTZ|(VAR)?BINARY)\b|(NUMERIC|DECIMAL) ?\(",
    re.IGNORECASE,
)
_PARTITIONED = {Kind.TIMESTAMPTZ: "timestamp", Kind.TIMESTAMP: "datetime", Kind.DATE: "date"}
JSON_TEXT = "COALESCE(JSON_VALUE({0}), NULLIF(TO_JSON_STRING({0}), 'null'))"
EXPIRING = "OPTIONS (expiration_timestamp = TIMESTAMP_ADD(CURRENT_TIMESTAMP(), INTERVAL 1 DAY))"
"""For a table that a killed run would leave behind."""


def decimal_type(precision: int, scale: int) -> str:
    """A CAST may not give a size."""
    return "NUMERIC" if scale <= 9 and precision - scale <= 29 else "BIGNUMERIC"


class BigQueryCore(Core):
    adapter_type = "bigquery"
    dialect = "bigquery"
    max_name_bytes = 300
    has_transactions = False
    leases_loads = True
    append_strategy = "merge"  # with no key, dbt's MERGE only inserts
    replace_strategy = "merge"
    # On a table that we had partitioned, the last two would refuse our queries and delete history.
    layout_settings = ("partition_by", "cluster_by", "require_partition_filter", "partition_expiration_days")

    def render(self, node: Node) -> str:
        return super().render(mended(node))

    def inline(self, node: Node) -> str:
        return super().inline(mended(node))

    def fold(self, name: str) -> str:
        return name

    def type_name(self, neutral: str) -> str:
        parsed = exp.DataType.build(neutral)
        if parsed.is_type("array"):
            return f"ARRAY<{self.type_name(parsed.expressions[0].sql())}>"
        if parsed.is_type("decimal") and parsed.expressions:
            return decimal_type(*[*(int(size.name) for size in parsed.expressions), 0][:2])
        return _TYPES.get(neutral.upper()) or super().type_name(neutral).partition("(")[0]

    def cast(self, value: Node, type_: str) -> Node:
        if value.is_string and (extreme := _EXTREMES.get((value.name, type_))):
            value = literal(extreme)
        return super().cast(value, self._own(type_))

    def _own(self, type_: str) -> str:
        """A model may name a type as other warehouses do."""
        return self.type_name(type_) if _FOREIGN.match(type_) else type_

    def add_column(self, table: Relation, column: Column) -> str:
        return super().add_column(table, replace(column, type=self._own(column.type)))

    def to_text(self, value: Node, type_: str) -> Node:
        if self.kind(type_) is Kind.BINARY:
            return self.native("TO_BASE64({})", value)
        if type_.upper().startswith(("JSON", "ARRAY", "STRUCT", "GEOGRAPHY")):
            return self.native("IF({0} IS NULL, NULL, TO_JSON_STRING({0}))", value)
        return super().to_text(value, type_)

    def from_text(self, text: Node, type_: str) -> Node:
        if self.kind(type_) is Kind.BINARY:
            return self.native("FROM_BASE64({})", text)
        if self.kind(type_) is Kind.JSON:
            return self.native("PARSE_JSON({}, wide_number_mode => 'round')", text)
        if type_.upper().startswith("ARRAY<"):
            item_type = type_[6:-1]
            items = "JSON_QUERY_ARRAY" if self.kind(item_type) is Kind.JSON else "JSON_VALUE_ARRAY"
            return self.native(
                f"ARRAY(SELECT {{}} FROM UNNEST({items}({{}})) AS gw_item "
                "WITH OFFSET AS gw_place ORDER BY gw_place)",
                self.from_text(verbatim("gw_item"), item_type),
                text,
            )
        return super().from_text(text, type_)

    def _query_columns(self, session: Session, sql: str) -> Iterable[Sequence[str]]:
        with api.refusals():
            job = session.handle.query(sql, job_config=api.library().QueryJobConfig(dry_run=True))
        return [(field.name, api.field_type(field)) for field in job.schema]

    def to_micros(self, moment: Node, kind: Kind) -> Node:
        pattern = "UNIX_MICROS({})" if kind is Kind.TIMESTAMPTZ else "UNIX_MICROS(TIMESTAMP({}, 'UTC'))"
        return self.native(pattern, moment)

    def from_micros(self, micros: Node, kind: Kind) -> Node:
        moment = self.native("TIMESTAMP_MICROS({})", micros)
        return moment if kind is Kind.TIMESTAMPTZ else self.native("DATETIME({}, 'UTC')", moment)

    def checksum(self, values: Sequence[tuple[Node, Kind]]) -> Node:
        return self.native("DIV({}, 4294967296)", self._row_hash(values))

    def _row_hash(self, values: Sequence[tuple[Node, Kind]]) -> Node:
        # Named, or the JSON would hold the columns' own names.
        fields = ", ".join(f"{self.inline(value)} AS c{place}" for place, (value, _) in enumerate(values))
        return verbatim(f"FARM_FINGERPRINT(TO_JSON_STRING(STRUCT({fields})))")

    def number_rows(self, names: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
        values = ", ".join(f"STRUCT({', '.join(row)})" for row in rows)
        return (
            f"SELECT * FROM UNNEST(ARRAY<STRUCT<{', '.join(f'{name} INT64' for name in names)}>>[{values}])"
        )

    def held_writes(self, send: Callable[[str], object]) -> HeldWrites:
        return HeldWrites(send)

    def _layout(self, keys: Sequence[Column], time: Column | None) -> Layout:
        # dbt writes the names without quotes.
        names = [key.name for key in keys if self._is_plain(key.name)]
        settings: dict[str, Any] = {}
        if time and time.kind in _PARTITIONED and self._is_plain(time.name):
            # One job may write 4,000 partitions, which in days is less than some first loads hold.
            type_ = _PARTITIONED[time.kind]
            settings["partition_by"] = {"field": time.name, "data_type": type_, "granularity": "month"}
            names = names or [time.name]
        return Layout({**settings, "cluster_by": names[:4]} if names else {})

    def _is_plain(self, name: str) -> bool:
        return self.inline(exp.to_identifier(name)) == name

    def overwrite(self, table: Relation, query: str) -> list[str]:
        return [atomic([f"DELETE FROM {table.sql} WHERE TRUE", f"INSERT INTO {table.sql}\n{query}"])]

    def work_table(self, companion: Relation, role: str) -> Relation:
        # A temporary table would end with its job.
        return companion

    def create_work(self, table: Relation, query: str) -> list[str]:
        return [f"CREATE OR REPLACE TABLE {table.sql} {EXPIRING} AS\n{query}"]

    def drop_work(self, tables: Sequence[Relation]) -> list[str]:
        return [script(super().drop_work(tables))] if tables else []

    def _grant(self, level: str, beside: Relation, principal: str) -> str:
        if not re.fullmatch(r"(user|group|serviceAccount|domain):\S+", principal):
            raise GroundworkError(
                f"BigQuery grants to a principal, and '{principal}' is none. Write it like "
                "group:developers@example.com, user:... or serviceAccount:..."
            )
        dataset = self.relation(None, beside.database, beside.schema or "").sql
        return f"GRANT `roles/bigquery.{level}` ON SCHEMA {dataset} TO {self.inline(literal(principal))}"
