"""The agent that picks evenly among its legal actions, exits included."""

from ..envs.engine.agent import Agent
from ..envs.engine.memory import Routine, count_bits, lowest_bit
from ..envs.engine.sampler import whim
from ..envs.engine.state import Header
from ..envs.engine.views import Parcel, View


class RandomAgent(Agent):
    is_uniform = True

    def routine(self) -> tuple[Routine, Parcel]:
        return _choose_at_random, Parcel(View)


def _choose_at_random(root: int, address: int, data: int, legal: int) -> int:
    fight = Header(address, root)
    for _ in range(int(whim(fight) * count_bits(legal))):
        legal &= legal - 1
    return fight._table.finish(lowest_bit(legal))
