"""Renumbers a graph into the order in which it is solved.

The strongly connected parts come last-played first, so each is solved once. Within a part a node
comes after those that it leads to in the same round, so one sweep carries values back a round.
"""

import numpy as np
from numpy.typing import NDArray

from ...envs.engine.compiler import kernel
from .graph import Graph, Parts
from .keys import Nodes

_UNSEEN = -1


def reorder(graph: Graph, opens_round: NDArray[np.bool_]) -> tuple[Graph, Parts, int]:
    """The new graph, its parts, and the start's new number."""
    count = len(graph.keys)
    part, order = np.full(count, _UNSEEN, np.int32), np.empty(count, np.int32)
    _find_parts(graph, part, np.full((5, count), _UNSEEN, np.int32))
    _order_by_round(graph, opens_round, order, np.full((2, count), _UNSEEN, np.int32))
    order = order[np.argsort(part[order], kind="stable")]
    starts = np.concatenate([[0], np.cumsum(np.bincount(part))]).astype(np.int32)

    renumbered = np.empty(count, np.int32)
    renumbered[order] = np.arange(count, dtype=np.int32)
    ordered = Graph(
        keys=graph.keys[order],
        steps=graph.steps[order],
        choosers=graph.choosers[order],
        offered=graph.offered[order],
        secret=graph.secret[order],
        results=graph.results[order],
        edges=np.zeros_like(graph.edges),
        targets=np.empty_like(graph.targets),
        chances=np.empty_like(graph.chances),
    )
    is_head = np.zeros(count, np.bool_)
    _copy_edges(graph, ordered, order, renumbered, is_head)
    heads = np.flatnonzero(is_head).astype(np.int32)
    parts = Parts(starts, heads, np.searchsorted(heads, starts).astype(np.int32))
    return ordered, parts, int(renumbered[0])


@kernel
def _find_parts(graph: Graph, part: Nodes, work: Nodes) -> None:
    """Tarjan's algorithm from node 0, with its own stack in place of recursion."""
    found, lowest, next_edge, path, waiting = work[0], work[1], work[2], work[3], work[4]
    depth = seen = waiters = parts = 0
    path[0] = 0
    while depth >= 0:
        node = path[depth]
        if found[node] == _UNSEEN:
            found[node] = lowest[node] = seen
            next_edge[node], waiting[waiters] = graph.edges[node], node
            seen, waiters = seen + 1, waiters + 1
        if next_edge[node] < graph.edges[node + 1]:
            target = graph.targets[next_edge[node]]
            if found[target] == _UNSEEN:  # this edge is looked at again on the way back
                depth += 1
                path[depth] = target
                continue
            if part[target] == _UNSEEN:
                lowest[node] = min(lowest[node], lowest[target])
            next_edge[node] += 1
            continue
        if lowest[node] == found[node]:
            while part[node] == _UNSEEN:
                waiters -= 1
                part[waiting[waiters]] = parts
            parts += 1
        depth -= 1


@kernel
def _order_by_round(
    graph: Graph, opens_round: NDArray[np.bool_], order: Nodes, work: Nodes
) -> None:
    """A depth-first order, children first, that never crosses into the next round."""
    next_edge, path = work[0], work[1]
    done = 0
    for first in range(len(order) - 1, -1, -1):
        if first > 0 and not opens_round[graph.steps[first]]:
            continue
        depth = 0
        path[0], next_edge[first] = first, graph.edges[first]
        while depth >= 0:
            node = path[depth]
            if next_edge[node] == graph.edges[node + 1]:
                order[done] = node
                done, depth = done + 1, depth - 1
                continue
            target = graph.targets[next_edge[node]]
            next_edge[node] += 1
            if target > 0 and next_edge[target] == _UNSEEN and not opens_round[graph.steps[target]]:
                depth += 1
                path[depth], next_edge[target] = target, graph.edges[target]


@kernel
def _copy_edges(
    old: Graph, new: Graph, order: Nodes, renumbered: Nodes, is_head: NDArray[np.bool_]
) -> None:
    edge = 0
    for node in range(len(order)):
        for source in range(old.edges[order[node]], old.edges[order[node] + 1]):
            new.targets[edge] = renumbered[old.targets[source]]
            new.chances[edge] = old.chances[source]
            if new.targets[edge] >= node:
                is_head[new.targets[edge]] = True
            edge += 1
        new.edges[node + 1] = edge
