"""Field forms, encodings, and values that cannot be decoded."""

import json
import random
from datetime import date, datetime, time
from decimal import Decimal

import pytest

from dbt_groundwork.errors import WarehouseError
from tests.cdc.events import event, inserts
from tests.cdc.simulation import unscaled
from tests.cdc.support import Landing, typed
from tests.support.projects import RunFailed


def test_the_field_forms_of_debezium_stg(project):
    landing = Landing(project)
    fields = [
        "name",
        {"age": "{}::bigint"},
        {"born": {"is_date": True}},
        {"tag": "coalesce({0}, '{{none}}')"},
    ]
    landing.state(fields=fields, aliases={"is_deleted": "gone"})
    project.vars |= {"is_deleted__alias": "ignored", "deleted_at__alias": "gone_at"}
    landing.load(inserts({"name": "Ada", "age": 2**60 + 1, "born": -1, "tag": None}))
    assert project.rows("state", "id, name, age, born, tag, gone, gone_at") == [
        (1, "Ada", 2**60 + 1, date(1969, 12, 31), "{none}", False, None)
    ]


def test_names_and_values_stay_text(project):
    names = ["Order", "a b", "q\"uo'te", "é/~1.x", "op", "row_id", "{x}%s"]
    value = "'); DROP TABLE x; -- {{ 1 }} \\ \n@2"
    landing = Landing(project)
    landing.history("scd2", pk_fields=["Key"], fields=names)
    landing.load([event("c", {"Key": value, **dict.fromkeys(names, value)}, 1)])
    assert project.rows("scd2")[0][:8] == (value,) * 8


def test_decimals_of_every_length(project):
    rng = random.Random(0)
    numbers = [
        sign * rng.randrange(10**digits) for digits in range(1, 39) for sign in (1, -1) for _ in range(3)
    ]
    numbers += [
        edge + step for bits in range(7, 120, 8) for edge in (2**bits, -(2**bits)) for step in (-1, 0)
    ]
    landing = Landing(project)
    landing.state(fields=[*typed(a="numeric(38,3)"), {"b": {"type": "numeric(38,0)", "encoding": "precise"}}])
    landing.load(inserts(*({"a": unscaled(number), "b": unscaled(number)} for number in numbers)))
    assert project.rows("state", "id, a, b") == [
        (key, Decimal(f"{number}e-3"), number) for key, number in enumerate(numbers, 1)
    ]


def test_short_decimals_and_timestamps_in_each_form(project):
    def described(field, **more):
        return {"fields": [{"fields": [{"field": field, **more}]}]}

    def decimal(scale):
        return described("n", type="bytes", parameters={"scale": str(scale)})

    numbers = [0, 1, -1, 1230, -1230, 99_990, -99_990]
    sent = [(None, {"n": f"{Decimal(number).scaleb(-2):f}"}) for number in numbers]
    sent += [(decimal(2), {"n": unscaled(number)}) for number in numbers]
    sent += [(decimal(3), {"n": unscaled(number * 10)}) for number in numbers]
    sent += [(described("n", type="string"), {"n": f"{number / 100}"}) for number in numbers]
    for name, count in (("MicroTimestamp", 1_500_000), ("Timestamp", 1_500)):
        sent.append((described("t", name=f"io.debezium.time.{name}"), {"t": count}))
    records = []
    for (schema, _), (content, metadata) in zip(sent, inserts(*(row for _, row in sent)), strict=True):
        wrapped = f'{{"schema":{json.dumps(schema)},"payload":{content}}}'
        records.append((wrapped if schema else content, metadata))
    landing = Landing(project)
    landing.state(fields=typed(n="numeric(5,2)", t="timestamp"))
    landing.load(records)
    assert [row[1:] for row in project.rows("state", "id, n, t")] == [
        *[(Decimal(number).scaleb(-2), None) for number in numbers] * 4,
        *[(None, datetime(1970, 1, 1, 0, 0, 1, 500_000))] * 2,
    ]


def test_the_forms_that_snowflakes_connector_lands(project):
    landing = Landing(project)
    types = {"wide": "numeric(38,10)", "n": "numeric(12,2)", "whole": "numeric(9,0)", "ns": "numeric(6,2)[]"}
    landing.state(
        fields=typed(**types, d="date", t="time(3)", ms="timestamp(3)", iso="timestamp", f="double")
    )
    row = {
        "wide": "WIDE", "n": 1234, "whole": 5678, "ns": [1234, 0.5], "d": "2024-02-29T00:00:00.000Z",
        "t": "12:34:56.789Z", "ms": "1709210096789", "iso": "2024-02-29T12:34:56.789Z", "f": "-Inf",
    }  # fmt: skip
    wide = "1234567890123456789012345678.0123456789"
    ((content, metadata),) = inserts(row)
    landing.load([(content.replace('"WIDE"', wide), metadata)])
    moment = datetime(2024, 2, 29, 12, 34, 56, 789000)
    assert project.rows("state", ", ".join(row)) == [
        (
            Decimal(wide),
            1234,
            5678,
            [1234, Decimal("0.5")],
            moment.date(),
            moment.time(),
            moment,
            moment,
            -1e999,
        )
    ]


