"""Satellites: each row that differs from the one before it, whenever either arrived."""

from collections.abc import Sequence
from dataclasses import dataclass

from dbt_groundwork.errors import GroundworkError
from dbt_groundwork.loading import Feed, Load, Mode, Model
from dbt_groundwork.sql import Column, Node, all_of, fill, literal, template, union_all
from dbt_groundwork.sql.templates import Value
from dbt_groundwork.vault.adoption import Adoption
from dbt_groundwork.vault.hashes import Input
from dbt_groundwork.vault.lists import Lists, unique
from dbt_groundwork.vault.sources import EXACT_KINDS, Source
from dbt_groundwork.vault.specs import Renamed
from dbt_groundwork.vault.table import Table
from dbt_groundwork.vault.ties import CLASHES, check_ties, refuse_clashes

_CHANGES = template("""
    SELECT :columns FROM (
        SELECT r.*,
            ROW_NUMBER() OVER (PARTITION BY :keys ORDER BY :order) AS gw_rank,
            LAG(:state) OVER (PARTITION BY :keys ORDER BY :order) AS gw_before
        FROM :rows AS r
    ) AS r
    WHERE :is_new AND (gw_rank = 1 OR :state IS DISTINCT FROM gw_before)
""")
_TIMELINE = template("""
    SELECT :columns, 1 AS gw_new FROM :incoming AS a WHERE NOT EXISTS (SELECT 1 FROM :known AS t WHERE :same)
    UNION ALL
    SELECT :padded, 0 AS gw_new FROM :known AS t
""")
_IS_NEW = template("gw_new = 1")
_SAME_SEQUENCE = template("t.:sequence IS NULL OR t.:sequence = a.:sequence")
_KNOWN = template("""
    SELECT :columns FROM :stored AS t WHERE :visible AND EXISTS (SELECT 1 FROM :arrivals AS a WHERE :same)
""")
_NEAR = template("""
    /* from the last stored row before a key's first arrival, so that a long history is not sorted */
    SELECT t.* FROM :known AS t JOIN (
        SELECT :keys, COALESCE(MAX(CASE WHEN t.:ldts < a.:ldts THEN t.:ldts END), MIN(t.:ldts)) AS :ldts
        FROM :known AS t
        JOIN (SELECT :bare_keys, MIN(:ldts) AS :ldts FROM :arrivals GROUP BY :bare_keys) AS a ON :same
        GROUP BY :keys
    ) AS a ON :same AND t.:ldts >= a.:ldts
""")
_OF_LATE_KEYS = template("SELECT * FROM :known AS t WHERE EXISTS (SELECT 1 FROM :late AS l WHERE :same)")
_LATE = template("SELECT :keys, MIN(:ldts) AS :ldts FROM :changes AS c WHERE :overtaken GROUP BY :keys")
_FOLLOWS_LATE = template("""
    :late_keys > 0 AND s.:ldts >= (SELECT MIN(m.:ldts) FROM :late AS m)
    AND EXISTS (SELECT 1 FROM :late AS l WHERE :same AND s.:ldts >= l.:ldts)
""")
_ON_TIME = template("""
    SELECT :columns FROM :changes AS c
    WHERE NOT EXISTS (SELECT 1 FROM :late AS l WHERE :same AND c.:ldts >= l.:ldts)
""")
_FINGERPRINTS = template("SELECT :fingerprint AS fingerprint FROM :source AS s WHERE :condition")
_REPEATS = template("SELECT fingerprint FROM :rows AS f GROUP BY fingerprint HAVING COUNT(*) > 1")
_AMONG = template("EXISTS (SELECT 1 FROM :repeats AS x WHERE x.fingerprint = :fingerprint)")
_ANY = template("EXISTS (SELECT 1 FROM :repeats AS x)")
_NOT = template("NOT :condition")


@dataclass(frozen=True)
class Shape:
    """The columns of a satellite, and where in its source they come from."""

    keys: Sequence[Column]
    hashdiff: Column | None
    ldts: Column
    payload: Sequence[Column]
    pairs: Sequence[tuple[Column, Column]]
    """Each source column with its column in the table, in the table's order."""

    @property
    def columns(self) -> list[Column]:
        return [column for _, column in self.pairs]

    def staged(self, column: Column) -> Column:
        return next(staged for staged, own in self.pairs if own == column)


