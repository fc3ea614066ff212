"""PITs, bridges and reference tables under the check and a rehash, and a rehash that leaves tables out."""

import pytest

from dbt_groundwork.errors import GroundworkError
from tests.support.direct import DirectProject
from tests.vault.vaults import HUB, LINK, REAL, SAT, call, failures, history, land, operate, set_up, stage

DAYS = "SELECT CAST('2024-01-02' AS TIMESTAMP) AS sdts, TRUE AS is_active"
HUB_ENTRY = {"hub": "hub", "hashkey": "hk", "business_keys": "id", "overwrite_hash_values": True}
SAT_ENTRY = {"satellite": "sat", "hashkey": "hk", "hashdiff": "hd", "payload": "val", "parent_entity": "hub"}


@pytest.fixture
def vault(engine):
    project = DirectProject(engine)
    set_up(project)
    project.model("days", DAYS, "view")
    project.model("hub", call("hub", **HUB))
    project.model("sat", call("sat_v0", **SAT))
    project.model("v1", call("sat_v1", sat_v0="sat", hashkey="hk", hashdiff="hd"), "view")
    pit = {"tracked_entity": "hub", "hashkey": "hk", "sat_names": "v1", "dimension_key": "dk"}
    project.model("pit", call("pit", snapshot_relation="days", pit_type="!daily", **pit))
    land(project, (1, 1, "x", 1), (2, 2, "y", 1), (3, 1, "z", 2))
    return project


def test_the_check_finds_damage_in_a_pit_and_a_bridge(vault):
    vault.model("parts", call("hub", hashkey="hk_part", business_keys="part", source_models="stg"))
    vault.model("link", call("link", **LINK))
    walk = [{"link": "link", "link_hashkey": "hk_link", "to_hashkey": "hk_part", "alias": "reached"}]
    vault.model("br", call("groundwork.bridge", hub="hub", hashkey="hk", walk=walk, snapshot_relation="days"))
    vault.run()
    assert failures(vault) == set()
    for statement in [
        "INSERT INTO analytics.br SELECT * FROM analytics.br LIMIT 1",
        "UPDATE analytics.br SET reached = hk",
        "DELETE FROM analytics.sat WHERE val = 'z'",
        "UPDATE analytics.pit SET dk = hk",
    ]:
        vault.engine.execute(statement)
    assert failures(vault) == {
        ("br", "unique keys"),
        ("br", "no orphans in hk_link, reached"),
        ("pit", "no orphans in hk_v1, ldts_v1"),
        ("pit", "dk recomputes"),
    }


def test_the_check_says_what_it_cannot_recompute(vault):
    hashes = {"hk": "id", "hd": {"is_hashdiff": True, "columns": ["seq"], "exclude_columns": True}}
    vault.model("stg", stage(hashed_columns=hashes), "view")
    satellites = [{"name": "sat", "source_model": "stg", "hashdiff": "hd"}]
    vault.model("xts", call("groundwork.extended_tracking_sat", tracked_hashkey="hk", satellites=satellites))
    vault.run()
    unknown = {("sat", "hd covers the payload"), ("sat", "hd recomputes"), ("xts", "hashdiff recomputes")}
    assert failures(vault, "skipped") == unknown


def test_a_rehash_in_steps_keeps_what_the_next_step_needs_and_the_pit_follows(vault):
    vault.run()
    before, vault.vars = len(vault.rows("pit")), {"datavault4dbt.hash": "SHA256"}
    with pytest.raises(GroundworkError, match="hashes id, but business_keys lists rsrc"):
        operate(vault, "rehash_single_hub", **{**HUB_ENTRY, "business_keys": "rsrc"})
    operate(vault, "rehash_single_hub", **HUB_ENTRY)
    assert "could not be rehashed: sat." in vault.said[-1]
    with pytest.raises(GroundworkError, match="still need: sat"):
        operate(vault, "rehash_single_hub", **HUB_ENTRY)
    operate(vault, "rehash_single_satellite", **SAT_ENTRY)
    vault.run("v1")
    operate(vault, "rehash_single_satellite", **SAT_ENTRY, overwrite_hash_values=True)
    operate(vault, "rehash_single_hub", **HUB_ENTRY)
    vault.run()
    assert (len(vault.rows("pit")), failures(vault)) == (before, set())
    assert history(vault, "v1", "val") == [(1, "x"), (2, "y"), (3, "z")]
    assert len(vault.rows("hub")[0]) == 4


def test_a_reference_table_joins_on_the_keys_alone_and_corrects_earlier_moments(engine):
    project, extra = DirectProject(engine), {"additional_columns": "part"}
    set_up(project)
    project.model("hub", call("ref_hub", ref_keys="id", source_models="stg", **extra))
    project.model(
        "sat", call("ref_sat_v0", parent_ref_keys="id", src_payload="val", source_model="stg", **extra)
    )
    project.model("ref", call("ref_table", ref_hub="hub", ref_satellites="sat", historized="full"))
    project.model("latest", call("ref_table", ref_hub="hub", ref_satellites="sat"))
    for rows in ([(1, 1, "a", 1), (3, 2, "x", 1)], [(5, 1, "c", 3)], [(2, 1, "late", 2), (0, 2, "w", 9)]):
        land(project, *rows)
        project.run()
    assert history(project, "ref", "id, part, val", "id > 0") == [
        (0, 2, 9, "w"),
        (1, 1, 1, "a"),
        (1, 2, 9, "w"),
        (2, 1, 1, "late"),
        (2, 2, 9, "w"),
        (3, 1, 1, "late"),
        (3, 2, 9, "x"),
        (5, 1, 1, "c"),
        (5, 2, 9, "x"),
    ]
    assert history(project, "latest", "id, part, val", "id > 0") == [(5, 1, 1, "c"), (5, 2, 9, "x")]
    assert failures(project) == set()
    project.engine.execute(f"DELETE FROM analytics.hub WHERE id = 2 AND {REAL}")
    assert failures(project) == {(name, "no orphans in id") for name in ("sat", "ref", "latest")}


@pytest.mark.parametrize("engine", ["postgres"], indirect=True)
def test_the_search_for_orphans_is_no_loop_over_both_tables(vault, monkeypatch):
    engine = vault.engine
    engine.execute(
        "INSERT INTO raw.t SELECT n, 1, 'v', 1, DATE '2024-01-01' + n % 9 FROM generate_series(5, 5000) AS n"
    )
    vault.model("codes", call("ref_hub", ref_keys="id", source_models="stg"))
    vault.model("names", call("ref_sat_v0", parent_ref_keys="id", src_payload="val", source_model="stg"))
    vault.model("ref", call("ref_table", ref_hub="codes", ref_satellites="names", historized="full"))
    vault.run()
    engine.execute("CREATE INDEX ON analytics.ref (id NULLS FIRST)")  # rows in order tempt it most
    plans, query = [], engine.query

    def explained(sql):
        plans.extend(line for (line,) in (query(f"EXPLAIN {sql}") if "NOT EXISTS" in sql else ()))
        return query(sql)

    monkeypatch.setattr(engine, "query", explained)
    assert failures(vault) == set()
    with engine.transaction():
        engine.execute("SET LOCAL seq_page_cost = 50")  # as if the rows were wide
        assert failures(vault) == set()
    joins = [line for line in plans if "Anti Join" in line]
    assert joins and not any("Nested Loop" in line for line in joins)
