import codecs
import gzip
import json
import threading
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dbt_groundwork.cdc.landing import files
from dbt_groundwork.errors import GroundworkError
from dbt_groundwork.warehouses.duckdb import landing as duckdb_landing
from tests.landing.helpers import CAPTURES, capture, destination, land, records, stored
from tests.support.engines import PostgresEngine

BASIC = capture("basic")
LINES = BASIC.splitlines(keepends=True)
on_duckdb = pytest.mark.parametrize("engine", ["duckdb"], indirect=True)
on_postgres = pytest.mark.parametrize("engine", ["postgres"], indirect=True)


@pytest.fixture
def small_pieces(monkeypatch):
    monkeypatch.setattr(files, "PIECE_BYTES", 1500)
    monkeypatch.setattr(duckdb_landing, "_SPOOL_BYTES", 6000)


def test_every_capture_lands_as_it_is(engine):
    data = b"".join(path.read_bytes() for path in sorted(CAPTURES.glob("*/events.jsonl")))
    assert land(engine, data).records == data.count(b"\n")
    assert stored(engine) == records(data)


def test_numbers_and_awkward_text_land_exactly(engine):
    value = (
        '{"big":9223372036854775807,"wide":123456789012345678901234567890.123456789,"cents":1.10,'
        '"text":"\\\\. \'); DROP TABLE x; -- {{ 1 }} \\"\\t\\n\\u0001 é 😀 \u2028"}'
    )
    land(engine, f'{{"record_content":{value},"record_metadata":null}}\n{value}'.encode())
    assert stored(engine) == [(json.loads(value, parse_float=Decimal), None)] * 2
    assert str(stored(engine)[0][0]["cents"]) == "1.10"


def test_bare_values_and_tombstones(engine):
    land(engine, b'{"op":"c"}\nnull\n{}\n{"record_metadata":{"offset":3}}\n{"RECORD_CONTENT":{"op":"d"}}\n')
    assert stored(engine) == [
        ({"op": "c"}, None),
        (None, None),
        ({}, None),
        (None, {"offset": 3}),
        ({"op": "d"}, None),
    ]


@pytest.mark.parametrize(
    "data",
    [
        codecs.BOM_UTF8 + BASIC.replace(b"\n", b"\r\n"),
        b"\n" + BASIC.replace(b"\n", b" \t\n\n").rstrip(),
        BASIC.replace(b'"op":', b'"op":\r\t'),
        gzip.compress(b"".join(LINES[:9])) + gzip.compress(b"".join(LINES[9:])),
        b"".join(codecs.BOM_UTF8 + line for line in LINES),
    ],
    ids=["windows", "blank lines", "white space", "gzip", "joined"],
)
def test_a_file_as_people_save_it(engine, data):
    land(engine, data)
    assert stored(engine) == records(BASIC)


def test_a_bad_line_is_named_and_nothing_of_its_file_lands(engine, small_pieces, monkeypatch):
    monkeypatch.setattr(files, "MAX_LINE_BYTES", 50_000)
    land(engine, LINES[5])
    for line, cause in [
        (b'{"op": "c"', "not valid JSON"),
        (b'{"op":"c"} {"op":"u"}', "trailing characters"),
        (b'{"op":"c"}\r{"op":"u"}', "not CR alone"),
        (b'{"n": NaN}', "not valid JSON"),
        (b'[{"op":"c"}]', "one JSON object a line"),
        (b'{"record_content":"{}"}', "record_content is not a JSON object"),
        (b'{"name":"Zo\xeb"}', "not UTF-8"),
        (b'{"a":' + b"[" * 40_000, "nested too deeply"),
        (b'{"a":"' + b"x" * 60_000 + b'"}', "longer than"),
    ]:
        with pytest.raises(GroundworkError, match=f"in.jsonl, line 31: .*{cause}"):
            land(engine, BASIC + b"\n" + line + b"\n" + LINES[0])
    with pytest.raises(GroundworkError, match="Cannot read in"):
        land(engine, gzip.compress(BASIC)[:-20])
    assert stored(engine) == records(LINES[5])
    assert land(engine, BASIC).records == 29


