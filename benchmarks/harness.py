"""What the benchmarks share. Each `bench_*` module has `run(bench)`, and reports through `bench`."""

import json
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from tests.support.engines import DuckDBEngine, PostgresEngine
from tests.support.projects import DbtProject
from tests.support.servers import PostgresServer

SIZES = ("small", "usual", "large")
POSTGRES_SETTINGS = {"shared_buffers": "2GB", "work_mem": "128MB", "max_wal_size": "8GB"}
METER = (sys.executable, "-I", "-S", Path(__file__).with_name("meter.py"))


@dataclass
class Timing:
    seconds: float
    peak_mib: float | None = None
    model_seconds: float | None = None
    """For dbt: the time that its models took to compile and run, added up."""


def start(*command):
    """Start a program, given by its path, for `timed`. A project's own `start` does the same."""
    return subprocess.Popen([*METER, *command], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def timed(process):
    """Wait for a process from `start`. Its peak memory is that of the largest of it and its children."""
    output = process.communicate()[0]
    if process.returncode:
        raise SystemExit(f"{process.args[len(METER) :]} failed:\n{output[-4000:]}")
    _, seconds, peak_mib = output.splitlines()[-1].split()
    return Timing(float(seconds), float(peak_mib))


def timed_dbt(project, *arguments):
    timing = timed(project.start("dbt", *arguments))
    if arguments[0] in ("run", "build"):
        results = json.loads((project.root / "target/run_results.json").read_text())["results"]
        timing.model_seconds = sum(result["execution_time"] for result in results)
    return timing


class Stopwatch:
    """Adds up the time that an engine spends in statements."""

    def __init__(self, engine):
        self._send, self._seconds = engine.execute, 0.0
        engine.execute = self._timed

    def _timed(self, *statement):
        started = time.perf_counter()
        try:
            return self._send(*statement)
        finally:
            self._seconds += time.perf_counter() - started

    def time(self, work, *arguments):
        self._seconds = 0.0
        work(*arguments)
        return Timing(self._seconds)


def same_rows(engine, ours, theirs):
    """Stop unless two queries return the same rows, duplicates included."""
    for left, right in ((ours, theirs), (theirs, ours)):
        if extra := engine.scalar(f"SELECT COUNT(*) FROM (({left}) EXCEPT ALL ({right})) AS extra"):
            raise SystemExit(f"{extra} rows of\n  {left}\nare not in\n  {right}")


@dataclass
class Bench:
    engine_type: str
    size: str
    peers: dict[str, Path]
    """Checkouts of the dbt packages to compare with, by package name. Without one, only ours is timed."""
    timings: dict = field(default_factory=lambda: defaultdict(lambda: defaultdict(list)))

    def pick(self, small, usual, large):
        return dict(zip(SIZES, (small, usual, large), strict=True))[self.size]

    @contextmanager
    def project(self, **postgres):
        """An empty dbt project on an empty database. `project.root.parent` is scratch space."""
        with (
            TemporaryDirectory(prefix="groundwork-bench-") as folder,
            patch.object(DbtProject, "launcher", METER),
        ):
            if self.engine_type == "duckdb":
                yield DbtProject(DuckDBEngine(Path(folder)), Path(folder) / "ours")
            else:
                with PostgresServer(**{**POSTGRES_SETTINGS, **postgres}) as server:
                    yield DbtProject(PostgresEngine(server), Path(folder) / "ours")

    def peer_project(self, ours, packages):
        """An empty project with these packages and without us, in the schema `peer` of the same database."""
        peer = DbtProject(ours.engine, ours.root.parent / "peer")
        (peer.root / "groundwork.yml").unlink()
        peer.write("packages.yml", json.dumps({"packages": [{"local": name} for name in packages]}))
        (peer.root / "dbt_packages").mkdir()
        for name in packages:
            (peer.root / "dbt_packages" / name).symlink_to(self.peers[name])
        peer.targets["dev"]["schema"] = "peer"
        return peer

    def record(self, case, side, timing):
        """`side` is "ours", "exported", or the name of the peer or baseline."""
        self.timings[case][side].append(timing)
        print(f"  {case}, {side}: {timing.seconds:.2f} s", flush=True)

    def rows(self):
        """Medians, with each side's time as a multiple of ours."""
        for case, sides in self.timings.items():
            medians = {side: _median(timings) for side, timings in sides.items()}
            ours = medians.get("ours", Timing(None))
            for side, timing in medians.items():
                yield {
                    "case": case,
                    "engine": self.engine_type,
                    "size": self.size,
                    "side": side,
                    "runs": len(sides[side]),
                    **vars(timing),
                    "ratio": _ratio(timing.seconds, ours.seconds),
                    "model_ratio": _ratio(timing.model_seconds, ours.model_seconds),
                }


def _median(timings):
    columns = zip(*(vars(timing).values() for timing in timings), strict=True)
    return Timing(*(None if None in column else round(statistics.median(column), 3) for column in columns))


def _ratio(theirs, ours):
    return round(theirs / ours, 2) if theirs and ours else None
