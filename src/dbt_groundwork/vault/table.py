"""What the loads of all vault tables share."""

from collections.abc import Sequence

from dbt_groundwork.errors import GroundworkError
from dbt_groundwork.loading import ADOPTING, Feed, Load, Loader, Mode, Model
from dbt_groundwork.loading.consent import discard_option, may_discard_history
from dbt_groundwork.sql import Column, Columns, Kind, Node, fill, literal, template, verbatim
from dbt_groundwork.vault.casing import cased
from dbt_groundwork.vault.hashes import hasher_of
from dbt_groundwork.vault.lists import Lists
from dbt_groundwork.vault.settings import Settings

_OUTPUT = template("SELECT :columns FROM :rows AS gw_rows")
_GONE = template("""
    SELECT :shown FROM :stored AS t
    WHERE :is_real AND NOT EXISTS (SELECT 1 FROM :held AS h WHERE :same)
""")
_IS_REAL = template("NOT :ldts IN (:ends)")
_VISIBLE = template(":filter OR :adopting OR :ldts >= (SELECT MIN(a.:ldts) FROM :arrivals AS a)")
_NO_ROWS = template("SELECT * FROM :rows AS gw_shape WHERE 1 = 0")
_FORGET = template("DELETE FROM :memory WHERE TRUE")
_REMEMBER = template("""
    INSERT INTO :memory SELECT r.* FROM :rows AS r WHERE NOT EXISTS (SELECT 1 FROM :memory AS m WHERE :same)
""")
_UNLIKE_STORED = template("""
    SELECT r.*, CASE WHEN t.:never_null IS NULL THEN 0 ELSE 1 END AS gw_replaces
    FROM :rows AS r LEFT JOIN :stored AS t ON :same
    WHERE t.:never_null IS NULL OR :differ
""")
REPLACING = template("SELECT * FROM :news AS n WHERE gw_replaces = 1")
_DELETE = template("DELETE FROM :stored AS t WHERE EXISTS (SELECT 1 FROM :rows AS r WHERE :same)")


