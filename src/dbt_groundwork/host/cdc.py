"""What the CDC commands need of a dbt project."""

import pickle
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields
from types import SimpleNamespace
from typing import Any, cast

from dbt.contracts.graph.manifest import Manifest

from dbt_groundwork.cdc.aliases import Aliases, aliases_for
from dbt_groundwork.cdc.landing.table import Destination, named_relation
from dbt_groundwork.config.reading import render_env_vars
from dbt_groundwork.errors import GroundworkError
from dbt_groundwork.host.nodes import project_vars
from dbt_groundwork.host.options import ProjectOptions
from dbt_groundwork.host.project import Project, open_project, run_dbt


def project_aliases(project: Project) -> Aliases:
    """The aliases that the vars give one of the project's own models."""
    variables = project_vars(project.runtime_config)
    rendered = render_env_vars(
        {key: name for key, name in variables.items() if key.endswith("__alias")}, "vars"
    )
    return aliases_for(cast(Any, SimpleNamespace(var=rendered.get)))


@contextmanager
def destination(project: Project, name: str) -> Iterator[Destination]:
    """Connect, for the landing table that a user named as SCHEMA.TABLE."""
    relation = named_relation(project.warehouse, name, project.database)
    with project.connect() as session:
        yield Destination(project.warehouse, session, relation, project_aliases(project))


@contextmanager
def open_destination(options: ProjectOptions, name: str) -> Iterator[Destination]:
    """As `destination`, and afterwards the warehouse is free for dbt and for other processes."""
    with open_project(options) as project:
        try:
            with destination(project, name) as to:
                yield to
        finally:
            _release(project.adapter.connections)


def _release(connections: Any) -> None:
    # An adapter for an embedded database keeps its file locked until the process ends, unless told.
    if close := getattr(connections, "close_all_connections", None):
        close()


class WarmDbt:
    """Runs the selected models again and again in this process, from one parse of the project."""

    def __init__(self, options: ProjectOptions, selectors: Sequence[str]) -> None:
        self._options = options
        self._select = [word for selector in selectors for word in ("--select", selector)]
        parsed = self._answer(["parse"])
        # Field by field: dbt's own pickling of a manifest puts its lookups back in each other's places.
        names = [field.name for field in fields(parsed) if not field.name.startswith("_")]
        self._parsed = pickle.dumps({name: getattr(parsed, name) for name in names})
        with open_project(options) as project:
            self._connections = type(project.adapter.connections)
        listing = ["ls", "--resource-type", "model", *self._select]
        if not self._answer(listing, self._manifest()):
            raise GroundworkError(f"--select {' '.join(selectors)} matches no model. Check it with `dbt ls`.")

    def _manifest(self) -> Manifest:
        """A run leaves its compiled SQL in the manifest, so each gets a fresh copy."""
        return Manifest(**pickle.loads(self._parsed))

    def _answer(self, arguments: list[str], manifest: Any = None) -> Any:
        ran = run_dbt([*arguments, "--log-level", "none", "--no-print"], self._options, manifest)
        if ran.exception:
            raise GroundworkError(str(ran.exception).strip())
        return ran.result

    def run(self) -> list[str]:
        """Build the models. Returns what went wrong."""
        try:
            results = self._answer(["run", *self._select], self._manifest())
        except GroundworkError as error:
            return [str(error)]
        finally:
            _release(self._connections)
        return [str(result.message) for result in results if result.status == "error"]
