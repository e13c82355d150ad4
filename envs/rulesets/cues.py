"""The cues that every ruleset with manoeuvres has."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from ..study import Cue
from .manoeuvres import Move
from .manoeuvring import times_taken


def uses_left(scenario: Any) -> Iterator[Cue]:
    for move in getattr(scenario.rules, "moves", ()):
        if isinstance(move, Move) and move.tally:
            for owner, whose in (("your", "own"), ("the foe's", "foe")):
                yield Cue(f"{owner} {move.name} uses left", partial(_left, move, whose))


def _left(move: Move, whose: str, seen: Any) -> Any:
    return move.uses - times_taken(getattr(seen, whose).uses_spent, move)
