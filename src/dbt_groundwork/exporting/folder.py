"""The exported folder. A record of what was written there keeps every other file safe."""

import hashlib
import json
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import Literal

from dbt_groundwork.config.reading import Spec, parse_yaml, read_text, validate
from dbt_groundwork.errors import GroundworkError, listed

RECORD = ".groundwork-export.json"

Files = Mapping[str, bytes | Path]
"""By path in the export: the content, or a file to copy."""


class _Record(Spec):
    format: Literal[1] = 1
    files: dict[str, str] = {}


def _digest(content: bytes | Path) -> str:
    data = content.read_bytes() if isinstance(content, Path) else content
    # Git may change line ends at checkout.
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()


class Folder:
    def __init__(self, root: Path, files: Files) -> None:
        self._root, self._files = root.resolve(), files
        record = root / RECORD
        written = parse_yaml(read_text(record), str(record)) if record.is_file() else {}
        self._written = validate(_Record, written, str(record)).files
        self._wanted = {name: _digest(content) for name, content in sorted(files.items())}
        paths = {name: self._path(name) for name in sorted({*self._wanted, *self._written})}
        self._present = {name: _digest(path) for name, path in paths.items() if path.is_file()}

    def changes(self) -> dict[str, str]:
        """Each file that differs from what an export would leave, and what an export does to it."""
        changes = {}
        for name in sorted({*self._wanted, *self._present}):
            if (present := self._present.get(name)) != (wanted := self._wanted.get(name)):
                changes[name] = "add" if present is None else "remove" if wanted is None else "replace"
        return changes

    def check_ours(self) -> None:
        changed = self.changes().keys() & self._present.keys()
        edited = {name for name in changed if self._present[name] != self._written.get(name)}
        if foreign := {*edited, *self._in_the_way()}:
            raise GroundworkError(
                f"Nothing was written: in {self._root}, {listed(foreign)} did not come from an "
                "export, or changed since. Move any edits to the original project, and delete these files."
            )

    def write(self) -> None:
        self.check_ours()
        changes = self.changes()
        # Removals go first: one may free the name of a folder.
        for name in sorted(changes, key=self._wanted.__contains__):
            if changes[name] == "remove":
                self._remove(self._path(name))
            else:
                self._put(name, self._files[name])
        if self._wanted != self._written:
            record = json.dumps(_Record(files=self._wanted).model_dump(), indent=2)
            self._put(RECORD, f"{record}\n".encode())

    def _in_the_way(self) -> Iterator[str]:
        """Folders where a file must go, and files where a folder must go."""
        for name in self._wanted:
            if self._path(name).is_dir():
                yield name
            for parent in map(str, PurePosixPath(name).parents):
                if parent not in self._written and (self._root / parent).is_file():
                    yield parent

    def _path(self, name: str) -> Path:
        path = self._root / name
        if not path.resolve().is_relative_to(self._root):
            raise GroundworkError(f"'{name}' would be outside {self._root}. Export to a new folder.")
        return path

    def _put(self, name: str, content: bytes | Path) -> None:
        path = self._path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".{path.name}.groundwork-draft")
        if isinstance(content, Path):
            shutil.copyfile(content, draft)
        else:
            draft.write_bytes(content)
        draft.replace(path)

    def _remove(self, path: Path) -> None:
        path.unlink()
        while (path := path.parent) != self._root and not any(path.iterdir()):
            path.rmdir()
