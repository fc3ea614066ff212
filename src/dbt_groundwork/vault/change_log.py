"""A satellite fed straight from a CDC change log, with deletes recorded."""

from collections.abc import Sequence

from dbt_groundwork.errors import GroundworkError
from dbt_groundwork.loading import Feed, Load, Model
from dbt_groundwork.sql import Column, Kind, Node, all_of, any_of, fill, template
from dbt_groundwork.vault.lineage import SEQUENCE, note_of
from dbt_groundwork.vault.lists import unique
from dbt_groundwork.vault.satellites import Satellite, shape_of
from dbt_groundwork.vault.sources import Source
from dbt_groundwork.vault.specs import CdcSat, Renamed
from dbt_groundwork.vault.stage import Staging
from dbt_groundwork.vault.stage_spec import Stage

_IS_DELETE = template(":op = 'd'")
# What a delete's row shows depends on the table's replica identity, so none of it is kept.
_UNLESS_DELETE = template("CASE WHEN :op <> 'd' THEN :value END")
_TOUCHED = template("SELECT DISTINCT :key FROM :rows AS r")
_OF_KEYS = template("s.:key IN (SELECT k.:key FROM :keys AS k)")
# Rows from before the key's first logged change are history that the log has given up.
_RETRACTED = template("""
    SELECT :place FROM :stored AS t
    JOIN (SELECT :key, MIN(:ldts) AS :ldts FROM :logged AS l GROUP BY :key) AS f ON f.:key = t.:key
    WHERE t.:ldts >= f.:ldts AND NOT EXISTS (SELECT 1 FROM :logged AS l WHERE :same)
""")
_NOT = template("NOT :condition")
_SPELT_TWICE = template("""
    SELECT :key FROM (SELECT DISTINCT :key, :spelling FROM :rows AS r) AS d GROUP BY :key HAVING COUNT(*) > 1
""")
_BOTH_LIVE = template("""
    SELECT DISTINCT :spelling, :earlier FROM (
        SELECT :spelling, LAG(:spelling) OVER logged AS :earlier, LAG(:op) OVER logged AS gw_op
        FROM :rows AS r WINDOW logged AS (PARTITION BY :key ORDER BY :moment)
    ) AS c
    WHERE gw_op <> 'd' AND :differ
""")
_DIFFER = template(":left <> :right")


class _Follower(Satellite):
    """Follows an scd4 model, where a late event can renumber, move or complete a key's other changes."""

    def refuse_shared_keys(self, keys: Sequence[Column], op: Column) -> None:
        """Texts such as 'ab' and 'AB ' hash alike, and a delete of one would read as the end of both."""
        table, key = self._table, self._shape.keys[0]
        pairs = [(it, it) for it in unique([*self._place, *keys, op])]
        spelling = [it.id for it in keys]
        rows = self._source.select(pairs, table.is_real(self._shape.ldts, "s"))
        shared = self._loader.work("shared", fill(_SPELT_TWICE, key=key.id, spelling=spelling, rows=rows))
        table.loader.count("shared", shared)
        earlier = [table.flag(f"earlier_{number}") for number in range(len(keys))]
        both_live = fill(
            _BOTH_LIVE,
            spelling=spelling,
            earlier=[it.id for it in earlier],
            op=op.id,
            key=key.id,
            moment=[it.id for it in self._moment],
            rows=self._source.select(pairs, fill(_OF_KEYS, key=key.id, keys=shared)),
            differ=any_of(fill(_DIFFER, left=a.id, right=b.id) for a, b in zip(keys, earlier, strict=True)),
        )
        self._loader.check(
            both_live,
            f"'{self._source.name}' has keys that are live at once and have the same hash key:",
            "A hash key ignores spaces at either end, and letter case unless the var "
            "datavault4dbt.hashkey_input_case_sensitive is true. Set that for a new vault, or filter one of "
            "each pair out of the change log.",
            when="shared",
        )

    def _later(self) -> Node:
        table, loader, lists, shape = self._table, self._loader, self._lists, self._shape
        key = shape.keys[0].id
        touched = loader.work(
            "touched", fill(_TOUCHED, key=key, rows=self._staged(loader.fresh(self._feed, "s")))
        )
        logged = loader.work("logged", self._staged(fill(_OF_KEYS, key=key, keys=touched)))
        self._check_ties(logged)
        alike = fill(_NOT, condition=lists.differ(shape.payload, "l", "t"))
        retracted = fill(
            _RETRACTED,
            place=lists.names(self._place, "t"),
            stored=table.stored,
            logged=logged,
            key=key,
            ldts=shape.ldts.id,
            same=all_of([lists.equal(self._place, "l", "t"), alike]),
        )
        table.delete("retractions", loader.work("retracted", retracted), self._place)
        return self._woven(logged, self._known(logged))


