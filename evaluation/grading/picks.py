"""What an agent picks in the positions of one match, and what each pick costs it.

Exactly, a pick costs the fall in the position's value under best play. So the two sides' costs make
up the whole gap between the match's score and the fight's value, unless the match can stall.
Sampled, it costs what the agent would gain by another pick there, if it then played on as before.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...agents.action_values import ActionValues, information_sets
from ...agents.exact.solver import Solver
from ...envs.adapters.batch import Flags, draw_seeds
from ...envs.engine.agent import Agent
from ...envs.engine.fights import Columns
from ...envs.engine.game import Game
from ...envs.engine.jit.memory import Ints, Reals
from ..results.estimates import Z
from .playouts import Playouts, Timestep
from .sampling import in_shares
from .trajectories import Trajectories

_NEVER = 1e-13  # times in a fight
_ROUNDING = 5e-7  # points
POSITIONS_SAMPLED = 400
_SCREENING, _PRICING = 32, 192  # rollouts of each action


class PricedPicks(NamedTuple):
    """Arrays are by position, or (positions, actions)."""

    fights: Callable[[Ints], Ints]  # the rows of some positions
    times: Reals  # that each comes up in a fight
    legal: Flags
    chances: Reals  # the agent's
    costs: Reals  # in points
    best: Ints  # 0 where that is a mix
    mended: Reals  # the agent's chances, with its mistakes put right
    margins: Reals | None = None  # where costs are sampled: the 95% margin of each position's


def exact_picks(solver: Solver, match: Solver, side: int) -> tuple[PricedPicks, Ints, Ints]:
    """`match` has both agents seated. Also gives the nodes that it meets, and each one's position.

    Nodes that differ only in the enemy's secret picks are one position.
    """
    values, visits = ActionValues(solver), match.best_visits
    nodes = solver.offers(solver.game.scenario.fighters_of(side))
    nodes = nodes[visits[nodes] > _NEVER]
    worths = values.peeking(nodes)
    falls = 50 * ((1 - 2 * side) * solver.best_play.values[nodes, None] - worths)
    sets = information_sets(solver, nodes)
    firsts = np.unique(sets, return_index=True)[1]
    times, shown = np.bincount(sets, visits[nodes]).astype(np.float64), nodes[firsts]
    costs = np.zeros((len(firsts), falls.shape[1]))
    np.add.at(costs, sets, np.nan_to_num(falls) * (visits[nodes] / times[sets])[:, None])
    costs[np.abs(costs) < _ROUNDING] = 0.0

    chances = values.spread(match.best_play.meant, shown)
    ideal, is_open = values.spread(solver.best_play.meant, shown), ~solver.graph.secret[shown]
    kept = chances * (costs == 0) * is_open[:, None]
    picks = PricedPicks(
        fights=lambda some: solver.fights(shown[some]),
        times=times,
        legal=~np.isnan(worths[firsts]),
        chances=chances,
        costs=costs,
        best=ideal.argmax(1) * is_open,
        mended=kept + ideal * (1 - kept.sum(1, keepdims=True)),
    )
    return picks, nodes, sets


def sampled_picks(
    trajectories: Trajectories, random: np.random.Generator
) -> tuple[PricedPicks, Ints]:
    """Also gives the place of each position among the trajectories' choices.

    One set of rollouts looks for a better pick, and another prices it, or luck would pass for a
    mistake. A secret pick is not priced, since rollouts from it would know the enemy's.
    """
    game, total = trajectories.game, len(trajectories.choices.actions)
    places = random.choice(total, min(total, POSITIONS_SAMPLED), replace=False)
    met, count = trajectories.choices.at(places), len(game.action_names)
    legal, every = game.masks(met.legal), np.arange(len(places))
    chances = (met.actions[:, None] == np.arange(count)).astype(np.float64)

    def roll_out(positions: Ints, actions: Ints, times: int) -> Reals:
        starts = met.at(positions)._replace(actions=actions)
        seeds = draw_seeds(random, len(places) * times).reshape(-1, times)[positions]
        points = 50 * _rollouts(game, trajectories.agents, starts, seeds)
        return points * (1 - 2 * trajectories.side)

    tried = legal & ~Columns(met.fights).is_secret[:, None]
    means = np.where(chances > 0, 0.0, -np.inf)
    positions, actions = np.nonzero(tried)
    means[tried] = roll_out(positions, actions, _SCREENING).mean(1)
    best = (means + 1e-9 * chances).argmax(1)
    doubted = np.flatnonzero(best != met.actions)
    both = np.concatenate([best[doubted], met.actions[doubted]])
    other, own = np.split(roll_out(np.tile(doubted, 2), both, _PRICING), 2)
    costs, margins = np.zeros(chances.shape), np.zeros(len(places))
    costs[doubted, met.actions[doubted]] = (other - own).mean(1)
    margins[doubted] = Z * (other - own).std(1, ddof=1) / np.sqrt(_PRICING)

    is_mistake = costs[every, met.actions] > margins
    picks = PricedPicks(
        fights=lambda some: met.fights[some],
        times=np.full(len(places), total / trajectories.fights / max(1, len(places))),
        legal=legal,
        chances=chances,
        costs=costs,
        best=best,
        mended=np.where(is_mistake[:, None], best[:, None] == np.arange(count), chances),
        margins=margins,
    )
    return picks, places


def _rollouts(game: Game, agents: tuple[Agent, Agent], starts: Timestep, seeds: Ints) -> Reals:
    """The heroes' results, in the shape of `seeds`, which has a row for each start."""
    if not seeds.size:
        return np.zeros(seeds.shape)
    which, flat = np.repeat(np.arange(len(seeds)), seeds.shape[1]), seeds.ravel()

    def play(playouts: Playouts, some: slice) -> Reals:
        start = starts.at(which[some])
        return playouts.play(start.fights, flat[some], start=start)

    return np.concatenate(in_shares(game, agents, len(flat), play)).reshape(seeds.shape)
