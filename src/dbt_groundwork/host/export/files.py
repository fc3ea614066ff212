"""The files of an export: those that dbt reads in the project, and its connectors' as the project's own."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePath
from typing import Any

import yaml

from dbt_groundwork.config.reading import parse_yaml, read_text
from dbt_groundwork.connectors.package import FORMER_PACKAGES
from dbt_groundwork.errors import GroundworkError
from dbt_groundwork.exporting.calls import Calls
from dbt_groundwork.host.export.settings import PROJECT_FILE, ProjectFile
from dbt_groundwork.host.migrations.parsing import folders
from dbt_groundwork.host.nodes import disabled_nodes
from dbt_groundwork.host.packages import BUNDLED
from dbt_groundwork.host.project import Project

_BESIDE = (
    PROJECT_FILE,
    "packages.yml",
    "dependencies.yml",
    "package-lock.yml",
    "selectors.yml",
    "vars.yml",
    "catalogs.yml",
)
_CODE = (".sql", ".yml", ".yaml", ".md", ".jinja", ".jinja2", ".j2")
_ASSETS = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".pdf", ".html", ".css")
_PROPERTIES = re.compile(
    r"^\W*(models|sources|seeds|snapshots|macros|analyses|exposures|metrics|semantic_models|saved_queries|"
    r"groups|unit_tests|data_tests|functions|anchors)\W*:",
    re.MULTILINE,
)
_LOGIN_IN_URL = re.compile(r"https?://[^/\s@{}]+@")


class Tree:
    def __init__(self, project: Project) -> None:
        self._config = config = project.runtime_config
        self._manifest, self._root = project.manifest, project.root.resolve()
        self.models = _first([path for path in config.model_paths if path not in folders(config)], "models")
        self._macros = _first(config.macro_paths, "macros")
        self._tests = _first(config.test_paths, "tests")
        roots = {name: Path(one.project_root).resolve() for name, one in config.dependencies.items()}
        generated = (self._root / config.project_target_path / "groundwork").resolve()
        self._roots = roots
        self._bundled = [name for name, root in roots.items() if root.parent == BUNDLED.resolve()]
        self._connectors = {
            name: f"groundwork_{name}"
            if any((self._root / one / name).exists() for one in config.model_paths)
            else name
            for name, root in roots.items()
            if root.is_relative_to(generated)
        }
        installed = (self._root / config.packages_install_path).resolve()
        self._local = {
            name: root.relative_to(self._root)
            for name, root in roots.items()
            if root.is_relative_to(self._root)
            and not root.is_relative_to(installed)
            and name not in (*self._bundled, *self._connectors)
        }
        self.calls = self._calls()
        self.files: dict[str, bytes | Path] = dict(self._copies())
        self.settings = ProjectFile(self._root, config.project_name)
        self._merge_connectors()

    # Paths

    def holds(self, node: Any) -> bool:
        """Whether the node's file is in the export."""
        return node.package_name in self._local or node.package_name in self._connectors

    def path_of(self, node: Any) -> str:
        if not self.holds(node):
            raise GroundworkError(
                f"'{node.name}' needs dbt-groundwork, but is in the installed package '{node.package_name}', "
                "which is not exported. Move the package into the project's folder, as a local package."
            )
        return self._path(node.package_name, node.original_file_path)

    def _path(self, package: str, path: str) -> str:
        if package in self._local:
            return (self._local[package] / path).as_posix()
        kind, *rest = PurePath(path).parts
        return PurePath(
            self._tests if kind == "tests" else self.models, self._connectors[package], *rest
        ).as_posix()

    def original(self, node: Any) -> str:
        return read_text(self._roots[node.package_name] / node.original_file_path)

    # Adding

    def add(self, path: str, text: str) -> None:
        if path in self.files:
            raise GroundworkError(f"The export needs the name {path} for a file of its own. Rename yours.")
        self.files[path] = text.encode()

    def add_macros(self, name: str, text: str) -> None:
        self.add(f"{self._macros}/groundwork/{name}.sql", text)

    def append(self, node: Any, line: str) -> None:
        content = self.files[path := self.path_of(node)]
        text = read_text(content) if isinstance(content, Path) else content.decode()
        self.files[path] = f"{text.rstrip()}\n{line}\n".encode()

    def finish(self) -> None:
        self.settings.forget(self._bundled)
        self.settings.add_paths(
            {"model-paths": self.models, "macro-paths": self._macros, "test-paths": self._tests}
        )
        if text := self.settings.rewritten(self.calls.redirected):
            self.files[PROJECT_FILE] = text.encode()

    # The user's files

    def _calls(self) -> Calls:
        macros = self._manifest.macros.values()
        bundled = {
            f"{one.package_name}.{one.name}": one.macro_sql
            for one in macros
            if one.package_name in self._bundled and not one.name.startswith("materialization_")
        }
        own: dict[str, str] = {}
        for one in macros:
            if one.package_name in self._local:
                own[one.name] = own.get(one.name, "") + one.macro_sql
        former = (
            name
            for node in self._manifest.nodes.values()
            if node.package_name in self._connectors
            for name in (node.config.meta or {}).get(FORMER_PACKAGES, ())
        )
        return Calls(bundled, own, {*self._connectors, *former})

    def _copies(self) -> Iterator[tuple[str, bytes | Path]]:
        """Only what dbt itself reads is copied, so a secret or a database that lies beside it is not."""
        found = {
            (one.project_name, one.path.original_file_path)
            for one in self._manifest.files.values()
            if one.project_name in self._local or one.project_name in self._connectors
        }
        for package in self._local:
            root = self._roots[package]
            found |= {(package, name) for name in _BESIDE if (root / name).is_file()}
            for folder in self._config.dependencies[package].asset_paths:
                assets = (path for path in (root / folder).rglob("*") if path.suffix.lower() in _ASSETS)
                found |= {(package, path.relative_to(root).as_posix()) for path in assets}
        for package, name in sorted(found):
            path = self._roots[package] / name
            is_hidden = any(part.startswith(".") and part != ".." for part in PurePath(name).parts)
            if is_hidden and not self._is_parsed(package, name):
                continue
            if path.suffix.lower() not in _CODE:
                yield self._path(package, name), path
                continue
            text = read_text(path)
            if name in _BESIDE and _LOGIN_IN_URL.search(text):
                raise GroundworkError(
                    f"{name} has a login in a URL. Give it through env_var(), and export again."
                )
            if (
                path.suffix.lower() in (".yml", ".yaml")
                and name not in _BESIDE
                and (not _PROPERTIES.search(text) or _is_profiles(path, text))
            ):
                continue
            redirected = self.calls.redirected(text)
            yield self._path(package, name), path if redirected == text else redirected.encode()

    def _is_parsed(self, package: str, name: str) -> bool:
        """dbt also reads hidden folders, and what it found there is part of the project."""
        parts = (self._manifest.nodes, self._manifest.macros, self._manifest.sources)
        return any(
            (one.package_name, one.original_file_path) == (package, name)
            for part in parts
            for one in part.values()
        )

    # Connectors

    def _merge_connectors(self) -> None:
        manifest = self._manifest
        for node in disabled_nodes(manifest):
            if node.package_name in self._connectors and node.original_file_path.endswith(".sql"):
                self._leave_out(node)
        for node in sorted(manifest.nodes.values(), key=lambda node: node.unique_id):
            if node.package_name in self._connectors and node.resource_type == "model":
                place = [self._connectors[node.package_name], *node.fqn[1:]]
                self.settings.configure(place, node, self.settings.own_settings(node))
        for package in (*sorted(self.calls.merged - self._connectors.keys()), *self._connectors):
            self.settings.move(
                package, self._connectors.get(package) or next(iter(self._connectors.values()))
            )

    def _leave_out(self, node: Any) -> None:
        """A disabled model goes, with its description: the project may have its own of that name."""
        self.files.pop(self.path_of(node), None)
        folder = f"{self.models}/{self._connectors[node.package_name]}/"
        for path, content in self.files.items():
            if path.startswith(folder) and path.endswith(".yml"):
                described = parse_yaml(
                    read_text(content) if isinstance(content, Path) else content.decode(), path
                )
                models = described.get("models", [])
                if len(kept := [one for one in models if one["name"] != node.name]) < len(models):
                    self.files[path] = yaml.safe_dump({**described, "models": kept}, sort_keys=False).encode()


def _is_profiles(path: Path, text: str) -> bool:
    """The name alone does not tell: profiles.yml may describe a model called `profiles`."""
    return path.stem == "profiles" and re.search(r"\boutputs\W*:", text) is not None


def _first(paths: Sequence[str], usual: str) -> str:
    return PurePath(paths[0]).as_posix() if paths else usual
