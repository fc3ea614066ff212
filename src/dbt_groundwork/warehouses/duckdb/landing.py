from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

from dbt_groundwork.errors import WarehouseError
from dbt_groundwork.sql import Node, Relation, literal
from dbt_groundwork.warehouses.base.landing import Events, Landing, LandingTable, one_behind
from dbt_groundwork.warehouses.duckdb.core import DuckDBCore
from dbt_groundwork.warehouses.session import Session

_SPOOL_BYTES = 256 * 2**20
"""Enough for several row groups, since one thread compresses each."""
_USUAL_LINE_BYTES = 2**21
_MEMORY_MIB = 512
_VECTOR_ROWS = 2048
_VECTOR_BYTES = 80 * 2**20


@dataclass
class _Spool:
    """A file of numbered records. DuckDB's own JSON reader would pass decimals through floats."""

    path: Path
    rows: int = 0
    longest_line: int = _USUAL_LINE_BYTES


def _spools(batches: Iterator[Events], folder: Path) -> Iterator[_Spool]:
    most = _SPOOL_BYTES // 16  # so that DuckDB has work early
    # One file is stored while the other is filled. Writing over a file is cheaper than making another.
    for name in cycle(("a.csv", "b.csv")):
        spool = _Spool(folder / name)
        spool.path.touch()
        with spool.path.open("r+b") as file:
            for events in batches:
                text = events.delimited([b"%d" % row for row in range(spool.rows, spool.rows + len(events))])
                file.write(text)
                spool.rows += len(events)
                spool.longest_line = max(spool.longest_line, len(text))
                if file.tell() >= most:
                    break
            file.truncate()
        if not spool.rows:
            return
        yield spool
        most = min(2 * most, _SPOOL_BYTES)


class DuckDBLanding(DuckDBCore, Landing):
    json_type = "JSON"
    creates_while_landing = True

    def open_databases(self, session: Session) -> list[str] | None:
        listing = "SELECT database_name FROM duckdb_databases() WHERE NOT internal"
        return [name for (name,) in session.query(listing)]

    def create_landing(self, table: LandingTable) -> list[str]:
        row_id, content, metadata, loaded_at = (self.inline(column.id) for column in table.columns)
        sequence = self._row_ids(table.relation)
        local = self._local_name(sequence)
        return [
            f"CREATE SEQUENCE IF NOT EXISTS {sequence.sql}",
            f"CREATE TABLE IF NOT EXISTS {table.relation.sql} (\n"
            f"  {row_id} BIGINT NOT NULL DEFAULT nextval({local}),\n"
            f"  {content} JSON,\n  {metadata} JSON,\n"
            f"  {loaded_at} TIMESTAMP NOT NULL DEFAULT make_timestamp(epoch_us(now()))\n)",
        ]

    def _row_ids(self, table: Relation) -> Relation:
        return self.companion(table, "row_ids")

    def _local_name(self, sequence: Relation) -> str:
        """Without the database's name, a default still works when the file is copied or renamed."""
        # A schema named like its file would be ambiguous. DuckDB looks for a bare name beside the table.
        ambiguous = (sequence.schema or "").lower() == (sequence.database or "").lower()
        return self.inline(
            literal(self.relation(None, None if ambiguous else sequence.schema, sequence.name).sql)
        )

    def grant_landing(self, table: Relation, companions: Sequence[Relation], role: str) -> list[str]:
        return []

    def append_events(
        self, session: Session, table: LandingTable, batches: Iterable[Events], loaded_at: datetime
    ) -> None:
        import duckdb

        # dbt's wrapper gives its one connection as `cursor()`, where DuckDB's own would open another.
        handle = session.handle
        cursor = handle if isinstance(handle, duckdb.DuckDBPyConnection) else handle.cursor()
        names = ", ".join(self.inline(one.id) for one in table.columns)
        reserve = self._reserve(session, table)

        def store(spool: _Spool) -> None:
            ((first,),) = cursor.execute(reserve, [spool.rows]).fetchall()
            line = spool.longest_line  # the parallel reader gives up on very long ones
            cursor.execute(
                f"INSERT INTO {table.relation.sql} ({names}) SELECT ? + place, content, metadata, ? "
                "FROM read_csv(?, columns = {place: 'BIGINT', content: 'JSON', metadata: 'JSON'}, "
                "auto_detect = false, header = false, delim = chr(1), quote = '', escape = '', "
                "new_line = '\\n', max_line_size = ?, buffer_size = ?, parallel = ?)",
                [first, loaded_at, str(spool.path), line, line + 2**23, line == _USUAL_LINE_BYTES],
            )

        try:
            with TemporaryDirectory(prefix="groundwork-land-") as folder:
                one_behind(store, _spools(iter(batches), Path(folder)))
        except duckdb.Error as error:
            raise WarehouseError(str(error)) from None
        except OSError as error:
            raise WarehouseError(
                f"Cannot write a temporary file: {error.strerror}. Point TMPDIR at a folder with room."
            ) from None

    def _reserve(self, session: Session, table: LandingTable) -> str:
        """A query for the first of `?` free row ids. Left to the default, threads would mix their order."""
        name = table.relation
        described = session.query(f"DESCRIBE {name.sql}")
        default = next(row[4] for row in described if row[0] == table.row_id.name)
        sequence = self._row_ids(name)
        bare = self.inline(literal(self.relation(None, None, sequence.name).sql))
        if any(spelling in (default or "") for spelling in (self._local_name(sequence), bare)):
            default = f"nextval({self.inline(literal(sequence.sql))})"
        if default:
            return f"SELECT min({default}) FROM range(?)"
        return f"SELECT coalesce(max({self.inline(table.row_id.id)}), 0) + 1 FROM {name.sql} WHERE ? > 0"

    def landed_text(self, json: Node, *path: str) -> Node:
        if not path:
            return self.cast(json, "TEXT")
        return self.native("json_extract_string({}, {})", json, literal(".".join(("$", *path))))

    def one_commit(self, batches: Iterator[Events]) -> Iterator[Events]:
        # However they were inserted, a commit holds three copies of 2,048 rows, and cannot spill them.
        recent: deque[tuple[int, int]] = deque()
        rows = size = 0
        for events in batches:
            yield events
            recent.append((len(events), events.size))
            rows, size = rows + len(events), size + events.size
            while rows - recent[0][0] >= _VECTOR_ROWS:
                old_rows, old_size = recent.popleft()
                rows, size = rows - old_rows, size - old_size
            if size >= _VECTOR_BYTES:
                return

    @contextmanager
    def bounded_memory(self, session: Session, *, recurring: bool = False) -> Iterator[None]:
        # DuckDB keeps what it has written in memory, up to most of the machine's.
        ((before, tasks),) = session.query(
            "SELECT current_setting('memory_limit'), current_setting('max_vacuum_tasks')"
        )
        amount, _, unit = before.partition(" ")
        limit = min(_MEMORY_MIB, float(amount)) if unit == "MiB" else _MEMORY_MIB
        session.execute(f"SET memory_limit = '{limit}MiB'")
        # A checkpoint, also the one on closing, would put together again what was committed apart.
        session.execute("SET max_vacuum_tasks = 0")
        try:
            yield
        finally:
            session.execute(f"SET memory_limit = {self.inline(literal(before))}")
            if recurring:
                session.execute(f"SET max_vacuum_tasks = {int(tasks)}")
