"""Explores a game once, then answers questions about it exactly."""

import logging
from dataclasses import dataclass

import numpy as np

from ...envs.engine.agent import Agent
from ...envs.engine.compiler import kernel
from ...envs.engine.flow import restrict
from ...envs.engine.game import Game
from ...envs.engine.machine import Machine
from ...envs.engine.memory import Ints, Reals, count_bits, lowest_bit
from ...envs.engine.sampler import ask_agent
from ...envs.engine.state import Header
from ...envs.restrictions import Restrictions
from .bounds import find_bounds
from .explore import explore
from .graph import Graph, Play
from .keys import Finder, make_finder, plan_packing
from .limits import DEFAULT_MEMORY, parse_size
from .ordering import reorder
from .policy import NO_EDGE, best_edges, expected_visits

GAP = 1e-9


@dataclass(frozen=True)
class Value:
    """The heroes' expected result lies between these."""

    lower: float
    upper: float

    @property
    def middle(self) -> float:
        return (self.lower + self.upper) / 2


class Solver:
    def __init__(self, game: Game, max_memory: str | float = DEFAULT_MEMORY) -> None:
        self.game = game
        opens_round = np.array([step.opens_round for step in game.steps])
        max_bytes = parse_size(max_memory)
        self.graph, self._parts, self._start = reorder(
            explore(Machine(game), max_bytes), opens_round
        )

    @property
    def states(self) -> int:
        return len(self.graph.keys)

    def value(self, restrictions: Restrictions | None = None, gap: float = GAP) -> Value:
        """With both sides playing their best under the restrictions."""
        return self._value(self._play(restrictions), gap)

    def best_response(self, heroes: Agent | None = None, foes: Agent | None = None) -> Value:
        """With the agents given playing their sides, and any other side its best against them."""
        return self._value(self._seated(heroes, foes), GAP)

    def exploitability(self, agent: Agent) -> float:
        """The points that an agent loses to a best response, averaged over both seats."""
        # The game's own value is in both seats' losses, with opposite signs.
        spread = self.best_response(foes=agent).middle - self.best_response(heroes=agent).middle
        return max(0.0, 50 * spread / 2)

    def best_actions(self) -> Ints:
        """The action that best play takes at each node, or 0 where nobody chooses."""
        play = self._play(None)
        bounds = find_bounds(self.graph, self._parts, play, GAP / 100)
        if np.ptp(bounds[self._start]) > 100 * GAP:
            logging.getLogger("tiltyard").warning(
                "The solver's bounds did not meet, so its play may fall short of the best."
            )
        picks = best_edges(self.graph, self._parts, play, bounds)
        skipped = np.where(picks == NO_EDGE, 0, picks - self.graph.edges[:-1])
        left = self.graph.offered.copy()
        for done in range(int(skipped.max())):
            left = np.where(skipped > done, left & (left - 1), left)
        return np.where(left == 0, 0, np.bitwise_count((left & -left) - 1)).astype(np.int64)

    def visits(self, actions: Ints) -> Reals:
        """How often a fight passes through each node, with these actions taken."""
        weights = self.graph.chances.copy()
        _open_edges(self.graph, 1 << actions, weights)
        return expected_visits(self.graph, self._parts, weights, self._start)

    def offers(self, fighters: range, actions: int = -1) -> Ints:
        """The nodes at which one of these fighters is asked, and may take one of the actions."""
        choosers = self.graph.choosers
        asked = (choosers > fighters.start) & (choosers <= fighters.stop)
        return np.flatnonzero(asked & (self.graph.offered & actions != 0))

    def _value(self, play: Play, gap: float) -> Value:
        bounds = find_bounds(self.graph, self._parts, play, gap)[self._start]
        return Value(float(bounds.min()), float(bounds.max()))  # rounding can cross them

    def _play(self, restrictions: Restrictions | None) -> Play:
        heroes, foes = self.game.scenario.headcounts
        aims = np.array([0] + [1] * heroes + [-1] * foes, np.int8)[self.graph.choosers]
        play = Play(aims, self.graph.chances.copy())
        if restrictions:
            rules = np.array([restrictions.banned, restrictions.forced], np.int64)
            allowed = self.graph.offered.copy()
            _restrict_all(self.graph, rules, restrictions.aside, allowed)
            _open_edges(self.graph, allowed, play.weights)
        return play

    def _seated(self, heroes: Agent | None, foes: Agent | None) -> Play:
        play, allowed = self._play(None), self.graph.offered.copy()
        machine = Machine(self.game)
        finder = make_finder(plan_packing(self.game), self.graph.keys, 0)
        for side, agent in enumerate((heroes, foes)):
            if agent is not None:
                nodes = np.flatnonzero(play.aims == 1 - 2 * side)
                play.aims[nodes] = 0
                if not agent.is_uniform:
                    machine.seat(agent, side)
                    row = machine.blank.copy()
                    machine.run(_ask_all, finder.address, row, nodes, side, allowed)
        _open_edges(self.graph, allowed, play.weights)
        return play


@kernel
def _restrict_all(graph: Graph, rules: Ints, aside: int, allowed: Ints) -> None:
    for node in range(len(allowed)):
        fighter = graph.choosers[node] - 1
        if fighter >= 0:
            allowed[node] = restrict(allowed[node], rules[0, fighter], rules[1, fighter], aside)


@kernel
def _open_edges(graph: Graph, allowed: Ints, weights: Reals) -> None:
    """Share each choice's weight evenly among its allowed actions."""
    for node in range(len(allowed)):
        left, edge = graph.offered[node], graph.edges[node]
        while left:
            weights[edge] = (allowed[node] >> lowest_bit(left) & 1) / count_bits(allowed[node])
            left, edge = left & (left - 1), edge + 1


@kernel
def _ask_all(root: int, finder: int, row: Ints, nodes: Ints, side: int, allowed: Ints) -> None:
    fight = Header(row.ctypes.data, root)
    for index in range(len(nodes)):
        node = nodes[index]
        Finder(finder, root).unpack(node, fight._address)
        allowed[node] = 1 << ask_agent(fight, side, int(allowed[node]))
