import sys
from xml.etree import ElementTree

import pytest

from benchmarks import chart
from benchmarks.harness import start, timed


def test_a_commands_peak_memory_is_its_own():
    ballast = b"x" * 2**27
    small, large = (timed(start(sys.executable, "-c", f"b'x' * 2**{power}")) for power in (10, 26))
    assert small.peak_mib < 64 < large.peak_mib < len(ballast) / 2**20
    with pytest.raises(SystemExit, match=r"(?s)failed.*the reason"):
        timed(start(sys.executable, "-c", "raise SystemExit('the reason')"))


def test_the_chart_shows_each_bars_last_result_and_names_what_is_missing(capsys):
    row = {"benchmark": "vault", "engine": "postgres", "side": "datavault4dbt", "size": "usual"}
    results = [
        {**row, "case": "first load", "ratio": 2},
        {**row, "case": "first load", "ratio": 4},
        {**row, "case": "first load", "ratio": 9, "size": "small"},
        {**row, "case": "1% batch", "ratio": 0.25},
    ]
    picture = ElementTree.fromstring(chart.draw(chart.ratios(results, "usual")))
    assert "datavault4dbt: Nothing new" in capsys.readouterr().err
    assert {"4.0x", "0.25x"} <= set(picture.itertext())
    faster, slower = picture.findall("{*}rect[@fill]")
    assert faster.get("width") == slower.get("width")
    assert float(slower.get("x")) < float(faster.get("x"))
