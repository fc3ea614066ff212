"""`groundwork migrate`."""

import functools
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING, Any

import click

from dbt_groundwork.cli.common import (
    dry_run_option,
    json_option,
    progress,
    project_options,
    report,
    warn,
    write_file,
)
from dbt_groundwork.errors import GroundworkError
from dbt_groundwork.host.options import ProjectOptions
from dbt_groundwork.migrations.files import NEW_FILE_NOTE, Migration, Version, next_stem, slug

if TYPE_CHECKING:
    from dbt_groundwork.host.migrations.project import Migrations
    from dbt_groundwork.migrations.plan import Plan
    from dbt_groundwork.migrations.runner import Migrator
    from dbt_groundwork.migrations.upkeep import Change

_lock_timeout_option = click.option(
    "--lock-timeout",
    type=click.FloatRange(min=0),
    metavar="SECONDS",
    help="How long to wait for another run. By default 600.",
)


@contextmanager
def _opened(
    options: ProjectOptions,
    lock_timeout: float | None,
    out_of_order: bool | None = None,
    *,
    applying: bool = False,
) -> Iterator[tuple[Migrations, Migrator]]:
    from dbt_groundwork.host.environments.guards import migrating
    from dbt_groundwork.host.migrations.project import migrations_of
    from dbt_groundwork.host.project import open_project

    with open_project(options) as project:
        migrations = migrations_of(
            project,
            warn,
            migrations_lock_timeout=lock_timeout,
            migrations_out_of_order=out_of_order,
        )
        recorded = migrating(project.runtime_config, project.manifest) if applying else nullcontext()
        with recorded, migrations.connect() as migrator:
            yield migrations, migrator


@contextmanager
def _planned(migrator: Migrator, dry_run: bool) -> Iterator[Plan]:
    """The plan, under the lock unless nothing will be changed."""
    if dry_run:
        yield migrator.survey()
    else:
        with migrator.locked():
            yield migrator.prepared()


def _print_sql(migrator: Migrator, file: Migration, entry: Any = None) -> None:
    from dbt_groundwork.migrations.runner import progress_checksums, resume_point

    statements = migrator.statements(file, migrator.preview(file))
    click.echo(f"-- {file.path}")
    for statement in statements[resume_point(file, entry, progress_checksums(statements)) - 1 :]:
        ends_in_comment = "--" in statement.sql.rpartition("\n")[2]
        click.echo(statement.sql + ("\n;" if ends_in_comment else ";"))
    click.echo()


def _run_files(
    migrator: Migrator, files: Sequence[tuple[Migration, Any]], dry_run: bool
) -> Iterator[Migration]:
    """Run or print each file. Each is yielded first, so that the caller can stop before it."""
    with progress("Migrating", len(files)) as advance:
        for file, entry in files:
            yield file
            if dry_run:
                _print_sql(migrator, file, entry)
            else:
                migrator.run(file, entry)
                click.echo(f"ran {file.path}")
            advance(1)


