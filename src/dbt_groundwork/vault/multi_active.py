"""Multi-active satellites, whose unit is a group: all rows of one key and load time.

Groups that changed nothing are remembered beside the table. With that, the table tells what every group
held, so one that is read again after a purge cannot look smaller, and a follower needs no source.
"""

from dbt_groundwork.loading import Load, Model
from dbt_groundwork.sql import Node, fill, literal, template
from dbt_groundwork.vault.lists import unique
from dbt_groundwork.vault.satellites import protect, shape_of
from dbt_groundwork.vault.sources import Source
from dbt_groundwork.vault.specs import MaSat
from dbt_groundwork.vault.table import Table
from dbt_groundwork.vault.ties import CLASHES, check_ties, refuse_clashes

_RANKED = template("""
    SELECT r.*, ROW_NUMBER() OVER (PARTITION BY :place ORDER BY :last DESC, :rsrc) AS gw_rank,
        COUNT(*) OVER (PARTITION BY :place) AS gw_copies
    FROM :rows AS r
""")
_REPEATED = template("SELECT * FROM :staged AS r WHERE gw_copies > 1")
_ONE_EACH = template("SELECT :columns FROM :staged AS r WHERE gw_rank = 1")
_SIGHTINGS = template("SELECT :key, :ldts, MIN(:rsrc) AS :rsrc FROM :rows AS r GROUP BY :key, :ldts")
_KNOWN = template(
    "SELECT :columns FROM :stored AS t WHERE :visible AND :key IN (SELECT a.:key FROM :arrivals AS a)"
)
_TIMES = template("""
    /* each group that an earlier run took in, with the stored group that holds its rows */
    SELECT :key, :ldts, :rsrc, gw_stored,
        MAX(CASE WHEN gw_stored = 1 THEN :ldts END)
            OVER (PARTITION BY :key ORDER BY :ldts ROWS UNBOUNDED PRECEDING) AS gw_basis
    FROM (
        SELECT :key, :ldts, MIN(:rsrc) AS :rsrc, MAX(gw_stored) AS gw_stored FROM (
            SELECT :key, :ldts, :rsrc, 1 AS gw_stored FROM :known AS k
            UNION ALL
            SELECT :key, :ldts, :rsrc, 0 AS gw_stored FROM :seen AS m
            WHERE :ldts >= (SELECT MIN(a.:ldts) FROM :arrivals AS a) AND :key IN (SELECT a.:key
            FROM :arrivals AS a)
        ) AS sightings
        GROUP BY :key, :ldts
    ) AS times
""")
_HELD = template("""
    SELECT :columns, g.gw_stored FROM :times AS g JOIN :known AS t ON t.:key = g.:key AND t.:ldts = g.gw_basis
""")
_ALL_NEW = template("SELECT a.*, 1 AS gw_arrived, 0 AS gw_stored, 1 AS gw_rank FROM :arrivals AS a")
_MERGED = template("""
    WITH grown AS (
        SELECT DISTINCT a.:key, a.:ldts FROM :arrivals AS a LEFT JOIN :held AS t ON :same_row
        WHERE t.:ldts IS NULL OR :is_revised
    ), content AS (
        SELECT :arrived, 1 AS gw_arrived, 0 AS gw_stored FROM :arrivals AS a
        JOIN grown AS g ON g.:key = a.:key AND g.:ldts = a.:ldts
        UNION ALL
        SELECT :columns, 0 AS gw_arrived, t.gw_stored FROM :held AS t
    )
    SELECT c.*, ROW_NUMBER() OVER (PARTITION BY :place ORDER BY gw_arrived DESC) AS gw_rank FROM content AS c
""")
_CHANGED = template("""
    WITH parts AS (
        SELECT :key, :ldts, :hashdiff AS gw_hashdiff, gw_arrived, MAX(gw_stored) AS gw_stored,
            SUM(CASE WHEN gw_rank = 1 THEN 1 ELSE 0 END) AS gw_size
        FROM :merged AS m GROUP BY :key, :ldts, :hashdiff, gw_arrived
    ), sized AS (
        /* a group takes the hashdiff of its rows that arrived last */
        SELECT :key, :ldts, gw_hashdiff, gw_arrived,
            ROW_NUMBER() OVER (PARTITION BY :by_key, :ldts ORDER BY gw_arrived DESC, gw_hashdiff) AS gw_part,
            MAX(gw_stored) OVER (PARTITION BY :by_key, :ldts) AS gw_stored,
            SUM(gw_size) OVER (PARTITION BY :by_key, :ldts) AS gw_size
        FROM parts
    ), compared AS (
        SELECT z.*,
            LAG(gw_hashdiff) OVER (PARTITION BY :by_key ORDER BY :ldts) AS gw_hashdiff_before,
            LAG(gw_size) OVER (PARTITION BY :by_key ORDER BY :ldts) AS gw_size_before
        FROM sized AS z WHERE gw_part = 1
    )
    SELECT :key, :ldts, gw_hashdiff FROM compared WHERE CASE
        /* a stored group that has grown is replaced whole */
        WHEN gw_stored = 1 THEN gw_arrived = 1
        ELSE gw_hashdiff IS DISTINCT FROM gw_hashdiff_before OR gw_size IS DISTINCT FROM gw_size_before
    END
""")
_NEWS = template("""
    SELECT :outputs FROM :merged AS t JOIN :changed AS g ON g.:key = t.:key AND g.:ldts = t.:ldts
    WHERE t.gw_rank = 1
""")
_GROUP_HASHDIFF = template("g.gw_hashdiff")
_BOTH = template(":one AND :other")


