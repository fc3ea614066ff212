"""An export's dbt_project.yml, which takes over what was set for our packages."""

import copy
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path, PurePath
from typing import Any

import yaml

from dbt_groundwork.config.reading import parse_yaml, read_text
from dbt_groundwork.exporting.jinja import NOTICE
from dbt_groundwork.host.model import NOTES

PROJECT_FILE = "dbt_project.yml"
_SECTIONS = ("models", "sources", "tests", "data_tests", "unit_tests")
_ADDITIVE = ("pre-hook", "post-hook", "tags")


class ProjectFile:
    def __init__(self, root: Path, project_name: str) -> None:
        self._name = project_name
        self._settings = parse_yaml(read_text(root / PROJECT_FILE), PROJECT_FILE)
        self._as_written = copy.deepcopy(self._settings)

    def configure(self, place: Sequence[str], node: Any, settings: Mapping[str, Any]) -> None:
        """Give a model that was a package's these settings. What was written as Jinja stays Jinja."""
        project, written = [self._name], node.unrendered_config
        # What the project sets for its own models did not reach a package's.
        inherited = {*self._set_at([]), *self._set_at(project)} - set(_ADDITIVE)
        had = {**node.config.to_dict(omit_none=False), "alias": node.config.alias or node.name}
        own = self._section("models", [*project, *place])
        for key, value in {**{key: had.get(key) for key in sorted(inherited)}, **settings}.items():
            if value is not None or key in inherited:
                is_jinja = "{{" in str(written.get(key)) and key not in _ADDITIVE
                own[f"+{key}"] = written[key] if is_jinja else value

    def own_settings(self, node: Any) -> dict[str, Any]:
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

    def move(self, package: str, folder: str) -> None:
        """What was set for a package goes to a folder of the project. Its models have `configure`."""
        for section in _SECTIONS:
            moved = (self._settings.get(section) or {}).pop(package, None)
            if moved and section != "models":
                self._section(section, [self._name, folder]).update(moved)

    def forget(self, packages: Sequence[str]) -> None:
        for section in _SECTIONS:
            for package in packages:
                (self._settings.get(section) or {}).pop(package, None)

    def add_paths(self, paths: Mapping[str, str]) -> None:
        """For each key such as `model-paths`, a folder that it must list."""
        for key, path in paths.items():
            if key in self._settings and path not in [
                PurePath(one).as_posix() for one in self._settings[key]
            ]:
                self._settings[key] = [*self._settings[key], path]

    def rewritten(self, redirect: Callable[[str], str]) -> str | None:
        """The file's text, or None if a copy will do."""

        def redirected(value: Any) -> Any:
            if isinstance(value, dict):
                return {key: redirected(item) for key, item in value.items()}
            if isinstance(value, list):
                return list(map(redirected, value))
            return redirect(value) if isinstance(value, str) else value

        if self._settings == self._as_written:
            return None
        text = yaml.safe_dump(redirected(self._settings), sort_keys=False, allow_unicode=True, width=10_000)
        return f"# {NOTICE}\n{text}"

    def _set_at(self, place: Sequence[str]) -> dict[str, Any]:
        """The configs at one level of `models:`, without the folders below it."""
        return {
            str(key).lstrip("+").replace("_hook", "-hook"): value
            for key, value in self._section("models", place).items()
            if str(key).startswith("+") or not isinstance(value, dict | None)
        }

    def _section(self, section: str, place: Sequence[str]) -> dict[str, Any]:
        found: dict[str, Any] = self._settings
        for key in (section, *place):
            found[str(key)] = found.get(key) or {}
            found = found[key]
        return found
