"""However Iterable's rows are split over runs, the models equal those of a full refresh."""

import random
from datetime import datetime

import pytest

from tests.connectors.support import DUCKDB_ONLY, POSTGRES_ONLY, day
from tests.support.projects import RunFailed

INCREMENTAL = ["iterable__events", "iterable__user_campaign"]
TOTALS = ["iterable__campaigns", "iterable__users"]
FIRST, TENTH = day(1), day(10)


def event(id_, user="u1", campaign=1, name="emailSend", at=TENTH, synced=TENTH, **more):
    return {
        "_fivetran_id": id_,
        "_fivetran_user_id": user,
        "campaign_id": campaign,
        "event_name": name,
        "created_at": at,
        "message_type_id": 5,
        "email": user and f"{user}@example.com",
        "_fivetran_synced": synced,
        **more,
    }


def extension(id_, experiment, user="u1", synced=TENTH):
    return {
        "_fivetran_id": id_,
        "_fivetran_user_id": user,
        "experiment_id": experiment,
        "_fivetran_synced": synced,
    }


def user(id_, first, at=FIRST):
    return {
        "_fivetran_id": id_,
        "first_name": first,
        "last_name": "Moss",
        "user_id": id_ * 2,
        "updated_at": at,
    }


@pytest.fixture
def started(iterable):
    iterable.add("campaign_history", {"id": 1, "name": "Spring", "template_id": 7, "updated_at": day(1)})
    iterable.add("template_history", {"id": 7, "name": "Plain", "updated_at": day(1)})
    iterable.add("channel", {"id": 3, "name": "Mail", "_fivetran_deleted": False})
    iterable.add("message_type", {"id": 5, "name": "News", "channel_id": 3})
    iterable.add("user_history", user("u1", "Ada"))
    iterable.add("event", event("a"), event("b", "u2"), event("c", campaign=None), event("d", campaign=2))
    iterable.add("event_extension", extension("c", None), experiment_id="TEXT")
    return iterable


def _run(iterable, **options):
    iterable.run("iterable__user_campaign", **options)


def _equals_a_full_refresh(iterable):
    # Where totals are kept, the models that read them depend on earlier runs too.
    totals = TOTALS if iterable.engine.warehouse.reads_whole_rows else []
    if totals:
        iterable.run(*totals)
    found = iterable.snapshot([*INCREMENTAL, *totals])
    iterable.run("iterable__user_campaign", *totals, full_refresh=True)
    assert found == iterable.snapshot([*INCREMENTAL, *totals])


def test_late_and_future_rows_and_changed_lookups(started):
    started.add("event", event("future", at=datetime(2099, 1, 1), synced=datetime(2099, 1, 1)))
    _run(started)
    started.add("event", event("late", at=datetime(2019, 1, 1), synced=day(2)), event("next", synced=day(11)))
    started.add(
        "event", event("undated", synced=None), event(None, None, synced=day(11)), event("a", at=day(12))
    )
    started.add("event_extension", extension("b", "x1", "u2", synced=day(3)))
    started.add("user_history", user("u2", "Late"), user("u1", "Adele", day(2)))
    started.add("campaign_history", {"id": 1, "name": "Summer", "template_id": 8, "updated_at": day(2)})
    started.add("campaign_history", {"id": 2, "name": "Late", "template_id": 7, "updated_at": day(2)})
    started.add("template_history", {"id": 8, "name": "Fancy", "updated_at": day(2)})
    started.engine.execute("UPDATE iterable.channel SET _fivetran_deleted = TRUE")
    _run(started)
    assert len(started.rows("iterable__events")) == 10
    columns = "campaign_name, template_name, user_full_name, experiment_id, channel_name"
    assert started.rows("iterable__events", columns, "event_id = 'b'") == [
        ("Summer", "Fancy", "Late Moss", "x1", None)
    ]
    columns = "campaign_name, experiment_id, total_emailsend"
    assert started.rows("iterable__user_campaign", columns, "unique_user_key = 'u2'") == [("Summer", "x1", 1)]
    _equals_a_full_refresh(started)


def test_a_changed_template_alone_is_followed_and_a_rerun_changes_nothing(started):
    _run(started)
    started.add("template_history", {"id": 7, "name": "Bold", "updated_at": day(2)})
    _run(started)
    _run(started)
    assert started.rows("iterable__events", "template_name", "campaign_id = '1'") == [("Bold",)] * 2
    assert started.rows("iterable__user_campaign", "template_name", "campaign_id = '1'") == [("Bold",)] * 2


def test_an_event_that_moves_to_another_campaign_is_counted_once(started):
    _run(started)
    started.engine.execute(
        "UPDATE iterable.event SET campaign_id = 9, _fivetran_synced = '2024-01-11' WHERE _fivetran_id = 'b'"
    )
    _run(started)
    assert started.rows("iterable__user_campaign", "campaign_id", "unique_user_key = 'u2'") == [("9",)]
    _equals_a_full_refresh(started)


@DUCKDB_ONLY
def test_purged_events_stay_and_erased_ones_go(started):
    _run(started)
    started.engine.execute("DELETE FROM iterable.event WHERE _fivetran_id IN ('a', 'b')")
    started.engine.execute(f"DELETE FROM {started.project.table('iterable__events')} WHERE event_id = 'b'")
    started.add("campaign_history", {"id": 1, "name": "Summer", "updated_at": day(2)})
    _run(started)
    assert started.rows("iterable__events", "event_id, campaign_name", "campaign_id = '1'") == [
        ("a", "Summer")
    ]
    assert started.rows("iterable__user_campaign", "DISTINCT unique_user_key") == [("u1",)]


