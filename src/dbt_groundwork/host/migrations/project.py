"""A project's migrations and their history, as both `dbt run` and `groundwork migrate` use them."""

import copy
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from dbt.adapters.factory import get_adapter
from dbt.compilation import Compiler
from dbt_common.exceptions import DbtRuntimeError
from pydantic import Field

from dbt_groundwork.config.reading import Spec, read_text, render_env_vars, validate
from dbt_groundwork.errors import GroundworkError, WarehouseError
from dbt_groundwork.host.migrations.history import history_relation
from dbt_groundwork.host.migrations.parsing import FOLDER, SETTINGS, folders, is_migration, is_ours
from dbt_groundwork.host.nodes import disabled_nodes, node_relation, project_vars
from dbt_groundwork.host.project import Project
from dbt_groundwork.host.session import DbtSession, connected
from dbt_groundwork.migrations.files import Files, Migration, Role
from dbt_groundwork.migrations.history import History
from dbt_groundwork.migrations.locking import Patience, Say, schema_for
from dbt_groundwork.migrations.runner import Migrator
from dbt_groundwork.warehouses import warehouse_for

_NOT_A_MODEL_PATH = f"dbt does not read the folder '{FOLDER}'. Add it to model-paths in dbt_project.yml."
_FLYWAY_OPT_OUT = re.compile(r"^\s*executeInTransaction\s*=\s*false\s*$", re.IGNORECASE | re.MULTILINE)


class _Vars(Spec):
    migrations_lock_timeout: float = Field(600, ge=0)
    migrations_out_of_order: bool = False


class _FileSettings(Spec):
    transaction: bool = True
    per_environment: bool = False


