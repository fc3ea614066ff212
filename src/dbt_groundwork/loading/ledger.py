"""The ledger: which source rows a table has taken in, an hour of load time at a stretch.

Each run takes a census of its sources first and reads them afterwards, so the ledger never claims
a row that was not read. A stretch whose count or checksum differs from the ledger is read again.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from dbt_groundwork.errors import GroundworkError
from dbt_groundwork.loading.load import Check, Lookup, Run, Step, Work, value
from dbt_groundwork.loading.runner import SHOWN_ROWS
from dbt_groundwork.sql import Column, Kind, Node, Relation, fill, literal, template, union_all
from dbt_groundwork.warehouses import Warehouse
from dbt_groundwork.warehouses.base.core import start_of_hour

FORMAT = 1
ADOPTING = "adopting"
"""The value that is 1 when the ledger does not describe the table, so that everything is read."""

_LISTED = literal(3000)  # with more late stretches than fit in one text, all between them is read too
_UNDATED = literal(-1)  # the stretch of rows with no load time; no real stretch starts there


@dataclass(frozen=True)
class Feed:
    """A relation that a load reads."""

    relation: Relation
    load_time: Column | None
    """None for a small relation that is read whole whenever anything in it changes."""
    identity: Sequence[Column]
    """Cheap columns that tell rows of one load time apart, so that a purge cannot hide a late row."""
    allow_undated: bool = False
    """Whether a NULL load time is ordinary. Such rows are read whenever the feed has changed."""

    def __post_init__(self) -> None:
        if self.load_time and self.load_time.kind not in (Kind.TIMESTAMP, Kind.TIMESTAMPTZ, Kind.DATE):
            raise GroundworkError(
                f"The load time '{self.load_time.name}' of '{self.relation.name}' is {self.load_time.type}. "
                "Cast it to a timestamp."
            )


@dataclass(frozen=True)
class Witness:
    """A table that the load writes. The ledger holds only while the table is as the load left it."""

    table: Relation
    columns: Sequence[Column] = ()
    """Columns that change when a row is replaced. A table that only grows needs none."""


_EMPTY = template("""
    SELECT CAST(0 AS BIGINT) AS format_version, CAST(0 AS BIGINT) AS signature, CAST(0 AS BIGINT) AS feed,
        CAST(0 AS BIGINT) AS stretch, CAST(0 AS BIGINT) AS row_count, CAST(0 AS BIGINT) AS checksum,
        CAST(0 AS BIGINT) AS newest
    LIMIT 0
""")
_WITNESS = template("""
    SELECT :number AS stretch, COUNT(*) AS row_count, COALESCE(:checksum, 0) AS checksum FROM :table
""")
_BASE = template("""
    SELECT MAX(row_count) - :gained FROM :ledger WHERE :adopting = 0 AND feed = 0 AND stretch = :number
""")
_RECKONED = template("SELECT :number, COALESCE(:base + :gained, (SELECT COUNT(*) FROM :table)), 0")
_STATE = template("""
    WITH entries AS (
        SELECT * FROM :ledger WHERE format_version = :format AND signature = :signature
    ), verdict AS (
        SELECT CASE WHEN COUNT(*) = :tables THEN 0 ELSE 1 END AS adopting
        FROM (
            /* not a join, which PostgreSQL may run by counting every table again for each entry */
            SELECT stretch, row_count, checksum FROM :witnesses AS w
            INTERSECT SELECT stretch, row_count, checksum FROM entries WHERE feed = 0
        ) AS unchanged
    )
    SELECT MAX(v.adopting), :marks
    FROM verdict AS v
    CROSS JOIN (
        /* ghost rows and future-dated ones must not carry the mark past the present */
        SELECT feed, newest FROM entries WHERE newest < :now + 86400000000
        UNION ALL SELECT 0, 0
    ) AS e
