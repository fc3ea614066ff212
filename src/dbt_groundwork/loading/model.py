"""What a feature sees of the dbt model, or the operation, that called it."""

from collections.abc import Callable, Mapping
from enum import Enum, auto
from typing import Any, Protocol

from dbt_groundwork.sql import Columns, Relation
from dbt_groundwork.warehouses import Session, Warehouse


class Mode(Enum):
    PARSE = auto()
    """dbt is finding dependencies. Call `ref` and `source`, and leave the warehouse alone."""
    QUERY = auto()
    """A view, an ephemeral model, `dbt compile` or a unit test: one SELECT, with no statement around it."""
    TABLE = auto()
    """A table that is built afresh by each run."""
    FIRST = auto()
    """An incremental model that has no table yet."""
    REBUILD = auto()
    """An incremental model whose table a full refresh is about to replace."""
    INCREMENT = auto()
    """An incremental model whose table is being added to."""


class Model(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def mode(self) -> Mode: ...

    @property
    def incremental(self) -> bool:
        """dbt's `is_incremental()`: the SELECT returns only what `this` lacks. Also true in some queries."""

    @property
    def code(self) -> str:
        """The model's Jinja."""

    @property
    def this(self) -> Relation: ...

    @property
    def target(self) -> Mapping[str, Any]:
        """dbt's `target`."""

    @property
    def warehouse(self) -> Warehouse: ...

    @property
    def session(self) -> Session:
        """For operations. A load asks nothing here: an export could not repeat it."""

    def ref(self, name: str) -> Relation: ...

    def source(self, source: str, table: str) -> Relation: ...

    def relation(self, given: Any) -> Relation:
        """What a macro was given as `source(...)`, `ref(...)` or a table's name in text.

        While parsing, a source's `schema` is the source's name, and a ref has none.
        """

    def production_place(self, database: str | None, schema: str | None) -> tuple[str | None, str | None]:
        """What production calls this database and schema. They differ only in a cloned environment."""

    def companion(self, role: str) -> Relation:
        """A table of ours beside `this`."""

    def columns(self, relation: Relation) -> Columns:
        """Raises `NotBuiltError` if the relation does not exist."""

    def var(self, name: str, default: Any = None) -> Any: ...

    def note(self, key: str, value: Any) -> None:
        """While parsing, record plain data about this model, for other models and commands to read."""

    def notes(self, model: str) -> Mapping[str, Any]:
        """What a model that this one refs has noted. Not known while parsing."""

    def all_notes(self, key: str) -> Mapping[str, Any]:
        """For operations: each model that has such a note, with the note. Of several versions, the latest."""

    def view_code(self, model: str) -> str | None:
        """The Jinja of a model that this one refs, if that is a view or ephemeral. Not for parsing."""

    def override(self, namespace: str, macro: str) -> Callable[..., Any] | None:
        """The project's own version of a macro that the replaced package dispatched, if it has one."""

    def say(self, message: str) -> None:
        """Print to the console."""
