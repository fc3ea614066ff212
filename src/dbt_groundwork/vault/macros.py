"""The table macros. Each takes `yaml_metadata`, or its spec's fields by position or keyword."""

from collections.abc import Callable, Sequence
from typing import Any

from dbt_groundwork.errors import GroundworkError
from dbt_groundwork.loading import Load, Mode, Model
from dbt_groundwork.loading.load import Cleanup
from dbt_groundwork.vault import specs
from dbt_groundwork.vault.arguments import read
from dbt_groundwork.vault.as_of import Snapshots
from dbt_groundwork.vault.bridge import bridge_entity, load_bridge
from dbt_groundwork.vault.catalog import Entity, declare
from dbt_groundwork.vault.change_log import load_change_log
from dbt_groundwork.vault.effectivity import load_effectivity
from dbt_groundwork.vault.end_dates import end_dated
from dbt_groundwork.vault.firsts import Firsts, load_firsts, renames
from dbt_groundwork.vault.lineage import STAGE, note_of
from dbt_groundwork.vault.multi_active import load_multi_active
from dbt_groundwork.vault.persistent import load_stage
from dbt_groundwork.vault.pit import load_pit, pit_entity, retire
from dbt_groundwork.vault.recipes import recipe_of
from dbt_groundwork.vault.ref_tables import load_ref_table
from dbt_groundwork.vault.satellites import load_satellite
from dbt_groundwork.vault.settings import Settings
from dbt_groundwork.vault.snapshots import ControlSnapV0, ControlSnapV1, active_days, load_days
from dbt_groundwork.vault.sources import Source, relation_of
from dbt_groundwork.vault.specs import Arguments
from dbt_groundwork.vault.stage_spec import Stage
from dbt_groundwork.vault.tracking import load_extended_tracking, load_record_tracking

Macro = Callable[..., Load | None]


def _takes[ArgumentsT: Arguments](
    spec: type[ArgumentsT],
) -> Callable[[Callable[[Model, ArgumentsT], Load | None]], Macro]:
    def decorate(build: Callable[[Model, ArgumentsT], Load | None]) -> Macro:
        def macro(model: Model, /, *args: Any, **kwargs: Any) -> Load | None:
            if model.mode is Mode.PARSE and model.override("datavault4dbt", build.__name__):
                model.say(f"Model {model.name}: the project's own version of {build.__name__}() is not used.")
            return build(model, read(model, build.__name__, spec, args, kwargs))

        return macro

    return decorate


@_takes(Stage)
def stage(model: Model, spec: Stage) -> Load | None:
    source = relation_of(model, spec.source_model)
    joined = [relation_of(model, join.relation) for join in spec.prejoined_columns]
    if model.mode is Mode.PARSE:
        model.note(STAGE, note_of(model, spec))
        return None
    return load_stage(model, spec, source, joined)


# Hubs and links


def _firsts(model: Model, spec: Firsts, payload: Sequence[str] = ()) -> Load | None:
    entity = Entity(
        spec.kind,
        [name for name, _ in spec.sources],
        list(spec.hashes[:1] or spec.keys),
        spec.ldts,
        spec.rsrc,
        foreign_keys=list(spec.hashes[1:]),
        payload=list(payload),
        staged=[{own: its for own, its in names.items() if own != its} for _, names in spec.sources],
    )
    return load_firsts(model, spec) if declare(model, entity) else None


@_takes(specs.Hub)
def hub(model: Model, spec: specs.Hub) -> Load | None:
    key, keys = [spec.hashkey], spec.business_keys
    sources = [renames(it, hk_column=key, bk_columns=keys) for it in spec.source_models]
    return _firsts(
        model, Firsts("hub", key, keys, spec.src_ldts, spec.src_rsrc, spec.additional_columns, sources)
    )


def _link(model: Model, kind: str, spec: specs.Link | specs.NhLink, payload: Sequence[str]) -> Load | None:
    key, foreign = [spec.link_hashkey], spec.foreign_hashkeys
    own = {"link_hk": key, "fk_columns": foreign, **({"payload": payload} if payload else {})}
    sources = [renames(it, **own) for it in spec.source_models]
    rest = [*spec.additional_columns, *payload]
    return _firsts(
        model, Firsts(kind, [*key, *foreign], (), spec.src_ldts, spec.src_rsrc, rest, sources), payload
    )


@_takes(specs.Link)
def link(model: Model, spec: specs.Link) -> Load | None:
    return _link(model, "link", spec, ())


