"""The kinds of vault table that the TPC-H vault lacks, and then a check and a rehash of them.

The source is one complete extract a day. Each time is the one that dbt reports for the model, on one thread,
and nothing gathers statistics between the models. The peer is datavault4dbt, on PostgreSQL.
"""

import json

from benchmarks.bench_vault_shapes import DAY_0, define, numbers, sides_of
from benchmarks.harness import Timing, same_rows, timed, timed_dbt
from tests.vault.vaults import HUB, LINK, SAT, call, stage

DAYS = 10
_HASHES = {
    "hk": "id",
    "hk_part": "part",
    "hk_link": ["id", "part"],
    "hd": {"is_hashdiff": True, "columns": ["val"]},
}
_VIEWS = {
    "stg": stage(hashed_columns=_HASHES),
    "stg_lines": stage(
        hashed_columns={"hk_part": "part", "hd": {"is_hashdiff": True, "columns": ["id", "val"]}},
        multi_active_config={"multi_active_key": "id", "main_hashkey_column": "hk_part"},
    ),
    "sat_v1": call("sat_v1", sat_v0="sat", hashkey="hk", hashdiff="hd"),
    "ref_sat_v1": call("ref_sat_v1", ref_sat_v0="ref_sat", ref_keys="id", hashdiff="hd"),
}
_SNAPSHOTS = {"snapshot_relation": "days", "snapshot_trigger_column": "is_active"}
_SHARED = {
    "hub": call("hub", **HUB),
    "hub_part": call("hub", hashkey="hk_part", business_keys="part", source_models="stg"),
    "link": call("link", **LINK),
    "sat": call("sat_v0", **{**SAT, "src_payload": ["val"]}),
    "nh_link": call("nh_link", **LINK, payload=["val"]),
    "ma_sat": call(
        "ma_sat_v0", parent_hashkey="hk_part", src_hashdiff="hd", src_ma_key="id", src_payload=["val"],
        source_model="stg_lines",
    ),
    "eff_sat": call(
        "eff_sat_v0", source_model="stg", tracked_hashkey="hk_link", source_is_single_batch=False
    ),
    "rec_track_sat": call("rec_track_sat", tracked_hashkey="hk", source_models="stg"),
    "pit": call(
        "pit", tracked_entity="hub", hashkey="hk", sat_names=["sat_v1"], dimension_key="hk_day", **_SNAPSHOTS
    ),
    "ref_hub": call("ref_hub", ref_keys="id", source_models="stg"),
    "ref_sat": call(
        "ref_sat_v0", parent_ref_keys="id", src_hashdiff="hd", src_payload=["val"], source_model="stg"
    ),
    "ref_table": call("ref_table", ref_hub="ref_hub", ref_satellites=["ref_sat_v1"], historized="full"),
}  # fmt: skip
_OURS_ALONE = {
    "driving_key_sat": call(
        "groundwork.driving_key_sat", source_model="stg", tracked_hashkey="hk_link", driving_key="hk"
    ),
    "extended_tracking_sat": call(
        "groundwork.extended_tracking_sat", tracked_hashkey="hk",
        satellites=[{"name": "sat", "source_model": "stg", "hashdiff": "hd"}],
    ),
    "bridge": call(
        "groundwork.bridge", hub="hub", hashkey="hk", **_SNAPSHOTS,
        walk=[{"link": "link", "link_hashkey": "hk_link", "to_hashkey": "hk_part", "eff_sat": "eff_sat"}],
    ),
}  # fmt: skip
_DAYS = """
    SELECT DISTINCT loaded_at + INTERVAL '12 hours' AS sdts, TRUE AS is_active FROM {{ source('raw', 't') }}
"""
_HUBS = [
    {"hub_name": "hub", "hub_hashkey": "hk", "business_keys": ["id"]},
    {"hub_name": "hub_part", "hub_hashkey": "hk_part", "business_keys": ["part"]},
]
_REHASHED = {
    "hubs": [
        {"name": it["hub_name"], "hashkey": it["hub_hashkey"], "business_keys": it["business_keys"]}
        for it in _HUBS
    ],
    "links": [{"name": "link", "link_hashkey": "hk_link", "hub_config": _HUBS}],
    "satellites": [
        {"name": "sat", "hashkey": "hk", "hashdiff": "hd", "payload": ["val"], "parent_entity": "hub"}
    ],
}


def _land(engine, keys, days):
    """Each day, one key in 50 changes its value, one in 100 its part, and one in 100 is left out."""
    for day in days:
        engine.execute(
            f"INSERT INTO raw.t SELECT n, (n + CASE WHEN n % 100 < {day} THEN 1 ELSE 0 END) % {keys // 4}, "
            f"'v' || CASE WHEN n % 50 < {day} THEN n ELSE -n END, {DAY_0} + {day} * INTERVAL '1 day' "
            f"FROM {numbers(1, keys)} WHERE n % 100 <> 99 - {day}"
        )
    engine.execute("ANALYZE raw.t")


def run(bench):
    keys = bench.pick(2000, 50_000, 500_000)
    with sides_of(bench) as sides:
        ours, engine = sides["ours"], sides["ours"].engine
        engine.execute("CREATE TABLE raw.t (id INTEGER, part INTEGER, val VARCHAR, loaded_at TIMESTAMP)")
        define(sides, ["t"], _VIEWS, _SHARED)
        define({"ours": ours}, [], {}, _OURS_ALONE)
        for project in sides.values():
            project.model("days", _DAYS, "table")
        for case, days in {"first load": range(DAYS), "one more day": [DAYS]}.items():
            _land(engine, keys, days)
            for side, project in sides.items():
                timed_dbt(project, "run", "--threads", "1")
                for result in json.loads((project.root / "target/run_results.json").read_text())["results"]:
                    if (name := result["unique_id"].split(".")[-1]) in _SHARED | _OURS_ALONE:
                        bench.record(f"{name}, {case}", side, Timing(result["execution_time"]))
        for name in _SHARED if len(sides) > 1 else ():
            same_rows(engine, f"SELECT * FROM analytics.{name}", f"SELECT * FROM peer.{name}")
        bench.record("vault check", "ours", timed(ours.start("groundwork", "vault", "check")))
        _rehash(bench, ours)


def _rehash(bench, project):
    """The settings are the same, so each new hash must equal the old."""
    arguments = json.dumps({"entity_yaml": _REHASHED})
    operation = "run-operation", "datavault4dbt.rehash_all_rdv_entities", "--args", arguments
    bench.record("rehash of four tables", "ours", timed_dbt(project, *operation))
    for name, key in (("hub", "hk"), ("link", "hk_link"), ("sat", "hk"), ("sat", "hd")):
        same_rows(project.engine, *(f"SELECT {it} FROM analytics.{name}" for it in (key, f"{key}_new")))
