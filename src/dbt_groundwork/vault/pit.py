"""Point-in-time tables: for each key and snapshot, the satellite rows that held."""

from dbt_groundwork.loading import Load, Model
from dbt_groundwork.sql import Column, Kind, Node, fill, literal, template, union_all
from dbt_groundwork.vault.as_of import Snapshots, Timeline, join, with_stored
from dbt_groundwork.vault.catalog import Entity
from dbt_groundwork.vault.hashes import Input, hasher_of
from dbt_groundwork.vault.lists import Lists
from dbt_groundwork.vault.recipes import recipe_of
from dbt_groundwork.vault.settings import Settings
from dbt_groundwork.vault.specs import Pit
from dbt_groundwork.vault.table import Table
from dbt_groundwork.vault.values import value_of

_ENTITIES = template("SELECT DISTINCT :key, :type AS gw_type FROM :entity AS e")
_ALL_PAIRS = template("SELECT e.*, m.gw_moment FROM :entities AS e CROSS JOIN :moments AS m")
_SINCE = template("SELECT s.:key, :since AS gw_since FROM :rows AS s WHERE :fresh")
_DUE_PAIRS = template("""
    WITH moments AS (
        SELECT * FROM :moments AS m
    ), touched AS (
        SELECT :key, MIN(gw_since) AS gw_since FROM :arrivals AS a GROUP BY :key
    )
    SELECT e.*, m.gw_moment FROM :entities AS e CROSS JOIN moments AS m WHERE m.gw_stored = 0
    UNION ALL
    SELECT e.*, m.gw_moment FROM :entities AS e
    JOIN touched AS a ON a.:key = e.:key
    JOIN moments AS m ON m.gw_stored = 1 AND m.gw_moment >= a.gw_since
""")
_IS_DUE = template("s.:key IN (SELECT p.:key FROM :pairs AS p)")
_STRAYS = template("""
    SELECT DISTINCT p.:key FROM :stored AS p LEFT JOIN :entity AS e ON e.:key = p.:key
    WHERE :adopting AND e.:key IS NULL
""")
_ROWS = template("SELECT :items FROM :pairs AS p")
_OR_GHOST = template("COALESCE(:value, :ghost)")
_TYPE, _MOMENT = template("p.gw_type"), template("p.gw_moment")
_RETIRED = template(
    "DELETE FROM :pit AS t WHERE NOT EXISTS (SELECT 1 FROM :moments AS m WHERE m.gw_moment = t.:sdts)"
)


def pit_entity(model: Model, spec: Pit) -> Entity:
    pointers = {name: _pointer(model, spec, name) for name in spec.sat_names}
    kind = [f"!{spec.pit_type}" if _hashes_mark(model, spec) else "type"] if spec.pit_type else []
    return Entity(
        "pit",
        [spec.tracked_entity, *spec.sat_names, spec.snapshot_relation],
        [spec.hashkey],
        unique_by=[spec.sdts],
        inputs={spec.dimension_key: [*kind, spec.hashkey, spec.sdts]},
        pointers={spec.tracked_entity: {spec.hashkey: spec.hashkey}, **pointers},
    )


def _pointer(model: Model, spec: Pit, satellite: str) -> dict[str, str]:
    """The PIT's names for a satellite's key and load time, with the satellite's own."""
    limit = model.warehouse.max_name_bytes
    return {
        f"{prefix}_{satellite}".encode()[:limit].decode(errors="ignore"): column
        for prefix, column in (("hk", spec.hashkey), (spec.ldts, spec.ldts))
    }


def _hashes_mark(model: Model, spec: Pit) -> bool:
    """Whether a constant type is hashed with its exclamation mark."""
    return (spec.pit_type or "").startswith("!") and recipe_of(model).traits.hashes_pit_mark


