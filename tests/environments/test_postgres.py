"""Production and its clones share a server, and must not get in each other's way."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from dbt_groundwork.environments import cleanup
from dbt_groundwork.environments.plan import Form
from dbt_groundwork.environments.records import all_records
from dbt_groundwork.errors import GroundworkError, WarehouseError
from dbt_groundwork.warehouses.postgres.copier import PostgresCopier
from tests.environments.direct import Direct

pytestmark = pytest.mark.parametrize("engine", ["postgres"], indirect=True)


def once(action):
    """A progress callback that acts after the clone's moment is fixed, and before any copy is made."""
    first = threading.Semaphore()
    return lambda share: first.acquire(blocking=False) and action()


def test_the_copies_are_of_one_moment(direct):
    direct.table("a")
    direct.table("b")
    direct.clone(
        once(lambda: direct.prod.execute("UPDATE analytics.a SET id = 2; UPDATE analytics.b SET id = 2"))
    )
    assert direct.rows("a") == direct.rows("b") == [(1,)]
    assert direct.clone() == {"a": "copy", "b": "copy"}


@pytest.mark.parametrize(
    "rebuild",
    [
        "DROP TABLE analytics.a; CREATE TABLE analytics.a AS SELECT 2 AS id",
        "TRUNCATE analytics.a; INSERT INTO analytics.a VALUES (2)",
    ],
)
def test_a_rebuild_during_the_clone_moves_the_moment_and_gives_no_empty_copy(direct, rebuild):
    direct.table("a")
    direct.table("b")
    direct.clone(once(lambda: direct.prod.execute(f"{rebuild}; UPDATE analytics.b SET id = 2")))
    assert direct.rows("a") == direct.rows("b") == [(2,)]


def test_a_reader_gives_way_to_production(direct):
    direct.prod.execute("CREATE TABLE analytics.pace AS SELECT 60 AS seconds")
    direct.prod.execute("CREATE VIEW analytics.slow AS SELECT seconds FROM analytics.pace, pg_sleep(seconds)")
    direct.item("slow", Form.SOURCE)
    with ThreadPoolExecutor() as pool:
        cloning = pool.submit(direct.clone)
        while not direct.prod.query("SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'"):
            assert not cloning.done()
            time.sleep(0.01)
        with pytest.raises(GroundworkError, match="Another command"):
            direct.clone()
        direct.prod.execute(
            "SET lock_timeout = '30s'; TRUNCATE analytics.pace; INSERT INTO analytics.pace VALUES (0)"
        )
        cloning.result()
    assert direct.rows("slow") == [(0,)]


def test_production_rebuilds_past_an_open_reader_of_the_clone_and_breaks_no_view(direct):
    direct.table("orders")
    direct.clone()
    direct.dev.execute("CREATE VIEW ann_analytics.mine AS SELECT * FROM ann_analytics.orders")
    with direct.dev.transaction():
        direct.dev.execute("DELETE FROM ann_analytics.mine WHERE id = 0")
        direct.prod.execute("SET lock_timeout = '5s'; DROP TABLE analytics.orders CASCADE")
    assert direct.rows("mine") == [(1,)]


def test_a_refresh_keeps_hand_made_views_or_else_the_old_copy(direct):
    direct.table("orders")
    direct.clone()
    direct.dev.execute("""
        CREATE VIEW ann_analytics.mine AS SELECT id FROM ann_analytics.orders;
        CREATE MATERIALIZED VIEW ann_analytics.above AS SELECT id FROM ann_analytics.mine;
        GRANT SELECT ON ann_analytics.mine TO PUBLIC
    """)
    direct.prod.execute("UPDATE analytics.orders SET id = 2")
    direct.clone()
    assert direct.rows("above") == [(2,)]
    assert direct.dev.scalar("SELECT has_table_privilege('public', 'ann_analytics.mine', 'SELECT')")
    direct.prod.execute("ALTER TABLE analytics.orders RENAME id TO number")
    with pytest.raises(GroundworkError, match=r'mine" does not fit'):
        direct.clone()
    assert direct.rows("mine") == [(2,)] and direct.schemas() == {"ann_analytics", "ann_groundwork"}
    with pytest.raises(GroundworkError, match="Nothing was dropped"):
        cleanup.drop(direct.record())


def test_identities_generated_columns_indexes_and_partitions(direct):
    direct.prod.execute("""
        CREATE TABLE analytics.orders (
            id INTEGER GENERATED ALWAYS AS IDENTITY, s SERIAL, n INTEGER,
            twice INTEGER GENERATED ALWAYS AS (n * 2) STORED
        );
        CREATE UNIQUE INDEX "by n" ON analytics.orders (abs(n)) WHERE n > 0;
        INSERT INTO analytics.orders (n) VALUES (1), (2);
        CREATE TABLE analytics.parts (id INTEGER) PARTITION BY LIST (id);
        CREATE INDEX ON analytics.parts (id);
        CREATE TABLE analytics.part PARTITION OF analytics.parts DEFAULT;
        INSERT INTO analytics.parts VALUES (1)
    """)
    direct.item("orders")
    direct.item("parts")
    direct.clone()
    direct.prod.execute("INSERT INTO analytics.orders (n) VALUES (3); INSERT INTO analytics.part VALUES (2)")
    assert direct.clone() == {"orders": "copy", "parts": "copy"}
    direct.dev.execute("INSERT INTO ann_analytics.orders (n) VALUES (7)")
    assert direct.rows("orders")[-1] == (4, 4, 7, 14) and direct.rows("parts") == [(1,), (2,)]
    with pytest.raises(WarehouseError, match="by n"):
        direct.dev.execute("INSERT INTO ann_analytics.orders (n) VALUES (7)")
    direct.prod.execute("DROP TABLE analytics.orders")


