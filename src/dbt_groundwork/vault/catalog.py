"""What each vault model notes about itself while dbt parses, for checks and diagrams."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field

from dbt_groundwork.loading import Mode, Model

ENTITY = "vault"
"""The key of the note."""


@dataclass(frozen=True)
class Entity:
    kind: str
    """The macro that made it."""
    reads: list[str] = field(default_factory=list)
    keys: list[str] = field(default_factory=list)
    """Its hash key, or its reference keys."""
    ldts: str = ""
    rsrc: str = ""
    unique_by: list[str] = field(default_factory=list)
    """What tells its rows apart, besides `keys`."""
    foreign_keys: list[str] = field(default_factory=list)
    hashdiff: str = ""
    payload: list[str] = field(default_factory=list)
    staged: list[dict[str, str]] = field(default_factory=list)
    """For each of `reads`, its name for those of the columns that it calls otherwise."""
    inputs: dict[str, list[str]] = field(default_factory=dict)
    """The inputs of each hash that no stage makes."""
    pointers: dict[str, dict[str, str]] = field(default_factory=dict)
    """By table that a PIT or bridge reads: the columns that name a row there, and their names there."""

    @classmethod
    def of(cls, model: Model, name: str) -> Entity:
        """What another model has noted. One that calls no vault macro has no kind."""
        return cls(**model.notes(name).get(ENTITY, {"kind": ""}))

    @property
    def is_derived(self) -> bool:
        return self.kind in ("pit", "bridge", "ref_table")

    @property
    def rehash_columns(self) -> set[str]:
        """Those that a rehash may have added to a satellite, in lower case."""
        hashes = [*(() if self.kind == "ref_sat_v0" else self.keys), self.hashdiff]
        added = [f"{name}_{suffix}" for name in hashes if name for suffix in ("new", "deprecated")]
        return _folded(added) - _folded(self.payload)

    def staged_as(self, column: str, source: int = 0) -> str:
        return (self.staged[source] if self.staged else {}).get(column, column)

    def origins(self, column: str) -> set[tuple[str, str]]:
        return {(model, self.staged_as(column, at).lower()) for at, model in enumerate(self.reads)}

    @property
    def references(self) -> list[str]:
        """The columns that hold another table's key."""
        return self.keys[:1] if "_sat" in self.kind or self.kind.startswith("sat") else self.foreign_keys


def parents(entities: Mapping[str, Entity], name: str, column: str) -> list[str]:
    """The hubs or links that a key column refers to: by its name, or else by the stage column it is from."""
    child = entities[name]
    kinds = ("ref_hub",) if child.kind == "ref_sat_v0" else ("hub", "link", "nh_link")
    others = {other: it for other, it in entities.items() if it.kind in kinds and other != name}
    if child.kind == "ref_sat_v0":
        return [other for other, it in others.items() if _folded(it.keys) == _folded(child.keys)]
    named = [other for other, it in others.items() if it.keys[0].lower() == column.lower()]
    return named or [other for other, it in others.items() if it.origins(it.keys[0]) & child.origins(column)]


def children(entities: Mapping[str, Entity], name: str) -> list[tuple[str, str]]:
    """Each link or satellite that refers to a hub or link, with the column by which it does."""
    return [
        (child, column)
        for child, it in entities.items()
        for column in it.references
        if name in parents(entities, child, column)
    ]


def _folded(names: list[str]) -> set[str]:
    return {name.lower() for name in names}


def declare(model: Model, entity: Entity) -> bool:
    """Tell dbt what the model reads. False while dbt is parsing, when there is no more to do."""
    if model.mode is not Mode.PARSE:
        return True
    for name in entity.reads:
        model.ref(name)
    model.note(ENTITY, {key: value for key, value in asdict(entity).items() if value})
    return False
