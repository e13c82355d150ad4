"""The fights that a planner plays against itself, and the targets that they give its values."""

from typing import NamedTuple

import numpy as np

from ..agents.network import Singles
from ..agents.planning.features import BLANK, Encoder, FeatureTable
from ..agents.planning.guessing import has_secrets, look_ahead
from ..agents.planning.lookahead import DISCOUNT, Lookahead, new_seed
from ..agents.planning.stalling import StallClock, make_clocks
from ..agents.planning.value_network import ValueNetwork
from ..agents.scripted import ScriptedAgent
from ..envs.engine.fights import NOBODY, Fights, State
from ..envs.engine.game import Flags, Game
from ..envs.engine.jit.compiler import kernel
from ..envs.engine.jit.memory import HALF, WORD, Ints, Reals, reals
from ..envs.engine.jit.views import Parcel
from ..envs.engine.restrictions import Restrictions
from ..envs.engine.table import PASS
from .regression import Rows

RUN = 16  # steps of each fight, for an update
_WORK_PER_POSITION = 3
_LAMBDA = 0.8
# From nearly best play to wild, in value. A threat is learnt only where someone walks into it.
_MILD, _WILD, _STRAY = 0.005, 0.15, 0.03
# What a restriction lets the enemy do on a map may take several moves that all used to be bad.
_HEAT, _COOLED = 8.0, 0.8  # times the temperatures at first, and the share of a run that it lasts
_FEW_PLACES = 6  # among more, play is colder, or most moves would be aimless
_SOFTNESS = 0.002
MOST_ROUNDS, _MOST_STALLED = 200, 30  # or a stalemate would take up all the practice
# What each stalled round adds to the discount. It is a bias too, so it eases as a run goes on.
_FIRST_SLOPE, _LAST_SLOPE = 0.02, 0.005
# On a wide map, aimless play never meets the enemy or the goal. So some fights begin partway
# through one of this script's, from whose end the values then spread back.
_GUIDE, _GUIDED, _WORK_PER_GUIDED_STEP = "sensible", 3, 3  # one in so many fights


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


class Actor:
    """Some fights under way, for one thread."""

    def __init__(
        self,
        lookahead: tuple[Fights, Lookahead, Parcel],
        features: FeatureTable,
        restrictions: Restrictions,
        random: np.random.Generator,
        fights: int,
    ) -> None:
        self._fights, self._look, self._parcel = lookahead
        game = self._fights.game
        self._opening = self._fights.openings(1, restrictions)[0]
        self._clocks = make_clocks(game, fights)
        self._own = _UnderWay(
            self._fights.openings(fights, restrictions),
            random.integers(1, 2**63, fights),
            np.geomspace(_MILD, _WILD, fights),
            np.array([each.address for each in self._clocks], np.int64),
            (np.arange(fights) % _GUIDED == 1) & self._seat_guide(game),
        )
        self._inputs, self._steps = features.inputs, len(game.steps)
        self._explores = has_secrets(game) or None
        is_bound = any(map(restrictions.touches, range(len(game.scenario.sheets))))
        self._heat = _HEAT if is_bound and game.scenario.places else 1.0
        self._positions = 0
        self.ended = np.zeros(2)  # the rounds of the fights that have ended, and their number

    def _seat_guide(self, game: Game) -> bool:
        """On each side that has no agent, if the fight is one to be guided."""
        if not game.scenario.places or _GUIDE not in game.ruleset.scripts or has_secrets(game):
            return False
        for side in (0, 1):
            if not self._look.followed >> side & 1:
                self._fights.machine.seat(ScriptedAgent(game.ruleset, _GUIDE), side)
        return True

    @property
    def work(self) -> int:
        return self._look.work + _WORK_PER_POSITION * self._positions

    def practise(self, done: float) -> _Samples:
        """`done` is the share of the run that is."""
        size = len(self._clocks) * RUN
        self._positions += size
        found = _Samples(np.empty((size, self._inputs), np.int32), np.empty(size, np.float32))
        slope = _FIRST_SLOPE + done * (_LAST_SLOPE - _FIRST_SLOPE)
        heat = self._heat ** max(0.0, 1 - done / _COOLED)
        own = self._own._replace(temperatures=heat * self._own.temperatures)
        given = (self._opening, own, slope, self._explores)
        room = np.empty((2, RUN))
        self._fights.machine.run(practise, self._parcel.address, *given, found, self.ended, room)
        return found

    def widths(self) -> Reals:
        """A roll that was never met is taken for a narrow one, until it shows otherwise."""
        seen = np.array([reals(self._look.seen)[place] for place in range(2 * self._steps)])
        return np.asarray(np.maximum(1, seen[1::2]) / np.maximum(1, seen[::2]))


@kernel
def practise(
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
        fight, first = State(fights.ctypes.data + WORD * row * fights.shape[1], root), row * RUN
        clock = StallClock(clocks[row], root)
        for step in range(RUN):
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
        for step in range(RUN - 2, -1, -1):
            if traces[step]:
                later = found.targets[first + step + 1] - foreseen[step]
                found.targets[first + step] += traces[step] * later
        for step in range(RUN):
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
    return fight.is_terminal or fight.round > MOST_ROUNDS or clock.rounds > _MOST_STALLED


def _note(encoder: Encoder, fight: State, rows: Rows, position: int) -> None:
    encoder.encode(fight, rows.ctypes.data + HALF * position * rows.shape[1], 0)
    count = 0
    for place in range(rows.shape[1]):
        row, rows[position, place] = rows[position, place], BLANK
        rows[position, count] = row
        count += row != BLANK
