"""From landed events to the rows of a journal. Each event is parsed once."""

from collections.abc import Mapping

from sqlglot import exp

from dbt_groundwork.cdc.codecs import HINT_MARK, PLAIN_HINT
from dbt_groundwork.cdc.fields import Field
from dbt_groundwork.cdc.shapes import shape_events
from dbt_groundwork.cdc.sources import SOURCES
from dbt_groundwork.cdc.stream import Stream
from dbt_groundwork.cdc.types import Family
from dbt_groundwork.sql import Columns, Kind, Node, fill, literal, template
from dbt_groundwork.warehouses.base.decoding import JsonPath

_TEXTS = template("""
    SELECT :key_texts AS :keys, op,
        CASE WHEN op <> 'r' THEN 0
            WHEN :snapshot = 'true' THEN 1
            WHEN :snapshot IN ('first', 'first_in_data_collection') THEN 2
            WHEN :snapshot IN ('last', 'last_in_data_collection') THEN 3 ELSE 0 END AS mark,
        ends_by_tombstone,
        COALESCE(
            CAST(:source_us AS BIGINT), CAST(COALESCE(:source_ms, create_ms, :handled_ms) AS BIGINT) * 1000,
            :landed_micros
        ) AS source_time,
        :position AS log_position,
        CAST(COALESCE(create_ms, :handled_ms) AS BIGINT) AS sent_time,
        CASE WHEN offset_text IS NOT NULL THEN COALESCE(CAST(partition_text AS INT), 0)
            END AS kafka_partition,
        CAST(offset_text AS BIGINT) AS kafka_offset,
        row_id, loaded_at, :texts AS :slots
    FROM :spread AS p
""")
_EVENTS = template("""
    SELECT :key_values AS :keys,
        t.:header,
        CASE WHEN op = 'u' THEN op WHEN op IN ('c', 'd', 'r') THEN op WHEN op IN ('t', 'x', 'm') THEN op
            ELSE :unknown_op END AS op,
        t.:slots
    FROM :texts AS t
""")
_KEY_TEXT = template("""
    COALESCE(:after, CASE WHEN op = 'd' THEN :before WHEN op = 'x' THEN COALESCE(:key, :wrapped_key) END)
""")
# Inside a COALESCE, DuckDB would parse every event again for its connector.
_POSITION = template("""
    CASE WHEN :member IS NOT NULL THEN :position
        WHEN :connector NOT IN (:others) OR :connector IS NULL THEN :position
        WHEN :wrong_engine THEN :position END
""")
# An optimizer may drop a last branch that gives NULL, and with it the error.
_KEY = template("""
    CASE WHEN :text IS NOT NULL THEN :value WHEN op NOT IN ('c', 'u', 'd', 'r') THEN NULL WHEN :missing
        THEN :value END
""")
_SENTENCE = template(":opening || CAST(t.row_id AS TEXT) || :closing")
_WRONG_ENGINE = template(":opening || CAST(row_id AS TEXT) || :middle || :connector || :closing")
_VALUE = template("CASE WHEN op = 'd' THEN :before ELSE :after END")
_BEFORE = template("COALESCE(:before, :after)")
_UNLESS_LEFT_OUT = template("CASE WHEN :left_out THEN :text ELSE :kept END")
_NOT_EMPTY = template("NULLIF(:text, '')")
_HINTED = template("""
    CASE WHEN described IS NULL AND NOT :is_doubtful THEN :text WHEN :is_placeholder THEN :text
        ELSE COALESCE(:text || :mark || :hint, :text) END
""")
_UNIT = template("""
    CASE WHEN :name LIKE '%.Micro%' THEN '6' WHEN :name LIKE '%.Nano%'
        THEN '9'
        WHEN :name LIKE '%.Time' OR :name LIKE '%.Timestamp' THEN '3' END
""")
_SCALE = template("""
    CASE WHEN :is_number THEN :plain WHEN described IS NULL THEN NULL WHEN :kind = 'bytes' THEN :scale
        ELSE :plain END
""")
# Only text that could also be base64 is worth a second look at the event.
_IS_DOUBTFUL = template("""
    CASE WHEN ASCII(:text) BETWEEN 48 AND 57 THEN LENGTH(:text) % 4 = 0 AND STRPOS(:text, '.') = 0
        ELSE FALSE END
""")
_HAS_NO_STRING = template("""STRPOS(:text, '"') = 0""")
_IS_NUMBER = template("COALESCE(:after, FALSE) OR COALESCE(:before, FALSE)")

