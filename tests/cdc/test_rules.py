"""Order, snapshots and deletes, in the cases that the captures do not hold."""

import json

import pytest

from tests.cdc.comparing import assert_equals_source
from tests.cdc.events import START, event
from tests.cdc.support import CUSTOMERS, Landing, capture, record, typed
from tests.support.projects import RunFailed

NAME = typed(name="text")
LIVE = "NOT is_deleted"


def row(key, name="x"):
    return {"id": key, "name": name}


@pytest.fixture
def landing(project):
    landing = Landing(project)
    landing.state(fields=NAME)
    return landing


def snapshot(keys, lsn, first_offset, **more):
    marks = ["first", *["true"] * (len(keys) - 2), "last"][-len(keys) :]
    return [
        event("r", row(key), lsn, offset=first_offset + place, snapshot=mark, **more)
        for place, (key, mark) in enumerate(zip(keys, marks, strict=True))
    ]


def test_whichever_one_of_clock_log_and_offset_is_wrong_is_outvoted(project, landing):
    landing.history("scd2", fields=NAME)
    landing.load(
        [
            # The clock was set back.
            event("c", row(1, "old"), 100),
            event("u", row(1, "new"), 101, ms=50),
            # The log is not in commit order.
            event("c", row(2, "old"), 110),
            event("u", row(2, "new"), 105, ms=111, offset=111),
            # The topic was recreated.
            event("c", row(3, "old"), 120),
            event("u", row(3, "new"), 121, offset=0, sent=121),
            # A change was logged and committed while the snapshot started, and is not in it.
            event("r", row(4, "old"), 130, snapshot="incremental"),
            event("u", row(4, "new"), 129, offset=131),
            # A new server, with a new log and a new topic.
            event("c", row(5, "old"), 140),
            event("r", row(5, "new"), 7, ms=141, offset=1, sent=141, snapshot="true"),
        ]
    )
    newest = [(key, "new") for key in range(1, 6)]
    assert project.rows("state", "id, name") == newest
    assert project.rows("scd2", "id, name", "snowflake_valid_to IS NULL") == newest
    assert project.rows("scd2", "id", "snowflake_valid_to < snowflake_valid_from") == []


def test_offsets_decide_between_a_snapshot_row_and_a_change_sent_in_its_millisecond(project, landing):
    landing.history("scd2", fields=NAME)
    landing.load(
        [
            event("r", row(1, "old"), 130, offset=1, sent=200, snapshot="incremental"),
            event("u", row(1, "new"), 129, offset=2, sent=200),
        ]
    )
    assert project.rows("state", "name") == [("new",)]
    assert project.rows("scd2", "name", "snowflake_valid_to IS NULL") == [("new",)]


def test_a_snapshot_retires_keys_only_once_it_has_landed_whole(project, landing):
    again = snapshot([1, 2, 3], 50, 4)
    landing.load([*snapshot([1, 2, 3, 4], 10, 0), again[0], again[2]])
    assert project.rows("state", "id", LIVE) == [(1,), (2,), (3,), (4,)]
    landing.purge()
    landing.load([again[1]])
    assert project.rows("state", "id, name, is_deleted")[2:] == [(3, "x", False), (4, "x", True)]


def test_a_snapshot_waits_for_a_partition_that_is_behind(project, landing):
    behind = [event("c", row(key), key, partition=1, offset=key - 1) for key in range(1, 4)]
    ahead = snapshot(range(101, 150), 200, 0, sent=200)
    landing.load([*behind, *ahead, event("u", row(101), 201, offset=49, sent=201)])
    assert project.rows("state", "id", "is_deleted") == []
    late = [
        event("r", row(key), 200, partition=1, offset=2 + key, sent=200, snapshot="true") for key in (1, 2)
    ]
    landing.load(late)
    assert project.rows("state", "id", "is_deleted") == [(3,)]


@pytest.mark.slow
def test_a_snapshot_of_one_row_is_whole_if_the_record_before_it_has_landed(project, landing):
    landing.state("filtered", fields=NAME, retire_missing=False)
    landing.load([*snapshot([1, 2], 10, 0), *snapshot([1], 50, 2)])
    assert project.rows("state", "id", LIVE) == [(1,)]
    assert project.rows("filtered", "id", LIVE) == [(1,), (2,)]


def test_a_deleted_row_keeps_its_last_real_values(project, landing):
    landing.state("previous", fields=NAME, contains_prev_state=True)
    landing.load([event("c", row(1, "real"), 1)])
    landing.purge()
    landing.load([event("d", row(1, ""), 2), event("d", row(2, "before"), 3)])
    assert project.rows("state", "id, name, is_deleted") == [(1, "real", True), (2, None, True)]
    assert project.rows("previous", "id, name, is_deleted") == [(1, "real", True), (2, "before", True)]


def test_a_placeholder_is_null_until_its_value_lands(project):
    landing = Landing(project)
    landing.state(fields=["name"], placeholder="?")
    landing.load([event("u", row(1, "?"), 2)])
    assert project.rows("state", "name") == [(None,)]
    landing.load([event("c", row(1, "large"), 1)])
    assert project.rows("state", "name, rolling_row_id") == [("large", 1)]


def test_a_tombstone_deletes_when_unwrapping_leaves_no_other_sign(project, landing):
    def flat(offset, key, content):
        return record(content, {"partition": 0, "offset": offset, "CreateTime": START + offset, "key": key})

    landing.load([flat(0, {"id": 1}, row(1)), flat(1, {"id": 2}, row(2)), flat(4, {"id": 2}, row(2, "back"))])
    landing.load([flat(2, {"id": 1}, None), flat(3, {"payload": {"id": 2}}, {})])
    assert project.rows("state", "id, name, is_deleted") == [(1, "x", True), (2, "back", False)]
    with pytest.raises(RunFailed, match="tombstones have no JSON key"):
        landing.load([flat(5, "Struct{id=2}", None)])


@pytest.mark.parametrize(
    ("name", "kind"), [("interleaved_restart", "table"), ("interleaved_resnapshot", "view")]
)
def test_text_with_no_metadata_and_null_tombstones_gives_the_same(project, name, kind):
    landing = Landing(project, "TEXT", metadata=False)
    landing.state(fields=CUSTOMERS, materialized=kind)
    records = [
        (None if content == "{}" else json.dumps(json.loads(content), sort_keys=True), None)
        for content, _ in capture(name)
    ]
    landing.load(records[::-1])
    assert_equals_source(project, name)


def test_an_empty_first_load_and_a_rerun_are_ordinary(project, landing):
    project.run()
    landing.load([event("c", row(1), 1)])
    before = project.rows("state")
    landing.load([event("c", row(1), 1)])
    project.run()
    assert project.rows("state") == before
    assert len(before) == 1
