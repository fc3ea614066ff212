"""What features may ask of a connection."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Any, Protocol

from dbt_groundwork.sql import Relation

Row = tuple[Any, ...]


class Session(Protocol):
    """One connection. A refused statement raises `WarehouseError`."""

    def execute(self, sql: str) -> None: ...

    def query(self, sql: str) -> Sequence[Row]: ...

    def transaction(self) -> AbstractContextManager[None]:
        """Commit what runs inside, or roll it back on an error, as far as the warehouse can."""

    def catalog_columns(self, relation: Relation) -> Sequence[tuple[str, str]]:
        """Names and types as dbt's adapter reports them. Features call `Warehouse.columns`."""

    @property
    def handle(self) -> Any:
        """The driver's own connection, for a warehouse's bulk path."""


class Discard(Exception):
    """Leaves a transaction without committing it."""


@contextmanager
def rolled_back(session: Session) -> Iterator[None]:
    """What runs inside does not stay, where the warehouse can undo it."""
    with suppress(Discard), session.transaction():
        yield
        raise Discard


class HeldWrites(Protocol):
    """A transaction's statements, on their way to the connection."""

    def execute(self, sql: str) -> None: ...

    def commit(self) -> None: ...
