"""Migrations in a dbt invocation. Only pending ones enter dbt's queue, in order and ahead of the models."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import networkx  # type: ignore[import-untyped]
from dbt import selected_resources
from dbt.graph import Graph, GraphQueue, parse_difference
from dbt_common.exceptions import DbtDatabaseError, DbtRuntimeError
from dbt_common.invocation import get_invocation_id

from dbt_groundwork.errors import GroundworkError, WarehouseError
from dbt_groundwork.host.console import say
from dbt_groundwork.host.migrations.parsing import folders, is_migration, is_ours
from dbt_groundwork.host.migrations.project import Migrations
from dbt_groundwork.migrations.files import Migration, Role
from dbt_groundwork.migrations.plan import State

_APPLYING = ("run", "build")


@dataclass
class _Run:
    task: Any
    migrations: Migrations
    selected: set[str] = field(default_factory=set)
    before_models: set[str] = field(default_factory=set)
    """Migrations after which a model is next."""


_runs: dict[str, _Run] = {}


def arrange(task: Any, queue: Any) -> Any:
    """The queue that `task` should work through, given the one that dbt made."""
    nodes = {key: node for key, node in task.manifest.nodes.items() if is_migration(node)}
    if not (nodes or folders(task.config)) or not is_ours(task.config):
        return queue
    selected, graph = set(queue.get_selected_nodes()), Graph(queue.graph)
    if task.args.which in _APPLYING:
        run = _Run(task, Migrations(task.config, task.manifest, say))
        _runs.clear()
        _runs[get_invocation_id()] = run
        run.selected = selected - nodes.keys()
        if due := _due(run, selected):
            graph = task.graph
            _put_first(run, graph.graph, [run.migrations.node(file).unique_id for file in due])
        # dbt warns of an empty selection, so one node stays to report that it has nothing to do.
        kept = run.selected or set(sorted(selected)[-1:])
    elif task.args.which == "show" and selected & nodes.keys():
        raise GroundworkError("`dbt show` would run a migration's SQL. Use `groundwork migrate --dry-run`.")
    elif task.args.which == "clone":
        kept = selected - nodes.keys()
    elif task.args.which in ("compile", "generate"):
        kept = selected - {key for key, node in nodes.items() if _queries_as_it_renders(task.manifest, node)}
    else:
        return queue
    if kept == selected and graph is not task.graph:
        return queue
    selected_resources.set_selected_resources(kept)
    return GraphQueue(graph.get_subset_graph(kept).graph, task.manifest, kept)


def _queries_as_it_renders(manifest: Any, node: Any) -> bool:
    """Compiling such a file would run its SQL once more."""
    texts, macros, seen = [node.raw_code], list(node.depends_on.macros), set()
    while macros:
        if (key := macros.pop()) not in seen and key in manifest.macros:
            seen.add(key)
            texts.append(manifest.macros[key].macro_sql)
            macros += manifest.macros[key].depends_on.macros
    marks = ("run_query", "statement(", "adapter.execute", "adapter.drop_", "adapter.create_", "if execute")
    return any(mark in text for text in texts for mark in marks)


def _due(run: _Run, selected: set[str]) -> list[Migration]:
    """The pending files that are selected, and every pending file before them."""
    migrations = run.migrations
    with migrations.connect() as migrator:
        plan = migrator.survey()
        due = _up_to_last_selected(run, migrations.in_order(plan.pending), selected)
        # A row that looks unfinished may belong to a runner that is still at work.
        if due or plan.having(State.UNFINISHED) or plan.has_rows_to_adopt:
            with migrator.locked():
                plan = migrator.prepared()
                plan.check(out_of_order=migrator.out_of_order)
                due = _up_to_last_selected(run, migrations.in_order(plan.pending), selected)
                migrations.create_schemas(migrator, due)
        plan.check(out_of_order=migrator.out_of_order)
    if left := len(plan.pending) - len(due):
        say(f"Pending migrations that this run leaves out: {left}. See `groundwork migrate status`.")
    return due


def _up_to_last_selected(run: _Run, pending: list[Migration], selected: set[str]) -> list[Migration]:
    migrations, task = run.migrations, run.task
    pending = list(itertools.takewhile(lambda file: _sees_real_models(run, file, selected), pending))
    ids = [migrations.node(file).unique_id for file in pending]
    count = max((place for place, key in enumerate(ids, 1) if key in selected), default=0)
    if (added := set(ids[:count]) - selected) and task.args.exclude:
        excluded, _ = task.get_node_selector().select_nodes(parse_difference(task.args.exclude, None))
        for key in sorted(added & excluded):
            raise GroundworkError(
                f"{migrations.by_id[key].path} is excluded, but it is pending and comes before "
                f"{pending[count - 1].path}. Exclude the later migrations too, or none."
            )
    return pending[:count]


def _sees_real_models(run: _Run, file: Migration, selected: set[str]) -> bool:
    """A file runs only once, so never on a sample of its input, nor on another environment's table."""
    flags = run.task.args
    models = run.migrations.models_of(file)
    if getattr(flags, "empty", False) or getattr(flags, "sample", None):
        return not models and not run.migrations.node(file).sources
    if getattr(flags, "defer", False):
        return all(model.unique_id in selected or model.is_ephemeral_model for model in models)
    return True


def _put_first(run: _Run, graph: Any, due: Sequence[str]) -> None:
    """Chain the migrations. Each other node waits for all of them that do not wait for it."""
    others = set(run.selected)
    stretches = []
    for key in due:
        stretches.append(needed := others & networkx.ancestors(graph, key))
        others -= needed
    for key, following in zip(due, [*stretches[1:], others], strict=True):
        graph.add_edges_from((key, node) for node in following)
        if following:
            run.before_models.add(key)
    graph.add_edges_from(itertools.pairwise(due))
    run.selected.update(due)


def is_rendered_later(node: Any) -> bool:
    """A migration's Jinja can run SQL, so it is rendered under the lock, and only if still pending."""
    return is_migration(node) and get_invocation_id() in _runs


def materialize(node_id: str) -> str:
    """Apply one file, and return what dbt prints as its result."""
    run = _runs[get_invocation_id()]
    node = run.task.manifest.nodes[node_id]
    try:
        outcome = _apply(run, node)
    except GroundworkError as error:
        kind = DbtDatabaseError if isinstance(error, WarehouseError) else DbtRuntimeError
        raise kind(str(error), node) from None
    if node_id in run.before_models:
        # dbt listed the relations before the migrations created, renamed or dropped any.
        run.migrations.adapter.cache.clear()
        run.task.populate_adapter_cache(
            run.migrations.adapter, run.task.get_model_schemas(run.migrations.adapter, run.selected)
        )
    return outcome


def _apply(run: _Run, node: Any) -> str:
    file = run.migrations.by_id[node.unique_id]
    if node.unique_id not in run.selected or file.role is Role.UNDO:
        return "NOTHING TO APPLY"
    migrator = run.migrations.migrator()
    with migrator.locked():
        item = migrator.recheck(file)
        if item.state is not State.PENDING:
            return "APPLIED BY ANOTHER RUN"
        if reason := run.migrations.waits_for(migrator, file, run.selected):
            raise GroundworkError(reason)
        migrator.run(file, item.entry)
    return "APPLIED"
