"""sqlfluff's parser, and the rules in Redshift's manual that it lets pass."""

import re

import sqlglot
from sqlfluff.core import FluffConfig, Lexer, Parser
from sqlglot import exp

_CONFIG = FluffConfig(overrides={"dialect": "redshift", "max_parse_depth": 0, "max_parse_nodes": 0})
_TOKEN = re.compile(r"""'(?:[^'\\]|\\.|'')*'|"(?:[^"]|"")*"|/\*.*?\*/|--[^\n]*|\b\d+\b|\s+""", re.DOTALL)
FUNCTIONS = frozenset(
    """
    ABS ASCII BTRIM CAN_JSON_PARSE CAST CHR COALESCE CONCAT COUNT DATEADD DATEDIFF DATE_TRUNC DENSE_RANK
    EXTRACT FIRST_VALUE FLOOR FNV_HASH FORMAT_TYPE FROM_HEX GETDATE GREATEST IS_VALID_JSON_ARRAY
    JSON_EXTRACT_ARRAY_ELEMENT_TEXT JSON_EXTRACT_PATH_TEXT JSON_PARSE JSON_SERIALIZE JSON_TYPEOF LAG
    LAST_VALUE LEAD LEAST LEFT LENGTH LISTAGG LOWER LPAD LTRIM MAX MD5 MIN NULLIF OCTET_LENGTH POSITION
    RANK REGEXP_INSTR REGEXP_REPLACE REGEXP_SUBSTR REPLACE RIGHT ROUND ROW_NUMBER RTRIM SHA1 SHA2
    SPLIT_PART SPLIT_TO_ARRAY STRPOS STRTOL SUBSTRING SUM TIMEZONE TO_CHAR TO_HEX TO_VARBYTE TRIM
    TRY_CAST UPPER PG_TABLE_IS_VISIBLE
    """.split()  # noqa: SIM905
)
"""The parser takes any name, so one that is new here must be looked up in the manual."""
_NOT_FUNCTIONS = frozenset(["VARCHAR", "DECIMAL", "NUMERIC", "VARBYTE", "EXISTS"])
_ABSENT = re.compile(
    r"DISTINCT ON\b|\bFILTER ?\(|\bLATERAL\b|\bWINDOW \w+ AS|RANGE BETWEEN"
    r"|\(VALUES\b|\bAS TEXT\b|\(WITH RECURSIVE"
    r'|COLUMN IF NOT|IF NOT EXISTS [\w".]+ AS\b|DELETE FROM [\w".]+ AS\b'
)
_INNERMOST = re.compile(r"\bCASE (?:(?!\bCASE )[^()])*? END\b|(?P<call>\b\w+)?\((?:(?!\bCASE )[^()])*\)")
# Redshift takes these. sqlfluff does not, in a CASE and in ALTER DEFAULT PRIVILEGES.
_BEYOND_SQLFLUFF = {" IS DISTINCT FROM ": " <> ", "ON TABLES TO ROLE ": "ON TABLES TO GROUP "}
_GOES_ON = re.compile(" (OVER|WITHIN|IGNORE) ")
_REPEATS = re.compile(r'(, [\w."]+(?: AS "x")?)\1+(?=[, »]|$)')


def shape(sql):
    """The statement without its particular names and values. Most statements are one of few shapes."""
    plain = {"'": "'x'", '"': '"x"'}
    text = _TOKEN.sub(lambda token: plain.get(token[0][0], "1" if token[0].isdigit() else " "), sql)
    return " ".join(text.split()).replace("( ", "(").replace(" )", ")")


def faults(sql):
    """What Redshift would refuse in a `shape`."""
    yield from (f"Redshift has no {found[0]}" for found in _ABSENT.finditer(sql))
    called = {name.upper() for name in re.findall(r"\b(\w+)\(", sql)}
    yield from (f"unknown function {name}" for name in called - FUNCTIONS - _NOT_FUNCTIONS)
    if re.search(r" OVER |LISTAGG|\((SELECT|WITH) ", sql):
        tree = sqlglot.parse_one(sql, "redshift")
        for rule in (_frames, _sorted_aggregates, _untyped_constants, _correlations):
            yield from rule(tree)


def _frames(tree):
    framed = exp.Sum | exp.Min | exp.Max | exp.Count | exp.IgnoreNulls | exp.FirstValue
    for window in tree.find_all(exp.Window):
        if window.args.get("order") and isinstance(window.this, framed) != bool(window.args.get("spec")):
            yield f"wrong frame in {window.sql('redshift')}"


def _sorted_aggregates(tree):
    """A query's LISTAGGs must share one order, and cannot stand beside a DISTINCT aggregate."""
    for select in {one.parent_select for one in tree.find_all(exp.GroupConcat)}:
        own = [node for node in select.walk() if node.parent_select is select]
        orders = {node.expression for node in own if isinstance(node, exp.WithinGroup)}
        distinct = any(isinstance(node, exp.Distinct) and node.parent is not select for node in own)
        if len(orders) > 1 or distinct:
            yield f"LISTAGG cannot be planned in {select.sql('redshift')[:200]}"


def _untyped_constants(tree):
    """A subquery's bare string keeps the type `unknown`, which can be neither compared nor converted."""
    for select in tree.find_all(exp.Select):
        if isinstance(select.parent, exp.Subquery | exp.CTE):
            yield from (f"no type in {one}" for one in select.selects if one.unalias().unnest().is_string)


def _correlations(tree):
    """Those that the manual says cannot be planned."""
    for column in tree.find_all(exp.Column):
        passed, select = [], column.parent_select
        while select and column.table and column.table not in _aliases(select):
            passed.append(select)
            select = select.parent_select
        if passed:
            join = passed[-1].find_ancestor(exp.Join, exp.Select)
            windows = any(one.find(exp.Window) for one in passed[0].selects)
            if len(passed) > 1 or windows or (isinstance(join, exp.Join) and join.side):
                yield f"correlation in {passed[-1].sql('redshift')[:200]}"


def _aliases(select):
    sources = [select.args.get("from_"), *(select.args.get("joins") or ())]
    return {one.this.alias_or_name for one in sources if one}


def fragments(sql):
    """Small statements that all parse just if this `shape` does. sqlfluff reads only some 3 KB a second.

    From the inside out, each call, CASE and subquery is taken out, and a stand-in of its kind is left.
    """
    found = set()

    def taken(match):
        text = match[0]
        if text.startswith(("(SELECT ", "(WITH ")):
            found.add(text[1:-1])
            return "«SELECT 1»"
        if text.startswith("CASE") or (
            match["call"] in FUNCTIONS and not _GOES_ON.match(match.string, match.end())
        ):
            found.add(f"SELECT {text}")
            return "x"
        return text.replace("(", "«").replace(")", "»")

    count = 1
    while count:
        sql, count = _INNERMOST.subn(taken, sql)
    return {_REPEATS.sub(r"\1", one).replace("«", "(").replace("»", ")") for one in (sql, *found)}


def unparsable(sql):
    for right, known in _BEYOND_SQLFLUFF.items():
        sql = sql.replace(right, known)
    tokens, errors = Lexer(config=_CONFIG).lex(sql)
    tree = Parser(config=_CONFIG).parse(tokens)
    return [*map(str, errors), *(part.raw[:200] for part in tree.iter_unparsables())]
