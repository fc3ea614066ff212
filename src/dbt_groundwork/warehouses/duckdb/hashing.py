from collections.abc import Sequence

from dbt_groundwork.errors import GroundworkError
from dbt_groundwork.sql import Column, Kind, Node, Relation, fill, literal, template
from dbt_groundwork.warehouses.base.hashing import Hashing
from dbt_groundwork.warehouses.base.patterns import pattern_of, replacement_of
from dbt_groundwork.warehouses.duckdb.core import DuckDBCore

_DEFINITION = template("""
    SELECT sql AS definition FROM duckdb_views()
    WHERE LOWER(view_name) = LOWER(:name) AND LOWER(schema_name) = LOWER(:schema)
        AND LOWER(database_name) = LOWER(COALESCE(:database, database_name))
""")


class DuckDBHashing(DuckDBCore, Hashing):
    ghosts_add_time_zone = True
    replaces_all = ("regexp_replace({}, {}, {}, 'g')", "\\1")

    def as_text(self, value: Node, kind: Kind) -> Node:
        text = super().as_text(value, kind)
        # Other warehouses write a whole float without its fraction.
        return self.native("regexp_replace({}, '\\.0$', '')", text) if kind is Kind.FLOAT else text

    def glued(self, parts: Sequence[Node], separator: Node) -> Node:
        nodes = [node for part in parts for node in (separator, part)][1:]
        return self.native(f"concat({', '.join(['{}'] * len(nodes))})", *nodes)

    def trimmed(self, text: Node) -> Node:
        # This form of trim is slow, and the plain one removes other spaces too.
        return self.native(
            "CASE WHEN starts_with({0}, ' ') OR ends_with({0}, ' ') THEN trim({0}, ' ') ELSE {0} END", text
        )

    def upper(self, text: Node, *, keep_sharp_s: bool = False) -> Node:
        if keep_sharp_s:  # no text from PostgreSQL holds a NUL
            return self.native("replace(upper(replace({}, 'ß', chr(0))), chr(0), 'ß')", text)
        return super().upper(text)

    def replaced_once(self, text: Node, old: str, new: str) -> Node:
        return self.native(
            "regexp_replace({}, {}, {})", text, *map(literal, (pattern_of(old), replacement_of(new)))
        )

    def holds_any(self, texts: Sequence[Node], characters: str) -> Node | None:
        pattern = literal(f"[{pattern_of(characters)}]")
        return self.native(f"regexp_matches(concat({', '.join(['{}'] * len(texts))}), {{}})", *texts, pattern)

    def digest(self, text: Node, algorithm: str) -> Node:
        if algorithm == "sha512":
            raise GroundworkError("DuckDB has no SHA512. Set datavault4dbt.hash to MD5, SHA1 or SHA256.")
        return self.native(algorithm + "({})", text)

    def utf8(self, text: Node) -> Node:
        return self.native("encode({})", text)

    def fingerprint(self, values: Sequence[tuple[Node, Kind]]) -> Node:
        return self.native(f"hash({', '.join(['{}'] * len(values))})", *(value for value, _ in values))

    def roomy_type(self, column: Column) -> str:
        unsigned = column.kind is Kind.INTEGER and column.type.upper().startswith("U")
        return "HUGEINT" if unsigned else super().roomy_type(column)

    def view_definition(self, view: Relation) -> Node | None:
        return fill(
            _DEFINITION, name=literal(view.name), schema=literal(view.schema), database=literal(view.database)
        )
