"""Helpers that several test files share."""

import os
import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np

import tiltyard
from tiltyard.agents.exact.solver import Solver
from tiltyard.envs.adapters.batch import draw_seeds
from tiltyard.envs.engine.game import Game
from tiltyard.evaluation.matches.rollouts import Arena

ROOT = Path(__file__).parent.parent

# A duel that explores in a blink, and still has all of the decisions.
SMALL = ("rules.wound_limits={scratch=1,minor=1,major=0}", "heroes.0.armour=0", "foes.0.armour=0")


def game(source, *overrides):
    return Game(tiltyard.load_scenario(source, overrides))


@cache
def solver(name, *overrides):
    return Solver(game(name, *overrides))


def python(*arguments, cwd=None, **environment):
    return subprocess.run(
        [sys.executable, *map(str, arguments)],
        cwd=cwd,
        env=os.environ | environment,
        capture_output=True,
        text=True,
        check=False,
    )


def random_legal(masks, random):
    return (masks * (1 + random.random(masks.shape))).argmax(-1)


def assert_mean_is(samples, expected):
    """Within 3.5 standard errors: seeded, and unlikely to turn on the seed."""
    error = np.std(samples) / np.sqrt(len(samples))
    assert abs(np.mean(samples) - expected) < 3.5 * error, (np.mean(samples), expected, error)


def assert_sampling_agrees(exact, heroes, foes):
    series = draw_seeds(np.random.default_rng(0), 20_000)
    results = Arena(exact.game, heroes, foes).play(series).results
    error = abs(results.mean() - exact.best_response(heroes, foes).middle)
    assert error <= 4 * results.std() / np.sqrt(len(results)) + 1e-4
