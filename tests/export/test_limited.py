"""`--empty` and `--sample` show a model only a part of its input, with the plugin and in an export."""

from datetime import datetime

import pytest

from tests.cdc.support import CUSTOMERS, Landing, capture
from tests.connectors.support import DENSE, Connected
from tests.export.support import runs_on
from tests.vault import cases

EMPTY, SAMPLE = ["--empty"], ["--sample", "{start: '2024-01-01', end: '2024-02-01'}"]


def everything(engine, names=None):
    """The rows of each table in the model's schema, ledgers included."""
    tables = engine.query(
        "SELECT table_name FROM information_schema.tables "
        f"WHERE table_schema = '{engine.schema}' AND table_type = 'BASE TABLE'"
    )
    return {
        name: sorted(engine.query(f'SELECT CAST(gw_row AS TEXT) FROM {engine.schema}."{name}" AS gw_row'))
        for (name,) in tables
        if names is None or name.partition("__gw_")[0] in names
    }


@runs_on("duckdb-v2", "postgres-here")
def test_a_new_table_gets_the_part_and_one_that_exists_is_left_alone(live, export):
    engine = live.engine
    live.settings["sources"] = {"shop": {"raw": {"events": {"+event_time": "loaded_at"}}}}
    engine.insert("raw.events", [(1, 7, datetime(2023, 5, 1)), (2, 8, datetime(2024, 1, 9))])
    live.run()
    export.export()
    # dbt v2 is tried with --empty alone.
    ways = [(EMPTY, []), (SAMPLE, [(2,)])][: 1 if export.kind == "v2" else 2]
    for project in (live, export):
        for options, part in ways:
            engine.execute(f"DROP SCHEMA {engine.schema} CASCADE")
            project.dbt("run", *options)
            assert live.rows("every", "id") == part
            project.run()
            assert live.rows("every", "id") == live.rows("latest", "id") == [(1,), (2,)]
            before = everything(engine)
            assert "every exists already" in project.dbt("run", *options).output
            assert everything(engine) == before


@pytest.mark.parametrize("feature", ["vault", "cdc", "iterable"])
@runs_on("postgres-plain")
def test_no_feature_loses_a_row_to_an_empty_run(dbt_project, export, feature):
    engine = dbt_project.engine
    if feature == "vault":
        cases.set_up(dbt_project)
        cases.land(dbt_project, 1)
        # Plain SQL that gives a ref an alias fails under --empty on PostgreSQL, whoever wrote it.
        plain = dbt_project.root / "models/snap_reached.sql"
        plain.write_text(plain.read_text().replace("ref('snap_v1')", "ref('snap_v1').render()"))
    elif feature == "cdc":
        landing = Landing(dbt_project)
        landing.add(capture("basic"))
        landing.state(fields=CUSTOMERS)
    else:
        Connected(dbt_project, "iterable").load(DENSE)
        dbt_project.write("groundwork.yml", "connectors: [iterable]")
        dbt_project.settings["models"] = {"iterable": {"+schema": None}}
    dbt_project.run()
    export.export()
    whole = everything(engine)
    kept = [name.removesuffix("__gw_ledger") for name in whole if name.endswith("__gw_ledger")]
    stored = everything(engine, kept)
    assert any(stored[name] for name in kept)
    for project in (dbt_project, export):
        project.dbt("run", *EMPTY)
        assert everything(engine, kept) == stored
    engine.execute(f"DROP SCHEMA {engine.schema} CASCADE")
    export.dbt("run", *EMPTY)
    export.run()
    found = everything(engine)
    assert all(found[name] == rows for name, rows in whole.items() if "__gw_" not in name)
