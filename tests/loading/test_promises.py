import random
import sys
from datetime import datetime, timedelta
from functools import partial

import pytest

from dbt_groundwork.errors import WarehouseError
from tests.loading import loads
from tests.loading.loads import EVENTS, every_event, latest_event
from tests.support.direct import DirectProject, _shims
from tests.support.projects import RunFailed

NOON = datetime(2024, 3, 31, 12)


def at(**offset):
    return NOON + timedelta(**offset)


def make(engine, load_time="TIMESTAMP"):
    project = DirectProject(engine)
    project.source("raw", "events", EVENTS.format(load_time))
    project.source("raw", "reads", "model VARCHAR, row_count BIGINT")
    project.model("every", every_event)
    project.model("latest", latest_event)
    return project


@pytest.fixture
def project(engine):
    return make(engine)


def load(project, *rows):
    """Land rows and run. Returns how many source rows `every` read, or None if it read nothing at all."""
    project.engine.insert("raw.events", rows)
    project.engine.execute("DELETE FROM raw.reads")
    project.run()
    return project.engine.scalar("SELECT MAX(row_count) FROM raw.reads WHERE model = 'every'")


def ids(project, model="every"):
    return [found for (found,) in project.rows(model, "id")]


@pytest.mark.parametrize("load_time", ["TIMESTAMP", "TIMESTAMPTZ", "DATE"])
@pytest.mark.parametrize("seed", range(3))
def test_any_split_order_and_purge_gives_the_answers_of_one_full_build(engine, load_time, seed):
    chance = random.Random(f"{seed}{load_time}")
    moments = [at(microseconds=chance.randrange(10**power)) for power in (1, 1, 6, 9, 10, 10, 11, 13)]
    moments += [
        datetime(1, 1, 1, 0, 0, 1),
        datetime(1969, 12, 31, 23, 30),
        datetime(8888, 12, 31, 23, 59, 59),
    ]
    rows = [(number, chance.randrange(6), chance.choice(moments)) for number in range(40)]
    waiting = rows + chance.sample(rows, 8)
    chance.shuffle(waiting)
    project, landed = make(engine, load_time), set()
    while waiting:
        size = chance.choice([0, 1, 1, 3, 12])
        batch, waiting = waiting[:size], waiting[size:]
        load(project, *batch)
        landed.update(row[:2] for row in batch)
        assert project.rows("every", "id, account") == sorted(landed)
        assert dict(project.rows("latest", "account, id")) == {
            account: id_ for id_, account in sorted(landed)
        }
        if chance.random() < 0.4:
            engine.execute(f"DELETE FROM raw.events WHERE id % 3 = {chance.randrange(3)}")