def shape_of(
    model: Model, source: Source, keys: Sequence[str], hashdiff: Renamed | None, *groups: Sequence[str]
) -> Shape:
    """`groups` are the columns after the load time. The first of them is the payload."""
    own = [source.columns[name] for name in keys]
    pairs = [(key, key) for key in own]
    diff = None
    if hashdiff:
        staged = source.columns[hashdiff.source_column]
        pairs.append((staged, diff := Lists(model.warehouse).new(hashdiff.alias, staged)))
    rest = [source.rsrc, source.ldts, *(source.columns[name] for names in groups for name in names)]
    taken = {column.name for _, column in pairs}
    pairs += [(column, column) for column in unique(rest) if column.name not in taken]
    return Shape(own, diff, source.ldts, [source.columns[name] for name in groups[0]], pairs)


def protect(
    table: Table, source: Source, shape: Shape, *, hashed: bool, group: Sequence[Column] = ()
) -> None:
    """Neither lose history in a full refresh, nor continue it with other hashes."""
    adoption = Adoption(table, shape.ldts)
    held = source.select([(it, it) for it in (*shape.keys, shape.ldts)])
    table.guard_history(held, shape.keys, shape.ldts)
    if hashed:
        adoption.check_found(shape.keys[0], source, shape.keys[0], held)
    if shape.hashdiff and adoption.wanted:
        staged = shape.staged(shape.hashdiff)
        parts = source.parts(staged)
        if not (parts and adoption.check_recomputed(shape.hashdiff, parts, source.form(staged), group)):
            adoption.check_storage(shape.hashdiff)


