"""Each page's worked example, followed as a reader would: its files saved and its commands typed."""

import gzip
import os
import re
import shlex
import subprocess
from datetime import datetime
from pathlib import Path
from unittest import mock

import pytest
import yaml

from tests.cdc.support import expected
from tests.connectors.support import DENSE, DUCKDB_ONLY, Connected
from tests.environments.conftest import Shop
from tests.landing.helpers import capture
from tests.support.projects import RunFailed

pytestmark = [pytest.mark.slow, DUCKDB_ONLY]

DOCS = Path(__file__).parent.parent / "docs"
_BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
_FILE_NAME = re.compile(r"^(?:#|--) ([\w/]+\.(?:yml|sql))\b.*\n", re.MULTILINE)


@pytest.fixture
def follow(dbt_project):
    """Follow the blocks under one heading of a page, or above the first. Returns what was printed."""

    def follow(page, heading=None):
        sections = re.split(r"^##+ ", (DOCS / f"{page}.md").read_text(encoding="utf-8"), flags=re.MULTILINE)
        (section,) = [one for one in sections if one.startswith(f"{heading}\n")] if heading else sections[:1]
        printed = ""
        for language, text in _BLOCK.findall(section):
            if language in ("sh", "console"):
                printed += "".join(type_in(dbt_project, words) for words in command_lines(text))
            else:
                save(dbt_project, text)
        return printed

    with mock.patch.dict(os.environ):  # reading .env adds to it
        yield follow


def save(project, text):
    _, *parts = _FILE_NAME.split(text)
    for path, content in zip(parts[::2], parts[1::2], strict=True):
        if path == "dbt_project.yml":
            written = yaml.safe_load(content)
            project.vars.update(written.pop("vars", {}))
            project.settings.update(written)
        else:
            project.write(path, content)


def command_lines(text):
    """The words of each command. One goes on after a backslash, and while a quote is open."""
    pending = ""
    for line in text.replace("\\\n", " ").splitlines(keepends=True):
        pending += line.removeprefix("$ ")
        try:
            words, pending = shlex.split(pending, comments=True), ""
        except ValueError:
            continue
        yield words
    assert not pending


def type_in(project, words, given=b"y\n"):
    if "|" in words:
        at = words.index("|")
        return type_in(project, words[at + 1 :], type_in(project, words[:at]).encode())
    if words[0] == "dbt":
        return project.dbt(*words[1:]).output
    if words[0] == "groundwork":
        return project.groundwork(*words[1:], input=given).output
    return subprocess.check_output(" ".join(words), shell=True, cwd=project.root, encoding="utf-8")


def test_landing(dbt_project, follow):
    lines = capture("basic").splitlines(keepends=True)
    dbt_project.write("events.jsonl", b"".join(lines))
    follow("landing")
    live = sorted((int(row["id"]), row["name"], row["balance"]) for row in expected("basic"))
    assert dbt_project.rows("stg_customers", "id, name, balance::TEXT", "NOT is_deleted") == live

    follow("landing", "The landing table")
    assert dbt_project.engine.relation_type("kafka_connect", "customers") == "table"

    dbt_project.write("monday.jsonl", lines[5])
    dbt_project.write("tuesday.jsonl.gz", gzip.compress(lines[6]))
    follow("landing", "From files")
    assert dbt_project.engine.scalar("SELECT COUNT(*) FROM raw.customers") == len(lines) + 2


def test_vault(dbt_project, follow):
    dbt_project.source("raw", "customer", "id INT, name TEXT, city TEXT, loaded_at TIMESTAMP")
    dbt_project.engine.insert("raw.customer", [(n, "Ada", "Oslo", "2024-01-01") for n in (1, 2)])
    follow("vault")
    dbt_project.run()

    dbt_project.engine.execute("DELETE FROM raw.customer WHERE id = 2")
    with pytest.raises(RunFailed, match="discard_history"):
        dbt_project.run("sat_customer", full_refresh=True)
    follow("vault", "Full refresh")
    assert dbt_project.rows("sat_customer", "city", "rsrc = 'crm'") == [("Oslo",)]

    assert "hub_customer" in follow("vault", "Drawing")
    assert "sat_customer" in (dbt_project.root / "vault.svg").read_text()

    dbt_project.vars["datavault4dbt.hash"] = "SHA256"
    follow("vault-hashes", "Rehashing")
    assert dbt_project.rows("sat_customer", "DISTINCT LENGTH(hk_customer), LENGTH(hd_customer)") == [(64, 64)]


