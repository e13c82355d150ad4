"""A clock of the rounds in which nothing new has happened, like chess's fifty-move rule.

Where play can go round in a circle, any value that is the same all the way round agrees with
itself, and so would never be unlearnt. A discount that grows as the clock runs pulls such values
toward a draw, until whoever is ahead finds a real way on. A fight that gets on is not discounted.

New means a field with a value that it has not had in this fight. Where people stand does not count.
"""

from typing import Any

import numpy as np

from ...envs.engine.fights import State
from ...envs.engine.game import Game
from ...envs.engine.jit.memory import halves, words, wrap
from ...envs.engine.jit.views import Parcel, View, layout
from ...envs.engine.maps import FAR, tables_of
from ...envs.engine.streams import scramble

_WITH_DICE = 0.25  # of a round, since a run of misses is no stalemate
_ACROSS = 8  # links. On a wider map the clock is slower, since it takes longer to get anywhere
_CERTAIN = 1 - 1e-9
_GRACE, _DRAWN = 1.0, 50.0  # rounds
_STEEPEST = 0.2
_WHEREABOUTS = "_place", "_offered"
_SEEN = 2**13  # cells, for the values that fields have had


class StallClock(View):
    slots: int
    size: int
    fastest: float  # that a round can count for
    seen: int  # by a hash of a slot and its value: the last fight in which it had that
    fights: int
    round: int  # the fight's, when it was last read
    has_rolled: bool  # since then
    pace: float  # what the last round counted for
    rounds: float
    idle: float  # the last of those, in which no die has had a say

    def restart(self) -> None:
        self.fights, self.round = self.fights + 1, -1
        self.rounds = self.idle = 0.0

    def tick(self, fight: State, chance: float) -> None:
        """At each position, with the chance of the dice that led to it."""
        self.has_rolled = self.has_rolled or chance < _CERTAIN
        if fight.round == self.round:
            return
        self.pace = min(self.fastest, _WITH_DICE if self.has_rolled else 1.0)
        self.rounds += self.pace * (fight.round - self.round)
        self.idle = 0.0 if self.has_rolled else self.idle + self.pace
        self.round, self.has_rolled = fight.round, False
        for place in range(self.size):
            slot = words(self.slots)[place]
            cell = scramble(wrap(words(fight.address)[slot] + (slot << 40))) & _SEEN - 1
            if halves(self.seen)[cell] != self.fights:
                halves(self.seen)[cell], self.rounds, self.idle = self.fights, 0.0, 0.0

    @property
    def is_drawn(self) -> bool:
        """Never while dice are being rolled, since a rare run of them may yet end it."""
        return self.idle >= _DRAWN

    def fading(self, slope: float) -> float:
        """The share of a lead that one more round should cost."""
        return self.pace * min(_STEEPEST, slope * max(0.0, self.rounds - _GRACE))


def make_clocks(game: Game, count: int) -> list[Parcel]:
    is_read = [x.is_state and x.high > x.low and x.name not in _WHEREABOUTS for x in game.slots]
    slots = np.flatnonzero(is_read)
    blank: dict[str, Any] = dict.fromkeys(layout(StallClock), 0)
    blank |= {"slots": slots, "size": len(slots)}
    fields = (blank | {"seen": np.zeros(_SEEN, np.int32)} for _ in range(count))
    clocks, widest = [Parcel(StallClock, **each) for each in fields], _ACROSS
    for board in game.scenario.maps:
        distances = tables_of(board, game.scenario.places, game.ruleset.tags).distances
        widest = max(widest, int(distances[distances < FAR].max()))
    for each in clocks:
        StallClock(each.address, 0).fastest = _ACROSS / widest
    return clocks
