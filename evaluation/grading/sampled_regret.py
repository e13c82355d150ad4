"""The regret of a policy that is too slow to ask about every position.

It plays fights, so positions come up as often as it meets them, and each of its picks is priced by
the best response's exact action values. By the performance difference lemma (Kakade and Langford,
2002), what a fight's picks lose adds up, on average, to the policy's regret. The luck of the dice
is not in that sum, so it varies far less than the fight's result does.
"""

from typing import NamedTuple

import numpy as np

from ...agents.action_values import ActionValues
from ...agents.outside import OutsideAgent
from ...agents.scripted import ScriptedAgent
from ...envs.engine.jit.memory import Ints, Reals
from ...envs.errors import InputError, TooLargeError
from ..matches.lineup import seated
from ..results.base import Progress, to_score
from ..results.estimates import Estimate
from .evaluator import Evaluator
from .named_agents import NamedAgent
from .picks import PricedPicks
from .playouts import Playouts, Timestep, choosing
from .sampling import Endings, play_to_the_end

MOST_POSITIONS = 1_000_000
_FIGHTS_FOR_EACH = 20  # position, at most, where most fights ask the side nothing
_ROUNDING = 5e-7  # points


class SampledRegret(NamedTuple):
    regret: Estimate
    best_score: float  # the best response's
    picks: PricedPicks
    endings: Endings  # the best response plays on where the positions run out

    @property
    def score(self) -> Estimate:
        middle, low, high = (self.best_score - each for each in self.regret)
        return Estimate(middle, high, low)


class _Pick(NamedTuple):
    fight: int
    row: Ints
    action: int
    values: Reals  # of each action, in points


def sampled_regret(
    evaluator: Evaluator,
    subject: NamedAgent,
    side: int,
    opponent: NamedAgent,
    positions: int,
    progress: Progress,
) -> SampledRegret:
    """The subject is asked about that many positions, and no more."""
    game, agent = evaluator.game, subject.agent
    assert isinstance(agent, OutsideAgent)
    if isinstance(rival := evaluator.gradable(opponent, 1 - side), str):
        raise (InputError if evaluator.can_solve else TooLargeError)(
            f"positions: there are no exact action values to grade by, because {rival}. Leave it "
            "out, and give a few fights= with exact=False."
        )
    solver = evaluator.lineup.require_solver().under(None, *seated(side, None, rival))
    values, picks = ActionValues(solver), list[_Pick]()
    playouts = Playouts(game, seated(side, ScriptedAgent(game.ruleset, ""), rival), side)
    fights, is_cut_short = list[Endings](), False

    def ask(now: Timestep) -> None:
        nonlocal is_cut_short
        if not len(choosing(game, now.fights, side)):
            return
        worths = to_score(values.at(solver.nodes_of(now.fights))[0])
        if is_cut_short := len(picks) == positions:
            now.actions[:] = np.nanargmax(worths)
            return
        progress(f"Asking {subject.name}", len(picks) / positions)
        now.actions[:] = agent.choose_in(now.fights, memories)
        picks.append(_Pick(len(fights), now.fights[0].copy(), int(now.actions[0]), worths))  # type: ignore[arg-type]

    for seed in evaluator.seeds(_FIGHTS_FOR_EACH * positions)[:, None]:
        memories = np.zeros((1, agent.memory), np.float32)
        fights.append(play_to_the_end(playouts, seed, ask))
        if len(picks) == positions:
            break
    if not picks:
        raise InputError(f"{game.scenario.name} never asks {subject.name} to choose.")
    endings = Endings.joined(fights)
    best = to_score((1 - 2 * side) * solver.value().middle)
    regret = _regret(picks, endings, side, is_cut_short, best)
    return SampledRegret(regret, best, _priced(picks, len(fights)), endings)


def _regret(picks: list[_Pick], ends: Endings, side: int, is_cut: bool, most: float) -> Estimate:
    """With Fay and Feuer's gamma interval (1997), since most of the loss is in a few bad picks.

    Its upper end allows for one more fight that is as costly as any that was seen or was likely.
    """
    from scipy.special import gammaincinv  # only now, because it is slow to import

    numbers, values = [x.fight for x in picks], np.array([x.values for x in picks])
    taken, tops = values[np.arange(len(picks)), [x.action for x in picks]], np.nanmax(values, 1)
    losses = np.bincount(numbers, tops - taken, len(ends.results))
    lengths = np.bincount(numbers, minlength=len(losses))
    # Waiting costs nothing at any one time, so a fight that is stopped is charged what was to come.
    for fight in np.flatnonzero(~ends.is_over & (lengths > 0)):
        stopped_at = to_score((1 - 2 * side) * ends.results[fight])
        losses[fight] += max(0.0, taken[lengths[: fight + 1].sum() - 1] - stopped_at)
    fights, unseen = float(len(losses)), max(losses.max(), (tops - np.nanmin(values, 1)).mean())
    if is_cut and lengths[-1] > lengths[:-1].max(initial=0):  # it may be stalling
        unseen = max(unseen, taken[-1])
    elif is_cut:
        fights -= max(0.0, 1 - lengths[-1] / lengths[:-1].mean())
    mean, step = losses.sum() / fights, unseen / fights
    variance = losses.var(ddof=1) / fights if len(losses) > 1 else mean**2

    def quantile(mean: float, variance: float, share: float) -> float:
        if min(mean, variance) < _ROUNDING**2:
            return mean
        return float(gammaincinv(mean**2 / variance, share)) * variance / mean

    low, high = quantile(mean, variance, 0.025), quantile(mean + step, variance + step**2, 0.975)
    if mean > most:  # bad luck, which must not squeeze the interval shut against that bound
        low *= most / mean
    return Estimate(*(min(float(each), most) for each in (mean, low, high)))


def _priced(picks: list[_Pick], fights: int) -> PricedPicks:
    rows, values = np.array([x.row for x in picks]), np.array([x.values for x in picks])
    chances = np.eye(values.shape[1])[[each.action for each in picks]]
    costs = np.nan_to_num(np.nanmax(values, 1, keepdims=True) - values)
    costs[costs < _ROUNDING] = 0.0
    best = np.nanargmax(values, 1)
    is_mistake = (chances * costs).any(1, keepdims=True)
    return PricedPicks(
        fights=lambda some: rows[some],
        times=np.full(len(picks), 1 / fights),
        legal=~np.isnan(values),
        chances=chances,
        costs=costs,
        best=best,
        mended=np.where(is_mistake, np.eye(values.shape[1])[best], chances),
    )
