"""`python -m benchmarks`: time our features beside their peers."""

import itertools
import json
import os
import pkgutil
import traceback
from importlib import import_module
from pathlib import Path

import click

from benchmarks.harness import SIZES, Bench
from dbt_groundwork.cli.common import report

NAMES = [
    module.name.removeprefix("bench_")
    for module in pkgutil.iter_modules([str(Path(__file__).parent)])
    if module.name.startswith("bench_")
]
ENGINES = ("duckdb", "postgres")


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(NAMES))
@click.option("--engine", "engines", multiple=True, type=click.Choice(ENGINES), default=ENGINES)
@click.option("--size", "sizes", multiple=True, type=click.Choice(SIZES), default=SIZES)
@click.option("--repeat", default=3, show_default=True, help="Runs to take the median of.")
@click.option("--peer", "peers", multiple=True, metavar="NAME=PATH", help="A checkout of a dbt package.")
@click.option("--output", type=click.File("a"), help="Append the results here, as JSON Lines.")
def main(names, engines, sizes, repeat, peers, output):
    os.environ.update(DO_NOT_TRACK="1", DBT_SEND_ANONYMOUS_USAGE_STATS="false")
    paths = {name: Path(path).resolve() for name, _, path in (peer.partition("=") for peer in peers)}
    results, failed = [], []
    for size, name, engine in itertools.product(sizes, names or NAMES, engines):
        print(f"{name} on {engine}, {size}", flush=True)
        bench = Bench(engine, size, paths)
        try:
            for _ in range(repeat):
                import_module(f"benchmarks.bench_{name}").run(bench)
        except SystemExit, Exception:
            # Its rows were not shown to be equal, so its times are dropped. The others take hours.
            traceback.print_exc()
            failed.append(f"{name} on {engine}, {size}")
            continue
        results += (rows := [{"benchmark": name, **row} for row in bench.rows()])
        if output:
            output.writelines(json.dumps(row) + "\n" for row in rows)
            output.flush()
    report(results)
    if failed:
        raise click.ClickException(f"These failed, and have no result: {'; '.join(failed)}.")


main()
