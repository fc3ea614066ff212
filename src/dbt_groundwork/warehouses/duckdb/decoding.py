import re
from collections.abc import Callable, Mapping, Sequence

from sqlglot import exp

from dbt_groundwork.sql import Kind, Node, Relation, fill, literal, quoted, template, verbatim
from dbt_groundwork.warehouses.base.decoding import INTEGER_PATTERN, Decoding, JsonPath
from dbt_groundwork.warehouses.duckdb.core import DuckDBCore

_WITH_PARTS = template("SELECT r.*, :parts AS :name FROM :rows AS r")
_FROM_PARTS = template("SELECT r.*, :cells AS :names FROM :rows AS r")

# Under a CASE, the TRY of DuckDB 1.5 gives another row's value. So we test first, or use it in a lambda.
_BASE64 = "(B{4})*(B{2}==|B{3}=)?".replace("B", "[A-Za-z0-9+/]")
_UP_TO_16_BYTES = "((B{4}){1,5}|(B{4}){0,5}B{2}==|(B{4}){0,4}B{3}=)".replace("B", "[A-Za-z0-9+/]")

# A number as its sign, its digits, and how many of them come after the point (fewer than none, for 1e3).
_PARTS = (
    "list_transform([regexp_extract({0}, '^(-?)([0-9]+)[.]?([0-9]*)(?:[eE]([-+]?[0-9]{{1,3}}))?$', "
    "['sign', 'whole', 'fraction', 'power'])], lambda gw_m: {{'sign': gw_m.sign, "
    "'digits': NULLIF(gw_m.whole || gw_m.fraction, ''), "
    "'scale': length(gw_m.fraction) - COALESCE(TRY_CAST(gw_m.power AS INTEGER), 0)}})"
)
_PLAIN = (
    "gw_n.sign || CASE WHEN gw_n.scale <= 0 THEN gw_n.digits || repeat('0', -gw_n.scale) "
    "WHEN length(gw_n.digits) > gw_n.scale "
    "THEN left(gw_n.digits, -gw_n.scale) || '.' || right(gw_n.digits, gw_n.scale) "
    "ELSE '0.' || repeat('0', gw_n.scale - length(gw_n.digits)) || gw_n.digits END"
)


def _pointer(path: JsonPath) -> Node:
    if all(re.fullmatch("[A-Za-z_][A-Za-z0-9_]*", str(step)) for step in path):
        return literal(".".join(["$", *map(str, path)]))  # it is quicker to follow than a pointer
    steps = [f"/{str(step).replace('~', '~0').replace('/', '~1')}" for step in path]
    return literal("".join(steps))


