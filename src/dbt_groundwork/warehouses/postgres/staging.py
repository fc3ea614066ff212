from collections.abc import Sequence
from dataclasses import replace

from sqlglot import exp

from dbt_groundwork.sql import Kind, Node, Relation, fill, literal, template
from dbt_groundwork.warehouses.base.staging import Index, Staging
from dbt_groundwork.warehouses.postgres.core import PostgresCore

_ITEMS = template(
    "SELECT r.*, gw_items.gw_item AS :item FROM :rows AS r LEFT JOIN :items AS gw_items ON TRUE"
)


class PostgresStaging(PostgresCore, Staging):
    reads_whole_rows = True

    def json_as_text(self, value: Node) -> Node:
        return self.native("({} #>> '{{}}')", value)

    def with_array_items(self, rows: Node, array: exp.Identifier, item: exp.Identifier) -> Node:
        return fill(_ITEMS, rows=rows, items=self._items(array, "ALL"), item=item)

    def with_distinct_items(
        self, rows: Node, row_key: Sequence[exp.Identifier], array: exp.Identifier, item: exp.Identifier
    ) -> Node:
        return fill(_ITEMS, rows=rows, items=self._items(array, "DISTINCT"), item=item)

    def _items(self, array: exp.Identifier, quantifier: str) -> Node:
        return self.native(
            f"LATERAL (SELECT {quantifier} CAST(NULLIF(NULLIF(gw_text, ''), 'null') AS BIGINT) AS gw_item "
            "FROM unnest(string_to_array(translate(r.{}, E'[]\" \\t\\n\\r', ''), ',')) AS gw_text)",
            array,
        )

    def before_wide_query(self) -> list[str]:
        # Compiling hundreds of expressions takes longer than it saves.
        return ["SET LOCAL jit = off"]

    def join_as_written(self) -> list[str]:
        return ["SET LOCAL join_collapse_limit = 1"]

    def gather_statistics(self, table: Relation, columns: Sequence[str] = ()) -> list[str]:
        listed = f" ({', '.join(self.inline(self.name(one)) for one in columns)})" if columns else ""
        return [self._analyze(replace(table, sql=table.sql + listed))]

    def ensure_indexes(self, table: Relation, indexes: Sequence[Index]) -> list[str]:
        # A name holds the table's id, since during a full refresh the old table still has its indexes.
        table_id = f"CAST(to_regclass({self._text(table.sql)}) AS OID)"
        statements = []
        for number, index in enumerate(indexes):
            # These operators compare bytes, which sorts several times faster than any locale.
            operators = " text_pattern_ops" if index.kind is Kind.TEXT else ""
            keys = ", ".join(f"({self.inline(key)}){operators}" for key in index.keys)
            carried = f" INCLUDE ({', '.join(map(self.inline, index.carried))})" if index.carried else ""
            on = f"_{number} ON {table.sql} ({keys}){carried}"
            create = f"'CREATE INDEX IF NOT EXISTS gw_' || {table_id} || {self._text(on)}"
            statements.append(f"DO {self._text(f'BEGIN EXECUTE {create}; END')}")
        return statements

    def prefer_scans(self) -> list[str]:
        # Merging by an index of hashes reads both tables in random order, and stores the result so.
        return ["SET LOCAL enable_mergejoin = off"]

    def prefer_indexes(self) -> list[str]:
        # The default is the cost of a spinning disk's seek.
        return ["SET LOCAL random_page_cost = 1.1"]

    def _text(self, text: str) -> str:
        return self.inline(literal(text))
