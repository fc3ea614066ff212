"""`to_stg_layer_scd`: a row for each change (scd4), or for each version with its period (scd2)."""

from collections.abc import Sequence
from functools import partial

from sqlglot import exp

from dbt_groundwork.cdc import adoption
from dbt_groundwork.cdc.fields import Field
from dbt_groundwork.cdc.journal import Journal, open_journal
from dbt_groundwork.cdc.ordering import changes
from dbt_groundwork.cdc.stream import Stream
from dbt_groundwork.loading import Load
from dbt_groundwork.sql import Columns, Node, any_of, column, fill, template

COLUMNS = {
    "scd2": ("valid_from", "valid_to", "surrogate_key", "loaded_at", "row_id"),
    "scd4": ("valid_from", "op", "surrogate_key", "loaded_at", "row_id"),
}
"""The aliases of the columns that follow the fields."""

_DECODED = template("""
    SELECT :keys, :cells AS :slots, op, place, loaded_at, row_id,
        /* a clock that was set back must not make time run backwards */
        MAX(source_time) OVER (
            PARTITION BY :keys ORDER BY place ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW
        ) AS source_time
    FROM :changes AS c
""")
_SCD4 = template("""
    SELECT v.:keys AS :key_names, v.:slots AS :names, :start AS :valid_from, v.op AS :op,
        :hash AS :surrogate_key,
        v.loaded_at AS :loaded_at, v.row_id AS :row_id, :sequence AS :sequence_name
    FROM :decoded AS v
""")
_SEQUENCE = template("CAST(ROW_NUMBER() OVER (PARTITION BY v.:keys, :start ORDER BY v.place) AS BIGINT)")
_SCD2 = template("""
    WITH compared AS (
        SELECT d.*, CASE
            WHEN op = 'd' OR COALESCE(LAG(op) OVER (PARTITION BY :keys ORDER BY place), 'd') = 'd' OR :differs
            THEN 1 ELSE 0 END AS is_start
        FROM :decoded AS d
    ), versions AS (
        SELECT c.*, MAX(is_start * place) OVER so_far AS start_place,
            LEAD(is_start, 1, 1) OVER (PARTITION BY :keys ORDER BY place) AS is_end,
            LEAD(source_time) OVER (PARTITION BY :keys ORDER BY place) AS end_time
        FROM compared AS c
        WINDOW so_far AS (PARTITION BY :keys ORDER BY place ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW)
    ), started AS (
        SELECT v.*, FIRST_VALUE(source_time) OVER one AS start_time,
            FIRST_VALUE(loaded_at) OVER one AS start_loaded_at,
            FIRST_VALUE(row_id) OVER one AS start_row_id
        FROM versions AS v
        WINDOW one AS (PARTITION BY :keys, start_place ORDER BY place ROWS BETWEEN UNBOUNDED PRECEDING
            AND CURRENT ROW)
    )
    /* a version has its first event's time, and its last event's values of the fields that are not tracked */
    SELECT v.:keys AS :key_names, v.:slots AS :names, :start AS :valid_from, :finish AS :valid_to,
        :hash AS :surrogate_key, v.start_loaded_at AS :loaded_at, v.start_row_id AS :row_id
    FROM started AS v WHERE v.is_end = 1 AND v.op <> 'd'
""")
_DIFFERS = template("""
    CAST(:slot AS TEXT) IS DISTINCT FROM CAST(LAG(:slot) OVER (PARTITION BY :keys ORDER BY place) AS TEXT)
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
        **_shared(stream, journal, "scd4"),
    )
    return journal.loader.finish(select, replace_on=stream.key_names, found_by=stream.key_columns)


def scd2(stream: Stream, tracked: Sequence[Field]) -> Load:
    journal = open_journal(stream, f"scd2 {[one.name for one in tracked]}", partial(_scd2_seeds, stream))
    slots = [stream.slots[stream.fields.index(field)] for field in tracked]
    select = fill(
        _SCD2,
        differs=any_of(fill(_DIFFERS, slot=slot, keys=stream.key_slots) for slot in slots),
        start=stream.moment(exp.column("start_time", "v")),
        finish=stream.moment(exp.column("end_time", "v")),
        **_shared(stream, journal, "scd2"),
    )
    return journal.loader.finish(select, replace_on=stream.key_names, found_by=stream.key_columns)


def _shared(stream: Stream, journal: Journal, scd_type: str) -> dict[str, Node | Sequence[Node]]:
    decoded = fill(
        _DECODED,
        keys=stream.key_slots,
        slots=stream.slots,
        cells=stream.values("c", adopted=journal.adopted),
        changes=changes(stream, journal.loader, journal.events, journal.retired, journal.cuts.moves),
    )
    return {
        "keys": stream.key_slots,
        "key_names": stream.key_names,
        "slots": stream.slots,
        "names": stream.names,
        "decoded": decoded,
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
