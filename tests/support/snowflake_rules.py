"""What Snowflake refuses and DuckDB would run. The stand-in refuses it too."""

from snowflake.connector.errors import ProgrammingError
from sqlglot import exp

RESERVED = set(
    """ALL ALTER AND ANY AS BETWEEN BY CASE CAST CHECK COLUMN CONNECT CONSTRAINT CREATE CROSS CURRENT DELETE
    DISTINCT DROP ELSE EXISTS FOLLOWING FOR FROM FULL GRANT GROUP HAVING ILIKE IN INCREMENT INNER INSERT
    INTERSECT INTO IS JOIN LATERAL LEFT LIKE MINUS NATURAL NOT NULL OF ON OR ORDER QUALIFY REGEXP REVOKE RIGHT
    RLIKE ROW ROWS SAMPLE SELECT SET SOME START TABLE TABLESAMPLE THEN TO TRIGGER UNION UNIQUE UPDATE USING
    VALUES WHEN WHENEVER WHERE WITH""".split()  # noqa: SIM905
)
MAX_STATEMENT_BYTES = 2**20
_NOT_SCALAR = exp.From | exp.Join | exp.In | exp.Subquery | exp.SetOperation | exp.Exists | exp.Update


def refuse(message, errno=1003):
    raise ProgrammingError(msg=f"SQL compilation error: {message}", errno=errno, sqlstate="42000")


def check(tree):
    for node in tree.walk():
        if isinstance(node, exp.Identifier):
            if not node.quoted and node.name.upper() in RESERVED:
                refuse(f"syntax error, unexpected '{node.name}'")
        elif isinstance(node, exp.Exists):
            _check_exists(node)
        elif isinstance(node, exp.Subquery) and not isinstance(node.parent, _NOT_SCALAR):
            _check_scalar(node)
        elif isinstance(node, exp.Filter) or (isinstance(node, exp.Distinct) and node.args.get("on")):
            refuse(f"syntax error in {node.sql()}")


def _is_correlated(query):
    own = {source.alias_or_name.upper() for source in query.find_all(exp.Table, exp.Subquery, exp.Lateral)}
    return any(column.table and column.table.upper() not in own for column in query.find_all(exp.Column))


def _check_scalar(subquery):
    """A correlated one must plainly have one row."""
    select = subquery.unnest()
    if not isinstance(select, exp.Select) or not _is_correlated(select):
        return
    if select.args.get("group") or select.args.get("limit") or not select.selects[0].find(exp.AggFunc):
        refuse(f"Unsupported subquery type cannot be evaluated: {select.sql()}", 2031)


def _check_exists(exists):
    """A correlated EXISTS must be in a WHERE clause, and not under an OR."""
    if _is_correlated(exists):
        place = exists.find_ancestor(exp.Or, exp.Case, exp.Where, exp.Select, exp.Join)
        if not isinstance(place, exp.Where):
            refuse(f"Unsupported subquery type cannot be evaluated: {exists.sql()}", 2031)
