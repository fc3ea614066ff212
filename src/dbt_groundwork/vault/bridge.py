"""Bridge tables: for each snapshot, the paths from a hub along links that were in effect."""

from dataclasses import replace

from dbt_groundwork.errors import GroundworkError
from dbt_groundwork.loading import Load, Model
from dbt_groundwork.sql import Column, Node, all_of, fill, literal, template
from dbt_groundwork.vault.as_of import Snapshots, Timeline, due, join, with_stored
from dbt_groundwork.vault.catalog import Entity
from dbt_groundwork.vault.lists import Lists
from dbt_groundwork.vault.settings import Settings
from dbt_groundwork.vault.specs import Bridge
from dbt_groundwork.vault.table import Table

_AS_STORED = template("SELECT gw_moment AS :sdts FROM :moments AS m")
_ROWS = template("SELECT :items FROM :hub AS h JOIN :moments AS m ON h.:ldts <= m.gw_moment AND :is_real")
_LEADS_ON = template(":start = :reached AND :ldts <= m.gw_moment")
_IS_ACTIVE = template("CAST(:active AS BOOLEAN)")
_MOMENT = template("m.gw_moment")


def bridge_entity(spec: Bridge) -> Entity:
    walked = [name for hop in spec.walk for name in (hop.link, hop.eff_sat) if name]
    pointers = {spec.hub: {spec.hashkey: spec.hashkey}}
    for hop in spec.walk:
        pointers[hop.link] = {hop.link_hashkey: hop.link_hashkey, hop.alias or hop.to_hashkey: hop.to_hashkey}
    return Entity(
        "bridge",
        [spec.hub, *walked, spec.snapshot_relation],
        [spec.hashkey],
        unique_by=[spec.sdts_alias, *(hop.link_hashkey for hop in spec.walk)],
        pointers=pointers,
    )


def load_bridge(model: Model, spec: Bridge) -> Load:
    lists, settings = Lists(model.warehouse), Settings(model)
    hub = Timeline(model, spec.hub, [spec.hashkey], spec.src_ldts)
    snapshots = Snapshots(
        model, spec.snapshot_relation, spec.sdts_alias, spec.snapshot_trigger_column, hub.ldts
    )
    (reached_key,), sdts = hub.keys, snapshots.sdts
    reached = reached_key.of("h")
    items: list[tuple[Node, Column]] = [(fill(_MOMENT), sdts), (reached, reached_key)]
    feeds, joins = [hub.feed], []
    for number, hop in enumerate(spec.walk):
        alias = f"l{number}"
        link = Timeline(model, hop.link, [hop.link_hashkey], spec.src_ldts)
        feeds.append(link.feed)
        start, end = link.columns[hop.from_hashkey or reached_key.name], link.columns[hop.to_hashkey]
        leads_on = fill(_LEADS_ON, start=start.of(alias), reached=reached, ldts=link.ldts.of(alias))
        joins.append((link.relation.node, alias, leads_on))
        if hop.eff_sat:
            effectivity = Timeline(model, hop.eff_sat, [hop.link_hashkey], spec.src_ldts)
            active = effectivity.columns[hop.is_active_alias or settings.text("is_active_alias")]
            # A row that is put right keeps its key and load time, so the flag belongs to the census.
            feeds.append(replace(effectivity.feed, identity=[*effectivity.keys, active]))
            covers = effectivity.covers(
                f"e{number}", lists.equal(link.keys, alias, f"e{number}"), fill(_MOMENT)
            )
            in_effect = all_of([covers, fill(_IS_ACTIVE, active=active.of(f"e{number}"))])
            joins.append((effectivity.spans([active]), f"e{number}", in_effect))
        reached_key, reached = end, end.of(alias)
        items += [(link.keys[0].of(alias), link.keys[0]), (reached, lists.new(hop.alias or end.name, end))]
    names = [column.name.lower() for _, column in items]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise GroundworkError(f"The bridge has the column '{twice}' twice. Give that hop an `alias`.")

    table = Table(model, [column for _, column in items], [*feeds, snapshots.feed], spec.model_dump_json())
    moments = snapshots.moments
    if model.incremental:
        moments = due(table.loader, with_stored(moments, table.stored, sdts), feeds, literal(False))
        table.delete("due", fill(_AS_STORED, sdts=sdts.id, moments=moments), [sdts])
    rows = fill(
        _ROWS,
        items=lists.select(items),
        hub=hub.relation.node,
        moments=moments,
        ldts=hub.ldts.id,
        is_real=table.is_real(hub.ldts, "h"),
    )
    for joined, alias, condition in joins:
        join(rows, joined, alias, condition, left=False)
    return table.finish(rows)
