"""The manual's examples work, its links lead somewhere, and its reference is complete."""

import os
import re
import shlex
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import click
import jinja2
import pytest
import yaml

from dbt_groundwork.cdc.fields import MAX_FIELDS
from dbt_groundwork.cdc.landing.files import MAX_LINE_BYTES
from dbt_groundwork.cdc.landing.kafka.settings import read_settings
from dbt_groundwork.cli import main
from dbt_groundwork.config import reading
from dbt_groundwork.config.dotenv import load_dotenv
from dbt_groundwork.config.environments import Environment
from dbt_groundwork.config.file import Config, read_config
from dbt_groundwork.config.jobs import Job, Schedule
from dbt_groundwork.connectors.spec import read_connector
from dbt_groundwork.loading import Mode
from tests.cdc.support import capture, expected
from tests.connectors.support import DUCKDB_ONLY
from tests.support.direct import DirectModel, DirectProject
from tests.vault.vaults import REAL, call, stage

ROOT = Path(__file__).parent.parent
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]
SHARED_OPTIONS = {"--project-dir", "--profiles-dir", "--target", "--vars"}
_BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
_OUR_MACRO = re.compile(r"\{\{ *(?:groundwork|datavault4dbt|debezium_stg)\.")


def read(page):
    return page.read_text(encoding="utf-8")


def blocks(page, *languages):
    return [text for language, text in _BLOCK.findall(read(page)) if language in languages]


def examples(*languages):
    return [
        pytest.param(text, id=f"{page.stem}-{number}")
        for page in PAGES
        for number, text in enumerate(blocks(page, *languages), 1)
    ]


def models(text):
    """One block may hold several models, each under a comment with its path."""
    return [
        part for part in re.split(r"^(?=-- models/)", text, flags=re.MULTILINE) if _OUR_MACRO.search(part)
    ]


def subcommands(command):
    context = click.Context(command)
    names = command.list_commands(context) if isinstance(command, click.Group) else ()
    return {name: command.get_command(context, name) for name in names}


def commands(group=main, path=""):
    """Each command that can be run, by its words."""
    for name, command in subcommands(group).items():
        if not isinstance(command, click.Group) or command.invoke_without_command:
            yield f"{path}{name}", command
        yield from commands(command, f"{path}{name} ")


@pytest.mark.parametrize("text", examples("yaml"))
def test_yaml_examples_are_valid(text, tmp_path):
    written = yaml.safe_load(text)
    assert isinstance(written, dict | list)
    (file := tmp_path / "groundwork.yml").write_text(text, encoding="utf-8")
    if text.startswith("# connectors/"):
        assert read_connector(file, "the example").name == written["name"]
    elif text.startswith("# groundwork.yml") or set(map(str, written)) <= Config.model_fields.keys():
        assert read_config(tmp_path).model_fields_set == written.keys()


@pytest.mark.parametrize("text", examples("sql", "jinja"))
def test_jinja_examples_parse_and_call_macros_rightly(text, duckdb_engine):
    jinja2.Environment(extensions=["jinja2.ext.do"]).parse(text)
    for model in models(text):
        DirectModel(DirectProject(duckdb_engine), "example", Mode.PARSE).render(model)


def add_models(project, page):
    """With dbt's default materialization, which an example must change itself."""
    for text in blocks(page, "sql"):
        for model in models(text):
            project.model(re.match(r"-- models/(\w+)\.sql", model)[1], model, "view")


def add_events(project, source):
    """Real events, in the source's table `customers`. Returns the rows that they leave."""
    json = project.engine.warehouse.json_type
    columns = (
        f"rolling_row_id BIGINT, snowpipe_loaded_at TIMESTAMP, record_content {json}, record_metadata {json}"
    )
    project.source(source, "customers", columns)
    project.engine.insert(
        f"{source}.customers", [(n, "2024-01-01", *one) for n, one in enumerate(capture("basic"))]
    )
    return sorted((int(row["id"]), row["name"]) for row in expected("basic"))


def test_the_cdc_examples_equal_the_source(project):
    live = add_events(project, "shop")
    add_models(project, DOCS / "cdc.md")
    project.run()
    assert project.rows("customers", "id, name", "NOT is_deleted") == live
    assert project.rows("customers_history", "id, name", "snowflake_valid_to IS NULL") == live


