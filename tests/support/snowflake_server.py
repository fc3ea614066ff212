"""fakesnow on the socket that it is handed, brought nearer to Snowflake. It runs in its own environment.

Every workaround for the stand-in is here or in the two modules that it imports.
"""

import gc
import logging
import os
import re
import socket
import sys
import threading
import time
from contextlib import nullcontext
from uuid import uuid4

import uvicorn
from fakesnow import engine
from fakesnow.backend import describe_rows_to_columns, encode_ident, sql_decode, translate_errors
from fakesnow.dialect import parse_one, statement_type_of
from fakesnow.types import DescribeResult, QueryResult, StatementType
from fakesnow.wire.connector_api import ConnectorApi
from snowflake.connector.errors import ProgrammingError
from sqlglot import exp
from starlette.applications import Starlette

from tests.support import snowflake_functions as functions
from tests.support.snowflake_rules import MAX_STATEMENT_BYTES, check, refuse

_COMMENTS = re.compile(r"\A(\s|/\*.*?\*/|--[^\n]*)*", re.S)
_DDL = re.compile(r"(?i)create|drop|alter(?! session)|grant|comment")
_WRITES = re.compile(
    r"(?i)(?:insert(?: overwrite)? into|update|delete from|alter table"
    r"|create.*? table(?: if not exists)?)\s+([^\s(]+)"
)
_NOTHING = "SELECT 'Statement executed successfully.' AS status"
_COUNTS_UP = "AUTOINCREMENT START 1 INCREMENT 1 ORDER"
_NO_ROWS = "SELECT 1 WHERE FALSE"
_REWRITES = [
    (r"\A(create (?:or replace )?)\s*(?:temporary|transient)\s+(table|view)", r"\1\2"),
    (r"\A(drop schema .*) restrict\b", r"\1"),  # as on Snowflake, it goes with all that it holds
    (r" AT \(TIMESTAMP => .*", ""),
    (r"\A(grant|use role|use warehouse)\b.*", _NOTHING),
    (r"\Ashow (user procedures|file formats|pipes|streams|tasks|dynamic tables)\b.*", _NO_ROWS),
    (r"\A((?:PUT '[^']*'|COPY INTO .* FROM)) '@.*%GW_LANDING'", r"\1 @GROUNDWORK.PUBLIC.QUOTED"),
]
_ACCOUNT = threading.Lock()
last_altered, row_locks = {}, {}


def _catalog(database):
    """information_schema.tables, with views and the time of each table's last change."""
    versions = "".join(
        f"WHEN '{name}' THEN {time} " for name, time in last_altered.items() if "'" not in name
    )
    schema, table, view = map(sql_decode, ("schema_name", "table_name", "view_name"))
    return f"""(
        SELECT {schema} AS table_schema, {table} AS table_name, 'BASE TABLE' AS table_type,
            'NO' AS is_dynamic, 'NO' AS is_iceberg, 'NO' AS is_hybrid, 0 AS bytes, 0 AS row_count,
            TO_TIMESTAMP_TZ(
                CASE upper({schema} || '.' || {table}) WHEN '' THEN 0 {versions}ELSE 0 END, 6
            ) AS last_altered
        FROM duckdb_tables() WHERE database_name = '{database}' AND schema_name NOT ILIKE '_fs%'
        UNION ALL SELECT {schema}, {view}, 'VIEW', 'NO', 'NO', 'NO', NULL, NULL, NULL
        FROM duckdb_views() WHERE database_name = '{database}' AND schema_name NOT ILIKE '_fs%'
            AND NOT internal
    )"""


def _is_plain(tree):
    """A DROP, a query, or a statement around one, that reads no catalog of fakesnow's."""
    if isinstance(tree, exp.Drop):
        return tree.kind in ("TABLE", "VIEW")
    holds_query = isinstance(tree, exp.Query | exp.Insert | exp.Update | exp.Delete) or (
        isinstance(tree, exp.Create) and tree.find(exp.Query)
    )
    return holds_query and not any("information_schema" in one.db.lower() for one in tree.find_all(exp.Table))


def _columns(description):
    return describe_rows_to_columns([(name, str(type_), *[None] * 4) for name, type_, *_ in description])


