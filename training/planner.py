"""Learns what each position is worth, by fitted value iteration on Retrace(lambda) targets.

Each target is a backup over every pick and every outcome of a roll, so it holds almost no luck.
That is why a copy can learn a restricted game, both sides' new plans included, in under a second.

Work is counted in positions made, and not in seconds, so that a seed repeats it on any machine.
"""

import math
import threading
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache, reduce
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from ..agents.network import Singles
from ..agents.planning.agent import PlannerAgent
from ..agents.planning.features import FeatureTable
from ..agents.planning.lookahead import Lookahead, make_lookahead
from ..agents.planning.value_network import Knowledge, ValueFunction
from ..envs.engine.agent import Agent
from ..envs.engine.fights import Fights
from ..envs.engine.game import Game
from ..envs.engine.jit.compiler import dispatcher_of
from ..envs.engine.jit.memory import Reals
from ..envs.engine.jit.views import Parcel
from ..envs.engine.restrictions import Restrictions
from ..envs.parallel import Threads, cores
from .practice import MOST_ROUNDS, RUN, Actor, practise
from .regression import Regression

Seats = tuple[Agent | None, Agent | None]  # the heroes' and the foes'. None plays its best
Tick = Callable[[float], None]  # hears what share is done, and may raise to stop the work

_ACTORS = 2
_FEWEST_FIGHTS, _MOST_FIGHTS = 8, 32  # a short run needs many updates more than it needs good ones
_WORK_PER_FIGHT = 150_000
_WORK_PER_UPDATE = 2000
_FEWEST_UPDATES = 8  # in a wide fight, one may be more than all the work that was asked for
_RATE, _WARM_UP = 0.007, 4  # and the updates that it takes to come to that
_GENTLER = 0.1  # a run that is short beside all before it would shake up more than it could mend
_SURVEYS = 8

_lock, _limits = threading.Lock(), list[Any]()


@dataclass(frozen=True)
class Planner:
    """Never changed: learning gives another."""

    game: Game
    function: ValueFunction
    seed: int
    restrictions: Restrictions
    seats: Seats = (None, None)
    work: int = 0
    steps: int = 0

    @classmethod
    def untrained(cls, game: Game, seed: int, seats: Seats = (None, None)) -> "Planner":
        random = np.random.default_rng(seed)
        function = ValueFunction.untrained(FeatureTable(game), len(game.steps), random)
        return cls(game, function, seed, Restrictions.on(game, ()), seats)

    @classmethod
    def knowing(
        cls, game: Game, knowledge: Knowledge, seed: int, seats: Seats, work: int
    ) -> "Planner":
        planner = cls.untrained(game, seed, seats)
        planner.function.take(knowledge)
        return replace(planner, work=work)

    def agent(self) -> PlannerAgent:
        return PlannerAgent(self.game, self.function)

    def random(self, purpose: int) -> np.random.Generator:
        """The same for the same work on the same game."""
        game = zlib.crc32(repr((self.restrictions, [x is None for x in self.seats])).encode())
        return np.random.default_rng([self.seed, self.work, game, purpose])

    def lookahead(self) -> tuple[Fights, Lookahead, Parcel]:
        """For one thread."""
        fights, (look, parcel) = Fights(self.game), make_lookahead(self.game, self.function)
        for side, agent in enumerate(self.seats):
            if agent:
                fights.machine.seat(agent, side)
                look.followed |= 1 << side
        return fights, look, parcel

    def after(
        self,
        work: float,
        tick: Tick = lambda done: None,
        seconds: float = math.inf,
        steps: float = math.inf,
    ) -> "Planner":
        """So much more learning, or as much as so many seconds or steps allow."""
        weights, random = self.function.weights.copy(), self.random(0)
        fitted = replace(self.function, weights=weights, widths=self._widths())
        size = int(min(_MOST_FIGHTS, max(_FEWEST_FIGHTS, min(work, 15 * steps) / _WORK_PER_FIGHT)))
        actors = [replace(self, function=fitted)._new_actor(random, size) for _ in range(_ACTORS)]
        each_update = _ACTORS * size * RUN
        regression, updates, done = Regression(fitted), 0, 0.0

        def gradients(actor: Actor) -> list[Singles]:
            return regression.gradients(*actor.practise(done))

        def spent() -> int:
            return sum(actor.work for actor in actors) + _WORK_PER_UPDATE * updates

        def share_done() -> float:
            elapsed = (time.perf_counter() - began) / max(seconds, 1e-3)
            done = max(spent() / work, updates * each_update / steps)
            return max(min(done, updates / _FEWEST_UPDATES), elapsed)

        with Threads(min(cores(), _ACTORS)) as threads, _one_blas_thread():
            parts = threads.map(gradients, actors)  # any compiling is done before the clock starts
            began = time.perf_counter()
            peak = _RATE * min(1.0, work / max(1, self.work)) ** _GENTLER
            while (done := share_done()) < 1:
                tick(done)
                rate = peak * min(1.0, (1 + updates) / _WARM_UP) * (1 - done)
                summed = [reduce(np.add, each) for each in zip(*parts, strict=True)]
                regression.descend(summed, rate)
                parts, updates = threads.map(gradients, actors), updates + 1
        rounds, fights = np.sum([actor.ended for actor in actors], 0)
        if not self.work or fights >= _ACTORS * _MOST_FIGHTS:
            fitted.rounds = float(rounds / fights if fights else MOST_ROUNDS)
        taken = self.steps + updates * each_update
        return replace(self, function=fitted, work=self.work + spent(), steps=taken)

    def _new_actor(self, random: np.random.Generator, fights: int) -> Actor:
        return Actor(self.lookahead(), self.function.features, self.restrictions, random, fights)

    def _widths(self) -> Reals:
        """They are found once, by playing with no roll followed."""
        if np.isfinite(self.function.widths).all():
            return self.function.widths
        surveyor = self._new_actor(self.random(2), _MOST_FIGHTS)
        for _ in range(_SURVEYS):
            surveyor.practise(0.0)
        return surveyor.widths()


def learning_code() -> str:
    """A name that changes with any code that a planner's fights run."""
    return str(dispatcher_of(practise).__name__)


@contextmanager
def _one_blas_thread() -> Iterator[None]:
    """More would only spin, on matrices so small. The limit is the process's, so it is counted."""
    with _lock:
        _limits.append(_blas().limit(limits=1) if not _limits else _limits[0])
    try:
        yield
    finally:
        with _lock:
            if len(_limits) == 1:
                _limits[0].restore_original_limits()
            _limits.pop()


@cache
def _blas() -> Any:
    return ThreadpoolController().select(user_api="blas")