def load_pit(model: Model, spec: Pit) -> Load:
    lists, settings = Lists(model.warehouse), Settings(model)
    entity = Timeline(model, spec.tracked_entity, [spec.hashkey], spec.ldts)
    satellites = [Timeline(model, name, [spec.hashkey], spec.ldts, spec.ledts) for name in spec.sat_names]
    snapshots = Snapshots(model, spec.snapshot_relation, spec.sdts, spec.snapshot_trigger_column, entity.ldts)
    (key,), sdts = entity.keys, snapshots.sdts
    items = _identifiers(model, spec, key, sdts)
    for number, satellite in enumerate(satellites):
        ghosts = (hasher_of(model).ghost("0"), settings.ends_of_time(satellite.ldts.type)[0])
        names = _pointer(model, spec, satellite.name)
        for name, column, ghost in zip(names, (*satellite.keys, satellite.ldts), ghosts, strict=True):
            value = column.of(f"s{number}")
            value = fill(_OR_GHOST, value=value, ghost=ghost) if spec.refer_to_ghost_records else value
            items.append((value, lists.new(name, column)))
    feeds = [entity.feed, *(it.feed for it in satellites), snapshots.feed]
    table = Table(model, [column for _, column in items], feeds, spec.model_dump_json())
    loader = table.loader

    pit_type = value_of(model.warehouse, spec.pit_type or "!", entity.columns)[0]
    entities = fill(_ENTITIES, key=key.id, type=pit_type, entity=entity.relation.node)
    due = None
    if model.incremental:
        beginning = settings.ends_of_time(entity.ldts.type)[0]
        arrivals = union_all(
            fill(
                _SINCE,
                key=it.keys[0].id,
                since=beginning if it is entity else it.ldts.of("s"),
                rows=it.relation.node,
                fresh=loader.fresh(it.feed, "s"),
            )
            for it in (entity, *satellites)
        )
        pairs = fill(
            _DUE_PAIRS,
            moments=with_stored(snapshots.moments, table.stored, sdts),
            key=key.id,
            arrivals=arrivals,
            entities=entities,
        )
        pairs = loader.work("pairs", pairs)
        # After a rehash the entity has other keys, which would otherwise be stored beside the old.
        strays = fill(
            _STRAYS, key=key.id, stored=table.stored, adopting=loader.adopting, entity=entity.relation.node
        )
        table.delete("strays", strays, [key])
        due = fill(_IS_DUE, key=key.id, pairs=pairs)
    else:
        pairs = fill(_ALL_PAIRS, entities=entities, moments=snapshots.moments)
    rows = fill(_ROWS, items=lists.select(items), pairs=pairs)
    for number, satellite in enumerate(satellites):
        alias = f"s{number}"
        covers = satellite.covers(alias, lists.equal([key], alias, "p"), fill(_MOMENT))
        join(rows, satellite.spans(condition=due), alias, covers)
    if model.incremental:
        rows = table.outdated_or_missing(rows, [key, sdts])
    return table.finish(rows, replace_on=[key, sdts])


def _identifiers(model: Model, spec: Pit, key: Column, sdts: Column) -> list[tuple[Node, Column]]:
    lists, hasher, text = Lists(model.warehouse), hasher_of(model), model.warehouse.type_name("TEXT")
    items: list[tuple[Node, Column]] = []
    inputs: list[Input] = [(key.of("p"), key.kind), (fill(_MOMENT), sdts.kind)]
    if spec.pit_type:
        items.append((fill(_TYPE), lists.new("type", text)))
        inputs.insert(0, (literal(spec.pit_type) if _hashes_mark(model, spec) else fill(_TYPE), Kind.TEXT))
    if spec.custom_rsrc:
        name = Settings(model).text("rsrc_alias")
        items.append((model.warehouse.cast(literal(spec.custom_rsrc), text), lists.new(name, text)))
    dimension = hasher.column(model.warehouse.name(spec.dimension_key).name)
    return [*items, (hasher.hash(inputs), dimension), (key.of("p"), key), (fill(_MOMENT), sdts)]


def retire(model: Model, snapshots: Snapshots) -> str:
    """The statement that deletes the model's rows of snapshots that are not active."""
    return model.warehouse.render(
        fill(_RETIRED, pit=model.this.node, moments=snapshots.moments, sdts=snapshots.sdts.id)
    )
