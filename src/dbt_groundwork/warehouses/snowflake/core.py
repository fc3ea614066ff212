import re
from collections.abc import Iterable, Sequence
from typing import Any

from sqlglot import exp

from dbt_groundwork.errors import WarehouseError
from dbt_groundwork.sql import Column, Kind, Node, Relation, fill, literal, template
from dbt_groundwork.warehouses.base.core import Core
from dbt_groundwork.warehouses.base.layouts import Layout, in_order
from dbt_groundwork.warehouses.session import Session

_TYPE_NAMES = {
    # What a bare TIMESTAMP means is a setting of the account.
    "TIMESTAMP": "TIMESTAMP_NTZ",
    "TIMESTAMPTZ": "TIMESTAMP_TZ",
    "VARBINARY": "BINARY",
    "JSONB": "VARIANT",
    "UUID": "VARCHAR",
    "TIMETZ": "VARCHAR",
    "INTERVAL": "BIGINT",
}
# By default, text stops at milliseconds and rounds a float.
_EXACT_TEXT = {
    Kind.JSON: "TO_JSON({})",
    Kind.FLOAT: "TO_JSON(TO_VARIANT({}))",
    Kind.TIME: "TO_VARCHAR({}, 'HH24:MI:SS.FF9')",
    Kind.TIMESTAMP: "TO_VARCHAR({}, 'YYYY-MM-DD HH24:MI:SS.FF9')",
    Kind.TIMESTAMPTZ: "TO_VARCHAR({}, 'YYYY-MM-DD HH24:MI:SS.FF9 TZH:TZM')",
}
_WHOLE_NUMBER = re.compile(r"(NUMBER|DECIMAL|NUMERIC)(\(38(, ?0)?\))?", re.IGNORECASE)
_USUAL_LENGTH = 2**24  # of a VARCHAR that was given none
_MISSING = (2003, 2043)  # "does not exist or not authorized", of a table and of its schema
_QUOTIENT = template("CAST((:number - :number % :divisor) / :divisor AS BIGINT)")


def _exact(node: Node) -> Node:
    """Put right what sqlglot would write with another meaning."""
    if isinstance(node, exp.DataType) and node.this is exp.DataType.Type.TIMESTAMP:
        node.set("this", exp.DataType.Type.TIMESTAMPNTZ)
    if isinstance(node, exp.IntDiv):  # a cast alone would round
        return fill(_QUOTIENT, number=node.this, divisor=node.expression)
    return node


def _with_exact_meaning(node: Node) -> Node:
    return node.transform(_exact) if node.find(exp.DataType, exp.IntDiv) else node


def _described(column: Any) -> str:
    from snowflake.connector.constants import FIELD_ID_TO_NAME

    name: str = FIELD_ID_TO_NAME[column.type_code]
    if name == "FIXED":
        return f"NUMBER({column.precision},{column.scale})"
    if name == "TEXT":
        return f"VARCHAR({size})" if (size := column.internal_size) and size < _USUAL_LENGTH else "VARCHAR"
    return "FLOAT" if name == "REAL" else name


class SnowflakeCore(Core):
    adapter_type = "snowflake"
    dialect = "snowflake"
    has_transactions = False
    has_row_transactions = True
    leases_loads = True
    layout_settings = ("cluster_by", "partition_by")
    # The default replace_strategy stays: dbt runs it as one transaction, and a MERGE would stop where
    # several new rows replace one old one.

    def render(self, node: Node) -> str:
        return super().render(_with_exact_meaning(node))

    def inline(self, node: Node) -> str:
        return super().inline(_with_exact_meaning(node))

    def fold(self, name: str) -> str:
        return name.upper()

    def kind(self, type_: str) -> Kind:
        if _WHOLE_NUMBER.fullmatch(type_):  # every integer type is stored as this one
            return Kind.INTEGER
        return Kind.JSON if type_.upper() in ("OBJECT", "ARRAY") else super().kind(type_)

    def type_name(self, neutral: str) -> str:
        if neutral.startswith("ARRAY<"):  # dbt and most clients handle only the untyped array
            return "ARRAY"
        return _TYPE_NAMES.get(neutral) or super().type_name(neutral)

    def to_text(self, value: Node, type_: str) -> Node:
        return self.native(_EXACT_TEXT.get(self.kind(type_), "TO_VARCHAR({})"), value)

    def from_text(self, text: Node, type_: str) -> Node:
        # A cast alone would make a JSON string of it.
        return self.cast(
            self.native("PARSE_JSON({})", text) if self.kind(type_) is Kind.JSON else text, type_
        )

    def _table_columns(self, session: Session, relation: Relation) -> Iterable[Sequence[str]]:
        return self._query_columns(session, f"SELECT * FROM {relation.sql}", absent=_MISSING)

    def _query_columns(
        self, session: Session, sql: str, absent: Sequence[int] = ()
    ) -> Iterable[Sequence[str]]:
        from snowflake.connector import Error

        # The query is only compiled: that wakes no warehouse, and ends no transaction.
        try:
            with session.handle.cursor() as cursor:
                return [(column.name, _described(column)) for column in cursor.describe(sql)]
        except Error as error:
            if error.errno in absent:
                return ()
            raise WarehouseError(str(error)) from None

    def to_micros(self, moment: Node, kind: Kind) -> Node:
        moment = self.cast(moment, "TIMESTAMP_NTZ") if kind is Kind.DATE else moment
        return self.native("DATE_PART(EPOCH_MICROSECOND, {})", moment)

    def from_micros(self, micros: Node, kind: Kind) -> Node:
        # Without a scale, the unit would be guessed from the number's size.
        function = "TO_TIMESTAMP_TZ" if kind is Kind.TIMESTAMPTZ else "TO_TIMESTAMP_NTZ"
        return self.native(function + "(CAST({} AS BIGINT), 6)", micros)

    def end_of_micro(self, micros: Node, kind: Kind) -> Node:
        return self.native("DATEADD(NANOSECOND, 999, {})", self.from_micros(micros, kind))

    def checksum(self, values: Sequence[tuple[Node, Kind]]) -> Node:
        return self.native("MOD({}, 2147483648)", self._hash(values))

    def _hash(self, values: Sequence[tuple[Node, Kind]]) -> Node:
        nodes = [value for value, _ in values] or [literal(0)]
        return self.native(f"HASH({', '.join(['{}'] * len(nodes))})", *nodes)

    def _at(self, document: Node, path: Sequence[str | int]) -> Node:
        """Unlike a path in text, GET takes any name as it is."""
        for step in path:
            document = self.native("GET({}, {})", document, literal(step))
        return document

    def _layout(self, keys: Sequence[Column], time: Column | None) -> Layout:
        # A clustering key would start Automatic Clustering, which is billed.
        return in_order(keys, time)

    def overwrite(self, table: Relation, query: str) -> list[str]:
        return [f"INSERT OVERWRITE INTO {table.sql}\n{query}"]

    def work_table(self, companion: Relation, role: str) -> Relation:
        # Even a temporary table is in a schema, and the session's current one need not exist.
        return companion
