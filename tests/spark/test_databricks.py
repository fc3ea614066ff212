"""Databricks' class. Its loads run on Spark under three-part names; its own statements are only read."""

from types import SimpleNamespace

import pytest

from dbt_groundwork.config.environments import Environment
from dbt_groundwork.environments.fence import Fence
from dbt_groundwork.environments.names import Names, Target
from dbt_groundwork.errors import GroundworkError
from dbt_groundwork.warehouses import warehouse_for

DATABRICKS = warehouse_for("databricks")


def test_only_a_managed_delta_table_is_cloned_shallowly():
    tables = [
        ("orders", "MANAGED", "DELTA"),
        ("cloned", "MANAGED_SHALLOW_CLONE", "DELTA"),
        ("files", "EXTERNAL", "PARQUET"),
        ("shown", "VIEW", None),
    ]
    detail = ("delta", "an-id", "name", None, "place", "made", "changed", "[]", "[]", 3, 4096, "{}", 1, 2)
    session = SimpleNamespace(query=lambda sql: tables if "`prod`.information_schema" in sql else [detail])
    held = DATABRICKS.catalog(session, [DATABRICKS.relation("prod", "Marts", "x")])
    assert [(one.kind, one.size, one.version) for one in held[::3]] == [
        ("TABLE", 4096, "an-id changed"),
        ("VIEW", None, None),
    ]
    clones = [DATABRICKS.clone_table(one, DATABRICKS.relation("dev", "ann", "t")) for one in held]
    assert clones[0] == [
        "DROP TABLE IF EXISTS `dev`.`ann`.`t`",
        "CREATE TABLE `dev`.`ann`.`t` SHALLOW CLONE `prod`.`marts`.`orders`",
    ]
    assert all("USING delta AS\nSELECT * FROM `prod`" in statements[-1] for statements in clones[1:])


def test_a_role_is_a_name_whatever_it_holds():
    grants = DATABRICKS.grants("data `team`", None, [DATABRICKS.relation("prod", "marts", "t")], ["dev"])
    assert grants == [
        f"GRANT {what} TO `data ``team```"
        for what in (
            "USE CATALOG, CREATE SCHEMA ON CATALOG `dev`",
            "USE CATALOG ON CATALOG `prod`",
            "USE SCHEMA ON SCHEMA `prod`.`marts`",
            "SELECT ON SCHEMA `prod`.`marts`",
        )
    ]


@pytest.mark.parametrize(
    "sql",
    [
        "INSERT INTO ann_marts.t SELECT 'it\\'s'; DELETE FROM `marts`.`t` WHERE note = 'x'",
        "DROP DATABASE marts CASCADE",
        "/* a comment */ RESTORE TABLE main.marts.t TO VERSION AS OF 1",
        "REPLACE TABLE marts.t AS SELECT 1",
    ],
)
def test_an_environment_does_not_send_sparks_own_statements_to_production(sql):
    own, production = Target("dev", "main", "ann_marts", None), Target("prod", "main", "marts", None)
    fence = Fence(Names(DATABRICKS, Environment(clone_from="prod", schema_prefix="ann_"), own, production))
    fence.check("""INSERT INTO ann_marts.t SELECT "delete from marts.t", 'it\\'s: drop table marts.t'""")
    with pytest.raises(GroundworkError, match="outside the environment"):
        fence.check(sql)
