"""How a feature writes a load."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from sqlglot import exp

from dbt_groundwork.errors import GroundworkError, NotBuiltError
from dbt_groundwork.loading.ledger import ADOPTING, Feed, Ledger, Witness, undated_rows
from dbt_groundwork.loading.load import VALUE, Check, Load, Lookup, Run, Step, Work, value
from dbt_groundwork.loading.model import Mode, Model
from dbt_groundwork.loading.replacing import delete_keys, replace_rows
from dbt_groundwork.loading.runner import SHOWN_ROWS
from dbt_groundwork.loading.wrapping import has_own_sql
from dbt_groundwork.sql import Column, Columns, Node, Relation, fill, literal, template
from dbt_groundwork.warehouses.base.layouts import Layout

_NO_ROWS = template("SELECT :columns FROM :table WHERE 1 = 0")
_COUNT = template("SELECT COUNT(*) FROM :rows AS gw_rows")
_ONE_ROW = template("SELECT :text AS reason")
_ROW_CHANGES = ("DELETE", "UPDATE", "MERGE")
_POSITIVE = template(":value > 0")


def _names(select: Node) -> list[exp.Identifier]:
    assert isinstance(select, exp.Query)
    return [item.args.get("alias") or item.this for item in select.selects]


class Loader:
    """Collects a model's steps, and wraps them in the ledger's.

    The feature's part of the bargain is to be idempotent: `fresh` rows include every row not yet
    loaded, but may include any that were. On a later run, steps are skipped if no feed has changed.
    In `Mode.QUERY` work tables become CTEs and other steps are left out, so the SELECT must not
    depend on a statement having run.
    """

    def __init__(
        self,
        model: Model,
        feeds: Sequence[Feed] = (),
        *,
        signature: str = "",
        witness: Sequence[Column] = (),
        rebuildable: bool = False,
    ) -> None:
        """`signature` is whatever decides the rows besides the feeds; when it changes, all is read again.

        It must not hold a schema's name, or a clone would not recognise its ledger. `witness` names cheap
        columns of the model that change when a row is replaced. With no feeds there is no ledger.
        `rebuildable` says that kept tables hold all that the rows come from, so a killed run can lose none.
        """
        self._model = model
        self._warehouse = model.warehouse
        self._feeds = list(feeds)
        self._rebuildable = rebuildable
        self._witnesses = [Witness(model.this, witness)]
        self._setup: list[Step] = []
        self._before: list[Step] = []
        self._after: list[Step] = []
        self._ctes: list[str] = []
        self._work: list[Relation] = []
        self._keeps = model.mode in (Mode.FIRST, Mode.REBUILD, Mode.INCREMENT)
        self._ledger = self._open_ledger(signature) if feeds and self._keeps else None
        self._resumed = self._ledger if model.mode is Mode.INCREMENT else None
        self._changes = self._resumed.changes if self._resumed else ()

    # What is new

    def fresh(self, feed: Feed, table: str | None = None) -> Node:
        """A condition on the feed's rows, for use in steps. `table` is the feed's alias in the query."""
        return self._resumed.fresh(self._feeds.index(feed) + 1, table) if self._resumed else literal(True)

    def overtaken(self, feed: Feed, moment: Node) -> Node:
        """A condition on a load time of the feed: whether later rows may exist that are not `fresh`."""
        return (
            self._resumed.overtaken(self._feeds.index(feed) + 1, moment) if self._resumed else literal(False)
        )

    def changed(self, feed: Feed) -> Node:
        """A constant condition: whether the feed has anything that the ledger does not know."""
        name = f"changed_{self._feeds.index(feed) + 1}"
        return fill(_POSITIVE, value=value(name)) if self._resumed else literal(True)

    def watch(self, name: str, query: Node) -> None:
        """Go on with a later run in which no feed has changed, if this one-row query does not give zero.

        It runs only if nothing else has shown a change. Call this before adding any step.
        """
        if self._resumed:
            self._before.append(Lookup(self._warehouse.render(query), (name,), unless=self._changes))
            self._changes += (name,)

    @property
    def adopting(self) -> Node:
        """A constant condition: the table was built by a peer or under another signature, or was altered."""
        return fill(_POSITIVE, value=value(ADOPTING)) if self._resumed else literal(self._model.incremental)

    @cached_property
    def stored(self) -> Columns:
        """The columns that the model's table has now."""
        try:
            return self._model.columns(self._model.this)
        except NotBuiltError:
            return Columns(self._model.name, ())

    # Steps. `when` names a looked-up value, such as ADOPTING, that must not be zero.

    def work(self, role: str, query: Node, *, when: str = "", parallel: bool = False) -> Node:
        """Run the query once, and return the table that holds its rows.

        `parallel` says that a whole build has a large query that reads them.
        """
        sql = self._warehouse.render(query)
        if self._model.mode is Mode.QUERY:
            name = self._warehouse.relation(None, None, self._warehouse.fold(f"gw_{role}"))
            self._ctes.append(f"{name.sql} AS (\n{sql}\n)")
            return name.node
        table = self._work_table(role, parallel=parallel and self._model.mode is not Mode.INCREMENT)
        self._before.append(Work(sql, table, when=self._when(when)))
        return table.node

    def keep(
        self,
        role: str,
        query: Node,
        create: Callable[[Relation, str], list[str]] | None = None,
        *,
        unless: str = "",
    ) -> Node:
        """A table that later runs need, kept beside the model and vouched for by the ledger.

        A first build fills it from the query. A later run only takes its shape from the query, if the table
        is missing (the load is then `adopting`), and keeps it up to date with statements.
        `create` stands in for `Warehouse.replace_table`. A first build leaves the table as it finds it if the
        value that `unless` names is not zero.
        """
        if not self._keeps:
            return self.work(role, query)
        table, sql = self._model.companion(role), self._warehouse.render(query)
        self._witnesses.append(Witness(table))
        if self._model.mode is Mode.INCREMENT or unless:
            empty = f"SELECT * FROM (\n{sql}\n) AS gw_shape WHERE 1 = 0"
            self._setup += map(Run, self._warehouse.create_if_absent(table, empty))
        if self._model.mode is not Mode.INCREMENT:
            statements = (create or self._warehouse.replace_table)(table, sql)
            self._before += [Run(one, unless=(unless,) if unless else ()) for one in statements]
        return table.node

    def lookup(self, name: str, query: Node, *, default: int, when: str = "") -> Node:
        """The whole number that a one-row query gives, for later steps. In `Mode.QUERY` it is `default`."""
        if self._model.mode is Mode.QUERY:
            return literal(default)
        self._before.append(Lookup(self._warehouse.render(query), (name,), when=self._when(when)))
        # It may be NULL, which BigQuery does not take bare as an operand.
        return self._warehouse.cast(value(name), self._warehouse.type_name("BIGINT"))

    def count(self, name: str, rows: Node, *, when: str = "") -> Node:
        """A lookup of how many rows there are. In `Mode.QUERY` it is taken that there are some."""
        return self.lookup(name, fill(_COUNT, rows=rows), default=1, when=when)

    def check(self, query: Node, problem: str, remedy: str, *, when: str = "", after: bool = False) -> None:
        """Stop the model if the query finds rows. They are shown between the two sentences."""
        if self._model.mode is Mode.QUERY:
            return
        sql = self._warehouse.render(self._warehouse.first_rows(query, SHOWN_ROWS + 1))
        (self._after if after else self._before).append(Check(sql, problem, remedy, when=self._when(when)))

    def run(self, statement: Node | str, *, when: str = "", after: bool = False) -> None:
        """A statement before, or after, the SELECT is stored. Running it twice must do no harm."""
        if self._model.mode is Mode.QUERY:
            return
        sql = statement if isinstance(statement, str) else self._warehouse.render(statement)
        (self._after if after else self._before).append(Run(sql, when=self._when(when)))

    def prepare(self, statements: Iterable[str]) -> None:
        """Statements that come before all other steps, whether or not a feed has changed."""
        self._setup += map(Run, statements)

    def add_columns(self, columns: Iterable[Column]) -> None:
        """Add those columns that the table lacks, for steps that read them. dbt adds the rest later."""
        if self._model.mode is Mode.INCREMENT:
            missing = [column for column in columns if column.name not in self.stored]
            self._setup += [Run(self._warehouse.add_column(self._model.this, column)) for column in missing]

    def finish(
        self,
        select: Node,
        *,
        replace_on: Sequence[exp.Identifier] = (),
        found_by: Sequence[Column] = (),
        grows_by: Column | None = None,
    ) -> Load:
        """The load whose SELECT this is. It names each column. No row may have a NULL in `replace_on`.

        The table is laid out for look-ups by `found_by`, and for rows that come in the order of `grows_by`.
        """
        sql = self._warehouse.render(select)
        if self._model.mode is Mode.QUERY:
            ctes = ", ".join(self._ctes)
            return Load(f"WITH {ctes}\nSELECT * FROM (\n{sql}\n) AS gw_rows" if ctes else sql)
        if refusal := self._warehouse.refuses_row_changes():
            self._refuse_row_changes(refusal, replaces=bool(replace_on) and self._keeps)
        merges = bool(replace_on) and self._warehouse.replace_strategy == "merge"
        if replace_on and self._resumed and self._rebuildable and has_own_sql(self._model.code):
            # The model may filter out a key's new rows, and dbt would then leave the old ones.
            sql = self._hold(select, sql)
            self.run(delete_keys(self._model.this, self._work[-1].node, replace_on))
        elif merges and self._model.mode is Mode.INCREMENT:
            if has_own_sql(self._model.code):
                raise GroundworkError(
                    "On this warehouse the macro merges its own rows, which would skip the SQL around it. "
                    "Move that SQL to a model that selects from this one."
                )
            sql = self._merge(select, sql, replace_on)
        elif self._resumed or VALUE.search(sql):
            sql = self._hold(select, sql)
        before = [*map(Run, self._warehouse.lock(self._model.this) if self._keeps else ()), *self._setup]
        after = list(self._after)
        if self._ledger:
            before += self._ledger.resume(self._witnesses) if self._resumed else self._ledger.start()
            after += self._ledger.record(self._witnesses, self._changes)
        else:
            before += [check for feed in self._feeds for check in undated_rows(self._warehouse, feed)]
        after += map(Run, self._warehouse.drop_work(self._work))
        keys = tuple(self._warehouse.inline(name) for name in replace_on if not merges)
        # SQL around the macro may rename or drop the columns.
        layout = Layout() if has_own_sql(self._model.code) else self._warehouse.layout(found_by, grows_by)
        if layout.order and self._model.mode is not Mode.INCREMENT:
            order = ", ".join(self._warehouse.inline(column.id) for column in layout.order)
            sql = f"SELECT * FROM (\n{sql}\n) AS gw_ordered ORDER BY {order}"
        return Load(sql, (*before, *self._before), tuple(after), keys, layout.settings, self._idle(select))

    def _idle(self, select: Node) -> str:
        if self._model.mode is not Mode.INCREMENT:
            return ""
        # SQL around the macro may add columns, which the table then has too.
        if has_own_sql(self._model.code) and not select.is_star:
            return self._no_rows(select)
        return f"SELECT * FROM {self._model.this.sql} WHERE 1 = 0"

    def _refuse_row_changes(self, refusal: str, *, replaces: bool) -> None:
        """A load that changes stored rows as a rule stops now. Another stops when it first has to."""
        problem = "This model has to change or delete stored rows"
        for steps in (self._before, self._after):
            for place, step in enumerate(steps):
                if isinstance(step, Run) and step.sql.startswith(_ROW_CHANGES):
                    replaces |= step.when == self._changes
                    cause = self._warehouse.render(fill(_ONE_ROW, text=literal(" or ".join(step.when))))
                    steps[place] = Check(cause, f"{problem}, for this reason:", refusal, when=step.when)
        if replaces:
            raise GroundworkError(f"{problem}. {refusal}")

    def _hold(self, select: Node, sql: str) -> str:
        """dbt fixes a model's SQL before any step runs, so SQL that depends on a lookup is itself a step."""
        table = self._work_table("rows")
        self._before.append(Work(sql, table, when=self._changes, only_copied=True))
        if self._changes:
            self._before.append(Work(self._no_rows(select), table, unless=self._changes, only_copied=True))
        return f"SELECT * FROM {table.sql}"

    def _merge(self, select: Node, sql: str, keys: Sequence[exp.Identifier]) -> str:
        """Store the rows in a step, and leave dbt none. That comes after dbt if it has a column to add."""
        table, names = self._work_table("rows"), _names(select)
        merge = Run(
            replace_rows(self._warehouse, self._model.this, table.node, names, keys), when=self._changes
        )
        self._before.append(Work(sql, table, when=self._changes))
        if all(name.name in self.stored for name in names):
            self._before.append(merge)
            return self._no_rows(select)
        if self._changes:
            self._before.append(Work(self._no_rows(select), table, unless=self._changes))
        self._after.insert(0, merge)
        return f"SELECT * FROM {table.sql} WHERE 1 = 0"

    def _no_rows(self, select: Node) -> str:
        return self._warehouse.render(fill(_NO_ROWS, columns=_names(select), table=self._model.this.node))

    def _when(self, name: str) -> tuple[str, ...]:
        return (name,) if name else self._changes

    def _work_table(self, role: str, *, parallel: bool = False) -> Relation:
        place = self._warehouse.parallel_work_table if parallel else self._warehouse.work_table
        self._work.append(place(self._model.companion(f"w_{role}"), role))
        return self._work[-1]

    def _open_ledger(self, signature: str) -> Ledger:
        read = [
            (
                feed.load_time and feed.load_time.name.lower(),
                [column.name.lower() for column in feed.identity],
            )
            for feed in self._feeds
        ]
        digest = hashlib.sha256(repr((signature, read)).encode()).digest()
        censuses = [
            (feed, self._work_table(f"census_{number}")) for number, feed in enumerate(self._feeds, 1)
        ]
        return Ledger(self._warehouse, self._model.companion("ledger"), int.from_bytes(digest[:7]), censuses)
