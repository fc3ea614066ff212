"""What each environment holds. It keeps the list itself, in a table that only its owner need write."""

import getpass
import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal

from sqlglot import exp

from dbt_groundwork.environments.names import Names, Place, address, place
from dbt_groundwork.errors import GroundworkError, WarehouseError, listed
from dbt_groundwork.sql import Relation, fill, literal, template
from dbt_groundwork.warehouses import Session, Warehouse

FORMAT = 1
TABLE = "groundwork_environment"
_SCHEMA = "groundwork"

Role = Literal["environment", "schema", "staging", "relation", "routine"]
Key = tuple[str, str, str, str]

_EMPTY = template("""
    SELECT CAST(0 AS BIGINT) AS format_version, CAST('' AS TEXT) AS entry_key, CAST('' AS TEXT) AS entry
    LIMIT 0
""")
_READ = template("SELECT format_version, entry FROM :table")
_DELETE = template("DELETE FROM :table WHERE entry_key IN (:keys)")
_ROWS_AT_ONCE = 500


@dataclass(frozen=True)
class Entry:
    role: Role
    database: str | None = None
    schema: str | None = None
    name: str = ""
    details: Mapping[str, Any] = field(default_factory=dict)

    @property
    def key(self) -> Key:
        return self.role, *place(self.database, self.schema), self.name.lower()


def entry_for(relation: Relation, **details: Any) -> Entry:
    return Entry("relation", relation.database, relation.schema, relation.name, details)


def insert_rows(warehouse: Warehouse, table: Relation, rows: Sequence[tuple[Any, ...]]) -> str:
    values = exp.values([tuple(map(literal, row)) for row in rows])
    return f"INSERT INTO {table.sql} {warehouse.inline(values)}"


class Record:
    def __init__(self, warehouse: Warehouse, session: Session, table: Relation, *, exists: bool) -> None:
        self.warehouse = warehouse
        self.session = session
        self.table = table
        self.exists = exists
        self.entries: dict[Key, Entry] = {}
        for version, text in session.query(warehouse.render(fill(_READ, table=table.node))) if exists else ():
            if version != FORMAT:
                raise GroundworkError(f"{table.sql} is in format {version}. Upgrade dbt-groundwork.")
            entry = Entry(**json.loads(text))
            self.entries[entry.key] = entry

    @property
    def about(self) -> Mapping[str, Any]:
        """The environment's target, prefix and owner, and when it was made and last used."""
        return next((entry.details for entry in self.of("environment")), {})

    def of(self, role: Role) -> list[Entry]:
        return [entry for entry in self.entries.values() if entry.role == role]

    def details(self, relation: Relation) -> Mapping[str, Any] | None:
        entry = self.entries.get(("relation", *address(relation)))
        return entry.details if entry else None

    @property
    def schemas(self) -> set[Place]:
        return {place(entry.database, entry.schema) for entry in self.of("schema")}

    def create(self) -> None:
        warehouse, table = self.warehouse, self.table
        for statement in (
            warehouse.create_schema(table.database, table.schema or ""),
            *warehouse.create_if_absent(table, warehouse.render(fill(_EMPTY))),
            *warehouse.share(table),
        ):
            self.session.execute(statement)
        self.exists = True

    def write(self, entries: Iterable[Entry]) -> None:
        """Add or replace entries, in the caller's transaction."""
        changed = list({new.key: new for new in entries if self.entries.get(new.key) != new}.values())
        for start in range(0, len(changed), _ROWS_AT_ONCE):
            batch = changed[start : start + _ROWS_AT_ONCE]
            rows = [(FORMAT, json.dumps(entry.key), json.dumps(vars(entry))) for entry in batch]
            delete = fill(_DELETE, table=self.table.node, keys=[literal(row[1]) for row in rows])
            self.session.execute(self.warehouse.inline(delete))
            self.session.execute(insert_rows(self.warehouse, self.table, rows))
        self.entries.update({entry.key: entry for entry in changed})


