"""Totals that an incremental model keeps beside itself, so that its readers need not add up every row."""

from collections.abc import Callable
from dataclasses import dataclass

from sqlglot import exp

from dbt_groundwork.errors import NotBuiltError
from dbt_groundwork.loading import ADOPTING, Loader, Mode, Model
from dbt_groundwork.loading.load import value
from dbt_groundwork.loading.wrapping import has_own_sql
from dbt_groundwork.sql import Node, Relation, column, fill, template

_KEYED = template("SELECT * FROM :table WHERE :key IS NOT NULL")
_TOUCHED = template("SELECT * FROM :table WHERE :intact AND :key IN (SELECT :changed FROM :changes)")
_CLEAR = template("DELETE FROM :kept WHERE TRUE")
_FORGET = template("DELETE FROM :kept WHERE :key IN (SELECT :changed FROM :changes)")
_REMEMBER = template("INSERT INTO :kept SELECT * FROM :totals AS gw_totals")
_IS_ZERO = template(":number = 0")
_READ = template("""
    WITH verdict AS (
        SELECT (SELECT SUM(gw_rows) FROM :kept) = (SELECT COUNT(:key) FROM :table) AS is_whole
    )
    SELECT :columns FROM :kept WHERE (SELECT is_whole FROM verdict)
    UNION ALL
    SELECT :columns FROM :totals AS gw_totals WHERE (SELECT is_whole FROM verdict) IS NOT TRUE
""")


@dataclass(frozen=True)
class Changes:
    """What a later run has done to the model's rows."""

    table: Node
    column: str
    """Its column that lists the keys whose rows were replaced."""
    everything: str
    """The looked-up value that is 1 if all rows were, and else 0."""


@dataclass(frozen=True)
class Summary:
    """`totals` groups the rows that it is given by `key`, at least, and counts them as `gw_rows`."""

    role: str
    key: str
    totals: Callable[[Model, Node], Node]

    def announce(self, model: Model) -> None:
        """While parsing. A model that a project has replaced or wrapped may have left old totals behind."""
        if not has_own_sql(model.code):
            model.note(self.role, True)

    def keep(self, model: Model, loader: Loader, shape: Node, changes: Changes | None) -> None:
        """`shape` is a query with no rows and those of the model's columns that `totals` reads."""
        warehouse, key = model.warehouse, model.warehouse.name(self.key)
        if not warehouse.reads_whole_rows or model.mode is Mode.QUERY or has_own_sql(model.code):
            return
        kept, empty = model.companion(self.role), self.totals(model, shape)
        afresh = warehouse.replace_table(kept, warehouse.render(empty))
        if model.mode is Mode.TABLE:
            loader.prepare(afresh)
        else:
            loader.keep(self.role, empty)
        if changes:
            for statement in afresh:  # its columns may have changed
                loader.run(statement, when=ADOPTING)
            listed = {"key": key, "changed": warehouse.name(changes.column), "changes": changes.table}
            intact = fill(_IS_ZERO, number=value(changes.everything))
            rows = fill(_TOUCHED, table=model.this.node, intact=intact, **listed)
            loader.run(fill(_CLEAR, kept=kept.node), when=changes.everything)
            loader.run(fill(_FORGET, kept=kept.node, **listed))
            loader.run(fill(_REMEMBER, kept=kept.node, totals=self.totals(model, rows)), after=True)
        whole = fill(_REMEMBER, kept=kept.node, totals=self._of(model, model.this))
        for statement in (warehouse.render(whole), *warehouse.gather_statistics(kept, [self.key])):
            loader.run(statement, when=changes.everything if changes else "", after=True)

    def read(self, model: Model, parent: str) -> Node:
        """The totals of the model `parent`: the kept ones if they account for each row, else new ones."""
        table = model.ref(parent)
        totals = self._of(model, table)
        assert isinstance(totals, exp.Select)
        names = [one.args.get("alias") or one.this for one in totals.selects]
        if (kept := self._kept(model, parent, table, names)) is None:
            return totals
        return fill(
            _READ,
            kept=kept.node,
            table=table.node,
            key=model.warehouse.name(self.key),
            totals=totals,
            columns=list(map(column, names)),
        )

    def _of(self, model: Model, table: Relation) -> Node:
        return self.totals(model, fill(_KEYED, table=table.node, key=model.warehouse.name(self.key)))

    def _kept(
        self, model: Model, parent: str, table: Relation, names: list[exp.Identifier]
    ) -> Relation | None:
        # A view must not depend on a table of ours: dropping that would fail.
        if not model.warehouse.reads_whole_rows or model.mode in (Mode.PARSE, Mode.QUERY) or table.is_query:
            return None
        if not model.notes(parent).get(self.role) or model.view_code(parent) is not None:
            return None
        kept = model.warehouse.companion(table, self.role)
        try:
            found = model.columns(kept)
        except NotBuiltError:
            return None
        return kept if all(name.name in found for name in names) else None
