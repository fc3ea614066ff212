"""How production's names become a cloned environment's, and back."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from dbt_groundwork.config import FILE_NAME
from dbt_groundwork.config.environments import Environment
from dbt_groundwork.errors import GroundworkError, listed
from dbt_groundwork.sql import Relation
from dbt_groundwork.warehouses import Warehouse

Place = tuple[str, str]
"""A database and a schema, in lower case."""


def place(database: str | None, schema: str | None) -> Place:
    return (database or "").lower(), (schema or "").lower()


def address(relation: Relation) -> tuple[str, str, str]:
    """What makes two relations one. dbt, too, takes names that differ only in case for the same."""
    return *place(relation.database, relation.schema), relation.name.lower()


def label(relation: Relation) -> str:
    return f"{relation.schema}.{relation.name}"


@dataclass(frozen=True)
class Target:
    """What profiles.yml says of a target, apart from its credentials."""

    name: str
    database: str | None
    schema: str
    file: Path | None = None
    """Where the database is a file."""
    user: str | None = None
    server: Mapping[str, str] = field(default_factory=dict)
    """Its host, port or account, as far as they are known."""


@dataclass(frozen=True)
class Names:
    warehouse: Warehouse
    settings: Environment
    own: Target
    production: Target

    @cached_property
    def prefix(self) -> str:
        return self.warehouse.fold(self.settings.prefix)

    @property
    def apart(self) -> bool:
        """Whether the environment is a file of its own, from which production is out of reach."""
        return self.production.file is not None

    @property
    def origin(self) -> str:
        return f"{FILE_NAME}, environment '{self.own.name}'"

    @cached_property
    def _databases(self) -> dict[str, str]:
        written = {key.lower(): (key, value) for key, value in self.settings.databases.items()}
        if self.production.database and self.own.database:
            default = self.production.database.lower()
            if self.apart or default not in written:
                written[default] = self.production.database, self.own.database
        return dict(written.values())

    def database(self, production: str | None) -> str | None:
        found = (own for name, own in self._databases.items() if name.lower() == (production or "").lower())
        return next(found, production)

    def production_database(self, own: str | None) -> str | None:
        found = (name for name, mapped in self._databases.items() if mapped.lower() == (own or "").lower())
        return next(found, own)

    def schema(self, production: str) -> str:
        return self.prefix + production

    def has_prefix(self, schema: str | None) -> bool:
        return (schema or "").lower().startswith(self.prefix.lower())

    def production_schema(self, own: str) -> str:
        return own[len(self.prefix) :] if self.has_prefix(own) else own

    def in_production(self, own: Relation) -> Relation:
        """The relation that `own` stands in for."""
        database = self.production_database(own.database)
        if database and own.database != self.database(database):
            database = self.warehouse.fold(database)  # dbt left the name unquoted, so the warehouse folded it
        return self.warehouse.relation(database, self.production_schema(own.schema or ""), own.name)

    def maps_source(self, source: str, database: str | None) -> bool:
        """Whether a source is the environment's own: named in `sources`, or in a mapped database."""
        others = {name.lower() for name in self.settings.databases} - {place(self.production.database, "")[0]}
        return source in self.settings.sources or (database or "").lower() in others

    def check_settings(self) -> None:
        if self.settings.schema_prefix and not re.search(r"[^\W_]", self.prefix):
            raise GroundworkError(
                f"{self.origin}: the prefix is missing: schema_prefix comes to "
                f"'{self.settings.schema_prefix}'. Give its variable a value, in the shell or in .env."
            )
        if self.own.file and self.production.file and same_file(self.own.file, self.production.file):
            raise GroundworkError(
                f"Target '{self.own.name}' uses production's file, {self.production.file}, which only one "
                "process can hold. Give it a `path` of its own in profiles.yml."
            )
        owns = [name.lower() for name in self._databases.values()]
        if twice := {name for name in owns if owns.count(name) > 1}:
            raise GroundworkError(
                f"{self.origin}: several of production's databases map to {listed(twice)}, which makes names "
                "ambiguous. Give each its own under `databases`."
            )
        self.check_relations([], [])

    def check_reach(self) -> None:
        """Stop unless the environment's own connection is one from which production can be read."""
        own, theirs = dict(self.own.server), dict(self.production.server)
        if not self.warehouse.has_databases:
            own["database"], theirs["database"] = self.own.database or "", self.production.database or ""
        for key in sorted(own.keys() & theirs.keys()):
            if len({side[key].lower().replace("localhost", "127.0.0.1") for side in (own, theirs)}) > 1:
                raise GroundworkError(
                    f"Target '{self.own.name}' has the {key} {own[key]}, and '{self.production.name}' has "
                    f"{theirs[key]}. Production is read through the environment's own connection, so give "
                    "both the same in profiles.yml; the prefix keeps them apart."
                )

    def check_relations(self, written: Iterable[Relation], read: Iterable[Relation]) -> None:
        """Stop unless what the environment writes is clear of production, and of the sources it reads."""
        default = self.warehouse.relation(self.own.database, self.schema(self.production.schema), "")
        schemas = {place(each.database, each.schema): each for each in (*written, default)}
        theirs = [self.in_production(relation) for relation in schemas.values()] + list(read)
        taken = set() if self.apart else {place(each.database, each.schema) for each in theirs}
        for key, relation in schemas.items():
            schema = relation.schema or ""
            if key in taken or not self.has_prefix(schema):
                what = f"{label(relation)} is in" if relation.name else f"it would write to '{schema}',"
                raise GroundworkError(
                    f"Nothing was run in '{self.own.name}': {what} a schema of production's. Set a "
                    f"schema_prefix, or map the database, in {FILE_NAME}, so that no name is production's."
                )
            if (excess := len(schema.encode()) - self.warehouse.max_name_bytes) > 0:
                raise GroundworkError(
                    f"{self.origin}: the prefix makes the schema name '{schema}' too long: the limit is "
                    f"{self.warehouse.max_name_bytes} bytes. Shorten the prefix by {excess}."
                )
            if self.prefix and self.has_prefix(original := schema[len(self.prefix) :]):
                raise GroundworkError(
                    f"{self.origin}: the prefix '{self.prefix}' is ambiguous, since production's schema "
                    f"'{original}' starts with it. Choose another; or, if the project's own settings add the "
                    "prefix, take it out of them."
                )


def same_file(one: Path, other: Path) -> bool:
    return one.samefile(other) if one.exists() and other.exists() else one.resolve() == other.resolve()