MOMENT = datetime(2018, 6, 20, 6, 37, 3)
SECONDS = 1_529_476_623
OTHER_SOURCES = {
    "mysql": [
        ("datetime", SECONDS * 10**3, MOMENT),
        ("datetime(6)", SECONDS * 10**6, MOMENT),
        ("time(0)", 61 * 10**6, time(0, 1, 1)),
        ("boolean", 1, True),
        ("enum('a','b')", "a", "a"),
    ],
    "sqlserver": [
        ("datetime2", SECONDS * 10**9 + 100, MOMENT),
        ("datetime2(3)", SECONDS * 10**3, MOMENT),
        ("time", 61 * 10**9, time(0, 1, 1)),
        ("money", "BNI=", Decimal("0.1234")),
        ("nvarchar(max)", "é", "é"),
    ],
    "oracle": [
        ("DATE", SECONDS * 10**3, MOMENT),
        ("TIMESTAMP(9)", SECONDS * 10**9, MOMENT),
        ("NUMBER(9,0)", 1234, 1234),
        ("NUMBER(20,2)", {"scale": 1, "value": "BNI="}, Decimal("123.4")),
        ("VARCHAR2(10 CHAR)", "é", "é"),
    ],
}


@pytest.mark.slow
@pytest.mark.parametrize("source", OTHER_SOURCES)
def test_each_source_has_its_own_encodings(project, source):
    spellings, sent, wanted = zip(*OTHER_SOURCES[source], strict=True)
    landing = Landing(project)
    landing.state(fields=typed(**dict(zip("ABCDE", spellings, strict=True))), source_engine=source)
    landing.load(inserts(dict(zip("ABCDE", sent, strict=True))))
    assert project.rows("state", "a, b, c, d, e") == [wanted]


UNDECODABLE = [
    ({"type": "numeric(12,2)"}, "1.234"),
    ({"type": "numeric(9,0)"}, "1234"),
    ({"type": "timestamp(3)"}, 1709210096123456),
    ("{}::bigint", "many"),
]
MORE_UNDECODABLE = [
    ({"type": "int"}, 1.5),
    ({"type": "int"}, 2**31),
    ({"type": "numeric(4,2)"}, unscaled(10_000)),
    ({"type": "numeric(12,2)"}, "not base64!!"),
    ({"type": "numeric(12,2)"}, ""),
    ({"type": "numeric(4,2)"}, "100.00"),
    ({"type": "numeric"}, "many"),
    ({"type": "date"}, "yesterday"),
    ({"type": "date"}, "2024-02-30"),
    ({"type": "timestamptz"}, "1900-02-29T00:00:00.5Z"),
    ({"type": "time"}, "24:30:00"),
    ({"type": "time"}, -1),
    ({"type": "timestamptz"}, "2024-13-01T00:00:00Z"),
    ({"type": "boolean"}, "maybe"),
    ({"type": "uuid"}, "123"),
    ({"type": "jsonb"}, "plain"),
    ({"type": "bytea"}, "%%%"),
    ({"type": "int[]"}, [1, "x"]),
    ({"type": "int[]"}, 1),
]


@pytest.mark.parametrize(
    ("form", "value"),
    [*UNDECODABLE, *(pytest.param(*one, marks=pytest.mark.slow) for one in MORE_UNDECODABLE)],
)
def test_a_value_that_cannot_be_decoded_names_its_field_and_event(project, form, value):
    landing = Landing(project)
    landing.state(fields=[{"amount": form}])
    with pytest.raises(RunFailed) as raised:
        landing.load(inserts({"amount": None}, {"amount": value}))
    said = " ".join(str(raised.value).split())
    assert "Cannot decode the field 'amount'" in said
    assert "in the event of 'events' with rolling_row_id 2." in said
    assert "invalid input syntax for type boolean" not in said


@pytest.mark.parametrize("engine", ["postgres"], indirect=True)
def test_a_view_names_them_too_in_a_session_that_did_not_build_it(project):
    landing = Landing(project)
    landing.state(fields=typed(amount="int"), materialized="view")
    landing.load(inserts({"amount": "many"}))
    project.engine.release()
    with pytest.raises(WarehouseError, match="Cannot decode the field 'amount'"):
        project.rows("state")
