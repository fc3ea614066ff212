"""A dbt project on an engine, run by real dbt."""

import contextlib
import io
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import yaml
from click.testing import CliRunner

from dbt_groundwork.cli import main


class RunFailed(Exception):
    """A run did not succeed. The text is what the user would read."""


@dataclass
class Outcome:
    success: bool
    output: str
    result: object = None


class BaseProject:
    """What a behaviour test may use. Such a test runs the same with and without dbt."""

    def __init__(self, engine):
        self.engine = engine
        self.vars = {}
        self.sources = {}

    def source(self, source, table, columns=None):
        """Declare `source(source, table)`, in the schema of that name. With `columns`, create it too."""
        self.sources.setdefault(source, set()).add(table)
        if columns:
            self.engine.execute(f"CREATE SCHEMA IF NOT EXISTS {source}")
            self.engine.execute(f"CREATE TABLE {source}.{table} ({columns})")

    def table(self, model):
        warehouse = self.engine.warehouse
        return warehouse.relation(self.engine.database, self.engine.schema, warehouse.fold(model)).sql

    def rows(self, model, columns="*", where="TRUE"):
        """The model's rows as tuples, in a fixed order."""
        found = self.engine.query(f"SELECT {columns} FROM {self.table(model)} WHERE {where}")
        return sorted(found, key=lambda row: [(cell is None, _sortable(cell)) for cell in row])


def _sortable(cell):
    return (
        repr(cell) if isinstance(cell, dict | list) else bytes(cell) if isinstance(cell, memoryview) else cell
    )


class DbtProject(BaseProject):
    launcher = ()
    """The words that `start` puts before a command."""

    def __init__(self, engine, root):
        super().__init__(engine)
        self.root = root
        self.settings = {"name": "shop", "profile": "shop", "flags": {"send_anonymous_usage_stats": False}}
        self.targets = {"dev": engine.profile()}
        self.write("groundwork.yml", "")

    def write(self, path, text):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text if isinstance(text, bytes) else text.encode())
        return file

    def model(self, name, text, materialized="incremental"):
        self.write(f"models/{name}.sql", f"{{{{ config(materialized='{materialized}') }}}}\n{text}")

    def save(self):
        """Write the project's settings, and let go of the database."""
        self.write("dbt_project.yml", yaml.safe_dump({**self.settings, "vars": self.vars}))
        profile = {"target": next(iter(self.targets)), "outputs": self.targets}
        self.write("profiles.yml", yaml.safe_dump({self.settings["profile"]: profile}))
        if self.sources:
            sources = [
                {"name": name, "tables": [{"name": table} for table in sorted(tables)]}
                for name, tables in self.sources.items()
            ]
            self.write("models/_sources.yml", yaml.safe_dump({"sources": sources}))
        self.engine.release()

    @contextlib.contextmanager
    def _inside(self):
        from dbt.adapters.duckdb.connections import DuckDBConnectionManager

        self.save()
        try:
            with contextlib.chdir(self.root):
                yield
        finally:
            # dbt-duckdb keeps its file open until the process ends.
            if (environment := DuckDBConnectionManager._ENV) is not None:
                environment.close()
            DuckDBConnectionManager.close_all_connections()

    def dbt(self, *arguments, check=True):
        """Run dbt in this process."""
        from dbt.cli.main import dbtRunner

        output = io.StringIO()
        with self._inside(), contextlib.redirect_stdout(output):
            ran = dbtRunner().invoke([*arguments, "--no-use-colors", "--log-level-file", "none"])
        return _checked(Outcome(ran.success, output.getvalue(), ran.result), check)

    def groundwork(self, *arguments, check=True, input=None):
        """Run `groundwork` in this process. A traceback is always a failure."""
        with self._inside():
            ran = CliRunner().invoke(main, list(map(str, arguments)), input=input, catch_exceptions=False)
        return _checked(Outcome(ran.exit_code == 0, ran.output, ran), check)

    def start(self, program, *arguments, env=None, **options):
        """Start `dbt` or `groundwork` as a process of its own."""
        self.save()
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, **options}
        command = [*self.launcher, Path(sys.executable).with_name(program), *map(str, arguments)]
        return subprocess.Popen(command, cwd=self.root, env={**os.environ, **(env or {})}, **options)

    def run(self, *models, full_refresh=False):
        """Build the named models, or all."""
        self.dbt("run", *(["--select", *models] if models else []), *["--full-refresh"] * full_refresh)


def _checked(outcome, check):
    if check and not outcome.success:
        raise RunFailed(outcome.output)
    return outcome
