"""Avro from a schema registry, rewritten as Kafka Connect's JSON converter would have written it.

So Debezium's encodings stay as they are, and each event carries the scales and units of its own schema.
"""

import io
import json
import math
import uuid
from collections.abc import Callable, Mapping
from ctypes import c_float
from dataclasses import dataclass
from functools import partial
from typing import Any

import fastavro
import msgspec
from confluent_kafka.schema_registry import SchemaRegistryClient, SchemaRegistryError

from dbt_groundwork.cdc.landing.kafka.settings import Settings
from dbt_groundwork.cdc.landing.kafka.topic import UnavailableError
from dbt_groundwork.cdc.landing.records import BadRecordError, UnknownSchemaError, check_depth, checked
from dbt_groundwork.errors import GroundworkError

Speller = Callable[[Any], Any]

_ID_BYTES = {0: 4, 1: 16}  # after the magic byte: a number, or a GUID
_NO_SUCH_SCHEMA = 40403
_CONNECT_TYPES = {"int": "int32", "long": "int64", "enum": "string", "fixed": "bytes", "record": "struct"}
_LOGICAL_NAMES = {
    "decimal": "org.apache.kafka.connect.data.Decimal",
    "date": "org.apache.kafka.connect.data.Date",
    "time-millis": "org.apache.kafka.connect.data.Time",
    "timestamp-millis": "org.apache.kafka.connect.data.Timestamp",
    "time-micros": "io.debezium.time.MicroTime",
    "timestamp-micros": "io.debezium.time.MicroTimestamp",
}


@dataclass(frozen=True)
class _Schema:
    parsed: Any
    """None for JSON Schema, whose records are JSON already."""
    connect: bytes = b""
    spell_floats: Speller | None = None


class Registry:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._schemas: dict[bytes, _Schema | BadRecordError] = {}
        given = {name: int(text) if text.isdigit() and name != "ssl.key.password" else text
                 for name, text in settings.registry.items()}  # fmt: skip
        try:
            self._client = SchemaRegistryClient({"timeout": 30, **given})
        except (ValueError, TypeError, OSError) as error:
            raise GroundworkError(
                f"The schema registry's settings are not valid: {settings.redacted(error)}. Correct them."
            ) from None

    def to_json(self, data: bytes, header: bytes | None, *, with_schema: bool) -> bytes:
        """`header` names the schema. Without one, the data starts with that name."""
        start = 0 if header else 1 + _ID_BYTES[data[0]]
        schema = self._schema(header or data[:start])
        if schema.parsed is None:
            return checked(data[start:])
        stream = io.BytesIO(data[start:])
        try:
            value = fastavro.schemaless_reader(stream, schema.parsed)
            payload = msgspec.json.encode(schema.spell_floats(value) if schema.spell_floats else value)
        except Exception as error:  # fastavro has no error class for data that does not fit
            raise BadRecordError(f"not valid Avro for its schema ({type(error).__name__})") from None
        if stream.read(1):
            raise BadRecordError("not valid Avro for its schema (bytes are left over)")
        check_depth(payload)
        if with_schema and isinstance(value, dict):
            return b'{"schema":%b,"payload":%b}' % (schema.connect, payload)
        return payload

    def _schema(self, name: bytes) -> _Schema:
        if name not in self._schemas:
            try:
                self._schemas[name] = self._fetch(name)
            except BadRecordError as error:
                self._schemas[name] = error
        if isinstance(found := self._schemas[name], BadRecordError):
            raise type(found)(*found.args)
        return found

    def _fetch(self, name: bytes) -> _Schema:
        if len(name) - 1 != _ID_BYTES.get(name[0]):
            raise BadRecordError("not valid Avro (no schema id)")
        id_ = str(uuid.UUID(bytes=name[1:])) if name[0] else int.from_bytes(name[1:])
        try:
            found = (
                self._client.get_schema(id_) if isinstance(id_, int) else self._client.get_schema_by_guid(id_)
            )
            texts = self._with_references(found)
        except Exception as error:  # the client lets its HTTP library's errors through
            if isinstance(error, SchemaRegistryError) and error.error_code == _NO_SUCH_SCHEMA:
                raise UnknownSchemaError(f"the registry has no schema {id_}") from None
            raise UnavailableError(
                f"Cannot get schema {id_} from the registry: {self._settings.redacted(error)}. "
                "Check its address and credentials."
            ) from None
        if found.schema_type == "JSON":
            return _Schema(None)
        if found.schema_type not in (None, "AVRO"):
            raise UnknownSchemaError(f"schema {id_} is {found.schema_type}, not Avro or JSON")
        return _compiled(texts)

    def _with_references(self, schema: Any) -> list[str]:
        """The schema's text, after those of the schemas that it refers to."""
        referred = (
            self._client.get_version(one.subject, one.version).schema for one in schema.references or ()
        )
        return [
            *dict.fromkeys(text for one in referred for text in self._with_references(one)),
            schema.schema_str,
        ]


