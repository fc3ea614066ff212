"""How far each CDC model is behind its landing table, and what the table lacks."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from dbt_groundwork.cdc.landing.sample import read_sample
from dbt_groundwork.cdc.landing.table import REJECTS, Destination
from dbt_groundwork.loading.ledger import FORMAT
from dbt_groundwork.sql import Relation, fill, literal, template, union_all
from dbt_groundwork.warehouses.base.core import start_of_hour
from dbt_groundwork.warehouses.base.landing import LandingTable

SHOWN_GAPS = 20

_COUNT = template("SELECT COUNT(*) FROM :table")
_MOMENTS = template("SELECT :micros AS micros, COUNT(*) AS row_count FROM :table GROUP BY :loaded_at")
_ALL = template("SELECT SUM(row_count), MIN(micros) FROM :moments AS m")
_MICROS = template("m.micros")
# A row waits if it is newer than all that the model took from its hour, or if that hour has grown.
_WAITING = template("""
    WITH hours AS (
        SELECT MAX(l.row_count) AS taken, MIN(m.micros) AS oldest,
            SUM(CASE WHEN m.micros <= l.newest THEN m.row_count ELSE 0 END) AS old_rows,
            SUM(CASE WHEN m.micros <= l.newest THEN 0 ELSE m.row_count END) AS new_rows,
            MIN(CASE WHEN m.micros <= l.newest THEN NULL ELSE m.micros END) AS oldest_new
        FROM :moments AS m
        LEFT JOIN :ledger AS l
            ON l.format_version = :format AND l.feed = 1 AND l.stretch = :hour
        GROUP BY :hour
    )
    SELECT SUM(new_rows + CASE WHEN old_rows > taken THEN old_rows - taken ELSE 0 END),
        MIN(CASE WHEN old_rows > taken THEN oldest ELSE oldest_new END)
    FROM hours
""")
_OFFSETS = template("""
    SELECT :topic AS topic, CAST(:partition_ AS BIGINT) AS part, CAST(:offset_ AS BIGINT) AS place FROM :table
""")
_REJECTED_OFFSETS = template("SELECT topic, kafka_partition, kafka_offset FROM :table")
_GAPS = template("""
    SELECT topic, part, prior_place + 1, place - 1, SUM(place - prior_place - 1) OVER ()
    FROM (
        SELECT topic, part, place, LAG(place) OVER (PARTITION BY topic, part ORDER BY place) AS prior_place
        FROM :offsets AS o WHERE place IS NOT NULL
    ) AS ordered
    WHERE place > prior_place + 1 ORDER BY topic, part, place LIMIT :shown
""")


@dataclass(frozen=True)
class Reader:
    """A CDC model."""

    name: str
    relation: Relation
    materialized: str
    fields: Collection[str]
    """Its key among them."""


def table_status(to: Destination, readers: Sequence[Reader]) -> dict[str, Any]:
    name = f"{to.relation.schema}.{to.relation.name}"
    if (table := to.stored(reading=True)) is None:
        models = [{"model": one.name, "waiting": None, "lag_seconds": None} for one in readers]
        nothing = {"rejected": 0, "missing_offsets": 0, "gaps": [], "unread_fields": []}
        return {"table": name, "events": None, **nothing, "models": models}
    rejects = to.warehouse.companion(to.relation, REJECTS)
    has_rejects = bool(to.columns(rejects))
    gaps = _gaps(to, table, rejects if has_rejects else None)
    read = {field for reader in readers for field in reader.fields}
    return {
        "table": name,
        "events": _count(to, table.relation),
        "rejected": _count(to, rejects) if has_rejects else 0,
        "missing_offsets": int(gaps[0][4]) if gaps else 0,
        "gaps": [
            {"topic": topic, "partition": part and int(part), "first": int(first), "last": int(last)}
            for topic, part, first, last, _ in gaps
        ],
        "unread_fields": [field for field in read_sample(to, table).current if field not in read],
        "models": [{"model": reader.name, **_backlog(to, table, reader)} for reader in readers],
    }


def _count(to: Destination, table: Relation) -> int:
    return int(to.query(fill(_COUNT, table=table.node))[0][0])


def _gaps(to: Destination, table: LandingTable, rejects: Relation | None) -> Sequence[Any]:
    member = partial(to.metadata_text, table)
    parts = {"topic": member("topic"), "partition_": member("partition"), "offset_": member("offset")}
    offsets = [fill(_OFFSETS, table=table.relation.node, **parts)]
    if rejects:
        offsets.append(fill(_REJECTED_OFFSETS, table=rejects.node))
    return to.query(fill(_GAPS, offsets=union_all(offsets), shown=literal(SHOWN_GAPS)))


def _backlog(to: Destination, table: LandingTable, reader: Reader) -> dict[str, int | None]:
    built = bool(to.columns(reader.relation))
    if reader.materialized == "ephemeral" or (built and reader.materialized == "view"):
        return {"waiting": 0, "lag_seconds": 0}
    ledger = to.warehouse.companion(reader.relation, "ledger")
    if built and not (reader.materialized == "incremental" and to.columns(ledger)):
        return {"waiting": None, "lag_seconds": None}  # nothing records what it has taken in
    loaded_at = table.loaded_at
    micros = to.warehouse.to_micros(loaded_at.of(), loaded_at.kind)
    moments = fill(_MOMENTS, micros=micros, table=table.relation.node, loaded_at=loaded_at.id)
    query = fill(_ALL, moments=moments)
    if built:
        hour = start_of_hour(fill(_MICROS))
        query = fill(_WAITING, moments=moments, ledger=ledger.node, format=literal(FORMAT), hour=hour)
    ((waiting, oldest),) = to.query(query)
    lag = 0 if oldest is None else max(0, to.now() - int(oldest)) // 1_000_000
    return {"waiting": int(waiting or 0), "lag_seconds": lag}