def test_erasing_a_whole_sync_is_followed_with_nothing_new(started):
    started.add("event", event("alone", "u9", synced=day(3)))
    _run(started)
    for table in ("iterable.event", started.project.table("iterable__events")):
        started.engine.execute(f"DELETE FROM {table} WHERE _fivetran_user_id = 'u9'")
    _run(started)
    assert started.rows("iterable__user_campaign", "DISTINCT unique_user_key") == [("u1",), ("u2",)]
    _equals_a_full_refresh(started)


@POSTGRES_ONLY
def test_a_batch_rewrites_only_the_rows_and_totals_that_it_touches(started):
    def writers(role):
        where = "unique_user_key = 'u1'"
        return started.rows(f"iterable__user_campaign{role}", "CAST(xmin AS TEXT)", where)

    _run(started)
    first = writers(""), writers("__gw_by_user")
    for number in (11, 12):
        started.add("event", event(f"on {number}", "u2", synced=day(number)))
        _run(started)
    assert (writers(""), writers("__gw_by_user")) == first
    _equals_a_full_refresh(started)


@POSTGRES_ONLY
def test_kept_totals_are_read_only_while_they_account_for_every_row(started):
    def sends():
        started.project.run(*TOTALS)
        return [started.rows(model, "SUM(total_emailsend)")[0][0] for model in TOTALS]

    started.run(*TOTALS)
    engine, table = started.engine, started.project.table
    kept = [table(f"iterable__user_campaign__gw_{role}") for role in ("by_campaign", "by_user")]
    for one in kept:
        engine.execute(f"UPDATE {one} SET total_emailsend = 50")
    assert sends() == [50, 50]
    engine.execute(f"DELETE FROM {table('iterable__user_campaign')} WHERE campaign_id = '2'")
    assert sends() == [2, 2]
    engine.execute(f"DROP TABLE {', '.join(kept)}")
    assert sends() == [2, 2]
    _run(started)
    assert sends() == [2, 3]


@pytest.mark.parametrize("release", ["1.4.1", "0.9.0"])
def test_tables_that_the_peer_built_are_put_right(started, release):
    started.vars["iterable_source_relation_in_keys"] = release == "1.4.1"
    _run(started)
    right, engine = started.snapshot(INCREMENTAL), started.engine
    engine.execute("DELETE FROM iterable.event WHERE _fivetran_id = 'd'")
    for model in INCREMENTAL:
        table = started.project.table(model)
        for role in ("ledger", "users", "campaigns", "channels", "counts"):
            engine.execute(f"DROP TABLE IF EXISTS {started.project.table(f'{model}__gw_{role}')}")
        engine.execute(f"INSERT INTO {table} SELECT * FROM {table} WHERE campaign_id = '1'")
        engine.execute(f"UPDATE {table} SET campaign_name = 'Stale' WHERE campaign_id IS NOT NULL")
        if release == "0.9.0":
            engine.execute(f"ALTER TABLE {table} DROP COLUMN source_relation")
    _run(started)
    assert started.snapshot(INCREMENTAL) == right


def test_a_new_metric_or_passthrough_column_needs_no_full_refresh(started):
    started.add("event_extension", {**extension("a", None), "sound": "ping"})
    started.add("event", event("p", name="purchase"))
    started.vars["iterable__event_metrics"] = ["emailSend"]
    _run(started)
    started.vars["iterable__event_metrics"].append("purchase")
    started.vars["iterable_event_extension_pass_through_columns"] = ["sound"]
    _run(started)
    assert started.rows("iterable__events", "sound", "event_id = 'a'") == [("ping",)]
    _equals_a_full_refresh(started)


@pytest.mark.parametrize("change", ["recipe", "schema"])
@DUCKDB_ONLY
def test_changed_keys_stop_the_run_rather_than_double_the_events(started, change):
    _run(started)
    if change == "recipe":
        started.vars["iterable_source_relation_in_keys"] = False
    else:
        started.add("user_history", user("u1", "Ada"), schema="moved")
        started.add("event", event("a"), schema="moved")
        started.add("campaign_history", schema="moved", id="BIGINT")
        started.vars["iterable_sources"] = [{"schema": "moved"}]
    with pytest.raises(RunFailed, match=r"(?s)stored under another unique_event_id.*--full-refresh"):
        _run(started)
    assert len(started.rows("iterable__events")) == 4


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 5))])
def test_any_split_of_random_rows(started, seed):
    pick = random.Random(seed).choice
    users, days = ["u1", "u2", "u3", None], [day(number, hour) for number in range(1, 9) for hour in (0, 5)]
    owners = {f"e{number}": pick(users) for number in range(40)}
    rows = []
    for number, (id_, owner) in enumerate(owners.items()):
        what = (
            pick([1, 2, 3, None]),
            pick(["emailSend", "emailOpen", "other"]),
            pick(days),
            pick([*days, None]),
        )
        rows.append(("event", event(id_, owner, *what, email=pick(["a@x", "B@x", None]))))
        if number % 2:
            rows.append(("event_extension", extension(id_, pick(["x", "y", None]), owner, pick(days))))
    for at in days[:6]:
        rows.append(("user_history", user(pick(users[:3]), pick(["Ada", "Bo", None]), at)))
        campaign = {"id": pick([1, 2, 3]), "name": pick("AB"), "template_id": pick([7, 8]), "updated_at": at}
        rows.append(("campaign_history", {**campaign, "recurring_campaign_id": pick([1, 2])}))
    batches = [pick(range(3)) for _ in rows]
    for batch in range(3):
        for (table, row), chosen in zip(rows, batches, strict=True):
            if chosen == batch:
                started.add(table, row)
        _run(started)
    assert len(started.rows("iterable__events")) == 44
    _equals_a_full_refresh(started)