HEADER = (
    "mark",
    "ends_by_tombstone",
    "source_time",
    "log_position",
    "sent_time",
    "kafka_partition",
    "kafka_offset",
    "row_id",
    "loaded_at",
)
"""The journal's columns between the key and `op`, which the fields follow."""


def parse_events(stream: Stream, columns: Columns, wanted: Node) -> Node:
    """Journal rows for the landing table's rows `l` that meet the condition."""
    warehouse = stream.warehouse
    texts = _Texts(stream)
    spread = warehouse.spread(shape_events(stream, columns, wanted), "body", texts.paths)
    in_metadata = {"partition_text": ["partition"], "offset_text": ["offset"], "create_ms": ["CreateTime"]}
    spread = warehouse.fenced(warehouse.spread(spread, "metadata", in_metadata))
    loaded_at = warehouse.cast(exp.column("loaded_at"), warehouse.type_name("TIMESTAMP"))
    rows = fill(
        _TEXTS,
        key_texts=texts.keys,
        keys=stream.key_slots,
        landed_micros=warehouse.to_micros(loaded_at, Kind.TIMESTAMP),
        position=_position(stream, texts.position),
        texts=texts.values,
        slots=stream.slots,
        spread=spread,
        **texts.header,
    )
    return fill(
        _EVENTS,
        key_values=[
            _key(stream, field, slot) for field, slot in zip(stream.keys, stream.key_slots, strict=True)
        ],
        keys=stream.key_slots,
        unknown_op=warehouse.fail(
            _sentence(
                stream, "The 'op' of ", " is none that Debezium sends. Remove it from the landing table."
            ),
            warehouse.type_name("TEXT"),
        ),
        header=[warehouse.name(name) for name in HEADER],
        slots=stream.slots,
        texts=rows,
    )


def _position(stream: Stream, members: Mapping[str, Node]) -> Node:
    """Another engine's events have none of these members, and would be ordered without their log."""
    warehouse, name = stream.warehouse, stream.source.name
    connector = warehouse.json_text(exp.column("body"), ["source", "connector"])
    message = fill(
        _WRONG_ENGINE,
        opening=literal(f"The source_engine is '{name}', but {stream.event_name()} "),
        connector=connector,
        middle=literal(" comes from the connector '"),
        closing=literal("'. Give that as source_engine."),
    )
    return fill(
        _POSITION,
        position=stream.source.position(members),
        member=members[stream.source.members[0]],
        connector=connector,
        others=[literal(other) for other in SOURCES if other != name],
        wrong_engine=warehouse.fail(message, warehouse.type_name("BOOLEAN")),
    )


def _sentence(stream: Stream, opening: str, closing: str) -> Node:
    return fill(_SENTENCE, opening=literal(f"{opening}{stream.event_name()} "), closing=literal(closing))


def _key(stream: Stream, field: Field, slot: exp.Identifier) -> Node:
    text = exp.Column(this=slot.copy(), table=exp.to_identifier("t"))
    message = _sentence(
        stream,
        f"The key field '{field.name}' is missing or NULL in ",
        ". Give 'pk_fields' as the events spell them, letter case included. Remove a record that is no "
        "change of a row, such as a heartbeat or JSON that was stored as a string.",
    )
    missing = stream.warehouse.fail(message, stream.warehouse.type_name("BOOLEAN"))
    return fill(_KEY, text=text, value=stream.decode(field, text, exp.column("row_id", "t")), missing=missing)


