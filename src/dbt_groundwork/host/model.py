"""The `Model` protocol, on the Jinja context that dbt gives a model or an operation."""

import copy
from collections.abc import Callable, Mapping
from functools import cached_property, lru_cache
from typing import Any

from dbt.adapters.factory import get_adapter
from dbt.compilation import Compiler
from dbt.flags import get_flags
from dbt_common.invocation import get_invocation_id

from dbt_groundwork.errors import NotBuiltError
from dbt_groundwork.host.console import say
from dbt_groundwork.host.environments.targets import names_of
from dbt_groundwork.host.session import DbtSession
from dbt_groundwork.loading import Mode
from dbt_groundwork.sql import Columns, Relation
from dbt_groundwork.warehouses import Warehouse, warehouse_for

_BUILDING_COMMANDS = ("run", "build", "retry")
_COMPILING_COMMANDS = ("compile", "generate")
NOTES = "groundwork"
"""The key, in a model's `meta`, of what it has noted."""


def stored_relation(warehouse: Warehouse, relation: Any, sql: str | None = None) -> Relation:
    """A dbt relation, with its parts spelt as the warehouse stores them."""

    def stored(part: str) -> Any:
        name = getattr(relation, part)
        return name if name is None or getattr(relation.quote_policy, part) else warehouse.fold(name)

    return Relation(stored("database"), stored("schema"), stored("identifier"), sql or relation.render())


@lru_cache(maxsize=1)
def _columns_seen(_invocation: str) -> dict[str, Columns]:
    return {}