@on_postgres
@pytest.mark.parametrize("value", [b'"a\\u0000b"', b"1e999999"])
def test_a_line_that_the_warehouse_refuses_is_named(engine, small_pieces, value):
    with pytest.raises(GroundworkError, match="line 31: PostgreSQL cannot store it"):
        land(engine, BASIC + b'\n{"a":%b}\n' % value + BASIC)
    assert engine.relation_type("raw", "events") is None


@pytest.mark.parametrize("engine", ["duckdb", "postgres"], indirect=True)
def test_nesting_is_limited_but_brackets_in_text_or_side_by_side_do_not_count(engine):
    def nested(levels):
        return b'{"a":"]\\\\","b":' * (levels - 1) + b"{}" + b"}" * (levels - 1) + b"\n"

    wide = json.dumps({"text": '\\"[{' * 2000, "list": [{"": [""]}] * 2000}).encode() + b"\n"
    assert land(engine, wide + nested(1000)).records == 2
    with pytest.raises(GroundworkError, match=r"line 2: nested too deeply \(over 1,000 levels"):
        land(engine, wide + nested(1001))
    assert stored(engine) == [(json.loads(line), None) for line in (wide, nested(1000))]


def test_a_refused_first_file_leaves_no_table(engine):
    with pytest.raises(GroundworkError, match="line 30: not valid JSON"):
        land(engine, BASIC + b"oops\n")
    assert not destination(engine).stored()
    assert land(engine, BASIC).records == 29


@on_duckdb
def test_very_large_records_land_in_parts_and_none_twice(engine, small_pieces, monkeypatch):
    monkeypatch.setattr(duckdb_landing, "_VECTOR_ROWS", 8)
    monkeypatch.setattr(duckdb_landing, "_VECTOR_BYTES", 20_000)
    large = b"".join(b'{"n":%d,"pad":"%b"}\n' % (n, b"x" * 5000) for n in range(10))
    with pytest.raises(GroundworkError, match=r"line 88: .*Nothing of this file"):
        land(engine, BASIC * 3 + b"oops\n")
    with pytest.raises(GroundworkError, match=r"line 11: .* 8 records before it were landed"):
        land(engine, large + b"oops\n")
    landed = land(engine, large + b'{"n":10}\n')
    assert (landed.skipped, landed.records) == (8, 3)
    assert [content["n"] for content, _ in stored(engine)] == list(range(11))
    assert land(engine, large + b'{"n":10}\n').records == 0


@on_duckdb
@pytest.mark.slow
def test_a_commit_of_large_records_fits_the_memory_limit(engine, monkeypatch):
    monkeypatch.setattr(duckdb_landing, "_MEMORY_MIB", 160)
    monkeypatch.setattr(duckdb_landing, "_VECTOR_BYTES", 20 * 2**20)
    for start in (0, 1000):
        data = b"".join(b'{"n":%d,"pad":"%b"}\n' % (start + n, b"x" * 200_000) for n in range(1000))
        assert land(engine, data).records == 1000
    assert engine.scalar("SELECT COUNT(DISTINCT rolling_row_id) FROM raw.events") == 2000


def test_a_file_that_comes_again_or_has_grown_adds_only_what_is_new(engine, small_pieces):
    @settings(max_examples=4)
    @given(st.lists(st.tuples(st.integers(1, 29), st.booleans()), min_size=1, max_size=3).map(sorted))
    def check(cuts):
        engine.execute("DROP SCHEMA IF EXISTS raw CASCADE")
        for end, unterminated in cuts:
            data = b"".join(LINES[:end])
            land(engine, data.rstrip() if unterminated else data)
        land(engine, BASIC)
        again = land(engine, gzip.compress(BASIC))
        assert (again.records, again.skipped) == (0, 29)
        assert stored(engine) == records(BASIC)

    check()


