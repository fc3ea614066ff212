"""The developer's day, through real dbt."""

import os
import sys
import time
from datetime import datetime

import pytest
import yaml

from tests.loading import loads

NOON = datetime(2024, 1, 1, 12)
SNAPSHOT = """
{% snapshot history %}
{{ config(target_schema='snapshots', unique_key='id', strategy='check', check_cols='all') }}
select id, account from {{ source('raw', 'events') }}
{% endsnapshot %}
"""
ORDERS = """{{ config(unique_key='id') }}
select id, account from {{ source('raw', 'events') }}
{% if is_incremental() %} where id > (select max(id) from {{ this }}) {% endif %}
"""


def everything(engine):
    """Every relation, with its rows."""
    names = engine.query(
        "SELECT table_schema, table_name FROM information_schema.tables "
        "WHERE table_schema NOT IN ('pg_catalog', 'information_schema') AND table_schema NOT LIKE 'ann%'"
    )
    return {name: sorted(map(repr, engine.query('SELECT * FROM "{}"."{}"'.format(*name)))) for name in names}


def test_clone_change_compare_and_drop(shop):
    """With an incremental model, a seed, stored failures, and a snapshot with a fixed target_schema."""
    project, prod, dev = shop.project, shop.prod, shop.dev
    project.source("raw", "events", loads.EVENTS.format("TIMESTAMP"))
    project.model("orders", ORDERS)
    project.model("totals", "select id, account * 10 as total from {{ ref('orders') }}", "table")
    project.model("recent", "{{ config(schema='marts') }} select id from {{ ref('orders') }}", "view")
    project.write("seeds/places.csv", "code\nfr\n")
    project.write("snapshots/history.sql", SNAPSHOT)
    project.write("tests/small.sql", "{{ config(store_failures=true) }} select 1 as n where false")
    prod.insert("raw.events", [(1, 7, NOON), (2, 8, NOON)])
    shop.dbt("build", "--target", "prod")
    prod.execute("DELETE FROM raw.events WHERE id = 1")  # now only production's table holds it
    prod.insert("raw.events", [(3, 9, NOON)])
    before = everything(prod)

    cloned = shop.clone()
    assert {cloned[name] for name in ("orders", "totals", "places", "history")} == {"copy"}
    assert dev.query("SELECT id FROM ann_analytics_marts.recent ORDER BY 1") == [(1,), (2,)]
    assert set(shop.clone().values()) == {"current"}

    project.model("totals", "select id, account * id * 10 as total, 1 as n from {{ ref('orders') }}", "table")
    shop.dbt("build")
    assert dev.query("SELECT id FROM ann_analytics_marts.recent ORDER BY 1") == [(1,), (2,), (3,)]
    assert dev.scalar("SELECT COUNT(*) FROM ann_snapshots.history") == 3
    assert dev.relation_type("ann_analytics_dbt_test__audit", "small") == "table"

    (totals,) = shop.report("diff", "--select", "totals", "--key", "id")
    assert [totals[key] for key in ("added", "removed", "changed", "added_columns")] == [1, 0, 1, ["n"]]
    shown = shop.env("diff", "--exit-code", check=False)
    assert not shown.success and '+ id="3", account="9"' in shown.output

    (listed,) = shop.report("list")
    assert (listed["prefix"], listed["relations"]) == ("ann_", 6 + (prod is not dev)) and listed["bytes"] > 0
    assert "treated as production" in shop.env("drop", "--target", "prod", "--yes", check=False).output
    declined = shop.env("drop", input="n\n", check=False)
    assert "ann_analytics.orders" in declined.output and dev.relation_type("ann_analytics", "orders")
    shop.env("drop", "--yes")
    assert not dev.query("SELECT 1 FROM information_schema.schemata WHERE schema_name LIKE 'ann%'")
    assert everything(prod) == before


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["duckdb"], indirect=True)
def test_a_cloned_ledger_lets_the_next_run_read_only_new_rows(shop, monkeypatch):
    monkeypatch.setitem(sys.modules, "dbt_groundwork.sample.macros", loads)
    shop.project.source("raw", "events", loads.EVENTS.format("TIMESTAMP"))
    shop.project.source("raw", "reads", "model VARCHAR, row_count BIGINT")
    shop.project.model("every", "{{ modules.groundwork('sample.every_event') }}")
    shop.prod.insert("raw.events", [(1, 7, NOON), (2, 8, NOON)])
    shop.dbt("run", "--target", "prod")
    shop.prod.insert("raw.events", [(3, 9, datetime(2024, 2, 1))])
    shop.clone()
    shop.dbt("run")
    assert shop.dev.query("SELECT row_count FROM raw.reads") == [(2,), (1,)]
    assert shop.dev.scalar("SELECT COUNT(*) FROM ann_analytics.every") == 3


