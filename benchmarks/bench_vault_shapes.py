"""Vaults of unusual shapes, which nothing was tuned for. The peer is datavault4dbt, on PostgreSQL."""

import time
from contextlib import contextmanager

from benchmarks.bench_vault import VARS, peer_project
from benchmarks.harness import Timing, same_rows, timed_dbt
from tests.support.direct import DirectProject
from tests.vault.vaults import HUB, SAT, call, stage

DAY_0 = "TIMESTAMP '2024-01-01'"
KEYED = {"hk": "id", "hd": {"is_hashdiff": True, "columns": ["val"]}}


def run(bench):
    for case in (widest_satellite, wide_satellite, many_sources, one_busy_key, small_batches, many_models):
        with sides_of(bench) as sides:
            case(bench, sides, sides["ours"].engine)


@contextmanager
def sides_of(bench):
    with bench.project() as ours:
        ours.vars.update(VARS)
        ours.engine.execute("CREATE SCHEMA raw")
        peer = peer_project(bench, ours)
        yield {"ours": ours, **({"datavault4dbt": peer} if peer else {})}


def define(sides, tables, views, models):
    for project in sides.values():
        for table in tables:
            project.source("raw", table)
        for texts, materialized in ((views, "view"), (models, "incremental")):
            for name, text in texts.items():
                project.model(name, text, materialized)


def numbers(first, last):
    return f"generate_series({first}, {last}) AS numbers (n)"


def first_and_batch(bench, sides, name, selects, rows, compared):
    """`selects` has each source table's SELECT list on `n`. The batch is 1% more."""
    engine = sides["ours"].engine
    for project in sides.values():
        timed_dbt(project, "parse")
    for case, start, first, last in (
        ("first load", "CREATE TABLE {} AS", 1, rows),
        ("1% batch", "INSERT INTO {}", rows + 1, rows * 101 // 100),
    ):
        for table, select in selects.items():
            engine.execute(f"{start.format(f'raw.{table}')} SELECT {select} FROM {numbers(first, last)}")
        engine.execute("ANALYZE")
        for side, project in sides.items():
            bench.record(f"{name}, {case}", side, timed_dbt(project, "run"))
    compare(sides, compared)


def compare(sides, query):
    if len(sides) > 1:
        same_rows(sides["ours"].engine, query.format("analytics"), query.format("peer"))


def widest_satellite(bench, sides, engine):
    """datavault4dbt cannot build it: it passes more than PostgreSQL's 100 arguments to a function."""
    wide_satellite(bench, {"ours": sides["ours"]}, engine, 300)


def wide_satellite(bench, sides, engine, width=50):
    rows, names = bench.pick(1000, 50_000, 500_000), [f"c{number}" for number in range(width)]
    hashes = {"hk": "id", "hd": {"is_hashdiff": True, "columns": names}}
    define(
        sides,
        ["t"],
        {"stg": stage(hashed_columns=hashes)},
        {"sat": call("sat_v0", **{**SAT, "src_payload": names})},
    )
    texts = ", ".join(f"'v ' || NULLIF((n + {at}) % 97, 0) AS {name}" for at, name in enumerate(names))
    select = (
        f"n % {rows} AS id, {texts}, {DAY_0} + (n - 1 - (n - 1) % {rows}) * INTERVAL '1 second' AS loaded_at"
    )
    first_and_batch(bench, sides, f"{width} text columns", {"t": select}, rows, "SELECT * FROM {}.sat")


def many_sources(bench, sides, engine):
    rows, tables = bench.pick(2000, 250_000, 2_500_000), [f"t{number}" for number in range(12)]
    views = {f"stg_{table}": stage(table, hashed_columns={"hk": "id"}) for table in tables}
    sources = [{"name": f"stg_{table}", "rsrc_static": table} for table in tables]
    define(sides, tables, views, {"hub": call("hub", **{**HUB, "source_models": sources})})
    selects = {
        table: f"'K' || (n * {at + 1} % {rows * 2}) AS id, "
        f"{DAY_0} + (n - 1 - (n - 1) % {rows} + {at}) * INTERVAL '1 second' AS loaded_at"
        for at, table in enumerate(tables)
    }
    first_and_batch(bench, sides, "12 sources", selects, rows, "SELECT * FROM {}.hub")


def one_busy_key(bench, sides, engine):
    rows = bench.pick(10_000, 1_000_000, 10_000_000)
    define(sides, ["t"], {"stg": stage(hashed_columns=KEYED)}, {"sat": call("sat_v0", **SAT)})
    select = f"1 AS id, 'v' || n % 3 AS val, {DAY_0} + n * INTERVAL '1 second' AS loaded_at"
    first_and_batch(bench, sides, f"one key, {rows:,} changes", {"t": select}, rows, "SELECT * FROM {}.sat")


def small_batches(bench, sides, engine):
    """The last run is timed through dbt. We take the earlier ones without it, and the peer all at once."""
    batches = bench.pick(10, 1000, 10_000)
    direct = DirectProject(engine)
    direct.vars = VARS
    define(
        {**sides, "direct": direct},
        ["t"],
        {"stg": stage(hashed_columns=KEYED)},
        {"sat": call("sat_v0", **SAT)},
    )
    engine.execute("CREATE TABLE raw.t (id INTEGER, val VARCHAR, loaded_at TIMESTAMP)")

    def land(batch):
        row = f"(n + {batch} * 37) % 5000, 'v' || {batch} % 3, {DAY_0} + {batch} * INTERVAL '1 hour'"
        engine.execute(f"INSERT INTO raw.t SELECT {row} FROM {numbers(1, 100)}")

    started = time.perf_counter()
    for batch in range(batches):
        land(batch)
        direct.run(*["sat"] * bool(batch))
    bench.record(f"{batches:,} small batches, without dbt", "ours", Timing(time.perf_counter() - started))
    for project in sides.values():
        timed_dbt(project, "run")
    land(batches)
    for side, project in sides.items():
        bench.record(f"one more after {batches:,} small batches", side, timed_dbt(project, "run"))
    compare(sides, "SELECT * FROM {}.sat")


def many_models(bench, sides, engine):
    count = bench.pick(20, 1000, 10_000)
    engine.execute(f"CREATE TABLE raw.t AS SELECT 1 AS id, 'v' || 1 AS val, {DAY_0} AS loaded_at")
    views, models = {}, {}
    for number in range(count // 4):
        views[name := f"stg_{number}"] = stage(hashed_columns=KEYED)
        models[f"hub_{number}"] = call("hub", **{**HUB, "source_models": name})
        models[f"sat_{number}"] = call("sat_v0", **{**SAT, "source_model": name})
        views[f"v1_{number}"] = call("sat_v1", sat_v0=f"sat_{number}", hashkey="hk", hashdiff="hd")
    define(sides, ["t"], views, models)
    for side, project in sides.items():
        bench.record(f"parse {count:,} models", side, timed_dbt(project, "parse", "--no-partial-parse"))
        timed_dbt(project, "run")
        bench.record(
            f"parse and compile {count:,} models", side, timed_dbt(project, "compile", "--no-partial-parse")
        )