def test_the_readme_example_equals_the_source(project):
    live = add_events(project, "raw")
    add_models(project, ROOT / "README.md")
    project.run()
    assert project.rows("customers", "id, name", "NOT is_deleted") == live


def test_the_vault_examples_keep_each_version_after_a_purge(project):
    project.source("raw", "customer", "id INT, name TEXT, city TEXT, country TEXT, loaded_at TIMESTAMP")
    add_models(project, DOCS / "vault.md")
    for day, city in enumerate(["Oslo", "Oslo", "Rome"], 1):
        project.engine.execute("DELETE FROM raw.customer WHERE TRUE")
        project.engine.insert("raw.customer", [(1, "Ada", city, f"of {city}", f"2024-01-0{day}")])
        project.run()
    assert project.rows("hub_customer", "id", "rsrc = 'crm'") == [(1,)]
    assert project.rows("sat_customer", "city", "rsrc = 'crm'") == [("Oslo",), ("Rome",)]
    assert project.rows("cities", "city, country", "rsrc = 'crm'") == [
        ("Oslo", "of Oslo"),
        ("Rome", "of Rome"),
    ]


def macro_example(macro):
    return next(text for text in blocks(DOCS / "vault-macros.md", "sql") if f"{macro}(" in text)


@DUCKDB_ONLY
def test_the_cdc_sat_example_has_each_name(project):
    add_events(project, "raw")
    fields = ["name", {"city": {"type": "text", "optional": True}}]
    arguments = f"source('raw', 'customers'), {fields}, is_incremental(), 'scd4', 'postgresql'"
    project.model(
        "customer_changes", f"{{{{ debezium_stg.to_stg_layer_scd({arguments}, with_sequence=true) }}}}"
    )
    project.model("sat", macro_example("groundwork.cdc_sat"))
    for name, text in zip(("stg_changes", "hub"), models(macro_example("datavault4dbt.hub")), strict=True):
        project.model(name, text)
    project.run()
    assert project.rows("hub", "hk_customer") == project.rows("sat", "DISTINCT hk_customer")
    changes = project.rows("customer_changes", "DISTINCT name", "snowflake_op <> 'd'")
    assert changes and project.rows("sat", "DISTINCT name", f"NOT is_deleted AND {REAL}") == changes


@DUCKDB_ONLY
def test_the_bridge_example_walks_from_customer_to_product(project):
    project.source("raw", "t", "customer INT, sale INT, product INT, loaded_at TIMESTAMP")
    project.engine.insert("raw.t", [(1, 2, product, "2024-01-01") for product in (3, 4)])
    hashes = {"hk_customer": "customer", "hk_order": "sale", "hk_product": "product"}
    links = {"order": ("hk_order_customer", "hk_customer"), "item": ("hk_item", "hk_product")}
    for name, (key, other) in links.items():
        hashes[key] = ["sale", hashes[other]]
        link = call("link", link_hashkey=key, foreign_hashkeys=["hk_order", other], source_models="stg")
        project.model(f"link_{name}", link)
    project.model("stg", stage(hashed_columns=hashes), "view")
    hub = call("hub", hashkey="hk_customer", business_keys="customer", source_models="stg")
    project.model("hub_customer", hub)
    tracked = {"tracked_hashkey": "hk_order_customer", "source_is_single_batch": False}
    project.model("eff_order", call("eff_sat_v0", source_model="stg", **tracked))
    day = {"start_date": "2024-01-02", "end_date": "2024-01-02", "daily_snapshot_time": "07:00:00"}
    project.model("days", call("control_snap_v0", **day))
    project.model("bridge", macro_example("groundwork.bridge"))
    project.run()
    path = "hk_customer, hk_order, hk_product"
    assert project.rows("bridge", path) == project.rows("stg", path, REAL)


def test_the_settings_examples_are_read_as_they_say(tmp_path):
    (tmp_path / ".env").write_text(blocks(DOCS / "input.md", "sh")[0])
    with mock.patch.dict(os.environ, clear=True):
        assert load_dotenv(tmp_path) == {
            "USER_PREFIX": "ann",
            "REGION": "eu",
            "RAW_SCHEMA": "ann_raw",
            "PASSWORD": "pa ss #1",
            "KEY_FILE": r"C:\keys\new.p8",
        }
    (file := tmp_path / "kafka").write_text(blocks(DOCS / "landing.md", "properties")[0])
    settings = read_settings("localhost:9092", None, file, {})
    assert settings.client["security.protocol"] == "SASL_SSL" and "url" in settings.registry


