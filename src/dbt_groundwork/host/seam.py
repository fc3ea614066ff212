"""Every place where we wrap dbt. dbt imports this module in all projects, so it imports little.

Each wrapper calls the original, and does more only in a project that has a groundwork.yml.
"""

import functools
import gc
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

import jinja2
from dbt.adapters.factory import get_adapter_class_by_name
from dbt.plugins.manager import dbtPlugin
from dbt_common.exceptions import DbtRuntimeError

from dbt_groundwork.config import FILE_NAME
from dbt_groundwork.errors import GroundworkError

Wrapper = Callable[..., Any]
_WRAPPERS: dict[str, Wrapper] = {}


def opted_in(runtime_config: Any) -> bool:
    return (Path(runtime_config.project_root) / FILE_NAME).is_file()


def _wraps(target: str) -> Callable[[Wrapper], Wrapper]:
    """Register a wrapper for `module:attribute`. It is given the original as its first argument."""
    assert target not in _WRAPPERS, f"{target} has a wrapper already; extend that one"
    return lambda wrapper: _WRAPPERS.setdefault(target, wrapper)


@jinja2.pass_context
def _call(context: Any, function: str, args: Any = (), kwargs: Any = None) -> Any:
    from dbt_groundwork.host.macros import call_from_dbt

    return call_from_dbt(context, function, args, kwargs or {})


def _migrate(node_id: str) -> str:
    from dbt_groundwork.host.migrations.run import materialize

    return materialize(node_id)


@jinja2.pass_context
def _name(context: Any, component: str, name: Any) -> Any:
    return _environments("naming").macro_name(context, component, name)


@_wraps("dbt.context.base:get_context_modules")
def _offer_python(original: Wrapper) -> Any:
    return {**original(), "groundwork": _call, "groundwork_migration": _migrate, "groundwork_name": _name}


@_wraps("dbt.config.runtime:RuntimeConfig.load_dependencies")
def _add_packages(original: Wrapper, config: Any, base_only: bool = False) -> Any:
    loaded = config.dependencies is not None
    projects = original(config, base_only)
    if not loaded and not base_only and opted_in(config):
        from dbt_groundwork.host.packages import add_packages

        add_packages(config, projects)
    return projects


@_wraps("dbt.parser.manifest:ManifestLoader.build_manifest_state_check")
def _invalidate_partial_parse(original: Wrapper, loader: Any) -> Any:
    state = original(loader)
    if opted_in(loader.root_project):
        from dbt_groundwork.host.packages import parse_stamp

        ours = parse_stamp(loader.root_project) + _environments("targets").stamp(loader.root_project)
        state.vars_hash = state.vars_hash.from_contents(state.vars_hash.checksum + ours)
    return state


@_wraps("dbt.contracts.graph.manifest:Manifest.resolve_ref")
def _ref_former_package(original: Wrapper, manifest: Any, *args: Any, **kwargs: Any) -> Any:
    found = original(manifest, *args, **kwargs)
    if found is None and len(args) > 2 and args[2]:
        from dbt_groundwork.host.connectors import formerly_in

        return formerly_in(args[2], original(manifest, *args[:2], None, *args[3:], **kwargs))
    return found


@_wraps("dbt.graph.selector:NodeSelector.select_included")
def _select_former_package(original: Wrapper, selector: Any, included: Any, spec: Any) -> Any:
    if found := original(selector, included, spec):
        return found
    from dbt_groundwork.host.connectors import in_former_package

    return in_former_package(selector.manifest, included, spec.method, spec.value)


@_wraps("dbt.parser.models:ModelParser.parse_file")
def _add_migration(original: Wrapper, parser: Any, file_block: Any) -> Any:
    if opted_in(parser.root_project):
        from dbt_groundwork.host.migrations.parsing import parse_file

        if parse_file(parser, file_block):
            return None
    return original(parser, file_block)


@_wraps("dbt.parser.models:ModelParser.render_update")
def _parse_migration(
    original: Wrapper, parser: Any, node: Any, config: Any, *args: Any, **kwargs: Any
) -> Any:
    if opted_in(parser.root_project):
        from dbt_groundwork.host.migrations.parsing import parse_migration

        if parse_migration(parser, node, config):
            return None
    return original(parser, node, config, *args, **kwargs)


@_wraps("dbt.task.runnable:GraphRunnableTask.run")
def _guard_and_queue_migrations(original: Wrapper, task: Any) -> Any:
    if not opted_in(task.config):
        return original(task)
    from dbt_groundwork.host.migrations.run import arrange

    with _environments("guards").guarding(task) as check:
        # On the task itself, because `build` and `retry` each make their queue in their own way.
        make_queue = task.get_graph_queue
        task.get_graph_queue = lambda: arrange(task, check(make_queue()))
        return original(task)


@_wraps("dbt.task.run:ModelRunner.compile")
def _render_migration_later(original: Wrapper, runner: Any, manifest: Any) -> Any:
    if opted_in(runner.config):
        from dbt_groundwork.host.migrations.run import is_rendered_later

        if is_rendered_later(runner.node):
            return runner.node
    return original(runner, manifest)


@_wraps("dbt.task.run:ModelRunner.execute")
def _take_turns(original: Wrapper, runner: Any, model: Any, manifest: Any) -> Any:
    if not opted_in(runner.config):
        return original(runner, model, manifest)
    from dbt_groundwork.host.macros import turn

    with turn(runner.adapter, model.unique_id):
        return original(runner, model, manifest)


