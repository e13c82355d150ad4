"""Sampled fights between two agents."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...envs.adapters.batch import draw_seeds
from ...envs.engine.agent import Agent
from ...envs.engine.fights import Columns, Fights
from ...envs.engine.game import Game
from ...envs.engine.jit.memory import Ints, Reals
from ...envs.engine.restrictions import Restrictions
from ...envs.engine.table import MAX_ROUNDS
from ...envs.parallel import side_by_side
from ..results.estimates import Estimate, sample_until_sure

_FIGHTERS_PER_CALL = 4000  # between which Ctrl-C is heard
_ROUNDS_PER_FIGURE = 8_000_000  # in a duel: a few seconds' worth
MOST_FIGHTS_PER_FIGURE = 1_000_000


class Played(NamedTuple):
    results: Reals  # the heroes'
    rounds: Ints
    unfinished: int


class Arena:
    """Plays on every core. The results do not depend on how many there are."""

    def __init__(
        self, game: Game, heroes: Agent, foes: Agent, max_rounds: int = MAX_ROUNDS
    ) -> None:
        self.game, self._agents, self._max_rounds = game, (heroes, foes), max_rounds
        self._idle: list[Fights] = []

    def play(self, seeds: Ints, restrictions: Restrictions | None = None) -> Played:
        """A fight for each seed. The same seed gives the same dice in each round."""
        size = _FIGHTERS_PER_CALL // len(self.game.scenario.sheets)
        results, rounds = np.empty(len(seeds)), np.empty(len(seeds), np.int64)

        def play_some(some: slice) -> int:
            try:
                fights = self._idle.pop()
            except IndexError:
                fights = Fights(self.game, self._agents, ())
                fights.machine.table.max_rounds = self._max_rounds

            def play() -> Columns:
                rows = fights.openings(len(seeds[some]), restrictions)
                results[some] = fights.deal(rows, seeds[some]).results
                return Columns(rows)

            ended = fights.machine.hurry(play)
            rounds[some] = ended.round
            self._idle.append(fights)
            return int(np.count_nonzero(~ended.is_finished))

        play_some(slice(0))  # any compiling is done here, where Ctrl-C is heard
        shares = [slice(first, first + size) for first in range(0, len(seeds), size)]
        return Played(results, rounds, sum(side_by_side(play_some, shares)))


class Record:
    """One pairing's fights under one restriction, played as they are asked for.

    The nth fight of every record with one seed has the same dice.
    """

    def __init__(self, arena: Arena, seed: int, restrictions: Restrictions | None = None) -> None:
        self._arena, self._seed, self._restrictions = arena, seed, restrictions
        self._scores, self._rounds = np.empty(0, np.float32), 0

    def __len__(self) -> int:
        return len(self._scores)

    def scores(self, fights: int) -> Reals:
        if fights > len(self):
            series = draw_seeds(np.random.default_rng(self._seed), fights)[len(self) :]
            played = self._arena.play(series, self._restrictions)
            self._scores = np.append(self._scores, (50 + 50 * played.results).astype(np.float32))
            self._rounds += int(played.rounds.sum())
        return self._scores[:fights].astype(np.float64)

    @property
    def affordable(self) -> int:
        """How many fights one figure may take. By work and not by time, to be repeatable."""
        headcount = len(self._arena.game.scenario.sheets)
        cost = self._rounds / len(self) * (1 if headcount == 2 else headcount**2 / 2)
        return min(MOST_FIGHTS_PER_FIGURE, int(_ROUNDS_PER_FIGURE / max(1.0, cost)))


def lead_of(
    first: Record,
    second: Record,
    side: int,
    wanted: Callable[[float], float],
    fights: int,
    most: int = MOST_FIGHTS_PER_FIGURE,
) -> Estimate:
    """How much better a side does in the first record, sampled from `fights` up until sure."""

    def sample(count: int) -> tuple[Reals, int]:
        points = (1 - 2 * side) * (first.scores(count) - second.scores(count))
        return points, min(first.affordable, second.affordable, most)

    return sample_until_sure(sample, wanted, fights)


MOST_FIGHTS = 20_000_000
