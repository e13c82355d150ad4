import pytest
from support import assert_sampling_agrees, game, solver

import tiltyard
from tiltyard.agents.at_random import RandomAgent
from tiltyard.cli.first_run import KERNELS
from tiltyard.envs.engine.enumeration.size_estimate import estimate_size
from tiltyard.envs.engine.enumeration.symmetry import Symmetry
from tiltyard.envs.engine.jit import precompile
from tiltyard.envs.engine.jit.compiler import jit_is_off
from tiltyard.evaluation.matches.luck_adjusted import roll_out
from tiltyard.training.planner import Planner


@pytest.mark.skipif(jit_is_off(), reason="nothing is compiled")
def test_what_is_compiled_ahead_is_what_a_run_calls(tmp_path):
    small = ["heroes.0.hit_points=3", "foes.0.hit_points=3"]
    tiltyard.audit("classic-d20", overrides=small, out=tmp_path)
    assert_sampling_agrees(solver("classic-d20", *small), RandomAgent(), RandomAgent())
    tiltyard.evaluate("classic-d20", heroes="sensible", foes="random", fights=10, overrides=small)
    tiltyard.make_aec_env("classic-d20").reset(seed=0)
    duel = game("classic-d20", *small)
    roll_out(Planner.untrained(duel, 0, (None, None)).after(1000), 1000, 10)
    estimate_size(duel, Symmetry())
    for name, matrices in KERNELS.items():
        dispatcher, signature = precompile.find(name, matrices)
        assert signature in dispatcher.signatures, name
