"""Sampled fights between two agents, and what can be said from them."""

import math
from typing import NamedTuple

import numpy as np

from ..envs.batch import MAX_ROUNDS
from ..envs.engine.agent import Agent
from ..envs.engine.game import Game
from ..envs.engine.machine import Machine
from ..envs.engine.memory import Ints, Reals
from ..envs.engine.sampler import play_out
from ..envs.restrictions import Restrictions

_Z = 1.96  # for 95%
_FIGHTS_PER_CALL = 5000  # between which Ctrl-C is heard


class Estimate(NamedTuple):
    middle: float
    low: float
    high: float


class Fights(NamedTuple):
    results: Reals  # the heroes'
    rounds: Ints
    unfinished: int


class Arena:
    def __init__(self, game: Game, heroes: Agent, foes: Agent) -> None:
        self._machine = Machine(game)
        self._machine.table.max_rounds = MAX_ROUNDS
        self._machine.seat(heroes, 0)
        self._machine.seat(foes, 1)

    def play(self, series: Ints, restrictions: Restrictions | None = None) -> Fights:
        """A fight for each of `series`. The same number gives the same dice in each round."""
        machine = self._machine
        opening = restrictions.opening(machine) if restrictions else machine.blank
        results, rounds = np.empty(len(series)), np.empty(len(series), np.int64)
        unfinished = 0
        for first in range(0, len(series), _FIGHTS_PER_CALL):
            some = slice(first, first + _FIGHTS_PER_CALL)
            unfinished += machine.run(
                play_out, opening, opening.copy(), series[some], results[some], rounds[some]
            )
        return Fights(results, rounds, unfinished)

    def tally(self, series: Ints) -> tuple[Ints, Ints]:
        """How often each action was on offer and how often picked, as (fighters, actions)."""
        table = self._machine.table
        counts = np.zeros((table.headcount, table.actions, 2), np.int64)
        table.tally = counts.ctypes.data
        try:
            self.play(series)
        finally:
            table.tally = 0
        return counts[..., 0], counts[..., 1]


def mean_of(samples: Reals, least: float, most: float) -> Estimate:
    """The mean with a 95% interval, for samples that must lie from `least` to `most`.

    As in Agresti and Coull's interval, two samples are imagined at each extreme. Otherwise a
    run of equal results would claim certainty.
    """
    padded = np.concatenate([samples, [least, least, most, most]])
    centre, margin = padded.mean(), _Z * padded.std() / math.sqrt(len(padded))
    mean = float(samples.mean())
    low, high = min(mean, centre - margin), max(mean, centre + margin)
    return Estimate(mean, float(max(least, low)), float(min(most, high)))
