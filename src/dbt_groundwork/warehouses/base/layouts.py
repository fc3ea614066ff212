"""How a model's table is stored, unless the model says."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from dbt_groundwork.sql import Column, Kind

ORDERED_KINDS = (Kind.TEXT, Kind.INTEGER, Kind.DECIMAL, Kind.DATE, Kind.TIMESTAMP, Kind.TIMESTAMPTZ)
"""What every warehouse can sort and cluster by."""


@dataclass(frozen=True)
class Layout:
    settings: Mapping[str, Any] = field(default_factory=dict)
    """For dbt, such as `cluster_by`."""
    order: Sequence[Column] = ()
    """A table is built with its rows in this order."""


def in_order(keys: Sequence[Column], time: Column | None) -> Layout:
    """For a warehouse that skips files by their least and greatest values.

    Later runs add later times, so this order lasts, and costs nothing to keep.
    """
    return Layout(order=[time, *keys] if time else keys)
