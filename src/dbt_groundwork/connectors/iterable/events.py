"""iterable__events: each event once, with what is known today of its campaign, user and channel."""

from dbt_groundwork.connectors.dimensions import Dimension
from dbt_groundwork.connectors.iterable import shared
from dbt_groundwork.connectors.keys import source_in_keys_var
from dbt_groundwork.connectors.spec import flag
from dbt_groundwork.loading import ADOPTING, Feed, Load, Loader, Mode, Model
from dbt_groundwork.sql import (
    Column,
    Columns,
    Kind,
    Node,
    Relation,
    alias,
    column,
    fill,
    literal,
    template,
    union_all,
)

_NOT_FROM_EXTENSION = (
    *("source_relation", "event_id", "unique_event_id"),
    *("content_id", "_fivetran_synced", "_fivetran_user_id"),
)
_CAMPAIGN = (
    *("campaign_name", "campaign_type", "is_campaign_recurring"),
    *("recurring_campaign_name", "recurring_campaign_id"),
)
_TEMPLATE = ("template_id", "template_name", "template_creator_user_id")
_CHANNEL = ("message_type_name", "message_medium", "channel_id", "channel_name", "channel_type")

_EVENTS = template("""
    SELECT :columns FROM :events AS e
    /* the parts of unique_event_id, so that the extension is never hashed */
    LEFT JOIN :extension AS x ON x.event_id = e.event_id AND x.source_relation = e.source_relation
        AND COALESCE(x._fivetran_user_id, '') = COALESCE(e._fivetran_user_id, '')
    LEFT JOIN :campaigns AS c ON c.campaign_id = e.campaign_id AND c.source_relation = e.source_relation
    LEFT JOIN :users AS u ON u.unique_user_key = e.unique_user_key AND u.source_relation = e.source_relation
    LEFT JOIN :channels AS m ON m.message_type_id = e.message_type_id
        AND m.source_relation = e.source_relation
""")
_NO_EXTENSION = template("SELECT source_relation, event_id, _fivetran_user_id FROM :events WHERE 1 = 0")
_FRESH_IDS = template("SELECT event_id FROM :table WHERE :fresh")
_DISTINCT_IDS = template("SELECT DISTINCT event_id FROM :ids AS ids")
_WITH_IDS = template("SELECT s.* FROM :table AS s JOIN :ids AS i ON i.event_id = s.event_id")
_WITHOUT_ID = template("""
    SELECT * FROM :table WHERE event_id IS NULL AND EXISTS (SELECT 1 FROM :ids WHERE event_id IS NULL)
""")
_NAME_SOURCE = template("""
    UPDATE :stored SET source_relation = (SELECT MIN(source_relation) FROM :events)
    WHERE source_relation IS NULL
""")
_IN_DOUBT = template("SELECT CASE WHEN :adopting THEN 1 ELSE COUNT(*) END FROM :users WHERE NOT is_known")
_REKEYED = template("""
    SELECT s.source_relation, s.event_id FROM :stored AS s
    JOIN :arrivals AS a ON a.event_id = s.event_id
        AND COALESCE(a._fivetran_user_id, '') = COALESCE(s._fivetran_user_id, '')
    LEFT JOIN (SELECT DISTINCT source_relation FROM :events) AS live
        ON live.source_relation = s.source_relation
    WHERE a.unique_event_id <> s.unique_event_id
        AND (live.source_relation IS NULL OR a.source_relation = s.source_relation)
""")


