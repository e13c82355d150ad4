"""Explores a game once, then answers questions about it exactly."""

import copy
import logging
import threading
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...envs.engine.agent import Agent
from ...envs.engine.compiler import kernel
from ...envs.engine.flow import legal_actions, result
from ...envs.engine.game import Game
from ...envs.engine.machine import Machine
from ...envs.engine.memory import Ints, Reals, lowest_bit, reals
from ...envs.engine.sampler import ask_agent
from ...envs.engine.state import Header
from ...envs.engine.table import OVER
from ...envs.restrictions import Restrictions
from .bounds import find_bounds
from .explore import explore
from .graph import NO_EDGE, Graph, Play
from .guessing import Matrices
from .keys import Finder, make_finder, plan_packing, unpack_all
from .limits import DEFAULT_MEMORY, parse_size
from .ordering import reorder
from .policy import best_edges, expected_visits

GAP = 1e-9
_SURE = 1e-7


@dataclass(frozen=True)
class Value:
    """The heroes' expected result lies between these."""

    lower: float
    upper: float

    @property
    def middle(self) -> float:
        return (self.lower + self.upper) / 2

    @property
    def is_sure(self) -> bool:
        return self.upper - self.lower < _SURE


class BestPlay(NamedTuple):
    chances: Reals  # of each edge. Only secret choices are ever mixed
    values: Reals  # of each node, when everyone plays so from there


