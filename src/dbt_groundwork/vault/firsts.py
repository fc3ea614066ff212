"""Tables that keep the earliest row of each key: hubs, links and their non-historized kin."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from dbt_groundwork.errors import GroundworkError
from dbt_groundwork.loading import Load, Model
from dbt_groundwork.sql import Column, Node, all_of, any_of, fill, template, union_all
from dbt_groundwork.vault.adoption import Adoption
from dbt_groundwork.vault.hashes import KEY
from dbt_groundwork.vault.lists import Lists
from dbt_groundwork.vault.pool import Contribution, Pool
from dbt_groundwork.vault.sources import Part, Source
from dbt_groundwork.vault.specs import SourceModel
from dbt_groundwork.vault.table import REPLACING, Table
from dbt_groundwork.vault.ties import check_ties

_NEWS = template("""
    /* a late row that is earlier than the stored one takes its place, as it would in a full build */
    SELECT a.*, CASE WHEN t.:ldts IS NULL THEN 0 ELSE 1 END AS gw_replaces
    FROM :arrivals AS a
    LEFT JOIN (SELECT :keys, :ldts FROM :stored WHERE :visible) AS t ON :same
    WHERE t.:ldts IS NULL OR a.:ldts < t.:ldts
""")
_KNOWN = template("NOT :value IS NULL")


@dataclass(frozen=True)
class Firsts:
    kind: str
    hashes: Sequence[str]
    """The table's own hash key and then its foreign ones. A reference hub has none."""
    keys: Sequence[str]
    """Business or reference keys."""
    ldts: str
    rsrc: str
    rest: Sequence[str]
    sources: Sequence[tuple[str, Mapping[str, str]]]
    """Each model, with its names for those of the table's columns that it calls otherwise."""


def renames(source: SourceModel, **settings: Sequence[str]) -> tuple[str, dict[str, str]]:
    """`settings` has the table's own columns for each of the source's settings that applies."""
    found: dict[str, str] = {}
    for setting, own in settings.items():
        given = getattr(source, setting) or own
        given = [given] if isinstance(given, str) else given
        if len(given) != len(own):
            raise GroundworkError(
                f"{setting} of '{source.name}' lists {len(given)} columns, but the table has {len(own)}: "
                f"{', '.join(own)}. They are matched by position."
            )
        found.update(zip(own, given, strict=True))
    return source.name, found


def load_firsts(model: Model, spec: Firsts) -> Load:
    listed = (*spec.hashes, *spec.keys, spec.ldts, spec.rsrc, *spec.rest)
    names = list({name.lower(): name for name in listed}.values())
    key_count = 1 if spec.hashes else len(spec.keys)
    contributions = []
    for name, renamed in spec.sources:
        source = Source(model, name, spec.ldts, spec.rsrc)
        found = [source.columns[renamed.get(name, name)] for name in names]
        contributions.append(Contribution(source, source.feed(found[:key_count]), found))
    columns = list(map(Lists(model.warehouse).new, names, contributions[0].columns, strict=True))
    keys, ldts = columns[:key_count], columns[[name.lower() for name in names].index(spec.ldts.lower())]
    signature = [
        (one.source.name, [it.name.lower() for it in one.columns[:key_count]]) for one in contributions
    ]
    table = Table(model, columns, [one.feed for one in contributions], signature)
    loader = table.loader

    conditions = [loader.fresh(one.feed, "s") for one in contributions]
    if not spec.hashes:
        conditions = [
            all_of([fresh, any_of(fill(_KNOWN, value=key.of("s")) for key in one.columns[:key_count])])
            for one, fresh in zip(contributions, conditions, strict=True)
        ]
    hashes = len({name.lower() for name in spec.hashes})
    pool = Pool(table, keys, ldts, hashes, reduce=spec.kind == "hub" and not spec.rest)
    earliest = pool.earliest(contributions, conditions)
    for one in contributions:
        one.source.check_view(loader)
    _protect(table, spec, contributions, keys, ldts)
    if spec.kind == "nh_sat":
        source = contributions[0].source
        place = [*keys, ldts, *([source.sequence] if source.sequence else [])]
        rows = source.select([(it, it) for it in (*columns, *place[2:])], conditions[0])
        check_ties(table, source.name, rows, place, columns[3:])
    if not model.incremental:
        return table.finish(earliest)

    arrivals = loader.work("arrivals", earliest)
    news = fill(
        _NEWS,
        arrivals=arrivals,
        stored=table.stored,
        keys=table.lists.names(keys),
        ldts=ldts.id,
        visible=table.visible(f"filter_distinct_target_hashkey_in_{spec.kind}", ldts, arrivals),
        same=table.lists.equal(keys, "a", "t", nullable=not spec.hashes),
    )
    news = loader.work("news", news)
    table.delete("replacing", fill(REPLACING, news=news), keys, nullable=not spec.hashes)
    return table.finish(news)


def _protect(
    table: Table, spec: Firsts, contributions: Sequence[Contribution], keys: Sequence[Column], ldts: Column
) -> None:
    def held() -> Node:
        return union_all(
            one.source.select([*zip(one.columns, keys, strict=False), (one.source.ldts, ldts)])
            for one in contributions
        )

    adoption = Adoption(table, ldts)
    if not adoption.wanted:
        table.guard_history(held(), keys, ldts)
    elif spec.hashes:
        first, *others = (_stored_parts(one, table.columns) for one in contributions)
        agreed = first and all(parts == first for parts in others)
        if not (first and agreed and adoption.check_recomputed(keys[0], first, KEY)):
            adoption.check_found(keys[0], contributions[0].source, contributions[0].columns[0], held())


def _stored_parts(one: Contribution, columns: Sequence[Column]) -> list[Part] | None:
    """The inputs of the table's key, as columns of the table."""
    own = dict(zip(one.columns, columns, strict=True))
    parts = one.source.parts(one.columns[0]) or []
    found = [
        part if isinstance(part, str) else own[part] for part in parts if isinstance(part, str) or part in own
    ]
    return found if len(found) == len(parts) else None
