"""Real copies on PostgreSQL: made in parallel from one exported snapshot, and then swapped in.

No lock on production is kept beyond the reading of one table, and a reader that is in the way gives up.
"""

import re
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from pathlib import Path
from typing import Any, NamedTuple

from dbt_groundwork.errors import GroundworkError, WarehouseError
from dbt_groundwork.sql import Relation, literal
from dbt_groundwork.warehouses.base.cloning import (
    Cloning,
    Connect,
    Copier,
    Copy,
    Prepared,
    ProductionMoved,
    State,
    Stored,
)
from dbt_groundwork.warehouses.postgres import definitions
from dbt_groundwork.warehouses.session import Row, Session

_WATCH_SECONDS = 0.1
_WAKE_SECONDS = 0.01
_COMPARABLE_IDS = 2**30  # a row has only the low 32 bits of its transaction's id


class View(NamedTuple):
    name: str
    statements: str
    """What makes it again as it is, with its owner and grants."""


def dependent_views(warehouse: Cloning, session: Session, relations: Sequence[Relation]) -> list[View]:
    """The views that dropping these would take along, each after those that it reads."""
    if not relations:
        return []
    rows = session.query(definitions.VIEWS.format(names=warehouse.texts(each.sql for each in relations)))
    return [View(warehouse.relation(None, schema, name).sql, text) for schema, name, text in rows]


def _read(session: Session, sql: str) -> Sequence[Row]:
    """Past dbt, whose work on a result takes longer than these queries. There are several for each table."""
    handle = session.handle
    try:
        with handle.cursor() as cursor:
            cursor.execute(sql)
            return list(cursor)
    except handle.Error as error:
        raise WarehouseError(str(error).strip()) from None


class _Table(NamedTuple):
    oid: int
    files: str
    shape: str

    @property
    def identity(self) -> str:
        """Its id, its partitions' and its shape. A vacuum may change its files."""
        return f"{re.sub(':[0-9]+', '', self.files)} {self.shape}"


