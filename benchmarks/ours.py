"""Tiltyard's trials, for run.py."""

import os
import resource
import statistics
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from timing import BATCH, Figures, batch_rate, peak_bytes, serve, single_rate, timed

import tiltyard

PIG = Path(__file__).parent.parent / "examples" / "pig.py"


def pig(goal: int) -> Figures:
    tiltyard.load_plugin(PIG)
    tiltyard.solve("pig", overrides=["rules.goal=2"])  # loads the compiled code
    found, seconds = timed(lambda: tiltyard.solve("pig", overrides=[f"rules.goal={goal}"]))
    if found.upper - found.lower > 1e-9:
        raise SystemExit(f"Pig's bounds are {found.upper - found.lower:.1e} apart")
    return {"value": found.value, "seconds": seconds}


def solved(scenario: str | dict[str, Any], changes: list[str]) -> Figures:
    """The memory is what the solve adds to the peak of the process."""
    ruleset = scenario if isinstance(scenario, str) else scenario["ruleset"]
    tiltyard.solve("classic-d20")  # these load the compiled code
    with suppress(tiltyard.TooLargeError):
        tiltyard.solve(ruleset, max_memory="1MB")
    before = peak_bytes(resource.getrusage(resource.RUSAGE_SELF))
    found = tiltyard.solve(scenario, overrides=changes, max_memory="8GB")
    added = peak_bytes(resource.getrusage(resource.RUSAGE_SELF)) - before
    return {"states": found.states, "seconds": found.seconds, "added": added, "value": found.value}


def states(scenario: str, *changes: str) -> Figures:
    tiltyard.load_plugin(PIG)
    loaded = tiltyard.load_scenario(scenario, changes)
    tiltyard.solve(loaded)  # loads the compiled code
    found, seconds = timed(lambda: tiltyard.solve(loaded))
    return {"rate": found.states / seconds}


def steps(scenario: str, *changes: str) -> Figures:
    """Only the learner's decisions count, and the `sensible` opponent's are timed too."""
    tiltyard.load_plugin(PIG)
    loaded = tiltyard.load_scenario(scenario, changes)
    env = gymnasium.make_vec("tiltyard/Rules-v0", BATCH, scenario=loaded)
    masks = env.reset(seed=0)[1]["action_mask"]
    return {"rate": batch_rate(masks, lambda picks: env.step(picks)[4]["action_mask"])}


def threaded_steps(threads: int, fights: int) -> Figures:
    env = gymnasium.make_vec(
        "tiltyard/Drolleries-v0", fights, scenario="drolleries", threads=threads
    )
    masks = env.reset(seed=0)[1]["action_mask"]
    return {"rate": batch_rate(masks, lambda picks: env.step(picks)[4]["action_mask"])}


def sb3_steps(scenario: str) -> Figures:
    env = tiltyard.make_sb3_env(scenario, BATCH)
    env.seed(0)
    env.reset()
    return {
        "rate": batch_rate(
            env.action_masks(), lambda picks: (env.step(picks), env.action_masks())[1]
        )
    }


def both_sides() -> Figures:
    """Pig with every decision made from Python, in the batch that lies under each environment."""
    from tiltyard.envs.adapters.batch import Batch, Setup, draw_seeds
    from tiltyard.envs.engine.game import Game

    tiltyard.load_plugin(PIG)
    batch = Batch(Setup(Game(tiltyard.load_scenario("pig")), opponent=None), BATCH)
    masks = batch.reset(draw_seeds(np.random.default_rng(0), BATCH)).masks
    return {"rate": batch_rate(masks, lambda picks: batch.step(picks, restart_at_once=True).masks)}


def single() -> Figures:
    return single_rate("tiltyard/Drolleries-v0")


def training(scenario: str, seconds: int) -> Figures:
    with tempfile.TemporaryDirectory() as folder:
        run = tiltyard.train(scenario, seconds=seconds, out=folder)
    return {"rate": run.steps_per_second, "exploitability": run.exploitability}


def threads(cores: list[int]) -> Figures:
    """The seconds on the first core and then on both, of fights and of an audit's re-solves."""
    from tiltyard.agents.exact.solver import Solver
    from tiltyard.agents.exact.tabular_agent import OptimalAgent
    from tiltyard.envs.adapters.batch import draw_seeds
    from tiltyard.envs.adapters.survey import survey
    from tiltyard.envs.engine.game import Game
    from tiltyard.envs.parallel import side_by_side
    from tiltyard.evaluation.matches.rollouts import Arena
    from tiltyard.training.curriculum import single_restrictions

    def on_one_and_two(work: Callable[[], Any]) -> list[float]:
        answer, seconds = work(), ([], [])
        for count in (1, 2) * 7:
            os.sched_setaffinity(0, cores[:count])
            found, taken = timed(work)
            if found != answer:
                raise SystemExit(f"The answer changed on {count} cores")
            seconds[count - 1].append(taken)
        return [statistics.median(each) for each in seconds]

    game, random = Game(tiltyard.load_scenario("drolleries/exits")), np.random.default_rng(0)
    solver = Solver(game)
    agent, series = OptimalAgent(solver), draw_seeds(random, 100_000)
    arena, bans = Arena(game, agent, agent), single_restrictions(game, survey(game, random))
    return {
        "fights": on_one_and_two(lambda: arena.play(series).results.tobytes()),
        "solves": on_one_and_two(lambda: side_by_side(solver.under().value, bans)),
    }


if __name__ == "__main__":
    serve(globals())
