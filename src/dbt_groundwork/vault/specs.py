"""The arguments of each macro. Fields are in positional order, after `yaml_metadata`."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from dbt_groundwork.config.reading import Spec


def unquoted(name: str) -> str:
    is_quoted = len(name) > 2 and name[0] == name[-1] and name[0] in '"`'
    return name[1:-1].replace(name[0] * 2, name[0]) if is_quoted else name


def listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


Name = Annotated[str, Field(min_length=1), AfterValidator(unquoted)]
Names = Annotated[tuple[Name, ...], BeforeValidator(listed)]
SomeNames = Annotated[Names, Field(min_length=1)]
Texts = Annotated[tuple[str, ...], BeforeValidator(listed)]


class Lenient(Spec):
    """A setting that is none, or empty, counts as not given."""

    @model_validator(mode="before")
    @classmethod
    def _given(cls, written: Any) -> Any:
        if not isinstance(written, Mapping):
            return written
        return {key: value for key, value in written.items() if value not in (None, "")}


class Arguments(Lenient):
    aliases: ClassVar[Mapping[str, str]] = {
        "src_ldts": "ldts_alias",
        "src_rsrc": "rsrc_alias",
        "ledts_alias": "ledts_alias",
        "sdts_alias": "sdts_alias",
        "src_stg": "stg_alias",
        "is_active_alias": "is_active_alias",
    }
    """The var that each argument defaults to."""


class SourceModel(Lenient):
    name: str
    hk_column: Name | None = None
    bk_columns: Names = ()
    link_hk: Name | None = None
    fk_columns: Names = ()
    payload: Names = ()
    ref_keys: Names = ()
    rsrc_static: Texts = ()


def _source_models(written: Any) -> Any:
    if isinstance(written, Mapping) and not isinstance(written.get("name"), str):
        return [
            {"name": name, **(settings or {})} if isinstance(settings or {}, Mapping) else [settings]
            for name, settings in written.items()
        ]
    return [{"name": item} if isinstance(item, str) else item for item in listed(written)]


SourceModels = Annotated[tuple[SourceModel, ...], BeforeValidator(_source_models), Field(min_length=1)]


class Renamed(Spec):
    source_column: Name
    alias: Name


Hashdiff = Annotated[
    Renamed, BeforeValidator(lambda it: {"source_column": it, "alias": it} if isinstance(it, str) else it)
]


class Hub(Arguments):
    hashkey: Name
    business_keys: SomeNames
    source_models: SourceModels
    src_ldts: Name
    src_rsrc: Name
    disable_hwm: bool = False
    additional_columns: Names = ()


class Link(Arguments):
    link_hashkey: Name
    foreign_hashkeys: SomeNames
    source_models: SourceModels
    src_ldts: Name
    src_rsrc: Name
    disable_hwm: bool = False
    additional_columns: Names = ()


class NhLink(Arguments):
    link_hashkey: Name
    payload: Names
    source_models: SourceModels
    foreign_hashkeys: Names = ()
    src_ldts: Name
    src_rsrc: Name
    disable_hwm: bool = False
    source_is_single_batch: bool = False
    union_strategy: str = "all"
    additional_columns: Names = ()


class NhSat(Arguments):
    parent_hashkey: Name
    src_payload: Names
    source_model: str
    src_ldts: Name
    src_rsrc: Name
    source_is_single_batch: bool = False
    additional_columns: Names = ()


class RefHub(Arguments):
    ref_keys: SomeNames
    source_models: SourceModels
    src_ldts: Name
    src_rsrc: Name
    additional_columns: Names = ()


class Sat(Arguments):
    parent_hashkey: Name
    src_hashdiff: Hashdiff | None = None
    src_payload: Names = ()
    source_model: str
    src_ldts: Name
    src_rsrc: Name
    disable_hwm: bool = False
    source_is_single_batch: bool = False
    additional_columns: Names = ()


class RefSat(Arguments):
    parent_ref_keys: SomeNames
    src_hashdiff: Hashdiff | None = None
    src_payload: Names = ()
    source_model: str
    src_ldts: Name
    src_rsrc: Name
    disable_hwm: bool = False
    source_is_single_batch: bool = False
    additional_columns: Names = ()


class MaSat(Arguments):
    parent_hashkey: Name
    src_hashdiff: Hashdiff
    src_ma_key: SomeNames
    src_payload: Names
    source_model: str
    src_ldts: Name
    src_rsrc: Name
    additional_columns: Names = ()
    disable_hwm: bool = False
    source_is_single_batch: bool = False


class SatV1(Arguments):
    sat_v0: str
    hashkey: Name
    hashdiff: Name | None = None
    src_ldts: Name
    src_rsrc: Name
    ledts_alias: Name
    add_is_current_flag: bool = False
    include_payload: bool = True


class MaSatV1(Arguments):
    sat_v0: str
    hashkey: Name
    hashdiff: Name
    ma_attribute: SomeNames
    src_ldts: Name
    src_rsrc: Name
    ledts_alias: Name
    add_is_current_flag: bool = False


class RefSatV1(Arguments):
    ref_sat_v0: str
    ref_keys: SomeNames
    hashdiff: Name | None = None
    src_ldts: Name
    src_rsrc: Name
    ledts_alias: Name
    add_is_current_flag: bool = False


class EffSat(Arguments):
    source_model: str
    tracked_hashkey: Name
    src_ldts: Name
    src_rsrc: Name
    is_active_alias: Name
    source_is_single_batch: bool | None = None
    disable_hwm: bool = False
    additional_columns: Names = ()


class DrivingKeySat(Arguments):
    source_model: str
    tracked_hashkey: Name
    driving_key: SomeNames
    src_ldts: Name
    src_rsrc: Name
    is_active_alias: Name
    additional_columns: Names = ()


class RecTrackSat(Arguments):
    tracked_hashkey: Name
    source_models: SourceModels
    src_ldts: Name
    src_rsrc: Name
    src_stg: Name
    disable_hwm: bool = False
    additional_columns: Names = ()


class Tracked(Lenient):
    name: str
    source_model: str
    hashdiff: Name
    hk_column: Name | None = None


class ExtendedTrackingSat(Arguments):
    tracked_hashkey: Name
    satellites: Annotated[tuple[Tracked, ...], Field(min_length=1)]
    src_ldts: Name
    src_rsrc: Name
    name_alias: Name = "satellite_name"
    hashdiff_alias: Name = "hashdiff"


class CdcSat(Arguments):
    source_model: str
    parent_hashkey: Name
    business_keys: SomeNames
    src_payload: SomeNames
    hashdiff_alias: Name = "hashdiff"
    is_deleted_alias: Name = "is_deleted"
    rsrc: str | None = None
    changed_at: Name | None = None
    op: Name | None = None
    sequence: Name | None = None


class Picked(Lenient):
    include: Names | None = None
    exclude: Names = ()


def _ref_satellites(written: Any) -> Any:
    if not isinstance(written, Mapping):
        return {str(name): {} for name in listed(written)}
    return {name: it if isinstance(it, Mapping) else {"include": it} for name, it in written.items()}


class RefTable(Arguments):
    ref_hub: str
    ref_satellites: Annotated[dict[str, Picked], BeforeValidator(_ref_satellites), Field(min_length=1)]
    src_ldts: Name
    src_rsrc: Name
    historized: Annotated[
        Literal["latest", "full", "snapshot"], BeforeValidator(lambda it: str(it).lower())
    ] = "latest"
    snapshot_relation: str | None = None
    snapshot_trigger_column: Name | None = None


class Pit(Arguments):
    aliases = {"ldts": "ldts_alias", "ledts": "ledts_alias", "sdts": "sdts_alias"}

    tracked_entity: str
    hashkey: Name
    sat_names: Annotated[Texts, Field(min_length=1)]
    snapshot_relation: str
    dimension_key: Name
    snapshot_trigger_column: Name | None = None
    ldts: Name
    custom_rsrc: str | None = None
    ledts: Name
    sdts: Name
    pit_type: str | None = None
    refer_to_ghost_records: bool = True
    snapshot_optimization: bool = False


class Hop(Lenient):
    link: str
    link_hashkey: Name
    from_hashkey: Name | None = None
    to_hashkey: Name
    alias: Name | None = None
    eff_sat: str | None = None
    is_active_alias: Name | None = None


class Bridge(Arguments):
    hub: str
    hashkey: Name
    walk: Annotated[tuple[Hop, ...], Field(min_length=1)]
    snapshot_relation: str
    snapshot_trigger_column: Name | None = None
    src_ldts: Name
    sdts_alias: Name
