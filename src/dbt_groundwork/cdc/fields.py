"""The items of `fields` and `pk_fields`."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from string import Formatter
from typing import Any, Literal

from dbt_groundwork.cdc.types import Family, SourceType, source_type
from dbt_groundwork.config.reading import Spec, validate
from dbt_groundwork.errors import GroundworkError

MAX_FIELDS = 1000
_DIGITS = {"ms": 3, "us": 6, "ns": 9}
_PLAIN_CAST = re.compile(
    r"\s*(?:\{0?\}\s*::\s*([\w ]+(?:\([\d, ]+\))?)|cast\(\{0?\} as ([\w ]+(?:\([\d, ]+\))?)\))\s*", re.I
)


class _Options(Spec):
    type: str | None = None
    is_date: Literal[True] | None = None
    unit: Literal["ms", "us", "ns"] | None = None
    encoding: Literal["precise", "string"] | None = None
    optional: bool = False


@dataclass(frozen=True)
class Field:
    name: str
    """As the events spell it."""
    expression: str | None = None
    """The user's SQL, with `{}` for the value."""
    type: SourceType | None = None
    declared: str = ""
    """The type as the user wrote it."""
    encoding: str | None = None
    optional: bool = False

    @property
    def slot(self) -> str:
        """Ends the name of its column in the journal. No name of a user's can make it clash, or too long."""
        stem = re.sub("[^a-z0-9]", "_", self.name.lower())[:30]
        return f"{stem}_{hashlib.sha256(self.name.encode()).hexdigest()[:6]}"

    @property
    def cast_type(self) -> str | None:
        """The type, if the expression is no more than a cast."""
        found = _PLAIN_CAST.fullmatch(self.expression or "")
        return (found[1] or found[2]).strip() if found else None

    def sql(self, value: str) -> str:
        """The user's expression of this value."""
        parts = Formatter().parse(self.expression or "{}")
        return "".join(text + ("" if hole is None else value) for text, hole, _, _ in parts)


def parse_fields(items: Any, argument: str, engine: str) -> list[Field]:
    if isinstance(items, str) or not isinstance(items, Sequence):
        raise GroundworkError(f"'{argument}' must be a list, such as ['name', {{'age': {{'type': 'int'}}}}].")
    if len(items) > MAX_FIELDS:
        raise GroundworkError(f"'{argument}' has over {MAX_FIELDS} items. Split them over several models.")
    try:
        return [_field(item, engine) for item in items]
    except GroundworkError as error:
        raise GroundworkError(f"In '{argument}': {error}") from None


def _field(item: Any, engine: str) -> Field:
    if isinstance(item, str) and item:
        return Field(item)
    if not isinstance(item, dict) or len(item) != 1 or not all(key and isinstance(key, str) for key in item):
        raise GroundworkError(f"{item!r} must be a name, or a mapping of one name to its type or SQL.")
    ((name, form),) = item.items()
    if isinstance(form, str):
        return _expression(name, form)
    options = validate(_Options, form, f"'{name}'")
    if (options.type and options.is_date) or not (options.type or options.is_date or options.optional):
        raise GroundworkError(f"'{name}' needs either 'type' or 'is_date: true'.")
    declared = options.type or ("date" if options.is_date else "text")
    try:
        found = source_type(declared, engine if options.type else "postgresql")
    except GroundworkError as error:
        raise GroundworkError(f"'{name}': {error}") from None
    if options.unit:
        if found.family not in (Family.TIME, Family.TIMESTAMP):
            raise GroundworkError(f"'{name}': only a time or a timestamp with no zone has a 'unit'.")
        found = replace(found, digits=_DIGITS[options.unit])
    if options.encoding and found.family is not Family.DECIMAL:
        raise GroundworkError(f"'{name}': only a decimal has an 'encoding'.")
    return Field(name, None, found, declared, options.encoding, options.optional)


def _expression(name: str, sql: str) -> Field:
    try:
        holes = {hole for _, hole, _, _ in Formatter().parse(sql) if hole is not None}
    except ValueError:
        holes = {"?"}
    if holes - {"", "0"}:
        raise GroundworkError(f"'{name}': in {sql!r}, {{}} is the value. Write other braces twice.")
    if re.search(r"\brecord_(content|metadata)\b", sql, re.I):
        raise GroundworkError(f"'{name}': {sql!r} can read only the field's own value, which is {{}}.")
    if not holes and re.fullmatch(r"[A-Za-z][\w ]*(\([\d, ]+\))?", sql) and sql.lower() != "null":
        raise GroundworkError(f"'{name}': {sql!r} has no {{}}. For a type, write {{'type': {sql!r}}}.")
    return Field(name, sql, declared=sql)
