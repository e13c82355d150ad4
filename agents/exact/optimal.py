"""The agent that plays the solver's best moves."""

import numpy as np

from ...envs.engine.agent import Agent
from ...envs.engine.flow import offered_actions
from ...envs.engine.memory import Routine, lowest_bit, reals, words
from ...envs.engine.sampler import pick_by_chance
from ...envs.engine.state import Header
from ...envs.engine.views import Parcel, View
from .keys import EMPTY, Finder, make_finder, plan_packing
from .solver import Solver


class _Book(View):
    finder: int
    firsts: int  # by choice: where its chances begin
    chances: int  # of each action on offer


class OptimalAgent(Agent):
    def __init__(self, solver: Solver) -> None:
        graph, self._packing = solver.graph, plan_packing(solver.game)
        is_choice, counts = graph.choosers > 0, np.diff(graph.edges).astype(np.int64)
        self._keys = graph.keys[is_choice]
        self._firsts = np.cumsum(counts[is_choice]) - counts[is_choice]
        self._chances = solver.best_play()[np.repeat(is_choice, counts)]

    def routine(self) -> tuple[Routine, Parcel]:
        finder = make_finder(self._packing, self._keys, len(self._keys))
        return _look_up, Parcel(_Book, finder=finder, firsts=self._firsts, chances=self._chances)


def _look_up(root: int, address: int, data: int, legal: int) -> int:
    fight, book = Header(address, root), _Book(data, root)
    table, finder = fight._table, Finder(book.finder, root)
    node = finder.node_at(finder.place_of(address))
    if node == EMPTY:
        return table.finish(EMPTY)
    left, edge = offered_actions(fight), words(book.firsts)[node]
    while left:
        reals(table.mix)[lowest_bit(left)] = reals(book.chances)[edge]
        left, edge = left & (left - 1), edge + 1
    return table.finish(pick_by_chance(fight, legal))
