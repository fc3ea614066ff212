"""Errors that users see as a message, never as a traceback."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path


class GroundworkError(Exception):
    """The text names the thing at fault, the cause and the way out."""


class WarehouseError(GroundworkError):
    """The warehouse refused a statement."""


class NotBuiltError(GroundworkError):
    """A relation that a model reads does not exist yet."""


@contextmanager
def writing(path: Path, advice: str = "") -> Iterator[None]:
    """Around the writing of a file or folder, so that a failure is a message."""
    try:
        yield
    except OSError as error:
        raise GroundworkError(f"Cannot write {path}: {error.strerror}. {advice}".rstrip()) from None


def listed(names: Iterable[str], limit: int = 10) -> str:
    ordered = sorted(set(names))
    return ", ".join(ordered[:limit]) + (f" and {len(ordered) - limit} more" if len(ordered) > limit else "")


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest of `known`, or else lists them."""
    by_folded = {name.lower(): name for name in known}
    if near := difflib.get_close_matches(word.lower(), by_folded, n=1):
        return f"Did you mean '{by_folded[near[0]]}'?"
    names = list(by_folded.values())
    return f"Choose from: {', '.join(names[:30])}{', ...' if len(names) > 30 else ''}."
