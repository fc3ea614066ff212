"""A first clone beside `pg_dump | psql`, and a refresh with nothing changed beside `dbt clone`."""

import subprocess
import time

from benchmarks.harness import Timing, same_rows, timed, timed_dbt
from benchmarks.settling import settle
from tests.support.engines import PostgresEngine
from tests.support.servers import postgres_bin

ROW_BYTES = 180
SETTINGS = "environments: {userdev: {clone_from: prod, schema_prefix: ann_}}"
TABLE = """
select n as id, n % 9973 as account, cast(n % 100000 as numeric(12, 2)) / 100 as amount,
    timestamp '2024-01-01' + n * interval '1 second' as ordered_at, md5(cast(n as text)) as token,
    repeat(md5(cast(n % 1000 as text)), 2) || ' a note on the order' as note
from generate_series(1, {rows}) as n
"""


def _write_models(project, models, size):
    """One model in five is a view. Table sizes fall off as 1/rank, as a few large tables dominate."""
    tables = models - models // 5
    scale = size / ROW_BYTES / sum(1 / rank for rank in range(1, tables + 1))
    for rank in range(1, tables + 1):
        project.model(f"table_{rank}", TABLE.format(rows=int(scale / rank)), "table")
    for rank in range(1, models // 5 + 1):
        project.model(f"view_{rank}", f"select id, amount from {{{{ ref('table_{rank}') }}}}", "view")
    return tables


def _dump_and_restore(server):
    started = time.perf_counter()
    dump = [postgres_bin() / "pg_dump", "--schema", "analytics", server.url()]
    restore = [postgres_bin() / "psql", "--quiet", "--set", "ON_ERROR_STOP=1", server.url("restored")]
    with subprocess.Popen(dump, stdout=subprocess.PIPE) as dumping:
        subprocess.run(restore, stdin=dumping.stdout, stdout=subprocess.DEVNULL, check=True)
    if dumping.returncode:
        raise SystemExit("pg_dump failed")
    return Timing(time.perf_counter() - started)


def _settle(engine):
    settle(engine, "analytics")
    engine.release()  # an open session would make production look busy


def run(bench):
    if bench.engine_type != "postgres":
        return
    models, size = bench.pick((20, 100e6), (200, 5e9), (2000, 50e9))
    # PostgreSQL's default. With a larger WAL, both sides wait for a virtual machine to find it memory.
    with bench.project(max_wal_size="1GB") as project:
        engine = project.engine
        schemas = {"prod": "analytics", "userdev": "analytics", "views": "views"}
        project.targets = {
            name: {**engine.profile(), "schema": each, "threads": 4} for name, each in schemas.items()
        }
        project.write("groundwork.yml", SETTINGS)
        tables = _write_models(project, models, size)
        timed(project.start("dbt", "run", "--target", "prod", "--target-path", "production"))
        # Each side starts just after an equal copy was dropped, so neither finds the machine's memory colder.
        engine.execute(f"CREATE DATABASE restored TEMPLATE {engine.database} STRATEGY file_copy")
        _settle(engine)
        engine.execute("DROP DATABASE restored")
        engine.execute("CREATE DATABASE restored")
        bench.record("first clone", "pg_dump | psql", _dump_and_restore(engine.server))
        _settle(engine)
        engine.execute("DROP DATABASE restored")
        engine.release()

        clone = "groundwork", "env", "clone", "--target", "userdev"
        bench.record("first clone", "ours", timed(project.start(*clone)))
        for name in ("table_2", f"table_{tables}", "view_3"):
            same_rows(engine, f"SELECT * FROM ann_analytics.{name}", f"SELECT * FROM analytics.{name}")
        _settle(engine)
        bench.record("refresh, nothing changed", "ours", timed(project.start(*clone)))

        # While a writer is at work, PostgreSQL's counters prove nothing, and rows are counted.
        busy = PostgresEngine(engine.server)
        with busy.transaction():
            bench.record("refresh, production busy", "ours", timed(project.start(*clone)))
        busy.release()

        # The peer runs without us, and like our refresh it finds its parse saved and its views made.
        (project.root / "groundwork.yml").unlink()
        views = "clone", "--target", "views", "--state", "production", "--full-refresh"
        timed_dbt(project, *views)
        timing = timed_dbt(project, *views)
        for case in ("refresh, nothing changed", "refresh, production busy"):
            bench.record(case, "dbt clone", timing)