def test_only_new_rows_and_changed_stretches_are_read(project):
    assert load(project, *[(hour, 1, at(hours=hour // 10)) for hour in range(100)]) == 100
    assert load(project) is None
    assert load(project, (100, 1, at(hours=9, microseconds=1))) == 1
    assert load(project, (101, 1, at(hours=2, minutes=5)), (102, 1, at(hours=7))) == 22
    assert load(project) is None
    assert ids(project) == list(range(103))


def test_more_late_hours_than_can_be_listed_all_load(project):
    hours = range(0, 6400, 2)
    load(project, *[(hour, 1, at(hours=hour)) for hour in hours], (9000, 1, at(hours=9000)))
    load(project, *[(hour + 1, 1, at(hours=hour, minutes=1)) for hour in hours])
    assert ids(project) == [*range(6400), 9000]
    assert load(project) is None


def test_a_future_dated_row_does_not_make_every_later_row_late(project):
    load(project, (1, 1, NOON), (2, 1, NOON), (3, 1, datetime(8888, 1, 1)))
    assert load(project, (4, 1, at(seconds=1))) == 2
    assert ids(project) == [1, 2, 3, 4]


def test_a_purge_does_not_hide_a_late_row_of_the_same_load_time(project):
    load(project, (1, 1, NOON), (2, 1, NOON), (3, 1, at(days=1)))
    project.engine.execute("DELETE FROM raw.events WHERE id = 1")
    load(project, (4, 1, NOON))
    assert ids(project) == [1, 2, 3, 4]


@pytest.mark.parametrize(
    "damage",
    [
        "DROP TABLE analytics.every__gw_ledger",
        "DELETE FROM analytics.every",
        "DELETE FROM analytics.every WHERE id = 1",
        "UPDATE analytics.every__gw_ledger SET format_version = 99",
    ],
)
def test_a_ledger_that_no_longer_fits_the_table_is_not_believed(project, damage):
    load(project, (1, 1, NOON), (2, 1, at(days=1)))
    project.engine.execute(damage)
    assert load(project) == 2
    assert ids(project) == [1, 2]
    assert load(project) is None


def test_a_table_restored_to_as_many_older_rows_catches_up(project):
    load(project, (1, 1, NOON))
    load(project, (2, 1, at(days=1)))
    project.engine.execute("UPDATE analytics.latest SET id = 1")
    load(project)
    assert ids(project, "latest") == [2]


@pytest.mark.parametrize("track_counts", ["on", "off"])
def test_the_ledger_has_the_tables_count_with_or_without_statistics(postgres_engine, track_counts):
    postgres = postgres_engine
    postgres.execute(f"SET track_counts = {track_counts}")
    project = make(postgres)
    for count in (1, 2, 3):
        assert load(project, (count, 1, at(days=count))) == 1
        assert postgres.scalar("SELECT row_count FROM analytics.every__gw_ledger WHERE feed = 0") == count


def test_a_changed_definition_reads_everything_again(project):
    load(project, (1, 1, NOON), (2, 1, at(days=1)))
    project.model("every", partial(every_event, signature="edited"))
    assert load(project) == 2
    assert ids(project) == [1, 2]


def test_a_run_that_dies_at_any_statement_is_completed_by_the_next(project, monkeypatch):
    engine = project.engine
    load(project, (0, 1, at(days=1)))
    send = engine._send
    for limit in range(1, 200):
        sent = []

        def dying(sql, parameters, limit=limit, sent=sent):
            sent.append(sql)
            if len(sent) == limit and sql not in ("COMMIT", "ROLLBACK"):
                raise WarehouseError("killed")
            # Committing whatever was done stands for a warehouse without transactions.
            return send("COMMIT" if sql == "ROLLBACK" else sql, parameters)

        engine.insert("raw.events", [(limit, 1, NOON)])
        with monkeypatch.context() as patch:
            patch.setattr(engine, "_send", dying)
            try:
                project.run("every")
            except RunFailed:
                engine.release()
        project.run("every")
        assert ids(project) == list(range(limit + 1))
        if len(sent) < limit:
            break
    assert 10 < limit < 199


@pytest.mark.parametrize("first", [[], [(1, 1, NOON)]])
def test_a_null_load_time_stops_the_model_and_names_the_row(project, first):
    if first:
        load(project, *first)
    with pytest.raises(
        RunFailed, match=r"(?s)'events' has rows whose load time 'loaded_at' is NULL.*77, NULL"
    ):
        load(project, (77, 1, None))


def test_undated_rows_load_where_a_feed_allows_them(project):
    project.models = {"every": (partial(every_event, undated=True), "incremental")}
    load(project, (1, 1, None), (2, 1, NOON))
    assert load(project) is None
    load(project, (3, 1, None))
    assert ids(project) == [1, 2, 3]


def test_a_view_needs_no_steps(project):
    project.model("every", every_event, materialized="view")
    load(project, (1, 1, NOON))
    project.engine.insert("raw.events", [(2, 1, NOON)])
    assert ids(project) == [1, 2]


@pytest.mark.parametrize("engine", ["duckdb"], indirect=True)
def test_a_merge_of_ours_never_skips_the_models_own_sql(project, monkeypatch):
    monkeypatch.setitem(sys.modules, "dbt_groundwork.sample.macros", loads)
    monkeypatch.setitem(_shims("groundwork"), "latest", "sample.latest_event")
    monkeypatch.setattr(type(project.engine.warehouse), "replace_strategy", "merge")
    project.model("latest", "select * from ({{ groundwork.latest() }}) as l where id < 2")
    load(project, (1, 1, NOON))
    with pytest.raises(RunFailed, match="would skip the SQL around it"):
        load(project, (2, 2, at(days=1)))
    assert ids(project, "latest") == [1]
