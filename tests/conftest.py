import gc
import os
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import HealthCheck, settings

from tests.support.direct import DirectProject
from tests.support.engines import DuckDBEngine, PostgresEngine
from tests.support.projects import DbtProject
from tests.support.servers import PostgresServer, postgres_bin

os.environ.update(DO_NOT_TRACK="1", DBT_SEND_ANONYMOUS_USAGE_STATS="false")
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
TESTS = Path(__file__).parent
USUAL_ENGINES = ("duckdb", "postgres")


def pytest_addoption(parser):
    parser.addoption("--through-dbt", action="store_true", help="run the `project` fixture through real dbt")
    parser.addoption(
        "--engine",
        metavar="NAME",
        help="run only the tests that take any engine, on this one (see tests/support/NAME_engine.py)",
    )


def pytest_configure(config):
    """Another engine is a plugin, with the fixture `NAME_engine` and any hooks that it needs."""
    if (name := config.getoption("--engine")) not in (None, *USUAL_ENGINES):
        config.pluginmanager.import_plugin(f"tests.support.{name}_engine")


def pytest_ignore_collect(collection_path, config):
    """tests/NAME holds an engine's own tests, which need its virtual environment."""
    name = collection_path.name
    own = collection_path.parent == TESTS and (TESTS / "support" / f"{name}_engine.py").exists()
    return True if own and name != config.getoption("--engine") else None


def pytest_generate_tests(metafunc):
    chosen = any("engine" in _parameters(mark) for mark in metafunc.definition.iter_markers("parametrize"))
    if "engine" in metafunc.fixturenames and not chosen:
        name = metafunc.config.getoption("--engine")
        metafunc.parametrize("engine", [name] if name else USUAL_ENGINES, indirect=True)


def _parameters(mark):
    names = mark.args[0]
    return names.replace(",", " ").split() if isinstance(names, str) else names


def pytest_collection_modifyitems(config, items):
    if not (name := config.getoption("--engine")):
        return

    def fits(item):
        others = {"postgres_server", *(f"{usual}_engine" for usual in USUAL_ENGINES)}
        if name not in USUAL_ENGINES and others & set(item.fixturenames):
            return False
        if "engine" in item.fixturenames:
            return item.callspec.params.get("engine") == name
        return f"{name}_engine" in item.fixturenames or item.path.is_relative_to(TESTS / name)

    config.hook.pytest_deselected(items=[item for item in items if not fits(item)])
    items[:] = filter(fits, items)


@pytest.fixture(scope="session", autouse=True)
def quicker_dbt():
    """What dbt does once in a real process, it does hundreds of times in this one."""
    from dbt_common.behavior_flags import BehaviorFlagRendered
    from dbt_common.tests import enable_test_caching

    enable_test_caching()  # of its own parsed macros
    gc.set_threshold(50_000, 5, 5)
    # It inspects the whole stack for a name in a log line, which takes seconds under xdist.
    with patch.object(BehaviorFlagRendered, "_default_source", staticmethod(lambda: "dbt")):
        yield


@pytest.fixture(scope="session")
def postgres_server():
    if postgres_bin() is None:
        (pytest.fail if os.environ.get("GROUNDWORK_REQUIRE_POSTGRES") else pytest.skip)(
            "no PostgreSQL binaries"
        )
    with PostgresServer() as server:
        yield server


@pytest.fixture
def duckdb_engine(tmp_path):
    engine = DuckDBEngine(tmp_path)
    yield engine
    engine.release()


@pytest.fixture
def postgres_engine(postgres_server):
    engine = PostgresEngine(postgres_server)
    engine.clear()
    yield engine
    engine.release()


@pytest.fixture
def engine(request):
    """Each warehouse in turn. To keep a test to one, parametrize `engine` indirectly."""
    return request.getfixturevalue(f"{request.param}_engine")


@pytest.fixture
def dbt_project(engine, tmp_path):
    return DbtProject(engine, tmp_path / "project")


@pytest.fixture
def project(request, engine):
    """For the behaviour suite."""
    through_dbt = request.config.getoption("--through-dbt")
    return request.getfixturevalue("dbt_project") if through_dbt else DirectProject(engine)