class DuckDBDecoding(DuckDBCore, Decoding):
    def as_json(self, value: Node, type_: str) -> Node:
        return value if type_.upper() == "JSON" else self.native("CAST(NULLIF({}, '') AS JSON)", value)

    def json_part(self, document: Node, path: JsonPath) -> Node:
        return self.native("json_extract({}, {})", document, _pointer(path))

    def json_text(self, document: Node, path: JsonPath) -> Node:
        return self.native("json_extract_string({}, {})", document, _pointer(path))

    def json_is_number(self, document: Node, path: JsonPath) -> Node:
        return self.native("(json_type({}, {}) IN ('BIGINT', 'UBIGINT', 'DOUBLE'))", document, _pointer(path))

    def json_object(self, members: Mapping[str, Node]) -> Node:
        pairs = ", ".join(f"{self._text(name)}, {self.inline(value)}" for name, value in members.items())
        return verbatim(f"json_object({pairs})")

    def json_find(self, array: Node, member: str, wanted: str) -> Node:
        place = "list_position(json_extract_string({0}, {1}), {2})"
        pattern = f"list_extract(json_extract({{0}}, '$[*]'), {place})"
        return self.native(pattern, array, literal(f"$[*].{member}"), literal(wanted))

    def json_map(self, text: Node, convert: Callable[[Node], Node], element_type: str) -> Node:
        return self.native(
            "CASE WHEN starts_with({0}, '[') AND json_valid({0}) "
            "THEN list_transform(json_extract_string({0}, '$[*]'), lambda gw_item: {1}) END",
            text,
            convert(verbatim("gw_item")),
        )

    def keep_digits(self, document: Node, names: Sequence[str]) -> Node:
        # The parser reads a fraction as a double, so these become strings first.
        members = "|".join(re.escape(name).replace("\\ ", " ") for name in names)
        pattern = literal(f'("(?:{members})"\\s*:\\s*)(-?[0-9]+[.][0-9eE+-]+)')
        return self.native("""regexp_replace({}, {}, '\\1"\\2"', 'g')""", document, pattern)

    def is_envelope(self, document: Node) -> Node:
        # Nearly every event is told by how it starts, without being parsed.
        return self.native(
            """CASE WHEN starts_with({0}, '{{"before":') THEN TRUE """
            """WHEN starts_with({0}, '{{"schema":{{') THEN FALSE ELSE {1} END""",
            document,
            super().is_envelope(document),
        )

    def spread(self, rows: Node, document: str, paths: Mapping[str, JsonPath]) -> Node:
        pointers = verbatim(", ".join(self.inline(_pointer(path)) for path in paths.values()))
        name = quoted(f"{document}_parts")
        parts = self.native("json_extract_string({}, [{}])", exp.column(document), pointers)
        return fill(
            _FROM_PARTS,
            rows=fill(_WITH_PARTS, rows=rows, parts=parts, name=name),
            cells=[self.native("{}[{}]", name, literal(place + 1)) for place in range(len(paths))],
            names=[quoted(name) for name in paths],
        )

    def matches(self, text: Node, pattern: str) -> Node:
        return self.native("regexp_full_match({}, {})", text, literal(pattern))

    def try_cast(self, text: Node, type_: str) -> Node:
        cast = self.native("TRY_CAST({} AS {})", text, verbatim(type_))
        if self.kind(type_) is Kind.INTEGER:
            return self.native("CASE WHEN {} THEN {} END", self.matches(text, INTEGER_PATTERN), cast)
        return cast

    def from_base64(self, text: Node) -> Node:
        return self.native("CASE WHEN {} THEN from_base64({}) END", self.matches(text, _BASE64), text)

    def unscaled(self, text: Node) -> Node:
        # The first character of base64 holds the sign bit. 16 bytes are the most that a DECIMAL holds.
        return self.native(
            "CASE WHEN {1} THEN CAST(CAST(CAST("
            "CASE WHEN ascii({0}) BETWEEN 65 AND 102 THEN from_base64({0}) ELSE "
            "repeat(CAST('\\xFF' AS BLOB), 16 - octet_length(from_base64({0}))) || from_base64({0}) END "
            "AS BIT) AS HUGEINT) AS VARCHAR) END",
            text,
            self.matches(text, _UP_TO_16_BYTES),
        )

    def small_unscaled(self, text: Node) -> Node:
        return self.native(
            "(CAST(CAST(from_base64({0}) AS BIT) AS BIGINT) - CASE WHEN ascii({0}) BETWEEN 65 AND 102 THEN 0 "
            "ELSE CAST(1 AS BIGINT) << 8 * octet_length(from_base64({0})) END)",
            text,
        )

    def exact_decimal(self, text: Node, size: tuple[int, int] | None) -> Node:
        result = _PLAIN
        if size:
            lost = f"right(gw_n.digits, greatest(gw_n.scale - {size[1]}, 0))"
            result = f"CASE WHEN trim({lost}, '0') = '' THEN TRY_CAST({_PLAIN} AS DECIMAL{size}) END"
        return self.native(f"list_transform({_PARTS}, lambda gw_n: {result})[1]", text)

    def from_days(self, days: Node) -> Node:
        return self.native("(DATE '1970-01-01' + CAST({} AS INTEGER))", days)

    def duration(self, micros: Node) -> Node:
        return self.native("(to_days({0} // 86400000000) + to_microseconds({0} % 86400000000))", micros)

    def time_of_day(self, micros: Node) -> Node:
        return self.native("(TIME '00:00:00' + to_microseconds({}))", micros)

    def fail(self, message: Node, type_: str) -> Node:
        return self.native("CAST(error({}) AS {})", message, verbatim(type_))

    def guarded(self, expression: Node, text: Node, type_: str | None, message: Node) -> Node:
        if type_ is None:
            # TRY refuses a volatile function or a subquery, either of which an expression may hold.
            return expression
        tried = self.native("TRY_CAST({} AS {})", text, verbatim(type_))
        return self.native("COALESCE({}, CASE WHEN {} IS NOT NULL THEN error({}) END)", tried, text, message)

    def create_journal(self, table: Relation, query: str, texts: Sequence[exp.Identifier]) -> list[str]:
        # Compressing text takes a fifth of a first build, and only a column's definition can decline it.
        names = [self.inline(text) for text in texts]
        added = "ADD COLUMN {} VARCHAR USING COMPRESSION uncompressed"
        return [
            *self.replace_table(table, f"SELECT * EXCLUDE ({', '.join(names)}) FROM (\n{query}\n) LIMIT 0"),
            *(f"ALTER TABLE {table.sql} {added.format(name)}" for name in names),
            f"INSERT INTO {table.sql}\n{query}",
        ]
