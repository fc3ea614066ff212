"""Names under plain dbt. Nothing here needs a warehouse, only a parse."""

import os

import pytest

from dbt_groundwork.config.dotenv import load_dotenv
from dbt_groundwork.config.environments import Environment
from dbt_groundwork.environments.names import Names, Target
from dbt_groundwork.errors import GroundworkError
from dbt_groundwork.warehouses import warehouse_for

POSTGRES = pytest.mark.parametrize("engine", ["postgres"], indirect=True)
SNAPSHOT = """
{{% snapshot {0} %}}
{{{{ config(target_schema={1}, unique_key='id', strategy='check', check_cols='all') }}}} select 1 as id
{{% endsnapshot %}}
"""
OWN_MACROS = {
    "custom schema alone": "{{ custom or target.schema }}",
    "prefix by target": "{{ env_var('USER_PREFIX') ~ '_' if target.name == 'userdev' }}"
    "{{ custom or target.schema }}",
    "prefix by variable": "{{ env_var('SCHEMA_PREFIX', '') }}{{ custom or target.schema }}",
    "one schema in development": "{{ generate_schema_name_for_env(custom, node) }}",
}


def names(shop, *arguments):
    manifest = shop.dbt("parse", *arguments).result
    nodes = [*manifest.nodes.values(), *manifest.sources.values()]
    return {node.name: f"{node.database}.{node.schema}" for node in nodes}


@pytest.fixture
def project(shop):
    project = shop.project
    project.targets["userdev"]["schema"] = "whatever"
    project.source("raw", "events")
    project.model("plain", "select 1 as id", "table")
    project.model("mart", "{{ config(schema='marts') }} select 1 as id", "table")
    project.write("snapshots/fixed.sql", SNAPSHOT.format("fixed", "'snapshots'"))
    project.write("snapshots/named.sql", SNAPSHOT.format("named", "generate_schema_name('old', none)"))
    return project


@POSTGRES
def test_the_macros_that_init_writes_leave_productions_names_and_map_the_rest(shop, project):
    before = names(shop, "--target", "prod")
    project.groundwork("init")
    assert names(shop, "--target", "prod") == before
    os.environ["USER_PREFIX"] = "Feature/AB-1"
    assert names(shop) == {
        "plain": "groundwork.feature_ab_1_analytics",
        "mart": "groundwork.feature_ab_1_analytics_marts",
        "fixed": "groundwork.feature_ab_1_snapshots",
        "named": "groundwork.feature_ab_1_analytics_old",
        "events": "groundwork.raw",
    }


@pytest.mark.slow
@POSTGRES
@pytest.mark.parametrize("body", OWN_MACROS.values(), ids=OWN_MACROS)
def test_a_projects_own_macro_keeps_working(shop, project, body):
    project.write(
        "macros/names.sql", f"{{% macro generate_schema_name(custom, node) %}}{body}{{% endmacro %}}"
    )
    os.environ["SCHEMA_PREFIX"] = "ann_"
    found = names(shop)
    assert [found[name] for name in ("plain", "mart", "fixed")] == [
        f"groundwork.ann_{schema}" for schema in ("analytics", "marts", "snapshots")
    ]
    assert found["named"].startswith("groundwork.ann_") and "ann_ann" not in found["named"]


@pytest.mark.slow
@POSTGRES
def test_databases_and_sources_are_mapped_where_asked(shop, project):
    shop.configure("    databases: {PREP: USERDEV_PREP, RAW: CICD_RAW}\n    sources: [taps]")
    project.targets["prod"]["password"] = "{{ env_var('NOT_FOR_DEVELOPERS') }}"
    project.model("prepared", "{{ config(database='PREP', schema='x') }} select 1 as id", "table")
    project.model("already", "{{ config(database='USERDEV_PREP') }} select 1 as id", "table")
    project.write(
        "models/more.yml",
        "sources: [{name: taps, tables: [{name: tap}]}, "
        "{name: far, database: RAW, tables: [{name: loaded}]}]",
    )
    found = names(shop)
    assert [found[name] for name in ("prepared", "already", "events", "tap", "loaded")] == [
        "USERDEV_PREP.ann_analytics_x",
        "USERDEV_PREP.ann_analytics",
        "groundwork.raw",
        "groundwork.ann_taps",
        "CICD_RAW.ann_far",
    ]


