"""Records on their way to a cluster, as Parquet files in a folder that it can read."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib import import_module
from itertools import chain
from pathlib import Path
from uuid import uuid4

from dbt_groundwork.errors import GroundworkError, WarehouseError
from dbt_groundwork.warehouses.base.counting import Numbered
from dbt_groundwork.warehouses.session import Session

FOLDER_VARIABLE = "GROUNDWORK_SPARK_FOLDER"
_FILE_BYTES = 16 * 2**20  # compressed


@dataclass(frozen=True)
class Folder:
    """An empty folder, for one landing."""

    place: str
    """As the cluster knows it."""
    put: Callable[[Path], None]
    """Copies a local file into it."""

    @property
    def sql(self) -> str:
        return f"parquet.`{self.place.replace('`', '``')}`"

    def is_read(self, session: Session, scratch: Path) -> bool:
        """Whether a file gets in, and the cluster finds it."""
        try:
            self.put(_write(scratch, iter(())))
            session.query(f"SELECT COUNT(*) FROM {self.sql}")
        except WarehouseError:
            return False
        return True

    def fill(self, session: Session, scratch: Path, batches: Numbered) -> None:
        sent = 0

        def counted() -> Numbered:
            nonlocal sent
            for ids, events in batches:
                sent += len(events)
                yield ids, events

        # On this thread, to which dbt's connection belongs.
        rest = counted()
        for opening in rest:
            self.put(file := _write(scratch, chain([opening], rest)))
            file.unlink()
        ((found,),) = session.query(f"SELECT COUNT(*) FROM {self.sql}")
        if found != sent:
            raise WarehouseError(f"The cluster finds {found} of {sent} records in {self.place}. Try again.")


def _write(scratch: Path, batches: Numbered) -> Path:
    """One file, of as many batches as fill it."""
    arrow, path = import_module("pyarrow"), scratch / f"{uuid4().hex}.parquet"
    shape = arrow.schema({"place": arrow.int64(), "content": arrow.string(), "metadata": arrow.string()})
    with (
        path.open("wb") as file,
        import_module("pyarrow.parquet").ParquetWriter(file, shape, use_dictionary=False) as writer,
    ):
        for ids, events in batches:
            writer.write_table(arrow.table([ids, events.contents, events.metadata], schema=shape))
            if file.tell() >= _FILE_BYTES:
                break
    return path


@contextmanager
def folder_in(place: str) -> Iterator[Folder]:
    """A new folder below a path or a URI, such as s3a://bucket/landing. It is removed afterwards."""
    files, name = import_module("pyarrow.fs"), f"groundwork-{uuid4().hex}"
    scheme, _, rest = place.rpartition("://")
    if not scheme:
        scheme, rest = "file", Path(rest).resolve().as_posix()
    rest = f"{rest.rstrip('/')}/{name}"
    try:
        if scheme == "file":
            system, path = files.LocalFileSystem(), rest
        else:  # s3a is Hadoop's name for it
            system, path = files.FileSystem.from_uri(f"{'s3' if scheme == 's3a' else scheme}://{rest}")
        system.create_dir(path)
    except (OSError, ValueError) as error:
        raise GroundworkError(f"Cannot write to {place}: {error}. Check {FOLDER_VARIABLE}.") from None

    def put(file: Path) -> None:
        files.copy_files(str(file), f"{path}/{file.name}", destination_filesystem=system)

    try:
        yield Folder(f"{scheme}://{rest}", put)
    finally:
        with suppress(OSError):  # the first error is the one to report
            system.delete_dir(path)
