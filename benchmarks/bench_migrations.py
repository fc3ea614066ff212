"""Migrations beside as many trivial dbt models, and beside yoyo-migrations.

`--peer yoyo=DIR` names a virtual environment that has yoyo-migrations and psycopg2. It has no DuckDB backend.
"""

from benchmarks.harness import same_rows, start, timed, timed_dbt
from tests.export.support import Export
from tests.support.projects import DbtProject


def _project(like, name, **settings):
    project = DbtProject(like.engine, like.root.parent / name)
    project.settings.update(settings)
    project.targets["dev"]["schema"] = name
    return project


def _view(schema, number):
    return f"create view {schema}.v{number} as select {number} as n"


def _same_views(engine, count, schema):
    def everything(place):
        return " UNION ALL ".join(f"SELECT n FROM {place}.v{number}" for number in range(first, last))

    for first in range(1, count + 1, 100):
        last = min(first + 100, count + 1)
        same_rows(engine, everything("ours"), everything(schema))


def run(bench):
    count = bench.pick(50, 500, 5000)
    numbers = range(1, count + 1)
    with bench.project() as empty:
        engine = empty.engine
        ours = _project(empty, "ours", **{"model-paths": ["models", "migrations"]})
        models, plain = _project(empty, "models"), _project(empty, "plain")
        by_dbt = _project(empty, "by_dbt", **{"model-paths": ["models", "migrations"]})
        for number in numbers:
            ours.write(f"migrations/V{number}__view.sql", _view("ours", number))
            by_dbt.write(f"migrations/V{number}__view.sql", _view("{{ target.schema }}", number))
            models.write(f"models/v{number}.sql", f"select {number} as n")

        case = f"apply {count} files"
        bench.record(case, "ours", timed(ours.start("groundwork", "migrate")))
        bench.record(case, "dbt models", timed_dbt(models, "run"))
        _same_views(engine, count, "models")
        export = Export(by_dbt)
        export.move_to("exported")
        timed(by_dbt.start("groundwork", "export", export.root))
        bench.record(case, "ours, by dbt", timed_dbt(by_dbt, "run", "--no-partial-parse"))
        bench.record(case, "exported", timed_dbt(export, "run"))
        for side, project in (("ours", by_dbt), ("exported", export)):
            bench.record(f"dbt run of {count} applied files alone", side, timed_dbt(project, "run"))
        for schema in ("by_dbt", "exported"):
            _same_views(engine, count, schema)
        if "yoyo" in bench.peers and bench.engine_type == "postgres":
            bench.record(case, "yoyo", _yoyo(bench.peers["yoyo"], empty, numbers))
            _same_views(engine, count, "yoyo")

        # The same one-model project with and without the applied files. The cost is the difference.
        sides = {"ours": ours, "no migrations": plain}
        for project in sides.values():
            project.write("models/one.sql", "select 1 as n")
            timed_dbt(project, "run")
        for how, flags in (("", []), (", full parse", ["--no-partial-parse"])):
            for side, project in sides.items():
                bench.record(f"dbt run, {count} files applied{how}", side, timed_dbt(project, "run", *flags))


def _yoyo(environment, project, numbers):
    project.engine.execute("CREATE SCHEMA yoyo")
    for number in numbers:
        folder = project.write(f"../yoyo/{number:05}.sql", _view("yoyo", number)).parent
    command = [environment / "bin/yoyo", "apply", "--batch", "--no-config-file", "--database"]
    return timed(start(*command, project.engine.server.url(), folder))
