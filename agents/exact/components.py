"""Renumbers a graph into the order in which it is solved.

The strongly connected parts come last-played first, so each is solved once. Within a part a node
comes after those that it leads to in the same round, so one sweep carries values back a round.
"""

import operator
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...envs.engine.jit.compiler import kernel
from ...envs.engine.jit.memory import HALF, Pointer, halves, prefetch
from ...envs.parallel import Threads, cores
from .graph import Flags, Nodes, Parts
from .states.budget import MANY_EDGES
from .states.builder import GraphBuilder, cut, release

_UNSEEN, _ROOT, _TOP = 0, -1, 127  # other marks are heights: the most steps to the round's end
_FIRST_PART = 2**31 - 1  # parts count down from here, and so lie above every node's number
_AHEAD = 8  # nodes between asking for memory and reading it
_STOREY = 32  # parts with loops get levels that are multiples of this, so that more share one
_LOADS = 4
# In nodes
_MOST_JOINED = 1024
_WORTH_THREADS, _HUGE_PART, _BLOCK, _LONG_TIER = 50_000, 2**19, 2**20, 10_000


class Reordered(NamedTuple):
    edges: Nodes
    targets: Nodes
    shapes: NDArray[Any]  # in 16 bits, if they fit
    parts: Parts
    start: int


def reorder(builder: GraphBuilder, degrees: Nodes, opens_round: Flags) -> Reordered:
    """The last two are by shape. The builder's keys are reordered, and the rest of it used up."""
    with Threads(cores() if len(builder.shape_of) > _WORTH_THREADS else 1) as threads:
        marks = (_ROOT * opens_round).astype(np.int8)[builder.shape_of]
        order, numbers, starts, levels = _new_order(threads, builder, degrees, marks)
        tiers = _into_tiers(threads, starts, marks, order, numbers)
        if len(builder.keys):
            builder.keys = builder.keys.take(order, axis=0)
        start, shapes = int(numbers[0]), builder.shape_of[order]
        runs = threads.shares(0, len(builder.targets))
        threads.map(lambda run: _renumber(builder.targets[slice(*run)], numbers), runs)
        release(marks, numbers)
        edges = _edges(degrees, builder.shape_of)
        release(builder.shape_of)
        new_edges = _edges(degrees, shapes)
        targets, heads = _move_edges(threads, edges, builder.targets, order, new_edges)
    release(builder.targets, edges, order)
    first_heads = np.searchsorted(heads, starts).astype(np.int32)
    parts = Parts(starts, heads, first_heads, levels, tiers, np.zeros(0))
    return Reordered(new_edges, targets, shapes, parts, start)


def coarsened(parts: Parts) -> Parts:
    """With runs of a level's loopless nodes joined, which is enough for values without costs."""
    loops, count = np.flatnonzero(np.diff(parts.first_heads)), len(parts.starts)
    endings, spaced = np.arange(parts.levels[1]), np.arange(0, count, _MOST_JOINED)
    kept = np.unique(np.concatenate([loops, loops + 1, parts.levels, endings, spaced]))
    levels = np.searchsorted(kept, parts.levels).astype(np.int32)
    return parts._replace(
        starts=parts.starts[kept], first_heads=parts.first_heads[kept], levels=levels
    )


