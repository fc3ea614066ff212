"""Landing tables, and the bulk path into them."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import ClassVar

from dbt_groundwork.errors import WarehouseError
from dbt_groundwork.sql import Column, Node, Relation
from dbt_groundwork.warehouses.base.core import Core
from dbt_groundwork.warehouses.session import Session


@dataclass(frozen=True)
class LandingTable:
    relation: Relation
    row_id: Column
    content: Column
    metadata: Column
    loaded_at: Column

    @property
    def columns(self) -> tuple[Column, ...]:
        return self.row_id, self.content, self.metadata, self.loaded_at


@dataclass(frozen=True)
class Events:
    """One record to about a megabyte, as valid UTF-8 JSON with no line break. Empty bytes are NULL."""

    contents: Sequence[bytes]
    metadata: Sequence[bytes]
    places: Sequence[int]
    """How the reader knows each record, such as its line number."""

    def __len__(self) -> int:
        return len(self.contents)

    @cached_property
    def size(self) -> int:
        return sum(map(len, self.contents)) + sum(map(len, self.metadata))

    def delimited(self, labels: Sequence[bytes]) -> bytes:
        """A line for each record: its label, content and metadata, parted by a byte that JSON cannot hold."""
        parts = [b"", b"\x01", b"", b"\x01", b"", b"\n"] * len(self)
        parts[0::6], parts[2::6], parts[4::6] = labels, self.contents, self.metadata
        return b"".join(parts)


class RefusedEventError(WarehouseError):
    """The warehouse cannot store one record, although it is valid JSON."""

    def __init__(self, place: int, reason: str) -> None:
        super().__init__(reason)
        self.place = place


def one_behind[T](store: Callable[[T], None], items: Iterator[T]) -> None:
    """Store each item on another thread while the next is being made."""
    with ThreadPoolExecutor(1) as pool:
        storing: Future[None] | None = None
        try:
            for item in items:
                if storing:
                    storing.result()
                storing = pool.submit(store, item)
        finally:
            if storing:
                storing.result()


class Landing(Core):
    json_type: ClassVar[str]
    """The type of a landing table's `record_content` and `record_metadata`."""
    creates_while_landing: ClassVar[bool] = False
    """Whether `landing_transaction` can begin before its table exists, and take its creation back."""

    @abstractmethod
    def create_landing(self, table: LandingTable) -> list[str]:
        """Create the table if it is absent. `row_id` counts up, and `loaded_at` defaults to now in UTC."""

    @abstractmethod
    def grant_landing(self, table: Relation, companions: Sequence[Relation], role: str) -> list[str]:
        """Let a role add to the table, and change the rows of its companions. Empty if there are no roles."""

    @abstractmethod
    def append_events(
        self, session: Session, table: LandingTable, batches: Iterable[Events], loaded_at: datetime
    ) -> None:
        """Bulk-load the records in the open transaction, with row ids rising in their order.

        Numbers keep every digit, and memory does not grow with the batches. Reading `batches` may raise,
        and until its first item it may use the session. Without transactions, stage the records and
        store them with one last statement. Raise `RefusedEventError` if one record is at fault.
        """

    @abstractmethod
    def landed_text(self, json: Node, *path: str) -> Node:
        """As text, the value at a path of plain keys in a JSON column. No path gives the whole document."""

    def open_databases(self, session: Session) -> list[str] | None:
        """The databases that a connection holds, where the profile decides which those are."""
        return None

    def has_schema(self, session: Session, relation: Relation) -> bool:
        """Override where creating a schema that exists needs a privilege all the same."""
        return False

    @contextmanager
    def landing_transaction(self, session: Session, table: Relation) -> Iterator[None]:
        """Wraps `append_events` and its bookkeeping. Other landings into the table wait until it ends."""
        with session.transaction():
            for statement in self.lock(table):
                session.execute(statement)
            yield

    def one_commit(self, batches: Iterator[Events]) -> Iterator[Events]:
        """As many of the batches as one transaction can store in bounded memory, and at least one."""
        return batches

    def bounded_memory(self, session: Session, *, recurring: bool = False) -> AbstractContextManager[None]:
        """Wraps a bulk load's transactions, for an engine that runs in our own process.

        `recurring` loads are many and small, so the engine must be left to merge what they store.
        """
        return nullcontext()
