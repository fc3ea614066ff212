"""Cases in which datavault4dbt loses, doubles or misfiles rows, or fails."""

import pytest

from tests.support.projects import RunFailed
from tests.vault.vaults import COLUMNS, HASHES, HUB, LINK, REAL, SAT, call, history, land, set_up, stage

GROUPS = {"multi_active_key": "part", "main_hashkey_column": "hk"}


def load(project, *batches):
    for batch in batches:
        land(project, *batch)
        project.run()


def test_a_late_row_brings_back_the_value_that_followed_it(project):
    set_up(project)
    project.model("sat", call("sat_v0", **SAT, disable_hwm=True))
    load(project, [(0, 1, "A"), (10, 1, "A"), (20, 1, "A")], [(5, 1, "B"), (30, 1, "B")], [])
    assert history(project, "sat", "val") == [(0, "A"), (5, "B"), (10, "A"), (30, "B")]


def test_tables_that_start_empty_still_load(project):
    set_up(project, enable_ghost_records=False)
    project.model("kept", stage(enable_ghost_records=False))
    project.model("hub", call("hub", **HUB))
    project.model("seen", call("rec_track_sat", tracked_hashkey="hk", source_models="stg"))
    project.model("link", call("link", **{**LINK, "source_models": [{"name": "stg", "rsrc_static": "t"}]}))
    project.model(
        "nh",
        call(
            "nh_sat", parent_hashkey="hk", src_payload="val", source_model="stg", source_is_single_batch=True
        ),
    )
    load(project, [], [(5, 1, "A")], [(1, 2, "B")])
    for model in ("kept", "hub", "seen", "link", "nh"):
        assert history(project, model, "rsrc") == [(1, "t"), (5, "t")], model


def test_a_persistent_stage_keeps_each_row_once(project):
    project.source("raw", "t", COLUMNS.format("INTEGER"))
    project.model("kept", stage())
    load(project, [(1, 1, "A"), (1, 1, "A"), (1, 2, None), (9, 3, "C")])
    project.engine.execute("DELETE FROM raw.t WHERE id = 3")
    load(project, [(1, 2, ""), (1, 1, "A")], [])
    assert history(project, "kept", "id, val") == [*[(1, 1, "A")] * 3, (1, 2, ""), (1, 2, None), (9, 3, "C")]
    assert len(project.rows("kept", "1", f"NOT {REAL}")) == 2


@pytest.mark.parametrize("key_type", ["INTEGER", "VARCHAR"])
def test_a_new_source_loads_in_full_and_ties_go_to_the_first(project, key_type):
    set_up(project, key_type)
    project.source("raw", "a", COLUMNS.format(key_type))
    project.model("other", stage("a", hashed_columns={"its": "id"}), "view")
    project.model("hub", call("hub", **HUB))
    land(project, (5, "1", None), (0, "2", None), (0, None, None), table="a")
    load(project, [(5, "1", None), (9, "3", None)])
    project.model("hub", call("hub", **{**HUB, "source_models": {"stg": {}, "other": {"hk_column": "its"}}}))
    for full_refresh in (False, True):
        project.run(full_refresh=full_refresh)
        assert history(project, "hub", "CAST(id AS INTEGER), rsrc") == [(0, 2, "a"), (5, 1, "t"), (9, 3, "t")]
        assert project.rows("hub", "hk, rsrc", f"NOT {REAL}") == [("0" * 32, "SYSTEM"), ("f" * 32, "ERROR")]


def test_spellings_of_one_key_in_several_sources_give_one_row(project):
    set_up(project, "VARCHAR")
    project.source("raw", "a", COLUMNS.format("VARCHAR"))
    project.model("other", stage("a"), "view")
    project.model("hub", call("hub", **{**HUB, "source_models": ["stg", "other"]}))
    land(project, (1, " x", None), (3, "Y", None), (4, "z ", None), table="a")
    load(project, [(2, "x", None), (3, " Y ", None), (5, "z ", None)])
    assert history(project, "hub", "id, rsrc") == [(1, " x", "a"), (3, " Y ", "t"), (4, "z ", "a")]


