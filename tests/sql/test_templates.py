"""Filled templates, judged by what the engines make of them."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from sqlglot import exp

from dbt_groundwork.sql import (
    Relation,
    alias,
    all_of,
    any_of,
    fill,
    literal,
    quoted,
    raw,
    render,
    template,
    union_all,
)

VALUE = template("SELECT :value")
PAIRS = template("SELECT 1 AS a, 10 AS b UNION ALL SELECT 2, 20 UNION ALL SELECT 2, 30")
A, B = quoted("a"), quoted("b")


def sql(text, /, **values):
    return fill(template(text), **values)


@pytest.fixture
def rows(engine):
    def run(node):
        pretty, inline = engine.warehouse.render(node), engine.warehouse.inline(node)
        found = engine.query(pretty)
        assert found == engine.query(inline)
        return found

    return run


def test_a_list_repeats_the_item_that_holds_it(rows):
    grouped = "SELECT t.:keys, MAX(:values) AS :names, 0 FROM :source AS t GROUP BY :keys ORDER BY :keys"
    names = [quoted("x"), quoted("y")]
    query = sql(grouped, keys=[A], values=[B, sql("-b")], names=names, source=fill(PAIRS))
    assert rows(query) == [(1, 10, -10, 0), (2, 30, -20, 0)]
    assert query.named_selects[:3] == ["a", "x", "y"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("SELECT COALESCE(NULL, :names) FROM :source ORDER BY 1", [(1,), (2,), (2,)]),
        ("SELECT COUNT(*) FROM :source WHERE 20 IN (:names)", [(1,)]),
        ("SELECT COUNT(*) OVER (PARTITION BY :names) FROM :source", [(1,)] * 3),
        ("SELECT COUNT(*) FROM :source AS l JOIN :source AS r USING (:names)", [(3,)]),
        ("WITH t (:names) AS (SELECT * FROM :source) SELECT SUM(b) FROM t", [(60,)]),
    ],
)
def test_places_that_take_a_list(rows, text, expected):
    assert rows(sql(text, names=[A, B], source=fill(PAIRS))) == expected


def test_an_empty_list_leaves_no_item(rows):
    assert (
        rows(sql("SELECT :none, 1 FROM :source GROUP BY :none, a", none=[], source=fill(PAIRS))) == [(1,)] * 2
    )


def test_an_order_keeps_its_direction(rows):
    order = [exp.Ordered(this=sql("a"), desc=True), B]
    query = sql("SELECT b FROM :source ORDER BY :order", source=fill(PAIRS), order=order)
    assert rows(query) == [(20,), (30,), (10,)]


@pytest.mark.parametrize(
    ("text", "value", "expected"),
    [
        ("FALSE AND :value", "FALSE OR TRUE", False),
        ("NOT :value", "TRUE AND FALSE", True),
        (":value IS NULL", "NOT NULL", True),
        (":value IN (TRUE)", "1 BETWEEN 2 AND 3", False),
        ("2 * :value", "1 + 2", 6),
        ("1 - :value", "1 - 1", 1),
        ("-:value", "-1", 1),
        ("1 + :value", "SELECT 2", 3),
        ("COALESCE(:value, 0)", "SELECT 2", 2),
        ("CAST(:value AS INT)", "SELECT 2", 2),
        ("CASE WHEN TRUE THEN :value END", "SELECT 2", 2),
        (":value AS v", "SELECT 2", 2),
        (":value", "SELECT 2", 2),
        ("2 IN (:value)", "SELECT 1 UNION ALL SELECT 2", True),
        ("EXISTS (SELECT 1 WHERE :value)", "SELECT FALSE", False),
        ("(:value) + 1", "SELECT 2", 3),
    ],
)
def test_a_value_is_one_operand(rows, text, value, expected):
    assert rows(sql(f"SELECT {text}", value=sql(value))) == [(expected,)]


def test_conditions_are_joined_as_wholes(rows):
    either, no = sql("TRUE OR TRUE"), literal(False)
    joined = [
        all_of([either, no]),
        all_of([raw("TRUE OR TRUE"), no]),
        any_of([no, either]),
        all_of([]),
        any_of([]),
    ]
    assert rows(sql("SELECT :all", all=joined)) == [(False, False, True, True, False)]


def test_a_query_serves_as_a_table(rows, engine):
    limited = sql("WITH c AS (SELECT * FROM :source) SELECT a FROM c ORDER BY a LIMIT 1", source=fill(PAIRS))
    distinct = sql("SELECT 1 AS a UNION SELECT 1")
    ephemeral = Relation(None, None, "e", "(SELECT 4 AS a -- why\n)")
    sources = [union_all([limited, limited]), union_all([distinct, distinct]), ephemeral.node]
    sources.append(engine.warehouse.subquery("s", limited).node)
    assert [rows(sql("SELECT SUM(a) FROM :t", t=source)) for source in sources] == [
        [(n,)] for n in (2, 2, 4, 1)
    ]


def test_two_nameless_queries_can_be_joined(rows):
    assert rows(sql("SELECT a, b FROM :l CROSS JOIN :r", l=sql("SELECT 1 AS a"), r=sql("SELECT 2 AS b"))) == [
        (1, 2)
    ]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({}, r"differ in \['value'\]"),
        ({"value": A, "valeu": A}, r"differ in \['valeu'\]"),
        ({"value": "a"}, "takes nodes"),
        ({"value": ["a"]}, "takes nodes"),
        ({"value": 1}, "takes nodes"),
    ],
)
def test_wrong_values_are_refused(values, message):
    with pytest.raises(TypeError, match=message):
        fill(VALUE, **values)


def test_wrong_lists_are_refused():
    with pytest.raises(TypeError, match="not inside a comma-separated list"):
        sql("SELECT 1 WHERE :x", x=[A, B])
    with pytest.raises(ValueError, match="shorter"):
        sql("SELECT :x AS :y", x=[A, B], y=[A])


def test_filling_changes_neither_template_nor_value():
    value = sql("1 + 1")
    fill(VALUE, value=[value, value])
    assert (value.parent, render(fill(VALUE, value=A), "duckdb", pretty=False)) == (None, 'SELECT "a"')


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("'a' -- a remark", "a"),
        ("'a' /* one\n two */", "a"),
        ("'one\n  two\n\nthree \n'", "one\n  two\n\nthree \n"),
        ("'one\r\ntwo'", "one\r\ntwo"),
        ("':value {0} %s -- {{ x }}'", ":value {0} %s -- {{ x }}"),
        ("1::text", "1"),
    ],
)
def test_raw_sql_is_not_touched(rows, engine, text, expected):
    for value in (raw(text), engine.warehouse.native("concat({}, '')", raw(text))):
        inner = engine.warehouse.subquery("s", sql("SELECT :value || '.' AS v", value=value))
        assert rows(sql("WITH c AS (SELECT v FROM :s) SELECT v FROM c", s=inner.node)) == [(expected + ".",)]


TEXT = st.text(st.sampled_from("'\"\\`$%?:{};-/*\n\r\t aZé日😀"), max_size=12)


@settings(max_examples=40)
@given(text=TEXT, name=TEXT.filter(bool))
@example(text="'; DROP TABLE t; --", name="order")
@example(text="a\n  b\\", name='Two\nLines "quoted"')
@example(text=":name", name=":value")
@example(text="a__SQLGLOT__LB__b", name="__SQLGLOT__LB__")
def test_awkward_names_and_values_stay_text(rows, engine, text, name):
    inner = sql("SELECT :value", value=alias(literal(text), quoted(name)))
    query = sql(
        "SELECT t.:name FROM :inner AS t WHERE :name = :text",
        name=quoted(name),
        inner=inner,
        text=literal(text),
    )
    assert rows(query) == [(text,)]
    assert engine.execute(engine.warehouse.render(query)).description[0][0] == name


@pytest.mark.parametrize("value", [None, True, 0, -1, 2**63 - 1, -(2**63), 0.5, -1e300])
def test_other_literals(rows, value):
    ((found,),) = rows(fill(VALUE, value=literal(value)))
    assert (float(found) if isinstance(value, float) else found) == value


def test_a_negative_literal_is_one_operand(rows, engine):
    minus = literal(-1)
    values = [sql("-:v", v=minus), sql("1 - :v", v=minus), engine.warehouse.native("(1-{})", minus)]
    assert rows(sql("SELECT :values", values=values)) == [(1, 2, 2)]
