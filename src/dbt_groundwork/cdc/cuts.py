"""What ends a row without a delete event: a truncate, a later full snapshot, or a bare tombstone.

The cuts of a table are few. They are kept beside the journal, and looked for again only when an
arrival could change them.
"""

from dataclasses import dataclass

from dbt_groundwork.cdc.stream import Stream
from dbt_groundwork.loading import Loader
from dbt_groundwork.sql import Node, any_of, column, fill, literal, template

ROLE = "cuts_v1"

_SHAPE = template("""
    SELECT CAST('' AS TEXT) AS kind, source_time, log_position, sent_time, kafka_partition, kafka_offset,
        row_id, loaded_at
    FROM :journal
""")
_IS_SIGN = template("j.mark > 0 OR j.op = 't' OR j.ends_by_tombstone OR (j.op = 'c' AND :has_placeholder)")
_RECUT = template("""
    SELECT CASE WHEN :adopting
        OR EXISTS (SELECT 1 FROM :cuts WHERE kind = 'waiting')
        OR EXISTS (
            SELECT 1 FROM :arrivals AS j
            CROSS JOIN (SELECT MAX(source_time) AS source_time FROM :cuts WHERE kind = 'initial') AS i
            WHERE :is_sign OR j.source_time < i.source_time
        ) THEN 1 ELSE 0 END
""")
_SIGNS = template("""
    SELECT CASE WHEN op = 't' THEN 'truncate' WHEN mark > 0 THEN 'snapshot' END AS kind,
        CASE WHEN op = 't' OR mark > 0 THEN log_position END AS log_position,
        CASE WHEN op = 't' THEN source_time END AS truncated_at,
        MIN(source_time) AS source_time, MIN(sent_time) AS sent_time, MAX(sent_time) AS last_sent_time,
        MIN(kafka_partition) AS kafka_partition,
        CASE WHEN MIN(kafka_partition) = MAX(kafka_partition) THEN MIN(kafka_offset) END AS kafka_offset,
        MIN(CASE WHEN op = 't' OR mark = 3 THEN row_id END) AS row_id,
        MIN(CASE WHEN op = 't' OR mark = 3 THEN loaded_at END) AS loaded_at,
        MAX(CASE WHEN mark = 2 THEN 1 ELSE 0 END) AS has_first,
        MAX(CASE WHEN ends_by_tombstone THEN 1 ELSE 0 END) AS has_bare_tombstones,
        MAX(CASE WHEN op <> 'c' THEN 0 WHEN :has_placeholder THEN 1 ELSE 0 END) AS has_moves
    FROM :journal AS j WHERE :is_sign
    GROUP BY 1, 2, 3
""")
_REPEATED = template("""
    SELECT s.* FROM :signs AS s
    WHERE :retire_missing AND s.kind = 'snapshot' AND s.row_id IS NOT NULL
        AND s.source_time > (
            SELECT MIN(source_time) FROM :journal
            WHERE source_time < (SELECT MAX(source_time) FROM :signs WHERE kind = 'snapshot')
                AND op IN ('c', 'u', 'r')
        )
""")
_WHOLE = template("""
    WITH snapshots AS (
        SELECT * FROM :repeated AS r WHERE :any > 0
    ), records AS (
        SELECT log_position, mark, source_time, sent_time, kafka_partition, kafka_offset
        FROM :journal WHERE :any > 0 AND kafka_offset IS NOT NULL
    ), runs AS (
        SELECT s.log_position, r.kafka_partition, COUNT(DISTINCT r.kafka_offset) AS row_count,
            MIN(r.kafka_offset) AS low, MAX(r.kafka_offset) AS high, MAX(r.sent_time) AS last_sent_time,
            MAX(CASE WHEN r.mark = 2 THEN 1 ELSE 0 END) AS has_first,
            MAX(CASE WHEN r.mark = 3 THEN 1 ELSE 0 END) AS has_last
        FROM snapshots AS s JOIN records AS r ON r.log_position = s.log_position AND r.mark > 0
        GROUP BY s.log_position, r.kafka_partition
    ), topics AS (
        /* when the topic that holds the snapshot began, if it was ever recreated */
        SELECT s.log_position,
            NULLIF(MAX(CASE WHEN r.kafka_offset = 0 THEN r.sent_time END), MIN(r.sent_time)) AS began
        FROM snapshots AS s
        JOIN records AS r ON r.kafka_partition = 0 AND r.sent_time <= s.last_sent_time
        GROUP BY s.log_position
    ), surroundings AS (
        SELECT s.log_position, r.kafka_partition,
            MAX(CASE WHEN r.kafka_offset = u.low - 1 THEN 1 ELSE 0 END) AS has_previous,
            MIN(CASE WHEN u.high IS NULL AND r.source_time > s.source_time THEN r.kafka_offset
                WHEN r.kafka_offset > u.high AND COALESCE(r.sent_time >= u.last_sent_time, TRUE)
                THEN r.kafka_offset END) AS next_offset
        FROM snapshots AS s
        LEFT JOIN topics AS t ON t.log_position = s.log_position
        JOIN records AS r
            ON COALESCE(r.sent_time >= t.began, TRUE) OR (r.mark > 0 AND r.log_position = s.log_position)
        LEFT JOIN runs AS u ON u.log_position = s.log_position AND u.kafka_partition = r.kafka_partition
        GROUP BY s.log_position, r.kafka_partition
    ), partitions AS (
        SELECT p.log_position, p.has_previous, p.next_offset, u.row_count, u.low, u.high, u.has_first,
            u.has_last, COUNT(r.mark) AS rows_sent_since,
            COUNT(*) OVER (PARTITION BY p.log_position) AS partition_count
        FROM surroundings AS p
        LEFT JOIN runs AS u ON u.log_position = p.log_position AND u.kafka_partition = p.kafka_partition
        LEFT JOIN records AS r ON r.log_position = p.log_position AND r.mark > 0
            AND COALESCE(r.sent_time > u.last_sent_time, TRUE)
        GROUP BY p.log_position, p.kafka_partition, p.has_previous, p.next_offset, u.row_count, u.low, u.high,
            u.has_first, u.has_last
    ), verdicts AS (
        SELECT p.log_position, SUM(p.row_count) AS row_count, MAX(p.partition_count) AS partition_count,
            MIN(CASE
                WHEN p.row_count <> p.high - p.low + 1 THEN 0
                WHEN p.has_first = 0 AND p.low > 0 AND p.has_previous = 0 THEN 0
                WHEN p.has_last = 1 OR p.next_offset = COALESCE(p.high + 1, p.next_offset) THEN 1
                /* A partition that has been quiet since cannot show that it is not behind. It passes once
                   the stream has moved on, if it holds one of the snapshot's last rows. */
                WHEN p.next_offset IS NULL AND p.rows_sent_since <= 20 * p.partition_count
                    AND s.source_time < m.last_change_time THEN 1
                ELSE 0 END) AS is_whole
        FROM partitions AS p
        JOIN snapshots AS s ON s.log_position = p.log_position
        CROSS JOIN (
            SELECT MAX(source_time) AS last_change_time FROM :journal WHERE :any > 0 AND op IN ('c', 'u', 'd')
        ) AS m
        GROUP BY p.log_position
    )
    SELECT s.log_position,
        CASE WHEN v.row_count IS NULL THEN s.has_first
            WHEN s.has_first = 1 OR v.row_count = 1 THEN v.is_whole ELSE 0 END AS is_whole
    FROM snapshots AS s LEFT JOIN verdicts AS v ON v.log_position = s.log_position
""")
_FOUND = template("""
    SELECT CAST(CASE WHEN s.kind = 'truncate' THEN s.kind WHEN w.is_whole = 1 THEN 'snapshot'
            WHEN w.is_whole = 0 THEN 'waiting' ELSE 'initial' END AS TEXT) AS kind,
        s.source_time, s.log_position, s.sent_time, s.kafka_partition, s.kafka_offset, s.row_id, s.loaded_at
    FROM :signs AS s LEFT JOIN :whole AS w ON s.kind = 'snapshot' AND w.log_position = s.log_position
    WHERE s.row_id IS NOT NULL
    UNION ALL
    SELECT 'moves', NULL, NULL, NULL, NULL, NULL, NULL, NULL FROM :signs WHERE has_moves = 1
    UNION ALL
    SELECT 'tombstones', NULL, NULL, NULL, NULL, NULL, NULL, NULL FROM :signs WHERE has_bare_tombstones = 1
""")
_DIFFERENCES = template("""
    SELECT COUNT(*) + CASE WHEN :adopting THEN 1 ELSE 0 END FROM (
        SELECT kind FROM (
            SELECT kind, source_time, row_id, 0 AS side FROM :cuts
            UNION ALL
            SELECT kind, source_time, row_id, 1 AS side FROM :found
        ) AS sides
        WHERE kind IN ('truncate', 'snapshot', 'tombstones')
        GROUP BY kind, source_time, row_id HAVING MIN(side) = MAX(side)
    ) AS differences
""")
_OR_ZERO = template("COALESCE(:value, 0)")
_CLEAR = template("DELETE FROM :cuts WHERE TRUE")
_STORE = template("INSERT INTO :cuts SELECT * FROM :found")
_OF_KIND = template("SELECT COUNT(*) FROM :cuts WHERE kind IN (:kinds)")
_KEYLESS = template("SELECT row_id FROM :journal AS j WHERE op = 'x' AND :keyless")
_IS_NULL = template(":value IS NULL")
_RETIRED = template("""
    WITH spans AS (
        SELECT :keys, MIN(source_time) AS first_time, MAX(source_time) AS last_time,
            MIN(log_position) AS first_position, MAX(log_position) AS last_position
        FROM :events WHERE :cutting > 0 AND op IN ('c', 'u', 'r') GROUP BY :keys
    ), bounds AS (
        /* a key whose events all precede an earlier truncate needs no further end */
        SELECT c.*,
            MAX(CASE WHEN kind = 'truncate' THEN source_time END) OVER (
                ORDER BY source_time, log_position ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
            ) AS emptied_time,
            MAX(CASE WHEN kind = 'truncate' THEN log_position END) OVER (
                ORDER BY source_time, log_position ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
            ) AS emptied_position
        FROM :cuts AS c WHERE kind IN ('truncate', 'snapshot')
    )
    SELECT s.:keys, CASE WHEN c.kind = 'snapshot' THEN 1 ELSE 0 END AS mark, c.source_time, c.log_position,
        c.sent_time, c.kafka_partition, c.kafka_offset, c.row_id, c.loaded_at
    FROM spans AS s
    JOIN bounds AS c ON (s.first_time <= c.source_time OR s.first_position <= c.log_position)
        AND (c.emptied_time IS NULL OR s.last_time >= c.emptied_time OR s.last_position >= c.emptied_position)
    WHERE NOT EXISTS (
        SELECT 1 FROM :events AS e WHERE :cutting > 0 AND :same_key AND e.mark > 0
            AND e.log_position = c.log_position
    )
    UNION ALL
    SELECT :keys, 0, source_time, log_position, sent_time, kafka_partition, kafka_offset, row_id, loaded_at
    FROM :events
    WHERE :tombstones > 0 AND op = 'x' AND EXISTS (SELECT 1 FROM :cuts WHERE kind = 'tombstones')
""")


