"""The engine of `pytest --engine profile`: any warehouse, reached through a target of a dbt profile."""

import json
import os
import re
import sys
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from datetime import datetime
from decimal import Decimal
from functools import cache

import pytest
from sqlglot import exp

from dbt_groundwork.environments import cleanup
from dbt_groundwork.errors import WarehouseError
from dbt_groundwork.sql import Columns, Kind, Relation, literal, quoted
from dbt_groundwork.warehouses import warehouse_for
from tests.support.direct import DirectModel, DirectProject
from tests.support.engines import Engine
from tests.support.profile_target import Target, read_output
from tests.support.profile_unfit import leave_out
from tests.support.projects import RunFailed

_TOKENS = re.compile(
    r"""--[^\n]*|`[^`]*`|'(?:[^'\\]|\\.|'')*'|"(?:[^"]|"")*"|%s|;|SET TimeZone =|DOUBLE PRECISION|\w+\(?""",
    re.S,
)
_TYPES = {
    **{name: name for name in ("TEXT", "VARCHAR", "TIMESTAMP", "TIMESTAMPTZ", "JSON", "JSONB", "UUID")},
    "BYTEA": "VARBINARY",
    "NUMERIC": "TEXT",  # with no precision, it keeps the digits as they were written
    "DOUBLE PRECISION": "DOUBLE",
}
_SET_ZONE = {
    "snowflake": "ALTER SESSION SET TIMEZONE =",
    "spark": "SET TIME ZONE",
    "databricks": "SET TIME ZONE",
    "bigquery": "SET @@time_zone =",
}
_BARE = re.compile("[a-z0-9_ ]+")
_VARIANTS = (5, 10)  # the Snowflake connector's codes for VARIANT and ARRAY
_INSERTED_BYTES = 400_000


def _asked_by_a_test():
    frame = sys._getframe()
    while frame.f_globals["__name__"] in (__name__, Engine.__module__):
        frame = frame.f_back
    return frame.f_globals["__name__"].startswith("tests.")


def _is_a_test(frame):
    return re.match(r"tests\.(?!support)", frame.f_globals["__name__"])


@cache
def _for_tests(warehouse):
    """Tests spell bare names in lower case. They are folded on the way in, and unfolded on the way out."""

    class ForTests(type(warehouse)):
        def relation(self, *parts):
            if _is_a_test(sys._getframe(1)):
                parts = [part and (self.fold(part) if _BARE.fullmatch(part) else part) for part in parts]
            return super().relation(*parts)

        def columns(self, session, relation):
            found = super().columns(session, relation)
            if not _is_a_test(sys._getframe(1)):
                return found
            lower = [replace(one, name=one.name.lower()) if one.name.isupper() else one for one in found]
            return Columns(found.owner, lower)

    return warehouse if warehouse.fold("a") == "a" else ForTests()


