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
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from ..agents.network import Singles
from ..agents.planning.agent import PlannerAgent
from ..agents.planning.features import BLANK, Encoder, FeatureTable
from ..agents.planning.guessing import has_secrets, look_ahead
from ..agents.planning.lookahead import DISCOUNT, Lookahead, make_lookahead, new_seed
from ..agents.planning.stalling import StallClock, make_clocks
from ..agents.planning.value_network import Knowledge, ValueFunction, ValueNetwork
from ..agents.scripted import ScriptedAgent
from ..envs.engine.agent import Agent
from ..envs.engine.fights import NOBODY, Fights, State
from ..envs.engine.game import Flags, Game
from ..envs.engine.jit.compiler import dispatcher_of, kernel
from ..envs.engine.jit.memory import HALF, WORD, Ints, Reals, reals
from ..envs.engine.jit.views import Parcel
from ..envs.engine.restrictions import Restrictions
from ..envs.engine.table import PASS
from ..envs.parallel import Threads, cores
from .regression import Regression, Rows

Seats = tuple[Agent | None, Agent | None]  # the heroes' and the foes'. None plays its best
Tick = Callable[[float], None]  # hears what share is done, and may raise to stop the work

_ACTORS, _RUN = 2, 16  # for an update, each plays so many steps of each of its fights
_FEWEST_FIGHTS, _MOST_FIGHTS = 8, 32  # a short run needs many updates more than it needs good ones
_WORK_PER_FIGHT = 150_000
_WORK_PER_POSITION, _WORK_PER_UPDATE = 3, 2000
_FEWEST_UPDATES = 8  # in a wide fight, one may be more than all the work that was asked for
_LAMBDA = 0.8
# From nearly best play to wild, in value. A threat is learnt only where someone walks into it.
_MILD, _WILD, _STRAY = 0.005, 0.15, 0.03
# What a restriction lets the enemy do on a map may take several moves that all used to be bad.
_HEAT, _COOLED = 8.0, 0.8  # times the temperatures at first, and the share of a run that it lasts
_FEW_PLACES = 6  # among more, play is colder, or most moves would be aimless
_SOFTNESS = 0.002
_RATE, _WARM_UP = 0.007, 4  # and the updates that it takes to come to that
_GENTLER = 0.1  # a run that is short beside all before it would shake up more than it could mend
_MOST_ROUNDS, _MOST_STALLED = 200, 30  # or a stalemate would take up all the practice
# What each stalled round adds to the discount. It is a bias too, so it eases as a run goes on.
_FIRST_SLOPE, _LAST_SLOPE = 0.02, 0.005
# On a wide map, aimless play never meets the enemy or the goal. So some fights begin partway
# through one of this script's, from whose end the values then spread back.
_GUIDE, _GUIDED, _WORK_PER_GUIDED_STEP = "sensible", 3, 3  # one in so many fights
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
        actors = [_Actor(replace(self, function=fitted), random, size) for _ in range(_ACTORS)]
        each_update = _ACTORS * size * _RUN
        regression, updates, done = Regression(fitted), 0, 0.0

        def gradients(actor: _Actor) -> list[Singles]:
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
            fitted.rounds = float(rounds / fights if fights else _MOST_ROUNDS)
        taken = self.steps + updates * each_update
        return replace(self, function=fitted, work=self.work + spent(), steps=taken)

    def _widths(self) -> Reals:
        """They are found once, by playing with no roll followed."""
        if np.isfinite(self.function.widths).all():
            return self.function.widths
        surveyor = _Actor(self, self.random(2), _MOST_FIGHTS)
        for _ in range(_SURVEYS):
            surveyor.practise(0.0)
        return surveyor.widths()


def learning_code() -> str:
    """A name that changes with any code that a planner's fights run."""
    return str(dispatcher_of(_practise).__name__)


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


class _Samples(NamedTuple):
    rows: Rows
    targets: Singles


class _UnderWay(NamedTuple):
    """By fight."""

    rows: Ints
    seeds: Ints  # until it has begun, and then 0
    temperatures: Reals
    clocks: Ints  # their addresses
    is_guided: Flags


