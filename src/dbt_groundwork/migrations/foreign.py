"""Reading the history of Flyway or schemachange."""

from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from sqlglot import exp
from sqlglot.errors import SqlglotError

from dbt_groundwork.errors import GroundworkError
from dbt_groundwork.migrations.files import Version
from dbt_groundwork.migrations.runner import Migrator
from dbt_groundwork.sql import Relation, literal


@dataclass(frozen=True)
class _Foreign:
    """The columns in which Flyway and schemachange differ."""

    kind: str
    outcome: str
    order: str


_TOOLS = (_Foreign("type", "success", "installed_rank"), _Foreign("script_type", "status", "installed_on"))


def _named(migrator: Migrator, table: str) -> Relation:
    """The table that a user typed as `schema.table` or `database.schema.table`, with or without quotes."""
    warehouse = migrator.warehouse
    try:
        parts = exp.to_table(table, dialect=warehouse.dialect).parts
    except SqlglotError:
        parts = []
    if len(parts) not in (2, 3):
        raise GroundworkError(
            f"Give the history as schema.table, such as public.flyway_schema_history, not '{table}'."
        )
    *database, schema, name = (
        part.name if part.args.get("quoted") else warehouse.fold(part.name) for part in parts
    )
    found = warehouse.relation(database[0] if database else migrator.history.table.database, schema, name)
    # Flyway quotes its table's lower-case name, also where names fold to capitals.
    if not warehouse.columns(migrator.session, found):
        return warehouse.relation(found.database, schema, parts[-1].name)
    return found


def read_foreign(
    migrator: Migrator, table: str
) -> tuple[dict[Version, tuple[str, dict[str, Any]]], Version | None]:
    """Each applied version's name and stamp, and the version up to which that tool had a baseline."""
    warehouse, source = migrator.warehouse, _named(migrator, table)
    if not (columns := warehouse.columns(migrator.session, source)):
        raise GroundworkError(f"{source.sql} does not exist. Give the history table as schema.table.")
    if not (tool := next((tool for tool in _TOOLS if tool.kind in columns and tool.order in columns), None)):
        raise GroundworkError(f"{source.sql} is not a Flyway or schemachange history. Check the name.")
    wanted = ("version", "script", "installed_by", "installed_on", tool.kind, tool.outcome, tool.order)
    *names, order = (warehouse.inline(columns[name].id) for name in wanted)
    applied: dict[Version, tuple[str, dict[str, Any]]] = {}
    failed: dict[Version, str] = {}
    floor = None
    for text, script, user, when, kind, outcome in migrator.session.query(
        f"SELECT {', '.join(names)} FROM {source.sql} ORDER BY {order}"
    ):
        if not text:
            continue  # a repeatable file: it is applied once more, as after any change
        version, kind = Version.parse(str(text)), str(kind).upper()
        failed.pop(version, None)
        if str(outcome).lower() not in ("true", "1", "success"):
            failed[version] = script
        elif kind.startswith("UNDO"):
            applied.pop(version, None)
        elif kind.endswith("BASELINE"):
            floor = version
        elif kind not in ("DELETE", "SCHEMA"):
            moment = warehouse.cast(literal(str(when)), warehouse.type_name("TIMESTAMPTZ")) if when else None
            name = PurePath(str(script)).name.removesuffix(".jinja").removesuffix(".sql")
            applied[version] = name, {"installed_by": user, "installed_datetime": moment}
    if failed:
        raise GroundworkError(
            f"{source.sql} shows that {', '.join(failed.values())} failed or never finished. "
            "Settle that with the tool that ran it, then take the history over."
        )
    return applied, floor
