import random

import pytest

from dbt_groundwork.environments import cleanup
from dbt_groundwork.environments.plan import Form, Inherited
from dbt_groundwork.environments.records import all_records
from dbt_groundwork.errors import GroundworkError, WarehouseError
from dbt_groundwork.warehouses.base.cloning import Copier
from tests.environments.direct import Direct
from tests.landing.helpers import capture, land


def test_a_refresh_copies_what_changed_and_keeps_the_developers_work(direct):
    for name in ("still", "moved", "mine", "both"):
        direct.table(name)
    assert set(direct.clone().values()) == {"copy"}
    for name in ("moved", "both"):
        direct.prod.execute(f"UPDATE analytics.{name} SET id = 2")
    for name in ("mine", "both"):
        direct.dev.execute(f"UPDATE ann_analytics.{name} SET id = 9")
    assert direct.clone() == {"still": "current", "moved": "copy", "mine": "current", "both": "keep"}
    assert [direct.rows(name) for name in ("moved", "mine", "both")] == [[(2,)], [(9,)], [(9,)]]
    assert direct.clone(overwrite=True) == {
        "still": "current",
        "moved": "current",
        "mine": "copy",
        "both": "copy",
    }
    assert [direct.rows(name) for name in ("mine", "both")] == [[(1,)], [(2,)]]
    assert direct.schemas() == {"ann_analytics", "ann_groundwork"}


def test_any_change_on_either_side_is_noticed(direct):
    changes = [
        "INSERT INTO {t} (id) VALUES ({n})",
        "UPDATE {t} SET id = {n} WHERE id = (SELECT MAX(id) FROM {t})",
        "DELETE FROM {t} WHERE id = (SELECT MIN(id) FROM {t}); INSERT INTO {t} (id) VALUES ({n})",
        "TRUNCATE {t}; INSERT INTO {t} (id) VALUES ({n})",
        "ALTER TABLE {t} ADD COLUMN c{n} INTEGER",
        "DROP TABLE {t}; CREATE TABLE {t} AS SELECT {n} AS id",
    ]
    direct.table("orders")
    direct.clone()
    for n, change in enumerate(random.Random(7).sample(changes, len(changes)), 10):
        direct.dev.execute(change.format(t="ann_analytics.orders", n=n + 100))
        direct.prod.execute(change.format(t="analytics.orders", n=n))
        assert direct.clone() == {"orders": "keep"}
        direct.clone(overwrite=True)
        assert direct.rows("orders") == direct.prod.query("SELECT * FROM analytics.orders ORDER BY 1")


@pytest.mark.parametrize("side", ["prod", "dev"])
def test_a_column_that_is_dropped_and_added_again_is_a_change(direct, side):
    item = direct.table("orders", "SELECT 1 AS id, 5 AS n")
    direct.clone()
    table = (item.original if side == "prod" else item.own).sql
    getattr(direct, side).execute(f"ALTER TABLE {table} DROP n; ALTER TABLE {table} ADD n INTEGER")
    assert direct.clone(overwrite=True) == {"orders": "copy"}
    assert direct.rows("orders") == [(1, None if side == "prod" else 5)]


def test_a_new_default_or_constraint_reaches_the_clone(direct):
    direct.table("orders", "SELECT 1 AS id, 5 AS n")
    direct.clone()
    for change in ("n SET DEFAULT 7", "id SET NOT NULL"):
        direct.prod.execute(f"ALTER TABLE analytics.orders ALTER {change}")
        assert direct.clone() == {"orders": "copy"}
    direct.dev.execute("INSERT INTO ann_analytics.orders (id) VALUES (2)")
    assert direct.rows("orders") == [(1, 5), (2, 7)]
    with pytest.raises(WarehouseError, match=r"(?i)not.null"):
        direct.dev.execute("INSERT INTO ann_analytics.orders (n) VALUES (2)")


