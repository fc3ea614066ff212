"""The one implementation of every hash recipe."""

import string
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

from sqlglot import exp

from dbt_groundwork.loading import Mode, Model
from dbt_groundwork.sql import Column, Kind, Node, fill, literal, template, verbatim
from dbt_groundwork.vault.recipes import DIGITS, Recipe, recipe_of
from dbt_groundwork.warehouses import Warehouse

Input = tuple[Node, Kind]

_PLAIN_KINDS = frozenset(Kind) - {Kind.TEXT, Kind.BINARY, Kind.JSON, Kind.OTHER}
_PLAIN_ALPHABET = frozenset(string.ascii_letters + string.digits + " :.+-")
"""Every character in the text of a number, a truth value or a time."""
_HOLE = "\x02"
_WITH_MORE = template("SELECT gw.*, :values AS :names FROM :rows AS gw")
_UNLESS_REPEATED = template("""
    CASE WHEN ROW_NUMBER() OVER (PARTITION BY :group, :text ORDER BY :text NULLS LAST) = 1 THEN :text END
""")
_NULL_FIRST = template("CASE WHEN :key IS NULL THEN 0 ELSE 1 END")
_COALESCE = template("COALESCE(:value, :otherwise)")


@dataclass(frozen=True)
class Form:
    """What a stage says about one hash, besides its inputs."""

    is_diff: bool = False
    trim: bool | None = None
    rtrim: bool = False


KEY = Form()


@cache
def hasher(warehouse: Warehouse, recipe: Recipe) -> Hasher:
    return Hasher(warehouse, recipe)


def hasher_of(model: Model) -> Hasher:
    """Under the model's vars."""
    recipe = recipe_of(model)
    if model.mode is not Mode.PARSE:
        model.warehouse.provide_digest(model.session, recipe.algorithm)
    return hasher(model.warehouse, recipe)


