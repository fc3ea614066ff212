"""Builds models on a real engine without dbt, in milliseconds, the way dbt's materializations do.

`pytest --through-dbt` runs the same tests through real dbt.
"""

import graphlib
from functools import cache, partial
from types import SimpleNamespace

import jinja2
import yaml

from dbt_groundwork.errors import GroundworkError, NotBuiltError
from dbt_groundwork.host.calls import call_for_sql
from dbt_groundwork.loading import Load, Mode
from dbt_groundwork.loading.runner import Runner, SharedWork
from dbt_groundwork.sql import Relation
from tests.support.projects import BaseProject, RunFailed

_JINJA = jinja2.Environment(extensions=["jinja2.ext.do"])
_compile = cache(_JINJA.from_string)


@cache
def _shims(package):
    """Each macro of a bundled package, and the function that it calls."""
    from dbt_groundwork.host.packages import BUNDLED

    trees = [_JINJA.parse(path.read_text()) for path in (BUNDLED / package / "macros").glob("*.sql")
             if "{% materialization" not in path.read_text()]  # fmt: skip
    macros = [macro for tree in trees for macro in tree.find_all(jinja2.nodes.Macro)]
    return {macro.name: name.value for macro in macros if (name := macro.find(jinja2.nodes.Const))}


class _Named(Relation):
    def __str__(self):
        return self.sql


class DirectModel:
    def __init__(self, project, name, mode):
        self.project, self.name, self.mode = project, name, mode
        self.session = engine = project.engine
        self.warehouse = engine.warehouse
        self.incremental = mode is Mode.INCREMENT
        self.target = {
            "type": engine.type,
            "name": "dev",
            "database": engine.database,
            "schema": engine.schema,
        }
        self.this = self._named(engine.schema, name)
        self.refs, self.config, self.load = set(), {}, Load("")

    def _named(self, schema, name):
        fold = self.warehouse.fold
        return _Named(**vars(self.warehouse.relation(fold(self.session.database), fold(schema), fold(name))))

    def ref(self, name):
        self.refs.add(name)
        return self._named(self.session.schema, name)

    def source(self, source, table):
        return self._named(source, table)

    def relation(self, given):
        return given if isinstance(given, Relation) else self.warehouse.parse_relation(str(given))

    def production_place(self, database, schema):
        return database, schema

    def companion(self, role):
        return self.warehouse.companion(self.this, role)

    def columns(self, relation):
        if not (found := self.warehouse.columns(self.session, relation)):
            raise NotBuiltError(f"{relation.sql} does not exist. Build or load it first.")
        return found

    def var(self, name, default=None):
        return self.project.vars.get(name, default)

    def note(self, key, value):
        if self.mode is Mode.PARSE:
            self.project.noted.setdefault(self.name, {})[key] = value

    def notes(self, model):
        return self.project.noted.get(model, {})

    def all_notes(self, key):
        return {name: notes[key] for name, notes in self.project.noted.items() if key in notes}

    @property
    def code(self):
        text, _ = self.project.models[self.name]
        return text if isinstance(text, str) else ""

    def view_code(self, model):
        text, materialized = self.project.models.get(model, (None, None))
        materialized = self.project.configs.get(model, {}).get("materialized", materialized)
        return text if materialized == "view" and isinstance(text, str) else None

    def override(self, namespace, macro):
        return None

    def say(self, message):
        self.project.said.append(message)

    def _call(self, function, /, *args, **kwargs):
        if callable(function):
            result = function(self, *args, **kwargs)
        else:
            result = call_for_sql(self, function, args, kwargs, building=True)
        if isinstance(result, Load):
            self.load = result
            return result.select
        return "" if result is None else result

    def render(self, text):
        if callable(text):
            return self._call(text)
        packages = {
            package: SimpleNamespace(
                **{name: partial(self._call, to) for name, to in _shims(package).items()}
            )
            for package in ("groundwork", "datavault4dbt", "debezium_stg")
        }
        return _compile(text).render(
            **packages,
            ref=self.ref,
            source=self.source,
            var=self.var,
            this=self.this,
            target=self.target,
            execute=self.mode is not Mode.PARSE,
            is_incremental=lambda: self.incremental,
            config=lambda **settings: self.config.update(settings) or "",
            fromyaml=yaml.safe_load,
        )


class DirectProject(BaseProject):
    def __init__(self, engine):
        super().__init__(engine)
        self.models, self.noted, self.configs, self.said = {}, {}, {}, []
        engine.execute(f"CREATE SCHEMA IF NOT EXISTS {engine.schema}")

    def model(self, name, text, materialized="incremental"):
        """`text` is the model's Jinja, or a function from a `Model` to a `Load`."""
        self.models[name] = text, materialized

    def run(self, *models, full_refresh=False):
        """Build the named models, or all."""
        parsed, shared, name = {}, SharedWork(), None
        try:
            for name, (text, _) in self.models.items():
                parsed[name] = DirectModel(self, name, Mode.PARSE)
                parsed[name].render(text)
                self.configs[name] = parsed[name].config
            for name in graphlib.TopologicalSorter(
                {key: one.refs for key, one in parsed.items()}
            ).static_order():
                if name in (models or self.models):
                    self._build(name, parsed[name].config, full_refresh, shared)
        except GroundworkError as error:
            raise RunFailed(f"Error in model {name}\n{error}") from None

    def _build(self, name, config, full_refresh, shared):
        text, materialized = self.models[name]
        materialized = config.get("materialized", materialized)
        engine = self.engine
        stored = engine.relation_type(engine.schema, name)
        mode = {"view": Mode.QUERY, "table": Mode.TABLE}.get(materialized)
        if mode is None:
            mode = Mode.FIRST if stored != "table" else Mode.REBUILD if full_refresh else Mode.INCREMENT
        model = DirectModel(self, name, mode)
        sql, runner = model.render(text), Runner(engine.warehouse, shared)
        with engine.transaction():
            runner.run(engine, model.load.before)
            if mode is Mode.INCREMENT:
                self._add(model, sql)
            else:
                self._replace(model, sql, stored, "view" if mode is Mode.QUERY else "table")
            load = model.load
            if (hook := config.get("post_hook")) and (statement := model.render(hook).strip()):
                engine.execute(statement)
            runner.run(engine, load.after)

    def _replace(self, model, sql, stored, kind):
        new = model.companion("new") if stored else model.this
        self.engine.execute(f"CREATE {kind} {new.sql} AS (\n{sql}\n)")
        if stored:
            self.engine.execute(f"DROP {stored} {model.this.sql} CASCADE")
            self.engine.execute(f'ALTER {kind} {new.sql} RENAME TO "{model.this.name}"')

    def _add(self, model, sql):
        engine, warehouse, this = self.engine, model.warehouse, model.this
        engine.execute(f"CREATE TEMPORARY TABLE dbt_tmp AS (\n{sql}\n)")
        columns = warehouse.columns(engine, Relation(None, None, "dbt_tmp", "(SELECT * FROM dbt_tmp)"))
        stored = warehouse.columns(engine, this)
        for column in columns:
            if column.name not in stored:
                engine.execute(warehouse.add_column(this, column))
        if keys := ", ".join(model.load.replace_on):
            engine.execute(f"DELETE FROM {this.sql} WHERE ({keys}) IN (SELECT {keys} FROM dbt_tmp)")
        names = ", ".join(warehouse.inline(column.id) for column in columns)
        engine.execute(f"INSERT INTO {this.sql} ({names}) SELECT {names} FROM dbt_tmp")
        engine.execute("DROP TABLE dbt_tmp")
