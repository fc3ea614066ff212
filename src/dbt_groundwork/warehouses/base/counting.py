"""Row ids from a counter beside the landing table, where identity columns do not number rows in order."""

import gzip
import io
from abc import abstractmethod
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import chain
from typing import ClassVar

from dbt_groundwork.sql import Relation
from dbt_groundwork.warehouses.base.landing import Events, Landing, LandingTable, RefusedEventError
from dbt_groundwork.warehouses.session import Session

_NEW = "SELECT 1 AS format_version, CAST(NULL AS BIGINT) AS last_id, 0 AS landings"

Numbered = Iterator[tuple[range, Events]]


def refuse_over(limit: int, events: Events, reason: str) -> None:
    for place, *values in zip(events.places, events.contents, events.metadata, strict=True):
        if max(map(len, values)) > limit:
            raise RefusedEventError(place, reason)


def numbered(batches: Iterable[Events], last: int) -> Numbered:
    """Each batch with its records' ids, which go on from `last`."""
    for events in batches:
        yield range(last + 1, last + 1 + len(events)), events
        last += len(events)


def zipped_files(batches: Numbered, size: int, after_id: bytes = b"") -> Iterator[bytes]:
    """Gzip files of about this size, whose `Events.delimited` lines start with the record's id."""
    for opening in batches:
        with gzip.GzipFile(fileobj=(file := io.BytesIO()), mode="wb", compresslevel=1) as zipped:
            for ids, events in chain([opening], batches):
                zipped.write(events.delimited([b"%d%s" % (number, after_id) for number in ids]))
                if file.tell() >= size:
                    break
        yield file.getvalue()


class CountedLanding(Landing):
    """The counter has one row, so overlapping landings also meet there."""

    max_value_bytes: ClassVar[int]

    def append_events(
        self, session: Session, table: LandingTable, batches: Iterable[Events], loaded_at: datetime
    ) -> None:
        rest = iter(batches)
        if (first := next(rest, None)) is None:
            return
        last, limit = self._last_id(session, table), self.max_value_bytes

        def checked() -> Numbered:
            nonlocal last
            for ids, events in numbered(chain([first], rest), last):
                refuse_over(limit, events, f"{type(self).__name__} cannot store it (over {limit:,} bytes)")
                last += len(events)
                yield ids, events

        self._store(session, table, checked(), loaded_at)
        session.execute(f"UPDATE {self.counter(table.relation).sql} SET last_id = {last} WHERE TRUE")

    @abstractmethod
    def _store(self, session: Session, table: LandingTable, batches: Numbered, loaded_at: datetime) -> None:
        """Add the records to the table, under their ids."""

    def counter(self, table: Relation) -> Relation:
        return self.companion(table, "counter")

    def create_counter(self, table: Relation) -> list[str]:
        return self.create_if_absent(self.counter(table), _NEW)

    def ensure_counter(self, session: Session, table: Relation) -> None:
        for statement in () if self.columns(session, self.counter(table)) else self.create_counter(table):
            session.execute(statement)

    def _last_id(self, session: Session, table: LandingTable) -> int:
        """The highest id given so far. A table that another loader began is read, once."""
        ((last,),) = session.query(f"SELECT MAX(last_id) FROM {self.counter(table.relation).sql}")
        if last is None:
            ((last,),) = session.query(
                f"SELECT MAX({self.inline(table.row_id.id)}) FROM {table.relation.sql}"
            )
        return int(last or 0)
