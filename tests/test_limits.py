"""Input past each limit in the reference is refused by a process that has little memory and CPU time."""

import gzip
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="other systems do not enforce RLIMIT_AS")

# Each reader runs in a fork of its own, whose caps count from what the imports took.
CAPPED = """
import os, resource, sys
from pathlib import Path

from dbt_groundwork.cdc.landing.files import _Reader
from dbt_groundwork.cdc.landing.kafka.settings import read_settings
from dbt_groundwork.config.dotenv import load_dotenv
from dbt_groundwork.config.file import read_config
from dbt_groundwork.connectors.spec import read_connector
from dbt_groundwork.errors import GroundworkError
from dbt_groundwork.jobs.meltano import Meltano

def events(path):
    reader = _Reader(path.name, path.open("rb"), lambda _: None)
    for piece in reader.pieces():
        reader.parse(piece)

READERS = {
    "groundwork.yml": lambda path: read_config(path.parent),
    "spec.yml": lambda path: read_connector(path, path.name),
    "meltano.yml": Meltano,
    ".env": lambda path: load_dotenv(path.parent),
    "kafka.properties": lambda path: read_settings("", None, path, {}),
    "events.jsonl": events,
}
for line in sys.stdin:
    if not (child := os.fork()):
        memory = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize() + 256 * 2**20
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
        try:
            READERS[Path(line.strip()).name](Path(line.strip()))
            print("read", end="", flush=True)
        except GroundworkError as error:
            print("refused:", *str(error).split(), end="", flush=True)
        os._exit(0)
    print(" status", os.waitpid(child, 0)[1], flush=True)
"""
YAML_FILES = ("groundwork.yml", "spec.yml", "meltano.yml")
MIB = 2**20


@pytest.fixture(scope="module")
def capped():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", CAPPED], **pipes) as process:

        def outcome(path):
            print(path, file=process.stdin, flush=True)
            return process.stdout.readline()

        yield outcome


def doubling(first, step):
    return "\n".join([f"k0: &k0 {first}", *(f"k{n + 1}: &k{n + 1} {step.format(n)}" for n in range(60))])


@pytest.mark.parametrize("name", [*YAML_FILES, ".env", "kafka.properties", "events.jsonl"])
def test_a_file_of_one_huge_line(capped, tmp_path, name):
    with (tmp_path / name).open("wb") as file:
        file.truncate(8192 * MIB)  # sparse
    assert "than 16 MiB" in capped(tmp_path / name)


@pytest.mark.parametrize("name", YAML_FILES)
@pytest.mark.parametrize(
    ("text", "message"),
    [
        (lambda: "jobs: " + "[" * MIB, " nest"),
        (lambda: "- " * MIB, "nested over 64 deep"),
        (lambda: doubling("[x]", "[*k{0}, *k{0}]"), "expands to over"),
        (lambda: doubling("{a: x}", "{{<<: [*k{0}, *k{0}]}}"), "expands to over"),
        (lambda: f"a: &a '{{{{ 1 }}}}{'x' * MIB}'\nlong_running: [{'*a, ' * 10_000}]", "expands to over"),
        (lambda: "jobs: &self [*self]", "expands to over"),
    ],
    ids=["brackets", "dashes", "aliases", "merges", "text", "cycle"],
)
def test_yaml_that_is_deep_or_expands(capped, tmp_path, name, text, message):
    (tmp_path / name).write_text(text())
    assert message in capped(tmp_path / name)


def test_variables_that_expand(capped, tmp_path):
    (tmp_path / ".env").write_text("GW_A=x\n" + "GW_A=${GW_A}${GW_A}\n" * 60)
    assert "expand to over 16 MiB" in capped(tmp_path / ".env")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (lambda: b"{}\n" + b'{"a":' * MIB, "line 2: nested too deeply"),
        (
            lambda: gzip.compress(b'{}\n{"a":"') + gzip.compress(b"x" * MIB) * 8192,
            "line 2: longer than 16 MiB",
        ),
        (lambda: b'{"a":' * 500 + b"1" + b"}" * 500, "read status 0"),
        (lambda: b'{"a":"' + b"x" * (16 * MIB - 8) + b'"}\n', "read status 0"),
    ],
    ids=["deep", "8 GiB in gzip", "deep enough", "long enough"],
)
def test_events(capped, tmp_path, data, message):
    (tmp_path / "events.jsonl").write_bytes(data())
    assert message in capped(tmp_path / "events.jsonl")
