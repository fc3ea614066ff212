"""Which models a dbt command line would build, answered by dbt's own parser and selectors."""

from collections.abc import Sequence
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
    """The models and snapshots that go stale unless something builds them."""

    def __init__(self, project: Project) -> None:
        self._config, manifest = project.runtime_config, project.manifest
        self._selector = Selector(self._config, manifest)
        self.nodes: dict[str, Any] = {
            key: node
            for key, node in manifest.nodes.items()
            if node.resource_type in (NodeType.Model, NodeType.Snapshot)
            and node.config.materialized not in _NEED_NO_SCHEDULE
            and node.package_name != "dbt_migrations"
            and not getattr(node, "is_external_node", False)
        }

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