@_takes(specs.NhLink)
def nh_link(model: Model, spec: specs.NhLink) -> Load | None:
    return _link(model, "nh_link", spec, spec.payload)


@_takes(specs.NhSat)
def nh_sat(model: Model, spec: specs.NhSat) -> Load | None:
    rest = [*spec.src_payload, *spec.additional_columns]
    firsts = Firsts(
        "nh_sat", [spec.parent_hashkey], (), spec.src_ldts, spec.src_rsrc, rest, [(spec.source_model, {})]
    )
    return _firsts(model, firsts, spec.src_payload)


@_takes(specs.RefHub)
def ref_hub(model: Model, spec: specs.RefHub) -> Load | None:
    sources = [renames(it, ref_keys=spec.ref_keys) for it in spec.source_models]
    rest = spec.additional_columns
    return _firsts(model, Firsts("ref_hub", (), spec.ref_keys, spec.src_ldts, spec.src_rsrc, rest, sources))


# Satellites


def _declare_satellite(
    model: Model,
    kind: str,
    spec: specs.Sat | specs.RefSat | specs.MaSat,
    keys: Sequence[str],
    attributes: Sequence[str] = (),
) -> Source | None:
    diff = spec.src_hashdiff
    entity = Entity(
        kind,
        [spec.source_model],
        list(keys),
        spec.src_ldts,
        spec.src_rsrc,
        unique_by=[spec.src_ldts, *attributes],
        hashdiff=diff.alias if diff else "",
        payload=list(spec.src_payload),
        staged=[{diff.alias: diff.source_column} if diff else {}],
    )
    return Source(model, spec.source_model, spec.src_ldts, spec.src_rsrc) if declare(model, entity) else None


def _satellite(model: Model, kind: str, spec: specs.Sat | specs.RefSat, keys: Sequence[str]) -> Load | None:
    if source := _declare_satellite(model, kind, spec, keys):
        columns = (spec.src_hashdiff, spec.src_payload, spec.additional_columns)
        return load_satellite(model, source, keys, *columns, hashed=isinstance(spec, specs.Sat))
    return None


@_takes(specs.Sat)
def sat_v0(model: Model, spec: specs.Sat) -> Load | None:
    return _satellite(model, "sat_v0", spec, [spec.parent_hashkey])


@_takes(specs.RefSat)
def ref_sat_v0(model: Model, spec: specs.RefSat) -> Load | None:
    return _satellite(model, "ref_sat_v0", spec, spec.parent_ref_keys)


def _end_dated(
    model: Model, spec: specs.SatV1 | specs.MaSatV1 | specs.RefSatV1, satellite: str, keys: Sequence[str]
) -> Load | None:
    return (
        end_dated(model, spec, satellite, keys) if declare(model, Entity("end_dated", [satellite])) else None
    )


@_takes(specs.SatV1)
def sat_v1(model: Model, spec: specs.SatV1) -> Load | None:
    return _end_dated(model, spec, spec.sat_v0, [spec.hashkey])


@_takes(specs.MaSatV1)
def ma_sat_v1(model: Model, spec: specs.MaSatV1) -> Load | None:
    return _end_dated(model, spec, spec.sat_v0, [spec.hashkey])


@_takes(specs.RefSatV1)
def ref_sat_v1(model: Model, spec: specs.RefSatV1) -> Load | None:
    return _end_dated(model, spec, spec.ref_sat_v0, spec.ref_keys)


@_takes(specs.MaSat)
def ma_sat_v0(model: Model, spec: specs.MaSat) -> Load | None:
    source = _declare_satellite(model, "ma_sat_v0", spec, [spec.parent_hashkey], spec.src_ma_key)
    return load_multi_active(model, source, spec) if source else None


@_takes(specs.CdcSat)
def cdc_sat(model: Model, spec: specs.CdcSat) -> Load | None:
    ldts, rsrc = (Settings(model).text(name) for name in ("ldts_alias", "rsrc_alias"))
    payload = [*spec.src_payload, spec.is_deleted_alias]
    entity = Entity(
        "cdc_sat",
        [spec.source_model],
        [spec.parent_hashkey],
        ldts,
        rsrc,
        [ldts],
        hashdiff=spec.hashdiff_alias,
        payload=payload,
        inputs={spec.hashdiff_alias: payload},
    )
    return load_change_log(model, spec) if declare(model, entity) else None


