"""What a self-taught agent makes of a fight, and how far it can be trusted."""

from dataclasses import replace

import numpy as np

from ..agents.exact.solver import Solver
from ..envs.engine.game import Game
from ..envs.survey import Choices
from ..training.checkpoint import Checkpoint
from ..training.curriculum import single_restrictions
from ..training.recipe import Budget
from .estimates import Estimate
from .findings import AgentFindings
from .graded_training import run_self_play
from .pricing import AgentPricer
from .results import Progress
from .rows import option_rows, targeting_rows
from .strength import against_scripts, gain_over
from .verdicts import Thresholds

# An exploiter finds only some of the mistakes. These were fitted on the bundled duels.
_LEAST_ALLOWANCE, _ALLOWANCE_PER_GAIN = 0.05, 1.0


def ask_an_agent(
    game: Game,
    trained: Checkpoint,
    choices: Choices,
    *,
    solver: Solver | None,
    thresholds: Thresholds,
    most_fights: int | None,
    seed: int,
    device: str,
    progress: Progress,
) -> AgentFindings:
    """The agent's weakness sets the allowance. The solver measures it, or else an exploiter."""
    agent, gain, exploitability = trained.agent(), None, None
    if solver:
        progress("Grading the agent", None)
        weakness = exploitability = solver.exploitability(agent)
    else:
        gain, restricted_gain = _exploit(game, trained, choices, seed, device, progress)
        weakness = max(0.0, gain.high, restricted_gain.high)
        import os
        if os.environ.get("DBG"): print("gains", gain, restricted_gain, flush=True)
    allowance = _LEAST_ALLOWANCE + _ALLOWANCE_PER_GAIN * weakness
    progress("Asking the agent", 0.0)
    pricer = AgentPricer(game, agent, seed, allowance, most_fights)
    options, exits = option_rows(pricer, choices, thresholds, progress, "Asking the agent")
    if choices.aiming_sides:
        progress("Trying focus fire and spread attacks", None)
    targeting = targeting_rows(game, pricer, choices)
    progress("Playing the agent against the scripts", None)
    return AgentFindings(
        exploitability=exploitability,
        exploiter_gain=gain.middle if gain else None,
        exploiter_interval=gain.interval if gain else None,
        allowance=allowance,
        scripts=against_scripts(game, agent, seed),
        steps=trained.steps,
        seconds=trained.seconds,
        fights=pricer.fights,
        score=pricer.score.middle,
        interval=pricer.score.interval,
        options=options,
        exits=exits,
        targeting=targeting,
    )


def _exploit(
    game: Game, trained: Checkpoint, choices: Choices, seed: int, device: str, progress: Progress
) -> tuple[Estimate, Estimate]:
    """What a copy, trained on against the agent, wins from it: freely, and under restrictions."""
    agent = trained.agent()
    start = replace(
        trained.exploiter(Budget(steps=max(1, trained.steps // 2)), seed),
        recipe=trained.recipe.for_exploiter(unrestricted=0.5),
    )
    task = "Training a rival to find its mistakes"
    exploiter = run_self_play(game, start, progress, task, against=agent, device=device).agent()
    progress("Playing the rival against the agent", None)
    # Not the dice that the options are priced on
    other_seed = int(np.random.default_rng(seed).integers(2**62))
    gain = gain_over(game, exploiter, agent, other_seed)
    restrictions = single_restrictions(game, choices)
    return gain, gain_over(game, exploiter, agent, other_seed, restrictions or [None])
