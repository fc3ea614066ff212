"""What a clone is to hold, worked out from the project and a listing of production."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from dbt_groundwork.environments.names import Names, address, label
from dbt_groundwork.loading import lease
from dbt_groundwork.sql import Relation
from dbt_groundwork.warehouses import Session, Warehouse
from dbt_groundwork.warehouses.base.cloning import Find, Stored
from dbt_groundwork.warehouses.base.core import COMPANION_MARK


class Form(Enum):
    TABLE = auto()
    VIEW = auto()
    """Whatever dbt builds afresh instead: a view, a materialized view or a function."""
    SOURCE = auto()
    """A source that the environment has its own copy of."""
    HISTORY = auto()
    """The history of migrations."""


@dataclass(frozen=True)
class Item:
    """A node of the project, with its relation in the environment and in production."""

    id: str
    name: str
    form: Form
    own: Relation
    original: Relation
    selected: bool = True
    reads: Sequence[str] = ()
    """Ids of the items that it reads, through any ephemeral models."""
    version: str = ""
    """Changes with its code."""
    key: Sequence[str] = ()


@dataclass(frozen=True)
class Unit:
    """A table and its companions, which are copied together or not at all."""

    item: Item
    tables: Mapping[Relation, Stored]
    """Production's tables, by the name of their copy. The item's own comes first."""


class Listing:
    """What some schemas hold, by name."""

    def __init__(self, held: Sequence[Stored]) -> None:
        self.held = held
        self._by_name = {address(stored.relation): stored for stored in held}
        self._roles = sorted(
            {name.rpartition(COMPANION_MARK)[2] for *_, name in self._by_name if COMPANION_MARK in name}
        )

    def get(self, relation: Relation) -> Stored | None:
        return self._by_name.get(address(relation))

    def companions(self, warehouse: Warehouse, owner: Relation) -> list[Stored]:
        """The tables that loads keep beside `owner`. Their names may be cut short, so each is derived."""
        found = (self.get(warehouse.companion(owner, role)) for role in self._roles)
        return [stored for stored in found if stored]


def units(names: Names, items: Sequence[Item], production: Listing, find: Find) -> list[Unit]:
    """A unit for each item that is a table in production."""
    found: dict[tuple[str, str, str], Unit] = {}
    for item in items:
        main = production.get(find(item.original))
        if main and item.form is not Form.VIEW and (main.is_table or item.form is Form.SOURCE):
            # Beside the history is only the lock of a run in production.
            beside = (
                [] if item.form is Form.HISTORY else production.companions(names.warehouse, main.relation)
            )
            copies = {
                names.warehouse.relation(item.own.database, item.own.schema, stored.relation.name): stored
                for stored in beside
                # A lease changes with every run, and says nothing of a copy.
                if not stored.relation.name.lower().endswith(COMPANION_MARK + lease.ROLE)
            }
            found.setdefault(address(item.own), Unit(item, {item.own: main, **copies}))
    return list(found.values())


def with_inputs(items: Mapping[str, Item]) -> list[Item]:
    """The selected items, and what they cannot do without: a view's inputs, and a model's sources."""
    chosen: dict[str, Item] = {}
    waiting = [item for item in items.values() if item.selected]
    while waiting:
        if (item := waiting.pop()).id not in chosen:
            chosen[item.id] = item
            inputs = (items[key] for key in item.reads)
            waiting += [each for each in inputs if item.form is Form.VIEW or each.form is Form.SOURCE]
    return [item for item in items.values() if item.id in chosen]


@dataclass(frozen=True)
class Inherited:
    """The migrations that a clone takes as applied."""

    code: str = ""
    homes: Sequence[Relation] = ()
    """In the environment, the schemas that they know as `this.schema`."""
    own_rows: Callable[[Session], Callable[[], None]] = lambda session: lambda: None
    """Called before the history is replaced. What it returns is called after, in the same transaction."""


def mentions(code: str, name: str) -> bool:
    return bool(re.search(rf"(?<![\w$]){re.escape(name)}(?![\w$])", code, re.IGNORECASE))


class Migrated:
    """What the project's migrations made. No manifest lists it, so it is known by being named in one."""

    def __init__(self, names: Names, inherited: Inherited, items: Sequence[Item]) -> None:
        self._names = names
        self._code = inherited.code
        homes = [*inherited.homes, *(item.own for item in items if names.has_prefix(item.own.schema))]
        owns = [relation(home, "", names) for home in homes if self._code]
        self.schemas = {names.in_production(own): own for own in owns}
        """The environment's schema for each of production's."""

    def mentions(self, name: str) -> bool:
        return mentions(self._code, name)

    def tables(self, production: Listing, find: Find, known: Sequence[Item]) -> list[Item]:
        taken = {address(find(item.original)) for item in known}
        schemas = {address(find(theirs))[:2]: own for theirs, own in self.schemas.items()}
        return [
            Item(label(theirs), theirs.name, Form.SOURCE, relation(own, theirs.name, self._names), theirs)
            for theirs in (stored.relation for stored in production.held)
            if address(theirs) not in taken
            and (own := schemas.get(address(theirs)[:2]))
            and self.mentions(theirs.name)
        ]

    def left_over(self, held: Listing, production: Listing, find: Find, known: Sequence[Item]) -> list[Item]:
        """The tables so named that the environment holds, and that production has dropped or renamed."""
        taken = {address(item.own) for item in known}
        schemas = {address(own)[:2]: theirs for theirs, own in self.schemas.items()}
        return [
            Item(label(own), own.name, Form.SOURCE, own, original)
            for own in (stored.relation for stored in held.held if stored.is_table)
            if address(own) not in taken
            and (theirs := schemas.get(address(own)[:2]))
            and not production.get(find(original := relation(theirs, own.name, self._names)))
            and self.mentions(own.name)
        ]

    def rename(self, definition: str) -> str:
        """A function's definition, with the environment's schemas for production's."""
        warehouse = self._names.warehouse
        owns = {(theirs.schema or "").lower(): own for theirs, own in self.schemas.items()}
        schemas = "|".join(map(re.escape, owns))
        databases = "|".join(re.escape(theirs.database or "") for theirs in self.schemas)
        return re.sub(
            rf'(?<![\w$."])(?:"?(?:{databases})"?\.)?("?)({schemas})\1(?=\.)',
            lambda match: warehouse.schema_sql(owns[match[2].lower()]),
            definition,
            flags=re.IGNORECASE,
        )


def relation(beside: Relation, name: str, names: Names) -> Relation:
    return names.warehouse.relation(beside.database, beside.schema, name)
