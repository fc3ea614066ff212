"""Reference tables: a reference hub with its satellites' values, as of one or many times."""

from collections.abc import Sequence

from dbt_groundwork.errors import GroundworkError
from dbt_groundwork.loading import Load, Model
from dbt_groundwork.sql import Column, Node, fill, literal, template, union_all
from dbt_groundwork.vault.as_of import Snapshots, Timeline, due, join, with_stored
from dbt_groundwork.vault.catalog import Entity
from dbt_groundwork.vault.lineage import SEQUENCE
from dbt_groundwork.vault.lists import Lists
from dbt_groundwork.vault.settings import Settings
from dbt_groundwork.vault.specs import Picked, RefTable
from dbt_groundwork.vault.table import REPLACING, Table

_LOAD_TIMES = template("SELECT :ldts AS gw_moment FROM :satellite AS s WHERE :ldts <> :end")
_MOMENTS = {
    "latest": template("SELECT MAX(gw_moment) AS gw_moment FROM :times AS t HAVING COUNT(*) > 0"),
    "full": template("SELECT DISTINCT gw_moment FROM :times AS t"),
}
_ROWS = template(
    "SELECT :items FROM :hub AS h JOIN :moments AS m ON :before_appearance OR h.:ldts <= m.gw_moment"
)
_MOMENT = template("m.gw_moment")
_OTHER_MOMENTS = template("""
    SELECT DISTINCT o.:moment FROM :stored AS o
    WHERE NOT EXISTS (SELECT 1 FROM :moments AS m WHERE m.gw_moment = o.:moment)
""")
_AT_MOMENTS = template("SELECT * FROM :stored AS t WHERE t.:moment IN (SELECT gw_moment FROM :moments AS m)")


def load_ref_table(model: Model, spec: RefTable) -> Load:
    lists, settings = Lists(model.warehouse), Settings(model)
    columns = model.columns(model.ref(spec.ref_hub))
    rsrc = columns[spec.src_rsrc]
    carried = [it for it in columns if it not in (columns[spec.src_ldts], rsrc)]
    # The hub's additional columns are no part of its key.
    names = Entity.of(model, spec.ref_hub).keys or [it.name for it in carried]
    hub = Timeline(model, spec.ref_hub, names, spec.src_ldts)
    satellites = []
    for name in spec.ref_satellites:
        shared = [key for key in names if key in model.columns(model.ref(name))] or names
        satellites.append(Timeline(model, name, shared, spec.src_ldts, settings.text("ledts_alias")))
    feeds = [hub.feed, *(it.feed for it in satellites)]
    if spec.historized == "snapshot":
        trigger = spec.snapshot_trigger_column or settings.text("snapshot_trigger_column")
        snapshots = Snapshots(
            model, str(spec.snapshot_relation), settings.text("sdts_alias"), trigger, hub.ldts
        )
        moments, moment = snapshots.moments, snapshots.sdts
        feeds.append(snapshots.feed)
    else:
        end = settings.ends_of_time(hub.ldts.type)[1]
        times = union_all(
            fill(_LOAD_TIMES, ldts=it.ldts.id, satellite=it.relation.node, end=end) for it in satellites
        )
        moments, moment = fill(_MOMENTS[spec.historized], times=times), hub.ldts

    items: list[tuple[Node, Column]] = [(column.of("h"), column) for column in carried]
    items += [(fill(_MOMENT), moment), (rsrc.of("h"), rsrc)]
    payloads = [_payload(model, it, spec.ref_satellites[it.name], [*carried, rsrc]) for it in satellites]
    for number, payload in enumerate(payloads):
        for column in payload:
            if any(column.name.lower() == taken.name.lower() for _, taken in items):
                raise GroundworkError(
                    f"The column '{column.name}' of '{satellites[number].name}' is in the table twice. "
                    "Leave one out with `exclude`."
                )
            items.append((column.of(f"s{number}"), column))
    before_appearance = settings.flag("include_business_objects_before_appearance")
    outputs = [column for _, column in items]
    table = Table(model, outputs, feeds, ([it.name for it in outputs], spec.historized, before_appearance))
    if model.incremental:
        everything = table.loader.changed(hub.feed) if before_appearance else literal(False)
        held = table.stored
        if spec.historized == "latest":
            newest = table.loader.work("newest", moments)
            held = fill(_AT_MOMENTS, stored=held, moment=moment.id, moments=newest)
            outlived = fill(_OTHER_MOMENTS, stored=table.stored, moment=moment.id, moments=newest)
            table.delete("outlived", table.loader.work("outlived", outlived), [moment])
            moments = newest
        moments = due(table.loader, with_stored(moments, held, moment), feeds, everything)
    rows = fill(
        _ROWS,
        items=lists.select(items),
        hub=hub.relation.node,
        moments=moments,
        before_appearance=literal(before_appearance),
        ldts=hub.ldts.id,
    )
    for number, (satellite, payload) in enumerate(zip(satellites, payloads, strict=True)):
        alias = f"s{number}"
        same = lists.equal(satellite.keys, alias, "h", nullable=True)
        join(rows, satellite.spans(payload), alias, satellite.covers(alias, same, fill(_MOMENT)))

    if model.incremental:
        keys = [*hub.keys, moment]
        among = fill(_AT_MOMENTS, stored=table.stored, moment=moment.id, moments=moments)
        rows = table.loader.work("news", table.outdated_or_missing(rows, keys, nullable=True, among=among))
        table.delete("replacing", fill(REPLACING, news=rows), keys, nullable=True)
    return table.finish(rows)


def _payload(model: Model, satellite: Timeline, picked: Picked, of_hub: Sequence[Column]) -> list[Column]:
    if picked.include is not None:
        return [satellite.columns[name] for name in picked.include]
    technical = [*(it.name for it in of_hub), *Entity.of(model, satellite.name).rehash_columns]
    technical += [Settings(model).text("is_current_col_alias"), SEQUENCE]
    left_out = {satellite.ldts, satellite.ledts, *map(satellite.columns.get, technical)}
    left_out.update(satellite.columns[name] for name in picked.exclude)
    return [column for column in satellite.columns if column not in left_out]
