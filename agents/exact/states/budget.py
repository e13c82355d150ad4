"""What a memory limit allows."""

from typing import NamedTuple

from ....envs.engine.enumeration.size_estimate import SizeEstimate
from ....envs.engine.jit.memory import WORD

# Outcomes that merge take time and no memory, so the limit also caps how often steps are rerun.
_BYTES_PER_RERUN, _BYTES_PER_RERUN_OF_ONE_STEP = 10, 500
_MOST_NODES, _MOST_EDGES = 2**30 - 2**24, 2**31 - 2**26
MANY_EDGES = 2**24  # any fewer are held twice while they are put in order
_USUAL_EDGES = 2.5  # for each node


class MemoryBudget(NamedTuple):
    limit: int
    is_lean: bool  # whether only a value is wanted. Best play and an audit's arrays need far more
    trusts_estimate: bool = False  # whether to give up as soon as that is over the limit
    keeps_keys: bool = True

    @property
    def widest_roll(self) -> int:
        return self.limit // _BYTES_PER_RERUN_OF_ONE_STEP

    def shares(
        self, key_words: int, nodes: float, edges: float, reruns: float
    ) -> tuple[float, float]:
        """Of the memory, and of the work."""
        memory = self._bytes_for(key_words, nodes, edges) / self.limit
        work = reruns * _BYTES_PER_RERUN / self.limit
        return max(memory, nodes / _MOST_NODES, edges / _MOST_EDGES), work

    def expected_shares(self, estimate: SizeEstimate) -> tuple[float, float]:
        key_words, states = estimate.packing.key_words, estimate.states
        return self.shares(key_words, states, _USUAL_EDGES * states, estimate.reruns)

    def _bytes_for(self, key_words: int, nodes: float, edges: float) -> float:
        """At the peak."""
        if self.is_lean:  # in exploring, or else in reordering and solving
            later = nodes * (22 + 2 * WORD * key_words * self.keeps_keys) + 5 * edges
            later += 3 * min(edges, MANY_EDGES)
            return max(nodes * (12 + WORD * key_words) + 4 * edges, later)
        return nodes * (72 + WORD * key_words) + 28 * edges
