"""A connector as a package of a real dbt project."""

import json
import shutil
from pathlib import Path

import pytest

import dbt_groundwork
from tests.connectors.support import DENSE, DUCKDB_ONLY, Connected, day

SHOP = """\
name: shopify
freshness: {loaded_at: synced, warn_after_hours: 1}
tables:
  orders:
    description: Orders that stand.
    required: true
    soft_delete: deleted
    unique: order_id
    columns:
      order_id: {from: id, cast: true, not_null: true, description: The order.}
      synced: timestamp
      Order: {from: id, not_null: true}
"""


def _manifest(project):
    return json.loads((project.root / "target/manifest.json").read_text())


@pytest.mark.slow
def test_iterable_builds_and_passes_its_tests_twice(dbt_project):
    iterable = Connected(dbt_project, "iterable")
    iterable.load(DENSE)
    dbt_project.write("groundwork.yml", "connectors: [iterable]")
    built = dbt_project.dbt("build", "--select", "iterable")
    kinds = [result.node.resource_type for result in built.result.results]
    assert (kinds.count("model"), kinds.count("test")) == (21, 19 + 16)

    engine = dbt_project.engine
    engine.execute("UPDATE iterable.campaign_history SET name = 'Renamed' WHERE id = 9003")
    engine.execute("UPDATE iterable.event_extension SET experiment_id = 'x', _fivetran_synced = '2025-01-01'")
    dbt_project.dbt("run", "--select", "package:iterable")
    assert engine.scalar("SELECT COUNT(*) FROM analytics_stg_iterable.stg_iterable__event") == 1500
    assert engine.query(
        "SELECT COUNT(*), COUNT(experiment_id), MAX(CASE WHEN campaign_id = '9003' THEN campaign_name END) "
        "FROM analytics_iterable.iterable__events"
    ) == [(1500, 677, "Renamed")]  # one of the 678 extensions has no event
    assert (
        "e0001"
        in dbt_project.dbt(
            "show", "--inline", "select min(event_id) from {{ ref('iterable__events') }}"
        ).output
    )
    assert "groundwork" in dbt_project.dbt("show", "--select", "iterable__user_campaign").output
    dbt_project.dbt("run", "--select", "iterable__events+", "--full-refresh")


@pytest.mark.slow
@pytest.mark.parametrize("materialized", ["view", "table", "incremental"])
def test_the_rows_are_the_same_however_a_project_materializes_them(dbt_project, materialized):
    iterable = Connected(dbt_project, "iterable")
    iterable.load(DENSE)
    dbt_project.write("groundwork.yml", "connectors: [iterable]")
    dbt_project.settings["models"] = {"iterable": {"+materialized": materialized, "+schema": None}}
    if materialized == "incremental":
        dbt_project.dbt("run")
        dbt_project.dbt("run", "--empty")
    dbt_project.dbt("run")
    assert iterable.rows("iterable__users", "COUNT(*), SUM(total_emailsend) > 0") == [(60, True)]
    assert iterable.rows("iterable__events", "COUNT(*), COUNT(campaign_name) > 0") == [(1500, True)]
    assert len(iterable.rows("iterable__user_campaign")) == 377 - 5


@DUCKDB_ONLY
def test_settings_and_refs_written_for_either_of_fivetrans_packages(dbt_project, monkeypatch):
    monkeypatch.setenv("RAW", "landing")
    dbt_project.write("groundwork.yml", "connectors: [iterable]")
    dbt_project.vars.update(
        iterable_schema="loses to the package's scope",
        iterable_source={"iterable_schema": "{{ env_var('RAW') }}", "iterable_event_identifier": "events"},
        iterable={"iterable__using_event_extension": False},
    )
    dbt_project.settings["models"] = {
        "iterable": {"+schema": "mail"},
        "iterable_source": {"+schema": "raw_mail"},
    }
    refs = ("'iterable__users'", "'iterable', 'iterable__events'", "'iterable_source', 'stg_iterable__event'")
    dbt_project.model("mine", " ".join(f"{{{{ ref({one}) }}}}" for one in refs), "view")
    compiled = dbt_project.dbt("compile", "--select", "mine").output
    assert (
        '"analytics_mail"."iterable__events" "groundwork"."analytics_raw_mail"."stg_iterable__event"'
        in compiled
    )
    assert "WARNING" not in compiled

    manifest = _manifest(dbt_project)
    event = manifest["sources"]["source.iterable.iterable.event"]
    assert (event["schema"], event["identifier"]) == ("landing", "events")
    assert event["freshness"]["error_after"] == {"count": 168, "period": "hour"}
    assert list(manifest["disabled"]) == ["model.iterable.stg_iterable__event_extension"]

    def listed(*selection):
        return dbt_project.dbt("ls", "--select", *selection).result

    assert listed("iterable_source") == listed("iterable.staging") != []
    rest = listed("package:iterable_source", "--exclude", "iterable_source.*_history")
    assert "iterable.staging.stg_iterable__event" in rest
    assert "iterable.staging.stg_iterable__user_history" not in rest


