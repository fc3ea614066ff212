"""What `run`, `schedule` and `docs` share."""

import functools
import os
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

import click

from dbt_groundwork.cli.common import warn
from dbt_groundwork.config.dotenv import find_project
from dbt_groundwork.host.options import ProjectOptions
from dbt_groundwork.jobs.catalog import Catalog
from dbt_groundwork.jobs.running import BUSY, Runner
from dbt_groundwork.jobs.state import AlreadyRunningError, Record


def say(message: str) -> None:
    warn(f"{datetime.now():%Y-%m-%d %H:%M:%S}  {message}")


def open_catalog(options: ProjectOptions) -> tuple[Catalog, ProjectOptions]:
    """The project's jobs, and options that still hold in its folder, where tasks run."""
    root = find_project(options.project_dir)
    named = options.profiles_dir or os.getenv("DBT_ENGINE_PROFILES_DIR") or os.getenv("DBT_PROFILES_DIR")
    beside = (str(folder) for folder in (Path.cwd(), root) if (folder / "profiles.yml").is_file())
    profiles = str(Path(named).resolve()) if named else next(beside, None)
    return Catalog(root), replace(options, project_dir=str(root), profiles_dir=profiles)


def given_target(options: ProjectOptions) -> str | None:
    return options.target or os.getenv("DBT_ENGINE_TARGET") or os.getenv("DBT_TARGET") or None


def runner_for(catalog: Catalog, options: ProjectOptions) -> Runner:
    def default_target() -> str:
        from dbt_groundwork.host.project import open_project

        with open_project(options) as project:
            return project.target_name

    return Runner(catalog, say, default_target, given_target(options), options.profiles_dir, options.vars)


def exits_with_status(function: Callable[..., int]) -> Callable[..., None]:
    @functools.wraps(function)
    def exiting(*args: Any, **kwargs: Any) -> None:
        try:
            status = function(*args, **kwargs)
        except AlreadyRunningError as error:
            warn(f"Error: {error}")
            status = BUSY
        click.get_current_context().exit(status)

    return exiting


def print_steps(catalog: Catalog, *jobs: str) -> int:
    for line in [f"{job}: {step}" for job in jobs for step in catalog.steps(job)]:
        click.echo(line)
    return 0


def last_run(record: Record, zone: Any = None) -> dict[str, Any]:
    started, finished = record.started, record.finished
    return {
        "last_run": started and started.astimezone(zone).isoformat(timespec="seconds"),
        "result": record.result,
        "seconds": round((finished - started).total_seconds(), 1) if started and finished else None,
        "exit_status": record.exit_status,
        "failed_task": record.failed_task,
    }
