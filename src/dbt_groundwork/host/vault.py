"""A project's vault, for the `vault` commands."""

from collections.abc import Iterator
from contextlib import contextmanager

from dbt.context.providers import generate_runtime_macro_context

from dbt_groundwork.errors import GroundworkError
from dbt_groundwork.host.model import DbtModel, noted_in
from dbt_groundwork.host.project import Project
from dbt_groundwork.vault.catalog import ENTITY, Entity


def entities_of(project: Project) -> dict[str, Entity]:
    entities = {name: Entity(**note) for name, note in noted_in(project.manifest, ENTITY).items()}
    if not entities:
        raise GroundworkError(
            f"{project.root} has no vault models: none calls a macro such as datavault4dbt.hub."
        )
    return entities


@contextmanager
def operation(project: Project) -> Iterator[DbtModel]:
    """What `dbt run-operation` would give a macro of the project's own, on an open connection."""
    manifest, config = project.manifest, project.runtime_config
    macro = manifest.macros["macro.groundwork.bridge"]
    with project.connect():
        yield DbtModel(generate_runtime_macro_context(macro, config, manifest, config.project_name))
