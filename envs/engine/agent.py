"""What the engine asks of anyone who plays a side."""

from abc import ABC, abstractmethod

from .memory import Routine
from .views import Parcel


class Agent(ABC):
    # Whether it picks evenly among the legal actions. Any other agent's pick follows from the
    # state, so the solver can ask it once per node.
    is_uniform = False

    @abstractmethod
    def routine(self) -> tuple[Routine, Parcel]:
        """`choose(root, fight, data, legal) -> action`, and the data to pass to it.

        The routine ends with `Table.finish`.
        """