def _move_edges(
    threads: Threads, edges: Nodes, links: Nodes, order: Nodes, new_edges: Nodes
) -> tuple[Nodes, Nodes]:
    """The targets in the new order, and the heads. Many go in loads, to save memory."""
    targets, is_head = np.empty_like(links), np.zeros(len(order), np.bool_)
    loads = _LOADS if len(links) > MANY_EDGES else 1
    for first, end in pairwise(len(order) * load // loads for load in range(loads + 1)):
        runs = [(*run, int(new_edges[run[0]])) for run in threads.shares(first, end)]
        threads.map(lambda run: _copy_edges(edges, links, order, targets, is_head, *run), runs)
        if end < len(order):
            is_moved = np.zeros(len(order), np.bool_)
            is_moved[order[first:end]] = True
            cut(links, _drop_edges(edges, links, is_moved))
    return targets, np.flatnonzero(is_head).astype(np.int32)


def _edges(degrees: Nodes, shapes: NDArray[Any]) -> Nodes:
    """Where each node's edges begin, and the last's end."""
    edges = np.zeros(len(shapes) + 1, np.int32)
    _count_edges(degrees, shapes, edges)
    return edges


@kernel
def _count_edges(degrees: Nodes, shapes: NDArray[np.uint16], edges: Nodes) -> None:
    total = 0
    for node in range(len(shapes)):
        edges[node + 1] = total = total + degrees[shapes[node]]


def _new_order(
    threads: Threads, builder: GraphBuilder, degrees: Nodes, marks: NDArray[np.int8]
) -> tuple[Nodes, Nodes, Nodes, Nodes]:
    """The nodes in order, each one's place in it, and where the parts and the levels begin."""
    count, edges, targets = len(marks), _edges(degrees, builder.shape_of), builder.targets
    numbers, finished = np.zeros(count, np.int32), np.empty(count, np.int32)
    found, stacks = np.empty((2, count), np.int32), np.empty((7, count), np.int32)
    marks[0] = _ROOT
    parts, _ = threads.map(
        operator.call,
        [
            partial(_find_parts, edges, targets, numbers, found, stacks),
            partial(_order_by_round, edges, targets, marks, finished, stacks),
        ],
    )
    release(stacks, edges)  # the sorting is the peak, and the edges are quickly counted again
    sizes, levels = found[:, :parts]
    levels = levels.astype(np.min_scalar_type(levels.max()))
    by_level = np.argsort(levels, kind="stable")
    starts, places, levels = np.zeros(parts + 1, np.int32), sizes, levels[by_level]
    np.cumsum(sizes[by_level], out=starts[1:])
    places[by_level] = starts[:-1]
    del by_level
    firsts = np.concatenate([[0], np.flatnonzero(np.diff(levels)) + 1, [parts]])
    order = np.empty(count, np.int32)
    _number(finished, places, numbers, order)
    return order, numbers, starts, firsts.astype(np.int32)


def _into_tiers(
    threads: Threads, starts: Nodes, marks: NDArray[np.int8], order: Nodes, numbers: Nodes
) -> Nodes:
    """Sort each block of a huge part by height, so that threads can share a sweep of it."""

    def sort(first: int, end: int) -> list[int]:
        heights = marks[order[first:end]] & _TOP  # roots go to the top, where nodes may be linked
        order[first:end] = order[first:end][np.argsort(heights, kind="stable")]
        numbers[order[first:end]] = np.arange(first, end, dtype=np.int32)
        cuts = first + np.cumsum(np.bincount(heights, minlength=_TOP)[:_TOP])
        return [
            end for run in pairwise(cuts.tolist()) if run[1] - run[0] > _LONG_TIER for end in run
        ]

    blocks = [
        partial(sort, first, min(first + _BLOCK, starts[part + 1]))
        for part in np.flatnonzero(np.diff(starts) > _HUGE_PART)
        for first in range(starts[part], starts[part + 1], _BLOCK)
    ]
    return np.array([end for ends in threads.map(operator.call, blocks) for end in ends], np.int32)


@kernel
def _find_parts(edges: Nodes, links: Nodes, ranks: Nodes, found: Nodes, stacks: Nodes) -> int:
    """Tarjan's algorithm from node 0, with one word to a node as in Pearce's form of it.

    A node's rank is the earliest open node that it is known to reach, and at last its part.
    `found` gets each part's size, and its level, which is above those of the parts it leads to.
    """
    path, next_edges, own_ranks = _row(stacks, 0), _row(stacks, 1), _row(stacks, 2)
    tops, waiting, sizes, levels = _row(stacks, 3), _row(stacks, 4), _row(found, 0), _row(found, 1)
    rank_of, firsts, targets = _row(ranks, 0), _row(edges, 0), _row(links, 0)
    depth, seen, waiters, parts = 0, 1, 1, 0
    path[0], next_edges[0], own_ranks[0], tops[0], waiting[0], rank_of[0] = 0, 0, 1, 0, 0, 1
    while depth >= 0:
        node, edge, top = path[depth], int(next_edges[depth]), int(tops[depth])
        lowest, end = rank_of[node], firsts[node + 1]
        while edge < end and rank_of[targets[edge]] != _UNSEEN:
            rank = rank_of[targets[edge]]
            if rank > seen:
                top = max(top, levels[_FIRST_PART - rank] + 1)
            lowest, edge = min(lowest, rank), edge + 1
        rank_of[node] = lowest
        if edge < end:  # this edge is looked at again on the way back
            target = targets[edge]
            next_edges[depth], tops[depth] = edge, top
            depth, seen = depth + 1, seen + 1
            path[depth], next_edges[depth], tops[depth] = target, firsts[target], 0
            own_ranks[depth] = rank_of[target] = seen
            waiting[waiters] = target
            waiters += 1
            _fetch_children(edges, links, target, ranks.ctypes.data, HALF)
            continue
        if lowest == own_ranks[depth]:
            size = 0
            while rank_of[node] == lowest:
                waiters, size = waiters - 1, size + 1
                rank_of[waiting[waiters]] = _FIRST_PART - parts
            sizes[parts], levels[parts] = size, top + -top % _STOREY * (size > 1)
            parts += 1
        else:
            tops[depth - 1] = max(tops[depth - 1], top)
        depth -= 1
    return parts


@kernel
def _order_by_round(
    edges: Nodes, links: Nodes, marks: NDArray[np.int8], finished: Nodes, stacks: Nodes
) -> int:
    """List the nodes depth first, children first. The search never crosses into a root.

    Each other node is marked with its height, and no edge joins two of one height below the top.
    """
    path, next_edges, count = _row(stacks, 5), _row(stacks, 6), 0
    firsts, targets = _row(edges, 0), _row(links, 0)
    for root in range(len(marks) - 1, -1, -1):
        depth = 0 if marks[root] == _ROOT else -1
        path[0], next_edges[0] = root, firsts[root]
        while depth >= 0:
            node, edge = path[depth], int(next_edges[depth])
            end = firsts[node + 1]
            while edge < end and marks[targets[edge]] != _UNSEEN:
                edge += 1
            if edge < end:
                target = targets[edge]
                next_edges[depth] = edge + 1
                depth += 1
                path[depth], next_edges[depth], marks[target] = target, firsts[target], 1
                _fetch_children(edges, links, target, marks.ctypes.data, 1)
            else:
                if depth > 0:
                    height = 0
                    for each in range(firsts[node], end):
                        height = max(height, marks[targets[each]])
                    marks[node] = min(height + 1, _TOP)
                _row(finished, 0)[count] = node
                count, depth = count + 1, depth - 1
    return count


def _row(items: Nodes, number: int) -> Pointer[int]:
    """A pointer, since at each look into an array numba allows for a negative index."""
    return halves(items.ctypes.data + number * items.strides[0])


def _fetch_children(edges: Nodes, links: Nodes, node: int, by_node: int, size: int) -> None:
    """A depth-first search would otherwise wait for each one's memory in turn."""
    firsts, targets = _row(edges, 0), _row(links, 0)
    for edge in range(firsts[node], firsts[node + 1]):
        prefetch(edges.ctypes.data + HALF * targets[edge])
        prefetch(by_node + size * targets[edge])


@kernel
def _number(finished: Nodes, places: Nodes, numbers: Nodes, order: Nodes) -> None:
    """Turn each node's part into the next place in that part."""
    nodes, number_of, last = _row(finished, 0), _row(numbers, 0), len(finished) - 1
    for index in range(len(finished)):
        prefetch(numbers.ctypes.data + HALF * nodes[min(index + 2 * _AHEAD, last)])
        node = nodes[index]
        place = halves(places.ctypes.data + HALF * (_FIRST_PART - number_of[node]))
        number_of[node], _row(order, 0)[place[0]] = place[0], node
        place[0] += 1


@kernel
def _renumber(links: Nodes, numbers: Nodes) -> None:
    for edge in range(len(links)):
        _row(links, 0)[edge] = _row(numbers, 0)[_row(links, 0)[edge]]


@kernel
def _copy_edges(
    edges: Nodes,
    links: Nodes,
    order: Nodes,
    targets: Nodes,
    is_head: Flags,
    first: int,
    end: int,
    edge: int,
) -> None:
    """Those of the new nodes from `first` to `end`, which begin at `edge`."""
    firsts, old_targets, old = _row(edges, 0), _row(links, 0), _row(order, 0)
    for node in range(first, end):
        prefetch(edges.ctypes.data + HALF * old[min(node + 3 * _AHEAD, end - 1)])
        prefetch(links.ctypes.data + HALF * firsts[old[min(node + 2 * _AHEAD, end - 1)]])
        for source in range(firsts[old[node]], firsts[old[node] + 1]):
            _row(targets, 0)[edge] = target = old_targets[source]
            if target >= node:
                is_head[target] = True
            edge += 1


@kernel
def _drop_edges(edges: Nodes, links: Nodes, is_dropped: Flags) -> int:
    """Those of these nodes, and close the gaps. Gives how many are left."""
    firsts, targets, kept = _row(edges, 0), _row(links, 0), 0
    for node in range(len(is_dropped)):
        first, firsts[node] = firsts[node], kept
        for edge in range(first, firsts[node + 1] * (not is_dropped[node])):
            targets[kept] = targets[edge]
            kept += 1
    firsts[len(is_dropped)] = kept
    return kept
