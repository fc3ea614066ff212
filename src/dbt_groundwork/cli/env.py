"""`groundwork env`."""

import json
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from dbt_groundwork.cli.common import dry_run_option, json_option, progress, project_options, report, warn
from dbt_groundwork.errors import GroundworkError
from dbt_groundwork.host.options import ProjectOptions

if TYPE_CHECKING:
    from dbt_groundwork.environments.diff import Difference
    from dbt_groundwork.environments.records import Record

_SELECTING = ("--select", "-s", "--exclude")
_yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask.")


class _Selecting(click.Command):
    """As in dbt, --select and --exclude take every word up to the next option."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spread: list[str] = []
        option = None
        for word in args:
            if word.startswith("-"):
                option = word if word in _SELECTING else None
            elif option and spread[-1] != option:
                spread.append(option)
            spread.append(word)
        return super().parse_args(ctx, spread)


def _selection(function: Callable[..., Any]) -> Callable[..., Any]:
    select = click.option("--select", "-s", multiple=True, metavar="SELECTOR...", help="As in dbt.")
    exclude = click.option("--exclude", multiple=True, metavar="SELECTOR...", help="As in dbt.")
    return select(exclude(function))


@click.group()
def command() -> None:
    """Clone production for a developer, compare it, and clean up."""


@command.command(cls=_Selecting)
@project_options
@_selection
@click.option("--overwrite", is_flag=True, help="Also replace the tables that you changed.")
@click.option("--adopt", is_flag=True, help="Take tables that already have the environment's names as yours.")
@click.option("--threads", type=click.IntRange(1, 64), default=4, show_default=True, help="Copies at once.")
@dry_run_option
@json_option
def clone(
    options: ProjectOptions, select: Sequence[str], exclude: Sequence[str], as_json: bool, **how: Any
) -> None:
    """Copy production's tables, and build the views over them. Run again, it refreshes what changed."""
    from dbt_groundwork.environments.clone import Action, Options, as_row
    from dbt_groundwork.host.environments import commands

    with progress("Cloning", 1) as advance:
        outcomes = commands.clone(options, select, exclude, Options(**how), advance)
    rows = sorted(map(as_row, outcomes), key=lambda row: row["relation"])
    if as_json:
        return report(rows, as_json=True)
    report([row for row in rows if row["action"] != Action.CURRENT], empty="Nothing to do.")
    counts = Counter(outcome.action for outcome in outcomes)
    words = ("copied", "built", "current", "kept", "skipped", "dropped")
    totals = ", ".join(
        f"{counts[action]} {word}"
        for action, word in zip(Action, words, strict=True)
        if counts[action] or action is not Action.DROP
    )
    return click.echo(
        f"Dry run, so nothing changed. Otherwise: {totals}." if how["dry_run"] else f"{totals}."
    )


@command.command("list")
@project_options
@json_option
def list_(options: ProjectOptions, as_json: bool) -> None:
    """Show each environment's owner, age and size."""
    from rich.filesize import decimal

    from dbt_groundwork.environments.cleanup import summary
    from dbt_groundwork.host.environments.commands import visit_environments

    rows: list[dict[str, Any]] = []
    visit_environments(options, lambda record: rows.append(summary(record)), warn, changing=False)
    readable = [
        {
            **{key: row[key] for key in ("environment", "prefix", "owner")},
            "age": _duration(row["age_seconds"]),
            "idle": _duration(row["idle_seconds"]),
            "relations": row["relations"],
            "size": None if row["bytes"] is None else decimal(row["bytes"]),
        }
        for row in rows
    ]
    report(rows if as_json else readable, as_json=as_json, empty="No environments.")


def _duration(seconds: int) -> str:
    units = (("d", 86400), ("h", 3600), ("m", 60))
    return next((f"{seconds // size}{unit}" for unit, size in units if seconds >= size), f"{seconds}s")


@command.command(cls=_Selecting)
@project_options
@_selection
@click.option("--key", metavar="COLUMN,...", help="Match rows by these. By default, by each model's own key.")
@click.option("--samples", type=click.IntRange(0, 1000), default=3, show_default=True, help="Of each change.")
@click.option("--exit-code", is_flag=True, help="Exit with 1 if anything differs.")
@json_option
def diff(
    options: ProjectOptions,
    select: Sequence[str],
    exclude: Sequence[str],
    key: str | None,
    samples: int,
    exit_code: bool,
    as_json: bool,
) -> None:
    """Compare the environment's columns and rows with production's."""
    from dbt_groundwork.host.environments.commands import compare

    columns = [name.strip() for name in (key or "").split(",") if name.strip()]
    with progress("Comparing", 1) as advance:
        found = compare(options, select, exclude, columns, samples, advance)
    rows = [asdict(difference) for difference in found]
    shown = ("name", "status", "production_rows", "rows", "added", "removed", "changed")
    brief = [{key: row[key] for key in shown} for row in rows]
    report(rows if as_json else brief, as_json=as_json, empty="Nothing is cloned or built here yet.")
    for difference in found:
        if difference.status == "different" and not as_json:
            click.echo("\n  ".join(["\n" + difference.name, *_details(difference)]))
    if exit_code and any(difference.status != "same" for difference in found):
        raise SystemExit(1)


