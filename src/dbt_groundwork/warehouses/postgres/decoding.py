import copy
import json
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, Self

from sqlglot import exp

from dbt_groundwork.sql import Kind, Node, Relation, fill, literal, quoted, template, verbatim
from dbt_groundwork.warehouses.base.decoding import (
    BASE64_PATTERN,
    INTEGER_PATTERN,
    NUMBER_PATTERN,
    Decoding,
    JsonPath,
)
from dbt_groundwork.warehouses.postgres.core import PostgresCore

_WITH = template("SELECT r.*, :cells AS :names FROM :rows AS r")

# Before version 16 nothing tests whether a cast would fail, so text must look right first.
_YEAR = "([1-9][0-9]{3}|0[1-9][0-9]{2}|00[1-9][0-9]|000[1-9])"
_FOURTH = "(0[48]|[2468][048]|[13579][26])"
_DAY = "((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)"
_DATE = f"({_YEAR}-{_DAY}|([0-9]{{2}}{_FOURTH}|{_FOURTH}00)-02-29)"
_TIME = "(([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]+)?)?|24:00(:00([.]0+)?)?)"
_ZONE = "(Z|[-+](0[0-9]|1[0-5])(:?[0-5][0-9])?)?"
_MOMENT = f"{_DATE}([T ]{_TIME}{_ZONE})?|-?infinity"
_USUAL_MOMENT = (
    "2[0-9]{3}-(0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])T([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9][.][0-9]+Z"
)
_LOOKS = {
    Kind.DECIMAL: NUMBER_PATTERN,
    Kind.FLOAT: f"{NUMBER_PATTERN}|NaN|-?Inf(inity)?",
    Kind.BOOLEAN: "true|false|1|0",
    Kind.DATE: _MOMENT,
    Kind.TIME: _TIME,
    Kind.TIMESTAMP: _MOMENT,
    Kind.TIMESTAMPTZ: _MOMENT,
    Kind.JSON: '[[:space:]]*([[].*]|[{].*[}]|".*"|true|false|null|-?[0-9][-+.eE0-9]*)[[:space:]]*',
}
_LOOKS_BY_NAME = {"UUID": "[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}", "TIMETZ": _TIME + _ZONE}
_BITS = {"SMALLINT": 16, "INT": 32, "INTEGER": 32}


class _Formula(NamedTuple):
    """It needs a subquery, which would keep a whole query on one processor. As a function it does not."""

    name: str
    parameters: Mapping[str, str]
    returns: str
    body: str


_LONG_UNSCALED = _Formula(
    "gw_unscaled",
    {"gw_b": "BYTEA"},
    "TEXT",
    "(SELECT CAST(TRUNC(SUM((get_byte(gw_b, gw_i) - CASE WHEN gw_i = 0 AND get_byte(gw_b, 0) > 127 "
    "THEN 256 ELSE 0 END) * CAST(256 AS NUMERIC) ^ (octet_length(gw_b) - 1 - gw_i))) AS TEXT) "
    "FROM generate_series(0, octet_length(gw_b) - 1) AS gw_i)",
)
_EXACT_DECIMAL = _Formula(
    "gw_decimal",
    {"gw_t": "TEXT", "gw_scale": "INT", "gw_limit": "NUMERIC"},
    "NUMERIC",
    f"""CASE WHEN gw_t COLLATE "C" ~ '^({NUMBER_PATTERN})$' THEN CASE WHEN gw_scale IS NULL """
    "OR (CAST(gw_t AS NUMERIC) = ROUND(CAST(gw_t AS NUMERIC), gw_scale) "
    "AND ABS(CAST(gw_t AS NUMERIC)) < gw_limit) THEN CAST(gw_t AS NUMERIC) END "
    "WHEN gw_t = 'NAN' THEN 'NaN' WHEN gw_scale IS NOT NULL THEN NULL "
    "WHEN gw_t = 'POSITIVE_INFINITY' THEN 'Infinity' WHEN gw_t = 'NEGATIVE_INFINITY' THEN '-Infinity' END",
)


