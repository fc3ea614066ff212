"""The catalog comes from the API: the information schema is billed, and fails for a missing dataset."""

import shlex
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from dbt_groundwork.errors import WarehouseError
from dbt_groundwork.sql import Relation
from dbt_groundwork.warehouses.base.cloning import Cloning, Stored
from dbt_groundwork.warehouses.bigquery import api
from dbt_groundwork.warehouses.bigquery.core import BigQueryCore
from dbt_groundwork.warehouses.bigquery.scanning import common_form
from dbt_groundwork.warehouses.bigquery.transactions import script
from dbt_groundwork.warehouses.session import Session

_KINDS = {
    "VIEW": "VIEW",
    "MATERIALIZED_VIEW": "MATERIALIZED VIEW",
    "EXTERNAL": "EXTERNAL TABLE",
    "SNAPSHOT": "SNAPSHOT TABLE",
}
_REQUESTS_AT_ONCE = 8


@dataclass(frozen=True)
class Streamed(Stored):
    """A table with rows in its streaming buffer, which a clone would leave out."""


class BigQueryCloning(BigQueryCore, Cloning):
    folds_unquoted = False

    def common_form(self, sql: str) -> str:
        return common_form(sql)

    def catalog(self, session: Session, beside: Sequence[Relation]) -> list[Stored]:
        client = session.handle

        def listed(database: str | None, schema: str | None) -> list[Relation]:
            dataset = api.dataset_id(Relation(database, schema, "", ""))
            tables = api.if_found(lambda: list(client.list_tables(dataset))) or ()
            return [self.relation(database, schema, table.table_id) for table in tables]

        places = dict.fromkeys((each.database, each.schema) for each in beside)
        return _describe(client, [relation for place in places for relation in listed(*place)])

    def find_tables(self, session: Session, database: str | None, name: str) -> list[Relation]:
        with api.refusals():
            datasets = sorted(dataset.dataset_id for dataset in session.handle.list_datasets(database))
        wanted = [self.relation(database, dataset, name) for dataset in datasets]
        return [stored.relation for stored in _describe(session.handle, wanted, readable_only=True)]

    def clone_table(self, original: Stored, target: Relation) -> list[str]:
        # A table cannot replace one that is partitioned differently, so the copy is made beside it.
        new, source = self.companion(target, "copy"), original.relation.sql
        cloned = original.kind in ("TABLE", "SNAPSHOT TABLE") and not isinstance(original, Streamed)
        statements = [
            f"DROP TABLE IF EXISTS {new.sql}",
            f"CREATE TABLE {new.sql} {'CLONE' if cloned else 'AS SELECT * FROM'} {source}",
            f"DROP TABLE IF EXISTS {target.sql}",
            f"ALTER TABLE {new.sql} RENAME TO {self.relation(None, None, target.name).sql}",
        ]
        # One job goes on to its end even if we are killed.
        return [script(statements)]

    def grants(
        self, role: str, builder: str | None, read: Sequence[Relation], write: Sequence[str]
    ) -> list[str]:
        # roles/bigquery.user runs jobs and makes datasets, whose maker owns them. SQL cannot grant it.
        commands = [
            f"-- Run once: gcloud projects add-iam-policy-binding {shlex.quote(project)} "
            f"--member={shlex.quote(role)} --role=roles/bigquery.user"
            for project in write
        ]
        return [*dict.fromkeys(self._grant("dataViewer", beside, role) for beside in read), *commands]


def _describe(client: Any, relations: Sequence[Relation], *, readable_only: bool = False) -> list[Stored]:
    """Those of the relations that exist."""

    def described(relation: Relation) -> Stored | None:
        try:
            table = api.if_found(lambda: client.get_table(api.table_id(relation)))
        except WarehouseError:
            if readable_only:
                return None
            raise
        if table is None:
            return None
        kind = _KINDS.get(table.table_type, "TABLE")
        # Streamed rows do not move a table's time at once, and that of a view says nothing of its rows.
        if table.streaming_buffer is not None:
            return Streamed(relation, kind, table.num_bytes)
        version = f"{table.modified.isoformat()} {table.num_rows}" if kind == "TABLE" else None
        return Stored(relation, kind, table.num_bytes, version)

    with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as pool:
        return list(filter(None, pool.map(described, relations)))
