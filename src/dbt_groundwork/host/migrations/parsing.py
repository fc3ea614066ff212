"""Migration files as dbt nodes, so that selectors, `ref` and the project's configs apply to them."""

import copy
import re
from pathlib import Path, PurePath
from typing import Any
from weakref import WeakKeyDictionary

from dbt.parser.search import FileBlock
from dbt_common.dataclass_schema import ValidationError

from dbt_groundwork.config.reading import read_text
from dbt_groundwork.errors import GroundworkError
from dbt_groundwork.host.packages import BUNDLED
from dbt_groundwork.migrations.files import clean, plain_sql, read_name

PACKAGE = "dbt_migrations"
FOLDER = "migrations"
MATERIALIZATION = "migration"
SETTINGS = ("transaction", "per_environment")

_siblings: WeakKeyDictionary[Any, dict[PurePath, Any]] = WeakKeyDictionary()


def is_ours(runtime_config: Any) -> bool:
    """Whether the project uses our `dbt_migrations`, and not an installed one."""
    # dbt has not loaded them if it was handed a parsed manifest.
    package = runtime_config.load_dependencies().get(PACKAGE)
    return package is not None and Path(package.project_root).parent == BUNDLED


def is_migration(node: Any) -> bool:
    return getattr(getattr(node, "config", None), "materialized", None) == MATERIALIZATION


def folders(project: Any) -> list[str]:
    return [path for path in project.model_paths if PurePath(path).name.lower() == FOLDER]


def refuse_undecodable(project: Any) -> None:
    """dbt does not say which file is not UTF-8."""
    for folder in project.model_paths:
        for path in Path(project.project_root, folder).rglob("*.[sS][qQ][lL]"):
            read_text(path)


def _in_folder(parser: Any, path: str) -> bool:
    own = parser.project.project_name == parser.root_project.project_name
    inside = own and any(PurePath(path).is_relative_to(folder) for folder in folders(parser.project))
    return inside and is_ours(parser.root_project)


class _Block(FileBlock):  # type: ignore[misc]
    @property
    def name(self) -> str:
        # Flyway allows spaces in a file's name. dbt allows none in a node's.
        return re.sub(r"\s", "_", super().name)


def parse_file(parser: Any, block: Any) -> bool:
    """Add the file's node, if it is in the migrations folder."""
    path = PurePath(block.path.original_file_path)
    if not _in_folder(parser, str(path)):
        return False
    block = _Block(block.file)
    alike = path.suffix == ".sql" and plain_sql(block.contents or "") is not None
    siblings = _siblings.setdefault(parser, {})
    if not alike or _has_key(parser.root_project.models, block.name):
        parser.parse_node(block)
    elif path.parent in siblings:
        parser.add_result_node(block, _like(parser, block, siblings[path.parent]))
    else:
        siblings[path.parent] = parser.parse_node(block)
    return True


def _has_key(settings: Any, name: str) -> bool:
    return isinstance(settings, dict) and (
        name in settings or any(_has_key(value, name) for value in settings.values())
    )


def _like(parser: Any, block: Any, sibling: Any) -> Any:
    """Plain files in one folder have the same config, and working it out is most of a node's parse time."""
    read_name(block.path.original_file_path)
    node = copy.deepcopy(sibling)
    node.name = node.alias = block.name
    node.unique_id = parser.generate_unique_id(block.name)
    node.path = parser.get_compiled_path(block)
    node.fqn = parser.get_fqn(node.path, block.name)
    node.original_file_path = block.path.original_file_path
    node.raw_code = clean(block.contents or "")
    node.checksum = block.file.checksum
    parser._update_node_relation_name(node)
    return node


def parse_migration(parser: Any, node: Any, config: Any) -> bool:
    """Fill in the node, if it is in the migrations folder. There a file needs no header."""
    path = node.original_file_path
    if not _in_folder(parser, path):
        return False
    if node.language != "sql":
        read_name(path)
    node.raw_code = clean(node.raw_code)
    config.add_config_call({"materialized": MATERIALIZATION})
    context = None if plain_sql(node.raw_code) is not None else parser.render_with_context(node, config)
    written = config._config_call_dict
    if written["materialized"] == MATERIALIZATION:
        read_name(path)
        # dbt wants keys that are not its own under `meta`.
        if settings := {key: written.pop(key) for key in SETTINGS if key in written}:
            config.add_config_call({"meta": settings})
    try:
        parser.update_parsed_node_config(node, config, context=context)
    except ValidationError as error:
        raise GroundworkError(f"{path}: its config is not valid: {error.message}.") from None
    return True
