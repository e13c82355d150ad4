"""`tiltyard solve`: the exact value of a scenario."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from ..agents.exact.limits import DEFAULT_MEMORY
from ..agents.exact.solver import Solver
from ..envs.engine.game import Game
from ..envs.loading import Overrides, ScenarioSource, load_scenario
from ..envs.restrictions import Restrictions
from .results import Result, to_score


@dataclass(frozen=True, kw_only=True)
class Solution(Result):
    scenario: str
    value: float  # the heroes' expected result, -1 to 1: halfway between the bounds
    lower: float
    upper: float
    score: float
    states: int
    seconds: float
    assumptions: tuple[str, ...]


def solve(
    scenario: ScenarioSource,
    *,
    ban: Sequence[str] = (),
    always: Sequence[str] = (),
    overrides: Overrides = (),
    max_memory: str | float = DEFAULT_MEMORY,
) -> Solution:
    """The value of a fight when both sides play their best, under restrictions taken literally.

    A restriction is written `side[.N]:[decision/]option`, such as "heroes:block".
    """
    game = Game(load_scenario(scenario, overrides))
    restrictions = Restrictions.parse(game, ban, always)
    began = time.perf_counter()
    solver = Solver(game, max_memory)
    value = solver.value(restrictions)
    return Solution(
        scenario=game.scenario.name,
        value=value.middle,
        lower=value.lower,
        upper=value.upper,
        score=to_score(value.middle),
        states=solver.states,
        seconds=time.perf_counter() - began,
        assumptions=game.scenario.assumptions,
    )
