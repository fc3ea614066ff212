"""`python -m benchmarks.chart RESULTS SVG`: draw the headline ratios of a file that `--output` wrote."""

import json
import math
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import click

from benchmarks.harness import SIZES


class Group(NamedTuple):
    title: str
    benchmark: str
    engine: str
    side: str
    bars: dict[str, str]
    """Each bar's label, and how its case's name ends."""


_LOADS = {"First load": "first load", "1% batch": "1% batch", "Nothing new": "nothing new"}
_FIRST_BUILD = {"First build": "first build"}
HEADLINES = (
    Group("Vault on PostgreSQL, against datavault4dbt", "vault", "postgres", "datavault4dbt", _LOADS),
    Group("Vault on DuckDB, against datavault4sqlglot (SQL)", "vault", "duckdb", "datavault4sqlglot", _LOADS),
    Group(
        "Iterable on PostgreSQL, against fivetran/iterable (SQL)",
        *("iterable", "postgres", "iterable"),
        {"First build": "first build, SQL", "1% batch": "1% batch, SQL"},
    ),
    *(
        Group(f"CDC on {name}, against latest row per key (SQL)", "cdc", key, "baseline", _FIRST_BUILD)
        for key, name in (("duckdb", "DuckDB"), ("postgres", "PostgreSQL"))
    ),
    Group(
        "Migrations, against as many dbt models", "migrations", "postgres", "dbt models", {"Apply": "files"}
    ),
    Group("Clone, against pg_dump | psql", "clone", "postgres", "pg_dump | psql", {"First": "first clone"}),
    Group("Clone, against dbt clone", "clone", "postgres", "dbt clone", {"Refresh": "nothing changed"}),
)

# Mid tones, which read on white and on near-black. A page's theme need not be the system's.
_INK, _FASTER, _SLOWER = "#737b85", "#2f81f7", "#d1740f"
_WIDTH, _LEFT, _RIGHT, _ROW, _BAR = 640, 150, 585, 20, 13


def ratios(results, size):
    """For each group's title, its bars' ratios. Of several results for one bar, the last counts."""
    found = {}
    for group in HEADLINES:
        wanted = (group.benchmark, group.engine, group.side, size)
        rows = [
            row for row in results if (row["benchmark"], row["engine"], row["side"], row["size"]) == wanted
        ]
        for label, ending in group.bars.items():
            values = [row["ratio"] for row in rows if row["case"].endswith(ending)]
            if values and values[-1]:
                found.setdefault(group.title, {})[label] = values[-1]
            else:
                click.echo(f"Left out, for want of a result: {group.title}: {label}", err=True)
    return found


def draw(groups):
    """Bars start at 1x on a logarithmic scale, so twice as slow is as long as twice as fast."""
    powers = [math.log2(ratio) for bars in groups.values() for ratio in bars.values()]
    low, high = min(*powers, 0), max(*powers, 1)
    height = _ROW * (len(powers) + 1.3 * len(groups) + 2.5)
    root = Element("svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {_WIDTH} {height:g}", role="img")
    root.attrib.update({"width": str(_WIDTH), "font-family": "sans-serif", "font-size": "13", "fill": _INK})
    SubElement(root, "title").text = "How many times as fast dbt-groundwork is"

    def across(ratio):
        return _LEFT + (math.log2(ratio) - low) / (high - low) * (_RIGHT - _LEFT)

    def add(tag, text=None, **attributes):
        shown = {name: f"{it:.1f}" if isinstance(it, float) else str(it) for name, it in attributes.items()}
        SubElement(root, tag, {name.replace("_", "-"): it for name, it in shown.items()}).text = text

    y, even = 0.0, across(1)
    for title, bars in groups.items():
        y += 1.3 * _ROW
        add("text", title, x=4, y=y - 6, font_weight="bold")
        add("rect", x=even - 0.5, y=y, width=1, height=_ROW * len(bars))
        for label, ratio in bars.items():
            start, end = sorted((even, across(ratio)))
            colour = _FASTER if ratio >= 1 else _SLOWER
            add("text", label, x=16, y=y + 14)
            add("rect", x=start, y=y + (_ROW - _BAR) / 2, width=end - start, height=_BAR, fill=colour)
            add("text", f"{ratio:.{0 if ratio >= 10 else 1 if ratio >= 1 else 2}f}x", x=end + 6, y=y + 14)
            y += _ROW
    for power in range(math.ceil(low), math.floor(high) + 1):
        add("rect", x=across(2**power) - 0.5, y=y + 2, width=1, height=5)
        add("text", f"{2**power:g}x", x=across(2**power), y=y + _ROW, text_anchor="middle", font_size=11)
    caption = "Times as fast, on a logarithmic scale. Left of 1x is slower."
    add("text", caption, x=(_LEFT + _RIGHT) / 2, y=y + 2 * _ROW, text_anchor="middle", font_size=11)
    indent(root)
    return tostring(root, encoding="unicode") + "\n"


@click.command()
@click.argument("results", type=click.File(encoding="utf-8-sig"))
@click.argument("svg", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--size", type=click.Choice(SIZES), default="usual", show_default=True)
def main(results, svg, size):
    if not (groups := ratios([json.loads(line) for line in results if line.strip()], size)):
        raise click.ClickException(f"{results.name} has no headline result of the size {size}.")
    svg.write_text(draw(groups), encoding="utf-8")


if __name__ == "__main__":
    main()
