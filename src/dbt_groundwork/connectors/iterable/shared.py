"""The settings and queries that several of Iterable's models use."""

import re
from collections.abc import Iterable, Mapping, Sequence

from sqlglot import exp

from dbt_groundwork.connectors.dimensions import Dimension
from dbt_groundwork.connectors.keys import surrogate_key
from dbt_groundwork.connectors.spec import flag, listed
from dbt_groundwork.errors import GroundworkError
from dbt_groundwork.loading import ADOPTING, Loader, Mode, Model
from dbt_groundwork.sql import Kind, Node, Relation, column, fill, template
from dbt_groundwork.warehouses.base.staging import Index

_METRICS_VAR = "iterable__event_metrics"
_METRICS = (
    *("emailClick", "emailUnSubscribe", "emailComplaint", "customEvent", "emailSubscribe", "emailOpen"),
    *("pushSend", "smsBounce", "pushBounce", "inAppSendSkip", "smsSend", "inAppSend", "pushOpen"),
    *(
        "emailSend",
        "pushSendSkip",
        "inAppOpen",
        "emailSendSkip",
        "emailBounce",
        "inAppClick",
        "pushUninstall",
    ),
)

GROUPED_FROM = ("source_relation", "unique_user_key", "campaign_id", "email", "event_name", "created_at")
"""The columns of an event that decide iterable__user_campaign, besides its experiment."""

_LATEST = template("""
    SELECT * FROM (
        SELECT h.*, ROW_NUMBER() OVER (
            PARTITION BY :key ORDER BY updated_at DESC, _fivetran_synced DESC, h.:tie DESC
        ) AS :index
        FROM :history AS h
    ) AS versions
    /* PostgreSQL expects next to no rows of "= 1", and then joins every campaign to every other */
    WHERE :index <= 1
""")
_MESSAGE_TYPES = template("""
    SELECT c.source_relation, c.channel_id, c.channel_name, c.channel_type, c.message_medium,
        t.message_type_id, t.message_type_name
    FROM :channels AS c
    LEFT JOIN :types AS t ON t.source_relation = c.source_relation AND t.channel_id = c.channel_id
""")
_CAMPAIGNS = template("""
    SELECT c.*, p.campaign_name AS recurring_campaign_name, p.campaign_state AS recurring_campaign_state,
        p.send_size AS recurring_campaign_send_size, p.start_at AS recurring_campaign_start_at,
        r.template_id IS NOT NULL AS is_campaign_recurring,
        t.template_name, t.creator_user_id AS template_creator_user_id, t.message_type_id
    FROM :campaigns AS c
    LEFT JOIN :campaigns AS p
        ON p.source_relation = c.source_relation AND p.campaign_id = c.recurring_campaign_id
    LEFT JOIN (SELECT DISTINCT source_relation, recurring_campaign_id, template_id FROM :campaigns) AS r
        ON r.source_relation = c.source_relation AND r.recurring_campaign_id = c.campaign_id
        AND r.template_id = c.template_id
    LEFT JOIN :templates AS t ON t.source_relation = c.source_relation AND t.template_id = c.template_id
""")
_OR_EMPTY = template("COALESCE(:text, '')")
_USERS = template("""
    SELECT source_relation, unique_user_key, user_id,
        CAST(first_name AS TEXT) || ' ' || CAST(last_name AS TEXT) AS user_full_name
    FROM :users
""")


def staged(model: Model, table: str) -> Relation:
    return model.ref(f"stg_iterable__{table}")


def using(model: Model, *tables: str) -> bool:
    return all(flag(model.var, f"iterable__using_{table}") for table in tables)


def metrics(model: Model) -> dict[str, str]:
    """Each metric's column, and the event name that it counts, in lower case."""
    found: dict[str, str] = {}
    for written in listed(model.var, _METRICS_VAR, _METRICS):
        event = str(written).lower()
        name = "total_" + re.sub(r"\W", "_", re.sub("[()]", "", event))
        if found.setdefault(name, event) != event:
            raise GroundworkError(
                f"In the var '{_METRICS_VAR}', '{found[name]}' and '{event}' would both be the column "
                f"'{name}'. Remove one."
            )
    return found


def key(model: Model, texts: Mapping[str, Node]) -> Node:
    return surrogate_key(model.var, "iterable", texts)


def refuse_repeats(model: Model, names: Iterable[str], var: str) -> None:
    """Stop if a passthrough column has the name of one of the model's own."""
    folded = [name.lower() for name in names]
    for name in (name for name in folded if folded.count(name) > 1):
        raise GroundworkError(
            f"The var '{var}' adds the column '{name}', which {model.name} has already. Give it an `alias`."
        )


def latest(model: Model, history: Node, thing: str, by: str, tie: str) -> Node:
    """The newest version of each thing. `tie` makes the choice the same in every run."""
    name = model.warehouse.name
    key = sortable(model, by, "source_relation")
    return fill(_LATEST, history=history, key=key, tie=name(tie), index=name(f"latest_{thing}_index"))


def sortable(model: Model, *texts: str) -> list[Node]:
    """Text columns, for where their order is of no account."""
    return [model.warehouse.bytewise(column(model.warehouse.name(one)), Kind.TEXT) for one in texts]


def message_types(model: Model) -> Node:
    """Each channel with each of its message types, or with NULL if it has none."""
    return fill(
        _MESSAGE_TYPES, channels=staged(model, "channel").node, types=staged(model, "message_type").node
    )


def latest_campaigns(model: Model) -> Node:
    """Each campaign as it is today, with its parent and its template."""
    campaigns, templates = (
        latest(model, staged(model, f"{thing}_history").node, thing, f"{thing}_id", f"{thing}_name")
        for thing in ("campaign", "template")
    )
    return fill(_CAMPAIGNS, campaigns=campaigns, templates=templates)


def campaign_dimension(model: Model, *more: str) -> Dimension:
    values = (
        "campaign_name",
        "template_id",
        "template_name",
        "recurring_campaign_id",
        "recurring_campaign_name",
    )
    return Dimension("campaigns", latest_campaigns(model), "campaign_id", (*values, *more))


def user_dimension(model: Model) -> Dimension:
    query = fill(_USERS, users=model.ref("int_iterable__latest_user").node)
    return Dimension("users", query, "unique_user_key", ("user_id", "user_full_name"))


def pair(table: str | None = None) -> list[Node]:
    """A row's user and campaign, in a form that is never NULL."""
    return [fill(_OR_EMPTY, text=exp.column(name, table)) for name in ("unique_user_key", "campaign_id")]


def index(model: Model, key: str, kind: Kind = Kind.TEXT, carried: Sequence[str] = ()) -> Index:
    first, *others = (column(model.warehouse.name(one)) for one in (key, *carried))
    return Index([first], kind, others)


def tune(model: Model, loader: Loader, wanted: Sequence[Index], *kept: str) -> None:
    """Make later runs quick to find rows by these indexes, and by `pair`, there and in `kept` tables."""
    warehouse, later = model.warehouse, model.mode is Mode.INCREMENT
    loader.prepare(warehouse.before_wide_query())
    loader.prepare(warehouse.prefer_indexes() if later else warehouse.prefer_scans())
    tables: dict[Relation, list[Index]] = {model.this: []}
    if model.mode is not Mode.TABLE:
        tables[model.this] = [Index(pair()), *wanted]
        tables |= {model.companion(role): [Index(pair())] for role in kept}
    for table, indexes in tables.items():
        for statement in (*warehouse.ensure_indexes(table, indexes), *warehouse.gather_statistics(table)):
            loader.run(statement, after=True, when=ADOPTING if later else "")
