"""MaskablePPO against its own recent snapshots. Nothing here sees the solver's answers."""

import random
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import cast

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import Logger

from ..agents.trained import League
from ..envs.batch import Setup
from ..envs.engine.game import Game
from ..envs.sb3_env import FightVecEnv
from .checkpoint import Checkpoint, Weights, actor_layers
from .curriculum import curriculum
from .detours import Detours
from .lean import LeanPolicy, LeanPPO
from .recipe import Budget, Recipe


def self_play(
    game: Game,
    budget: Budget,
    seed: int,
    start: Checkpoint | None = None,
    on_update: Callable[[float], None] = lambda done: None,
) -> Checkpoint:
    """Train until the budget is spent. `on_update` hears what share of it has gone."""
    recipe = start.recipe if start else Recipe.for_game(game)
    earlier_steps = start.steps if start else 0
    # A resumed run must not replay the dice of the one before.
    generator = np.random.default_rng([seed, earlier_steps])
    with _torch_to_ourselves():
        shapes = (game.sight.restricted_width, *recipe.hidden, len(game.action_names))
        blank = [
            (np.zeros((outputs, inputs), np.float32), np.zeros(outputs, np.float32))
            for inputs, outputs in pairwise(shapes)
        ]
        league = League(blank, recipe.snapshots)
        setup = Setup(
            game, league, (0, 1), recipe.max_rounds, restrictions=curriculum(game, generator)
        )
        env = FightVecEnv(setup, recipe.environments)
        model = LeanPPO(
            LeanPolicy,
            env,
            n_steps=recipe.steps_per_update,
            batch_size=recipe.batch_size,
            n_epochs=1,
            gamma=recipe.gamma,
            gae_lambda=recipe.gae_lambda,
            policy_kwargs={
                "net_arch": list(recipe.hidden),
                "activation_fn": torch.nn.ReLU,
                "optimizer_kwargs": {"fused": True},
            },
            seed=int(generator.integers(2**31)),
            device="cpu",
        )
        cast(LeanPolicy, model.policy).barrier = recipe.barrier
        model.set_logger(Logger(None, []))
        if start:
            model.policy.load_state_dict({k: torch.tensor(v) for k, v in start.weights.items()})
        for _ in range(recipe.snapshots):
            league.admit(actor_layers(_weights(model)), np.zeros(0, np.int64))
        coach = _Coach(recipe, budget, league, Detours(env._batch, generator), on_update)
        model.learn(2**62, callback=coach, log_interval=2**62)
    return Checkpoint(
        game.scenario,
        recipe,
        seed,
        earlier_steps + coach.steps,
        (start.seconds if start else 0.0) + coach.seconds,
        _weights(model),
    )


class _Coach(BaseCallback):
    """Between updates: lowers the learning rate and the entropy bonus, and takes a snapshot."""

    model: MaskablePPO

    def __init__(
        self,
        recipe: Recipe,
        budget: Budget,
        league: League,
        detours: Detours,
        on_update: Callable[[float], None],
    ) -> None:
        super().__init__()
        self._recipe, self._budget, self._league = recipe, budget, league
        self._detours, self._on_update = detours, on_update
        self._began = self._done = self.seconds = 0.0
        self.steps = 0

    def _on_training_start(self) -> None:
        self._began = time.perf_counter()

    def _on_rollout_start(self) -> None:
        self.steps, self.seconds = self.model.num_timesteps, time.perf_counter() - self._began
        # One update is made however small the budget.
        self._done = self._budget.spent(self.seconds, self.steps) if self.steps else 0.0
        left = 1 - self._done
        warmth = min(1.0, 0.05 + self._done / self._recipe.warm_up)
        self.model.lr_schedule = lambda _: self._recipe.learning_rate * warmth * left
        self.model.ent_coef = self._recipe.entropy * left
        batch = self._detours.batch
        self._league.admit(actor_layers(_weights(self.model)), batch.field("_memo"))
        batch.also_start_from(self._detours.find(), self._recipe.detours)
        self._on_update(self._done)

    def _on_step(self) -> bool:
        return self._done < 1


def _weights(model: MaskablePPO) -> Weights:
    return {name: tensor.numpy().copy() for name, tensor in model.policy.state_dict().items()}


@contextmanager
def _torch_to_ourselves() -> Iterator[None]:
    """One thread, which suits so small a network. SB3 also reseeds the global generators."""
    threads, python_state, numpy_state = (
        torch.get_num_threads(),
        random.getstate(),
        np.random.get_state(),
    )
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng(devices=[]):
            yield
    finally:
        torch.set_num_threads(threads)
        random.setstate(python_state)
        np.random.set_state(numpy_state)
