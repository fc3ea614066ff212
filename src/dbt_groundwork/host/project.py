"""A dbt project as our commands use it: found, configured and connected by dbt itself."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import click
from dbt.adapters.factory import get_adapter, register_adapter
from dbt.cli import requires
from dbt.cli.main import cli, dbtRunner
from dbt.mp_context import get_mp_context
from dbt.parser.manifest import ManifestLoader
from dbt_common.exceptions import DbtBaseException

from dbt_groundwork.config.file import Config, check_opted_in, read_config
from dbt_groundwork.errors import GroundworkError
from dbt_groundwork.host.options import ProjectOptions
from dbt_groundwork.host.session import DbtSession, connected
from dbt_groundwork.warehouses import Warehouse, warehouse_for


class Project:
    def __init__(self, options: ProjectOptions, runtime_config: Any) -> None:
        self.options = options
        self.runtime_config = runtime_config
        self.root = Path(runtime_config.project_root)
        self.target_name: str = runtime_config.target_name
        self.warehouse: Warehouse = warehouse_for(runtime_config.credentials.type)
        self.database: str | None = runtime_config.credentials.database
        self.schema: str = runtime_config.credentials.schema

    @cached_property
    def config(self) -> Config:
        return read_config(self.root)

    @cached_property
    def adapter(self) -> Any:
        register_adapter(self.runtime_config, get_mp_context())
        return get_adapter(self.runtime_config)

    @cached_property
    def manifest(self) -> Any:
        """dbt's parsed project. It takes a second or more, so only commands that need it ask."""
        from dbt.context.providers import generate_runtime_macro_context

        self.adapter.set_macro_context_generator(generate_runtime_macro_context)
        return ManifestLoader.get_full_manifest(self.runtime_config)

    def connect(self) -> AbstractContextManager[DbtSession]:
        return connected(self.adapter)


@contextmanager
def open_project(options: ProjectOptions) -> Iterator[Project]:
    """Load the profile and project as dbt would. dbt has one set of adapters: close before `run_dbt`."""
    arguments = [
        "--quiet",
        "--log-level-file",
        "none",
        "--no-send-anonymous-usage-stats",
        *options.dbt_arguments(),
    ]
    load = requires.preflight(
        requires.profile(requires.project(requires.runtime_config(lambda context: None)))
    )
    try:
        with cli.commands["parse"].make_context(
            "parse", arguments, parent=cli.make_context("dbt", ["parse"])
        ) as context:
            load(context)
            project = Project(options, context.obj["runtime_config"])
            check_opted_in(project.root)
            yield project
    except click.BadParameter as error:
        # Click would show the usage of a dbt command that nobody typed.
        raise GroundworkError(error.format_message()) from None
    except DbtBaseException as error:
        reason = str(getattr(error, "msg", None) or error).strip()
        path = getattr(getattr(error, "node", None), "original_file_path", "")
        raise GroundworkError(reason if path in reason else f"{path}: {reason}") from None


def run_dbt(arguments: Sequence[str], options: ProjectOptions, manifest: Any = None) -> Any:
    """Run a dbt command in this process, and return dbt's result."""
    return dbtRunner(manifest=manifest).invoke([*arguments, *options.dbt_arguments()])
