"""A planner's fights, scored with their luck taken out, as backgammon's rollouts are.

What each roll gained or lost beside its mean, by the planner's own values, is a control variate.
That leaves the score unbiased however wrong the values are, and its spread shows how wrong.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...agents.planning.guessing import has_secrets, look_ahead
from ...agents.planning.lookahead import Lookahead
from ...agents.planning.stalling import StallClock, make_clocks
from ...envs.engine.fights import State
from ...envs.engine.jit.compiler import kernel
from ...envs.engine.jit.memory import Ints, Reals
from ...envs.parallel import side_by_side
from ...training.planner import Planner, Tick
from ..results.estimates import Z

_ROLLS = 32
_WORK_AT_ONCE = 400_000  # between which Ctrl-C is heard
_LEAST_FIGHTS, _MOST_FIGHTS = 30, 50_000
_OVERRUN = 3  # times the work, to come to the least, which a stalemate would make dear
# One fight that is so many points out is imagined, since a few fights can miss it.
_RARE_RESULT, _RARE_REGRET = 20.0, 6.0

_RESULT, _REGRET, _NOISE, _ROUNDS, _FORESEEN, _UNKNOWN, _GUESSES, _DISPUTED = _COLUMNS = range(8)


@dataclass(frozen=True)
class Rollouts:
    """Its figures are in points, and its margins 95%."""

    fights: int
    work: int
    score: float
    margin: float  # for the luck that is left, and for draws that the values dispute
    residual: float  # the spread of a fight's score that comes from errors in the values
    # A fight's sum of what forbidden picks would have gained, one at a time. None for secret ones
    regret: float | None
    regret_margin: float
    rounds: float
    surprise: float  # how far the score is from what the values foresaw
    is_guessed: bool = False  # whether any picks were secret
    is_on_map: bool = False
    # By option's action: what the restricted fighters gained from it, beside their next best pick
    reliance: Sequence[float] = ()


class _Tally(NamedTuple):
    bound: int  # the fighters who are restricted, as bits
    missed: Reals  # by fighter: their best chance to leave, so far in this fight
    reliance: Reals
    clock: int  # its address


def roll_out(
    planner: Planner,
    work: float,
    most_fights: int | None = None,
    tick: Tick = lambda done: None,
    *,
    for_regret: bool = False,
) -> Rollouts:
    """As many fights as take about so much work. For the regret alone, the luck is left in."""
    parts, most = math.ceil(work / _WORK_AT_ONCE), min(most_fights or _MOST_FIGHTS, _MOST_FIGHTS)
    seeds = planner.random(1).integers(2**63, size=(parts, max(2, most // parts)))
    least = max(2, math.ceil(_LEAST_FIGHTS / parts))
    rolls = 1 if for_regret else _ROLLS
    fighters = range(len(planner.game.scenario.sheets))
    bound = sum(bool(planner.restrictions.touches(number)) << number for number in fighters)
    explores = False if has_secrets(planner.game) else None

    def play(part: int) -> tuple[Reals, Reals, int]:
        tick(part / parts)
        fights, look, parcel = planner.lookahead()
        look.rolls, look.tries_forbidden = rolls, True
        opening, row = fights.openings(2, planner.restrictions)
        totals = np.zeros((seeds.shape[1], len(_COLUMNS)))
        given = opening, row, seeds[part], int(work / parts), least, explores
        [clock], reliance = make_clocks(planner.game, 1), np.zeros(planner.game.first_target)
        tally = _Tally(bound, np.zeros(len(fighters)), reliance, clock.address)
        count = fights.machine.run(_play, parcel.address, *given, totals, tally)
        return totals[:count], tally.reliance, look.work

    played = side_by_side(play, range(parts))
    totals = np.vstack([each for each, _, _ in played])
    means, spreads = (50 * totals.mean(0)).tolist(), (50 * totals.std(0, ddof=1)).tolist()
    margins = [Z * each / math.sqrt(len(totals)) for each in spreads]
    return Rollouts(
        fights=len(totals),
        work=sum(spent for _, _, spent in played),
        score=min(100.0, max(0.0, 50 + means[_RESULT])),
        margin=margins[_RESULT] + abs(means[_DISPUTED]) + _RARE_RESULT / len(totals),
        residual=math.sqrt(max(0.0, spreads[_RESULT] ** 2 - 50 * means[_NOISE])),
        regret=None if means[_UNKNOWN] else means[_REGRET],
        regret_margin=margins[_REGRET] + _RARE_REGRET / len(totals),
        rounds=means[_ROUNDS] / 50,
        surprise=abs(means[_RESULT] - means[_FORESEEN]),
        is_guessed=means[_GUESSES] > 0,
        is_on_map=bool(planner.game.scenario.places),
        reliance=(50 * np.sum([each for _, each, _ in played], 0) / len(totals)).tolist(),
    )


@kernel
def _play(
    root: int,
    address: int,
    opening: Ints,
    row: Ints,
    seeds: Ints,
    work: int,
    least: int,
    explores: bool | None,
    totals: Reals,
    tally: _Tally,
) -> int:
    look, fight = Lookahead(address, root), State(row.ctypes.data, root)
    missed, clock = tally.missed, StallClock(tally.clock, root)
    for index in range(len(seeds)):
        if look.work > work and index >= (least if look.work < _OVERRUN * work else 2):
            return index
        fight.start(opening.ctypes.data, seeds[index])
        for number in range(len(missed)):
            missed[number] = 0.0
        clock.restart()
        totals[index, _FORESEEN], is_first, mean = fight.result, True, 0.0
        while not (fight.is_terminal or clock.is_drawn):
            look.stalled = clock.rounds
            look_ahead(look, fight, explores)
            mean = look.weigh(look.temperature_in(fight), 0.0)
            if is_first:
                totals[index, _FORESEEN], is_first = mean, False
            for number in range(look.made * (look.samples > 0)):
                node = look.node(number)
                chance = node.chance * look.branch(node.branch).chance
                totals[index, _NOISE] += chance * (node.discounted - mean) ** 2 / look.samples
            totals[index, _UNKNOWN if look.is_guessed else _REGRET] += _new_regret(
                look, fight, missed
            )
            totals[index, _GUESSES] += look.is_guessed
            if look.is_steered and tally.bound >> fight.chooser & 1:
                _note_reliance(look, tally.reliance)
            leaf = look.take(fight)
            totals[index, _RESULT] += mean - leaf.discounted
            clock.tick(fight, leaf.chance)
        totals[index, _RESULT] += fight.result if fight.is_terminal else fight.endless_result
        totals[index, _DISPUTED] = (mean - fight.endless_result) * (not fight.is_terminal)
        totals[index, _ROUNDS] = fight.round
    return len(seeds)


def _note_reliance(look: Lookahead, reliance: Reals) -> None:
    best, lead = -1, math.inf
    for number in range(look.size):
        branch = look.branch(number)
        if branch.prior > 0 and best < 0 and branch.meant == look.best:
            best = branch.action
    for number in range(look.size):
        branch = look.branch(number)
        if branch.prior > 0 and branch.action != best:
            lead = min(lead, abs(branch.meant - look.best))
    if 0 <= best < len(reliance) and lead < math.inf:
        reliance[best] += lead


def _new_regret(look: Lookahead, fight: State, missed: Reals) -> float:
    """A fighter can leave only once, so only their best chance to counts."""
    if look.regret == 0 or look.is_guessed:
        return look.regret
    for number in range(look.size):
        if look.branch(number).prior == 0 and not fight.is_exit(look.branch(number).action):
            return look.regret
    more = max(0.0, look.regret - missed[fight.chooser])
    missed[fight.chooser] += more
    return more
