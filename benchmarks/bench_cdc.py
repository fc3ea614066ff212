"""`to_stg_layer`, beside extracting each field and keeping the latest row of each key: the time in SQL.

debezium_stg runs only on Snowflake, so the baseline is its method in this engine's SQL: skip `{}`, extract
each field by its own path, order by `ts_ms` and the row id, and flag a deleted key's last write. It applies
none of the rules for order, redelivery or large values, and the events here need none.
"""

from benchmarks.harness import Stopwatch, same_rows
from tests.cdc.support import CUSTOMERS, call
from tests.support.direct import DirectProject

EVENTS_PER_KEY = 5
COLUMNS = "id, name, email, born, balance, updated_at"

# The first fifth is a snapshot. After it come updates of scattered keys, and one change in 20 is a delete.
_EVENTS = """
    INSERT INTO raw.events
    SELECT n, CAST(
        '{{"before":' || CASE WHEN op = 'd' THEN '{{"id":' || id
            || ',"name":null,"email":null,"born":null,"balance":null,"updated_at":null}}' ELSE 'null' END
        || ',"after":' || CASE WHEN op = 'd' THEN 'null' ELSE '{{"id":' || id || ',"name":"Customer ' || id
            || '","email":"user' || n || '@example.com","born":' || id % 15000 || ',"balance":"'
            || chr(CAST(66 + n % 25 AS INT)) || chr(CAST(97 + n % 23 AS INT)) || 'A=","updated_at":"2024-01-'
            || 10 + n % 19 || 'T09:' || 10 + n % 47 || ':00.' || 100000 + n % 899981 || 'Z"}}' END
        || ',"source":{{"version":"3.6.3.Final","connector":"postgresql","name":"shop","ts_ms":' || ms
        || ',"snapshot":"' || mark || '","db":"shop","sequence":"[null,\\"' || lsn || '\\"]","ts_us":' || ms
        || '000,"ts_ns":' || ms || '000000,"schema":"public","table":"customers","txId":' || n || ',"lsn":'
        || lsn || ',"xmin":null,"origin":null,"origin_lsn":null}},"transaction":null,"op":"' || op
        || '","ts_ms":' || sent || ',"ts_us":' || sent || '000,"ts_ns":' || sent || '000000}}' AS {json}
    ), CAST(
        '{{"topic":"shop.public.customers","partition":0,"offset":' || n - 1 || ',"CreateTime":' || sent
        || ',"key":{{"id":' || id || '}}}}' AS {json}
    ), TIMESTAMP '2024-01-01' + (n - (n - 1) % 1000) * INTERVAL '10 milliseconds'
    FROM (
        SELECT n,
            CASE WHEN n <= {keys} THEN n ELSE 1 + (n * 7919 + (n % 1009) * (n % 997) * 31) % {keys} END AS id,
            CASE WHEN n <= {keys} THEN 'r' WHEN n % 20 = 0 THEN 'd' ELSE 'u' END AS op,
            CASE WHEN n = 1 THEN 'first' WHEN n < {keys} THEN 'true' WHEN n = {keys} THEN 'last'
                ELSE 'false' END AS mark,
            1700000000000 + GREATEST(n, {keys}) AS ms, 1700100000000 + n AS sent,
            35000000 + 100 * GREATEST(n, {keys}) AS lsn
        FROM generate_series(CAST({first} AS BIGINT), {last}) AS numbers (n)
    ) AS changes
"""
_EXTRACTED = """
    WITH events AS (
        SELECT CAST(COALESCE({after[id]}, {before_id}) AS BIGINT) AS id, {after[name]} AS name,
            {after[email]} AS email, DATE '1970-01-01' + CAST({after[born]} AS INT) AS born,
            CAST({unscaled} * 0.01 AS NUMERIC(12, 2)) AS balance,
            CAST({after[updated_at]} AS TIMESTAMPTZ) AS updated_at, {op} AS op,
            CAST({ts_ms} AS BIGINT) AS ts_ms, snowpipe_loaded_at, rolling_row_id
        FROM {{{{ source('raw', 'events') }}}} WHERE record_content <> '{{}}'
    )
"""
_LATEST = """
    , latest AS (
        SELECT * FROM (
            SELECT *, ROW_NUMBER() OVER (
                PARTITION BY id, op = 'd' ORDER BY ts_ms DESC, rolling_row_id DESC
            ) AS place
            FROM events
        ) AS ranked WHERE place = 1
    )
    SELECT w.id, w.name, w.email, w.born, w.balance, w.updated_at, d.id IS NOT NULL AS is_deleted,
        CAST(to_timestamp(d.ts_ms / 1000.0) AS TIMESTAMP) AS deleted_at,
        COALESCE(d.snowpipe_loaded_at, w.snowpipe_loaded_at) AS snowpipe_loaded_at,
        COALESCE(d.rolling_row_id, w.rolling_row_id) AS rolling_row_id
    FROM latest AS w
    LEFT JOIN latest AS d ON d.id = w.id AND d.op = 'd'
        AND (d.ts_ms, d.rolling_row_id) > (w.ts_ms, w.rolling_row_id)
    WHERE w.op <> 'd'
"""
_DIALECTS = {
    "duckdb": ("JSON", "(record_content ->> '$.{}')", ".", "CAST(CAST(from_base64({}) AS BIT) AS BIGINT)"),
    "postgres": (
        "JSONB",
        "(record_content #>> '{{{}}}')",
        ",",
        "CAST(CAST('x' || encode(decode({}, 'base64'), 'hex') AS BIT(16)) AS INT)",
    ),
}


