"""Full refreshes, tables that were built otherwise, stages that cannot be trusted, and bad input."""

import hashlib

import pytest

from tests.support.direct import DirectProject
from tests.support.projects import RunFailed
from tests.vault.vaults import HUB, LINK, REAL, SAT, call, failures, history, land, operate, set_up, stage

TABLES = {
    "hub": call("hub", **HUB),
    "link": call("link", **LINK),
    "sat": call("sat_v0", **SAT),
    "eff": call("eff_sat_v0", source_model="stg", tracked_hashkey="hk", source_is_single_batch=False),
}
ROWS = [(1, "a", "x", 1), (2, "b", "y\\\\", 1), (3, "7", "z", 2)]
one_engine = pytest.mark.parametrize("engine", ["duckdb"], indirect=True)


@pytest.fixture
def vault(engine):
    project = DirectProject(engine)
    set_up(project, "VARCHAR")
    project.model("parts", call("hub", hashkey="hk_part", business_keys="part", source_models="stg"))
    for name, text in TABLES.items():
        project.model(name, text)
    land(project, *ROWS)
    project.run()
    return project


def test_a_full_refresh_refuses_to_destroy_history(vault):
    vault.run(full_refresh=True)
    vault.engine.execute("DELETE FROM raw.t WHERE id = 'a'")
    for name in TABLES:
        before = vault.rows(name)
        with pytest.raises(RunFailed, match=rf"(?s)no longer holds.*00:25.*discard_history: \[{name}\]"):
            vault.run(name, full_refresh=True)
        assert vault.rows(name) == before
    vault.vars["groundwork.discard_history"] = ["hub"]
    vault.run("hub", full_refresh=True)
    assert history(vault, "hub", "id") == [(2, "b"), (3, "7")]


def test_a_table_without_a_ledger_is_continued(vault):
    before = {name: vault.rows(name) for name in TABLES}
    for name in TABLES:
        vault.engine.execute(f"DROP TABLE analytics.{name}__gw_ledger")
    vault.run()
    assert {name: vault.rows(name) for name in TABLES} == before


def test_other_hash_settings_stop_the_load_and_the_right_ones_are_named(vault):
    usual, own = dict(vault.vars), vault.engine.warehouse.hash_variant
    abroad = "snowflake" if own == "postgres" else "postgres"
    for var, value, tables, named in [
        ("datavault4dbt.hashkey_input_case_sensitive", True, TABLES, "hashkey_input_case_sensitive: false"),
        (
            "datavault4dbt.hashdiff_input_case_sensitive",
            False,
            ["sat"],
            "hashdiff_input_case_sensitive: true",
        ),
        ("groundwork.hash_recipe", f"datavault4dbt-2-{abroad}", ["sat"], f"datavault4dbt-2-{own}"),
        ("datavault4dbt.hash", "SHA256", ["hub"], "datavault4dbt.hash: MD5"),
        ("datavault4dbt.hash_datatype", "BINARY", ["hub"], "Set datavault4dbt.hash_datatype"),
        ("datavault4dbt.concat_string", ";", ["link"], "none of the usual"),
    ]:
        vault.vars = {**usual, var: value}
        for name in tables:
            with pytest.raises(RunFailed, match=f"(?s){named}.*rehash"):
                vault.run("stg", name)


@pytest.mark.parametrize("settings", [{"hashkey_input_case_sensitive": True}, {"hash_datatype": "BINARY"}])
def test_a_rehashed_vault_carries_on_under_the_new_settings(vault, settings):
    del vault.models["eff"], vault.noted["eff"]
    vault.vars = {
        "datavault4dbt.hash": "SHA256",
        **{f"datavault4dbt.{key}": it for key, it in settings.items()},
    }
    hubs = [{"hub_name": "hub", "hub_hashkey": "hk", "business_keys": "id"}]
    hubs += [{"hub_name": "parts", "hub_hashkey": "hk_part", "business_keys": "part"}]
    keep = {"overwrite_hash_values": True, "drop_old_values": False}
    operate(vault, "rehash_single_hub", hub="hub", hashkey="hk", business_keys="id", **keep)
    with pytest.raises(Exception, match="Rehash 'parts' before"):
        operate(
            vault, "rehash_single_nh_satellite", nh_satellite="link", hashkey="hk_part", parent_entity="parts"
        )
    entities = {
        "config": {"overwrite_hash_values": True},
        "hubs": [{"name": "parts", "hashkey": "hk_part", "business_keys": "part"}],
        "links": [{"name": "link", "link_hashkey": "hk_link", "hub_config": hubs}],
        "satellites": [
            {"name": "sat", "hashkey": "hk", "hashdiff": "hd", "payload": "val", "parent_entity": "hub"}
        ],
    }
    operate(vault, "rehash_all_rdv_entities", entity_yaml=entities)
    land(vault, (9, "a", "x", 1))
    vault.run()
    assert [len(vault.rows(name)) for name in ("hub", "link", "sat")] == [5, 5, 5]
    assert failures(vault) == set()