def load_multi_active(model: Model, source: Source, spec: MaSat) -> Load:
    return MultiActive(model, source, spec).load()


class MultiActive:
    def __init__(self, model: Model, source: Source, spec: MaSat) -> None:
        groups = ([*spec.src_ma_key, *spec.src_payload], spec.additional_columns)
        self._source = source
        self._shape = shape = shape_of(model, source, [spec.parent_hashkey], spec.src_hashdiff, *groups)
        assert shape.hashdiff is not None
        (self._key,), self._ldts, self._hashdiff = shape.keys, shape.ldts, shape.hashdiff
        self._attributes = [source.columns[name] for name in spec.src_ma_key]
        self._payload = [column for column in shape.payload if column not in self._attributes]
        self._place = unique([self._key, self._ldts, *self._attributes])
        self._feed = source.feed([self._key, *self._attributes])
        self._table = Table(model, shape.columns, [self._feed], (source.name, self._key.name.lower()))
        self._loader, self._lists = self._table.loader, self._table.lists
        self._ids = {"key": self._key.id, "ldts": self._ldts.id}
        self._partition = [
            *self._lists.bytewise([self._key]),
            *(self._lists.comparable(column) for column in self._place[1:]),
        ]

    def load(self) -> Load:
        table, source, shape, ids = self._table, self._source, self._shape, self._ids
        protect(table, source, shape, hashed=True, group=[self._key, *self._attributes])
        group = [self._key, self._ldts]
        seen = table.memory("groups", source.select([(it, it) for it in (*group, source.rsrc)]))
        arrivals = self._arrivals()
        merged = (
            self._merged(arrivals, seen) if table.model.incremental else fill(_ALL_NEW, arrivals=arrivals)
        )
        by_key = self._lists.bytewise([self._key])
        changed = fill(_CHANGED, merged=merged, hashdiff=self._hashdiff.id, by_key=by_key, **ids)
        outputs = [(fill(_GROUP_HASHDIFF) if it == self._hashdiff else it, it) for it in shape.columns]
        news = fill(
            _NEWS,
            outputs=self._lists.select(outputs, "t"),
            merged=merged,
            changed=self._loader.work("changed", changed),
            **ids,
        )
        table.remember(seen, fill(_SIGHTINGS, rsrc=source.rsrc.id, rows=arrivals, **ids), group)
        return table.finish(news, replace_on=group)

    def _arrivals(self) -> Node:
        """The fresh rows, one for each place."""
        source, shape = self._source, self._shape
        sequence = [source.sequence] if source.sequence else []
        pairs = [*shape.pairs, *((it, it) for it in sequence if it not in shape.columns)]
        ranked = fill(
            _RANKED,
            place=self._partition,
            last=(source.sequence or self._ldts).id,
            rsrc=source.rsrc.id,
            rows=source.select(pairs, self._loader.fresh(self._feed, "s")),
        )
        staged = self._loader.work("staged", ranked)
        repeated = fill(_REPEATED, staged=staged)
        check_ties(self._table, source.name, repeated, [*self._place, *sequence], self._payload)
        return fill(_ONE_EACH, columns=self._lists.names(shape.columns), staged=staged)

    def _held(self, arrivals: Node, seen: Node) -> Node:
        """The rows of each group that an earlier run took in, among which the arrivals have to be placed."""
        table, lists, columns, rsrc = self._table, self._lists, self._shape.columns, self._source.rsrc
        known = fill(
            _KNOWN,
            columns=lists.names(columns),
            stored=table.stored,
            visible=table.visible("filter_latest_entries_in_sat", self._ldts, arrivals),
            key=self._key.id,
            arrivals=arrivals,
        )
        known = self._loader.work("known", known)
        times = fill(_TIMES, rsrc=rsrc.id, known=known, seen=seen, arrivals=arrivals, **self._ids)
        as_seen = [(lists.ref(it, "g") if it in (self._ldts, rsrc) else it, it) for it in columns]
        held = fill(_HELD, columns=lists.select(as_seen, "t"), times=times, known=known, **self._ids)
        return self._loader.work("held", held)

    def _merged(self, arrivals: Node, seen: Node) -> Node:
        """The held groups, and the arrivals that add to them. In each place, an arrival ranks first."""
        lists, source, held = self._lists, self._source, self._held(arrivals, seen)
        same_row = fill(
            _BOTH,
            one=lists.equal([self._key, self._ldts], "a", "t"),
            other=lists.equal(self._attributes, "a", "t", nullable=True),
        )
        # The hashdiff decides what counts as a change; the payload, that the change is in this row.
        differ = fill(
            _BOTH,
            one=lists.differ([self._hashdiff], "a", "t"),
            other=lists.differ(self._payload, "a", "t", known_only=not source.sequence),
        )
        if not source.sequence:
            clashes = fill(
                CLASHES,
                shown=lists.names(self._place, "a"),
                arrivals=arrivals,
                stored=held,
                same=same_row,
                adopting=self._loader.adopting,
                differ=differ,
            )
            refuse_clashes(self._table, source.name, clashes, self._place)
        merged = fill(
            _MERGED,
            arrivals=arrivals,
            held=held,
            same_row=same_row,
            is_revised=differ if source.sequence else literal(False),
            arrived=lists.names(self._shape.columns, "a"),
            columns=lists.names(self._shape.columns, "t"),
            place=self._partition,
            **self._ids,
        )
        return self._loader.work("merged", merged)
