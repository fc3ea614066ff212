"""Checking and splitting JSON without interpreting it, so that every number lands as it was written."""

import re
from itertools import accumulate

import msgspec

MAX_DEPTH = 1000
_ABSENT = msgspec.Raw()
_STEPS = {ord("["): 1, ord("{"): 1, ord("]"): -1, ord("}"): -1}
_OTHER_BYTES = bytes(set(range(256)) - {ord('"'), *_STEPS})
_STRING = re.compile(rb'"[^"]*"?')


class BadRecordError(ValueError):
    """The text says why, as a phrase."""


class UnknownSchemaError(BadRecordError):
    """The record may be sound, and the settings at fault."""


class _Line(msgspec.Struct, gc=False):
    record_content: msgspec.Raw = _ABSENT
    record_metadata: msgspec.Raw = _ABSENT
    # As Snowflake unloads them.
    RECORD_CONTENT: msgspec.Raw = _ABSENT
    RECORD_METADATA: msgspec.Raw = _ABSENT


_decode_line = msgspec.json.Decoder(_Line | None).decode
_decode_any = msgspec.json.Decoder(msgspec.Raw).decode
_OPEN_BRACE = ord("{")


def split_line(line: bytes) -> tuple[bytes, bytes]:
    """The content and metadata of a line that has them, or else the line as a bare value. Empty is NULL."""
    if len(line) > 2 * MAX_DEPTH:
        check_depth(line)
    try:
        found = _decode_line(line)
    except msgspec.DecodeError as error:
        raise _explained(error) from None
    if found is None:
        return b"", b""
    content = bytes(found.record_content or found.RECORD_CONTENT)
    metadata = bytes(found.record_metadata or found.RECORD_METADATA)
    if not (content or metadata):
        return line.strip(), b""
    if not (content and metadata and content[0] == metadata[0] == _OPEN_BRACE):
        return as_object(content, "record_content"), as_object(metadata, "record_metadata")
    return content, metadata


def checked(text: bytes) -> bytes:
    """Any JSON value, on one line."""
    check_depth(text)
    try:
        if not text.isascii():
            text.decode()
        return bytes(_decode_any(text)).replace(b"\n", b" ").replace(b"\r", b" ")
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise _explained(error) from None


def check_depth(json: bytes) -> None:
    """The decoder takes more levels than a warehouse does, whose error would fail the whole batch."""
    if json.count(b"[") + json.count(b"{") <= MAX_DEPTH:
        return
    marks = json.replace(b"\\\\", b"").replace(b'\\"', b"").translate(None, _OTHER_BYTES)
    brackets = _STRING.sub(b"", marks.replace(b'""', b""))
    if MAX_DEPTH + 1 in accumulate(map(_STEPS.__getitem__, brackets)):
        raise BadRecordError(f"nested too deeply (over {MAX_DEPTH:,} levels)")


def as_object(json: bytes, what: str) -> bytes:
    """The object itself, or nothing for null."""
    if json in (b"", b"null"):
        return b""
    if json[0] != _OPEN_BRACE:
        raise BadRecordError(f"{what} is not a JSON object")
    return json


def _explained(error: Exception) -> BadRecordError:
    if isinstance(error, UnicodeDecodeError):
        return BadRecordError(f"not UTF-8 (byte {error.start})")
    if isinstance(error, msgspec.ValidationError):
        return BadRecordError("not a JSON object")
    return BadRecordError(f"not valid JSON: {str(error).removeprefix('JSON is malformed: ').lower()}")
