"""The engine of `pytest --engine snowflake`: dbt-snowflake and its connector, on the stand-in fakesnow."""

import os
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

# Before the connector's first use: by default it probes cloud metadata addresses.
os.environ.update(SNOWFLAKE_DISABLE_PLATFORM_DETECTION="true", AWS_EC2_METADATA_DISABLED="true")

from tests.support.profile_engine import engine_on
from tests.support.profile_target import Target
from tests.support.profile_unfit import leave_out

ROOT = Path(__file__).parents[2]


@contextmanager
def stand_in():
    """Yields a dbt target's settings."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = [
            ROOT / ".venv-fakesnow/bin/python",
            "-m",
            "tests.support.snowflake_server",
            str(listener.fileno()),
        ]
        # It ends when its input does, so it cannot outlive us.
        with subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, pass_fds=[listener.fileno()]):
            port = listener.getsockname()[1]
            listener.close()
            yield {
                "type": "snowflake",
                "account": "fakesnow",
                "user": "fake",
                "password": "unused",
                "host": "127.0.0.1",
                "port": port,
                "protocol": "http",
                "database": "groundwork",
                "schema": "analytics",
                "warehouse": "w",
                "connect_retries": 0,
            }


def pytest_configure(config):
    config.addinivalue_line(
        "filterwarnings", "ignore:The 'insecure_mode':DeprecationWarning"
    )  # dbt passes it


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    leave_out(config, items, "snowflake")


@pytest.fixture(scope="session")
def snowflake_target():
    with stand_in() as output:
        yield Target(output)


@pytest.fixture
def snowflake_engine(snowflake_target, request):
    with engine_on(snowflake_target, request) as engine:
        yield engine
