from sqlglot import exp

from dbt_groundwork.sql import Kind, Node, fill, literal, template, verbatim
from dbt_groundwork.warehouses.base.staging import Staging
from dbt_groundwork.warehouses.redshift.core import TEXT, RedshiftCore

_ITEMS = template("""
    SELECT r.*, CAST(NULLIF(NULLIF(CAST(gw_item AS TEXT), '-'), '') AS BIGINT) AS :item
    FROM (SELECT r.*, :split AS gw_items FROM :rows AS r) AS r, :items AS gw_item
""")


class RedshiftStaging(RedshiftCore, Staging):
    def staged_text(self, value: Node, kind: Kind) -> Node:
        return self._any_text(value, kind) if kind is Kind.BOOLEAN else super().staged_text(value, kind)

    def json_as_text(self, value: Node) -> Node:
        return self.native(
            f"CASE JSON_TYPEOF({{0}}) WHEN 'string' THEN CAST({{0}} AS {TEXT}) WHEN 'null' THEN NULL "
            "ELSE JSON_SERIALIZE({0}) END",
            value,
        )

    def with_array_items(self, rows: Node, array: exp.Identifier, item: exp.Identifier) -> Node:
        # Only a column can be unnested, and a row with an empty array is dropped. So '-' stands for no item.
        split = self.native(
            "SPLIT_TO_ARRAY(COALESCE(NULLIF(REGEXP_REPLACE(r.{}, '[^0-9,-]', ''), ''), '-'), ',')", array
        )
        return fill(_ITEMS, rows=rows, split=split, item=item, items=verbatim("r.gw_items"))

    def joined_text(self, text: Node, separator: str, order: Node) -> Node:
        return self.native("LISTAGG({}, {}) WITHIN GROUP (ORDER BY {})", text, literal(separator), order)
