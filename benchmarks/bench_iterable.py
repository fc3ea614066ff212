"""All of Iterable's models: a first build, a 1% batch, and a run with nothing new.

On PostgreSQL, `--peer iterable=… --peer fivetran_utils=… --peer dbt_utils=…` adds fivetran/iterable, and
each case is also given as the time that the server spent on SQL. The peer does not build on DuckDB.
"""

import time

from benchmarks.harness import Timing, same_rows, timed_dbt
from benchmarks.iterable_data import DAYS, sync
from dbt_groundwork.sql import Relation
from tests.connectors.support import FINAL

PACKAGES = ("iterable", "fivetran_utils", "dbt_utils")


def run(bench):
    postgres = bench.engine_type == "postgres"
    events = bench.pick(10_000, 100_000, 1_000_000) if postgres else bench.pick(10_000, 1_000_000, 10_000_000)
    with bench.project() as ours:
        engine, sides = ours.engine, {"ours": ours}
        ours.write("groundwork.yml", "connectors: [iterable]")
        if postgres and all(name in bench.peers for name in PACKAGES):
            sides["iterable"] = _peer(bench, ours)
        cases = {"first build": range(DAYS - 1), "1% batch": range(DAYS - 1, DAYS), "nothing new": None}
        for case, days in cases.items():
            if days:
                sync(engine, events, days)
            for side, project in sides.items():
                _measure(bench, f"{events:,} events, {case}", side, project)
            if case == "first build" and "iterable" in sides:
                # Later the peer's rows go stale: it never revisits the events of a user who has changed.
                for model in FINAL:
                    same_rows(
                        engine, *(f"SELECT * FROM {one}_iterable.{model}" for one in (engine.schema, "peer"))
                    )
        _check_against_a_full_refresh(ours)


def _peer(bench, ours):
    peer = bench.peer_project(ours, PACKAGES)
    # Without statistics the peer's plans are far worse. It is spared those of tables that no model reads.
    (analyze,) = ours.engine.warehouse.gather_statistics(Relation(None, None, "this", "{{ this }}"))
    wanted = f"model.config.materialized != 'view' and model.name not in {FINAL[2:]}"
    hook = f"{{% if {wanted} %}}{analyze}{{% endif %}}"
    peer.settings["models"] = {"iterable": {"+post-hook": hook}}
    return peer


def _server_seconds(engine):
    engine.release()
    time.sleep(0.3)  # a backend reports its time as it exits
    return engine.scalar("SELECT active_time / 1000 FROM pg_stat_database WHERE datname = current_database()")


def _measure(bench, case, side, project):
    on_server = project.engine.type == "postgres"
    before = _server_seconds(project.engine) if on_server else 0
    bench.record(case, side, timed_dbt(project, "run"))
    if on_server:
        bench.record(f"{case}, SQL", side, Timing(_server_seconds(project.engine) - before))


def _check_against_a_full_refresh(project):
    """By a sum of hashes, since comparing ten million wide rows takes longer than building them."""
    engine = project.engine
    digest = "hash(t)" if engine.type == "duckdb" else "hashtextextended(CAST(t AS TEXT), 0)"

    def fingerprints():
        query = f"SELECT COUNT(*), SUM({digest}) FROM {engine.schema}_iterable.{{}} AS t"
        return {model: engine.query(query.format(model)) for model in FINAL}

    before = fingerprints()
    timed_dbt(project, "run", "--full-refresh")
    if differing := [model for model, found in fingerprints().items() if found != before[model]]:
        raise SystemExit(f"A full refresh changed the rows of {', '.join(differing)}")
