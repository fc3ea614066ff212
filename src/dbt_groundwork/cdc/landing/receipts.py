"""Which bytes a table has taken in, so that a file that comes again, or has grown, adds only what is new.

A receipt covers one piece of a file, and its digest covers the file up to that piece's end. It counts only
while the table holds all the rows that landed with it: after a purge or a restore, the file lands again.
"""

import hashlib
from collections.abc import Iterable, Iterator
from functools import cache

from dbt_groundwork.cdc.landing.companions import FORMAT, Companion
from dbt_groundwork.cdc.landing.table import RECEIPTS, Destination
from dbt_groundwork.sql import fill, literal, template
from dbt_groundwork.warehouses.base.landing import LandingTable

_CANDIDATES = template("""
    SELECT byte_count, digest, row_count, landed_micros, landed_rows FROM :receipts
    WHERE format_version = :format AND opening = :opening ORDER BY byte_count DESC, landed_micros DESC
""")
_HELD = template("SELECT COUNT(*) FROM :table WHERE :loaded_at = :moment")


class Receipts:
    """For one file. With no `table`, nothing counts as landed."""

    def __init__(self, to: Destination, table: LandingTable | None) -> None:
        self._to, self._table = to, table
        self._store = Companion(to, RECEIPTS)
        self._so_far = hashlib.sha256()
        self._new: list[tuple[str, int, str, int]] = []
        self._held = cache(self._count)

    def sift(self, pieces: Iterable[bytes]) -> Iterator[tuple[bytes, int | None]]:
        """The same bytes, each stretch with its number of rows if it is landed, or else None."""
        rest, ahead = iter(pieces), b""
        while self._table and self._store.exists() and (ahead := ahead or next(rest, b"")):
            candidates = self._to.query(
                fill(
                    _CANDIDATES,
                    receipts=self._store.relation.node,
                    format=literal(FORMAT),
                    opening=literal(self._opening(ahead)),
                )
            )
            for size, digest, rows, micros, landed_rows in candidates:
                while len(ahead) < size and (more := next(rest, b"")):
                    ahead += more
                known = ahead[: int(size)]
                if self._digest(known) == digest and self._held(int(micros)) >= landed_rows:
                    self._so_far.update(known)
                    ahead = ahead[len(known) :]
                    yield known, int(rows)
                    break
            else:
                break
        if ahead:
            yield ahead, None
        for piece in rest:
            yield piece, None

    def note(self, piece: bytes, rows: int) -> None:
        opening = self._opening(piece)
        self._so_far.update(piece)
        self._new.append((opening, len(piece), self._so_far.hexdigest(), rows))

    def write(self, micros: int) -> None:
        """For the pieces that were noted since the last time."""
        if total := sum(rows for *_, rows in self._new):
            self._store.insert((*receipt, micros, total) for receipt in self._new)
            self._new = []

    def _opening(self, piece: bytes) -> str:
        return self._digest(piece[: piece.find(b"\n")] if b"\n" in piece else piece)

    def _digest(self, more: bytes) -> str:
        digest = self._so_far.copy()
        digest.update(more)
        return digest.hexdigest()

    def _count(self, micros: int) -> int:
        assert self._table is not None
        loaded_at = self._table.loaded_at
        moment = self._to.warehouse.from_micros(literal(micros), loaded_at.kind)
        query = fill(_HELD, table=self._table.relation.node, loaded_at=loaded_at.id, moment=moment)
        return int(self._to.query(query)[0][0])
