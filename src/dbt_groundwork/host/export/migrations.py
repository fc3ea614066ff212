"""Puts a project's migrations in its export: a chain of nodes, which the models wait for."""

from pathlib import PurePath
from typing import Any

from dbt_groundwork.errors import GroundworkError
from dbt_groundwork.exporting.jinja import Tokens, literal
from dbt_groundwork.exporting.migrations import HISTORY_MODEL, Script, history_file, list_file, node_file
from dbt_groundwork.host.export.files import Tree
from dbt_groundwork.host.export.model import tokenised
from dbt_groundwork.host.migrations.history import history_node
from dbt_groundwork.host.migrations.parsing import is_migration, is_ours
from dbt_groundwork.host.migrations.project import migrations_of
from dbt_groundwork.host.nodes import disabled_nodes
from dbt_groundwork.host.project import Project
from dbt_groundwork.host.session import DbtSession
from dbt_groundwork.migrations.files import Migration, Role
from dbt_groundwork.migrations.history import History


def export_migrations(project: Project, session: DbtSession, tree: Tree) -> bool:
    """Returns whether there are any."""
    config, manifest = project.runtime_config, project.manifest
    disabled = list(filter(is_migration, disabled_nodes(manifest)))
    if not is_ours(config) or not (disabled or any(map(is_migration, manifest.nodes.values()))):
        return False
    migrations = migrations_of(project, print)
    ordered = [
        (migrations.node(file), file) for file in migrations.in_order([*migrations.files.forward.values()])
    ]
    for node in (*disabled, *(manifest.nodes[key] for key in migrations.by_id)):
        tree.files.pop(tree.path_of(node), None)
    scripts = [(node.name, Script(project.warehouse, file)) for node, file in ordered]
    for at, (node, file) in enumerate(ordered):
        if ephemeral := [one.name for one in migrations.models_of(file) if one.is_ephemeral_model]:
            raise GroundworkError(
                f"{file.path} cannot be exported: it refs {ephemeral[0]}, an ephemeral model. Make it a view."
            )
        _add(tree, node, scripts[at][1], [name for name, _ in scripts[max(at - 1, 0) : at]])
    for node in disabled:
        if (file := Migration.of(node.original_file_path, node.raw_code)).role is not Role.UNDO:
            _add(tree, node, Script(project.warehouse, file), [])

    table, tokens = history_node(config, manifest), Tokens()
    found = project.adapter.Relation.create_from(config, table)
    history = History(project.warehouse, tokenised(project.warehouse, tokens, found, "history"))
    settings = {"lock_timeout": migrations.patience.seconds, "out_of_order": migrations.out_of_order}
    tree.add_macros(
        "migration_files", list_file(history, tokens, session, scripts, migrations.files, settings)
    )
    tree.add(f"{tree.models}/groundwork/{HISTORY_MODEL}.sql", history_file())
    place = {
        "database": table.config.database,
        "schema": table.config.schema,
        "alias": table.config.alias or table.name,
    }
    tree.settings.configure(["groundwork", HISTORY_MODEL], table, place)
    _put_first(manifest, tree, [node for node, _ in ordered])
    return True


def _add(tree: Tree, node: Any, script: Script, after: list[str]) -> None:
    path = PurePath(tree.path_of(node)).with_name(f"{node.name}.sql").as_posix()
    tree.add(path, node_file(tree.calls.redirected(script.marked()), after))


def _put_first(manifest: Any, tree: Tree, chain: list[Any]) -> None:
    """Each model waits for the last migration that does not need it, unless one of its parents does so."""
    needed_by: dict[str, int] = {}
    for at, migration in enumerate(chain):
        waiting = list(migration.depends_on_nodes)
        while waiting:
            if (key := waiting.pop()) not in needed_by and key in manifest.nodes:
                needed_by[key] = at
                waiting += getattr(manifest.nodes[key], "depends_on_nodes", ())

    def turn(node: Any) -> int | None:
        """How many migrations come before the node. None if it cannot be made to wait."""
        own = node and node.resource_type == "model" and node.language == "sql" and not is_migration(node)
        return needed_by.get(node.unique_id, len(chain)) if own and tree.holds(node) else None

    for node in manifest.nodes.values():
        parents = (manifest.nodes.get(key) for key in getattr(node, "depends_on_nodes", ()))
        if (before := turn(node)) and before not in map(turn, parents):
            # A unit test would want rows for every ref.
            wait = f"{{% do ref({literal(chain[before - 1].name)}) %}}"
            tree.append(node, f"{{% if model.resource_type != 'unit_test' %}}{wait}{{% endif %}}")
