from collections.abc import Sequence

from dbt_groundwork.sql import Kind, Node, Relation, literal
from dbt_groundwork.warehouses.base.hashing import Hashing
from dbt_groundwork.warehouses.base.patterns import pattern_of, replacement_of
from dbt_groundwork.warehouses.spark.core import COLUMN_MAPPING, SparkCore

_DIGESTS = {"md5": "md5({})", "sha1": "sha1({})", "sha256": "sha2({}, 256)", "sha512": "sha2({}, 512)"}


def _fields(values: Sequence[object], pattern: str = "{}") -> str:
    return ", ".join([pattern] * len(values))


class SparkHashing(SparkCore, Hashing):
    hash_variant = "databricks"
    stage_time_type = "TIMESTAMP"
    replaces_all = ("regexp_replace({}, {}, {})", "$1")

    def character(self, character: str) -> Node:
        return literal(character)  # chr() stops at 255

    def trimmed(self, text: Node) -> Node:
        return self.native("trim({})", text)

    def right_trimmed(self, text: Node, characters: Node) -> Node:
        return self.native("trim(TRAILING {} FROM {})", characters, text)

    def upper(self, text: Node, *, keep_sharp_s: bool = False) -> Node:
        if keep_sharp_s:  # no text from PostgreSQL holds a NUL
            return self.native("replace(upper(replace({0}, 'ß', {1})), {1}, 'ß')", text, literal("\0"))
        return super().upper(text)

    def replaced_once(self, text: Node, old: str, new: str) -> Node:
        replacement = "$1" + replacement_of(new).replace("$", "\\$")
        return self.native(
            "regexp_replace({}, {}, {})", text, literal(f"(?s)\\A(.*?){_pattern(old)}"), literal(replacement)
        )

    def holds_any(self, texts: Sequence[Node], characters: str) -> Node | None:
        pattern = literal(f"[{_pattern(characters)}]")
        return self.native(f"(concat_ws('', {_fields(texts)}) RLIKE {{}})", *texts, pattern)

    def digest(self, text: Node, algorithm: str) -> Node:
        return self.native(_DIGESTS[algorithm], text)

    def utf8(self, text: Node) -> Node:
        return self.cast(text, "BINARY")

    def joined_over(self, text: Node, separator: Node, group: Sequence[Node], order: Sequence[Node]) -> Node:
        return self.native(
            f"NULLIF(array_join(collect_list({{}}) OVER (PARTITION BY {_fields(group)} "
            f"ORDER BY {_fields(order, '{} NULLS LAST')} "
            "ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING), {}), '')",
            text,
            *group,
            *order,
            separator,
        )

    def fingerprint(self, values: Sequence[tuple[Node, Kind]]) -> Node:
        return self._hash64(values)

    def before_reshaping(self, table: Relation) -> list[str]:
        return [
            f"DELETE FROM {table.sql} WHERE FALSE",  # a table that could not be updated refuses now
            f"ALTER TABLE {table.sql} SET TBLPROPERTIES ('{COLUMN_MAPPING}' = 'name')",
        ]


def _pattern(text: str) -> str:
    # To Java, \v is any vertical white space.
    return "\\x0B".join(map(pattern_of, text.split("\v")))
