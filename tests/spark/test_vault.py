"""The vault on Spark: datavault4dbt's rows, Databricks' hashes, and what a later run reads."""

import hashlib
import re
from collections import defaultdict
from pathlib import Path

import pytest

from tests.support.projects import RunFailed
from tests.vault import cases
from tests.vault.test_cases import MODELS
from tests.vault.test_hashes import hash_query, hashes, vector_batches

TPCH = Path(__file__).parents[2] / "benchmarks" / "tpch_vault" / "project" / "models"
ORDERS = """
    SELECT id AS o_orderkey, id % 97 AS o_custkey, 'O' AS o_orderstatus, id * 1.25 AS o_totalprice,
        DATE '1996-01-02' AS o_orderdate, 'LOW' AS o_orderpriority, 'Clerk' AS o_clerk, 0 AS o_shippriority,
        'on day {2}' AS o_comment, TIMESTAMP '2024-01-0{2} 00:00:00' AS loaded_at
    FROM range({0}, {1})
"""


@pytest.mark.parametrize("algorithm", ["MD5", "SHA1", "SHA256", "SHA512"])
def test_hashes_are_those_of_datavault4dbt_on_databricks(engine, algorithm):
    digests = [hashlib.new(algorithm, text.encode()).hexdigest() for text in ('"ÅSS"', '"A\\\\B\\\\"')]
    rows, settings = [(0, " åß "), (1, "a\\\f\u2028b\\")], {"datavault4dbt.hash": algorithm}
    assert hashes(engine, settings, rows) == digests
    as_binary = hashes(engine, {**settings, "datavault4dbt.hash_datatype": "BINARY"}, rows)
    assert list(map(bytes, as_binary)) == [digest.encode() for digest in digests]


def test_all_vectors_match(engine):
    """In one query. Those of four types are left out: their text is each engine's own."""
    wanted, queries, found = {}, [], defaultdict(list)
    for number, (arguments, expected) in enumerate(vector_batches()):
        if arguments[3] not in ("DOUBLE PRECISION", "NUMERIC", "TIME", "TIMESTAMPTZ"):
            (sql,) = engine._respelt(*hash_query(engine, *arguments))
            queries.append(f"SELECT {number} AS batch, * FROM ({sql})")
            wanted[number] = expected
    for number, _, digest in engine.runtime.sql(f"{' UNION ALL '.join(queries)} ORDER BY 1, 2").collect():
        found[number].append(digest)
    assert found == wanted and sum(map(len, found.values())) >= 720


def _as_on_spark(table):
    """An instant's text has no offset. A derived list with a NULL part is NULL, as on Databricks."""
    names, rows = table

    def converted(row):
        cells = {name: text and text.removesuffix("+00") for name, text in zip(names, row, strict=True)}
        if "id_and_country" in cells and None in (cells["customer_id"], cells["country_code"]):
            cells["id_and_country"] = None
        return tuple(cells.values())

    return names, sorted(map(converted, rows), key=repr)


def test_every_model_gives_the_rows_that_datavault4dbt_gave(project):
    cases.set_up(project)
    for batch in (1, 2, 3):
        cases.land(project, batch)
        project.run()
        for model in MODELS:
            wanted = _as_on_spark(cases.expected(f"after_batch{batch}", model))
            assert cases.as_text(project, model) == wanted, (batch, model)


def _orders(project, layout):
    engine = project.engine
    engine.file_format = "parquet"
    engine.run(
        "CREATE SCHEMA raw", f"CREATE TABLE raw.orders USING parquet {layout} AS {ORDERS.format(0, 0, 1)}"
    )
    project.model("stg_orders", (TPCH / "stg_orders.sql").read_text())
    for model in ("orders_s", "order_customer_l"):
        project.model(model, (TPCH / f"{model}.sql").read_text())

    def load(low, high, day):
        engine.run(f"INSERT INTO raw.orders {ORDERS.format(low, high, day)}")
        with engine.runtime.scans("raw.orders") as scans:
            project.run()
        return scans

    return load


@pytest.mark.parametrize("layout", ["PARTITIONED BY (loaded_at)", ""])
def test_a_batch_of_one_percent_reads_and_hashes_one_percent_of_the_payload(project, layout):
    """By the rows that each scan of the source gave, as Spark's own metrics report them."""
    load = _orders(project, layout)
    assert sum(scan.rows for scan in load(0, 10_000, 1) if "o_comment" in scan.columns) >= 10_000
    scans = load(9_950, 10_050, 2)
    assert sum(scan.rows for scan in scans if "o_comment" in scan.columns) == 100
    assert {scan.rows for scan in scans if re.search(r"\bmd5\(", scan.plan)} - {0} == {100}
    # The ledger's count reads every row, but only its keys and load time.
    whole = {name for scan in scans if scan.rows > 100 for name in scan.columns}
    assert whole == {"o_orderkey", "o_custkey", "loaded_at"}
    assert project.rows("orders_s", "COUNT(*)") == [(10_102,)]
    assert not [scan for scan in load(0, 0, 3) if "o_comment" in scan.columns or "md5(" in scan.plan]


def test_on_parquet_a_late_row_that_must_replace_another_stops_the_model(project):
    load = _orders(project, "")
    del project.models["orders_s"]
    load(0, 3, 2)
    before = project.rows("order_customer_l", "hk_order_customer_l, CAST(ldts AS STRING)")
    with pytest.raises(RunFailed, match=r"(?s)change or delete stored rows.*file_format: delta"):
        load(2, 5, 1)
    assert project.rows("order_customer_l", "hk_order_customer_l, CAST(ldts AS STRING)") == before
