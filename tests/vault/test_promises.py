"""However rows are split, ordered, repeated and purged, the vault says what one replay of them says."""

import random
from itertools import pairwise

import pytest

from tests.vault.vaults import HASHES, HUB, LINK, SAT, as_of, call, history, land, moment, set_up

STEPS = range(8)
SEEDS = [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 4))]
GROUPED = {**HASHES, "hd": {"is_hashdiff": True, "columns": ["part", "val"]}}


def deliver(project, rng, rows, purge=None):
    """Land the rows in a random order over a few runs, some of them twice."""
    rows = rng.sample(rows, len(rows))
    if rng.random() < 0.5:  # mostly in order, as in life
        rows.sort(key=lambda row: row[0] + rng.gauss(0, 1.5))
    cuts = [0, *sorted(rng.choices(range(len(rows)), k=3)), len(rows)]
    for start, end in pairwise(cuts):
        land(project, *rows[start:end], *rng.sample(rows[:end], min(end, 2)))
        project.run()
        if purge:
            purge(rows[end:])


def purge_some(project, rng):
    """Any rows at all, so groups and extracts are left in part."""
    return lambda _: project.engine.execute(f"DELETE FROM raw.t WHERE (seq * {rng.randrange(1, 99)}) % 7 < 3")


def link_names(project, pairs):
    """The stage's rows may be purged, so keys are told from the link's own additional columns."""
    return {key: (id_, part) for key, id_, part in project.rows(pairs, "hk_link, id, part")}


