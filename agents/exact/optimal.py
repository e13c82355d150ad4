"""The agent that plays the solver's best moves."""

import numpy as np

from ...envs.engine.agent import Agent
from ...envs.engine.memory import Routine, words
from ...envs.engine.table import Table
from ...envs.engine.views import Parcel, View
from .keys import EMPTY, Finder, make_finder, plan_packing
from .solver import Solver


class _Book(View):
    finder: int
    actions: int  # by node


class OptimalAgent(Agent):
    def __init__(self, solver: Solver) -> None:
        self._packing = plan_packing(solver.game)
        choices = np.flatnonzero(solver.graph.choosers)
        self._keys = solver.graph.keys[choices]
        self._actions = solver.best_actions()[choices]

    def routine(self) -> tuple[Routine, Parcel]:
        finder = make_finder(self._packing, self._keys, len(self._keys))
        return _look_up, Parcel(_Book, finder=finder, actions=self._actions)


def _look_up(root: int, fight: int, data: int, legal: int) -> int:
    book = _Book(data, root)
    finder = Finder(book.finder, root)
    node = finder.node_at(finder.place_of(fight))
    return Table(root, root).finish(EMPTY if node == EMPTY else words(book.actions)[node])