@_wraps("dbt_common.clients.agate_helper:empty_table")
@functools.cache
def _share_empty_result(original: Wrapper) -> Any:
    """dbt makes this immutable table for each statement, and each time builds two date parsers for it."""
    return original()


@_wraps("dbt_common.clients.agate_helper:build_type_tester")
def _share_type_tester(original: Wrapper, text_columns: Any, string_null_values: Any = ("null", "")) -> Any:
    """Likewise for each query's result. A tester holds no state."""
    return _made_once(original, frozenset(text_columns), string_null_values and tuple(string_null_values))


@functools.lru_cache(maxsize=256)
def _made_once(make: Wrapper, *arguments: Any) -> Any:
    return make(*arguments)


@_wraps("dbt.adapters.base.impl:BaseAdapter._make_match")
def _match_fewer(original: Wrapper, adapter: Any, relations: Any, *names: Any) -> Any:
    """dbt slowly compares each name with all of its schema, which our ledgers make twice as long."""
    wanted = (names[-1] or "").lower().strip('"`')
    return original(adapter, [one for one in relations if wanted in str(one.identifier).lower()], *names)


def _environments(module: str) -> Any:
    return import_module(f"dbt_groundwork.host.environments.{module}")


def _is_clone(config: Any) -> bool:
    return hasattr(config.credentials, "groundwork_names")


@_wraps("dbt.config.runtime:RuntimeConfig.__post_init__")
def _enter_environment(original: Wrapper, config: Any) -> None:
    original(config)
    if opted_in(config):
        _environments("targets").settle(config)
        if _is_clone(config):
            _fence_jobs(get_adapter_class_by_name(config.credentials.type).ConnectionManager)


@_wraps("dbt.parser.base:RelationUpdate.__call__")
def _map_name(original: Wrapper, update: Any, node: Any, override: Any) -> None:
    _environments("naming").name_part(original, update, node, override)


@_wraps("dbt.parser.base:ConfiguredParser.update_parsed_node_relation_names")
def _map_snapshot(original: Wrapper, parser: Any, node: Any, config: Any) -> None:
    original(parser, node, config)
    _environments("naming").name_snapshot(parser, node, config)


@_wraps("dbt.parser.sources:SourcePatcher.parse_source")
def _map_source(original: Wrapper, patcher: Any, target: Any) -> Any:
    _environments("naming").name_source(patcher, source := original(patcher, target))
    return source


@_wraps("dbt.parser.manifest:ManifestLoader.load")
def _check_names(original: Wrapper, loader: Any) -> Any:
    try:
        manifest = original(loader)
    except UnicodeDecodeError:
        if opted_in(loader.root_project):
            from dbt_groundwork.host.migrations.parsing import refuse_undecodable

            refuse_undecodable(loader.root_project)
        raise
    if _is_clone(loader.root_project):
        _environments("guards").check_manifest(loader.root_project, manifest)
    return manifest


@_wraps("dbt.adapters.sql.connections:SQLConnectionManager.add_query")
def _fence_production(original: Wrapper, connections: Any, sql: str, *args: Any, **kwargs: Any) -> Any:
    if _is_clone(connections.profile):
        _environments("guards").check_statement(connections.profile, sql)
    return original(connections, sql, *args, **kwargs)


def _fence_jobs(manager: Any) -> None:
    """dbt-bigquery has no `add_query`. It is wrapped only once it is in use, since it is slow to import."""
    original = getattr(manager, "raw_execute", None)
    if original and not hasattr(original, "groundwork"):
        manager.raw_execute = _bind(_fence_production, original)


def _bind(wrapper: Wrapper, original: Wrapper) -> Wrapper:
    @functools.wraps(original)
    def wrapped(*args: Any, **kwargs: Any) -> Any:
        try:
            return wrapper(original, *args, **kwargs)
        except GroundworkError as error:
            raise DbtRuntimeError(str(error)) from None

    wrapped.groundwork = True  # type: ignore[attr-defined]
    return wrapped


def install() -> list[str]:
    """Apply the wrappers, once. If this dbt lacks a target, apply none and return what it lacks."""
    found, missing = [], []
    for target, wrapper in _WRAPPERS.items():
        module, _, path = target.partition(":")
        *owners, attribute = path.split(".")
        try:
            owner = functools.reduce(getattr, owners, import_module(module))
            found.append((owner, attribute, getattr(owner, attribute), wrapper))
        except ImportError, AttributeError:
            missing.append(target)
    for owner, attribute, original, wrapper in () if missing else found:
        if not hasattr(original, "groundwork"):
            setattr(owner, attribute, _bind(wrapper, original))
    return missing


class Groundwork(dbtPlugin):  # type: ignore[misc]
    def initialize(self) -> None:
        from dbt.flags import get_flags

        root = Path(getattr(get_flags(), "PROJECT_DIR", None) or ".")
        if not (root / FILE_NAME).is_file():
            return
        if missing := install():
            raise GroundworkError(
                f"dbt-groundwork cannot join this version of dbt, which lacks {', '.join(missing)}. "
                "Use dbt 1.12, or run a project written by `groundwork export`."
            )
        # dbt's graph is many long-lived objects, which Python's default has it search again and again.
        gc.set_threshold(max(gc.get_threshold()[0], 50_000), 5, 5)
        from dbt_groundwork.host.dotenv import join_dotenv

        join_dotenv(root)
