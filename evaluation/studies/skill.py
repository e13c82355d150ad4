"""How much of the result is skill: best play beside a sensible habit, and beside random picks."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ...agents.scripted import ScriptedAgent
from ...envs.adapters.batch import draw_seeds
from ...envs.engine.agent import Agent
from ...envs.engine.game import Game
from ...envs.errors import TooLargeError
from ...envs.scenarios.loading import load_scenario
from ...envs.settings import SIDES
from ..analysis.base import Analysis
from ..analysis.exact import ExactAnalysis, exact_score
from ..analysis.sampled import FIGHTS
from ..matches.rollouts import Arena
from ..results.estimates import Estimate, mean_of
from ..results.facts import SkillRow

_SCRIPT = "sensible"


def skill_rows(analysis: Analysis, sides: Sequence[int], seed: int) -> tuple[SkillRow, ...]:
    game, rows = analysis.game, list[SkillRow]()
    script = ScriptedAgent(game.ruleset, _SCRIPT) if _SCRIPT in game.ruleset.scripts else None
    for side in sides:
        if rows and analysis.is_mirrored:
            rows.append(replace(rows[0], side=SIDES[side]))
            continue
        sensible = _cost(analysis, game, side, script, seed) if script else None
        # One who always slips picks at random, and yet does not surrender a won fight.
        slipping = Game(load_scenario(game.scenario, {f"slips.{SIDES[side]}": 1}))
        random = _cost(analysis, slipping, side, None, seed)
        rows.append(
            SkillRow(
                side=SIDES[side],
                sensible_cost=sensible.middle if sensible else None,
                sensible_interval=sensible.interval if sensible else None,
                random_cost=random.middle,
                random_interval=random.interval,
            )
        )
    return tuple(rows)


def _cost(analysis: Analysis, game: Game, side: int, agent: Agent | None, seed: int) -> Estimate:
    """The other side makes the most of it, if the solver can say how."""
    sign = 1 - 2 * side
    if isinstance(analysis, ExactAnalysis):
        seated = list(analysis.solver.fixed)
        seated[side] = agent
        with suppress(TooLargeError):  # a script tells twins apart, which takes a larger graph
            score = exact_score(analysis.solver.under(game, *seated).value())
            return Estimate(*[max(0.0, sign * (analysis.score.middle - score.middle))] * 3)
    agents = list(analysis.agents)
    agents[side] = agent or agents[side]
    series = draw_seeds(np.random.default_rng(seed), analysis.course.fights or FIGHTS)
    best = Arena(analysis.game, *analysis.agents).play(series).results
    return mean_of(
        50 * sign * (best - Arena(game, agents[0], agents[1]).play(series).results), -100, 100
    )
