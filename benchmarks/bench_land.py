"""`groundwork land` beside the engine's own bulk load of the same events.

The baseline is `read_json` on DuckDB, and on PostgreSQL `COPY` of a file that was split into columns
beforehand. Each side is a process of its own. `model_seconds` leaves out the time that it takes for an
empty file, which for us is mostly dbt starting.
"""

import random
import sys

from benchmarks.harness import same_rows, start, timed

_METADATA = (
    '{"topic":"shop.public.customers","partition":0,"offset":%(n)d,"CreateTime":%(ms)d,"key":{"id":%(id)d}}'
)
_CONTENT = (
    '{"before":null,"after":{"id":%(id)d,"name":"n%(noise)x","email":"%(id)d@example.com","born":%(born)d,'
    '"balance":"JxA=","updated_at":"2024-01-01T09:00:00.%(born)06dZ"},"source":{"version":"3.6.3.Final",'
    '"connector":"postgresql","name":"shop","ts_ms":%(ms)d,"snapshot":"false","db":"shop",'
    '"sequence":"[null,\\"%(lsn)d\\"]","ts_us":%(ms)d144,"ts_ns":%(ms)d144000,"schema":"public",'
    '"table":"customers","txId":%(n)d,"lsn":%(lsn)d,"xmin":null},"transaction":null,"op":"u",'
    '"ts_ms":%(ms)d,"ts_us":%(ms)d943,"ts_ns":%(ms)d943400}'
)
_BASELINES = {
    "duckdb": """
import sys, duckdb
with duckdb.connect(sys.argv[1], config={"autoinstall_known_extensions": False}) as connection:
    connection.execute(
        "INSERT INTO raw.baseline (record_content, record_metadata) FROM read_json(?, "
        "format = 'newline_delimited', columns = {record_content: 'JSON', record_metadata: 'JSON'})",
        [sys.argv[2]],
    )
""",
    "postgres": r"""
import sys, psycopg2
with psycopg2.connect(sys.argv[1]) as connection, open(sys.argv[2], "rb") as file:
    connection.cursor().copy_expert(
        r"COPY raw.baseline (record_content, record_metadata) FROM STDIN "
        r"(FORMAT csv, DELIMITER E'\t', QUOTE E'\x02')",
        file,
        2**18,
    )
""",
}
_DIGESTS = """
    SELECT md5(CAST(record_content AS TEXT)), md5(CAST(record_metadata AS TEXT)) FROM raw.{}
"""


def _write(path, count, line):
    rng = random.Random(1)
    with path.open("w") as file:
        for n in range(count):
            noise = rng.getrandbits(40)
            parts = {"n": n, "id": noise % count // 4, "noise": noise, "born": noise % 20_000}
            file.write(line % {**parts, "ms": 1_798_900_000_000 + n, "lsn": 35_000_000 + n * 136})
    return path


def run(bench):
    count = bench.pick(100_000, 2_000_000, 20_000_000)
    with bench.project() as project:
        engine, folder = project.engine, project.root.parent
        empty = _write(folder / "empty.jsonl", 0, "")
        line = f'{{"record_metadata":{_METADATA},"record_content":{_CONTENT}}}\n'

        def ours(file, table="raw.ours"):
            return timed(project.start("groundwork", "land", file, "--into", table))

        def baseline(file):
            database = engine.server.url() if engine.type == "postgres" else engine.path
            return timed(start(sys.executable, "-c", _BASELINES[engine.type], database, file))

        def measure(side, load):
            start_up, timing = load(empty), load(events)
            timing.model_seconds = timing.seconds - start_up.seconds
            bench.record(f"land {count:,} events", side, timing)

        ours(empty, "raw.baseline")
        events = _write(folder / "events.jsonl", count, line)
        measure("ours", ours)
        bench.record("land the same file again", "ours", ours(events))
        if engine.type == "postgres":
            _write(events, count, f"{_CONTENT}\t{_METADATA}\n")
        measure("bulk load", baseline)
        events.unlink()  # the comparison needs its room
        same_rows(engine, _DIGESTS.format("ours"), _DIGESTS.format("baseline"))
        engine.release()
