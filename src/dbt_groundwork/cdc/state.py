"""`to_stg_layer`: one row for each key, as the source has it now."""

from functools import partial

from sqlglot import exp

from dbt_groundwork.cdc import adoption
from dbt_groundwork.cdc.journal import open_journal
from dbt_groundwork.cdc.ordering import changes, doubtful_keys
from dbt_groundwork.cdc.stream import Stream
from dbt_groundwork.loading import Load
from dbt_groundwork.sql import Columns, Node, column, fill, template

COLUMNS = ("is_deleted", "deleted_at", "loaded_at", "row_id")
"""The aliases of the columns that follow the fields."""

# Nearly every key's last write and last delete are last by both clock and log. Finding those takes no
# sort, and only the other keys have all their events put in order.
_ENDS = template("""
    SELECT :keys, op = 'd' AS is_delete, MAX(source_time) AS source_time,
        /* a change that was sent in the same millisecond as a snapshot row may have followed it */
        MAX(sent_time + CASE WHEN op = 'r' THEN 0 ELSE 1 END) AS sent_time,
        CASE WHEN COUNT(log_position) = COUNT(*) THEN MAX(log_position) END AS log_position
    FROM :events WHERE op IN ('u', 'c', 'd', 'r') GROUP BY :keys, op = 'd'
""")
_LATEST = template("""
    SELECT n.:keys, n.is_delete, n.source_time, n.log_position, n.sent_time, e.op, e.row_id, e.loaded_at,
        e.:slots,
        CASE WHEN (e.op = 'r' AND e.sent_time < n.sent_time) OR :has_placeholder THEN 1 ELSE 0 END
            AS is_doubtful
    FROM :ends AS n
    JOIN :events AS e ON :same_key AND e.log_position = n.log_position
    WHERE CASE WHEN e.source_time = n.source_time THEN (e.op = 'd') = n.is_delete ELSE FALSE END
""")
_DOUBTFUL = template("""
    SELECT :keys FROM :latest GROUP BY :keys
    HAVING MAX(is_doubtful) = 1 OR SUM(CASE WHEN is_delete THEN 0 ELSE 1 END) <> 1 OR COUNT(*) > 2
    UNION
    SELECT w.:keys FROM :latest AS w JOIN :latest AS d ON :same_key AND d.is_delete AND NOT w.is_delete
    WHERE NOT (
        (d.source_time >= w.source_time AND d.log_position > w.log_position)
        OR (d.source_time <= w.source_time AND d.log_position < w.log_position
            AND (w.op <> 'r' OR COALESCE(d.sent_time < w.sent_time, TRUE)))
    )
    UNION
    SELECT :keys FROM :ends AS w
    WHERE NOT EXISTS (SELECT 1 FROM :latest AS d WHERE :same_key AND d.is_delete = w.is_delete)
""")
_STATE = template("""
    SELECT s.:keys AS :key_names, :cells AS :names, s.is_delete AS :is_deleted,
        CASE WHEN s.is_delete THEN :moment END AS :deleted_at, s.loaded_at AS :loaded_at, s.row_id AS :row_id
    FROM (
        SELECT w.:keys, d.row_id IS NOT NULL AS is_delete, d.source_time,
            COALESCE(d.loaded_at, w.loaded_at) AS loaded_at, COALESCE(d.row_id, w.row_id) AS row_id,
            w.row_id AS written_by, w.:slots
        FROM :latest AS w
        LEFT JOIN (SELECT * FROM :latest WHERE is_delete) AS d ON :same_key
            AND d.log_position > w.log_position
        WHERE NOT w.is_delete AND NOT EXISTS (SELECT 1 FROM :doubtful AS k WHERE :is_doubtful)
        UNION ALL
        SELECT :keys, op = 'd', source_time, loaded_at, row_id, row_id, :slots FROM :settled AS c
    ) AS s
""")
_LAST = template("SELECT * FROM :changes AS c WHERE is_last")
_SEEDS = template("""
    WITH dated AS (
        /* the stored row was chosen over the events that landed before it, so it comes after them */
        SELECT s.*, COALESCE(e.source_time + 1, 0) AS source_time
        FROM :stored AS s
        LEFT JOIN (
            SELECT s.:keys, MAX(j.source_time) AS source_time
            FROM :stored AS s JOIN :journal AS j ON :in_journal
            WHERE s.is_journaled = 0 AND j.op <> 'x' AND j.loaded_at <= s.loaded_at AND j.row_id < s.row_id
            GROUP BY s.:keys
        ) AS e ON :same_key
        /* a row whose event is known may still be the only holder of a large value */
        LEFT JOIN (
            SELECT j.:keys, TRUE AS lacks_a_value FROM :journal AS j
            WHERE j.mark < 0 OR :has_placeholder GROUP BY j.:keys HAVING MIN(j.mark) >= 0
        ) AS j ON :in_journal
        WHERE s.is_journaled = 0 OR j.lacks_a_value
    )
    SELECT :keys, 'u' AS op, source_time, row_id, loaded_at, :slots FROM dated
    UNION ALL
    SELECT :keys, 'd', CASE WHEN deleted_time > source_time THEN deleted_time ELSE source_time END, row_id,
        loaded_at, :slots
    FROM dated WHERE is_deleted AND is_journaled = 0
""")


def current_state(stream: Stream) -> Load:
    journal = open_journal(stream, "state", partial(_seeds, stream))
    loader, events = journal.loader, journal.events
    keys, slots, name = stream.key_slots, stream.slots, stream.warehouse.name
    ends = loader.work("ends", fill(_ENDS, keys=keys, events=events), parallel=True)
    latest = fill(
        _LATEST,
        ends=ends,
        keys=keys,
        slots=slots,
        events=events,
        has_placeholder=stream.has_placeholder("e"),
        same_key=stream.same_key("e", "n"),
    )
    latest = loader.work("latest", latest, parallel=True)
    found = fill(_DOUBTFUL, keys=keys, ends=ends, latest=latest, same_key=stream.same_key("d", "w"))
    doubtful = doubtful_keys(stream, journal, found)
    ordered = changes(stream, journal, doubtful)
    select = fill(
        _STATE,
        keys=keys,
        key_names=stream.key_names,
        cells=stream.values("s", adopted=journal.adopted, event="written_by"),
        names=stream.names,
        slots=slots,
        moment=stream.moment(exp.column("source_time", "s")),
        latest=latest,
        doubtful=doubtful,
        same_key=stream.same_key("d", "w"),
        is_doubtful=stream.same_key("k", "w"),
        settled=loader.work("settled", fill(_LAST, changes=ordered), parallel=True),
        **{one: name(getattr(stream.aliases, one)) for one in COLUMNS},
    )
    return loader.finish(select, replace_on=stream.key_names, found_by=stream.key_columns)


def _seeds(stream: Stream, stored: Columns, journal: Node) -> Node:
    aliases = stream.aliases
    rows = adoption.stored_rows(
        stream,
        stored,
        journal,
        is_deleted=column(adoption.stored_column(stream, stored, aliases.is_deleted).id, "s"),
        # debezium_stg's project file misspells this default.
        deleted_time=adoption.stored_micros(stream, stored, aliases.deleted_at, "delete_at"),
    )
    seeds = fill(
        _SEEDS,
        keys=stream.key_slots,
        slots=stream.slots,
        stored=rows,
        journal=journal,
        in_journal=stream.same_key("j", "s"),
        same_key=stream.same_key("e", "s"),
        has_placeholder=stream.has_placeholder("j"),
    )
    return adoption.as_events(stream, seeds)
