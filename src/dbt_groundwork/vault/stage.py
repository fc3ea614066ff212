"""The stage: a source's rows with a load time, a record source, hashes and two ghost rows."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlglot import exp

from dbt_groundwork.errors import GroundworkError
from dbt_groundwork.loading import Model
from dbt_groundwork.sql import (
    Column,
    Columns,
    Kind,
    Node,
    Relation,
    all_of,
    any_of,
    fill,
    literal,
    raw,
    template,
    union_all,
    verbatim,
)
from dbt_groundwork.vault.hashes import Input, hasher_of
from dbt_groundwork.vault.lineage import SEQUENCE, note_of
from dbt_groundwork.vault.lists import Lists, unique
from dbt_groundwork.vault.settings import Settings
from dbt_groundwork.vault.stage_spec import Derived, Hashed, Prejoin, Stage
from dbt_groundwork.vault.values import GHOSTS, column_in, ghost_value, value_of

_SELECT = template("SELECT :items FROM :rows AS gw")
_FILTER = template("SELECT * FROM :rows AS gw WHERE :condition")
_GHOST_ROW = template("SELECT :items")
_EQUAL = template(":left = :right")
_NOW = template("CURRENT_TIMESTAMP")


@dataclass(frozen=True)
class Rows:
    query: Node
    columns: Columns


class Staging:
    """Builds a stage's query layer by layer. Each layer sees the columns of those before it."""

    def __init__(self, model: Model, spec: Stage, source: Relation, joined: Sequence[Relation] = ()) -> None:
        self._model, self._spec, self._warehouse = model, spec, model.warehouse
        self._settings, self._lists = Settings(model), Lists(model.warehouse)
        self._hasher = hasher_of(model)
        self._untyped: set[str] = set()
        self._added: list[str] = []
        self.ldts = self._lists.new(
            self._settings.text("ldts_alias"), self._settings.type("timestamp_default_dtype")
        )
        self.rsrc = self._lists.new(
            self._settings.text("rsrc_alias"), self._settings.type("rsrc_default_dtype")
        )
        self._source_columns = model.columns(source)
        rows = self._date(Rows(source.node, self._source_columns))
        rows = self._prejoin(rows, joined) if joined else rows
        rows = self._derive(rows) if spec.derived_columns else rows
        if spec.where:
            rows = Rows(fill(_FILTER, rows=rows.query, condition=raw(spec.where)), rows.columns)
        self.rows = rows
        self._kept = self._kept_columns()

    @property
    def own_columns(self) -> list[Column]:
        """The output columns that the source's row alone decides."""
        added = {name.lower() for name in self._added}
        return [column for column in self._kept if column.name.lower() not in added]

    def build(self, *, ghosts: bool, condition: Node | None = None) -> Rows:
        """With `ghosts` false the types are the same, but the two rows are left out."""
        query = self.rows.query
        if condition is not None:
            query = fill(_FILTER, rows=query, condition=condition)
        # Hashes come last, so that a query on the view computes only those of the rows that it keeps.
        carried: list[tuple[Node, Column]] = []
        inputs = {name: self._inputs(hashed, carried) for name, hashed in self._spec.hashed_columns.items()}
        outputs = [self._widened(column) for column in self._kept]
        query = self._add_ghosts(query, outputs, carried, ghosts)
        query, hashes = self._hash(query, inputs)
        stamp = exp.to_identifier(note_of(self._model, self._spec)["stamp"])
        items = self._lists.select([*((column, column) for column in outputs), *hashes])
        columns = Columns(self._model.name, [*outputs, *(column for _, column in hashes)])
        query = fill(_SELECT, items=items, rows=query)
        query.args["from_"].this.set("alias", exp.TableAlias(this=stamp))
        return Rows(query, columns)

    def _layer(self, rows: Rows, items: Sequence[tuple[Node | Column, Column]]) -> Rows:
        query = fill(_SELECT, items=self._lists.select(items), rows=rows.query)
        return Rows(query, Columns(rows.columns.owner, (column for _, column in items)))

    def _date(self, rows: Rows) -> Rows:
        spec, warehouse = self._spec, self._warehouse
        ldts, kind = value_of(warehouse, spec.ldts, rows.columns) if spec.ldts else (fill(_NOW), Kind.OTHER)
        if kind in (Kind.INTEGER, Kind.DECIMAL, Kind.FLOAT, Kind.BOOLEAN, Kind.TIME):
            raise GroundworkError(
                f"The load time '{spec.ldts}' is {rows.columns[spec.ldts].type}. "
                "Give ldts a timestamp column, or SQL that makes one."
            )
        items: list[tuple[Node | Column, Column]] = [
            (warehouse.cast(ldts, self.ldts.type), self.ldts),
            (warehouse.cast(value_of(warehouse, spec.rsrc, rows.columns)[0], self.rsrc.type), self.rsrc),
        ]
        if spec.sequence:
            sequence = rows.columns[spec.sequence]
            items.append((sequence, self._lists.new(SEQUENCE, sequence)))
        taken = {column.name.lower() for _, column in items}
        items += [(column, column) for column in rows.columns if column.name.lower() not in taken]
        for name, type_ in spec.missing_columns.items():
            if name not in rows.columns:  # once the source has the column, its values count
                missing = self._lists.new(name, self._settings.own_type(type_))
                items.append((warehouse.cast(literal(None), missing.type), missing))
                self._added.append(name)
        return self._layer(rows, items)

    def _prejoin(self, rows: Rows, relations: Sequence[Relation]) -> Rows:
        extracted: list[tuple[Node, Column]] = []
        joins = []
        for number, (join, relation) in enumerate(zip(self._spec.prejoined_columns, relations, strict=True)):
            alias, columns = f"pj_{number}", self._model.columns(relation)
            for name, renamed in zip(join.extract_columns, join.aliases or join.extract_columns, strict=True):
                extracted.append(
                    (self._lists.ref(columns[name], alias), self._lists.new(renamed, columns[name]))
                )
            joins.append(self._join(join, rows.columns, relation, columns, alias))
        new = Columns("", (column for _, column in extracted))
        self._added += [column.name for column in new]
        old = [column for column in rows.columns if column.name not in new]
        items = [*self._lists.names(old, "gw"), *self._lists.select(extracted)]
        query = fill(_SELECT, items=items, rows=rows.query)
        query.set("joins", joins)
        return Rows(query, Columns(rows.columns.owner, [*old, *new]))

    def _join(self, join: Prejoin, own: Columns, relation: Relation, columns: Columns, alias: str) -> Node:
        tests = [
            fill(_EQUAL, left=own[left].of("gw"), right=columns[right].of(alias))
            for left, right in zip(join.this_column_name, join.ref_column_name, strict=True)
        ]
        return exp.Join(
            this=exp.Table(this=relation.node, alias=exp.TableAlias(this=exp.to_identifier(alias))),
            on=(all_of if join.operator == "and" else any_of)(tests),
            side=None if join.join_type == "inner" else join.join_type.upper(),
        )

    def _derive(self, rows: Rows) -> Rows:
        derived = [self._derived(name, it, rows.columns) for name, it in self._spec.derived_columns.items()]
        new = Columns("", (column for _, column in derived))
        self._added += [column.name for column in new]
        return self._layer(rows, [*((it, it) for it in rows.columns if it.name not in new), *derived])

    def _derived(self, name: str, derived: Derived, columns: Columns) -> tuple[Node, Column]:
        warehouse = self._warehouse
        values = [value_of(warehouse, part, columns)[0] for part in derived.value]
        value = values[0] if len(values) == 1 else warehouse.glued(values, literal("||"))
        copied = column_in(derived.value[0], columns) if len(values) == 1 else None
        if copied and not derived.datatype:
            return value, self._lists.new(name, copied)
        is_text = len(values) > 1 or derived.value[0].startswith("!")
        if not is_text and not derived.datatype:
            raise GroundworkError(f"The derived column '{name}' is SQL, so it needs a datatype. Give it one.")
        declared = self._settings.own_type(
            derived.datatype or self._settings.type("derived_columns_default_dtype")
        )
        column = self._lists.new(name, declared)
        if is_text:
            # A constant takes its declared type, as a bare string would beside the ghost rows.
            is_typed = column.kind is not Kind.TEXT and len(values) == 1
            return (warehouse.cast(value, declared), column) if is_typed else (value, self._text(name))
        if copied and copied.kind is column.kind:
            return value, self._lists.new(name, copied)
        self._untyped.add(column.name)
        return value, column

    def _text(self, name: str) -> Column:
        return self._lists.new(name, self._warehouse.type_name("TEXT"))

    def _kept_columns(self) -> list[Column]:
        spec, columns = self._spec, self.rows.columns
        first = [self.ldts.name, self.rsrc.name, *[SEQUENCE] * bool(spec.sequence)]
        dropped = [spec.sequence or "", *self._added]
        if not self._settings.flag("copy_rsrc_ldts_input_columns"):
            inputs = (column_in(text, self._source_columns) for text in (spec.ldts, spec.rsrc) if text)
            dropped += [column.name for column in inputs if column]
        unwanted = {name.lower() for name in dropped}
        rest = [
            it.name
            for it in self._source_columns
            if spec.include_source_columns and it.name.lower() not in unwanted
        ]
        hashes = {name.lower() for name in spec.hashed_columns}
        return unique(columns[name] for name in (*first, *rest, *self._added) if name.lower() not in hashes)

    def _widened(self, column: Column) -> Column:
        widens = self._spec.enable_ghost_records and self._warehouse.ghosts_add_time_zone
        if widens and column.kind is Kind.TIMESTAMP and self.ldts.kind is Kind.TIMESTAMPTZ:
            return Column(column.name, self.ldts.type, Kind.TIMESTAMPTZ)
        return column

    def _inputs(self, hashed: Hashed, carried: list[tuple[Node, Column]]) -> list[Input]:
        texts: Sequence[str] = hashed.columns
        if hashed.exclude_columns:
            left_out = {self.rows.columns[name].name for name in hashed.columns}
            left_out |= {self.ldts.name, self.rsrc.name, self._warehouse.fold(SEQUENCE)}
            texts = [column.name for column in self._kept if column.name not in left_out]
        unchanged = {it.name for it in self._kept if self._widened(it) is it} - self._untyped
        return [self._input(text, carried, unchanged) for text in texts]

    def _input(self, text: str, carried: list[tuple[Node, Column]], unchanged: set[str]) -> Input:
        """A value to hash. One that the output lacks, or holds as another type, is carried beside it."""
        value, kind = value_of(self._warehouse, text, self.rows.columns)
        column = column_in(text, self.rows.columns)
        if text.startswith("!") or (column and column.name in unchanged):
            return value, kind
        kind = Kind.OTHER if column and column.name in self._untyped else kind
        carried.append((value, Column(self._warehouse.fold(f"gw_input_{len(carried)}"), "", kind)))
        return self._lists.ref(carried[-1][1]), kind

    def _add_ghosts(
        self, query: Node, outputs: Sequence[Column], carried: Sequence[tuple[Node, Column]], ghosts: bool
    ) -> Node:
        lists, flag = self._lists, self._text("gw_ghost")
        real: list[tuple[Node | Column, Column]] = [
            (
                old if old is new or old.name in self._untyped else self._warehouse.cast(old.of(), new.type),
                new,
            )
            for old, new in zip(self._kept, outputs, strict=True)
        ]
        if self._spec.multi_active_config:  # its keys order a group even if the output lacks them
            keys = [self.rows.columns[name] for name in self._spec.multi_active_config.multi_active_key]
            carried = [*carried, *((key.of(), self._text(f"gw_order_{at}")) for at, key in enumerate(keys))]
        parts = [fill(_SELECT, items=lists.select([*real, *carried, (literal(0), flag)]), rows=query)]
        for number, ghost in enumerate(GHOSTS if ghosts else ()):
            by_type = {it.type: it for it in outputs}
            values = {
                type_: self._warehouse.inline(ghost_value(self._model, it, ghost))
                for type_, it in by_type.items()
            }
            rsrc = self._warehouse.inline(
                self._warehouse.cast(self._settings.ghost_sources()[number], self.rsrc.type)
            )
            row = [rsrc if it.name == self.rsrc.name else values[it.type] for it in outputs]
            parts.append(
                fill(_GHOST_ROW, items=verbatim(", ".join([*row, *["NULL"] * len(carried), str(number + 1)])))
            )
        return union_all(parts)

    def _hash(self, query: Node, inputs: dict[str, list[Input]]) -> tuple[Node, list[tuple[Node, Column]]]:
        specs, config = self._spec.hashed_columns, self._spec.multi_active_config
        grouped = [name for name, hashed in specs.items() if config and hashed.is_hashdiff]
        hashes = {
            name: self._hasher.hash(inputs[name], it.form)
            for name, it in specs.items()
            if name not in grouped
        }
        if config and grouped:
            main = {name.lower(): value for name, value in hashes.items()}.get(
                config.main_hashkey_column.lower()
            )
            if main:
                main = self._warehouse.bytewise(main, self._hasher.column("").kind)
            else:
                kept = Columns(self._model.name, self._kept)
                (main,) = self._lists.bytewise([kept[config.main_hashkey_column]])
            keys = [self._text(f"gw_order_{at}").of() for at in range(len(config.multi_active_key))]
            texts = [self._hasher.row_text(inputs[name], specs[name].form) for name in grouped]
            query, values = self._hasher.group_hashes(query, [main, self.ldts.of()], keys, texts)
            hashes.update(zip(grouped, values, strict=True))
        zero, full = (self._hasher.ghost(digit) for digit in "0f")
        pattern = "CASE gw_ghost WHEN 0 THEN {} WHEN 1 THEN {} ELSE {} END"
        return query, [
            (
                self._warehouse.native(pattern, hashes[name], zero, full),
                self._hasher.column(self._text(name).name),
            )
            for name in specs
        ]
