"""What each of a player's options would cost, from the solver or from sampled fights."""

from abc import ABC, abstractmethod
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from ...agents.exact.solver import Solver
from ...envs.engine.agent import Agent
from ...envs.engine.game import Game
from ...envs.engine.memory import Ints
from ...envs.engine.state import header_field
from ...envs.stepping import Stepper
from ..estimates import Estimate
from ..report.blocks import Figure
from ..studies.exact import ExactWitness
from ..studies.sampled import SampledWitness
from ..studies.witness import Witness

_ROUNDING = 1e-6  # points
_ROLLOUTS = 2000  # for each option


class Advice(NamedTuple):
    best: int
    costs: dict[int, Estimate]  # by action: the points lost beside the best
    mix: dict[int, float]  # best play's chances, for a secret pick

    def hint(self, names: dict[int, str]) -> str:
        parts = [f"{names[self.best]} looks best"]
        if len(self.mix) > 1:
            parts = ["mix " + ", ".join(f"{names[a]} {self.mix[a]:.0%}" for a in self.mix)]
        for action, cost in self.costs.items():
            if action != self.best and action not in self.mix:
                parts.append(f"{names[action]} costs {Figure(cost.middle, cost.interval)}")
        return f"  Hint: {'; '.join(parts)}."


class Coach(ABC):
    """It never uses what the player cannot see."""

    @abstractmethod
    def advise(self, row: Ints, actions: list[int]) -> Advice: ...

    def watch(self, row: Ints) -> None:  # noqa: B027 - only one kind needs to
        """Hears of every stop."""

    def picked(self, action: int) -> None:  # noqa: B027
        """Hears of the player's pick."""


class ExactCoach(Coach):
    def __init__(self, solver: Solver, side: int) -> None:
        self._solver, self._witness, self._sign = solver, ExactWitness(solver), 1 - 2 * side
        # While picks are secret: the nodes where the fight may stand, and their chances
        self._beliefs: dict[int, float] = {}

    def watch(self, row: Ints) -> None:
        solver, graph = self._solver, self._solver.graph
        if not header_field(row, "_secret")[0]:
            self._beliefs = {}
            return
        self._beliefs = self._beliefs or {int(solver.nodes_of(row)[0]): 1.0}
        # The enemy is taken to have picked as best play would.
        while all(graph.secret[n] and solver.sides[n] != self._sign for n in self._beliefs):
            further: dict[int, float] = defaultdict(float)
            for node, chance in self._beliefs.items():
                for edge in range(graph.edges[node], graph.edges[node + 1]):
                    further[int(graph.targets[edge])] += chance * solver.best_play.chances[edge]
            self._beliefs = {node: chance for node, chance in further.items() if chance > 0}

    def picked(self, action: int) -> None:
        if self._beliefs:
            targets = self._solver.graph.targets[self._edges(action)].tolist()
            self._beliefs = dict(zip(targets, self._beliefs.values(), strict=True))

    def advise(self, row: Ints, actions: list[int]) -> Advice:
        solver, mix = self._solver, {}
        if self._beliefs:
            weights, (chances, values) = list(self._beliefs.values()), solver.best_play
            ahead = [values[solver.graph.targets[self._edges(action)]] for action in actions]
            scores = 50 * np.average(ahead, axis=1, weights=weights)
            mix = {a: float(np.average(chances[self._edges(a)], weights=weights)) for a in actions}
        else:
            odds = self._witness.odds(_after_each(self._witness, row, actions))
            scores = np.array([each.middle for each in odds])
        losses = (self._sign * scores).max() - self._sign * scores
        costs = [Estimate(*[loss * (loss > _ROUNDING)] * 3) for loss in losses.tolist()]
        mix = {action: chance for action, chance in mix.items() if chance > 0}
        return Advice(actions[losses.argmin()], dict(zip(actions, costs, strict=True)), mix)

    def _edges(self, action: int) -> Ints:
        return self._solver.edges_of(np.array(list(self._beliefs)), action)


class SampledCoach(Coach):
    def __init__(self, game: Game, agent: Agent, side: int, seed: int) -> None:
        # Not the player's seed, or the hints would know the dice to come.
        self._witness, self._side = SampledWitness(game, agent, seed + 1, _ROLLOUTS), side

    def advise(self, row: Ints, actions: list[int]) -> Advice:
        witness = self._witness
        if header_field(row, "_secret")[0]:  # fights played on from here would use the enemy's pick
            pauses = Stepper(witness.game, [witness.agent] * 2).deal(row.copy(), np.zeros(1, int))
            return Advice(int(pauses.advice[0]), {}, {})
        costs = witness.shortfalls(_after_each(witness, row, actions), self._side)
        best = min(range(len(actions)), key=lambda number: costs[number].middle)
        return Advice(actions[best], dict(zip(actions, costs, strict=True)), {})


def _after_each(witness: Witness, row: Ints, actions: list[int]) -> Ints:
    """Nothing is rolled between a choice and the next stop."""
    rows = np.repeat(row, len(actions), axis=0)
    Stepper(witness.game, [witness.agent] * 2).go_on(rows, np.array(actions))
    return rows