""")
_MARK = template("COALESCE(MAX(CASE WHEN v.adopting = 0 AND e.feed = :feed THEN e.newest END), 0)")
_CENSUS_COLUMNS = ("stretch", "is_new", "row_count", "checksum", "oldest", "newest")
_CENSUS = template("""
    SELECT COALESCE(:stretch, :undated) AS stretch, is_new, row_count, checksum, oldest, newest
    FROM (
        SELECT is_new, COUNT(*) AS row_count, CAST(SUM(checksum) AS BIGINT) AS checksum,
            :oldest AS oldest, :newest AS newest
        FROM (
            SELECT :hour AS in_hour, CASE WHEN :load_time > :mark THEN 1 ELSE 0 END AS is_new,
                :load_time AS moment, :checksum AS checksum
            FROM :relation
        ) AS r
        GROUP BY in_hour, is_new
    ) AS hours
""")
_OLDEST, _NEWEST, _FIRST_MICRO = map(template, ("MIN(r.moment)", "MAX(r.moment)", "hours.oldest"))
_WHOLE = template("""
    SELECT :undated AS stretch, 0 AS is_new, COUNT(*) AS row_count,
        CAST(COALESCE(SUM(:checksum), 0) AS BIGINT) AS checksum,
        CAST(NULL AS BIGINT) AS oldest, CAST(NULL AS BIGINT) AS newest
    FROM :relation
""")
_COMPARE = template("""
    WITH counted AS (
        SELECT stretch, SUM(row_count) AS row_count, SUM(checksum) AS checksum,
            SUM(row_count * (1 - is_new)) AS old_count, SUM(checksum * (1 - is_new)) AS old_checksum,
            MIN(oldest) AS oldest, MAX(newest) AS newest
        FROM :census GROUP BY stretch
    ), changed AS (
        /* a stretch is late if it changed at or below the mark; above it, everything is read anyway */
        SELECT c.*, :adopting = 0 AND c.stretch <> :undated AND c.old_count > 0
            AND (l.stretch IS NULL OR l.row_count <> c.old_count OR l.checksum <> c.old_checksum) AS is_late
        FROM counted AS c
        LEFT JOIN :ledger AS l ON :adopting = 0 AND l.feed = :feed AND l.stretch = c.stretch
        WHERE l.stretch IS NULL OR l.row_count <> c.row_count OR l.checksum <> c.checksum
    )
    SELECT COUNT(*), COUNT(CASE WHEN stretch = :undated THEN 1 END), COUNT(CASE WHEN is_late THEN 1 END),
        COALESCE(MIN(CASE WHEN is_late THEN oldest END), :mark),
        COALESCE(MAX(CASE WHEN is_late THEN newest END), :mark),
        GROUP_CONCAT(CASE WHEN is_late AND place <= :listed THEN CAST(stretch AS TEXT) END, ',')
    FROM (
        SELECT c.*, ROW_NUMBER() OVER (PARTITION BY is_late ORDER BY stretch) AS place FROM changed AS c
    ) AS placed
""")
_COMPARED = ("changed", "undated", "late", "low", "high", "stretches")
_COUNT_UNDATED = template("SELECT COUNT(*) FROM :census WHERE stretch = :undated")
_UNDATED_ROWS = template("SELECT :columns FROM :relation WHERE :load_time IS NULL LIMIT :limit")
_FRESH = template("""
    :load_time >= :low AND (
        :load_time > :mark
        OR (:late > 0 AND :load_time <= :high
            AND (:late > :listed OR :stretch IN (:stretches)))
    )
""")
_OVERTAKEN = template(":adopting = 0 AND :moment < :mark")
_OR_UNDATED = template(":load_time IS NULL OR :fresh")
_IF_CHANGED = template(":adopting = 1 OR (:changed > 0 AND :fresh)")
_WITNESS_ENTRY = template("SELECT :format, :signature, 0, :number, :rows, :checksum, CAST(NULL AS BIGINT)")
_FEED_ENTRIES = template("""
    SELECT :format, :signature, :feed, stretch, CAST(SUM(row_count) AS BIGINT), CAST(SUM(checksum) AS BIGINT),
        MAX(newest)
    FROM :census GROUP BY stretch
