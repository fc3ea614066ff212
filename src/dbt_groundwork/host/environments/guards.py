"""What is checked before dbt writes anything in a cloned environment, and recorded about its runs."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any

from dbt.adapters.factory import get_adapter
from dbt.flags import get_flags

from dbt_groundwork.config.file import Config, read_config
from dbt_groundwork.environments import long_running
from dbt_groundwork.environments.fence import Fence
from dbt_groundwork.environments.names import Names, place
from dbt_groundwork.environments.plan import Listing
from dbt_groundwork.environments.records import Entry, check_claim, enter, entry_for, own_record
from dbt_groundwork.errors import GroundworkError, WarehouseError, listed, suggest
from dbt_groundwork.host.console import say
from dbt_groundwork.host.environments import nodes
from dbt_groundwork.host.environments.migrations import recording
from dbt_groundwork.host.environments.targets import names_of, written_targets
from dbt_groundwork.host.migrations.parsing import is_migration
from dbt_groundwork.host.nodes import Selector
from dbt_groundwork.host.session import DbtSession, connected
from dbt_groundwork.sql import Relation

_WRITING_COMMANDS = ("run", "build", "seed", "snapshot", "test", "clone", "retry")


def check_manifest(config: Any, manifest: Any) -> None:
    """Stop if any of the project's relations is production's; else fence production's schemas off."""
    if not (names := names_of(config)):
        return
    known = {source.source_name for source in manifest.sources.values()}
    for unknown in sorted(set(names.settings.sources) - known):
        raise GroundworkError(f"{names.origin}: there is no source '{unknown}'. {suggest(unknown, known)}")
    warehouse = names.warehouse
    written = [
        nodes.relation_of(warehouse, config, node) for node in nodes.all_nodes(manifest) if nodes.writes(node)
    ]
    written += filter(None, [nodes.migration_history(config, manifest)])
    read: list[Relation] = []
    for source in manifest.sources.values():
        relation = nodes.relation_of(warehouse, config, source)
        (written if nodes.is_mapped(names, source) else read).append(relation)
    names.check_relations(written, read)
    theirs = [place(each.database, each.schema) for each in (*map(names.in_production, written), *read)]
    config.credentials.groundwork_fence = Fence(names, theirs)


def check_statement(config: Any, sql: str) -> None:
    if names := names_of(config):
        (getattr(config.credentials, "groundwork_fence", None) or Fence(names)).check(sql)


@contextmanager
def _connected(config: Any) -> Iterator[DbtSession]:
    """A connection of our own, closed before dbt opens any."""
    adapter = get_adapter(config)
    try:
        with connected(adapter) as session:
            yield session
    finally:
        adapter.cleanup_connections()


@contextmanager
def guarding(task: Any) -> Iterator[Callable[[Any], Any]]:
    """Around a dbt task: it is guarded in a cloned environment, and timed in production.

    Yields a function to pass its queue through, which is made before any schema, hook or migration.
    """
    config, manifest = task.config, task.manifest
    settings, names = read_config(Path(config.project_root)), names_of(config)
    is_cloned = config.target_name in settings.clones.values()
    if get_flags().WHICH not in _WRITING_COMMANDS or not (names or (is_cloned and settings.long_running)):
        yield lambda queue: queue
        return
    timed: dict[str, str] = {}

    def check(queue: Any) -> Any:
        ids = queue.get_selected_nodes()
        selected = [
            node for node in nodes.all_nodes(manifest) if node.unique_id in ids and nodes.writes(node)
        ]
        if names:
            _guard(names, settings, config, manifest, selected)
            if any(map(is_migration, selected)):
                afterwards.enter_context(migrating(config, manifest))
        else:
            with _connected(config) as session:
                timed.update(_full_builds(session, settings, config, manifest, selected))
        return queue

    with ExitStack() as afterwards:
        yield check
    _save_times(config, [result for result in task.node_results if result.node.unique_id in timed])


def migrating(config: Any, manifest: Any) -> AbstractContextManager[None]:
    """Around the applying of migrations, so that a cloned environment knows what they made."""
    names = names_of(config)
    return recording(names, config, manifest, partial(_connected, config)) if names else nullcontext()


