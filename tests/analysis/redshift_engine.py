"""A session that notes Redshift's statements. DuckDB answers a translation, so that a command goes on."""

import re
from types import SimpleNamespace

import sqlglot
from sqlglot import exp

from dbt_groundwork.warehouses import warehouse_for
from tests.support.engines import DuckDBEngine

_SET_UP = """
    CREATE OR REPLACE TEMPORARY VIEW svv_redshift_tables AS
        SELECT table_catalog AS database_name, table_schema AS schema_name, table_name, table_type
        FROM information_schema.tables;
    CREATE OR REPLACE TEMPORARY MACRO fnv_hash(a, b := 0) AS CAST(hash(a, b) >> 1 AS BIGINT);
    CREATE OR REPLACE TEMPORARY MACRO rs_getdate() AS CAST(now() AS TIMESTAMP);
    CREATE OR REPLACE TEMPORARY MACRO rs_path(doc, steps) AS
        CASE WHEN json_valid(doc) THEN json_extract_string(doc, '/' || array_to_string(steps, '/')) END;
"""
_REWRITES = {
    r"\(MAX\)": "",
    r"(?s)\A(LOCK|GRANT|RESET|SET SESSION) .*": "SELECT 1",
    r"\(LIKE (.*)\)\Z": r"AS SELECT * FROM \1",
    r" ENCODE ZSTD|\nDISTSTYLE .*\n.*": "",
    r"\bSYSDATE\b|GETDATE\(\)": "rs_getdate()",
    r"JSON_EXTRACT_(PATH|ARRAY_ELEMENT)_TEXT": "rs_path",
    r"(\d+ % \d+) \* INTERVAL '1 microsecond'": r"to_microseconds(\1)",
    r"TIMEZONE\('UTC', ": "rs_zone(",
}


def _translated(node):
    name = node.name.lower() if isinstance(node, exp.Anonymous) else ""
    if name == "rs_path":
        document, *steps, _ = node.expressions
        node.set("expressions", [document, exp.Array(expressions=steps)])
    elif name == "rs_zone":
        node.set("this", "timezone")
        node.set("expressions", [exp.Literal.string("UTC"), *node.expressions])
    elif isinstance(node, exp.RegexpReplace) and "(?<" in node.expression.name:  # DuckDB has no PCRE
        node.replace(node.this)
    elif isinstance(node, exp.Div):
        node.replace(exp.IntDiv(this=node.left, expression=node.right))


class RedshiftEngine(DuckDBEngine):
    warehouse = warehouse_for("redshift")

    def __init__(self, folder):
        super().__init__(folder)
        self.sent, self._duck = [], super().connect()
        self._duck.execute(_SET_UP)

    @property
    def handle(self):
        return SimpleNamespace(cursor=lambda: self)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        pass

    def _send(self, sql, parameters):
        self.sent.append(sql.replace("%s", "'x'") if parameters else sql)
        sql = sql.replace("%s", "?") if parameters else sql
        for pattern, replacement in _REWRITES.items():
            sql = re.sub(pattern, replacement, sql)
        tree = sqlglot.parse_one(sql, "redshift")
        for node in reversed(list(tree.walk())):
            _translated(node)
        return self._duck.execute(tree.sql("duckdb"), parameters)

    def catalog_columns(self, relation):
        return self._duck.execute(
            "SELECT column_name, data_type FROM information_schema.columns "
            "WHERE table_schema = ? AND table_name = ? ORDER BY ordinal_position",
            [relation.schema, relation.name],
        ).fetchall()
