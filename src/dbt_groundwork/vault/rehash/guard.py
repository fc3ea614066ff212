"""A satellite is tied to its parent by the hash alone, so a rehash must never lose or merge that tie."""

from collections.abc import Collection, Sequence

from dbt_groundwork.errors import GroundworkError, NotBuiltError
from dbt_groundwork.loading import Model
from dbt_groundwork.sql import Column, fill, literal, template
from dbt_groundwork.vault.catalog import ENTITY, Entity, children
from dbt_groundwork.vault.rehash import specs
from dbt_groundwork.vault.stored import Stored

_LEFT_BEHIND = template("""
    SELECT COUNT(*) FROM :child AS c
    WHERE EXISTS (SELECT 1 FROM :parent AS p WHERE p.:old = c.:key) AND :unmatched
""")
_UNMATCHED = template("NOT EXISTS (SELECT 1 FROM :parent AS p WHERE p.:new = c.:key)")


class Guard:
    def __init__(self, model: Model, final: Collection[str]) -> None:
        """`final` names the tables whose hashes this call overwrites."""
        self._model, self._final = model, final
        self._entities = {name: Entity(**note) for name, note in model.all_notes(ENTITY).items()}

    def check(self, entry: specs.Entry) -> None:
        """Before anything is written."""
        if entry.name not in self._final:
            return
        table = Stored(self._model, entry.name)
        if isinstance(entry, specs.Hub):
            self._check_business_keys(table, entry.business_keys)
        elif isinstance(entry, specs.Link):
            for hub in entry.hub_config:
                self._check_business_keys(Stored(self._model, hub.hub_name), hub.business_keys)
            self._check_link(table, entry)
        elif isinstance(entry, specs.Child) and entry.business_keys:
            self._check_business_keys(Stored(self._model, entry.parent_entity), entry.business_keys)
        if behind := self._left_behind(table, "_deprecated", ""):
            raise GroundworkError(
                f"Rehashing '{table.name}' again would drop the old hashes that these still need: "
                f"{', '.join(behind)}. Rehash them first, or in this call."
            )

    def waiting(self, table: Stored) -> list[str]:
        """Once a table has its new hashes beside the old: the children that this call leaves on the old."""
        return self._left_behind(table, "", "_new")

    def _staged(self, table: Stored) -> list[list[str]]:
        """The inputs of the table's key in each source, if all are known."""
        found = [table.own_inputs(table.entity.keys[0], at) for at in range(len(table.entity.reads))]
        return [texts for texts in found if texts] if all(found) else []

    def _check_business_keys(self, hub: Stored, given: Sequence[str]) -> None:
        staged = self._staged(hub) if hub.entity.kind == "hub" else []
        folded = [[text.lower() for text in texts] for texts in (given, *staged)]
        if staged and all(map(hub.has, staged)) and folded[0] not in folded[1:]:
            raise GroundworkError(
                f"The stage of '{hub.name}' hashes {', '.join(staged[0])}, but business_keys lists "
                f"{', '.join(given)}, so no load could continue the result. Make them the same."
            )

    def _check_link(self, link: Stored, entry: specs.Link) -> None:
        given = [key for hub in entry.hub_config for key in hub.business_keys]
        given += entry.additional_hash_input_cols
        if (staged := self._staged(link)) and len(given) not in map(len, staged):
            raise GroundworkError(
                f"The stage of '{link.name}' hashes {', '.join(staged[0])}, but hub_config and "
                f"additional_hash_input_cols list {', '.join(given)}, so no load could continue the result. "
                "Make them the same."
            )

    def _left_behind(self, parent: Stored, *suffixes: str) -> list[str]:
        """The children, outside this call, with a key that is in the first such column but not the second."""
        if not (found := children(self._entities, parent.name)) or parent.entity.kind == "ref_hub":
            return []
        old, new = (parent.columns.get(parent.entity.keys[0] + suffix) for suffix in suffixes)
        if not (old and new):
            return []
        return sorted(
            {
                name
                for name, key in found
                if name not in self._final and self._holds(name, key, parent, old, new)
            }
        )

    def _holds(self, name: str, key_name: str, parent: Stored, old: Column, new: Column) -> bool:
        try:
            child = Stored(self._model, name)
        except NotBuiltError:
            return False
        if (key := child.columns.get(key_name)) is None or key.kind is not old.kind:
            return False
        unmatched = fill(_UNMATCHED, parent=parent.relation.node, new=new.id, key=key.id)
        query = fill(
            _LEFT_BEHIND,
            child=child.relation.node,
            parent=parent.relation.node,
            old=old.id,
            key=key.id,
            unmatched=unmatched if new.kind is key.kind else literal(True),
        )
        return bool(self._model.session.query(self._model.warehouse.render(query))[0][0])
