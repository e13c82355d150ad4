"""A sheet's keys, or any other table's, as numbers and as words."""

from collections.abc import Iterator, Sequence
from typing import Any, get_args, get_origin

import numpy as np

from ...dice.die import Die
from ...engine.jit.views import is_words, layout
from ...settings import Settings, bare, keys_of
from ...spelling import as_known

_NO_FIGURES = ("name", "count", "tally", "row")


def as_numbers(kind: type, table: object, places: Sequence[str] = ()) -> dict[str, float]:
    """The names follow from `kind`, and from whether there is a map. None is all zeros."""
    found: dict[str, float] = {}
    for key, own, value in _leaves(kind, table):
        if is_words(own):
            chosen = value if isinstance(value, tuple) else (value,)
            found |= {f"{key}={word}": float(word in chosen) for word in own}
        elif issubclass(own, Die):
            totals, chances = (value.totals, value.chances) if value else ((0,), (1.0,))
            mean = float(np.dot(totals, chances))
            spread = float(np.dot((np.array(totals) - mean) ** 2, chances)) ** 0.5
            found |= {f"{key}.mean": mean, f"{key}.sd": spread, f"{key}.most": totals[-1]}
        elif own is not str:
            found[key] = float(value or 0)
        elif places:
            found[key] = _place_number(value, places)
    return found


def switches_in(kind: type) -> set[str]:
    return {key for key, own, _ in _leaves(kind, None) if own is bool}


def places_named(table: object, places: Sequence[str]) -> dict[str, int]:
    """By key, counting from 1."""
    leaves = _leaves(type(table), table)
    return {key: _place_number(value, places) for key, own, value in leaves if own is str}


def in_words(table: object) -> str:
    """All but what is 0 or no."""
    said = []
    for key, own, value in _leaves(type(table), table):
        name = key.replace("_", " ").replace(".", " ")
        if isinstance(value, Die):
            said += [f"{name} {value.text}"] * (value.totals != (0,))
        elif isinstance(value, tuple):
            said += [f"{name} {' and '.join(map(str, value))}"] * bool(value)
        elif value or (is_words(own) and value is not None):
            said.append(name if own is bool else f"{name} {value}")
    return ", ".join(said)


def _place_number(name: str | None, places: Sequence[str]) -> int:
    known = as_known(name or "", places)
    return places.index(known) + 1 if known in places else 0


def _leaves(kind: Any, table: object) -> Iterator[tuple[str, Any, Any]]:
    """Each number, switch, word, set of words, text and die, with its dotted key and its type."""
    keys = keys_of(kind) if issubclass(kind, Settings) else layout(kind)
    for key, (attribute, field) in zip(keys, layout(kind).items(), strict=False):
        own, value = bare(field.kind), getattr(table, attribute, None)
        if get_origin(own) is tuple and is_words(get_args(own)[0]):
            own = get_args(own)[0]
        if key in _NO_FIGURES or not isinstance(own, type):
            continue
        if issubclass(own, Settings):
            yield from ((f"{key}.{name}", *rest) for name, *rest in _leaves(own, value))  # type: ignore[misc]
        elif issubclass(own, int | float | str | Die):
            yield key, own, value
