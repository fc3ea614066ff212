"""The earliest row of each key over several sources, hashing as few rows as it can."""

from collections.abc import Sequence
from dataclasses import dataclass

from dbt_groundwork.loading import Feed
from dbt_groundwork.sql import Column, Kind, Node, all_of, fill, literal, template, union_all
from dbt_groundwork.vault.hashes import Input
from dbt_groundwork.vault.sources import EXACT_KINDS, Part, Source, inputs_of
from dbt_groundwork.vault.table import Table

_EARLIEST = template("""
    SELECT :columns FROM (
        SELECT p.*, ROW_NUMBER() OVER (PARTITION BY :keys ORDER BY :order) AS gw_rank FROM :pool AS p
    ) AS ranked
    WHERE gw_rank = 1
""")
_REDUCED = template("SELECT :columns, MIN(:ldts) AS :ldts FROM :rows AS r GROUP BY :columns")
_SELECT = template("SELECT :items FROM :rows AS r")
_LOOKS_LIKE_GHOST = template("s.:rsrc IN (:sources) AND s.:ldts IN (:ends)")
_NOT_GHOST = template("s.:rsrc IS NULL OR NOT :looks_like_ghost")
_GHOST_NUMBER = template("CASE s.:key WHEN :zero THEN 1 WHEN :full THEN 2 ELSE 0 END")
_UNLESS_GHOST = template("CASE WHEN :ghost = 0 THEN :value END")
_HASH = template("CASE gw_ghost WHEN 0 THEN :hash WHEN 1 THEN :zero ELSE :full END")
_IS_ERROR = template("gw_ghost = 2")
_GROUPABLE = (*EXACT_KINDS, Kind.TEXT)


@dataclass(frozen=True)
class Contribution:
    """What one source gives a table."""

    source: Source
    feed: Feed
    columns: Sequence[Column]
    """The source's column for each of the table's."""


