"""Where a connector's raw tables are, and which of them exist."""

from dataclasses import dataclass

from pydantic import Field

from dbt_groundwork.config.reading import Spec, validate
from dbt_groundwork.connectors.keys import source_in_keys_var
from dbt_groundwork.connectors.spec import Connector, TableSpec, Var, flag, listed
from dbt_groundwork.errors import GroundworkError, NotBuiltError
from dbt_groundwork.loading import Mode, Model
from dbt_groundwork.sql import Columns, Relation

_QUIET = "fivetran__remove_empty_table_warnings"


class Connection(Spec):
    name: str = ""
    """Its dbt source."""
    database: str | None = None
    schema_name: str | None = Field(None, alias="schema")


class Place(Spec):
    """What a staging model is told about its raw table."""

    connector: str
    table: str
    connections: tuple[Connection, ...]
    unioned: bool = False
    identifiers: dict[str, str] = {}
    """The tables that a var has renamed."""
    landmarks: tuple[str, ...] = ()
    """A schema that holds none of these tables is not the connector's."""


def identifier_var(connector: str, table: str) -> str:
    return f"{connector}_{table}_identifier"


def place(connector: Connector, table: str, var: Var) -> Place:
    name = connector.name
    unioned = _unioned(name, var)
    own = {
        "name": name,
        "database": var(f"{name}_database", None) or None,
        "schema": var(f"{name}_schema", None) or name,
    }

    def renamed(raw: str) -> str:
        return raw if unioned else str(var(identifier_var(name, raw), None) or raw)

    # A project's own sources may call the tables anything.
    defined = unioned and flag(var, "has_defined_sources", default=False)
    names = (table, *connector.tables[table].other_names)
    return Place(
        connector=name,
        table=table,
        connections=unioned or (validate(Connection, own, f"The vars '{name}_database' and '_schema'"),),
        unioned=bool(unioned),
        identifiers={raw: renamed(raw) for raw in names if renamed(raw) != raw},
        landmarks=tuple(
            renamed(raw) for raw, spec in connector.tables.items() if spec.required and not defined
        ),
    )


def _unioned(connector: str, var: Var) -> tuple[Connection, ...]:
    origin = f"The var '{connector}_sources'"
    found: dict[str, Connection] = {}
    for entry in listed(var, f"{connector}_sources"):
        given = validate(Connection, entry, origin)
        schema = given.schema_name or connector
        name = given.name or "_".join(filter(None, (given.database, schema)))
        if name in found:
            raise GroundworkError(f"{origin} has two connections named '{name}'. Give each its own `name`.")
        found[name] = given.model_copy(update={"name": name, "schema_name": schema})
    if len(found) > 1 and not flag(var, source_in_keys_var(connector)):
        raise GroundworkError(
            f"{origin} lists several connections, whose keys would collide without source_relation. "
            f"Remove the var '{source_in_keys_var(connector)}'."
        )
    return tuple(found.values())


@dataclass(frozen=True)
class RawTable:
    source_relation: str
    relation: Relation
    columns: Columns
    unless: tuple[Relation, ...]
    """The same table under its newer names. This one is read only while they are empty."""


def raw_tables(model: Model, where: Place, spec: TableSpec) -> list[RawTable]:
    """Every table to stage. While parsing, none."""
    names = (where.table, *spec.other_names)
    sources = [{name: model.source(one.name, name) for name in names} for one in where.connections]
    if model.mode is Mode.PARSE:
        return []
    tables: list[RawTable] = []
    for connection, relations in zip(where.connections, sources, strict=True):
        found: list[Relation] = []
        for name, relation in relations.items():
            if columns := _columns(model, relation):
                label = _label(model, connection, relation)
                if not found and any(table.source_relation == label for table in tables):
                    raise GroundworkError(
                        f"The var '{where.connector}_sources' lists {label} twice. Remove one."
                    )
                tables.append(RawTable(label, relation, columns, tuple(found)))
                found.append(relation)
            elif name in where.identifiers and not found:
                raise _missing(where, relation, name)
        if not found:
            _pass_over(model, where, spec, relations[where.table])
    if spec.required and not tables:
        raise _missing(where, sources[0][where.table], where.table)
    return tables


def _columns(model: Model, relation: Relation) -> Columns | None:
    if relation.is_query and relation.schema:
        # `--empty` and `--sample` wrap a source in a query, which fails if the table is missing.
        relation = model.warehouse.relation(relation.database, relation.schema, relation.name)
    try:
        return model.columns(relation)
    except NotBuiltError:
        return None


def _label(model: Model, connection: Connection, relation: Relation) -> str:
    """Keys hash this text, so it is production's in a clone, and is not folded as the warehouse would."""
    database = connection.database or model.target.get("database")
    written = "{}.{}".format(*model.production_place(database, connection.schema_name))
    stored = ".".join(filter(None, model.production_place(relation.database, relation.schema)))
    return written if not stored or written.lower() == stored.lower() else stored


def _pass_over(model: Model, where: Place, spec: TableSpec, relation: Relation) -> None:
    """Go on without a table, unless the fault is in the project's settings."""
    warehouse = model.warehouse
    landmarks = (
        warehouse.relation(relation.database, relation.schema, warehouse.fold(name))
        for name in where.landmarks
    )
    if where.landmarks and not any(_columns(model, landmark) for landmark in landmarks):
        raise _missing(where, relation, where.table)
    if spec.required and not (where.unioned and where.landmarks):
        raise _missing(where, relation, where.table)
    if not flag(model.var, _QUIET, default=False):
        model.say(
            f"{relation.sql} does not exist, so it adds no rows to {model.name}. '{_QUIET}' hides this."
        )


def _missing(where: Place, relation: Relation, table: str) -> NotBuiltError:
    name = where.connector
    remedy = (
        f"Correct its database and schema in the var '{name}_sources'."
        if where.unioned
        else f"Set the vars '{name}_database' and '{name}_schema' to where the connector writes, "
        f"or '{identifier_var(name, table)}' to the table's name."
    )
    return NotBuiltError(f"{relation.sql} does not exist. {remedy}")
