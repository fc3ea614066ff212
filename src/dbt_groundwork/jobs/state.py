"""Locks and last results, in the project's `.groundwork` folder. `dbt clean` leaves it alone."""

import hashlib
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from filelock import lock_descriptor, unlock_descriptor
from pydantic import AwareDatetime, BaseModel, ValidationError

from dbt_groundwork.errors import GroundworkError, writing

_WHY = "Jobs keep their locks and results there."
_GRACE_SECONDS = 0.2
"""How long to try for a lock: `schedule list` holds one for an instant."""


class AlreadyRunningError(GroundworkError):
    """Another process holds the lock."""


class Record(BaseModel):
    """The last run of a job or a schedule."""

    version: Literal[1] = 1
    result: Literal["running", "succeeded", "failed", "interrupted"] | None = None
    started: AwareDatetime | None = None
    finished: AwareDatetime | None = None
    exit_status: int | None = None
    failed_task: str | None = None
    served_until: AwareDatetime | None = None
    """For a schedule: no due time up to this one is still owed."""


def now() -> datetime:
    return datetime.now(UTC)


def state_folder(root: Path, name: str) -> Path:
    folder = root / ".groundwork" / name
    with writing(folder, _WHY):
        folder.mkdir(parents=True, exist_ok=True)
        if not (ignore := folder.parent / ".gitignore").exists():
            ignore.write_text("*\n", encoding="utf-8")
    return folder


def plain_name(name: str) -> str:
    """A name that is safe in a path or a command, and is this one's alone even where case is ignored."""
    if re.fullmatch(r"[a-z0-9][a-z0-9_-]*", name):
        return name
    return f"{re.sub(r'[^A-Za-z0-9]+', '_', name)[:40]}_{hashlib.sha256(name.encode()).hexdigest()[:8]}"


class Lock:
    """Held while any process has `descriptor` open, so a task that outlives its runner keeps it."""

    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor

    def free(self) -> None:
        """Let go even if a task left a server running."""
        unlock_descriptor(self.descriptor)


class Slot:
    """The lock and record of one job or schedule."""

    def __init__(self, root: Path, kind: Literal["job", "schedule", "scheduler"], name: str) -> None:
        self._root, self._kind, self.name = root, kind, name
        self._record = root / ".groundwork" / f"{kind}s" / f"{plain_name(name)}.json"

    @contextmanager
    def locked(self, patience: float = _GRACE_SECONDS) -> Iterator[Lock]:
        state_folder(self._root, self._record.parent.name)
        with writing(path := self._record.with_suffix(".lock"), _WHY):
            descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
        try:
            deadline = time.monotonic() + patience
            while not lock_descriptor(descriptor, blocking=False):
                if time.monotonic() >= deadline:
                    raise AlreadyRunningError(f"The {self._kind} '{self.name}' is already running.")
                time.sleep(0.05)
            yield Lock(descriptor)
        finally:
            os.close(descriptor)

    def read(self) -> Record:
        try:
            return Record.model_validate_json(self._record.read_bytes())
        except OSError, ValidationError:
            return Record()  # only history is lost, and the next run writes it again

    def last(self) -> Record:
        """The record, with a run whose process died shown as interrupted."""
        if (record := self.read()).result != "running":
            return record
        try:
            with self.locked(0):
                if (record := self.read()).result == "running":
                    record.result = "interrupted"
        except GroundworkError:
            pass
        return record

    def write(self, record: Record) -> None:
        """Call it under the lock."""
        with writing(self._record, _WHY):
            (draft := self._record.with_suffix(".new")).write_text(record.model_dump_json(), encoding="utf-8")
            draft.replace(self._record)
