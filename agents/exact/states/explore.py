"""Finds the graph of a fight, breadth first, within a budget.

Any thread may expand a run of nodes, and one files their outcomes in order. So the graph is the
same on any number of cores. That one also expands, whenever it has nothing to file.
"""

import threading
from collections import deque
from concurrent.futures import Future
from functools import partial
from typing import NamedTuple, NoReturn

from ....envs.engine.enumeration.size_estimate import SizeEstimate, estimate_size
from ....envs.engine.enumeration.state_index import Packing, plan_packing
from ....envs.engine.enumeration.successors import CrampedError, Expander, Outcomes
from ....envs.engine.enumeration.symmetry import Symmetry
from ....envs.engine.enumeration.twin_trial import AsymmetryError, TwinTrial
from ....envs.engine.game import Game
from ....envs.engine.jit.memory import Ints
from ....envs.errors import TooLargeError
from ....envs.parallel import Threads, cores
from .budget import MemoryBudget
from .builder import GraphBuilder
from .refusal import Excess, Overrun

_LEAST_BATCH, _MOST_BATCH = 4000, 60_000  # reruns that are handed to a thread at once
# Past any of these, an estimate is cheap beside the work that it may save.
_MANY_WAITING, _MANY_NODES, _MANY_RERUNS, _WIDE_ROLL = 200_000, 3_000_000, 15_000_000, 200_000
_SOME_NODES, _SOME_RERUNS = 1_000_000, 3_000_000  # the same, where it is trusted
_LONG_KEY, _SOME_WAITING = 3, 20_000  # a crowd's words, with which a hopeless fight shows sooner
_DOUBT = 4  # times by which an estimate is often too high
_LEAST_PROGRESS = 1e-5


class _Handout(NamedTuple):
    first: int
    end: int
    outcomes: Future[Outcomes]


def explore(game: Game, symmetry: Symmetry, budget: MemoryBudget) -> tuple[Packing, GraphBuilder]:
    """The packing has as much of the symmetry as was found to hold."""
    has_plans = False
    while True:
        packing = plan_packing(game, symmetry, has_plans)
        try:
            with Threads(cores()) as threads:
                return packing, _Exploration(game, packing, budget, threads).run()
        except AsymmetryError as error:
            symmetry = error.weaker
        except CrampedError:
            has_plans = True


class _Exploration:
    def __init__(
        self, game: Game, packing: Packing, budget: MemoryBudget, threads: Threads
    ) -> None:
        self._game, self._packing, self._budget, self._threads = game, packing, budget, threads
        self._own = threading.local()
        self._estimate: SizeEstimate | None = None
        self._is_large = False  # until then no estimate is trusted
        self._reruns, self._widest = 0, min(_WIDE_ROLL, budget.widest_roll)
        self._builder = GraphBuilder(packing, self._expander().start(packing))

    def run(self) -> GraphBuilder:
        batches: deque[_Handout] = deque()
        threads, builder, width = self._threads, self._builder, 1.0
        while True:
            nodes, filed, _ = builder.size
            if filed == nodes:
                return builder
            least, most = (max(1, int(reruns / width)) for reruns in (_LEAST_BATCH, _MOST_BATCH))
            handed = batches[-1].end if batches else filed
            size = max(least, min(most, (nodes - filed) // (2 * threads.size)))
            while threads.size > 1 and len(batches) < 3 * threads.size and nodes - handed >= size:
                task = threads.submit(
                    partial(self._expand, handed, self._keys(handed, handed + size))
                )
                batches.append(_Handout(handed, handed + size, task))
                handed += size
            if batches and batches[0].first == filed:
                outcomes = threads.while_waiting(batches.popleft().outcomes)
            else:  # there is too little to share, or a batch stopped short
                end = batches[0].first if batches else min(nodes, filed + most)
                outcomes = self._expand(filed, self._keys(filed, end))
            if len(outcomes.ends):
                builder.file(outcomes)
                width = (width + max(1, outcomes.reruns / len(outcomes.ends))) / 2
                self._reruns += outcomes.reruns
                self._stay_within_budget()
            else:
                self._allow_wide_roll()

    def _keys(self, first: int, end: int) -> Ints:
        return self._builder.keys[first:end].copy()  # the builder's own may move

    def _expand(self, first: int, keys: Ints) -> Outcomes:
        outcomes = self._expander().expand(keys, self._widest)
        if not self._packing.symmetry.is_claimed:
            TwinTrial(self._game, self._packing, self._expander()).run(first, keys, outcomes)
        return outcomes

    def _expander(self) -> Expander:
        if not hasattr(self._own, "expander"):
            threads = self._threads
            self._own.expander = Expander(self._game, self._packing, lambda: threads.is_stopping)
        expander: Expander = self._own.expander
        return expander

    def _stay_within_budget(self) -> None:
        nodes, filed, edges = self._builder.size
        used = self._budget.shares(self._packing.key_words, nodes, edges, self._reruns)
        if max(used) > 1:
            self._refuse(Excess.STATES if used[0] > 1 else Excess.ROLLS)
        self._is_large |= nodes - filed > _MANY_WAITING or nodes > _MANY_NODES
        self._is_large |= self._reruns > _MANY_RERUNS
        if self._budget.trusts_estimate:
            self._is_large |= nodes > _SOME_NODES or self._reruns > _SOME_RERUNS
        is_crowded = self._packing.key_words >= _LONG_KEY and nodes - filed > _SOME_WAITING
        if self._estimate or self._is_large or is_crowded:
            self._look_ahead(max(used))

    def _allow_wide_roll(self) -> None:
        """The next node to be filed was too wide for its batch."""
        filed = self._builder.size[1]
        if self._widest < self._budget.widest_roll:
            self._is_large = True
            self._look_ahead(0.0)
            self._widest = self._budget.widest_roll
        elif len((outcomes := self._expand(filed, self._keys(filed, filed + 1))).ends):
            self._builder.file(outcomes)  # its batch was begun under the lower limit
            self._reruns += outcomes.reruns
        else:
            step = self._packing.steps(self._keys(filed, filed + 1))[0]
            self._refuse(Excess.ONE_ROLL, int(step))

    def _look_ahead(self, progress: float) -> None:
        """An estimate may be far out, so the nearer it is to the budget, the longer we go on."""
        self._estimate = estimate = self._estimate or estimate_size(
            self._game, self._packing.symmetry
        )
        step = max(estimate.widths, key=estimate.widths.__getitem__)
        memory, work = self._budget.expected_shares(estimate)
        is_trusted = self._budget.trusts_estimate and self._is_large
        doubt, progress = (1, 1.0) if is_trusted else (_DOUBT, progress)
        if max(progress, _LEAST_PROGRESS) * (max(memory, work) / doubt) ** 2 > 1:
            self._refuse(Excess.STATES if memory > doubt else Excess.ROLLS)
        if estimate.widths[step] > 2 * self._budget.widest_roll:
            self._refuse(Excess.ONE_ROLL, step)

    def _refuse(self, excess: Excess, step: int = 0) -> NoReturn:
        facts = (
            self._game,
            self._packing.symmetry,
            self._budget,
            self._builder.size[0],
            self._estimate,
        )
        raise TooLargeError(Overrun(*facts, excess, step))
