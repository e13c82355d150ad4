"""The kinds of observation: flat, entities and text."""

from ...engine.game import Game
from ...errors import InputError, suggest
from .entities import EntityObserver
from .flat import Observer
from .text import TextObserver

_KINDS = {"flat": Observer, "entities": EntityObserver, "text": TextObserver}


def observer_of(game: Game, observations: str, side: int | None = None) -> Observer:
    return _KINDS[checked_kind(observations)](game, side)


def checked_kind(observations: object) -> str:
    if not (isinstance(observations, str) and observations in _KINDS):
        advice = suggest(observations, _KINDS)
        raise InputError(f"observations: {observations!r} is not known. {advice}")
    return observations
