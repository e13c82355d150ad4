"""Explores a game once, then answers questions about it exactly."""

import copy
import hashlib
import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Generic, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from ...envs.engine.agent import Agent
from ...envs.engine.enumeration.state_index import (
    EMPTY,
    find_all,
    make_finder,
    make_index,
    unpack_all,
)
from ...envs.engine.enumeration.symmetry import Symmetry, symmetry_of
from ...envs.engine.game import Game, Sets
from ...envs.engine.jit.memory import Ints, Reals
from ...envs.engine.machine import Machine
from ...envs.engine.restrictions import Restrictions
from ...envs.engine.state import Step
from ...envs.errors import InputError, RulesError, TooLargeError
from .components import coarsened, reorder
from .events import event_chances
from .graph import NO_EDGE, Flags, Graph, Nodes, Parts, Play, Skeleton, ranges, spread
from .limits import DEFAULT_MEMORY, parse_size
from .policy import expected_visits
from .simultaneous import Matrices
from .states.budget import MANY_EDGES, MemoryBudget
from .states.builder import release
from .states.explore import explore
from .ties import break_ties
from .value_iteration import LOWER, UPPER, find_bounds
from .weights import (
    FixedPicks,
    ShapeFacts,
    after_slips,
    ask,
    draws_of,
    following,
    open_play,
    read_shapes,
    traits_of,
)

GAP = 1e-9
SECRET_PLANS = (
    "The planner makes all of its secret picks at once, so the solver cannot follow it through a "
    "fight that has any. Use --method agents, or another agent."
)
_SURE = 1e-7
_ENDLESS = "a round goes on for ever"

_Answer = TypeVar("_Answer")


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


@dataclass(frozen=True)
class BestPlay:
    chances: Reals  # that each edge is taken
    values: Reals  # of each node, when everyone plays so from there
    meant: Reals  # the chances before any slip. Only secret choices and agents ever mix

    def __iter__(self) -> Iterator[Reals]:
        """The two that most callers want."""
        return iter((self.chances, self.values))


class _Once(Generic[_Answer]):
    """As `cached_property`, which before Python 3.12 makes all solvers wait for one lock."""

    def __init__(self, find: Callable[["Solver"], _Answer]) -> None:
        self._find, self.__doc__ = find, find.__doc__

    def __get__(self, solver: "Solver", _: object) -> _Answer:
        with solver._lock:
            if self._find.__name__ not in vars(solver):
                vars(solver)[self._find.__name__] = self._find(solver)
            return cast(_Answer, vars(solver)[self._find.__name__])


