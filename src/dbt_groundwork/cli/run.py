"""`groundwork run`."""

import click

from dbt_groundwork.cli.common import dry_run_option, json_option, project_options, report
from dbt_groundwork.cli.jobs import exits_with_status, last_run, open_catalog, print_steps, runner_for
from dbt_groundwork.host.options import ProjectOptions
from dbt_groundwork.jobs.state import Slot


@click.command()
@click.argument("jobs", metavar="[JOB]...", nargs=-1)
@click.option("--wait", is_flag=True, help="If a job is already running, wait for it instead of failing.")
@project_options
@dry_run_option
@json_option
@exits_with_status
def command(jobs: tuple[str, ...], wait: bool, options: ProjectOptions, dry_run: bool, as_json: bool) -> int:
    """Run each JOB's tasks in order. Stop at the first that fails, and exit with its status.

    With no JOB, list the jobs and their last results.
    """
    catalog, options = open_catalog(options)
    if not jobs:
        rows = [{"job": job, **last_run(Slot(catalog.root, "job", job).last())} for job in catalog.jobs]
        report(rows, as_json=as_json)
        return 0
    if as_json:
        raise click.UsageError("--json goes with the list of jobs. Leave out JOB.")
    return print_steps(catalog, *jobs) if dry_run else runner_for(catalog, options).run(jobs, wait=wait)
