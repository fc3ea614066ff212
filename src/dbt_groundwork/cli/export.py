"""`groundwork export`."""

from pathlib import Path

import click

from dbt_groundwork.cli.common import dry_run_option, json_option, progress, project_options, report, warn
from dbt_groundwork.errors import GroundworkError
from dbt_groundwork.host.options import ProjectOptions


@click.command("export")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--check", is_flag=True, help="Write nothing, and exit 1 if DIR is out of date.")
@dry_run_option
@json_option
@project_options
def command(folder: Path, check: bool, dry_run: bool, as_json: bool, options: ProjectOptions) -> None:
    """Write to DIR a plain dbt project that needs no plugin and no package.

    Column types are read from the target, so build the project there first.
    """
    from dbt_groundwork.exporting.folder import Folder
    from dbt_groundwork.host.export.project import check_destination, exported
    from dbt_groundwork.host.project import open_project

    folder = folder.resolve()
    with open_project(options) as project, progress("Exporting", 1) as advance:
        check_destination(project, folder)
        files = exported(project, advance)
    try:
        destination = Folder(folder, files)
        changes = destination.changes()
        if dry_run:
            destination.check_ours()
        elif not check:
            destination.write()
    except OSError as error:
        raise GroundworkError(f"Cannot export to {folder}: {error}. Choose another folder.") from None
    if as_json or check or dry_run or not changes:
        rows = [{"file": name, "change": change} for name, change in changes.items()]
        report(rows, as_json=as_json, empty=f"{folder} is up to date.")
    else:
        click.echo(f"Exported {len(files)} files to {folder}; {len(changes)} changed.")
    if check and changes:
        raise GroundworkError(f"{folder} is out of date. Run `groundwork export {folder}`.")
    if project.warehouse.leases_loads and not check:
        warn("On this warehouse, never let two runs of an exported model overlap.")
