"""Names, types, time and tables: what every feature needs of a warehouse."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from copy import copy
from functools import cache
from typing import Any, ClassVar, Self

from sqlglot import exp
from sqlglot.errors import SqlglotError

from dbt_groundwork.errors import GroundworkError
from dbt_groundwork.sql import (
    Column,
    Columns,
    Kind,
    Node,
    Relation,
    fill,
    literal,
    quoted,
    render,
    template,
    verbatim,
)
from dbt_groundwork.sql.nodes import bracketed
from dbt_groundwork.warehouses.base.layouts import ORDERED_KINDS, Layout
from dbt_groundwork.warehouses.session import HeldWrites, Session

COMPANION_MARK = "__gw_"
"""In the name of each table that we keep beside a model."""

_KINDS = {
    Kind.TEXT: "CHAR NCHAR VARCHAR NVARCHAR TEXT BPCHAR NAME",
    Kind.INTEGER: "TINYINT SMALLINT INT BIGINT INT128 UTINYINT USMALLINT UINT UBIGINT UINT128",
    Kind.DECIMAL: "DECIMAL BIGDECIMAL",
    Kind.FLOAT: "FLOAT DOUBLE",
    Kind.BOOLEAN: "BOOLEAN",
    Kind.DATE: "DATE",
    Kind.TIME: "TIME",
    Kind.TIMESTAMP: "TIMESTAMP TIMESTAMPNTZ DATETIME TIMESTAMP_S TIMESTAMP_MS TIMESTAMP_NS",
    Kind.TIMESTAMPTZ: "TIMESTAMPTZ TIMESTAMPLTZ",
    Kind.BINARY: "BINARY VARBINARY BLOB",
    Kind.JSON: "JSON JSONB VARIANT SUPER",
}
_KIND_OF = {name: kind for kind, names in _KINDS.items() for name in names.split()}
_FIRST_ROWS = template("SELECT * FROM :query AS gw_found ORDER BY 1 LIMIT :limit")
_START_OF_HOUR = template(":micros - (:micros % 3600000000 + 3600000000) % 3600000000")


def start_of_hour(micros: Node) -> Node:
    """Microseconds since 1970, rounded down to the hour, before 1970 too."""
    return fill(_START_OF_HOUR, micros=micros)


@cache
def _kind(type_: str, dialect: str) -> Kind:
    try:
        parsed = exp.DataType.build(type_, dialect=dialect).this  # text for OID, a node for an interval
        return _KIND_OF.get(getattr(parsed, "name", ""), Kind.OTHER)
    except SqlglotError, ValueError:
        return Kind.OTHER


class Core(ABC):
    adapter_type: ClassVar[str]
    dialect: ClassVar[str]
    """sqlglot's name for it."""
    max_name_bytes: ClassVar[int] = 255
    has_databases: ClassVar[bool] = True
    """Whether one connection reaches several databases."""
    has_transactions: ClassVar[bool] = True
    """Whether several statements, DDL included, can commit together."""
    has_row_transactions: ClassVar[bool] = False
    """Without `has_transactions`: whether statements that only change rows can commit together."""
    rebuild_drops_views: ClassVar[bool] = False
    """dbt replaces a table or a view with DROP CASCADE, which takes the views that read it."""
    leases_loads: bool = False
    """Whether overlapping runs of a model take turns through a lease, because `lock` has nothing to offer."""
    append_strategy: ClassVar[str] = "append"
    replace_strategy: ClassVar[str] = "delete+insert"
    """dbt's strategy that replaces rows by key, all or nothing. For "merge" we write the statement."""
    layout_settings: ClassVar[tuple[str, ...]] = ()
    """dbt's settings for how a table is stored. A model that has any of them gets no layout of ours."""
    _lays_out = True

    def for_model(self, setting: Callable[[str], Any]) -> Self:
        """This warehouse as it is for one table or incremental model. `setting` reads the model's config."""
        if all(setting(name) in (None, False) for name in self.layout_settings):
            return self
        own = copy(self)
        own._lays_out = False
        return own

    def explained(self, refusal: str) -> str:
        """The driver's error message, as a user should see it."""
        return refusal

    def refuses_row_changes(self) -> str | None:
        """Why the model's tables take no DELETE, UPDATE or MERGE, and the way out. None if they do."""
        return None

    # Text

    def render(self, node: Node) -> str:
        return render(node, self.dialect)

    def inline(self, node: Node) -> str:
        return render(node, self.dialect, pretty=False)

    def native(self, pattern: str, /, *args: Node, **named: Node) -> Node:
        """This warehouse's own SQL, with nodes for its `{}` fields. Bracket a pattern that is no call."""

        def text(node: Node) -> str:
            return self.inline(node if isinstance(node, exp.Var) else bracketed(node.copy()))

        return verbatim(pattern.format(*map(text, args), **{key: text(node) for key, node in named.items()}))

    # Names

    def fold(self, name: str) -> str:
        """The name that the warehouse stores for this unquoted one."""
        return name.lower()

    def name(self, name: str) -> exp.Identifier:
        """A name of the user's or ours for something new, safe whatever it holds."""
        if len(name.encode()) > self.max_name_bytes:
            raise GroundworkError(f"The name '{name}' is over {self.max_name_bytes} bytes long. Shorten it.")
        return quoted(self.fold(name))

    def relation(self, database: str | None, schema: str | None, name: str) -> Relation:
        """The relation with exactly these stored names."""
        parts = [part for part in (database if self.has_databases else None, schema, name) if part]
        return Relation(database, schema, name, ".".join(self.inline(quoted(part)) for part in parts))

    def parse_relation(self, text: str) -> Relation:
        """The relation that this text names in SQL."""
        try:
            parts = exp.to_table(text, dialect=self.dialect).parts
        except SqlglotError, ValueError:
            parts = []
        if not 1 <= len(parts) <= 3 or not all(isinstance(part, exp.Identifier) for part in parts):
            raise GroundworkError(f"'{text}' is not a table's name. Pass source(...) or ref(...).")
        *place, name = (part.name if part.args.get("quoted") else self.fold(part.name) for part in parts)
        database, schema = [None, None, *place][-2:]
        return self.relation(database, schema, name)

    def subquery(self, name: str, query: Node) -> Relation:
        """A query, to read wherever a relation is wanted. `name` stands for it in errors."""
        return Relation(None, None, name, f"(\n{self.render(query)}\n)")

    def index_by_time(self, table: Relation, column: exp.Identifier) -> list[str]:
        """Let scans skip old rows of a table that grows in this column's order, if they do not already."""
        return []

    def companion(self, owner: Relation, role: str) -> Relation:
        """A table of ours beside `owner`, such as its ledger."""
        suffix = self.fold(COMPANION_MARK + role)
        stem, room = owner.name, self.max_name_bytes - len(suffix)
        if len(stem.encode()) > room:
            digest = self.fold(hashlib.sha256(stem.encode()).hexdigest()[:8])
            stem = f"{stem.encode()[: room - 9].decode(errors='ignore')}_{digest}"
        return self.relation(owner.database, owner.schema, stem + suffix)

    def fenced(self, query: Node) -> Node:
        """The query, such that its columns are computed once however often an outer query names them."""
        return query

    def first_rows(self, query: Node, count: int) -> Node:
        """A few rows, by their first column, of a query that most likely has none."""
        return fill(_FIRST_ROWS, query=query, limit=literal(count))

    # Types

    def kind(self, type_: str) -> Kind:
        return _kind(type_, self.dialect)

    def type_name(self, neutral: str) -> str:
        """This warehouse's word for a type in sqlglot's neutral dialect, such as TEXT or TIMESTAMPTZ."""
        return self.inline(exp.DataType.build(neutral))

    def cast(self, value: Node, type_: str) -> Node:
        """A cast to a type in this warehouse's own words."""
        return verbatim(f"CAST({self.inline(value)} AS {type_})")

    def to_text(self, value: Node, type_: str) -> Node:
        """A value of this type as text, also where the type has no cast to it."""
        return self.cast(value, self.type_name("TEXT"))

    def from_text(self, text: Node, type_: str) -> Node:
        """The inverse of `to_text`."""
        return self.cast(text, type_)

    def columns(self, session: Session, relation: Relation) -> Columns:
        """The columns of a table, view or query. A table that does not exist has none."""
        if relation.is_query:
            found = self._query_columns(session, f"SELECT * FROM {relation.sql} AS gw_source")
        else:
            found = self._table_columns(session, relation)
        return Columns(relation.name, (Column(name, type_, self.kind(type_)) for name, type_ in found))

    def _table_columns(self, session: Session, relation: Relation) -> Iterable[Sequence[str]]:
        return session.catalog_columns(relation)

    @abstractmethod
    def _query_columns(self, session: Session, sql: str) -> Iterable[Sequence[str]]:
        """Names and types of a query's result, without reading a row."""

    # Time and checksums

    @abstractmethod
    def to_micros(self, moment: Node, kind: Kind) -> Node:
        """Microseconds since 1970 as a BIGINT, whatever the session's time zone. No zone means UTC."""

    @abstractmethod
    def from_micros(self, micros: Node, kind: Kind) -> Node:
        """The exact inverse of `to_micros`. Given a number, the planner must see a constant."""

    def end_of_micro(self, micros: Node, kind: Kind) -> Node:
        """The last moment for which `to_micros` gives this number, where timestamps are finer than that."""
        return self.from_micros(micros, kind)

    def hour_of(self, moment: Node, kind: Kind) -> Node:
        """The cheapest value to group by that two moments share just when they share an hour of UTC."""
        return start_of_hour(self.to_micros(moment, kind))

    @abstractmethod
    def checksum(self, values: Sequence[tuple[Node, Kind]]) -> Node:
        """A cheap hash of one row's values: at most 32 bits, never NULL, and stable across sessions."""

    def number_rows(self, names: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
        """A query that returns these whole numbers as BIGINT columns."""
        casts = ", ".join(f"CAST({name} AS BIGINT) AS {name}" for name in names)
        values = ", ".join(f"({', '.join(row)})" for row in rows)
        return f"SELECT {casts} FROM (VALUES {values}) AS gw_rows ({', '.join(names)})"

    # Tables

    def prepare(self, handle: Any) -> None:  # noqa: B027
        """Make a command's own connection commit each statement that is outside a transaction."""

    def held_writes(self, send: Callable[[str], object]) -> HeldWrites | None:
        """Where a transaction must be sent in one piece, what gathers it."""
        return None

    def layout(self, keys: Sequence[Column], time: Column | None = None) -> Layout:
        """For a table whose rows are looked up by `keys`, and are added in about the order of `time`."""
        if not self._lays_out:
            return Layout()
        fit = [key for key in keys if key.kind in ORDERED_KINDS and key != time]
        return self._layout(fit, time if time and time.kind in ORDERED_KINDS else None)

    def _layout(self, keys: Sequence[Column], time: Column | None) -> Layout:
        return Layout()

    def lock(self, target: Relation) -> list[str]:
        """Statements that keep a second load of `target` waiting until this transaction ends."""
        return []

    def rows_gained(self, table: Relation) -> Node | None:
        """Where counting is slow: a running total of this transaction's inserts less its deletes, or NULL."""
        return None

    def create_schema(self, database: str | None, schema: str) -> str:
        name = self.relation(None, database if self.has_databases else None, schema)
        return f"CREATE SCHEMA IF NOT EXISTS {name.sql}"

    def create_if_absent(self, table: Relation, query: str) -> list[str]:
        return [f"CREATE TABLE IF NOT EXISTS {table.sql} AS\n{query}"]

    def replace_table(self, table: Relation, query: str) -> list[str]:
        return [f"CREATE OR REPLACE TABLE {table.sql} AS\n{query}"]

    def overwrite(self, table: Relation, query: str) -> list[str]:
        """Replace the rows of a small table that exists, all or nothing."""
        return [f"DELETE FROM {table.sql}", f"INSERT INTO {table.sql}\n{query}"]

    def add_column(self, table: Relation, column: Column) -> str:
        return f"ALTER TABLE {table.sql} ADD COLUMN IF NOT EXISTS {self.inline(column.id)} {column.type}"

    def work_table(self, companion: Relation, role: str) -> Relation:
        """Where a load holds rows between its statements. `companion` is a free name beside the model."""
        return self.relation(None, None, self.fold(f"gw_{role}"))

    def parallel_work_table(self, companion: Relation, role: str) -> Relation:
        """As `work_table`, for rows that a large query should be able to read on several processors."""
        return self.work_table(companion, role)

    def create_work(self, table: Relation, query: str) -> list[str]:
        return [f"CREATE OR REPLACE TEMPORARY TABLE {table.sql} AS\n{query}"]

    def hold_rows(self, table: Relation, query: str) -> list[str]:
        """As `create_work`, for a table that needs no statistics."""
        return self.create_work(table, query)

    def drop_work(self, tables: Sequence[Relation]) -> list[str]:
        return [f"DROP TABLE IF EXISTS {table.sql}" for table in tables]
