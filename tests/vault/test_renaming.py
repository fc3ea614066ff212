"""Every entity gives the same rows when each of its columns has an awkward name."""

from types import SimpleNamespace

import pytest

from tests.cdc.events import event
from tests.cdc.support import Landing
from tests.vault.vaults import call, moment

ROLES = (
    *("id", "part", "val", "at", "hk", "hk_part", "hk_link", "hd", "hd_group", "joined", "derived", "absent"),
    *("dimension", "trigger", "ldts", "rsrc", "ledts", "sdts", "stg", "is_active", "is_current_col"),
)
CODE = "'); -- {{ 1 }} %s \\ :x é"


def models(n):
    hashes = {
        n.hk: n.id,
        n.hk_part: n.part,
        n.hk_link: [n.id, n.part],
        n.hd: {"is_hashdiff": True, "columns": [n.val, n.derived, n.absent, n.joined]},
    }
    stage = {"source_model": {"raw": n.table}, "ldts": n.at, "rsrc": f"!{CODE}"}
    joined = {"src_name": "raw", "src_table": n.table, "extract_columns": n.val, "aliases": n.joined}
    joined |= {"this_column_name": [n.id, n.at], "ref_column_name": [n.id, n.at]}
    yield (
        "stg",
        call(
            "stage",
            **stage,
            hashed_columns=hashes,
            derived_columns={n.derived: [n.val, f"!{CODE}"]},
            missing_columns={n.absent: "INTEGER"},
            prejoined_columns=[joined],
        ),
    )
    yield (
        "stg_ma",
        call(
            "stage",
            **stage,
            hashed_columns={n.hk: n.id, n.hd_group: {"is_hashdiff": True, "columns": [n.val]}},
            multi_active_config={"multi_active_key": n.part, "main_hashkey_column": n.hk},
        ),
    )
    many, one = {"source_models": "stg"}, {"source_model": "stg"}
    sat = {"src_hashdiff": n.hd, "src_payload": [n.val, n.derived], **one}
    link = {"link_hashkey": n.hk_link, "foreign_hashkeys": [n.hk, n.hk_part], **many}
    current = {"hashkey": n.hk, "add_is_current_flag": True}
    days = {"snapshot_relation": "days", "snapshot_trigger_column": n.trigger}
    yield "hub", call("hub", hashkey=n.hk, business_keys=n.id, additional_columns=[n.val], **many)
    yield "link", call("link", **link)
    yield "nh_link", call("nh_link", payload=n.val, **link)
    yield "nh_sat", call("nh_sat", parent_hashkey=n.hk_link, src_payload=n.val, **one)
    yield "sat", call("sat_v0", parent_hashkey=n.hk, **sat)
    yield "sat_v1", call("sat_v1", sat_v0="sat", hashdiff=n.hd, **current)
    yield (
        "ma",
        call(
            "ma_sat_v0",
            parent_hashkey=n.hk,
            src_hashdiff=n.hd_group,
            src_ma_key=n.part,
            src_payload=n.val,
            source_model="stg_ma",
        ),
    )
    yield "ma_v1", call("ma_sat_v1", sat_v0="ma", hashdiff=n.hd_group, ma_attribute=n.part, **current)
    yield "eff", call("eff_sat_v0", tracked_hashkey=n.hk_link, source_is_single_batch=False, **one)
    yield "driven", call("groundwork.driving_key_sat", tracked_hashkey=n.hk_link, driving_key=n.hk, **one)
    yield "seen", call("rec_track_sat", tracked_hashkey=n.hk, **many)
    tracked = [{"name": CODE, "hashdiff": n.hd, **one}]
    yield "xts", call("groundwork.extended_tracking_sat", tracked_hashkey=n.hk, satellites=tracked)
    yield "ref_hub", call("ref_hub", ref_keys=n.id, **many)
    yield "ref_sat", call("ref_sat_v0", parent_ref_keys=n.id, **sat)
    yield "ref_v1", call("ref_sat_v1", ref_sat_v0="ref_sat", ref_keys=n.id, hashdiff=n.hd)
    yield "ref_table", call("ref_table", ref_hub="ref_hub", ref_satellites=["ref_v1"], historized="full")
    yield (
        "days_v0",
        call(
            "control_snap_v0", start_date="2024-01-01", end_date="2024-01-02", daily_snapshot_time="07:00:00"
        ),
    )
    yield (
        "days",
        call(
            "control_snap_v1",
            control_snap_v0="days_v0",
            log_logic=[{n.trigger: {"daily": {"forever": True}}}],
        ),
    )
    yield (
        "pit",
        call(
            "pit", tracked_entity="hub", hashkey=n.hk, sat_names=["sat_v1"], dimension_key=n.dimension, **days
        ),
    )
    hop = {"link": "link", "link_hashkey": n.hk_link, "to_hashkey": n.hk_part, "eff_sat": "driven"}
    yield "bridge", call("groundwork.bridge", hub="hub", hashkey=n.hk, walk=[hop], **days)


def built(project, table, spell):
    names = SimpleNamespace(table=table, **{role: spell(role) for role in ROLES})
    for role in ROLES[-7:]:
        project.vars[f"datavault4dbt.{role}_alias"] = spell(role)
    types = {"id": "INTEGER", "part": "INTEGER", "val": "VARCHAR", "at": "TIMESTAMP"}
    columns = ('"{}" {}'.format(spell(role).replace('"', '""'), kind) for role, kind in types.items())
    project.source("raw", table, ", ".join(columns))
    written = dict(models(names))
    for name, text in written.items():
        project.model(
            name, text, "view" if name.startswith("stg") or name.endswith(("v1", "days")) else "incremental"
        )
    for rows in ([(1, 1, CODE, 5), (2, 1, "b", 5)], [(1, 2, "late", 1), (1, 2, "new", 9)]):
        project.engine.insert(f"raw.{table}", [(*row, moment(step)) for *row, step in rows])
        project.run()
    return {name: project.rows(name) for name in written}


def built_from_events(project, table, spell):
    added = ("is_deleted", "deleted_at", "valid_from", "valid_to", "op", "change_sequence", "surrogate_key")
    project.vars.update({f"{role}__alias": spell(role) for role in added})
    key, value, other, hk = map(spell, ("id", "val", "other", "hk"))
    project.engine.execute("DROP SCHEMA IF EXISTS raw CASCADE")
    landing, fields = Landing(project), {"pk_fields": [key], "fields": [value, other]}
    landing.state(**fields)
    landing.history("scd2", tracked_fields=[value], **fields)
    landing.history("scd4", with_sequence=True, **fields)
    satellite = {"parent_hashkey": hk, "business_keys": key, "src_payload": [value, other]}
    project.model("sat", call("groundwork.cdc_sat", source_model="scd4", **satellite))
    for changes in ([("c", 1), ("u", 3)], [("u", 2), ("d", 4)]):
        landing.load([event(op, {key: CODE, value: f"{n}{CODE}", other: None}, n) for op, n in changes])
    return {name: project.rows(name) for name in ("state", "scd2", "scd4", "sat")}


@pytest.mark.slow
@pytest.mark.parametrize("build", [built, built_from_events])
def test_awkward_names_change_no_row(project, build):
    plain = build(project, "plain", lambda role: f"c_{role}")
    assert all(plain.values())
    project.engine.execute(f"DROP SCHEMA {project.engine.schema} CASCADE")
    project.engine.execute(f"CREATE SCHEMA {project.engine.schema}")
    assert build(project, "awkward", lambda role: f'Order "É", l\'{role} %s {{x}}.:y--') == plain
