"""`tiltyard evaluate`: how two agents do against each other."""

from dataclasses import dataclass

import numpy as np

from ..agents.exact.limits import DEFAULT_MEMORY
from ..envs.batch import draw_series
from ..envs.engine.game import Game
from ..envs.errors import require_whole
from ..envs.loading import Overrides, ScenarioSource, load_scenario
from .lineup import AgentName, Lineup
from .results import Interval, Result
from .rollouts import Arena, mean_of

MOST_FIGHTS = 20_000_000


@dataclass(frozen=True, kw_only=True)
class Evaluation(Result):
    scenario: str
    heroes: str
    foes: str
    fights: int
    score: float
    interval: Interval  # 95%
    wins: float  # the heroes' share of the fights, as are the losses
    losses: float
    unfinished: float  # the share stopped at the round cap, each scoring 0
    rounds: float  # the mean
    assumptions: tuple[str, ...]


def evaluate(
    scenario: ScenarioSource,
    *,
    heroes: AgentName,
    foes: AgentName,
    fights: int = 100_000,
    seed: int = 0,
    overrides: Overrides = (),
    max_memory: str | float = DEFAULT_MEMORY,
) -> Evaluation:
    """Sample fights between two agents: "optimal", "random", a script, or a `train` folder."""
    require_whole("--fights", fights, 1, MOST_FIGHTS)
    require_whole("--seed", seed, 0)
    game = Game(load_scenario(scenario, overrides))
    lineup = Lineup(game, max_memory)
    arena = Arena(game, lineup.agent(heroes), lineup.agent(foes))
    played = arena.play(draw_series(np.random.default_rng(seed), fights))
    score = mean_of(50 + 50 * played.results, 0, 100)
    return Evaluation(
        scenario=game.scenario.name,
        heroes=str(heroes),
        foes=str(foes),
        fights=int(fights),
        score=score.middle,
        interval=(score.low, score.high),
        wins=float((played.results > 0).mean()),
        losses=float((played.results < 0).mean()),
        unfinished=played.unfinished / int(fights),
        rounds=float(played.rounds.mean()),
        assumptions=game.scenario.assumptions,
    )
