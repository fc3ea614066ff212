"""Documents travel as text. A path into SUPER must start at a column, and whether it minds letter case
depends on the session that reads it.
"""

import json
from collections.abc import Callable, Mapping
from itertools import groupby

from dbt_groundwork.errors import GroundworkError
from dbt_groundwork.sql import Column, Kind, Node, Relation, literal, verbatim
from dbt_groundwork.warehouses.base.chains import roots_by_doubling
from dbt_groundwork.warehouses.base.decoding import (
    BASE64_PATTERN,
    INTEGER_PATTERN,
    NUMBER_PATTERN,
    Decoding,
    JsonPath,
)
from dbt_groundwork.warehouses.base.patterns import pattern_of
from dbt_groundwork.warehouses.redshift.core import TEXT, RedshiftCore

_BLANK = "gw-blank-5f1c9a"
"""Put at the start of each string that is empty or all blanks, which extraction could not tell from null."""
_BLANK_STRING = r'(?<!\\)"(?= *")'

_STRING = r'"(?:[^"\\]|\\.)*"'
_INSIDE = rf'[^{{}}"]|{_STRING}'
for _ in range(3):  # the objects in a field's schema go no deeper
    _INSIDE = rf'[^{{}}"]|{_STRING}|\{{(?:{_INSIDE})*\}}'
_UP_TO_16_BYTES = (
    "([A-Za-z0-9+/]{4}){0,5}[A-Za-z0-9+/]{2}==|([A-Za-z0-9+/]{4}){0,4}[A-Za-z0-9+/]{3}[A-Za-z0-9+/=]"
)
_MAX_EXPONENT = 40
# What comes just before the place where a number's exponent puts its point.
_LEFT = "|".join(rf"\d{{{n}}}\.\d*e-0*{n}" for n in range(1, _MAX_EXPONENT + 1))
_RIGHT = "|".join(rf"\d{{{n}}}(?=\d*e\+?0*{n}$)" for n in range(1, _MAX_EXPONENT + 1))
_BEFORE_POINT = rf"(\d(?=(?:{_LEFT})$)|\.(?:{_RIGHT}|(?=\d*(?:e[-+]?0+)?$)))"


