"""A file that is too large for one statement."""

import re
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from dbt_groundwork.cdc.landing import files
from dbt_groundwork.errors import GroundworkError
from dbt_groundwork.warehouses import warehouse_for
from dbt_groundwork.warehouses.spark import landing, shipping
from tests.landing.helpers import capture, land, records, stored

DATA = capture("basic")


@pytest.fixture
def sent(engine, monkeypatch):
    """Each statement. A file of a few lines counts as large."""
    monkeypatch.delenv(shipping.FOLDER_VARIABLE, raising=False)
    monkeypatch.setattr(landing, "_STATEMENT_BYTES", 1)
    monkeypatch.setattr(shipping, "_FILE_BYTES", 1)
    monkeypatch.setattr(files, "PIECE_BYTES", 12000)
    statements, run = [], engine.runtime.sql
    monkeypatch.setattr(engine.runtime, "sql", lambda sql: (statements.append(sql), run(sql))[1])
    return statements


def in_statements(sent):
    return any("unbase64" in sql for sql in sent)


@pytest.mark.parametrize("seen", [True, False], ids=["files", "statements"])
def test_a_large_file_lands_whole_or_not_at_all(engine, sent, monkeypatch, seen):
    if not seen:
        monkeypatch.setattr(shipping.Folder, "sql", "parquet.`/on/another/machine`")
    with pytest.raises(GroundworkError, match="line"):
        land(engine, DATA + b"{broken\n")
    assert stored(engine) == []
    land(engine, DATA)
    assert (stored(engine), in_statements(sent)) == (records(DATA), not seen)
    assert not [row for row in engine.query("SHOW TABLES IN raw") if "__gw_w_" in row[1]]


def test_a_shared_folder_is_used_and_left_empty(engine, sent, monkeypatch, tmp_path):
    monkeypatch.setenv(shipping.FOLDER_VARIABLE, "nowhere://x")
    with pytest.raises(GroundworkError, match=f"Cannot write to nowhere://x.*{shipping.FOLDER_VARIABLE}"):
        land(engine, DATA)
    monkeypatch.setenv(shipping.FOLDER_VARIABLE, str(folder := tmp_path / "it's shared"))
    land(engine, DATA)
    assert (stored(engine), list(folder.iterdir())) == (records(DATA), [])
    assert any(sql.startswith("INSERT") and str(folder) in sql for sql in sent)


def test_on_databricks_files_go_through_a_volume(engine, sent, monkeypatch, tmp_path):
    """A folder plays the volume. The table has a three-part name, and a VARIANT column."""
    connection, run = SimpleNamespace(staging_allowed_local_path=None), engine.runtime.sql

    def with_volumes(sql):
        sql = re.sub(r"/Volumes/spark_catalog/raw/events__gw_w_\w+", str(volume := tmp_path / "volume"), sql)
        if put := re.fullmatch("PUT '(.*)' INTO '(.*)' OVERWRITE", sql):
            assert Path(put[1]).is_relative_to(connection.staging_allowed_local_path)
            shutil.copy(*put.groups())
        elif re.match("(CREATE|DROP) VOLUME", sql):
            volume.mkdir() if sql.startswith("CREATE") else shutil.rmtree(volume)
        else:
            return run(sql)
        return None

    monkeypatch.setattr(type(engine), "warehouse", warehouse_for("databricks"))
    monkeypatch.setattr(type(engine), "handle", SimpleNamespace(_conn=connection), raising=False)
    monkeypatch.setattr(engine.runtime, "sql", with_volumes)
    engine.run(
        "CREATE SCHEMA raw",
        "CREATE TABLE raw.events (rolling_row_id BIGINT, record_content VARIANT, record_metadata STRING, "
        "snowpipe_loaded_at TIMESTAMP) USING delta",
    )
    land(engine, DATA, "spark_catalog.raw.events")
    assert (stored(engine), in_statements(sent)) == (records(DATA), False)
    assert (list(tmp_path.glob("volume")), connection.staging_allowed_local_path) == ([], None)


def test_a_spark_without_delta_says_so(engine):
    with pytest.raises(engine.driver_error) as refused:
        engine.runtime.spark.sql("CREATE TABLE t (n INT) USING delta")
    assert engine.warehouse.explained(str(refused.value)).startswith("This Spark has no Delta Lake")
    other = engine.warehouse.explained(str(refused.value).replace("delta", "hudi"))
    assert "hudi" in other and "\tat " not in other
