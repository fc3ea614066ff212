"""The files of an export: those that dbt reads in the project, and its connectors' as the project's own."""

import copy
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PurePath
from typing import Any

import yaml

from dbt_groundwork.config.reading import parse_yaml, read_text
from dbt_groundwork.connectors.package import FORMER_PACKAGES
from dbt_groundwork.errors import GroundworkError
from dbt_groundwork.exporting.calls import Calls
from dbt_groundwork.exporting.jinja import NOTICE
from dbt_groundwork.host.migrations.parsing import folders
from dbt_groundwork.host.model import NOTES
from dbt_groundwork.host.packages import BUNDLED
from dbt_groundwork.host.project import Project

PROJECT_FILE = "dbt_project.yml"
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
_SECTIONS = ("models", "sources", "tests", "data_tests", "unit_tests")
_ADDITIVE = ("pre-hook", "post-hook", "tags")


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
        self._settings = parse_yaml(read_text(self._root / PROJECT_FILE), PROJECT_FILE)
        self._as_written = copy.deepcopy(self._settings)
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

    def configure(self, place: Sequence[str], node: Any, settings: Mapping[str, Any]) -> None:
        """Give a model that was a package's these settings. What was written as Jinja stays Jinja."""
        project, written = [self._config.project_name], node.unrendered_config
        # What the project sets for its own models did not reach a package's.
        inherited = {*self._set_at([]), *self._set_at(project)} - set(_ADDITIVE)
        had = {**node.config.to_dict(omit_none=False), "alias": node.config.alias or node.name}
        own = self._section("models", [*project, *place])
        for key, value in {**{key: had.get(key) for key in sorted(inherited)}, **settings}.items():
            if value is not None or key in inherited:
                is_jinja = "{{" in str(written.get(key)) and key not in _ADDITIVE
                own[f"+{key}"] = written[key] if is_jinja else value

    def _set_at(self, place: Sequence[str]) -> dict[str, Any]:
        """The configs at one level of `models:`, without the folders below it."""
        return {
            str(key).lstrip("+").replace("_hook", "-hook"): value
            for key, value in self._section("models", place).items()
            if str(key).startswith("+") or not isinstance(value, dict | None)
        }

    def finish(self) -> None:
        for section in _SECTIONS:
            for package in self._bundled:
                (self._settings.get(section) or {}).pop(package, None)
        for key, path in (
            ("model-paths", self.models),
            ("macro-paths", self._macros),
            ("test-paths", self._tests),
        ):
            if key in self._settings and path not in [
                PurePath(one).as_posix() for one in self._settings[key]
            ]:
                self._settings[key] = [*self._settings[key], path]
        if self._settings != self._as_written:
            text = yaml.safe_dump(
                self._redirected(self._settings), sort_keys=False, allow_unicode=True, width=10_000
            )
            self.files[PROJECT_FILE] = f"# {NOTICE}\n{text}".encode()

    def _section(self, section: str, place: Sequence[str]) -> dict[str, Any]:
        found: dict[str, Any] = self._settings
        for key in (section, *place):
            found[str(key)] = found.get(key) or {}
            found = found[key]
        return found

    def _redirected(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self._redirected(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(self._redirected, value))
        return self.calls.redirected(value) if isinstance(value, str) else value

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
        manifest, project = self._manifest, self._config.project_name
        for node in (one for same in manifest.disabled.values() for one in same):
            if node.package_name in self._connectors and node.original_file_path.endswith(".sql"):
                self._leave_out(node)
        for node in sorted(manifest.nodes.values(), key=lambda node: node.unique_id):
            if node.package_name in self._connectors and node.resource_type == "model":
                place = [self._connectors[node.package_name], *node.fqn[1:]]
                self.configure(place, node, self._own_settings(node))
        former = self.calls.merged - self._connectors.keys()
        for section in _SECTIONS:
            settings = self._settings.get(section) or {}
            for package in (*sorted(former), *self._connectors):
                moved = settings.pop(package, None)
                if moved and section != "models":
                    folder = self._connectors.get(package) or next(iter(self._connectors.values()))
                    self._section(section, [project, folder]).update(moved)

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

    def _own_settings(self, node: Any) -> dict[str, Any]:
        """The node's config, without dbt's defaults and without what every model gets anyway."""
        everyone = self._set_at([])
        usual = type(node.config)().to_dict(omit_none=False)
        settings = {}
        for key, value in node.config.to_dict(omit_none=False).items():
            if key == "meta":
                value = {name: item for name, item in value.items() if not name.startswith(f"{NOTES}.")}
            if key in _ADDITIVE and key in everyone:
                shared = everyone[key] if isinstance(everyone[key], list) else [everyone[key]]
                value = [tag for tag in value if tag not in shared] if key == "tags" else value[len(shared) :]
            if value != usual.get(key) or key in ("materialized", "enabled"):
                settings[key] = value
        return settings


def _is_profiles(path: Path, text: str) -> bool:
    """The name alone does not tell: profiles.yml may describe a model called `profiles`."""
    return path.stem == "profiles" and re.search(r"\boutputs\W*:", text) is not None


def _first(paths: Sequence[str], usual: str) -> str:
    return PurePath(paths[0]).as_posix() if paths else usual
