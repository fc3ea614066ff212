"""Long lines are broken between tokens, and nowhere else."""

import pytest
from sqlglot import tokenize

from dbt_groundwork.exporting.folding import WIDTH, folded
from dbt_groundwork.sql import column, literal

AWKWARD = ["a, b", "it's, ok", "\\', x AND y", "-- a, b", "$$, WHEN", "x, " * 60, "two, \n  lines"]


def test_a_folded_query_gives_the_same_row(engine):
    warehouse = engine.warehouse
    name = warehouse.inline(column(warehouse.name("a, b OR c")))
    texts = [warehouse.inline(literal(text)) for text in AWKWARD]
    parts = ", ".join(f"CASE WHEN {name} = 1 AND TRUE THEN {text} || '!' ELSE '' END" for text in texts * 3)
    sql = f"SELECT\n  CONCAT({parts}) AS glued -- {'a, b ' * 40}\nFROM (SELECT 1 AS {name}) AS one"
    short = folded(sql, warehouse.dialect)
    assert short.count("\n") > 20
    assert engine.query(short) == [("".join(f"{text}!" for text in AWKWARD) * 3,)]


@pytest.mark.parametrize("dialect", ["postgres", "snowflake", "bigquery", "spark"])
def test_each_column_of_a_hashdiff_gets_a_line(dialect):
    columns = [f"COALESCE(TRIM(CAST(column_{number} AS TEXT)), '^^')" for number in range(30)]
    sql = f"SELECT\n  MD5(REPLACE(CONCAT_WS('||', {', '.join(columns)}), 'a', 'b')) AS hd\nFROM t"
    short = folded(sql, dialect)
    lines = short.splitlines()
    assert max(map(len, lines)) <= WIDTH
    assert [line.strip().rstrip(",") for line in lines[2:31]] == columns[:-1]
    assert [one.text for one in tokenize(short, dialect)] == [one.text for one in tokenize(sql, dialect)]


def test_sql_that_cannot_be_read_is_left_alone():
    sql = "SELECT " + "a, " * 80 + "'never closed"
    assert folded(sql, "postgres") == sql
