"""A load as a plain value: a SELECT, and the steps before and after it.

A step decides nothing in Python. A lookup names whole numbers, later SQL may hold them, and a
step may depend on their being zero. So a few lines of Jinja can run a load as well as we can.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from dbt_groundwork.sql import Node, Relation, verbatim
from dbt_groundwork.warehouses import Warehouse

VALUE = re.compile("\x01(\\w+)\x01")
"""Finds the places where SQL holds a looked-up value."""


def value(name: str) -> Node:
    """The number, or comma-separated numbers, that a lookup will have given this name."""
    return verbatim(f"\x01{name}\x01")


@dataclass(frozen=True, kw_only=True)
class _Step:
    when: tuple[str, ...] = ()
    """If not empty, the step runs only when one of these values is neither zero nor NULL."""
    unless: tuple[str, ...] = ()


@dataclass(frozen=True)
class Run(_Step):
    sql: str


@dataclass(frozen=True)
class Lookup(_Step):
    """Names the columns of a one-row query. If the step is passed over, they are NULL."""

    sql: str
    names: tuple[str, ...]


@dataclass(frozen=True)
class Check(_Step):
    """Stops the model if the query returns rows, and shows them between `problem` and `remedy`."""

    sql: str
    problem: str
    remedy: str


@dataclass(frozen=True)
class Work(_Step):
    """Holds a query's rows in a work table until the load ends."""

    sql: str
    table: Relation
    shared_columns: tuple[str, ...] = ()
    """If given, the rows are whole numbers, and those that another model got in this run will do."""
    only_copied: bool = False
    """Whether the rows go to the model as they are, so that no plan depends on them."""

    def statements(self, warehouse: Warehouse, query: str) -> list[str]:
        return (warehouse.hold_rows if self.only_copied else warehouse.create_work)(self.table, query)


Step = Run | Lookup | Check | Work


@dataclass(frozen=True)
class Load:
    select: str
    before: tuple[Step, ...] = ()
    after: tuple[Step, ...] = ()
    replace_on: tuple[str, ...] = ()
    """Quoted columns. A selected row replaces the stored ones equal to it in these. Else it is added."""
    layout: Mapping[str, Any] = field(default_factory=dict, compare=False)
    """dbt settings for how the table is stored, such as `cluster_by`. They yield to the model's own."""
    idle: str = field(default="", compare=False)
    """For a later run: a SELECT of no rows that needs no step. `--empty` and `--sample` run only this."""


class Cleanup(str):
    """A hook's statement that removes what its input lacks. `--empty` and `--sample` leave it out."""
