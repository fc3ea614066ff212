"""A built vault table, as checks and rehashing see it: how to compute its hashes from its own rows."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from dbt_groundwork.loading import Model
from dbt_groundwork.sql import Column, Kind, Node, fill, literal, template
from dbt_groundwork.vault.catalog import Entity
from dbt_groundwork.vault.hashes import Form, Input, hasher_of
from dbt_groundwork.vault.lineage import STAGE
from dbt_groundwork.vault.lists import Lists
from dbt_groundwork.vault.settings import Settings
from dbt_groundwork.vault.sources import relation_of
from dbt_groundwork.vault.specs import unquoted
from dbt_groundwork.vault.stage_spec import Hashed

_GHOST_NUMBER = template(
    "CASE WHEN :ldts = :beginning AND :rsrc = :unknown THEN 1 WHEN :ldts = :end THEN 2 ELSE 0 END"
)
_UNLESS_GHOST = template("CASE WHEN :ghost = 0 THEN :value END")
_COMPUTED = template("SELECT gw.*, :value AS gw_computed FROM :rows AS gw")
_COMPUTED_VALUE = template("t.gw_computed")
_OR_GHOST = template("CASE :ghost WHEN 1 THEN :zero WHEN 2 THEN :full ELSE :value END")


class Stored:
    def __init__(self, model: Model, name: str) -> None:
        self._model, self._settings, self._lists = model, Settings(model), Lists(model.warehouse)
        self.name, self.relation = name, model.ref(name)
        self.columns = model.columns(self.relation)
        self.entity = Entity.of(model, name)

    @cached_property
    def ldts(self) -> Column:
        return self.columns[self.entity.ldts or self._settings.text("ldts_alias")]

    def ghost_number(self, table: str) -> Node:
        """1 for the unknown row, 2 for the error row, else 0. A derived table has neither."""
        if self.entity.is_derived:
            return literal(0)
        beginning, end = self._settings.ends_of_time(self.ldts.type)
        rsrc = self.columns[self.entity.rsrc or self._settings.text("rsrc_alias")]
        unknown = self._settings.ghost_sources()[0]
        return fill(
            _GHOST_NUMBER,
            ldts=self.ldts.of(table),
            rsrc=rsrc.of(table),
            beginning=beginning,
            end=end,
            unknown=unknown,
        )

    def or_ghost(self, value: Node, table: str) -> Node:
        hasher = hasher_of(self._model)
        ghost = self.ghost_number(table)
        return fill(_OR_GHOST, ghost=ghost, zero=hasher.ghost("0"), full=hasher.ghost("f"), value=value)

    def hashed(self, column: str, source: int = 0) -> Hashed | None:
        """How the stage makes this column, if we can know."""
        found = self._stage(source).get("hashes", {}).get(self.entity.staged_as(column, source).lower())
        return Hashed.model_validate(found) if found and not found["exclude_columns"] else None

    def form(self, hashdiff: str) -> Form:
        return hashed.form if (hashed := self.hashed(hashdiff)) else Form(is_diff=True)

    def own_inputs(self, column: str, source: int = 0) -> list[str] | None:
        """The value strings of a hash's inputs, with columns under the names that they have here."""
        if column in self.entity.inputs:
            return self.entity.inputs[column]
        hashed = self.hashed(column, source)
        renamed = self.entity.staged[source] if self.entity.staged else {}
        own = {its.lower(): name for name, its in renamed.items()}
        return [own.get(text.lower(), text) for text in map(unquoted, hashed.columns)] if hashed else None

    def has(self, texts: Sequence[str]) -> bool:
        return all(text.startswith("!") or text in self.columns for text in texts)

    def inputs(self, texts: Sequence[str], table: str) -> list[Input]:
        """As the stage hashed them. A ghost row's are NULL, like those of the rows that it stands for."""
        return [
            (literal(text[1:]), Kind.TEXT) if text.startswith("!") else self._input(text, table)
            for text in texts
        ]

    def hashdiffs(self, name: str, texts: Sequence[str], group: Sequence[Column] = ()) -> tuple[Node, Node]:
        """The table's rows, and their hashdiff if those are called `t`.

        For a multi-active satellite, `group` is the parent key and then the multi-active keys.
        """
        hasher, form = hasher_of(self._model), self.form(name)
        if not group:
            return self.relation.node, hasher.hash(self.inputs(texts, "t"), form)
        main, *keys = (column.of() for column in group)
        text = hasher.row_text(self.inputs(texts, "gw"), form)
        rows, (value,) = hasher.group_hashes(self.relation.node, [main, self.ldts.of()], keys, [text])
        return fill(_COMPUTED, rows=rows, value=value), fill(_COMPUTED_VALUE)

    def _input(self, name: str, table: str) -> Input:
        column, warehouse = self.columns[name], self._model.warehouse
        value, kind = self._lists.ref(column, table), column.kind
        if kind is Kind.TIMESTAMPTZ and self._was_zoneless(self.entity.staged_as(name)):
            value, kind = warehouse.cast(value, warehouse.type_name("TIMESTAMP")), Kind.TIMESTAMP
        return fill(_UNLESS_GHOST, ghost=self.ghost_number(table), value=value), kind

    def _stage(self, source: int) -> Mapping[str, Any]:
        return self._model.notes(self.entity.reads[source]).get(STAGE, {}) if self.entity.reads else {}

    def _was_zoneless(self, name: str) -> bool:
        """Whether the stage added the column's time zone, which it does after hashing."""
        if self.entity.kind == "cdc_sat":  # it stages its log itself
            log = self._model.columns(self._model.ref(self.entity.reads[0]))
            return name in log and log[name].kind is Kind.TIMESTAMP
        if not (stage := self._stage(0)):
            return False
        declared = stage["derived"].get(name.lower(), name)
        relation, column = stage["joined"].get(declared.lower(), (stage["source"], declared))
        found = self._model.columns(relation_of(self._model, relation)).get(column)
        return (found.kind if found else self._model.warehouse.kind(declared)) is Kind.TIMESTAMP
