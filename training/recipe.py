"""How an agent is trained, and for how long."""

import math
from dataclasses import dataclass
from typing import Self

from pydantic import PositiveFloat, PositiveInt

from ..envs.engine.game import Game
from ..envs.errors import InputError, require_whole
from ..envs.settings import Settings


class Recipe(Settings):
    hidden: tuple[PositiveInt, ...] = (32, 32)
    environments: PositiveInt = 1024
    steps_per_update: PositiveInt = 8
    batch_size: PositiveInt = 4096
    # These two fall to 0 as the budget is spent.
    learning_rate: float = 2e-2
    entropy: float = 0.15  # at 0.06 or less, most seeds settle on a worse habit for good
    barrier: float = 0.007  # beside the entropy: see `LeanPolicy`
    warm_up: PositiveFloat = 0.1  # of the budget. At full rate from the start, half the critic dies
    gamma: float = 0.995  # 1 teaches stalling
    gae_lambda: float = 0.1  # most of a fight's result is luck, so trust the critic
    snapshots: PositiveInt = 8
    detours: float = 0.15  # the share of fights that start after a random move in another
    max_rounds: PositiveInt = 200

    @classmethod
    def for_game(cls, game: Game) -> Self:
        is_duel = max(game.scenario.headcounts) == 1
        return cls() if is_duel else cls(hidden=(64, 64), learning_rate=1e-2, entropy=0.1)


@dataclass(frozen=True)
class Budget:
    seconds: float | None = None
    steps: int | None = None

    def __post_init__(self) -> None:
        if (self.seconds is None) == (self.steps is None):
            raise InputError("Say how long to train with one of --seconds and --steps.")
        if self.steps is not None:
            require_whole("The steps of training", self.steps, 1)
        elif not (isinstance(self.seconds, int | float) and 0 < self.seconds < math.inf):
            raise InputError(f"The seconds of training must be above 0, not {self.seconds!r}.")

    def spent(self, seconds: float, steps: int) -> float:
        """As a share, 0 to 1."""
        return min(1.0, seconds / self.seconds if self.seconds else steps / (self.steps or 1))
