"""Effectivity satellites: when each key was in its source's complete extracts, and when not.

With a driving key, each value of that key has extracts of its own. Extracts that changed nothing are
remembered beside the table. In an extract that was taken in before, a key's presence is news but its
absence is not, so a half-landed extract is put right and a half-purged one closes nothing.
"""

from collections.abc import Sequence

from dbt_groundwork.loading import Load, Model
from dbt_groundwork.sql import Column, Node, all_of, fill, literal, template
from dbt_groundwork.sql.templates import Value
from dbt_groundwork.vault.adoption import Adoption
from dbt_groundwork.vault.lists import Lists, unique
from dbt_groundwork.vault.settings import Settings
from dbt_groundwork.vault.sources import Source
from dbt_groundwork.vault.specs import DrivingKeySat, EffSat
from dbt_groundwork.vault.table import Table

_IN_SCOPE = template("SELECT t.* FROM :rows AS t WHERE EXISTS (SELECT 1 FROM :arrivals AS a WHERE :same)")
_TIMES = template("""
    WITH times AS (
        SELECT :scope, :ldts, MIN(gw_extract) AS gw_taken FROM (
            SELECT :scope, :ldts, gw_extract FROM :memory AS m
            WHERE :single OR :ldts >= (SELECT MIN(a.:ldts) FROM :arrivals AS a)
            UNION ALL SELECT DISTINCT :scope, :ldts, :ldts AS gw_extract FROM :known AS t
            UNION ALL SELECT DISTINCT :scope, :ldts, :no_time AS gw_extract FROM :arrivals AS a
        ) AS sightings
        GROUP BY :scope, :ldts
    ), gaps AS (
        /* only in a single batch can a new load time fall inside an extract that was taken in */
        SELECT t.*,
            CASE WHEN :single
                THEN MAX(gw_taken) OVER (PARTITION BY :scope ORDER BY :ldts ROWS UNBOUNDED PRECEDING)
                ELSE gw_taken END AS gw_before,
            CASE WHEN :single
                THEN MIN(gw_taken) OVER (PARTITION BY :scope ORDER BY :ldts DESC ROWS UNBOUNDED PRECEDING)
                ELSE gw_taken END AS gw_after
        FROM times AS t
    ), extracts AS (
        SELECT :scope, :ldts, CASE WHEN gw_before = gw_after THEN 1 ELSE 0 END AS gw_known, CASE
            WHEN gw_before = gw_after THEN gw_before
            /* in a single batch, the load times that are new count as one extract */
            WHEN :single THEN MIN(:ldts) OVER (PARTITION BY :scope, gw_before, gw_after)
            ELSE :ldts
        END AS gw_extract
        FROM gaps
        /* where the earlier batches of a table that we did not build began is not known */
        WHERE NOT (:single AND :adopting AND gw_taken IS NULL AND NOT gw_after IS NULL)
    )
    SELECT e.*, DENSE_RANK() OVER (PARTITION BY :by_scope ORDER BY gw_extract) AS gw_n,
        LAG(gw_known) OVER (PARTITION BY :by_scope ORDER BY gw_extract, :ldts) AS gw_known_before,
        CASE WHEN gw_extract = LAG(gw_extract) OVER (PARTITION BY :by_scope ORDER BY gw_extract, :ldts)
            THEN 0 ELSE 1 END AS gw_first
    FROM extracts AS e
""")
# Within a run of new extracts that all hold a key, nothing can happen to it.
_RUNS = template("""
    SELECT * FROM (
        SELECT t.*, x.gw_n,
            CASE WHEN LAG(x.gw_n) OVER (PARTITION BY :by_key ORDER BY :order) = x.gw_n THEN 0
                WHEN LAG(x.gw_n) OVER (PARTITION BY :by_key ORDER BY :order) = x.gw_n - 1
                    AND LAG(x.gw_known) OVER (PARTITION BY :by_key ORDER BY :order) = 0 AND x.gw_known = 0
                THEN 0 ELSE 1 END AS gw_opens,
            CASE WHEN LEAD(x.gw_n) OVER (PARTITION BY :by_key ORDER BY :order) <= x.gw_n + 1
                THEN 0 ELSE 1 END AS gw_ends
        FROM :arrivals AS t JOIN :times AS x ON :same_scope AND x.:ldts = t.:ldts
    ) AS a
    WHERE gw_opens = 1 OR gw_ends = 1
""")
_NUMBER = template("x.gw_n")
_CHANGES = template("""
    WITH present AS (
        SELECT * FROM :runs AS r WHERE gw_opens = 1
    ), history AS (
        SELECT t.*, x.gw_n, x.gw_n * 2 + CASE WHEN t.:active = :yes THEN 1 ELSE 0 END AS gw_state,
            LEAD(x.gw_n) OVER (PARTITION BY :by_key ORDER BY t.:ldts) AS gw_until
        FROM :known AS t JOIN :times AS x ON :same_scope AND x.:ldts = t.:ldts
    ), points AS (
        /* the only extracts at which a key can change, which spares joining every key to every extract */
        SELECT :scope, :key, gw_n, MAX(gw_arrived) AS gw_arrived, MAX(gw_state) AS gw_state FROM (
            SELECT :scope, :key, gw_n, 0 AS gw_arrived, gw_state FROM history
            UNION ALL SELECT :scope, :key, gw_n, 1, NULL FROM present
            UNION ALL SELECT :scope, :key, gw_n + 1, 0, NULL FROM :runs AS r WHERE gw_ends = 1
            UNION ALL SELECT t.:scope, t.:key, x.gw_n, 0, NULL FROM history AS t
            JOIN :times AS x ON :same_scope AND x.gw_n > t.gw_n
                AND (t.gw_until IS NULL OR x.gw_n < t.gw_until)
            WHERE t.gw_state % 2 = 1 AND x.gw_first = 1 AND x.gw_known <> x.gw_known_before
        ) AS candidates
        GROUP BY :scope, :key, gw_n
    ), based AS (
        SELECT t.*, x.gw_extract, x.gw_known,
            MAX(t.gw_state) OVER (PARTITION BY :by_key ORDER BY t.gw_n ROWS UNBOUNDED PRECEDING) AS gw_basis
        FROM points AS t JOIN :times AS x ON :same_scope AND x.gw_n = t.gw_n AND x.gw_first = 1
    ), states AS (
        SELECT b.*,
            CASE WHEN gw_arrived = 1 OR (gw_known = 1 AND gw_basis % 2 = 1) THEN 1 ELSE 0 END AS gw_active
        FROM based AS b
    ), compared AS (
        SELECT t.*, COALESCE(LAG(gw_active) OVER (PARTITION BY :by_key ORDER BY gw_n), 0) AS gw_active_before
        FROM states AS t
    )
    SELECT c.:key, c.:scope, CASE WHEN c.gw_arrived = 1 THEN a.:extra ELSE h.:extra END AS :extra,
        COALESCE(a.:ldts, c.gw_extract) AS :ldts,
        CASE WHEN c.gw_active = 0 THEN :closer WHEN c.gw_arrived = 1 THEN a.:rsrc ELSE h.:rsrc END AS :rsrc,
        CASE WHEN c.gw_active = 1 THEN :yes ELSE :no END AS :active
    FROM compared AS c
    LEFT JOIN present AS a ON a.:key = c.:key AND a.gw_n = c.gw_n
    LEFT JOIN history AS h ON h.:key = c.:key AND h.gw_state = c.gw_basis
        AND c.gw_active = 1 AND c.gw_arrived = 0
    WHERE c.gw_active <> COALESCE(c.gw_state % 2, c.gw_active_before)
""")
_TAKEN = template("SELECT :scope, :ldts, gw_extract FROM :times AS x")
_IS_ACTIVE = template("t.:active = :yes")


