"""One model's view of a landing table: its key, its fields, and the names that its queries share."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from sqlglot import exp

from dbt_groundwork.cdc.aliases import Aliases
from dbt_groundwork.cdc.codecs import Codec, placeholders
from dbt_groundwork.cdc.fields import Field
from dbt_groundwork.cdc.sources import Source
from dbt_groundwork.loading import Mode, Model
from dbt_groundwork.sql import (
    Column,
    Columns,
    Kind,
    Node,
    Relation,
    all_of,
    any_of,
    column,
    fill,
    literal,
    template,
)
from dbt_groundwork.warehouses import Warehouse

KEY_PREFIX = "kf_"
"""Starts the name of each key column of a journal."""
_FIELD_PREFIX = "f_"
STORED_MARK = "__groundwork_stored__"
"""Starts a journal value that was taken from an adopted table, and so is decoded already."""

_EQUAL = template(":left = :right")
_IS_PLACEHOLDER = template("COALESCE(:text IN (:forms), FALSE)")
_OR_STORED = template("CASE WHEN LEFT(:text, :length) = :mark THEN :stored ELSE :decoded END")
_UNMARKED = template("SUBSTRING(:text, :length + 1)")
_SELECT = template("SELECT :cells AS :names FROM (SELECT CAST(NULL AS TEXT) AS gw_text) AS n")
_MILLISECOND = template(":micros - :micros % 1000")


@dataclass(frozen=True)
class Stream:
    model: Model
    landing: Relation
    source: Source
    keys: Sequence[Field]
    fields: Sequence[Field]
    aliases: Aliases
    placeholder: str
    reads_before: bool
    """Whether a delete's `before` stands in for a row whose earlier events are not known."""
    retire_missing: bool

    @cached_property
    def warehouse(self) -> Warehouse:
        """No statement runs before a bare query, so there nothing is prepared."""
        return self.model.warehouse if self.model.mode is Mode.QUERY else self.model.warehouse.prepared()

    @cached_property
    def key_slots(self) -> list[exp.Identifier]:
        return [self.warehouse.name(KEY_PREFIX + field.slot) for field in self.keys]

    @cached_property
    def slots(self) -> list[exp.Identifier]:
        return [self.warehouse.name(_FIELD_PREFIX + field.slot) for field in self.fields]

    @cached_property
    def key_names(self) -> list[exp.Identifier]:
        return [self.warehouse.name(field.name) for field in self.keys]

    @cached_property
    def names(self) -> list[exp.Identifier]:
        return [self.warehouse.name(field.name) for field in self.fields]

    def same_key(self, left: str, right: str) -> Node:
        return all_of(
            fill(_EQUAL, left=column(slot, left), right=column(slot, right)) for slot in self.key_slots
        )

    def is_placeholder(self, field: Field, text: Node) -> Node:
        forms = list(map(literal, placeholders(field, self.placeholder)))
        return fill(_IS_PLACEHOLDER, text=text, forms=forms) if forms else literal(False)

    def has_placeholder(self, table: str) -> Node:
        """Whether the journal row left a value out."""
        return any_of(
            self.is_placeholder(field, column(slot, table))
            for field, slot in zip(self.fields, self.slots, strict=True)
            if placeholders(field, self.placeholder)
        )

    def event_name(self) -> str:
        """Words that a row id completes."""
        return f"the event of '{self.landing.name}' with {self.aliases.row_id}"

    def decode(self, field: Field, text: Node, row_id: Node) -> Node:
        return Codec(self.warehouse, field, row_id, self.event_name()).decode(text)

    def values(self, table: str, *, adopted: bool, event: str = "row_id") -> list[Node]:
        """Each field's value, from journal rows. Only a journal that is being added to holds adopted ones."""
        values = []
        length = literal(len(STORED_MARK))
        for field, slot in zip(self.fields, self.slots, strict=True):
            text = column(slot, table)
            value = self.decode(field, text, exp.column(event, table))
            if adopted:
                stored = fill(_UNMARKED, text=text, length=length)
                stored = self.warehouse.from_text(stored, self.decoded[field.name].type)
                mark = literal(STORED_MARK)
                value = fill(_OR_STORED, text=text, length=length, mark=mark, stored=stored, decoded=value)
            values.append(value)
        return values

    @cached_property
    def decoded(self) -> Columns:
        """The key and the fields with their types. Only the warehouse knows an expression's."""
        text = exp.column("gw_text", "n")
        probe = fill(
            _SELECT,
            cells=[
                Codec(self.warehouse, one, text, "").typed_null(text) for one in (*self.keys, *self.fields)
            ],
            names=[*self.key_names, *self.names],
        )
        return self.model.columns(self.warehouse.subquery(self.model.name, probe))

    @property
    def key_columns(self) -> list[Column]:
        return [self.decoded[key.name] for key in self.keys]

    def moment(self, micros: Node) -> Node:
        """A source time as the models show it: a TIMESTAMP in UTC, to the millisecond."""
        return self.warehouse.from_micros(fill(_MILLISECOND, micros=micros), Kind.TIMESTAMP)
