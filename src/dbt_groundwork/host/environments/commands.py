"""The `groundwork env` commands, on a dbt project."""

import glob
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from dbt_groundwork.config import FILE_NAME
from dbt_groundwork.environments.clone import Action, Clone, Options, Outcome
from dbt_groundwork.environments.diff import Difference, diff
from dbt_groundwork.environments.names import Names, address, same_file
from dbt_groundwork.environments.plan import Form, Item
from dbt_groundwork.environments.records import Record, all_records, entry_for, own_record
from dbt_groundwork.errors import GroundworkError
from dbt_groundwork.host.environments import nodes
from dbt_groundwork.host.environments.migrations import inheritance
from dbt_groundwork.host.environments.targets import names_of, read_target, unnamed, written_targets
from dbt_groundwork.host.nodes import Selector
from dbt_groundwork.host.options import ProjectOptions
from dbt_groundwork.host.project import Project, open_project, run_dbt

Progress = Callable[[float], None]


def _not_a_clone(project: Project) -> GroundworkError:
    cloned = project.config.clones
    way = (
        f"Pass --target {' or '.join(cloned)}." if cloned else f"Add an environment that has to {FILE_NAME}."
    )
    return GroundworkError(
        f"Target '{project.target_name}' has no `clone_from`, so it is treated as production. {way}"
    )


def _names(project: Project) -> Names:
    if not (names := names_of(project.runtime_config)):
        raise _not_a_clone(project)
    return names


def _items(project: Project, select: Sequence[str], exclude: Sequence[str]) -> dict[str, Item]:
    names, config, manifest = _names(project), project.runtime_config, project.manifest
    names.check_reach()
    selected = Selector(config, manifest).matching(select, exclude) if select or exclude else None
    items = nodes.items(names, config, manifest, selected)
    if select and not any(item.selected and item.form is not Form.HISTORY for item in items.values()):
        raise GroundworkError(f"--select {' '.join(select)} matches no model, seed or snapshot.")
    return items


def clone(
    options: ProjectOptions, select: Sequence[str], exclude: Sequence[str], how: Options, progress: Progress
) -> list[Outcome]:
    """Copy the tables, and have dbt build what reads them."""
    with open_project(options) as project:
        items, manifest = _items(project, select, exclude), project.manifest
        overwrite = how.overwrite and not (select or exclude)
        inherited, migrations = inheritance(
            _names(project), project.runtime_config, manifest, overwrite=overwrite
        )
        outcomes = Clone(_names(project), project.connect, items, inherited, how, progress).run()
    views = [outcome.item for outcome in outcomes if outcome.action is Action.BUILD]
    if not any(each.item.form is Form.HISTORY and each.action is Action.COPY for each in outcomes):
        migrations = []
    if not how.dry_run and (views or migrations):
        by_id = {node.unique_id: node for node in nodes.all_nodes(manifest)}
        _build(options, manifest, [*migrations, *(by_id[view.id] for view in views)], how.threads)
        with open_project(options) as project, project.connect() as session, session.transaction():
            record = own_record(_names(project), session)
            record.write(entry_for(view.own, version=view.version) for view in views)
    return outcomes


def _build(options: ProjectOptions, manifest: Any, chosen: Sequence[Any], threads: int) -> None:
    selectors = [f"resource_type:{node.resource_type},fqn:{_exactly(node)}" for node in chosen]
    arguments = f"--log-level none --no-write-json --indirect-selection empty --threads {threads}".split()
    ran = run_dbt(["build", *arguments, "--select", *selectors], options, manifest)
    if not ran.success:
        failed = [each for each in getattr(ran.result, "results", ()) if each.status == "error"]
        causes = [str(each.message) for each in failed] or [str(ran.exception)]
        raise GroundworkError(
            "The tables are cloned, but not all views were built. Put this right and clone again.\n"
            + "\n".join(causes)
        )


def _exactly(node: Any) -> str:
    """A pattern for this node alone. As plain text, a name would match a folder so named too."""
    dotted = re.sub(r"[ ,+@:*\[\]]", "?", ".".join(node.fqn))
    return f"{dotted[:-1]}[{dotted[-1]}]" if dotted[-1] != "?" else dotted


