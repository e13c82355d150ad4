"""What the engine asks of anyone who plays a side."""

from abc import ABC, abstractmethod

from .machine import Machine
from .memory import Routine


class Agent(ABC):
    # Whether it picks evenly among the legal actions. Any other agent's pick follows from the
    # state, so the solver can ask it once per node.
    is_uniform = False

    @abstractmethod
    def routine(self) -> tuple[Routine, int]:
        """`choose(root, fight, data, legal) -> action`, and the address to pass as `data`.

        The routine ends with `Table.finish`. The data lives as long as the agent.
        """

    def sit(self, machine: Machine, side: int) -> None:
        routine, data = self.routine()
        table = machine.table
        if side == 0:
            table.heroes_agent, table.heroes_data = machine.pointer(routine), data
        else:
            table.foes_agent, table.foes_data = machine.pointer(routine), data
