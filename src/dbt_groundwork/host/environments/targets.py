"""Whether the target is a cloned environment, and of what, from profiles.yml and groundwork.yml."""

import difflib
from collections.abc import Mapping
from contextvars import ContextVar
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dbt.config.profile import read_profile
from dbt.config.renderer import ProfileRenderer
from dbt.flags import get_flags
from dbt_common.exceptions import DbtBaseException

from dbt_groundwork.config import FILE_NAME
from dbt_groundwork.config.file import Config, read_config
from dbt_groundwork.errors import GroundworkError, suggest

if TYPE_CHECKING:
    from dbt_groundwork.environments.names import Names, Target

_SERVER_KEYS = ("host", "port", "account")

unnamed: ContextVar[bool] = ContextVar("unnamed", default=False)
"""Set by commands that concern all of a target's environments, and so need no prefix."""


def names_of(runtime_config: Any) -> Names | None:
    """The mapping in force, if the target is a cloned environment."""
    return getattr(runtime_config.credentials, "groundwork_names", None)


def stamp(runtime_config: Any) -> str:
    """Text that changes with the mapping, so that dbt's saved parse is not used for another."""
    names = names_of(runtime_config)
    return repr((names.settings, names.own, names.production)) if names else ""


def written_targets(runtime_config: Any) -> Mapping[str, Any]:
    profile = read_profile(get_flags().PROFILES_DIR).get(runtime_config.profile_name) or {}
    return profile.get("outputs") or {}


def read_target(runtime_config: Any, name: str) -> Target:
    """Where another target keeps its relations. Its credentials are not rendered, so need not be at hand."""
    from dbt_groundwork.environments.names import Target

    outputs, own = written_targets(runtime_config), runtime_config.credentials
    if name not in outputs:
        raise GroundworkError(
            f"{FILE_NAME} clones from '{name}', which is not a target in profiles.yml. "
            f"{suggest(name, outputs)} Only its type, database and schema are read; it needs no password."
        )
    written = own.translate_aliases(outputs[name])

    def value(key: str) -> str | None:
        try:
            rendered = ProfileRenderer(runtime_config.cli_vars).render_value(written.get(key), (key,))
        except DbtBaseException as error:
            if key in ("user", *_SERVER_KEYS):
                return None
            raise GroundworkError(f"Cannot read `{key}` of target '{name}': {error.msg}") from None
        return None if rendered is None else str(rendered)

    if value("type") != own.type:
        raise GroundworkError(f"Target '{name}' must be of type {own.type}, as the target that clones it is.")
    if not hasattr(own, "path"):
        server = {key: found for key in _SERVER_KEYS if (found := value(key))}
        return Target(name, value("database"), value("schema") or own.schema, None, value("user"), server)
    file = _file(value("path") or ":memory:")
    database = value("database") or file.name.lstrip(".").partition(".")[0]
    return Target(name, database, value("schema") or "main", file)


def _file(path: str) -> Path:
    return Path(path).expanduser().absolute()


def settle(runtime_config: Any) -> None:
    """If the target is a cloned environment, work out its names, and move its own schema under them."""
    root = Path(runtime_config.project_root)
    if root.resolve() != Path(get_flags().PROJECT_DIR).resolve():
        return  # an installed package
    config, target = read_config(root), runtime_config.target_name
    if not config.environments or unnamed.get() or names_of(runtime_config):
        return
    _check_environments(runtime_config, config)
    if not (written := config.environments.get(target)) or not written.clone_from:
        return
    from dbt_groundwork.environments.names import Names, Target
    from dbt_groundwork.warehouses import warehouse_for

    settings, credentials = config.environment(target), runtime_config.credentials
    if written.schema_prefix and not settings.schema_prefix:
        settings = settings.model_copy(update={"schema_prefix": " "})  # an empty variable is no choice
    production = read_target(runtime_config, settings.clone_from or "")
    file = _file(credentials.path) if production.file else None
    server = {key: str(found) for key in _SERVER_KEYS if (found := getattr(credentials, key, None))}
    user = getattr(credentials, "user", None)
    own = Target(target, credentials.database, credentials.schema, file, user, server)
    names = Names(warehouse_for(credentials.type), settings, own, production)
    # Hooks, operations and migrations name things through `target.schema` and `target.database`.
    own = replace(own, database=names.database(production.database), schema=names.schema(production.schema))
    names = replace(names, own=own)
    names.check_settings()
    _check_attachments(runtime_config, names)
    credentials.groundwork_written_schema = credentials.schema
    credentials.groundwork_names = names
    credentials.schema = own.schema
    credentials.database = own.database


def _check_environments(runtime_config: Any, config: Config) -> None:
    target, environments = runtime_config.target_name, config.environments
    cloned = config.clones
    origin, own = f"{FILE_NAME}, environment '{target}'", environments.get(target)
    if own and not own.clone_from and (own.schema_prefix or own.databases or own.sources):
        raise GroundworkError(
            f"{origin}: names are mapped only with `clone_from`. Add it, or remove the rest."
        )
    if cloned.get(target) in cloned:
        raise GroundworkError(
            f"{origin}: '{cloned[target]}' is itself a clone. Clone from production instead."
        )
    if target not in environments and target not in cloned.values():
        # Running unmapped because of a typing error would write to production.
        unused = {name.lower(): name for name in cloned.keys() - written_targets(runtime_config).keys()}
        for near in difflib.get_close_matches(target.lower(), unused, n=1, cutoff=0.8):
            raise GroundworkError(
                f"{FILE_NAME} has an environment '{unused[near]}', but the target is '{target}'. Spell them "
                f"alike; or, if '{target}' is no clone, add `{target}: {{}}` under `environments`."
            )


def _check_attachments(runtime_config: Any, names: Names) -> None:
    from dbt_groundwork.environments.names import same_file

    for attached in getattr(runtime_config.credentials, "attach", None) or ():
        if names.production.file and same_file(_file(attached.path), names.production.file):
            raise GroundworkError(
                f"Target '{names.own.name}' attaches production's file, which would lock production out even "
                "if read-only. Remove it from `attach`: `groundwork env clone` copies the sources."
            )
