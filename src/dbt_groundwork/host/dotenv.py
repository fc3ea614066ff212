"""The project's `.env` under a plain dbt that was started elsewhere. dbt reads only the nearest one."""

import os
import re
from pathlib import Path

import click
from dbt.config.runtime import load_profile, load_project
from dbt.flags import get_flags
from dbt_common.context import get_invocation_context
from dotenv import dotenv_values, find_dotenv

from dbt_groundwork.config import FILE_NAME, NO_OTHER_DOTENV
from dbt_groundwork.config.dotenv import load_dotenv, read_dotenv
from dbt_groundwork.config.reading import read_text
from dbt_groundwork.errors import GroundworkError

_CHOOSES_TARGET = re.compile(r"DBT_(ENGINE_)?(TARGET|PROFILE|PROFILES_DIR)")


def _refuse_other_dotenv(root: Path) -> None:
    """dbt has read it already. It must not send a developer to production, or to a colleague's schemas."""
    nearest = NO_OTHER_DOTENV not in os.environ and find_dotenv(usecwd=True)
    if not nearest or Path(nearest).parent.samefile(root):
        return
    settings = set(re.findall(r"\w+", read_text(root / FILE_NAME)))
    if "clone_from" not in settings:
        return
    own = read_dotenv(root)
    for name, value in dotenv_values(nearest).items():
        steers = name in settings or _CHOOSES_TARGET.fullmatch(name)
        if steers and os.environ.get(name) == value != own.get(name):
            raise GroundworkError(
                f"dbt took {name} from {nearest}, which is not this project's, so nothing was written. "
                f"Give it the same value in {root.resolve() / '.env'}, or remove it from the other file."
            )


def join_dotenv(root: Path) -> None:
    """Add the file's variables, and have dbt read both again as if it had had them from the start."""
    _refuse_other_dotenv(root)
    if not (added := load_dotenv(root)):
        return
    invocation = get_invocation_context()
    invocation._env = {**invocation.env, **{name: os.environ[name] for name in added}}
    invocation._env_secrets = None
    context, flags = click.get_current_context(silent=True), get_flags()
    if context is None or "project" not in (context.obj or {}) or flags.WHICH in ("deps", "clean"):
        return
    for flag in ("TARGET", "PROFILE"):
        chosen = getattr(flags, flag, None) or added.get(f"DBT_ENGINE_{flag}") or added.get(f"DBT_{flag}")
        for spelling in (flag, flag.lower()):
            object.__setattr__(flags, spelling, chosen)
    threads = getattr(flags, "THREADS", None)
    profile = load_profile(flags.PROJECT_DIR, flags.VARS, flags.PROFILE, flags.TARGET, threads)
    context.obj["profile"] = profile
    context.obj["project"] = load_project(flags.PROJECT_DIR, flags.VERSION_CHECK, profile, flags.VARS)
