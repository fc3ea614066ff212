"""`to_stg_layer_scd`: a row for each change (scd4), or for each version with its period (scd2)."""

from collections.abc import Sequence
from functools import partial

from sqlglot import exp

from dbt_groundwork.cdc import adoption
from dbt_groundwork.cdc.fields import Field
from dbt_groundwork.cdc.journal import open_journal
from dbt_groundwork.cdc.stream import Stream
from dbt_groundwork.cdc.timeline import timeline
from dbt_groundwork.loading import Load
from dbt_groundwork.sql import Columns, Node, any_of, column, fill, template

COLUMNS = {
    "scd2": ("valid_from", "valid_to", "surrogate_key", "loaded_at", "row_id"),
    "scd4": ("valid_from", "op", "surrogate_key", "loaded_at", "row_id"),
}
"""The aliases of the columns that follow the fields."""

_SCD4 = template("""
    SELECT v.:keys AS :key_names, v.:slots AS :names, :start AS :valid_from, v.op AS :op,
        :hash AS :surrogate_key,
        v.loaded_at AS :loaded_at, v.row_id AS :row_id, :sequence AS :sequence_name
    FROM :timeline AS v
""")
_SEQUENCE = template(
    "CAST(ROW_NUMBER() OVER (PARTITION BY v.:keys, :start ORDER BY v.place, v.log_position) AS BIGINT)"
)
_COMPARED = template("""
    SELECT t.*,
        CASE WHEN op = 'd' OR COALESCE(:previous_op, 'd') = 'd' OR :differs THEN 1 ELSE 0 END AS is_start
    FROM :timeline AS t
""")
_PREVIOUS = template("LAG(:value) OVER (PARTITION BY :keys ORDER BY place, log_position)")
_DIFFERS = template(":left IS DISTINCT FROM :right")
_STARTS = template("SELECT * FROM :compared AS c WHERE is_start = 1")
# A version has its first event's time, and its last event's values of the fields that are not tracked.
_UPDATED_STARTS = template("""
    SELECT :keys, :slots, op, place, log_position, start_time AS source_time, start_row_id AS row_id,
        start_loaded_at AS loaded_at
    FROM (
        SELECT n.*, FIRST_VALUE(source_time) OVER one AS start_time,
            FIRST_VALUE(row_id) OVER one AS start_row_id, FIRST_VALUE(loaded_at) OVER one AS start_loaded_at
        FROM (
            SELECT c.*, SUM(is_start) OVER so_far AS version_number,
                LEAD(is_start, 1, 1) OVER (PARTITION BY :keys ORDER BY place, log_position) AS is_end
            FROM :compared AS c
            WINDOW so_far AS (
                PARTITION BY :keys ORDER BY place, log_position
                ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW
            )
        ) AS n
        WINDOW one AS (
            PARTITION BY :keys, version_number ORDER BY place, log_position
            ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW
        )
    ) AS v
    WHERE is_end = 1
""")
_SCD2 = template("""
    SELECT v.:keys AS :key_names, v.:slots AS :names, :start AS :valid_from, :finish AS :valid_to,
        :hash AS :surrogate_key, v.loaded_at AS :loaded_at, v.row_id AS :row_id
    FROM (
        SELECT s.*, LEAD(source_time) OVER (PARTITION BY :keys ORDER BY place, log_position) AS end_time
        FROM :starts AS s
    ) AS v
    WHERE v.op <> 'd'
""")
_KEY_TEXT = template("CAST(:key AS TEXT)")
_JOINED = template(":left || '-' || :right")
_MD5 = template("MD5(:text)")
_SCD4_SEEDS = template("SELECT * FROM :stored AS s WHERE is_journaled = 0")
_SCD2_SEEDS = template("""
    WITH versions AS (
        SELECT s.*, LEAD(source_time) OVER (PARTITION BY :keys ORDER BY source_time, row_id) AS next_time
        FROM :stored AS s
    )
    SELECT :keys, 'u' AS op, source_time, row_id, loaded_at, :slots FROM versions WHERE is_journaled = 0
    UNION ALL
    /* a version that was closed, and not by the next one, was deleted */
    SELECT :keys, 'd', end_time, row_id, loaded_at, :slots FROM versions
    WHERE is_journaled = 0 AND end_time IS NOT NULL AND (next_time IS NULL OR next_time > end_time)
""")