@dataclass(frozen=True)
class Cuts:
    table: Node
    changed: Node
    """A number that is not 0 if any key, and not only those with new events, may have changed."""
    moves: Node
    """A number that is 0 if no key change has left a value behind at the old key."""
    cutting: Node
    tombstones: Node


def find_cuts(stream: Stream, loader: Loader, journal: Node, arrivals: Node | None) -> Cuts:
    """`arrivals` is None when the journal has just been built."""
    changed: Node = literal(1)
    placeholder = stream.has_placeholder("j")
    is_sign = fill(_IS_SIGN, has_placeholder=placeholder)
    when = "" if arrivals is None else "recut"
    if arrivals is not None:
        cuts = loader.keep(ROLE, fill(_SHAPE, journal=journal))
        query = fill(_RECUT, adopting=loader.adopting, cuts=cuts, arrivals=arrivals, is_sign=is_sign)
        loader.lookup(when, query, default=1)
    signs = fill(_SIGNS, journal=journal, is_sign=is_sign, has_placeholder=placeholder)
    signs = loader.work("signs", signs, when=when)
    repeated = fill(_REPEATED, signs=signs, journal=journal, retire_missing=literal(stream.retire_missing))
    repeated = loader.work("repeated", repeated, when=when)
    any_repeated = loader.count("repeated", repeated, when=when)
    whole = fill(_WHOLE, repeated=repeated, any=any_repeated, journal=journal)
    found = fill(_FOUND, signs=signs, whole=whole)
    if arrivals is None:
        cuts = loader.keep(ROLE, found)
    else:
        found = loader.work("found_cuts", found, when=when)
        query = fill(_DIFFERENCES, adopting=loader.adopting, cuts=cuts, found=found)
        changed = fill(_OR_ZERO, value=loader.lookup("cuts_changed", query, default=1, when=when))
        loader.run(fill(_CLEAR, cuts=cuts), when=when)
        loader.run(fill(_STORE, cuts=cuts, found=found), when=when)

    def count(name: str, *kinds: str) -> Node:
        return loader.lookup(name, fill(_OF_KIND, cuts=cuts, kinds=list(map(literal, kinds))), default=1)

    tombstones = count("tombstones", "tombstones")
    keyless = any_of(fill(_IS_NULL, value=column(slot, "j")) for slot in stream.key_slots)
    loader.check(
        fill(_KEYLESS, journal=journal, keyless=keyless),
        f"The events of '{stream.landing.name}' are unwrapped with no __deleted field, so only a tombstone "
        f"tells of a delete. These tombstones have no JSON key in record_metadata ({stream.aliases.row_id}):",
        "Set the transform's delete.tombstone.handling.mode to rewrite, or land the key as JSON.",
        when="tombstones",
    )
    return Cuts(cuts, changed, count("moves", "moves"), count("cutting", "truncate", "snapshot"), tombstones)


def retirements(stream: Stream, cuts: Cuts, events: Node) -> Node:
    """A delete for each key that a cut may have ended. Ordering decides whether the key was live then."""
    return fill(
        _RETIRED,
        keys=stream.key_slots,
        events=events,
        cuts=cuts.table,
        cutting=cuts.cutting,
        tombstones=cuts.tombstones,
        same_key=stream.same_key("e", "s"),
    )
