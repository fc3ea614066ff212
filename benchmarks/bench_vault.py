"""The TPC-H vault: a first load, a 1% batch, and a run with nothing new.

On PostgreSQL, whole `dbt run`s beside datavault4dbt (`--peer datavault4dbt=PATH --peer dbt_utils=PATH`).
On DuckDB, the time in SQL beside the statements of datavault4sqlglot (`--peer datavault4sqlglot=PATH`).
"""

from pathlib import Path

import yaml

from benchmarks.harness import Stopwatch, same_rows, timed_dbt
from benchmarks.settling import settle
from benchmarks.tpch_vault import load, sqlglot_peer
from tests.support.direct import DirectProject

PROJECT = Path(__file__).parent / "tpch_vault" / "project"
MODELS = {path.stem: path.read_text() for path in sorted((PROJECT / "models").glob("*.sql"))}
TABLES = [name for name in MODELS if not name.startswith("stg_")]
VARS = yaml.safe_load((PROJECT / "dbt_project.yml").read_text())["vars"]


def peer_project(bench, ours):
    """An empty project on datavault4dbt, in the schema `peer` of the same database. None without the peer."""
    if bench.engine_type != "postgres" or not {"datavault4dbt", "dbt_utils"} <= bench.peers.keys():
        return None
    peer = bench.peer_project(ours, ("datavault4dbt", "dbt_utils"))
    peer.vars, peer.sources = ours.vars, ours.sources
    return peer


def cases(engine, scale):
    """Yields each case's name once its rows have landed."""

    def database():
        return engine.handle.cursor()

    load.initial(database(), str(scale))
    engine.execute("ANALYZE")
    yield "first load"
    load.batch(database(), 1)
    engine.execute("ANALYZE")
    yield "1% batch"
    yield "nothing new"


def run(bench):
    scale = bench.pick(0.1, 1, 10)
    with bench.project() as project:
        (through_dbt if bench.engine_type == "postgres" else in_sql)(bench, project, scale)


def fill(project):
    project.vars.update(VARS)
    for table in load.TABLES:
        project.source("raw", table)
    for name, text in MODELS.items():
        project.model(name, text)


def through_dbt(bench, ours, scale):
    sides = {"ours": ours, "datavault4dbt": peer_project(bench, ours)}
    sides = {side: project for side, project in sides.items() if project}
    for project in sides.values():
        fill(project)
        timed_dbt(project, "parse")
    for case in cases(ours.engine, scale):
        for side, project in sides.items():
            settle(ours.engine, "raw", project.targets["dev"]["schema"])
            bench.record(case, side, timed_dbt(project, "run", "--threads", "2"))
    for table in TABLES if len(sides) > 1 else ():
        # datavault4dbt settles a tie between a hub's sources by chance.
        names = [
            it.name for it in columns(ours.engine, table) if it.name != "rsrc" or not table.endswith("_h")
        ]
        same_rows(
            ours.engine, *(f"SELECT {', '.join(names)} FROM {it}.{table}" for it in ("analytics", "peer"))
        )


def columns(engine, table):
    return engine.warehouse.columns(engine, engine.warehouse.relation(engine.database, engine.schema, table))


def in_sql(bench, project, scale):
    engine = project.engine
    ours, watch, path = DirectProject(engine), Stopwatch(engine), bench.peers.get("datavault4sqlglot")
    fill(ours)
    for case in cases(engine, scale):
        bench.record(case, "ours", watch.time(ours.run))
        if path:
            statements = sqlglot_peer.statements(path, MODELS, first=case == "first load")
            bench.record(case, "datavault4sqlglot", watch.time(list, map(engine.execute, statements)))
    for table in TABLES if path else ():
        # It has hashes and ghost rows of its own.
        names = [it.name for it in columns(engine, table) if not it.name.startswith(("hk_", "hd_", "rsrc"))]
        if table != "nation_rh":
            real = "ldts BETWEEN '2000-01-01' AND '3000-01-01'"
            same_rows(
                engine,
                *(
                    f"SELECT {', '.join(names)} FROM {it}.{table} WHERE {real}"
                    for it in ("analytics", "peer")
                ),
            )
