"""A connector's YAML spec, and the vars that go with one."""

from collections.abc import Callable
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, StringConstraints, model_validator

from dbt_groundwork.config.reading import Spec, parse_yaml, read_text, validate
from dbt_groundwork.errors import GroundworkError, suggest

Var = Callable[[str, Any], Any]
"""dbt's `var(name, default)`."""

SOURCE_RELATION = "source_relation"

Type = Literal["string", "integer", "numeric", "float", "boolean", "date", "timestamp"]
Materialized = Literal["table", "view"]
Word = Annotated[str, StringConstraints(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$", max_length=100)]
Names = Annotated[tuple[str, ...], BeforeValidator(lambda one: [one] if isinstance(one, str) else one)]


class Rank(Spec):
    per: Names
    by: str


class ColumnSpec(Spec):
    description: str = ""
    not_null: bool = False
    hidden: bool = False
    # A column that is read
    read: Names = Field((), alias="from")
    type: Type = "string"
    cast: bool = False
    lower: bool = False
    # A column that is derived from others
    first_of: Names = ()
    date_of: str | None = None
    key: Names = ()
    rank: Rank | None = None
    sql: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _short_form(cls, written: Any) -> Any:
        return {"type": written} if isinstance(written, str) else {} if written is None else written

    @model_validator(mode="after")
    def _one_rule(self) -> Self:
        is_read = self.model_fields_set & {"read", "type", "cast", "lower"}
        if sum(map(bool, (is_read, self.first_of, self.date_of, self.key, self.rank, self.sql))) > 1:
            raise ValueError(
                "a column is either read (from, type, cast, lower) or has one of first_of, date_of, key, "
                "rank and sql"
            )
        return self

    @property
    def inputs(self) -> tuple[str, ...]:
        ranked = (*self.rank.per, self.rank.by) if self.rank else ()
        return (*self.first_of, *self.key, *ranked, *filter(None, [self.date_of]))

    @property
    def is_read(self) -> bool:
        return not (self.inputs or self.sql)


class TableSpec(Spec):
    description: str = ""
    model: Word | None = None
    other_names: Names = ()
    required: bool = False
    enabled_by: Names = ()
    materialized: Materialized | None = None
    soft_delete: str | None = None
    passthrough: str | None = None
    unique: Names = ()
    columns: dict[str, ColumnSpec] = Field(min_length=1)

    @model_validator(mode="after")
    def _names_resolve(self) -> Self:
        known = [SOURCE_RELATION, *self.columns]
        folded = [name.lower() for name in known]
        if twice := [name for name in self.columns if folded.count(name.lower()) > 1]:
            raise ValueError(f"the column '{twice[0]}' is there already. Give it another name")
        inputs = {name: column.inputs for name, column in self.columns.items()}
        for name in (name for names in inputs.values() for name in names if name not in known):
            raise ValueError(f"there is no column '{name}'. {suggest(name, known)}")
        shown = [SOURCE_RELATION, *self.shown]
        for name in (name for name in self.unique if name not in shown):
            raise ValueError(f"the model has no column '{name}' to test. {suggest(name, shown)}")
        try:
            TopologicalSorter(inputs).prepare()
        except CycleError as error:
            raise ValueError(f"columns are derived from each other: {', '.join(error.args[1])}") from None
        return self

    @property
    def shown(self) -> dict[str, ColumnSpec]:
        return {name: column for name, column in self.columns.items() if not column.hidden}

    def enabled(self, var: Var) -> bool:
        return all(flag(var, name) for name in self.enabled_by)


class Freshness(Spec):
    loaded_at: str
    warn_after_hours: int | None = Field(None, gt=0)
    error_after_hours: int | None = Field(None, gt=0)


class Connector(Spec):
    version: Literal[1] = 1
    name: Word
    description: str = ""
    loader: str = ""
    former_packages: Names = ()
    materialized: Materialized = "table"
    freshness: Freshness | None = None
    tables: dict[str, TableSpec] = Field(min_length=1)

    @model_validator(mode="after")
    def _models_differ(self) -> Self:
        models = [self.model_name(table).lower() for table in self.tables]
        for table, model in zip(self.tables, models, strict=True):
            if not (model.isascii() and model.isidentifier()) or models.count(model) > 1:
                raise ValueError(f"'{model}' cannot name the model of '{table}'. Give that table a `model`")
        return self

    def model_name(self, table: str) -> str:
        return f"stg_{self.name}__{self.tables[table].model or table}"


def read_connector(path: Path, origin: str) -> Connector:
    return validate(Connector, parse_yaml(read_text(path), origin, as_written=True), origin)


class Passthrough(Spec):
    name: str = Field(min_length=1)
    alias: str | None = None
    transform_sql: str | None = None
    datatype: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _short_form(cls, written: Any) -> Any:
        return {"name": written} if isinstance(written, str) else written

    @property
    def output(self) -> str:
        return self.alias or self.name


def flag(var: Var, name: str, default: bool = True) -> bool:
    """A var that is true or false. An environment variable makes it text."""
    written = var(name, default)
    found = {"true": True, "1": True, "false": False, "0": False, "none": default}.get(str(written).lower())
    if found is None:
        raise GroundworkError(f"The var '{name}' is {written!r}. Set it to true or false.")
    return found


def listed(var: Var, name: str, default: Any = ()) -> list[Any]:
    """A var that is a list."""
    written = var(name, default)
    if not isinstance(written, list | tuple | None):
        raise GroundworkError(f"The var '{name}' is {written!r}. Make it a list.")
    return list(written or ())


def passthrough(var: Var, name: str) -> list[Passthrough]:
    return [validate(Passthrough, entry, f"The var '{name}'") for entry in listed(var, name)]
