"""`groundwork cdc`."""

from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any

import click

from dbt_groundwork.cli.common import dry_run_option, json_option, project_options, report, write_file
from dbt_groundwork.host.options import ProjectOptions

_SHOWN_GAPS = 3


@click.group()
def command() -> None:
    """Scaffold CDC models, and report on them."""


def _types(_context: Any, _option: Any, given: Sequence[str]) -> dict[str, str]:
    pairs = [[part.strip() for part in text.rpartition("=")[::2]] for text in given]
    if not all(map(all, pairs)):
        raise click.BadParameter("write FIELD=TYPE, such as 'price=numeric(12,2)'.")
    return {name: type_ for name, type_ in pairs}  # noqa: C416


@command.command()
@click.argument("table", metavar="SCHEMA.TABLE")
@click.option(
    "--type", "types", multiple=True, metavar="FIELD=TYPE", callback=_types, help="A field's source type."
)
@click.option("--rest-as-sent", is_flag=True, help="Keep fields of doubtful type as numbers and text.")
@click.option("--key", multiple=True, metavar="FIELD", help="A field of the primary key.")
@click.option("--source-engine", metavar="NAME", help="postgresql, mysql, sqlserver or oracle.")
@click.option("--name", help="The model's name. By default, stg_ and the table's.")
@click.option(
    "--dir",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder to write to, from the project's root. By default, models/cdc.",
)
@dry_run_option
@project_options
def scaffold(
    table: str,
    types: dict[str, str],
    rest_as_sent: bool,
    key: Sequence[str],
    source_engine: str | None,
    name: str | None,
    folder: Path | None,
    dry_run: bool,
    options: ProjectOptions,
) -> None:
    """Write the source and the model for a landing table, from its events. No file is overwritten."""
    from dbt_groundwork.cdc.landing.scaffold import Answers
    from dbt_groundwork.host import cdc_models
    from dbt_groundwork.host.project import open_project

    with open_project(options) as project:
        files = cdc_models.scaffold(
            project, table, Answers(key, types, source_engine, rest_as_sent), name, folder
        )
    for path, text in files.items():
        shown = path.relative_to(project.root) if path.is_relative_to(project.root) else path
        if dry_run:
            click.echo(f"would create {shown}\n\n{text}")
            continue
        write_file(path, text)
        click.echo(f"created {shown}")


@command.command()
@json_option
@project_options
def status(as_json: bool, options: ProjectOptions) -> None:
    """Show each landing table's waiting events, lag, offset gaps, and the fields that no model reads."""
    from dbt_groundwork.host import cdc_models
    from dbt_groundwork.host.project import open_project

    with open_project(options) as project:
        tables = cdc_models.status(project)
    rows = tables if as_json else [_row(table, model) for table in tables for model in table["models"]]
    report(rows, as_json=as_json, empty="The project has no CDC model. `groundwork cdc scaffold` writes one.")


def _row(table: dict[str, Any], model: dict[str, Any]) -> dict[str, Any]:
    gaps = [f"{gap['partition']}:{gap['first']}-{gap['last']}" for gap in table["gaps"]]
    shown = ", ".join(gaps[:_SHOWN_GAPS] + ["..."] * (len(gaps) > _SHOWN_GAPS))
    known = model["waiting"] is not None
    return {
        "table": table["table"],
        "events": "no table" if table["events"] is None else f"{table['events']:,}",
        "model": model["model"],
        "waiting": f"{model['waiting']:,}" if known else "unknown",
        "lag": timedelta(seconds=model["lag_seconds"]) if known else "",
        "offset_gaps": f"{table['missing_offsets']:,} ({shown})" if gaps else "0",
        "rejected": f"{table['rejected']:,}",
        "unread_fields": ", ".join(table["unread_fields"]),
    }