def _effectivity(
    model: Model, kind: str, spec: specs.EffSat | specs.DrivingKeySat, driving: Sequence[str], single: bool
) -> Load | None:
    entity = Entity(
        kind, [spec.source_model], [spec.tracked_hashkey], spec.src_ldts, spec.src_rsrc, [spec.src_ldts]
    )
    if not declare(model, entity):
        return None
    source = Source(model, spec.source_model, spec.src_ldts, spec.src_rsrc)
    return load_effectivity(model, source, spec, driving, single=single)


@_takes(specs.EffSat)
def eff_sat_v0(model: Model, spec: specs.EffSat) -> Load | None:
    if spec.source_is_single_batch is None and recipe_of(model).version > 1:
        raise GroundworkError(
            "eff_sat_v0(): 'source_is_single_batch' is required. Set it to false if each load time is a "
            "complete extract, or to true if all that is new in a run is one."
        )
    return _effectivity(model, "eff_sat_v0", spec, (), spec.source_is_single_batch is not False)


@_takes(specs.DrivingKeySat)
def driving_key_sat(model: Model, spec: specs.DrivingKeySat) -> Load | None:
    return _effectivity(model, "driving_key_sat", spec, spec.driving_key, False)


@_takes(specs.RecTrackSat)
def rec_track_sat(model: Model, spec: specs.RecTrackSat) -> Load | None:
    reads, unique_by = [it.name for it in spec.source_models], [spec.src_ldts, spec.src_rsrc, spec.src_stg]
    entity = Entity("rec_track_sat", reads, [spec.tracked_hashkey], spec.src_ldts, spec.src_rsrc, unique_by)
    return load_record_tracking(model, spec) if declare(model, entity) else None


@_takes(specs.ExtendedTrackingSat)
def extended_tracking_sat(model: Model, spec: specs.ExtendedTrackingSat) -> Load | None:
    reads, unique_by = (
        [it.source_model for it in spec.satellites],
        [spec.src_ldts, spec.name_alias, spec.hashdiff_alias],
    )
    entity = Entity(
        "extended_tracking_sat", reads, [spec.tracked_hashkey], spec.src_ldts, spec.src_rsrc, unique_by
    )
    return load_extended_tracking(model, spec) if declare(model, entity) else None


# Tables that are derived from the vault


@_takes(specs.RefTable)
def ref_table(model: Model, spec: specs.RefTable) -> Load | None:
    reads = [spec.ref_hub, *spec.ref_satellites]
    if spec.historized == "snapshot":
        if not spec.snapshot_relation:
            raise GroundworkError(
                "ref_table(): 'snapshot_relation' is required when historized is 'snapshot'."
            )
        reads.append(spec.snapshot_relation)
    moment = Settings(model).text("sdts_alias") if spec.historized == "snapshot" else spec.src_ldts
    entity = Entity("ref_table", reads, unique_by=[moment])
    return load_ref_table(model, spec) if declare(model, entity) else None


@_takes(specs.Pit)
def pit(model: Model, spec: specs.Pit) -> Load | None:
    return load_pit(model, spec) if declare(model, pit_entity(model, spec)) else None


@_takes(specs.Bridge)
def bridge(model: Model, spec: specs.Bridge) -> Load | None:
    return load_bridge(model, spec) if declare(model, bridge_entity(spec)) else None


@_takes(ControlSnapV0)
def control_snap_v0(model: Model, spec: ControlSnapV0) -> Load | None:
    return load_days(model, spec) if declare(model, Entity("snapshots", [], [spec.sdts_alias])) else None


@_takes(ControlSnapV1)
def control_snap_v1(model: Model, spec: ControlSnapV1) -> Load | None:
    return active_days(model, spec) if declare(model, Entity("snapshots", [spec.control_snap_v0])) else None


def clean_up_pit(
    model: Model, snapshot_relation: str, snapshot_trigger_column: str | None = None, sdts: str | None = None
) -> str | None:
    """A post-hook."""
    model.ref(snapshot_relation)
    if model.mode is Mode.PARSE:
        return None
    settings = Settings(model)
    trigger = snapshot_trigger_column or settings.text("snapshot_trigger_column")
    sdts = sdts or settings.text("sdts_alias")
    like = None if model.warehouse.compares_time_types else model.columns(model.this).get(sdts)
    return Cleanup(retire(model, Snapshots(model, snapshot_relation, sdts, trigger, like)))
