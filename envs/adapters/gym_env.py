"""One side of one fight, as a Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np

from ..errors import InputError, require_whole
from .batch import Flags, Setup
from .family_batch import FamilySetup
from .observers.flat import Observations
from .single import RENDER_MODES, SinglesByMember, Snapshot, Turn

Info = dict[str, Any]


class FightEnv(gymnasium.Env[Observations, np.int64]):
    metadata = {"render_modes": RENDER_MODES, "render_fps": 1}  # noqa: RUF012

    def __init__(self, plan: Setup | FamilySetup, render_mode: str | None = None) -> None:
        self._plan, self._singles = plan, SinglesByMember(plan, render_mode)
        self._batch = batch = self._singles.numbered(0)
        self._wants_new_dice = False
        self.render_mode = render_mode
        self.observation_space = batch.observation_space
        self.action_space = batch.action_space
        self.action_names = batch.action_names
        self.feature_names = batch.observer.feature_names

    @property
    def np_random(self) -> np.random.Generator:
        return super().np_random

    @np_random.setter
    def np_random(self, value: np.random.Generator) -> None:
        # A fight carries its own dice. They are dealt anew only if it goes on, so that a reset
        # still takes the generator's first number.
        self._np_random, self._np_random_seed, self._wants_new_dice = value, -1, True

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[Observations, Info]:
        super().reset(seed=seed)
        dice = self._draw_seed()
        self._batch = self._singles.drawn(dice, options)
        observation, *_, info = self._report(self._batch.start(dice))
        if self._singles.family:
            info["overrides"] = dict(self._batch.member)
        return observation, info

    def step(self, action: np.int64 | int | str) -> tuple[Observations, float, bool, bool, Info]:
        if any(self._batch.ending):
            return self._step_past_the_end()
        if self._wants_new_dice and self._batch.has_started:
            self._batch.redeal(self._draw_seed())
        return self._report(self._batch.act(action))

    def snapshot(self) -> Snapshot:
        """A cheap copy of the fight, with its dice to come."""
        if self._wants_new_dice and self._batch.has_started:
            self._batch.redeal(self._draw_seed())
        return self._batch.snapshot()

    def restore(
        self, snapshot: Snapshot, seed: int | None = None, *, same_dice: bool = False
    ) -> tuple[Observations, Info]:
        """Go back to a snapshot, and give what `reset` gives.

        The dice to come are new: those of `seed`, or else from this environment's generator.
        `same_dice` replays the snapshot's own, and so shows a search the future.
        """
        if seed is not None and not (type(seed) is int and 0 <= seed < 2**63):
            require_whole("seed", seed, 0)
        if same_dice and seed is not None:
            raise InputError("A seed deals new dice, and same_dice keeps the old. Give one.")
        batch = self._singles.holding(snapshot)
        if seed is None and not same_dice:
            seed = self._draw_seed()
        turn = batch.restore(snapshot, seed)
        self._batch, self._wants_new_dice = batch, False
        observation, *_, info = self._report(turn)
        return observation, info

    def action_masks(self) -> Flags:
        return self._batch.masks.ravel().astype(np.bool_)

    def render(self) -> Any:
        return self._batch.render()

    def _draw_seed(self) -> int:
        """As `draw_seeds`, but sooner."""
        self._wants_new_dice = False
        return self.np_random.bit_generator.random_raw() - 2**63

    def _report(self, turn: Turn) -> tuple[Observations, float, bool, bool, Info]:
        observation, reward, terminated, truncated, mask, illegal = turn
        if self.render_mode == "human":
            self.render()
        info = {"action_mask": mask, "illegal_action": illegal}
        if self._batch.setup.oracle:
            info["q_values"] = self._batch.q_values(self._batch.seats)[0]
        if terminated or truncated:
            info |= self._batch.info_at_the_end(self._batch.side)
        return observation, reward, terminated, truncated, info

    def _step_past_the_end(self) -> tuple[Observations, float, bool, bool, Info]:
        # Gymnasium's checker steps on after an end, so this may raise only when strict.
        if self._batch.setup.strict:
            raise InputError("The fight is over. Call reset().")
        seen, *_, mask, _ = self._batch.as_it_stands()
        return self._report((seen, 0.0, *self._batch.ending, mask, True))
