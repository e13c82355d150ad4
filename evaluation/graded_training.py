"""`tiltyard train`: self-play, saved, and then graded by the solver where it can reach."""

import os
from dataclasses import dataclass

from ..agents.exact.limits import DEFAULT_MEMORY, parse_size
from ..agents.exact.solver import Solver
from ..envs.engine.game import Game
from ..envs.errors import InputError, TooLargeError, require_whole
from ..envs.files import writable_folder
from ..envs.loading import Overrides, ScenarioSource, load_scenario
from ..training import checkpoint
from ..training.checkpoint import Checkpoint
from ..training.recipe import Budget
from .results import Progress, Result, quietly


@dataclass(frozen=True, kw_only=True)
class Training(Result):
    scenario: str
    out: str
    steps: int  # these three count earlier runs too, after a resume
    seconds: float
    steps_per_second: float
    exploitability: float | None  # in points; None where the scenario is too large to solve


def train(
    scenario: ScenarioSource,
    *,
    out: str | os.PathLike[str],
    seconds: float | None = None,
    steps: int | None = None,
    resume: bool = False,
    seed: int = 0,
    overrides: Overrides = (),
    max_memory: str | float = DEFAULT_MEMORY,
    progress: Progress = quietly,
) -> Training:
    """Train an agent by self-play, for `seconds` or for `steps`, and save it in the folder `out`.

    The same seed and steps give the same agent.
    """
    game = Game(load_scenario(scenario, overrides))
    budget = Budget(seconds, steps)
    require_whole("--seed", seed, 0)
    parse_size(max_memory)
    start = checkpoint.load(out, game) if resume else None
    folder = writable_folder(out)
    if not resume and (folder / checkpoint.MANIFEST).exists():
        raise InputError(
            f"{folder}: already holds an agent. Add --resume to train it further, "
            "or choose another folder with --out."
        )
    trained = run_self_play(game, budget, seed, start, progress)
    checkpoint.save(trained, folder)
    progress("Grading the agent", None)
    try:
        exploitability = Solver(game, max_memory).exploitability(trained.agent())
    except TooLargeError:
        exploitability = None
    return Training(
        scenario=game.scenario.name,
        out=str(folder),
        steps=trained.steps,
        seconds=trained.seconds,
        steps_per_second=trained.steps / trained.seconds,
        exploitability=exploitability,
    )


def run_self_play(
    game: Game, budget: Budget, seed: int, start: Checkpoint | None, progress: Progress
) -> Checkpoint:
    progress("Getting ready to train", None)
    from ..training.selfplay import self_play  # only now, because torch is slow to import

    return self_play(
        game, budget, seed, start, lambda done: progress("Training by self-play", done)
    )