class Migrations:
    def __init__(self, runtime_config: Any, manifest: Any, say: Say, **overrides: Any) -> None:
        """`overrides` stand in for the vars of those names, unless they are None."""
        self.config, self.manifest = runtime_config, manifest
        self.adapter = get_adapter(runtime_config)
        self.warehouse = warehouse_for(runtime_config.credentials.type)
        self.history = History(self.warehouse, history_relation(runtime_config, manifest))
        self._root = Path(runtime_config.project_root)
        self._confs = self._scan_folders()
        nodes = [node for node in manifest.nodes.values() if is_migration(node)]
        self.by_id = {node.unique_id: self._file(node) for node in nodes}
        self._nodes = {self.by_id[node.unique_id].path: node for node in nodes}
        disabled = filter(is_migration, disabled_nodes(manifest))
        self.files = Files(self.by_id.values(), map(self._file, disabled))
        self._vars = self._read_vars({key: value for key, value in overrides.items() if value is not None})
        self.out_of_order = self._vars.migrations_out_of_order
        self.patience = Patience(self._vars.migrations_lock_timeout, say)

    def _read_vars(self, overrides: dict[str, Any]) -> _Vars:
        given = {**project_vars(self.config), **overrides}
        ours = {name: given[name] for name in _Vars.model_fields if name in given}
        return validate(_Vars, render_env_vars(ours, "vars"), "vars")

    def _scan_folders(self) -> set[Path]:
        """Flyway's settings files. A migration that dbt would pass over in silence is an error."""
        found = [path for folder in folders(self.config) for path in (self._root / folder).rglob("*.sql.*")]
        for path in found:
            if path.suffix.lower() in (".jinja", ".j2", ".txt"):
                raise GroundworkError(
                    f"{path.relative_to(self._root)} would never be applied. Make its name end in .sql."
                )
        return {path for path in found if path.suffix == ".conf"}

    def _file(self, node: Any) -> Migration:
        path = node.original_file_path
        if node.package_name != self.config.project_name:
            path = f"{node.package_name}/{path}"
        if any(hook in node.config_call_dict for hook in ("pre-hook", "post-hook")):
            raise GroundworkError(
                f"{path} sets a hook, which a migration does not run. Move its SQL into the file."
            )
        written = {**node.config._extra, **node.config.meta}
        given = {key: written[key] for key in SETTINGS if key in written}
        if self._confs and (conf := self._root / f"{path}.conf") in self._confs:
            given.setdefault("transaction", not _FLYWAY_OPT_OUT.search(read_text(conf)))
        settings = validate(_FileSettings, given, path).model_dump() if given else {}
        return Migration.of(path, node.raw_code, **settings)

    def node(self, file: Migration) -> Any:
        return self._nodes[file.path]

    def in_order(self, pending: Sequence[Migration]) -> list[Migration]:
        """Repeatable files come last, except one that an earlier file needs through `ref`."""
        ordered: dict[str, Migration] = {}
        waiting = {self.node(file).unique_id for file in pending}
        seen: set[str] = set()

        def visit(node_id: str, needed_by: Migration) -> None:
            if node_id in seen or node_id not in self.manifest.nodes:
                return
            seen.add(node_id)
            file = self.by_id[node_id] if node_id in waiting else None
            if file and file is not needed_by and file.role is Role.VERSIONED:
                raise GroundworkError(
                    f"{needed_by.path} depends by ref() on the later {file.path}. Renumber one of them."
                )
            for parent in self.manifest.nodes[node_id].depends_on_nodes:
                visit(parent, needed_by)
            if file:
                ordered[node_id] = file

        for file in pending:
            visit(self.node(file).unique_id, file)
        return list(ordered.values())

    def models_of(self, file: Migration) -> list[Any]:
        """The models, seeds and snapshots that the file refs."""
        parents = [self.manifest.nodes.get(parent) for parent in self.node(file).depends_on_nodes]
        return [node for node in parents if node and node.is_relational and not is_migration(node)]

    def waits_for(self, migrator: Migrator, file: Migration, built: Collection[str] = ()) -> str | None:
        """Why the file cannot run yet, if it refs something that does not exist."""
        for node in self.models_of(file):
            stored = not node.is_ephemeral_model and node.unique_id not in built
            if stored and not self.warehouse.columns(migrator.session, node_relation(self.config, node)):
                return f"{file.path} waits for '{node.name}', which is not built yet. `dbt build` runs both."
        return None

    def create_schemas(self, migrator: Migrator, files: Sequence[Migration]) -> None:
        """`this.schema` exists before a file runs, as it does for a model."""
        nodes = {(node.database, node.schema): node for node in map(self.node, files)}
        for node in nodes.values():
            migrator.commit(schema_for(self.warehouse, migrator.session, node_relation(self.config, node)))

    @contextmanager
    def connect(self) -> Iterator[Migrator]:
        with self.adapter.connection_named("migrations"):
            yield self.migrator()

    def migrator(self) -> Migrator:
        """On the connection that dbt holds for this thread."""
        self.patience.until(self._opens)
        return Migrator(
            DbtSession(self.adapter),
            self.history,
            self.files,
            self._render,
            partial(connected, self.adapter, "migrations_lease"),
            self.patience,
            self.out_of_order,
        )

    def _opens(self) -> bool:
        try:
            DbtSession(self.adapter).open()
        except WarehouseError as error:
            if not self.warehouse.is_held_by_another(str(error)):
                raise
            self.adapter.acquire_connection(self.adapter.connections.get_thread_connection().name)
            return False
        return True

    def _render(self, file: Migration) -> str:
        node = copy.deepcopy(self.node(file))
        node.raw_code = file.text
        try:
            with DbtSession(self.adapter).rendering():
                return str(Compiler(self.config).compile_node(node, self.manifest, write=False).compiled_code)
        except DbtRuntimeError as error:
            raise GroundworkError(f"{file.path} cannot be rendered: {error.msg.strip()}") from None


def migrations_of(project: Project, say: Say, **overrides: Any) -> Migrations:
    """The migrations of a project that a command has opened."""
    own = folders(project.runtime_config)
    manifest = project.manifest
    if not is_ours(project.runtime_config):
        raise GroundworkError(
            "The package dbt_migrations is installed. Remove it from packages.yml and from dbt_packages: "
            "its files and its history carry over."
        )
    migrations = Migrations(project.runtime_config, manifest, say, **overrides)
    if not own and not migrations.by_id and any((project.root / FOLDER).rglob("*.sql")):
        raise GroundworkError(_NOT_A_MODEL_PATH)
    return migrations


def new_files_place(project: Project) -> tuple[Path, list[str]]:
    """The folder for a new migration, and the paths of those that exist."""
    if not (own := folders(project.runtime_config)):
        raise GroundworkError(_NOT_A_MODEL_PATH)
    manifest = project.manifest
    nodes = [*manifest.nodes.values(), *disabled_nodes(manifest)]
    return project.root / own[0], [node.original_file_path for node in nodes if is_migration(node)]
