"""Options and output that the commands share."""

import functools
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from dbt_groundwork.errors import writing
from dbt_groundwork.host.options import ProjectOptions

_PROJECT_OPTIONS = (
    click.option(
        "--project-dir", metavar="DIR", help="The dbt project. By default it is found as dbt finds it."
    ),
    click.option("--profiles-dir", metavar="DIR", help="The folder that holds profiles.yml."),
    click.option("--target", "-t", metavar="NAME", help="The profile's target."),
    click.option("--vars", metavar="YAML", help="dbt vars, as a YAML mapping."),
)

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON instead of a table.")
dry_run_option = click.option("--dry-run", is_flag=True, help="Print what would be done, and change nothing.")


def project_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """Add dbt's project options, read the project's `.env`, and pass the options on as `options`."""

    @functools.wraps(function)
    def gathered(*args: Any, **kwargs: Any) -> Any:
        from dbt_groundwork.config.dotenv import find_project, load_dotenv

        given = {name: kwargs.pop(name) for name in ("project_dir", "profiles_dir", "target", "vars")}
        load_dotenv(find_project(given["project_dir"]))
        return function(*args, options=ProjectOptions(**given), **kwargs)

    return functools.reduce(lambda command, option: option(command), reversed(_PROJECT_OPTIONS), gathered)


def warn(message: str) -> None:
    click.echo(message, err=True)


def write_file(path: Path, text: str) -> None:
    """Write a file for the user, and any folder above it."""
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")


def report(
    rows: Sequence[Mapping[str, Any]], *, as_json: bool = False, empty: str = "Nothing to show."
) -> None:
    """Print rows that share their keys, as a table or as JSON."""
    if as_json:
        click.echo(json.dumps(list(rows), indent=2, default=str))
    elif not rows:
        click.echo(empty)
    else:
        from rich import box
        from rich.console import Console
        from rich.table import Column, Table
        from rich.text import Text

        headers = [Column(Text(key.replace("_", " ")), overflow="fold") for key in rows[0]]
        table = Table(*headers, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for row in rows:
            table.add_row(*(Text("" if cell is None else str(cell)) for cell in row.values()))
        console = Console()
        (console if console.is_terminal else Console(width=10_000)).print(table)


@contextmanager
def progress(description: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """Show a progress bar on a terminal. Yields the function that advances it."""
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(escape(description), total=total)
        yield functools.partial(bar.advance, task)