@DUCKDB_ONLY
def test_a_projects_own_spec_gives_models_sources_and_tests_and_may_be_edited(dbt_project):
    shop = Connected(dbt_project, "shop.yml")
    shop.add("orders", {"ID": 1, "synced": day(1)}, {"ID": 1}, {"ID": 2, "deleted": True}, schema="shopify")
    dbt_project.write("groundwork.yml", "connectors: [specs/shop.yml]")
    dbt_project.write("specs/shop.yml", SHOP)
    built = dbt_project.dbt("build", check=False)
    assert {result.node.name: result.status for result in built.result.results} == {
        "stg_shopify__orders": "success",
        "not_null_stg_shopify__orders_order_id": "pass",
        "not_null_stg_shopify__orders_Order": "pass",
        "unique_stg_shopify__orders": "fail",
    }
    node = _manifest(dbt_project)["nodes"]["model.shopify.stg_shopify__orders"]
    assert (node["description"], node["columns"]["order_id"]["description"]) == (
        "Orders that stand.",
        "The order.",
    )

    dbt_project.write("specs/shop.yml", SHOP + "      doubled: {sql: order_id || order_id}\n")
    shutil.rmtree(dbt_project.root / "target/groundwork")
    dbt_project.dbt("run")
    assert shop.engine.query("SELECT doubled FROM analytics_stg_shopify.stg_shopify__orders") == [("11",)] * 2
    (checked,) = dbt_project.dbt("source", "freshness").result.results
    assert checked.status == "warn"


@DUCKDB_ONLY
def test_descriptions_are_text_but_for_doc_calls(dbt_project):
    prose = "Holds {{firstName}}, {{{html}}}, {% if x and {#1}. "
    dbt_project.write("groundwork.yml", "connectors: [shop.yml]")
    dbt_project.write("shop.yml", SHOP.replace("Orders that stand.", f"{prose}{{{{ doc('more') }}}}"))
    dbt_project.write("models/docs.md", "{% docs more %}More.{% enddocs %}")
    dbt_project.dbt("parse")
    manifest = _manifest(dbt_project)
    assert manifest["nodes"]["model.shopify.stg_shopify__orders"]["description"] == f"{prose}More."
    assert manifest["sources"]["source.shopify.shopify.orders"]["description"] == f"{prose}More."


@pytest.mark.slow
@DUCKDB_ONLY
def test_a_union_may_name_the_projects_own_sources(dbt_project):
    iterable = Connected(dbt_project, "iterable")
    iterable.add("happenings", {"_fivetran_id": "a"}, schema="us")
    iterable.add("event", {"_fivetran_id": "b"}, schema="eu")
    dbt_project.write("groundwork.yml", "connectors: [iterable]")
    dbt_project.write(
        "models/sources.yml",
        "sources: [{name: mail_us, schema: us, tables: [{name: event, identifier: happenings}]}]",
    )
    sources = [{"name": "mail_us", "schema": "us"}, {"name": "mail_eu", "schema": "eu"}]
    dbt_project.vars["iterable"] = {"iterable_sources": sources, "has_defined_sources": True}
    dbt_project.run("stg_iterable__event")
    assert iterable.engine.query(
        "SELECT source_relation, event_id FROM analytics_stg_iterable.stg_iterable__event ORDER BY 2"
    ) == [("groundwork.us", "a"), ("groundwork.eu", "b")]


@pytest.mark.slow
@DUCKDB_ONLY
def test_processes_that_start_together_share_the_package_and_clean_removes_it(dbt_project):
    dbt_project.write("groundwork.yml", "connectors: [iterable]")
    dbt_project.settings["clean-targets"] = ["target"]
    dbt_project.save()
    dbt_project.save = lambda: None
    for process in [dbt_project.start("dbt", "ls", "--select", "iterable__users") for _ in range(2)]:
        assert "iterable.iterable__users" in process.communicate()[0]
    dbt_project.dbt("clean")
    assert not (dbt_project.root / "target/groundwork").exists()


@DUCKDB_ONLY
def test_an_installed_package_wins_and_an_unknown_connector_is_named(dbt_project):
    dbt_project.write("groundwork.yml", "connectors: [itrable]")
    assert "Did you mean 'iterable'?" in dbt_project.dbt("parse", check=False).output
    dbt_project.write("groundwork.yml", "connectors: [iterable]")
    dbt_project.write("packages.yml", "packages: [{local: theirs}]")
    dbt_project.write("dbt_packages/theirs/dbt_project.yml", "name: iterable_source")
    listed = dbt_project.dbt("ls")
    assert "'iterable_source' is installed" in listed.output
    assert listed.result == []


@pytest.mark.slow
def test_the_demos_sample_loads_as_seeds(dbt_project):
    sample = Path(dbt_groundwork.__file__).parent / "demo/project/seeds/iterable"
    shutil.copytree(sample, dbt_project.root / "seeds")
    dbt_project.write("groundwork.yml", "connectors: [iterable]")
    dbt_project.settings["seeds"] = {"+schema": "raw"}
    dbt_project.vars["iterable_schema"] = "{{ target.schema }}_raw"
    dbt_project.dbt("seed")
    assert (
        'campaign_list_history" does not exist, so it adds no rows'
        in dbt_project.dbt("build", "--select", "iterable").output
    )
    assert dbt_project.engine.query(
        "SELECT campaign_name, count_unique_users FROM analytics_iterable.iterable__campaigns ORDER BY 1"
    ) == [("Back in stock", 8), ("New arrivals", 6), ("Spring sale", 6)]
