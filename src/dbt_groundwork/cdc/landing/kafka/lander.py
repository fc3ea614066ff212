"""Landing a topic in batches. A batch's rows, rejects and position commit together."""

import base64
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace

from dbt_groundwork.cdc.landing.companions import Companion, storing
from dbt_groundwork.cdc.landing.files import PIECE_BYTES
from dbt_groundwork.cdc.landing.kafka.messages import Decoder, Record
from dbt_groundwork.cdc.landing.kafka.positions import Position, Positions, read_positions, write_positions
from dbt_groundwork.cdc.landing.kafka.topic import Extents, Topic, UnavailableError, digest
from dbt_groundwork.cdc.landing.records import UnknownSchemaError
from dbt_groundwork.cdc.landing.table import POSITIONS, REJECTS, Destination, moment
from dbt_groundwork.errors import GroundworkError, WarehouseError
from dbt_groundwork.sql import Kind, literal
from dbt_groundwork.warehouses.base.landing import Events, RefusedEventError

BATCH_RECORDS = 100_000
BATCH_BYTES = 64 * 2**20
_RECHECK_SECONDS = 60


class _OvertakenError(Exception):
    """Another process has landed from this topic since we read the positions."""


@dataclass
class Totals:
    records: int = 0
    rejected: int = 0
    expired: dict[int, int] = field(default_factory=dict)
    """For each partition, how many offsets Kafka removed before they were landed."""