@pytest.mark.parametrize("seed", SEEDS)
def test_hubs_satellites_and_pits(project, seed):
    rng = random.Random(seed)
    key_type, name = ("VARCHAR", str) if seed % 2 else ("INTEGER", int)
    rows = [
        (step, name(key), rng.choice(["a", "a", "b", None]), key % 2 or None, step * 9 + key)
        for step in STEPS
        for key in range(7)
        if rng.random() < 0.6
    ]
    set_up(project, key_type)
    project.model("hub", call("hub", **HUB))
    project.model("link", call("link", **LINK, additional_columns="id"))
    project.model("sat", call("sat_v0", **SAT, additional_columns="id"))
    project.model(
        "ref", call("ref_sat_v0", parent_ref_keys=["id", "part"], src_payload="val", source_model="stg")
    )
    project.model(
        "seen", call("rec_track_sat", tracked_hashkey="hk", source_models="stg", additional_columns="id")
    )
    project.model(
        "days", " UNION ALL ".join(f"SELECT TIMESTAMP '{moment(it)}' AS sdts" for it in STEPS), "view"
    )
    project.model(
        "pit",
        call(
            "pit",
            tracked_entity="hub",
            hashkey="hk",
            sat_names=["sat"],
            snapshot_relation="days",
            dimension_key="d",
        ),
    )

    def purge(pending):  # a key's rows stay while a late one may still need those that follow it
        for key in {row[1] for row in rows}:
            until = min((row[0] for row in pending if row[1] == key), default=99)
            project.engine.execute(
                f"DELETE FROM raw.t WHERE id = {key!r} AND seq % 3 > 0 AND loaded_at < '{moment(until)}'"
            )

    deliver(project, rng, rows, purge)
    expected = as_of([row[:3] for row in rows], STEPS)
    firsts = sorted((min(row[0] for row in rows if row[1] == key), key) for key in {row[1] for row in rows})
    assert history(project, "hub", "id") == history(project, "link", "id") == firsts
    assert as_of(history(project, "sat", "id, val"), STEPS) == expected
    assert as_of(history(project, "ref", "id, val"), STEPS) == expected
    assert history(project, "seen", "id") == sorted(row[:2] for row in rows)
    pointed = project.engine.query(
        "SELECT p.sdts, s.id, s.val FROM analytics.pit AS p JOIN analytics.sat AS s "
        "ON s.hk = p.hk_sat AND s.ldts = p.ldts_sat WHERE s.rsrc = 't'"
    )
    assert sorted(pointed, key=repr) == sorted(
        ((moment(at), key, *it) for (at, key), it in expected.items()), key=repr
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_multi_active_groups(project, seed):
    rng = random.Random(seed)
    shapes = [[(1, "a")], [(1, "a"), (2, "b")], [(1, "a"), (2, "b")], [(1, "c"), (2, "b"), (None, None)]]
    groups = [(step, key, rng.choice(shapes)) for step in STEPS for key in range(6) if rng.random() < 0.7]
    rows = [(step, key, val, part, rng.randrange(99)) for step, key, shape in groups for part, val in shape]
    set_up(
        project,
        hashed_columns=GROUPED,
        multi_active_config={"multi_active_key": "part", "main_hashkey_column": "hk"},
    )
    project.model("sat", call("ma_sat_v0", **SAT, src_ma_key="part", additional_columns="id"))
    deliver(project, rng, rows, purge_some(project, rng))
    stored = [(at, key, (part, val)) for at, key, part, val in history(project, "sat", "id, part, val")]
    assert as_of(stored, STEPS) == as_of([(at, key, (part, val)) for at, key, val, part, _ in rows], STEPS)


@pytest.mark.parametrize("seed", SEEDS)
def test_effectivity_and_bridges(project, seed):
    rng = random.Random(seed)
    pairs = [(key, part) for key in range(4) for part in range(3)]
    rows = [
        (at, key, "v", part, rng.randrange(99)) for at in STEPS for key, part in pairs if rng.random() < 0.55
    ]
    set_up(project)
    common = {"source_model": "stg", "tracked_hashkey": "hk_link"}
    project.model("hub", call("hub", **HUB))
    project.model("link", call("link", **LINK, additional_columns=["id", "part"]))
    project.model("whole", call("eff_sat_v0", **common, source_is_single_batch=False))
    project.model("driven", call("groundwork.driving_key_sat", **common, driving_key="hk"))
    project.model(
        "days", " UNION ALL ".join(f"SELECT TIMESTAMP '{moment(it)}' AS sdts" for it in STEPS), "view"
    )
    walk = [{"link": "link", "link_hashkey": "hk_link", "to_hashkey": "hk_part", "eff_sat": "driven"}]
    project.model(
        "bridge", call("groundwork.bridge", hub="hub", hashkey="hk", walk=walk, snapshot_relation="days")
    )
    deliver(project, rng, rows, purge_some(project, rng))

    names = link_names(project, "link")
    present = {(at, (key, part)) for at, key, _, part, _ in rows}

    def active(model):
        states = as_of(
            [(at, names[key], flag) for at, key, flag in history(project, model, "hk_link, is_active")], STEPS
        )
        assert all(len(flags) == 1 for flags in states.values())
        return {place for place, flags in states.items() if flags == [True]}

    def replay(applies):
        newest = {
            (at, pair): max((t for t, other in present if t <= at and applies(pair, other)), default=-1)
            for at in STEPS
            for pair in pairs
        }
        return {(at, pair) for (at, pair), extract in newest.items() if (extract, pair) in present}

    driven = replay(lambda pair, other: pair[0] == other[0])
    assert active("whole") == replay(lambda pair, other: True)
    assert active("driven") == driven
    assert sorted(
        (at, names[key]) for at, key in history(project, "bridge", "hk_link", time="sdts")
    ) == sorted(driven)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("before_appearance", [False, True])
def test_reference_tables(project, seed, before_appearance):
    rng = random.Random(seed)
    rows = [(step, key, rng.choice("abc")) for step in STEPS for key in range(5) if rng.random() < 0.4]
    project.vars["datavault4dbt.include_business_objects_before_appearance"] = before_appearance
    set_up(project)
    project.model("hub", call("ref_hub", ref_keys="id", source_models="stg"))
    project.model("sat", call("ref_sat_v0", parent_ref_keys="id", src_payload="val", source_model="stg"))
    for historized in ("full", "latest"):
        text = call("ref_table", ref_hub="hub", ref_satellites="sat", historized=historized)
        project.model(f"grown_{historized}", text)
        project.model(f"whole_{historized}", text, "table")
    deliver(project, rng, rows)
    assert project.rows("grown_full") == project.rows("whole_full") != []
    assert project.rows("grown_latest") == project.rows("whole_latest") != []
