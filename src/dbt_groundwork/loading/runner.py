"""Runs a load's steps on a connection."""

import threading
from collections.abc import Iterable, Sequence
from typing import Any

from dbt_groundwork.errors import GroundworkError
from dbt_groundwork.loading.load import VALUE, Check, Lookup, Run, Step, Work
from dbt_groundwork.warehouses import Row, Session, Warehouse

SHOWN_ROWS = 5
_MAX_SHARED_ROWS = 1000


class SharedWork:
    """Results that the models of one run may take from each other, so that a source is counted once."""

    def __init__(self) -> None:
        self.rows: dict[str, Sequence[Row]] = {}
        self._locks: dict[str, threading.Lock] = {}

    def lock(self, sql: str) -> threading.Lock:
        return self._locks.setdefault(sql, threading.Lock())


class Runner:
    """One model's run. It keeps looked-up values from the steps before the SELECT for those after it."""

    def __init__(self, warehouse: Warehouse, shared: SharedWork) -> None:
        self._warehouse = warehouse
        self._shared = shared
        self._values: dict[str, str] = {}

    def run(self, session: Session, steps: Iterable[Step]) -> None:
        for step in steps:
            if (step.when and not self._any(step.when)) or self._any(step.unless):
                continue
            sql = VALUE.sub(lambda match: self._values.get(match[1], "NULL"), step.sql)
            match step:
                case Run():
                    session.execute(sql)
                case Lookup():
                    (row,) = session.query(sql)
                    self._values.update(zip(step.names, map(_numbers, row), strict=True))
                case Check():
                    _check(step, session.query(sql))
                case Work(shared_columns=()):
                    self._create(session, step, sql)
                case Work():
                    self._share(session, step, sql)

    def _any(self, names: Iterable[str]) -> bool:
        return any(self._values.get(name, "NULL") not in ("0", "NULL") for name in names)

    def _create(self, session: Session, step: Work, sql: str) -> None:
        for statement in step.statements(self._warehouse, sql):
            session.execute(statement)

    def _share(self, session: Session, step: Work, sql: str) -> None:
        with self._shared.lock(sql):
            if sql not in self._shared.rows:
                self._create(session, step, sql)
                rows = session.query(f"SELECT * FROM {step.table.sql} LIMIT {_MAX_SHARED_ROWS + 1}")
                self._shared.rows[sql] = rows if len(rows) <= _MAX_SHARED_ROWS else ()
                return
        if rows := self._shared.rows[sql]:
            sql = self._warehouse.number_rows(step.shared_columns, [list(map(_numbers, row)) for row in rows])
        self._create(session, step, sql)


def _numbers(found: Any) -> str:
    """Only whole numbers pass, so no row's data can become SQL."""
    if found is None or found == "":
        return "NULL"
    parts = found.split(",") if isinstance(found, str) else [found]
    return ", ".join(str(int(part)) for part in parts)


def _check(step: Check, rows: Sequence[Row]) -> None:
    if not rows:
        return
    lines = [", ".join("NULL" if cell is None else str(cell)[:200] for cell in row) for row in rows]
    shown = [*lines[:SHOWN_ROWS], "..."] if len(lines) > SHOWN_ROWS else lines
    raise GroundworkError("\n".join([step.problem, *(f"  {line}" for line in shown), step.remedy]))
