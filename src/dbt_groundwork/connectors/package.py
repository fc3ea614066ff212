"""A connector as the files of a dbt package: sources, staging models, tests and descriptions."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from pprint import pformat
from typing import Any

import yaml

from dbt_groundwork.config import FILE_NAME
from dbt_groundwork.config.reading import read_text
from dbt_groundwork.connectors.connections import Place, place
from dbt_groundwork.connectors.spec import SOURCE_RELATION, Connector, TableSpec, Var, read_connector
from dbt_groundwork.errors import GroundworkError, suggest

FORMER_PACKAGES = "groundwork.former_packages"
"""The key, in a staging model's `meta`, of the other package names that `ref` and selectors accept."""

_BUNDLED = Path(__file__).parent.parent / "packages"
_SPEC = "connector.yml"
_JINJA = re.compile(r"(?P<doc>\{\{\s*doc\([^{}]*\)\s*\}\})|\{[{%#]+")
# These change no row, so `state:modified` must not find them in a model's text.
_NOT_BUILT_FROM: Any = {
    **dict.fromkeys(("description", "unique", "materialized", "enabled_by", "model"), True),
    "columns": {"__all__": {"description", "not_null"}},
}


@dataclass(frozen=True)
class Package:
    connector: Connector
    folder: Path | None
    """For a bundled connector, where its further models are."""

    def files(self, var: Var, fold: Callable[[str], str]) -> dict[str, str]:
        """The text of each file, by its path in the package. `fold` spells a name as the warehouse does."""
        connector = self.connector
        places = {table: place(connector, table, var) for table in connector.tables}
        enabled = {table: spec for table, spec in connector.tables.items() if spec.enabled(var)}
        files = {
            "dbt_project.yml": _yaml(_project(connector, enabled)),
            "models/staging/staging.yml": _yaml(
                version=2,
                sources=_sources(connector, {table: places[table] for table in enabled}),
                models=[
                    _described(connector.model_name(table), spec, fold) for table, spec in enabled.items()
                ],
            ),
        }
        for table, spec in connector.tables.items():
            name = connector.model_name(table)
            files[f"models/staging/{name}.sql"] = _model(places[table], spec) if table in enabled else "\n"
            if table in enabled and spec.unique:
                files[f"tests/unique_{name}.sql"] = _call("connector_duplicates", name, list(spec.unique))
        if self.folder:
            for path in sorted(self.folder.glob("*/**/*.*")):
                files[path.relative_to(self.folder).as_posix()] = read_text(path)
        return files


def find_package(entry: str, root: Path) -> Package:
    """An entry of `connectors`: a bundled connector's name, or a spec's path in the project at `root`."""
    if entry.lower().endswith((".yml", ".yaml")):
        return Package(read_connector(root / entry, entry), None)
    bundled = {path.parent.name: path for path in _BUNDLED.glob(f"*/{_SPEC}")}
    if (path := bundled.get(entry.lower())) is None:
        raise GroundworkError(
            f"{FILE_NAME}: there is no connector '{entry}'. {suggest(entry, bundled)} "
            "For a connector of your own, give the path of its .yml file."
        )
    return Package(read_connector(path, entry), path.parent)


def _yaml(value: Any = None, **keys: Any) -> str:
    return yaml.dump(value or keys, Dumper=yaml.CSafeDumper, sort_keys=False)


def _prose(description: str) -> str:
    """dbt renders descriptions and names. All but its `doc` calls must come out as written."""
    return _JINJA.sub(lambda found: found["doc"] or f"{{{{ '{found[0]}' }}}}", description)


def _call(macro: str, *arguments: Any) -> str:
    # Python's literals are Jinja's too.
    written = ",\n".join(pformat(argument, width=10_000, sort_dicts=False) for argument in arguments)
    return f"{{{{ groundwork.{macro}(\n{written}\n) }}}}\n"


def _model(where: Place, spec: TableSpec) -> str:
    return _call(
        "connector_table",
        where.model_dump(mode="json", by_alias=True, exclude_defaults=True),
        spec.model_dump(mode="json", by_alias=True, exclude_defaults=True, exclude=_NOT_BUILT_FROM),
    )


def _project(connector: Connector, enabled: dict[str, TableSpec]) -> dict[str, Any]:
    name = connector.name
    staging: dict[str, Any] = {
        connector.model_name(table): {
            "+materialized": spec.materialized or connector.materialized,
            "+enabled": table in enabled,
        }
        for table, spec in connector.tables.items()
    }
    if connector.former_packages:
        staging["+meta"] = {FORMER_PACKAGES: list(connector.former_packages)}
    models = {
        "+schema": name,
        "+materialized": "table",
        "staging": {"+schema": f"stg_{name}", **staging},
        "intermediate": {"+schema": f"int_{name}"},
    }
    return {"name": name, "config-version": 2, "models": {name: models}}


def _sources(connector: Connector, places: dict[str, Place]) -> list[dict[str, Any]]:
    tables = []
    for table, where in places.items():
        spec = connector.tables[table]
        for name in (table, *spec.other_names):
            entry = {
                "name": name,
                "identifier": where.identifiers.get(name, name),
                "description": _prose(spec.description),
            }
            # Freshness is an error on a table that is absent, which only a required one never is.
            is_there = spec.required and not spec.other_names
            tables.append({**entry, "config": _freshness(connector)} if is_there else entry)
    return [
        {
            "name": connection.name,
            **({"database": connection.database} if connection.database else {}),
            "schema": connection.schema_name,
            "description": _prose(connector.description),
            "loader": connector.loader,
            "tables": tables,
        }
        for where in list(places.values())[:1]
        for connection in where.connections
    ]


def _freshness(connector: Connector) -> dict[str, Any]:
    if not (rule := connector.freshness):
        return {}
    hours = {"warn_after": rule.warn_after_hours, "error_after": rule.error_after_hours}
    limits = {key: {"count": count, "period": "hour"} for key, count in hours.items() if count}
    return {"loaded_at_field": rule.loaded_at, "freshness": limits}


def _described(model: str, spec: TableSpec, fold: Callable[[str], str]) -> dict[str, Any]:
    columns: list[dict[str, Any]] = [
        {"name": SOURCE_RELATION, "description": "The database and schema of the connection."}
    ]
    for name, column in spec.shown.items():
        entry: dict[str, Any] = {"name": _prose(fold(name)), "quote": True}
        entry["description"] = _prose(column.description)
        if column.not_null:
            entry["data_tests"] = [{"not_null": {"name": re.sub(r"\W", "_", f"not_null_{model}_{name}")}}]
        columns.append(entry)
    return {"name": model, "description": _prose(spec.description), "columns": columns}
