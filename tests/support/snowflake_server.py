"""fakesnow on the socket that it is handed, brought nearer to Snowflake. It runs in its own environment.

Every workaround for the stand-in is here or in the two modules that it imports.
"""

import os
import re
import socket
import sys
import threading
import time
import warnings

import duckdb
import fakesnow.arrow
import fakesnow.macros
import fakesnow.rowtype
import fakesnow.server
import fakesnow.transforms
import pyarrow
import uvicorn
from fakesnow import cursor as cursors
from fakesnow.dialect import parse_one
from snowflake.connector.errors import ProgrammingError
from sqlglot import exp

from tests.support import snowflake_functions as functions
from tests.support.snowflake_rules import MAX_STATEMENT_BYTES, Rules, refuse

Cursor = cursors.FakeSnowflakeCursor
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
    (
        r"\Ashow (user procedures|file formats|pipes|streams|tasks|dynamic tables)\b.*",
        _NO_ROWS,
    ),
    (r"\A((?:PUT '[^']*'|COPY INTO .* FROM)) '@.*%GW_LANDING'", r"\1 @GROUNDWORK.MAIN.QUOTED"),
    (r'"INFORMATION_SCHEMA"\."SCHEMATA"', "information_schema.schemata"),
]
_TYPES = {"VARIANT": "JSON", "ARRAY": "JSON", "INT": "BIGINT", "SMALLINT": "BIGINT", "FLOAT": "DOUBLE"}
_ACCOUNT = threading.Lock()
rules, last_altered, row_locks = Rules(), {}, {}


def _catalog(database):
    """information_schema.tables, with views and the time of each table's last change."""
    versions = "".join(
        f"WHEN '{name}' THEN {time} " for name, time in last_altered.items() if "'" not in name
    )
    return f"""(
        SELECT schema_name AS table_schema, table_name, 'BASE TABLE' AS table_type, 'NO' AS is_dynamic,
            'NO' AS is_iceberg, 'NO' AS is_hybrid, 0 AS bytes, 0 AS row_count, TO_TIMESTAMP_TZ(
                CASE upper(schema_name || '.' || table_name) WHEN '' THEN 0 {versions}ELSE 0 END, 6
            ) AS last_altered
        FROM duckdb_tables() WHERE database_name = '{database}' AND schema_name NOT ILIKE '_fs%'
        UNION ALL SELECT schema_name, view_name, 'VIEW', 'NO', 'NO', 'NO', NULL, NULL, NULL
        FROM duckdb_views() WHERE database_name = '{database}' AND schema_name NOT ILIKE '_fs%'
            AND NOT internal
    )"""


def _end_transaction(connection, how):
    if getattr(connection, "is_open", False):
        connection.is_open = False
        try:
            connection._duck_conn.execute(how)
        finally:
            for lock in vars(connection).pop("locks", ()):
                lock.release()


def _transact(connection, sql):
    """Snowflake's transactions: DDL commits, BEGIN does not nest, and an UPDATE makes the next one wait."""
    word = sql.split(None, 1)[0].rstrip(";").upper()
    if word in ("COMMIT", "ROLLBACK") or _DDL.match(sql):
        _end_transaction(connection, "ROLLBACK" if word == "ROLLBACK" else "COMMIT")
    elif word == "BEGIN" and not getattr(connection, "is_open", False):
        connection._duck_conn.begin()  # DuckDB takes its snapshot at the first read
        connection.is_open = True
    elif word == "UPDATE" and getattr(connection, "is_open", False):
        lock, held = (
            row_locks.setdefault(sql.split()[1], threading.Lock()),
            vars(connection).setdefault("locks", []),
        )
        if lock not in held:
            lock.acquire()
            held.append(lock)
    return _NOTHING if word in ("BEGIN", "COMMIT", "ROLLBACK") else sql


def _clone(duck, target, source):
    """fakesnow would lose the columns' defaults. Returns what is left to do."""
    *_, schema, name = (part.name for part in exp.to_table(source, dialect="snowflake").parts)
    found = "SELECT sql FROM duckdb_tables() WHERE schema_name = ? AND table_name = ?"
    for (definition,) in duck.execute(found, [schema, name]).fetchall():
        columns = re.match(r'(?s)(?:"[^"]*"|[^("])+(.*)', definition)[1]
        with _ACCOUNT:
            duck.execute(f"CREATE OR REPLACE TABLE {target} {columns}")
    return f"INSERT INTO {target} SELECT * FROM {source}"


