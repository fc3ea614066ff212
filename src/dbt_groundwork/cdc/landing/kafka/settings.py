"""Client settings, from a properties file and the environment. No secret is ever an argument."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from dbt_groundwork.config.reading import read_text
from dbt_groundwork.errors import GroundworkError

ENV_PREFIX = "GROUNDWORK_KAFKA_"
_REGISTRY = "schema.registry."
_REGISTRY_ONLY = ("basic.auth.", "bearer.auth.")
_PROPERTY = re.compile(r"([\w.-]+)\s*[=:]\s*(.*)")
_SECRET = re.compile(r"password|passphrase|secret|token|user\.info|\.pem|\.config")


@dataclass(frozen=True)
class Settings:
    client: Mapping[str, str] = field(repr=False)
    """In librdkafka's names."""
    registry: Mapping[str, str] = field(repr=False)
    """In the names of confluent-kafka's schema registry client."""

    def redacted(self, text: object) -> str:
        """A library's message, without any secret that it may repeat."""
        message = re.sub(r"(?<=//)[^/\s]*@", "***@", str(text))
        for name, value in (*self.client.items(), *self.registry.items()):
            if value and _SECRET.search(name):
                message = message.replace(value, "***")
        return message


def read_settings(
    bootstrap: str, registry_url: str | None, file: Path | None, environment: Mapping[str, str]
) -> Settings:
    """The arguments win over the environment, which wins over the file."""
    given = _properties(file) if file else {}
    for name, value in environment.items():
        if name.startswith(ENV_PREFIX) and value:
            given[name.removeprefix(ENV_PREFIX).lower().replace("_", ".")] = value
    given["bootstrap.servers"] = bootstrap
    if registry_url:
        given[f"{_REGISTRY}url"] = registry_url
    ours = (_REGISTRY, *_REGISTRY_ONLY)
    registry = {name.removeprefix(_REGISTRY): value for name, value in given.items() if name.startswith(ours)}
    return Settings({name: value for name, value in given.items() if not name.startswith(ours)}, registry)


def _properties(file: Path) -> dict[str, str]:
    found: dict[str, str] = {}
    for number, line in enumerate(map(str.strip, read_text(file).split("\n")), 1):
        if not line or line.startswith(("#", "!")):
            continue
        if not (match := _PROPERTY.fullmatch(line)):
            raise GroundworkError(f"{file}, line {number}: not a setting. Write name=value, on one line.")
        name, value = match[1].lower(), match[2]
        if len(value) > 1 and value[0] == value[-1] in "\"'":
            raise GroundworkError(
                f"{file}, line {number}: the quotes would be part of '{name}'. "
                "Remove them, or if they are meant, set it in the environment."
            )
        if found.setdefault(name, value) != value:
            raise GroundworkError(f"{file}, line {number}: '{name}' is set twice. Remove one.")
    return found