class Solver:
    """Its questions may be asked from several threads at once.

    Every answer allows for the game's slips, and for any side that is played by an agent. The
    other side knows of both.
    """

    def __init__(
        self,
        game: Game,
        max_memory: str | float = DEFAULT_MEMORY,
        *,
        heroes: Agent | None = None,
        foes: Agent | None = None,
        merge: bool = True,
        only_for: Restrictions | None = None,
        trusts_estimate: bool = False,
    ) -> None:
        """With `merge`, states that differ only in which twin is which are one node where sound.

        With `only_for`, it can answer only `value` of those restrictions, and needs less memory.
        With `trusts_estimate`, a fight that looks too large is refused at once, and not tried.
        """
        self.game, self.fixed, self._max_memory = game, (heroes, foes), max_memory
        self._own, self._lock = threading.local(), threading.RLock()
        self._origin: Solver | None = None
        self._values: dict[tuple[bytes, float], Value] = {}  # by the weights of open play
        is_lean = only_for is not None and not any(self.fixed)
        merge = merge and not _tell_twins_apart(self.fixed)
        symmetry = symmetry_of(game, only_for if is_lean else None) if merge else Symmetry()
        self._parts: Parts
        self._trusts_estimate, keeps_keys = trusts_estimate, not is_lean or self._has_costs
        budget = MemoryBudget(parse_size(max_memory), is_lean, trusts_estimate, keeps_keys)
        self.packing, builder = explore(game, symmetry, budget)
        self._shapes = shapes = builder.finish()
        if not keeps_keys:
            release(builder.keys)
        self._traits = traits = traits_of(self._machine, self.packing, shapes)
        if self.packing.twins and traits.secret.any():
            raise RulesError(f"{game.ruleset.name} has secret picks, so no `treats_twins_alike`.")
        opens_round = np.array([step.opens_round for step in game.steps])[traits.steps]
        edges, targets, shape_of, self._parts, self.start = reorder(
            builder, np.diff(shapes.runs), opens_round
        )
        if not keeps_keys:
            self._parts = coarsened(self._parts)
        if keeps_keys or len(targets) <= MANY_EDGES:  # not worth compiling the solving again
            shape_of = shape_of.astype(np.int32)
        self._keys, self._finder = builder.keys, make_finder(self.packing, builder.keys)
        self._price_endings(Skeleton(edges, targets, shape_of, np.zeros(0)))
        self._refuse_endless_rounds(opens_round)
        self._matrices = Matrices(self._bare, traits.secret, traits.sides, self.start)

    @_Once
    def graph(self) -> Graph:
        (edges, targets, shapes, results), traits = self._bare, self._traits
        return Graph(
            keys=self._keys,
            steps=traits.steps[shapes],
            choosers=traits.choosers[shapes],
            offered=traits.offered[shapes],
            secret=traits.secret[shapes],
            results=results[shapes],
            edges=edges,
            targets=targets,
            chances=spread(edges, self._open(None)._replace(weights=self._shapes.chances)).weights,
        )

    @_Once
    def sides(self) -> NDArray[np.int8]:
        """By node: 1 where the heroes choose, and -1 where the foes do."""
        return self._traits.sides[self._bare.shapes]

    @property
    def states(self) -> int:
        return len(self._bare.shapes)

    @property
    def unmerged(self) -> "Solver | None":
        """One that can grade an agent who tells twins apart. None if that is too large."""
        with suppress(TooLargeError):
            return self._seating_anyone()
        return None

    def under(
        self, game: Game | None = None, heroes: Agent | None = None, foes: Agent | None = None
    ) -> "Solver":
        """With these agents playing their sides, or for a game that has the same graph.

        It has, if it differs only in its slips or in what its endings are worth.
        """
        fixed = heroes or self.fixed[0], foes or self.fixed[1]
        if self.packing.twins and _tell_twins_apart(fixed):
            return self._seating_anyone().under(game, *fixed)
        twin = copy.copy(self)
        for answer in ("best_play", "best_visits", "_fixed_picks", "_with_twins_apart"):
            vars(twin).pop(answer, None)
        twin.game, twin.fixed, twin._origin = game or self.game, fixed, self._origin or self
        twin._own, twin._lock, twin._values = threading.local(), threading.RLock(), {}
        if game:
            twin._price_endings(self._bare)
            vars(twin)["graph"] = self.graph._replace(results=twin._bare.results[self._bare.shapes])
        return twin

    def restaked(self, game: Game) -> "Solver":
        """For a game that differs only in what its exits cost."""
        return self.under(game)

    def value(self, restrictions: Restrictions | None = None, gap: float = GAP) -> Value:
        """With both sides playing their best under the restrictions."""
        picks = self._fixed_picks
        if restrictions:
            each = [restrictions.of(number) for number in range(len(restrictions.banned))]
            if any(
                self.packing.twins >> n & 1 and each[n] != each[n - 1] for n in range(len(each))
            ):
                raise ValueError("These restrictions tell twins apart. Ask `unmerged`.")
            bound = np.array([0, *map(restrictions.touches, range(len(each)))], self.game.set_type)
            picks = picks + self._ask(restrictions, bound[self._traits.choosers])
        play = self._open(restrictions)
        if picks:
            return self._value(following(play, self._bare.edges, picks), gap)
        # To force one of two options is to ban the other.
        key = hashlib.sha256(play.weights.tobytes()).digest(), gap
        if key not in self._values:
            self._values[key] = self._value(play, gap)
        return self._values[key]

    def value_following(self, nodes: Ints, chances: Reals, gap: float = GAP) -> Value:
        """With what is meant at these nodes given by `chances`, one for each edge of the graph.

        Both sides know it, and play their best everywhere else.
        """
        picks = [*self._fixed_picks, FixedPicks(nodes, chances[self._edges_at(nodes)])]
        return self._value(following(self._open(None), self._bare.edges, picks), gap)

    def best_response(self, heroes: Agent | None = None, foes: Agent | None = None) -> Value:
        """With the agents given playing their sides, and any other side its best against them."""
        return self.under(None, heroes, foes).value()

    def can_grade(self, agent: Agent) -> bool:
        """Not one that plans a run of secret picks, where there is any: no state has its plan."""
        return not (agent.plans_secrets and self._traits.secret.any())

    def exploitability(self, agent: Agent) -> float:
        """The points that an agent loses to a best response, averaged over both seats."""
        # The game's own value is in both seats' losses, with opposite signs.
        losses = self.best_response(foes=agent).middle - self.best_response(heroes=agent).middle
        return max(0.0, 50 * losses / 2)

    @_Once
    def best_play(self) -> BestPlay:
        edges, open_ = self._bare.edges, self._open(None)
        play = following(open_, edges, self._fixed_picks)
        joined, guesses = self._matrices.join(play)
        is_blind = len(guesses.roots) > 0
        bounds = find_bounds(
            self._bare, self._parts, joined, guesses, GAP / 100, extrapolate=not is_blind
        )
        if np.ptp(bounds[self.start]) > _SURE:
            logging.getLogger("tiltyard").warning(
                "The solver's bounds did not meet, so its play may fall short of the best."
            )
        plain = self._bounds_without_costs(play) if self._has_costs else None
        play = spread(edges, play)
        if is_blind:
            play = self._matrices.settle(play, guesses)
        opens_round = np.array([step.opens_round for step in self.game.steps])[self._traits.steps]
        best = break_ties(self._bare, self._parts, play, bounds, plain, opens_round)
        chances = meant = play.weights
        meant[np.repeat(play.aims != 0, np.diff(edges))] = 0.0
        meant[best[best != NO_EDGE]] = 1.0
        if play.slips.any():
            for picks in self._fixed_picks:
                meant[self._edges_at(picks.nodes)] = picks.chances
            nodes, chances = np.flatnonzero(self.sides), meant.copy()
            choices = self._edges_at(nodes)
            chances[choices] = after_slips(open_, edges, FixedPicks(nodes, meant[choices]))
        values = (bounds[:, LOWER] + bounds[:, UPPER]) / 2
        values = self._without_peeking(values, chances) if is_blind else values
        return BestPlay(chances, values, meant)

    @_Once
    def best_visits(self) -> Reals:
        return self.visits(self.best_play.chances)

    def chances(self, heroes: Agent, foes: Agent) -> Reals:
        """The chance that each edge is taken when these two play."""
        edges, picks = self._bare.edges, self._on_this_graph(heroes, foes)._fixed_picks
        return spread(edges, following(self._open(None), edges, picks)).weights

    def visits(self, chances: Reals) -> Reals:
        """How often a fight passes through each node, with these chances on the edges."""
        return expected_visits(self._bare, self._parts.starts, chances, self.start)

    def event_chances(self, chances: Reals) -> Reals:
        """That each of the ruleset's `events` happens to each fighter, as (fighters, events)."""
        finder = make_finder(self.packing, self._keys, (self._origin or self)._index)
        return event_chances(self._machine, finder.address, self._bare, self._parts, chances)

    @property
    def draws(self) -> Reals:
        """By node: the result of a fight that goes on from there for ever."""
        counts = np.diff(self._parts.starts)
        return np.repeat(self._parts.draws, counts) if self._has_costs else np.zeros(self.states)

    def offers(self, fighters: range, actions: int = -1) -> Ints:
        """The nodes at which one of these fighters is asked, and may take one of the actions."""
        is_wanted = self._asks(fighters) & (self._traits.offered & actions != 0)
        return np.flatnonzero(is_wanted[self._bare.shapes])

    def offer_sets(self, fighters: range) -> Sets:
        """Each set of actions that any of these fighters is ever offered."""
        return np.unique(self._traits.offered[self._asks(fighters)])

    def fights(self, nodes: Ints) -> Ints:
        """A row for the fight at each node."""
        rows = np.tile(self._machine.blank, (len(nodes), 1))
        unpack_all(self._finder.address, nodes, rows)
        return rows

    def nodes_of(self, rows: Ints) -> Ints:
        """The node of each row's fight, which must wait at a roll, a choice or its end."""
        nodes = np.empty(len(rows), np.int64)
        finder = make_finder(self.packing, self._keys, (self._origin or self)._index)
        self._machine.run(find_all, finder.address, np.ascontiguousarray(rows), nodes)
        if (nodes == EMPTY).any():
            raise RulesError("A fight came to a position that the solver did not find.")
        return nodes

    def edges_of(self, nodes: Ints, action: int | Ints) -> Ints:
        """The edge that an action takes from each of these nodes, which must all offer it."""
        runs, shapes = self._shapes.runs, self._bare.shapes[nodes].astype(np.int64)
        owners = np.repeat(np.arange(len(runs) - 1), np.diff(runs))
        places = np.searchsorted(owners << 16 | self._reading.actions, shapes << 16 | action)
        return np.asarray(self._bare.edges[nodes] + places - runs[shapes], np.int64)

    def actions_at(self, nodes: Ints) -> Ints:
        """The action of each edge of these nodes, one node after another."""
        runs, shapes = self._shapes.runs, self._bare.shapes[nodes]
        return self._reading.actions[ranges(runs[shapes], runs[shapes + 1] - runs[shapes])]

    @property
    def _has_costs(self) -> bool:
        return any(self.game.scenario.costs.model_dump().values())

    @property
    def _machine(self) -> Machine:
        """One for each thread, kept because making it holds the GIL."""
        if not hasattr(self._own, "machine"):
            self._own.machine = Machine(self.game)
        return cast(Machine, self._own.machine)

    @_Once
    def _index(self) -> Nodes:
        return make_index(self.packing, self._keys)

    @_Once
    def _with_twins_apart(self) -> "Solver | TooLargeError":
        try:
            if self._origin:
                return self._origin._seating_anyone().under(self.game, *self.fixed)
            heroes, foes = self.fixed
            return Solver(
                self.game,
                self._max_memory,
                heroes=heroes,
                foes=foes,
                merge=False,
                trusts_estimate=self._trusts_estimate,
            )
        except TooLargeError as error:
            return error.with_traceback(None)  # or it would hold on to the half-built graph

    @_Once
    def _fixed_picks(self) -> list[FixedPicks]:
        return self._ask(None, -1)

    def _seating_anyone(self) -> "Solver":
        found = self._with_twins_apart if self.packing.twins else self
        if isinstance(found, TooLargeError):
            raise found
        return found

    def _on_this_graph(self, heroes: Agent | None, foes: Agent | None) -> "Solver":
        if self.packing.twins and _tell_twins_apart((heroes, foes)):
            raise ValueError("This agent may tell twins apart. Ask `unmerged`.")
        return self.under(None, heroes, foes)

    def _refuse_endless_rounds(self, opens_round: Flags) -> None:
        """A fight may stall for ever, which is a draw, but only round after round."""
        (edges, _, shapes, _), ruleset = self._bare, self.game.ruleset
        starts = self._parts.starts[: self._parts.levels[1] + 1]  # the parts with no way out
        has_rounds = np.logical_or.reduceat(opens_round[shapes[: starts[-1]]], starts[:-1])
        for node in starts[:-1][~has_rounds & (np.diff(edges[starts]) > 0)]:
            step = Step(int(self._traits.steps[shapes[node]]))
            if ruleset.debugger and not ruleset.text:  # a plug-in, of which no one call has failed
                function = ruleset.steps[step].function
                raise (
                    cast(Any, ruleset.debugger)
                    .place_of_function(function)
                    .error(
                        f"step '{function.__name__}' is wrong: {_ENDLESS}. Give it a way to end."
                    )
                )
            self._machine.table.last_step = step
            self._machine.run(_fail_as_the_sampler_would)

    def _price_endings(self, graph: Skeleton) -> None:
        self._reading = self._read(self._machine.blank.copy())
        self._bare, draws = graph._replace(results=self._reading.results), np.zeros(0)
        if self._has_costs:
            draws = draws_of(self._machine, self._finder.address, self._parts)
        self._parts = self._parts._replace(draws=draws)

    def _bounds_without_costs(self, play: Play) -> Reals:
        graph = self._bare._replace(results=self._reading.plain_results)
        parts = self._parts._replace(draws=np.zeros(0))
        return find_bounds(graph, parts, *self._matrices.join(play), GAP / 100)

    def _read(self, row: Ints) -> ShapeFacts:
        return read_shapes(self._machine, self.packing, self._shapes, row)

    def _open(self, restrictions: Restrictions | None) -> Play:
        machine = self._machine
        reading = self._read(restrictions.opening(machine)) if restrictions else self._reading
        return open_play(self._bare.shapes, self._shapes, self._traits.sides, reading, machine)

    def _ask(self, restrictions: Restrictions | None, actions: int | Sets) -> list[FixedPicks]:
        """The fixed sides' picks, wherever any of the actions, which go by shape, is offered."""
        picks, traits = [], self._traits
        for side, agent in enumerate(self.fixed):
            is_asked = (traits.sides == 1 - 2 * side) & (traits.offered & actions != 0)
            if agent and is_asked.any():
                if not self.can_grade(agent):
                    raise InputError(SECRET_PLANS)
                machine = Machine(self.game)
                machine.seat(agent, side)
                row = restrictions.opening(machine) if restrictions else machine.blank.copy()
                nodes = np.flatnonzero(is_asked[self._bare.shapes])
                picks.append(ask(machine, self._finder.address, row, self._bare.edges, nodes))
        return picks

    def _asks(self, fighters: range) -> Flags:
        """By shape."""
        return (self._traits.choosers > fighters.start) & (self._traits.choosers <= fighters.stop)

    def _edges_at(self, nodes: Ints) -> Ints:
        edges = self._bare.edges
        return ranges(edges[nodes], edges[nodes + 1] - edges[nodes])

    def _without_peeking(self, values: Reals, chances: Reals) -> Reals:
        """Between two secret picks, the bounds are those of a side that saw the first."""
        graph, secret = self._bare, self._traits.secret[self._bare.shapes]
        sources = np.repeat(np.arange(len(values), dtype=np.int32), np.diff(graph.edges))
        edges = np.flatnonzero(secret[sources])
        for _ in range(2 * len(self.game.scenario.sheets)):
            ahead = chances[edges] * values[graph.targets[edges]]
            values = np.where(secret, np.bincount(sources[edges], ahead, len(values)), values)
        return values

    def _value(self, play: Play, gap: float) -> Value:
        bounds = find_bounds(self._bare, self._parts, *self._matrices.join(play), gap)[self.start]
        return Value(float(bounds.min()), float(bounds.max()))  # rounding can cross them


def _fail_as_the_sampler_would(root: int) -> None:
    raise RulesError(_ENDLESS)


def _tell_twins_apart(agents: tuple[Agent | None, Agent | None]) -> bool:
    return any(agent and not agent.treats_twins_alike for agent in agents)