def _details(found: Difference) -> list[str]:
    def pairs(values: Mapping[str, Any]) -> str:
        return ", ".join(f"{name}={_shown(value)}" for name, value in values.items())

    lines = [f"key: {', '.join(found.key)}" if found.key else "no key, so whole rows are compared; see --key"]
    lines += [f"column added: {name}" for name in found.added_columns]
    lines += [f"column removed: {name}" for name in found.removed_columns]
    lines += [f"column retyped: {name}, {old} -> {new}" for name, (old, new) in found.retyped_columns.items()]
    lines += [f"rows with another {name}: {count}" for name, count in found.changed_columns.items()]
    for sample in found.samples:
        before, after = sample["production"], sample["here"]
        if sample["change"] == "changed":
            moves = (f"{name} {_shown(before[name])} -> {_shown(value)}" for name, value in after.items())
            lines.append(f"~ {pairs(sample['key'])}: {', '.join(moves)}")
        else:
            lines.append(f"+ {pairs(after)}" if after else f"- {pairs(before)}")
    return lines


def _shown(value: str | None) -> str:
    if value is None:
        return "NULL"
    return json.dumps(value if len(value) <= 60 else value[:57] + "...", ensure_ascii=False)


def _agreed(rows: Sequence[Mapping[str, str]], *, yes: bool, dry_run: bool, as_json: bool) -> bool:
    """Show what is to be dropped, and ask."""
    report(rows, as_json=as_json, empty="Nothing to drop.")
    if not rows or dry_run:
        return False
    return yes or click.confirm(f"Drop these {len(rows)} objects?", abort=True, err=True)


def _drop(record: Record) -> None:
    from dbt_groundwork.environments import cleanup

    left = cleanup.drop(record)
    stay = f" These schemas hold other things, and stay: {', '.join(left)}." if left else ""
    warn(f"Dropped environment '{record.about['prefix'] or record.about['environment']}'.{stay}")


@command.command()
@project_options
@_yes_option
@dry_run_option
@json_option
def drop(options: ProjectOptions, **asking: bool) -> None:
    """Remove what this environment cloned or built."""
    from dbt_groundwork.environments.cleanup import doomed
    from dbt_groundwork.host.environments.commands import own_environment

    with own_environment(options) as record:
        if _agreed(doomed(record) if record.about else [], **asking):
            _drop(record)


@command.command()
@project_options
@click.option("--older-than", required=True, metavar="AGE", help="Since the last clone or run, such as 7d.")
@_yes_option
@dry_run_option
@json_option
def expire(options: ProjectOptions, older_than: str, **asking: bool) -> None:
    """Remove the target's environments, whoever's they are, that have not been used lately."""
    from dbt_groundwork.environments.cleanup import doomed, parse_age, since
    from dbt_groundwork.host.environments.commands import visit_environments

    age = parse_age(older_than)
    shown: dict[str, list[dict[str, str]]] = {}
    failed = []

    def find(record: Record) -> None:
        if since(record, "used") >= age:
            shown[record.table.sql] = doomed(record)

    def remove(record: Record) -> None:
        # Looked at again, since somebody may have come back to it while we were asking.
        if record.table.sql in shown and since(record, "used") >= age:
            try:
                _drop(record)
            except GroundworkError as error:
                failed.append(f"'{record.about['prefix']}': {error}")

    visit_environments(options, find, warn, changing=True)
    if _agreed([row for rows in shown.values() for row in rows], **asking):
        visit_environments(options, remove, warn, changing=True)
    if failed:
        raise GroundworkError("\n".join(["Some environments were not dropped.", *failed]))


@command.command()
@project_options
@click.option("--role", default="developer", show_default=True, help="The role that developers are given.")
@json_option
def grants(options: ProjectOptions, role: str, as_json: bool) -> None:
    """Print the SQL for a role that reads production and writes only development. None of it is run."""
    from dbt_groundwork.host.environments import commands

    statements = commands.grants(options, role)
    click.echo(json.dumps(statements, indent=2) if as_json else "\n".join(f"{each};" for each in statements))