""")
_SUM = template("SUM(:value)")
_NOW = template("CURRENT_TIMESTAMP")


def undated_rows(warehouse: Warehouse, feed: Feed, when: tuple[str, ...] = ()) -> list[Step]:
    """The check that stops a load whose feed has rows without a load time."""
    if feed.load_time is None or feed.allow_undated:
        return []
    shown = [*feed.identity, feed.load_time]
    query = fill(
        _UNDATED_ROWS,
        columns=[column.id for column in shown],
        relation=feed.relation.node,
        load_time=feed.load_time.id,
        limit=literal(SHOWN_ROWS + 1),
    )
    problem = (
        f"'{feed.relation.name}' has rows whose load time '{feed.load_time.name}' is NULL "
        f"({', '.join(column.name for column in shown)}):"
    )
    return [Check(warehouse.render(query), problem, "Give them a load time, and run again.", when=when)]


class Ledger:
    """The steps that read and write one model's ledger. Feeds are numbered from 1; 0 marks a witness."""

    def __init__(
        self, warehouse: Warehouse, table: Relation, signature: int, censuses: Sequence[tuple[Feed, Relation]]
    ) -> None:
        self._warehouse = warehouse
        self._table = table
        self._header = {"format": literal(FORMAT), "signature": literal(signature)}
        self._feeds = dict(enumerate(censuses, 1))

    @property
    def changes(self) -> tuple[str, ...]:
        """Values of which one is not zero when there is anything to do."""
        return (ADOPTING, *(f"changed_{number}" for number in self._feeds))

    def fresh(self, number: int, table: str | None) -> Node:
        """True for each row of a feed that may not have been loaded yet."""
        feed, _ = self._feeds[number]
        fresh = literal(True)
        if feed.load_time is not None:
            load_time, kind = self._load_time(feed.load_time, table)
            bounds = {
                bound: self._warehouse.from_micros(value(f"{bound}_{number}"), kind)
                for bound in ("low", "mark")
            }
            bounds["high"] = self._warehouse.end_of_micro(value(f"high_{number}"), kind)
            fresh = fill(
                _FRESH,
                load_time=load_time,
                stretch=start_of_hour(self._warehouse.to_micros(load_time, kind)),
                listed=_LISTED,
                late=value(f"late_{number}"),
                stretches=value(f"stretches_{number}"),
                **bounds,
            )
            if feed.allow_undated:
                fresh = fill(_OR_UNDATED, load_time=load_time, fresh=fresh)
        return fill(_IF_CHANGED, adopting=value(ADOPTING), changed=value(f"changed_{number}"), fresh=fresh)

    def overtaken(self, number: int, moment: Node) -> Node:
        """True for a load time below the newest that an earlier run took from the feed."""
        column = self._feeds[number][0].load_time
        assert column is not None
        mark = self._warehouse.from_micros(value(f"mark_{number}"), self._load_time(column)[1])
        return fill(_OVERTAKEN, adopting=value(ADOPTING), moment=moment, mark=mark)

    def start(self) -> list[Step]:
        """Before a first build, which reads everything."""
        steps = self._create()
        for number, (feed, census) in self._feeds.items():
            steps.append(self._census(feed, census, literal(0)))
            if check := undated_rows(self._warehouse, feed, when=(f"undated_{number}",)):
                count = fill(_COUNT_UNDATED, census=census.node, undated=_UNDATED)
                steps += [self._lookup(count, f"undated_{number}"), *check]
        return steps

    def resume(self, witnesses: Sequence[Witness]) -> list[Step]:
        """Before a later run: find what has changed since the ledger was written."""
        state = fill(
            _STATE,
            ledger=self._table.node,
            tables=literal(len(witnesses)),
            witnesses=union_all(self._witness(number, witness) for number, witness in enumerate(witnesses)),
            marks=[fill(_MARK, feed=literal(number)) for number in self._feeds],
            now=self._warehouse.to_micros(fill(_NOW), Kind.TIMESTAMPTZ),
            **self._header,
        )
        steps = [
            *self._create(),
            self._lookup(state, ADOPTING, *(f"mark_{number}" for number in self._feeds)),
        ]
        for number, (feed, census) in self._feeds.items():
            mark = value(f"mark_{number}")
            compare = fill(
                _COMPARE,
                census=census.node,
                ledger=self._table.node,
                feed=literal(number),
                adopting=value(ADOPTING),
                mark=mark,
                listed=_LISTED,
                undated=_UNDATED,
            )
            steps += [
                self._census(feed, census, mark),
                self._lookup(compare, *(f"{name}_{number}" for name in _COMPARED)),
                *undated_rows(self._warehouse, feed, when=(f"undated_{number}",)),
            ]
        for number, witness in enumerate(witnesses):
            if gained := self._gained(witness):
                common = {"ledger": self._table.node, "adopting": value(ADOPTING)}
                base = fill(_BASE, number=literal(number), gained=gained, **common)
                steps.append(self._lookup(base, f"base_{number}", when=self.changes))
        return steps

    def record(self, witnesses: Sequence[Witness], when: tuple[str, ...]) -> list[Step]:
        """After the rows are stored. It comes last, so a run that dies before it is simply repeated.

        A first build has no `when`.
        """
        steps: list[Step] = []
        entries = []
        for number, witness in enumerate(witnesses):
            names = (f"witness_{number}", f"rows_{number}", f"checksum_{number}")
            query = self._witness(number, witness)
            if gained := self._gained(witness):
                base = value(f"base_{number}") if when else literal(0)
                table = witness.table.node
                query = fill(_RECKONED, number=literal(number), base=base, gained=gained, table=table)
            steps.append(self._lookup(query, *names, when=when))
            found = dict(zip(("number", "rows", "checksum"), map(value, names), strict=True))
            entries.append(fill(_WITNESS_ENTRY, **found, **self._header))
        for number, (_, census) in self._feeds.items():
            entries.append(fill(_FEED_ENTRIES, feed=literal(number), census=census.node, **self._header))
        statements = self._warehouse.overwrite(self._table, self._warehouse.render(union_all(entries)))
        return [*steps, *(Run(statement, when=when) for statement in statements)]

    def _create(self) -> list[Step]:
        empty = self._warehouse.render(fill(_EMPTY))
        return [Run(statement) for statement in self._warehouse.create_if_absent(self._table, empty)]

    def _lookup(self, query: Node, *names: str, when: tuple[str, ...] = ()) -> Step:
        return Lookup(self._warehouse.render(query), names, when=when)

    def _checksum(self, columns: Sequence[Column]) -> Node:
        return self._warehouse.checksum([(column.of(), column.kind) for column in columns])

    def _witness(self, number: int, witness: Witness) -> Node:
        checksum = fill(_SUM, value=self._checksum(witness.columns)) if witness.columns else literal(0)
        return fill(_WITNESS, number=literal(number), checksum=checksum, table=witness.table.node)

    def _gained(self, witness: Witness) -> Node | None:
        """It saves counting the table again. Were it wrong, the next run would only read everything."""
        return None if witness.columns else self._warehouse.rows_gained(witness.table)

    def _load_time(self, column: Column, table: str | None = None) -> tuple[Node, Kind]:
        if column.kind is Kind.DATE:
            return self._warehouse.cast(
                column.of(table), self._warehouse.type_name("TIMESTAMP")
            ), Kind.TIMESTAMP
        return column.of(table), column.kind

    def _census(self, feed: Feed, census: Relation, mark: Node) -> Step:
        warehouse, common = self._warehouse, {"relation": feed.relation.node, "undated": _UNDATED}
        if feed.load_time is None:
            query = fill(_WHOLE, checksum=self._checksum(feed.identity), **common)
        else:
            load_time, kind = self._load_time(feed.load_time)
            query = fill(
                _CENSUS,
                stretch=start_of_hour(fill(_FIRST_MICRO)),
                oldest=warehouse.to_micros(fill(_OLDEST), kind),
                newest=warehouse.to_micros(fill(_NEWEST), kind),
                hour=warehouse.hour_of(load_time, kind),
                load_time=load_time,
                mark=warehouse.end_of_micro(mark, kind),
                checksum=self._checksum([*feed.identity, feed.load_time]),
                **common,
            )
        return Work(warehouse.render(query), census, _CENSUS_COLUMNS)
