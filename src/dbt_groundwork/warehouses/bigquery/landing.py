"""Records go by load jobs to a staging table, and from there to the landing table in one transaction."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from uuid import uuid4

from dbt_groundwork.sql import Column, Node, Relation, literal
from dbt_groundwork.warehouses.base.counting import CountedLanding, Numbered, zipped_files
from dbt_groundwork.warehouses.base.landing import LandingTable, one_behind
from dbt_groundwork.warehouses.bigquery import api
from dbt_groundwork.warehouses.bigquery.core import EXPIRING, BigQueryCore
from dbt_groundwork.warehouses.bigquery.transactions import STAGE
from dbt_groundwork.warehouses.session import Session

_FILE_BYTES = 32 * 2**20  # compressed; two are in memory at a time
_OVERTAKEN = "Another landing into this table ended first, so nothing was stored. Run this one again."


class BigQueryLanding(BigQueryCore, CountedLanding):
    json_type = "STRING"  # the JSON type rounds numbers to doubles
    max_value_bytes = 45_000_000  # a row of a CSV file may have 100 MB

    def create_landing(self, table: LandingTable) -> list[str]:
        row_id, content, metadata, loaded_at = (self.inline(column.id) for column in table.columns)
        return [
            f"CREATE TABLE IF NOT EXISTS {table.relation.sql} (\n"
            f"  {row_id} INT64 NOT NULL,\n  {content} STRING,\n  {metadata} STRING,\n"
            f"  {loaded_at} DATETIME DEFAULT CURRENT_DATETIME('UTC') NOT NULL\n)\n"
            f"PARTITION BY DATETIME_TRUNC({loaded_at}, DAY)\nCLUSTER BY {loaded_at}, {row_id}"
        ]

    def grant_landing(self, table: Relation, companions: Sequence[Relation], role: str) -> list[str]:
        # On the dataset, since each landing makes a staging table there.
        return [self._grant("dataEditor", table, role)]

    def has_schema(self, session: Session, relation: Relation) -> bool:
        return api.if_found(lambda: session.handle.get_dataset(api.dataset_id(relation))) is not None

    @contextmanager
    def landing_transaction(self, session: Session, table: Relation) -> Iterator[None]:
        # Nothing here can wait for a lock. So the transaction fails if what was read for it is out of date.
        self.ensure_counter(session, table)
        counter = self.counter(table).sql
        ((seen,),) = session.query(f"SELECT MAX(landings) FROM {counter}")
        with session.transaction():
            session.execute(
                f"UPDATE {counter} SET landings = IF(landings = {int(seen)}, landings + 1, "
                f"ERROR('{_OVERTAKEN}')) WHERE TRUE"
            )
            yield

    def _store(self, session: Session, table: LandingTable, batches: Numbered, loaded_at: datetime) -> None:
        stage = self.companion(table.relation, STAGE + uuid4().hex[:12])
        session.execute(
            f"CREATE TABLE IF NOT EXISTS {stage.sql} (id INT64, content STRING, metadata STRING) {EXPIRING}"
        )
        # With no quote character, the text needs no escaping.
        config = api.library().LoadJobConfig(
            source_format="CSV",
            field_delimiter="\x01",
            quote_character="",
            create_disposition="CREATE_NEVER",
            write_disposition="WRITE_APPEND",
        )
        client = session.handle

        def load(file: io.BytesIO) -> None:
            with api.refusals():
                client.load_table_from_file(
                    file, api.table_id(stage), rewind=True, job_config=config
                ).result()

        one_behind(load, map(io.BytesIO, zipped_files(batches, _FILE_BYTES)))
        names = ", ".join(self.inline(column.id) for column in table.columns)
        moment = self.inline(self.cast(literal(loaded_at.isoformat(" ")), table.loaded_at.type))
        values = f"{_stored('content', table.content)}, {_stored('metadata', table.metadata)}"
        session.execute(
            f"INSERT INTO {table.relation.sql} ({names})\nSELECT id, {values}, {moment} FROM {stage.sql}"
        )
        session.execute(f"DROP TABLE IF EXISTS {stage.sql}")

    def landed_text(self, json: Node, *path: str) -> Node:
        # These functions take a STRING column as well as a JSON one.
        if not path:
            return self.native("IF({0} IS NULL, NULL, FORMAT('%t', {0}))", json)
        return self.native(
            "COALESCE(JSON_VALUE({0}, {1}), "
            "NULLIF(NULLIF(FORMAT('%t', JSON_QUERY({0}, {1})), 'NULL'), 'null'))",
            json,
            literal(".".join(["$", *path])),
        )


def _stored(name: str, column: Column) -> str:
    """A table that another loader made may have JSON columns. Exact parsing refuses to round."""
    return f"PARSE_JSON({name})" if column.type.upper() == "JSON" else name
