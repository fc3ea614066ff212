"""From a field's text, as the journal holds it, to its value."""

import base64
import hashlib
import json
import uuid
from collections.abc import Callable
from decimal import Decimal

from sqlglot import exp

from dbt_groundwork.cdc.fields import Field
from dbt_groundwork.cdc.types import Family, SourceType
from dbt_groundwork.sql import Kind, Node, fill, literal, raw, template, verbatim
from dbt_groundwork.warehouses import Warehouse
from dbt_groundwork.warehouses.base.decoding import INTEGER_PATTERN

HINT_MARK = "@"
"""Follows a number's text where the event told more: then comes its scale, or its unit's digits."""
PLAIN_HINT = "n"
"""The hint that a decimal is written in digits, and not in base64."""

_DAY = 86_400_000_000
_LAST_MICROS = 253_402_300_799_999_999  # the end of 9999; a later time was counted in another unit
# What Debezium sends for PostgreSQL's infinities: in microseconds and milliseconds, by snapshot and stream.
_ENDLESS_MOMENTS = {
    "infinity": ("9223372036825200000", "9223372036825200"),
    "-infinity": ("-9223372036832400000", "-9223372036832400"),
}
_ENDLESS_DAYS = {"infinity": ("-622191234", "-2147472692"), "-infinity": ("-625821272", "-2147472691")}

# After the first character: the base64 of 1 to 6 bytes, and the most digits that each can hold.
_BASE64_DIGITS = {".==": 3, "..=": 5, "...": 7, ".{5}==": 10, ".{6}=": 12, ".{7}": 15}

_TIMES = template(":left * :right")
_OR_FAIL = template("CASE WHEN :text IS NOT NULL THEN COALESCE(:value, :fail) END")
_MESSAGE = template("""
    :opening || COALESCE('''' || LEFT(:text, 80) || '''', 'NULL') || :middle
    || COALESCE(CAST(:row_id AS TEXT), '?') || :closing
""")
_VALUE = template("SPLIT_PART(:text, :mark, 1)")
_USUAL_VALUE = template("CASE WHEN STRPOS(:text, :mark) = 0 THEN :text ELSE SPLIT_PART(:text, :mark, 1) END")
_HINT = template("CASE WHEN STRPOS(:text, :mark) = 0 THEN '' ELSE SPLIT_PART(:text, :mark, 2) END")
_EITHER = template("CASE WHEN :condition THEN :chosen ELSE :other END")
_ENDLESS = template(
    "CASE WHEN :text IN (:above) THEN :infinity WHEN :text IN (:below) THEN :minus ELSE :other END"
)
_BETWEEN = template("CASE WHEN :number BETWEEN :low AND :high THEN :value END")
_MICROS = template("""
    CASE :digits
        WHEN '6' THEN :number
        WHEN '9' THEN :from_nanos
        WHEN '3' THEN CASE WHEN :number BETWEEN -9000000000000000 AND 9000000000000000 THEN :number * 1000 END
    END
""")
_OR_ELSE = template("COALESCE(NULLIF(:hint, ''), :default)")
_MIDNIGHT = template("CASE WHEN :micros = 86400000000 THEN :day_end ELSE :other END")
_NO_ZONE = template("REPLACE(:text, 'Z', '')")
_DAY_PART = template("LEFT(:text, 10)")
_EXPONENT = template(":digits || 'e' || CAST(-CAST(:scale AS INT) AS TEXT)")
_DECIMAL_TEXT = template("""
    CASE
        WHEN LEFT(:text, 1) = '{' THEN :variable
        WHEN :hint = :plain OR :text = 'NAN' THEN :text
        WHEN :hint <> '' THEN :hinted
        ELSE :unhinted
    END
""")
_IS_PLAIN = template("STRPOS(:text, '.') > 0 OR STRPOS(:text, '-') > 0 OR LENGTH(:text) % 4 <> 0")


def placeholders(field: Field, placeholder: str) -> list[str]:
    """The texts by which an event says that it left out this field's unchanged, large value."""
    octets = placeholder.encode()
    encoded = base64.b64encode(octets).decode()
    named = str(uuid.UUID(bytes=hashlib.md5(octets).digest(), version=3))
    containers = ([placeholder], [encoded], [named], list(octets), {placeholder: placeholder})
    spaced = [json.dumps(one, separators=marks) for one in containers for marks in ((",", ":"), (", ", ": "))]
    every = list(dict.fromkeys([placeholder, encoded, *spaced]))
    if (kind := field.type) is None or kind.is_array or kind.stored.startswith("JSON"):
        return every
    return {Family.TEXT: [placeholder], Family.BINARY: [encoded]}.get(kind.family, [])


