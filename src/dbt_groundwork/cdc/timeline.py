"""Every change of every key, decoded, for the history models.

For nearly every key, the clock, the log and the order of sending agree, and no value was left out. One sort
of a few narrow columns shows which those are, and only the others go through `ordering`.
"""

from dbt_groundwork.cdc.journal import Journal
from dbt_groundwork.cdc.ordering import changes, doubtful_keys
from dbt_groundwork.cdc.stream import Stream
from dbt_groundwork.sql import Node, fill, template

_NOTABLE = template("""
    WITH steps AS (
        SELECT :keys, op, source_time, log_position, row_id, loaded_at, COALESCE(sent_time, 0) AS sent_time,
            mark >= 0 AND log_position IS NOT NULL AND NOT :has_placeholder AS is_whole
        FROM :events AS e WHERE op IN ('u', 'c', 'd', 'r')
    ), judged AS (
        SELECT :keys, op, source_time, log_position, row_id, loaded_at,
            COALESCE(LAG(log_position) OVER logged, log_position) AS written_at,
            CASE WHEN NOT is_whole THEN 1
                WHEN LAG(op) OVER logged IS NULL THEN 0
                WHEN op = 'd' AND LAG(op) OVER logged = 'd' THEN 1
                /* a snapshot row that was not sent after all before it may lack their changes */
                WHEN op = 'r' AND sent_time = LAG(sent_time) OVER logged THEN 1
                WHEN log_position > LAG(log_position) OVER logged
                    AND source_time >= LAG(source_time) OVER logged
                    AND sent_time >= LAG(sent_time) OVER logged THEN 0
                ELSE 1 END AS is_doubtful
        FROM steps WINDOW logged AS (PARTITION BY :keys ORDER BY log_position)
    )
    SELECT * FROM judged WHERE is_doubtful = 1 OR op = 'd'
""")
_FOUND = template("SELECT :keys FROM :notable WHERE is_doubtful = 1")
_SETTLED = template("""
    SELECT :keys, op, place, log_position, row_id, loaded_at, :slots,
        /* a clock that was set back must not make time run backwards */
        MAX(source_time) OVER (
            PARTITION BY :keys ORDER BY place ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW
        ) AS source_time
    FROM :changes AS c
""")
_TIMELINE = template("""
    SELECT :keys, :cells AS :slots, op, place, log_position, row_id, loaded_at, source_time
    FROM (
        SELECT :keys, op, CAST(0 AS BIGINT) AS place, log_position, row_id, loaded_at, :slots, source_time
        FROM :events AS e
        WHERE op IN ('u', 'c', 'r') AND NOT EXISTS (SELECT 1 FROM :doubtful AS k WHERE :is_doubtful)
        UNION ALL
        SELECT d.:keys, d.op, CAST(0 AS BIGINT), d.log_position, d.row_id, d.loaded_at, e.:slots,
            d.source_time
        FROM (
            SELECT * FROM :notable AS e WHERE NOT EXISTS (SELECT 1 FROM :doubtful AS k WHERE :is_doubtful)
        ) AS d
        JOIN :events AS e ON :same_key AND e.log_position = d.written_at AND e.op IN ('u', 'c', 'd', 'r')
        UNION ALL
        SELECT * FROM :settled
    ) AS c
""")


def timeline(stream: Stream, journal: Journal) -> Node:
    """A key's changes are in commit order by `place` and then `log_position`."""
    loader, keys, slots = journal.loader, stream.key_slots, stream.slots
    notable = fill(_NOTABLE, keys=keys, events=journal.events, has_placeholder=stream.has_placeholder("e"))
    notable = loader.work("notable", notable, parallel=True)
    doubtful = doubtful_keys(stream, journal, fill(_FOUND, keys=keys, notable=notable))
    settled = fill(_SETTLED, keys=keys, slots=slots, changes=changes(stream, journal, doubtful))
    rows = fill(
        _TIMELINE,
        keys=keys,
        slots=slots,
        cells=stream.values("c", adopted=journal.adopted),
        events=journal.events,
        notable=notable,
        doubtful=doubtful,
        settled=loader.work("settled", settled, parallel=True),
        is_doubtful=stream.same_key("k", "e"),
        same_key=stream.same_key("e", "d"),
    )
    return stream.warehouse.fenced(rows)
