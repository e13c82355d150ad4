"""A batch of fights as a Stable-Baselines3 `VecEnv`. Importing this imports torch."""

import time
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

from ..errors import InputError
from .batch import Flags, Outcome, Setup, draw_seeds
from .family_batch import FamilySetup, batch_of, reset_with
from .observers.flat import Observations, one_by_one, rows_of


class FightVecEnv(VecEnv):
    """A fight that ends starts anew in the same step, and leaves a `terminal_observation`."""

    def __init__(self, plan: Setup | FamilySetup, num_envs: int) -> None:
        self._plan, self._batch = plan, batch_of(plan, num_envs)
        self._made_at, self._steps, self._began = time.time(), 0, np.zeros(num_envs, np.int64)
        self._random = np.random.default_rng()
        self._actions: object = None
        self.render_mode = None
        self.action_names = self._batch.action_names
        self.feature_names = self._batch.observer.feature_names
        super().__init__(num_envs, self._batch.observation_space, self._batch.action_space)

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        # Not seed + i for fight i, or seeds 0 and 1 would share all their streams but one.
        self._random = np.random.default_rng(seed)
        return [seed] * self.num_envs

    def reset(self) -> Observations:
        options = self._options[0]
        if any(each != options for each in self._options):
            raise InputError(
                "The fights in a batch share their options: give set_options one dict."
            )
        self._reset_options()
        outcome = reset_with(self._batch, draw_seeds(self._random, self.num_envs), options)
        self._began[:] = self._steps
        self.reset_infos = self._blank_infos(outcome)
        return _writable(outcome.observations)

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        outcome = self._play(self._actions)
        infos, dones = self._infos(outcome), outcome.has_ended
        return _writable(outcome.observations), outcome.rewards.astype(np.float32), dones, infos

    def _play(self, actions: object) -> Outcome:
        return self._batch.step(actions)

    def _infos(self, outcome: Outcome) -> list[dict[str, Any]]:
        """It starts the fights that have ended anew, once it has read how they ended."""
        batch, ended = self._batch, outcome.ended
        self._steps += 1
        if not len(ended):
            infos = self._blank_infos(outcome)
        else:
            final = rows_of(batch.final_info(outcome.has_ended, outcome.sides), ended)
            lasts = one_by_one(batch.restart(outcome, ended))
            infos, seconds = self._blank_infos(outcome), round(time.time() - self._made_at, 6)
            lengths, self._began[ended] = self._steps - self._began[ended], self._steps
            facts = ended, outcome.truncated[ended], outcome.rewards[ended], lengths
            columns = (each.tolist() for each in (*facts, *final.values()))
            for row, cut, reward, length, won, how, rounds, last in zip(
                *columns, lasts, strict=True
            ):
                info = infos[row]
                info["TimeLimit.truncated"], info["terminal_observation"] = cut, last
                info["episode"] = {"r": reward, "l": length, "t": seconds}
                info["is_success"], info["ending"], info["rounds"] = won, how, rounds
        for row in np.flatnonzero(outcome.illegal).tolist():
            infos[row]["illegal_action"] = True
        return infos

    def _blank_infos(self, outcome: Outcome) -> list[dict[str, Any]]:
        # Mostly empty: filling a dict for every fight would cost as much as playing it.
        if self._batch.setup.oracle:
            return [{"q_values": values} for values in self._batch.q_values(outcome.sides)]
        return [{} for _ in range(self.num_envs)]

    def action_masks(self) -> Flags:
        return self._batch.masks.astype(np.bool_)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        if method_name != "action_masks":
            raise AttributeError(f"The fights in a batch have no method '{method_name}'.")
        masks = self.action_masks()
        return list(masks if indices is None else masks[list(self._get_indices(indices))])

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def has_attr(self, attr_name: str) -> bool:
        return hasattr(self, attr_name)

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        if indices is not None:
            raise AttributeError("The fights in a batch share their attributes: leave out indices.")
        setattr(self, attr_name, value)

    def env_is_wrapped(
        self,
        wrapper_class: type[gymnasium.Wrapper[Any, Any, Any, Any]],
        indices: VecEnvIndices = None,
    ) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def close(self) -> None:
        """There is nothing to release."""


def _writable(observations: Observations) -> Observations:
    """torch warns of an array that is not."""
    if isinstance(observations, dict):
        return {key: np.require(each, requirements="W") for key, each in observations.items()}
    return observations
