"""The errors that Tiltyard raises on purpose, and help with wording them."""

import difflib
from collections.abc import Iterable
from typing import SupportsIndex, cast

from .spelling import folded, unaccented

MOST_OFFERED = 30


class InputError(ValueError):
    """Something the user gave is wrong. The message names the place and the fix."""


class TooLargeError(InputError):
    """The scenario cannot be solved exactly within the memory limit."""


class RulesError(RuntimeError):
    """A ruleset broke one of the engine's rules, so no answer can be trusted."""


def nearest(wrong: object, known: Iterable[str]) -> str | None:
    """The known name that this is most likely a slip for."""
    names = {unaccented(folded(name)): name for name in known}
    close = difflib.get_close_matches(unaccented(folded(wrong)), names, n=1, cutoff=0.7)
    return names[close[0]] if close else None


def suggest(wrong: object, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or else lists them."""
    names = list(known)
    if not names:
        return "There is nothing to choose from here."
    if meant := nearest(wrong, names):
        return f"Did you mean '{meant}'?"
    return choose_from(names)


def choose_from(names: list[str]) -> str:
    more = f" and {len(names) - MOST_OFFERED} more" if len(names) > MOST_OFFERED else ""
    return f"Choose from: {', '.join(names[:MOST_OFFERED])}{more}."


def require_whole(name: str, number: object, least: int, most: int = 2**63 - 1) -> None:
    is_whole = isinstance(number, SupportsIndex) and not isinstance(number, bool)
    if not (is_whole and least <= cast(int, number) <= most):
        limit = f"from {least} to {most:,}" if most < 2**63 - 1 else f"{least} or more"
        raise InputError(f"{name} must be a whole number, {limit}, not {number!r}.")