class Pool:
    """The table's first `hashes` columns are hash keys. `keys` tell its rows apart."""

    def __init__(
        self, table: Table, keys: Sequence[Column], ldts: Column, hashes: int, *, reduce: bool
    ) -> None:
        """`reduce` says that most source rows repeat another in all but load time, as for a hub."""
        self._table, self._lists = table, table.lists
        self._keys, self._ldts, self._reduce = keys, ldts, reduce
        self._hashes, self._plain = table.columns[:hashes], table.columns[hashes:]
        self._ghost, self._place = table.flag("ghost"), table.flag("source")

    def earliest(self, contributions: Sequence[Contribution], conditions: Sequence[Node]) -> Node:
        lineages = [self._lineage(one) for one in contributions]
        sequence = contributions[0].source.sequence if len(contributions) == 1 else None
        carried = [sequence] if sequence and sequence not in self._plain else []
        parts = list(enumerate(zip(contributions, lineages, conditions, strict=True)))
        order = [self._ldts, *[self._place] * (len(parts) > 1), *([sequence] if sequence else [])]
        raw = self._shared(lineages)
        exact = raw and all(isinstance(part, Column) and part.kind in EXACT_KINDS for part in raw[0])
        if raw and (exact or (self._reduce and len(parts) > 1)):
            # Equal inputs are equal keys, so each is hashed once, after its row is picked.
            pool = union_all(
                self._raw(at, one, raw, lineage or [], it, carried) for at, (one, lineage, it) in parts
            )
            keys = [*self._lists.bytewise(_columns(raw[:1])), fill(_IS_ERROR)]
            if exact:
                return self._pick(pool, keys, order, self._hashed(raw, self._plain))
            # Texts that differ may still be one key.
            pool = self._pick(pool, keys, order, self._hashed(raw, [*self._plain, self._place]))
        else:
            pool = union_all(self._rows(at, one, lineage, it, carried) for at, (one, lineage, it) in parts)
        pool = self._table.hashed_once(pool)
        return self._pick(
            pool, self._lists.bytewise(self._keys), order, self._lists.names(self._table.columns)
        )

    def _pick(
        self, pool: Node, keys: Sequence[Node], order: Sequence[Column], columns: Sequence[Node]
    ) -> Node:
        # The other columns settle what is still tied, so that a rebuild picks the same row.
        rest = [self._lists.comparable(column) for column in self._plain[:20] if column not in order]
        return fill(
            _EARLIEST, columns=columns, keys=keys, order=[*(it.of() for it in order), *rest], pool=pool
        )

    def _lineage(self, one: Contribution) -> list[list[Part]] | None:
        found = [one.source.looked_through(column) for column in one.columns[: len(self._hashes)]]
        return [parts for parts in found if parts] if found and all(found) else None

    def _slots(self, lineage: Sequence[Sequence[Part]]) -> list[list[Part]]:
        """Columns of ours for the inputs. An input that comes twice shares one."""
        slots: dict[Column, Column] = {}
        for column in _columns(lineage):
            kind = column.kind if column.kind in _GROUPABLE else Kind.TEXT
            slots[column] = Column(self._table.flag(f"input_{len(slots)}").name, "", kind)
        return [[slots[part] if isinstance(part, Column) else part for part in parts] for parts in lineage]

    def _shared(self, lineages: Sequence[list[list[Part]] | None]) -> list[list[Part]] | None:
        shapes = [self._slots(lineage) if lineage else None for lineage in lineages]
        return shapes[0] if all(shape == shapes[0] for shape in shapes) else None

    def _rows(
        self,
        number: int,
        one: Contribution,
        lineage: list[list[Part]] | None,
        condition: Node,
        carried: Sequence[Column],
    ) -> Node:
        if lineage is None or not self._reduce:
            pairs: list[tuple[Node | Column, Column]] = [
                *zip(one.columns, self._table.columns, strict=True),
                *((it, it) for it in carried),
            ]
            return one.source.select([*pairs, (literal(number), self._place)], condition)
        slots = self._slots(lineage)
        rows = self._raw(number, one, slots, lineage, condition, carried)
        return fill(_SELECT, items=self._hashed(slots, [*self._plain, *carried, self._place]), rows=rows)

    def _hashed(self, slots: Sequence[Sequence[Part]], plain: Sequence[Column]) -> list[Node]:
        hasher = self._table.hasher
        ghosts = {"zero": hasher.ghost("0"), "full": hasher.ghost("f")}
        hashes = [fill(_HASH, hash=hasher.hash(inputs_of(self._lists, parts)), **ghosts) for parts in slots]
        return self._lists.select([*zip(hashes, self._hashes, strict=True), *((it, it) for it in plain)])

    def _raw(
        self,
        number: int,
        one: Contribution,
        slots: Sequence[Sequence[Part]],
        lineage: Sequence[Sequence[Part]],
        condition: Node,
        carried: Sequence[Column],
    ) -> Node:
        """The source's rows with inputs in place of hashes. A ghost row has a number and no inputs."""
        table, source, held = self._table, one.source, _columns(slots)
        inputs = [self._input(column)[0] for column in _columns(lineage)]
        pairs = [
            *zip(one.columns[len(self._hashes) :], self._plain, strict=True),
            *((it, it) for it in carried),
        ]
        real = [condition]
        if source.note["ghosts"]:
            looks_like_ghost = fill(
                _LOOKS_LIKE_GHOST,
                rsrc=source.rsrc.id,
                ldts=source.ldts.id,
                sources=table.settings.ghost_sources(),
                ends=table.settings.ends_of_time(source.ldts.type),
            )
            real.append(fill(_NOT_GHOST, rsrc=source.rsrc.id, looks_like_ghost=looks_like_ghost))
        rows = source.select([*zip(inputs, held, strict=True), *pairs], all_of(real))
        others = [*held, *(it for it in (*self._plain, *carried) if it != self._ldts)]
        if self._reduce and not carried:
            rows = fill(_REDUCED, columns=self._lists.names(others), ldts=self._ldts.id, rows=rows)
        place = (literal(number), self._place)
        kept = [(it, it) for it in (*held, *self._plain, *carried)]
        rows = fill(_SELECT, items=self._lists.select([*kept, (literal(0), self._ghost), place]), rows=rows)
        if not source.note["ghosts"]:
            return rows
        zero, full = table.hasher.ghost("0"), table.hasher.ghost("f")
        ghost = fill(_GHOST_NUMBER, key=one.columns[0].id, zero=zero, full=full)
        blanked = [fill(_UNLESS_GHOST, ghost=ghost, value=value) for value in inputs]
        items: list[tuple[Node | Column, Column]]
        items = [*zip(blanked, held, strict=True), *pairs, (ghost, self._ghost), place]
        return union_all([rows, source.select(items, all_of([condition, looks_like_ghost]))])

    def _input(self, column: Column) -> Input:
        """Values such as 1.0 and 1.00 are equal and hash differently, so those are grouped as text."""
        value = self._lists.ref(column, "s")
        if column.kind in _GROUPABLE and column.type.lower() not in ("character", "bpchar"):
            return value, column.kind
        return self._table.warehouse.as_text(value, column.kind), Kind.TEXT


def _columns(lineage: Sequence[Sequence[Part]]) -> list[Column]:
    return list(dict.fromkeys(part for parts in lineage for part in parts if isinstance(part, Column)))
