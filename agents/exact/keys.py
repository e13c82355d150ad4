"""States packed into a few words each, and the hash table that finds a state's node."""

import numpy as np
from numpy.typing import NDArray

from ...envs.engine.compiler import kernel
from ...envs.engine.game import Game
from ...envs.engine.memory import WORD, Ints, halves, words
from ...envs.engine.streams import advance, scramble
from ...envs.engine.views import Parcel, View

Nodes = NDArray[np.int32]

EMPTY = -1
_BITS = 63  # keys stay positive, so that shifts need no care for the sign
_COLUMNS = 5


def plan_packing(game: Game) -> Ints:
    """A row for each slot that can vary: slot, lowest value, word of the key, shift, mask."""
    rows, word, shift = [], 0, 0
    for number, slot in enumerate(game.slots):
        bits = (slot.high - slot.low).bit_length()
        if slot.is_state and bits:
            if shift + bits > _BITS:
                word, shift = word + 1, 0
            rows.append((number, slot.low, word, shift, 2**bits - 1))
            shift += bits
    return np.array(rows, dtype=np.int64)


def key_length(packing: Ints) -> int:
    return int(packing[-1, 2]) + 1


class Finder(View):
    """Turns a fight into its node, and back."""

    packing: int
    rows: int
    keys: int  # each node's
    key_words: int
    key: int  # room for the one being looked for
    index: int  # nodes by the hash of their keys
    places: int  # a power of two

    def unpack(self, node: int, fight: int) -> None:
        key = words(self.keys + WORD * node * self.key_words)
        for number in range(self.rows):
            row = words(self.packing + WORD * _COLUMNS * number)
            words(fight)[row[0]] = (key[row[2]] >> row[3] & row[4]) + row[1]

    def place_of(self, fight: int) -> int:
        """Where in the index the fight's node is, or would go."""
        state, key, word, bits = words(fight), words(self.key), 0, 0
        for number in range(self.rows):
            row = words(self.packing + WORD * _COLUMNS * number)
            if row[2] != word:
                key[word] = bits
                word, bits = word + 1, 0
            bits |= (state[row[0]] - row[1]) << row[3]
        key[word] = bits
        return self.probe(self.key)

    def node_at(self, place: int) -> int:
        return halves(self.index)[place]

    def add(self, place: int, node: int) -> None:
        """Make the fight that was last looked for a new node."""
        halves(self.index)[place] = node
        for word in range(self.key_words):
            words(self.keys)[node * self.key_words + word] = words(self.key)[word]

    def probe(self, key: int) -> int:
        mixed = 0
        for word in range(self.key_words):
            mixed = scramble(advance(mixed ^ words(key)[word]))
        place = mixed & (self.places - 1)
        while self.node_at(place) != EMPTY:
            node, difference = self.node_at(place), 0
            for word in range(self.key_words):
                difference |= words(self.keys)[node * self.key_words + word] ^ words(key)[word]
            if difference == 0:
                break
            place = (place + 1) & (self.places - 1)
        return place


def make_finder(packing: Ints, keys: Ints, indexed: int | None) -> Parcel:
    """A `Finder` with room for all of `keys`, that knows the first `indexed` of them.

    With None it can only unpack, and takes no memory for an index.
    """
    places = 0 if indexed is None else 1 << (2 * len(keys) - 1).bit_length()
    finder = Parcel(
        Finder,
        packing=packing,
        rows=len(packing),
        keys=keys,
        key_words=key_length(packing),
        key=np.zeros(key_length(packing), np.int64),
        index=np.full(places, EMPTY, np.int32),
        places=places,
    )
    _fill_index(finder.address, indexed or 0)
    return finder


@kernel
def _fill_index(address: int, nodes: int) -> None:
    finder = Finder(address, 0)
    for node in range(nodes):
        halves(finder.index)[finder.probe(finder.keys + WORD * node * finder.key_words)] = node


@kernel
def unpack_all(finder: int, nodes: Ints, rows: Ints) -> None:
    for index in range(len(nodes)):
        Finder(finder, 0).unpack(nodes[index], rows.ctypes.data + WORD * index * rows.shape[1])
