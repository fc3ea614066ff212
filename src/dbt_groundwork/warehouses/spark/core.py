import logging
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from copy import copy
from itertools import takewhile
from typing import Any, ClassVar, Self

from dbt_groundwork.errors import WarehouseError
from dbt_groundwork.sql import Column, Kind, Node, Relation, literal
from dbt_groundwork.warehouses.base.core import Core
from dbt_groundwork.warehouses.base.layouts import Layout, in_order
from dbt_groundwork.warehouses.session import Row, Session
from dbt_groundwork.warehouses.spark.spelling import respelt

_MUTABLE_FORMATS = ("delta", "iceberg")
COLUMN_MAPPING = "delta.columnMapping.mode"
_ABSENT = ("TABLE_OR_VIEW_NOT_FOUND", "SCHEMA_NOT_FOUND")
_EPOCH = "TIMESTAMP_NTZ '1970-01-01 00:00:00'"
_JAVA_FRAMES = re.compile(r"\n\s*(at \S+\(.*\)|\.\.\. \d+ more)")
_NO_DELTA = re.compile(r"Failed to find (the )?data source: delta", re.IGNORECASE)


def _is_news(record: logging.LogRecord) -> bool:
    return not any(code in record.getMessage() for code in _ABSENT)


def rows_if_present(session: Session, sql: str) -> Sequence[Row]:
    """No rows if the table or schema does not exist. Spark has no information schema to ask first."""
    if logs := sys.modules.get("pyspark.logger"):  # in our process, PySpark prints a page for each such error
        logs.PySparkLogger.getLogger("SQLQueryContextLogger").addFilter(_is_news)
    try:
        return session.query(sql)
    except WarehouseError as error:
        if any(code in str(error) for code in _ABSENT):
            return ()
        raise


class SparkCore(Core):
    adapter_type = "spark"
    dialect = "spark"
    max_name_bytes = 128
    has_databases = False
    has_transactions = False
    replace_strategy = "merge"
    layout_settings = ("partition_by", "clustered_by", "liquid_clustered_by", "auto_liquid_cluster", "zorder")
    model_format: ClassVar[str] = "parquet"
    """What the adapter stores a model as when it has no `file_format`."""

    file_format = "delta"
    """Of the tables that we create. Those beside a model follow the model's."""
    _properties = ""

    def for_model(self, setting: Callable[[str], Any]) -> Self:
        own, given = copy(super().for_model(setting)), setting("file_format") or self.model_format
        own.file_format = given if given in _MUTABLE_FORMATS else "parquet"
        own.leases_loads = own.file_format == "delta"
        # Without it, Delta refuses a column whose name has a space or a bracket.
        if mapping := (setting("tblproperties") or {}).get(COLUMN_MAPPING):
            own._properties = f" TBLPROPERTIES ('{COLUMN_MAPPING}' = {self.inline(literal(mapping))})"
        return own

    def refuses_row_changes(self) -> str | None:
        if self.file_format in _MUTABLE_FORMATS:
            return None
        return (
            "Spark can do that only in a Delta or Iceberg table. Give the model `file_format: delta`, and "
            "convert its table and the __gw_ tables beside it (CONVERT TO DELTA) if they exist."
        )

    def explained(self, refusal: str) -> str:
        if _NO_DELTA.search(refusal):
            return (
                "This Spark has no Delta Lake, which landing, migrations, environments and models with "
                "`file_format: delta` need. Add its package, and set spark.sql.extensions and "
                "spark.sql.catalog.spark_catalog as its manual says."
            )
        return _JAVA_FRAMES.sub("", refusal)

    def render(self, node: Node) -> str:
        return super().render(respelt(node))

    def inline(self, node: Node) -> str:
        return super().inline(respelt(node))

    def cast(self, value: Node, type_: str) -> Node:
        # A model that was written for another warehouse may name its text type.
        return super().cast(value, "STRING" if type_.upper() in ("TEXT", "VARCHAR") else type_)

    def _table_columns(self, session: Session, relation: Relation) -> Iterable[Sequence[str]]:
        rows = rows_if_present(session, f"DESCRIBE TABLE {relation.sql}")
        # After a heading that has no type, partition and cluster columns are listed again.
        return [row[:2] for row in takewhile(lambda row: row[1], rows)]

    def _query_columns(self, session: Session, sql: str) -> Iterable[Sequence[str]]:
        return [row[:2] for row in session.query(f"DESCRIBE QUERY {sql}")]

    def to_micros(self, moment: Node, kind: Kind) -> Node:
        if kind is Kind.TIMESTAMPTZ:
            return self.native("unix_micros({})", moment)
        if kind is Kind.DATE:
            return self.native("(CAST(unix_date({}) AS BIGINT) * 86400000000)", moment)
        # timestampdiff() would go through the session's zone, which may skip an hour.
        return self.native(f"CAST(CAST({{}} - {_EPOCH} AS DECIMAL(18, 6)) * 1000000 AS BIGINT)", moment)

    def from_micros(self, micros: Node, kind: Kind) -> Node:
        if kind is Kind.TIMESTAMPTZ:
            return self.native("timestamp_micros({})", micros)
        return self.native(f"({_EPOCH} + CAST({{}} AS BIGINT) * INTERVAL '0.000001' SECOND)", micros)

    def checksum(self, values: Sequence[tuple[Node, Kind]]) -> Node:
        return self.native("hash({})", self._hash64(values))

    def _hash64(self, values: Sequence[tuple[Node, Kind]]) -> Node:
        # xxhash64 passes over NULLs, and refuses maps and variants.
        fields = [
            f"isnull({{{place}}}), "
            + (f"CAST({{{place}}} AS STRING)" if kind in (Kind.JSON, Kind.OTHER) else f"{{{place}}}")
            for place, (_, kind) in enumerate(values)
        ]
        return self.native(f"xxhash64({', '.join(fields) or 0})", *(value for value, _ in values))

    def _layout(self, keys: Sequence[Column], time: Column | None) -> Layout:
        # dbt-spark partitions only by a whole column, which would make a folder for each load time.
        return in_order(keys, time)

    def _created(self, table: Relation, query: str) -> str:
        return f"{table.sql} USING {self.file_format}{self._properties} AS\n{query}"

    def create_if_absent(self, table: Relation, query: str) -> list[str]:
        return [f"CREATE TABLE IF NOT EXISTS {self._created(table, query)}"]

    def replace_table(self, table: Relation, query: str) -> list[str]:
        if self.file_format in _MUTABLE_FORMATS:
            return [f"CREATE OR REPLACE TABLE {self._created(table, query)}"]
        return self.create_work(table, query)

    def overwrite(self, table: Relation, query: str) -> list[str]:
        return [f"INSERT OVERWRITE TABLE {table.sql}\n{query}"]

    def add_column(self, table: Relation, column: Column) -> str:
        return f"ALTER TABLE {table.sql} ADD COLUMNS ({self.inline(column.id)} {column.type})"

    def work_table(self, companion: Relation, role: str) -> Relation:
        # A temporary view, even a cached one, is run again after the tables that it reads have changed.
        return companion

    def create_work(self, table: Relation, query: str) -> list[str]:
        return [*self.drop_work([table]), f"CREATE TABLE {self._created(table, query)}"]
