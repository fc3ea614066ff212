"""Which models a dbt command line would build, answered by dbt's own parser and selectors."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import click
from dbt.artifacts.resources.types import NodeType
from dbt.cli.main import cli
from dbt_common.exceptions import DbtBaseException

from dbt_groundwork.errors import GroundworkError
from dbt_groundwork.host.nodes import Selector
from dbt_groundwork.host.project import Project

_BUILDS = {"run": {"model"}, "snapshot": {"snapshot"}, "build": {"model", "snapshot"}}
# These hold no rows, run once, or are refreshed by the warehouse.
_NEED_NO_SCHEDULE = ("view", "ephemeral", "migration", "dynamic_table", "streaming_table")


class StoredModels:
    """A project's own models and snapshots."""

    def __init__(self, project: Project) -> None:
        self._config, manifest = project.runtime_config, project.manifest
        self._selector = Selector(self._config, manifest)
        self._drops_views = project.warehouse.rebuild_drops_views
        self.nodes: dict[str, Any] = {
            key: node
            for key, node in manifest.nodes.items()
            if node.resource_type in (NodeType.Model, NodeType.Snapshot)
            and node.package_name != "dbt_migrations"
            and not getattr(node, "is_external_node", False)
        }
        self.stale = {
            key for key, it in self.nodes.items() if it.config.materialized not in _NEED_NO_SCHEDULE
        }
        """Those that need a schedule."""

    def dropped_by(self, built: set[str]) -> set[str]:
        """The views that go when what they read is rebuilt, and that are not built again with it."""

        @cache
        def goes(key: str) -> bool:
            if (node := self.nodes.get(key)) is None:
                return False
            kind = node.config.materialized
            if key in built and kind in ("table", "view"):
                return True
            reads_through = kind in ("view", "ephemeral") and node.config.get("bind") is not False
            return reads_through and any(map(goes, node.depends_on.nodes))

        views = {key for key, node in self.nodes.items() if node.config.materialized == "view"}
        return set(filter(goes, views - built)) if self._drops_views else set()

    def selected(
        self, select: Sequence[str], exclude: Sequence[str] = (), selector: str | None = None
    ) -> set[str]:
        try:
            if not (selector or select or exclude):
                selector = self._config.get_default_selector_name()
            found = self._selector.named(selector) if selector else self._selector.matching(select, exclude)
            return found & self.nodes.keys()
        except DbtBaseException as error:
            raise GroundworkError(" ".join(str(getattr(error, "msg", error)).split())) from None

    def built_by(self, arguments: Sequence[str]) -> set[str]:
        name = next((word for word in arguments if word in cli.commands), None)
        if name not in _BUILDS:
            return set()
        rest = list(arguments)
        rest.remove(name)
        try:
            # Resilient, because a folder that the command names may exist only where it is scheduled.
            cli.commands[name].make_parser(click.Context(cli.commands[name])).parse_args(list(rest))
            given = cli.commands[name].make_context(name, rest, resilient_parsing=True).params
        except click.ClickException as error:
            raise GroundworkError(error.format_message()) from None
        if given.get("empty") or given.get("sample"):
            return set()
        kinds = _BUILDS[name] - set(given.get("exclude_resource_types") or ())
        if (only := set(given.get("resource_types") or ())) and not only & {"all", "default"}:
            kinds &= only
        found = self.selected(given["select"] or (), given["exclude"] or (), given["selector"])
        return {key for key in found if self.nodes[key].resource_type in kinds}