def load_effectivity(
    model: Model, source: Source, spec: EffSat | DrivingKeySat, driving: Sequence[str], *, single: bool
) -> Load:
    warehouse, lists, settings = model.warehouse, Lists(model.warehouse), Settings(model)
    key, ldts, rsrc = source.columns[spec.tracked_hashkey], source.ldts, source.rsrc
    scope = [source.columns[name] for name in driving]
    staged = unique([key, *scope, *(source.columns[name] for name in spec.additional_columns), ldts, rsrc])
    extra = [column for column in staged if column not in (key, *scope, ldts, rsrc)]
    active = lists.new(spec.is_active_alias, settings.type("is_active_datatype"))
    yes, no = (warehouse.cast(literal(number), active.type) for number in (1, 0))
    feed = source.feed([key])
    signature = (source.name, [it.name.lower() for it in (key, *scope)], single)
    table = Table(model, [key, *scope, *extra, ldts, rsrc, active], [feed], signature)
    loader = table.loader

    held = source.select([(key, key), (ldts, ldts)])
    table.guard_history(held, [key], ldts, fill(_IS_ACTIVE, active=active.id, yes=yes))
    table.guard_history(held, [], ldts)
    Adoption(table, ldts).check_found(key, source, key, held)

    extract = Column(table.flag("extract").name, ldts.type, ldts.kind)
    memory = table.memory("extracts", source.select([*((it, it) for it in (*scope, ldts)), (ldts, extract)]))
    pairs: list[tuple[Node | Column, Column]] = [(it, it) for it in staged]
    arrivals = loader.work(
        "arrivals", source.select(pairs, all_of([loader.fresh(feed, "s"), table.is_real(ldts, "s")]))
    )

    def in_scope(rows: Node) -> Node:
        return (
            fill(_IN_SCOPE, rows=rows, arrivals=arrivals, same=lists.equal(scope, "a", "t"))
            if scope
            else rows
        )

    known = in_scope(table.stored_or_none(source.select([*pairs, (yes, active)])))
    common: dict[str, Value] = {"scope": [it.id for it in scope], "ldts": ldts.id}
    times = fill(
        _TIMES,
        memory=in_scope(memory),
        known=known,
        arrivals=arrivals,
        no_time=warehouse.cast(literal(None), ldts.type),
        single=literal(single),
        by_scope=lists.bytewise(scope),
        adopting=loader.adopting,
        **common,
    )
    times = loader.work("times", times)
    joined: dict[str, Value] = {
        "times": times,
        "same_scope": lists.equal(scope, "x", "t"),
        "by_key": lists.bytewise([key], "t"),
    }
    order = [fill(_NUMBER), ldts.of("t"), rsrc.of("t")]
    runs = loader.work("runs", fill(_RUNS, arrivals=arrivals, order=order, ldts=ldts.id, **joined))
    changes = fill(
        _CHANGES,
        runs=runs,
        known=known,
        key=key.id,
        rsrc=rsrc.id,
        extra=[it.id for it in extra],
        active=active.id,
        yes=yes,
        no=no,
        closer=warehouse.cast(settings.ghost_sources()[0], warehouse.roomy_type(rsrc)),
        **joined,
        **common,
    )
    table.remember(memory, fill(_TAKEN, times=times, **common), [*scope, ldts])
    return table.finish(changes, replace_on=[key, ldts])