def _compiled(texts: list[str]) -> _Schema:
    described: dict[str, Any] = {}
    plain: dict[str, Any] = {}
    for text in texts:
        full = fastavro.parse_schema(json.loads(text), described)
        # Without logical types, fastavro leaves dates as numbers and decimals as bytes.
        parsed = fastavro.parse_schema(json.loads(text, object_hook=_without_logical_type), plain)
    connect = _connect_schema(full, described, ())
    spell_floats = _float_speller(connect)
    if [field["field"] for field in connect.get("fields", ())][:2] == ["before", "after"]:
        del connect["fields"][2:]  # the rest is the same for every table, and half of the size
    return _Schema(parsed, msgspec.json.encode(connect), spell_floats)


def _without_logical_type(node: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in node.items() if key != "logicalType"}


def _connect_schema(avro: Any, named: Mapping[str, Any], inside: tuple[str, ...]) -> dict[str, Any]:
    if isinstance(avro, list):
        options = [option for option in avro if option != "null"] or ["string"]
        return _connect_schema(options[0], named, inside) | {"optional": "null" in avro}
    node = named.get(avro, {"type": avro}) if isinstance(avro, str) else avro
    kind = node["type"]
    schema: dict[str, Any] = {"type": node.get("connect.type") or _CONNECT_TYPES.get(kind, kind)}
    if kind == "record" and node["name"] not in inside:
        schema["fields"] = [
            _connect_schema(field["type"], named, (*inside, node["name"])) | {"field": field["name"]}
            for field in node["fields"]
        ]
    elif kind in ("array", "map"):
        part = "items" if kind == "array" else "values"
        schema[part] = _connect_schema(node[part], named, inside)
    schema["optional"] = False
    if name := node.get("connect.name") or _LOGICAL_NAMES.get(node.get("logicalType")) or node.get("name"):
        schema["name"] = name
    if parameters := node.get("connect.parameters"):
        schema["parameters"] = parameters
    elif node.get("logicalType") == "decimal":
        scale, precision = str(node.get("scale", 0)), str(node["precision"])
        schema["parameters"] = {"scale": scale, "connect.decimal.precision": precision}
    return schema


def _float_speller(schema: Mapping[str, Any]) -> Speller | None:
    """What respells the floats in a value of this schema, if it has any. All else is encoded as it is."""
    kind = schema["type"]
    if kind in ("float", "double"):
        return partial(_spelt, single=kind == "float")
    if kind in ("array", "map") and (item := _float_speller(schema.get("items") or schema["values"])):
        if kind == "array":
            return lambda items: items and list(map(item, items))
        return lambda items: items and {key: item(one) for key, one in items.items()}
    fields = {one["field"]: spell for one in schema.get("fields", ()) if (spell := _float_speller(one))}
    if not fields:
        return None
    return lambda row: row and row | {name: spell(row[name]) for name, spell in fields.items()}


def _spelt(number: Any, single: bool) -> Any:
    if not isinstance(number, float):
        return number
    if not math.isfinite(number):
        return json.dumps(number)  # NaN, Infinity or -Infinity, as text
    if not single:
        return number
    # The fewest digits that mean the same 32 bits: 0.1, and not 0.10000000149011612.
    shorter = (float(f"{number:.{digits}g}") for digits in range(6, 10))
    return next(one for one in shorter if c_float(one).value == number)
