"""Commands other than loads, for a session of either warehouse."""

from contextlib import nullcontext

from dbt_groundwork.config.environments import Environment
from dbt_groundwork.environments.clone import Clone, Options
from dbt_groundwork.environments.names import Names, Target
from dbt_groundwork.environments.plan import Form, Item
from tests.vault import vaults
from tests.vault.test_safety import operate


def names_of(warehouse):
    targets = (
        Target(name, "groundwork", schema, None)
        for name, schema in (("dev", "ann_analytics"), ("prod", "analytics"))
    )
    return Names(warehouse, Environment(clone_from="prod", schema_prefix="ann_"), *targets)


def item_of(warehouse, name):
    own = warehouse.relation("groundwork", "ann_analytics", name)
    return Item(name, name, Form.TABLE, own, names_of(warehouse).in_production(own))


def clone(session, name):
    warehouse = session.warehouse
    run = Clone(
        names_of(warehouse),
        lambda: nullcontext(session),
        {name: item_of(warehouse, name)},
        options=Options(threads=1),
    )
    return [outcome.action.value for outcome in run.run()]


def small_vault(project):
    vaults.set_up(project, "VARCHAR")
    project.model("hub", vaults.call("hub", **vaults.HUB))
    project.model("sat", vaults.call("sat_v0", **vaults.SAT))
    vaults.land(project, (1, "a", "x", 1), (2, "b", "y", 1))
    project.run()
    return project


def rehash(project):
    project.vars["datavault4dbt.hash"] = "SHA256"
    entities = {
        "config": {"overwrite_hash_values": True},
        "hubs": [{"name": "hub", "hashkey": "hk", "business_keys": "id"}],
        "satellites": [
            {"name": "sat", "hashkey": "hk", "hashdiff": "hd", "payload": "val", "parent_entity": "hub"}
        ],
    }
    operate(project, "rehash_all_rdv_entities", entity_yaml=entities)