def scd4(stream: Stream, *, numbered: bool) -> Load:
    """`numbered` adds the order of a key's changes within a millisecond."""
    journal = open_journal(stream, "scd4 numbered" if numbered else "scd4", partial(_scd4_seeds, stream))
    start = stream.moment(exp.column("source_time", "v"))
    select = fill(
        _SCD4,
        start=start,
        sequence=[fill(_SEQUENCE, keys=stream.key_slots, start=start)] if numbered else [],
        sequence_name=[stream.warehouse.name(stream.aliases.change_sequence)] if numbered else [],
        timeline=timeline(stream, journal),
        **_shared(stream, "scd4"),
    )
    return journal.loader.finish(select, replace_on=stream.key_names, found_by=stream.key_columns)


def scd2(stream: Stream, tracked: Sequence[Field]) -> Load:
    journal = open_journal(stream, f"scd2 {[one.name for one in tracked]}", partial(_scd2_seeds, stream))
    keys, differs = stream.key_slots, any_of(_differs(stream, field) for field in tracked)
    previous_op = fill(_PREVIOUS, value=exp.column("op"), keys=keys)
    compared = fill(_COMPARED, timeline=timeline(stream, journal), previous_op=previous_op, differs=differs)
    if all(field in tracked for field in stream.fields):
        starts = fill(_STARTS, compared=compared)
    else:
        starts = fill(_UPDATED_STARTS, compared=compared, keys=keys, slots=stream.slots)
    select = fill(
        _SCD2,
        starts=starts,
        start=stream.moment(exp.column("source_time", "v")),
        finish=stream.moment(exp.column("end_time", "v")),
        **_shared(stream, "scd2"),
    )
    return journal.loader.finish(select, replace_on=stream.key_names, found_by=stream.key_columns)


def _differs(stream: Stream, field: Field) -> Node:
    """As text, since not every type has an equality."""
    value = column(stream.slots[stream.fields.index(field)])
    previous = fill(_PREVIOUS, value=value, keys=stream.key_slots)
    as_text = partial(stream.warehouse.to_text, type_=stream.decoded[field.name].type)
    return fill(_DIFFERS, left=as_text(value), right=as_text(previous))


def _shared(stream: Stream, scd_type: str) -> dict[str, Node | Sequence[Node]]:
    return {
        "keys": stream.key_slots,
        "key_names": stream.key_names,
        "slots": stream.slots,
        "names": stream.names,
        "hash": _surrogate_key(stream),
        **{one: stream.warehouse.name(getattr(stream.aliases, one)) for one in COLUMNS[scd_type]},
    }


def _surrogate_key(stream: Stream) -> Node:
    """As dbt_utils.generate_surrogate_key makes it. No key is NULL."""
    text, *rest = (fill(_KEY_TEXT, key=column(slot, "v")) for slot in stream.key_slots)
    for part in rest:
        text = fill(_JOINED, left=text, right=part)
    return fill(_MD5, text=text)


def _scd4_seeds(stream: Stream, stored: Columns, journal: Node) -> Node:
    op = fill(_KEY_TEXT, key=adoption.stored_column(stream, stored, stream.aliases.op).of("s"))
    start = adoption.stored_micros(stream, stored, stream.aliases.valid_from)
    rows = adoption.stored_rows(stream, stored, journal, op=op, source_time=start)
    return adoption.as_events(stream, fill(_SCD4_SEEDS, stored=rows))


def _scd2_seeds(stream: Stream, stored: Columns, journal: Node) -> Node:
    start = adoption.stored_micros(stream, stored, stream.aliases.valid_from)
    end = adoption.stored_micros(stream, stored, stream.aliases.valid_to)
    rows = adoption.stored_rows(stream, stored, journal, source_time=start, end_time=end)
    seeds = fill(_SCD2_SEEDS, keys=stream.key_slots, slots=stream.slots, stored=rows)
    return adoption.as_events(stream, seeds)