def execute(self, command, *args, original=Cursor.execute, **kwargs):
    connection, sql = self._conn, _COMMENTS.sub("", command)
    if len(command.encode()) > MAX_STATEMENT_BYTES:
        refuse("The statement is over 1 MB long.")
    if block := re.fullmatch(r"(?s)EXECUTE IMMEDIATE ('.*')\s*(/\*.*\*/)?\s*", sql):
        for statement in re.fullmatch(r"(?is)\s*begin(.*);\s*end;?\s*", parse_one(block[1]).name)[1].split(
            ";"
        ):
            execute(self, statement, *args, **kwargs)
        return self
    if zone := re.match(r"(?i)alter session set timezone = ('.*?')", sql):
        self._duck_conn.execute(f"SET TimeZone = {zone[1]}")
        sql = _NOTHING
    sql = _transact(connection, sql)
    if _COUNTS_UP in sql:  # fakesnow's own sequence is named after the column, without quotes
        self._duck_conn.execute(f"CREATE SEQUENCE {(ids := f'GROUNDWORK.main.ids_{time.time_ns()}')}")
        sql = sql.replace(_COUNTS_UP, f"DEFAULT nextval('{ids}')")
    for pattern, replacement in _REWRITES:
        sql = re.sub(pattern, replacement, sql, count=1, flags=re.I | re.S)
    sql = sql.replace("GW_LANDING", f"GW_LANDING_{id(connection)}")  # temporary tables are a session's own
    sql = re.sub(r'"(\w+)"\.information_schema\.tables', lambda found: _catalog(found[1]), sql)
    if written := _WRITES.match(sql):
        last_altered[".".join(written[1].replace('"', "").upper().split(".")[-2:])] = time.time_ns() // 1000
    if cloned := re.match(r"(?s)CREATE OR REPLACE TABLE (.*) CLONE (.*?)\s*(?:/\*.*)?\Z", sql):
        sql = _clone(self._duck_conn, *cloned.groups())
    try:
        with _ACCOUNT if _DDL.match(sql) else threading.Lock():  # DuckDB's DDL conflicts; Snowflake's waits
            return original(self, functions.hidden(sql), *args, **kwargs)
    except duckdb.Error as error:  # else only the server's log has the reason
        raise ProgrammingError(msg=str(error), errno=100000, sqlstate="22000") from None
    except ProgrammingError as error:
        if error.errno in (2003, 2043) and re.search("(Table|Schema) with name.* does not exist", error.msg):
            refuse(f"Object does not exist or not authorized. {error.msg}", 2003)
        if error.errno == 2043 or "Function with name" in error.msg:  # not what Snowflake means by them
            refuse(error.msg, 904)
        raise


def parse(sql):
    tree = parse_one(sql)
    if isinstance(tree, exp.Drop) and tree.kind == "SCHEMA":
        rules.spellings.clear()
    elif not isinstance(tree, exp.Put | exp.Copy | exp.Show | exp.Command):
        rules.check(tree)
    return tree


def _is_plain(tree):
    """A query, or a statement around one, that reads no catalog."""
    holds_query = isinstance(tree, exp.Query | exp.Insert | exp.Update | exp.Delete) or (
        isinstance(tree, exp.Create | exp.Describe) and tree.find(exp.Query)
    )
    return holds_query and not any("information_schema" in one.db.lower() for one in tree.find_all(exp.Table))