def load_change_log(model: Model, spec: CdcSat) -> Load:
    warehouse, log = model.warehouse, model.ref(spec.source_model)
    columns = model.columns(log)
    note = model.notes(spec.source_model).get("cdc", {})
    aliases = note.get("aliases", {})

    def alias(name: str, default: str) -> str:
        return str(aliases.get(name) or model.var(f"{name}__alias") or default)

    def column(given: str | None, name: str, default: str) -> Column:
        return columns[given or alias(name, default)]

    op = column(spec.op, "op", "snowflake_op")
    changed_at = column(spec.changed_at, "valid_from", "snowflake_valid_from")
    commit_order = columns.get(alias("change_sequence", "change_sequence"))
    sequence = columns[spec.sequence] if spec.sequence else commit_order
    if sequence is None:
        raise GroundworkError(
            f"'{spec.source_model}' does not say in what order a key's changes of one millisecond happened. "
            "Add with_sequence=true to its to_stg_layer_scd(). For another kind of log, give cdc_sat() "
            "the column that orders them as `sequence`."
        )
    ldts = changed_at.name
    if changed_at.kind is Kind.TIMESTAMP:  # it is in UTC, whatever the session's time zone
        micros = warehouse.to_micros(changed_at.of(), Kind.TIMESTAMP)
        ldts = warehouse.inline(warehouse.from_micros(micros, Kind.TIMESTAMPTZ))
    keys = [columns[name] for name in spec.business_keys]
    derived = {
        it.name: {"value": warehouse.inline(fill(_UNLESS_DELETE, op=op.id, value=it.id)), "datatype": it.type}
        for it in (columns[name] for name in spec.src_payload)
        if it not in keys
    }
    derived[spec.is_deleted_alias] = {
        "value": warehouse.inline(fill(_IS_DELETE, op=op.id)),
        "datatype": "BOOLEAN",
    }
    payload = [*spec.src_payload, spec.is_deleted_alias]
    stage = Stage.model_validate(
        {
            "source_model": spec.source_model,
            "ldts": ldts,
            "rsrc": spec.rsrc or f"!{spec.source_model}",
            "sequence": sequence.name,
            "derived_columns": derived,
            "hashed_columns": {
                spec.parent_hashkey: list(spec.business_keys),
                spec.hashdiff_alias: {"is_hashdiff": True, "columns": payload},
            },
        }
    )
    staging = Staging(model, stage, log)
    rows = staging.build(ghosts=True)
    made = (warehouse.subquery(spec.source_model, rows.query), rows.columns)
    source = Source(model, spec.source_model, staging.ldts.name, staging.rsrc.name, made)
    source.note = note_of(model, stage)
    hashdiff = Renamed(source_column=spec.hashdiff_alias, alias=spec.hashdiff_alias)
    shape = shape_of(model, source, [spec.parent_hashkey], hashdiff, payload, [SEQUENCE])
    if sequence != commit_order:
        return Satellite(model, source, shape, hashed=True).load()
    # An event of one key can complete the values of another, so the census covers them.
    watched = unique([*source.feed(shape.keys).identity, *shape.payload])
    follower = _Follower(model, source, shape, hashed=True, feed=Feed(source.relation, source.ldts, watched))
    is_source_key = {it.name.lower() for it in keys} == {name.lower() for name in note.get("key", ())}
    if is_source_key and any(it.kind in (Kind.TEXT, Kind.JSON) for it in keys):
        follower.refuse_shared_keys(keys, op)
    return follower.load()