def test_renames_with_one_source_and_a_record_source_of_another_name(project):
    project.vars["datavault4dbt.rsrc_alias"] = "origin"
    set_up(project)
    project.model(
        "link",
        "{% set it %}\r\n{link_hashkey: k, foreign_hashkeys: f, payload: [p], src_rsrc: VAL, source_models: "
        "{stg: {link_hk: hk_link, fk_columns: [hk], payload: [part]}}}{% endset %}"
        "{{ datavault4dbt.nh_link(it) }}",
    )
    load(project, [(1, 1, "x", 7)])
    assert history(project, "link", "val, p, LENGTH(k), LENGTH(f)") == [(1, "x", 7, 32, 32)]


def test_reference_keys_compare_part_by_part_and_null_is_a_value(project):
    set_up(project, "VARCHAR", enable_ghost_records=False)
    project.model("hub", call("ref_hub", ref_keys=["id", "val"], source_models="stg"))
    project.model(
        "sat", call("ref_sat_v0", parent_ref_keys=["id", "val"], src_payload="part", source_model="stg")
    )
    load(
        project,
        [(1, "a||b", "c", 1), (1, "a", None, 1), (2, "a", None, None), (1, None, None, 1)],
        [(3, "a", "b||c", 1), (3, "a", "", 1), (3, "a", None, None)],
        [(4, "a", None, 2)],
    )
    assert history(project, "hub", "id, val") == [
        (1, "a", None),
        (1, "a||b", "c"),
        (3, "a", ""),
        (3, "a", "b||c"),
    ]
    assert history(project, "sat", "part", "id = 'a' AND val IS NULL") == [(1, 1), (2, None), (4, 2)]


@pytest.mark.parametrize("batches", [1, 2])
def test_tied_rows_stop_the_model_unless_a_sequence_orders_them(project, batches):
    set_up(project)
    project.model("sat", call("sat_v0", **SAT))
    project.model("v1", call("sat_v1", sat_v0="sat", hashkey="hk", add_is_current_flag=True), "view")
    rows = [(1, 1, "A", None, 3), (1, 1, "A", None, 3), (1, 1, "B", None, 2), (1, 1, "A", None, 1)]
    if batches == 2:
        load(project, [(0, 2, "Z", None, 0)])
    with pytest.raises(
        RunFailed, match=r"(?s)different rows with the same hk, ldts.*2024-01-01 00:25.*sequence"
    ):
        load(project, rows)
    project.model("stg", stage(sequence="seq"), "view")
    project.run()
    found = history(project, "v1", "edwsequence, val, is_current", "val <> 'Z'")
    assert found == [(1, 1, "A", False), (1, 2, "B", False), (1, 3, "A", True)]


def test_a_tie_with_a_stored_row_whose_source_is_gone(project):
    set_up(project)
    project.model("sat", call("sat_v0", **SAT))
    load(project, [(1, 1, "A"), (1, 2, "A")])
    project.engine.execute("DELETE FROM raw.t")
    with pytest.raises(RunFailed, match="differ from the stored ones"):
        load(project, [(1, 1, "B")])
    assert history(project, "sat", "val") == [(1, "A"), (1, "A")]


def test_a_group_that_returns_is_kept_and_a_repeated_row_changes_nothing(project):
    set_up(project, multi_active_config=GROUPS)
    project.model("sat", call("ma_sat_v0", **SAT, src_ma_key="part"))
    load(project, [(1, 1, "A", 1)], [(2, 1, "B", 1), (3, 1, "A", 1), (4, 1, "A", 1), (4, 1, "A", 1)])
    assert history(project, "sat", "val") == [(1, "A"), (2, "B"), (3, "A")]


