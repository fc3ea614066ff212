"""Redshift's statements are parsed. None is run."""

import gzip
import re
import sys
from contextlib import nullcontext
from datetime import datetime
from functools import partial
from types import SimpleNamespace

import pytest

from dbt_groundwork.cdc.aliases import Aliases
from dbt_groundwork.cdc.landing.table import planned
from dbt_groundwork.sql import Column, Kind, fill, template, verbatim
from dbt_groundwork.warehouses import warehouse_for
from dbt_groundwork.warehouses.base.cloning import Copy, Stored
from dbt_groundwork.warehouses.base.landing import Events, RefusedEventError
from dbt_groundwork.warehouses.redshift.landing import S3_VARIABLE
from tests.analysis import projects
from tests.analysis.redshift import faults, fragments, shape, unparsable
from tests.snapshots.examples import operations
from tests.snapshots.paper import RUNS, Original, Paper, rehearse, statements
from tests.support.engines import DuckDBEngine
from tests.support.projects import RunFailed

REDSHIFT = warehouse_for("redshift")
TABLE = planned(REDSHIFT, REDSHIFT.relation("groundwork", "raw", "events"), Aliases())
BATCHES = [Events([b'{"a":"it\'s %s\\n"}', b""], [b"", b"{}"], [7, 8]), Events([b"1"], [b""], [9])]
_PARSED = set()


def check(all_sql):
    shapes = set(map(shape, all_sql))
    assert not {fault for sql in shapes for fault in faults(sql)}
    new = {part for sql in shapes for part in fragments(sql)} - _PARSED
    _PARSED.update(new)
    assert not {sql: parts for sql in new if (parts := unparsable(sql))}


def written(engine, set_up):
    original = Original(engine)
    rehearse(original, run := set_up(original), RUNS)
    loads = rehearse(Paper(original, "redshift"), run, RUNS).loads
    assert {name for name, _ in loads} == original.models.keys()
    return [sql for load in loads.values() for _, sql in statements(REDSHIFT, load, lambda name: "1")]


@pytest.mark.parametrize(
    "set_up",
    [
        projects.vault_cases,
        projects.vault_extras,
        partial(projects.cdc_types, without=["nums"]),
        projects.cdc_shapes,
        projects.iterable,
    ],
    ids=["vault", "vault extras", "cdc types", "cdc shapes", "iterable"],
)
def test_each_statement_of_each_load_parses(tmp_path, set_up):
    check(written(DuckDBEngine(tmp_path), set_up))


def test_an_array_that_cannot_be_decoded_is_refused(tmp_path):
    with pytest.raises(RunFailed, match="Declare the field as 'json'"):
        written(DuckDBEngine(tmp_path), projects.cdc_types)


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT LOWER(CASE WHEN a THEN (SELECT b FROM t ORDER BY b WHERE c) END)",
        "SELECT SUM(a) OVER (ORDER BY b) FROM t",
        "SELECT STRING_AGG(a) FROM t",
        "DELETE FROM t AS a",
        "SELECT LISTAGG(a, ',') WITHIN GROUP (ORDER BY a), COUNT(DISTINCT b) FROM t",
        "SELECT * FROM (SELECT 'a' AS b) AS t",
        "SELECT 1 FROM t WHERE EXISTS(SELECT 1 FROM u WHERE EXISTS(SELECT 1 FROM v WHERE v.a = t.a))",
    ],
)
def test_the_checks_can_fail(sql):
    with pytest.raises(AssertionError):
        check([sql])


def test_a_delete_loses_its_alias_but_a_subquery_keeps_its_own():
    inner = "SELECT 1 FROM (SELECT t.a FROM u AS t) AS r WHERE r.a = "
    delete = fill(template(f"DELETE FROM :table AS t WHERE EXISTS ({inner}t.a)"), table=TABLE.relation.node)
    assert REDSHIFT.inline(delete) == f'DELETE FROM {TABLE.relation.sql} WHERE EXISTS({inner}"events".a)'


