"""Records go as Parquet files if the cluster can read ours. A few, or else all, travel in statements."""

import base64
import os
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, suppress
from datetime import datetime, timedelta
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

from dbt_groundwork.errors import GroundworkError, WarehouseError
from dbt_groundwork.sql import Kind, Node, Relation, literal
from dbt_groundwork.warehouses.base.counting import Numbered, numbered
from dbt_groundwork.warehouses.base.landing import Events, Landing, LandingTable
from dbt_groundwork.warehouses.session import Session
from dbt_groundwork.warehouses.spark.decoding import SparkDecoding
from dbt_groundwork.warehouses.spark.shipping import FOLDER_VARIABLE, Folder, folder_in

_STATEMENT_BYTES = 6 * 2**20  # base64 adds a third, and Databricks takes statements of 16 MiB

_Part = list[tuple[range, Events]]


def _part(batches: Numbered) -> _Part:
    """As many batches as fill a statement."""
    part, size = [], 0
    for ids, events in batches:
        part.append((ids, events))
        size += sum(map(len, chain(events.contents, events.metadata))) + 12 * len(events)
        if size >= _STATEMENT_BYTES:
            break
    return part


def _query(part: _Part) -> str:
    # One literal: Spark plans a long VALUES list cell by cell.
    lines = b"".join(events.delimited([b"%d" % number for number in ids]) for ids, events in part)
    return (
        "SELECT CAST(cells[0] AS BIGINT) AS place, cells[1] AS content, cells[2] AS metadata "
        "FROM (SELECT split(line, '\\u0001') AS cells FROM "
        f"(SELECT explode(split(CAST(unbase64('{base64.b64encode(lines[:-1]).decode()}') AS STRING), "
        "'\\n')) AS line) AS gw_lines) AS gw_cells"
    )


class SparkLanding(SparkDecoding, Landing):
    json_type = "STRING"

    def create_landing(self, table: LandingTable) -> list[str]:
        # Open-source Delta has no SQL for an identity column, so `append_events` numbers the rows.
        columns = ", ".join(f"{self.inline(one.id)} {one.type}" for one in table.columns)
        return [f"CREATE TABLE IF NOT EXISTS {table.relation.sql} ({columns}) USING {self.file_format}"]

    def grant_landing(self, table: Relation, companions: Sequence[Relation], role: str) -> list[str]:
        return []

    def append_events(
        self, session: Session, table: LandingTable, batches: Iterable[Events], loaded_at: datetime
    ) -> None:
        rest = numbered(batches, 0)
        first, more = _part(rest), next(rest, None)
        if more is None:
            if first:
                session.execute(self._insert(table, f"({_query(first)})", loaded_at))
            return
        with ExitStack() as cleanup:
            rows = self._staged(session, table.relation, chain(first, [more], rest), cleanup)
            session.execute(self._insert(table, rows, loaded_at))

    def _staged(self, session: Session, table: Relation, batches: Numbered, cleanup: ExitStack) -> str:
        """Bring the records to the cluster. Returns what to select them from."""
        free = self.companion(table, f"w_{uuid4().hex[:12]}")
        try:
            scratch = Path(cleanup.enter_context(TemporaryDirectory(prefix="groundwork-land-")))
            if place := os.environ.get(FOLDER_VARIABLE):
                folder: Folder | None = cleanup.enter_context(folder_in(place))
            else:
                folder = self._default_folder(session, free, scratch, cleanup)
            if folder and folder.is_read(session, scratch):
                folder.fill(session, scratch, batches)
                return folder.sql
        except OSError as error:
            raise WarehouseError(f"Cannot write the records to a file: {error}") from None
        if place:
            raise GroundworkError(f"The cluster cannot read {place}. Correct or unset {FOLDER_VARIABLE}.")
        cleanup.callback(self._tidy, session, *self.drop_work([free]))
        session.execute(*self.create_if_absent(free, _query(_part(batches))))
        while part := _part(batches):
            session.execute(f"INSERT INTO {free.sql} {_query(part)}")
        return free.sql

    def _default_folder(
        self, session: Session, free: Relation, scratch: Path, cleanup: ExitStack
    ) -> Folder | None:
        """A folder that needs no setting up. `free` is a name beside the table, and `scratch` is local."""
        with suppress(WarehouseError):
            ((_, master),) = session.query("SET spark.master")
            if master.startswith("local"):  # it has one machine, which may be ours
                return cleanup.enter_context(folder_in(str(scratch)))
        return None

    def _tidy(self, session: Session, statement: str) -> None:
        with suppress(WarehouseError):  # the first error is the one to report
            session.execute(statement)

    def _insert(self, table: LandingTable, rows: str, loaded_at: datetime) -> str:
        """It reads the table that it adds to, so of two that overlap Delta commits only one."""
        micros = (loaded_at - datetime(1970, 1, 1)) // timedelta(microseconds=1)
        names = [self.inline(one.id) for one in table.columns]
        documents = [
            ("parse_json({})" if one.type.lower() == "variant" else "{}").format(f"NULLIF(r.{cell}, '')")
            for cell, one in (("content", table.content), ("metadata", table.metadata))
        ]
        kind = Kind.TIMESTAMPTZ if table.loaded_at.kind is Kind.TIMESTAMPTZ else Kind.TIMESTAMP
        return (
            f"INSERT INTO {table.relation.sql} ({', '.join(names)}) "
            f"SELECT m.highest + r.place, {', '.join(documents)}, "
            f"{self.inline(self.from_micros(literal(micros), kind))} FROM {rows} AS r "
            f"CROSS JOIN (SELECT COALESCE(MAX({names[0]}), 0) AS highest FROM {table.relation.sql}) AS m"
        )

    def landed_text(self, json: Node, *path: str) -> Node:
        text = self.cast(json, "STRING")
        return self.json_text(text, path) if path else text