def test_the_stated_limits_are_those_in_force():
    rows = dict(re.findall(r"^\| (.*?) \| (.*) \|$", read(DOCS / "input.md"), re.MULTILINE))
    assert rows.items() >= {
        ("A YAML file, `.env` or Kafka settings", f"{reading.MAX_FILE_BYTES >> 20} MiB"),
        ("YAML's nesting", f"{reading.MAX_YAML_DEPTH} levels"),
        ("A line of events, after unzipping", f"{MAX_LINE_BYTES >> 20} MiB"),
        ("A CDC model", f"{MAX_FIELDS:,} fields"),
    }
    assert f"{reading.MAX_YAML_VALUES:,} values" in rows["YAML, with its aliases expanded"]


def test_the_migration_examples_run(postgres_engine):
    postgres_engine.execute("CREATE SCHEMA shop")
    names = {"this": SimpleNamespace(schema="shop"), "target": {"name": "prod"}, "config": lambda **_: ""}
    for text in blocks(DOCS / "migrations.md", "sql"):
        postgres_engine.execute(jinja2.Template(text).render(names))
    assert postgres_engine.query("SELECT note FROM shop.audit_log") == [("set up on prod",)]


def typed_commands():
    for page in PAGES:
        text = "".join(blocks(page, "sh", "console")).replace("\\\n", " ")
        for line in re.findall(r"(?:^|\$ |\| )groundwork ([^|>&\n]*)", text, re.MULTILINE):
            # A synopsis brackets what is optional.
            yield pytest.param(
                shlex.split(re.sub(r"\[(--[\w-]+)]", r"\1", line), comments=True), id=line[:40]
            )


@pytest.mark.parametrize("words", list(typed_commands()))
def test_commands_in_examples_exist_with_their_options(words):
    command = main
    while words and words[0] in subcommands(command):
        command, words = subcommands(command)[words[0]], words[1:]
    _, left_over, _ = command.make_parser(click.Context(command)).parse_args(list(words))
    assert not left_over


def test_the_reference_lists_exactly_the_commands_and_their_options():
    section = read(DOCS / "reference.md").partition("## groundwork.yml")[0]
    rows = re.findall(r"^\| `([a-z]+(?: [a-z]+)?)[^|]*\|[^|]*\|(.*)\|$", section, re.MULTILINE)
    listed = {name: set(re.findall(r"--[\w-]+", options)) - SHARED_OPTIONS for name, options in rows}
    assert listed == {
        name: {max(one.opts, key=len) for one in command.params if isinstance(one, click.Option)}
        - SHARED_OPTIONS
        for name, command in commands()
    }


def test_the_reference_names_every_key_and_var():
    keys = {key for spec in (Config, Environment, Job, Schedule) for key in spec.model_fields}
    source = "".join(map(read, (ROOT / "src").rglob("*.py")))
    variables = set(re.findall(r'"(groundwork\.[a-z]+_\w+)"', source)) - {
        "groundwork.former_packages"
    }  # a meta key
    assert variables
    named = set(re.findall(r"`([\w.]+)`", read(DOCS / "reference.md")))
    assert keys <= named
    assert variables == {name for name in named if re.fullmatch(r"groundwork\.\w+_\w+", name)}


def test_the_paths_that_the_architecture_names_exist():
    paths = re.findall(r"`((?:\w+/)+(?:\w+\.\w+)?)`", read(DOCS / "architecture.md"))
    folders = (ROOT, ROOT / "src/dbt_groundwork", ROOT / "src/dbt_groundwork/exporting")
    missing = {path for path in paths if not any((folder / path).exists() for folder in folders)}
    assert missing == {"models/"}  # a connector's own


def anchors(page):
    headings = re.findall(r"^#+ (.*)", _BLOCK.sub("", read(page)), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_relative_links_resolve(page):
    broken = []
    for link in re.findall(r"]\((?!\w+:)([^)\s]+)\)", _BLOCK.sub("", read(page))):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and target.suffix == ".md" and anchor not in anchors(target)):
            broken.append(link)
    assert not broken