class Recorder:
    """A session, a connection and a cursor that only listen. The counter stands at 40."""

    def __init__(self):
        self.handle, self.sent, self.values = self, [], []
        self.transaction = self.cursor = lambda: nullcontext(self)

    def execute(self, sql, values=()):
        self.sent.append(sql.replace("%s", "'x'"))
        self.values += values

    def query(self, sql):
        self.sent.append(sql)
        return [(40,)] if "MAX(" in sql else [(0, 0)] if "COUNT(" in sql else []

    def catalog_columns(self, relation):
        return (
            [("n", "bigint"), ("j", "super"), ("b", "binary varying(9)")] if relation.name == "events" else []
        )


def landed(session, batches=BATCHES):
    with REDSHIFT.landing_transaction(session, TABLE.relation):
        REDSHIFT.append_events(session, TABLE, batches, datetime(2024, 1, 2))
    check(session.sent)
    assert session.sent[1].startswith("LOCK") and "last_id = 43" in session.sent[-1]
    return session


def test_records_are_inserted_as_parameters_with_ids_in_order(monkeypatch):
    monkeypatch.delenv(S3_VARIABLE, raising=False)
    monkeypatch.setitem(sys.modules, "redshift_connector", SimpleNamespace(Error=KeyError))
    session = landed(Recorder())
    assert session.values == ['{"a":"it\'s %s\\n"}', None, None, "{}", "1", None]
    assert re.findall(r"\((\d+), '2024", " ".join(session.sent)) == ["41", "42", "43"]
    with pytest.raises(RefusedEventError, match="65,535 bytes") as refused:
        landed(Recorder(), [Events([b"1", b"1" * 65_536], [b"", b""], [4, 5])])
    assert refused.value.place == 5


def test_or_copied_from_files_that_are_then_removed(monkeypatch):
    put, removed = {}, []
    s3 = SimpleNamespace(
        put_object=lambda **to: put.update({to["Key"]: to["Body"]}),
        delete_object=lambda **to: removed.append(to["Key"]),
    )
    monkeypatch.setenv(S3_VARIABLE, "s3://bucket/in/")
    monkeypatch.setitem(sys.modules, "boto3", SimpleNamespace(client=lambda name: s3))
    monkeypatch.setitem(
        sys.modules, "botocore.exceptions", SimpleNamespace(BotoCoreError=KeyError, ClientError=KeyError)
    )
    session = landed(Recorder())
    ((key, body),) = put.items()
    assert gzip.decompress(body).splitlines()[1:] == [
        b"42\x012024-01-02 00:00:00\x01\x01{}",
        b"43\x012024-01-02 00:00:00\x011\x01",
    ]
    assert removed == [key] and f"'s3://bucket/{key.removesuffix('0.gz')}'" in session.sent[-2]


def test_the_statements_of_the_commands_parse():
    session, table = Recorder(), Stored(TABLE.relation, "TABLE")
    copy = Copy(table, *[REDSHIFT.relation("groundwork", "ann_raw", "events")] * 2)
    copier = REDSHIFT.copier(REDSHIFT, session, None)
    copier.prepare(session, copy, copier.state(session, table, None))
    copier.publish([copy], [table], [])
    REDSHIFT.catalog(session, [TABLE.relation])
    REDSHIFT.find_tables(session, "groundwork", "t")
    REDSHIFT.drop_relations(session, [table, Stored(copy.target, "VIEW")])
    REDSHIFT.columns(session, REDSHIFT.subquery("q", verbatim("SELECT 1 AS n")))
    wider = REDSHIFT.widen_column(TABLE.relation, Column("n", "BIGINT", Kind.INTEGER))
    others = [sql for _, some in operations(REDSHIFT) for sql in some]
    check([*session.sent, *wider, *others, *REDSHIFT.share(TABLE.relation), *REDSHIFT.session_reset(session)])