class _Actor:
    """Some fights under way, for one thread."""

    def __init__(self, planner: Planner, random: np.random.Generator, fights: int) -> None:
        self._fights, self._look, self._parcel = planner.lookahead()
        self._opening = self._fights.openings(1, planner.restrictions)[0]
        game, self._clocks = planner.game, make_clocks(planner.game, fights)
        has_guide = (
            game.scenario.places and _GUIDE in game.ruleset.scripts and not has_secrets(game)
        )
        for side in (0, 1):
            if has_guide and not planner.seats[side]:
                self._fights.machine.seat(ScriptedAgent(game.ruleset, _GUIDE), side)
        self._own = _UnderWay(
            self._fights.openings(fights, planner.restrictions),
            random.integers(1, 2**63, fights),
            np.geomspace(_MILD, _WILD, fights),
            np.array([each.address for each in self._clocks], np.int64),
            (np.arange(fights) % _GUIDED == 1) & bool(has_guide),
        )
        self._inputs, self._steps = planner.function.features.inputs, len(planner.game.steps)
        self._explores = has_secrets(planner.game) or None
        is_bound = any(map(planner.restrictions.touches, range(len(game.scenario.sheets))))
        self._heat = _HEAT if is_bound and game.scenario.places else 1.0
        self._positions = 0
        self.ended = np.zeros(2)  # the rounds of the fights that have ended, and their number

    @property
    def work(self) -> int:
        return self._look.work + _WORK_PER_POSITION * self._positions

    def practise(self, done: float) -> _Samples:
        """`done` is the share of the run that is."""
        size = len(self._clocks) * _RUN
        self._positions += size
        found = _Samples(np.empty((size, self._inputs), np.int32), np.empty(size, np.float32))
        slope = _FIRST_SLOPE + done * (_LAST_SLOPE - _FIRST_SLOPE)
        heat = self._heat ** max(0.0, 1 - done / _COOLED)
        own = self._own._replace(temperatures=heat * self._own.temperatures)
        given = (self._opening, own, slope, self._explores)
        room = np.empty((2, _RUN))
        self._fights.machine.run(_practise, self._parcel.address, *given, found, self.ended, room)
        return found

    def widths(self) -> Reals:
        """A roll that was never met is taken for a narrow one, until it shows otherwise."""
        seen = np.array([reals(self._look.seen)[place] for place in range(2 * self._steps)])
        return np.asarray(np.maximum(1, seen[1::2]) / np.maximum(1, seen[::2]))


@kernel
def _practise(
    root: int,
    address: int,
    opening: Ints,
    own: _UnderWay,
    slope: float,
    explores: bool | None,
    found: _Samples,
    ended: Reals,
    room: Reals,
) -> None:
    look, traces, foreseen = Lookahead(address, root), room[0], room[1]
    encoder = Encoder(ValueNetwork(look.network, root).encoder, root)
    fights, seeds, temperatures, clocks, is_guided = own
    for row in range(len(fights)):
        fight, first = State(fights.ctypes.data + WORD * row * fights.shape[1], root), row * _RUN
        clock = StallClock(clocks[row], root)
        for step in range(_RUN):
            is_over = _is_over(fight, clock)
            if is_over and seeds[row] == 0:
                ended[0], ended[1] = ended[0] + fight.round, ended[1] + 1
            if is_over or seeds[row]:
                fight.start(opening.ctypes.data, seeds[row] or new_seed(fight))
                seeds[row] = 0
                if is_guided[row]:
                    _skip_ahead(look, fight, clock)
                clock.restart()
            _note(encoder, fight, found.rows, first + step)
            if fight.is_terminal:  # before anyone has done anything
                found.targets[first + step], traces[step] = fight.result, 0.0
                continue
            look.discount = DISCOUNT - clock.fading(slope)
            look_ahead(look, fight, explores)
            look.weigh(temperatures[row] * _FEW_PLACES / max(_FEW_PLACES, look.places), _STRAY)
            leaf = look.take(fight)
            clock.tick(fight, leaf.chance)
            as_played = look.branch(leaf.branch).chance
            found.targets[first + step] = look.weigh(_SOFTNESS, 0.0)
            traces[step] = _LAMBDA * min(1.0, look.branch(leaf.branch).chance / as_played)
            traces[step] *= not _is_over(fight, clock)
            foreseen[step] = leaf.value
        for step in range(_RUN - 2, -1, -1):
            if traces[step]:
                later = found.targets[first + step + 1] - foreseen[step]
                found.targets[first + step] += traces[step] * later
        for step in range(_RUN):
            found.targets[first + step] = min(1.0, max(-1.0, found.targets[first + step]))


def _skip_ahead(look: Lookahead, fight: State, clock: StallClock) -> None:
    """To any position of the fight that the seated agents would make of it, all as likely."""
    ahead, count = look.fight_at(0, fight), 0
    ahead.copy_from(fight.address)
    ahead.reseed(new_seed(fight))
    clock.restart()
    while not _is_over(ahead, clock):
        count += 1
        if fight.random() * count < 1:
            fight.move_to(ahead.address)
        ahead.step(PASS if ahead.chooser == NOBODY else ahead.ask_agent())
        clock.tick(ahead, 1.0)
    look.work += _WORK_PER_GUIDED_STEP * count


def _is_over(fight: State, clock: StallClock) -> bool:
    return fight.is_terminal or fight.round > _MOST_ROUNDS or clock.rounds > _MOST_STALLED


def _note(encoder: Encoder, fight: State, rows: Rows, position: int) -> None:
    encoder.encode(fight, rows.ctypes.data + HALF * position * rows.shape[1], 0)
    count = 0
    for place in range(rows.shape[1]):
        row, rows[position, place] = rows[position, place], BLANK
        rows[position, count] = row
        count += row != BLANK
