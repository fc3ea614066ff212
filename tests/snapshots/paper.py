"""Loads for a warehouse that is not there. DuckDB builds the project, and tells each column's type."""

from collections import defaultdict
from dataclasses import replace
from types import SimpleNamespace

from sqlglot import exp

from dbt_groundwork.errors import NotBuiltError
from dbt_groundwork.loading import Mode
from dbt_groundwork.loading.load import VALUE, Check, Lookup, Work
from dbt_groundwork.sql import Column, Columns
from dbt_groundwork.warehouses import warehouse_for
from tests.support.direct import DirectModel, DirectProject

RUNS = {"first run": Mode.FIRST, "later run": Mode.INCREMENT, "full refresh": Mode.REBUILD}


def own_type(warehouse, duckdb_type):
    neutral = exp.DataType.build(duckdb_type, dialect="duckdb").sql()
    return warehouse.type_name(neutral.replace("TIMESTAMPNTZ", "TIMESTAMP"))


def mode_of(project, name, config, run):
    materialized = config.get("materialized", project.models[name][1])
    return {"view": Mode.QUERY, "table": Mode.TABLE}.get(materialized, RUNS[run])


class Original(DirectProject):
    """Notes the columns that each model asks for."""

    def __init__(self, engine):
        super().__init__(engine)
        self.answers, self.current = defaultdict(list), None

    def _build(self, name, config, full_refresh, shared):
        model = DirectModel(self, name, mode_of(self, name, config, self.current))

        def columns(relation):
            found = model.warehouse.columns(self.engine, relation)
            self.answers[self.current, name, relation.name.lower()].append(list(found))
            return DirectModel.columns(model, relation)

        model.columns = columns
        model.render(self.models[name][0])
        if self.current == "first run":
            super()._build(name, config, full_refresh, shared)


class Paper(DirectProject):
    """Writes the loads of an `Original` that has been through the same runs."""

    def __init__(self, original, adapter_type):
        # Spark keeps Parquet unless told, and cannot replace rows there.
        warehouse = warehouse_for(adapter_type).for_model({"file_format": "delta"}.get)
        place = {"type": adapter_type, "database": "groundwork", "schema": "analytics"}
        super().__init__(SimpleNamespace(warehouse=warehouse, execute=lambda sql: None, **place))
        self.original, self.current, self.loads = original, None, {}
        self.models, self.vars = original.models, original.vars

    def _build(self, name, config, full_refresh, shared):
        mode = mode_of(self, name, config, self.current)
        if self.current != "first run" and mode in (Mode.QUERY, Mode.TABLE):
            return
        model, warehouse, asked = DirectModel(self, name, mode), self.engine.warehouse, defaultdict(int)

        def columns(relation):
            answers = self.original.answers[self.current, name, key := relation.name.lower()]
            found = answers[min(asked[key], len(answers) - 1)]
            asked[key] += 1
            if not found:
                raise NotBuiltError(relation.sql)
            types = [own_type(warehouse, one.type) for one in found]
            names = [warehouse.fold(one.name) for one in found]
            return Columns(relation.name, map(Column, names, types, map(warehouse.kind, types), strict=True))

        model.columns = columns
        select = model.render(self.models[name][0])
        self.loads[name, self.current] = replace(model.load, select=select.strip())


def rehearse(project, run, runs):
    """`run` builds the project."""
    for project.current in runs:
        run(project)
    return project


def statements(warehouse, load, value):
    """Each statement of a load, whatever it depends on, with its step. `value` fills in a looked-up name."""
    for step in (*load.before, None, *load.after):
        sql = VALUE.sub(lambda found: value(found[1]), step.sql if step else load.select)
        for statement in warehouse.create_work(step.table, sql) if isinstance(step, Work) else [sql]:
            yield step, statement


def written(warehouse, load):
    """The load as a reader would want it."""
    for step, statement in statements(warehouse, load, lambda name: f":{name}"):
        if step is None:
            settings = {"unique_key": list(load.replace_on), **load.layout}
            notes = ["the model's SELECT", *(f"{key}={given}" for key, given in settings.items() if given)]
        else:
            notes = [
                f"{word} {', '.join(names)}" for word in ("when", "unless") if (names := getattr(step, word))
            ]
            notes += [f"gives {', '.join(step.names)}"] if isinstance(step, Lookup) else []
            notes += ["must find nothing"] if isinstance(step, Check) else []
        yield (f"-- {'; '.join(notes)}\n" if notes else "") + f"{statement.strip()};"
