import sys
from datetime import datetime

import pytest

from tests.loading import loads

DUCKDB_ONLY = pytest.mark.parametrize("engine", ["duckdb"], indirect=True)
NOON = datetime(2024, 1, 1, 12)


@pytest.fixture
def project(dbt_project, monkeypatch):
    monkeypatch.setitem(sys.modules, "dbt_groundwork.sample.macros", loads)
    dbt_project.source("raw", "events", loads.EVENTS.format("TIMESTAMP"))
    dbt_project.source("raw", "reads", "model VARCHAR, row_count BIGINT")
    dbt_project.model("every", "{{ modules.groundwork('sample.every_event') }}")
    dbt_project.model("latest", "{{ modules.groundwork('sample.latest_event') }}")
    return dbt_project


def test_dbt_runs_a_loads_steps_and_stores_its_rows_as_the_load_needs(project):
    project.model(
        "every", "{{ config(unique_key='account') }} {{ modules.groundwork('sample.every_event') }}"
    )
    project.engine.insert("raw.events", [(1, 7, NOON), (3, 8, NOON)])
    project.run()
    project.engine.insert("raw.events", [(2, 7, datetime(2023, 1, 1))])
    project.run()
    project.run()
    assert project.rows("every", "id") == [(1,), (2,), (3,)]
    assert project.rows("latest", "account, id") == [(7, 2), (8, 3)]
    assert project.engine.query("SELECT row_count FROM raw.reads WHERE model = 'every' ORDER BY 1") == [
        (1,),
        (2,),
    ]


@DUCKDB_ONLY
def test_show_and_compile_write_nothing(project):
    project.engine.insert("raw.events", [(41, 7, NOON)])
    assert "41" in project.dbt("show", "--select", "every").output
    project.engine.execute("DROP TABLE raw.events")
    project.dbt("compile")
    assert project.engine.query("SELECT table_name FROM information_schema.tables") == [("reads",)]


@DUCKDB_ONLY
def test_errors_name_the_model_and_have_no_traceback(project):
    project.engine.insert("raw.events", [(41, 7, None)])
    project.model("typo", "{{ modules.groundwork('sample.every_event', [], {'signatur': 1}) }}")
    output = project.dbt("run", check=False).output
    assert "model typo" in output and "Did you mean 'signature'?" in output
    (project.root / "models/typo.sql").unlink()
    output += project.dbt("run", check=False).output
    assert "Error in model every" in output and "41, NULL" in output and "Traceback" not in output


@DUCKDB_ONLY
def test_an_edit_to_groundwork_yml_is_parsed_afresh(project):
    project.dbt("parse")
    assert "Unable to do partial parsing" not in project.dbt("parse").output
    project.write("groundwork.yml", "commands: {marts: build}")
    assert "Unable to do partial parsing" in project.dbt("parse").output
    project.write("groundwork.yml", "comands: {}")
    assert (
        "'comands' is not a known key. Did you mean 'commands'?" in project.dbt("parse", check=False).output
    )


@DUCKDB_ONLY
def test_an_installed_package_wins_and_is_mentioned_once(dbt_project):
    dbt_project.write("packages.yml", "packages: [{local: theirs}]")
    dbt_project.write("dbt_packages/theirs/dbt_project.yml", "name: datavault4dbt")
    dbt_project.write("dbt_packages/theirs/macros/hub.sql", "{% macro hub() %}select 5 as n{% endmacro %}")
    dbt_project.model("hub", "{{ datavault4dbt.hub() }}", "table")
    assert dbt_project.dbt("run").output.count("'datavault4dbt' is installed") == 1
    assert dbt_project.rows("hub") == [(5,)]


@DUCKDB_ONLY
def test_a_project_without_groundwork_yml_is_left_alone(dbt_project):
    assert "groundwork" in dbt_project.dbt("parse").result.state_check.project_hashes
    (dbt_project.root / "groundwork.yml").unlink()
    assert "groundwork" not in dbt_project.dbt("parse").result.state_check.project_hashes


@DUCKDB_ONLY
def test_a_load_reads_an_ephemeral_model_that_reads_another(dbt_project):
    dbt_project.model(
        "inner_rows", "select 7 as id, timestamp '2024-01-01' as ldts, 'a' as rsrc", "ephemeral"
    )
    dbt_project.model("outer_rows", "select * from {{ ref('inner_rows') }}", "ephemeral")
    stage = "source_model='outer_rows', ldts='ldts', rsrc='rsrc', enable_ghost_records=false"
    dbt_project.model("stage", f"{{{{ datavault4dbt.stage({stage}) }}}}", "table")
    dbt_project.run()
    assert dbt_project.rows("stage", "id") == [(7,)]


def test_commands_connect_through_dbts_adapter(project):
    from dbt_groundwork.host.options import ProjectOptions
    from dbt_groundwork.host.project import open_project

    with project._inside(), open_project(ProjectOptions()) as opened, opened.connect() as session:
        session.execute("INSERT INTO raw.reads VALUES ('kept', 1)")
        with pytest.raises(KeyError), session.transaction():
            session.execute("INSERT INTO raw.reads VALUES ('undone', 2)")
            raise KeyError
        assert "model.shop.every" in opened.manifest.nodes
    assert project.engine.query("SELECT * FROM raw.reads") == [("kept", 1)]


@pytest.mark.parametrize("engine", ["postgres"], indirect=True)
def test_dbt_still_finds_relations_and_refuses_one_in_another_letter_case(project):
    project.engine.execute('CREATE SCHEMA analytics; CREATE TABLE analytics."Shouted" AS SELECT 1 AS n')
    counting = (
        "SELECT {% if is_incremental() %} MAX(n) + 1 AS n FROM {{ this }} {% else %} 1 AS n {% endif %}"
    )
    for name in ("tally", "tally_too", "shouted"):
        project.model(name, counting)
    project.run("tally", "tally_too")
    assert "approximate match" in project.dbt("run", "--select", "tally", "shouted", check=False).output
    assert project.rows("tally") == [(1,), (2,)]