class Codec:
    """Decodes one field. `row_id` names the event when a value is not what was declared."""

    def __init__(self, warehouse: Warehouse, field: Field, row_id: Node, event: str) -> None:
        self._warehouse = warehouse
        self._field = field
        self._row_id = row_id
        self._event = event

    def decode(self, text: Node) -> Node:
        warehouse, field = self._warehouse, self._field
        if field.expression is not None:
            return warehouse.guarded(self._expression(text), text, field.cast_type, self._message(text))
        if field.type is None:
            return warehouse.untyped(text)
        kind, whole = field.type, text
        hint: Node = literal("")
        if kind.family in (Family.DECIMAL, Family.TIME, Family.TIMESTAMP):
            text, hint = (fill(part, text=text, mark=literal(HINT_MARK)) for part in (_VALUE, _HINT))
        stored = self._stored_type(kind)

        def scalar(item: Node) -> Node:
            return self._or_fail(item, self._value(kind, item, hint), stored)

        if kind.is_array:
            array = warehouse.json_map(text, scalar, stored)
            value = self._or_fail(text, array, self._column_type(kind))
        else:
            value = text if kind.family is Family.TEXT else scalar(text)
            for pattern, quick in reversed(self._usual(kind, whole)):
                is_usual = warehouse.matches(whole, pattern)
                value = fill(_EITHER, condition=is_usual, chosen=warehouse.cast(quick, stored), other=value)
        # Text is cheap to copy, and the tree of a wide table's decoders is not.
        return verbatim(warehouse.inline(value))

    def typed_null(self, text: Node) -> Node:
        """Something short that has the type of `decode(text)`."""
        if self._field.expression is not None:
            return self._expression(text)
        if self._field.type is None:
            return self._warehouse.untyped(text)
        return self._warehouse.cast(literal(None), self._column_type(self._field.type))

    def _expression(self, text: Node) -> Node:
        value = self._warehouse.untyped(text)
        return raw(self._field.sql(self._warehouse.inline(exp.Paren(this=value.copy()))))

    def _column_type(self, kind: SourceType) -> str:
        neutral = self._neutral(kind)
        return self._warehouse.type_name(f"ARRAY<{neutral}>" if kind.is_array else neutral)

    def _neutral(self, kind: SourceType) -> str:
        if kind.family is not Family.DECIMAL:
            return kind.stored
        return f"DECIMAL{kind.size}" if kind.size else self._warehouse.unbounded_decimal or "TEXT"

    def _stored_type(self, kind: SourceType) -> str:
        return self._warehouse.type_name(self._neutral(kind))

    def _or_fail(self, text: Node, value: Node, stored: str) -> Node:
        fail = self._warehouse.fail(self._message(text), stored)
        return self._warehouse.cast(fill(_OR_FAIL, text=text, value=value, fail=fail), stored)

    def _message(self, text: Node) -> Node:
        field = self._field
        remedy = "Correct the type in the model, or the event in the landing table."
        if field.type and field.type.size and field.type.size[1] == 0 and not field.encoding:
            remedy += " Digits that are also valid base64 need 'encoding': 'precise' or 'string'."
        return fill(
            _MESSAGE,
            opening=literal(f"Cannot decode the field '{field.name}' as {field.declared}: it holds "),
            text=text,
            middle=literal(f" in {self._event} "),
            row_id=self._row_id,
            closing=literal(f". {remedy}"),
        )

    def _usual(self, kind: SourceType, text: Node) -> list[tuple[str, Node]]:
        """Patterns that most values match, each with a shorter way to decode them that cannot fail."""
        warehouse = self._warehouse
        bare = fill(_USUAL_VALUE, text=text, mark=literal(HINT_MARK))
        if kind.family is Family.DATE:
            return [("-?[0-9]{1,6}", warehouse.from_days(self._whole(text)))]
        if kind.family is Family.INTERVAL:
            return [("-?[0-9]{1,18}", warehouse.duration(self._whole(text)))]
        if kind.family is Family.TIMESTAMP and kind.digits < 9:
            micros = fill(_TIMES, left=self._whole(bare), right=literal(10 ** (6 - kind.digits)))
            pattern = f"[0-9]{{1,{11 + kind.digits}}}({HINT_MARK}{kind.digits})?"
            return [(pattern, warehouse.from_micros(micros, Kind.TIMESTAMP))]
        if not kind.size:
            return []
        usual, (precision, scale) = [], kind.size
        # Each length of base64 that always fits the precision. A letter first rules out plain digits.
        lengths = [length for length, digits in _BASE64_DIGITS.items() if digits <= precision]
        if lengths and scale <= 18 and self._field.encoding != "string":
            unit = warehouse.exact_constant(f"{Decimal(1).scaleb(-scale):f}")
            pattern = f"[A-Za-z/]({'|'.join(lengths)})({HINT_MARK}{scale})?".replace(".", "[A-Za-z0-9+/]")
            usual.append((pattern, fill(_TIMES, left=warehouse.small_unscaled(bare), right=unit)))
        if 0 < scale < precision:
            pattern = f"-?[0-9]{{1,{precision - scale}}}[.][0-9]{{1,{scale}}}({HINT_MARK}{PLAIN_HINT})?"
            usual.append((pattern, bare))
        return usual

    def _whole(self, text: Node) -> Node:
        return self._warehouse.cast(text, self._warehouse.type_name("BIGINT"))

    def _value(self, kind: SourceType, text: Node, hint: Node) -> Node:
        """NULL if the text is not of this type."""
        warehouse, stored = self._warehouse, self._stored_type(kind)
        match kind.family:
            case Family.TEXT:
                return text
            case Family.CAST:
                return warehouse.try_cast(text, stored)
            case Family.BINARY:
                return warehouse.from_base64(text)
            case Family.DECIMAL:
                return self._decimal(kind, text, hint)
            case Family.INTERVAL:
                # Oracle's connector is documented to send a float.
                whole = warehouse.exact_decimal(text, (18, 0))
                return warehouse.duration(self._whole(whole))
            case Family.DATE:
                counted = self._within(self._number(text), -2_440_000, 2_932_896, warehouse.from_days)
                written = warehouse.try_cast(fill(_DAY_PART, text=text), stored)
                return self._endless(text, _ENDLESS_DAYS, stored, self._either(text, counted, written))
        micros = self._micros(kind, text, hint)
        written = warehouse.try_cast(fill(_NO_ZONE, text=text), stored)
        if kind.family is Family.TIME:
            counted = self._within(micros, 0, _DAY - 1, warehouse.time_of_day)
            day_end = warehouse.cast(literal("24:00:00"), stored)
            return self._either(text, fill(_MIDNIGHT, micros=micros, day_end=day_end, other=counted), written)
        counted = self._within(
            micros,
            -2_440_000 * _DAY,
            _LAST_MICROS,
            lambda number: warehouse.from_micros(number, Kind.TIMESTAMP),
        )
        return self._endless(text, _ENDLESS_MOMENTS, stored, self._either(text, counted, written))

    def _number(self, text: Node) -> Node:
        return self._warehouse.try_cast(text, self._warehouse.type_name("BIGINT"))

    def _either(self, text: Node, counted: Node, written: Node) -> Node:
        """Snowflake's connector lands some times as ISO text."""
        is_number = self._warehouse.matches(text, INTEGER_PATTERN)
        return fill(_EITHER, condition=is_number, chosen=counted, other=written)

    def _within(self, number: Node, low: int, high: int, convert: Callable[[Node], Node]) -> Node:
        return fill(_BETWEEN, number=number, low=literal(low), high=literal(high), value=convert(number))

    def _endless(self, text: Node, codes: dict[str, tuple[str, str]], stored: str, other: Node) -> Node:
        return fill(
            _ENDLESS,
            text=text,
            above=list(map(literal, codes["infinity"])),
            below=list(map(literal, codes["-infinity"])),
            infinity=self._warehouse.cast(literal("infinity"), stored),
            minus=self._warehouse.cast(literal("-infinity"), stored),
            other=other,
        )

    def _micros(self, kind: SourceType, text: Node, hint: Node) -> Node:
        number = self._number(text)
        thousandth = exp.IntDiv(this=exp.Paren(this=number.copy()), expression=literal(1000))
        return fill(
            _MICROS,
            digits=fill(_OR_ELSE, hint=hint, default=literal(str(kind.digits))),
            number=number,
            from_nanos=self._whole(thousandth),
        )

    def _decimal(self, kind: SourceType, text: Node, hint: Node) -> Node:
        warehouse, encoding = self._warehouse, self._field.encoding
        parsed = warehouse.as_json(text, warehouse.type_name("TEXT"))

        def scaled(encoded: Node, scale: Node) -> Node:
            return fill(_EXPONENT, digits=warehouse.unscaled(encoded), scale=scale)

        unhinted = text
        if kind.size and encoding != "string":
            encoded = scaled(text, literal(kind.size[1]))
            if kind.size[1] == 0 and not encoding:
                # '1234' is both a number and base64, and nothing here says which.
                doubtful = warehouse.matches(text, "[0-9]+")
                encoded = fill(_EITHER, condition=doubtful, chosen=literal(None), other=encoded)
            unhinted = fill(_EITHER, condition=fill(_IS_PLAIN, text=text), chosen=text, other=encoded)
        digits = fill(
            _DECIMAL_TEXT,
            text=text,
            hint=hint,
            plain=literal(PLAIN_HINT),
            variable=scaled(warehouse.json_text(parsed, ["value"]), warehouse.json_text(parsed, ["scale"])),
            hinted=scaled(text, hint),
            unhinted=unhinted,
        )
        return warehouse.exact_decimal(digits, kind.size)
