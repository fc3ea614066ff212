"""The project's `.env` under a plain dbt that was started elsewhere. dbt reads only the nearest one."""

import os
from pathlib import Path

import click
from dbt.config.runtime import load_profile, load_project
from dbt.flags import get_flags
from dbt_common.context import get_invocation_context

from dbt_groundwork.config.dotenv import load_dotenv


def join_dotenv(root: Path) -> None:
    """Add the file's variables, and have dbt read both again as if it had had them from the start."""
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
