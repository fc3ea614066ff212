"""A stand-in for BigQuery. ZetaSQL analyses every statement, and its reference evaluator gives the rows."""

import gzip
import re
from contextlib import contextmanager
from datetime import UTC, datetime
from types import SimpleNamespace

import sqlglot
from google.api_core.exceptions import NotFound
from google.cloud.bigquery import SchemaField
from sqlglot import exp

from dbt_groundwork.errors import WarehouseError
from dbt_groundwork.loading import Mode
from dbt_groundwork.loading.load import Work
from dbt_groundwork.loading.runner import Runner
from dbt_groundwork.sql import literal
from dbt_groundwork.warehouses import warehouse_for
from tests.analysis import zeta
from tests.snapshots.paper import own_type, statements
from tests.support.direct import DirectModel, DirectProject

_PATH = r"(?:`[^`]+`\.){2}`[^`]+`"
_CREATE = re.compile(
    rf"CREATE (?:OR REPLACE )?TABLE (IF NOT EXISTS )?({_PATH})(?:[^\n]*? AS\s+(.*))?", re.DOTALL
)
_INSERT = re.compile(rf"INSERT INTO ({_PATH})\s*(?:\(([^()]*)\))?(.*)", re.DOTALL)
_DELETE = re.compile(rf"DELETE FROM ({_PATH})(?: AS (\w+))?\s+WHERE(.*)", re.DOTALL)
_MERGE = re.compile(
    rf"MERGE INTO ({_PATH}) AS t USING \((.*)\) AS s ON (.*)\nWHEN MATCHED THEN DELETE\n.*?INSERT \((.*?)\)",
    re.DOTALL,
)
_MAX_JOB_BYTES = 1024 * 1024


def _path(sql):
    return tuple(part.strip("`") for part in sql.split("`.`"))


def _cell(value):
    field = value.WhichOneof("value")
    if field == "array_value":
        return [_cell(item) for item in value.array_value.element]
    return field and getattr(value, field)


