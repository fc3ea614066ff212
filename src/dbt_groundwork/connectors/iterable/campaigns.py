"""iterable__campaigns: each campaign as it is today, with the results of each of its experiments."""

from dbt_groundwork.connectors.building import stored_whole
from dbt_groundwork.connectors.iterable import shared
from dbt_groundwork.connectors.iterable.totals import BY_CAMPAIGN, campaign_measures
from dbt_groundwork.loading import Load, Mode, Model
from dbt_groundwork.sql import Node, column, fill, literal, template, union_all

_CAMPAIGNS = template("""
    WITH list_states AS (
        SELECT source_relation, campaign_id, is_sent, ROW_NUMBER() OVER (
            PARTITION BY source_relation, campaign_id, list_id ORDER BY updated_at DESC, is_sent
        ) AS place
        FROM :lists AS pooled
    ), lists AS (
        SELECT source_relation, campaign_id, SUM(is_sent) AS sent, SUM(1 - is_sent) AS suppressed
        FROM list_states WHERE place <= 1 GROUP BY source_relation, campaign_id
    )
    SELECT c.source_relation, c.campaign_id, c.campaign_name, c.updated_at, c.campaign_state, c.campaign_type,
        c.send_size, c.start_at, c.ended_at, c.created_at, c.created_by_user_id, c.template_id,
        c.recurring_campaign_id, c.recurring_campaign_name, c.recurring_campaign_state,
        c.recurring_campaign_send_size, c.recurring_campaign_start_at, c.is_campaign_recurring,
        r.:experiment, r.count_unique_users, r.:measure_names,
        CAST(l.sent AS BIGINT) AS count_send_lists, CAST(l.suppressed AS BIGINT) AS count_suppress_lists,
        b.:label_names, c.template_name, c.template_creator_user_id,
        m.message_medium, m.message_type_name, m.channel_name, m.channel_id, m.channel_type,
        :key AS unique_campaign_version_id
    FROM :campaigns AS c
    LEFT JOIN :results AS r ON r.source_relation = c.source_relation AND r.campaign_id = c.campaign_id
    LEFT JOIN lists AS l ON l.source_relation = c.source_relation AND l.campaign_id = c.campaign_id
    LEFT JOIN :labels AS b ON b.source_relation = c.source_relation AND b.campaign_id = c.campaign_id
    LEFT JOIN :types AS m ON m.source_relation = c.source_relation AND m.message_type_id = c.message_type_id
""")
_LISTS = template(
    "SELECT source_relation, campaign_id, :list AS list_id, updated_at, :sent AS is_sent FROM :table"
)
_LABELS = template("""
    SELECT source_relation, campaign_id, :joined AS labels FROM (
        SELECT DISTINCT source_relation, campaign_id, CAST(label AS TEXT) AS label,
            RANK() OVER (PARTITION BY source_relation, campaign_id ORDER BY updated_at DESC) AS place
        FROM :table
    ) AS ranked
    WHERE place <= 1 GROUP BY source_relation, campaign_id
""")
_NO_LABELS = template("SELECT source_relation, campaign_id FROM :table WHERE 1 = 0")


def campaigns(model: Model) -> Load | None:
    warehouse, name = model.warehouse, model.warehouse.name
    user_campaign = model.ref("iterable__user_campaign")
    labelled = shared.using(model, "campaign_label_history")
    parts = {
        "campaigns": shared.latest_campaigns(model),
        "types": shared.message_types(model),
        "lists": _lists(model),
        "labels": _labels(model) if labelled else fill(_NO_LABELS, table=user_campaign.node),
    }
    if model.mode is Mode.PARSE:
        return None

    extended = shared.using(model, "event_extension")
    experiments = [model.columns(user_campaign)["experiment_id"]] if extended else []
    texts: dict[str, Node] = {
        one: column(name(one), "c") for one in ("campaign_id", "template_id", "source_relation")
    }
    texts |= {one.name: warehouse.staged_text(one.of("r"), one.kind) for one in experiments}
    query = fill(
        _CAMPAIGNS,
        results=BY_CAMPAIGN.read(model, "iterable__user_campaign"),
        experiment=[one.id for one in experiments],
        measure_names=[one.args["alias"] for one in campaign_measures(model)],
        label_names=[name("labels")] if labelled else [],
        key=shared.key(model, texts),
        **parts,
    )
    return stored_whole(model, query, joined_by=())


def _lists(model: Model) -> Node:
    tables = [("campaign_list_history", "list_id", 1)]
    if shared.using(model, "campaign_suppression_list_history"):
        tables.append(("campaign_suppression_list_history", "suppressed_list_id", 0))
    return union_all(
        fill(
            _LISTS, table=shared.staged(model, table).node, list=model.warehouse.name(one), sent=literal(sent)
        )
        for table, one, sent in tables
    )


def _labels(model: Model) -> Node:
    label = column(model.warehouse.name("label"))
    table = shared.staged(model, "campaign_label_history")
    return fill(_LABELS, table=table.node, joined=model.warehouse.joined_text(label, ", ", label))