@pytest.mark.slow
def test_a_clone_inherits_migrations_and_applies_none_twice(shop):
    project, dev = shop.project, shop.dev
    function = {
        "duckdb": "create or replace macro {{ this.schema }}.NAME(n) as n * 2",
        "postgres": "create or replace function {{ this.schema }}.NAME(n int) returns int return n * 2",
    }[dev.type]
    project.settings["model-paths"] = ["models", "migrations"]
    project.write("migrations/1.sql", "create table {{ this.schema }}.prices as select 1 as price")
    project.write("migrations/2.sql", function.replace("NAME", "twice"))
    project.write("migrations/R__again.sql", function.replace("NAME", "again"))
    project.model("doubled", "select {{ this.schema }}.twice({{ this.schema }}.again(1)) as n", "view")
    shop.dbt("run", "--target", "prod")
    shop.clone()
    assert dev.query("SELECT * FROM ann_analytics.doubled") == [(4,)]

    project.write("migrations/3.sql", "update {{ this.schema }}.prices set price = price * 10")
    shop.dbt("run", "--target", "prod")
    shop.clone()
    own = project.write(
        "migrations/4.sql",
        "update {{ this.schema }}.prices set price = price + 1; "
        "create table {{ this.schema }}.drafts (id int)",
    )
    project.groundwork("migrate")
    project.write("migrations/R__again.sql", function.replace("NAME", "again") + " + 0")
    text = own.read_text()
    own.unlink()
    shop.dbt("run", "--target", "prod")  # production's history moves on, without the developer's file
    own.write_text(text)
    assert shop.clone()["migration history"] == "copy"
    shop.dbt("run")
    assert dev.query("SELECT * FROM ann_analytics.prices") == [(11,)]
    assert shop.prod.query("SELECT * FROM analytics.prices") == [(10,)]
    shop.env("drop", "--yes")
    assert not dev.query("SELECT 1 FROM information_schema.schemata WHERE schema_name LIKE 'ann%'")


