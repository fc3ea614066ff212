"""`to_stg_layer_scd`, beside debezium_stg's method, on the events and with the extraction of `bench_cdc`.

For scd4 the baseline keeps a row for each event. For scd2 it ends each write at the key's next event.
The values of scd4's deletes are not compared: ours has the row's last ones, and the baseline has NULL.
"""

from benchmarks.bench_cdc import COLUMNS, compare
from tests.cdc.support import CUSTOMERS, call

_TIMED = """
    , timed AS (
        SELECT *, CAST(to_timestamp(ts_ms / 1000.0) AS TIMESTAMP) AS valid_from,
            md5(CAST(id AS TEXT)) AS surrogate_key
        FROM events
    )
"""
_OTHERS = (
    "id, snowflake_valid_from, snowflake_op, snowflake_surrogate_key, snowpipe_loaded_at, rolling_row_id"
)
_QUERIES = {
    "scd4": """
        SELECT id, name, email, born, balance, updated_at, valid_from AS snowflake_valid_from,
            op AS snowflake_op, surrogate_key AS snowflake_surrogate_key, snowpipe_loaded_at, rolling_row_id
        FROM timed
    """,
    "scd2": """
        SELECT id, name, email, born, balance, updated_at, valid_from, valid_to, surrogate_key,
            snowpipe_loaded_at, rolling_row_id
        FROM (
            SELECT *, LEAD(valid_from) OVER (PARTITION BY id ORDER BY ts_ms, rolling_row_id) AS valid_to
            FROM timed
        ) AS versions
        WHERE op <> 'd'
    """,
}


def run(bench):
    models = {
        kind: (call("to_stg_layer_scd", fields=CUSTOMERS, scd_type=kind), _TIMED + query)
        for kind, query in _QUERIES.items()
    }
    values = (f"CASE WHEN snowflake_op <> 'd' THEN {name} END" for name in COLUMNS.split(", "))
    compare(bench, models, {"scd4": ", ".join([*values, _OTHERS])})