class ProfileEngine(Engine):
    """The product's SQL is sent as it is. A test's own, written for PostgreSQL, is respelt."""

    driver_error = Exception
    parameter = "%s"
    respells = True

    def __init__(self, target):
        self.server, self.type = target, target.type
        self.schema = self.warehouse.fold(self.schema)
        database = target.credentials.database
        self.database = database.upper() if self.type == "snowflake" else database

    @property
    def warehouse(self):
        return _for_tests(super().warehouse)

    def connect(self):
        self.warehouse.prepare(handle := self.server.connect())
        return handle

    def profile(self):
        return dict(self.server.output)

    def execute(self, sql, parameters=None):
        if self.type == "postgres" or not self.respells or not _asked_by_a_test():
            return super().execute(sql, parameters)
        return [self.run(statement) for statement in self._respelt(sql, parameters)][-1]

    def run(self, sql):
        """The warehouse's own SQL."""
        return super().execute(sql)

    def query(self, sql, parameters=None):
        cursor = self.execute(sql, parameters)
        unwraps = self.type == "snowflake" and _asked_by_a_test()
        variants = [unwraps and column.type_code in _VARIANTS for column in cursor.description]
        return [tuple(map(_as_elsewhere, row, variants, strict=True)) for row in cursor.fetchall()]

    def _send(self, sql, parameters):
        self.server.note(sql)
        connection = self.handle
        if self.type == "bigquery":
            from google.cloud.bigquery import dbapi

            connection = dbapi.Connection(connection)
        cursor = connection.cursor()
        cursor.execute(sql, *([parameters] if parameters else []))
        return cursor

    def _respelt(self, sql, parameters):
        warehouse, values = self.warehouse, iter(parameters or ())

        def respelt(match):
            token = match[0]
            if token == "%s" and parameters:
                return warehouse.inline(literal(next(values)))
            if token[0] == '"':  # in lower case, it is PostgreSQL's spelling of a bare name
                name = token[1:-1].replace('""', '"')
                is_bare = _BARE.fullmatch(name) if sql[match.start() - 1] == "." else name.islower()
                return warehouse.inline(quoted(warehouse.fold(name) if is_bare else name))
            if token[0] == "'":  # a pattern's backslash, which here would be the string's
                return re.sub(r"(?<!\\)\\([.1-9])", r"\\\\\1", token) if self.type != "redshift" else token
            if token == "SET TimeZone =":
                return _SET_ZONE.get(self.type, token)
            if token.upper() in _TYPES and (token.isupper() or token not in ("text", "json", "timestamp")):
                return warehouse.type_name(_TYPES[token.upper()])
            return "\0" if token == ";" else token

        sql = sql.replace("RESET TimeZone", "SET TimeZone = 'UTC'")
        statements = _TOKENS.sub(respelt, sql).split("\0")
        return [one for one in statements if re.sub("--.*", "", one).strip()]

    def insert(self, table, rows):
        if self.type == "postgres":
            return super().insert(table, rows)
        warehouse, (table,) = self.warehouse, self._respelt(table, None)
        relation = warehouse.parse_relation(table)
        columns = list(
            warehouse.columns(self, warehouse.relation(self.database, relation.schema, relation.name))
        )
        cells = [self._from_text(exp.column(f"c{place}"), column) for place, column in enumerate(columns)]
        batches, size = [], _INSERTED_BYTES
        for row in rows:
            if size >= _INSERTED_BYTES:
                batches.append([])
                size = 0
            batches[-1].append(tuple(map(_as_text, row, columns, strict=True)))
            size += len(repr(row))
        for batch in batches:
            values = exp.values(batch, "given", [f"c{place}" for place in range(len(columns))])
            self.run(f"INSERT INTO {table} {warehouse.inline(exp.select(*cells).from_(values))}")
        return None

    def _from_text(self, cell, column):
        warehouse = self.warehouse
        text = warehouse.cast(cell, type_ := warehouse.type_name("TEXT"))
        if column.kind is Kind.BINARY:
            return warehouse.from_hex(text)
        return warehouse.cast(
            warehouse.as_json(text, type_) if column.kind is Kind.JSON else text, column.type
        )

    def transaction(self):
        warehouse = self.warehouse
        return (
            super().transaction()
            if warehouse.has_transactions or warehouse.has_row_transactions
            else nullcontext()
        )

    def relation_type(self, schema, name):
        beside = self.warehouse.relation(self.database, schema, name)
        held = self.warehouse.catalog(self, [beside])
        kinds = [one.kind for one in held if one.relation.name in (name, self.warehouse.fold(name))]
        return kinds[0].lower() if kinds else None

    def catalog_columns(self, relation):
        """BigQuery's and Redshift's classes would ask dbt. A table with no schema is a temporary one."""
        if relation.schema and not self.relation_type(relation.schema, relation.name):
            return []
        return list(self.warehouse._query_columns(self, f"SELECT * FROM {relation.sql}"))

    def schemas(self):
        if self.type in ("spark", "databricks"):
            return [row[0] for row in self.run("SHOW SCHEMAS").fetchall()]
        if self.type == "bigquery":
            return [dataset.dataset_id for dataset in self.handle.list_datasets(self.database)]
        if self.type == "snowflake":
            return [row[1] for row in self.run(f'SHOW SCHEMAS IN DATABASE "{self.database}"').fetchall()]
        return [name for (name,) in self.run("SELECT nspname FROM pg_namespace").fetchall()]

    def used_schemas(self):
        """Those of the schemas that a new database has which hold tables."""
        usual = [
            self.warehouse.relation(self.database, name, "")
            for name in self.schemas()
            if name.lower() == "public"
        ]
        return {one.relation.schema for one in self.warehouse.catalog(self, usual)}

    def clear(self):
        for schema in self.server.made(self.schemas()):
            name = self.warehouse.schema_sql(Relation(self.database, schema, "", ""))
            self.run(f"DROP SCHEMA {name} CASCADE")


def _as_elsewhere(cell, is_variant):
    """On other warehouses, a field with no type is text, and an array is a list."""
    if is_variant and cell and cell[0] in '"[':
        return json.loads(cell.replace("undefined", "null") if cell[0] == "[" else cell, parse_float=Decimal)
    return bytes(cell) if isinstance(cell, bytearray) else cell


def _as_text(cell, column):
    if isinstance(cell, bytes):
        return cell.hex()
    if isinstance(cell, datetime) and column.kind is Kind.DATE:
        cell = cell.date()
    return None if cell is None else str(cell)


def _replace(project, model, sql, stored, kind):
    """As dbt does where a table can be replaced in one statement."""
    engine, this = project.engine, model.this
    if stored and stored != kind:
        engine.run(f"DROP {stored} {this.sql}")
    view = [f"CREATE OR REPLACE VIEW {this.sql} AS\n{sql}"]
    for statement in view if kind == "view" else model.warehouse.replace_table(this, sql):
        engine.run(statement)