class Table:
    """A model that is being loaded: its loader, its output columns and the tools to write its SQL."""

    def __init__(
        self, model: Model, columns: Sequence[Column], feeds: Sequence[Feed], signature: object = ""
    ) -> None:
        self.model, self.warehouse, self.columns = model, model.warehouse, list(columns)
        self.lists, self.settings = Lists(model.warehouse), Settings(model)
        self.hasher = hasher_of(model)
        times = {feed.load_time.name.lower() for feed in feeds if feed.load_time}
        times.add(self.settings.text("sdts_alias").lower())
        self._time = next((column for column in columns if column.name.lower() in times), None)
        self.loader = Loader(
            model,
            [feed for at, feed in enumerate(feeds) if feed not in feeds[:at]],
            signature=repr((signature, self.hasher.recipe)),
        )
        self.loader.add_columns(cased(model, columns))
        for statement in self.warehouse.before_wide_query():
            self.loader.run(statement)

    @property
    def stored(self) -> Node:
        return self.model.this.node

    def flag(self, name: str) -> Column:
        """A whole-number column of ours in a work query."""
        return self.lists.new(f"gw_{name}", "INTEGER")

    def is_real(self, ldts: Column, table: str = "") -> Node:
        """False for ghost rows."""
        return is_real(self.model, ldts, table)

    def hashed_once(self, rows: Node) -> Node:
        """For rows that are to be sorted: a stage view might else hash again wherever a hash is named."""
        return rows if self.model.mode is Mode.QUERY else self.warehouse.fenced(rows)

    def visible(self, override: str, ldts: Column, arrivals: Node) -> Node:
        """The project's own condition on stored rows. It cannot hide a row that is being read again."""
        macro = self.model.override("datavault4dbt", override)
        if not macro or not (condition := str(macro()).strip()):
            return literal(True)
        own = verbatim(f"(1 = 1 {condition}\n)")
        return fill(_VISIBLE, filter=own, adopting=self.loader.adopting, ldts=ldts.id, arrivals=arrivals)

    def delete(self, name: str, rows: Node, keys: Sequence[Column], *, nullable: bool = False) -> None:
        """Make way for rows that outdate stored ones. Only for rows that the next run could write again."""
        self.loader.count(name, rows)
        same = self.lists.equal(keys, "r", "t", nullable=nullable)
        self.loader.run(fill(_DELETE, stored=self.stored, rows=rows, same=same), when=name)

    def memory(self, role: str, shape: Node) -> Node:
        """A table beside the model, of what earlier runs saw but had no need to store. `remember` adds to it.

        It reads as empty unless the ledger vouches for it.
        """
        empty = fill(_NO_ROWS, rows=shape)
        if self.model.mode in (Mode.QUERY, Mode.TABLE):
            return empty
        kept = self.loader.keep(role, empty)
        if self.model.mode is Mode.INCREMENT:
            self.loader.run(fill(_FORGET, memory=kept), when=ADOPTING)
        return kept

    def remember(self, memory: Node, rows: Node, keys: Sequence[Column]) -> None:
        """Once the model's rows are stored, add those of `rows` whose keys are new."""
        if self.model.mode not in (Mode.QUERY, Mode.TABLE):
            same = self.lists.equal(keys, "m", "r")
            self.loader.run(fill(_REMEMBER, memory=memory, rows=rows, same=same), after=True)

    def stored_or_none(self, shape: Node) -> Node:
        """The stored rows. A first build has none, in the columns of `shape`."""
        return self.stored if self.model.incremental else fill(_NO_ROWS, rows=shape)

    def outdated_or_missing(
        self, rows: Node, keys: Sequence[Column], *, nullable: bool = False, among: Node | None = None
    ) -> Node:
        """Those of the rows that are not stored as they are. `gw_replaces` is 1 if their key is.

        `among` is the only stored rows that can have their keys.
        """
        return fill(
            _UNLIKE_STORED,
            rows=rows,
            stored=among or self.stored,
            same=self.lists.equal(keys, "r", "t", nullable=nullable),
            never_null=keys[-1].id,
            differ=self.lists.differ((it for it in self.columns if it not in keys), "r", "t"),
        )

    def guard_history(
        self, held: Node, keys: Sequence[Column], ldts: Column, condition: Node | None = None
    ) -> None:
        """Refuse a full refresh unless `held` has the key and load time of every stored row."""
        if self.model.mode is not Mode.REBUILD or may_discard_history(self.model):
            return
        remedy = f"Run without --full-refresh, or give this history up with {discard_option(self.model)}."
        stored = self.loader.stored
        if not all(_is_alike(column, stored) for column in (*keys, ldts)):
            raise GroundworkError(
                "A full refresh could destroy history: the stored table has other key columns, "
                f"so its rows cannot be looked for in the source. {remedy}"
            )
        gone = fill(
            _GONE,
            shown=self.lists.names([*keys, ldts], "t"),
            stored=self.stored,
            is_real=condition or self.is_real(ldts, "t"),
            held=held,
            same=self.lists.equal([*keys, ldts], "h", "t", nullable=True),
        )
        names = ", ".join(column.name for column in (*keys, ldts))
        problem = f"A full refresh would destroy rows that the source no longer holds ({names}):"
        self.loader.check(gone, problem, f"Changed hash settings look the same. {remedy}")

    def finish(self, rows: Node, replace_on: Sequence[Column] = ()) -> Load:
        select = fill(_OUTPUT, columns=[column.id for column in cased(self.model, self.columns)], rows=rows)
        keys = [column.id for column in replace_on] if self.model.incremental else []
        found_by = (replace_on or self.columns)[:1]
        return self.loader.finish(select, replace_on=keys, found_by=found_by, grows_by=self._time)


def is_real(model: Model, ldts: Column, table: str = "") -> Node:
    return fill(_IS_REAL, ldts=ldts.of(table or None), ends=Settings(model).ends_of_time(ldts.type))


def _is_alike(column: Column, stored: Columns) -> bool:
    families = ({Kind.TIMESTAMP, Kind.TIMESTAMPTZ, Kind.DATE}, {Kind.INTEGER, Kind.DECIMAL})
    kinds = {column.kind, stored[column.name].kind} if column.name in stored else set()
    return len(kinds) == 1 or any(kinds and kinds <= family for family in families)
