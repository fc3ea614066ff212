"""What the tables that join satellites as of a time share."""

from collections.abc import Sequence
from dataclasses import replace

from sqlglot import exp

from dbt_groundwork.loading import Feed, Loader, Model
from dbt_groundwork.sql import Column, Node, fill, literal, template, union_all
from dbt_groundwork.vault.end_dates import end_date
from dbt_groundwork.vault.lineage import SEQUENCE
from dbt_groundwork.vault.lists import Lists, unique

_SPANS = template("SELECT :columns, :ledts AS gw_until FROM :rows AS s")
_DISTINCT = template("SELECT DISTINCT :columns FROM :rows AS s WHERE :condition")
_ROWS = template("SELECT :columns FROM :rows AS s WHERE :condition")
_COVERS = template(":same AND :moment BETWEEN :since AND :until")
_MOMENTS = template("SELECT DISTINCT :sdts AS gw_moment FROM :snapshots AS s WHERE :trigger")
_WITH_STORED = template("""
    SELECT gw_moment, MAX(gw_stored) AS gw_stored FROM (
        SELECT gw_moment, 0 AS gw_stored FROM :moments AS m
        UNION ALL SELECT DISTINCT :sdts, 1 FROM :stored AS t
    ) AS m
    GROUP BY gw_moment
""")
_SINCE = template("SELECT MIN(s.:ldts) AS gw_since FROM :rows AS s WHERE :fresh")
_DUE = template("""
    SELECT gw_moment FROM :moments AS m
    WHERE gw_stored = 0 OR :everything OR gw_moment >= (SELECT MIN(a.gw_since) FROM :arrivals AS a)
""")
_IS_SET = template("CAST(:trigger AS BOOLEAN)")


class Timeline:
    """A satellite, or a hub or link, as another table reads it."""

    def __init__(self, model: Model, name: str, keys: Sequence[str], ldts: str, ledts: str = "") -> None:
        self._model, self._lists = model, Lists(model.warehouse)
        self.name, self.relation = name, model.ref(name)
        self.columns = model.columns(self.relation)
        self.keys, self.ldts = [self.columns[key] for key in keys], self.columns[ldts]
        self.ledts = self.columns.get(ledts)
        self.feed = Feed(self.relation, self.ldts, self.keys)

    def spans(self, payload: Sequence[Column] = (), condition: Node | None = None) -> Node:
        """Keys, load time, payload and `gw_until`. With no payload, a multi-active group is one row."""
        sequence = self.columns.get(SEQUENCE) if payload else None
        columns = [*self.keys, self.ldts, *payload]
        read = unique([*columns, *filter(None, (self.ledts, sequence))])
        rows = fill(
            _ROWS if payload else _DISTINCT,
            columns=self._lists.names(read, "s"),
            rows=self.relation.node,
            condition=condition or literal(True),
        )
        ledts = self.ledts.of() if self.ledts else end_date(self._model, self.keys, self.ldts, sequence)
        return fill(_SPANS, columns=self._lists.names(unique(columns)), ledts=ledts, rows=rows)

    def covers(self, alias: str, same: Node, moment: Node) -> Node:
        """The condition on which `spans`, under this alias, joins a row at a moment."""
        until = exp.column("gw_until", alias)
        return fill(_COVERS, same=same, moment=moment, since=self.ldts.of(alias), until=until)


class Snapshots:
    def __init__(
        self, model: Model, name: str, sdts: str, trigger: str | None, like: Column | None = None
    ) -> None:
        """`like` is a load time that the snapshots will be compared with."""
        relation = model.ref(name)
        columns = model.columns(relation)
        self.sdts = columns[sdts]
        flags = [columns[trigger]] if trigger else []
        self.feed = Feed(relation, None, [self.sdts, *flags])
        condition = fill(_IS_SET, trigger=flags[0].id) if flags else literal(True)
        moment = self.sdts.of()
        if like and like.kind is not self.sdts.kind and not model.warehouse.compares_time_types:
            moment, self.sdts = model.warehouse.cast(moment, like.type), replace(like, name=self.sdts.name)
        self.moments = fill(_MOMENTS, sdts=moment, snapshots=relation.node, trigger=condition)
        """A query whose column `gw_moment` has each active snapshot's time."""


def with_stored(moments: Node, stored: Node, column: Column) -> Node:
    """The moments and those that a table holds, which are kept right too. `gw_stored` is 1 for these."""
    return fill(_WITH_STORED, moments=moments, sdts=column.id, stored=stored)


def due(loader: Loader, moments: Node, feeds: Sequence[Feed], everything: Node) -> Node:
    """Those moments of `with_stored` that are new, or that a fresh row of these feeds may have changed."""
    arrivals = union_all(
        fill(_SINCE, ldts=feed.load_time.id, rows=feed.relation.node, fresh=loader.fresh(feed, "s"))
        for feed in feeds
        if feed.load_time
    )
    return loader.work("due", fill(_DUE, moments=moments, arrivals=arrivals, everything=everything))


def join(query: Node, rows: Node, alias: str, condition: Node, *, left: bool = True) -> None:
    """Add a join to a SELECT."""
    named = exp.TableAlias(this=exp.to_identifier(alias))
    is_query = isinstance(rows, exp.Query)
    table = exp.Subquery(this=rows, alias=named) if is_query else exp.Table(this=rows, alias=named)
    query.append("joins", exp.Join(this=table, on=condition, side="LEFT" if left else None))