def _add(project, model, sql):
    engine, warehouse, this = project.engine, model.warehouse, model.this
    new = warehouse.work_table(model.companion("dbt_tmp"), "dbt_tmp")
    for statement in warehouse.create_work(new, sql):
        engine.run(statement)
    stored, columns = (warehouse.columns(engine, table) for table in (this, new))
    statements = [warehouse.add_column(this, column) for column in columns if column.name not in stored]
    if keys := " AND ".join(f"n.{key} = t.{key}" for key in model.load.replace_on):
        statements.append(
            f"DELETE FROM {this.sql} AS t WHERE EXISTS (SELECT 1 FROM {new.sql} AS n WHERE {keys})"
        )
    names = ", ".join(warehouse.inline(column.id) for column in columns)
    statements.append(f"INSERT INTO {this.sql} ({names}) SELECT {names} FROM {new.sql}")
    for statement in (*statements, *warehouse.drop_work([new])):
        engine.run(statement)


def _glued_without_nulls(warehouse, parts, separator):
    texts = [warehouse.native("COALESCE({}, '')", warehouse.as_text(part, Kind.OTHER)) for part in parts]
    return warehouse.joined(texts, separator)


def _with_profiles_database(model, *arguments, start=DirectModel.__init__):
    """dbt's `target` spells it as the profile does."""
    start(model, *arguments)
    model.target["database"] = model.session.server.credentials.database


def _in_both_cases(error):
    """A message spells names as they are stored, and tests look for them in lower case."""
    (text,) = error.args
    return text + "\n" + re.sub(r"\b(?!NULL\b)[A-Z_][A-Z_0-9]+\b", lambda name: name[0].lower(), text)


@contextmanager
def engine_on(target, request):
    """For one test. What it made is dropped afterwards."""
    send, monkeypatch = target.manager.execute, request.getfixturevalue("monkeypatch")
    if re.search("vault/(test_cases|test_through_dbt)", request.node.nodeid):
        # The expected rows are from PostgreSQL, where a stage adds a time zone and skips a list's NULL parts.
        warehouse = type(warehouse_for(target.type))
        monkeypatch.setattr(warehouse, "ghosts_add_time_zone", True)
        if target.type != "postgres":
            monkeypatch.setattr(warehouse, "glued", _glued_without_nulls)

    def noting(connections, sql, *args, **kwargs):
        target.note(sql)
        return send(connections, sql, *args, **kwargs)

    monkeypatch.setattr(target.manager, "execute", noting)
    if target.type not in ("postgres", "redshift"):
        monkeypatch.setattr(DirectProject, "_replace", _replace)
        monkeypatch.setattr(DirectProject, "_add", _add)
    if target.type == "snowflake":
        monkeypatch.setattr(DirectModel, "__init__", _with_profiles_database)
        monkeypatch.setattr(
            cleanup, "drop", lambda record, drop=cleanup.drop: list(map(str.lower, drop(record)))
        )
        monkeypatch.setattr(RunFailed, "__str__", _in_both_cases)
    engine = ProfileEngine(target)
    # This test's names are exact.
    engine.respells = "test_awkward_names_and_values_stay_text" not in request.node.name
    try:
        yield engine
    finally:
        engine.release()  # and with it any open transaction
        engine.clear()
        engine.release()


def pytest_configure(config):
    if config.getoption("--engine") != "profile":
        return
    if getattr(config.option, "numprocesses", None):
        raise pytest.UsageError("The tests share the profile's database, so they cannot run in parallel.")
    given = {key: os.environ.get(f"GROUNDWORK_TEST_{key}") for key in ("PROFILES_DIR", "PROFILE", "TARGET")}
    folder = given["PROFILES_DIR"] or os.environ.get("DBT_PROFILES_DIR") or "~/.dbt"
    output = read_output(folder, given["PROFILE"], given["TARGET"])
    for name in [name for name in os.environ if re.fullmatch("DBT_(ENGINE_)?(PRO|TARGET).*", name)]:
        del os.environ[name]  # the tests' own projects must not be sent elsewhere
    config.profile_target = Target(output)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    leave_out(config, items, config.profile_target.type)


@pytest.fixture(scope="session")
def profile_target(pytestconfig):
    target = pytestconfig.profile_target
    engine = ProfileEngine(target)
    try:
        target.check_empty(engine)
    except WarehouseError as error:
        pytest.exit(f"Cannot use the target: {error}", returncode=pytest.ExitCode.USAGE_ERROR)
    engine.release()
    return target


@pytest.fixture
def profile_engine(profile_target, request):
    with engine_on(profile_target, request) as engine:
        yield engine
