"""SQL with `:named` placeholders, parsed once and filled with nodes."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import pairwise

from sqlglot import Dialect, TokenType, exp

from dbt_groundwork.sql.nodes import Node, bracketed, shared

Value = Node | Sequence[Node]

# Places where a name is just a name. Anywhere else it means a column.
_NAME_SLOTS = (exp.Column, exp.Table, exp.TableAlias, exp.Schema, exp.ColumnDef)
# Places where a query stands for its one value.
_SCALAR_SLOTS = (exp.Func, exp.Alias, exp.Select, exp.Where, exp.Having, exp.Ordered, exp.Limit)


class Template:
    def __init__(self, sql: str) -> None:
        self._sql = sql

    @cached_property
    def tree(self) -> Node:
        # Parsed on first use, so that importing a feature costs nothing.
        dialect = Dialect()
        tokens = dialect.tokenize(self._sql)
        for colon, word in pairwise(tokens):
            if colon.token_type is TokenType.COLON and word.start == colon.end + 1:
                word.token_type = TokenType.VAR  # a placeholder may be named like a keyword
        (tree,) = dialect.parser().parse(tokens, self._sql)
        assert tree is not None
        return tree


def template(sql: str) -> Template:
    """A statement or an expression in sqlglot's neutral dialect."""
    return Template(sql)


def fill(shape: Template, /, **values: Value) -> Node:
    """A copy of the template with every placeholder replaced.

    A list repeats the list item that holds it: `a.:keys` qualifies each key, and
    `MAX(:values) AS :names` pairs two lists. A query put in a FROM clause becomes a subquery.
    """
    root = exp.Paren(this=shape.tree.copy())
    holes = list(root.find_all(exp.Placeholder))
    if mismatch := {hole.name for hole in holes} ^ values.keys():
        raise TypeError(f"placeholders and values differ in {sorted(mismatch)}")
    items = {}
    for hole in holes:
        if isinstance(value := values[hole.name], exp.Expr):
            _put(hole, value)
        elif isinstance(value, str) or not _are_nodes(value):
            raise TypeError(f":{hole.name} takes nodes; use a name, a literal or raw SQL")
        else:
            item = _list_item(hole)
            items[id(item)] = item
    for item in items.values():
        _repeat(item, values)
    filled: Node = root.this.pop()
    return filled


def _are_nodes(value: object) -> bool:
    return isinstance(value, Iterable) and all(isinstance(node, exp.Expr) for node in value)


def _list_item(hole: Node) -> Node:
    node = hole
    while node.index is None:
        if node.parent is None or isinstance(node.parent, exp.Query | exp.Join):
            raise TypeError(f":{hole.name} is not inside a comma-separated list")
        node = node.parent
    return node


def _repeat(item: Node, values: Mapping[str, Value]) -> None:
    lists = {
        hole.name: value
        for hole in item.find_all(exp.Placeholder)
        if not isinstance(value := values[hole.name], exp.Expr)
    }
    rows = [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]
    copies = [item.copy() for _ in rows]
    parent, key, index = item.parent, item.arg_key, item.index
    assert parent is not None and key is not None and index is not None
    siblings = parent.args[key]
    parent.set(key, [*siblings[:index], *copies, *siblings[index + 1 :]])
    for copy, row in zip(copies, rows, strict=True):
        for hole in list(copy.find_all(exp.Placeholder)):
            _put(hole, row[hole.name])


def _put(hole: Node, value: Node) -> None:
    parent, node = hole.parent, shared(value)
    if isinstance(parent, exp.Table) and hole.arg_key == "this":
        _put_table(parent, node)
    elif isinstance(node, exp.Identifier):
        is_name = isinstance(parent, _NAME_SLOTS) or hole.arg_key in ("alias", "using")
        is_name = is_name or (isinstance(parent, exp.Dot) and hole.arg_key == "expression")
        hole.replace(node if is_name else exp.Column(this=node))
    elif isinstance(node, exp.Ordered) and isinstance(parent, exp.Ordered):
        parent.replace(node)
    elif (
        isinstance(parent, exp.Binary | exp.Unary | exp.Predicate) and not isinstance(parent, exp.Paren)
    ) or (
        isinstance(node, exp.Query)
        and isinstance(parent, _SCALAR_SLOTS)
        and not isinstance(parent, exp.Array)
    ):
        hole.replace(bracketed(node))
    else:
        hole.replace(node)


def _put_table(table: exp.Table, node: Node) -> None:
    if isinstance(node, exp.Select | exp.SetOperation):
        node = exp.Subquery(this=node)
    nameless = isinstance(node, exp.Subquery) or (isinstance(node, exp.Var) and node.name.startswith("("))
    if nameless and not table.alias:
        joined = f"_{(table.parent.index or 0) + 2}" if isinstance(table.parent, exp.Join) else ""
        table.set("alias", exp.TableAlias(this=exp.Identifier(this=f"gw_source{joined}", quoted=False)))
    if isinstance(node, exp.Subquery):
        node.set("alias", table.args["alias"])
        table.replace(node)
    else:
        table.set("this", node)
