"""Production is a file that one process can write, or several can read."""

import subprocess
import sys
from contextlib import contextmanager

import pytest

from dbt_groundwork.environments.plan import Form
from dbt_groundwork.errors import GroundworkError

pytestmark = pytest.mark.parametrize("engine", ["duckdb"], indirect=True)

WRITER = """
import duckdb, sys
connection = duckdb.connect(sys.argv[1], config={"autoinstall_known_extensions": False})
connection.execute("UPDATE analytics.orders SET id = 2")
print(flush=True)
sys.stdin.read()
"""


@contextmanager
def killed_writer(path):
    command = [sys.executable, "-c", WRITER, path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout.readline()
            yield
        finally:
            process.kill()


def test_production_is_let_go_and_its_log_is_read(direct):
    direct.table("orders")
    direct.clone()
    with killed_writer(direct.prod.path):  # while the environment's file is still open
        with pytest.raises(GroundworkError, match="in use by another process"):
            direct.clone()
        assert direct.rows("orders") == [(1,)]
    assert direct.prod.path.with_suffix(".duckdb.wal").exists()
    assert direct.clone() == {"orders": "copy"} and direct.rows("orders") == [(2,)]


def test_a_clone_outlives_productions_file(direct):
    direct.table("orders")
    direct.item("feed", Form.SOURCE)
    direct.prod.execute("CREATE VIEW analytics.feed AS SELECT * FROM groundwork.analytics.orders")
    direct.clone()
    direct.prod.path.unlink()
    assert direct.rows("feed") == direct.rows("orders") == [(1,)]
    with pytest.raises(GroundworkError, match="does not exist"):
        direct.clone()
    assert not direct.prod.path.exists()


@pytest.mark.slow
def test_production_may_be_named_by_a_variable(shop):
    environment = """{clone_from: "{{ env_var('NOT_SET', 'prod') }}", schema_prefix: ann_}"""
    shop.project.write("groundwork.yml", f"environments: {{userdev: {environment}}}\nlong_running: [big]")
    shop.project.model("big", "select 1 as n", "table")
    shop.dbt("run", "--target", "prod")
    shop.clone()
    assert [row["prefix"] for row in shop.report("list")] == ["ann_"]
    assert "Production's last full build took" in shop.refused("run")
