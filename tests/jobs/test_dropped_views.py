import json

import pytest

JOBS = """
jobs: [{name: j, tasks: ["dbt:run --select base added rebuilt"]}]
schedules: [{name: s, job: j, interval: "@daily"}]
"""


@pytest.mark.parametrize("engine", ["duckdb", "postgres"], indirect=True)
@pytest.mark.slow
def test_check_names_the_views_that_a_schedule_drops(dbt_project):
    dbt_project.write("groundwork.yml", JOBS)
    dbt_project.model("base", "select 1 as n", "table")
    dbt_project.model("added", "select 1 as n", "incremental")
    dbt_project.model("inlined", "select * from {{ ref('base') }}", "ephemeral")
    views = {"rebuilt": "base", "near": "inlined", "far": "near", "safe": "added"}
    for name, parent in views.items():
        dbt_project.model(name, f"select * from {{{{ ref('{parent}') }}}}", "view")
    dbt_project.dbt("run")
    dbt_project.dbt("run", "--select", "base", "added", "rebuilt")
    gone = sorted(name for name in views if not dbt_project.engine.relation_type("analytics", name))
    assert gone == (["far", "near"] if dbt_project.engine.type == "postgres" else [])
    checked = dbt_project.groundwork("schedule", "check", "--json", check=False)
    assert [row["model"] for row in json.loads(checked.result.stdout)] == gone
    assert ("'s' drops far, near" in checked.output) == bool(gone) != checked.success
