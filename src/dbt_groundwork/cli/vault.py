"""`groundwork vault`."""

from dataclasses import asdict
from pathlib import Path

import click

from dbt_groundwork.cli.common import json_option, progress, project_options, report, write_file
from dbt_groundwork.errors import GroundworkError, suggest
from dbt_groundwork.host.options import ProjectOptions


@click.group()
def command() -> None:
    """Check the Data Vault, or draw it."""


@command.command()
@click.argument("models", nargs=-1)
@json_option
@project_options
def check(models: tuple[str, ...], as_json: bool, options: ProjectOptions) -> None:
    """Look for repeated keys, orphans, wrong hashes, and hashdiffs that miss their payload.

    It checks the named MODELS, or all, and exits with 1 if any check fails.
    """
    from dbt_groundwork.host.project import open_project
    from dbt_groundwork.host.vault import entities_of, operation
    from dbt_groundwork.vault.checks import Checker

    with open_project(options) as project:
        entities, findings = entities_of(project), []
        with operation(project) as model:
            checker = Checker(model, entities)
            for name in set(models) - set(checker.tables):
                hint = suggest(name, checker.tables)
                raise GroundworkError(f"'{name}' is not a vault model that stores rows. {hint}")
            with progress("Checking", len(models or checker.tables)) as advance:
                for name in models or checker.tables:
                    findings += checker.check(name)
                    advance(1)
    report([asdict(finding) for finding in findings], as_json=as_json)
    statuses = [finding.status for finding in findings]
    if not as_json:
        click.echo(", ".join(f"{statuses.count(it)} {it}" for it in ("passed", "failed", "skipped")))
    if "failed" in statuses:
        raise SystemExit(1)
    if "passed" not in statuses:
        raise GroundworkError("Nothing could be checked. Build the vault first.")


@command.command()
@click.option(
    "--format",
    "format_",
    type=click.Choice(["mermaid", "svg"]),
    help="By default, svg for an --output of *.svg.",
)
@click.option("--output", "-o", type=click.Path(dir_okay=False, path_type=Path), help="Write to this file.")
@json_option
@project_options
def diagram(format_: str | None, output: Path | None, as_json: bool, options: ProjectOptions) -> None:
    """Draw hubs, links and satellites. It needs no connection."""
    from dbt_groundwork.host.project import open_project
    from dbt_groundwork.host.vault import entities_of
    from dbt_groundwork.vault.diagram import Diagram

    if output and not format_ and output.suffix.lower() in (".png", ".jpg", ".jpeg", ".gif", ".pdf"):
        raise GroundworkError(f"Cannot draw {output}: only SVG and Mermaid are written. Name it *.svg.")
    with open_project(options) as project:
        picture = Diagram(entities_of(project))
    if as_json:
        tables = picture.entities.items()
        report(
            [{"model": name, "kind": it.kind, "refers_to": picture.edges[name]} for name, it in tables],
            as_json=True,
        )
        return
    is_svg = format_ == "svg" if format_ else output is not None and output.suffix.lower() == ".svg"
    text = picture.svg() if is_svg else picture.mermaid()
    if output is None:
        click.echo(text, nl=False)
    else:
        write_file(output, text)
