"""The ways a name, a value or a user's SQL enters a tree, and the one way a tree becomes text."""

from collections.abc import Iterable
from functools import reduce

from sqlglot import Dialect, ErrorLevel, exp
from sqlglot.errors import UnsupportedError

from dbt_groundwork.errors import GroundworkError

Node = exp.Expr

# Stands for a line break in verbatim text, which the pretty printer would indent. No SQL holds a NUL.
_LINE_BREAK = "\0"


def quoted(name: str) -> exp.Identifier:
    """A name spelt exactly as the warehouse stores it. `Warehouse.name` folds a user's spelling first."""
    return exp.Identifier(this=name, quoted=True)


def column(name: exp.Identifier, table: str | None = None) -> exp.Column:
    """A column, qualified by a table alias that is written bare in a template."""
    return exp.Column(this=name.copy(), table=exp.Identifier(this=table, quoted=False) if table else None)


def alias(value: Node, name: exp.Identifier) -> exp.Alias:
    return exp.Alias(this=value.copy(), alias=name.copy())


def literal(value: str | int | float | bool | None) -> Node:
    return exp.convert(value)


def verbatim(sql: str) -> Node:
    """Text that is printed as it is: a relation that dbt rendered, or SQL that we already printed."""
    return exp.Var(this=sql.replace("\n", _LINE_BREAK))


def raw(sql: str) -> Node:
    """A user's SQL expression. It is trusted project code, and is neither parsed nor rewritten."""
    return verbatim(f"({sql}\n)" if any(mark in sql for mark in ("--", "//", "#")) else f"({sql})")


def shared(node: Node) -> Node:
    """`node`, to be put in another tree. A query is not copied, so it must not be changed afterwards.

    Queries nest a dozen deep, and each level would copy all those inside it.
    """
    return node if isinstance(node, exp.Select | exp.SetOperation) else node.copy()


def bracketed(node: Node) -> Node:
    """`node`, made safe to use as an operand."""
    if isinstance(node, exp.Select | exp.SetOperation):
        return exp.Subquery(this=node)
    compound = isinstance(node, exp.Binary | exp.Predicate | exp.Not | exp.Neg)
    return exp.Paren(this=node) if compound and not isinstance(node, exp.Exists | exp.Dot) else node


def all_of(conditions: Iterable[Node]) -> Node:
    return exp.and_(*items) if (items := list(conditions)) else exp.true()


def any_of(conditions: Iterable[Node]) -> Node:
    return exp.or_(*items) if (items := list(conditions)) else exp.false()


def _reaches_out(query: Node) -> bool:
    """Whether a part of this query would apply to the other branches of a union too."""
    if any(map(query.args.get, ("with_", "limit", "order"))):
        return True
    if not isinstance(query, exp.SetOperation):
        return False
    return not isinstance(query, exp.Union) or bool(query.args.get("distinct")) or _reaches_out(query.this)


def union_all(queries: Iterable[Node]) -> Node:
    parts: list[Node] = [
        exp.Subquery(this=shared(query)) if _reaches_out(query) else shared(query) for query in queries
    ]
    return reduce(lambda left, right: exp.Union(this=left, expression=right, distinct=False), parts)


def render(node: Node, dialect: str, *, pretty: bool = True) -> str:
    if type(node) is exp.Var and not node.comments:  # it is text already, and a printer is slow to start
        return node.name.replace(_LINE_BREAK, "\n")
    printer = Dialect.get_or_raise(dialect).generator(
        pretty=pretty, unsupported_level=ErrorLevel.RAISE, normalize_functions=False
    )
    # sqlglot's own mark for a line break is a word, which a value or a name may hold.
    printer.SENTINEL_LINE_BREAK = _LINE_BREAK  # type: ignore[misc]
    try:
        text = printer.generate(node)
    except UnsupportedError as error:
        raise GroundworkError(f"This cannot be written in {dialect} SQL: {error}") from None
    return text.replace(_LINE_BREAK, "\n")
