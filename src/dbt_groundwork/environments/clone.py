"""Making a clone and refreshing it. Views are left to dbt: this says which need building."""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from enum import StrEnum
from functools import partial
from graphlib import TopologicalSorter

from dbt_groundwork.environments.cleanup import drop_staging
from dbt_groundwork.environments.names import Names, address, label, place
from dbt_groundwork.environments.plan import (
    Form,
    Inherited,
    Item,
    Listing,
    Migrated,
    Unit,
    units,
    with_inputs,
)
from dbt_groundwork.environments.records import Entry, check_claim, enter, entry_for, own_record
from dbt_groundwork.environments.running import again_if_moved, in_parallel
from dbt_groundwork.errors import GroundworkError, WarehouseError
from dbt_groundwork.sql import Relation
from dbt_groundwork.warehouses import Session
from dbt_groundwork.warehouses.base.cloning import Connect, Copy, Prepared, State, Stored


class Action(StrEnum):
    COPY = "copy"
    BUILD = "build"
    CURRENT = "current"
    KEEP = "keep"
    SKIP = "skip"
    DROP = "drop"


@dataclass(frozen=True)
class Outcome:
    item: Item
    action: Action
    reason: str


@dataclass(frozen=True)
class Options:
    overwrite: bool = False
    adopt: bool = False
    dry_run: bool = False
    threads: int = 4


