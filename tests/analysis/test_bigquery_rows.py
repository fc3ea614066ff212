"""BigQuery's SQL gives the right rows on ZetaSQL's reference evaluator."""

import base64
import hashlib
import random
from decimal import Decimal
from types import SimpleNamespace

import pytest

from dbt_groundwork.errors import WarehouseError
from dbt_groundwork.sql import Kind, literal, verbatim
from dbt_groundwork.vault.hashes import Form, hasher_of
from dbt_groundwork.warehouses.base.chains import MAX_DEPTH
from tests.analysis import projects
from tests.analysis.bigquery import BigQueryEngine, BigQueryProject
from tests.cdc.support import MODELS, call, capture, expected, pieces
from tests.support.projects import RunFailed
from tests.vault import cases


@pytest.fixture
def bigquery():
    return BigQueryEngine()


def values(engine, *nodes):
    return engine.query(f"SELECT {', '.join(map(engine.warehouse.inline, nodes))}")[0]


def same_rows(engine, model, header, rows, where="TRUE"):
    """Each expected cell is read as its column's type."""
    warehouse = engine.warehouse
    stored = warehouse.columns(engine, table := warehouse.relation("groundwork", "analytics", model))
    columns = [stored[name] for name in header]

    def shown(cells):
        return ", ".join(
            warehouse.inline(warehouse.to_text(cell, one.type))
            for cell, one in zip(cells, columns, strict=True)
        )

    def typed(text, column):
        if text is not None and column.kind is Kind.BINARY:
            text = base64.b64encode(bytes.fromhex(text[2:])).decode()
        if text is not None and column.kind is Kind.BOOLEAN:
            text = str(text.startswith("t"))
        return (
            warehouse.cast(literal(None), column.type)
            if text is None
            else warehouse.from_text(literal(text), column.type)
        )

    selects = (f"SELECT {shown(map(typed, row, columns, strict=True))}" for row in rows)
    wanted = engine.query(" UNION ALL ".join(selects))
    found = engine.query(f"SELECT {shown(one.of() for one in columns)} FROM {table.sql} WHERE {where}")
    assert sorted(found, key=repr) == sorted(wanted, key=repr), model


def land(engine, records, hour):
    first = 1 + 10_000 * hour
    engine.insert(
        "raw.events", [(first + n, f"2024-01-01 {hour:02}:00:00", *one) for n, one in enumerate(records)]
    )


def cdc_project(engine, **model):
    project = BigQueryProject(engine)
    project.source("raw", "events", projects.LANDING.format("TEXT"))
    project.model("state", call("to_stg_layer", **model))
    return project


def rebuilds_its_source(engine, name, without=()):
    rows = expected(name)
    header = [column for column in rows[0] if column not in without]
    same_rows(engine, "state", header, [[row[column] for column in header] for row in rows], "NOT is_deleted")


@pytest.mark.parametrize("name", ["with_schema", "unwrapped", "pk_change_toast"])
def test_a_capture_in_overlapping_pieces_rebuilds_its_source(bigquery, name):
    project = cdc_project(bigquery, **MODELS[name])
    for hour, piece in enumerate(pieces(capture(name), random.Random(name), 2)):
        land(bigquery, piece, hour)
        project.run()
    rebuilds_its_source(bigquery, name)


def test_each_type_is_decoded(bigquery):
    # The expected file has PostgreSQL's text for arrays and intervals, which BigQuery does not read.
    without = ("ints", "texts", "nums", "iv")
    project = cdc_project(bigquery, **MODELS["types"])
    land(bigquery, capture("types"), 0)
    project.run()
    rebuilds_its_source(bigquery, "types", without)


def test_a_value_of_another_type_is_named(bigquery):
    project = cdc_project(bigquery, fields=[{"name": {"type": "bigint"}}])
    land(bigquery, capture("basic"), 0)
    with pytest.raises(RunFailed, match="Cannot decode the field 'name' as bigint: it holds '"):
        project.run()


