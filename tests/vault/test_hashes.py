import hashlib
import json
from collections import defaultdict
from types import SimpleNamespace

import pytest

from dbt_groundwork.sql import verbatim
from dbt_groundwork.vault.hashes import Form, hasher_of
from tests.vault import cases

FORMS = {
    "hashkey": Form(),
    "hashdiff": Form(True),
    "hashdiff_trim": Form(True, trim=True),
    "hashdiff_no_trim": Form(True, trim=False),
    "hashdiff_rtrim": Form(True, rtrim=True),
    "multi_active": Form(True),
}


def hasher_for(engine, settings):
    return hasher_of(SimpleNamespace(warehouse=engine.warehouse, session=engine, mode=None, var=settings.get))


def hashes(engine, *arguments, **options):
    return [found for _, found in engine.query(*hash_query(engine, *arguments, **options))]


def hash_query(engine, settings, rows, form=FORMS["hashkey"], type_="VARCHAR", grouped=False):
    """One hash for each row, or with `grouped` for each row's group. A row starts with its number."""
    warehouse, hashing, width = engine.warehouse, hasher_for(engine, settings), len(rows[0]) - 1
    row = f"({', '.join([engine.parameter, *[f'CAST({engine.parameter} AS {type_})'] * width])})"
    names = [f"c{number}" for number in range(width)]
    values = f"(SELECT * FROM (VALUES @rows) AS v (n, {', '.join(names)}))"
    inputs = [(verbatim(name), warehouse.kind(type_)) for name in names]
    value = hashing.hash(inputs, form)
    if grouped:
        text = hashing.row_text(inputs, form)
        query, (value,) = hashing.group_hashes(verbatim(values), [verbatim("1")], [verbatim("n")], [text])
        values = f"({warehouse.inline(query)})"
    sql = f"SELECT n, {warehouse.inline(value)} AS digest FROM {values} AS r ORDER BY n".replace(
        "@rows", ", ".join([row] * len(rows))
    )
    return sql, [cell for row in rows for cell in row]


def vector_batches():
    """Arguments for `hashes`, and what datavault4dbt gave."""
    batches = defaultdict(list)
    for version, written, kind, type_, inputs, expected in cases.read_csv(cases.DATA / "hash_vectors.csv")[1]:
        values = json.loads(inputs)
        batches[version, written, kind, type_, inputs if kind == "multi_active" else len(values)].append(
            (values, expected)
        )
    assert sum(map(len, batches.values())) == 744
    for (version, written, kind, type_, _), vectors in batches.items():
        settings = {
            "groundwork.hash_recipe": f"datavault4dbt-{version[0]}-postgres",
            # What the peer does when this var is unset.
            "datavault4dbt.hashdiff_input_case_sensitive": False,
            **json.loads(written),
        }
        if kind == "multi_active":
            ((rows, expected),) = vectors
            yield (settings, rows, FORMS[kind], "VARCHAR", True), [expected] * len(rows)
        else:
            rows = [(number, *values) for number, (values, _) in enumerate(vectors)]
            yield (settings, rows, FORMS[kind], type_), [expected for _, expected in vectors]


def test_all_vectors_match(engine):
    for arguments, expected in vector_batches():
        assert hashes(engine, *arguments) == expected, arguments


@pytest.mark.parametrize("algorithm", ["MD5", "SHA1", "SHA256"])
def test_algorithms_as_text_and_binary(engine, algorithm):
    digests = [hashlib.new(algorithm, text.encode()) for text in ('"ÅBC"', f'"{"X" * 150}"')]
    rows = [(0, " åbc "), (1, "x" * 150), (2, None)]
    settings = {"datavault4dbt.hash": algorithm}
    zero = bytes(digests[0].digest_size)
    assert hashes(engine, settings, rows) == [*(it.hexdigest() for it in digests), zero.hex()]
    settings["datavault4dbt.hash_datatype"] = "BINARY"
    assert list(map(bytes, hashes(engine, settings, rows))) == [*(it.digest() for it in digests), zero]
    settings["groundwork.hash_recipe"] = "datavault4dbt-2-databricks"
    assert bytes(hashes(engine, settings, rows)[0]) == digests[0].hexdigest().encode()


@pytest.mark.parametrize(
    ("recipe", "text"),
    [
        ("2-postgres", '"a\\\\\\q"b\n\f"||^^'),
        ("2-snowflake", '"a\\\\\\\\qqb\f"||^^'),
        ("2-databricks", '"a\\\\\\\\qqb"||^^'),
        ("1-snowflake", '"A\\\\\\\\""B\f"||^^'),
        ("1-redshift", '"A\\\\\\\\\\"\\"B\n\n\f"||^^'),
    ],
)
def test_variants_differ_as_the_warehouses_do(engine, recipe, text):
    settings = {
        "groundwork.hash_recipe": f"datavault4dbt-{recipe}",
        "datavault4dbt.quote_character_replacement": "q",
    }
    found = hashes(engine, settings, [(0, 'a\\\\""b\n\n\f', None)], Form(True))
    assert found == [hashlib.md5(text.encode()).hexdigest()]


def test_version_1_on_bigquery_lowers_the_bytes_of_a_hash_stored_as_text(engine):
    settings = {"groundwork.hash_recipe": "datavault4dbt-1-bigquery"}
    rows = [(number, f"k{number}") for number in range(60)]
    digests = [hashlib.md5(f'"{key}"'.encode()).digest() for _, key in rows]
    assert hashes(engine, settings, rows) == [it.lower().hex() for it in digests]
    settings["datavault4dbt.hash_datatype"] = "BINARY"
    assert list(map(bytes, hashes(engine, settings, rows))) == digests


def test_a_hash_of_hundreds_of_columns(engine):
    values = [f"v{number}" for number in range(250)]
    text = "||".join(f'"{value}"' for value in values)
    assert hashes(engine, {}, [(0, *values)], Form(True)) == [hashlib.md5(text.encode()).hexdigest()]
