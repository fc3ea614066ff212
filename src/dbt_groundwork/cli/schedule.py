"""`groundwork schedule`."""

import os
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import click

from dbt_groundwork.cli.common import dry_run_option, json_option, project_options, report, warn
from dbt_groundwork.cli.jobs import (
    exits_with_status,
    given_target,
    last_run,
    open_catalog,
    print_steps,
    runner_for,
    say,
)
from dbt_groundwork.errors import GroundworkError, writing
from dbt_groundwork.host.options import ProjectOptions
from dbt_groundwork.jobs.coverage import ScheduledCalls
from dbt_groundwork.jobs.cron import zone_named
from dbt_groundwork.jobs.exporting import HEADER, crontab, meltano_file
from dbt_groundwork.jobs.meltano import Meltano, find_meltano
from dbt_groundwork.jobs.state import Slot, now


@click.group()
def command() -> None:
    """List, check, serve and export schedules."""


@command.command("list")
@project_options
@json_option
def list_schedules(options: ProjectOptions, as_json: bool) -> None:
    """Show each schedule's next run and last result."""
    catalog, _ = open_catalog(options)
    rows = [
        {
            "name": schedule.name,
            "job": schedule.job,
            "interval": schedule.interval,
            "timezone": schedule.timezone,
            "next_run": (due := cron.next_after(now())) and due.astimezone(cron.zone).isoformat(),
            **last_run(Slot(catalog.root, "schedule", schedule.name).last(), cron.zone),
        }
        for schedule, cron in catalog.timetable()
    ]
    report(rows, as_json=as_json, empty="No schedules. Add them under `schedules` in groundwork.yml.")


@command.command()
@click.option("--exclude", multiple=True, metavar="SELECTOR", help="Models that need no schedule.")
@click.option(
    "--meltano-file",
    "meltano_path",
    type=click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path),
    help="By default, the meltano.yml in the project's folder or above it.",
)
@project_options
@json_option
@exits_with_status
def check(exclude: tuple[str, ...], meltano_path: Path | None, options: ProjectOptions, as_json: bool) -> int:
    """Name each stored model that no schedule builds. Exit with status 1 if there is one."""
    from dbt_groundwork.host.jobs import StoredModels
    from dbt_groundwork.host.project import open_project

    catalog, options = open_catalog(options)
    scheduled = ScheduledCalls(catalog, Meltano(meltano_path) if meltano_path else find_meltano(catalog.root))
    clones = catalog.config.clones
    with open_project(options) as project:
        stored = StoredModels(project)
        built: dict[str, set[str]] = defaultdict(set)
        for call in scheduled.calls:
            elsewhere = call.target != options.target if options.target else call.target in clones
            if call.target and elsewhere:
                continue
            try:
                built[call.schedule] |= stored.built_by(call.words)
            except GroundworkError as error:
                scheduled.notes.append(f"{call}: {error}")
        excluded = stored.selected(exclude) if exclude else set()
    left = stored.stale.difference(excluded, *built.values())
    dropped = {name: stored.dropped_by(keys) - excluded for name, keys in built.items()}
    for note in dict.fromkeys(scheduled.notes):
        warn(f"Not counted: {note}")
    rows = [
        {"model": node.name, "materialized": node.config.materialized, "path": node.original_file_path}
        for node in (stored.nodes[key] for key in sorted(left.union(*dropped.values())))
    ]
    report(rows, as_json=as_json, empty="A schedule builds every stored model.")
    if left:
        warn("No schedule builds these. Select them in a scheduled job, or use --exclude.")
    for name, keys in dropped.items():
        if views := ", ".join(sorted(stored.nodes[key].name for key in keys)):
            warn(
                f"Schedule '{name}' drops {views}, by rebuilding what they read. Select them in its job too."
            )
    return 1 if rows else 0


@command.command("run")
@click.argument("name")
@click.option("--if-due", is_flag=True, help="Do nothing unless it fell due in the last 10 minutes.")
@project_options
@dry_run_option
@exits_with_status
def run_schedule(name: str, if_due: bool, options: ProjectOptions, dry_run: bool) -> int:
    """Run one schedule now, with its target and variables, and record the result."""
    catalog, options = open_catalog(options)
    schedule, cron = catalog.schedule(name)
    if dry_run:
        return print_steps(catalog, schedule.job)
    os.environ.update(schedule.env)
    catalog.keep_apart(given_target(options), schedule.target, f"The schedule '{name}'")
    runner = runner_for(catalog, replace(options, target=schedule.target or options.target))
    return runner.run_schedule(schedule, cron, if_due=if_due)


@command.command()
@click.option(
    "--parallel", type=click.IntRange(1, 64), default=1, show_default=True, help="How many jobs run at once."
)
@project_options
@dry_run_option
@exits_with_status
def serve(parallel: int, options: ProjectOptions, dry_run: bool) -> int:
    """Run schedules on this machine until stopped. One that has missed runs is run once, at the start."""
    from dbt_groundwork.jobs.serving import Server

    variables = dict(os.environ)  # without .env, which each run reads afresh
    catalog, options = open_catalog(options)
    if not (jobs := [schedule.job for schedule, cron in catalog.timetable() if cron.expression]):
        raise GroundworkError("No schedule recurs. Add one under `schedules` in groundwork.yml.")
    if dry_run:
        return print_steps(catalog, *dict.fromkeys(jobs))
    Server(catalog.root, options.dbt_arguments(), variables, say, parallel).serve()
    return 0


@command.command()
@click.option(
    "--format", "kind", type=click.Choice(["crontab", "meltano"]), default="crontab", show_default=True
)
@click.option("--output", "-o", type=click.Path(dir_okay=False, path_type=Path), help="By default, print it.")
@click.option("--cron-timezone", metavar="ZONE", help="The zone of cron's clock. By default, this machine's.")
@project_options
def export(kind: str, output: Path | None, cron_timezone: str | None, options: ProjectOptions) -> None:
    """Write the schedules as a crontab, or the jobs and schedules as a file for Meltano to include."""
    from tzlocal import get_localzone

    catalog, resolved = open_catalog(options)
    if options.vars and "\n" in options.vars:
        raise GroundworkError("An exported command is one line. Write --vars as '{name: value}'.")
    if kind == "crontab":
        clock = zone_named(cron_timezone, "--cron-timezone") if cron_timezone else get_localzone()
        text = crontab(catalog, replace(resolved, target=given_target(options)).dbt_arguments(), clock)
    else:
        meltano = find_meltano(catalog.root)
        profiles = options.profiles_dir and resolved.profiles_dir
        arguments = replace(options, project_dir=None, profiles_dir=profiles).dbt_arguments()
        text = meltano_file(catalog, arguments, meltano.root if meltano else catalog.root)
    if output is None:
        click.echo(text, nl=False)
        return
    with writing(output):
        if output.exists() and output.read_bytes()[: len(HEADER)] not in (b"", HEADER.encode()):
            raise GroundworkError(f"{output} was not written by this command. Choose another file.")
        output.write_text(text, encoding="utf-8", newline="\n")
