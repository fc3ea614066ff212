"""Records go by COPY from S3 if a place there is given, and otherwise by INSERTs of many rows."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from importlib import import_module
from itertools import islice
from uuid import uuid4

from dbt_groundwork.errors import GroundworkError, WarehouseError
from dbt_groundwork.sql import Kind, Node, Relation, quoted
from dbt_groundwork.warehouses.base.counting import CountedLanding, Numbered, zipped_files
from dbt_groundwork.warehouses.base.landing import Events, LandingTable, one_behind
from dbt_groundwork.warehouses.redshift.core import TEXT
from dbt_groundwork.warehouses.redshift.decoding import RedshiftDecoding
from dbt_groundwork.warehouses.session import Session

S3_VARIABLE, ROLE_VARIABLE = "GROUNDWORK_REDSHIFT_S3", "GROUNDWORK_REDSHIFT_IAM_ROLE"

_ROWS_AT_ONCE = 5000  # a statement may have 32,767 parameters
_FILE_BYTES = 4 * 2**20  # compressed; each slice of the cluster reads files of its own


class RedshiftLanding(RedshiftDecoding, CountedLanding):
    json_type = TEXT
    max_value_bytes = 65_535

    def create_landing(self, table: LandingTable) -> list[str]:
        row_id, content, metadata, loaded_at = (self.inline(column.id) for column in table.columns)
        return [
            f"CREATE TABLE IF NOT EXISTS {table.relation.sql} (\n"
            f"  {row_id} BIGINT NOT NULL,\n"
            f"  {content} {TEXT} ENCODE ZSTD,\n  {metadata} {TEXT} ENCODE ZSTD,\n"
            f"  {loaded_at} TIMESTAMP DEFAULT SYSDATE NOT NULL\n)\n"
            f"DISTSTYLE EVEN\nCOMPOUND SORTKEY ({loaded_at}, {row_id})"
        ]

    def create_counter(self, table: Relation) -> list[str]:
        # The row comes with the first landing, under its lock.
        columns = "format_version BIGINT, last_id BIGINT, landings BIGINT"
        return [f"CREATE TABLE IF NOT EXISTS {self.counter(table).sql} ({columns})"]

    def grant_landing(self, table: Relation, companions: Sequence[Relation], role: str) -> list[str]:
        to, kept = f"TO {self._grantee(role)}", [*companions, self.counter(table)]
        return [
            *self.create_counter(table),
            f"GRANT USAGE, CREATE ON SCHEMA {self.inline(quoted(table.schema or ''))} {to}",
            f"GRANT SELECT, INSERT ON {table.sql} {to}",
            *(f"GRANT SELECT, INSERT, UPDATE, DELETE ON {one.sql} {to}" for one in kept),
        ]

    def has_schema(self, session: Session, relation: Relation) -> bool:
        return bool(
            session.query(f"SELECT 1 FROM pg_namespace WHERE nspname = {self._text(relation.schema or '')}")
        )

    @contextmanager
    def landing_transaction(self, session: Session, table: Relation) -> Iterator[None]:
        self.ensure_counter(session, table)
        counter = self.counter(table).sql
        with session.transaction():
            # It comes first, since a transaction sees nothing that is committed after its first read.
            session.execute(f"LOCK {counter}")
            if not session.query(f"SELECT 1 FROM {counter}"):
                session.execute(f"INSERT INTO {counter} VALUES (1, NULL, 0)")
            yield

    def _store(self, session: Session, table: LandingTable, batches: Numbered, loaded_at: datetime) -> None:
        moment = loaded_at.isoformat(" ") + ("+00" if table.loaded_at.kind is Kind.TIMESTAMPTZ else "")
        if place := os.environ.get(S3_VARIABLE):
            self._copy(session, table, batches, moment, place)
        else:
            self._insert(session, table, batches, moment)

    def _target(self, table: LandingTable) -> str:
        columns = (table.row_id, table.loaded_at, table.content, table.metadata)
        name = self.relation(None, table.relation.schema, table.relation.name).sql
        return f"{name} ({', '.join(self.inline(column.id) for column in columns)})"

    def _insert(self, session: Session, table: LandingTable, batches: Numbered, moment: str) -> None:
        # Past dbt, which would split and log megabytes of SQL.
        marks = [
            "JSON_PARSE(%s)" if one.type.upper() == "SUPER" else "%s"
            for one in (table.content, table.metadata)
        ]
        connection, failure = session.handle, import_module("redshift_connector").Error

        def store(batch: tuple[range, Events]) -> None:
            rows = zip(batch[0], batch[1].contents, batch[1].metadata, strict=True)
            while some := list(islice(rows, _ROWS_AT_ONCE)):
                values = ", ".join(f"({number}, '{moment}', {', '.join(marks)})" for number, *_ in some)
                texts = [text.decode() or None for _, *both in some for text in both]
                try:
                    with connection.cursor() as cursor:
                        cursor.execute(f"INSERT INTO {self._target(table)} VALUES {values}", texts)
                except failure as error:
                    found = error.args[0] if error.args else error
                    raise WarehouseError(found["M"] if isinstance(found, dict) else str(found)) from None

        one_behind(store, batches)

    def _copy(
        self, session: Session, table: LandingTable, batches: Numbered, moment: str, place: str
    ) -> None:
        bucket, _, folder = place.removeprefix("s3://").partition("/")
        if not place.startswith("s3://") or not bucket:
            raise GroundworkError(f"{S3_VARIABLE} is '{place}'. Write it like s3://bucket/folder.")
        prefix, keys = f"{folder.strip('/')}/groundwork-{uuid4().hex}/".lstrip("/"), list[str]()
        s3, errors = import_module("boto3").client("s3"), import_module("botocore.exceptions")

        def upload(file: bytes) -> None:
            s3.put_object(Bucket=bucket, Key=(key := f"{prefix}{len(keys)}.gz"), Body=file)
            keys.append(key)

        role = self._text(arn) if (arn := os.environ.get(ROLE_VARIABLE)) else "default"
        try:
            try:
                one_behind(upload, zipped_files(batches, _FILE_BYTES, f"\x01{moment}".encode()))
                # Without ESCAPE or CSV, the text is taken as it is.
                session.execute(
                    f"COPY {self._target(table)} FROM {self._text(f's3://{bucket}/{prefix}')} "
                    f"IAM_ROLE {role} DELIMITER '\\001' GZIP EMPTYASNULL TIMEFORMAT 'auto' COMPUPDATE OFF"
                )
            finally:
                for key in keys:
                    s3.delete_object(Bucket=bucket, Key=key)
        except (errors.BotoCoreError, errors.ClientError) as error:
            raise WarehouseError(f"Cannot use {place}: {error}") from None

    def landed_text(self, json: Node, *path: str) -> Node:
        return self.json_text(self.as_json(json, TEXT), path) if path else json