def test_decimals_keep_every_digit(bigquery):
    warehouse, rng = bigquery.warehouse, random.Random(1)
    numbers = [
        0,
        -1,
        127,
        128,
        -129,
        10**38 - 1,
        -(10**38) + 1,
        *(rng.randrange(-(2**n), 2**n) for n in range(7, 220, 11)),
    ]
    encoded = [base64.b64encode(n.to_bytes(n.bit_length() // 8 + 1, signed=True)).decode() for n in numbers]
    assert values(bigquery, *(warehouse.unscaled(literal(one)) for one in (*encoded, "", "a.b"))) == (
        *map(str, numbers),
        None,
        None,
    )
    texts = {
        "1.50": "1.5",
        "-15e-2": "-0.15",
        "1.2E+2": "120",
        "1.005": None,
        "1000": None,
        "x": None,
        "0e-9": "0",
    }
    sized = (warehouse.cast(warehouse.exact_decimal(literal(text), (5, 2)), "STRING") for text in texts)
    assert values(bigquery, *sized) == tuple(texts.values())
    free = ["-15e-5", "1.2E+2", "1" * 50 + "e-3"]
    assert [
        Decimal(one)
        for one in values(bigquery, *(warehouse.exact_decimal(literal(one), None) for one in free))
    ] == list(map(Decimal, free))
    wide = f'{{"a": {"1234567890" * 2}.25, "b": {"1234567890" * 3}}}'
    document = warehouse.keep_digits(warehouse.as_json(literal(wide), "STRING"), ["a", "b"])
    assert values(bigquery, *(warehouse.json_text(document, [key]) for key in "ab")) == (
        "1234567890" * 2 + ".25",
        "1234567890" * 3 + ".0",
    )


def test_arrays_intervals_and_weekdays(bigquery):
    warehouse = bigquery.warehouse
    items = warehouse.json_map(literal('["a\\"b", 1.10, null]'), lambda item: item, "STRING")
    interval = warehouse.cast(warehouse.duration(literal(90_061_000_001)), "STRING")
    weekdays = (warehouse.weekday(verbatim(f"DATETIME '2024-01-0{day}'")) for day in (1, 7))
    assert values(bigquery, items, interval, *weekdays) == (['a"b', "1.10", None], "0-0 1 1:1:1.000001", 1, 7)


def test_roots_are_found_up_to_a_depth(bigquery):
    def roots(depth):
        chain = f"SELECT n AS child, n - 1 AS parent FROM UNNEST(GENERATE_ARRAY(1, {depth})) AS n"
        edges = f"({chain} UNION ALL SELECT -5, -9)"
        return sorted(bigquery.query(bigquery.warehouse.render(bigquery.warehouse.roots(verbatim(edges)))))

    assert roots(MAX_DEPTH - 1) == [(-5, -9, 1), *((n, 0, n) for n in range(1, MAX_DEPTH))]
    with pytest.raises(WarehouseError, match=f"changed its key {MAX_DEPTH} times"):
        roots(MAX_DEPTH + 1)


@pytest.mark.parametrize(
    ("variant", "text"),
    [
        ("", '"a\\\\n\\\\qqßb"||^^'),
        ("-redshift", '"\xa0\ta\\\\\\qqß\n\nb"||^^'),
        ("-postgres", '"\xa0a\\\\n\\q"ß\nb"||^^'),
    ],
)
def test_hash_variants(bigquery, variant, text):
    settings = {
        "groundwork.hash_recipe": f"datavault4dbt-2{variant}",
        "datavault4dbt.quote_character_replacement": "q",
    }
    model = SimpleNamespace(warehouse=bigquery.warehouse, session=bigquery, mode=None, var=settings.get)
    inputs = [(literal(' \xa0\ta\\n\\""ß\n\nb '), Kind.TEXT), (literal(None), Kind.TEXT)]
    assert values(bigquery, hasher_of(model).hash(inputs, Form(True))) == (
        hashlib.md5(text.encode()).hexdigest(),
    )


def test_the_vault_gives_the_rows_that_datavault4dbt_gave(bigquery):
    # Models that hash only text and whole numbers, whose text is the same on PostgreSQL.
    models = [
        "hub_customer",
        "hub_club",
        "link_member",
        "eff_sat_member",
        "ma_sat_phone_v0",
        "ref_sat_country_v0",
        "rts_customer",
    ]
    project = BigQueryProject(bigquery)
    stages = [path.stem for path in (cases.DATA / "project" / "models" / "stage").iterdir()]
    projects.vault_cases(project, [*models, *stages, "stores", "latest_members"])
    project.vars["groundwork.hash_recipe"] = "datavault4dbt-2-postgres"
    for batch in (1, 2, 3):
        cases.land(project, batch)
        project.run()
    for model in models:
        same_rows(bigquery, model, *cases.expected("after_batch3", model))