@dataclass
class Lander:
    topic: Topic
    decoder: Decoder
    connect: Callable[[], AbstractContextManager[Destination]]
    """Called for each batch, so that the warehouse is free between them."""
    warn: Callable[[str], None]
    on_batch: Callable[[int, int], None]
    """Given the numbers of records landed and rejected."""
    again: bool = False
    dry_run: bool = False
    stop: threading.Event = field(default_factory=threading.Event)
    totals: Totals = field(default_factory=Totals)

    def __post_init__(self) -> None:
        self._stored: Positions = {}
        self._positions: dict[int, Position] = {}
        self._warned: set[str] = set()

    def follow(self, interval: float, caught_up: Callable[[], None] = lambda: None) -> None:
        """Drain whenever the topic has changed, until `stop`. Only the first drain gives up on an outage."""
        seen, checked = self.drain(), time.monotonic()
        caught_up()
        while not self.stop.wait(interval):
            try:
                if self.topic.extents() != seen or time.monotonic() - checked > _RECHECK_SECONDS:
                    seen, checked = self.drain(), time.monotonic()
            except (UnavailableError, WarehouseError) as error:
                self._warn_once(f"{error}\nTrying again until it works.")

    def drain(self) -> Extents:
        """Land all that the topic holds now."""
        while True:
            extents = self.topic.extents()
            try:
                self._drain(extents)
            except _OvertakenError:
                continue
            return extents

    def _drain(self, extents: Extents) -> None:
        starts = {p: start for p, start in self._starts(extents).items() if start < extents[p][1]}
        batch: list[Record] = []
        ends: dict[int, int] = {}
        size = 0
        for message in self.topic.read(starts, lambda one: one.offset() + 1 >= extents[one.partition()][1]):
            if message.error():
                ends[message.partition()] = message.offset()  # past any transaction markers
                continue
            batch.append(record := self.decoder.decode(message))
            size += max(len(record.content), len(message))
            if len(batch) >= BATCH_RECORDS or size >= BATCH_BYTES:
                self._land(batch, ends)
                batch, size = [], 0
            if self.stop.is_set():
                break
        if batch:
            self._land(batch, ends)

    def _starts(self, extents: Extents) -> dict[int, int]:
        with self.connect() as to:
            if not self.dry_run:
                to.ensure()
            self._stored = read_positions(to, self.topic.name)
        known, self.again = {} if self.again else self._stored, False
        continued = self.topic.continued(known, extents)
        self._positions = {p: at for p, at in known.items() if p in extents}
        starts = {p: known[p].next_offset if p in continued else low for p, (low, _) in extents.items()}
        for partition in self._positions.keys() - continued:
            at, low = known[partition], extents[partition][0]
            place = f"Partition {partition} of '{self.topic.name}'"
            if low > at.next_offset:
                self.totals.expired[partition] = low - at.next_offset
                self._warn_once(
                    f"{place} lost offsets {at.next_offset} to {low - 1} before they were landed. "
                    "Have Debezium take a new snapshot, and land more often than the topic's retention."
                )
            elif low <= at.last_offset:
                self._warn_once(f"{place} is not the one that was landed before. Reading it from its start.")
        return starts

    def _warn_once(self, text: str) -> None:
        if text not in self._warned:
            self._warned.add(text)
            self.warn(text)

    def _land(self, batch: Sequence[Record], ends: Mapping[int, int]) -> None:
        if not self._stored and not any(record.content for record in batch):
            for problem in (one.problem for one in batch if isinstance(one.problem, UnknownSchemaError)):
                raise GroundworkError(
                    f"No record of '{self.topic.name}' can be read: {problem}. "
                    "Give the topic's registry with --schema-registry, or have Debezium write JSON."
                )
        if not self.dry_run:
            with self.connect() as to, to.warehouse.bounded_memory(to.session, recurring=True):
                rest, most = batch, len(batch)
                while rest:
                    stored = self._store_some(to, rest[:most], ends if most >= len(rest) else {})
                    # Where refusals are many, do not send the whole remainder again for each.
                    rest, most = rest[stored:], 2 * stored
        else:
            self._stored = self._advanced(batch, ends)
            self._count(batch)
        self._warned.clear()
        rejected = sum(1 for record in batch if record.problem)
        self.on_batch(len(batch) - rejected, rejected)

    def _store_some(self, to: Destination, records: Sequence[Record], ends: Mapping[int, int]) -> int:
        """Store the records, or those up to one that the warehouse refuses. Returns how many."""
        while True:
            try:
                self._store(to, records, self._advanced(records, ends))
            except RefusedEventError as error:
                records[error.place].problem = error
                records, ends = records[: error.place + 1], {}
            else:
                self._count(records)
                return len(records)

    def _count(self, records: Sequence[Record]) -> None:
        rejected = sum(1 for record in records if record.problem)
        self.totals.records += len(records) - rejected
        self.totals.rejected += rejected

    def _store(self, to: Destination, records: Sequence[Record], positions: dict[int, Position]) -> None:
        table, topic = to.ensure(), self.topic.name
        with storing(to, POSITIONS, REJECTS):
            if read_positions(to, topic) != self._stored:
                raise _OvertakenError
            now = to.now()
            to.warehouse.append_events(to.session, table, _events(records), moment(now))
            rejected_at = to.warehouse.from_micros(literal(now), Kind.TIMESTAMP)
            Companion(to, REJECTS).insert(
                (topic, message.partition(), message.offset(), rejected_at, str(problem),
                 _base64(message.key()), _base64(message.value()))
                for message, problem in ((one.message, one.problem) for one in records if one.problem)
            )  # fmt: skip
            # Last, so that a warehouse without transactions may repeat a record but never loses one.
            write_positions(to, topic, positions)
        self._stored = self._positions = positions

    def _advanced(self, records: Sequence[Record], ends: Mapping[int, int]) -> dict[int, Position]:
        newest = {partition: at.newest_millis for partition, at in self._positions.items()}
        lasts = {}
        for message in (record.message for record in records):
            lasts[partition := message.partition()] = message
            newest[partition] = max(newest.get(partition, 0), message.timestamp()[1])
        moved = {
            p: Position(one.offset() + 1, one.offset(), digest(one), newest[p]) for p, one in lasts.items()
        }
        return {
            p: replace(at, next_offset=max(at.next_offset, ends.get(p, 0))) if p in moved else at
            for p, at in (self._positions | moved).items()
        }


def _events(records: Sequence[Record]) -> Iterator[Events]:
    places: list[int] = []
    size = 0
    for place, record in enumerate(records):
        if not record.problem:
            places.append(place)
            size += len(record.content) + len(record.metadata)
        if places and (size >= PIECE_BYTES or place == len(records) - 1):
            yield Events([records[p].content for p in places], [records[p].metadata for p in places], places)
            places, size = [], 0


def _base64(data: bytes | None) -> str | None:
    return None if data is None else base64.b64encode(data).decode()