class _Texts:
    """The paths to take from a body, and the journal's texts in terms of them."""

    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self._warehouse = stream.warehouse
        self._body = exp.column("body")
        self.paths: dict[str, JsonPath] = {"op": ["op"]}
        self.header = {
            "source_us": self._take("source", "ts_us"),
            "source_ms": self._take_if_needed("source", "ts_ms"),
            "handled_ms": self._take_if_needed("ts_ms"),
            "snapshot": self._take_if_needed("source", "snapshot"),
        }
        self.position: Mapping[str, Node] = {
            name: self._warehouse.json_text(self._body, ["source", name])
            if name in stream.source.rare_members
            else self._take("source", name)
            for name in stream.source.members
        }
        self.keys = [self._hinted(field, self._key(field)) for field in stream.keys]
        self.values = [self._hinted(field, self._value(field)) for field in stream.fields]

    def _take(self, *path: str) -> Node:
        name = f"text_{len(self.paths)}"
        self.paths[name] = path
        return exp.column(name)

    def _take_if_needed(self, *path: str) -> Node:
        """For what only some events need, though it may be all those of one table."""
        if self._warehouse.keeps_json_parsed:
            return self._warehouse.json_text(self._body, path)
        return self._take(*path)

    def _key(self, field: Field) -> Node:
        metadata = exp.column("metadata")
        return fill(
            _KEY_TEXT,
            after=self._take("after", field.name),
            before=self._take_if_needed("before", field.name),
            key=self._warehouse.json_text(metadata, ["key", field.name]),
            wrapped_key=self._warehouse.json_text(metadata, ["key", "payload", field.name]),
        )

    def _value(self, field: Field) -> Node:
        after = self._take("after", field.name)
        if not self._stream.reads_before:
            return after
        before = fill(_BEFORE, before=self._take_if_needed("before", field.name), after=after)
        if field.type and field.type.family not in (Family.TEXT, Family.BINARY):
            # Without REPLICA IDENTITY FULL, a NOT NULL column of any type may hold ''.
            before = fill(_NOT_EMPTY, text=before)
        return fill(_VALUE, before=before, after=after)

    def _untyped(self, field: Field, text: Node) -> Node:
        warehouse, metadata = self._warehouse, exp.column("metadata")
        parts = [warehouse.json_part(self._body, [side, field.name]) for side in ("after", "before")]
        if field in self._stream.keys:
            parts += [warehouse.json_part(metadata, ["key", *at, field.name]) for at in ([], ["payload"])]
        if (kept := warehouse.untyped_text(text, parts)) is None:
            return text
        return fill(_UNLESS_LEFT_OUT, left_out=self._stream.is_placeholder(field, text), text=text, kept=kept)

    def _hinted(self, field: Field, text: Node) -> Node:
        """The text, and after it what the event says of its scale or unit."""
        warehouse, kind = self._warehouse, field.type
        if kind is None:
            return self._untyped(field, text)
        if kind.family not in (Family.DECIMAL, Family.TIME, Family.TIMESTAMP):
            return text
        entry = warehouse.json_find(exp.column("described"), "field", field.name)

        def described(*path: str) -> Node:
            return warehouse.json_text(entry, ["items", *path] if kind.is_array else path)

        if kind.family is not Family.DECIMAL:
            hint, is_doubtful = fill(_UNIT, name=described("name")), literal(False)
        else:
            is_doubtful = literal(True) if kind.is_array else fill(_IS_DOUBTFUL, text=text)
            sides = {
                side: warehouse.json_is_number(self._body, [side, field.name]) for side in ("after", "before")
            }
            hint = fill(
                _SCALE,
                kind=described("type"),
                scale=described("parameters", "scale"),
                plain=literal(PLAIN_HINT),
                is_number=fill(_HAS_NO_STRING, text=text) if kind.is_array else fill(_IS_NUMBER, **sides),
            )
        is_placeholder = self._stream.is_placeholder(field, text)
        return fill(
            _HINTED,
            text=text,
            is_doubtful=is_doubtful,
            is_placeholder=is_placeholder,
            mark=literal(HINT_MARK),
            hint=hint,
        )
