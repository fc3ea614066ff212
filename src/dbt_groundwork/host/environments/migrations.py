"""Where clones and migrations meet: what a clone inherits as applied, and what it keeps of its own."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from dbt_groundwork.environments.names import Names
from dbt_groundwork.environments.plan import Inherited, mentions
from dbt_groundwork.environments.records import Entry, check_claim, enter, entry_for, own_record
from dbt_groundwork.host.console import say
from dbt_groundwork.host.environments.nodes import relation_of
from dbt_groundwork.host.migrations.parsing import is_migration, is_ours
from dbt_groundwork.host.migrations.project import Migrations
from dbt_groundwork.migrations.files import Migration, Role
from dbt_groundwork.warehouses import Session
from dbt_groundwork.warehouses.base.cloning import Connect


def _migrations(config: Any, manifest: Any) -> Migrations | None:
    used = is_ours(config) and any(map(is_migration, manifest.nodes.values()))
    return Migrations(config, manifest, say) if used else None


def _runs_in_each(file: Migration) -> bool:
    return file.per_environment or file.role is Role.REPEATABLE


def inheritance(names: Names, config: Any, manifest: Any, *, overwrite: bool) -> tuple[Inherited, list[Any]]:
    """What a clone takes over from production's migrations, and the nodes of those that it runs itself."""
    if not (migrations := _migrations(config, manifest)):
        return Inherited(), []
    files = list(migrations.files.forward.values())
    inherited = Inherited(
        "\n".join(file.text for file in files if not _runs_in_each(file)),
        [relation_of(names.warehouse, config, migrations.node(file)) for file in files],
        partial(_own_rows, migrations, overwrite),
    )
    return inherited, [migrations.node(file) for file in files if _runs_in_each(file)]


def _own_rows(migrations: Migrations, overwrite: bool, session: Session) -> Callable[[], None]:
    """Read what was applied in the environment itself. Returns what adds it to a new copy of the history."""
    history, warehouse = migrations.history, migrations.warehouse
    present = warehouse.columns(session, history.table)
    rows = history.read(session, present).values() if present else ()
    own = [entry for entry in rows if entry.installed_in == history.place]

    def restore() -> None:
        for statement in history.add_columns(warehouse.columns(session, history.table)) if own else ():
            session.execute(statement)
        theirs = history.read(session) if own else {}
        for entry in own:
            file = migrations.files.forward.get(entry.key)
            # What a developer's own migration did to a table lasts until the table is overwritten.
            if (file and _runs_in_each(file)) or not (overwrite or entry.key in theirs):
                progress = {name: getattr(entry, name) for name in ("statement_reached", "progress_checksum")}
                values = history.row(entry, entry.status, entry.checksum, error=entry.error, **progress)
                session.execute(history.write(theirs.get(entry.key), values))

    return restore


@contextmanager
def recording(names: Names, config: Any, manifest: Any, connect: Connect) -> Iterator[None]:
    """Claim the schemas that migrations write to, and afterwards record what they made there."""
    if not (migrations := _migrations(config, manifest)):
        yield
        return
    warehouse, history = names.warehouse, migrations.history.table
    files = migrations.files.forward.values()
    homes = [history, *(relation_of(warehouse, config, migrations.node(file)) for file in files)]
    schemas = list({warehouse.relation(each.database, each.schema, "") for each in homes})

    def held(session: Session) -> list[Entry]:
        routines = warehouse.routines(session, schemas)
        return [entry_for(stored.relation) for stored in warehouse.catalog(session, schemas)] + [
            Entry("routine", each.database, each.schema, each.name) for each in routines
        ]

    with connect() as session:
        record = own_record(names, session)
        own_history = entry_for(history, **(record.details(history) or {}))
        enter(names, record, [*check_claim(names, record, schemas), own_history])
        before = {entry.key for entry in held(session)} | record.entries.keys()
    try:
        yield
    finally:
        code = "\n".join(file.text for file in files)
        with connect() as session:
            made = [each for each in held(session) if each.key not in before and mentions(code, each.name)]
            with session.transaction():
                own_record(names, session).write(made)
