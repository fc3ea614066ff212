"""Each key's changes, once each, in the order in which they were committed, with no value left out.

Three things speak of order: the source's clock, its log, and the order in which Debezium sent the
events. Each is wrong at times. Where clock and log agree, they decide; elsewhere the offsets do.
"""

from sqlglot import exp

from dbt_groundwork.cdc.journal import Journal
from dbt_groundwork.cdc.stream import Stream
from dbt_groundwork.loading import Loader
from dbt_groundwork.sql import Kind, Node, column, fill, template

_DOUBTFUL = template("""
    SELECT :keys FROM :found AS f
    UNION
    SELECT :keys FROM :retired
    UNION
    /* any deleted key may be where a key change left its values */
    SELECT :keys FROM :events
    WHERE :moves > 0 AND source_time IN (
        SELECT source_time FROM :events AS e WHERE :moves > 0 AND op = 'c' AND :has_placeholder
    ) AND op IN ('c', 'd')
""")
_OF_KEYS = template("SELECT e.* FROM :events AS e JOIN :doubtful AS k ON :same_key")
_ORDERED = template("""
    WITH known AS (
        SELECT :keys, op, FALSE AS is_inferred, mark, source_time, log_position, sent_time, kafka_partition,
            kafka_offset, row_id, loaded_at, :slots
        FROM :events AS e WHERE op IN ('c', 'u', 'd', 'r')
        UNION ALL
        SELECT :keys, 'd', TRUE, mark, source_time, log_position, sent_time, kafka_partition,
            kafka_offset, row_id, loaded_at, :nulls
        FROM :retired AS r
    ), copies AS (
        /* a redelivery has the position of its original; with no position, only its offset tells a copy */
        SELECT k.*, ROW_NUMBER() OVER (
            PARTITION BY :keys, op, is_inferred, log_position, :sameness,
                CASE WHEN log_position IS NULL THEN kafka_partition END,
                CASE WHEN log_position IS NULL THEN sent_time END,
                CASE WHEN log_position IS NULL THEN COALESCE(kafka_offset, -1 - row_id) END
            /* the copy that was sent first has the lowest offset, unless the topic was recreated since */
            ORDER BY kafka_offset IS NULL, sent_time, kafka_offset, loaded_at, row_id
        ) AS copy_number
        FROM known AS k
    ), clocked AS (
        SELECT c.*, ROW_NUMBER() OVER (
            PARTITION BY :keys ORDER BY source_time, log_position, sent_time, kafka_offset, row_id, op DESC
        ) AS tick
        FROM copies AS c WHERE copy_number = 1
    ), compared AS (
        SELECT c.*,
            MAX(log_position) OVER earlier AS position_before,
                MIN(log_position) OVER onward AS position_after,
            MAX(sent_time) OVER earlier AS sent_before, MIN(sent_time) OVER onward AS sent_after,
            MIN(CASE WHEN op = 'r' OR mark > 0 THEN sent_time END) OVER onward AS snapshot_sent_after,
            LAG(mark) OVER (PARTITION BY :keys ORDER BY tick) AS previous_mark,
            MAX(CASE WHEN log_position IS NULL AND mark >= 0 THEN 1 ELSE 0 END)
                OVER (PARTITION BY :keys) AS lacks_position
        FROM clocked AS c
        WINDOW earlier AS (PARTITION BY :keys ORDER BY tick ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING),
            onward AS (PARTITION BY :keys ORDER BY tick DESC ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW)
    ), blocks AS (
        /* a block begins where all before it is beyond dispute earlier than all the rest */
        SELECT c.*, SUM(CASE
            WHEN mark < 0 OR previous_mark < 0 THEN 1
            /* a snapshot row is dated when it was read, which may be after changes that it lacks */
            WHEN snapshot_sent_after <= sent_before THEN 0
            /* a new snapshot may come from a new server, whose log starts again */
            WHEN mark > 0 AND sent_before < sent_after THEN 1
            WHEN position_before >= position_after THEN 0
            WHEN lacks_position = 0 OR sent_before < sent_after THEN 1
            ELSE 0 END
        ) OVER (PARTITION BY :keys ORDER BY tick ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW) AS block
        FROM compared AS c
    ), usable AS (
        SELECT b.*, CASE
            WHEN MIN(COALESCE(kafka_partition, -1)) OVER (PARTITION BY :keys, block)
                = MAX(kafka_partition) OVER (PARTITION BY :keys, block)
                AND MIN(COALESCE(kafka_offset, -1)) OVER (PARTITION BY :keys, block) >= 0
            THEN kafka_offset END AS comparable_offset
        FROM blocks AS b
    ), placed AS (
        SELECT :keys, op, is_inferred, mark, source_time, log_position, row_id, loaded_at, :slots,
            ROW_NUMBER() OVER committed AS place, LAG(op) OVER committed AS previous_op,
            LAG(mark) OVER committed AS previous_mark
        FROM usable
        WINDOW committed AS (PARTITION BY :keys ORDER BY block, comparable_offset, sent_time, :last_resort)
    )
    SELECT :keys, op, is_inferred, source_time, log_position, row_id, loaded_at, :slots, place,
        /* a life runs from an insert to a delete */
        SUM(CASE WHEN op <> 'd' AND (previous_op = 'd' OR (op = 'c' AND previous_mark >= 0)) THEN 1
            ELSE 0 END)
            OVER (PARTITION BY :keys ORDER BY place ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW) AS life,
        LEAD(place) OVER (PARTITION BY :keys ORDER BY place) IS NULL AS is_last
    FROM placed
    WHERE NOT is_inferred OR previous_op <> 'd'
""")
_NULL = template("CAST(NULL AS TEXT)")
_READ_TIME = template("CASE WHEN op = 'r' AND mark = 0 THEN source_time END")
_LIVES = template("""
    WITH halves AS (
        SELECT :keys, life, op, source_time, :statement AS statement FROM :ordered AS o
        WHERE :moves > 0 AND NOT is_inferred AND (op = 'd' OR (op = 'c' AND :has_placeholder))
    ), pairs AS (
        SELECT source_time, statement FROM halves
        GROUP BY source_time, statement HAVING COUNT(*) = 2 AND MIN(op) <> MAX(op)
    )
    SELECT h.*, CAST(DENSE_RANK() OVER (ORDER BY h.:keys, h.life) AS BIGINT) AS life_id
    FROM halves AS h JOIN pairs AS p ON p.source_time = h.source_time AND p.statement = h.statement
""")
_EDGES = template("""
    (SELECT c.life_id AS child, d.life_id AS parent
    FROM :lives AS c
    JOIN :lives AS d ON d.op = 'd' AND d.source_time = c.source_time AND d.statement = c.statement
    WHERE c.op = 'c')
""")
_FAMILIES = template("""
    SELECT DISTINCT l.:keys, l.life, COALESCE(r.root, l.life_id) AS root, COALESCE(r.depth, 0) AS depth
    FROM :lives AS l LEFT JOIN :roots AS r ON r.child = l.life_id
""")
_FILLED = template("""
    SELECT :keys, op, source_time, log_position, row_id, loaded_at, place, is_last, :cells AS :slots
    FROM (
        SELECT o.*, :carried AS :carried_names
        FROM :ordered AS o LEFT JOIN :families AS f ON :same_key AND f.life = o.life
    ) AS c
""")
_UNLESS_MOVED = template("CASE WHEN f.root IS NULL THEN :value END")
_ROOT = template("f.root")
_PLACE = template("CAST(COALESCE(f.depth, 0) AS BIGINT) * 10000000000 + o.place")
# A real NULL must be carried too, so it becomes 'n', and any other value gets a 'v' in front.
_REAL = template("CASE WHEN o.op <> 'd' AND NOT :is_placeholder THEN COALESCE('v' || :text, 'n') END")
_CARRIED = template("""
    CASE WHEN :carried <> 'n' THEN SUBSTRING(:carried, 2) WHEN :carried IS NULL AND NOT :is_placeholder
        THEN :text END
""")


