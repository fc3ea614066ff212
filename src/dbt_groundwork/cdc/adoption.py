"""Taking over a table that debezium_stg built, or that an earlier version of the model did."""

import re
from collections.abc import Sequence

from sqlglot import exp

from dbt_groundwork.cdc.stream import KEY_PREFIX, STORED_MARK, Stream
from dbt_groundwork.errors import GroundworkError, NotBuiltError
from dbt_groundwork.loading import Loader
from dbt_groundwork.loading.consent import discard_option, may_discard_history
from dbt_groundwork.sql import Column, Columns, Kind, Node, Relation, fill, literal, template

_INTEGER_DIGITS = {"TINYINT": 3, "SMALLINT": 5, "INT": 10, "INTEGER": 10, "BIGINT": 19}
_NUMBERS = (Kind.INTEGER, Kind.DECIMAL)

_PURGED = template("""
    SELECT s.:stored_id, s.:stored_at FROM :stored AS s
    WHERE NOT EXISTS (SELECT 1 FROM :landing AS l WHERE l.:row_id = s.:stored_id
        AND l.:loaded_at = s.:stored_at)
""")
_STORED_ROWS = template("""
    SELECT :key_values AS :keys, s.:row_id AS row_id, s.:loaded_at AS loaded_at, :texts AS :slots,
        :more AS :more_names,
        CASE WHEN j.row_id IS NULL THEN 0 ELSE 1 END AS is_journaled
    FROM :stored AS s
    LEFT JOIN (SELECT DISTINCT row_id, loaded_at FROM :journal) AS j
        ON j.row_id = s.:row_id AND j.loaded_at = s.:loaded_at
""")
_MARKED = template(":mark || :text")
_SEEDS = template("""
    SELECT :keys, op, -1 AS mark, FALSE AS ends_by_tombstone, source_time, :no_position AS log_position,
        CAST(NULL AS BIGINT) AS sent_time, CAST(NULL AS INT) AS kafka_partition,
        CAST(NULL AS BIGINT) AS kafka_offset, row_id, loaded_at, :slots
    FROM :rows AS r
""")


def stored_column(stream: Stream, stored: Columns, *names: str) -> Column:
    """The first of these columns that the model's table has."""
    if found := next(filter(None, map(stored.get, names)), None):
        return found
    raise GroundworkError(
        f"The table '{stream.model.this.name}' has no column '{names[0]}', so it was built with another key, "
        "other aliases or another macro. Put those back, or run with --full-refresh."
    )


def stored_rows(stream: Stream, stored: Columns, journal: Node, **more: Node) -> Node:
    """The table's rows `s` under the journal's names, with `is_journaled` if it holds their event."""
    warehouse = stream.warehouse
    texts = [
        fill(_MARKED, mark=literal(STORED_MARK), text=warehouse.to_text(found.of("s"), found.type))
        if (found := stored.get(field.name))
        else warehouse.cast(literal(None), warehouse.type_name("TEXT"))
        for field in stream.fields
    ]
    return fill(
        _STORED_ROWS,
        key_values=[
            warehouse.cast(stored_column(stream, stored, key.name).of("s"), stream.decoded[key.name].type)
            for key in stream.keys
        ],
        keys=stream.key_slots,
        row_id=stored_column(stream, stored, stream.aliases.row_id).id,
        loaded_at=stored_column(stream, stored, stream.aliases.loaded_at).id,
        texts=texts,
        slots=stream.slots,
        more=list(more.values()),
        more_names=list(map(warehouse.name, more)),
        stored=stream.model.this.node,
        journal=journal,
    )


def stored_micros(stream: Stream, stored: Columns, *names: str) -> Node:
    found = stored_column(stream, stored, *names)
    return stream.warehouse.to_micros(found.of("s"), found.kind)


def as_events(stream: Stream, rows: Node) -> Node:
    """Journal rows, from stored rows that have been given an `op` and a `source_time`."""
    position = stream.warehouse.cast(literal(None), stream.warehouse.type_name(stream.source.position_type))
    return fill(_SEEDS, keys=stream.key_slots, slots=stream.slots, no_position=position, rows=rows)


def purged(
    stream: Stream, landing: Columns, table: Relation, row_id: exp.Identifier, loaded_at: exp.Identifier
) -> Node:
    """The table's rows whose events the landing table no longer holds."""
    return fill(
        _PURGED,
        stored_id=row_id,
        stored_at=loaded_at,
        stored=table.node,
        landing=stream.landing.node,
        row_id=landing[stream.aliases.row_id].id,
        loaded_at=landing[stream.aliases.loaded_at].id,
    )