def test_a_table_that_a_migration_renamed_goes_unless_the_developer_changed_it(direct):
    direct.table("history", form=Form.HISTORY)
    for name in ("same", "mine"):
        direct.prod.execute(f"CREATE TABLE analytics.{name} (id INTEGER PRIMARY KEY)")
        direct.prod.execute(f"INSERT INTO analytics.{name} VALUES (1)")
    direct.inherited = Inherited("same mine same_2 mine_2 by_hand")
    direct.clone()
    direct.dev.execute(
        "INSERT INTO ann_analytics.mine VALUES (2); CREATE TABLE ann_analytics.by_hand (id INT)"
    )
    for name in ("same", "mine"):
        direct.prod.execute(f"ALTER TABLE analytics.{name} RENAME TO {name}_2")
    direct.prod.execute("UPDATE analytics.history SET id = 2")
    fold = direct.warehouse.fold
    copied = dict.fromkeys(("history", fold("same_2"), fold("mine_2")), "copy")
    assert direct.clone() == {**copied, fold("same"): "drop", fold("mine"): "keep"}
    assert [direct.rows(name) for name in ("same_2", "mine_2", "mine")] == [[(1,)], [(1,)], [(1,), (2,)]]
    assert direct.clone(overwrite=True) == {**dict.fromkeys(copied, "current"), fold("mine"): "drop"}
    held = [name for name in ("same", "mine", "by_hand") if direct.dev.relation_type("ann_analytics", name)]
    assert held == ["by_hand"]


def test_companions_go_with_their_model(direct):
    item = direct.table("x" * 60)
    ledger, state = (direct.warehouse.companion(item.original, role) for role in ("ledger", "state"))
    for table in (ledger, state):
        direct.prod.execute(f"CREATE TABLE {table.sql} AS SELECT 1 AS id")
    direct.clone()
    assert direct.rows(state.name) == [(1,)]
    direct.prod.execute(f"UPDATE {ledger.sql} SET id = 2; DROP TABLE {state.sql}")
    assert direct.clone() == {item.name: "copy"}
    assert direct.rows(ledger.name) == [(2,)] and not direct.dev.relation_type("ann_analytics", state.name)
    assert cleanup.drop(direct.record()) == [] and not direct.schemas()


def test_a_failed_refresh_leaves_every_old_copy(direct):
    direct.table("orders")
    direct.item("feed", Form.SOURCE)
    direct.prod.execute("CREATE TABLE analytics.texts AS SELECT '1' AS id")
    direct.prod.execute("CREATE VIEW analytics.feed AS SELECT CAST(id AS INTEGER) AS id FROM analytics.texts")
    direct.clone()
    direct.prod.execute("UPDATE analytics.orders SET id = 2; UPDATE analytics.texts SET id = 'x'")
    with pytest.raises(GroundworkError, match="old copies are kept"):
        direct.clone()
    assert direct.rows("orders") == direct.rows("feed") == [(1,)]


def test_a_dry_run_changes_nothing(direct):
    direct.table("orders")
    assert direct.clone(dry_run=True) == {"orders": "copy"} and not direct.schemas()


def test_a_selection_takes_along_only_what_its_views_read(direct):
    direct.table("orders", selected=False)
    direct.table("other", selected=False)
    direct.item("absent", selected=False)
    direct.item("recent", Form.VIEW, reads=["orders"])
    direct.item("broken", Form.VIEW, reads=["absent"])
    direct.item("draft", Form.VIEW)
    for name in ("recent", "broken"):
        direct.prod.execute(f"CREATE VIEW analytics.{name} AS SELECT 1 AS id")
    assert direct.clone() == {
        "orders": "copy",
        "recent": "build",
        "absent": "skip",
        "broken": "skip",
        "draft": "skip",
    }


def test_awkward_names_are_copied_and_dropped(direct):
    name = 'Sé "le\'ct" %s {x} \\'
    item = direct.table(name, "SELECT 'a''; --' AS \"or der\"")
    assert direct.clone() == {name: "copy"} and direct.clone() == {name: "current"}
    assert direct.dev.query(f"SELECT * FROM {item.own.sql}") == [("a'; --",)]
    cleanup.drop(direct.record())
    assert not direct.schemas()


def test_a_copy_has_keys_defaults_and_sequences_of_its_own(direct):
    direct.item("orders")
    direct.prod.execute("""
        CREATE SEQUENCE analytics.ids;
        CREATE TABLE analytics.orders (
            id INTEGER PRIMARY KEY DEFAULT nextval('analytics.ids'),
            n INTEGER NOT NULL DEFAULT 1 + 4 CHECK (n > 0)
        );
        INSERT INTO analytics.orders (n) VALUES (1), (2)
    """)
    direct.clone()
    direct.dev.execute("INSERT INTO ann_analytics.orders DEFAULT VALUES")
    assert direct.rows("orders") == [(1, 1), (2, 2), (3, 5)]
    assert direct.prod.scalar("SELECT nextval('analytics.ids')") == 3
    for values in ("(1, 1)", "(8, NULL)", "(9, 0)"):
        with pytest.raises(WarehouseError):
            direct.dev.execute(f"INSERT INTO ann_analytics.orders VALUES {values}")
    direct.prod.execute(
        "DROP TABLE analytics.orders; DROP SEQUENCE analytics.ids"
    )  # nothing holds on to them
    assert cleanup.drop(direct.record()) == []


