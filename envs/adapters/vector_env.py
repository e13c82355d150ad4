"""A batch of fights as a Gymnasium vector environment."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from ..engine.jit.memory import Ints, Reals
from ..errors import InputError, require_whole, suggest
from .batch import Flags, Outcome, Setup, draw_seeds
from .family_batch import FamilySetup, batch_of, reset_with
from .observers.flat import Observations, one_by_one
from .streams import redeal

Info = dict[str, Any]


class FightVectorEnv(VectorEnv[Observations, Ints, Any]):
    """By default a fight that ends starts anew on the next step, whose action is ignored."""

    def __init__(
        self,
        plan: Setup | FamilySetup,
        num_envs: int,
        max_episode_steps: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
    ) -> None:
        if max_episode_steps not in (None, -1):  # -1 is Gymnasium's other word for no limit
            require_whole("max_episode_steps", max_episode_steps, 1)
        modes = {mode.value: mode for mode in AutoresetMode}
        if (mode := getattr(autoreset_mode, "value", autoreset_mode)) not in modes:
            raise InputError(f"autoreset_mode: {mode!r} is not known. {suggest(mode, modes)}")
        self._batch = batch_of(plan, num_envs)
        self._mode, self._most_steps = modes[mode], max(0, max_episode_steps or 0)
        self._steps = np.zeros(num_envs, np.int64)
        self._everywhere = np.ones(num_envs, np.bool_)
        self._generators: dict[int, np.random.Generator] = {}  # of fights with their own seeds
        self._wants_new_dice = False
        self.metadata = {"autoreset_mode": self._mode, "render_modes": []}
        self.num_envs = num_envs
        self.single_observation_space = self._batch.observation_space
        self.single_action_space = self._batch.action_space
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.action_names = self._batch.action_names
        self.feature_names = self._batch.observer.feature_names

    @property
    def np_random(self) -> np.random.Generator:
        return super().np_random

    @np_random.setter
    def np_random(self, value: np.random.Generator) -> None:
        self._np_random, self._np_random_seed, self._wants_new_dice = value, -1, True
        self._generators = {}

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Info | None = None
    ) -> tuple[Observations, Info]:
        others = dict(options or {})
        only = others.pop("reset_mask", None)
        if only is not None:
            only = np.asarray(only)
            if only.shape != (self.num_envs,) or only.dtype != np.bool_:
                raise InputError(f"reset_mask must be an array of {self.num_envs} bools.")
        rows = np.arange(self.num_envs) if only is None else np.flatnonzero(only)
        outcome = reset_with(self._batch, self._draw_seeds(seed, rows), others, only)
        self._steps[rows] = 0
        self._wants_new_dice &= only is not None
        return _batched(outcome.observations), self._info(outcome)

    def step(self, actions: Ints) -> tuple[Observations, Reals, Flags, Flags, Info]:
        batch = self._batch
        if self._wants_new_dice and batch.has_started:
            self._wants_new_dice = False
            batch.episodes.next_seed[:] = seeds = draw_seeds(self.np_random, self.num_envs)
            redeal(batch.fights, seeds)
        if self._mode is AutoresetMode.DISABLED and (over := batch.episodes.has_paid).any():
            raise InputError(
                f"Fight {over.argmax()} is over, and autoreset is disabled. "
                'Call reset(options={"reset_mask": terminated | truncated}).'
            )
        outcome = self._limited(actions) if self._most_steps else batch.step(actions)
        info = self._info(outcome) | self._final_info(outcome)
        if self._mode is AutoresetMode.SAME_STEP:
            info = self._restart(outcome, info)
        return (
            _batched(outcome.observations),
            outcome.rewards,
            outcome.terminated,
            outcome.truncated,
            info,
        )

    def action_masks(self) -> Flags:
        return self._batch.masks.astype(np.bool_)

    def _draw_seeds(self, seed: Any, rows: Ints) -> Ints:
        # Not seed + i for fight i, or seeds 0 and 1 would share all their streams but one.
        if np.ndim(seed):
            if len(seed) != self.num_envs:
                raise InputError(f"Give one seed, or a list of {self.num_envs}.")
            seeded = (row for row in rows.tolist() if seed[row] is not None)
            self._generators |= {row: np.random.default_rng(seed[row]) for row in seeded}
        elif seed is not None:
            super().reset(seed=seed)
            self._generators = {}
        seeds = draw_seeds(self.np_random, self.num_envs)
        for row in self._generators.keys() & rows.tolist():
            seeds[row] = draw_seeds(self._generators[row], 1)[0]
        return seeds

    def _limited(self, actions: Ints) -> Outcome:
        is_going = self._batch.episodes.has_paid == 0
        outcome = self._batch.step(actions)
        self._steps += is_going
        outcome.truncated[self._steps >= self._most_steps] = True
        ended = outcome.has_ended
        self._batch.episodes.has_paid[ended], self._steps[ended] = True, 0
        return outcome

    def _restart(self, outcome: Outcome, last: Info) -> Info:
        """Gives the step's info, in which `last` is that of the fights that ended."""
        rows, has_ended = outcome.ended, outcome.has_ended
        if not len(rows):
            return last
        last = {name: has_ended.copy() if name[0] == "_" else last[name].copy() for name in last}
        finals = np.full(self.num_envs, None, object)
        for row, seen in zip(rows, one_by_one(self._batch.restart(outcome, rows)), strict=True):
            finals[row] = seen
        info = self._info(outcome._replace(illegal=outcome.illegal & ~has_ended))
        marks = {"_final_obs": has_ended, "_final_info": has_ended.copy()}
        return info | {"final_obs": finals, "final_info": last, **marks}

    def _info(self, outcome: Outcome) -> Info:
        setup = self._batch.setup
        info: Info = {"action_mask": outcome.masks, "illegal_action": outcome.illegal}
        if not (setup.opponent or setup.python_opponent):
            info["side"] = outcome.sides
        if setup.oracle:
            info["q_values"] = self._batch.q_values(outcome.sides)
        return info | {f"_{name}": self._everywhere.copy() for name in info}

    def _final_info(self, outcome: Outcome) -> Info:
        """As Gymnasium gives what only some fights have: each key with a mask."""
        has_ended = outcome.has_ended
        if not np.count_nonzero(has_ended):  # far quicker than `any`
            return {}
        info = self._batch.final_info(has_ended, outcome.sides)
        return info | {f"_{name}": has_ended.copy() for name in info}


def _batched(observations: Observations) -> Observations:
    """Gymnasium keeps texts in a tuple."""
    is_text = isinstance(observations, np.ndarray) and observations.dtype == object
    return tuple(observations) if is_text else observations
