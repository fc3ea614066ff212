"""The regular expressions in Redshift's decoders, on SQLite with functions written from Redshift's manual."""

import base64
import json
import re
import sqlite3

import pytest

from dbt_groundwork.sql import literal
from dbt_groundwork.warehouses import warehouse_for

REDSHIFT = warehouse_for("redshift")


def _extract(text, *path):
    try:
        found = json.loads(text)
        for step in path[:-1]:
            found = found[step]
    except ValueError, LookupError, TypeError:
        return ""
    return "" if found is None else found if isinstance(found, str) else json.dumps(found)


def _substr(text, pattern, _start, _occurrence, flags):
    return found[int("e" in flags)] if (found := re.search(pattern, text)) else ""


_FUNCTIONS = {
    "REGEXP_REPLACE": lambda text, pattern, new, *_: re.sub(
        pattern, re.sub(r"\$(\d)", r"\\g<\1>", new), text
    ),
    "REGEXP_SUBSTR": _substr,
    "REGEXP_INSTR": lambda text, pattern, *_: int(bool(re.search(pattern, text))),
    "REGEXP": lambda pattern, text: bool(re.search(pattern, text)),
    "JSON_EXTRACT_PATH_TEXT": _extract,
    "TO_VARBYTE": lambda text, _: base64.b64decode(text),
    "TO_HEX": bytes.hex,
    "STRTOL": int,
    "GW_RIGHT": lambda text, count: text[-count:],
}


def value(node):
    sql = re.sub(r"\\(.)", lambda escape: "''" if escape[1] == "'" else escape[1], REDSHIFT.inline(node))
    for theirs, ours in {"VARCHAR(MAX)": "TEXT", " ~ ": " REGEXP ", "RIGHT(": "GW_RIGHT("}.items():
        sql = sql.replace(theirs, ours)
    connection = sqlite3.connect(":memory:")
    for name, function in _FUNCTIONS.items():
        connection.create_function(name, -1, lambda *args, f=function: None if None in args else f(*args))
    ((found,),) = connection.execute(f"SELECT {sql}").fetchall()
    connection.close()
    return found


@pytest.mark.parametrize(
    ("text", "free", "sized"),
    [
        ("1.50", "1.5", 1.5),
        ("-15e-2", "-0.15", -0.15),
        ("1.2E+2", "120", 120),
        ("100e0", "100", 100),
        ("0e-10", "0", 0),
        ("1.0E-7", "0.0000001", None),
        ("1000", "1000", None),
        ("9" * 38 + "e-10", "9" * 28 + "." + "9" * 10, None),
        ("1e99", None, None),
        ("1:5", None, None),
    ],
)
def test_a_decimal_is_exact_or_null(text, free, sized):
    assert [value(REDSHIFT.exact_decimal(literal(text), size)) for size in (None, (5, 2))] == [free, sized]


@pytest.mark.parametrize("number", [0, -1, 127, 128, -129, 2**40 + 5, -(2**55)])
def test_an_integer_in_base64(number):
    text = base64.b64encode(number.to_bytes(number.bit_length() // 8 + 1, signed=True)).decode()
    assert value(REDSHIFT.unscaled(literal(text))) == str(number)


def test_an_empty_string_is_not_null():
    row = {"empty": "", "blank": " ", "null": None, "quotes": 'a"" \\', "number": 1, "digits": "1"}
    document = REDSHIFT.as_json(literal(json.dumps({"after": row})), "VARCHAR")
    texts = [value(REDSHIFT.json_text(document, ["after", name])) for name in (*row, "absent")]
    assert texts == ["", " ", None, 'a"" \\', "1", "1", None]
    assert [value(REDSHIFT.json_is_number(document, ["after", name])) for name in ("number", "digits")] == [
        1,
        0,
    ]


def test_a_field_is_found_in_a_schema_and_not_inside_another():
    fields = [
        {"type": "struct", "doc": "{", "fields": [{"type": "bytes", "field": "value"}], "field": "free"},
        {"type": "bytes", "parameters": {"scale": "2"}, "field": "value"},
    ]
    found = [value(REDSHIFT.json_find(literal(json.dumps(fields)), "field", name)) for name in ("value", "x")]
    assert (json.loads(found[0]), found[1]) == (fields[1], None)
