"""Snowflake's functions that fakesnow lacks, or for which it gives another answer."""

import re

from fakesnow.backend import encode_ident
from sqlglot import exp

_MACROS = {
    "TEXT_OF": """(x) AS CASE typeof(x) WHEN 'JSON' THEN json_extract_string(x::VARCHAR, '$')
        WHEN 'DOUBLE' THEN regexp_replace(x::VARCHAR, '[.]0$', '') ELSE x::VARCHAR END""",
    "TO_VARIANT": "(x) AS to_json(x)",
    "TO_JSON": "(x) AS CAST(x AS VARCHAR)",
    "STRIP_NULL_VALUE": "(x) AS NULLIF(x, 'null'::JSON)",
    "TYPEOF": """(x) AS regexp_replace(json_type(x), 'U?BIGINT', 'INTEGER')""",
    "AS_ARRAY": "(x) AS CASE WHEN starts_with(x, '[') THEN json_extract(x, '$[*]') END",
    # DuckDB reads a fraction as a double. As a string, a long one keeps its digits.
    "PARSE_JSON": """(x, mode := 's') AS CAST(regexp_replace(NULLIF(CAST(x AS VARCHAR), ''),
        '("[a-z]+":)(-?[0-9]{16,}[.][0-9]+)', '\\1"\\2"', 'g') AS JSON)""",
    "TRY_PARSE_JSON": "(x, mode := 's') AS TRY_CAST(NULLIF(CAST(x AS VARCHAR), '') AS JSON)",
    "TO_BOOLEAN": "(x) AS CAST(error('Boolean value ''' || x || ''' is not recognized') AS BOOLEAN)",
    "TO_BINARY": "(x, format) AS CASE format WHEN 'HEX' THEN unhex(x) ELSE encode(x) END",
    "HEX_ENCODE": "(x) AS hex(x)",
    "TRY_BASE64_DECODE_BINARY": "(x) AS TRY(from_base64(x))",
    "TRY_TO_NUMBER": """(x) AS TRY_CAST(x AS BIGINT),
        (x, format) AS TRY(CAST(CAST(unhex(NULLIF(x, '')) AS BIT) AS HUGEINT))""",
    "TO_TIMESTAMP_NTZ": "(x, scale) AS make_timestamp(CAST(x * (10 ** (6 - scale))::BIGINT AS BIGINT))",
    "TO_TIMESTAMP_TZ": "(x, scale) AS make_timestamptz(CAST(x * (10 ** (6 - scale))::BIGINT AS BIGINT))",
    "SHA2": "(x, bits) AS CASE bits WHEN 256 THEN sha256(x) ELSE error('DuckDB has no SHA-512') END",
    "POINTED": "(minus, digits, n) AS if(minus, '-', '') || left(digits, -n) || '.' || right(digits, n)",
    # DuckDB overflows on a number's digits before it looks at a negative exponent.
    "WITHOUT_EXPONENT": """(x) AS list_transform([x], lambda t:
        CASE WHEN regexp_full_match(t, '-?[0-9]+e-[1-9][0-9]*')
        THEN sf_pointed(starts_with(t, '-'), repeat('0', 99) || ltrim(split_part(t, 'e', 1), '-'),
            -split_part(t, 'e', 2)::INT) ELSE t END)[1]""",
    "SYSDATE": "() AS make_timestamp(epoch_us(now()))",
    "CURRENT_ROLE": "() AS 'TESTER'",
    "CURRENT_WAREHOUSE": "() AS NULL::VARCHAR",
    "HASH": "(x) AS CAST(CAST(hash(x) AS HUGEINT) - 9223372036854775808 AS BIGINT)",
}
_SAME = {
    "OBJECT_CONSTRUCT_KEEP_NULL": "json_object",
    "REGEXP_LIKE": "regexp_full_match",
    "ARRAY_CONSTRUCT": "json_array",
    "ARRAY_GENERATE_RANGE": "range",
    "DAYOFWEEKISO": "isodow",
    # sqlglot would work out the types of these ones' arguments, which takes seconds.
    **{name: name for name in ("ASCII", "LEFT", "LENGTH", "LOWER", "LPAD", "REPEAT", "REPLACE", "RIGHT")},
    **{name: name for name in ("SPLIT_PART", "TRANSLATE", "TRIM", "UPPER")},
}
_TYPES = {"VARIANT": "JSON", "ARRAY": "JSON", "INT": "BIGINT", "SMALLINT": "BIGINT", "FLOAT": "DOUBLE"}
_OTHERS = ("GET", "REGEXP_REPLACE", "TO_VARCHAR", "TRANSFORM")
_NAMES = "|".join([*_MACROS, *_SAME, *_OTHERS, "upper"])
_CALLS = re.compile(
    rf"""'(?:[^'\\]|\\.|'')*'|"[^"]*"|--[^\n]*|/\*.*?\*/|\b({_NAMES})\("""
    r"|(DATE_PART\(EPOCH_MICROSECOND, )|(DATEADD\(NANOSECOND, 999, )",
    re.S,
)

