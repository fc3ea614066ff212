"""Real Spark in this process. It has no Delta jars, so Sail lends it Delta's row changes.

A table that is created `USING delta` is Parquet, and Spark runs every query and INSERT. For a MERGE, DELETE
or UPDATE, the tables that it names are copied to Delta tables in Sail, which runs the statement as it is.
"""

import os
import re
import sys
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pyarrow.parquet
from pyspark.sql import SparkSession

LOCAL_SETTINGS = {
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.log.level": "OFF",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.memory": "2g",
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",  # the default has no statistics
}
SETTINGS = {
    **LOCAL_SETTINGS,
    "spark.master": "local[1]",
    "spark.sql.shuffle.partitions": "1",
    "spark.sql.maxMetadataStringLength": "2000",
    "spark.sql.debug.maxToStringFields": "200",
    # The rest only saves time on tiny tables.
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:ReservedCodeCacheSize=1g",
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.codegen.factoryMode": "NO_CODEGEN",
    "spark.sql.constraintPropagation.enabled": "false",
    "spark.sql.lightweightPlanChangeValidation": "false",
    "spark.sql.dataFrameQueryContext.enabled": "false",
    "spark.python.sql.dataFrameDebugging.enabled": "false",
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.autoBroadcastJoinThreshold": "-1",
    "spark.sql.artifact.isolation.enabled": "false",
    "spark.sql.ui.explainMode": "simple",
    "spark.sql.ui.retainedExecutions": "200",
    "spark.broadcast.compress": "false",
    "spark.shuffle.compress": "false",
    "spark.buffer.pageSize": "256k",
    "spark.hadoop.fs.file.impl": "org.apache.hadoop.fs.RawLocalFileSystem",
    "spark.hadoop.mapreduce.fileoutputcommitter.algorithm.version": "2",
    "spark.hadoop.mapreduce.fileoutputcommitter.marksuccessfuljobs": "false",
}
ENVIRONMENT = {
    "SPARK_LOCAL_IP": "127.0.0.1",
    "SPARK_LOCAL_HOSTNAME": "localhost",
    "PYSPARK_PYTHON": sys.executable,
    "TZ": "UTC",
    "RUST_LOG": "off",
}

_NAME = r"[\w`.]+"
_COMMENTS = re.compile(r"\A(\s|/\*.*?\*/|--[^\n]*)*", re.S)
_CREATE = re.compile(
    rf"create\s+(or replace\s+)?table\s+(?:if not exists\s+)?({_NAME})(.*?)using delta", re.I | re.S
)
_CHANGE = re.compile(rf"(?:delete\s+from|update|merge\s+into)\s+({_NAME})", re.I)
_READS = re.compile(rf"\b(?:using|from)\s+({_NAME})", re.I)
_STRINGS = re.compile(r"'(?:[^'\\]|\\.)*'")
_RESHAPE = re.compile(
    rf"alter table ({_NAME}) (alter|drop|rename) column `([^`]+)`(?: (?:type|to) (.+))?", re.I
)
_DETAIL = re.compile(rf"describe detail ({_NAME})", re.I)


class Refused(Exception):
    """What Delta would refuse."""


@dataclass
class Scan:
    columns: set[str]
    rows: int
    plan: str
    """Of the whole query."""


def _items(sequence):
    return (sequence.apply(place) for place in range(sequence.size()))


def _bare(name):
    return name.replace("`", "").lower()


