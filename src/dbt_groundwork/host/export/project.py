"""A project as plain dbt."""

from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from typing import Any

from dbt_groundwork.config import FILE_NAME
from dbt_groundwork.errors import GroundworkError
from dbt_groundwork.exporting.folder import Files
from dbt_groundwork.exporting.guard import guard_file
from dbt_groundwork.exporting.jinja import NOTICE
from dbt_groundwork.exporting.models import Writer, dispatcher
from dbt_groundwork.host.export.files import Tree
from dbt_groundwork.host.export.migrations import export_migrations
from dbt_groundwork.host.export.recording import record
from dbt_groundwork.host.migrations.parsing import is_migration
from dbt_groundwork.host.project import Project
from dbt_groundwork.warehouses.session import rolled_back


def check_destination(project: Project, folder: Path) -> None:
    root, folder = project.root.resolve(), folder.resolve()
    if folder.exists() and not folder.is_dir():
        raise GroundworkError(f"{folder} is a file. Export to a folder.")
    if root.is_relative_to(folder) or (folder / FILE_NAME).exists():
        raise GroundworkError(f"{folder} holds a dbt-groundwork project. Export to a folder of its own.")
    config = project.runtime_config
    for path in (
        *config.all_source_paths,
        *config.test_paths,
        *config.docs_paths,
        config.packages_install_path,
    ):
        if folder.is_relative_to((root / path).resolve()):
            raise GroundworkError(
                f"dbt would read an export in '{path}' as part of the project. Choose another folder."
            )


def exported(project: Project, advance: Callable[[float], None] = lambda _: None) -> Files:
    """Every file of the export. `advance` is told each fraction of the work as it is done."""
    project.adapter.set_macro_resolver(project.manifest)
    tree = Tree(project)
    nodes = sorted(
        (node for node in project.manifest.nodes.values() if _needs_us(tree, node)),
        key=lambda node: node.unique_id,
    )
    answering = []
    with project.connect() as session:
        for node in nodes:
            with session.rendering(), rolled_back(session):
                recorded = record(project, session, tree.calls, node)
            advance(1 / len(nodes))
            if not any(one.calls for one in recorded.renderings.values()):
                continue
            is_file = _is_file(node)
            writer = Writer(recorded, tree.original(node) if is_file else "", tree.calls)
            if is_file:
                tree.files[tree.path_of(node)] = writer.file().encode()
            if macros := writer.macros():
                tree.add_macros(f"loads/{recorded.slug}", macros)
            answering += [recorded] * writer.has_answers
        runtime = ["loads", "columns", *["migrations"] * export_migrations(project, session, tree)]
    cloned = list(project.config.clones)
    tree.add(
        f"{tree.models}/groundwork/groundwork_guard.sql", guard_file(project.warehouse.adapter_type, cloned)
    )
    tree.finish()
    for name in runtime:
        code = (files("dbt_groundwork.exporting") / "runtime" / f"{name}.sql").read_text(encoding="utf-8")
        tree.add_macros(f"runtime/{name}", f"{{# {NOTICE} #}}\n{code}")
    tree.add_macros("calls", f"{{# {NOTICE} #}}\n\n{tree.calls.stand_ins()}{dispatcher(answering)}")
    return tree.files


def _needs_us(tree: Tree, node: Any) -> bool:
    hooks = (hook.sql for phase in ("pre_hook", "post_hook") for hook in getattr(node.config, phase, ()))
    code = (getattr(node, "raw_code", ""), *(() if is_migration(node) else hooks))
    return getattr(node, "language", "sql") == "sql" and any(map(tree.calls.reach_python, code))


def _is_file(node: Any) -> bool:
    """Whether the node is the whole of a file that is rendered as it stands."""
    kinds = ("model", "test", "analysis")
    return node.resource_type in kinds and node.original_file_path.endswith(".sql") and not is_migration(node)
