"""Measures a baseline of docs/guides/benchmark.md, and prints its row of the table.

Usage: python benchmarks/algorithms.py NAME [--suite SUITE] [--steps N] [--seeds N] [--out FOLDER]

A learner's schedules span its budget, so each budget is a run of its own.
"""

import argparse
import runpy
import tempfile
import time
from functools import partial
from pathlib import Path

import torch
from sb3_contrib import MaskablePPO
from stable_baselines3 import DQN, PPO

import tiltyard

# Fights cost far less than networks, so the batch is wide and each step is learnt from about once.
FIGHTS = 512
NETWORK = {"net_arch": [64, 32], "activation_fn": torch.nn.ReLU}
ON_POLICY = {
    "n_steps": 4,
    "batch_size": 1024,
    "n_epochs": 1,
    "learning_rate": lambda left: 1e-2 * left,
    "gamma": 1,
    "gae_lambda": 0.5,
}
# At first. With much less, an agent learns to retreat before it has learnt to fight, and stays so.
ENTROPY = 0.4
OFF_POLICY = {
    "batch_size": 512,
    "learning_rate": lambda left: 3e-3 * left,
    "gamma": 0.999,
    "n_steps": 3,
    "train_freq": 1,
    "learning_starts": 4096,
    "buffer_size": 2**17,
    "target_update_interval": 4096,
    "exploration_fraction": 0.5,
}


def with_ppo(algorithm, task, steps):
    fights = tiltyard.make_sb3_env(num_envs=FIGHTS, **task.env_kwargs)
    model = algorithm(
        "MlpPolicy", fights, policy_kwargs=NETWORK, seed=task.seed, device="cpu", **ON_POLICY
    )

    def fade(*_):
        model.ent_coef = ENTROPY * max(0, 1 - model.num_timesteps / steps) ** 2
        return True

    return model.learn(steps, callback=fade, log_interval=None)


def with_entities(task, steps):
    example = runpy.run_path(Path(__file__).parents[1] / "examples" / "entities.py")
    fights = tiltyard.make_sb3_env(num_envs=FIGHTS, **task.env_kwargs)
    return example["train"](fights, steps, task.seed)


def with_dqn(task, steps):
    fights = tiltyard.make_sb3_env(num_envs=FIGHTS, **task.env_kwargs)
    model = DQN(
        "MlpPolicy", fights, policy_kwargs=NETWORK, seed=task.seed, device="cpu", **OFF_POLICY
    )
    return model.learn(steps, log_interval=None)


def with_train(method, task, steps):
    """It never meets the task's opponent. The solver gets no room, so it draws no curve."""
    out = tempfile.mkdtemp(dir=SCRATCH.name)
    tiltyard.train(
        task.scenario, out=out, method=method, steps=steps, seed=task.seed, max_memory="1MB"
    )
    return out


LEARNERS = {
    "ppo": partial(with_ppo, PPO),
    "maskable-ppo": partial(with_ppo, MaskablePPO),
    "dqn": with_dqn,
    "entities": with_entities,
    "self-play": partial(with_train, "ppo"),
    "planner": partial(with_train, "planner"),
}
SCRATCH = tempfile.TemporaryDirectory()


def cell(value, interval, form):
    return f"{value:{form}}" + (
        f" ({interval[0]:{form}} to {interval[1]:{form}})" if interval else ""
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", help=f"{', '.join(LEARNERS)}, or without --steps a built-in agent")
    parser.add_argument("--suite", default="duels-1")
    parser.add_argument("--steps", type=int)
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--exploiter-steps", type=int)
    parser.add_argument("--out", type=Path)
    given = parser.parse_args()
    if given.steps and given.name not in LEARNERS:
        parser.error(f"--steps is for {', '.join(LEARNERS)}.")
    torch.set_num_threads(1)
    torch.distributions.Distribution.set_default_validate_args(False)
    began = time.process_time()
    found = tiltyard.benchmark(
        partial(LEARNERS[given.name], steps=given.steps) if given.steps else given.name,
        given.suite,
        seeds=given.seeds,
        observations="entities" if given.name == "entities" else "flat",
        exploiter_steps=given.exploiter_steps,
        name=given.name,
        out=given.out,
    )
    exposed = [row.exploitability for row in found.rows]
    cells = [
        f"`{given.name}`",
        f"{given.steps:,}" if given.steps else "",
        str(given.seeds),
        cell(found.skill, found.skill_interval, ".3f"),
        cell(found.iqm, found.iqm_interval, ".3f"),
        cell(found.regret, found.regret_interval, ".2f"),
        "" if None in exposed else f"{sum(exposed) / len(exposed):.2f}",
        f"{time.process_time() - began:.0f}",
    ]
    print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
