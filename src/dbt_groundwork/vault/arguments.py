"""From a table macro's call to its spec."""

import difflib
from collections.abc import Mapping, Sequence
from typing import Any

from dbt_groundwork.config.reading import parse_yaml, validate
from dbt_groundwork.errors import GroundworkError, suggest
from dbt_groundwork.loading import Mode, Model
from dbt_groundwork.vault.settings import Settings
from dbt_groundwork.vault.specs import Arguments


def read[ArgumentsT: Arguments](
    model: Model, macro: str, spec: type[ArgumentsT], args: Sequence[Any], kwargs: Mapping[str, Any]
) -> ArgumentsT:
    """A call's arguments. A key in `yaml_metadata` beats the argument of that name."""
    names = ["yaml_metadata", *spec.model_fields]
    if len(args) > len(names):
        raise GroundworkError(f"{macro}() takes at most {len(names)} arguments: {', '.join(names)}.")
    for key in kwargs.keys() - names:
        raise GroundworkError(f"{macro}() has no argument '{key}'. {suggest(key, names)}")
    given = {**dict(zip(names, args, strict=False)), **kwargs}
    written = given.pop("yaml_metadata", None) or {}
    if isinstance(written, str):
        written = parse_yaml(written, f"yaml_metadata of {macro}()") or {}
    if not isinstance(written, Mapping):
        raise GroundworkError(f"yaml_metadata of {macro}() must map argument names to values, as in YAML.")
    for key, value in written.items():
        if key in names:
            given[key] = given.get(key) if value is None else value
        elif difflib.get_close_matches(str(key).lower(), set(names) - written.keys(), cutoff=0.75):
            raise GroundworkError(f"{macro}() has no argument '{key}'. {suggest(str(key), names)}")
        elif model.mode is Mode.PARSE:
            model.say(f"Model {model.name}: {macro}() has no argument '{key}', so it is ignored.")
    settings = Settings(model)
    for name, var in spec.aliases.items():
        if name in names and not given.get(name):
            given[name] = settings.text(var)
    return validate(spec, given, f"{macro}()")
