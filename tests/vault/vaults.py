"""A small vault on one source table, and an independent replay of what it should say."""

from datetime import datetime, timedelta

from dbt_groundwork.host.calls import call as call_macro
from dbt_groundwork.loading import Mode
from dbt_groundwork.vault.catalog import ENTITY, Entity
from dbt_groundwork.vault.checks import Checker
from tests.support.direct import DirectModel

START = datetime(2024, 1, 1)
REAL = "ldts BETWEEN '2000-01-01' AND '3000-01-01'"
COLUMNS = "id {}, part INTEGER, val VARCHAR, seq INTEGER, loaded_at TIMESTAMP"
HASHES = {
    "hk": "id",
    "hk_part": "part",
    "hk_link": ["id", "part"],
    "hd": {"is_hashdiff": True, "columns": ["val"]},
}
HUB = {"hashkey": "hk", "business_keys": "id", "source_models": "stg"}
LINK = {"link_hashkey": "hk_link", "foreign_hashkeys": ["hk", "hk_part"], "source_models": "stg"}
SAT = {"parent_hashkey": "hk", "src_hashdiff": "hd", "src_payload": "val", "source_model": "stg"}


def call(macro, **arguments):
    package = "" if "." in macro else "datavault4dbt."
    return f"{{{{ {package}{macro}({', '.join(f'{key}={value!r}' for key, value in arguments.items())}) }}}}"


def stage(table="t", **arguments):
    usual = {
        "source_model": {"raw": table},
        "ldts": "loaded_at",
        "rsrc": f"!{table}",
        "hashed_columns": HASHES,
    }
    return call("stage", **{**usual, **arguments})


def set_up(project, key_type="INTEGER", **arguments):
    project.source("raw", "t", COLUMNS.format(key_type))
    project.model("stg", stage(**arguments), "view")


def operate(project, name, **arguments):
    return call_macro(DirectModel(project, "operation", Mode.QUERY), f"vault.rehash.{name}", (), arguments)


def failures(project, *statuses):
    """Each model and check with one of these statuses, or by default that did not pass."""
    model = DirectModel(project, "check", Mode.QUERY)
    entities = {name: Entity(**note) for name, note in model.all_notes(ENTITY).items()}
    checker = Checker(model, entities)
    findings = [it for name in checker.tables for it in checker.check(name)]
    return {(it.model, it.check) for it in findings if it.status in (statuses or ("failed", "skipped"))}


def moment(step):
    """Steps are 25 minutes apart, so some share a stretch of the ledger and some do not."""
    return START + timedelta(minutes=25 * step)


def land(project, *rows, table="t"):
    """Each row is (step, id, val), and then perhaps part and seq."""
    padded = [(*row, None, None)[:5] for row in rows]
    project.engine.insert(
        f"raw.{table}", [(id_, part, val, seq, moment(at)) for at, id_, val, part, seq in padded]
    )


def history(project, model, columns, where="TRUE", time="ldts"):
    """The real rows as (step, *columns)."""
    rows = project.rows(
        model, f"CAST({time} AS TIMESTAMP), {columns}", f"{REAL.replace('ldts', time)} AND {where}"
    )
    return [((at - START) // timedelta(minutes=25), *rest) for at, *rest in rows]


def as_of(rows, steps):
    """From (step, key, value) rows: for each step and key, the set of values of the key's newest rows."""
    found = {}
    for step in steps:
        for key in {row[1] for row in rows}:
            if times := [at for at, own, _ in rows if own == key and at <= step]:
                found[step, key] = sorted(
                    (value for at, own, value in rows if (at, own) == (max(times), key)), key=repr
                )
    return found
