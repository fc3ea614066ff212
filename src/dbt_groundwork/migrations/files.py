"""Migration files: what a name means, the order, and the checksum."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from pathlib import PurePath

from dbt_groundwork.errors import GroundworkError

CHECKSUM_RULE = "v1:"
NEW_FILE_NOTE = "Applied once. Do not edit it after that."

_VERSION = r"[0-9]{1,30}(?:[._][0-9]{1,30})*"
_NAME = re.compile(rf"([0-9]{{1,30}})|([VU])({_VERSION})(?:__.*)?|R__.+", re.IGNORECASE)
_MARKS_AS_MIGRATION = r"""\{\{\s*config\(\s*materialized\s*=\s*(?:'migration'|"migration")\s*\)\s*\}\}"""
_HEADER = re.compile(
    rf"{_MARKS_AS_MIGRATION}|\{{\{{\s*dbt_migrations\.enforce_migration_dependancy\(\s*\)\s*\}}\}}"
)
_JINJA = re.compile(r"\{[{%#]")


@dataclass(frozen=True, order=True)
class Version:
    """Compared part by part, as numbers: 1.10 follows 1.9, and 1.0 is 1."""

    parts: tuple[int, ...]
    text: str = field(compare=False)

    @classmethod
    def parse(cls, text: str) -> Version:
        if not (found := re.fullmatch(rf"[Vv]?({_VERSION})", text.strip())):
            raise GroundworkError(f"'{text}' is not a version. Write numbers and dots, such as 3 or 1.2.0.")
        written = found[1].replace("_", ".")
        parts = [int(part) for part in written.split(".")]
        while len(parts) > 1 and parts[-1] == 0:
            parts.pop()
        return cls(tuple(parts), written)

    @property
    def number(self) -> str:
        """As the history stores it, the same however it was written."""
        return ".".join(map(str, self.parts))

    def __str__(self) -> str:
        return self.text


class Role(Enum):
    VERSIONED = "versioned"
    REPEATABLE = "repeatable"
    UNDO = "undo"


Key = Version | str
"""What the history knows a migration by: its version, or a repeatable file's name in lower case."""


def read_name(path: str) -> tuple[Role, Version | None]:
    file = PurePath(path)
    if file.suffix.lower() != ".sql" or not (found := _NAME.fullmatch(file.stem)):
        raise GroundworkError(
            f"{path} has no usable name for a migration. Rename it like 3.sql, V1.2.0__add_stage.sql, "
            "R__functions.sql or U1.2.0__add_stage.sql, with two underscores."
        )
    number, letter, version = found.groups()
    if not (number or version):
        return Role.REPEATABLE, None
    return Role.UNDO if letter in ("U", "u") else Role.VERSIONED, Version.parse(number or version)


def clean(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").strip()


def checksum(text: str) -> str:
    # MD5 is the one digest that plain dbt's Jinja has, so an exported project can check files too.
    return CHECKSUM_RULE + hashlib.md5(clean(text).encode(), usedforsecurity=False).hexdigest()


UNWRITTEN = (checksum(""), checksum(f"-- {NEW_FILE_NOTE}"))
"""A run may come between creating a file and writing it. Nothing ran then, so writing it is no edit."""


def plain_sql(text: str) -> str | None:
    """The SQL of a file whose only Jinja is the two header lines. It needs no rendering."""
    sql = _HEADER.sub("", text)
    return None if _JINJA.search(sql) else sql


@dataclass(frozen=True)
class Migration:
    path: str
    text: str
    """As written, before Jinja."""
    role: Role
    version: Version | None
    transaction: bool = True
    per_environment: bool = False
    """Applied again in a clone, which has production's history but not its functions or stages."""

    @classmethod
    def of(cls, path: str, text: str, **settings: bool) -> Migration:
        role, version = read_name(path)
        return cls(path, clean(text), role, version, **settings)

    @cached_property
    def name(self) -> str:
        return PurePath(self.path).stem

    @property
    def key(self) -> Key:
        return self.version or self.name.lower()

    def checksum(self, rendered: str = "") -> str:
        """A repeatable file also changes when a var or a macro changes its SQL."""
        return checksum(f"{self.text}\n{clean(rendered)}" if self.role is Role.REPEATABLE else self.text)


class Files:
    """A project's migrations, in the order in which they are applied."""

    def __init__(self, migrations: Iterable[Migration], disabled: Iterable[Migration] = ()) -> None:
        self.forward: dict[Key, Migration] = {}
        self.undo: dict[Key, Migration] = {}
        for file in sorted(migrations, key=lambda file: (file.version is None, file.key, file.path)):
            group = self.undo if file.role is Role.UNDO else self.forward
            if (other := group.setdefault(file.key, file)) is not file:
                shared = "name" if file.version is None else "version"
                raise GroundworkError(f"{other.path} and {file.path} have the same {shared}. Rename one.")
        self.disabled = {file.key for file in disabled if file.role is not Role.UNDO} - self.forward.keys()


def next_stem(existing: Iterable[str], description: str, version: Version | None = None) -> str:
    """The name, without V or U, of a migration that follows these paths."""
    taken = [found for role, found in map(read_name, existing) if found and role is Role.VERSIONED]
    if version in taken:
        raise GroundworkError(f"There is already a migration with version {version}. Choose another.")
    *before, last = max(taken).text.split(".") if taken else ["0"]
    return f"{version or '.'.join([*before, str(int(last) + 1).zfill(len(last))])}__{slug(description)}"


def slug(description: str) -> str:
    if not 0 < len(words := "_".join(re.findall(r"[^\W_]+", description.lower()))) <= 100:
        raise GroundworkError("A migration's name needs 1 to 100 letters or digits, such as 'add stage'.")
    return words