def own_record(names: Names, session: Session, *, adopt: bool = False) -> Record:
    warehouse = names.warehouse
    schema = names.schema(warehouse.fold(_SCHEMA))
    database = names.own.database
    table = warehouse.relation(
        warehouse.fold(database) if database and warehouse.has_databases else database,
        schema,
        warehouse.fold(TABLE),
    )
    names.check_relations([table], [])
    record = Record(warehouse, session, table, exists=bool(warehouse.catalog(session, [table])))
    theirs = record.about.get("prefix", ours := names.settings.schema_prefix)
    if theirs.strip().lower() != ours.strip().lower():
        raise GroundworkError(
            f"The prefix '{ours}' is ambiguous: it gives the same names as '{theirs}', which "
            f"{record.about['owner']} uses. Choose another."
        )
    login = names.own.user
    if login and not adopt and (owner := record.about.get("owner", login)).lower() != login.lower():
        raise GroundworkError(
            f"The prefix '{ours}' is {owner}'s, and your login is {login}. Choose another. If the "
            f"environment is yours, run `groundwork env clone --target {names.own.name} --adopt`."
        )
    return record


def all_records(warehouse: Warehouse, session: Session, database: str | None) -> list[Record]:
    """Every environment in reach. Each is found by its record, never by the names of schemas."""
    found = []
    for table in warehouse.find_tables(session, database, warehouse.fold(TABLE)):
        with suppress(WarehouseError):  # dropped since, or not ours to read
            found.append(Record(warehouse, session, table, exists=True))
    return [record for record in found if record.about]


def check_claim(
    names: Names, record: Record, relations: Sequence[Relation], *, adopt: bool = False
) -> list[Entry]:
    """Entries for the schemas that are new to the environment. Stops if one is somebody else's."""
    new = {
        key: relation
        for relation in (*relations, record.table)
        if (key := place(relation.database, relation.schema)) not in record.schemas
    }
    if not new:
        return []
    for other in all_records(names.warehouse, record.session, names.own.database):
        shared = other.schemas & new.keys() if address(other.table) != address(record.table) else set()
        if shared := {key for key in shared if names.has_prefix(key[1])}:
            raise GroundworkError(
                f"The prefix '{names.prefix}' is ambiguous: {listed(key[1] for key in shared)} belongs to "
                f"{other.about['owner']}'s environment '{other.about['prefix']}'. Choose another prefix."
            )
    if not adopt and not names.apart:
        present = names.warehouse.catalog(record.session, list(new.values()))
        wanted = {address(relation) for relation in relations}
        if strangers := [each.relation for each in present if address(each.relation) in wanted]:
            raise GroundworkError(
                f"{listed(f'{each.schema}.{each.name}' for each in strangers)}: already there, and not made "
                f"in this environment, so nothing was written. If they are yours, run `groundwork env clone "
                f"--target {names.own.name} --adopt`. If not, choose another prefix."
            )
    return [Entry("schema", relation.database, relation.schema) for relation in new.values()]


def _login() -> str:
    with suppress(KeyError, OSError):  # a container's user may have no name
        return getpass.getuser()
    return "unknown"


def enter(names: Names, record: Record, entries: Iterable[Entry]) -> None:
    """Record what is about to be made, and that the environment is in use."""
    now = datetime.now(UTC).isoformat(timespec="seconds")
    about = {
        "environment": names.own.name,
        "prefix": names.settings.schema_prefix,
        "apart": names.apart,
        "database": names.own.database,
        "created": now,
        **record.about,
        "owner": names.own.user or record.about.get("owner") or _login(),
        "used": now,
    }
    with record.session.transaction():
        for statement in names.warehouse.lock(record.table):
            record.session.execute(statement)
        if not record.exists:
            record.create()
        record.write([Entry("environment", details=about), *entries])
