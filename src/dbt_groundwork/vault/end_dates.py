"""The `_v1` views: a satellite with the time until which each row held."""

from collections.abc import Sequence

from dbt_groundwork.loading import Load, Model
from dbt_groundwork.sql import Column, Node, fill, template
from dbt_groundwork.sql.templates import Value
from dbt_groundwork.vault.casing import cased_view
from dbt_groundwork.vault.catalog import Entity
from dbt_groundwork.vault.lineage import SEQUENCE
from dbt_groundwork.vault.lists import Lists, unique
from dbt_groundwork.vault.settings import Settings
from dbt_groundwork.vault.specs import MaSatV1, RefSatV1, SatV1

_NEXT = template("LEAD(:ldts) OVER (PARTITION BY :keys ORDER BY :order)")
_OR_END = template("COALESCE(:moment, :end)")
_ROWS = template("SELECT :first, :ledts AS :name, :rest FROM :satellite AS s")
_GROUPS = template("""
    SELECT :first, e.:name, :rest FROM :satellite AS s
    JOIN (
        SELECT :keys, :ldts, :ledts AS :name FROM (SELECT DISTINCT :keys, :ldts FROM :satellite AS s) AS g
    ) AS e ON :same
""")
_FLAGGED = template("SELECT :first, :name, :name = :end AS :flag, :rest FROM :rows AS s")


def end_date(model: Model, keys: Sequence[Column], ldts: Column, sequence: Column | None = None) -> Node:
    """A window function: one microsecond before the key's next load time, or the end of time."""
    order = [it.of() for it in (ldts, sequence) if it]
    following = fill(_NEXT, ldts=ldts.id, keys=[key.of() for key in keys], order=order)
    end = Settings(model).ends_of_time(ldts.type)[1]
    return fill(_OR_END, moment=model.warehouse.shifted(following, -1, "microsecond"), end=end)


def end_dated(
    model: Model, spec: SatV1 | MaSatV1 | RefSatV1, satellite: str, key_names: Sequence[str]
) -> Load:
    relation, lists, settings = model.ref(satellite), Lists(model.warehouse), Settings(model)
    columns = model.columns(relation)
    keys, ldts = [columns[name] for name in key_names], columns[spec.src_ldts]
    first = [*keys, *([columns[spec.hashdiff]] if spec.hashdiff else []), columns[spec.src_rsrc], ldts]
    attributes = [columns[name] for name in spec.ma_attribute] if isinstance(spec, MaSatV1) else []
    # PostgreSQL would not let a rehash drop its work columns while a view reads them.
    passing = Entity.of(model, satellite).rehash_columns
    rest = unique([*first, *attributes, *(it for it in columns if it.name.lower() not in passing)])[
        len(first) :
    ]
    if isinstance(spec, SatV1) and not spec.include_payload:
        rest = []
    name = model.warehouse.name(spec.ledts_alias)
    common: dict[str, Value] = {
        "first": lists.names(first, "s"),
        "rest": lists.names(rest, "s"),
        "name": name,
    }
    if attributes:
        same = lists.equal([*keys, ldts], "s", "e")
        ledts = end_date(model, keys, ldts)
        rows = fill(
            _GROUPS,
            satellite=relation.node,
            ledts=ledts,
            keys=lists.names(keys),
            ldts=ldts.id,
            same=same,
            **common,
        )
    else:
        ledts = end_date(model, keys, ldts, columns.get(SEQUENCE))
        rows = fill(_ROWS, satellite=relation.node, ledts=ledts, **common)
    if spec.add_is_current_flag:
        flag = model.warehouse.name(settings.text("is_current_col_alias"))
        rows = fill(_FLAGGED, rows=rows, flag=flag, end=settings.ends_of_time(ldts.type)[1], **common)
    return cased_view(model, rows)
