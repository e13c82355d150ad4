"""A graph as it grows: gives each new state a node, and each node a shape."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....envs.engine.enumeration.state_index import EMPTY, Finder, Packing, make_finder, make_index
from ....envs.engine.enumeration.successors import Outcomes
from ....envs.engine.jit.compiler import kernel
from ....envs.engine.jit.memory import WORD, Ints, Reals, halves, prefetch, words, wrap
from ....envs.engine.jit.views import Parcel, View
from ....envs.engine.streams import advance, scramble
from ..graph import Nodes

_AHEAD = 12  # outcomes between asking for memory and reading it
_RECENT_SHAPES, _FEW_SHAPES = 2**15, 2**16
_EMPTIEST, _FULLEST = 0.6, 0.8  # that a large index gets
_SMALL_INDEX = 5_000_000  # places
_PIECE = 2**21  # items that are moved at a time
_SMALL = 2**23  # bytes, under which an array grows faster. Room costs nothing until it is written


class Shapes(NamedTuple):
    keys: Ints  # of the first node that has each
    runs: Nodes  # where the chances of each one's edges begin, and the last's end
    chances: Reals


class _Store(View):
    # How many there are
    nodes: int
    filed: int  # nodes whose edges are known
    edges: int
    shapes: int
    chances: int
    # Addresses
    targets: int
    shape_of: int  # of the nodes that are being filed
    shape_keys: int
    shape_runs: int
    shape_chances: int
    recent: int  # by hash: a shape that may be the one, + 1
    shared: int  # the bits of a key that nodes of one shape have in common


class GraphBuilder:
    """Nodes are numbered in the order found. Node 0 is where the fight starts."""

    def __init__(self, packing: Packing, start: Ints) -> None:
        self._packing, self._counts = packing, [1, 0, 0, 0, 0]
        self.keys = start.reshape(1, -1).copy()
        self.targets = np.zeros(0, np.int32)
        self.shape_of: NDArray[np.integer] = np.zeros(0, np.uint16)  # widened if need be
        self._shapes = Shapes(self.keys[:0].copy(), np.zeros(1, np.int32), np.zeros(0))
        self._index, self._recent = np.zeros(0, np.int32), np.zeros(_RECENT_SHAPES, np.int32)
        self._shared, self._finder = packing.bits_of(packing.of_offers), Parcel(View)

    @property
    def size(self) -> tuple[int, int, int]:
        """The nodes found, the nodes filed, and the edges."""
        return self._counts[0], self._counts[1], self._counts[2]

    def file(self, outcomes: Outcomes) -> None:
        """They are those of the next nodes to be filed."""
        self._make_room(len(outcomes.ends), len(outcomes.hashes))
        first, shapes = self._counts[1], np.empty(len(outcomes.ends), np.int32)
        arrays = self.targets, shapes, *self._shapes, self._recent, self._shared
        store = np.array([*self._counts, *(each.ctypes.data for each in arrays)], np.int64)
        found = (each.ctypes.data for each in outcomes[1:4])
        _file(store.ctypes.data, self._finder.address, outcomes.ends, *found)
        self._counts = store[: len(self._counts)].tolist()
        if self._counts[3] > _FEW_SHAPES and self.shape_of.dtype != np.int32:
            self.shape_of = self.shape_of[:first].astype(np.int32)
        self.shape_of = _with_room(self.shape_of, first, len(shapes))
        self.shape_of[first : first + len(shapes)] = shapes

    def finish(self) -> Shapes:
        """Cut the arrays to size, and let the index go."""
        nodes, _, edges, shapes, chances = self._counts
        del self._finder, self._index
        arrays: list[Any] = [self.keys, self.targets, self.shape_of, *self._shapes]
        for items, length in zip(
            arrays, (nodes, edges, nodes, shapes, shapes + 1, chances), strict=True
        ):
            cut(items, length)
        return self._shapes

    def _make_room(self, sources: int, outcomes: int) -> None:
        nodes, _, edges, shapes, chances = self._counts
        self.targets = _with_room(self.targets, edges, outcomes)
        self._shapes = Shapes(
            _with_room(self._shapes.keys, shapes, sources),
            _with_room(self._shapes.runs, shapes + 1, sources),
            _with_room(self._shapes.chances, chances, outcomes),
        )
        is_full = nodes + outcomes > _FULLEST * len(self._index)
        if is_full or nodes + outcomes > len(self.keys):
            self.keys = _with_room(self.keys, nodes, outcomes)
            if is_full:
                release(self._index)
                # Roomy while that is cheap, so that it is seldom made anew.
                needed = nodes + outcomes
                places = max(int(needed / _EMPTIEST), min(8 * needed, _SMALL_INDEX))
                self._index = make_index(self._packing, self.keys[:nodes], places)
            self._finder = make_finder(self._packing, self.keys, self._index)


def release(*arrays: NDArray[Any]) -> None:
    for items in arrays:
        cut(items, 0)


def cut(items: NDArray[Any], length: int) -> None:
    """Give back the rest of its memory at once, whoever else holds the array."""
    items.resize((length, *items.shape[1:]), refcheck=False)


def _with_room(items: NDArray[Any], used: int, more: int) -> NDArray[Any]:
    """Only a new array gets the large pages that speed up random reads, and only once written."""
    if used + more <= len(items):
        return items
    room = (used + more) * (5 if items.nbytes < _SMALL else 2)
    grown = np.empty((room, *items.shape[1:]), items.dtype)
    for first in reversed(range(0, used, _PIECE)):  # so that it is never held twice
        grown[first:used], used = items[first:used], first
        cut(items, first)
    return grown


@kernel
def _file(address: int, finder_at: int, ends: Ints, keys: int, hashes: int, chances: int) -> None:
    store, finder = _Store(address, 0), Finder(finder_at, 0)
    first, last, width = 0, ends[len(ends) - 1] - 1, WORD * finder.key_words
    for source in range(len(ends)):
        for number in range(first, ends[source]):
            prefetch(finder.first_place(words(hashes)[min(number + 2 * _AHEAD, last)]))
            prefetch(finder.key_of(finder.likely_node(words(hashes)[min(number + _AHEAD, last)])))
            key, hashed = keys + width * number, words(hashes)[number]
            place = finder.place_of(key, hashed)
            if halves(place)[0] == EMPTY:
                halves(place)[0] = store.nodes | hashed & finder.spare
                _copy(key, finder.key_of(store.nodes), finder.key_words)
                store.nodes += 1
            halves(store.targets)[store.edges] = finder.node_at(place)
            store.edges += 1
        shape = _shape_of(store, finder, chances + WORD * first, ends[source] - first)
        halves(store.shape_of)[source] = shape
        store.filed, first = store.filed + 1, ends[source]


def _shape_of(store: _Store, finder: Finder, chances: int, count: int) -> int:
    """Of the node that is being filed. One that was forgotten is stored again, to no harm."""
    key, width, hashed = finder.key_of(store.filed), WORD * finder.key_words, 0
    for word in range(finder.key_words):
        hashed = advance(hashed, wrap(hashed + (words(key)[word] & words(store.shared)[word])))
    for edge in range(count):
        hashed = advance(hashed, wrap(hashed + words(chances)[edge]))
    place, runs = scramble(hashed) & _RECENT_SHAPES - 1, halves(store.shape_runs)
    shape = halves(store.recent)[place] - 1
    if shape >= 0 and 0 < count == runs[shape + 1] - runs[shape]:  # each ending has its own
        other, difference = words(store.shape_keys + width * shape), 0
        for word in range(finder.key_words):
            difference |= (words(key)[word] ^ other[word]) & words(store.shared)[word]
        for edge in range(count):
            difference |= words(chances)[edge] ^ words(store.shape_chances)[runs[shape] + edge]
        if difference == 0:
            return shape
    _copy(key, store.shape_keys + width * store.shapes, finder.key_words)
    _copy(chances, store.shape_chances + WORD * store.chances, count)
    store.shapes, store.chances = store.shapes + 1, store.chances + count
    runs[store.shapes], halves(store.recent)[place] = store.chances, store.shapes
    return store.shapes - 1


def _copy(source: int, target: int, count: int) -> None:
    for word in range(count):
        words(target)[word] = words(source)[word]
