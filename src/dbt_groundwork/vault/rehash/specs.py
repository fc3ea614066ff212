"""The arguments of the rehash operations. Fields are in positional order, after the table's name."""

from dbt_groundwork.vault.specs import Lenient, Name, Names, SomeNames, Texts


class Entry(Lenient):
    name: str
    overwrite_hash_values: bool | None = None


class Hub(Entry):
    hashkey: Name
    business_keys: SomeNames


class HubOfLink(Lenient):
    hub_name: str
    hub_hashkey: Name
    business_keys: SomeNames


class Link(Entry):
    link_hashkey: Name
    hub_config: tuple[HubOfLink, ...]
    additional_hash_input_cols: Texts = ()


class Satellite(Entry):
    hashkey: SomeNames
    hashdiff: Name
    payload: SomeNames
    parent_entity: str
    business_keys: Names = ()


class MaSatellite(Entry):
    hashkey: SomeNames
    hashdiff: Name
    ma_keys: SomeNames
    payload: SomeNames
    parent_entity: str
    business_keys: Names = ()


class NhSatellite(Entry):
    hashkey: SomeNames
    parent_entity: str
    business_keys: Names = ()


Child = Satellite | MaSatellite | NhSatellite


class Config(Lenient):
    overwrite_hash_values: bool = False
    drop_old_values: bool | None = None
    output_logs: bool = True


class Entities(Lenient):
    config: Config = Config()
    hubs: tuple[Hub, ...] = ()
    links: tuple[Link, ...] = ()
    satellites: tuple[Satellite, ...] = ()
    ma_satellites: tuple[MaSatellite, ...] = ()
    nh_satellites: tuple[NhSatellite, ...] = ()
