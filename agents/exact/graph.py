"""Every state that a fight can reach, as flat arrays."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...envs.engine.memory import Ints, Reals
from .keys import Nodes


class Graph(NamedTuple):
    """A node is a roll, a choice or an ending. A choice has an edge per bit of `offered`."""

    keys: Ints  # (nodes, words)
    steps: NDArray[np.int16]
    choosers: NDArray[np.int8]  # the fighter's number + 1, or 0 where nobody chooses
    offered: Ints
    results: Reals  # the heroes', at an ending
    edges: Nodes  # (nodes + 1): node n's edges are edges[n] up to edges[n + 1]
    targets: Nodes
    chances: Reals  # 1 on a choice's edges


class Play(NamedTuple):
    """Who steers each node, and how. Bans and fixed policies change this and not the graph."""

    aims: NDArray[np.int8]  # 1 maximises, -1 minimises, 0 follows the weights as chances
    weights: Reals  # per edge; 0 closes it