class BigQueryEngine:
    """Also a `Session`. With `keeps_rows` off, every table is empty and nothing is evaluated."""

    type, database, schema = "bigquery", "groundwork", "analytics"
    warehouse = warehouse_for("bigquery")

    def __init__(self, keeps_rows=True):
        self.keeps_rows, self.handle = keeps_rows, Client(self)
        self.columns, self.rows, self.jobs, self.datasets = {}, {}, [], set()
        self.changes, self._held = {}, None

    def execute(self, sql):
        self._held.execute(sql) if self._held else self.send(sql)

    @contextmanager
    def transaction(self):
        self._held = held = self.warehouse.held_writes(self.send)
        try:
            yield
        finally:
            self._held = None
        held.commit()

    def send(self, job):
        assert len(job.encode()) < _MAX_JOB_BYTES
        self.jobs.append(job)
        if len(parts := job.split("\n;\n")) > 1:
            zeta.parse(job)
        before = None
        for sql in parts:
            if sql.endswith(" TRANSACTION"):
                before = dict(self.rows) if sql.startswith("BEGIN") else None
                continue
            assert before is None or not sql.startswith(("CREATE", "DROP", "ALTER")), "DDL in a transaction"
            try:
                self._apply(sql.strip())
            except WarehouseError:
                self.rows = before or self.rows
                raise

    def query(self, sql):
        self.jobs.append(sql)
        return [tuple(map(_cell, row.cell)) for row in self._select(sql)[1]]

    def catalog_columns(self, relation):
        found = self.columns.get((relation.database, relation.schema, relation.name), ())
        return [(name, zeta.type_text(type_)) for name, type_ in found]

    def _tables(self, sql):
        return {path: columns for path, columns in self.columns.items() if path[2] in sql}

    def analyze(self, sql):
        try:
            return zeta.analyze(sql, self._tables(sql))
        except WarehouseError as error:
            line = re.search(r"\[at (\d+):(\d+)", str(error))
            near = sql.split("\n")[int(line[1]) - 1][max(0, int(line[2]) - 100) :][:300] if line else ""
            raise WarehouseError(f"{error}\n{near}\nin {sql[:300]}") from None

    def describe(self, sql):
        return [
            (one.name, one.column.type)
            for one in self.analyze(sql).resolved_query_stmt_node.output_column_list
        ]

    def _select(self, sql):
        if not self.keeps_rows:
            return self.describe(sql), []
        tables = self._tables(sql)
        # The evaluator takes rows only for tables that are in no dataset.
        flat = re.sub(
            _PATH, lambda found: f"`{'__'.join(_path(found[0]))}`", sql.replace("SESSION_USER()", "'ann'")
        )
        columns = {("__".join(path),): columns for path, columns in tables.items()}
        return zeta.evaluate(flat, columns, {"__".join(path): self.rows[path] for path in tables})

    def _store(self, path, columns, rows):
        self.columns[path], self.rows[path] = columns, rows
        self.changes[path] = len(self.jobs)

    def _apply(self, sql):
        resolved = self.analyze(sql)
        if found := _CREATE.match(sql):
            self._create(found, resolved.resolved_create_statement_node.resolved_create_table_stmt_base_node)
        elif found := re.fullmatch(rf"DROP TABLE (?:IF EXISTS )?({_PATH})", sql):
            self.columns.pop(_path(found[1]), None)
        elif found := re.fullmatch(r"(CREATE|DROP) SCHEMA .*`([^`]+)`( RESTRICT)?", sql):
            (self.datasets.add if found[1] == "CREATE" else self.datasets.discard)(found[2])
        elif found := re.fullmatch(rf"ALTER TABLE ({_PATH}) (.*)", sql):
            self._alter(found[1], found[2])
        elif self.keeps_rows and sql.startswith(("INSERT", "DELETE", "UPDATE", "MERGE")):
            self._change(sql)

    def _create(self, found, resolved):
        path = _path(found[2])
        if found[1] and path in self.columns:
            return
        if cloned := re.match(rf" CLONE ({_PATH})", found.string[found.end(2) :]):
            self._store(path, *self._select(f"SELECT * FROM {cloned[1]}"))
            return
        listed = getattr(resolved, resolved.WhichOneof("node")).parent.column_definition_list
        columns = [(one.name, one.type) for one in listed]
        self._store(path, columns, self._select(found[3])[1] if found[3] and self.keeps_rows else [])

    def _alter(self, table, action):
        path, cells = _path(table), "*"
        if found := re.fullmatch(r"RENAME TO `(.*)`", action):
            self._store((*path[:2], found[1]), self.columns.pop(path), self.rows[path])
            return
        if found := re.fullmatch(r"ADD COLUMN IF NOT EXISTS `(.*)` (.*)", action):
            if found[1].lower() not in (name.lower() for name, _ in self.columns[path]):
                cells = f"*, CAST(NULL AS {found[2]}) AS `{found[1]}`"
        elif found := re.fullmatch(r"DROP COLUMN (.*)", action):
            cells = f"* EXCEPT ({found[1]})"
        elif found := re.fullmatch(r"RENAME COLUMN (.*) TO (.*)", action):
            cells = f"* EXCEPT ({found[1]}), {found[1]} AS {found[2]}"
        else:
            found = re.fullmatch(r"ALTER COLUMN (.*) SET DATA TYPE (.*)", action)
            cells = f"* REPLACE (CAST({found[1]} AS {found[2]}) AS {found[1]})"
        self._store(path, *self._select(f"SELECT {cells} FROM {table}"))

    def _change(self, sql):
        """The evaluator changes only tables that have a primary key, so each statement becomes a query."""
        if found := _DELETE.match(sql):
            path = _path(found[1])
            kept = f"SELECT * FROM {found[1]} AS {found[2] or 'gw'} WHERE NOT COALESCE({found[3]}\n, FALSE)"
            rows = self._select(kept)[1]
        elif found := _MERGE.match(sql):
            table, changes, match, listed = found.groups()
            path, matched = _path(table), f"FROM ({changes}) AS s WHERE {match}"
            assert not self.query(f"SELECT 1 FROM {table} AS t WHERE (SELECT COUNT(*) {matched}) > 1")
            added = self._inserted(path, listed, f"SELECT {listed} FROM ({changes}) WHERE NOT gw_deletes")
            kept = f"SELECT * FROM {table} AS t WHERE NOT EXISTS (SELECT 1 {matched})"
            rows = [*self._select(kept)[1], *self._select(added)[1]]
        elif found := _INSERT.match(sql):
            path = _path(found[1])
            rows = [*self.rows[path], *self._select(self._inserted(path, found[2], found[3].strip()))[1]]
        else:
            update = sqlglot.parse_one(sql, "bigquery")
            path, others = tuple(part.name for part in update.this.parts), update.args.get("from_")
            matched = f"{_text(others) if others else 'FROM UNNEST([0])'} {_text(update.args['where'])}"

            def new(value):
                # A bare NULL takes the column's type in SET, but would be an integer in a subquery.
                return "NULL" if isinstance(value, sqlglot.exp.Null) else f"(SELECT {_text(value)} {matched})"

            cells = ", ".join(
                f"IF(EXISTS (SELECT 1 {matched}), {new(one.right)}, {_text(one.left)}) AS {_text(one.left)}"
                for one in update.expressions
            )
            rows = self._select(f"SELECT * REPLACE ({cells}) FROM {_text(update.this)}")[1]
        self._store(path, self.columns[path], rows)

    def _inserted(self, path, listed, source):
        types = {name.lower(): zeta.type_text(type_) for name, type_ in self.columns[path]}
        names = [name.strip().strip("`").lower() for name in listed.split(",")] if listed else list(types)
        if source.startswith("VALUES"):
            rows = sqlglot.parse_one(f"INSERT INTO t {source}", "bigquery").expression.expressions
            source = " UNION ALL ".join(
                _selected(
                    f"CAST({_text(cell)} AS {types[name]})"
                    for name, cell in zip(names, row.expressions, strict=True)
                )
                for row in rows
            )
        # The first branch has no rows. It names the columns, and gives them the table's types.
        shape = f"SELECT {', '.join(f'`{name}`' for name in names)} FROM `{'`.`'.join(path)}` WHERE FALSE"
        cells = (f"`{name}`" if name in names else f"CAST(NULL AS {type_})" for name, type_ in types.items())
        return f"SELECT {', '.join(cells)} FROM ({shape} UNION ALL ({source}\n))"

    # What the tests' helpers ask of an engine

    def create(self, ddl):
        """Tables, from PostgreSQL's DDL."""
        for table in (one.this for one in sqlglot.parse(ddl, "postgres") if one and one.kind == "TABLE"):
            columns = (
                f"`{one.name}` {own_type(self.warehouse, one.kind.sql('duckdb'))}"
                for one in table.expressions
            )
            self.send(
                f"CREATE TABLE {self.named(f'{table.this.db}.{table.this.name}')} ({', '.join(columns)})"
            )

    def named(self, table):
        return self.warehouse.relation(self.database, *table.replace('"', "").split(".")).sql

    def insert(self, table, rows):
        name = self.named(table)
        types = [zeta.type_text(type_) for _, type_ in self.columns[_path(name)]]
        texts = ([cell if cell is None else str(cell) for cell in row] for row in rows)
        selects = [
            _selected(
                map(
                    self.warehouse.inline,
                    map(self.warehouse.from_text, map(_string, row), types, strict=True),
                )
            )
            for row in texts
        ]
        if selects and self.keeps_rows:
            self.rows[_path(name)] = [*self.rows[_path(name)], *self._select(" UNION ALL ".join(selects))[1]]
            self.changes[_path(name)] += 1