def test_a_file_lands_again_after_a_purge_or_on_request(engine):
    land(engine, BASIC)
    engine.execute("DELETE FROM raw.events WHERE rolling_row_id = 7")
    assert land(engine, BASIC).records == 29
    assert land(engine, BASIC).records == 0
    assert land(engine, BASIC, again=True).records == 29
    engine.execute("DROP TABLE raw.events")
    assert land(engine, BASIC).records == 29


def test_equal_offsets_do_not_make_equal_records(engine):
    land(engine, BASIC)
    land(engine, capture("full_identity"))
    assert stored(engine) == records(BASIC + capture("full_identity"))


def test_row_ids_and_load_times_agree_with_other_writers(engine):
    engine.execute("SET TimeZone = 'Asia/Tokyo'")
    land(engine, b'{"n":0}')
    engine.execute("""INSERT INTO raw.events (record_content) VALUES ('{"n":1}')""")
    engine.release()
    land(engine, b'{"n":2}')
    rows = engine.query("SELECT rolling_row_id, snowpipe_loaded_at FROM raw.events ORDER BY 1")
    assert [content["n"] for content, _ in stored(engine)] == [0, 1, 2]
    assert len({row_id for row_id, _ in rows}) == 3
    assert all(abs(at.replace(tzinfo=UTC) - datetime.now(UTC)) < timedelta(minutes=5) for _, at in rows)


@on_duckdb
def test_row_ids_follow_the_file_when_threads_share_it(engine):
    engine.execute("SET threads = 4")
    land(engine, b"".join(b'{"n":%d,"pad":"%b"}\n' % (n, b"x" * 400) for n in range(60_000)))
    assert engine.query("SELECT DISTINCT rolling_row_id - (record_content->>'n')::INT FROM raw.events") == [
        (1,)
    ]


@on_postgres
def test_overlapping_landings_of_one_file_store_it_once(engine):
    others = [PostgresEngine(engine.server) for _ in range(3)]
    counts = []
    threads = [threading.Thread(target=lambda e=e: counts.append(land(e, BASIC).records)) for e in others]
    for thread in threads:
        thread.start()
    for thread, other in zip(threads, others, strict=True):
        thread.join()
        other.release()
    assert sorted(counts) == [0, 0, 29]


def test_awkward_names(engine):
    for name in ("Raw Zone.order", '"Zoë\'s"."a.b ""c"" 100% ?"'):
        land(engine, BASIC, name)
        assert land(engine, BASIC, name).skipped == 29
        assert stored(engine, destination(engine, name).relation.sql) == records(BASIC)


def test_a_table_that_is_not_a_landing_table_is_refused(engine):
    engine.execute("CREATE SCHEMA raw; CREATE TABLE raw.events (id INT)")
    with pytest.raises(GroundworkError, match="not a landing table"):
        land(engine, BASIC)
    with pytest.raises(GroundworkError, match=r"Write SCHEMA\.TABLE"):
        land(engine, BASIC, "events")


def test_the_command(dbt_project):
    project, engine = dbt_project, dbt_project.engine
    project.vars = {"row_id__alias": "n", "shop": {"loaded_at__alias": "at"}}
    project.write("a.jsonl.gz", gzip.compress(BASIC))
    project.write("bad.jsonl", LINES[3] + b"oops\n")
    assert "would land 29" in project.groundwork("land", "a.jsonl.gz", "--into", "raw.t", "--dry-run").output
    assert engine.relation_type("raw", "t") is None

    ran = project.groundwork(
        "land", "a.jsonl.gz", "-", "bad.jsonl", "--into", "raw.t", "--json", input=b'{"op":"c"}', check=False
    )
    assert not ran.success and "bad.jsonl, line 2" in ran.result.stderr
    assert [row["records"] for row in json.loads(ran.result.stdout)] == [29, 1]
    assert engine.query('SELECT COUNT(DISTINCT n), COUNT("at") FROM raw.t') == [(30, 30)]
