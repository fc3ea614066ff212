"""Columns that an incremental model looks up elsewhere, kept right when what they come from changes."""

from dataclasses import dataclass

from dbt_groundwork.connectors.spec import SOURCE_RELATION
from dbt_groundwork.loading import ADOPTING, Loader, Mode, Model
from dbt_groundwork.sql import Node, column, fill, template

_COLUMNS = template("SELECT :columns FROM :table")
_CLEAR = template("DELETE FROM :kept WHERE TRUE")
_ADOPT = template("INSERT INTO :kept SELECT DISTINCT :columns FROM :table WHERE :key IS NOT NULL")
_CHANGES = template("""
    WITH present AS (SELECT :columns FROM :current)
    SELECT k.source_relation, k.:key, d.:found, d.:key IS NOT NULL AS is_known
    FROM (
        /* a row that is in both is counted twice */
        SELECT DISTINCT source_relation, :key FROM (
            SELECT :columns FROM :kept UNION ALL SELECT :columns FROM present
        ) AS pooled
        WHERE :key IS NOT NULL AND source_relation IS NOT NULL GROUP BY :columns HAVING COUNT(*) = 1
    ) AS k
    LEFT JOIN present AS d ON d.source_relation = k.source_relation AND d.:key = k.:key
""")
_COUNT = template("SELECT COUNT(*) FROM :changes AS changes")
_FORGET = template("""
    DELETE FROM :kept AS k WHERE EXISTS (
        SELECT 1 FROM :changes AS c WHERE c.source_relation = k.source_relation AND c.:key = k.:key
    )
""")
_REMEMBER = template("INSERT INTO :kept SELECT :columns FROM :changes WHERE is_known")


@dataclass(frozen=True)
class Dimension:
    """A query with one row for each connection and `key`. The model has `values` under the same names."""

    role: str
    query: Node
    key: str
    values: tuple[str, ...]

    def watch(self, model: Model, loader: Loader) -> None:
        """Have a changed value start a run."""
        loader.watch(f"{self.role}_differ", fill(_COUNT, changes=self._changes(model)))

    def keep(self, model: Model, loader: Loader) -> tuple[Node, Node | None]:
        """The table to join new rows to, and on a later run that of the keys whose values have changed.

        The first is a copy of the values that stored rows have, so only rows of changed keys are touched.
        """
        kept = loader.keep(self.role, self._rows(model))
        changes = self._follow(model, loader, kept) if model.mode is Mode.INCREMENT else None
        if model.mode in (Mode.FIRST, Mode.REBUILD):
            for statement in model.warehouse.gather_statistics(model.companion(self.role)):
                loader.run(statement)
        return kept, changes

    @property
    def _names(self) -> tuple[str, ...]:
        return (SOURCE_RELATION, self.key, *self.values)

    def _columns(self, model: Model) -> list[Node]:
        return [column(model.warehouse.name(name)) for name in self._names]

    def _rows(self, model: Model) -> Node:
        return fill(_COLUMNS, columns=self._columns(model), table=self.query)

    def _changes(self, model: Model) -> Node:
        name = model.warehouse.name
        return fill(
            _CHANGES,
            kept=model.companion(self.role).node,
            current=self.query,
            columns=self._columns(model),
            key=name(self.key),
            found=list(map(name, self.values)),
        )

    def _follow(self, model: Model, loader: Loader, kept: Node) -> Node:
        name, columns = model.warehouse.name, self._columns(model)
        key, values = name(self.key), list(map(name, self.values))
        loader.run(fill(_CLEAR, kept=kept), when=ADOPTING)
        loader.run(fill(_ADOPT, kept=kept, columns=columns, table=model.this.node, key=key), when=ADOPTING)
        changes = loader.work(f"{self.role}_changes", self._changes(model))
        any_changed = f"{self.role}_changed"
        loader.lookup(any_changed, fill(_COUNT, changes=changes), default=0)
        # Forgetting comes first: where a run can die half-way, the next finds the copy short and adopts.
        for statement in (
            fill(_FORGET, kept=kept, changes=changes, key=key),
            model.warehouse.update_from(model.this, changes, [name(SOURCE_RELATION), key], values),
            fill(_REMEMBER, kept=kept, columns=columns, changes=changes),
        ):
            loader.run(statement, when=any_changed)
        return changes
