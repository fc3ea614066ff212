"""The `groundwork` command. Each subcommand lives in the module of its name, imported only when run."""

import atexit
import gc
import os
from importlib import import_module
from typing import Any

import click

from dbt_groundwork.config import NO_OTHER_DOTENV
from dbt_groundwork.errors import GroundworkError

_COMMANDS = {
    "init": "Add dbt-groundwork to a dbt project, or start a new one.",
    "demo": "Write an example project and build it on DuckDB.",
    "land": "Load Debezium events from files or Kafka into a landing table.",
    "cdc": "Scaffold CDC models, and report on them.",
    "vault": "Check the Data Vault, or draw it.",
    "migrate": "Apply run-once migrations, and manage their history.",
    "env": "Clone production for a developer, compare it, and clean up.",
    "run": "Run jobs.",
    "schedule": "List, check, serve and export schedules.",
    "docs": "Generate and serve dbt's docs.",
    "export": "Write a plain dbt project that needs no plugin.",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"{__name__}.{cmd_name}").command if cmd_name in _COMMANDS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(_COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        if NO_OTHER_DOTENV not in os.environ:
            os.environ[NO_OTHER_DOTENV] = "1"
            ctx.call_on_close(lambda: os.environ.pop(NO_OTHER_DOTENV))
        try:
            return super().invoke(ctx)
        except GroundworkError as error:
            raise click.ClickException(str(error)) from None
        except ModuleNotFoundError as error:
            if error.name not in ("dbt", "dbt_common"):
                raise
            raise click.ClickException(
                "dbt is not installed here. Install dbt-groundwork with an extra, such as [duckdb]."
            ) from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="dbt-groundwork")
def main() -> None:
    """The layers below a dbt project's marts."""


def program() -> None:
    """`main` as a process of its own."""
    # Searching dbt's many long-lived objects for garbage would take a second of each command.
    gc.set_threshold(50_000, 5, 5)
    atexit.register(gc.freeze)
    main()