def _extracted(engine_type):
    _, extraction, separator, unscaled = _DIALECTS[engine_type]

    def text(*path):
        return extraction.format(separator.join(path))

    after = {name: text("after", name) for name in COLUMNS.split(", ")}
    return _EXTRACTED.format(
        after=after,
        before_id=text("before", "id"),
        unscaled=unscaled.format(after["balance"]),
        op=text("op"),
        ts_ms=text("source", "ts_ms"),
    )


def land(project, events, first, last):
    engine = project.engine
    json_type = _DIALECTS[engine.type][0]
    if first == 1:
        json_columns = f"record_content {json_type}, record_metadata {json_type}"
        project.source(
            "raw", "events", f"rolling_row_id BIGINT, {json_columns}, snowpipe_loaded_at TIMESTAMP"
        )
        # As in a table that `groundwork land` creates.
        table = engine.warehouse.relation(None, "raw", "events")
        for index in engine.warehouse.index_by_time(table, engine.warehouse.name("snowpipe_loaded_at")):
            engine.execute(index)
    engine.execute(_EVENTS.format(json=json_type, keys=events // EVENTS_PER_KEY, first=first, last=last))
    engine.execute("VACUUM ANALYZE raw.events" if engine.type == "postgres" else "CHECKPOINT")


def run(bench):
    compare(bench, {"state": (call("to_stg_layer", fields=CUSTOMERS), _LATEST)})


def compare(bench, models, compared=None):
    """`models` gives each name our call, and the baseline's query of the extracted `events`.

    `compared` gives some of the names the columns that must be equal, in place of all.
    """
    events = bench.pick(100_000, 2_000_000, 20_000_000)
    with bench.project() as on_disk:
        engine = on_disk.engine
        project, watch = DirectProject(engine), Stopwatch(engine)

        def check(name):
            query = f"SELECT {(compared or {}).get(name, '*')} FROM analytics"
            same_rows(engine, f"{query}.ours_{name}", f"{query}.baseline_{name}")

        for name, (ours, query) in models.items():
            project.model(f"ours_{name}", ours)
            project.model(f"baseline_{name}", _extracted(engine.type) + query, "table")
        land(project, events, 1, events)
        # Neither side pays for bringing the events into memory.
        engine.execute(
            "SELECT COUNT(record_content -> 'op'), COUNT(record_metadata -> 'key') FROM raw.events"
        )
        for name in models:
            for side in ("baseline", "ours"):
                bench.record(f"{name}, first build", side, watch.time(project.run, f"{side}_{name}"))
            check(name)
        land(project, events, events + 1, events + events // 100)
        for name in models:
            for case in ("1% batch", "nothing new"):
                bench.record(f"{name}, {case}", "ours", watch.time(project.run, f"ours_{name}"))
            project.run(f"baseline_{name}")
            check(name)
        engine.release()