class DbtModel:
    def __init__(self, context: Mapping[str, Any]) -> None:
        self.context = context
        resolver = context["ref"]
        # A unit test may replace `ref`, but never `var`.
        self.node: Any = context["var"]._node
        self.runtime_config: Any = context["var"]._config
        self.manifest: Any = getattr(resolver, "manifest", None)
        self.warehouse: Warehouse = warehouse_for(context["target"]["type"])
        if self.node.resource_type == "model" and self.node.config.materialized in ("table", "incremental"):
            self.warehouse = self.warehouse.for_model(self.node.config.get)
        self._real: dict[str, Relation] = {}

    @property
    def name(self) -> str:
        return str(self.node.name)

    @property
    def code(self) -> str:
        return str(self.node.raw_code)

    @property
    def target(self) -> Mapping[str, Any]:
        return self.context["target"]  # type: ignore[no-any-return]

    @cached_property
    def session(self) -> DbtSession:
        return DbtSession(get_adapter(self.runtime_config))

    @cached_property
    def building(self) -> bool:
        """Whether this model's SQL is about to be run by its materialization."""
        return get_flags().WHICH in _BUILDING_COMMANDS and self.node.resource_type == "model"

    @cached_property
    def mode(self) -> Mode:
        if not self.context["execute"]:
            return Mode.PARSE
        materialized = self.node.config.materialized if self.building else None
        if materialized != "incremental":
            return Mode.TABLE if materialized == "table" else Mode.QUERY
        if self.incremental:
            return Mode.INCREMENT
        this = self.context["this"]
        stored = self.session.adapter.get_relation(this.database, this.schema, this.identifier)
        return Mode.REBUILD if stored is not None and stored.is_table else Mode.FIRST

    @cached_property
    def incremental(self) -> bool:
        return self.node.resource_type in ("model", "unit_test") and bool(self.context["is_incremental"]())

    @cached_property
    def this(self) -> Relation:
        this = self.context["this"]
        if self.node.resource_type == "unit_test":
            return self._fixture(str(this), self.manifest.nodes.get(self.node.tested_node_unique_id))
        return stored_relation(self.warehouse, this)

    def production_place(self, database: str | None, schema: str | None) -> tuple[str | None, str | None]:
        if not (names := names_of(self.runtime_config)):
            return database, schema
        return names.production_database(database), schema and names.production_schema(schema)

    def companion(self, role: str) -> Relation:
        return self.warehouse.companion(self.this, role)

    def ref(self, name: str) -> Relation:
        found = self.context["ref"](name)
        if self.mode is Mode.PARSE:
            return Relation(None, None, name, name)
        if self.node.resource_type == "unit_test":
            return self._fixture(str(found), self._resolve(name))
        if found.is_cte:
            # Steps run apart from the model's SQL, where dbt's CTE is out of reach.
            node = copy.deepcopy(self._resolve(name))
            node.extra_ctes, node.extra_ctes_injected = [], False  # dbt has compiled it once already
            code = Compiler(self.runtime_config).compile_node(node, self.manifest, write=False).compiled_code
            return Relation(None, None, name, f"(\n{code}\n)")
        return self._relation(found)

    def source(self, source: str, table: str) -> Relation:
        found = self.context["source"](source, table)
        if self.mode is Mode.PARSE:
            return Relation(None, source, table, table)
        if self.node.resource_type == "unit_test":
            package = self.node.package_name
            return self._fixture(str(found), self.manifest.resolve_source(source, table, package, package))
        return self._relation(found)

    def relation(self, given: Any) -> Relation:
        node = self.node
        if self.mode is Mode.PARSE:
            # Here dbt answers each ref and source with the model's own relation, and only lists the call.
            if str(given) == str(self.context["this"]) and (node.sources or node.refs):
                source, name = node.sources[-1] if node.sources else (None, node.refs[-1].name)
                return Relation(None, source, name, name)
        elif node.resource_type == "unit_test":
            inputs = [self.source(*source) for source in node.sources]
            inputs += [self.ref(ref.name) for ref in node.refs]
            return next((one for one in inputs if one.sql == str(given)), None) or self._named(given)
        elif getattr(given, "is_cte", False):
            return self.ref(given.identifier.removeprefix("__dbt__cte__"))
        return self._relation(given) if hasattr(given, "quote_policy") else self._named(given)

    def _named(self, given: Any) -> Relation:
        return self.warehouse.parse_relation(str(given))

    def _relation(self, found: Any) -> Relation:
        # `--empty` and `--sample` make a subquery, which must come without its alias.
        return stored_relation(self.warehouse, found, str(found.replace(require_alias=False)))

    def _fixture(self, cte: str, node: Any) -> Relation:
        """A unit test's input. Its rows are in a CTE, and its columns are those of the real relation."""
        fixture = Relation(None, None, cte.removeprefix("__dbt__cte__"), cte)
        if node is not None:
            names = self.session.adapter.Relation
            name = getattr(node, "identifier", None) or node.alias
            real = names.create_from(self.runtime_config, self.node).replace_path(
                database=node.database, schema=node.schema, identifier=name
            )
            self._real[cte] = stored_relation(self.warehouse, real)
        return fixture

    def _resolve(self, name: str) -> Any:
        project = self.runtime_config.project_name
        return self.manifest.resolve_ref(self.node, name, None, None, project, self.node.package_name)

    def columns(self, relation: Relation) -> Columns:
        relation = self._real.get(relation.sql, relation)
        # These commands change no table, so models that read the same one need ask only once.
        seen = _columns_seen(get_invocation_id()) if get_flags().WHICH in _COMPILING_COMMANDS else {}
        if not (found := seen.get(relation.sql) or self.warehouse.columns(self.session, relation)):
            raise NotBuiltError(f"{relation.sql} does not exist. Build or load it first.")
        seen[relation.sql] = found
        return found

    def var(self, name: str, default: Any = None) -> Any:
        return self.context["var"](name, default)

    def note(self, key: str, value: Any) -> None:
        if self.mode is Mode.PARSE and self.node.resource_type == "model":
            self.context["config"](meta={f"{NOTES}.{key}": value})

    def notes(self, model: str) -> Mapping[str, Any]:
        return {} if self.node.resource_type == "unit_test" else notes_of(self._resolve(model))

    def all_notes(self, key: str) -> Mapping[str, Any]:
        return noted_in(self.manifest, key)

    def view_code(self, model: str) -> str | None:
        node = None if self.node.resource_type == "unit_test" else self._resolve(model)
        materialized = getattr(getattr(node, "config", None), "materialized", None)
        return getattr(node, "raw_code", None) if materialized in ("view", "ephemeral") else None

    def override(self, namespace: str, macro: str) -> Callable[..., Any] | None:
        order = self.runtime_config.get_macro_search_order(namespace) or [self.runtime_config.project_name]
        for package in order:
            macros = self.context.get(package) if package != namespace else None
            for prefix in (self.target["type"], "default"):
                if macros and (found := macros.get(f"{prefix}__{macro}")):
                    return found  # type: ignore[no-any-return]
        return None

    def say(self, message: str) -> None:
        say(message)


def noted_in(manifest: Any, key: str) -> dict[str, Any]:
    """Each enabled model that has such a note, with the note. Of several versions, the latest."""
    nodes = [it for it in manifest.nodes.values() if getattr(it, "is_latest_version", True) or not it.version]
    return {node.name: note for node in nodes if (note := notes_of(node).get(key))}


def notes_of(node: Any) -> dict[str, Any]:
    """What a manifest node noted while it was parsed."""
    meta = getattr(getattr(node, "config", None), "meta", None) or {}
    return {
        key.removeprefix(f"{NOTES}."): value for key, value in meta.items() if key.startswith(f"{NOTES}.")
    }