def events(model: Model) -> Load | None:
    source = shared.staged(model, "event")
    extension = shared.staged(model, "event_extension") if shared.using(model, "event_extension") else None
    campaigns = shared.campaign_dimension(model, "campaign_type", "is_campaign_recurring", _TEMPLATE[-1])
    users = shared.user_dimension(model)
    channels = Dimension("channels", shared.message_types(model), "message_type_id", _CHANNEL)
    if model.mode is Mode.PARSE:
        return None

    warehouse = model.warehouse
    read = {table: model.columns(table) for table in (source, extension) if table}
    added = [
        one for one in (read[extension] if extension else ()) if one.name.lower() not in _NOT_FROM_EXTENSION
    ]

    def looked_up(table: str, names: tuple[str, ...]) -> list[Node]:
        return [column(warehouse.name(name), table) for name in names]

    columns = [
        *(one.of("e") for one in read[source]),
        *looked_up("c", _CAMPAIGN),
        *looked_up("u", users.values),
        *looked_up("m", _CHANNEL),
        *(one.of("x") for one in added),
        *looked_up("c", _TEMPLATE),
    ]
    names = [one.name for one in columns]
    shared.refuse_repeats(model, names, "iterable_event_extension_pass_through_columns")

    feeds = [_feed(table, found) for table, found in read.items()]
    dimensions = (campaigns, users, channels)
    # What makes a stored row wrong although no source row has changed.
    recipe = warehouse.inline(shared.key(model, {"id": literal(1), "source_relation": literal(2)}))
    passed = model.var("iterable_event_extension_pass_through_columns", None)
    loader = Loader(model, feeds, signature=repr((names, recipe, passed)))
    for dimension in dimensions:
        dimension.watch(model, loader)
    # With this index, the census that iterable__user_campaign takes need not read the wide rows.
    counted = [*shared.GROUPED_FROM, *(["experiment_id"] if extension else [])]
    by_time = shared.index(model, "_fivetran_synced", Kind.TIMESTAMP, counted)
    keys = ("unique_event_id", "unique_user_key", "campaign_id")
    shared.tune(model, loader, [*(shared.index(model, key) for key in keys), by_time])
    loader.add_columns([*read[source], *added])
    if model.mode is Mode.INCREMENT and not flag(model.var, source_in_keys_var("iterable")):
        # A table from before Fivetran's 1.1.0 has no source_relation, and only one connection.
        loader.run(fill(_NAME_SOURCE, stored=model.this.node, events=source.node), when=ADOPTING)
    kept = {one.role: one.keep(model, loader) for one in dimensions}

    rows = source.node
    details = extension.node if extension else fill(_NO_EXTENSION, events=source.node)
    if (changed_users := kept["users"][1]) is not None:
        rows, ids = _arrivals(loader, feeds)
        details = fill(_WITH_IDS, table=details, ids=ids)
        _refuse_rekeyed(model, loader, source, rows, changed_users)
    select = fill(
        _EVENTS,
        columns=[alias(one, one.this) for one in columns],
        events=rows,
        extension=details,
        **{role: table for role, (table, _) in kept.items()},
    )
    day = read[source].get("created_on")
    return loader.finish(select, replace_on=[warehouse.name("unique_event_id")], grows_by=day)


def _feed(table: Relation, columns: Columns) -> Feed:
    identity: list[Column] = [columns["source_relation"], columns["event_id"]]
    return Feed(table, columns["_fivetran_synced"], identity, allow_undated=True)


def _arrivals(loader: Loader, feeds: list[Feed]) -> tuple[Node, Node]:
    """Every event whose id has a fresh row in either table, since rows of one key are replaced together."""
    fresh = union_all(fill(_FRESH_IDS, table=feed.relation.node, fresh=loader.fresh(feed)) for feed in feeds)
    ids = loader.work("ids", fill(_DISTINCT_IDS, ids=fresh))
    parts = (fill(part, table=feeds[0].relation.node, ids=ids) for part in (_WITH_IDS, _WITHOUT_ID))
    return union_all(parts), ids


def _refuse_rekeyed(
    model: Model, loader: Loader, source: Relation, arrivals: Node, changed_users: Node
) -> None:
    """A renamed schema or another recipe changes every key, and would have each event stored twice."""
    # Users vanish from a connection that is renamed, and hardly ever otherwise.
    loader.lookup("in_doubt", fill(_IN_DOUBT, adopting=loader.adopting, users=changed_users), default=0)
    loader.check(
        fill(_REKEYED, stored=model.this.node, arrivals=arrivals, events=source.node),
        "These events are stored under another unique_event_id than they have now "
        "(source_relation, event_id):",
        f"Put the raw database, the raw schema and the var '{source_in_keys_var('iterable')}' back as they "
        "were, or run with --full-refresh. A table from before Fivetran's 1.1.0 needs that var to be false.",
        when="in_doubt",
    )