def test_the_check_finds_each_kind_of_damage(vault):
    assert failures(vault) == set()
    for statement in [
        "INSERT INTO analytics.hub SELECT * FROM analytics.hub WHERE id = 'a'",
        "UPDATE analytics.hub SET id = 'c' WHERE id = 'b'",
        "DELETE FROM analytics.parts WHERE part = 2",
        "UPDATE analytics.sat SET val = 'edited' WHERE val = 'x'",
    ]:
        vault.engine.execute(statement)
    vault.model("sat", call("sat_v0", **{**SAT, "src_payload": ["val", "seq"]}))
    vault.run("stg")
    assert failures(vault) == {
        ("hub", "unique keys"),
        ("hub", "hk recomputes"),
        ("link", "hk_link recomputes"),
        ("link", "no orphans in hk_part"),
        ("sat", "hd recomputes"),
        ("sat", "hd covers the payload"),
    }


def test_a_stage_that_is_wrapped_stored_or_out_of_date_is_not_looked_through(project):
    set_up(project)
    land(project, (1, 1, None), (2, 2, None))
    project.model("hub", call("hub", **HUB))
    expected = [(hashlib.md5(f'"{key}"'.encode()).hexdigest(),) for key in (1, 2)]
    wrapped = f"SELECT hk, id + 100 AS id, ldts, rsrc FROM ({stage()}) AS s"
    for text, materialized in [(wrapped, "view"), (stage(), "table"), (stage(), "view")]:
        project.model("stg", text, materialized)
        project.run(full_refresh=True)
        assert project.rows("hub", "hk", REAL) == sorted(expected)
    project.model("stg", stage(hashed_columns={"hk": ["id", "part"]}), "view")
    land(project, (3, 3, None))
    with pytest.raises(RunFailed, match="dbt run --select stg"):
        project.run("hub")


def test_awkward_names_types_and_data(project):
    columns = '"Order" CHAR(3), "é x" NUMERIC(2, 2), "select" JSON, "a\'b" UUID, "At" DATE'
    project.source("raw", "t", columns)
    uuid = "00000000-0000-0000-0000-000000000001"
    hashes = {"H k": ["order", "É X", "a'b"], "from": {"is_hashdiff": True, "columns": ["select"]}}
    project.model("stg", stage(ldts="AT", rsrc="!'; --", hashed_columns=hashes), "view")
    project.model(
        "hub", call("hub", hashkey="h K", business_keys=["ORDER", "é x", "a'b"], source_models="stg")
    )
    project.model("sat", call("sat_v0", parent_hashkey="H k", src_payload='"select"', source_model="stg"))
    for day, text in enumerate(['"{{ x }}"', '"%s; --"'], 1):
        project.engine.insert("raw.t", [("{}", 0.5, text, uuid, f"2024-01-0{day}")])
        project.run()
    assert project.rows("hub", '"h k"') == project.rows("stg", 'DISTINCT "h k"')
    assert [row[1:] for row in history(project, "sat", 'CAST("select" AS TEXT), rsrc')] == [
        ('"{{ x }}"', "'; --"),
        ('"%s; --"', "'; --"),
    ]


@one_engine
@pytest.mark.parametrize(
    ("text", "message"),
    [
        (call("hub", hashkey="hk", source_models="stg"), "'business_keys' is required"),
        (call("hub", **HUB, hashky="hk"), "no argument 'hashky'. Did you mean 'hashkey'"),
        (
            call("sat_v0", yaml_metadata="src_paylod: val", parent_hashkey="hk", source_model="stg"),
            "mean 'src_payload'",
        ),
        (call("hub", yaml_metadata="a: [", **HUB), "not valid YAML"),
        (call("hub", **{**HUB, "business_keys": "idd"}), "'stg' has no column 'idd'. Did you mean 'id'"),
        (call("hub", **{**HUB, "source_models": {"stg": {"bk_columns": ["id", "part"]}}}), "lists 2 columns"),
        (call("hub", **HUB, src_ldts="val"), "load time 'val' of 'stg' is VARCHAR"),
        (
            call("sat_v0", parent_hashkey="hk", src_payload=["val", "part"], source_model="stg"),
            "needs src_hashdiff",
        ),
        (
            call("eff_sat_v0", source_model="stg", tracked_hashkey="hk"),
            "'source_is_single_batch' is required",
        ),
        (call("stage", source_model="stg", rsrc="!x"), "'ldts' is required"),
        (stage(hashed_columns={"hk": "vall"}), "'t' has no column 'vall'"),
        (stage(derived_columns={"x": {"valu": "id"}}), "not a known key"),
        (call("sat_v0", **SAT), "load time 'ldts' is NULL"),
    ],
)
def test_bad_input_names_the_model_and_the_cause(project, text, message):
    set_up(project)
    project.engine.execute("INSERT INTO raw.t (id) VALUES (1)")
    project.model("broken", text)
    with pytest.raises(RunFailed, match=f"(?s)broken.*{message}"):
        project.run()
