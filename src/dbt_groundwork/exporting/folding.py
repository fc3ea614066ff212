"""Breaks the long lines of a load's SQL, such as a hashdiff, so that a person can review them."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace

from sqlglot import TokenType, tokenize
from sqlglot.errors import TokenError

from dbt_groundwork.loading import Load

WIDTH = 120
_SHORT = 24  # an argument such as a separator needs no line of its own
_OPENS = (TokenType.L_PAREN, TokenType.L_BRACKET, TokenType.CASE)
_CLOSES = (TokenType.R_PAREN, TokenType.R_BRACKET, TokenType.END)
_LEADS = (TokenType.WHEN, TokenType.THEN, TokenType.ELSE, TokenType.AND, TokenType.OR, TokenType.DPIPE)

Gap = tuple[int, int]
"""The place of a space that may become a line break, and how deeply it is nested."""


def folded_load(load: Load, dialect: str) -> Load:
    before, after = (
        tuple(replace(step, sql=folded(step.sql, dialect)) for step in steps)
        for steps in (load.before, load.after)
    )
    return replace(load, select=folded(load.select, dialect), before=before, after=after)


def folded(sql: str, dialect: str) -> str:
    """The same tokens. Only a space between two of them changes, so no string, name or comment does."""
    lines = sql.split("\n")
    if max(map(len, lines)) <= WIDTH:
        return sql
    try:
        gaps = list(_gaps(sql, dialect))
    except TokenError:
        return sql
    parts: list[str] = []
    start = 0
    for line in lines:
        end, indent = start + len(line), len(line) - len(line.lstrip(" "))
        inside = gaps[bisect_right(gaps, (start + indent, 0)) : bisect_right(gaps, (end, 0))]
        parts.append(" " * indent + _fold(sql, start + indent, end, inside, indent))
        start = end + 1
    return "\n".join(parts)


def _gaps(sql: str, dialect: str) -> Iterator[Gap]:
    depth, last = 0, None
    for token in tokenize(sql, dialect):
        kind = token.token_type
        is_spaced = last and sql[last.end + 1 : token.start] == " "
        if last and is_spaced and (last.token_type is TokenType.COMMA or kind in _LEADS):
            yield last.end + 1, 2 * depth + (kind is not TokenType.WHEN and kind in _LEADS)
        depth += (kind in _OPENS) - (kind in _CLOSES)
        last = token


def _fold(sql: str, start: int, end: int, gaps: Sequence[Gap], indent: int) -> str:
    """Break at the outermost gaps, and then within each piece that is still too long."""
    if indent + end - start <= WIDTH or not gaps:
        return sql[start:end]
    outermost = min(depth for _, depth in gaps)
    cuts = [at for at, depth in gaps if depth == outermost]
    deeper = min(indent + 2, WIDTH // 2)
    text = ""
    for first, last in zip((start, *(at + 1 for at in cuts)), (*cuts, end), strict=True):
        inside = gaps[bisect_right(gaps, (first, 0)) : bisect_right(gaps, (last - 1, 0))]
        piece = _fold(sql, first, last, inside, deeper if text else indent)
        used = len(text.rpartition("\n")[2]) + (0 if "\n" in text else indent)
        if not text:
            text = piece
        elif len(piece) <= _SHORT and used + len(piece) < WIDTH:
            text += f" {piece}"
        else:
            text += f"\n{' ' * deeper}{piece}"
    return text
