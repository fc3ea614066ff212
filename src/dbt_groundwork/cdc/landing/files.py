"""Landing JSON Lines. A file lands whole or not at all, unless its records are too large for that."""

import codecs
import copy
import gzip
import io
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import IO, Any

from dbt_groundwork.cdc.landing.companions import storing
from dbt_groundwork.cdc.landing.receipts import Receipts
from dbt_groundwork.cdc.landing.records import BadRecordError, split_line
from dbt_groundwork.cdc.landing.table import RECEIPTS, Destination, moment
from dbt_groundwork.errors import GroundworkError, WarehouseError
from dbt_groundwork.warehouses.base.landing import Events, RefusedEventError

PIECE_BYTES = 2**20
MAX_LINE_BYTES = 16 * 2**20
_GZIP_MAGIC = b"\x1f\x8b"


@dataclass
class Landed:
    records: int = 0
    skipped: int = 0
    """Records that an earlier landing of the same bytes has stored."""


class _Counted(io.RawIOBase):
    """Reports progress, and gives back the bytes that were read to recognise gzip."""

    def __init__(self, stream: IO[bytes], advance: Callable[[float], None]) -> None:
        self._stream, self._advance = stream, advance
        self.head = stream.read(len(_GZIP_MAGIC))

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if self.head:
            size = len(self.head)
            buffer[:size], self.head = self.head, b""
        else:
            size = self._stream.readinto(buffer)  # type: ignore[attr-defined]
        self._advance(size)
        return size


class _Reader:
    """A stream as pieces of whole lines, and those as batches of records."""

    def __init__(self, name: str, stream: IO[bytes], advance: Callable[[float], None]) -> None:
        self._name, self._stream, self._advance = name, stream, advance
        self._line = 1
        self.landed = Landed()
        self.finished = False
        self.committed = 0
        """Records that stay landed if the rest is refused."""

    def pieces(self) -> Iterator[bytes]:
        try:
            counted = _Counted(self._stream, self._advance)
            zipped, plain = counted.head == _GZIP_MAGIC, io.BufferedReader(counted)
            stream = gzip.GzipFile(fileobj=plain) if zipped else plain
            bom = codecs.BOM_UTF8
            while piece := stream.read(PIECE_BYTES):
                yield (piece + stream.readline(MAX_LINE_BYTES + 1)).removeprefix(bom)
                bom = b""
        except (OSError, EOFError, zlib.error) as error:
            reason = getattr(error, "strerror", None) or error
            raise GroundworkError(
                f"Cannot read {self._name}: {reason}. {self._outcome()}. Get a whole copy."
            ) from None

    def batches(self, pieces: Iterable[bytes], receipts: Receipts) -> Iterator[Events]:
        for piece, known in receipts.sift(pieces):
            if known is not None:
                self._line += piece.count(b"\n")
                self.landed.skipped += known
                continue
            events = self.parse(piece)
            receipts.note(piece, len(events))
            self.landed.records += len(events)
            if events:
                yield events
        self.finished = True

    def parse(self, piece: bytes) -> Events:
        if not piece.isascii():  # files that were joined keep their BOMs
            piece = piece.removeprefix(codecs.BOM_UTF8).replace(b"\n" + codecs.BOM_UTF8, b"\n")
        lines = io.BytesIO(piece).readlines()  # far quicker than split
        longest = max(lines, key=len) if len(piece) > MAX_LINE_BYTES else b""
        if len(longest.rstrip(b"\n")) > MAX_LINE_BYTES:
            problem = f"longer than {MAX_LINE_BYTES >> 20} MiB"
            raise self.fault(self._line + lines.index(longest), problem, "Write one JSON object a line")
        try:
            if not piece.isascii():
                piece.decode()
        except UnicodeDecodeError as error:
            number = self._line + piece.count(b"\n", 0, error.start)
            raise self.fault(number, "not UTF-8", "Save the file as UTF-8") from None
        contents, metadata, numbers = [], [], []
        for number, line in enumerate(lines, self._line):
            if not line.isspace():
                try:
                    content, meta = split_line(line)
                except BadRecordError as error:
                    raise self.fault(number, str(error), _remedy(line)) from None
                contents.append(content)
                metadata.append(meta)
                numbers.append(number)
        self._line += len(lines)
        if b"\r" in piece:  # valid JSON has one only as white space
            contents, metadata = ([one.replace(b"\r", b" ") for one in part] for part in (contents, metadata))
        return Events(contents, metadata, numbers)

    def fault(self, line: int, problem: str, remedy: str) -> GroundworkError:
        return GroundworkError(
            f"{self._name}, line {line}: {problem}. {self._outcome()}. {remedy}, and land it again."
        )

    def _outcome(self) -> str:
        if self.committed:
            return f"{self.committed:,} records before it were landed, and will be passed over"
        return "Nothing of this file was landed"


def _remedy(line: bytes) -> str:
    if b"\0" in line[:4]:
        return "Save the file as UTF-8"
    if b"\r" in line.strip():
        return "End its lines with LF or CRLF, not CR alone"
    if line.strip() == b"{" or line.lstrip().startswith(b"["):
        return "Write one JSON object a line, as `jq -c` does"
    return "Correct or remove the line"


def land_file(
    to: Destination,
    name: str,
    stream: IO[bytes],
    *,
    again: bool = False,
    dry_run: bool = False,
    advance: Callable[[float], None] = lambda _: None,
) -> Landed:
    """Land one stream, less any start of it that was landed before, unless `again`."""
    reader, warehouse, table = _Reader(name, stream, advance), to.warehouse, to.stored()
    pieces = reader.pieces()
    if not (table or dry_run or warehouse.creates_while_landing):
        # Here a table cannot be taken back, so it waits until the file starts well.
        start = list(islice(pieces, 1))
        copy.copy(reader).parse(b"".join(start))
        pieces, table = chain(start, pieces), to.ensure()
    if dry_run:
        for _ in reader.batches(pieces, Receipts(to, None if again else table)):
            pass
        return reader.landed
    try:
        with warehouse.bounded_memory(to.session):
            batches = None
            while not reader.finished:
                with storing(to, RECEIPTS):
                    table, now = table or to.stored() or to.create(), to.now()
                    if batches is None:
                        receipts = Receipts(to, None if again else table)
                        batches = reader.batches(pieces, receipts)
                    warehouse.append_events(to.session, table, warehouse.one_commit(batches), moment(now))
                    receipts.write(now)
                reader.committed = reader.landed.records
    except RefusedEventError as error:
        raise reader.fault(error.place, str(error), "Correct or remove the line") from None
    except WarehouseError as error:
        raise WarehouseError(f"Cannot land {name} in {to.relation.sql}: {error}") from None
    return reader.landed