@pytest.mark.slow
def test_expire_removes_idle_environments_of_its_target_and_needs_no_prefix(shop):
    shop.project.model("orders", "select 1 as id", "table")
    if shop.dev.type == "duckdb":
        path = shop.dev.path.with_name("dev_{{ env_var('USER_PREFIX', 'none') }}.duckdb")
        shop.project.targets["userdev"]["path"] = str(path)
        shop.dev.path = shop.dev.path.with_name("dev_old.duckdb")
    for prefix in ("old", "new"):
        os.environ["USER_PREFIX"] = prefix
        shop.dbt("run")
    shop.dev.execute(
        "UPDATE old_groundwork.groundwork_environment "
        """SET entry = replace(entry, '"used": "20', '"used": "19')"""
    )
    del os.environ["USER_PREFIX"]
    expire = "expire", "--older-than", "7d"
    assert "treated as production" in shop.env(*expire, "--target", "prod", "--yes", check=False).output
    assert "old_analytics.orders" in shop.env(*expire, "--dry-run").output
    assert not shop.env(*expire, check=False).success  # nobody answers
    other = {"type": "postgres"} if shop.dev.type == "duckdb" else {"type": "duckdb", "path": "other.duckdb"}
    shop.project.targets |= {"other_prod": other, "other_dev": other}
    settings = yaml.safe_load((shop.project.root / "groundwork.yml").read_text())
    settings["environments"]["other_dev"] = {"clone_from": "other_prod", "schema_prefix": "other_"}
    shop.project.write("groundwork.yml", yaml.safe_dump(settings))
    assert {row["prefix"] for row in shop.report("list")} == {"old_", "new_"}
    shop.env(*expire, "--yes")
    assert [row["prefix"] for row in shop.report("list")] == ["new_"]
    assert not shop.dev.relation_type("old_analytics", "orders")


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["postgres"], indirect=True)
def test_grants_cover_models_and_sources_and_selections_are_dbts(shop):
    shop.project.source("raw", "events")
    for name in ("a", "b", "c"):
        shop.project.model(name, "{{ config(schema='marts') }} select 1 as id", "table")
    printed = shop.env("grants").output
    assert all(f'IN SCHEMA "{name}" TO "developer"' in printed for name in ("raw", "analytics_marts"))
    assert "ann_" not in printed
    assert set(shop.clone("--dry-run", "--select", "a", "path:models/b.sql")) == {"a", "b"}
    assert "matches no model" in shop.env("clone", "--select", "nope", check=False).output
    assert "Traceback" not in shop.env("clone", "--select", "nope:x", check=False).output


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["postgres"], indirect=True)
def test_a_killed_refresh_leaves_the_old_copy_and_the_next_completes_it(shop):
    shop.project.model("orders", "select 1 as id", "table")
    shop.prod.execute("CREATE SCHEMA analytics; CREATE TABLE analytics.orders AS SELECT 1 AS id")
    shop.clone()
    shop.prod.execute("UPDATE analytics.orders SET id = 2")
    reader = type(shop.prod)(shop.prod.server)
    with reader.transaction():
        reader.query("SELECT * FROM ann_analytics.orders")  # holds up the swap
        with shop.project.start("groundwork", "env", "clone") as process:
            while not shop.prod.query("SELECT 1 FROM pg_locks WHERE NOT granted"):
                assert process.poll() is None, process.stdout.read()
                time.sleep(0.05)
            process.kill()
    reader.release()
    while shop.prod.query("SELECT 1 FROM pg_locks WHERE locktype = 'advisory'"):
        time.sleep(0.05)
    assert shop.dev.query("SELECT * FROM ann_analytics.orders") == [(1,)]
    assert shop.clone() == {"orders": "copy"}
    assert shop.dev.query("SELECT * FROM ann_analytics.orders") == [(2,)]
    assert not shop.dev.query("SELECT 1 FROM information_schema.schemata WHERE schema_name LIKE 'ann_gw%'")


@pytest.mark.parametrize("engine", ["postgres"], indirect=True)
@pytest.mark.slow
def test_another_login_is_refused_a_prefix_until_it_adopts_it(shop):
    shop.project.model("m", "select 1 as n", "table")
    shop.dbt("run")
    shop.project.model("m", "select 2 as n", "table")
    shop.prod.execute("CREATE ROLE gw_bob LOGIN SUPERUSER")
    try:
        shop.project.targets["userdev"]["user"] = "gw_bob"
        assert "is postgres's, and your login is gw_bob" in shop.refused("run")
        assert "is postgres's" in shop.env("drop", "--yes", check=False).output
        assert shop.prod.query("SELECT n FROM ann_analytics.m") == [(1,)]
        shop.clone("--adopt")
        shop.dbt("run")
        assert shop.prod.query("SELECT n FROM ann_analytics.m") == [(2,)]
    finally:
        shop.prod.execute("DROP OWNED BY gw_bob CASCADE; DROP ROLE gw_bob")
