"""Exported migrations run once and in order, on the history that the plugin keeps."""

import pytest

from tests.export.support import BOTH_DBTS, runs_on
from tests.migrations.support import HEADER, HISTORY, START, log, logs


@pytest.fixture
def live(dbt_project):
    dbt_project.settings["model-paths"] = ["models", "migrations"]
    return dbt_project


def add(live, name, *statements):
    live.write(f"migrations/{name}.sql", "".join(statements))


@runs_on("postgres-plain", "duckdb-v2", quick=["duckdb-here"])
def test_the_export_and_the_plugin_share_one_history(live, export):
    add(live, "1", HEADER, START, logs("one;"))
    live.groundwork("migrate")
    add(live, "V1.10__it's late", "BEGIN;\n", logs("1.10 on {{ target.name }}"), "COMMIT; -- done")
    add(live, "V1.9__loop", "{% for n in 'ab' %}", logs("{{ n }}"), "{% endfor %}")
    add(live, "V2__query", '{% if execute %}{% do run_query("', logs("query").strip(), '") %}{% endif %}')
    add(live, "V3__apart", "{{ config(transaction=false) }}", logs("3a"), "BEGIN;", logs("3b"), "COMMIT;")
    add(live, "U3__apart", logs("undone"))
    add(live, "R__word", logs("{{ var('word', 'first') }}"))
    live.model("counted", "select count(*) as n from analytics.log", "table")
    export.export()
    export.dbt("compile")
    limit = ["--empty"] if export.kind == "v2" else ["--sample", "3 days"]
    export.dbt("run", "--exclude", "counted", *limit)
    assert log(live.engine) == ["one;"]
    export.run()
    applied = ["one;", "a", "b", "1.10 on dev", "query", "3a", "3b", "first"]
    assert log(live.engine) == applied
    assert live.rows("counted") == [(8,)]
    live.groundwork("migrate", "status", "--check")
    export.run(full_refresh=True)
    export.dbt("run", "--vars", "{word: second}")
    live.groundwork("migrate", "--vars", "{word: second}")
    assert log(live.engine) == [*applied, "second"]


@runs_on(*BOTH_DBTS)
def test_a_failed_file_is_rolled_back_or_blocks_until_it_is_repaired(live, export):
    add(live, "1", START)
    add(live, "2", logs("two"), "select * from analytics.absent;")
    add(live, "3", "{{ config(transaction=false) }}", logs("3a"), "select * from analytics.gone;", logs("3b"))
    live.model("model", "select 1 as n", "table")
    export.export()
    export.fails("run")
    assert log(live.engine) == [] and not live.engine.relation_type("analytics", "model")
    live.engine.execute("CREATE TABLE analytics.absent (n INT)")
    assert "2.sql is pending, and comes first" in export.fails("run", "--select", "3")
    export.fails("run")
    live.engine.execute("CREATE TABLE analytics.gone (n INT)")
    assert "3 stopped at statement 2" in export.fails("run")
    live.groundwork("migrate", "repair", "--resume")
    export.run()
    assert log(live.engine) == ["two", "3a", "3b"]


@runs_on("duckdb-v2")
def test_an_edited_missing_or_late_file_stops_the_run(live, export):
    add(live, "1", START)
    add(live, "3", logs("three"))
    live.groundwork("migrate")
    add(live, "1", START, "-- edited")
    add(live, "2", logs("two"))
    (live.root / "migrations/3.sql").unlink()
    export.export()
    output = export.fails("run")
    for problem in (
        "1.sql was edited",
        "2.sql is pending, but a higher",
        "3 was applied, but is not in this",
    ):
        assert problem in output
    assert log(live.engine) == ["three"]


@runs_on("duckdb-plain", "duckdb-v2")
def test_a_migration_waits_for_the_model_that_it_refs(live, export):
    add(live, "1", START)
    add(live, "2", "insert into analytics.log select n + 1, 'saw early' from {{ ref('early') }};")
    for name in ("early", "late"):
        live.model(name, "select count(*) as n from analytics.log", "table")
    live.settings["models"] = {"shop": {"+schema": "marts"}}
    live.model("constant", "select 1 as n", "table")
    if export.kind != "v2":
        unit_test = "{name: one, model: constant, given: [], expect: {rows: [{n: 1}]}}"
        live.write("models/unit.yml", f"unit_tests: [{unit_test}]")
    export.export()
    export.dbt("build")
    assert live.engine.query("SELECT e.n, l.n FROM analytics_marts.early e, analytics_marts.late l") == [
        (0, 1)
    ]
    assert live.engine.scalar(f"SELECT COUNT(*) FROM {HISTORY}") == 2


@runs_on("postgres-plain")
def test_runs_at_the_same_time_apply_each_file_once(live, export):
    add(live, "1", START, "select pg_sleep(2);", logs("one"))
    add(
        live,
        "2",
        "{{ config(transaction=false) }} create index concurrently on analytics.log (n);",
        logs("two"),
    )
    export.export()
    live.engine.execute("CREATE SCHEMA analytics; CREATE SCHEMA analytics_migrations")
    runs = [export.start("dbt", "run", "--target-path", f"target/{name}") for name in "ab"]
    runs.append(live.start("groundwork", "migrate"))
    assert [process.wait() for process in runs] == [0, 0, 0]
    assert log(live.engine) == ["one", "two"]