class Solver:
    """Its questions may be asked from several threads at once."""

    def __init__(self, game: Game, max_memory: str | float = DEFAULT_MEMORY) -> None:
        self.game = game
        opens_round = np.array([step.opens_round for step in game.steps])
        max_bytes = parse_size(max_memory)
        self._machine, self._machine_lock = Machine(game), threading.Lock()
        self.graph, self._parts, self.start = reorder(
            explore(self._machine, max_bytes), opens_round
        )
        heroes, foes = game.scenario.headcounts
        # By node: 1 where the heroes choose, and -1 where the foes do
        self.sides = np.array([0] + [1] * heroes + [-1] * foes, np.int8)[self.graph.choosers]
        self._matrices = Matrices(self.graph, self.sides, self.start)
        self._finder = make_finder(plan_packing(game), self.graph.keys, None)

    @property
    def states(self) -> int:
        return len(self.graph.keys)

    def value(self, restrictions: Restrictions | None = None, gap: float = GAP) -> Value:
        """With both sides playing their best under the restrictions."""
        return self._value(self._play(restrictions), gap)

    def value_following(self, nodes: Ints, chances: Reals, gap: float = GAP) -> Value:
        """With the choices at these nodes made by `chances`, one for each edge of the graph.

        Both sides know it, and play their best everywhere else.
        """
        play = self._play(None)
        play.aims[nodes] = 0
        fixed = np.repeat(play.aims != self.sides, np.diff(self.graph.edges))
        play.weights[fixed] = chances[fixed]
        return self._value(play, gap)

    def restaked(self, game: Game) -> "Solver":
        """For a game that differs only in what its exits cost, and so has the same graph."""
        twin = copy.copy(self)
        vars(twin).pop("best_play", None)
        twin.game, twin._machine = game, Machine(game)
        endings = np.flatnonzero(self.graph.steps == OVER)
        results = self.graph.results.copy()
        results[endings] = [result(twin._machine.header(row)) for row in self.fights(endings)]
        twin.graph = self.graph._replace(results=results)
        return twin

    def best_response(self, heroes: Agent | None = None, foes: Agent | None = None) -> Value:
        """With the agents given playing their sides, and any other side its best against them."""
        return self._value(self._seated(heroes, foes), GAP)

    def exploitability(self, agent: Agent) -> float:
        """The points that an agent loses to a best response, averaged over both seats."""
        # The game's own value is in both seats' losses, with opposite signs.
        spread = self.best_response(foes=agent).middle - self.best_response(heroes=agent).middle
        return max(0.0, 50 * spread / 2)

    @cached_property
    def best_play(self) -> BestPlay:
        play = self._play(None)
        joined, guesses = self._matrices.join(play)
        bounds = find_bounds(
            self.graph, self._parts, joined, guesses, GAP / 100, leap=not len(guesses.roots)
        )
        if np.ptp(bounds[self.start]) > _SURE:
            logging.getLogger("tiltyard").warning(
                "The solver's bounds did not meet, so its play may fall short of the best."
            )
        play = self._matrices.settle(play, guesses)
        picks = best_edges(self.graph, self._parts.starts, play, bounds)
        chances = np.where(np.repeat(play.aims == 0, np.diff(self.graph.edges)), play.weights, 0.0)
        chances[picks[picks != NO_EDGE]] = 1.0
        return BestPlay(chances, self._without_peeking(bounds.mean(axis=1), chances))

    def chances(self, heroes: Agent, foes: Agent) -> Reals:
        """The chance of each edge when these two play."""
        return self._seated(heroes, foes).weights

    def visits(self, chances: Reals) -> Reals:
        """How often a fight passes through each node, with these chances on the edges."""
        return expected_visits(self.graph, self._parts.starts, chances, self.start)

    def offers(self, fighters: range, actions: int = -1) -> Ints:
        """The nodes at which one of these fighters is asked, and may take one of the actions."""
        choosers = self.graph.choosers
        asked = (choosers > fighters.start) & (choosers <= fighters.stop)
        return np.flatnonzero(asked & (self.graph.offered & actions != 0))

    def fights(self, nodes: Ints) -> Ints:
        """A row for the fight at each node."""
        rows = np.tile(self._machine.blank, (len(nodes), 1))
        with self._machine_lock:
            unpack_all(self._finder.address, nodes, rows)
        return rows

    def edges_of(self, nodes: Ints, action: int | Ints) -> Ints:
        """The edge that an action takes from each of these nodes, which must all offer it."""
        earlier = np.bitwise_count(self.graph.offered[nodes] & ((1 << action) - 1))
        return np.asarray(self.graph.edges[nodes] + earlier, np.int64)

    def _without_peeking(self, values: Reals, chances: Reals) -> Reals:
        """Between two secret picks, the bounds are those of a side that saw the first."""
        graph = self.graph
        sources = np.repeat(np.arange(len(values), dtype=np.int32), np.diff(graph.edges))
        edges = np.flatnonzero(graph.secret[sources])
        for _ in range(2 * len(self.game.scenario.sheets) * bool(len(edges))):
            ahead = chances[edges] * values[graph.targets[edges]]
            values = np.where(graph.secret, np.bincount(sources[edges], ahead, len(values)), values)
        return values

    def _value(self, play: Play, gap: float) -> Value:
        bounds = find_bounds(self.graph, self._parts, *self._matrices.join(play), gap)[self.start]
        return Value(float(bounds.min()), float(bounds.max()))  # rounding can cross them

    def _play(self, restrictions: Restrictions | None) -> Play:
        play = Play(self.sides.copy(), self.graph.chances.copy())
        if restrictions:
            bound = np.array([0, *restrictions.banned]) | np.array([0, *restrictions.forced])
            nodes = np.flatnonzero(bound[self.graph.choosers] & self.graph.offered)
            with self._machine_lock:
                self._weigh(nodes, restrictions.opening(self._machine), False, play)
        return play

    def _seated(self, heroes: Agent | None, foes: Agent | None) -> Play:
        play = self._play(None)
        for side, agent in enumerate((heroes, foes)):
            if agent is not None:
                nodes = np.flatnonzero(play.aims == 1 - 2 * side)
                play.aims[nodes] = 0
                with self._machine_lock:
                    self._machine.seat(agent, side)
                    self._weigh(nodes, self._machine.blank.copy(), True, play)
        return play

    def _weigh(self, nodes: Ints, row: Ints, ask: bool, play: Play) -> None:
        self._machine.run(_weigh, self.graph, self._finder.address, row, nodes, ask, play.weights)


@kernel
def _weigh(
    root: int, graph: Graph, finder: int, row: Ints, nodes: Ints, ask: bool, weights: Reals
) -> None:
    """Close the edges that the restrictions in `row` forbid, or ask the agents for chances."""
    fight = Header(row.ctypes.data, root)
    table = fight._table
    for index in range(len(nodes)):
        node = nodes[index]
        Finder(finder, root).unpack(node, fight._address)
        allowed, mixed = legal_actions(fight), False
        if ask:
            action = ask_agent(fight, allowed)
            mixed = table.mixed
            allowed = allowed if mixed else 1 << action
        left, edge = graph.offered[node], graph.edges[node]
        while left:
            action = lowest_bit(left)
            weights[edge] = (allowed >> action & 1) * (reals(table.mix)[action] if mixed else 1.0)
            left, edge = left & (left - 1), edge + 1
