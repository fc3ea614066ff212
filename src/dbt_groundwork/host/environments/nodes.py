"""dbt's nodes, as the environments feature sees them."""

from collections.abc import Iterator
from typing import Any

from dbt.adapters.factory import get_adapter

from dbt_groundwork.environments.names import Names
from dbt_groundwork.environments.plan import Form, Item
from dbt_groundwork.host.migrations.history import history_relation
from dbt_groundwork.host.migrations.parsing import is_migration
from dbt_groundwork.sql import Relation
from dbt_groundwork.warehouses import Warehouse

_BUILT_AFRESH = ("view", "materialized_view", "dynamic_table", "function")


def named(
    warehouse: Warehouse, config: Any, database: Any, schema: Any, name: str, quoting: Any = None
) -> Relation:
    """The relation that dbt means by these parts, which it quotes or not as the project says."""

    def stored(part: str, text: Any) -> Any:
        quoted = getattr(quoting, part, None)
        if quoted is None:
            default = get_adapter(config).Relation.get_default_quote_policy()
            quoted = getattr(default, part) if quoting else config.quoting.get(part, True)
        return text if quoted or text is None or not warehouse.folds_unquoted else warehouse.fold(text)

    return warehouse.relation(
        stored("database", database), stored("schema", schema), stored("identifier", name)
    )


def relation_of(warehouse: Warehouse, config: Any, node: Any) -> Relation:
    if node.resource_type == "source":
        return named(warehouse, config, node.database, node.schema, node.identifier, node.quoting)
    return named(warehouse, config, node.database, node.schema, node.alias)


def writes(node: Any) -> bool:
    """Whether running the node stores something under its name."""
    if node.resource_type == "function":
        return True
    stored = getattr(node, "is_relational", False) and not node.is_ephemeral_model
    return bool(stored and not node.is_external_node)


def all_nodes(manifest: Any) -> list[Any]:
    return [*manifest.nodes.values(), *getattr(manifest, "functions", {}).values()]


def is_mapped(names: Names, source: Any) -> bool:
    """Whether the source has one of the environment's names: by its settings, or through `target.schema`."""
    follows_target = bool(names.prefix) and source.schema.startswith(names.own.schema)
    return follows_target or names.maps_source(source.source_name, names.production_database(source.database))


def is_copied(names: Names, source: Any) -> bool:
    """Whether the environment reads a copy of this source, rather than production's."""
    if names.apart:
        return bool(source.database == names.own.database and source.relation_name.endswith(_tail(source)))
    return is_mapped(names, source)


def _tail(source: Any) -> tuple[str, ...]:
    # A source with an external location is rendered as a file or a query instead.
    return f".{source.identifier}", f'."{source.identifier}"'


def items(names: Names, config: Any, manifest: Any, selected: set[str] | None) -> dict[str, Item]:
    """Everything that a clone can hold. `selected` is None for all of it."""
    warehouse = names.warehouse
    nodes = {
        node.unique_id: node
        for node in all_nodes(manifest)
        if writes(node) and node.resource_type != "test" and not is_migration(node)
    }
    built = {relation_of(warehouse, config, node).sql.lower() for node in nodes.values()}
    for key, source in manifest.sources.items():
        if is_copied(names, source) and relation_of(warehouse, config, source).sql.lower() not in built:
            nodes[key] = source
    found = {}
    for key, node in nodes.items():
        own, is_source = relation_of(warehouse, config, node), node.resource_type == "source"
        original = names.in_production(own)
        if is_source and not is_mapped(names, node):
            original = warehouse.relation(original.database, own.schema, own.name)
        found[key] = Item(
            key,
            f"{node.source_name}.{node.name}" if is_source else node.search_name,
            Form.SOURCE if is_source else Form.VIEW if _is_built_afresh(node) else Form.TABLE,
            own,
            original,
            selected is None or key in selected,
            [parent for parent in dict.fromkeys(_parents(manifest, node)) if parent in nodes],
            "" if is_source else node.checksum.checksum,
            _key(node),
        )
    if history := migration_history(config, manifest):
        own = warehouse.relation(history.database, history.schema, history.name)
        found[own.sql] = Item(own.sql, "migration history", Form.HISTORY, own, names.in_production(own))
    return found


def migration_history(config: Any, manifest: Any) -> Relation | None:
    return history_relation(config, manifest) if any(map(is_migration, manifest.nodes.values())) else None


def _is_built_afresh(node: Any) -> bool:
    return node.resource_type == "function" or node.config.materialized in _BUILT_AFRESH


def _parents(manifest: Any, node: Any) -> Iterator[str]:
    for key in getattr(node, "depends_on_nodes", ()):
        if (parent := manifest.nodes.get(key)) is not None and parent.is_ephemeral_model:
            yield from _parents(manifest, parent)
        else:
            yield key


def _key(node: Any) -> list[str]:
    if node.resource_type == "snapshot":
        return [node.config.snapshot_meta_column_names.dbt_scd_id or "dbt_scd_id"]
    key = getattr(node, "primary_key", None) or getattr(node.config, "unique_key", None) or []
    return [name.strip().strip('"') for name in (key.split(",") if isinstance(key, str) else key)]
