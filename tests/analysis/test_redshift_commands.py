"""Each statement that a command sends to Redshift is parsed."""

import sys
from contextlib import nullcontext
from types import SimpleNamespace

import pytest

from dbt_groundwork.cdc.landing.kafka.positions import Position, read_positions, write_positions
from dbt_groundwork.cdc.landing.status import table_status
from dbt_groundwork.environments.cleanup import drop
from dbt_groundwork.environments.diff import compare
from dbt_groundwork.environments.records import own_record
from dbt_groundwork.errors import GroundworkError
from dbt_groundwork.migrations.files import Migration
from dbt_groundwork.warehouses.redshift.landing import S3_VARIABLE
from tests.analysis.operations import clone, item_of, names_of, rehash, small_vault
from tests.analysis.redshift_engine import RedshiftEngine
from tests.analysis.test_redshift import check
from tests.landing.helpers import capture, destination, land, records, stored
from tests.migrations.support import START, log, logs, migrator
from tests.support.direct import DirectProject
from tests.vault.test_safety import failures


@pytest.fixture
def redshift(tmp_path):
    return RedshiftEngine(tmp_path)


def test_landing_and_its_status(redshift, monkeypatch):
    monkeypatch.delenv(S3_VARIABLE, raising=False)
    monkeypatch.setitem(sys.modules, "redshift_connector", SimpleNamespace(Error=KeyError))
    data, to = capture("basic"), destination(redshift)
    for part in (b"".join(data.splitlines(True)[:3]), data, data):
        land(redshift, part)
    for offset in (1, 2):
        with redshift.transaction():
            write_positions(to, "it's", {0: Position(offset, 0, 0, 0)})
    assert read_positions(to, "it's") == {0: Position(2, 0, 0, 0)}
    assert table_status(to, [])["events"] == len(records(data))
    check(redshift.sent)
    assert stored(redshift) == records(data)


def test_migrations_under_a_lease(redshift):
    def migrate(*texts):
        runner = migrator(redshift, *(Migration.of(f"{n}.sql", text) for n, text in enumerate(texts, 1)))
        runner.connect = lambda: nullcontext(redshift)
        with runner.locked():
            for file in runner.prepared().pending:
                runner.run(file, runner.recheck(file).entry)

    with pytest.raises(GroundworkError, match="absent"):
        migrate(START + logs("a"), "select 1 from absent")
    migrate(START + logs("a"), logs("b"))
    check([sql for sql in redshift.sent if "analytics.log" not in sql])  # those are the user's
    assert log(redshift) == ["a", "b"]


def test_a_clone_is_made_refreshed_compared_and_dropped(redshift):
    warehouse, item = redshift.warehouse, item_of(redshift.warehouse, "t")
    redshift.execute("CREATE SCHEMA analytics")
    redshift.execute("CREATE TABLE analytics.t AS SELECT 1 AS id, TRUE AS b, 0.5 AS f, GETDATE() AS moment")
    first, second = clone(redshift, "t"), clone(redshift, "t")
    redshift.execute("UPDATE analytics.t SET b = FALSE")
    assert compare(warehouse, redshift, item, item.original, ["id"], 3).changed == 1
    assert compare(warehouse, redshift, item, item.original, [], 3).added == 1
    assert first == clone(redshift, "t") != second
    drop(own_record(names_of(warehouse), redshift))
    check(redshift.sent)
    assert redshift.query("SELECT schema_name FROM svv_redshift_tables WHERE table_name = 't'") == [
        ("analytics",)
    ]


def test_a_vault_is_checked_and_rehashed(redshift):
    project = small_vault(DirectProject(redshift))
    redshift.sent.clear()
    assert failures(project) == set()
    rehash(project)
    check(redshift.sent)
    assert project.rows("sat", "LENGTH(hk)") == [(64,)] * 4
