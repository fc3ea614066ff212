"""iterable__user_campaign: events counted for each user, campaign and experiment.

A later run regroups only the pairs of a user and a campaign whose events have changed.
"""

from sqlglot import exp

from dbt_groundwork.connectors.iterable import shared
from dbt_groundwork.connectors.iterable.totals import BY_CAMPAIGN, BY_USER
from dbt_groundwork.connectors.summaries import Changes
from dbt_groundwork.loading import Feed, Load, Loader, Mode, Model
from dbt_groundwork.sql import Node, alias, column, fill, literal, template

_SUMMARIES = {BY_USER: "user_key", BY_CAMPAIGN: "campaign_key"}

_PICKED = template("""
    SELECT e.source_relation, e.unique_user_key, e.campaign_id, :experiment AS experiment_id,
        e._fivetran_user_id, e.email, e.created_at, :metric AS metric,
        e.event_name IN ('emailOpen', 'emailClick', 'pushOpen') AS is_engaged
    FROM :events AS e
""")
_GROUPED = template("""
    SELECT source_relation, unique_user_key, campaign_id, experiment_id, COUNT(*) AS event_count,
        MAX(_fivetran_user_id) AS _fivetran_user_id, MAX(email) AS email,
        MIN(email) <> MAX(email) AS is_mixed,
        MIN(created_at) AS first_event_at, MAX(created_at) AS last_event_at,
        MIN(CASE WHEN is_engaged THEN created_at END) AS first_open_or_click_event_at,
        COUNT(CASE WHEN metric = :numbers THEN 1 END) AS :totals
    FROM :picked GROUP BY source_relation, unique_user_key, campaign_id, experiment_id
""")
_ROWS = template("""
    WITH newest AS (    -- only the few groups with several emails need to be sorted
        SELECT g.source_relation, g.unique_user_key, g.campaign_id, g.experiment_id, p.email,
            ROW_NUMBER() OVER (
                PARTITION BY g.source_relation, g.unique_user_key, g.campaign_id, g.experiment_id
                ORDER BY p.created_at DESC, p.email DESC
            ) AS place
        FROM :grouped AS g
        JOIN :picked AS p ON p.unique_user_key = g.unique_user_key AND :same_as_picked
        WHERE g.is_mixed AND p.email IS NOT NULL
    )
    SELECT g.source_relation, g._fivetran_user_id, g.unique_user_key, u.user_id, g.campaign_id, g.:experiment,
        COALESCE(p.email, g.email) AS user_email, u.user_full_name,
        CASE WHEN g.campaign_id IS NULL THEN 'organic' ELSE c.campaign_name END AS campaign_name,
        c.template_id, c.template_name, c.recurring_campaign_id, c.recurring_campaign_name,
        g.first_event_at, g.last_event_at, g.first_open_or_click_event_at, g.:totals,
        :key AS unique_user_campaign_id
    FROM :grouped AS g
    LEFT JOIN newest AS p ON p.place <= 1 AND p.unique_user_key = g.unique_user_key AND :same_as_picked
    LEFT JOIN :users AS u ON u.unique_user_key = g.unique_user_key AND u.source_relation = g.source_relation
    LEFT JOIN :campaigns AS c ON c.campaign_id = g.campaign_id AND c.source_relation = g.source_relation
""")
_SAME_GROUP = template("""
    p.source_relation = g.source_relation AND p.campaign_id IS NOT DISTINCT FROM g.campaign_id
    AND p.experiment_id IS NOT DISTINCT FROM g.experiment_id
""")
_LOWER_NAME = template("LOWER(e.event_name)")
_NO_EXPERIMENT = template("CAST(NULL AS TEXT)")

# A pair is matched across connections and experiments, which at worst regroups a little more.
_PAIRS = template(
    "SELECT DISTINCT :user AS user_key, :campaign AS campaign_key FROM :events AS e WHERE :fresh"
)
_IS_TOUCHED = template("""
    EXISTS (SELECT 1 FROM :pairs AS t WHERE t.user_key = :user AND t.campaign_key = :campaign)
""")
_EVENTS_WHERE = template("SELECT * FROM :table AS e WHERE :condition")
_DELETE_WHERE = template("DELETE FROM :table AS e WHERE :condition")
_INSERT = template("INSERT INTO :table SELECT * FROM :rows AS gw_rows")
_NOT = template("NOT :condition")
_COUNTS = template("SELECT unique_user_key, campaign_id, event_count FROM :grouped")
_NO_COUNTS = template("""
    SELECT unique_user_key, campaign_id, CAST(0 AS BIGINT) AS event_count FROM :events WHERE 1 = 0
""")
_NO_ROWS = template("""
    SELECT source_relation, unique_user_key, campaign_id, :experiment, created_at AS first_event_at,
        created_at AS last_event_at, 0 AS :totals
    FROM :events WHERE 1 = 0
""")
_VANISHED = template("""
    SELECT (SELECT COALESCE(SUM(event_count), 0) FROM :counts) - (SELECT COUNT(*) FROM :events)
""")
_ASTRAY = template("""
    SELECT CASE WHEN :adopting OR SUM(event_count) <> 0 THEN 1 ELSE 0 END FROM (
        SELECT SUM(event_count) AS event_count FROM :counts
        UNION ALL SELECT COUNT(*) FROM :picked
        UNION ALL SELECT -COUNT(*) FROM :events
    ) AS sides
""")


