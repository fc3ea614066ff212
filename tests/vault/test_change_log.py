"""`cdc_sat` on a real scd4 model, fed with captured events."""

from itertools import groupby
from random import Random

import pytest

from tests.cdc.events import event
from tests.cdc.support import MODELS, Landing, capture, expected, pieces
from tests.support.direct import DirectProject
from tests.support.projects import RunFailed
from tests.vault.vaults import REAL, call, failures, moment


def set_up(project, name, payload, **arguments):
    landing = Landing(project)
    landing.history("scd4", fields=MODELS[name]["fields"], **arguments)
    keys = {"parent_hashkey": "hk", "business_keys": "id"}
    satellite = call("groundwork.cdc_sat", source_model="scd4", src_payload=payload, **keys)
    project.model("sat", satellite)
    project.model("whole", satellite, "table")
    project.model("v1", call("sat_v1", sat_v0="sat", hashkey="hk", add_is_current_flag=True), "view")
    return landing


def versions(project, model):
    """Each key's hashdiffs in order, each with its first time."""
    rows = sorted(project.rows(model, "hk, CAST(ldts AS TIMESTAMP), edwsequence, hashdiff", REAL))
    return [(*same, next(run)[1]) for same, run in groupby(rows, lambda row: (row[0], row[3]))]


def assert_is_right(project, name, field):
    assert versions(project, "sat") == versions(project, "whole")
    current = project.rows("v1", field, f"{REAL} AND is_current AND NOT is_deleted")
    assert sorted(current, key=repr) == sorted(((row[field],) for row in expected(name)), key=repr)


def test_the_changes_of_one_transaction_are_in_commit_order_when_they_land_backwards(project):
    landing = set_up(project, "basic", ["name", "balance"], with_sequence=True, aliases={"op": "kind"})
    records = capture("basic")
    landing.load(records[1::2][::-1])
    landing.load(records[::2][::-1])
    assert project.rows("sat", "edwsequence", f"{REAL} AND edwsequence > 1")
    assert_is_right(project, "basic", "name")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "payload"),
    [
        ("interleaved_resnapshot", ["name", "balance"]),
        ("truncate", ["name", "balance"]),
        ("pk_change_toast", ["body", "rev"]),
        ("toast", ["body", "meta", "blob", "tags"]),
    ],
)
def test_shuffled_pieces_give_the_satellite_of_one_build(project, name, payload):
    landing, random = set_up(project, name, payload, with_sequence=True), Random(name)
    records = capture(name)
    for piece in pieces(random.sample(records, len(records)), random):
        landing.load(piece)
    assert_is_right(project, name, payload[0])


def test_a_log_with_no_order_is_refused_until_it_has_one(project):
    landing = set_up(project, "basic", ["name"])
    with pytest.raises(RunFailed, match="Add with_sequence=true"):
        landing.load(capture("basic"))
    landing.history("scd4", fields=MODELS["basic"]["fields"], with_sequence=True)
    project.run()
    assert_is_right(project, "basic", "name")


def test_history_that_the_log_gave_up_stays(project):
    landing = set_up(project, "basic", ["name", "balance"], with_sequence=True)
    landing.load(capture("basic"))
    before = versions(project, "sat")
    project.engine.execute("DELETE FROM raw.events WHERE rolling_row_id <= 3")
    project.vars["groundwork.discard_history"] = ["scd4"]
    project.run("scd4", full_refresh=True)
    project.run()
    assert versions(project, "sat") == before != versions(project, "whole")


def test_two_live_keys_with_one_hash_stop_the_model(project):
    landing = Landing(project)
    landing.history("scd4", pk_fields=["code"], fields=["name"], with_sequence=True)
    columns = {"parent_hashkey": "hk", "business_keys": "code", "src_payload": "name"}
    project.model("sat", call("groundwork.cdc_sat", source_model="scd4", **columns))
    in_turn = [("c", "ab"), ("d", "ab"), ("c", "AB")]
    landing.load([event(op, {"code": code, "name": code}, n) for n, (op, code) in enumerate(in_turn)])
    with pytest.raises(RunFailed, match=r"(?s)live at once.*ab .*AB.*hashkey_input_case_sensitive"):
        landing.load([event("c", {"code": "ab ", "name": "third"}, 3)])
    assert project.rows("sat", "name", REAL) == [("AB",), ("ab",), (None,)]


def test_the_check_recomputes_the_hashdiffs(engine):
    project = DirectProject(engine)
    project.source("raw", "log", "id BIGINT, seen TIMESTAMP, n BIGINT, made TIMESTAMP, op VARCHAR")
    rows = [(1, moment(7), n, moment(n), op) for n, op in enumerate("cdc")]
    project.engine.insert("raw.log", rows)
    project.model("log", "SELECT * FROM {{ source('raw', 'log') }}", "view")
    columns = {
        "business_keys": "id",
        "src_payload": "seen",
        "sequence": "n",
        "changed_at": "made",
        "op": "op",
    }
    project.model("sat", call("groundwork.cdc_sat", source_model="log", parent_hashkey="hk", **columns))
    project.run()
    assert failures(project, "failed") == set()
    project.engine.execute("UPDATE analytics.sat SET is_deleted = FALSE")
    assert failures(project, "failed") == {("sat", "hashdiff recomputes")}
