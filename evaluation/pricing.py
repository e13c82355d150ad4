"""What a restriction costs a side, in points: exactly, or as a trained agent finds it."""

from abc import ABC, abstractmethod

import numpy as np

from ..agents.exact.solver import Solver, Value
from ..envs.engine.agent import Agent
from ..envs.engine.game import Game, Option
from ..envs.engine.memory import Ints, Reals
from ..envs.restrictions import Restrictions
from ..envs.scenario import Kind
from .results import to_score
from .rollouts import Arena, Estimate, mean_of

# The agent plays worse the harsher a restriction is, so this share of a cost widens it further.
_HARSHNESS = 0.05


class Pricer(ABC):
    """Restrictions are an audit's: they set the exits aside, and both sides know of them."""

    score: Estimate  # the heroes', with no restriction

    @abstractmethod
    def cost(self, kind: Kind, *, ban: int = 0, always: int = 0, given: int = 0) -> Estimate:
        """What the side loses by it, when the actions in `given` are banned either way."""

    @abstractmethod
    def picked(self, kind: Kind, option: Option) -> float | None:
        """How often it is taken when it is on offer. None if play never gets there."""


class ExactPricer(Pricer):
    """Its intervals are the solver's bounds."""

    def __init__(self, solver: Solver) -> None:
        self._solver = solver
        self._values: dict[Restrictions, Value] = {}
        value = self._value(range(0), 0, 0)
        self.score = Estimate(*map(to_score, (value.middle, value.lower, value.upper)))
        self._chances = solver.best_play()
        self._visits = solver.visits(self._chances)

    def cost(self, kind: Kind, *, ban: int = 0, always: int = 0, given: int = 0) -> Estimate:
        free = self._value(kind.fighters, given, 0)
        bound = self._value(kind.fighters, given | ban, always)
        better, worse = (bound, free) if kind.side else (free, bound)
        losses = (
            better.middle - worse.middle,
            better.lower - worse.upper,
            better.upper - worse.lower,
        )
        return Estimate(*(max(0.0, 50 * loss) for loss in losses))

    def picked(self, kind: Kind, option: Option) -> float | None:
        nodes = self._solver.offers(kind.fighters, option.bit)
        visits = self._visits[nodes]
        if not visits.any():
            return None
        return float(
            np.average(self._chances[self._solver.edges_of(nodes, option.action)], weights=visits)
        )

    def _value(self, fighters: range, ban: int, always: int) -> Value:
        restrictions = Restrictions.on(self._solver.game, fighters, ban=ban, always=always)
        if restrictions not in self._values:
            self._values[restrictions] = self._solver.value(restrictions)
        return self._values[restrictions]


class AgentPricer(Pricer):
    """The agent plays both sides, with and without a restriction, on the same dice.

    Its intervals are 95% ones for the luck of those dice, widened by `slack` points each way for
    the agent's own mistakes. Without that they would miss the truth, and give wrong verdicts.
    """

    def __init__(self, game: Game, agent: Agent, series: Ints, slack: float) -> None:
        self._game, self._series, self._slack = game, series, slack
        self._arena = Arena(game, agent, agent)
        self._scores: dict[Restrictions, Reals] = {}
        self.score = _widened(mean_of(self._played(range(0), 0, 0), 0, 100), slack)
        self._offers, self._picks = self._arena.tally(series)

    def cost(self, kind: Kind, *, ban: int = 0, always: int = 0, given: int = 0) -> Estimate:
        free = self._played(kind.fighters, given, 0)
        bound = self._played(kind.fighters, given | ban, always)
        cost = mean_of(bound - free if kind.side else free - bound, -100, 100)
        return _widened(cost, self._slack + _HARSHNESS * abs(cost.middle))

    def picked(self, kind: Kind, option: Option) -> float | None:
        offers = self._offers[kind.fighters, option.action].sum()
        return float(self._picks[kind.fighters, option.action].sum() / offers) if offers else None

    def _played(self, fighters: range, ban: int, always: int) -> Reals:
        restrictions = Restrictions.on(self._game, fighters, ban=ban, always=always)
        if restrictions not in self._scores:
            results = self._arena.play(self._series, restrictions).results
            self._scores[restrictions] = 50 + 50 * results
        return self._scores[restrictions]


def _widened(figure: Estimate, margin: float) -> Estimate:
    return Estimate(figure.middle, figure.low - margin, figure.high + margin)