@POSTGRES
def test_plain_dbt_reads_dotenv_even_for_the_target(shop, project):
    project.targets = dict(reversed(project.targets.items()))  # production is the default
    del os.environ["USER_PREFIX"]
    assert "USER_PREFIX" in shop.refused("parse", "--target", "userdev")
    project.write(".env", "\ufeffUSER_PREFIX=bob\r\n\r\nexport DBT_TARGET='userdev'\r\n")
    assert names(shop)["plain"] == "groundwork.bob_analytics"


@pytest.mark.parametrize("engine", ["duckdb"], indirect=True)
@pytest.mark.slow
def test_a_command_refuses_a_bad_dotenv_before_dbt_trips_over_it(dbt_project):
    (dbt_project.root / ".env").write_text("USER_PREFIX=bob", encoding="utf-16")
    output = dbt_project.start("groundwork", "env", "list").communicate()[0]
    assert "Save it as UTF-8" in output and "Traceback" not in output


@pytest.mark.parametrize("engine", ["duckdb"], indirect=True)
@pytest.mark.parametrize("line", ["DBT_TARGET=prod", "USER_PREFIX=bob"])
def test_another_folders_dotenv_steers_neither_a_command_nor_dbt(shop, line):
    project = shop.project
    project.model("m", "select 1 as n", "table")
    project.write("../.env", line)
    if line.startswith("USER_PREFIX"):
        del os.environ["USER_PREFIX"]
        assert "needs the environment variable USER_PREFIX" in shop.env("drop", "--yes", check=False).output
    else:
        assert shop.env("drop", "--yes").success  # on production it is refused
    assert f"took {line.split('=')[0]} from" in shop.refused("run")
    assert shop.prod.relation_type("analytics", "m") is None
    project.write(".env", line)
    assert shop.dbt("run").success


def test_the_shell_beats_dotenv_and_a_bad_line_is_named_but_not_shown(tmp_path):
    (tmp_path / ".env").write_text("USER_PREFIX=bob\nGW_OTHER=1\n")
    assert load_dotenv(tmp_path) == {"GW_OTHER": "1"} and os.environ["USER_PREFIX"] == "ann"
    (tmp_path / ".env").write_text("A=1\nPASSWORD: hunter2\n")
    with pytest.raises(GroundworkError, match="line 2") as error:
        load_dotenv(tmp_path)
    assert "hunter2" not in str(error.value)


@pytest.mark.parametrize(
    ("settings", "schema", "message"),
    [
        ({"schema_prefix": "_"}, "marts", "prefix is missing"),
        ({}, "marts", "schema of production's"),
        ({"schema_prefix": "b" + "0" * 40 + "_"}, "analytics_marts_finance", "too long.* by 2"),
        ({"schema_prefix": "é" * 30}, "marts", "too long"),
        ({"schema_prefix": "data_"}, "data_marts", "ambiguous"),
        ({"schema_prefix": "raw_"}, "stripe", "schema of production's"),
        ({"schema_prefix": "ann_", "databases": {"A": "DEV", "B": "dev"}}, "marts", "ambiguous"),
    ],
)
def test_unsafe_names_are_refused(settings, schema, message):
    warehouse = warehouse_for("postgres")
    targets = (Target(name, "db", "analytics") for name in ("userdev", "prod"))
    mapping = Names(warehouse, Environment(clone_from="prod", **settings), *targets)
    with pytest.raises(GroundworkError, match=message):
        mapping.check_settings()
        mapping.check_relations(
            [warehouse.relation("db", mapping.schema(schema), "t")],
            [warehouse.relation("db", "raw_stripe", "t")],
        )
