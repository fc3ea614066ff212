"""Satellites that record each sighting of a key, whether or not anything changed."""

from collections.abc import Callable, Sequence

from sqlglot import exp

from dbt_groundwork.loading import Load, Model
from dbt_groundwork.sql import Column, Node, all_of, fill, literal, template, union_all
from dbt_groundwork.vault.adoption import Adoption
from dbt_groundwork.vault.lists import Lists
from dbt_groundwork.vault.settings import Settings
from dbt_groundwork.vault.sources import Source
from dbt_groundwork.vault.specs import ExtendedTrackingSat, RecTrackSat
from dbt_groundwork.vault.table import Table

Sighting = tuple[Source, Column, Sequence[Node | Column]]
"""A source, its key column, and its value for each of the table's columns."""

_DISTINCT = template("""
    SELECT :columns FROM (
        SELECT r.*, ROW_NUMBER() OVER (PARTITION BY :identity ORDER BY :order) AS gw_rank FROM :rows AS r
    ) AS r
    WHERE gw_rank = 1
""")
_UNSEEN = template("""
    SELECT a.* FROM :arrivals AS a WHERE NOT EXISTS (
        SELECT 1 FROM (SELECT * FROM :stored AS t WHERE t.:ldts >= (SELECT MIN(m.:ldts)
        FROM :arrivals AS m)) AS t
        WHERE :same
    )
""")
_REGROUPED = template("""
    SELECT :columns FROM :stored AS t
    WHERE t.:name IN (:grouped) AND EXISTS (SELECT 1 FROM :arrivals AS a WHERE :same AND :differ)
""")
_SAME_OR_RENAMED = template("t.:stg = a.:stg OR NOT t.:stg IN (:names)")
_LIKE = template("s.:rsrc LIKE :pattern")


def load_record_tracking(model: Model, spec: RecTrackSat) -> Load:
    warehouse, lists, settings = model.warehouse, Lists(model.warehouse), Settings(model)
    by_pattern = all(it.rsrc_static for it in spec.source_models)
    rsrc_type, stg = (
        settings.type("rsrc_default_dtype"),
        lists.new(spec.src_stg, settings.type("stg_default_dtype")),
    )
    sightings: list[Sighting] = []
    for it in spec.source_models:
        source = Source(model, it.name, spec.src_ldts, spec.src_rsrc)
        key = source.columns[it.hk_column or spec.tracked_hashkey]
        rsrc = _pattern(source, it.rsrc_static) if by_pattern else source.rsrc.of("s")
        labels = [warehouse.cast(rsrc, rsrc_type), warehouse.cast(literal(it.name.upper()), stg.type)]
        extra = [source.columns[name] for name in spec.additional_columns]
        sightings.append((source, key, [key, source.ldts, *labels, *extra]))
    first, staged_key, _ = sightings[0]
    key, ldts, record_source = (
        lists.new(spec.tracked_hashkey, staged_key),
        first.ldts,
        lists.new(first.rsrc.name, rsrc_type),
    )
    columns = [key, ldts, record_source, stg, *(first.columns[name] for name in spec.additional_columns)]
    names = [literal(it.name.upper()) for it in spec.source_models]
    same = [
        lists.equal([record_source], "a", "t", nullable=True),
        fill(_SAME_OR_RENAMED, stg=stg.id, names=names),
    ]
    return _load(model, sightings, columns, columns[:4], ldts, all_of(same))


def _pattern(source: Source, patterns: Sequence[str]) -> Node:
    """The pattern that stands for a row's record source: the only one, or the first that matches."""
    if len(patterns) == 1:
        return literal(patterns[0])
    choice = exp.Case(default=source.rsrc.of("s"))
    for pattern in map(literal, patterns):
        choice = choice.when(fill(_LIKE, rsrc=source.rsrc.id, pattern=pattern), pattern)
    return choice


def load_extended_tracking(model: Model, spec: ExtendedTrackingSat) -> Load:
    lists = Lists(model.warehouse)
    name = lists.new(spec.name_alias, model.warehouse.type_name("TEXT"))
    sightings: list[Sighting] = []
    for it in spec.satellites:
        source = Source(model, it.source_model, spec.src_ldts, spec.src_rsrc)
        key = source.columns[it.hk_column or spec.tracked_hashkey]
        label = model.warehouse.cast(literal(it.name), name.type)
        sightings.append((source, key, [key, label, source.columns[it.hashdiff], source.ldts, source.rsrc]))
    first, staged_key, _ = sightings[0]
    hashdiff = lists.new(spec.hashdiff_alias, first.columns[spec.satellites[0].hashdiff])
    columns = [lists.new(spec.tracked_hashkey, staged_key), name, hashdiff, first.ldts, first.rsrc]
    same = lists.equal([name, hashdiff], "a", "t")
    labels = [it.name for it in spec.satellites]
    grouped = [
        literal(label)
        for label, (source, _, _) in zip(labels, sightings, strict=True)
        if source.note.get("multi_active") and labels.count(label) == 1
    ]

    def drop_regrouped(table: Table, arrivals: Node) -> None:
        """A multi-active group has one hashdiff, which changes when more of its rows land."""
        group = [columns[0], name, first.ldts]
        outdated = fill(
            _REGROUPED,
            columns=lists.names(columns[:4], "t"),
            stored=table.stored,
            name=name.id,
            grouped=grouped,
            arrivals=arrivals,
            same=lists.equal(group, "a", "t"),
            differ=lists.differ([hashdiff], "a", "t"),
        )
        table.delete("regroupings", table.loader.work("regrouped", outdated), columns[:4])

    return _load(
        model, sightings, columns, columns[:4], first.ldts, same, labels, drop_regrouped if grouped else None
    )


def _load(
    model: Model,
    sightings: Sequence[Sighting],
    columns: Sequence[Column],
    identity: Sequence[Column],
    ldts: Column,
    same_label: Node,
    labels: Sequence[str] = (),
    make_way: Callable[[Table, Node], None] | None = None,
) -> Load:
    feeds = [source.feed([key]) for source, key, _ in sightings]
    signature = ([(source.name, key.name.lower()) for source, key, _ in sightings], labels)
    table = Table(model, columns, feeds, signature)
    loader, lists, key = table.loader, table.lists, columns[0]
    held = union_all(source.select([(staged, key), (source.ldts, ldts)]) for source, staged, _ in sightings)
    table.guard_history(held, [key], ldts)
    Adoption(table, ldts).check_found(key, sightings[0][0], sightings[0][1], held)
    rows = union_all(
        source.select(
            list(zip(values, columns, strict=True)),
            all_of([loader.fresh(feed, "s"), table.is_real(source.ldts, "s")]),
        )
        for (source, _, values), feed in zip(sightings, feeds, strict=True)
    )
    order = [lists.comparable(column) for column in columns if column not in identity] or [ldts.of()]
    distinct = fill(
        _DISTINCT,
        columns=lists.names(columns),
        identity=lists.bytewise(identity),
        order=order,
        rows=table.hashed_once(rows),
    )
    if not model.incremental:
        return table.finish(distinct)
    same = all_of([lists.equal([key, ldts], "a", "t"), same_label])
    arrivals = loader.work("arrivals", distinct)
    if make_way:
        make_way(table, arrivals)
    return table.finish(fill(_UNSEEN, arrivals=arrivals, stored=table.stored, ldts=ldts.id, same=same))