def test_a_new_payload_column_is_added(project):
    set_up(project)
    project.model("sat", call("sat_v0", **SAT))
    load(project, [(1, 1, "A", 5)])
    project.model(
        "stg",
        stage(hashed_columns={**HASHES, "hd": {"is_hashdiff": True, "columns": ["val", "part"]}}),
        "view",
    )
    project.model("sat", call("sat_v0", **{**SAT, "src_payload": ["val", "part"]}))
    load(project, [], [(2, 1, "A", 5), (1, 2, "late", 6)])
    assert history(project, "sat", "val, part") == [(1, "A", None), (1, "late", 6), (2, "A", 5)]


def test_each_row_is_tracked_once_under_the_pattern_that_it_matches(project):
    set_up(project, rsrc="val")
    sources = [{"name": "stg", "rsrc_static": ["a%", "b%"]}]
    project.model("seen", call("rec_track_sat", tracked_hashkey="hk", source_models=sources))
    load(project, [(1, 1, "a1"), (2, 1, "b1"), (3, 1, "c1")])
    assert history(project, "seen", "rsrc, stg") == [(1, "a%", "STG"), (2, "b%", "STG"), (3, "c1", "STG")]


def test_a_single_batch_may_have_several_load_times_and_land_in_halves(project):
    set_up(project)
    project.model(
        "eff",
        call(
            "eff_sat_v0",
            source_model="stg",
            tracked_hashkey="hk",
            source_is_single_batch=True,
            additional_columns="id",
        ),
    )
    load(project, [(1, 1, None), (2, 2, None), (2, 3, None)], [(11, 1, None), (12, 4, None)], [(11, 2, None)])
    opened = [(1, 1, True), (2, 2, True), (2, 3, True)]
    assert history(project, "eff", "id, is_active") == [
        *opened,
        (11, 2, True),
        (11, None, False),
        (12, 4, True),
    ]


def test_a_reference_table_takes_false_for_false_and_mends_late_rows(project):
    project.vars["datavault4dbt.include_business_objects_before_appearance"] = False
    set_up(project, enable_ghost_records=False)
    project.model("hub", call("ref_hub", ref_keys="id", source_models="stg"))
    project.model("sat", call("ref_sat_v0", parent_ref_keys="id", src_payload="val", source_model="stg"))
    project.model("wide", call("ref_table", ref_hub="hub", ref_satellites="sat", historized="full"))
    load(project, [(1, 1, "A"), (9, 2, "X")], [(5, 1, "B")])
    assert history(project, "wide", "id, val") == [(1, 1, "A"), (5, 1, "B"), (9, 1, "B"), (9, 2, "X")]


def test_force_active_counts_beside_log_logic(project):
    project.model(
        "days",
        call(
            "control_snap_v0", start_date="2024-01-01", daily_snapshot_time="00:00:00", end_date="2024-01-09"
        ),
    )
    project.model(
        "active",
        call("control_snap_v1", control_snap_v0="days", log_logic={"weekly": {"forever": True}}),
        "view",
    )
    project.run()
    project.engine.execute("UPDATE analytics.days SET force_active = FALSE WHERE sdts = '2024-01-01'")
    project.run()
    assert project.rows("active", "caption, is_daily", "is_active") == [("Snapshot 2024-01-08", True)]


def test_stage_shapes_that_were_errors(project):
    set_up(
        project,
        sequence="seq",
        include_source_columns=False,
        derived_columns={
            "origin": "!it's",
            "val": {"value": "UPPER(val)", "datatype": "VARCHAR"},
            "id": "id",
        },
        hashed_columns={
            "hk": ["!x", "part"],
            "listed": {"is_hashdiff": True, "columns": ["val", "id"]},
            "rest": {"is_hashdiff": True, "exclude_columns": True, "columns": ["origin"]},
        },
        where="part > 0",
    )
    load(project, [(1, 1, "a", 1, 7), (1, 2, "b", 0, 8)])
    assert history(project, "stg", "edwsequence, origin, val, listed = rest") == [(1, 7, "it's", "A", True)]
    assert project.rows("stg", "edwsequence", f"NOT {REAL}") == [(-2,), (-1,)]
