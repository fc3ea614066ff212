from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from sqlglot import exp

from dbt_groundwork.sql import Kind, Node, Relation, all_of, column, fill, literal, template
from dbt_groundwork.warehouses.base.core import Core

_WHOLE_NUMBER = template("REGEXP_REPLACE(:text, '[.]0+$', '')")
_DISTINCT_ITEMS = template("""
    SELECT * FROM (
        /* DISTINCT would fail on a column of a type such as JSON */
        SELECT a.*, ROW_NUMBER() OVER (PARTITION BY a.:key, a.:item ORDER BY a.:item) AS gw_repeat
        FROM :items AS a
    ) AS gw_numbered
    WHERE gw_repeat <= 1
""")
_EQUAL = template("t.:key = c.:key")


@dataclass(frozen=True)
class Index:
    keys: Sequence[Node]
    kind: Kind = Kind.TEXT
    """Of every key. Texts are only ever looked up by equality."""
    carried: Sequence[Node] = ()
    """Further columns, for queries that then need not read the table."""


class Staging(Core):
    """Casts, arrays and aggregates for connector models."""

    reads_whole_rows: ClassVar[bool] = False
    """Whether adding up a few columns is so slow that totals are worth keeping. That needs transactions."""

    def staged_text(self, value: Node, kind: Kind) -> Node:
        """The value as text. A whole number has no decimals, so that ids join whatever their types."""
        if kind is Kind.TEXT:
            return value
        if kind is Kind.JSON:
            return self.json_as_text(value)
        text = self.cast(value, self.type_name("TEXT"))
        return fill(_WHOLE_NUMBER, text=text) if kind in (Kind.DECIMAL, Kind.FLOAT) else text

    @abstractmethod
    def json_as_text(self, value: Node) -> Node:
        """A JSON value as a text column would hold it: a string has no quotes, and JSON's null is NULL."""

    @abstractmethod
    def with_array_items(self, rows: Node, array: exp.Identifier, item: exp.Identifier) -> Node:
        """A query with the columns of the query `rows`, and the BIGINT column `item`.

        `array` is a text column that holds a JSON array of whole numbers, which may be quoted. A row is
        repeated for each of them. If it has none (NULL, '', 'null' or '[]'), it appears once, with NULL.
        """

    def with_distinct_items(
        self, rows: Node, row_key: Sequence[exp.Identifier], array: exp.Identifier, item: exp.Identifier
    ) -> Node:
        """As `with_array_items`, but an item that an array repeats appears once. Columns may be added."""
        return fill(_DISTINCT_ITEMS, items=self.with_array_items(rows, array, item), key=row_key, item=item)

    def joined_text(self, text: Node, separator: str, order: Node) -> Node:
        """An aggregate: the texts that are not NULL, joined in ascending `order`."""
        ordered = exp.Order(this=text.copy(), expressions=[exp.Ordered(this=order.copy())])
        return exp.GroupConcat(this=ordered, separator=literal(separator))

    def update_from(
        self,
        table: Relation,
        changes: Node,
        keys: Sequence[exp.Identifier],
        columns: Sequence[exp.Identifier],
    ) -> str:
        """Set `columns` to the values in the table `changes`, which has at most one row for each key."""
        values = ", ".join(f"{self.inline(name)} = {self.inline(column(name, 'c'))}" for name in columns)
        match = self.inline(all_of(fill(_EQUAL, key=key) for key in keys))
        return f"UPDATE {table.sql} AS t SET {values}\nFROM {self.inline(changes)} AS c WHERE {match}"

    # The rest only change speed.

    def before_wide_query(self) -> list[str]:
        """Settings, until the transaction ends, for a query with very many expressions."""
        return []

    def join_as_written(self) -> list[str]:
        """Settings, until the transaction ends, for a query whose joins are in the best order already."""
        return []

    def gather_statistics(self, table: Relation, columns: Sequence[str] = ()) -> list[str]:
        """Statements that let the next query be planned well on these columns, or all, of a new table."""
        return []

    def ensure_indexes(self, table: Relation, indexes: Sequence[Index]) -> list[str]:
        """Statements that create these indexes, where a warehouse has any. They may be rerun."""
        return []

    def prefer_scans(self) -> list[str]:
        """Settings, until the transaction ends, for queries that join large tables whole."""
        return []

    def prefer_indexes(self) -> list[str]:
        """Settings, until the transaction ends, for queries that want a few rows of large tables."""
        return []
