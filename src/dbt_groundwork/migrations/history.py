"""The history table: one row for each migration. Everything here but `read` only writes SQL."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlglot import exp

from dbt_groundwork.errors import GroundworkError
from dbt_groundwork.migrations.files import CHECKSUM_RULE, Key, Migration, Version
from dbt_groundwork.sql import Column, Columns, Node, Relation, literal
from dbt_groundwork.warehouses import Session, Warehouse

COLUMNS = {
    "revision": "BIGINT",
    "installed_datetime": "TIMESTAMPTZ",
    "version": "TEXT",
    "name": "TEXT",
    "checksum": "TEXT",
    "installed_by": "TEXT",
    "duration_ms": "BIGINT",
    "status": "TEXT",
    "statement_reached": "BIGINT",
    "progress_checksum": "TEXT",
    "error": "TEXT",
    "installed_in": "TEXT",
}
_MAX_REVISION = 2**31 - 1  # an adopted table's column may hold no more

Values = Mapping[str, Node | str | int | None]


class Status(StrEnum):
    APPLIED = "applied"
    BASELINE = "baseline"
    RUNNING = "running"
    FAILED = "failed"
    REPAIRED = "repaired"
    UNDOING = "undoing"
    UNDONE = "undone"
    REMOVED = "removed"


IN_EFFECT = (Status.APPLIED, Status.BASELINE, Status.REMOVED)
UNFINISHED = (Status.RUNNING, Status.FAILED, Status.UNDOING)


@dataclass(frozen=True)
class Entry:
    version: Version | None
    name: str
    status: Status
    checksum: str | None = None
    installed_datetime: datetime | None = None
    installed_by: str | None = None
    duration_ms: int | None = None
    statement_reached: int | None = None
    progress_checksum: str | None = None
    """Of the statements before the one reached."""
    error: str | None = None
    installed_in: str | None = None
    from_package: bool = False
    """Written by the dbt_migrations package, and not adopted yet."""

    @property
    def key(self) -> Key:
        return self.version or self.name.lower()


class History:
    def __init__(self, warehouse: Warehouse, table: Relation) -> None:
        self.warehouse = warehouse
        self.table = table
        self.place = ".".join(part for part in (table.database, table.schema) if part)
        self._names = {name: warehouse.inline(warehouse.name(name)) for name in COLUMNS}

    def create(self) -> str:
        columns = (f"{self._names[name]} {self.warehouse.type_name(kind)}" for name, kind in COLUMNS.items())
        return self.warehouse.create_log(self.table, ", ".join(columns))

    def add_columns(self, present: Columns) -> list[str]:
        """What brings the package's table, with its two columns, up to ours."""
        warehouse = self.warehouse
        missing = {name: warehouse.type_name(kind) for name, kind in COLUMNS.items() if name not in present}
        return [
            warehouse.add_column(self.table, Column(warehouse.fold(name), type_, warehouse.kind(type_)))
            for name, type_ in missing.items()
        ]

    def select(self, present: Columns | None = None, about: Migration | None = None) -> str:
        """Every row, or only those that decide whether `about` may run now."""
        columns = (sql if present is None or name in present else "NULL" for name, sql in self._names.items())
        listed = ", ".join(f"{sql} AS c{place}" for place, sql in enumerate(columns))
        if about is None:
            return f"SELECT {listed} FROM {self.table.sql}"
        status = self._names["status"]
        unfinished = ", ".join(self._sql(one) for one in UNFINISHED)
        return f"{self.select()} WHERE {self._is(about)} OR {status} IN ({unfinished})"

    def insert(self, values: Values) -> str:
        names = ", ".join(self._names[name] for name in values)
        return f"INSERT INTO {self.table.sql} ({names}) VALUES ({', '.join(map(self._sql, values.values()))})"

    def update(self, row: Entry | Migration, values: Values) -> str:
        changes = ", ".join(f"{self._names[name]} = {self._sql(value)}" for name, value in values.items())
        return f"UPDATE {self.table.sql} SET {changes} WHERE {self._is(row)}"

    def write(self, entry: Entry | None, values: Values) -> str:
        """One statement either way, so it is all or nothing on any warehouse."""
        return self.insert(values) if entry is None else self.update(entry, values)

    def row(self, migration: Migration | Entry, status: Status, checksum: str | None, **more: Any) -> Values:
        """A whole row, stamped with the time and the user."""
        return {
            **dict.fromkeys(COLUMNS),
            **self.identity(migration, status, checksum),
            "installed_datetime": exp.CurrentTimestamp(),
            "installed_by": self.warehouse.current_user(),
            **more,
        }

    def identity(self, migration: Migration | Entry, status: Status, checksum: str | None) -> Values:
        parts = migration.version.parts if migration.version else ()
        numbered = len(parts) == 1 and parts[0] <= _MAX_REVISION and status in IN_EFFECT
        return {
            "revision": parts[0] if numbered else None,
            "version": migration.version.number if migration.version else None,
            "name": migration.name,
            "checksum": checksum,
            "status": status,
            "installed_in": self.place,
        }

    def _is(self, row: Entry | Migration) -> str:
        names = self._names
        if row.version is None:
            return f"({names['version']} IS NULL AND LOWER({names['name']}) = LOWER({self._sql(row.name)}))"
        if isinstance(row, Entry) and row.from_package:
            return f"({names['status']} IS NULL AND {names['revision']} = {row.version.parts[0]})"
        return f"{names['version']} = {self._sql(row.version.number)}"

    def _sql(self, value: Node | str | int | None) -> str:
        if value is None or isinstance(value, int):
            return "NULL" if value is None else str(value)
        return self.warehouse.inline(literal(str(value)) if isinstance(value, str) else value)

    def read(
        self, session: Session, present: Columns | None = None, about: Migration | None = None
    ) -> dict[Key, Entry]:
        rows = session.query(self.select(present, about))
        entries = [self._entry(dict(zip(COLUMNS, row, strict=True))) for row in rows]
        # Where the package and we have both written a row, ours knows more.
        return {entry.key: entry for entry in sorted(entries, key=lambda entry: not entry.from_package)}

    def _entry(self, row: dict[str, Any]) -> Entry:
        revision, version, status = row.pop("revision"), row.pop("version"), row.pop("status")
        if status is None:
            name, when = str(int(revision or 0)), row["installed_datetime"]
            return Entry(Version.parse(name), name, Status.APPLIED, None, when, from_package=True)
        if status not in list(Status) or not (row["checksum"] or CHECKSUM_RULE).startswith(CHECKSUM_RULE):
            raise GroundworkError(
                f"The row for {row['name']} in {self.table.sql} has a status or a checksum rule that "
                "this dbt-groundwork does not know. Upgrade it."
            )
        numbers = {
            name: int(row[name]) for name in ("duration_ms", "statement_reached") if row[name] is not None
        }
        return Entry(version=version and Version.parse(version), status=Status(status), **{**row, **numbers})