class Session(engine.Session):
    def __init__(self, *args, **kwargs):
        super().__init__(*args, **kwargs)
        self._locks = []

    def _run(self, tree):
        """fakesnow would plan it three times, and lacks many of its functions."""
        if isinstance(tree, exp.Create | exp.Drop):
            self._commit_if_active()
        with translate_errors():
            ran = self._duck.raw.execute(functions.for_duckdb(tree))
            columns, table = _columns(ran.description), ran.to_arrow_table()
        kind = statement_type_of(tree)
        if kind.is_dml:
            return QueryResult.dml_counts([("number of rows", table[0][0].as_py())], statement_type=kind)
        return QueryResult(str(uuid4()), kind, columns, table, table.num_rows)

    def describe(self, command):
        """Apart from the session, since an error would end DuckDB's transaction."""
        with self._duck.raw.cursor() as apart, translate_errors():
            apart.execute(f"USE {self.database}")
            sql = functions.for_duckdb(parse_one(functions.hidden(command)))
            columns = _columns(apart.execute(f"DESCRIBE {sql}").fetchall())
        return DescribeResult(str(uuid4()), StatementType.SELECT, columns, 0, False)

    def close(self):
        super().close()
        self._unlock()

    def _unlock(self):
        while self._locks:
            self._locks.pop().release()

    def execute(self, command, params=None):
        sql = _COMMENTS.sub("", command)
        if len(command.encode()) > MAX_STATEMENT_BYTES:
            refuse("The statement is over 1 MB long.")
        if block := re.fullmatch(r"(?s)EXECUTE IMMEDIATE ('.*')\s*(/\*.*\*/)?\s*", sql):
            body = re.fullmatch(r"(?is)\s*begin(.*);\s*end;?\s*", parse_one(block[1]).name)[1]
            return [self.execute(statement, params) for statement in body.split(";")][-1]
        try:
            sql = self._rewritten(self._in_turn(sql))
            tree = parse_one(functions.hidden(sql))
            if not isinstance(tree, exp.Put | exp.Copy | exp.Show | exp.Command):
                check(tree)
            with _ACCOUNT if _DDL.match(sql) else nullcontext():  # DuckDB's DDL conflicts; Snowflake's waits
                return self._run(tree) if _is_plain(tree) else super().execute(sql, params)
        except ProgrammingError as error:
            if error.errno in (2003, 2043) and re.search("(Table|Schema) with name.* not exist", error.msg):
                refuse(f"Object does not exist or not authorized. {error.msg}", 2003)
            if error.errno == 904:
                refuse(f"invalid identifier. {error.msg}", 904)
            if error.errno == 2043 or "Function with name" in error.msg:  # not what Snowflake means by them
                refuse(error.msg, 904)
            raise
        except Exception as error:  # else only the server's log has the reason, and the connector retries
            raise ProgrammingError(msg=str(error), errno=100000, sqlstate="22000") from None
        finally:
            if not self._in_transaction:
                self._unlock()

    def _in_turn(self, sql):
        """In Snowflake's transactions BEGIN does not nest, and an UPDATE makes the next one wait."""
        word = sql.split(None, 1)[0].rstrip(";").upper()
        if word == "UPDATE" and self._in_transaction:
            lock = row_locks.setdefault(sql.split()[1], threading.Lock())
            if lock not in self._locks:
                lock.acquire()
                self._locks.append(lock)
        return _NOTHING if word == "BEGIN" and self._in_transaction else sql

    def _rewritten(self, sql):
        if zone := re.match(r"(?i)alter session set timezone = ('.*?')", sql):
            self._duck.raw.execute(f"SET TimeZone = {zone[1]}")
            return _NOTHING
        if _COUNTS_UP in sql:  # fakesnow's own sequence is found only from its table's schema
            self._duck.raw.execute(f"CREATE SEQUENCE {(ids := f'GROUNDWORK.main.ids_{time.time_ns()}')}")
            sql = sql.replace(_COUNTS_UP, f"DEFAULT nextval('{ids}')")
        for pattern, replacement in _REWRITES:
            sql = re.sub(pattern, replacement, sql, count=1, flags=re.I | re.S)
        sql = sql.replace("GW_LANDING", f"GW_LANDING_{id(self)}")  # temporary tables are a session's own
        sql = re.sub(r'"(\w+)"\.information_schema\.tables', lambda found: _catalog(found[1]), sql)
        if written := _WRITES.match(sql):
            table = ".".join(written[1].replace('"', "").upper().split(".")[-2:])
            last_altered[table] = time.time_ns() // 1000
        cloned = re.match(r"(?s)CREATE OR REPLACE TABLE (.*) CLONE (.*?)\s*(?:/\*.*)?\Z", sql)
        return self._clone(*cloned.groups()) if cloned else sql

    def _clone(self, target, source):
        """fakesnow would lose the columns' defaults. Returns what is left to do."""
        *_, schema, name = (encode_ident(it.name) for it in exp.to_table(source, dialect="snowflake").parts)
        found = "SELECT sql FROM duckdb_tables() WHERE schema_name = ? AND table_name = ?"
        self._commit_if_active()
        for (definition,) in self._duck.raw.execute(found, [schema, name]).fetchall():
            columns = re.match(r'(?s)(?:"[^"]*"|[^("])+(.*)', definition)[1]
            with _ACCOUNT:
                self._duck.raw.execute(f"CREATE OR REPLACE TABLE {encode_ident(target)} {columns}")
        return f"INSERT INTO {target} SELECT * FROM {source}"


def main():
    engine.Session = Session
    account = engine.FakeSnow(create_schema_on_connect=False)  # Snowflake makes none for a session
    first = account.open_session("GROUNDWORK")
    first._duck.raw.execute("SET GLOBAL autoinstall_known_extensions = false; SET GLOBAL threads = 1")
    first._duck.raw.execute(functions.CREATION)
    first.execute("USE SCHEMA public")
    first.execute("CREATE STAGE quoted")
    threading.Thread(target=lambda: (sys.stdin.read(), os._exit(0)), daemon=True).start()
    app = Starlette(routes=ConnectorApi(account).routes)
    server = uvicorn.Server(uvicorn.Config(app, log_level="error", timeout_keep_alive=600))
    logging.disable(logging.WARNING)
    listener = socket.socket(fileno=int(sys.argv[1]))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    gc.freeze()
    gc.set_threshold(50_000, 5, 5)  # each statement's tree is thousands of objects
    server.run([listener])


if __name__ == "__main__":
    main()