def compare(
    options: ProjectOptions,
    select: Sequence[str],
    exclude: Sequence[str],
    key: Sequence[str],
    samples: int,
    progress: Progress,
) -> list[Difference]:
    with open_project(options) as project:
        items = [
            item
            for item in _items(project, select, exclude).values()
            if item.selected and item.form in (Form.TABLE, Form.VIEW) and not item.id.startswith("function.")
        ]
        with project.connect() as session:
            if not select:
                held = project.warehouse.catalog(session, [item.own for item in items])
                present = {address(stored.relation) for stored in held}
                items = [item for item in items if address(item.own) in present]
            found = []
            for item in sorted(items, key=lambda item: item.name):
                found.append(diff(_names(project), session, project.connect, item, key, samples))
                progress(1 / len(items))
            return found


@contextmanager
def own_environment(options: ProjectOptions) -> Iterator[Record]:
    with open_project(options) as project:
        names = _names(project)
        with project.connect() as session:
            yield own_record(names, session)


@contextmanager
def _open_unnamed(options: ProjectOptions) -> Iterator[Project]:
    token = unnamed.set(True)
    try:
        with open_project(options) as project:
            yield project
    finally:
        unnamed.reset(token)


def visit_environments(
    options: ProjectOptions, visit: Callable[[Record], None], warn: Callable[[str], None], *, changing: bool
) -> None:
    """Call `visit` for each environment in reach. To change any, it must be one of this target's."""
    with _open_unnamed(options) as project:
        settings = project.config.environments.get(project.target_name)
        if changing and project.target_name not in project.config.clones:
            raise _not_a_clone(project)
        warehouse = project.warehouse
        mapped = {key.lower(): value for key, value in settings.databases.items()} if settings else {}
        database = mapped.get((project.database or "").lower(), project.database)

        def each_in(database: str | None) -> None:
            for record in all_records(warehouse, session, database):
                if not changing or record.about["environment"] == project.target_name:
                    visit(record)

        with project.connect() as session:
            each_in(nodes.named(warehouse, project.runtime_config, database, None, "").database)
            for file in _other_files(project, changing):
                try:
                    with warehouse.reach(session, file, file.stem, write=changing) as find:
                        each_in(find(warehouse.relation(file.stem, None, "")).database)
                except GroundworkError as error:
                    warn(f"Skipped {file}: {error}")


def _other_files(project: Project, only_this_target: bool) -> Iterator[Path]:
    """Where environments are files: those that the cloned targets' paths give, for any variables."""
    config = project.runtime_config
    if not hasattr(config.credentials, "path"):
        return
    outputs, seen = written_targets(config), [Path(config.credentials.path)]
    cloned = project.config.clones
    in_files = {name for name in cloned.values() if "path" in outputs.get(name, ())}
    seen += filter(None, (read_target(config, name).file for name in in_files))
    for name in cloned.keys() & ({project.target_name} if only_this_target else outputs.keys()):
        fixed = re.split(r"\{\{.*?\}\}", str(outputs[name].get("path", "")))
        pattern = "*".join(map(glob.escape, fixed)) if fixed[-1] else ""
        for file in map(Path, sorted(glob.glob(pattern))):  # noqa: PTH207
            if not any(same_file(file, other) for other in seen):
                seen.append(file)
                yield file


def grants(options: ProjectOptions, role: str) -> list[str]:
    with open_project(options) as project:
        names, config, manifest = _names(project), project.runtime_config, project.manifest
        items = nodes.items(names, config, manifest, None).values()
        default = nodes.named(names.warehouse, config, names.own.database, names.own.schema, "")
        read = [names.in_production(default), *(item.original for item in items)] + [
            nodes.relation_of(names.warehouse, config, source)
            for source in manifest.sources.values()
            if not nodes.is_copied(names, source)
        ]
        write = sorted({each.database for each in (default, *(item.own for item in items)) if each.database})
        return names.warehouse.grants(role, names.production.user, read, write)
