"""Each connector in groundwork.yml becomes a dbt package, written under the target path."""

import hashlib
import tempfile
from collections.abc import Iterator, Mapping, Set
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from dbt.clients.jinja import get_rendered
from dbt.context.target import TargetContext

from dbt_groundwork.config import FILE_NAME
from dbt_groundwork.config.file import read_config
from dbt_groundwork.connectors.package import FORMER_PACKAGES, find_package
from dbt_groundwork.connectors.spec import Connector, Var
from dbt_groundwork.errors import GroundworkError, writing
from dbt_groundwork.host.console import say_once
from dbt_groundwork.warehouses import warehouse_for


def connector_packages(runtime_config: Any, installed: Mapping[str, Any]) -> Iterator[Path]:
    """The folder of each connector's package."""
    root = Path(runtime_config.project_root)
    entries: dict[str, str] = {}
    for entry in read_config(root).connectors:
        package = find_package(entry, root)
        connector = package.connector
        if (name := connector.name) in entries:
            raise GroundworkError(
                f"{FILE_NAME}: '{entries[name]}' and '{entry}' are both '{name}'. Remove one."
            )
        entries[name] = entry
        if name == runtime_config.project_name:
            raise GroundworkError(
                f"The connector '{entry}' and the project are both named '{name}'. Rename one."
            )
        if theirs := [one for one in (name, *connector.former_packages) if one in installed]:
            say_once(
                f"The package '{theirs[0]}' is installed, so dbt-groundwork's '{name}' is not used. "
                "To switch, remove it from packages.yml and from dbt_packages."
            )
            continue
        _inherit_settings(runtime_config, connector)
        files = package.files(_var(runtime_config, name), warehouse_for(runtime_config.credentials.type).fold)
        yield _write(Path(runtime_config.project_target_path) / "groundwork" / "connectors", name, files)


def formerly_in(package: str, node: Any) -> Any:
    """For `ref('iterable_source', ...)`: the node, if it is a model that used to be in that package."""
    meta = getattr(getattr(node, "config", None), "meta", None) or {}
    return node if package in meta.get(FORMER_PACKAGES, ()) else None


def in_former_package(manifest: Any, included: Set[str], method: str, value: Any) -> set[str]:
    """What a selector such as `iterable_source` or `package:iterable_source` found in that package."""
    if method not in ("fqn", "package"):
        return set()
    package, *rest = str(value).split(".")
    return {
        node_id
        for node_id in included
        if (node := formerly_in(package, manifest.nodes.get(node_id)))
        and fnmatchcase(node.name, ".".join(rest) or "*")
    }


def _inherit_settings(config: Any, connector: Connector) -> None:
    """What the project sets for a former package holds for this one, unless it is set there too."""
    name = connector.name
    for former in connector.former_packages:
        if isinstance(scoped := config.vars.vars.get(former), dict):
            config.vars.vars[name] = {**scoped, **(config.vars.vars.get(name) or {})}
        if settings := config.models.pop(former, None):
            settings.pop("tmp", None)
            ours = config.models[name] = config.models.get(name) or {}
            ours["staging"] = {**settings, **(ours.get("staging") or {})}
        if settings := config.sources.pop(former, None):
            config.sources[name] = {**settings, **(config.sources.get(name) or {})}


def _var(config: Any, package: str) -> Var:
    """`var` as a model of the package will see it. dbt's own needs the packages to be loaded."""
    values = {**config.vars.vars, **(config.vars.vars.get(package) or {}), **config.cli_vars}

    def rendered(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: rendered(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(rendered, value))
        if not isinstance(value, str) or "{" not in value:
            return value
        context = TargetContext(config.to_target_dict(), config.cli_vars).to_dict()
        return get_rendered(value, {**context, "var": var})

    def var(name: str, default: Any = None) -> Any:
        return rendered(values[name]) if name in values else default

    return var


def _write(parent: Path, name: str, files: Mapping[str, str]) -> Path:
    """The folder is named for its content and each file appears whole, so runs at once can share it."""
    digest = hashlib.sha256(repr(sorted(files.items())).encode()).hexdigest()[:16]
    # dbt parses afresh when a package's dbt_project.yml changes.
    files = {**files, "dbt_project.yml": f"# {digest}\n{files['dbt_project.yml']}"}
    folder = parent / f"{name}-{digest}"
    if all((folder / path).is_file() for path in files):
        return folder
    with writing(folder, "Choose another --target-path."):
        parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=parent) as scratch:
            for path, text in files.items():
                draft, final = Path(scratch, "file"), folder / path
                draft.write_text(text, encoding="utf-8")
                final.parent.mkdir(parents=True, exist_ok=True)
                draft.replace(final)
    return folder
