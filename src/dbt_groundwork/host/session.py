"""A session on the connection that dbt's adapter holds for this thread."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from dbt_common.exceptions import DbtRuntimeError

from dbt_groundwork.errors import WarehouseError
from dbt_groundwork.sql import Relation
from dbt_groundwork.warehouses import Row, Warehouse, warehouse_for
from dbt_groundwork.warehouses.session import HeldWrites


class DbtSession:
    def __init__(self, adapter: Any, *, in_model: bool = False) -> None:
        """`in_model` joins the transaction that the model's materialization will commit."""
        self.adapter = adapter
        self.warehouse: Warehouse = warehouse_for(adapter.type())
        self._in_model = in_model
        self._held: HeldWrites | None = None

    def open(self) -> None:
        """Connect now. From here on, each statement outside `transaction()` commits."""
        try:
            self.warehouse.prepare(self.handle)
        except Exception as error:  # an adapter may let its driver's own error through
            target, reason = self.adapter.config.target_name, getattr(error, "msg", error)
            raise WarehouseError(f"Cannot connect to target '{target}': {reason}") from None

    @contextmanager
    def rendering(self) -> Iterator[None]:
        """Around the user's Jinja, where we decide about transactions: a `statement` must not begin one."""
        connection = self.adapter.connections.get_thread_connection()
        connection.transaction_open = True
        try:
            yield
        finally:
            connection.transaction_open = False

    def execute(self, sql: str) -> None:
        if self._held:
            self._held.execute(sql)
        else:
            self._send(sql, fetch=False)

    def query(self, sql: str) -> Sequence[Row]:
        return [tuple(row) for row in self._send(sql, fetch=True).rows]

    def _send(self, sql: str, *, fetch: bool) -> Any:
        try:
            return self.adapter.execute(sql, auto_begin=self._in_model, fetch=fetch)[1]
        except DbtRuntimeError as error:
            raise WarehouseError(self.warehouse.explained(error.msg.strip())) from None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        if not self._held and (held := self.warehouse.held_writes(partial(self._send, fetch=False))):
            self._held = held
            try:
                yield
            finally:
                self._held = None
            held.commit()
            return
        if self._in_model or not (self.warehouse.has_transactions or self.warehouse.has_row_transactions):
            yield
            return
        self.execute("BEGIN")
        try:
            yield
        except BaseException:
            with suppress(WarehouseError):  # the first error is the one to report
                self.execute("ROLLBACK")
            raise
        self.execute("COMMIT")

    def catalog_columns(self, relation: Relation) -> Sequence[tuple[str, str]]:
        exact = dict.fromkeys(("database", "schema", "identifier"), True)
        named = self.adapter.Relation.create(
            relation.database, relation.schema, relation.name, quote_policy=exact
        )
        return [(column.name, column.data_type) for column in self.adapter.get_columns_in_relation(named)]

    @property
    def handle(self) -> Any:
        return self.adapter.connections.get_thread_connection().handle


@contextmanager
def connected(adapter: Any, name: str = "groundwork") -> Iterator[DbtSession]:
    """An open connection for this thread."""
    with adapter.connection_named(name):
        (session := DbtSession(adapter)).open()
        yield session
