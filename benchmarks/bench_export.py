"""Exported projects beside live ones: the vault, CDC and Iterable, on the other benchmarks' data.

Each case is given as a whole `dbt run`, and as the time that its statements took, from dbt's log.
The export is run by this environment's dbt, which leaves a project without groundwork.yml alone.
"""

import json

from benchmarks import bench_cdc, bench_vault
from benchmarks.harness import Timing, same_rows, timed, timed_dbt
from benchmarks.iterable_data import DAYS, sync
from benchmarks.settling import settle
from tests.cdc.support import CUSTOMERS, call
from tests.export.support import Export, relations

CASES = ("first build", "1% batch", "nothing new")
_JSON_LOG = ("--log-format-file", "json", "--log-file-max-bytes", "0")


def vault(bench, project):
    """Each of these sets a project up, and yields whenever the rows of the next case have landed."""
    bench_vault.fill(project)
    yield from bench_vault.cases(project.engine, bench.pick(0.01, 1, 10))


def cdc(bench, project):
    events = bench.pick(20_000, 2_000_000, 20_000_000)
    project.model("state", call("to_stg_layer", fields=CUSTOMERS))
    yield bench_cdc.land(project, events, 1, events)
    yield bench_cdc.land(project, events, events + 1, events + events // 100)
    yield


def iterable(bench, project):
    events = (
        bench.pick(10_000, 100_000, 1_000_000)
        if bench.engine_type == "postgres"
        else bench.pick(10_000, 1_000_000, 10_000_000)
    )
    project.write("groundwork.yml", "connectors: [iterable]")
    yield sync(project.engine, events, range(DAYS - 1))
    yield sync(project.engine, events, range(DAYS - 1, DAYS))
    yield


def run(bench, subjects=(vault, cdc, iterable)):
    for subject in subjects:
        with bench.project() as live:
            export, engine = Export(live), live.engine
            export.move_to("twin")
            for case, _ in zip(CASES, subject(bench, live), strict=True):
                _measure(bench, f"{subject.__name__}, {case}", "ours", live)
                if case == CASES[0]:
                    bench.record(
                        f"{subject.__name__}, export",
                        "ours",
                        timed(live.start("groundwork", "export", export.root)),
                    )
                _measure(bench, f"{subject.__name__}, {case}", "exported", export)
            theirs = relations(engine, "twin")
            for name, table in relations(engine, engine.schema).items():
                same_rows(engine, f"SELECT * FROM {table}", f"SELECT * FROM {theirs[name]}")


def _measure(bench, case, side, project):
    if project.engine.type == "postgres":
        settle(project.engine, "raw")
    timed_dbt(project, "parse")
    (log := project.root / "logs/dbt.log").unlink()
    bench.record(case, side, timed_dbt(project, "run", *_JSON_LOG))
    events = map(json.loads, log.read_text().splitlines())
    statements = [event["data"] for event in events if event["info"]["name"] == "SQLQueryStatus"]
    bench.record(f"{case}, SQL", side, Timing(sum(statement.get("elapsed", 0) for statement in statements)))