class _Group(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        # An option before the subcommand counts as its own. Dropping a --dry-run or --target would do harm.
        given = {
            name: value for name, value in ctx.params.items() if value is not None and value is not False
        }
        ctx.default_map = dict.fromkeys(self.commands, given)
        return super().invoke(ctx)


@click.group(cls=_Group, invoke_without_command=True)
@click.option("--to", metavar="VERSION", help="Stop after this version.")
@click.option("--out-of-order", is_flag=True, default=None, help="Also apply a lower version that came late.")
@_lock_timeout_option
@dry_run_option
@project_options
def command(
    options: ProjectOptions,
    to: str | None,
    out_of_order: bool | None,
    lock_timeout: float | None,
    dry_run: bool,
) -> None:
    """Apply the pending migrations, each once and in order."""
    if click.get_current_context().invoked_subcommand:
        return
    last = Version.parse(to) if to else None
    with (
        _opened(options, lock_timeout, out_of_order or None, applying=not dry_run) as (migrations, migrator),
        _planned(migrator, dry_run) as plan,
    ):
        plan.check(out_of_order=migrator.out_of_order)
        due = migrations.in_order(plan.pending)
        if last:
            wanted = [place for place, file in enumerate(due, 1) if file.version and file.version <= last]
            due = due[: max(wanted, default=0)]
        if not due:
            click.echo(f"{'-- ' * dry_run}No migration is pending{f' up to {last}' if last else ''}.")
        if not dry_run:
            migrations.create_schemas(migrator, due)
        entries = {item.subject.key: item.entry for item in plan.items}
        for file in _run_files(migrator, [(file, entries[file.key]) for file in due], dry_run):
            if reason := migrations.waits_for(migrator, file):
                click.echo(f"{'-- ' * dry_run}{reason}")
                if not dry_run:
                    click.echo(f"Still pending: {len(due) - due.index(file)}.")
                    break


@command.command()
@click.option("--check", is_flag=True, help="Exit with 1 if anything is pending or would stop a run.")
@_lock_timeout_option
@json_option
@project_options
def status(options: ProjectOptions, check: bool, lock_timeout: float | None, as_json: bool) -> None:
    """List each migration and its state."""
    with _opened(options, lock_timeout) as (_, migrator):
        plan = migrator.survey()
    stamp = ("installed_datetime", "installed_by", "duration_ms")
    details = (*stamp, "checksum", "statement_reached", "error") if as_json else stamp
    rows = [
        {
            "version": item.subject.version and str(item.subject.version),
            "name": item.subject.name,
            "state": item.state,
            **{name: getattr(item.entry, name, None) for name in details},
            **({"problem": item.problem} if as_json else {}),
        }
        for item in plan.items
    ]
    report(
        rows, as_json=as_json, empty="There are no migrations. Add one with `groundwork migrate new NAME`."
    )
    problems = [item.problem for item in plan.items if item.problem]
    if problems and not as_json:
        click.echo("\n" + "\n".join(problems))
    if check and (problems or plan.pending):
        raise SystemExit(1)


@command.command()
@click.argument("name", nargs=-1, required=True)
@click.option("--version", metavar="VERSION", help="By default, the one after the highest.")
@click.option("--repeatable", is_flag=True, help="An R__ file, applied again whenever it changes.")
@click.option("--undo", "with_undo", is_flag=True, help="Write its U file too.")
@dry_run_option
@project_options
def new(
    options: ProjectOptions,
    name: Sequence[str],
    version: str | None,
    repeatable: bool,
    with_undo: bool,
    dry_run: bool,
) -> None:
    """Write the next migration's file."""
    from dbt_groundwork.host.migrations.project import new_files_place
    from dbt_groundwork.host.project import open_project

    if repeatable and (version or with_undo):
        raise GroundworkError(
            "A repeatable migration has no version and no undo file. Leave that option out."
        )
    description = " ".join(name).removesuffix(".sql")
    with open_project(options) as project:
        folder, existing = new_files_place(project)
    if repeatable:
        files = {f"R__{slug(description)}": "Applied again whenever its SQL changes."}
    else:
        stem = next_stem(existing, description, Version.parse(version) if version else None)
        files = {f"V{stem}": NEW_FILE_NOTE}
        files |= {f"U{stem}": f"Undoes V{stem}."} if with_undo else {}
    paths = {folder / f"{stem}.sql": comment for stem, comment in files.items()}
    for path in filter(lambda path: path.exists(), paths):
        raise GroundworkError(f"{path} exists. Edit it, or choose another name.")
    for path, comment in paths.items():
        if not dry_run:
            write_file(path, f"-- {comment}\n")
        click.echo(f"{'would create' if dry_run else 'created'} {path.relative_to(project.root)}")


def _change_history(
    options: ProjectOptions,
    lock_timeout: float | None,
    dry_run: bool,
    changes_for: Callable[[Migrator, Plan], list[Change]],
) -> None:
    with _opened(options, lock_timeout) as (_, migrator), _planned(migrator, dry_run) as plan:
        changes = changes_for(migrator, plan)
        if dry_run:
            lines = [f"{sql};" for sql in migrator.setup(plan)] if changes else []
            lines += [f"-- {change.label}: {change.outcome}\n{change.sql};" for change in changes]
        else:
            migrator.commit([change.sql for change in changes])
            lines = [f"{change.label}: {change.outcome}" for change in changes]
    click.echo("\n".join(lines) or f"{'-- ' * dry_run}The history needs no change.")


@command.command()
@click.argument("version", required=False)
@click.option("--from", "source", metavar="TABLE", help="A Flyway or schemachange history, as schema.table.")
@_lock_timeout_option
@dry_run_option
@project_options
def baseline(
    options: ProjectOptions,
    version: str | None,
    source: str | None,
    lock_timeout: float | None,
    dry_run: bool,
) -> None:
    """Record the files up to VERSION as applied, without running them."""
    from dbt_groundwork.migrations import upkeep

    last = Version.parse(version) if version else None
    if source:
        changes_for = functools.partial(upkeep.take_over, table=source, up_to=last)
    elif last:
        changes_for = functools.partial(upkeep.baseline, version=last)
    else:
        raise click.UsageError("Give a VERSION, or --from with another tool's history table.")
    _change_history(options, lock_timeout, dry_run, changes_for)


@command.command()
@click.option("--resume", is_flag=True, help="The next run goes on from the statement that the file reached.")
@click.option("--finished", is_flag=True, help="You have completed the file by hand.")
@_lock_timeout_option
@dry_run_option
@project_options
def repair(
    options: ProjectOptions, resume: bool, finished: bool, lock_timeout: float | None, dry_run: bool
) -> None:
    """Unblock a file that stopped midway, or accept edited and removed files.

    Without an option, a file that stopped will run again from its first statement.
    """
    from dbt_groundwork.migrations import upkeep

    if resume and finished:
        raise click.UsageError("Give --resume or --finished, not both.")
    remedy = upkeep.Remedy.RESUME if resume else upkeep.Remedy.FINISHED if finished else upkeep.Remedy.RESTART
    _change_history(options, lock_timeout, dry_run, functools.partial(upkeep.repair, remedy=remedy))


@command.command()
@click.option("--to", metavar="VERSION", help="Undo every version above this one.")
@_lock_timeout_option
@dry_run_option
@project_options
def undo(options: ProjectOptions, to: str | None, lock_timeout: float | None, dry_run: bool) -> None:
    """Undo the highest applied version, through its U file."""
    down_to = Version.parse(to) if to else None
    with _opened(options, lock_timeout) as (_, migrator), _planned(migrator, dry_run) as plan:
        if not list(_run_files(migrator, migrator.to_undo(plan, down_to), dry_run)):
            click.echo(f"{'-- ' * dry_run}There is nothing to undo.")
