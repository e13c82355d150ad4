"""What a restriction costs a side, in points: exactly, or as an agent finds it."""

import math
from abc import ABC, abstractmethod
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..agents.exact.solver import Solver, Value
from ..envs.batch import draw_series
from ..envs.engine.agent import Agent
from ..envs.engine.game import Game, Option
from ..envs.engine.memory import Ints
from ..envs.restrictions import Restrictions
from ..envs.scenario import Kind
from ..envs.survey import Choices
from .estimates import FIRST_FIGHTS, Estimate, mean_of
from .mirrors import is_mirrored
from .results import to_score
from .rollouts import MOST_FIGHTS_PER_FIGURE, Arena, Record, lead_of
from .threads import on_all_cores

# An agent plays worse the harsher a restriction is, so this share of a cost adds to its allowance.
_HARSHNESS = 0.04
# It has practised less under any one restriction than under none, so its costs run high.
_OVERPRICING = 0.1
# Sampling goes on until the dice leave no more doubt than the largest of these.
_LEAST_MARGIN, _SHARE_OF_FIGURE, _SHARE_OF_ALLOWANCE = 0.08, 0.03, 0.6
_BEYOND_DOUBT = 1.5  # times a 95% margin, since there are many restrictions to try
_FIGHTS_TO_TALLY = 20_000


def exact_score(value: Value) -> Estimate:
    return Estimate(*map(to_score, (value.middle, value.lower, value.upper)))


class Team(NamedTuple):
    side: int
    fighters: range


class Pricer(ABC):
    """Restrictions are an audit's: they set the exits aside, and both sides know of them."""

    @property
    @abstractmethod
    def score(self) -> Estimate:
        """The heroes', with no restriction."""

    @abstractmethod
    def cost(self, kind: Kind, *, ban: int = 0, always: int = 0, given: int = 0) -> Estimate:
        """What the side loses by it, when the actions in `given` are banned either way."""

    @abstractmethod
    def picked(self, kind: Kind, option: Option) -> float | None:
        """How often it is taken when it is on offer. None if play never gets there."""


class ExactPricer(Pricer):
    """Its intervals are the solver's bounds."""

    def __init__(self, solver: Solver, choices: Choices) -> None:
        """The restrictions that every option needs are solved at once, on all cores."""
        self._solver = solver
        self._values: dict[Restrictions, Value] = {}
        self._is_mirrored = is_mirrored(solver.game.scenario, self._value(range(0), 0, 0).middle)
        wanted = [
            (kind.fighters, *restriction)
            for kind, options in choices.options.items()
            if not (self._is_mirrored and kind.side)
            for option in options
            for restriction in [(option.bit, 0), (0, option.bit)][: 2 - option.is_exit]
        ]
        on_all_cores(lambda each: self._value(*each), wanted)

    @property
    def score(self) -> Estimate:
        return exact_score(self._value(range(0), 0, 0))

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
        visits, chances = self._solver.best_visits[nodes], self._solver.best_play.chances
        if not visits.any():
            return None
        return float(
            np.average(chances[self._solver.edges_of(nodes, option.action)], weights=visits)
        )

    def _value(self, fighters: range, ban: int, always: int) -> Value:
        heroes = self._solver.game.scenario.headcounts[0]
        if fighters.start >= heroes and self._is_mirrored:
            twin = self._value(range(fighters.start - heroes, fighters.stop - heroes), ban, always)
            return Value(-twin.upper, -twin.lower)
        restrictions = Restrictions.on(self._solver.game, fighters, ban=ban, always=always)
        if restrictions not in self._values:
            self._values[restrictions] = self._solver.value(restrictions)
        return self._values[restrictions]


class AgentPricer(Pricer):
    """The agent plays both sides, with and without a restriction, on the same dice.

    An interval allows for the luck of those dice and, by `allowance` points, for the agent's own
    mistakes. Without that it would miss the truth, and give wrong verdicts.
    """

    def __init__(
        self, game: Game, agent: Agent, seed: int, allowance: float, most_fights: int | None = None
    ) -> None:
        self._game, self._seed, self.allowance = game, seed, allowance
        self._most = most_fights or MOST_FIGHTS_PER_FIGURE
        self._arena = Arena(game, agent, agent)
        self._records: dict[Restrictions, Record] = {}
        self._free = free = self._record(range(0), 0, 0)
        free.scores(min(FIRST_FIGHTS, self._most))
        self._enough = min(_FIGHTS_TO_TALLY, max(len(free), free.affordable), self._most)

    @property
    def score(self) -> Estimate:
        found = mean_of(self._free.scores(self._enough), 0, 100)
        margin = math.hypot(found.margin, self.allowance)
        return Estimate(
            found.middle, max(0.0, found.middle - margin), min(100.0, found.middle + margin)
        )

    def surely_gained(self, restrictions: Restrictions) -> float:
        """What a side gains by a restriction on it, beyond doubt. Only a mistake lets it gain."""
        bound = np.array(restrictions.banned) | np.array(restrictions.forced)
        side = int(bound.nonzero()[0][0] >= self._game.scenario.headcounts[0])
        found = self._sample(side, self._free, self._record_of(restrictions))
        return max(0.0, -found.middle - _BEYOND_DOUBT * found.margin)

    @property
    def fights(self) -> int:
        """The most behind any figure."""
        return max(map(len, self._records.values()))

    def cost(self, kind: Kind | Team, *, ban: int = 0, always: int = 0, given: int = 0) -> Estimate:
        free = self._record(kind.fighters, given, 0)
        found = self._lead(kind.side, free, self._record(kind.fighters, given | ban, always))
        # A restriction cannot help. One that seems to shows a mistake at least that large.
        middle = max(0.0, found.middle)
        low = found.low - _OVERPRICING * (self.allowance > 0)
        return Estimate(middle, max(0.0, low), middle + max(found.margin, -found.middle))

    def lead(self, team: Team, habit: int, over: int) -> Estimate:
        """How much better the side does under one always-rule than under another."""
        return self._lead(team.side, *(self._record(team.fighters, 0, h) for h in (habit, over)))

    def picked(self, kind: Kind, option: Option) -> float | None:
        offers, picks = (counts[kind.fighters, option.action].sum() for counts in self._tally)
        return float(picks / offers) if offers else None

    @cached_property
    def _tally(self) -> tuple[Ints, Ints]:
        return self._arena.tally(draw_series(np.random.default_rng(self._seed), self._enough))

    def _lead(self, side: int, first: Record, second: Record) -> Estimate:
        found = self._sample(side, first, second)
        mistakes = self.allowance + _HARSHNESS * abs(found.middle) if self.allowance else 0.0
        margin = math.hypot(found.margin, mistakes)
        return Estimate(found.middle, found.middle - margin, found.middle + margin)

    def _sample(self, side: int, first: Record, second: Record) -> Estimate:
        def wanted(figure: float) -> float:
            return max(
                _LEAST_MARGIN, _SHARE_OF_FIGURE * figure, _SHARE_OF_ALLOWANCE * self.allowance
            )

        fights = min(len(first), len(second)) or min(FIRST_FIGHTS, self._most)
        return lead_of(first, second, side, wanted, fights, self._most)

    def _record(self, fighters: range, ban: int, always: int) -> Record:
        return self._record_of(Restrictions.on(self._game, fighters, ban=ban, always=always))

    def _record_of(self, restrictions: Restrictions) -> Record:
        return self._records.setdefault(restrictions, Record(self._arena, self._seed, restrictions))
