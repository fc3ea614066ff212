"""`groundwork init`."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

import click

from dbt_groundwork.cli.common import dry_run_option, write_file
from dbt_groundwork.config import FILE_NAME
from dbt_groundwork.config.dotenv import find_project
from dbt_groundwork.config.reading import parse_yaml, read_text
from dbt_groundwork.errors import writing

_SETTINGS = """\
# This file turns dbt-groundwork on for the project. Every key is optional.

# connectors: [iterable]

# environments:                   # keyed by dbt target
#   userdev:
#     clone_from: prod            # the target that is production
#     schema_prefix: "{{ env_var('USER_PREFIX') }}_"

# long_running: ["tag:heavy"]     # never built in full in a cloned environment

# commands:
#   run_marts: build --select marts
# jobs:
#   - {name: marts_refresh, tasks: ["dbt:run_marts"]}
# schedules:
#   - {name: marts_refresh, job: marts_refresh, interval: "0 8 * * 1,3,5"}
"""
_PROJECT = """\
name: {name}
profile: {name}
model-paths: [models, migrations]

flags:
  send_anonymous_usage_stats: false
"""
_PROFILES = """\
{name}:
  target: prod
  outputs:
    prod:
      type: duckdb
      path: warehouse.duckdb
      threads: 4
    # A developer's clone of it. Turn it on under `environments` in groundwork.yml.
    # userdev:
    #   type: duckdb
    #   path: userdev.duckdb
    #   threads: 4
"""
_MACROS = (
    "{{% macro generate_{0}_name(custom_{0}_name, node) %}}"
    "{{{{ return(groundwork.{0}_name(custom_{0}_name, node)) }}}}{{% endmacro %}}\n"
)
_MACROS_HEAD = (
    "{# dbt's own names in production; in a cloned environment, the mapped ones.\n"
    "   To write either macro yourself, take it out of here. #}\n"
)
_IGNORED = ("target/", "logs/", "dbt_packages/", "*.duckdb", "*.duckdb.wal", ".env", ".user.yml")


def _new_project(root: Path) -> dict[str, str]:
    name = re.sub(r"[^a-z0-9]+", "_", root.name.lower()).strip("_")
    # A project named like one of the bundled packages would hide it, and YAML reads `no` as false.
    if (
        not name[:1].isalpha()
        or name in ("groundwork", "datavault4dbt", "debezium_stg", "iterable")
        or not isinstance(parse_yaml(name, root.name), str)
        or name.startswith("dbt")
    ):
        name = f"my_{name or 'project'}"
    return {
        "dbt_project.yml": _PROJECT.format(name=name),
        "profiles.yml": _PROFILES.format(name=name),
        "models/.gitkeep": "",
        "migrations/.gitkeep": "",
    }


def _paths(root: Path, key: str, default: str) -> object:
    settings = root / "dbt_project.yml"
    written = parse_yaml(read_text(settings), settings.name) if settings.is_file() else {}
    return written.get(key, [default]) if isinstance(written, dict) else None


def _naming_macros(root: Path) -> dict[str, str]:
    """A file with those of the naming macros that the project does not define itself."""
    folders = _paths(root, "macro-paths", "macros")
    if not folders or not isinstance(folders, list) or any("{" in str(folder) for folder in folders):
        return {}  # we cannot tell which are defined, and names are mapped without them too
    name = f"{folders[0]}/groundwork_naming.sql"
    files = (
        file for folder in folders for file in (root / str(folder)).rglob("*.sql") if file != root / name
    )
    code = "\n".join(map(read_text, files))
    absent = [
        part for part in ("schema", "database") if not re.search(rf"macro\s+generate_{part}_name\b", code)
    ]
    return {name: _MACROS_HEAD + "".join(map(_MACROS.format, absent))} if absent else {}


def _create(root: Path, name: str, text: str, dry_run: bool) -> None:
    path = root / name
    if path.exists() or path.is_symlink():
        click.echo(f"kept    {name}")
        return
    if not dry_run:
        write_file(path, text)
    click.echo(f"{'would create' if dry_run else 'created'} {name}")


def _ignore(root: Path, wanted: Sequence[str], dry_run: bool) -> None:
    """Have git ignore these, unless one of its patterns speaks of them already, for or against."""
    path = root / ".gitignore"
    if not path.is_file():
        _create(root, path.name, "".join(f"{name}\n" for name in wanted), dry_run)
        return
    written = path.read_bytes()  # git knows no encoding
    patterns = [re.sub(r"^!?(\*\*)?/?", "", line.rstrip()) for line in written.decode("latin-1").splitlines()]
    if not (missing := [name for name in wanted if not any(fnmatchcase(name, one) for one in patterns)]):
        return
    if not dry_run:
        end = "\r\n" if b"\r\n" in written else "\n"
        start = end if written[-1:] not in b"\n" else ""
        with writing(path), path.open("ab") as file:
            file.write((start + end.join(missing) + end).encode())
    click.echo(f"{'would add' if dry_run else 'added  '} {' '.join(missing)} to .gitignore")


@click.command()
@click.option(
    "--project-dir",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder. By default, the dbt project that holds the current folder, or else the current folder.",
)
@dry_run_option
def command(project_dir: Path | None, dry_run: bool) -> None:
    """Add dbt-groundwork to a dbt project, or start a DuckDB project. No file is overwritten."""
    root = find_project(project_dir)
    files = {} if (root / "dbt_project.yml").is_file() else _new_project(root)
    with writing(root):
        for name, text in {**files, FILE_NAME: _SETTINGS, **_naming_macros(root)}.items():
            _create(root, name, text, dry_run)
        # The manual has each developer put a prefix, and passwords, in .env.
        _ignore(root, _IGNORED if files else [".env"], dry_run)
    models = _paths(root, "model-paths", "models")
    if not files and isinstance(models, list) and "migrations" not in map(str, models):
        click.echo("To use migrations, add `migrations` to `model-paths` in dbt_project.yml.")