def test_connectors(dbt_project, follow):
    dbt_project.settings["name"] = "my_project"
    Connected(dbt_project, "").add(
        "order_history", {"id": 1, "email": "A@x", "updated_at": datetime(2024, 1, 1)}, schema="shop"
    )
    follow("connectors")
    follow("connectors", "A spec")
    dbt_project.dbt("build", "--select", "shop")
    staged = dbt_project.engine.query("SELECT order_id, email FROM analytics_stg_shop.stg_shop__order")
    assert staged == [("1", "a@x")]


def test_iterable_in_production_and_in_a_clone(dbt_project, follow, tmp_path):
    engine = dbt_project.engine
    Connected(dbt_project, "iterable").load(DENSE)
    engine.execute("CREATE SCHEMA iterable_eu")
    for (table,) in engine.query("SELECT table_name FROM duckdb_tables() WHERE schema_name = 'iterable'"):
        engine.execute(f'CREATE TABLE iterable_eu."{table}" AS FROM iterable."{table}"')
    shop = Shop(dbt_project, tmp_path)
    dbt_project.targets = dict(reversed(dbt_project.targets.items()))
    follow("iterable")
    keys = "SELECT source_relation, unique_event_id FROM {}analytics_iterable.iterable__events ORDER BY 2"
    built = engine.query(keys.format(""))
    assert (len(built), built[0][0]) == (1500, "groundwork.iterable_eu")

    os.environ["USER_PREFIX"] = "ann"
    shop.configure("connectors: [iterable]")
    shop.clone("--target", "userdev")
    shop.dbt("run", "--select", "+iterable__events", "--target", "userdev")
    assert shop.dev.query(keys.format("ann_")) == built
    shop.dev.release()


def test_migrations(dbt_project, follow):
    assert "applied" in follow("migrations")
    assert dbt_project.rows("audit_log", "note") == [("set up on dev",)]


def test_environments(dbt_project, follow, tmp_path):
    shop = Shop(dbt_project, tmp_path)
    dbt_project.model("orders", "select 1 as id", "table")
    dbt_project.model("my_new_model", "select id from {{ ref('orders') }}", "table")
    shop.dbt("run", "--target", "prod")
    dbt_project.model("my_new_model", "select id + 1 as id from {{ ref('orders') }}", "table")
    printed = follow("environments")
    assert re.search(r"my_new_model +different", printed) and "Dropped environment 'ann_'" in printed
    assert dbt_project.rows("my_new_model") == [(1,)]


def test_jobs(dbt_project, follow):
    dbt_project.targets["prod"] = dbt_project.targets["dev"]
    dbt_project.write("models/marts/orders.sql", "{{ config(materialized='table') }} select 1 as id")
    follow("jobs")
    dbt_project.groundwork("schedule", "run", "marts")
    assert dbt_project.rows("orders") == [(1,)]
    follow("jobs", "Exporting")
    assert "schedule run marts" in (dbt_project.root / "groundwork.cron").read_text()
    assert "marts_refresh" in (dbt_project.root.parent / "groundwork.meltano.yml").read_text()


def test_export(dbt_project, follow):
    dbt_project.source("raw", "customer", "id INT, name TEXT, city TEXT, loaded_at TIMESTAMP")
    dbt_project.engine.insert("raw.customer", [(1, "Ada", "Oslo", "2024-01-01")])
    follow("vault")
    assert follow("export").count("PASS=3") == 2
    assert "datavault4dbt" not in (dbt_project.root.parent / "plain/models/hub_customer.sql").read_text()
    assert dbt_project.rows("hub_customer", "id", "rsrc = 'crm'") == [(1,)]
