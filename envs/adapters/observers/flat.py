"""What a player is shown, and how their actions are numbered. The engine's own way is flat."""

from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from ...engine.game import Game
from ...engine.jit.memory import Ints, Reals
from ...engine.machine import Machine
from ...errors import InputError
from ...spelling import shortened

Flat = NDArray[np.float32]
Masks = NDArray[np.int8]
Observations = Any  # an array, or a dict of arrays, with a row for each fight


class Observer:
    """Each method takes many fights at once. Other kinds override what they change."""

    is_flat, takes_names = True, False

    def __init__(self, game: Game, side: int | None = None) -> None:
        """`side` is the one that sees every fight of a batch, if that is always the same."""
        self.game, self._side = game, side
        self.action_names: tuple[str, ...] = game.action_names
        self.feature_names: Any = game.feature_names

    def __reduce__(self) -> tuple[type["Observer"], tuple[Game, int | None]]:
        return type(self), (self.game, self._side)

    def observation_space(self) -> spaces.Space[Any]:
        return spaces.Box(0.0, 1.0, (len(self.feature_names),), np.float32)

    def show(self, fights: Ints, flat: Flat, masks: Masks) -> tuple[Observations, Masks]:
        """From what the engine shows. `sides_seeing` says who is looking."""
        return flat, masks

    def show_one(self, fights: Ints, flat: Flat, masks: Masks) -> tuple[Observations, Masks]:
        """Of a batch of one: its own observation, which shares nothing, and the batch's masks."""
        return flat[0].copy(), masks

    def named(self, fight: Ints, mask: Masks, name: str) -> int:
        """The action that a word stands for in one fight, legal or not."""
        raise InputError(
            f"Give a whole number as the action, not {shortened(name)}. Names are taken only with "
            'observations="text".'
        )

    def engine_actions(self, fights: Ints, actions: Ints) -> Ints:
        """It may overwrite `actions`. An action that is illegal stays so."""
        return actions

    def engine_action(self, fights: Ints, action: int) -> int:
        """In a batch of one."""
        return action

    def engine_chances(self, fights: Ints, chances: Reals) -> Reals:
        return chances

    def shown_values(self, fights: Ints, values: Reals) -> Reals:
        """Those of the engine's actions, in the order that is shown. NaN stands for none."""
        return values

    @cached_property
    def _machine(self) -> Machine:
        return Machine(self.game)


def sides_seeing(flat: Flat) -> Ints:
    """An observation's second column says whether it is the foes who see it."""
    return flat[:, 1].astype(np.int64)


def rows_of(observations: Observations, rows: Any) -> Observations:
    if isinstance(observations, dict):
        return {key: each[rows] for key, each in observations.items()}
    return observations[rows]


def one_by_one(observations: Observations) -> list[Observations]:
    if isinstance(observations, dict):
        each_fights = zip(*observations.values(), strict=True)
        return [dict(zip(observations, each, strict=True)) for each in each_fights]
    return list(observations)


def put_rows(observations: Observations, rows: Ints, new: Observations) -> None:
    if isinstance(observations, dict):
        for key, each in observations.items():
            put_rows(each, rows, new[key])
    elif observations.flags.writeable:  # or else it is one table, the same for every fight
        observations[rows] = new


def blank_like(observations: Observations, count: int) -> Observations:
    if isinstance(observations, dict):
        return {key: blank_like(each, count) for key, each in observations.items()}
    return np.empty((count, *observations.shape[1:]), observations.dtype)
