"""Landing, migrations, clones and the vault's operations, on the stand-in."""

from contextlib import nullcontext
from types import SimpleNamespace

import pytest
from dbt_common.exceptions import DbtRuntimeError

from dbt_groundwork.cdc.landing.kafka.positions import Position, read_positions, write_positions
from dbt_groundwork.cdc.landing.status import Reader, table_status
from dbt_groundwork.environments.cleanup import drop
from dbt_groundwork.environments.diff import compare
from dbt_groundwork.environments.fence import Fence
from dbt_groundwork.environments.records import own_record
from dbt_groundwork.errors import GroundworkError, WarehouseError
from dbt_groundwork.host import seam
from dbt_groundwork.host.session import DbtSession
from dbt_groundwork.migrations.files import Migration
from tests.analysis.bigquery import BigQueryEngine, BigQueryProject
from tests.analysis.operations import clone, item_of, names_of, rehash, small_vault
from tests.cdc.support import MODELS, call
from tests.landing.helpers import capture, destination, exact, land, records
from tests.migrations.support import migrator
from tests.snapshots.examples import operations
from tests.vault.test_safety import failures

EVENTS = "`groundwork`.`raw`.`events`"


@pytest.fixture
def bigquery():
    return BigQueryEngine()


def landed(engine):
    rows = engine.query(f"SELECT rolling_row_id, record_content, record_metadata FROM {EVENTS} ORDER BY 1")
    assert [row[0] for row in rows] == list(range(1, len(rows) + 1))
    return [tuple(map(exact, row[1:])) for row in rows]


def test_a_file_that_grows_lands_each_record_once(bigquery):
    data = capture("basic")
    for part in (b"".join(data.splitlines(True)[:3]), data, data):
        land(bigquery, part)
    assert landed(bigquery) == records(data)
    assert {path[2] for path in bigquery.columns} == {"events", "events__gw_counter", "events__gw_receipts"}
    project = BigQueryProject(bigquery)
    project.model("state", call("to_stg_layer", **MODELS["basic"]))
    project.run()
    reader = Reader(
        "state", bigquery.warehouse.relation("groundwork", "analytics", "state"), "incremental", ["id"]
    )
    status = table_status(destination(bigquery), [reader])
    assert (status["events"], status["missing_offsets"], status["models"][0]["waiting"]) == (
        len(records(data)),
        0,
        0,
    )
    assert "name" in status["unread_fields"]


def test_a_landing_that_is_overtaken_stores_nothing(bigquery):
    data, load = capture("basic"), bigquery.handle.load_table_from_file

    def overtaken(*args, **kwargs):
        bigquery.handle.load_table_from_file, held, bigquery._held = load, bigquery._held, None
        land(bigquery, data)
        bigquery._held = held
        return load(*args, **kwargs)

    bigquery.handle.load_table_from_file = overtaken
    with pytest.raises(WarehouseError, match="Another landing into this table ended first"):
        land(bigquery, data)
    assert landed(bigquery) == records(data)


def test_kafka_positions_are_replaced_together(bigquery):
    to = destination(bigquery)
    to.ensure()
    for offset in (1, 2):
        with bigquery.transaction():
            write_positions(to, "it's", {0: Position(offset, 0, 0, 0)})
    assert read_positions(to, "it's") == {0: Position(2, 0, 0, 0)}


def test_dbts_session_sends_a_transaction_as_one_job():
    sent = []
    adapter = SimpleNamespace(type=lambda: "bigquery", execute=lambda sql, **_: (sent.append(sql), None))
    session = DbtSession(adapter)
    with session.transaction():
        for sql in (
            "DELETE FROM a WHERE TRUE",
            "CREATE TABLE IF NOT EXISTS b (n INT64)",
            "INSERT INTO b SELECT 1",
        ):
            session.execute(sql)
    with pytest.raises(KeyError), session.transaction():
        session.execute("DELETE FROM b WHERE TRUE")
        raise KeyError
    assert [job.split("\n;\n") for job in sent] == [
        ["CREATE TABLE IF NOT EXISTS b (n INT64)"],
        ["BEGIN TRANSACTION", "DELETE FROM a WHERE TRUE", "INSERT INTO b SELECT 1", "COMMIT TRANSACTION"],
    ]


def test_a_migration_runs_once_under_a_lease(bigquery):
    text = "CREATE TABLE `groundwork`.`analytics`.`log` AS SELECT '''a;\\'b''' AS what; # one; more\n"
    ran = []
    for _ in range(2):
        runner = migrator(bigquery, Migration.of("1.sql", text))
        runner.connect = lambda: nullcontext(bigquery)
        with runner.locked():
            for file in runner.prepared().pending:
                runner.run(file, runner.recheck(file).entry)
                ran.append(file.name)
    assert (ran, bigquery.query("SELECT what FROM `groundwork`.`analytics`.`log`")) == (["1"], [("a;'b",)])


