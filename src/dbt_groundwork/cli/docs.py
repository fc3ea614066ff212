"""`groundwork docs`."""

import contextlib
import os
import threading
import webbrowser

import click

from dbt_groundwork.cli.common import project_options
from dbt_groundwork.cli.jobs import exits_with_status, open_catalog
from dbt_groundwork.errors import GroundworkError
from dbt_groundwork.host.options import ProjectOptions
from dbt_groundwork.jobs.docs import docs_server, is_generated
from dbt_groundwork.jobs.processes import Children, search_path
from dbt_groundwork.jobs.state import state_folder


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8080, show_default=True, help="0 takes any.")
@click.option("--generate/--no-generate", default=True, help="Generate the docs, or use the last ones.")
@click.option("--serve/--no-serve", default=True, help="Serve them, or only generate them.")
@click.option("--browser/--no-browser", default=None, help="Open a browser. By default, only on a terminal.")
@project_options
@exits_with_status
def command(port: int, generate: bool, serve: bool, browser: bool | None, options: ProjectOptions) -> int:
    """Generate dbt's docs and DAG, and serve them to this machine only."""
    catalog, options = open_catalog(options)
    # Not dbt's target folder, where the next run would replace the manifest.
    folder = state_folder(catalog.root, "docs")
    # The port is taken first, so that a busy one is reported before the slow part.
    with docs_server(folder, port) if serve else contextlib.nullcontext() as server:
        if generate:
            # In a process of its own, so that a DuckDB file is free again while we serve.
            words = ["dbt", "docs", "generate", "--target-path", str(folder), *options.dbt_arguments()]
            with (children := Children()).supervised():
                try:
                    status = children.run(words, catalog.root, {**os.environ, "PATH": search_path()})
                except FileNotFoundError:
                    raise ModuleNotFoundError(name="dbt") from None
            if status:
                return status
        if not is_generated(folder):
            raise GroundworkError("There are no docs yet. Leave out --no-generate.")
        if server is None:
            click.echo(f"The docs are in {folder}.")
            return 0
        address = f"http://127.0.0.1:{server.server_port}/"
        click.echo(f"Serving the docs at {address} Press Ctrl+C to stop.")
        if os.isatty(1) if browser is None else browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        with contextlib.suppress(KeyboardInterrupt):
            server.serve_forever()
    return 0
