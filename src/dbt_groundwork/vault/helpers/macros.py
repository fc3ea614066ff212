"""They return SQL text, and know no column's type. Arguments are named as datavault4dbt names them."""

import re
from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any

from pydantic import RootModel
from sqlglot import Dialect
from sqlglot.time import format_time

from dbt_groundwork.config.reading import validate
from dbt_groundwork.errors import GroundworkError, suggest
from dbt_groundwork.loading import Model
from dbt_groundwork.sql import Kind, Node, fill, literal, raw, template, verbatim
from dbt_groundwork.vault.hashes import Form, hasher_of
from dbt_groundwork.vault.lists import Lists
from dbt_groundwork.vault.settings import Settings
from dbt_groundwork.vault.specs import listed
from dbt_groundwork.vault.stage_spec import Hashes
from dbt_groundwork.vault.values import GHOSTS, ghost_value

_NOW = template("CURRENT_TIMESTAMP")
_IS_SQL = re.compile(r"""^'.*'$|^".*"$|\(.*\)|::|\|\||\.""", re.DOTALL)


def _var(name: str) -> Callable[[Model], str]:
    return lambda model: Settings(model).text(name)


beginning_of_all_times = _var("beginning_of_all_times")
end_of_all_times = _var("end_of_all_times")
beginning_of_all_times_date = _var("beginning_of_all_times_date")
end_of_all_times_date = _var("end_of_all_times_date")
timestamp_format = _var("timestamp_format")
date_format = _var("date_format")


def current_timestamp(model: Model) -> str:
    return model.warehouse.inline(fill(_NOW))


def string_to_timestamp(model: Model, format: str, timestamp: str) -> str:
    """A constant. It is read here, so one format serves every warehouse."""
    parts = Dialect.get_or_raise("postgres")
    pattern = format_time(format.replace('"', ""), parts.TIME_MAPPING) or ""
    for read in (lambda text: datetime.strptime(text, pattern), datetime.fromisoformat):
        try:
            moment = read(str(timestamp))
        except ValueError, re.error:
            continue
        type_ = Settings(model).type("timestamp_default_dtype")
        return model.warehouse.inline(model.warehouse.cast(literal(moment.isoformat(" ")), type_))
    raise GroundworkError(f"string_to_timestamp(): '{timestamp}' is not a time in the format '{format}'.")


def escape_column_names(model: Model, columns: Any = None) -> Any:
    if isinstance(columns, Mapping):
        return {key: escape_column_names(model, name) for key, name in columns.items()}
    if isinstance(columns, list):
        return [escape_column_names(model, name) for name in columns]
    if not columns:
        return columns
    left, right = (model.var(f"escape_char_{side}") for side in ("left", "right"))
    if left and right:
        return f"{left}{columns.removeprefix(left).removesuffix(right)}{right}"
    return columns if _IS_SQL.search(columns) else model.warehouse.inline(model.warehouse.name(columns))


def as_constant(model: Model, column_str: str | None = None) -> str:
    if not column_str:
        raise GroundworkError("as_constant() needs a column, SQL, or a constant that starts with '!'.")
    if column_str.startswith("!"):
        return model.warehouse.inline(literal(column_str[1:]))
    return str(escape_column_names(model, column_str))


def prefix(model: Model, columns: Any, prefix_str: str, alias_target: str | None = None) -> str:
    def one(item: Any) -> str:
        if isinstance(item, list):
            return ", ".join(map(one, item))
        name = (
            item["alias" if alias_target == "target" else "source_column"]
            if isinstance(item, Mapping)
            else item
        )
        return f"{prefix_str}.{name.strip()}"

    return one(columns)


def concat_ws(model: Model, string_list: Any, separator: str = "||") -> str:
    return model.warehouse.inline(
        model.warehouse.glued(list(map(verbatim, listed(string_list))), literal(separator))
    )


def multikey(
    model: Model,
    columns: Any,
    prefix: Any = None,
    condition: str | None = None,
    operator: str = "AND",
    right_columns: Any = None,
) -> str:
    tables = [f"{table}." for table in listed(prefix)] if prefix else [""]
    names, others = listed(columns), listed(right_columns or columns)
    if condition not in ("=", "<>", "!="):
        return f" {operator} ".join(f"{tables[0]}{name} {condition or ''}".strip() for name in names)
    if len(tables) != 2 or len(names) != len(others):
        raise GroundworkError("multikey() compares the columns of two prefixes, and as many on each side.")
    pairs = zip(names, others, strict=True)
    return f" {operator} ".join(f"{tables[0]}{left} {condition} {tables[1]}{right}" for left, right in pairs)


def ghost_record_per_datatype(
    model: Model,
    column_name: str,
    datatype: str,
    ghost_record_type: str,
    col_size: Any = None,
    alias: str | None = None,
) -> str:
    if ghost_record_type not in GHOSTS:
        raise GroundworkError(
            f"The ghost_record_type is '{ghost_record_type}'. {suggest(ghost_record_type, GHOSTS)}"
        )
    column = Lists(model.warehouse).new(column_name, Settings(model).own_type(datatype))
    value = model.warehouse.inline(ghost_value(model, column, ghost_record_type))
    return f"{value} AS {escape_column_names(model, alias or column_name)}"


def _hash_item(model: Model, name: str, columns: Any, form: Form, group_keys: Any) -> str:
    hasher = hasher_of(model)
    inputs = [(raw(as_constant(model, text)), Kind.OTHER) for text in listed(columns)]
    value: Node = hasher.hash(inputs, form)
    if form.is_diff and group_keys:  # an aggregate: the caller groups by hash key and load time
        keys = [verbatim(as_constant(model, key)) for key in listed(group_keys)]
        value = hasher.group_hash(hasher.row_text(inputs, form), None, keys)
    return f"{model.warehouse.inline(value)} AS {escape_column_names(model, name)}"


def hash(
    model: Model,
    columns: Any,
    alias: str,
    is_hashdiff: bool = False,
    multi_active_key: Any = None,
    main_hashkey_column: str | None = None,
    use_trim: bool | None = None,
    rtrim_hashdiff: bool | None = None,
) -> str:
    form = Form(True, use_trim, bool(rtrim_hashdiff)) if is_hashdiff else Form()
    return _hash_item(model, alias, columns, form, multi_active_key)


class _HashColumns(RootModel[Hashes]):
    pass


def hash_columns(
    model: Model, columns: Any = None, multi_active_key: Any = None, main_hashkey_column: str | None = None
) -> str:
    hashes = validate(_HashColumns, columns or {}, "hash_columns()").root
    if any(hashed.exclude_columns for hashed in hashes.values()):
        raise GroundworkError("hash_columns() cannot see the columns to exclude from. List those to hash.")
    return ",\n".join(
        _hash_item(model, name, it.columns, it.form, multi_active_key) for name, it in hashes.items()
    )