def test_a_clone_is_made_refreshed_compared_and_dropped(bigquery):
    warehouse, table = bigquery.warehouse, "`groundwork`.`analytics`.`t`"
    bigquery.send("CREATE SCHEMA `groundwork`.`analytics`")
    bigquery.send(f"CREATE TABLE {table} AS SELECT 1 AS id, JSON '[1]' AS j, [1] AS a, b'a' AS b, 0.5 AS f")
    first, second = clone(bigquery, "t"), clone(bigquery, "t")
    bigquery.send(f"UPDATE {table} SET j = JSON '[2]' WHERE TRUE")
    item = item_of(warehouse, "t")
    assert compare(warehouse, bigquery, item, item.original, ["id"], 3).changed == 1
    assert compare(warehouse, bigquery, item, item.original, [], 3).added == 1
    assert first == clone(bigquery, "t") != second
    assert compare(warehouse, bigquery, item, item.original, ["id"], 3).status == "same"
    drop(own_record(names_of(warehouse), bigquery))
    assert (list(bigquery.columns), bigquery.datasets) == ([("groundwork", "analytics", "t")], {"analytics"})


def test_a_table_with_streamed_rows_is_copied_and_not_cloned(bigquery):
    bigquery.send("CREATE SCHEMA `groundwork`.`analytics`")
    bigquery.send("CREATE TABLE `groundwork`.`analytics`.`t` AS SELECT 1 AS id")
    described = bigquery.handle.get_table
    bigquery.handle.get_table = lambda name: SimpleNamespace(
        **vars(described(name)) | {"streaming_buffer": 1}
    )
    clone(bigquery, "t")
    assert bigquery.query("SELECT id FROM `groundwork`.`ann_analytics`.`t`") == [(1,)]
    assert not [job for job in bigquery.jobs if " CLONE " in job]


def test_a_vault_is_checked_and_rehashed(bigquery):
    project = small_vault(BigQueryProject(bigquery))
    assert failures(project) == set()
    rehash(project)
    project.run()
    assert (project.rows("sat", "LENGTH(hk)"), failures(project)) == ([(64,)] * 4, set())


def test_grants_and_the_other_statements_are_understood(bigquery):
    bigquery.send("CREATE TABLE `groundwork`.`analytics`.`hub_customer` (n INT64)")
    statements = [
        sql for _, some in operations(bigquery.warehouse) for sql in some if not sql.startswith("--")
    ]
    for sql in statements:
        bigquery.send(sql)
    assert sum(sql.startswith("GRANT") for sql in statements) == 2
    with pytest.raises(GroundworkError, match="'developers' is none"):
        bigquery.warehouse.grants("developers", None, [item_of(bigquery.warehouse, "t").original], [])


@pytest.mark.parametrize(
    "statement",
    [
        "DELETE `groundwork.{}.t` WHERE TRUE",
        "SELECT 'it\\'s'; INSERT groundwork.{}.t (a) VALUES (1)",
        "# it's\nMERGE `groundwork`.{}.t USING analytics.s ON FALSE WHEN NOT MATCHED THEN INSERT ROW",
        'SELECT """ " drop table analytics.x """; DROP SNAPSHOT TABLE `{}.t`',
        "LOAD DATA OVERWRITE {}.t FROM FILES (format = 'CSV')",
        "CREATE OR REPLACE TABLE my-project.{}.t CLONE analytics.t; INSERT _SESSION.x SELECT 1",
    ],
)
def test_the_guard_reads_bigquerys_spellings(bigquery, statement):
    fence = Fence(names_of(bigquery.warehouse))
    fence.check(statement.format("ann_analytics"))
    with pytest.raises(GroundworkError, match="outside the environment"):
        fence.check(statement.format("analytics"))


def test_the_guard_sees_each_job_of_dbt_bigquery(bigquery):
    class Manager:
        fence = Fence(names_of(bigquery.warehouse))
        profile = SimpleNamespace(
            credentials=SimpleNamespace(groundwork_names=fence._names, groundwork_fence=fence)
        )

        def raw_execute(self, sql, limit=None):
            return sql, limit

    seam._fence_jobs(Manager)
    assert Manager().raw_execute("SELECT 1", limit=2) == ("SELECT 1", 2)
    with pytest.raises(DbtRuntimeError, match="outside the environment"):
        Manager().raw_execute("DELETE analytics.t WHERE TRUE")
