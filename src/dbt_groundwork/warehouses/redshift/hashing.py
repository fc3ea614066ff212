from collections.abc import Sequence

from dbt_groundwork.sql import Column, Kind, Node, literal
from dbt_groundwork.warehouses.base.hashing import Hashing
from dbt_groundwork.warehouses.base.patterns import pattern_of, replacement_of
from dbt_groundwork.warehouses.redshift.core import RedshiftCore

_DIGESTS = {"md5": "MD5({})", "sha1": "SHA1({})", "sha256": "SHA2({}, 256)", "sha512": "SHA2({}, 512)"}


class RedshiftHashing(RedshiftCore, Hashing):
    hash_variant = "redshift"
    ghosts_add_time_zone = True
    replaces_all = ("REGEXP_REPLACE({}, {}, {}, 1, 'p')", "$1")

    def as_text(self, value: Node, kind: Kind) -> Node:
        return self._any_text(value, kind)

    def joined(self, parts: Sequence[Node], separator: Node) -> Node:
        return self.glued(parts, separator)

    def trimmed(self, text: Node) -> Node:
        return self.native("BTRIM({}, ' ')", text)

    def replaced_once(self, text: Node, old: str, new: str) -> Node:
        # REGEXP_REPLACE replaces every match, so this one takes in the rest of the text.
        replacement = replacement_of(new).replace("$", "$$") + "$1"
        pattern = f"(?s){pattern_of(old)}(.*)".replace("\\v", "\\x0b")  # in PCRE, \v is any line break
        return self.native("REGEXP_REPLACE({}, {}, {}, 1, 'p')", text, literal(pattern), literal(replacement))

    def digest(self, text: Node, algorithm: str) -> Node:
        return self.native(_DIGESTS[algorithm], text)

    def from_hex(self, digits: Node) -> Node:
        return self.native("FROM_HEX({})", digits)

    def utf8(self, text: Node) -> Node:
        return self.native("TO_VARBYTE({}, 'utf8')", text)

    def joined_over(self, text: Node, separator: Node, group: Sequence[Node], order: Sequence[Node]) -> Node:
        return self.native(
            f"LISTAGG({{}}, {{}}) WITHIN GROUP (ORDER BY {', '.join(['{}'] * len(order))}) "
            f"OVER (PARTITION BY {', '.join(['{}'] * len(group))})",
            text,
            separator,
            *order,
            *group,
        )

    def same(self, left: Node, right: Node, kind: Kind) -> Node:
        # With an OR, the join would be a nested loop.
        if kind in (Kind.DATE, Kind.TIMESTAMP, Kind.TIMESTAMPTZ):
            left, right = self.to_micros(left, kind), self.to_micros(right, kind)
        elif kind is Kind.BINARY:
            left, right = self.native("TO_HEX({})", left), self.native("TO_HEX({})", right)
        elif kind not in (Kind.TEXT, Kind.INTEGER, Kind.DECIMAL, Kind.FLOAT):
            left, right = self._any_text(left, kind), self._any_text(right, kind)
        return self.native(
            "(COALESCE({0}, '0') = COALESCE({1}, '0') AND ({0} IS NULL) = ({1} IS NULL))", left, right
        )

    def fingerprint(self, values: Sequence[tuple[Node, Kind]]) -> Node:
        return self._row_hash(values)

    def roomy_type(self, column: Column) -> str:
        # A UNION takes the wider of two lengths, so a ghost's text need not make the column 64 KB wide.
        return "VARCHAR" if column.kind is Kind.TEXT else super().roomy_type(column)
