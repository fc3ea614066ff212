"""Reading what users write: text files, YAML, and mappings that must fit a spec."""

import io
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2
import yaml
from jinja2.sandbox import SandboxedEnvironment
from pydantic import BaseModel, ConfigDict, ValidationError, ValidationInfo, field_validator
from pydantic_core import PydanticUseDefault

from dbt_groundwork.errors import GroundworkError, suggest

MAX_FILE_BYTES = 16 * 2**20
MAX_YAML_DEPTH = 64
MAX_YAML_VALUES = 1_000_000

_SIGNS_OF_BARE_TEXT = ("cannot start any token", "alphabetic or numeric character", "unhashable key")
_NO_BREAK_SYNTAX = re.compile(r"^ *(?:-|[\w.-]+:)\xa0")
_MAPPING = "Input should be a mapping of keys to values"
_IN_YAML_TERMS = {"model_type": _MAPPING, "dict_type": _MAPPING, "tuple_type": "Input should be a list"}


class Spec(BaseModel):
    """Settings that a user wrote. An unknown key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, coerce_numbers_to_str=True)

    @field_validator("*", mode="wrap")
    @classmethod
    def _blank_is_unset(cls, value: Any, check: Any, info: ValidationInfo) -> Any:
        """A key whose entries are all commented out keeps its default."""
        try:
            return check(value)
        except ValidationError:
            if value is None and not cls.model_fields[str(info.field_name)].is_required():
                raise PydanticUseDefault from None
            raise


def read_text(path: Path) -> str:
    """The file's text, without a BOM and with LF line ends."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)  # a pipe has no size to ask for
        if len(data) > MAX_FILE_BYTES:
            raise GroundworkError(f"{path} is larger than {MAX_FILE_BYTES >> 20} MiB. Split it up.")
        return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig").read()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise GroundworkError(f"{path} is not UTF-8 (line {line}). Save it as UTF-8.") from None
    except OSError as error:
        raise GroundworkError(f"Cannot read {path}: {error.strerror}.") from None


