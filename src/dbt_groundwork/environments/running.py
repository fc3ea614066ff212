"""Reading production on several connections, while it may be rebuilding."""

import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context

from dbt_groundwork.errors import GroundworkError
from dbt_groundwork.warehouses import Session
from dbt_groundwork.warehouses.base.cloning import Connect, ProductionMoved

_PAUSES = (0.2, 0.5, 1, 2, 4, 8, 15, 30)


def again_if_moved[T](attempt: Callable[[], T]) -> T:
    for pause in _PAUSES:
        with suppress(ProductionMoved):
            return attempt()
        time.sleep(pause)
    try:
        return attempt()
    except ProductionMoved as error:
        raise GroundworkError(f"{error} Nothing was replaced. Try again when its run has ended.") from None


def in_parallel[Task, T](
    connect: Connect,
    threads: int,
    step: Callable[[Session, Task], T],
    tasks: Sequence[Task],
    sizes: Sequence[int],
) -> list[T]:
    """Run `step` for each task, the largest first, on one connection a thread. An error stops them all."""
    waiting = deque(sorted(range(len(tasks)), key=sizes.__getitem__))
    results: dict[int, T] = {}

    def take() -> int | None:
        with suppress(IndexError):
            return waiting.pop()
        return None

    def work() -> None:
        try:
            with connect() as session:
                for index in iter(take, None):
                    results[index] = step(session, tasks[index])
        finally:
            waiting.clear()

    with ThreadPoolExecutor(threads) as pool:
        try:
            for future in [pool.submit(copy_context().run, work) for _ in range(min(threads, len(tasks)))]:
                future.result()
        finally:
            waiting.clear()
    return [results[index] for index in range(len(tasks))]
