"""The vault cases, the CDC captures, Iterable and the demo, exported."""

import random
import shutil
from pathlib import Path

import yaml

import dbt_groundwork
from tests.cdc.comparing import assert_equals_source
from tests.cdc.support import CUSTOMERS, MODELS, Landing, capture, pieces, typed
from tests.connectors.support import DENSE, Connected
from tests.export.support import BOTH_DBTS, assert_same_rows, runs_on
from tests.vault import cases
from tests.vault.test_cases import MODELS as VAULT_MODELS

DEMO = Path(dbt_groundwork.__file__).parent / "demo" / "project"


def forget(engine):
    """Drop what the live project has built, so that the export starts from nothing."""
    engine.execute(f"DROP SCHEMA {engine.schema} CASCADE")


@runs_on(*BOTH_DBTS)
def test_the_vault_cases_give_the_expected_rows_after_each_batch(dbt_project, export):
    cases.set_up(dbt_project)
    dbt_project.run()
    export.export()
    forget(dbt_project.engine)
    for batch in (1, 2, 3):
        cases.land(dbt_project, batch)
        export.run()
        for model in VAULT_MODELS:
            found = cases.as_text(dbt_project, model)
            assert found == cases.expected(f"after_batch{batch}", model), (batch, model)
    dbt_project.engine.execute("DELETE FROM raw.shop_order")
    refused = export.fails("run", "--select", "hub_order", "--full-refresh")
    assert "A full refresh would destroy rows" in refused and "give vars to `groundwork export`" in refused


@runs_on(*BOTH_DBTS)
def test_the_captures_give_the_live_rows_after_each_batch(dbt_project, export):
    engine, landing, batches = dbt_project.engine, Landing(dbt_project), {}
    for name, arguments in MODELS.items():
        dbt_project.source("raw", name)
        engine.execute(f"CREATE TABLE raw.{name} AS SELECT * FROM raw.events")
        landing.state(name, table=name, **arguments)
        batches[name] = pieces(capture(name), random.Random(name))
    for scd_type in ("scd2", "scd4"):
        landing.history(scd_type, table="basic", fields=CUSTOMERS)
    export.move_to("twin")
    for batch in range(3):
        for name, parts in batches.items():
            landing.add(parts[batch])
            engine.execute(f"INSERT INTO raw.{name} SELECT * FROM raw.events")
            landing.purge()
        dbt_project.run()
        if not batch:
            export.export()
        export.run()
        assert assert_same_rows(engine, "analytics", "twin")
    engine.execute("DROP TABLE twin.scd2")
    export.run("scd2")
    assert assert_same_rows(engine, "analytics", "twin")
    engine.schema = "twin"
    for name in MODELS:
        assert_equals_source(dbt_project, name, name)


@runs_on("postgres-plain")
def test_a_field_added_on_one_target_reaches_another_and_a_new_key_is_refused(dbt_project, export):
    landing, engine = Landing(dbt_project), dbt_project.engine
    # A delete has no name, which the last model takes for a part of the key.
    landing.add([one for one in capture("basic") if one[0] and '"op":"d"' not in one[0]])
    export.move_to("twin")

    def develop(**arguments):
        landing.state(**arguments)
        dbt_project.run(full_refresh=True)
        export.export()

    for fields in (CUSTOMERS[:2], CUSTOMERS):
        develop(fields=fields)
        export.run()
    columns = "id, email, balance, born"
    assert engine.query(f"SELECT {columns} FROM twin.state ORDER BY id") == dbt_project.rows("state", columns)
    develop(fields=CUSTOMERS[1:], pk_fields=typed(id="bigint", name="text"))
    assert "was built with another key" in export.fails("run")


@runs_on("postgres-plain")
def test_iterable_gives_the_live_rows_and_keeps_the_projects_settings(dbt_project, export):
    engine = dbt_project.engine
    Connected(dbt_project, "iterable").load(DENSE)
    engine.execute("CREATE TABLE iterable.held AS SELECT * FROM iterable.event WHERE _fivetran_id LIKE '%7'")
    engine.execute("DELETE FROM iterable.event WHERE _fivetran_id LIKE '%7'")
    dbt_project.write("groundwork.yml", "connectors: [iterable]")
    dbt_project.settings["models"] = {"shop": {"+alias": "mine"}, "iterable_source": {"+schema": "staged"}}
    dbt_project.model(
        "mart", "select count(*) as n from {{ ref('iterable_source', 'stg_iterable__event') }}", "table"
    )
    dbt_project.run()
    export.export()
    export.move_to("twin")
    export.run()
    first = assert_same_rows(engine, "analytics", "twin")
    engine.execute("INSERT INTO iterable.event SELECT * FROM iterable.held")
    engine.execute("UPDATE iterable.campaign_history SET name = 'Renamed' WHERE id = 9003")
    dbt_project.run()
    export.dbt("build")
    assert assert_same_rows(engine, "analytics", "twin") > first
    assert engine.query("SELECT n FROM twin.mine") == [(1500,)]
    assert engine.relation_type("twin_staged", "stg_iterable__event")


@runs_on("duckdb-plain", "duckdb-v2")
def test_the_demo_gives_the_live_rows_after_each_batch(dbt_project, export):
    shutil.copytree(DEMO, dbt_project.root, dirs_exist_ok=True)
    dbt_project.settings = yaml.safe_load((DEMO / "dbt_project.yml").read_text())
    dbt_project.vars = dbt_project.settings.pop("vars")
    dbt_project.targets = {"prod": dbt_project.engine.profile()}
    export.targets = {
        "prod": {**dbt_project.engine.profile(), "schema": "twin"},
        "dev": export.targets["dev"],
    }
    dbt_project.dbt("seed")
    for events in ("1_first", "2_late"):
        dbt_project.groundwork("land", f"events/{events}.jsonl", "--into", "raw.customers")
        dbt_project.run()
        export.export()
        export.dbt("build")
        assert assert_same_rows(dbt_project.engine, "analytics", "twin")
    assert "This target is a cloned environment" in export.fails("run", "--target", "dev")
