"""Where a project keeps the history of its migrations."""

from typing import Any

from dbt.artifacts.resources import FileHash, ModelConfig
from dbt.context.context_config import ContextConfig
from dbt.contracts.graph.nodes import ModelNode
from dbt.node_types import NodeType
from dbt.parser.base import RelationUpdate

from dbt_groundwork.host.migrations.parsing import PACKAGE
from dbt_groundwork.host.nodes import node_relation
from dbt_groundwork.sql import Relation

_TABLE = "change_history"
_CUSTOM_SCHEMA = "migrations"


def history_relation(runtime_config: Any, manifest: Any) -> Relation:
    return node_relation(runtime_config, history_node(runtime_config, manifest))


def history_node(runtime_config: Any, manifest: Any) -> Any:
    """A model `change_history` with that custom schema, where the project's naming macros would put it."""
    credentials = runtime_config.credentials
    # The package's history was a model, so a project may have moved it with `+database` or `+schema`.
    settings = ContextConfig(runtime_config, [PACKAGE, _TABLE], NodeType.Model, PACKAGE)
    settings.add_config_call({"schema": _CUSTOM_SCHEMA, "materialized": "incremental"})
    config = ModelConfig.from_dict(settings.build_config_dict())
    node = ModelNode(
        database=credentials.database,
        schema=credentials.schema,
        name=_TABLE,
        alias=_TABLE,
        resource_type=NodeType.Model,
        package_name=PACKAGE,
        path=f"{_TABLE}.sql",
        original_file_path=f"models/{_TABLE}.sql",
        unique_id=f"model.{PACKAGE}.{_TABLE}",
        fqn=[PACKAGE, _TABLE],
        checksum=FileHash.empty(),
        config=config,
    )
    for component in ("database", "schema", "alias"):
        RelationUpdate(runtime_config, manifest, component)(node, getattr(config, component))
    return node
