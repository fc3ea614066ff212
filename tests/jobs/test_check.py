import json

import pytest
import yaml
from click.testing import CliRunner

from dbt_groundwork.cli import main

pytestmark = pytest.mark.parametrize("engine", ["duckdb"], indirect=True)

MELTANO = """
include_paths: ['./**/*.meltano.yml']
env: {WHICH: by_variable}
plugins:
  extractors: [{name: tap-x}]
  utilities:
  - name: dbt-duckdb
    variant: jwills
    commands:
      mine: run --select by_meltano
      vague: {args: run --select $WHICH, description: text}
      called: run -m by_meltano_run
  - {name: child, inherit_from: dbt-duckdb}
  - {name: other, executable: ./other.sh, commands: {run: run}}
  - {name: gw, executable: /opt/bin/groundwork, commands: {go: run from_meltano}}
"""
INCLUDED = """
jobs:
- {name: el, tasks: ['tap-x target-y dbt-duckdb:mine', [child:vague, other:run], gw:go]}
- {name: everything, tasks: dbt-duckdb:build}
schedules:
- {name: el, job: el, interval: '@daily'}
- {name: everything, job: everything, interval: '@manual'}
- {name: old, extractor: tap-x, loader: target-y, transform: run, interval: '@daily'}
"""
BUILT = "parent child by_selector nested by_meltano by_variable by_meltano_run by_invoke by_utility"
LEFT = "excluded only_tested by_hand emptied in_clone wrong_type"


def test_check_names_what_nothing_builds(dbt_project):
    for name in f"{BUILT} {LEFT}".split():
        dbt_project.model(name, "select 1", "table")
    for name in ("child", "excluded"):
        dbt_project.model(name, "select * from {{ ref('parent') }}")
    dbt_project.model("a_view", "select 1", "view")
    dbt_project.model("inlined", "select 1", "ephemeral")
    snapshot = {"name": "snap", "relation": "ref('parent')"}
    snapshot["config"] = {"unique_key": "id", "strategy": "check", "check_cols": "all"}
    dbt_project.write("snapshots/snap.yml", yaml.safe_dump({"snapshots": [snapshot]}))
    dbt_project.write("selectors.yml", "selectors: [{name: nightly, definition: by_selector}]")
    dbt_project.write("../meltano.yml", b"\xef\xbb\xbf" + MELTANO.replace("\n", "\r\n").encode())
    dbt_project.write("../orchestrate/jobs.meltano.yml", INCLUDED)
    jobs = {
        "main": [
            "dbt:run --select parent+ --exclude excluded",
            "dbt --fail-fast build --selector nightly --profiles-dir /only/in/production",
            "dbt:test -s only_tested",
            "dbt:run -s emptied --empty",
            "dbt:build -s wrong_type --resource-type seed",
            "dbt:run -s in_clone --target userdev",
            "dbt:run -s state:modified",
            "dbt:run --selekt by_hand",
            "groundwork run inner main",
            "meltano run tap-x target-y dbt-duckdb:called",
            "meltano invoke dbt-duckdb run -s by_invoke",
        ],
        "inner": ["dbt:run -s nested"],
        "from_meltano": ["dbt:run -s by_utility"],
        "all": ["dbt:build"],
    }
    settings = {
        "environments": {"dev": {}, "userdev": {"clone_from": "dev", "schema_prefix": "ann_"}},
        "jobs": [{"name": name, "tasks": tasks} for name, tasks in jobs.items()],
        "schedules": [
            {"name": "main", "job": "main", "interval": "@daily"},
            {"name": "all", "job": "all", "interval": "@manual"},
        ],
    }
    dbt_project.write("groundwork.yml", yaml.safe_dump(settings))

    ran = dbt_project.groundwork("schedule", "check", "--json", check=False).result
    assert ran.exit_code == 1
    assert {row["model"] for row in json.loads(ran.stdout)} == {*LEFT.split(), "snap"}
    notes = [line for line in ran.stderr.splitlines() if line.startswith("Not counted")]
    assert [word in note for word, note in zip(("'old'", "state:", "--selekt"), notes, strict=True)] == [
        True
    ] * 3

    passed = dbt_project.groundwork("schedule", "check", "--exclude", LEFT, "--exclude", "snap")
    assert "A schedule builds every stored model." in passed.output


def test_a_path_is_the_projects_wherever_the_check_is_started(dbt_project):
    dbt_project.model("marts/orders", "select 1", "table")
    schedule = "schedules: [{name: marts, job: 'dbt:marts', interval: '@daily'}]"
    dbt_project.write("groundwork.yml", f"commands: {{marts: run --select models/marts}}\n{schedule}")
    dbt_project.save()
    places = ["--project-dir", str(dbt_project.root), "--profiles-dir", str(dbt_project.root)]
    assert "A schedule builds every" in CliRunner().invoke(main, ["schedule", "check", *places]).output
