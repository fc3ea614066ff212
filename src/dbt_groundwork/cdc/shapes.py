"""From landed JSON in any of Debezium's shapes to one: the bare envelope."""

from sqlglot import exp

from dbt_groundwork.cdc.fields import Field
from dbt_groundwork.cdc.stream import Stream
from dbt_groundwork.cdc.types import Family
from dbt_groundwork.sql import Columns, Node, any_of, fill, literal, template

_DOUBLE_DIGITS = 15

_LANDED = template("""
    SELECT l.:row_id AS row_id, l.:loaded_at AS loaded_at, :content AS document, :metadata AS metadata
    FROM :landing AS l WHERE :wanted
""")
_TOLD = template("""
    SELECT row_id, loaded_at, metadata, :document AS document, COALESCE(:is_envelope, FALSE) AS is_bare
    FROM :landed AS l
""")
_OPENED = template("""
    SELECT row_id, loaded_at, metadata, document, is_bare,
        CASE WHEN is_bare THEN NULL WHEN :payload IS NULL OR :schema IS NULL THEN document
            WHEN :has_key THEN document ELSE :payload END AS content
    FROM :told AS b
""")
_SHAPED = template("""
    SELECT row_id, loaded_at, metadata,
        CASE WHEN is_bare THEN document WHEN is_wrapped THEN content WHEN is_empty THEN :tombstone
            ELSE :rewrapped END AS body,
        CASE WHEN is_bare THEN NULL WHEN is_wrapped THEN :row_schema ELSE :flat_schema END AS described,
        /* unwrapping with no __deleted field leaves the tombstone as the only sign of a delete */
        CASE WHEN is_bare OR is_wrapped OR is_empty THEN FALSE ELSE :deleted IS NULL END AS ends_by_tombstone
    FROM (
        SELECT u.*, CASE WHEN NOT is_bare THEN :content_is_envelope END AS is_wrapped,
            CASE WHEN NOT is_bare THEN COALESCE(:content_text, '{}') = '{}' END AS is_empty
        FROM :opened AS u
    ) AS s
""")
_FLAT_OP = template("CASE WHEN LOWER(:deleted) = 'true' THEN 'd' ELSE COALESCE(:op, 'u') END")
_EITHER = template("COALESCE(:first, :second)")
_IS_PRESENT = template(":text IS NOT NULL")


def shape_events(stream: Stream, columns: Columns, wanted: Node) -> Node:
    """Each landed row with a `body` that is a bare envelope. A tombstone's has the op 'x'."""
    warehouse = stream.warehouse
    text_type = warehouse.type_name("TEXT")
    stored = columns["record_content"]
    document = warehouse.as_json(stored.of("l"), stored.type)
    if wide := [one.name for one in (*stream.keys, *stream.fields) if _is_wide_decimal(one)]:
        document = warehouse.keep_digits(document, wide)
    metadata = warehouse.as_json(warehouse.cast(literal(None), text_type), text_type)
    if found := columns.get("record_metadata"):
        metadata = warehouse.as_json(found.of("l"), found.type)
    landed = fill(
        _LANDED,
        row_id=columns[stream.aliases.row_id].id,
        loaded_at=columns[stream.aliases.loaded_at].id,
        content=document,
        metadata=metadata,
        landing=stream.landing.node,
        wanted=wanted,
    )
    whole, content = exp.column("document"), exp.column("content")
    told = fill(
        _TOLD,
        landed=landed if isinstance(document, exp.Column) else warehouse.fenced(landed),
        document=warehouse.unpacked(whole),
        is_envelope=warehouse.is_envelope(whole),
    )
    opened = fill(
        _OPENED,
        told=warehouse.fenced(told),
        payload=warehouse.json_part(whole, ["payload"]),
        schema=warehouse.json_part(whole, ["schema"]),
        # An unwrapped row may have columns named as the wrapper's members are.
        has_key=any_of(
            fill(_IS_PRESENT, text=warehouse.json_text(whole, [key.name]))
            for key in stream.keys
            if key.name not in ("payload", "schema")
        ),
    )
    shaped = fill(
        _SHAPED,
        opened=warehouse.fenced(opened),
        content_is_envelope=warehouse.is_envelope(content),
        content_text=warehouse.json_text(content, []),
        tombstone=warehouse.json_object({"op": literal("x")}),
        rewrapped=_rewrapped(stream, content),
        row_schema=warehouse.json_part(whole, ["schema", "fields", 0, "fields"]),
        flat_schema=warehouse.json_part(whole, ["schema", "fields"]),
        deleted=warehouse.json_text(content, ["__deleted"]),
    )
    return warehouse.fenced(shaped)


def _is_wide_decimal(field: Field) -> bool:
    kind = field.type
    return bool(kind and kind.family is Family.DECIMAL and (not kind.size or kind.size[0] > _DOUBLE_DIGITS))


def _rewrapped(stream: Stream, flat: Node) -> Node:
    """The envelope that an unwrapped event came from, as far as its added fields tell."""
    warehouse = stream.warehouse

    def added(name: str) -> Node:
        return warehouse.json_text(flat, [f"__{name}"])

    source = {name: added(f"source_{name}") for name in ("ts_ms", "ts_us")}
    for name in ("snapshot", *stream.source.members):
        source[name] = fill(_EITHER, first=added(name), second=added(f"source_{name}"))
    op = fill(_FLAT_OP, deleted=added("deleted"), op=added("op"))
    return warehouse.json_object(
        {"after": flat, "source": warehouse.json_object(source), "op": op, "ts_ms": added("ts_ms")}
    )