def _selected(cells):
    return f"SELECT {', '.join(cells)}"


def _string(text):
    return exp.cast(literal(text), "TEXT")


def _text(node):
    return node.sql("bigquery")


class Client:
    """The part of google.cloud.bigquery.Client that is used."""

    def __init__(self, engine):
        self.engine = engine

    def query(self, sql, job_config):
        assert job_config.dry_run
        types = [(name, zeta.type_text(type_)) for name, type_ in self.engine.describe(sql)]
        return SimpleNamespace(
            schema=[
                SchemaField(name, type_[6:-1], "REPEATED") if "<" in type_ else SchemaField(name, type_)
                for name, type_ in types
            ]
        )

    def get_dataset(self, dataset):
        if dataset.split(".")[1] not in self.engine.datasets:
            raise NotFound(dataset)
        return dataset

    def list_datasets(self, project):
        return [SimpleNamespace(dataset_id=name) for name in self.engine.datasets]

    def list_tables(self, dataset):
        place = tuple(self.get_dataset(dataset).split("."))
        return [SimpleNamespace(table_id=path[2]) for path in self.engine.columns if path[:2] == place]

    def get_table(self, table):
        if (path := tuple(table.split("."))) not in self.engine.columns:
            raise NotFound(table)
        modified, count = datetime.fromtimestamp(self.engine.changes[path], UTC), len(self.engine.rows[path])
        return SimpleNamespace(
            table_type="TABLE", streaming_buffer=None, modified=modified, num_rows=count, num_bytes=count
        )

    def load_table_from_file(self, file, table, rewind, job_config):
        assert (job_config.source_format, job_config.quote_character, rewind) == ("CSV", "", True)
        lines = gzip.decompress(file.getvalue()).decode().split("\n")[:-1]
        rows = [[cell or None for cell in line.split(job_config.field_delimiter)] for line in lines]
        self.engine.insert(table.split(".", 1)[1], rows)
        return SimpleNamespace(result=lambda: None)