class PostgresCopier(Copier):
    stages = True

    def __init__(self, warehouse: Cloning, session: Session, connect: Connect) -> None:
        super().__init__(warehouse, session, connect)
        self._snapshot = ""
        self._horizon = self._next_id = 0
        """The snapshot has the outcome of every transaction before the first, and of none from the second."""
        self._tables: dict[str, _Table] = {}
        self._hints: dict[int, str] = {}
        self._trusted: set[int] = set()
        self._readers: dict[int, Any] = {}
        self._in_the_way: set[int] = set()
        self._mutex = threading.Lock()

    @contextmanager
    def alone(self, record: Relation) -> Iterator[None]:
        key = f"hashtextextended({self.warehouse.texts([record.sql])}, 1)"
        if not self.session.query(f"SELECT pg_try_advisory_lock({key})")[0][0]:
            raise GroundworkError("Another command is cloning or dropping this environment. Let it finish.")
        try:
            yield
        finally:
            self.session.execute(f"SELECT pg_advisory_unlock({key})")

    @contextmanager
    def moment(
        self, file: Path | None, database: str | None, beside: Sequence[Relation]
    ) -> Iterator[list[Stored]]:
        listing: Future[list[Stored]] = Future()
        done = threading.Event()
        self._pid = self.session.handle.get_backend_pid()  # a session's handle is its own thread's

        def hold() -> None:
            try:
                with self.connect() as session:
                    self._hold(session, beside, listing, done)
            except BaseException as error:
                if listing.done():
                    raise
                listing.set_exception(error)

        with ThreadPoolExecutor(1) as pool:
            pool.submit(copy_context().run, hold)
            try:
                yield listing.result()
            finally:
                done.set()

    def _hold(
        self,
        session: Session,
        beside: Sequence[Relation],
        listing: Future[list[Stored]],
        done: threading.Event,
    ) -> None:
        """Keep the snapshot alive, and cancel any reader of ours that somebody is waiting for."""
        schemas = self.warehouse.lower_schemas(beside) or "NULL"
        counters = definitions.COUNTERS.format(schemas=schemas)
        # Counters trail commits. Read before the snapshot, they claim no write that it lacks.
        self._hints = {int(oid): text for oid, text in session.query(counters)}
        with session.transaction():
            session.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            session.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
            ((self._snapshot, horizon, next_id),) = session.query(
                "SELECT pg_export_snapshot(), txid_snapshot_xmin(s), txid_snapshot_xmax(s) "
                "FROM txid_current_snapshot() AS s"
            )
            self._horizon, self._next_id = int(horizon), int(next_id)
            ours = f"{session.handle.get_backend_pid()}, {self._pid}"
            settled = session.query(definitions.SETTLED.format(schemas=schemas, ours=ours))
            after = {int(oid): text for oid, text in session.query(counters)}
            self._trusted = {int(oid) for (oid,) in settled if after.get(oid) == self._hints.get(oid, "")}
            self._tables = {
                self.warehouse.relation(None, schema, name).sql: _Table(int(oid), files, shape)
                for schema, name, oid, files, shape in session.query(
                    definitions.TABLES.format(schemas=schemas)
                )
            }
            listing.set_result(self.warehouse.catalog(session, beside))
            while not done.wait(_WATCH_SECONDS):
                blocking = {int(pid) for (pid,) in session.query(definitions.BLOCKING)}
                with self._mutex:
                    for pid in blocking & self._readers.keys():
                        self._in_the_way.add(pid)
                        self._readers[pid].cancel()

    @contextmanager
    def preparing(self) -> Iterator[None]:
        """Commit nothing, often. Each commit wakes the WAL writer, which writes in large pieces.

        Left asleep, it has the copies take turns to write a page each, and the processors stand idle.
        """
        done, handle = threading.Event(), self.session.handle

        def wake() -> None:
            with handle.cursor() as cursor:  # past dbt, whose log would get a hundred lines a second
                while not done.wait(_WAKE_SECONDS):
                    cursor.execute("SET LOCAL synchronous_commit = off; SELECT txid_current()")

        with ThreadPoolExecutor(1) as pool:
            pool.submit(wake)  # if the connection fails, its next statement reports that
            try:
                yield
            finally:
                done.set()

    @contextmanager
    def reading(self, session: Session, table: Stored) -> Iterator[None]:
        name, then = table.relation.sql, self._tables[table.relation.sql]
        files = definitions.FILES_NOW.format(oid=then.oid, name=self.warehouse.texts([name]))
        moved = ProductionMoved(f"Production kept rebuilding {name} while it was being read.")
        pid = session.handle.get_backend_pid()
        with self._mutex:
            self._in_the_way.discard(pid)
            self._readers[pid] = session.handle
        try:
            with session.transaction():
                ((found,),) = _read(
                    session,
                    "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; "
                    f"SET TRANSACTION SNAPSHOT {self.warehouse.texts([self._snapshot])}; "
                    "SET LOCAL synchronous_commit = off; SET LOCAL jit = off; "
                    # A policy would hide rows without a word; this makes it an error.
                    "SET LOCAL row_security = off; "
                    f"SELECT FROM {name} LIMIT 0; {files}",
                )
                # To an older snapshot, a table that was swapped, truncated or rewritten looks empty.
                if found != then.files:
                    raise moved
                yield
        except WarehouseError:
            with self._mutex:
                self._readers.pop(pid)
            if pid in self._in_the_way or _read(session, files)[0][0] != then.files:
                raise moved from None
            raise
        finally:
            with self._mutex:
                self._readers.pop(pid, None)

    def state(self, session: Session, table: Stored, known: State | None) -> State:
        then = self._tables[table.relation.sql]
        hint = f"{then.oid} {then.files} {then.shape} {self._hints.get(then.oid)}"
        if known and known.hint == hint and then.oid in self._trusted:
            return known
        if not table.is_table:
            with self.reading(session, table):
                return State(f"{then.identity} {self._rows(session, table)}", hint)
        if known and self._still_holds(session, table, known):
            return State(known.content, hint)
        return State(f"{then.identity} uncounted", hint)  # copying it will count its rows

    def _still_holds(self, session: Session, table: Stored, known: State) -> bool:
        """An insert or an update leaves a row of a later transaction, and a delete leaves fewer rows."""
        identity = self._tables[table.relation.sql].identity
        found = re.fullmatch(f"{identity} ([0-9]+) before ([0-9]+)", known.content)
        if not found or not 0 <= self._next_id - int(found[2]) < _COMPARABLE_IDS:
            return False
        with self.reading(session, table):
            query = definitions.WRITTEN_SINCE.format(table=table.relation.sql, horizon=found[2])
            return _read(session, query)[0] == (int(found[1]), 0)

    def _rows(self, session: Session, table: Stored) -> str:
        """The number of rows, and a sum over the transactions that wrote them. No value is read."""
        query = definitions.WRITERS if table.is_table else definitions.VALUES
        return " ".join(_read(session, query.format(table=table.relation.sql))[0])

    def own_content(self, session: Session, table: Stored) -> str:
        return f"{self._shape(session, table.relation)} {self._rows(session, table)}"

    def _shape(self, session: Session, table: Relation) -> str:
        return str(_read(session, definitions.SHAPE.format(name=self.warehouse.texts([table.sql])))[0][0])

    def prepare(self, session: Session, copy: Copy, state: State) -> Prepared:
        original, staging = copy.original.relation.sql, copy.staging.sql
        names = {
            "oid": self._tables[original].oid,
            "copy": self.warehouse.texts([staging]),
            "original": self.warehouse.texts([original]),
        }
        session.execute(f"DROP TABLE IF EXISTS {staging}")
        with self.reading(session, copy.original):
            ((plain, columns, writer),) = _read(session, definitions.COLUMNS.format(**names))
            later = [] if not copy.original.is_table else _read(session, definitions.INDEXES.format(**names))
            if plain or not copy.original.is_table:
                session.execute(f"CREATE TABLE {staging} AS SELECT * FROM {original}")
            else:
                session.execute(
                    f"CREATE TABLE {staging} (LIKE {original} INCLUDING ALL EXCLUDING INDEXES); "
                    f"INSERT INTO {staging} ({columns}) OVERRIDING SYSTEM VALUE "
                    f"SELECT {columns} FROM {original}"
                )
                for (statement,) in _read(session, definitions.SEQUENCES.format(**names)):
                    session.execute(statement)
            gained = self.warehouse.inline(self.warehouse.rows_gained(copy.staging) or literal(None))
            rows = int(_read(session, f"SELECT COALESCE({gained}, (SELECT COUNT(*) FROM {staging}))")[0][0])
        for (statement,) in later:
            session.execute(statement)
        if copy.original.is_table:
            state = State(f"{self._tables[original].identity} {rows} before {self._horizon}", state.hint)
        # One transaction wrote every row, so there is no need to read them back.
        return Prepared(state, f"{self._shape(session, copy.staging)} {rows} {rows * int(writer)}")

    def publish(self, copies: Sequence[Copy], replaced: Sequence[Stored], ours: Sequence[Relation]) -> None:
        session, warehouse = self.session, self.warehouse
        gone = {stored.relation.sql for stored in replaced}
        views = dependent_views(warehouse, session, [stored.relation for stored in replaced])
        self._run_all(f"DROP {each.kind} IF EXISTS {each.relation.sql} CASCADE" for each in replaced)
        renames = definitions.TAKEN_INDEX_NAMES.format(
            copies=warehouse.texts(copy.staging.sql for copy in copies),
            schemas=warehouse.texts(copy.target.schema for copy in copies),
        )
        self._run_all(statement for (statement,) in session.query(renames))
        self._run_all(
            f"ALTER TABLE {copy.staging.sql} SET SCHEMA {warehouse.schema_sql(copy.target)}"
            for copy in copies
        )
        rebuilt = {view.sql for view in ours}
        for view in (view for view in views if view.name not in gone):
            session.execute("SAVEPOINT gw_view")
            try:
                session.execute(f"{view.statements}; RELEASE gw_view")
            except WarehouseError as error:
                if view.name not in rebuilt:
                    raise GroundworkError(
                        f"The view {view.name} does not fit the new copies: {error}. Drop or change it."
                    ) from None
                session.execute("ROLLBACK TO gw_view")

    def _run_all(self, statements: Iterable[str]) -> None:
        if script := ";\n".join(statements):
            self.session.execute(script)

    def copy_routines(
        self,
        schemas: Mapping[Relation, Relation],
        wanted: Callable[[str], bool],
        rename: Callable[[str], str],
    ) -> None:
        warehouse = self.warehouse
        self.session.execute("SET LOCAL check_function_bodies = off; SET LOCAL search_path = pg_catalog")
        for original, target in schemas.items():
            query = definitions.ROUTINES.format(schema=warehouse.texts([original.schema]))
            for name, definition in self.session.query(query):
                if wanted(name):
                    self.session.execute(rename(definition))
                    self.routines.append(warehouse.relation(target.database, target.schema, name))
        self.session.execute("SET LOCAL search_path TO DEFAULT")
