"""Cutting a file into statements. The text of each reaches the warehouse as it was written."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from dbt_groundwork.errors import GroundworkError
from dbt_groundwork.warehouses.base.migrating import ScriptRules

_COMMENT_MARK = re.compile(r"/\*|\*/")
_TRANSACTION_WORDS = ("", ";", "TRANSACTION", "WORK", "NAME", "ISOLATION", "READ")
_LOOPS = ("IF", "LOOP", "WHILE", "FOR", "REPEAT")
_BEFORE_A_STATEMENT = ("", ";", ":", "BEGIN", "ATOMIC", "THEN", "ELSE", "DO", "LOOP", "REPEAT")
_HAVE_BODIES = {"PROCEDURE", "FUNCTION", "TASK"}


@dataclass(frozen=True)
class Statement:
    sql: str
    words: tuple[str, ...]
    """Its first few words, in capitals."""

    @property
    def begins(self) -> bool:
        first, second = (*self.words, "")[:2]
        return first in ("BEGIN", "START") and second in _TRANSACTION_WORDS

    @property
    def commits(self) -> bool:
        return self.words[0] in ("COMMIT", "END")

    @property
    def rolls_back(self) -> bool:
        return self.words[0] in ("ROLLBACK", "ABORT") and "TO" not in self.words


@cache
def _lexer(rules: ScriptRules) -> re.Pattern[str]:
    def quoted(mark: str, escapes: bool) -> str:
        return rf"{mark}(?:\\.|{mark}{mark}|[^\\{mark}])*+{mark}" if escapes else f"{mark}[^{mark}]*+{mark}"

    strings = [
        *([r"'''(?:\\.|[^\\])*?'''", r'"""(?:\\.|[^\\])*?"""'] * rules.triple_quotes),
        "[Ee]" + quoted("'", True),
        quoted("'", rules.backslash_escapes),
        # Where backticks quote names, double quotes hold strings.
        quoted('"', rules.backslash_escapes and rules.backticks),
        *([quoted("`", False)] * rules.backticks),
    ]
    comments = "|".join(map(re.escape, rules.line_comments))
    dollar = r"|(?P<dollar>\$(?:[^\W\d]\w*)?\$)" * rules.dollar_quotes
    return re.compile(
        rf"(?P<line>(?:{comments})[^\n]*)|(?P<comment>/\*)|(?P<string>{'|'.join(strings)}){dollar}"
        r"""|(?P<open>['"])|\w[\w$]*|\S""",
        re.DOTALL,
    )


def _tokens(sql: str, rules: ScriptRules, origin: str) -> Iterator[tuple[str, int]]:
    """Words and signs with their places. A string is one `'`, and comments are left out."""
    lexer, at = _lexer(rules), 0
    while found := lexer.search(sql, at):
        at, kind = found.end(), found.lastgroup
        if kind == "comment":
            at = _comment_end(sql, at, rules.nested_comments)
        elif kind == "dollar":
            at = -1 if (close := sql.find(found[0], at)) < 0 else close + len(found[0])
        if at < 0 or kind == "open":
            text = sql[found.start() :].partition("\n")[0][:60]
            raise GroundworkError(f"{origin}: the {found[0]} that starts `{text}` is never closed. Close it.")
        if kind not in ("line", "comment"):
            yield ("'" if kind else found[0].upper()), found.start()


def _comment_end(sql: str, at: int, nested: bool) -> int:
    if not nested:
        return -1 if (close := sql.find("*/", at)) < 0 else close + 2
    depth = 1
    for mark in _COMMENT_MARK.finditer(sql, at):
        if not (depth := depth + (1 if mark[0] == "/*" else -1)):
            return mark.end()
    return -1


class _Nesting:
    """The brackets and blocks that are open at some point of one statement."""

    def __init__(self, rules: ScriptRules) -> None:
        self.rules = rules
        self.words: list[str] = []
        self.brackets = 0
        self.blocks: list[str] = []

    def read(self, word: str, following: str) -> None:
        previous = self.words[-1] if self.words else ""
        self.words.append(word)
        self.brackets += (word == "(") - (word == ")")
        if self.brackets > 0 or previous in (".", "END"):
            return
        if word == "END" and self.blocks:
            # A column may be called `end`. A block's END follows a whole statement.
            if self.blocks[-1] in ("CASE", "REPEAT") or previous in (";", "BEGIN", "ATOMIC"):
                self.blocks.pop()
        elif word == "BEGIN" and self.blocks[-1:] == ["DECLARE"]:
            self.blocks[-1] = word
        elif word in ("BEGIN", "CASE", "DECLARE", *_LOOPS) and self._opens(previous, word, following):
            self.blocks.append(word)

    def _opens(self, previous: str, word: str, following: str) -> bool:
        if word == "CASE":
            return previous != "AS" and (self.rules.scripting or bool(self.blocks))
        if not self.rules.scripting:
            return (word, following) == ("BEGIN", "ATOMIC")
        leads = previous in _BEFORE_A_STATEMENT and (previous == "" or previous == ":" or bool(self.blocks))
        if word in _LOOPS:
            # After a CASE's THEN, IF( and REPEAT( are functions.
            return leads and not (self.blocks[-1:] == ["CASE"] and following == "(")
        is_body = not self.blocks and not _HAVE_BODIES.isdisjoint(self.words[:6]) and previous != "SELECT"
        if word == "DECLARE":
            return self.rules.declare_opens_block and (leads or is_body)
        return following not in (*_TRANSACTION_WORDS, ",", "FROM") and (leads or is_body)


def split(sql: str, rules: ScriptRules, origin: str) -> list[Statement]:
    """The statements of `sql`, without their semicolons. `origin` names it in errors."""
    tokens = [*_tokens(sql, rules, origin), ("", len(sql))]
    statements, start, nesting = [], 0, _Nesting(rules)
    for index, (word, at) in enumerate(tokens):
        if word and (word != ";" or nesting.brackets > 0 or nesting.blocks):
            nesting.read(word, tokens[index + 1][0])
            continue
        if nesting.words:
            statements.append(Statement(sql[start:at].strip(), tuple(nesting.words[:4])))
        start, nesting = at + 1, _Nesting(rules)
    return statements


def as_one_transaction(statements: list[Statement]) -> list[Statement] | None:
    """The statements without a BEGIN and COMMIT around them all. None if they make several transactions."""
    body = statements
    if body and body[-1].commits:
        body = body[1:-1] if body[0].begins and len(body[0].words) <= 2 else body[:-1]
    return None if any(one.begins or one.commits or one.rolls_back for one in body) else body


def check_commits(statements: list[Statement], origin: str) -> None:
    control = [one for one in statements if one.begins or one.commits or one.rolls_back]
    if control and control[-1].begins:
        raise GroundworkError(f"{origin} begins a transaction that it never commits. Add a COMMIT.")