class Satellite:
    def __init__(
        self, model: Model, source: Source, shape: Shape, *, hashed: bool, feed: Feed | None = None
    ) -> None:
        """`hashed` is false for reference keys, which may be NULL."""
        if not shape.hashdiff and len(shape.payload) > 1:
            raise GroundworkError("A satellite with several payload columns needs src_hashdiff. Name one.")
        self._source, self._shape, self._hashed = source, shape, hashed
        self._feed = feed or source.feed(shape.keys)
        signature = (source.name, [key.name.lower() for key in shape.keys])
        self._table = Table(model, shape.columns, [self._feed], signature)
        self._lists, self._loader = self._table.lists, self._table.loader
        self._state = [shape.hashdiff] if shape.hashdiff else list(shape.payload)
        self._moment = [shape.ldts, *([source.sequence] if source.sequence else [])]
        self._place = [*shape.keys, *self._moment]

    def load(self) -> Load:
        protect(self._table, self._source, self._shape, hashed=self._hashed)
        return self._table.finish(self._later() if self._table.model.incremental else self._first())

    def _staged(self, condition: Node | None = None) -> Node:
        return self._source.select(self._shape.pairs, condition)

    def _same_key(self, left: str, right: str) -> Node:
        return self._lists.equal(self._shape.keys, left, right, nullable=not self._hashed)

    def _check_ties(self, rows: Node, when: str = "") -> None:
        check_ties(self._table, self._source.name, rows, self._place, self._state, when)

    def _changes(self, rows: Node, is_new: Node, state: Sequence[Column]) -> Node:
        return fill(
            _CHANGES,
            columns=self._lists.names(self._shape.columns),
            keys=self._lists.bytewise(self._shape.keys),
            order=[column.of() for column in (*self._moment, self._source.rsrc)],
            state=self._lists.comparable(state[0]) if state else literal(0),
            is_new=is_new,
            rows=rows,
        )

    # A first build goes straight into its table.

    def _first(self) -> Node:
        state = self._state or [self._shape.ldts]  # with no payload, every delivery is kept
        if self._table.model.mode is Mode.QUERY:
            return self._changes(self._staged(), literal(True), state)
        exact = self._exact_keys()
        self._source.check_view(self._loader)
        keys = exact or self._lists.inputs(self._shape.keys, "s")
        repeated = literal(True)
        if exact:
            repeats, repeated = self._repeats("repeated", keys, literal(True))
            if not self._table.warehouse.defers_projection:  # it would hash each row for both branches
                repeated = fill(_ANY, repeats=repeats)
        _, tied = self._repeats("tied", [*keys, *self._lists.inputs(self._moment, "s")], repeated)
        self._check_ties(self._staged(tied), when="tied")
        changes = self._changes(self._table.hashed_once(self._staged(repeated)), literal(True), state)
        # A key's only row needs no sorting.
        return union_all([self._staged(fill(_NOT, condition=repeated)), changes]) if exact else changes

    def _exact_keys(self) -> list[Input]:
        """Columns that are equal just when the hash key is, and cost nothing to compute."""
        parts = self._source.looked_through(self._shape.keys[0]) if self._hashed else self._shape.keys
        columns = [part for part in parts or () if isinstance(part, Column)]
        return self._lists.inputs(columns, "s") if all(it.kind in EXACT_KINDS for it in columns) else []

    def _repeats(self, role: str, values: Sequence[Input], condition: Node) -> tuple[Node, Node]:
        """The values that several source rows share, and a condition that holds for those rows."""
        warehouse, source = self._table.warehouse, self._source.relation.node
        fingerprint = warehouse.fingerprint(values)
        rows = fill(_FINGERPRINTS, fingerprint=fingerprint, source=source, condition=condition)
        repeats = self._loader.work(role, fill(_REPEATS, rows=warehouse.ready_to_group(rows)))
        self._loader.count(role, repeats)
        return repeats, fill(_AMONG, repeats=repeats, fingerprint=fingerprint)

    # A later run weaves the new rows into the stored ones.

    def _later(self) -> Node:
        table, loader, ldts = self._table, self._loader, self._shape.ldts
        arrivals = loader.work("arrivals", self._staged(loader.fresh(self._feed, "s")))
        self._check_ties(arrivals)
        known = self._known(arrivals)
        self._check_clashes(arrivals, known)
        changes = loader.work("changes", self._woven(arrivals, known))

        # A late change may sit before a row that was dropped as unchanged, and that now has to come back.
        overtaken = all_of([loader.overtaken(self._feed, ldts.of()), table.is_real(ldts)])
        keys = self._lists.names(self._shape.keys)
        late = loader.work("late", fill(_LATE, keys=keys, ldts=ldts.id, changes=changes, overtaken=overtaken))
        common: dict[str, Value] = {"late": late, "ldts": ldts.id}
        follows = fill(
            _FOLLOWS_LATE,
            late_keys=table.loader.count("late_keys", late),
            same=self._same_key("l", "s"),
            **common,
        )
        again = loader.work("again", self._staged(follows))
        self._check_ties(again, when="late_keys")
        columns = self._lists.names(self._shape.columns)
        on_time = fill(_ON_TIME, columns=columns, changes=changes, same=self._same_key("l", "c"), **common)
        known = fill(_OF_LATE_KEYS, known=known, late=late, same=self._same_key("l", "t"))
        return union_all([on_time, self._woven(again, known)])

    def _known(self, arrivals: Node) -> Node:
        """The stored rows among which the arrivals have to be placed."""
        known = fill(
            _KNOWN,
            columns=self._lists.names(unique([*self._place, *self._state]), "t"),
            stored=self._table.stored,
            visible=self._table.visible("filter_latest_entries_in_sat", self._shape.ldts, arrivals),
            arrivals=arrivals,
            same=self._same_key("a", "t"),
        )
        near = fill(
            _NEAR,
            known=self._loader.work("known", known),
            keys=self._lists.names(self._shape.keys, "t"),
            bare_keys=self._lists.names(self._shape.keys),
            ldts=self._shape.ldts.id,
            arrivals=arrivals,
            same=self._same_key("a", "t"),
        )
        return self._loader.work("near", near)

    def _same_place(self) -> Node:
        tests = [self._same_key("a", "t"), self._lists.equal([self._shape.ldts], "a", "t")]
        return all_of([*tests, *(fill(_SAME_SEQUENCE, sequence=it.id) for it in self._moment[1:])])

    def _woven(self, incoming: Node, known: Node) -> Node:
        held = {*self._place, *self._state}
        null = literal(None)
        timeline = fill(
            _TIMELINE,
            columns=self._lists.names(self._shape.columns, "a"),
            padded=self._lists.select([(it if it in held else null, it) for it in self._shape.columns], "t"),
            incoming=incoming,
            known=known,
            same=self._same_place(),
        )
        return self._changes(timeline, fill(_IS_NEW), self._state)

    def _check_clashes(self, arrivals: Node, known: Node) -> None:
        """A tie with a stored row. Its hashdiff alone may differ just because a column was added since."""
        lists = self._lists
        common: dict[str, Value] = {
            "shown": lists.names(self._place, "a"),
            "arrivals": arrivals,
            "same": self._same_place(),
            "adopting": self._loader.adopting,
        }
        differ = lists.differ(self._state, "a", "t")
        self._loader.count("clashes", fill(CLASHES, stored=known, differ=differ, **common))
        differ = all_of([differ, lists.differ(self._shape.payload, "a", "t", known_only=True)])
        clashes = fill(CLASHES, stored=self._table.stored, differ=differ, **common)
        refuse_clashes(self._table, self._source.name, clashes, self._place, when="clashes")


def load_satellite(
    model: Model,
    source: Source,
    keys: Sequence[str],
    hashdiff: Renamed | None,
    payload: Sequence[str],
    extra: Sequence[str],
    *,
    hashed: bool,
) -> Load:
    sequence = [source.sequence.name] if source.sequence else []
    shape = shape_of(model, source, keys, hashdiff, payload, extra, sequence)
    return Satellite(model, source, shape, hashed=hashed).load()
