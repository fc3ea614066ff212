"""What must hold in every vault, checked from what its models declare."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache

from dbt_groundwork.errors import GroundworkError, NotBuiltError
from dbt_groundwork.loading import Model
from dbt_groundwork.sql import Column, Node, all_of, any_of, fill, template
from dbt_groundwork.vault.as_of import join
from dbt_groundwork.vault.catalog import Entity, parents
from dbt_groundwork.vault.hashes import Input, hasher_of
from dbt_groundwork.vault.lineage import SEQUENCE
from dbt_groundwork.vault.lists import Lists, unique
from dbt_groundwork.vault.stored import Stored

_REPEATED = template("SELECT :columns FROM :table AS t GROUP BY :columns HAVING COUNT(*) > 1")
_ROWS = template("SELECT :columns FROM :table AS t WHERE :condition")
_ABSENT = template("NOT EXISTS (SELECT 1 FROM :parent AS p WHERE :same)")
_EQUAL = template(":left = :right")
_REFERS = template("NOT :key IN (:zero, :full)")
_WRONG = template(":ghost = 0 AND :stored IS DISTINCT FROM :computed")
_IS_KNOWN = template("NOT :value IS NULL")
_COUNTED = template("SELECT f.*, COUNT(*) OVER () AS gw_count FROM :found AS f")
_DIFFER = "hashes differ from those of their inputs"


@dataclass(frozen=True)
class Finding:
    model: str
    check: str
    status: str
    """passed, failed or skipped."""
    detail: str = ""


class Checker:
    def __init__(self, model: Model, entities: Mapping[str, Entity]) -> None:
        self._model, self._entities, self._lists = model, entities, Lists(model.warehouse)
        self._stored = cache(lambda name: Stored(model, name))
        self.tables = sorted(name for name, entity in entities.items() if entity.keys or entity.is_derived)
        """The models that can be checked. The others only present these."""

    def check(self, name: str) -> list[Finding]:
        findings: list[Finding] = []
        try:
            table = self._stored(name)
            if not self._keys(table):
                return [Finding(name, "unique keys", "skipped", "Its hub is not built by ref_hub.")]
            for run in (
                self._unique,
                self._orphans,
                self._pointers,
                self._key,
                self._dimension,
                self._hashdiff,
            ):
                findings += run(table)
        except NotBuiltError as error:
            findings.append(Finding(name, "built", "skipped", str(error)))
        except GroundworkError as error:
            findings.append(Finding(name, "readable", "failed", str(error)))
        return findings

    def _finding(self, table: Stored, check: str, found: Node, problem: str) -> Finding:
        warehouse = self._model.warehouse
        sample = warehouse.first_rows(fill(_COUNTED, found=found), 3)
        rows = self._model.session.query(warehouse.render(sample))
        if not rows:
            return Finding(table.name, check, "passed")
        shown = "; ".join(", ".join(map(_shown, row[:-1])) for row in rows)
        return Finding(table.name, check, "failed", f"{int(rows[0][-1]):,} {problem}, such as: {shown}")

    def _keys(self, table: Stored) -> list[str]:
        """A reference table has those of its hub."""
        return table.entity.keys or Entity.of(self._model, table.entity.reads[0]).keys

    def _identity(self, table: Stored) -> list[Column]:
        names = [*self._keys(table), *table.entity.unique_by]
        sequence = [SEQUENCE] if table.entity.unique_by and SEQUENCE in table.columns else []
        return unique(table.columns[name] for name in (*names, *sequence))

    def _rows(self, table: Stored, condition: Node, rows: Node | None = None) -> Node:
        columns = self._lists.names(self._identity(table), "t")
        return fill(_ROWS, columns=columns, table=rows or table.relation.node, condition=condition)

    def _unique(self, table: Stored) -> Iterator[Finding]:
        found = fill(_REPEATED, columns=self._lists.names(self._identity(table)), table=table.relation.node)
        yield self._finding(table, "unique keys", found, "keys are stored more than once")

    def _orphans(self, table: Stored) -> Iterator[Finding]:
        entity = table.entity
        is_reference = entity.kind in ("ref_sat_v0", "ref_table")
        for names in [self._keys(table)] if is_reference else [[name] for name in entity.references]:
            found = entity.reads[:1] if entity.is_derived else parents(self._entities, table.name, names[0])
            if not found:
                check = f"no orphans in {', '.join(names)}"
                yield Finding(table.name, check, "skipped", "No hub or link has this key.")
                continue
            theirs = {it: names if is_reference else self._entities[it].keys for it in found}
            yield self._absent(table, names, theirs, is_reference=is_reference)

    def _pointers(self, table: Stored) -> Iterator[Finding]:
        for name, columns in table.entity.pointers.items():
            yield self._absent(table, list(columns), {name: list(columns.values())})

    def _absent(
        self, table: Stored, names: list[str], theirs: Mapping[str, list[str]], *, is_reference: bool = False
    ) -> Finding:
        """Look for rows whose values of `names` are in none of these tables, under these names."""
        columns, hasher = [table.columns[name] for name in names], hasher_of(self._model)
        if is_reference:
            tests = [any_of(fill(_IS_KNOWN, value=column.of("t")) for column in columns)]
        else:
            # A stage without ghost rows gives its hub none to refer to.
            tests = [fill(_REFERS, key=columns[0].of("t"), zero=hasher.ghost("0"), full=hasher.ghost("f"))]
        for name, its in theirs.items():
            parent = self._stored(name)
            same = (
                self._lists.equal(columns, "p", "t", nullable=True)
                if is_reference
                else all_of(
                    fill(_EQUAL, left=parent.columns[other].of("p"), right=column.of("t"))
                    for column, other in zip(columns, its, strict=True)
                )
            )
            tests.append(fill(_ABSENT, parent=parent.relation.node, same=same))
        check = f"no orphans in {', '.join(names)}"
        problem = f"rows refer to a key that {' and '.join(theirs)} lacks"
        return self._finding(table, check, self._rows(table, all_of(tests)), problem)

    def _wrong(self, table: Stored, name: str, computed: Node) -> Node:
        return fill(
            _WRONG, ghost=table.ghost_number("t"), stored=table.columns[name].of("t"), computed=computed
        )

    def _dimension(self, table: Stored) -> Iterator[Finding]:
        for name, texts in table.entity.inputs.items() if table.entity.kind == "pit" else ():
            wrong = self._wrong(table, name, hasher_of(self._model).hash(table.inputs(texts, "t")))
            yield self._finding(table, f"{name} recomputes", self._rows(table, wrong), _DIFFER)

    def _key(self, table: Stored) -> Iterator[Finding]:
        entity = table.entity
        if entity.kind not in ("hub", "link", "nh_link"):
            return
        key, hasher = entity.keys[0], hasher_of(self._model)
        check, hubs = f"{key} recomputes", self._hubs(table)
        # Sources may scope their keys differently. A row is right if any of them would give its hash.
        tests = []
        for source in range(len(entity.reads)):
            if (inputs := self._key_inputs(table, source, hubs)) is None:
                yield Finding(table.name, check, "skipped", "Not all of its inputs are stored in the vault.")
                return
            tests.append(self._wrong(table, key, hasher.hash(inputs)))
        found = self._rows(table, all_of(tests))
        for number, (name, hub) in enumerate(hubs.items()):
            alias = f"h{number}"
            same = fill(
                _EQUAL, left=hub.columns[hub.entity.keys[0]].of(alias), right=table.columns[name].of("t")
            )
            join(found, hub.relation.node, alias, same, left=False)
        yield self._finding(table, check, found, _DIFFER)

    def _hubs(self, table: Stored) -> dict[str, Stored]:
        found = {name: parents(self._entities, table.name, name) for name in table.entity.foreign_keys}
        return {name: self._stored(names[0]) for name, names in found.items() if len(names) == 1}

    def _key_inputs(self, table: Stored, source: int, hubs: Mapping[str, Stored]) -> list[Input] | None:
        """A link's inputs are its own columns, or the business keys of its hubs."""
        in_hubs: dict[str, Input] = {}
        for number, (name, hub) in enumerate(hubs.items()):
            texts, its = table.own_inputs(name, source), hub.own_inputs(hub.entity.keys[0])
            if texts and its and len(texts) == len(its) and hub.has(its):
                in_hubs.update(zip(map(str.lower, texts), hub.inputs(its, f"h{number}"), strict=True))
        texts = table.own_inputs(table.entity.keys[0], source)
        if not texts or not all(table.has([text]) or text.lower() in in_hubs for text in texts):
            return None
        return [
            table.inputs([text], "t")[0] if table.has([text]) else in_hubs[text.lower()] for text in texts
        ]

    def _hashdiff(self, table: Stored) -> Iterator[Finding]:
        entity = table.entity
        if entity.kind == "extended_tracking_sat":
            yield Finding(
                table.name, f"{entity.unique_by[-1]} recomputes", "skipped", "It stores no payload."
            )
        if not (name := entity.hashdiff):
            return
        if (texts := table.own_inputs(name)) is None:
            for check in ("covers the payload", "recomputes"):
                yield Finding(table.name, f"{name} {check}", "skipped", "Its stage does not list its inputs.")
            return
        attributes = entity.unique_by[1:]
        hashed = {text.lower() for text in texts if not text.startswith("!")}
        payload = {column.lower() for column in entity.payload}
        harmless = {column.lower() for column in (*entity.keys, *attributes)}
        gaps = {
            "Changes go unseen in": payload - hashed - harmless,
            "Not stored": hashed - payload - harmless,
        }
        detail = " ".join(f"{what}: {', '.join(sorted(names))}." for what, names in gaps.items() if names)
        yield Finding(table.name, f"{name} covers the payload", "failed" if detail else "passed", detail)
        if not table.has(texts):
            yield Finding(table.name, f"{name} recomputes", "skipped", "Not all of its inputs are stored.")
            return
        group = [table.columns[column] for column in (entity.keys[0], *attributes)] if attributes else []
        rows, computed = table.hashdiffs(name, texts, group)
        wrong = self._wrong(table, name, computed)
        problem = "hashdiffs differ from those of their payload"
        yield self._finding(table, f"{name} recomputes", self._rows(table, wrong, rows), problem)


def _shown(cell: object) -> str:
    return (
        bytes(cell).hex() if isinstance(cell, bytes | memoryview) else "NULL" if cell is None else str(cell)
    )