class RedshiftDecoding(RedshiftCore, Decoding):
    def as_json(self, value: Node, type_: str) -> Node:
        if self.kind(type_) is Kind.JSON:
            value = self.native("JSON_SERIALIZE({})", value)
        return self._replaced(self.native("NULLIF({}, '')", value), _BLANK_STRING, f'"{_BLANK}')

    def json_part(self, document: Node, path: JsonPath) -> Node:
        for is_position, steps in groupby(path, lambda step: isinstance(step, int)):
            given = [self.inline(literal(step)) for step in steps]
            function = "JSON_EXTRACT_ARRAY_ELEMENT_TEXT" if is_position else "JSON_EXTRACT_PATH_TEXT"
            for arguments in given if is_position else [", ".join(given)]:
                # TRUE: what is not an object or array has no such part.
                document = verbatim(f"NULLIF({function}({self.inline(document)}, {arguments}, TRUE), '')")
        return document

    def json_text(self, document: Node, path: JsonPath) -> Node:
        part = self.json_part(document, path) if path else self.native("NULLIF({}, 'null')", document)
        return self.native(f"CAST(REPLACE({{}}, '{_BLANK}', '') AS {TEXT})", part)

    def json_is_number(self, document: Node, path: JsonPath) -> Node:
        member = pattern_of(json.dumps(path[-1], ensure_ascii=False))
        return self.native(
            "(REGEXP_INSTR({}, {}, 1, 1, 0, 'p') > 0)",
            self.json_part(document, path[:-1]),
            literal(rf"[{{,]\s*{member}\s*:\s*-?[0-9]"),
        )

    def json_object(self, members: Mapping[str, Node]) -> Node:
        # Its texts are an event's op, times and position. None of them starts with a brace.
        pairs = [
            self.native(
                "{0} || COALESCE(CASE WHEN LEFT({1}, 1) = '{{' THEN {1} "
                "ELSE '\"' || REGEXP_REPLACE({1}, {2}, {3}) || '\"' END, 'null')",
                literal(f"{json.dumps(name)}:"),
                value,
                literal(r'(["\\])'),
                literal(r"\\$1"),
            )
            for name, value in members.items()
        ]
        joined = " || ',' || ".join(map(self.inline, pairs))
        return verbatim(f"('{{' || {joined} || '}}')")

    def json_find(self, array: Node, member: str, wanted: str) -> Node:
        name, value = (pattern_of(json.dumps(text, ensure_ascii=False)) for text in (member, wanted))
        skipped = rf"(?:\s*\{{(?:{_INSIDE})*\}}\s*,)*?"
        pattern = rf"^\s*\[{skipped}\s*(\{{(?:{_INSIDE})*?{name}\s*:\s*{value}(?:{_INSIDE})*\}})"
        return self.native("NULLIF(REGEXP_SUBSTR({}, {}, 1, 1, 'pe'), '')", array, literal(pattern))

    def json_map(self, text: Node, convert: Callable[[Node], Node], element_type: str) -> Node:
        plain = self.kind(element_type) in (Kind.TEXT, Kind.INTEGER, Kind.FLOAT, Kind.BOOLEAN)
        if not plain or "'base64'" in self.inline(convert(verbatim("gw_item"))):
            raise GroundworkError(
                "Redshift cannot decode the items of an array of decimals, times, bytes or JSON. "
                "Declare the field as 'json', which keeps them as Debezium sent them."
            )
        return self.native("CASE WHEN IS_VALID_JSON_ARRAY({0}) THEN JSON_PARSE({0}) END", text)

    def matches(self, text: Node, pattern: str) -> Node:
        return self.native("({} ~ {})", text, literal(f"^({pattern})$"))

    def try_cast(self, text: Node, type_: str) -> Node:
        kind = self.kind(type_)
        if kind is Kind.JSON:
            return self.native("CASE WHEN CAN_JSON_PARSE({0}) THEN JSON_PARSE({0}) END", text)
        if kind is Kind.BOOLEAN:  # text has no cast to it
            return self.native(
                "CASE WHEN {0} IN ('true', '1') THEN TRUE WHEN {0} IN ('false', '0') THEN FALSE END", text
            )
        if kind is Kind.TEXT:  # TRY_CAST has no way from VARCHAR to VARCHAR
            return self.cast(text, type_)
        cast = self.native(f"TRY_CAST(NULLIF(BTRIM({{}}), '') AS {type_})", text)  # it takes no blank text
        if kind is Kind.INTEGER:  # it would round a fraction
            return self.native("CASE WHEN {} THEN {} END", self.matches(text, INTEGER_PATTERN), cast)
        return cast

    def from_base64(self, text: Node) -> Node:
        return self.native(
            "TO_VARBYTE(CASE WHEN {} THEN {} END, 'base64')", self.matches(text, BASE64_PATTERN), text
        )

    def unscaled(self, text: Node) -> Node:
        digits = self._replaced(
            self.native("TO_HEX(TO_VARBYTE({}, 'base64'))", text), "^([89a-f])", "f" * 32 + "$1"
        )
        limbs = [
            f"STRTOL(SUBSTRING(RIGHT('{'0' * 32}' || {{0}}, 32), {start}, 8), 16)" for start in (1, 9, 17, 25)
        ]
        total = f"({limbs[0]} + 2147483648) % 4294967296 - 2147483648"
        for limb in limbs[1:]:
            total = f"CAST({total} AS DECIMAL(38, 0)) * 4294967296 + {limb}"
        return self.native(
            f"CASE WHEN {{1}} THEN CAST({total} AS VARCHAR(40)) END",
            digits,
            self.matches(text, _UP_TO_16_BYTES),
        )

    def exact_decimal(self, text: Node, size: tuple[int, int] | None) -> Node:
        # SQL here cannot name a value, and `text` is long. So each step is a regular expression on the last.
        text = self._found(text, f"^{NUMBER_PATTERN}$")
        text = self._replaced(text, r"^(-?)(\d+)\.?(\d*)", "$1#$2.$3#")
        text = self.native(f"LOWER(REPLACE({{}}, '#', '{'0' * (_MAX_EXPONENT + 1)}'))", text)
        text = self._replaced(text, _BEFORE_POINT, "$1:")
        text = self._replaced(self._replaced(text, r"\.|e.*", ""), r"^(-?)0*(\d+):(\d*?)0*$", "$1$2.$3")
        whole, fraction = (f"{{1,{size[0] - size[1]}}}", f"{{0,{size[1]}}}") if size else ("+", "*")
        whole = "0" if size and size[0] == size[1] else rf"\d{whole}"
        text = self.native("NULLIF(RTRIM({}, '.'), '')", self._found(text, rf"^-?{whole}\.\d{fraction}$"))
        return self.cast(text, f"DECIMAL{size}" if size else TEXT)

    def _replaced(self, text: Node, pattern: str, replacement: str) -> Node:
        return self.native("REGEXP_REPLACE({}, {}, {}, 1, 'p')", text, literal(pattern), literal(replacement))

    def _found(self, text: Node, pattern: str) -> Node:
        """The match, or ''."""
        return self.native("REGEXP_SUBSTR({}, {}, 1, 1, 'p')", text, literal(pattern))

    def from_days(self, days: Node) -> Node:
        return self.native("(DATE '1970-01-01' + CAST({} AS INTEGER))", days)

    def duration(self, micros: Node) -> Node:
        return micros

    def time_of_day(self, micros: Node) -> Node:
        return self.native("CAST(TIMESTAMP '1970-01-01' + {} * INTERVAL '1 microsecond' AS TIME)", micros)

    def fail(self, message: Node, type_: str) -> Node:
        # SQL cannot raise an error, but a cast that fails quotes the start of its input.
        number = self.cast(message, "INTEGER")
        return self.cast(
            number if self.kind(type_) is Kind.BOOLEAN else self.cast(number, "VARCHAR(11)"), type_
        )

    def roots(self, edges: Node) -> Node:
        return roots_by_doubling(self, edges)

    def widen_column(self, table: Relation, column: Column) -> list[str]:
        # ALTER COLUMN can only lengthen a VARCHAR, and not in a transaction.
        new = Column("gw_wider", column.type, column.kind)
        return [
            self.add_column(table, new),
            f"UPDATE {table.sql} SET {new.name} = {self.inline(column.id)}",
            f"ALTER TABLE {table.sql} DROP COLUMN {self.inline(column.id)}",
            f"ALTER TABLE {table.sql} RENAME COLUMN {new.name} TO {self.inline(column.id)}",
        ]
