"""iterable__user_campaign added up for each user, and for each campaign and experiment."""

from dbt_groundwork.connectors.iterable import shared
from dbt_groundwork.connectors.summaries import Summary
from dbt_groundwork.loading import Model
from dbt_groundwork.sql import Node, alias, fill, template

_BY_USER = template("""
    SELECT :source AS source_relation, :user AS unique_user_key, COUNT(*) AS gw_rows,
        COUNT(DISTINCT :campaign) AS count_total_campaigns,
        MIN(first_event_at) AS first_event_at, MAX(last_event_at) AS last_event_at, :measures
    FROM :rows AS r GROUP BY :user, :source
""")
_BY_CAMPAIGN = template("""
    SELECT source_relation, campaign_id, :experiment, COUNT(*) AS gw_rows,
        /* a user has one row in each group, so counting rows counts users */
        COUNT(unique_user_key) AS count_unique_users, :measures
    FROM :rows AS r GROUP BY source_relation, campaign_id, :experiment
""")
_TOTAL = template("CAST(SUM(CAST(:total AS INT)) AS BIGINT)")
_USERS = template("COUNT(CASE WHEN :total > 0 THEN unique_user_key END)")


def campaign_measures(model: Model) -> list[Node]:
    name = model.warehouse.name
    return [
        alias(fill(measure, total=name(total)), name(prefix + total))
        for total in shared.metrics(model)
        for prefix, measure in (("", _TOTAL), ("unique_", _USERS))
    ]


def _by_campaign(model: Model, rows: Node) -> Node:
    experiment = [model.warehouse.name("experiment_id")] if shared.using(model, "event_extension") else []
    return fill(_BY_CAMPAIGN, rows=rows, experiment=experiment, measures=campaign_measures(model))


def _by_user(model: Model, rows: Node) -> Node:
    source, user, campaign = shared.sortable(model, "source_relation", "unique_user_key", "campaign_id")
    measures = [
        alias(fill(_TOTAL, total=one), one) for one in map(model.warehouse.name, shared.metrics(model))
    ]
    return fill(_BY_USER, rows=rows, source=source, user=user, campaign=campaign, measures=measures)


BY_USER = Summary("by_user", "unique_user_key", _by_user)
BY_CAMPAIGN = Summary("by_campaign", "campaign_id", _by_campaign)
