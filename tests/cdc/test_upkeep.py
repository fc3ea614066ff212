"""Adopting a table, changing a model, and refreshing it."""

import random
from datetime import datetime
from decimal import Decimal

import pytest

from tests.cdc.events import event, inserts
from tests.cdc.simulation import Database
from tests.cdc.support import Landing, typed
from tests.cdc.test_generated import assert_matches, models
from tests.support.projects import RunFailed


def test_a_table_that_debezium_stg_built_keeps_the_rows_whose_events_are_gone(project):
    landing = Landing(project)
    project.engine.execute("CREATE SCHEMA IF NOT EXISTS analytics")
    project.engine.execute(
        "CREATE TABLE analytics.state (id BIGINT, body TEXT, born TIMESTAMP, is_deleted BOOLEAN, "
        "delete_at TIMESTAMP, snowpipe_loaded_at TIMESTAMP, rolling_row_id BIGINT)"
    )
    then = datetime(2023, 1, 1)
    stored = [
        (key, f"body {key}", then, key == 2, then if key == 2 else None, then, -key) for key in (1, 2, 3)
    ]
    project.engine.insert("analytics.state", stored)
    landing.state(fields=["body", {"born": {"is_date": True}}])
    landing.load([event("u", {"id": 3, "body": "__debezium_unavailable_value", "born": 0}, 1)])
    assert project.rows("state", "id, body, born, is_deleted, deleted_at") == [
        (1, "body 1", then, False, None),
        (2, "body 2", then, True, then),
        (3, "body 3", datetime(1970, 1, 1), False, None),
    ]


@pytest.mark.slow
@pytest.mark.parametrize("purged", [True, False])
def test_tables_with_no_journal_carry_on(project, purged):
    database = Database(random.Random(3))
    database.redeliver = database.update
    landing = Landing(project)
    models(landing)
    landing.load(database.run(60).records)
    for name in ("state", "scd2", "scd4"):
        for role in ("journal_v1", "cuts_v1", "ledger"):
            project.engine.execute(f"DROP TABLE analytics.{name}__gw_{role}")
    if purged:
        landing.purge()
    database.records.clear()
    landing.load(database.run(60).records)
    assert_matches(project, database)


def test_fields_are_added_and_widened_without_a_refresh(project):
    landing = Landing(project)
    landing.state(pk_fields=typed(id="int"), fields=typed(qty="int", price="numeric(8,2)"))
    landing.load(inserts({"qty": 1, "price": "1.25", "colour": "red"}))
    landing.purge()
    landing.load([event("c", {"id": 2, "qty": 2, "price": "2.50", "colour": "blue"}, 2)])
    landing.state(
        pk_fields=typed(id="bigint"), fields=typed(qty="bigint", price="numeric(16,4)", colour="text")
    )
    landing.load([event("c", {"id": 2**40, "qty": 2**40, "price": "0.0001", "colour": None}, 3)])
    assert project.rows("state", "id, qty, price, colour") == [
        (1, 1, Decimal("1.25"), None),
        (2, 2, Decimal("2.5"), "blue"),
        (2**40, 2**40, Decimal("0.0001"), None),
    ]


@pytest.mark.slow
def test_a_column_of_another_kind_is_refilled_once_it_is_dropped(project):
    landing = Landing(project)
    landing.state(fields=["price"])
    landing.load(inserts({"price": "BNI="}))
    landing.purge()
    landing.state(fields=typed(price="numeric(8,2)"))
    with pytest.raises(RunFailed, match="drop the column"):
        project.run()
    project.engine.execute("ALTER TABLE analytics.state DROP COLUMN price")
    project.run()
    assert project.rows("state", "price") == [(Decimal("12.34"),)]
    landing.state(pk_fields=["price"], fields=[])
    with pytest.raises(RunFailed, match="built with other 'pk_fields'"):
        project.run()


@pytest.mark.parametrize("purged", [True, False])
def test_a_dropped_table_is_built_again_from_its_journal(project, purged):
    landing = Landing(project)
    landing.history("scd4", fields=["name"])
    landing.load(inserts({"name": "Ada", "city": "Oslo"}, {"name": "Bo", "city": "Rome"}))
    project.engine.execute(f"DELETE FROM raw.events WHERE {purged} AND rolling_row_id = 1")
    project.engine.execute("DROP TABLE analytics.scd4")
    landing.history("scd4", fields=["name", "city"])
    landing.load([event("d", {"id": 1}, 3)])
    landing.load([event("d", {"id": 2}, 4)])
    ada, bo = ("Ada", None if purged else "Oslo"), ("Bo", "Rome")
    assert project.rows("scd4", "name, city, snowflake_op") == [
        (*row, op) for row in (ada, bo) for op in "cd"
    ]


def test_a_dropped_table_with_another_key_needs_consent_to_lose_its_journal(project):
    landing = Landing(project)
    landing.history("scd4", fields=[])
    landing.load(inserts({"name": "Ada"}, {"name": "Bo"}))
    project.engine.execute("DELETE FROM raw.events WHERE rolling_row_id = 1")
    project.engine.execute("DROP TABLE analytics.scd4")
    landing.history("scd4", pk_fields=["name"], fields=[])
    with pytest.raises(RunFailed, match="would lose events that 'events' no longer holds"):
        project.run()
    project.vars["groundwork.discard_history"] = ["scd4"]
    project.run()
    assert project.rows("scd4", "name") == [("Bo",)]


def test_a_full_refresh_does_not_destroy_what_was_purged(project):
    landing = Landing(project)
    landing.history("scd4", fields=["name"])
    landing.load(inserts({"name": "Ada"}, {"name": "Bo"}))
    project.run(full_refresh=True)
    project.engine.execute("DELETE FROM raw.events WHERE rolling_row_id = 1")
    with pytest.raises(RunFailed, match="would lose events that 'events' no longer holds"):
        project.run(full_refresh=True)
    assert project.rows("scd4", "name") == [("Ada",), ("Bo",)]
    project.vars["groundwork.discard_history"] = ["another"]
    with pytest.raises(RunFailed, match=r"discard_history: \[scd4\]"):
        project.run(full_refresh=True)
    project.vars["groundwork.discard_history"] = ["scd4"]
    project.run(full_refresh=True)
    assert project.rows("scd4", "name") == [("Bo",)]
