"""Generated streams, landed in any order, give the simulated source's own state and history."""

import random
from collections import Counter

import pytest

from tests.cdc.events import event
from tests.cdc.simulation import FIELDS, PLACEHOLDER, Database
from tests.cdc.support import Landing, pieces

COLUMNS = "id, stock, price, body"
SOURCES = ("postgresql", "mysql", "postgresql", "sqlserver", "postgresql", "oracle")


def assert_matches(project, database):
    models = {
        "state": ("is_deleted, deleted_at", database.state()),
        "scd4": ("snowflake_valid_from, snowflake_op", database.scd4()),
        "scd2": ("snowflake_valid_from, snowflake_valid_to", database.scd2()),
    }
    for name, (more, wanted) in models.items():
        found, wanted = Counter(project.rows(name, f"{COLUMNS}, {more}")), Counter(wanted)
        assert (name, found - wanted, wanted - found) == (name, {}, {})


def models(landing, **arguments):
    landing.state(fields=FIELDS, **arguments)
    landing.history("scd2", fields=FIELDS, **arguments)
    landing.history("scd4", fields=FIELDS, **arguments)


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 8))])
def test_state_and_history_equal_the_source(project, seed):
    rng, source = random.Random(seed), SOURCES[seed % len(SOURCES)]
    database = Database(rng, source, partitions=3 if seed % 4 < 2 else 1, metadata=seed % 5 != 2).run(120)
    landing = Landing(project)
    models(landing, source_engine=source)
    for piece in pieces(database.records, rng):
        landing.load(piece)
        landing.purge()
    assert_matches(project, database)


@pytest.mark.parametrize("engine", ["duckdb"], indirect=True)
def test_untracked_fields_change_a_version_in_place(project):
    database = Database(random.Random(1)).run(80)
    landing = Landing(project)
    landing.history("scd2", fields=FIELDS, tracked_fields=["stock"])
    landing.load(database.records)
    found = project.rows("scd2", f"{COLUMNS}, snowflake_valid_from, snowflake_valid_to")
    assert Counter(found) == Counter(database.scd2(tracked=slice(1)))
    assert len(found) < len(database.scd2())


def test_a_redelivery_of_every_event_changes_nothing(project):
    """Most keys are spared the full ordering at first. A copy sends each through it."""
    rng, changes = random.Random(3), {}

    def disturbed(number):
        return number + rng.choice([0] * 12 + [-10, -15, 10, 15])

    for key in range(150):
        for number in range(100, 100 + 10 * rng.randint(1, 4), 10):
            row = {"id": key, "body": rng.choice([None, "a", "b", "c"] * 4 + [PLACEHOLDER])}
            when = {"ms": disturbed(number), "sent": disturbed(number), "offset": disturbed(number)}
            op, lsn = rng.choice("cuuudr"), 1000 * key + disturbed(number)
            changes[op == "d", lsn] = op, row, lsn, when  # no two writes of a key share a position
    landing = Landing(project)
    landing.state(fields=["body"])
    landing.history("scd2", fields=["body"])
    landing.history("scd4", fields=["body"], with_sequence=True)

    def held(**changed):
        landing.load([event(op, row, lsn, **when | changed) for op, row, lsn, when in changes.values()])
        return [Counter(project.rows(name, "*")) for name in ("state", "scd2", "scd4")]

    first = held()
    again = held(sent=999, offset=999)
    assert all(len(rows) >= 150 for rows in first)
    assert [(rows - was, was - rows) for rows, was in zip(again, first, strict=True)] == [({}, {})] * 3