class _Loader(yaml.CSafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        # YAML keeps the last of two equal keys, which would drop a setting without a word.
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.value != "<<":
                if key.value in seen:
                    raise yaml.MarkedYAMLError(None, None, f"'{key.value}' is set twice", key.start_mark)
                if key.value.startswith("\xa0"):
                    problem = "it is indented with a no-break space. Retype the indent"
                    raise yaml.MarkedYAMLError(None, None, problem, key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


class _AsWritten(_Loader):
    """YAML would turn `on` into True, `1.10` into 1.1 and `12:30` into 750. A spec knows its own types."""

    def text(self, node: yaml.ScalarNode) -> str:
        return str(node.value)

    def whole_number(self, node: yaml.ScalarNode) -> int | str:
        number = self.construct_yaml_int(node)
        return number if str(number) == node.value else str(node.value)

    def truth(self, node: yaml.ScalarNode) -> bool | str:
        # These two stay, so that `soft_delete: true` is refused and not taken for a column's name.
        return {"true": True, "false": False}.get(node.value.lower(), str(node.value))


_AsWritten.add_constructor("tag:yaml.org,2002:int", _AsWritten.whole_number)
_AsWritten.add_constructor("tag:yaml.org,2002:bool", _AsWritten.truth)
for _tag in ("float", "timestamp"):
    _AsWritten.add_constructor(f"tag:yaml.org,2002:{_tag}", _AsWritten.text)


def parse_yaml(text: str, origin: str, *, as_written: bool = False) -> Any:
    """The value of a YAML document. `origin` names it in errors. `as_written` leaves types to a spec."""
    try:
        _check_size(yaml.parse(text, Loader=_Loader), origin)
        return yaml.load(text, Loader=_AsWritten if as_written else _Loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        hint = _hint(str(error.problem), text.split("\n", line)[:line])
        raise GroundworkError(f"{origin}, line {line}: not valid YAML: {error.problem}.{hint}") from None
    except (yaml.YAMLError, ValueError) as error:
        raise GroundworkError(f"{origin}: not valid YAML: {error}.") from None


def _hint(problem: str, lines: list[str]) -> str:
    """The usual causes, which libyaml's words do not name. `lines` ends at the problem."""
    if lines[-1].startswith("```"):
        return " Remove the ``` lines, which are Markdown's."
    if lines[-1].lstrip(" ").startswith("\t"):
        return " Indent with spaces, not tabs."
    if spaced := [number for number, line in enumerate(lines, 1) if _NO_BREAK_SYNTAX.search(line)]:
        return f" Line {spaced[-1]} has a no-break space. Retype it as a plain one."
    if re.search(r'"[^"]*\\', lines[-1]) and ("escape" in problem or "hexdecimal" in problem):
        return " In double quotes a backslash starts an escape. Use single quotes."
    if any(sign in problem for sign in _SIGNS_OF_BARE_TEXT):
        return " Put text that starts with @, * or {{ in quotes."
    return ""


def _check_size(events: Iterator[Any], origin: str) -> None:
    """Measure the document as its aliases would expand, before building it."""
    values = characters = 0
    opened: list[tuple[str | None, int, int]] = []
    sizes: dict[str | None, tuple[int, int]] = {}
    for event in events:
        if isinstance(event, yaml.AliasEvent):
            more, longer = sizes.get(event.anchor, (1, 0))
            values, characters = values + more, characters + longer
        elif isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = 1, len(event.value)
            values, characters = values + 1, characters + len(event.value)
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, values, characters))
            sizes[event.anchor] = MAX_YAML_VALUES, 0  # used inside itself, it would never end
            values += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, first_value, first_character = opened.pop()
            sizes[anchor] = values - first_value, characters - first_character
        if len(opened) > MAX_YAML_DEPTH:
            raise GroundworkError(f"{origin} is nested over {MAX_YAML_DEPTH} deep. Simplify it.")
        if values > MAX_YAML_VALUES or characters > MAX_FILE_BYTES:
            raise GroundworkError(
                f"{origin} expands to over {MAX_YAML_VALUES:,} values or {MAX_FILE_BYTES >> 20} MiB. "
                "Simplify it."
            )


def validate[SpecT: BaseModel](spec: type[SpecT], value: Any, origin: str) -> SpecT:
    """`value` as a `spec`, or one error that lists what is wrong with it."""
    try:
        return spec.model_validate(value)
    except ValidationError as error:
        problems = dict.fromkeys(_describe(spec, problem) for problem in error.errors())
        raise GroundworkError(f"{origin}: {' '.join(list(problems)[:5])}") from None


def _describe(spec: type[BaseModel], problem: Mapping[str, Any]) -> str:
    place = ".".join(str(part) for part in problem["loc"] if "[" not in str(part))
    if problem["type"] == "missing":
        return f"'{place}' is required."
    if problem["type"] == "extra_forbidden":
        schema = spec.model_json_schema()
        known = _keys_at(schema, problem["loc"][:-1], schema.get("$defs", {}))
        return f"'{place}' is not a known key. {suggest(str(problem['loc'][-1]), known)}"
    message = str(problem["msg"]).removeprefix("Value error, ").rstrip(".")
    message = _IN_YAML_TERMS.get(problem["type"], message)
    return f"'{place}': {message}." if place else f"{message}."


def _keys_at(schema: Any, place: Sequence[str | int], named: Mapping[str, Any]) -> list[str]:
    """The keys that a JSON schema allows at one place in a document."""
    if not isinstance(schema, dict):
        return []
    if "$ref" in schema:
        return _keys_at(named[schema["$ref"].rpartition("/")[2]], place, named)
    if "anyOf" in schema:
        # Where there is a real choice, pydantic puts the name of the option into the place.
        ways = (place, place[1:]) if place else (place,)
        found = ([key for one in schema["anyOf"] for key in _keys_at(one, way, named)] for way in ways)
        return next(filter(None, found), [])
    keys = schema.get("properties", {})
    if not place:
        return list(keys)
    inner = keys.get(place[0]) or schema.get("items") or schema.get("additionalProperties")
    return _keys_at(inner, place[1:], named)


def render_env_vars(value: Any, origin: str) -> Any:
    """`value` with `{{ env_var(...) }}` filled in, in all its strings."""
    if isinstance(value, Mapping):
        return {render_env_vars(key, origin): render_env_vars(item, origin) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [render_env_vars(item, origin) for item in value]
    if not isinstance(value, str) or ("{{" not in value and "{%" not in value):
        return value

    def env_var(name: str, default: str | None = None) -> str:
        if (found := os.environ.get(name, default)) is None:
            raise GroundworkError(
                f"{origin} needs the environment variable {name}. Set it, or add it to .env."
            )
        return found

    jinja = SandboxedEnvironment(undefined=jinja2.StrictUndefined)
    jinja.filters.update(dict.fromkeys(("as_bool", "as_number", "as_text"), str))
    try:
        return jinja.from_string(value).render(env_var=env_var)
    except (jinja2.TemplateError, TypeError, ValueError, ArithmeticError, RecursionError) as error:
        raise GroundworkError(f"{origin}: cannot render {value[:200]!r}: {error}.") from None
