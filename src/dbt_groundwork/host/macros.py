"""What happens when one of our macros is called in dbt."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from dbt.artifacts.resources import Hook
from dbt.flags import get_flags
from dbt_common.exceptions import CompilationError, DbtDatabaseError, DbtRuntimeError
from dbt_common.invocation import get_invocation_id

from dbt_groundwork.errors import GroundworkError, WarehouseError
from dbt_groundwork.host.calls import call_for_sql
from dbt_groundwork.host.console import say
from dbt_groundwork.host.model import DbtModel
from dbt_groundwork.host.session import DbtSession
from dbt_groundwork.loading import Load, Mode
from dbt_groundwork.loading.lease import Lease, pauses
from dbt_groundwork.loading.load import Cleanup
from dbt_groundwork.loading.runner import Runner, SharedWork
from dbt_groundwork.sql import Relation

_HOOKS = {phase: f"{{{{ modules.groundwork('{phase}') }}}}" for phase in ("before", "after")}


@dataclass
class _Invocation:
    shared: SharedWork = field(default_factory=SharedWork)
    loads: dict[str, tuple[Load, Runner]] = field(default_factory=dict)
    leased: dict[str, Relation] = field(default_factory=dict)
    """The tables of the models that are built under a lease."""
    confirm: dict[str, Callable[[], None]] = field(default_factory=dict)


@lru_cache(maxsize=1)
def _invocation(_id: str) -> _Invocation:
    return _Invocation()


def call_from_dbt(context: Any, function: str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
    model = DbtModel(context)
    try:
        if function in _HOOKS:
            return _run_steps(model, function)
        result = call_for_sql(model, function, args, kwargs, building=model.building)
        if isinstance(result, Cleanup) and _sees_part_of_its_input():
            return ""
        if not isinstance(result, Load):
            return "" if result is None else result
        if result.idle and _sees_part_of_its_input():
            # The load would take the missing rows for purged ones, and some models follow a purge.
            say(f"{model.name} exists already, so --empty and --sample leave it as it is.")
            result = Load(result.idle)
        if model.mode not in (Mode.PARSE, Mode.QUERY):
            _attach(model, result)
        return result.select
    except WarehouseError as error:
        raise DbtDatabaseError(str(error), model.node) from None
    except GroundworkError as error:
        raise (DbtRuntimeError if function in _HOOKS else CompilationError)(str(error), model.node) from None


def _sees_part_of_its_input() -> bool:
    return any(getattr(get_flags(), name, None) for name in ("EMPTY", "SAMPLE"))


def _attach(model: DbtModel, load: Load) -> None:
    """Have the model's own materialization run the load's steps, and store its rows as the load needs."""
    invocation = _invocation(get_invocation_id())
    if model.node.unique_id in invocation.loads:
        if not (load.before or load.after):
            return
        raise GroundworkError(
            "A stored model can call one loading macro. Move the other to a model of its own."
        )
    if load.before or load.after:
        invocation.loads[model.node.unique_id] = load, Runner(model.warehouse, invocation.shared)
    config = model.node.config
    for setting, default in load.layout.items():
        if config.get(setting) is None:
            config[setting] = default
    # Ours go last: the ledger must see the table as the user's own hooks leave it.
    config.pre_hook = [
        *(hook for hook in config.pre_hook if hook.sql != _HOOKS["before"]),
        Hook(_HOOKS["before"]),
    ]
    config.post_hook = [
        *(hook for hook in config.post_hook if hook.sql != _HOOKS["after"]),
        Hook(_HOOKS["after"]),
    ]
    if model.mode is not Mode.TABLE:
        warehouse = model.warehouse
        if warehouse.leases_loads:
            invocation.leased[model.node.unique_id] = model.this
        config.unique_key = list(load.replace_on) or None
        config.incremental_strategy = (
            warehouse.replace_strategy if load.replace_on else warehouse.append_strategy
        )
        if config.on_schema_change in (None, "ignore"):
            config.on_schema_change = "append_new_columns"


def _run_steps(model: DbtModel, phase: str) -> str:
    if attached := _invocation(get_invocation_id()).loads.get(model.node.unique_id):
        load, runner = attached
        runner.run(DbtSession(model.session.adapter, in_model=True), getattr(load, phase))
    if phase == "before" and (confirm := _invocation(get_invocation_id()).confirm.get(model.node.unique_id)):
        confirm()
    return ""


@contextmanager
def turn(adapter: Any, node_id: str) -> Iterator[None]:
    """Wraps a model's materialization. Where the warehouse has no lock, other runs of it wait for a lease."""
    invocation = _invocation(get_invocation_id())
    if (table := invocation.leased.get(node_id)) is None:
        yield
        return

    def wait(succeeds: Callable[[], bool]) -> None:
        for attempt, pause in enumerate(pauses()):
            if succeeds():
                return
            if not attempt:
                say(f"Waiting for another run of {table.name} to end.")
            time.sleep(pause)

    @contextmanager
    def connect() -> Iterator[DbtSession]:
        with adapter.connection_named("lease"):
            yield DbtSession(adapter)

    session = DbtSession(adapter)
    with Lease(session.warehouse, session, table).held(wait, connect) as invocation.confirm[node_id]:
        try:
            yield
        except Exception:
            if session.warehouse.has_row_transactions:
                # dbt leaves its own open, and the next DDL would commit a DELETE without its INSERT.
                with suppress(WarehouseError):
                    session.execute("ROLLBACK")
            raise