class Runtime:
    def __init__(self, folder):
        os.environ.update(ENVIRONMENT)
        time.tzset()
        self.folder = folder
        builder = SparkSession.builder.config(map=SETTINGS)
        self.spark = builder.config("spark.sql.warehouse.dir", str(folder / "spark")).getOrCreate()
        self.delta_tables = set()
        self.row_changes = []
        self._lock = threading.Lock()

    @cached_property
    def _server(self):
        from pysail.spark import SparkConnectServer

        server = SparkConnectServer("127.0.0.1", 0)
        server.start()
        return server

    @cached_property
    def sail(self):
        from pyspark.sql.connect.session import SparkSession as Remote

        return Remote(f"sc://127.0.0.1:{self._server.listening_address[1]}")

    def stop(self):
        if "sail" in vars(self):
            self.sail.stop()
            self._server.stop()
        self.spark.stop()

    def clear(self):
        for (schema,) in self.spark.sql("SHOW SCHEMAS").collect():
            if schema != "default":
                self.spark.sql(f"DROP SCHEMA {schema} CASCADE")
        self.spark.catalog.dropTempView("dbt_tmp")
        self.spark.conf.set("spark.sql.session.timeZone", "UTC")
        self.spark.catalog.setCurrentDatabase("default")
        self.delta_tables.clear()
        self.row_changes.clear()

    @contextmanager
    def scans(self, table):
        """A list that is filled, at the end, with each scan of the table and its own metrics."""
        store, found = self.spark._jsparkSession.sharedState().statusStore(), []

        def executions():
            self.spark.sparkContext._jsc.sc().listenerBus().waitUntilEmpty()
            return {one.executionId(): one for one in _items(store.executionsList())}

        earlier = executions()
        yield found
        for number, execution in executions().items():
            for node in () if number in earlier else _items(store.planGraph(number).allNodes()):
                if node.name().strip().endswith(table) and node.name().startswith("Scan"):
                    (metric,) = (it for it in _items(node.metrics()) if it.name() == "number of output rows")
                    # Keys cross into Java as small integers, so the map is searched here.
                    values = {it._1(): it._2() for it in _items(store.executionMetrics(number).toSeq())}
                    rows = int(values.get(metric.accumulatorId(), "0").replace(",", ""))
                    columns = set(re.findall(r"(\w+)#", node.desc().split("]")[0]))
                    found.append(Scan(columns, rows, execution.physicalPlanDescription()))

    def sql(self, sql):
        """The statement's data frame."""
        sql = _COMMENTS.sub("", sql)
        if created := _CREATE.match(sql):
            return self._create(created, sql[created.end() :])
        if (changed := _CHANGE.match(sql)) and _bare(changed[1]) in self.delta_tables:
            with self._lock:
                return self._change(changed[1], sql)
        if (reshaped := _RESHAPE.match(sql)) and _bare(reshaped[1]) in self.delta_tables:
            return self._reshape(*reshaped.groups())
        if (detail := _DETAIL.match(sql)) and _bare(detail[1]) in self.delta_tables:
            return self._detail(_bare(detail[1]))
        return self.spark.sql(sql)

    def _create(self, created, rest):
        replace, table, columns = created.groups()
        self.delta_tables.add(_bare(table))
        if replace and self.spark.catalog.tableExists(table):
            self.spark.sql(
                f"CREATE TABLE {table}__next {columns} USING parquet {rest}".replace("`__next", "__next`")
            )
            self.spark.sql(f"DROP TABLE {table}")
            return self.spark.sql(f"ALTER TABLE {_bare(table)}__next RENAME TO {table}")
        head = re.sub(r"(?i)or replace\s+", "", created[0][: -len("delta")], count=1)
        return self.spark.sql(f"{head}parquet{rest}")

    def _reshape(self, table, action, name, argument):
        """Neither Parquet nor Sail can change a column, so the table is written again."""
        changed = {
            "alter": [f"CAST(`{name}` AS {argument}) AS `{name}`"],
            "rename": [f"`{name}` AS {argument}"],
        }
        cells = [
            cell
            for column in self.spark.table(table).columns
            for cell in (changed.get(action.lower(), []) if column == name else [f"`{column}`"])
        ]
        return self.sql(
            f"CREATE OR REPLACE TABLE {table} USING delta AS SELECT {', '.join(cells)} FROM {table}"
        )

    def _detail(self, table):
        schema, name = table.split(".")
        place = Path(self.spark.catalog.getDatabase(schema).locationUri.removeprefix("file:"))
        files = sorted((place / name).glob("part-*"))
        modified = max((file.stat().st_mtime_ns for file in files), default=0)
        size = sum(file.stat().st_size for file in files)
        return self.spark.sql(
            f"SELECT 'delta', '{table}', NULL, NULL, NULL, NULL, {modified}, array(), {len(files)}, {size}"
        )

    def _change(self, table, sql):
        self.spark._jsparkSession.sessionState().sqlParser().parsePlan(sql)
        words = _STRINGS.sub("''", sql)
        if not words.lower().startswith("merge") and re.search(r"(?i)\bselect\b", words):
            raise Refused("[DELTA_UNSUPPORTED_SUBQUERY] Subqueries are not supported in DELETE and UPDATE")
        read = [name for name in _READS.findall(words) if self.spark.catalog.tableExists(name)]
        for name in {_bare(name) for name in (table, *read)}:
            self._lend(name)
        self.row_changes.append(sql)
        self.sail.sql(sql).toArrow()
        returned = self.folder / f"returned-{len(self.row_changes)}-{time.time_ns()}.parquet"
        pyarrow.parquet.write_table(self.sail.table(table).toArrow(), returned)
        rows = self.spark.read.schema(self.spark.table(table).schema).parquet(str(returned))
        rows.write.insertInto(table, overwrite=True)
        return self.spark.sql("SELECT 1 WHERE FALSE")

    def _lend(self, name):
        frame, place = self.spark.table(name), self.folder / f"sail-{time.time_ns()}"
        pyarrow.parquet.write_table(frame.toArrow(), f"{place}.parquet")
        columns = ", ".join(f"`{column}` {type_}" for column, type_ in frame.dtypes)
        if "." in name:
            self.sail.sql(f"CREATE SCHEMA IF NOT EXISTS {name.split('.')[0]}")
        self.sail.sql(f"DROP TABLE IF EXISTS {name}")
        self.sail.sql(f"CREATE TABLE {name} ({columns}) USING delta LOCATION '{place}'")
        self.sail.sql(f"INSERT INTO {name} SELECT * FROM parquet.`{place}.parquet`")
