"""A project whose names are awkward and whose data looks like code, through each command and real dbt."""

import json

import pytest
import yaml

from tests.environments.conftest import Shop
from tests.export.support import Export

KEY = 'Order "Nº"'
SCHEMA = "Prod Été"  # dbt itself takes no quote of either kind in a schema's name
FIELDS = ["select", "Prénom d'usage", 'Size "in"', "{{ 1 }} 100%s", "a;--b"]
CODE = "'); DROP TABLE x; -- {{ 1 / 0 }} {% raw %} %s \\ é"
LANDING = '"Raw Données"."User\'s Order"'
HASH = 'Clé, "Pk"'
JOB = "Café d'été"


def quoted(name):
    return '"{}"'.format(name.replace('"', '""'))


def events(*changes):
    return "".join(
        json.dumps(
            {
                "record_metadata": {"partition": 0, "offset": n, "key": {KEY: key}},
                "record_content": {
                    "op": "u",
                    "after": {KEY: key, **dict.fromkeys(FIELDS, f"{n} {CODE}")},
                    "source": {"connector": "postgresql", "ts_ms": 1_700_000_000_000 + n, "lsn": n},
                },
            }
        )
        + "\n"
        for n, key in changes
    )


def model(project, name, alias, macro, materialized="incremental", **arguments):
    written = ", ".join(f"{key}={value!r}" for key, value in arguments.items())
    project.model(name, f"{{{{ config(alias={alias!r}) }}}}\n{{{{ {macro}({written}) }}}}", materialized)


def write(project):
    hashes = {HASH: KEY, "Diff": {"is_hashdiff": True, "columns": list(map(quoted, FIELDS))}}
    stage = {"ldts": "snowpipe_loaded_at", "rsrc": f"!{CODE}", "hashed_columns": hashes}
    model(project, "stg", "L'étape 1", "datavault4dbt.stage", "view", source_model="state", **stage)
    model(project, "hub", "Order", "datavault4dbt.hub", hashkey=HASH, business_keys=KEY, source_models="stg")
    satellite = {"parent_hashkey": HASH, "src_hashdiff": "Diff", "src_payload": FIELDS}
    model(project, "sat", "Été; 2", "datavault4dbt.sat_v0", source_model="stg", **satellite)
    model(
        project, "now", "table", "datavault4dbt.sat_v1", "view", sat_v0="sat", hashkey=HASH, hashdiff="Diff"
    )

    columns = {name: {"description": CODE, "not_null": True} for name in FIELDS}
    table = {"model": "order", "required": True, "unique": FIELDS[:2], "columns": columns}
    project.write("spec é.yml", yaml.safe_dump({"name": "crm", "tables": {"Group's By": table}}))
    project.vars["crm_schema"] = "Raw Données"
    raw = '"Raw Données"."Group\'s By"'
    project.engine.execute(f"CREATE TABLE {raw} ({', '.join(f'{quoted(name)} TEXT' for name in FIELDS)})")
    project.engine.execute(f"INSERT INTO {raw} VALUES ({', '.join([f'$${CODE}$$'] * len(FIELDS))})")

    project.settings["model-paths"] = ["models", "migrations"]
    project.vars["note"] = "'); --"
    project.write(
        "migrations/V1__l'été à Noël.sql",
        'create table "{{ this.schema }}"."Audit; Log" as select $${{ var("note") }}$$ as "Note";',
    )


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["duckdb", "postgres"], indirect=True)
def test_awkward_names_and_data_pass_through_every_command(dbt_project, tmp_path, monkeypatch):
    monkeypatch.setenv("USER_PREFIX", "Zoë O'Neil")
    project, engine = dbt_project, dbt_project.engine
    engine.schema = SCHEMA
    project.root = tmp_path / "Zoë's [dbt] project"
    shop, prod = Shop(project, tmp_path), ("--target", "prod")
    project.groundwork(
        "land", project.write("1 é.jsonl", events((1, CODE), (2, "it's"))), "--into", LANDING, *prod
    )
    project.groundwork("cdc", "scaffold", LANDING, "--name", "state", *prod)
    write(project)
    jobs = {"jobs": [{"name": JOB, "tasks": ["dbt:build"]}]}
    jobs["schedules"] = [{"name": JOB, "job": JOB, "interval": "@daily", "target": "prod"}]
    shop.configure("    sources: [crm]\n" + yaml.safe_dump({"connectors": ["spec é.yml"], **jobs}))
    project.groundwork("schedule", "run", JOB, *prod)
    project.groundwork("schedule", "check", *prod)

    def stored(engine, table, where="TRUE"):
        return sorted(
            engine.query(f"SELECT {', '.join(quoted(f.lower()) for f in FIELDS)} FROM {table} WHERE {where}")
        )

    def versions(engine, schema):
        return stored(engine, f'"{schema}"."table"', "\"select\" LIKE '_ ''%'")

    def expected(*numbers):
        return [(f"{n} {CODE}",) * len(FIELDS) for n in numbers]

    assert versions(engine, SCHEMA) == expected(1, 2)
    assert stored(engine, f'"{SCHEMA}_stg_crm".stg_crm__order') == [(CODE,) * len(FIELDS)]
    assert engine.query(f'SELECT "Note" FROM "{SCHEMA}"."Audit; Log"') == [("'); --",)]

    project.groundwork("land", "--into", LANDING, *prod, input=events((3, CODE)))
    (status,) = json.loads(project.groundwork("cdc", "status", "--json", *prod).result.stdout)
    assert (status["table"], status["models"][0]["waiting"]) == ("Raw Données.User's Order", 1)
    assert "skip" not in shop.clone().values()
    shop.dbt("run")
    assert versions(shop.dev, f"zoë_o_neil_{SCHEMA}") == expected(1, 2, 3)
    added = {row["name"]: row["added"] for row in shop.report("diff")}
    assert added == {"state": 1, "stg": 1, "hub": 0, "sat": 1, "now": 2, "stg_crm__order": 0}
    shop.env("drop", "--yes")
    assert not shop.dev.query("SELECT * FROM information_schema.tables WHERE table_schema LIKE 'zoë%'")
    shop.dev.release()

    export = Export(project)
    export.export(*prod)
    export.dbt("build", *prod)
    assert versions(engine, SCHEMA) == expected(1, 2, 3)
    assert "6 passed" in project.groundwork("vault", "check", *prod).output

    project.vars["datavault4dbt.hash"] = "SHA256"
    satellite = {
        "name": "sat",
        "hashkey": HASH,
        "hashdiff": "Diff",
        "payload": FIELDS,
        "parent_entity": "hub",
    }
    hub = {"name": "hub", "hashkey": HASH, "business_keys": [KEY]}
    entities = {"config": {"overwrite_hash_values": True}, "hubs": [hub], "satellites": [satellite]}
    operation = ("run-operation", "datavault4dbt.rehash_all_rdv_entities")
    project.dbt(*operation, "--args", yaml.safe_dump({"entity_yaml": entities}), *prod)
    assert engine.query(f'SELECT DISTINCT LENGTH(diff) FROM "{SCHEMA}"."table"') == [(64,)]
