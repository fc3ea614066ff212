"""An exported project, and the three kinds of dbt that can run it."""

import os
import subprocess

import duckdb
import pytest
import yaml

from tests.support.projects import DbtProject, Outcome, RunFailed

DUCKDB_ONLY = pytest.mark.parametrize("engine", ["duckdb"], indirect=True)
POSTGRES_ONLY = pytest.mark.parametrize("engine", ["postgres"], indirect=True)
PROGRAMS = {"plain": "GROUNDWORK_PLAIN_DBT", "v2": "GROUNDWORK_DBT_V2"}
"""`make test-export` sets these to a dbt Core without this package, and to the v2 binary."""

_NO_CALLS_HOME = ["--no-version-check", "--no-send-anonymous-usage-stats"]


def runs_on(*pairs, quick=()):
    """Each pair is "engine-dbt". The dbt `here` is this process's, which leaves an export alone."""
    marked = [
        pytest.param(*pair.split("-"), id=pair, marks=() if pair in quick else pytest.mark.slow)
        for pair in (*quick, *pairs)
    ]
    return pytest.mark.parametrize("engine, kind", marked, indirect=["engine"])


BOTH_DBTS = ("postgres-plain", "duckdb-v2")


class Export(DbtProject):
    """`live`, exported to a folder beside it. It starts on the same target."""

    def __init__(self, live, kind="here"):
        self.live, self.kind, self.engine = live, kind, live.engine
        self.root = live.root.parent / "exported"
        self.targets = {name: dict(target) for name, target in live.targets.items()}
        if kind != "here" and not os.environ.get(PROGRAMS[kind]):
            pytest.skip(f"{PROGRAMS[kind]} is not set")
        if kind == "v2" and not self.engine.path.exists():
            # The driver that v2 loads is an older DuckDB.
            duckdb.connect(self.engine.path, config={"storage_compatibility_version": "v1.4.0"}).close()

    def export(self, *options, check=True):
        return self.live.groundwork("export", self.root, *options, check=check)

    def text(self, path):
        return (self.root / path).read_text(encoding="utf-8")

    def move_to(self, schema):
        self.targets["dev"]["schema"] = schema

    def save(self):
        profile = {"target": next(iter(self.targets)), "outputs": self.targets}
        self.write("profiles.yml", yaml.safe_dump({self.live.settings["profile"]: profile}))
        self.engine.release()

    def start(self, program, *arguments, env=None):
        if self.kind == "here":
            return super().start(program, *arguments, env=env)
        self.save()
        command = [os.environ[PROGRAMS[self.kind]], *arguments]
        if self.kind == "v2":
            # It would download a driver if it found none, so it gets no network.
            command = ["unshare", "-n", *command, *_NO_CALLS_HOME]
        env = {**os.environ, "DBT_DISABLE_VERSION_CHECK": "1", "RUST_BACKTRACE": "0", **(env or {})}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen(command, cwd=self.root, env=env, **pipes)

    def dbt(self, *arguments, check=True):
        if self.kind == "here":
            return super().dbt(*arguments, check=check)
        process = self.start("dbt", *arguments)
        output = process.communicate()[0]
        if check and process.returncode:
            raise RunFailed(output)
        return Outcome(not process.returncode, output)

    def fails(self, *arguments):
        """What a command that must fail prints, on one line."""
        outcome = self.dbt(*arguments, check=False)
        assert not outcome.success, outcome.output
        return " ".join(outcome.output.split())


def relations(engine, prefix):
    """The tables and views in the schemas whose names start so, by the rest of their names."""
    found = engine.query("SELECT table_schema, table_name FROM information_schema.tables")
    return {
        (schema.removeprefix(prefix), name): f'"{schema}"."{name}"'
        for schema, name in found
        if schema.startswith(prefix) and "__gw_" not in name and name != "change_history"
    }


def assert_same_rows(engine, live, exported):
    """Every relation under the schema `live` has a twin under `exported`. Returns how many rows they hold."""
    ours, theirs, total = relations(engine, live), relations(engine, exported), 0
    assert ours.keys() == theirs.keys()
    for name in ours:
        left, right = (
            sorted(engine.query(f"SELECT CAST(gw_row AS TEXT) FROM {one[name]} AS gw_row"))
            for one in (ours, theirs)
        )
        assert left == right, name
        total += len(left)
    return total