class BigQueryProject(DirectProject):
    """Stores models as dbt-bigquery does. Without rows, it analyses every step, whatever that depends on."""

    def source(self, source, table, columns=None):
        super().source(source, table)
        if columns:
            self.engine.create(f"CREATE TABLE {source}.{table} ({columns})")

    def _build(self, name, config, full_refresh, shared):
        engine, (text, materialized) = self.engine, self.models[name]
        mode = {"view": Mode.QUERY, "table": Mode.TABLE}.get(config.get("materialized", materialized))
        if mode is None:
            stored = (engine.database, engine.schema, name) in engine.columns
            mode = Mode.FIRST if not stored else Mode.REBUILD if full_refresh else Mode.INCREMENT
        model = DirectModel(self, name, mode)
        sql = model.render(text)
        load, runner = model.load, Runner(engine.warehouse, shared)
        if engine.keeps_rows:
            runner.run(engine, load.before)
            self._store(model, sql, load)
            runner.run(engine, load.after)
        else:
            for step, statement in statements(engine.warehouse, load, lambda name: "1"):
                if step is None:
                    self._store(model, sql, load)
                elif not (isinstance(step, Work) and step.unless):
                    engine.send(statement)
                else:
                    engine.analyze(statement)
        if (hook := config.get("post_hook")) and (statement := model.render(hook).strip()):
            engine.send(statement)

    def _store(self, model, sql, load):
        engine, this = self.engine, model.this.sql
        if model.mode is not Mode.INCREMENT:
            # A view is a table here, which each run builds again.
            layout = ""
            if by := load.layout.get("partition_by"):
                layout += "PARTITION BY {data_type}_trunc({field}, {granularity}) ".format(**by)
            if keys := load.layout.get("cluster_by"):
                layout += f"CLUSTER BY {', '.join(keys)} "
            engine.send(f"CREATE OR REPLACE TABLE {this} {layout}AS (\n{sql}\n)")
            return
        new = model.companion("dbt_tmp")
        engine.send(f"CREATE OR REPLACE TABLE {new.sql} AS (\n{sql}\n)")
        columns, stored = model.columns(new), model.columns(model.this)
        for column in (one for one in columns if one.name not in stored):
            engine.send(engine.warehouse.add_column(model.this, column))
        names = ", ".join(f"`{column.name}`" for column in columns)
        engine.send(f"INSERT INTO {this} ({names}) SELECT {names} FROM {new.sql}")
        engine.send(f"DROP TABLE {new.sql}")
