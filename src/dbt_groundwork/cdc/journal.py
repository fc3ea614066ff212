"""The journal: every event that a model has read, parsed, in a table beside it.

A model's rows are always worked out from the journal, so a late event finds its place even when the
landing table has been purged. A run works out again only the keys that its new events touch.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from sqlglot import exp

from dbt_groundwork.cdc import adoption
from dbt_groundwork.cdc.cuts import Cuts, find_cuts, retirements
from dbt_groundwork.cdc.events import HEADER, parse_events
from dbt_groundwork.cdc.spelling import check_spelling
from dbt_groundwork.cdc.stream import Stream
from dbt_groundwork.loading import ADOPTING, Feed, Loader, Mode
from dbt_groundwork.sql import Column, Columns, Node, Relation, fill, literal, template

ROLE = "journal_v1"
_PURGED = "purged"

_UNREAD = template("""
    :fresh AND NOT EXISTS (
        SELECT 1 FROM (SELECT row_id, loaded_at AS :loaded_at FROM :journal) AS j
        WHERE NOT :adopting AND :is_recent AND j.row_id = l.:row_id AND j.:loaded_at = l.:loaded_at
    )
""")
_FORGET = template("""
    DELETE FROM :journal AS j
    WHERE EXISTS (SELECT 1 FROM :arrivals AS a WHERE a.row_id = j.row_id AND a.loaded_at = j.loaded_at)
""")
_APPEND = template("INSERT INTO :journal (:columns) SELECT :columns FROM :rows AS r")
_TOUCHED = template("""
    WITH moved AS (
        SELECT :keys, source_time FROM :journal AS j WHERE :moves > 0 AND op = 'c' AND :has_placeholder
    ), touched AS (
        SELECT :keys FROM :arrivals
        UNION
        /* a row's earlier keys hold the values that its key changes left out */
        SELECT :keys FROM moved
        UNION
        SELECT :keys FROM :journal WHERE :moves > 0 AND op = 'd'
            AND source_time IN (SELECT source_time FROM moved)
    )
    SELECT j.:columns FROM :journal AS j JOIN touched AS t ON :same_key WHERE :everything = 0
    UNION ALL
    SELECT :columns FROM :journal WHERE :everything > 0
""")

Seeds = Callable[[Columns, Node], Node]
"""From the stored table's columns and the journal, the events that stand for rows it cannot explain."""


@dataclass(frozen=True)
class Journal:
    loader: Loader
    events: Node
    """Every event of each key that this run must work out."""
    retired: Node
    cuts: Cuts
    adopted: bool
    """Whether events may stand for an adopted table's rows."""


def open_journal(stream: Stream, signature: str, seeds: Seeds) -> Journal:
    """Take in the landing table's new rows. `signature` is what else decides the model's rows."""
    model, aliases = stream.model, stream.aliases
    columns = model.columns(stream.landing)
    row_id, loaded_at = columns[aliases.row_id], columns[aliases.loaded_at]
    feed = Feed(stream.landing, loaded_at, [row_id])
    settings = (stream.source.name, stream.keys, stream.fields, aliases, stream.placeholder)
    loader = Loader(
        model,
        [feed],
        signature=repr((ROLE, signature, *settings, stream.reads_before, stream.retire_missing)),
        witness=[Column(model.warehouse.fold(aliases.row_id), row_id.type, row_id.kind)],
        rebuildable=True,
    )
    loader.prepare([*model.warehouse.before_wide_query(), *model.warehouse.prepare_decoding()])
    create = partial(model.warehouse.create_journal, texts=[model.warehouse.name("op"), *stream.slots])
    parsed = parse_events(stream, columns, literal(True))
    outlived = model.mode is Mode.FIRST and adoption.is_continuable(stream, model.companion(ROLE))
    if outlived:
        journal = _continue(stream, loader, columns, parsed, create)
    else:
        if model.mode in (Mode.FIRST, Mode.REBUILD):
            adoption.guard_history(stream, loader, columns, model.companion(ROLE))
        journal = loader.keep(ROLE, parsed, create)
    if model.mode in (Mode.FIRST, Mode.REBUILD):
        for index in model.warehouse.index_by_time(model.companion(ROLE), model.warehouse.name("loaded_at")):
            loader.run(index)
    arrivals = _add_arrivals(stream, loader, feed, journal, seeds) if model.mode is Mode.INCREMENT else None
    check_spelling(stream, loader, columns, journal)
    events, cuts = journal, find_cuts(stream, loader, journal, arrivals)
    if arrivals is not None:
        touched = fill(
            _TOUCHED,
            keys=stream.key_slots,
            columns=_columns(stream),
            journal=journal,
            arrivals=arrivals,
            moves=cuts.moves,
            everything=cuts.changed,
            has_placeholder=stream.has_placeholder("j"),
            same_key=stream.same_key("j", "t"),
        )
        events = loader.work("events", touched)
    retired = loader.work("retired", retirements(stream, cuts, events), parallel=True)
    return Journal(loader, events, retired, cuts, adopted=outlived or arrivals is not None)


def _columns(stream: Stream) -> list[exp.Identifier]:
    return [*stream.key_slots, *map(stream.warehouse.name, (*HEADER, "op")), *stream.slots]


def _continue(
    stream: Stream,
    loader: Loader,
    landing: Columns,
    parsed: Node,
    create: Callable[[Relation, str], list[str]],
) -> Node:
    """The model's table is gone, but its journal may be the only copy of some events."""
    table, name = stream.model.companion(ROLE), stream.warehouse.name
    gone = adoption.purged(stream, landing, table, name("row_id"), name("loaded_at"))
    loader.count(_PURGED, gone)
    journal = loader.keep(ROLE, parsed, create, unless=_PURGED)
    adoption.fit_tables(stream, loader, table, _PURGED)
    arrivals = loader.work("arrivals", parsed, when=_PURGED)
    loader.run(fill(_FORGET, journal=journal, arrivals=arrivals), when=_PURGED)
    loader.run(fill(_APPEND, journal=journal, columns=_columns(stream), rows=arrivals), when=_PURGED)
    return journal


def _add_arrivals(stream: Stream, loader: Loader, feed: Feed, journal: Node, seeds: Seeds) -> Node:
    columns = stream.model.columns(stream.landing)
    row_id, loaded_at = columns[stream.aliases.row_id].id, columns[stream.aliases.loaded_at].id
    adoption.fit_tables(stream, loader, stream.model.companion(ROLE), ADOPTING)
    unread = fill(
        _UNREAD,
        fresh=loader.fresh(feed, "l"),
        is_recent=loader.fresh(feed, "j"),
        journal=journal,
        adopting=loader.adopting,
        row_id=row_id,
        loaded_at=loaded_at,
    )
    arrivals = loader.work("arrivals", parse_events(stream, columns, unread))
    # When the model has changed, what the landing table still holds is read again, for its new fields.
    loader.run(fill(_FORGET, journal=journal, arrivals=arrivals), when=ADOPTING)
    append = partial(fill, _APPEND, journal=journal, columns=_columns(stream))
    loader.run(append(rows=arrivals))
    loader.run(append(rows=seeds(loader.stored, journal)), when=ADOPTING)
    return arrivals
