"""groundwork.yml as people write and save it."""

import pytest

from dbt_groundwork.config.file import Config, read_config
from dbt_groundwork.config.reading import MAX_FILE_BYTES
from dbt_groundwork.errors import GroundworkError

CLEAN = """\
# Café settings
environments:
  prod: {}
  userdev:
    clone_from: prod
    schema_prefix: "{{ env_var('GW_TEST_PREFIX') }}_"
long_running: ["tag:heavy"]
commands:
  run_marts: >-
    build
    --select marts
jobs:
  - {name: café, tasks: ["dbt:run_marts"]}
schedules:
  - {name: 2024, job: café, interval: "0 8 * * 1,3,5"}
"""


@pytest.fixture
def read(tmp_path):
    def written(text):
        (tmp_path / "groundwork.yml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_config(tmp_path)

    return written


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\ufeff" + CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n").rstrip(),
        CLEAN.replace(":\n", ":  \n"),
        f"\n\n---\n{CLEAN}\n\n...\n",
        CLEAN + "connectors:\n",
        CLEAN.replace("prod: {}", "prod: {clone_from: , schema_prefix: , databases: }"),
    ],
    ids=["crlf", "cr", "bom", "notepad", "spaces", "markers", "empty key", "empty inner keys"],
)
def test_the_way_it_is_saved_changes_nothing(read, saved):
    config = read(saved)
    assert config == read(CLEAN)
    assert (config.commands, config.jobs[0].name) == ({"run_marts": "build --select marts"}, "café")


@pytest.mark.parametrize("text", ["", "\ufeff", "\r\n", "# nothing yet\n", "---\n", "{}"])
def test_an_empty_file_is_enough(read, text):
    assert read(text) == Config()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.encode("utf-16"), "Save it as UTF-8"),
        (f"\n{CLEAN}".encode("cp1252"), r"\(line 2\). Save it as UTF-8"),
        ("jobs: []".encode("utf-16-le"), "not valid YAML"),
        ("environments:\n\tprod: {}", "line 2.*spaces, not tabs"),
        ("environments:\n\xa0\xa0prod: {}", "line 2.*no-break space"),
        ("connectors:\xa0[iterable]\njobs: []", "Line 1 has a no-break space"),
        ("```yaml\njobs: []\n```", "line 1.*Remove the ``` lines"),
        ('connectors: ["specs\\shop.yml"]', "line 1.*Use single quotes"),
        ('connectors: ["C:\\Users\\shop.yml"]', "line 1.*Use single quotes"),
        ("commands:\n  a: |\n    x\n\n    \ty\n  b: @c", "line 6.*in quotes"),
        ("jobs: [\n", "line 2: not valid YAML"),
        ("long_running: [{{ env_var('X') }}]", "in quotes"),
        ("schedules:\n- name: s\n  interval: @daily", "line 3.*in quotes"),
        ("schedules:\n- name: s\n  interval: */5 * * * *", "line 3.*in quotes"),
        ("jobs: []\n---\njobs: []", "line 2: not valid YAML"),
        ("jobs: []\nlong_running: []\njobs: []", "line 3.*'jobs' is set twice"),
        ("environments:\n  dev: {}\n  dev: {}", "line 3.*'dev' is set twice"),
        ("Jobs: []", "'Jobs' is not a known key. Did you mean 'jobs'"),
        ("job:", "'job' is not a known key"),
        ("environments: {dev: {clone-from: prod}}", "environments.dev.clone-from.*Did you mean 'clone_from'"),
        ("schedules: [{name: s, job: j}]", "'schedules.0.interval' is required"),
        ("long_running: tag:heavy", "'long_running': Input should be a list"),
        ("commands: [a]", "'commands': Input should be a mapping"),
        ("- jobs", "should be a mapping"),
        ("[]", "should be a mapping"),
        ("false", "should be a mapping"),
        ("long_running: ['{{ env_var(']", "cannot render"),
        ("long_running: ['{{ env_var() }}']", "cannot render"),
        ("long_running: ['{{ 1 / 0 }}']", "cannot render"),
        ("long_running: ['{{ target.name }}']", "'target' is undefined"),
        (
            "long_running: [\"{{ env_var('GW_TEST_UNSET') }}\"]",
            "needs the environment variable GW_TEST_UNSET",
        ),
    ],
)
def test_a_mistake_is_named(read, text, message):
    with pytest.raises(GroundworkError, match=message) as raised:
        read(text)
    assert "groundwork.yml" in str(raised.value)


def test_env_var_fills_in_text_once(read, monkeypatch):
    monkeypatch.setenv("GW_TEST_SET", "a: {{ b }} # 'c'")
    text = """long_running: ["{{ env_var('GW_TEST_SET') }}", "{{ env_var('GW_TEST_UNSET', 'X') | lower }}"]"""
    assert read(text).long_running == ("a: {{ b }} # 'c'", "x")


def test_only_the_target_in_use_needs_its_variables(read, monkeypatch):
    config = read(CLEAN)
    assert config.environment("prod").schema_prefix == ""
    with pytest.raises(GroundworkError, match=r"environment 'userdev' needs .* GW_TEST_PREFIX"):
        config.environment("userdev")
    monkeypatch.setenv("GW_TEST_PREFIX", "ann")
    assert config.environment("userdev").schema_prefix == "ann_"


def test_anchors_and_merges_work(read):
    text = "environments:\n  prod:\n  a: &dev {clone_from: prod, schema_prefix: a_}\n"
    text += "  b: {<<: *dev, schema_prefix: b_}"
    environment = read(text).environment("b")
    assert (environment.clone_from, environment.schema_prefix) == ("prod", "b_")


def doubling(levels):
    lines = (f"k{n}: &k{n} [*k{n - 1}, *k{n - 1}]" for n in range(1, levels))
    return "\n".join(["k0: &k0 [x]", *lines])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (lambda: "#" * (MAX_FILE_BYTES + 1), "larger than 16 MiB"),
        (lambda: "jobs: " + "[" * 65 + "]" * 65, "nested over 64 deep"),
        (lambda: doubling(40), "expands to over 1,000,000 values"),
        (lambda: "jobs: &self [*self]", "expands to over"),
    ],
    ids=["size", "depth", "aliases", "cycle"],
)
def test_a_file_past_a_limit_is_refused(read, text, message):
    with pytest.raises(GroundworkError, match=message):
        read(text())


def test_a_large_real_file_is_within_the_limits(read):
    jobs = "".join(f"- {{name: job_{n}, tasks: *tasks}}\n" for n in range(2000))
    assert len(read(f"jobs:\n- {{name: first, tasks: &tasks [a, b]}}\n{jobs}").jobs) == 2001


def test_a_folder_in_its_place(tmp_path):
    (tmp_path / "groundwork.yml").mkdir()
    with pytest.raises(GroundworkError, match="Cannot read"):
        read_config(tmp_path)


def test_values_are_read_as_they_are_written(read):
    env = {"on": "no", "V": "1.10", "AT": "12:30", "ZIP": "01234", "B": "true", "D": "2024-01-01", "N": "7"}
    written = ", ".join(f"{name}: {value}" for name, value in env.items())
    (one,) = read(
        f"schedules: [{{name: s, job: j, interval: x, catch_up: no, env: {{{written}}}}}]"
    ).schedules
    assert (one.env, one.catch_up) == (env, False)


def test_an_unknown_key_is_offered_only_those_of_its_own_section(read):
    with pytest.raises(
        GroundworkError, match="Choose from: name, job, interval, timezone, target, env, catch_up"
    ):
        read("schedules: [{name: s, job: j, interval: x, zzz: 1}]")
