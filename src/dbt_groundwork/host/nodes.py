"""What several commands ask of dbt's parsed project."""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

from dbt.adapters.factory import get_adapter
from dbt.compilation import Linker
from dbt.graph import Graph, NodeSelector, parse_difference
from dbt_common.events.contextvars import task_contextvars

from dbt_groundwork.host.model import stored_relation
from dbt_groundwork.sql import Relation
from dbt_groundwork.warehouses import warehouse_for


def node_relation(config: Any, node: Any) -> Relation:
    """Where dbt builds a node, or reads a source."""
    relation = get_adapter(config).Relation.create_from(config, node)
    return stored_relation(warehouse_for(config.credentials.type), relation)


def disabled_nodes(manifest: Any) -> list[Any]:
    return [node for same in manifest.disabled.values() for node in same]


def project_vars(config: Any) -> dict[str, Any]:
    """The vars that one of the project's own models sees, not yet rendered."""
    own = SimpleNamespace(package_name=config.project_name)
    return {**config.vars.vars_for(own, config.credentials.type), **config.cli_vars}


class Selector:
    """dbt's selectors, outside a dbt task."""

    def __init__(self, config: Any, manifest: Any) -> None:
        linker = Linker()
        linker.link_graph(manifest)
        self._config, self._selector = config, NodeSelector(Graph(linker.graph), manifest)

    def matching(self, include: Sequence[str], exclude: Sequence[str] = ()) -> set[str]:
        return self._ids(parse_difference(list(include) or None, list(exclude) or None))

    def named(self, name: str) -> set[str]:
        """By an entry of selectors.yml."""
        return self._ids(self._config.get_selector(name))

    def _ids(self, spec: Any) -> set[str]:
        # Without this, a path would start at the current folder.
        with task_contextvars(project_root=self._config.project_root):
            return set(self._selector.select_nodes(spec)[0])