def _guard(names: Names, settings: Config, config: Any, manifest: Any, selected: Sequence[Any]) -> None:
    if get_flags().WHICH == "clone":
        raise GroundworkError(
            f"`dbt clone` is refused in '{names.own.name}': where it makes views, a write to one reaches "
            "production, and the next incremental run is a full build. Use `groundwork env clone`."
        )
    check_manifest(config, manifest)
    _check_files(names, config, selected)
    warehouse = names.warehouse
    with _connected(config) as session:
        override = config.cli_vars.get(long_running.OVERRIDE) or os.environ.get(
            long_running.OVERRIDE_VARIABLE
        )
        if stopped := [
            (key, manifest.nodes[key].name, reason)
            for key, reason in _full_builds(session, settings, config, manifest, selected).items()
            if not long_running.is_allowed(manifest.nodes[key].name, override)
        ]:
            default = nodes.named(warehouse, config, names.own.database, names.own.schema, "")
            raise long_running.refuse(names, session, default, stopped)
        relations = {
            node.unique_id: nodes.relation_of(warehouse, config, node)
            for node in selected
            if not is_migration(node)
        }
        record = own_record(names, session)
        # Once a developer has built a view, it may no longer be the version that a clone built.
        entries = [
            Entry("routine", each.database, each.schema, each.name)
            if key.startswith("function.")
            else entry_for(each, **{**(record.details(each) or {}), "version": None})
            for key, each in relations.items()
        ]
        enter(names, record, [*check_claim(names, record, list(relations.values())), *entries])


def _check_files(names: Names, config: Any, selected: Sequence[Any]) -> None:
    """An `external` model writes a file, whose path no schema is part of."""
    external = [node for node in selected if node.config.materialized == "external"]
    if not external:
        return
    root = config.credentials.external_root
    own_root = root != written_targets(config)[names.production.name].get("external_root", ".")
    marks = [mark for mark in (names.prefix.strip("_"), own_root and root) if mark]
    if shared := [
        node.name
        for node in external
        if not any(mark in (node.config.get("location") or root) for mark in marks)
    ]:
        raise GroundworkError(
            f"Nothing was run in '{names.own.name}': {listed(shared)} would overwrite production's files. "
            "Give the target an `external_root` of its own, and put any `location` under it."
        )


def _full_builds(
    session: DbtSession, settings: Config, config: Any, manifest: Any, selected: Sequence[Any]
) -> Mapping[str, str]:
    """The selected long_running nodes that the run would build from nothing, and why."""
    flags, warehouse = get_flags(), session.warehouse
    if not settings.long_running or getattr(flags, "EMPTY", False):
        return {}
    heavy = Selector(config, manifest).matching(settings.long_running)
    relations = {
        node.unique_id: nodes.relation_of(warehouse, config, node)
        for node in selected
        if node.unique_id in heavy and node.resource_type in ("model", "snapshot")
    }
    listing, reasons = Listing(warehouse.catalog(session, list(relations.values()))), {}
    for key, relation in relations.items():
        node, stored = manifest.nodes[key], listing.get(relation)
        refresh = node.config.full_refresh
        if refresh is None:
            refresh = getattr(flags, "FULL_REFRESH", False)
        if reason := long_running.why_in_full(
            node.config.materialized,
            full_refresh=refresh and node.resource_type == "model",
            stored=stored is not None and stored.kind != "VIEW",
        ):
            reasons[key] = reason
    return reasons


def _save_times(config: Any, results: Sequence[Any]) -> None:
    if seconds := {each.node.unique_id: each.execution_time for each in results if each.status == "success"}:
        try:
            with _connected(config) as session:
                warehouse, credentials = session.warehouse, config.credentials
                home = nodes.named(warehouse, config, credentials.database, credentials.schema, "")
                long_running.save_times(warehouse, session, home.database, home.schema or "", seconds)
        except WarehouseError as error:  # the build itself has succeeded
            say(f"The build times of long_running models were not saved: {error}")
