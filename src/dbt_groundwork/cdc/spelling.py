"""Tells a misspelt field from one that the source has not sent yet, which is ordinary."""

import re

from sqlglot import exp

from dbt_groundwork.cdc.shapes import shape_events
from dbt_groundwork.cdc.stream import Stream
from dbt_groundwork.loading import ADOPTING, Loader, Mode
from dbt_groundwork.sql import Columns, Node, any_of, fill, literal, template, union_all

SAMPLE_ROWS = 200

_SAMPLE = template("""
    SELECT row_text, :has_a_field AS has_a_field FROM (
        SELECT :row_text AS row_text FROM :shaped AS s WHERE :row_text IS NOT NULL LIMIT :limit
    ) AS s
""")
_SUSPECT = template("""
    SELECT :name AS field FROM :sample AS s
    HAVING MAX(CASE WHEN :is_present THEN 1 ELSE 0 END) = 0
        AND (MAX(CASE WHEN :is_near THEN 1 ELSE 0 END) = 1
            OR NOT EXISTS (SELECT 1 FROM :sample WHERE has_a_field))
""")
_UNSEEN = template("""
    SELECT field FROM :suspect AS f WHERE NOT EXISTS (SELECT 1
        FROM (SELECT :slot FROM :journal WHERE :slot IS NOT NULL LIMIT 1) AS seen)
""")
_HOLDS = template("STRPOS(s.row_text, :member) > 0")
_LOWER = template("LOWER(s.row_text)")


def check_spelling(stream: Stream, loader: Loader, columns: Columns, journal: Node) -> None:
    """Stop if no event has a field, while they have one spelt nearly the same, or none of the others."""
    warehouse = stream.warehouse
    declared = [field.name.lower() for field in (*stream.keys, *stream.fields)]
    checked = [
        (field, slot)
        for field, slot in zip(stream.fields, stream.slots, strict=True)
        if not field.optional and re.fullmatch(r"[\w ]+", field.name, re.ASCII)
    ]
    if not checked or stream.model.mode is Mode.QUERY:
        return
    when = ADOPTING if stream.model.mode is Mode.INCREMENT else ""
    sample = fill(
        _SAMPLE,
        row_text=warehouse.json_text(exp.column("body"), ["after"]),
        shaped=shape_events(stream, columns, literal(True)),
        limit=literal(SAMPLE_ROWS),
        has_a_field=any_of(_holds(field.name) for field in stream.fields),
    )
    sample = loader.work("sample", sample, when=when)
    suspects = []
    for field, slot in checked:
        suspect = fill(
            _SUSPECT,
            name=literal(field.name),
            sample=sample,
            is_present=_holds(field.name),
            is_near=warehouse.matches(fill(_LOWER), f'.*"({_near(field.name.lower(), declared)})":.*'),
        )
        suspects.append(fill(_UNSEEN, suspect=suspect, slot=slot, journal=journal))
    loader.check(
        union_all(suspects),
        f"No event in '{stream.landing.name}' has these fields, which look misspelt:",
        "Spell them as the events do, letter case included. For a column that the source is yet to send, "
        "add 'optional': true beside its type.",
        when=when,
    )


def _holds(name: str) -> Node:
    return fill(_HOLDS, member=literal(f'"{name}":'))


def _near(name: str, declared: list[str]) -> str:
    """A pattern for the name in another letter case, or with one slip that does not give another field."""
    slips = [name, name.replace("_", "")]
    for place in range(len(name) + 1) if len(name) > 3 else ():
        head, tail = name[:place], name[place:]
        slips.append(f"{head}[a-z_]{tail}")
        if tail and not tail[0].isdigit():
            slips += [f"{head}[a-z_]?{tail[1:]}", f"{head}{tail[1:2]}{tail[0]}{tail[2:]}"]
    others = [other for other in declared if other != name]
    return "|".join(
        slip for slip in dict.fromkeys(slips) if not any(re.fullmatch(slip, one) for one in others)
    )
