"""iterable__user_unsubscriptions: the message types that each user has left."""

from dbt_groundwork.connectors.building import stored_whole
from dbt_groundwork.connectors.iterable import shared
from dbt_groundwork.loading import Load, Mode, Model
from dbt_groundwork.sql import fill, literal, template, union_all

_LEFT = template("""
    SELECT s.source_relation, s._fivetran_user_id, s.unique_user_key, m.channel_id, m.message_type_id,
        s.updated_at, m.channel_name, m.message_type_name, m.channel_type, m.message_medium,
        :channel_wide AS is_unsubscribed_channel_wide
    FROM (
        /* rows that tie share the first rank */
        SELECT DISTINCT source_relation, _fivetran_user_id, unique_user_key, :key, updated_at
        FROM :table WHERE latest_batch_index <= 1
    ) AS s
    JOIN :types AS m ON m.source_relation = s.source_relation AND m.:key = s.:key
""")


def user_unsubscriptions(model: Model) -> Load | None:
    keys = {"user_unsubscribed_channel": "channel_id"}
    if shared.using(model, "user_unsubscribed_message_type", "user_unsubscribed_message_type_history"):
        keys["user_unsub_message_type"] = "message_type_id"
    query = union_all(
        fill(
            _LEFT,
            table=shared.staged(model, table).node,
            types=shared.message_types(model),
            key=model.warehouse.name(key),
            channel_wide=literal(key == "channel_id"),
        )
        for table, key in keys.items()
    )
    return None if model.mode is Mode.PARSE else stored_whole(model, query, joined_by=())
