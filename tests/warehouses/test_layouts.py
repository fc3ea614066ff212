"""Each warehouse's default layout, and that a model's own wins."""

import pytest

from dbt_groundwork.sql import Column, Kind
from dbt_groundwork.warehouses import warehouse_for
from dbt_groundwork.warehouses.base.layouts import Layout
from tests.snapshots import examples
from tests.snapshots.paper import Original, Paper, rehearse
from tests.support.engines import DuckDBEngine

KEY, TIME = Column("hk", "STRING", Kind.TEXT), Column("ldts", "TIMESTAMP", Kind.TIMESTAMPTZ)
MONTHS = {"field": "ldts", "data_type": "timestamp", "granularity": "month"}
RUNS = ("first run", "later run")


@pytest.fixture(scope="module")
def vault(tmp_path_factory):
    original = Original(DuckDBEngine(tmp_path_factory.mktemp("layouts")))
    run = examples.vault(original)
    original.model("wrapped", f"SELECT 1 AS n FROM ({original.models['hub_customer'][0]}) AS h", "table")
    rehearse(original, run, RUNS)
    return lambda adapter: rehearse(Paper(original, adapter), run, RUNS).loads


@pytest.mark.parametrize(
    ("adapter", "settings", "order"),
    [
        ("bigquery", {"partition_by": MONTHS, "cluster_by": ["hk_customer"]}, ""),
        ("databricks", {"liquid_clustered_by": ["hk_customer"]}, ""),
        ("redshift", {"dist": '"hk_customer"', "sort": ['"ldts"', '"hk_customer"']}, ""),
        ("snowflake", {}, '"LDTS", "HK_CUSTOMER"'),
        ("spark", {}, "`ldts`, `hk_customer`"),
    ],
)
def test_a_vault_is_laid_out_by_load_time_and_key(vault, adapter, settings, order):
    def layout(load):
        return load.layout, load.select.partition("gw_ordered ORDER BY ")[2]

    loads = vault(adapter)
    for model in ("hub_customer", "sat_customer"):
        assert [layout(loads[model, run]) for run in RUNS] == [(settings, order), (settings, "")]
    assert layout(loads["wrapped", "first run"]) == ({}, "")


@pytest.mark.parametrize(
    ("adapter", "setting"),
    [
        ("bigquery", "cluster_by"),
        ("bigquery", "partition_expiration_days"),
        ("databricks", "zorder"),
        ("redshift", "dist"),
        ("snowflake", "cluster_by"),
        ("spark", "partition_by"),
    ],
)
def test_a_models_own_layout_wins(adapter, setting):
    assert warehouse_for(adapter).for_model({}.get).layout([KEY], TIME) != Layout()
    assert warehouse_for(adapter).for_model({setting: "x"}.get).layout([KEY], TIME) == Layout()


def test_only_columns_that_the_warehouse_and_dbt_can_take_are_used():
    unfit = [Column("b", "BYTES", Kind.BINARY), Column("order", "INT64", Kind.INTEGER)]
    bigquery = warehouse_for("bigquery")
    assert bigquery.layout([KEY, *unfit]).settings == {"cluster_by": ["hk"]}
    assert bigquery.layout(unfit) == Layout()
    assert bigquery.layout([TIME], TIME).settings == {"partition_by": MONTHS, "cluster_by": ["ldts"]}
    parquet = warehouse_for("databricks").for_model({"file_format": "parquet"}.get)
    assert parquet.layout([KEY], TIME) == Layout(order=[TIME, KEY])
