"""`.env` as people write and save it."""

import os
from unittest import mock

import pytest

from dbt_groundwork.config.dotenv import load_dotenv
from dbt_groundwork.errors import GroundworkError


@pytest.fixture
def load(tmp_path):
    def written(text):
        (tmp_path / ".env").write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_dotenv(tmp_path)

    with mock.patch.dict(os.environ, GW_SHELL="shell"):
        yield written


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("\ufeffGW_A=Zoë\r\n", "Zoë"),
        ("export GW_A = a b  # note", "a b"),
        ("GW_A=p#$s{{ w }}'", "p#$s{{ w }}'"),
        (r"GW_A=C:\new\table", r"C:\new\table"),
        (r"GW_A='C:\new\table'", r"C:\new\table"),
        (r'GW_A="C:\\new\\table"', r"C:\new\table"),
        (r'GW_A="C:\Users\Zoë"', r"C:\Users\Zoë"),
        (r'GW_A="-----BEGIN\nkey"', "-----BEGIN\nkey"),
        ("GW_SHELL=file\nGW_A=${GW_SHELL}_raw", "shell_raw"),
        ("GW_A=1\nGW_BARE\nGW_A=${GW_A}${GW_UNSET}${GW_UNSET:-2}", "12"),
        ("GW_A=", ""),
    ],
)
def test_a_value(load, line, value):
    assert load(line) == {"GW_A": value}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("GW_A=1\n\n\nGW_B: hunter2", "line 4: write each line as NAME=value"),
        ('GW_A=1\nGW_B="C:\\Users\\ann\\hunter2"', "line 2: .* single quotes"),
        (b"GW_A=1\n" + "GW_B=hunter2\r\n".encode("utf-16-le"), "line 2: .*PowerShell"),
        ("GW_B=hunter2".encode("utf-16"), "Save it as UTF-8"),
    ],
)
def test_a_bad_line_is_named_but_not_shown(load, text, message):
    with pytest.raises(GroundworkError, match=message) as raised:
        load(text)
    assert "hunter2" not in str(raised.value) and "GW_A" not in os.environ
