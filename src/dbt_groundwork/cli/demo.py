"""`groundwork demo`: write the example project, and take it through the commands that a user would type."""

import contextlib
import os
import shlex
import shutil
from collections import Counter
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

from dbt_groundwork.cli import main
from dbt_groundwork.cli.common import report
from dbt_groundwork.errors import GroundworkError, writing
from dbt_groundwork.host.options import ProjectOptions

_EXAMPLE = Path(__file__).parent.parent / "demo" / "project"
_MARKER = ".groundwork-demo"
_DATABASES = ("prod.duckdb", "prod.duckdb.wal", "dev.duckdb", "dev.duckdb.wal")


@click.command()
@click.argument(
    "folder", metavar="[DIR]", default="groundwork-demo", type=click.Path(file_okay=False, path_type=Path)
)
def command(folder: Path) -> None:
    """Write an example project into DIR, and build it on DuckDB. It needs no network."""
    if find_spec("dbt") is None or find_spec("dbt.adapters.duckdb") is None:
        raise GroundworkError("The demo runs on DuckDB. Install dbt-groundwork with the extra [duckdb].")
    _write(folder)
    with contextlib.chdir(folder):
        _heading("Land Debezium events. Then migrate, and build CDC state, a vault, Iterable and a mart.")
        _groundwork("land", "events/1_first.jsonl", "--into", "raw.customers")
        _dbt("seed")
        _dbt("build", "--exclude", "resource_type:seed")
        before = _customers()

        _heading("A second batch comes late. Most of its events are older than some already loaded.")
        _groundwork("land", "events/2_late.jsonl", "--into", "raw.customers")
        _dbt("build", "--select", "source:raw+")
        click.echo()
        report(_changes(before, _customers()))

        _heading("A developer clones production, lowers the bar for a VIP, and compares.")
        _groundwork("env", "clone", "--select", "+customer_summary", target="dev")
        click.secho("$ export VIP_BALANCE=3", fg="cyan")
        os.environ["VIP_BALANCE"] = "3"
        _dbt("run", "--select", "customer_summary", target="dev")
        _groundwork("env", "diff", "--select", "customer_summary", target="dev")
    click.echo(f"\nThe project is in {folder}. Its README.md says what to try next.")


def _write(folder: Path) -> None:
    """Add the files that are missing, so that edits survive, and start from empty databases."""
    with writing(folder):
        if folder.exists() and any(folder.iterdir()) and not (folder / _MARKER).exists():
            raise GroundworkError(
                f"{folder} holds files that the demo did not write. Name a new or empty folder."
            )
        folder.mkdir(parents=True, exist_ok=True)
        (folder / _MARKER).touch()
        for file in _EXAMPLE.rglob("*.*"):
            if not (copy := folder / file.relative_to(_EXAMPLE)).exists():
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, copy)
        for name in _DATABASES:
            (folder / name).unlink(missing_ok=True)


def _heading(text: str) -> None:
    click.secho(f"\n{text}\n", bold=True)


def _start(words: tuple[str, ...], target: str) -> ProjectOptions:
    """Show a command. The options are all given, so that no DBT_ variable can point it elsewhere."""
    click.secho(f"$ {shlex.join(words)}{'' if target == 'prod' else f' --target {target}'}", fg="cyan")
    return ProjectOptions(".", ".", target)


def _groundwork(*arguments: str, target: str = "prod") -> None:
    options = _start(("groundwork", *arguments), target)
    main([*arguments, *options.dbt_arguments()], standalone_mode=False)


def _dbt(*arguments: str, target: str = "prod") -> None:
    from dbt_groundwork.host.project import run_dbt

    ran = run_dbt([*arguments, "--quiet", "--no-write-json"], _start(("dbt", *arguments), target))
    if not ran.success:
        raise GroundworkError("dbt failed. If you edited the project, undo that or name another folder.")
    nodes = (result.node for result in ran.result)
    counts = Counter(
        "migration" if n.config.materialized == "migration" else str(n.resource_type) for n in nodes
    )
    click.echo(f"OK: {', '.join(f'{count} {kind}' + 's' * (count != 1) for kind, count in counts.items())}.")


def _customers() -> dict[int, tuple[Any, ...]]:
    from dbt_groundwork.host.project import open_project

    with open_project(ProjectOptions(".", ".", "prod")) as project, project.connect() as session:
        rows = session.query("SELECT id, name, CAST(balance AS TEXT), versions FROM shop.customer_summary")
    return {row[0]: row[1:] for row in rows}


def _changes(before: dict[int, tuple[Any, ...]], after: dict[int, tuple[Any, ...]]) -> list[dict[str, Any]]:
    rows = []
    for key in sorted(before | after):
        old, new = before.get(key), after.get(key)
        if old and new:
            cells = [was if was == now else f"{was} -> {now}" for was, now in zip(old, new, strict=True)]
            change = "none" if old == new else "late history" if old[:2] == new[:2] else "updated"
        else:
            cells, change = list(old or new or ()), "deleted" if old else "new"
        rows.append(
            dict(zip(("id", "change", "name", "balance", "versions"), (key, change, *cells), strict=True))
        )
    return rows