def transform(self, tree, params, original=Cursor._transform):
    """fakesnow walks each tree ninety times. For queries, one walk with the few steps that matter will do."""
    if not (plain := _is_plain(tree)):
        tree = original(self, tree, params)
    for node in list(tree.walk(bfs=False))[::-1]:
        if isinstance(node, exp.Identifier) and plain and not node.quoted:
            node.set("this", node.name.upper())
        elif isinstance(node, exp.DataType) and node.this.name in _TYPES:
            node.replace(exp.DataType.build(_TYPES[node.this.name]))
        elif isinstance(node, exp.Cast) and node.to.is_type(*exp.DataType.TEXT_TYPES):
            node.replace(functions.as_text(node.this))
        elif (
            isinstance(node, exp.Coalesce)
            and isinstance(node.this, exp.Paren)
            and node.expressions[0].is_string
        ):
            node.set("this", functions.as_text(node.this))  # beside text, a VARIANT becomes text
        elif isinstance(node, exp.TryCast) and node.to.is_type("DECIMAL"):
            node.set("this", exp.Anonymous(this="SF_WITHOUT_EXPONENT", expressions=[node.this]))
        elif isinstance(node, exp.Anonymous) and node.name.startswith("SF_"):
            functions.reveal(node)
        elif isinstance(node, exp.Lateral | exp.TableFromRows):
            node.replace(fakesnow.transforms.flatten(node))
    return tree


def run(self, tree, params=None, original=Cursor._execute):
    """fakesnow's own bookkeeping for these is slow, and breaks on a quote in a name."""
    if not isinstance(tree, exp.Create | exp.Drop) or tree.kind not in ("TABLE", "VIEW", "SCHEMA"):
        return original(self, tree, params)
    try:
        self._duck_conn.execute(tree.sql("duckdb", copy=False))
    except duckdb.CatalogException as error:
        refuse(str(error), 2003)
    return original(self, fakesnow.transforms.SUCCESS_NOP)


def describe_only(self, command):
    """Apart from the session, since an error would end DuckDB's transaction."""
    with self._duck_conn.cursor() as apart:
        apart.execute(f"USE {self._conn.database}")
        return Cursor(self._conn, apart).execute(f"DESCRIBE {command}").fetchall()


def describe_last(self):
    """fakesnow would parse and plan the statement again."""
    return [(name, str(type_), *[None] * 4) for name, type_, *_ in self._duck_conn.description]


def timestamps(column, original=fakesnow.arrow.timestamp_to_sf_struct):
    """fakesnow would send NULL as the start of 1970."""
    column = column.combine_chunks()
    parts = original(column.fill_null(0))
    return pyarrow.StructArray.from_arrays(parts.flatten(), fields=list(parts.type), mask=column.is_null())


class _Sessions(dict):
    def __delitem__(self, token):
        _end_transaction(self.pop(token), "ROLLBACK")


def main():
    warnings.simplefilter("ignore")
    creation = fakesnow.macros.creation_sql
    fakesnow.macros.creation_sql = lambda name: creation(name) + functions.CREATION.replace("{catalog}", name)
    fakesnow.rowtype.duckdb_to_sf_type |= {"SMALLINT": "fixed", "TINYINT": "fixed", "FLOAT": "real"}
    fakesnow.server.sessions = _Sessions()
    respond = fakesnow.server.JSONResponse  # the connector would retry an HTTP 500 for ever
    fakesnow.server.JSONResponse = lambda body, status_code=200: respond({**body, "data": body["data"] or {}})
    # All that it wants of this first parse is the kind of statement.
    fakesnow.server.parse_one = lambda sql: (
        exp.Select() if re.match(r"(?i)select|with|\(", _COMMENTS.sub("", sql)) else exp.Command()
    )
    cursors.parse_one, fakesnow.arrow.timestamp_to_sf_struct = parse, timestamps
    Cursor.execute, Cursor._transform, Cursor._execute = execute, transform, run
    Cursor._describe_only, Cursor._describe_last_sql = describe_only, describe_last
    Cursor._inline_variables = lambda self, sql: sql  # it would take "$x" in a string for one
    account = fakesnow.server.shared_fs
    account.duck_conn.execute("SET GLOBAL autoinstall_known_extensions = false; SET GLOBAL threads = 1")
    # Snowflake makes no schema for a session that names one.
    connect = account.connect
    account.connect = lambda database, schema, **options: connect(database, "MAIN", **options)
    account.connect("GROUNDWORK", None).cursor().execute("CREATE STAGE quoted")
    threading.Thread(target=lambda: (sys.stdin.read(), os._exit(0)), daemon=True).start()
    server = uvicorn.Server(uvicorn.Config(fakesnow.server.app, log_level="error", timeout_keep_alive=600))
    fakesnow.server.logger.setLevel("ERROR")
    listener = socket.socket(fileno=int(sys.argv[1]))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    server.run([listener])


if __name__ == "__main__":
    main()
