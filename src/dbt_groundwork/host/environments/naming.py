"""Names in a cloned environment: dbt names each node as for production, and the result is mapped."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from dbt_groundwork.host.environments.targets import names_of

if TYPE_CHECKING:
    from dbt_groundwork.environments.names import Names


@contextmanager
def _as_production(names: Names, context: dict[str, Any]) -> Iterator[None]:
    """Show a naming macro production's target, and none of the variables that mark the environment."""
    own = {key: context[key] for key in ("target", "env_var")}
    production, prefix = names.production, names.settings.schema_prefix.lower()

    def env_var(name: str, default: str | None = None) -> Any:
        value = own["env_var"](name, default)
        if value == names.own.name:
            return production.name
        if prefix and str(value).lower().strip("_") == prefix.strip("_"):
            return default if default is not None and default != value else ""
        return value

    target = {**own["target"], "name": production.name, "target_name": production.name}
    for keys, value in (
        (("database", "dbname", "catalog", "project"), production.database),
        (("schema", "dataset"), production.schema),
    ):
        target.update({key: value for key in keys if key in target})
    context.update(target=target, env_var=env_var)
    try:
        yield
    finally:
        context.update(own)


def _generator(update: Any, node: Any) -> Any:
    return update.package_updaters.get(getattr(node, "package_name", None), update.default_updater)


def name_part(original: Callable[..., None], update: Any, node: Any, custom: str | None) -> None:
    """Set a node's database, schema or alias, in place of dbt's `RelationUpdate`."""
    context = _generator(update, node).context
    if not (names := names_of(context["var"]._config)):
        return original(update, node, custom)
    if update.component == "database" and custom:
        custom = names.production_database(custom)  # a variable may have given the environment's already
    with _as_production(names, context):
        original(update, node, custom)
    if update.component == "database":
        node.database = names.database(names.production_database(node.database))
    elif update.component == "schema":
        node.schema = names.schema(node.schema or names.production.schema)
    return None


def name_snapshot(parser: Any, node: Any, config: Mapping[str, Any]) -> None:
    """Map `target_database` and `target_schema`, which dbt takes as they are written."""
    if getattr(node, "resource_type", None) != "snapshot" or not (names := names_of(parser.root_project)):
        return
    if database := config.get("target_database"):
        node.database = node.config.target_database = names.database(names.production_database(database))
    if schema := config.get("target_schema"):
        node.schema = node.config.target_schema = _snapshot_schema(parser, names, node, schema)
    parser._update_node_relation_name(node)


def _snapshot_schema(parser: Any, names: Names, node: Any, schema: str) -> str:
    code = node.raw_code + str(node.unrendered_config.get("target_schema"))
    if "generate_schema_name" in code:
        # It went through the project's macro, for this target. Find what was given, and name that.
        generate = _generator(parser._update_node_schema, node)
        for custom in (None, *(schema[start:] for start in reversed(range(len(schema))))):
            if str(generate(custom, node)).strip() == schema:
                parser._update_node_schema(node, custom)
                return str(node.schema)
    if schema.startswith(names.own.schema):
        return schema
    if "target.schema" in code and schema.startswith(
        written := parser.root_project.credentials.groundwork_written_schema
    ):
        return names.own.schema + schema.removeprefix(written)
    return names.schema(schema)


def name_source(patcher: Any, source: Any) -> None:
    """Point a source at production's relation, or at the environment's copy of it."""
    if not (names := names_of(patcher.root_project)):
        return
    database = names.production_database(source.database)
    if names.maps_source(source.source_name, database):
        source.database = names.database(database)
        source.schema = source.schema if names.has_prefix(source.schema) else names.schema(source.schema)
    elif names.apart or not names.warehouse.has_databases or source.schema.startswith(names.own.schema):
        source.database = names.database(database)
    else:
        source.database = database
    source.relation_name = patcher._get_relation_name(source)


def macro_name(context: Mapping[str, Any], component: str, name: Any) -> Any:
    """What `groundwork.schema_name` and `groundwork.database_name` return, given dbt's own answer."""
    names, name = names_of(context["var"]._config), name.strip() if isinstance(name, str) else name
    if not names or context["target"]["name"] != names.own.name:
        return name
    if component == "database":
        return names.database(names.production_database(name))
    return name if names.has_prefix(name) else names.schema(name)