@dataclass
class Clone:
    names: Names
    connect: Connect
    items: Mapping[str, Item]
    inherited: Inherited = field(default_factory=Inherited)
    options: Options = field(default_factory=Options)
    progress: Callable[[float], None] = lambda share: None

    def __post_init__(self) -> None:
        self._warehouse = self.names.warehouse
        self._migrated = Migrated(self.names, self.inherited, list(self.items.values()))
        self._states: dict[Relation, State] = {}
        self._prepared: dict[Relation, Prepared] = {}

    def run(self) -> list[Outcome]:
        with self.connect() as self._session:
            self._copier = self._warehouse.copier(self._warehouse, self._session, self.connect)
            record = partial(own_record, self.names, self._session, adopt=self.options.adopt)
            with self._copier.alone(record().table):
                self._record = record()
                try:
                    return again_if_moved(self._attempt)
                except WarehouseError as error:
                    raise GroundworkError(f"The clone failed, and the old copies are kept: {error}") from None
                finally:
                    if not self.options.dry_run:
                        with suppress(WarehouseError):  # they are recorded, so the next clone tries again
                            drop_staging(self._record)

    def _attempt(self) -> list[Outcome]:
        """Bring the tables to one moment. Copies from an earlier attempt are used where they still hold."""
        names, everything = self.names, list(self.items.values())
        theirs = [*(item.original for item in everything), *self._migrated.schemas]
        with self._copier.moment(names.production.file, names.production.database, theirs) as held:
            production, find = Listing(held), self._copier.find
            self._own = Listing(self._own_catalog())
            chosen = self._choose(production)
            work = units(names, chosen, production, find)
            made = [item.own for item in chosen if item.form is not Form.HISTORY]
            schemas = self._claim([*made, *self._migrated.schemas.values()], work)
            outcomes = self._in_parallel(self._decide, work)
            due = [unit for unit, out in zip(work, outcomes, strict=True) if out.action is Action.COPY]
            copied = {unit.item.id for unit in work}
            outcomes += [
                Outcome(item, Action.SKIP, "no such table in production")
                for item in chosen
                if item.id not in copied and item.form in (Form.TABLE, Form.SOURCE)
            ]
            outcomes += self._views(chosen, outcomes, production)
            outcomes += self._left_over(production)
            if not self.options.dry_run:
                views, gone = (
                    [each.item for each in outcomes if each.action is action]
                    for action in (Action.BUILD, Action.DROP)
                )
                self._copy(due, schemas, views, gone)
                self._remember_hints(work, outcomes)
        return outcomes

    def _own_catalog(self) -> list[Stored]:
        owns = [*(item.own for item in self.items.values()), *self._migrated.schemas.values()]
        return self._warehouse.catalog(self._session, owns)

    def _choose(self, production: Listing) -> list[Item]:
        chosen, find = with_inputs(self.items), self._copier.find
        histories = [item for item in self.items.values() if item.form is Form.HISTORY]
        self._history_moves = any(
            self._production_changed(self._session, unit)
            for unit in units(self.names, histories, production, find)
        )
        self._asked_for = {item.id for item in chosen}
        if self._history_moves:
            # A table left as it was would miss a migration that the new history calls applied.
            chosen = [
                item for item in self.items.values() if item.id in self._asked_for or self._own.get(item.own)
            ]
        return chosen + self._migrated.tables(production, find, list(self.items.values()))

    def _claim(self, made: Sequence[Relation], work: Sequence[Unit]) -> list[Entry]:
        histories = [
            self._warehouse.relation(unit.item.own.database, unit.item.own.schema, "")
            for unit in work
            if unit.item.form is Form.HISTORY
        ]
        return check_claim(self.names, self._record, [*made, *histories], adopt=self.options.adopt)

    def _in_parallel[T](self, step: Callable[[Session, Unit], T], work: Sequence[Unit]) -> list[T]:
        sizes = [sum(table.size or 0 for table in unit.tables.values()) for unit in work]

        def counted(session: Session, unit: Unit) -> T:
            result = step(session, unit)
            self.progress(0.5 / len(work))
            return result

        return in_parallel(self.connect, self.options.threads, counted, work, sizes)

    def _production_changed(self, session: Session, unit: Unit) -> bool:
        changed = False
        for own, table in unit.tables.items():
            details = self._record.details(own) or {}
            known = State(*details["production"]) if "production" in details else None
            self._states[own] = state = self._copier.state(session, table, known)
            changed |= known is None or known.content != state.content
        return changed

    def _overwrites(self, item: Item) -> bool:
        """Never a table that is in the work only because the history moved."""
        everything = len(self._asked_for) == len(self.items)
        asked = everything or (item.id in self._asked_for and item.form is not Form.HISTORY)
        return self.options.overwrite and asked

    def _decide(self, session: Session, unit: Unit) -> Outcome:
        item, mine = unit.item, self._own.get(unit.item.own)
        moved = self._production_changed(session, unit)
        if mine is None or not mine.is_table:
            return Outcome(item, Action.COPY, "new" if mine is None else "replaces a view")
        if not moved and not self._overwrites(item):
            return Outcome(item, Action.CURRENT, "unchanged in production")
        if (self._record.details(item.own) or {}).get("own") == self._copier.own_content(session, mine):
            if moved:
                return Outcome(item, Action.COPY, "changed in production")
            return Outcome(item, Action.CURRENT, "unchanged in production")
        if item.form is Form.HISTORY:
            return Outcome(item, Action.COPY, "changed in production" if moved else "reset")
        if self._overwrites(item):
            return Outcome(item, Action.COPY, "your changes are overwritten")
        missed = ", and it may lack production's new migrations" if self._history_moves else ""
        return Outcome(item, Action.KEEP, f"you changed it{missed}; --overwrite replaces it")

    def _left_over(self, production: Listing) -> Iterator[Outcome]:
        """A history that calls a DROP or a RENAME applied must not come with the old table."""
        gone = "production no longer has it"
        for item in self._migrated.left_over(
            self._own, production, self._copier.find, list(self.items.values())
        ):
            mine, details = self._own.get(item.own), self._record.details(item.own) or {}
            if mine is None or "production" not in details:
                continue  # it is the developer's own, not a copy
            overwrites = self.options.overwrite and len(self._asked_for) == len(self.items)
            if overwrites or (
                self._history_moves and details["own"] == self._copier.own_content(self._session, mine)
            ):
                yield Outcome(item, Action.DROP, gone)
            else:
                yield Outcome(item, Action.KEEP, f"{gone}; --overwrite drops it")

    def _views(self, chosen: Sequence[Item], tables: Sequence[Outcome], production: Listing) -> list[Outcome]:
        views = {item.id: item for item in chosen if item.form is Form.VIEW}
        actions = {outcome.item.id: outcome.action for outcome in tables}
        order = list(TopologicalSorter({key: view.reads for key, view in views.items()}).static_order())
        wanted = {key for key, view in views.items() if production.get(self._copier.find(view.original))}
        for key in reversed(order):
            if key in wanted:
                wanted |= views.keys() & views[key].reads
        outcomes = []
        for view in (views[key] for key in order if key in views):
            inputs = [self.items[key] for key in view.reads]
            absent = [
                each.name
                for each in inputs
                if actions[each.id] is Action.SKIP and not self._own.get(each.own)
            ]
            mine, details = self._own.get(view.own), self._record.details(view.own) or {}
            if view.id not in wanted or absent:
                verdict = (
                    Action.SKIP,
                    f"it reads {absent[0]}, which is not there" if absent else "not in production",
                )
            elif mine and mine.is_table and not self._overwrites(view):
                verdict = Action.KEEP, "it is a table here; --overwrite replaces it"
            elif any(actions[each.id] in (Action.COPY, Action.BUILD) for each in inputs):
                verdict = Action.BUILD, "what it reads is new"
            elif mine is None:
                verdict = Action.BUILD, "new"
            elif mine.is_table or details.get("version") != view.version:
                verdict = (
                    Action.BUILD,
                    "its code changed" if "version" in details else "no clone built it last",
                )
            else:
                verdict = Action.CURRENT, "unchanged"
            actions[view.id] = verdict[0]
            outcomes.append(Outcome(view, *verdict))
        return outcomes

    def _copies(self, unit: Unit) -> list[Copy]:
        digest = hashlib.sha256(repr(address(unit.item.own)[:2]).encode()).hexdigest()[:6]
        schema = self.names.schema(self._warehouse.fold(f"gw_{digest}"))
        return [
            Copy(table, own, self._warehouse.relation(own.database, schema, own.name))
            for own, table in unit.tables.items()
        ]

    def _prepare(self, session: Session, unit: Unit) -> None:
        for copy in self._copies(unit):
            if earlier := self._prepared.get(copy.target):
                now = self._copier.state(session, copy.original, earlier.original)
                if now.content == earlier.original.content:
                    continue
                del self._prepared[copy.target]
            self._prepared[copy.target] = self._copier.prepare(session, copy, self._states[copy.target])

    def _copy(
        self, due: Sequence[Unit], schemas: Sequence[Entry], views: Sequence[Item], gone: Sequence[Item]
    ) -> None:
        session, warehouse = self._session, self._warehouse
        copies = [copy for unit in due for copy in self._copies(unit)]
        staging = {copy.staging for copy in copies if self._copier.stages}
        entries = [*schemas, *(Entry("staging", each.database, each.schema) for each in staging)]
        # Until dbt has built it, a view is recorded without its version.
        enter(self.names, self._record, [*entries, *(entry_for(view.own) for view in views)])
        needed = [*staging, *(copy.target for copy in copies), *self._migrated.schemas.values()]
        for each in {place(each.database, each.schema): each for each in needed}.values():
            session.execute(warehouse.create_schema(each.database, each.schema or ""))
        moves_history = any(unit.item.form is Form.HISTORY for unit in due)
        restore_own_rows = self.inherited.own_rows(session) if moves_history else None
        with self._copier.preparing():
            self._in_parallel(self._prepare, due)
        owners = [*(unit.item.own for unit in due), *(item.own for item in gone)]
        replaced = [
            stored
            for owner in owners
            for stored in (self._own.get(owner), *self._own.companions(warehouse, owner))
            if stored
        ]
        with session.transaction():
            if copies or gone:
                self._copier.publish(copies, replaced, [view.own for view in views])
            if restore_own_rows:
                restore_own_rows()
                migrated = self._migrated
                self._copier.copy_routines(migrated.schemas, migrated.mentions, migrated.rename)
            self._record.write(
                [
                    *(
                        Entry("routine", each.database, each.schema, each.name)
                        for each in self._copier.routines
                    ),
                    *self._entries(copies),
                ]
            )

    def _entries(self, copies: Sequence[Copy]) -> Iterator[Entry]:
        unknown = any(self._prepared[copy.target].own is None for copy in copies)
        made = Listing(self._own_catalog() if unknown else [])
        for copy in copies:
            state, own = self._prepared[copy.target].original, self._prepared[copy.target].own
            if own is None and (stored := made.get(copy.target)):
                own = self._copier.own_content(self._session, stored)
            yield entry_for(copy.target, production=[state.content, state.hint], own=own)

    def _remember_hints(self, work: Sequence[Unit], outcomes: Sequence[Outcome]) -> None:
        """So that a table which had to be read, and proved unchanged, need not be read next time."""
        current = {outcome.item.id for outcome in outcomes if outcome.action is Action.CURRENT}
        entries = []
        for own in (own for unit in work if unit.item.id in current for own in unit.tables):
            state, details = self._states[own], self._record.details(own) or {}
            entries.append(entry_for(own, **{**details, "production": [state.content, state.hint]}))
        with self._session.transaction():
            self._record.write(entries)


def as_row(outcome: Outcome) -> dict[str, str]:
    item = outcome.item
    return {
        "name": item.name,
        "relation": label(item.own),
        "action": outcome.action.value,
        "reason": outcome.reason,
    }