def doubtful_keys(stream: Stream, journal: Journal, found: Node) -> Node:
    """The keys that need all the rules: those that a model has found, and those that other events affect."""
    query = fill(
        _DOUBTFUL,
        keys=stream.key_slots,
        found=found,
        retired=journal.retired,
        events=journal.events,
        moves=journal.cuts.moves,
        has_placeholder=stream.has_placeholder("e"),
    )
    return journal.loader.work("doubtful", query, parallel=True)


def changes(stream: Stream, journal: Journal, doubtful: Node) -> Node:
    """These keys' changes, with a `place` in each key's order. A delete has the values that it removed."""
    keys, slots, loader = stream.key_slots, stream.slots, journal.loader
    tick, position = exp.column("tick"), exp.column("log_position")
    ordered = fill(
        _ORDERED,
        keys=keys,
        slots=slots,
        nulls=[fill(_NULL) for _ in slots],
        events=fill(_OF_KEYS, events=journal.events, doubtful=doubtful, same_key=stream.same_key("e", "k")),
        retired=journal.retired,
        sameness=_sameness(stream),
        last_resort=[position, tick] if stream.source.logs_commit_order else [tick],
    )
    ordered = loader.work("ordered", ordered)
    warehouse = stream.warehouse
    own = [*(column(key, "o") for key in keys), exp.column("life", "o")]
    group = [fill(_ROOT), *(fill(_UNLESS_MOVED, value=value) for value in own)]
    names = [warehouse.name(f"carried_{number}") for number in range(len(slots))]
    carried, values = [], []
    for field, slot, name in zip(stream.fields, slots, names, strict=True):
        text = column(slot)
        is_placeholder = stream.is_placeholder(field, text)
        real = fill(_REAL, text=text, is_placeholder=is_placeholder)
        carried.append(warehouse.carry(real, group, fill(_PLACE)))
        values.append(fill(_CARRIED, carried=name, text=text, is_placeholder=is_placeholder))
    return fill(
        _FILLED,
        keys=keys,
        slots=slots,
        cells=values,
        carried=carried,
        carried_names=names,
        ordered=ordered,
        families=_families(stream, loader, ordered, journal.cuts.moves),
        same_key=stream.same_key("f", "o"),
    )


def _sameness(stream: Stream) -> list[Node]:
    """What two events of one key, op and position must also share, for one to be a copy of the other."""
    if stream.source.unique_positions:
        return [fill(_READ_TIME)]
    values = stream.warehouse.checksum([(column(slot), Kind.TEXT) for slot in stream.slots])
    return [exp.column("source_time"), *([values] if stream.slots else [])]


def _families(stream: Stream, loader: Loader, ordered: Node, moves: Node) -> Node:
    """The lives that key changes join into one row's, where the new key's insert left a value out."""
    lives = fill(
        _LIVES,
        keys=stream.key_slots,
        statement=stream.source.statement(exp.column("log_position")),
        ordered=ordered,
        moves=moves,
        has_placeholder=stream.has_placeholder("o"),
    )
    lives = loader.work("lives", lives)
    roots = stream.warehouse.roots(fill(_EDGES, lives=lives))
    return fill(_FAMILIES, keys=stream.key_slots, lives=lives, roots=roots)