CREATION = "".join(f"CREATE MACRO GROUNDWORK.main.sf_{name}{body};" for name, body in _MACROS.items())
CREATION += """CREATE MACRO GROUNDWORK.main.sf_flatten(input) AS TABLE
    SELECT 1 AS seq, NULL AS key, NULL AS path,
        unnest(range(json_array_length(to_json(input))::BIGINT)) AS index,
        unnest(json_extract(to_json(input), '$[*]')) AS value, NULL AS this;"""


def hidden(sql):
    """The statement with these calls renamed, so that sqlglot leaves them alone."""

    def renamed(match):
        return (
            f"SF_{match[1].upper()}("
            if match[1]
            else "EPOCH_US("
            if match[2]
            else "("
            if match[3]
            else match[0]
        )

    return _CALLS.sub(renamed, sql)


def for_duckdb(tree):
    """The SQL of a statement that was parsed from `hidden`'s text."""
    for node in list(tree.walk(bfs=False))[::-1]:
        if isinstance(node, exp.Identifier):  # as fakesnow stores names, so that their letter case counts
            node.set("this", encode_ident(node.name) if node.quoted else node.name.upper())
        elif isinstance(node, exp.DataType) and node.this.name in _TYPES:
            node.replace(exp.DataType.build(_TYPES[node.this.name]))
        elif isinstance(node, exp.Cast) and node.to.is_type(*exp.DataType.TEXT_TYPES):
            node.replace(_as_text(node.this))
        elif (
            isinstance(node, exp.Coalesce)
            and isinstance(node.this, exp.Paren)
            and node.expressions[0].is_string
        ):
            node.set("this", _as_text(node.this))  # beside text, a VARIANT becomes text
        elif isinstance(node, exp.TryCast) and node.to.is_type("DECIMAL"):
            node.set("this", _call("SF_WITHOUT_EXPONENT", node.this))
        elif isinstance(node, exp.Anonymous) and node.name.startswith("SF_"):
            _reveal(node)
        elif isinstance(node, exp.Lateral | exp.TableFromRows) and isinstance(node.this, exp.Explode):
            items = _call("sf_flatten", node.this.this.expression)
            node.replace(exp.Table(this=items, alias=node.args.get("alias")))
    if not tree.args.get("overwrite"):
        return tree.sql("duckdb", copy=False)
    rows, target, table = (it.sql("duckdb") for it in (tree.expression, tree.this, tree.this.find(exp.Table)))
    return (
        f"CREATE OR REPLACE TEMP TABLE sf_new AS {rows}; TRUNCATE {table}; INSERT INTO {target} FROM sf_new"
    )


def _call(name, *arguments):
    return exp.Anonymous(this=name, expressions=list(arguments))


def _as_text(value):
    """A cast to text, which takes a JSON string's quotes off."""
    inner = value.unnest()
    if isinstance(inner, exp.Anonymous) and inner.name == "json_extract":
        return _call("json_extract_string", *inner.expressions)
    inner = inner.this if isinstance(inner, exp.Coalesce) else inner
    may_be_json = isinstance(inner, exp.Column | exp.Identifier) or inner.name == "SF_TRY_PARSE_JSON"
    return _call("SF_TEXT_OF", value) if may_be_json else exp.Cast(this=value, to=exp.DataType.build("TEXT"))


def _reveal(call):
    """Make one of the renamed calls DuckDB's."""
    name, arguments = call.name.removeprefix("SF_"), call.expressions
    if name in ("REPEAT", "LPAD"):
        arguments[1].replace(exp.cast(arguments[1].copy(), "INT"))
    if name in ("UPPER", "LOWER") and isinstance(arguments[0], exp.Column):
        arguments[0].replace(_as_text(arguments[0].copy()))
    if name in _SAME:
        call.set("this", _SAME[name])
    elif name == "TO_VARCHAR":
        call.replace(_as_text(arguments[0]))
    elif name == "GET":
        document, step = arguments[0], "/" + arguments[1].name.replace("~", "~0").replace("/", "~1")
        if isinstance(document, exp.Anonymous) and document.name == "json_extract":
            document, step = document.expressions[0], document.expressions[1].name + step
        elif isinstance(document, exp.ArrayFilter):
            document = _call("to_json", document)
        call.replace(_call("json_extract", document, exp.Literal.string(step)))
    elif name == "HASH":
        call.set("expressions", [_call("hash", *arguments)])
    elif name == "TRANSFORM":
        items = _call("json_extract", _call("to_json", arguments[0]), exp.Literal.string("$[*]"))
        call.set("this", "to_json")
        call.set("expressions", [_call("list_transform", items, arguments[1])])
    elif name == "REGEXP_REPLACE":  # every match, unless told which
        call.set("this", "regexp_replace")
        call.set("expressions", [*arguments[:3], *([] if arguments[3:] else [exp.Literal.string("g")])])