class PostgresDecoding(PostgresCore, Decoding):
    unbounded_decimal = "NUMERIC"
    keeps_json_parsed = True
    _is_prepared = False

    def as_json(self, value: Node, type_: str) -> Node:
        if self.kind(type_) is Kind.TEXT:
            value = self.native("NULLIF({}, '')", value)
        return value if type_.upper() == "JSONB" else self.cast(value, "JSONB")

    def json_part(self, document: Node, path: JsonPath) -> Node:
        for step in path:
            document = self.native("({} -> {})", document, literal(step))
        return document

    def json_text(self, document: Node, path: JsonPath) -> Node:
        if not path:
            return self.native("({} #>> '{{}}')", document)
        return self.native("({} ->> {})", self.json_part(document, path[:-1]), literal(path[-1]))

    def json_is_number(self, document: Node, path: JsonPath) -> Node:
        return self.native("(jsonb_typeof({}) = 'number')", self.json_part(document, path))

    def json_object(self, members: Mapping[str, Node]) -> Node:
        pairs = ", ".join(f"{self._text(name)}, {self.inline(value)}" for name, value in members.items())
        return verbatim(f"jsonb_build_object({pairs})")

    def json_find(self, array: Node, member: str, wanted: str) -> Node:
        path = literal(f"$[*] ? (@.{member} == {json.dumps(wanted)})")
        return self.native("jsonb_path_query_first({}, {})", array, path)

    def json_map(self, text: Node, convert: Callable[[Node], Node], element_type: str) -> Node:
        return self.native(
            "CASE WHEN {0} LIKE '[%]' THEN ARRAY(SELECT {1} "
            "FROM jsonb_array_elements_text(CAST({0} AS JSONB)) "
            "WITH ORDINALITY AS gw_items (gw_item, gw_place) ORDER BY gw_place) END",
            text,
            convert(verbatim("gw_item")),
        )

    def unpacked(self, document: Node) -> Node:
        # An event with its schema is stored compressed, and each operator would decompress it again.
        return self.native("({} #> '{{}}')", document)

    def is_envelope(self, document: Node) -> Node:
        return self.native("({0} ? 'op' AND {0} -> 'source' ? 'ts_ms')", document)

    def spread(self, rows: Node, document: str, paths: Mapping[str, JsonPath]) -> Node:
        # Each step into an object copies it, so each inner object is taken out once.
        inner = dict.fromkeys(str(path[0]) for path in paths.values() if len(path) > 1)
        names = {member: f"{document}_{number}" for number, member in enumerate(inner)}
        if names:
            parts = [self.json_part(exp.column(document), [member]) for member in names]
            rows = self.fenced(fill(_WITH, rows=rows, cells=parts, names=list(map(quoted, names.values()))))
        values = [
            self.json_text(exp.column(names[str(path[0])]), path[1:])
            if len(path) > 1
            else self.json_text(exp.column(document), path)
            for path in paths.values()
        ]
        return fill(_WITH, rows=rows, cells=values, names=list(map(quoted, paths)))

    def matches(self, text: Node, pattern: str) -> Node:
        return self.native('({} COLLATE "C" ~ {})', text, literal(f"^({pattern})$"))

    def try_cast(self, text: Node, type_: str) -> Node:
        cast, kind = self.cast(text, type_), self.kind(type_)
        if kind is Kind.INTEGER:
            limit = 2 ** (_BITS.get(type_.upper(), 64) - 1)
            return self.native(
                f"CASE WHEN NOT {{0}} THEN NULL WHEN octet_length({{1}}) < {len(str(limit))} "
                f"OR CAST({{1}} AS NUMERIC) BETWEEN {-limit} AND {limit - 1} THEN {{2}} END",
                self.matches(text, INTEGER_PATTERN),
                text,
                cast,
            )
        looks = _LOOKS_BY_NAME.get(type_.upper()) or _LOOKS.get(kind)
        if not looks:
            return cast
        fits = self.matches(text, looks)
        if kind is Kind.TIMESTAMPTZ:
            # A pattern's cost grows with its size, so most values get a smaller one.
            fits = self.native("({} OR {})", self.matches(text, _USUAL_MOMENT), fits)
        return self.native("CASE WHEN {} THEN {} END", fits, cast)

    def from_base64(self, text: Node) -> Node:
        return self.native(
            "CASE WHEN {} THEN decode({}, 'base64') END", self.matches(text, BASE64_PATTERN), text
        )

    def unscaled(self, text: Node) -> Node:
        return self.native(
            "CASE WHEN {0} = '' OR NOT {1} THEN NULL WHEN octet_length({0}) <= 8 THEN CAST({2} AS TEXT) "
            "ELSE {3} END",
            text,
            self.matches(text, BASE64_PATTERN),
            self.small_unscaled(text),
            self._apply(_LONG_UNSCALED, self.native("decode({}, 'base64')", text)),
        )

    def small_unscaled(self, text: Node) -> Node:
        # The bytes fill a BIGINT from the left, and shifting them back keeps the sign.
        return self.native(
            "(CAST(CAST('x' || encode(decode({0}, 'base64'), 'hex') AS BIT(64)) AS BIGINT) "
            ">> (64 - 8 * octet_length(decode({0}, 'base64'))))",
            text,
        )

    def exact_decimal(self, text: Node, size: tuple[int, int] | None) -> Node:
        scale, limit = (size[1], 10 ** (size[0] - size[1])) if size else (None, None)
        number = self._apply(_EXACT_DECIMAL, text, literal(scale), literal(limit))
        return self.cast(number, f"NUMERIC{size or ''}")

    def from_days(self, days: Node) -> Node:
        return self.native("(DATE '1970-01-01' + CAST({} AS INTEGER))", days)

    def duration(self, micros: Node) -> Node:
        return self.native(
            "({0} / 86400000000 * INTERVAL '1 day' + {0} % 86400000000 * INTERVAL '1 microsecond')", micros
        )

    def time_of_day(self, micros: Node) -> Node:
        return self.native("(TIME '00:00:00' + {} * INTERVAL '1 microsecond')", micros)

    def fail(self, message: Node, type_: str) -> Node:
        # A view cannot call a temporary function, but a cast that fails quotes its input.
        failing = "pg_temp.gw_fail({})" if self._is_prepared else "CAST(CAST({} AS BOOLEAN) AS TEXT)"
        return self.cast(self.native(failing, message), type_)

    def prepare_decoding(self) -> list[str]:
        return [
            self._function(
                "gw_fail", {"message": "TEXT"}, "TEXT", "RAISE data_exception USING MESSAGE = message"
            ),
            *(
                self._function(one.name, one.parameters, one.returns, f"RETURN {one.body}")
                for one in (_LONG_UNSCALED, _EXACT_DECIMAL)
            ),
        ]

    def _function(self, name: str, parameters: Mapping[str, str], returns: str, statement: str) -> str:
        listed = ", ".join(map(" ".join, parameters.items()))
        return (
            f"CREATE OR REPLACE FUNCTION pg_temp.{name}({listed}) RETURNS {returns} LANGUAGE plpgsql STABLE "
            f"PARALLEL SAFE COST 1 AS {self._text(f'BEGIN {statement}; END')}"
        )

    def _apply(self, formula: _Formula, *arguments: Node) -> Node:
        given = [
            f"CAST({self.inline(argument)} AS {type_})"
            for argument, type_ in zip(arguments, formula.parameters.values(), strict=True)
        ]
        if self._is_prepared:
            return verbatim(f"pg_temp.{formula.name}({', '.join(given)})")
        row = f"(SELECT {', '.join(given)} OFFSET 0) AS gw_given ({', '.join(formula.parameters)})"
        return verbatim(f"(SELECT {formula.body} FROM {row})")

    def prepared(self) -> Self:
        warehouse = copy.copy(self)
        warehouse._is_prepared = True
        return warehouse

    def guarded(self, expression: Node, text: Node, type_: str | None, message: Node) -> Node:
        kind = self.kind(type_) if type_ else None
        if type_ is None or kind not in (Kind.INTEGER, Kind.DECIMAL, Kind.FLOAT):
            # Casts to other types take more spellings than a pattern could list.
            return expression
        if kind is Kind.INTEGER:
            # Far cheaper than a regular expression, and this is asked of every event's key.
            wrong = self.native("(ltrim({0}, '0123456789-+ ') <> '' OR {0} = '')", text)
        else:
            wrong = self.native(
                "NOT {}", self.matches(text, f" *([+]?{_LOOKS[Kind.FLOAT]}|-?[.][0-9]+|NAN) *")
            )
        return self.native("CASE WHEN {} THEN {} ELSE {} END", wrong, self.fail(message, type_), expression)

    def carry(self, value: Node, group: Sequence[Node], place: Node) -> Node:
        # There is no IGNORE NULLS, so the greatest of place-then-value stands in for the latest.
        return self.native(
            """SUBSTR(MAX((LPAD(CAST({2} AS TEXT), 18, '0') || {0}) COLLATE "C") """
            """OVER (PARTITION BY {1} ORDER BY {2} ROWS UNBOUNDED PRECEDING), 19) COLLATE "default" """,
            value,
            verbatim(", ".join(map(self.inline, group))),
            place,
        )

    def create_journal(self, table: Relation, query: str, texts: Sequence[exp.Identifier]) -> list[str]:
        return [*self.replace_table(table, query), self._analyze(table)]