def test_a_quiet_production_is_not_read_to_learn_that_nothing_changed(direct, monkeypatch):
    def quiet():
        direct.prod.release()
        direct.dev.release()
        with direct.connect() as session:
            while session.scalar("SELECT COUNT(*) FROM pg_stat_activity WHERE datname = 'groundwork'") > 1:
                time.sleep(0.01)

    direct.table("orders")
    quiet()
    direct.clone()
    read, reading = [], PostgresCopier.reading
    monkeypatch.setattr(PostgresCopier, "reading", lambda *arguments: read.append(1) or reading(*arguments))
    for _ in range(20):  # our own last connections take a moment to end
        quiet()
        read.clear()
        assert direct.clone() == {"orders": "current"}
        if not read:
            break
    assert not read
    direct.prod.execute("UPDATE analytics.orders SET id = 2")
    quiet()
    assert direct.clone() == {"orders": "copy"}


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE analytics.orders SET id = 3 WHERE id = 1",
        "SAVEPOINT s; UPDATE analytics.orders SET id = 3 WHERE id = 1; RELEASE s",
        "DELETE FROM analytics.orders WHERE id = 1",
    ],
)
def test_a_change_that_commits_after_the_clone_is_noticed_although_it_began_before(direct, change):
    direct.table("orders", "SELECT generate_series(1, 2) AS id")
    with direct.prod.transaction():
        direct.prod.execute(change)
        direct.dev.execute("SELECT txid_current()")  # a later transaction ends first
        direct.clone()
        assert direct.rows("orders") == [(1,), (2,)]
        assert direct.clone() == {"orders": "current"}
    assert direct.clone() == {"orders": "copy"}
    assert direct.rows("orders") == direct.prod.query("SELECT * FROM analytics.orders ORDER BY 1")


def test_a_new_index_reaches_the_clone(direct):
    direct.table("orders")
    direct.clone()
    direct.prod.execute("CREATE UNIQUE INDEX by_id ON analytics.orders (id)")
    assert direct.clone() == {"orders": "copy"}
    with pytest.raises(WarehouseError, match="by_id"):
        direct.dev.execute("INSERT INTO ann_analytics.orders VALUES (1)")


def test_a_vacuum_is_no_change_and_an_exchanged_partition_is_one(direct):
    direct.prod.execute("""
        CREATE TABLE analytics.parts (id INTEGER) PARTITION BY LIST (id);
        CREATE TABLE analytics.old PARTITION OF analytics.parts DEFAULT;
        INSERT INTO analytics.parts VALUES (1);
        CREATE TABLE analytics.new AS SELECT 2 AS id
    """)
    direct.item("parts")
    direct.clone()
    direct.prod.execute("VACUUM FULL FREEZE analytics.old")
    assert direct.clone() == {"parts": "current"}
    direct.prod.execute(
        "DROP TABLE analytics.old; ALTER TABLE analytics.parts ATTACH PARTITION analytics.new DEFAULT"
    )
    assert direct.clone() == {"parts": "copy"} and direct.rows("parts") == [(2,)]


def test_tables_that_were_there_before_are_not_taken_unasked(direct):
    direct.table("orders")
    direct.dev.execute("CREATE SCHEMA ann_analytics; CREATE TABLE ann_analytics.orders AS SELECT 9 AS id")
    with pytest.raises(GroundworkError, match="--adopt"):
        direct.clone(overwrite=True)
    assert direct.clone(adopt=True) == {"orders": "keep"} and direct.rows("orders") == [(9,)]


def test_the_granted_role_reads_production_and_writes_only_its_own(direct, tmp_path):
    prod = direct.prod
    item = direct.item("orders")
    try:
        for statement in direct.warehouse.grants("gw_developer", "postgres", [item.original], ["groundwork"]):
            prod.execute(statement)
        prod.execute("CREATE ROLE gw_ann IN ROLE gw_developer; CREATE ROLE gw_bob IN ROLE gw_developer")
        prod.execute("CREATE TABLE analytics.orders (id SERIAL); INSERT INTO analytics.orders DEFAULT VALUES")
        ann, bob = (Direct(prod, tmp_path, f"{name}_", f"gw_{name}") for name in ("ann", "bob"))
        for developer in (ann, bob):
            developer.item("orders")
            developer.clone()
            assert developer.rows("orders") == [(1,)]
        for statement in (
            "DELETE FROM analytics.orders",
            "CREATE TABLE analytics.t ()",
            "DELETE FROM bob_analytics.orders",
        ):
            with pytest.raises(WarehouseError, match="permission denied"):
                ann.dev.execute(statement)
        records = all_records(direct.warehouse, ann.dev, "groundwork")
        assert [cleanup.summary(record)["owner"] for record in records] == ["gw_ann", "gw_bob"]
        assert cleanup.drop(ann.record()) == []
    finally:
        prod.clear()
        for (role,) in prod.query("SELECT rolname FROM pg_roles WHERE rolname LIKE 'gw\\_%'"):
            prod.execute(f"DROP OWNED BY {role}; DROP ROLE {role}")
