"""The project's CDC models and their sources, for `groundwork cdc`."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from dbt_groundwork.cdc.aliases import Aliases
from dbt_groundwork.cdc.landing.sample import read_sample
from dbt_groundwork.cdc.landing.scaffold import Answers, model_text
from dbt_groundwork.cdc.landing.sources import dbt_name, source_yaml
from dbt_groundwork.cdc.landing.status import Reader, table_status
from dbt_groundwork.cdc.landing.table import Destination
from dbt_groundwork.errors import GroundworkError
from dbt_groundwork.host.cdc import destination
from dbt_groundwork.host.migrations.parsing import folders
from dbt_groundwork.host.model import notes_of
from dbt_groundwork.host.nodes import node_relation
from dbt_groundwork.host.project import Project
from dbt_groundwork.sql import Relation


def _place(relation: Relation) -> tuple[str, ...]:
    return tuple((part or "").lower() for part in (relation.database, relation.schema, relation.name))


def scaffold(
    project: Project, table_name: str, answers: Answers, model: str | None, folder: Path | None
) -> dict[Path, str]:
    """The files to write: a model, and its source unless the project declares that already."""
    manifest = project.manifest
    with destination(project, table_name) as to:
        if (table := to.stored(reading=True)) is None:
            raise GroundworkError(f"{table_name} does not exist. Land events in it first.")
        sample = read_sample(to, table)
    declared = {
        (one.source_name, one.name): _place(node_relation(project.runtime_config, one))
        for one in manifest.sources.values()
    }
    source = next((names for names, place in declared.items() if place == _place(to.relation)), None)
    model = model or f"stg_{dbt_name(to.relation.name)}"
    if dbt_name(model) != model.lower():
        raise GroundworkError(f"'{model}' cannot name a model. Use letters, digits and underscores.")
    config = project.runtime_config
    homes = [project.root / path for path in config.model_paths if path not in folders(config)]
    folder = project.root / (folder or next(iter(homes), Path("models")) / "cdc")
    if not any(folder.resolve().is_relative_to(home.resolve()) for home in homes):
        raise GroundworkError(
            f"dbt reads no model from {folder}. Give a --dir under one of `model-paths`, such as models/cdc."
        )
    files = {}
    if source is None:
        source = dbt_name(to.relation.schema or ""), dbt_name(to.relation.name)
        if source in declared:
            raise GroundworkError(
                f"The source {'.'.join(source)} is another table. Declare {table_name} under a name of yours."
            )
        files[folder / f"{model}_source.yml"] = source_yaml(project.warehouse, table, project.database)
    files[folder / f"{model}.sql"] = model_text(sample, table_name, source, to.aliases, answers)
    taken = any(node.name == model and node.resource_type == "model" for node in manifest.nodes.values())
    if taken or any(path.exists() for path in files):
        raise GroundworkError(
            f"The project has '{model}' already, so nothing was written. Give another --name."
        )
    return files


def status(project: Project) -> list[dict[str, Any]]:
    """One entry for each landing table that a CDC model reads."""
    manifest = project.manifest
    readers: dict[tuple[Relation, str, str], list[Reader]] = defaultdict(list)
    for node in sorted(manifest.nodes.values(), key=lambda node: node.name):
        if note := notes_of(node).get("cdc"):
            aliases = Aliases(**note["aliases"])
            landing = _landing(project, node, note["source"])
            reader = Reader(
                node.name,
                node_relation(project.runtime_config, node),
                node.config.materialized,
                [*note["key"], *note["fields"]],
            )
            readers[landing, aliases.row_id, aliases.loaded_at].append(reader)
    with project.connect() as session:
        return [
            table_status(
                Destination(project.warehouse, session, landing, Aliases(row_id=row_id, loaded_at=loaded_at)),
                models,
            )
            for (landing, row_id, loaded_at), models in readers.items()
        ]


def _landing(project: Project, node: Any, noted: list[Any]) -> Relation:
    """The model noted a source and its table, or no schema and a ref, or the parts of a name in text."""
    manifest, (schema, name) = project.manifest, noted
    for unique_id in node.depends_on.nodes:
        parent = manifest.sources.get(unique_id) or manifest.nodes[unique_id]
        if (getattr(parent, "source_name", None), parent.name) == (schema, name):
            return node_relation(project.runtime_config, parent)
    return project.warehouse.relation(project.database, schema or project.schema, name)