@pytest.mark.parametrize("name", ["shop.orders", "it's"])
def test_a_landing_table_with_an_awkward_name_is_cloned_and_landed_in(direct, name):
    item, events = direct.item(name), capture("basic").splitlines(keepends=True)
    land(direct.prod, b"".join(events[:2]), f'analytics."{name}"')
    direct.clone()
    land(direct.dev, events[2], f'ann_analytics."{name}"')
    assert direct.dev.query(f"SELECT rolling_row_id FROM {item.own.sql} ORDER BY 1") == [(1,), (2,), (3,)]
    assert direct.prod.scalar(f"SELECT COUNT(*) FROM {item.original.sql}") == 2


def test_what_migrations_made_comes_along_and_points_at_the_clone(direct):
    function = {
        "duckdb": "CREATE MACRO analytics.audits() AS (SELECT COUNT(*) FROM analytics.audit)",
        "postgres": "CREATE FUNCTION analytics.audits() RETURNS BIGINT LANGUAGE sql "
        "AS 'SELECT COUNT(*) FROM analytics.audit'",
    }[direct.prod.type]
    code = f"CREATE TABLE analytics.audit (id INTEGER); {function}"
    direct.prod.execute(f"{code}; CREATE TABLE analytics.orphan (id INTEGER)")
    direct.table("history", form=Form.HISTORY)
    direct.inherited = Inherited(code)
    assert direct.clone() == {"history": "copy", "audit": "copy"}
    direct.dev.execute("INSERT INTO ann_analytics.audit VALUES (1)")
    assert direct.dev.scalar("SELECT ann_analytics.audits()") == 1
    assert cleanup.drop(direct.record()) == []


def test_overwrite_never_reaches_past_the_selection(direct):
    direct.table("history", form=Form.HISTORY)
    for name in ("asked", "mine", "stale"):
        direct.table(name)
    direct.clone()
    for name in ("mine", "stale"):
        direct.item(name, selected=False)
    direct.dev.execute("UPDATE ann_analytics.mine SET id = 9")
    for name in ("history", "mine", "stale"):
        direct.prod.execute(f"UPDATE analytics.{name} SET id = 2")
    assert direct.clone(overwrite=True) == {
        "history": "copy",
        "asked": "current",
        "mine": "keep",
        "stale": "copy",
    }


def test_drop_removes_only_what_is_recorded_whatever_the_names(direct, tmp_path):
    direct.table("orders")
    direct.clone()
    neighbour = Direct(direct.prod, tmp_path, "ann_x_")
    neighbour.item("orders")
    neighbour.clone()
    direct.dev.execute("CREATE TABLE ann_analytics.by_hand AS SELECT 5 AS id")
    assert cleanup.drop(direct.record()) == ["ann_analytics"]
    assert direct.rows("by_hand") == [(5,)] and neighbour.rows("orders") == [(1,)]
    left = all_records(direct.warehouse, direct.dev, direct.dev.database)
    assert [record.about["prefix"] for record in left] == ["ann_x_"]
    neighbour.dev.release()


@pytest.mark.parametrize(("prefix", "schema"), [("ann_x_", "y"), ("ann-", "z")])
def test_a_prefix_that_gives_a_colleagues_names_is_refused(direct, tmp_path, prefix, schema):
    direct.item("orders", schema="x_y")
    direct.clone()
    neighbour = Direct(direct.prod, tmp_path, prefix)
    neighbour.item("orders", schema=schema)
    with pytest.raises(GroundworkError, match="ambiguous"):
        neighbour.clone()
    neighbour.dev.release()


@pytest.mark.parametrize("engine", ["duckdb"], indirect=True)
def test_the_portable_copier_replaces_each_table_by_one_statement(direct, monkeypatch):
    monkeypatch.setattr(type(direct.warehouse), "copier", Copier)
    direct.table("orders")
    assert direct.clone() == {"orders": "copy"}
    direct.prod.execute("UPDATE analytics.orders SET id = 2")
    assert direct.clone() == {"orders": "keep"}  # without versions, nothing shows that it is unchanged
    direct.clone(overwrite=True)
    assert direct.rows("orders") == [(2,)]
