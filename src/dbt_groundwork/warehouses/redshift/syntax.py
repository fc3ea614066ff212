"""What sqlglot prints for Redshift, but Redshift does not take."""

import re

from sqlglot import exp

from dbt_groundwork.sql import Node, verbatim

_FRAMED = (exp.Sum, exp.Min, exp.Max, exp.Count, exp.Avg, exp.FirstValue, exp.LastValue, exp.IgnoreNulls)


def mended(node: Node) -> Node:
    if not node.find(exp.Delete, exp.Window, exp.IntDiv, exp.Select):
        return node
    # sqlglot would divide as floats, which cannot hold a time in nanoseconds.
    node = node.transform(
        lambda part: (
            exp.Div(this=part.left, expression=part.right, typed=True)
            if isinstance(part, exp.IntDiv)
            else part
        )
    )
    if isinstance(node, exp.Delete):
        _without_alias(node)
    for select in node.find_all(exp.Select):
        # In a subquery a bare string keeps the type `unknown`, which can be neither compared nor converted.
        for text in [value for item in select.selects if (value := item.unalias().unnest()).is_string]:
            text.replace(exp.cast(text, f"VARCHAR({len(text.name.encode()) or 1})"))
    for window in node.find_all(exp.Window):
        if isinstance(window.this, _FRAMED) and window.args.get("order") and not window.args.get("spec"):
            # Ties would make this differ from the usual default, but our windows have a total order.
            frame = {"start": "UNBOUNDED", "start_side": "PRECEDING", "end": "CURRENT ROW"}
            window.set("spec", exp.WindowSpec(kind="ROWS", **frame))
    return node


def _without_alias(delete: exp.Delete) -> None:
    """DELETE has no alias for its table, so columns are qualified by the table's own name."""
    table = delete.this
    if not (alias := table.alias):
        return
    name = exp.to_table(table.this.name, dialect="redshift").this.sql("redshift")
    table.set("alias", None)
    for node in list(delete.walk(prune=lambda part: _hides(part, alias))):
        if isinstance(node, exp.Column) and node.table == alias:
            node.set("table", verbatim(name))
        elif isinstance(node, exp.Var) and node is not table.this:
            node.set("this", _requalified(node.name, alias, name))


def _hides(node: object, alias: str) -> bool:
    """Whether this is a query that gives the alias to a table of its own."""
    if not isinstance(node, exp.Select):
        return False
    sources = [node.args.get("from_"), *(node.args.get("joins") or ())]
    return any(source and source.this.alias == alias for source in sources)


def _requalified(sql: str, alias: str, name: str) -> str:
    """Likewise in SQL that is printed already. Strings and quoted names are passed over."""
    pattern = rf"""'(?:[^'\\]|\\.)*'|"[^"]*"|(?<![\w.])({re.escape(alias)})(?=\.)"""
    return re.sub(pattern, lambda found: name if found[1] else found[0], sql)
