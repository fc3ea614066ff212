"""The real client's TLS and SASL, with settings from a file and from the environment."""

import shutil
from contextlib import closing

import pytest

from dbt_groundwork.cdc.landing.kafka import topic as topic_module
from dbt_groundwork.cdc.landing.kafka.settings import ENV_PREFIX, read_settings
from dbt_groundwork.errors import GroundworkError
from tests.landing.gateway import Gateway, certificate
from tests.landing.helpers import stored

PASSWORD, KEY_PASSWORD = "pa$$ w=rd:#é\\", "key-hunter2"
pytestmark = pytest.mark.skipif(not shutil.which("openssl"), reason="needs the openssl program")


@pytest.fixture
def secured(cluster, tmp_path):
    """A gateway's address, and the settings that it wants."""
    server, client = certificate(tmp_path, "server"), certificate(tmp_path, "client", KEY_PASSWORD)
    with Gateway(cluster, server, client[0], ("warehouse", PASSWORD)) as gateway:
        yield (
            gateway.address,
            {
                "security.protocol": "SASL_SSL",
                "sasl.mechanisms": "PLAIN",
                "sasl.username": "warehouse",
                "sasl.password": PASSWORD,
                "ssl.ca.location": server[0],
                "ssl.certificate.location": client[0],
                "ssl.key.location": client[1],
                "ssl.key.password": KEY_PASSWORD,
            },
        )


def as_variables(settings):
    return {ENV_PREFIX + name.upper().replace(".", "_"): str(value) for name, value in settings.items()}


@pytest.mark.parametrize("engine", ["duckdb"], indirect=True)
@pytest.mark.parametrize("place", ["file", pytest.param("environment", marks=pytest.mark.slow)])
def test_a_secured_topic_lands(dbt_project, topic, secured, monkeypatch, place):
    address, settings = secured
    arguments = ["land", "--kafka", address, "--topic", topic.name, "--into", "raw.events"]
    if place == "file":
        dbt_project.write(
            "kafka.properties", "".join(f"{name}={value}\n" for name, value in settings.items())
        )
        arguments += ["--kafka-config", "kafka.properties"]
    else:
        for name, value in as_variables(settings).items():
            monkeypatch.setenv(name, value)
    topic.send(b'{"n":1}', b'{"n":2}')
    said = dbt_project.groundwork(*arguments).output
    assert [content for content, _ in stored(dbt_project.engine)] == [{"n": 1}, {"n": 2}]
    logs = "".join(path.read_text() for path in dbt_project.root.rglob("*.log"))
    assert not any(secret in said + logs for secret in (PASSWORD, KEY_PASSWORD))


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        ({"sasl.password": "wrong-hunter2"}, r"Authentication failed: \*\*\*"),
        ({"ssl.key.password": "wrong-hunter2"}, r"ssl\.key\.location failed"),
        ({"ssl.ca.location": "client.pem"}, "certificate verify failed"),
        ({"sasl.jaas.config": 'required password="wrong-hunter2";'}, "JAAS"),
    ],
)
def test_a_wrong_setting_is_told_without_any_secret(
    topic, secured, monkeypatch, tmp_path, capfd, wrong, cause
):
    monkeypatch.setattr(topic_module, "TIMEOUT_SECONDS", 1.0)
    monkeypatch.chdir(tmp_path)
    address, settings = secured
    given = read_settings(address, None, None, as_variables(settings | wrong))
    with (
        pytest.raises(GroundworkError, match=cause) as raised,
        closing(topic_module.Topic(topic.name, given)) as reader,
    ):
        reader.extents()
    said = "".join((str(raised.value), repr(given), *capfd.readouterr()))
    assert "hunter2" not in said and PASSWORD not in said