def is_continuable(stream: Stream, journal: Relation) -> bool:
    """Whether there is a journal with the model's key, which the user has not given up."""
    held = _key_kinds(_columns(stream, journal))
    if not held or may_discard_history(stream.model):
        return False
    return held == {
        slot.name: key.kind for slot, key in zip(stream.key_slots, stream.key_columns, strict=True)
    }


def _key_kinds(journal: Columns) -> dict[str, Kind]:
    return {column.name: column.kind for column in journal if column.name.lower().startswith(KEY_PREFIX)}


def guard_history(stream: Stream, loader: Loader, landing: Columns, journal: Relation) -> None:
    """Refuse a rebuild that would drop events which the landing table no longer holds."""
    model, aliases = stream.model, stream.aliases
    if may_discard_history(model):
        return
    places = ((journal, "row_id", "loaded_at"), (model.this, aliases.row_id, aliases.loaded_at))
    for table, row_id, loaded_at in places:
        columns = _columns(stream, table)
        if row_id in columns and loaded_at in columns:
            loader.check(
                purged(stream, landing, table, columns[row_id].id, columns[loaded_at].id),
                f"Starting afresh would lose events that '{stream.landing.name}' no longer holds "
                f"({aliases.row_id}, {aliases.loaded_at}):",
                "An ordinary run takes in changes to the model's fields, but not to its key. To rebuild from "
                f"what is left, add {discard_option(model)}.",
            )


def fit_tables(stream: Stream, loader: Loader, journal: Relation, when: str) -> None:
    """Give the journal the model's new fields, and widen columns whose declared types have grown."""
    warehouse, this = stream.warehouse, stream.model.this
    statements: list[str] = []
    if kept := _columns(stream, journal):
        if _key_kinds(kept).keys() != {slot.name for slot in stream.key_slots}:
            raise GroundworkError(
                f"'{this.name}' was built with other 'pk_fields'. Put them back, or run with --full-refresh."
            )
        for key, slot in zip(stream.keys, stream.key_slots, strict=True):
            statements += _widened(stream, journal, kept[slot.name], stream.decoded[key.name])
        text = warehouse.type_name("TEXT")
        added = [slot for slot in stream.slots if slot.name not in kept]
        statements += [warehouse.add_column(journal, Column(slot.name, text, Kind.TEXT)) for slot in added]
    for wanted in stream.decoded if stream.model.incremental else ():
        if found := loader.stored.get(wanted.name):
            statements += _widened(stream, this, found, wanted)
    for statement in statements:
        loader.run(statement, when=when)


def _columns(stream: Stream, table: Relation) -> Columns:
    try:
        return stream.model.columns(table)
    except NotBuiltError:
        return Columns(table.name, ())


def _widened(stream: Stream, table: Relation, found: Column, wanted: Column) -> Sequence[str]:
    # debezium_stg stored a date as a timestamp, and a field with no cast as JSON.
    holds_it = found.kind is Kind.JSON or (found.kind, wanted.kind) == (Kind.TIMESTAMP, Kind.DATE)
    if found.type == wanted.type or holds_it:
        return []
    if found.kind is wanted.kind or (found.kind in _NUMBERS and wanted.kind in _NUMBERS):
        old, new = _room(found), _room(wanted)
        if all(have >= need for have, need in zip(old, new, strict=True)) and found.kind is not Kind.OTHER:
            return []
        if all(have <= need for have, need in zip(old, new, strict=True)):
            return stream.warehouse.widen_column(table, Column(found.name, wanted.type, wanted.kind))
    raise GroundworkError(
        f"The column '{wanted.name}' of '{stream.model.this.name}' is {found.type}, and the model now gives "
        f"{wanted.type}. Put the type back, or run with --full-refresh. Unless it is a key, you can also "
        "drop the column, which the next run fills again from the events that the model has read."
    )


def _room(column: Column) -> tuple[float, float]:
    """How much a type holds before the point and after it. For other than numbers, only the first counts."""
    sizes = [int(size) for size in re.findall(r"[(,]\s*(\d+)", column.type)]
    name = column.type.upper()
    if column.kind is Kind.INTEGER:
        return _INTEGER_DIGITS.get(name, 38), 0
    if column.kind is Kind.FLOAT:
        return int(name.startswith("DOUBLE")), 0
    if not sizes:
        return float("inf"), float("inf")
    scale = sizes[1] if len(sizes) > 1 else 0
    return sizes[0] - scale, scale