class Hasher:
    """Hashes can have hundreds of inputs, so each step is printed once and then filled in as text."""

    def __init__(self, warehouse: Warehouse, recipe: Recipe) -> None:
        self.recipe = recipe
        self._warehouse = warehouse
        self._patterns: dict[object, str] = {}
        self._separator, _, self._null = recipe.marks
        self._escapes_plain = any(set(old) <= _PLAIN_ALPHABET for old, _, _ in recipe.escapes)

    def column(self, name: str) -> Column:
        kind = Kind.BINARY if self.recipe.binary else Kind.TEXT
        return Column(name, self._warehouse.type_name("VARBINARY" if self.recipe.binary else "TEXT"), kind)

    def ghost(self, digit: str) -> Node:
        """The hash of the unknown row ("0") or of the error row ("f")."""
        digits = literal(digit * DIGITS[self.recipe.algorithm])
        return self._stored(self._warehouse.cast(digits, self._warehouse.type_name("TEXT")))

    def hash(self, inputs: Sequence[Input], form: Form = KEY, *, quick: bool = True) -> Node:
        """`quick` adds SQL for the usual rows, which have no NULL or nothing to escape."""
        return self._digest(self._text(inputs, form, quick))

    def row_text(self, inputs: Sequence[Input], form: Form) -> Node:
        """The text that is digested. It is NULL if every input is."""
        return verbatim(self._text(inputs, form, True))

    def group_hashes(
        self, rows: Node, group: Sequence[Node], keys: Sequence[Node], texts: Sequence[Node]
    ) -> tuple[Node, list[Node]]:
        """A query on `rows`, and multi-active hashdiffs to select from it, one for each `row_text`.

        `group` is the hash key and then columns. These are windows, so a filter on load time reaches the
        source. A row that was delivered twice counts once.
        """
        main, *held = (verbatim(f"gw_text_{number}") for number in range(len(texts) + 1))
        once = [verbatim(f"gw_once_{number}") for number in range(len(texts))]
        rows = fill(_WITH_MORE, rows=rows, values=[group[0], *texts], names=[main, *held])
        group = [main, *group[1:]]
        firsts = [fill(_UNLESS_REPEATED, group=[*group, *keys], text=text) for text in held]
        rows = fill(_WITH_MORE, rows=rows, values=firsts, names=once)
        # In the order of the held texts, so that both windows share a sort.
        return rows, [self.group_hash(text, group, keys, by) for text, by in zip(once, held, strict=True)]

    def group_hash(
        self, text: Node, group: Sequence[Node] | None, keys: Sequence[Node], by: Node | None = None
    ) -> Node:
        """A window function, or with no `group` an aggregate. `by` stands for the text in the order."""
        traits, by = self.recipe.traits, by or text
        if traits.null_keys_first:
            keys = [part for key in keys for part in (fill(_NULL_FIRST, key=key), key)]
        order = [by] if traits.groups_by_text else [*keys, by]
        separator = literal(traits.group_separator)
        if group is None:
            ordered = exp.Order(this=text.copy(), expressions=[exp.Ordered(this=it.copy()) for it in order])
            joined: Node = exp.GroupConcat(this=ordered, separator=separator)
        else:
            joined = self._warehouse.joined_over(text, separator, group, order)
        if traits.digests_empty_group:
            joined = fill(_COALESCE, value=joined, otherwise=literal(""))
        return self._digest(self._warehouse.inline(joined))

    def _apply(self, key: object, step: Callable[[Node], Node], value: str) -> str:
        if key not in self._patterns:
            self._patterns[key] = self._warehouse.inline(step(verbatim(_HOLE)))
        return self._patterns[key].replace(_HOLE, value)

    def _stored(self, digits: Node) -> Node:
        if not self.recipe.binary:
            return digits
        return (self._warehouse.utf8 if self.recipe.traits.binary_is_hex else self._warehouse.from_hex)(
            digits
        )

    def _digest(self, text: str) -> Node:
        def step(hole: Node) -> Node:
            digits = self._warehouse.digest(hole, self.recipe.algorithm)
            if self.recipe.traits.lowers_bytes and not self.recipe.binary:
                digits = self._warehouse.lowered_bytes(digits)
            return fill(_COALESCE, value=self._stored(digits), otherwise=self.ghost("0"))

        return verbatim(self._apply("digest", step, text))

    def _text(self, inputs: Sequence[Input], form: Form, quick: bool) -> str:
        warehouse = self._warehouse
        values = [(warehouse.inline(value), kind) for value, kind in inputs]
        texts = [
            verbatim(self._apply(kind, lambda hole, kind=kind: warehouse.as_text(hole, kind), value))  # type: ignore[misc]
            for value, kind in values
            if self._is_free_text(kind)
        ]
        odd = None
        if quick and texts:
            traits = self.recipe.traits
            firsts = "".join(old[0] for old, _, _ in self.recipe.escapes)
            odd = warehouse.holds_any(texts, firsts + traits.controls + "ß" * traits.keeps_sharp_s)
        known = [f"{value} IS NOT NULL" for value, _ in values]
        cases = []
        if odd is not None:
            cases.append((warehouse.inline(odd), self._joined(values, form, escape=True)))
        escape = bool(texts) and odd is None
        if quick and len(values) > 1 and not escape:
            cases.append((" AND ".join(known), self._joined_whole(values, form)))
        text = self._joined(values, form, escape)
        if len(values) > 1 and self._null_piece(form) == self._null:
            text = f"CASE WHEN {' OR '.join(known)} THEN {text} END"
        whens = " ".join(f"WHEN {condition} THEN {result}" for condition, result in cases)
        return f"CASE {whens} ELSE {text} END" if cases else text

    def _is_free_text(self, kind: Kind) -> bool:
        return self._escapes_plain or kind not in _PLAIN_KINDS

    def _null_piece(self, form: Form) -> str:
        return (form.is_diff and self.recipe.traits.null_in_hashdiff) or self._null

    def _joined(self, values: Sequence[tuple[str, Kind]], form: Form, escape: bool) -> str:
        null: str | None = self._null_piece(form)
        if len(values) == 1 and null == self._null:
            null = None
        trim = self._trims(form)
        pieces = [
            self._apply((kind, trim, escape, null), self._piece(kind, trim, escape, null), value)
            for value, kind in values
        ]
        text = pieces[0]
        if len(pieces) > 1:
            joined = self._warehouse.joined(list(map(verbatim, pieces)), literal(self._separator))
            text = self._warehouse.inline(joined)
        return self._finished(text, values, form, escape)

    def _joined_whole(self, values: Sequence[tuple[str, Kind]], form: Form) -> str:
        """With no NULL and nothing to escape, the quotes can be part of the separator."""
        warehouse, trim = self._warehouse, self._trims(form)

        def bare(kind: Kind) -> Callable[[Node], Node]:
            if trim and self._is_free_text(kind):
                return lambda hole: self._trimmed(warehouse.as_text(hole, kind))
            return lambda hole: warehouse.joinable(hole, kind)

        pieces = [verbatim(self._apply((kind, trim), bare(kind), value)) for value, kind in values]
        joined = warehouse.joined(pieces, literal(f'"{self._separator}"'))
        text = warehouse.concatenated([literal('"'), joined, literal('"')])
        return self._finished(warehouse.inline(text), values, form, False)

    def _trimmed(self, text: Node) -> Node:
        if blanks := self.recipe.traits.blanks:
            return self._warehouse.stripped(text, blanks)
        return self._warehouse.trimmed(text)

    def _trims(self, form: Form) -> bool:
        return not form.is_diff or (self.recipe.trims_diffs if form.trim is None else form.trim)

    def _finished(self, text: str, values: Sequence[tuple[str, Kind]], form: Form, escape: bool) -> str:
        marks = self._separator + self._null
        has_letters = marks != marks.upper() or escape or any(kind is not Kind.INTEGER for _, kind in values)
        upper = self.recipe.upper(form.is_diff) and has_letters
        clean = escape or not marks.isprintable()
        return self._apply((upper, clean, form.rtrim), self._finish(upper, clean, form.rtrim), text)

    def _piece(self, kind: Kind, trim: bool, escape: bool, null: str | None) -> Callable[[Node], Node]:
        def step(hole: Node) -> Node:
            warehouse = self._warehouse
            text = warehouse.as_text(hole, kind)
            if self._is_free_text(kind):
                text = self._trimmed(text) if trim else text
                for old, new, once in self.recipe.escapes if escape else ():
                    if once:
                        text = warehouse.replaced_once(text, old, new)
                    else:
                        text = warehouse.replaced(text, literal(old), literal(new))
            text = warehouse.concatenated([literal('"'), text, literal('"')])
            return text if null is None else fill(_COALESCE, value=text, otherwise=literal(null))

        return step

    def _finish(self, upper: bool, clean: bool, rtrim: bool) -> Callable[[Node], Node]:
        def step(text: Node) -> Node:
            warehouse, traits = self._warehouse, self.recipe.traits
            if upper:
                text = warehouse.upper(text, keep_sharp_s=clean and traits.keeps_sharp_s)
            if clean and traits.first_only:
                for control in traits.controls:
                    text = warehouse.replaced_once(text, control, "")
            elif clean:
                text = warehouse.removed(text, traits.controls)
                for sequence in traits.sequences:
                    text = warehouse.replaced(text, literal(sequence), literal(""))
            return warehouse.right_trimmed(text, literal(self._null + self._separator)) if rtrim else text

        return step
