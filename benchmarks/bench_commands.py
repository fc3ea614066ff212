"""The `groundwork` commands that no other benchmark times, on the TPC-H vault and on landed events.

A job is timed beside the plain `dbt run` that it wraps. Each report must find nothing wrong.
"""

import shutil

from benchmarks import bench_cdc, bench_vault
from benchmarks.harness import same_rows, timed, timed_dbt
from tests.cdc.support import CUSTOMERS, call
from tests.export.support import relations
from tests.support.projects import DbtProject

SETTINGS = """
environments: {userdev: {clone_from: prod, schema_prefix: ann_}}
jobs: [{name: load, tasks: ["dbt:run"]}]
schedules: [{name: nightly, job: load, interval: "@daily"}]
"""


def run(bench):
    for subject in (vault, cdc):
        with bench.project() as project:
            subject(bench, project)


def _command(bench, project, case, *options):
    bench.record(case, "ours", timed(project.start("groundwork", *case.split(), *options)))


def vault(bench, project):
    engine, profile = project.engine, project.engine.profile()
    own_file = {"path": str(project.root.parent / "userdev.duckdb")} if "path" in profile else {}
    project.targets = {"prod": profile, "userdev": {**profile, **own_file}}
    project.write("groundwork.yml", SETTINGS)
    bench_vault.fill(project)
    next(bench_vault.cases(engine, bench.pick(0.01, 0.1, 1)))

    plain = DbtProject(engine, project.root.parent / "plain")
    shutil.copytree(project.root / "models", plain.root / "models")
    plain.vars, plain.sources, plain.targets["dev"]["schema"] = project.vars, project.sources, "plain"
    for each in (project, plain):
        timed_dbt(each, "parse")
    _command(bench, project, "run load")
    bench.record("run load", "dbt run", timed_dbt(plain, "run"))
    theirs = relations(engine, "plain")
    for name, table in relations(engine, engine.schema).items():
        same_rows(engine, f"SELECT * FROM {table}", f"SELECT * FROM {theirs[name]}")

    for case in ("--help", "vault check", "vault diagram", "schedule check"):
        _command(bench, project, case)
    _command(bench, project, "env clone", "--target", "userdev")
    _command(bench, project, "env diff", "--target", "userdev", "--exit-code")


def cdc(bench, project):
    events = bench.pick(20_000, 200_000, 2_000_000)
    project.model("state", call("to_stg_layer", fields=CUSTOMERS))
    bench_cdc.land(project, events, 1, events)
    timed_dbt(project, "run")
    _command(bench, project, "cdc status")
