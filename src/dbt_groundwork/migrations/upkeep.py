"""Changes to the history alone: baseline, taking over another tool's history, and repair."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from dbt_groundwork.errors import GroundworkError
from dbt_groundwork.migrations.files import Migration, Role, Version
from dbt_groundwork.migrations.foreign import read_foreign
from dbt_groundwork.migrations.history import Entry, Status, Values
from dbt_groundwork.migrations.plan import Item, Plan, State
from dbt_groundwork.migrations.runner import Migrator


@dataclass(frozen=True)
class Change:
    label: str
    outcome: str
    sql: str


def baseline(migrator: Migrator, plan: Plan, version: Version) -> list[Change]:
    """Record the files up to `version` as applied, without running them."""
    if version not in migrator.files.forward:
        raise GroundworkError(
            f"No migration has version {version}. Give that of the last file that is already in effect."
        )
    return [
        _record(migrator, item, item.file)
        for item in plan.having(State.PENDING, State.LATE)
        if item.file and item.file.version and item.file.version <= version
    ]


def _record(migrator: Migrator, item: Item, file: Migration, **more: Any) -> Change:
    row = migrator.history.row(file, Status.BASELINE, file.checksum(), **more)
    return Change(item.label, "recorded as applied", migrator.history.write(item.entry, row))


def take_over(migrator: Migrator, plan: Plan, table: str, up_to: Version | None) -> list[Change]:
    """Record exactly the versions that a Flyway or schemachange history shows as applied."""
    applied, floor = read_foreign(migrator, table)
    known = {item.subject.key: item for item in plan.items}
    below = [key for key in migrator.files.forward if isinstance(key, Version) and floor and key <= floor]
    changes = []
    for version in sorted({*applied, *below}):
        item = known.get(version)
        if (up_to and version > up_to) or (item and item.state not in (State.PENDING, State.LATE)):
            continue
        name, stamp = applied.get(version, ("", {}))
        if item and item.file:
            changes.append(_record(migrator, item, item.file, **stamp))
        else:
            entry = Entry(version, name, Status.REMOVED)
            insert = migrator.history.insert(migrator.history.row(entry, entry.status, None, **stamp))
            changes.append(Change(f"{name}.sql", "recorded as applied, though there is no such file", insert))
    return changes


class Remedy(Enum):
    """What to do about a file that stopped midway."""

    RESTART = auto()
    RESUME = auto()
    FINISHED = auto()


def repair(migrator: Migrator, plan: Plan, remedy: Remedy) -> list[Change]:
    """Unblock what stopped midway. Only if nothing did, accept the files that were edited or removed."""
    stopped = plan.having(State.UNFINISHED)
    if not stopped and not plan.having(State.EDITED, State.MISSING):
        # A file that was told to resume can still be given another remedy.
        stopped = [item for item in plan.having(State.PENDING) if item.entry and item.entry.progress_checksum]
    if remedy is not Remedy.RESTART and not stopped:
        raise GroundworkError(
            "No migration stopped midway, so there is nothing to resume or mark as finished."
        )
    fixes = _unblock(migrator, stopped, remedy) if stopped else _accept(migrator, plan)
    return [
        Change(item.label, outcome, migrator.history.update(item.entry, values))
        for item, outcome, values in fixes
        if item.entry
    ]


def _accept(migrator: Migrator, plan: Plan) -> Iterator[tuple[Item, str, Values]]:
    for item in plan.having(State.EDITED, State.MISSING):
        if item.file:
            yield (
                item,
                "edit accepted, and not run",
                {"name": item.file.name, "checksum": item.file.checksum()},
            )
        elif item.entry:
            removed = migrator.history.identity(item.entry, Status.REMOVED, item.entry.checksum)
            yield item, "removal accepted", removed


def _unblock(migrator: Migrator, stopped: list[Item], remedy: Remedy) -> Iterator[tuple[Item, str, Values]]:
    for item in stopped:
        entry = item.entry
        assert entry is not None
        checksum, kept = entry.checksum, {}
        if entry.status is Status.UNDOING:
            if remedy is Remedy.RESUME:
                raise GroundworkError(f"An undo cannot be resumed. {item.problem}")
            status = Status.UNDONE if remedy is Remedy.FINISHED else Status.APPLIED
            outcome = f"recorded as {status}"
        elif remedy is Remedy.FINISHED:
            status, outcome = Status.APPLIED, "recorded as applied"
            if file := item.file:
                checksum = file.checksum(migrator.preview(file) if file.role is Role.REPEATABLE else "")
        elif remedy is Remedy.RESUME:
            status, outcome = Status.REPAIRED, f"will go on from statement {entry.statement_reached}"
            kept = {
                "statement_reached": entry.statement_reached,
                "progress_checksum": entry.progress_checksum,
            }
        else:
            status, outcome = Status.REPAIRED, "will run again from its first statement"
        yield item, outcome, migrator.history.row(entry, status, checksum, **kept)
