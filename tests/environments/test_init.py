import contextlib
import re
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest
import yaml
from click.testing import CliRunner

from dbt_groundwork.cli import main
from dbt_groundwork.config.file import Config, read_config


def init(folder, *arguments):
    with contextlib.chdir(folder):
        ran = CliRunner().invoke(main, ["init", *arguments], catch_exceptions=False)
    assert ran.exit_code == 0, ran.output
    return ran.output


def files(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_an_existing_project_gains_only_what_it_lacks(tmp_path):
    (tmp_path / "dbt_project.yml").write_text("name: shop\nmacro-paths: [jinja]")
    (tmp_path / "jinja").mkdir()
    (tmp_path / "jinja/own.sql").write_text("{%- macro  generate_schema_name(a, b) -%}x{% endmacro %}")
    before = files(tmp_path)
    assert "would create" in init(tmp_path, "--dry-run") and files(tmp_path) == before
    assert "`model-paths`" in init(tmp_path / "jinja")
    added = {name: text for name, text in files(tmp_path).items() if before.get(name) != text}
    assert set(added) == {"groundwork.yml", "jinja/groundwork_naming.sql", ".gitignore"}
    assert added[".gitignore"] == b".env\n"
    macros = added["jinja/groundwork_naming.sql"]
    assert b"generate_database_name" in macros and b"generate_schema_name" not in macros
    assert read_config(tmp_path) == Config()


@pytest.mark.parametrize(
    ("written", "added"),
    [
        (b"", b".env\n"),
        (b"env/\n.env/\n# .env\n", b".env\n"),
        (b"# caf\xe9\r\ntarget/", b"\r\n.env\r\n"),
        (b"/.env \r\n", b""),
        (b"**/.env*\n", b""),
        (b"!.env\n", b""),
    ],
)
def test_git_is_told_to_ignore_dotenv_once(tmp_path, written, added):
    (tmp_path / "dbt_project.yml").write_text("name: shop")
    (file := tmp_path / ".gitignore").write_bytes(written)
    assert ("would add .env" in init(tmp_path, "--dry-run")) == bool(added) and file.read_bytes() == written
    for _ in range(2):
        init(tmp_path)
        assert file.read_bytes() == written + added


def test_a_new_project_in_a_repository_ignores_its_database_too(tmp_path):
    (file := tmp_path / ".gitignore").write_text("logs/\n")
    init(tmp_path)
    lines = file.read_text().split()
    assert {"*.duckdb", ".env", "target/"} <= set(lines) and lines.count("logs/") == 1


def test_nothing_is_overwritten(tmp_path):
    init(tmp_path)
    for name in files(tmp_path):
        with (tmp_path / name).open("a") as file:
            file.write("# mine\n")
    before = files(tmp_path)
    assert "created" not in init(tmp_path) and files(tmp_path) == before


@pytest.mark.parametrize("folder", ["shop", "No", "null"])
def test_the_example_environment_clones_the_new_projects_own_target(tmp_path, folder):
    (root := tmp_path / folder).mkdir()
    assert "`model-paths`" not in init(root)
    name = yaml.safe_load((root / "dbt_project.yml").read_text())["profile"]
    assert isinstance(name, str)
    profile = yaml.safe_load((root / "profiles.yml").read_text())[name]
    assert re.findall(r"clone_from: (\w+)", (root / "groundwork.yml").read_text()) == [*profile["outputs"]]


@pytest.mark.slow
def test_an_empty_folder_becomes_a_project_that_builds(tmp_path):
    (root := tmp_path / "2 Shops é").mkdir()
    init(root)
    (root / "models/one.sql").write_text("select 1 as id")
    dbt = Path(sys.executable).with_name("dbt")
    ran = subprocess.run([dbt, "build"], cwd=root, capture_output=True, text=True)
    assert ran.returncode == 0 and "WARNING" not in ran.stdout, ran.stdout
    with duckdb.connect(
        root / "warehouse.duckdb", config={"autoinstall_known_extensions": False}
    ) as database:
        assert database.execute("SELECT * FROM one").fetchall() == [(1,)]