def user_campaign(model: Model) -> Load | None:
    events = model.ref("iterable__events")
    dimensions = (shared.campaign_dimension(model), shared.user_dimension(model))
    if model.mode is Mode.PARSE:
        for summary in _SUMMARIES:
            summary.announce(model)
        return None

    warehouse, name = model.warehouse, model.warehouse.name
    found, metrics = model.columns(events), shared.metrics(model)
    experiments = [found["experiment_id"]] if shared.using(model, "event_extension") else []
    texts: dict[str, Node] = {part: column(name(part), "g") for part in shared.GROUPED_FROM[:3]}
    texts |= {one.name: warehouse.staged_text(one.of("g"), one.kind) for one in experiments}
    key = shared.key(model, texts)

    feed = Feed(
        events,
        found["_fivetran_synced"],
        [*(found[one] for one in shared.GROUPED_FROM), *experiments],
        allow_undated=True,
    )
    loader = Loader(model, [feed], signature=repr((metrics, warehouse.inline(key))))
    # The ledger overlooks a sync that has vanished whole, which to it is a purge.
    loader.watch("vanished", fill(_VANISHED, counts=model.companion("counts").node, events=events.node))
    for dimension in dimensions:
        dimension.watch(model, loader)
    shared.tune(model, loader, [shared.index(model, summary.key) for summary in _SUMMARIES], "counts")
    loader.add_columns([found["source_relation"]])
    kept = {one.role: one.keep(model, loader)[0] for one in dimensions}

    numbers = [literal(number) for number in range(len(metrics))]
    cases = [
        exp.If(this=literal(event), true=n.copy()) for event, n in zip(metrics.values(), numbers, strict=True)
    ]
    metric = exp.Case(this=fill(_LOWER_NAME), ifs=cases) if cases else literal(0)
    experiment = experiments[0].of("e") if experiments else fill(_NO_EXPERIMENT)
    picks = fill(_PICKED, events=events.node, experiment=experiment, metric=metric)
    totals = list(map(name, metrics))

    later = model.mode is Mode.INCREMENT
    counts = loader.keep("counts", fill(_NO_COUNTS, events=events.node)) if later else None
    picked, pairs = (
        _pick_changed(model, loader, feed, picks, counts) if counts else (loader.work("picked", picks), None)
    )
    grouped = loader.work("grouped", fill(_GROUPED, picked=picked, numbers=numbers, totals=totals))
    if counts:
        loader.run(fill(_INSERT, table=counts, rows=fill(_COUNTS, grouped=grouped)))
    elif model.mode in (Mode.FIRST, Mode.REBUILD):
        loader.keep("counts", fill(_COUNTS, grouped=grouped))
    shape = fill(_NO_ROWS, events=events.node, experiment=[one.id for one in experiments], totals=totals)
    for summary, listed in _SUMMARIES.items():
        summary.keep(model, loader, shape, Changes(pairs, listed, "astray") if pairs else None)
    select = fill(
        _ROWS,
        grouped=grouped,
        picked=picked,
        same_as_picked=fill(_SAME_GROUP),
        experiment=[one.id for one in experiments],
        totals=totals,
        key=key,
        **kept,
    )
    select.set("expressions", [one if one.alias else alias(one, one.this) for one in select.expressions])
    return loader.finish(select)


def _pick_changed(model: Model, loader: Loader, feed: Feed, picks: Node, counts: Node) -> tuple[Node, Node]:
    """The events to regroup, and their pairs, whose stored rows are deleted."""
    events = feed.relation.node
    user, campaign = shared.pair("e")
    fresh = fill(_PAIRS, events=events, fresh=loader.fresh(feed), user=user, campaign=campaign)
    pairs = loader.work("pairs", fresh)
    touched = fill(_IS_TOUCHED, pairs=pairs, user=user, campaign=campaign)
    picked = loader.work("picked", fill(_EVENTS_WHERE, table=picks, condition=touched))
    for table in (counts, model.this.node):
        loader.run(fill(_DELETE_WHERE, table=table, condition=touched))
    # An event that was deleted, or has moved to another pair, leaves no fresh row behind. The sum shows it.
    astray = fill(_ASTRAY, adopting=loader.adopting, counts=counts, picked=picked, events=events)
    loader.lookup("astray", astray, default=0)
    rest = fill(_EVENTS_WHERE, table=picks, condition=fill(_NOT, condition=touched))
    loader.run(fill(_INSERT, table=picked, rows=rest), when="astray")
    for table in (counts, model.this.node):
        loader.run(fill(_DELETE_WHERE, table=table, condition=literal(True)), when="astray")
    return picked, pairs
