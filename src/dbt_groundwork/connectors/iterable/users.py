"""Users: their newest profiles, and their lists over time."""

from sqlglot import exp

from dbt_groundwork.connectors.building import stored_whole
from dbt_groundwork.connectors.iterable import shared
from dbt_groundwork.connectors.iterable.totals import BY_USER
from dbt_groundwork.connectors.spec import passthrough
from dbt_groundwork.loading import Load, Mode, Model
from dbt_groundwork.sql import Kind, Node, fill, template

_PASSTHROUGH = "iterable_user_history_pass_through_columns"
_USER = ("unique_user_key", "source_relation")

_VERSIONS = template("""
    WITH compared AS (
        SELECT h.*,
            LAG(email_list_ids) OVER (
                PARTITION BY :user ORDER BY updated_at, _fivetran_synced, email_list_ids
            ) AS lists_before,
            ROW_NUMBER() OVER (
                PARTITION BY :user ORDER BY updated_at, _fivetran_synced, email_list_ids
            ) AS gw_place
        FROM :history AS h
    )
    SELECT c.*, gw_place = MAX(gw_place) OVER (PARTITION BY :user) AS is_current
    FROM compared AS c
    WHERE gw_place = 1 OR (email_list_ids IS NOT NULL AND email_list_ids IS DISTINCT FROM lists_before)
""")
_TODAY = template("""
    SELECT source_relation, _fivetran_user_id, '[' || :joined || ']' AS email_list_ids
    FROM :list_user GROUP BY source_relation, _fivetran_user_id
""")
_LISTED = template("""
    SELECT v.source_relation, v.unique_user_key, v._fivetran_user_id, v.user_id, v.email, v.first_name,
        v.last_name, v.signup_date, v.signup_source, v.updated_at, v.is_current, v.gw_place, v.:passed,
        COALESCE(CASE WHEN v.is_current THEN t.email_list_ids END, v.email_list_ids) AS gw_lists
    FROM :versions AS v
    LEFT JOIN :today AS t
        ON t._fivetran_user_id = v._fivetran_user_id AND t.source_relation = v.source_relation
    /* NULL means that the lists are unknown, not that there are none. Even so, a user keeps one version. */
    WHERE v.email_list_ids IS NOT NULL OR v.is_current
""")
_HISTORY = template("""
    SELECT i.source_relation, i.unique_user_key, i._fivetran_user_id, i.user_id, i.email AS user_email,
        i.first_name AS user_first_name, i.last_name AS user_last_name, i.signup_date AS user_signup_date,
        i.signup_source AS user_signup_source, i.updated_at AS user_updated_at, i.gw_list_id AS list_id,
        i.is_current, l.list_name, l.list_type, l.created_at AS list_created_at, i.:passed
    FROM :items AS i
    LEFT JOIN :lists AS l
        ON CAST(l.list_id AS BIGINT) = i.gw_list_id AND l.source_relation = i.source_relation
""")
_USERS = template("""
    WITH memberships AS (
        SELECT source_relation, unique_user_key, COUNT(list_id) AS count_lists
        FROM :list_history WHERE is_current GROUP BY unique_user_key, source_relation
    ), last_known AS (
        SELECT h.source_relation, h.unique_user_key, h.email_list_ids, ROW_NUMBER() OVER (
            PARTITION BY h.unique_user_key, h.source_relation
            ORDER BY h.updated_at DESC, h._fivetran_synced DESC, h.email_list_ids DESC
        ) AS gw_place
        FROM :history AS h
        JOIN :users AS u ON u.unique_user_key = h.unique_user_key AND u.source_relation = h.source_relation
        WHERE u.email_list_ids IS NULL AND h.email_list_ids IS NOT NULL
    )
    SELECT u.source_relation, u.user_id, u._fivetran_user_id, u.unique_user_key, u.email, u.first_name,
        u.last_name, u.signup_date, u.signup_source, u.updated_at, u.phone_number,
        COALESCE(t.email_list_ids, u.email_list_ids, k.email_list_ids) AS email_list_ids,
        COALESCE(m.count_lists, 0) AS count_lists,
        r.count_total_campaigns, r.first_event_at, r.last_event_at, r.:totals, u.:passed
    FROM :users AS u
    LEFT JOIN :today AS t
        ON t._fivetran_user_id = u._fivetran_user_id AND t.source_relation = u.source_relation
    LEFT JOIN last_known AS k
        ON k.gw_place <= 1 AND k.unique_user_key = u.unique_user_key AND k.source_relation = u.source_relation
    LEFT JOIN memberships AS m
        ON m.unique_user_key = u.unique_user_key AND m.source_relation = u.source_relation
    LEFT JOIN :results AS r
        ON r.unique_user_key = u.unique_user_key AND r.source_relation = u.source_relation
""")
_LIST_ID = template("CAST(list_id AS BIGINT)")


def latest_user(model: Model) -> Load | None:
    history = shared.staged(model, "user_history").node
    if model.mode is Mode.PARSE:
        return None
    query = shared.latest(model, history, "user", "unique_user_key", "email_list_ids")
    return stored_whole(model, query, joined_by=_USER)


def list_user_history(model: Model) -> Load | None:
    history, lists, today = shared.staged(model, "user_history"), shared.staged(model, "list"), _today(model)
    if model.mode is Mode.PARSE:
        return None
    name, passed = model.warehouse.name, _passed(model)
    versions = fill(_VERSIONS, history=history.node, user=shared.sortable(model, *_USER))
    listed = fill(_LISTED, versions=versions, today=today, passed=passed)
    version = [name(one) for one in (*_USER, "gw_place")]
    items = model.warehouse.with_distinct_items(listed, version, name("gw_lists"), name("gw_list_id"))
    return _stored(model, fill(_HISTORY, items=items, lists=lists.node, passed=passed))


def users(model: Model) -> Load | None:
    parts = {
        "users": model.ref("int_iterable__latest_user").node,
        "history": shared.staged(model, "user_history").node,
        "list_history": model.ref("iterable__list_user_history").node,
        "today": _today(model),
        "results": BY_USER.read(model, "iterable__user_campaign"),
    }
    if model.mode is Mode.PARSE:
        return None
    totals = list(map(model.warehouse.name, shared.metrics(model)))
    return _stored(model, fill(_USERS, totals=totals, passed=_passed(model), **parts))


def _today(model: Model) -> Node:
    """The lists of each user who is in list_user, written as user_history writes them."""
    text = model.warehouse.staged_text(fill(_LIST_ID), Kind.INTEGER)
    joined = model.warehouse.joined_text(text, ",", fill(_LIST_ID))
    return fill(_TODAY, list_user=shared.staged(model, "list_user").node, joined=joined)


def _passed(model: Model) -> list[exp.Identifier]:
    return [model.warehouse.name(entry.output) for entry in passthrough(model.var, _PASSTHROUGH)]


def _stored(model: Model, query: Node) -> Load:
    names = [one.alias or one.this.name for one in query.expressions]
    shared.refuse_repeats(model, names, _PASSTHROUGH)
    return stored_whole(model, query, joined_by=())
