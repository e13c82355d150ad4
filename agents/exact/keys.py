"""States packed into a few words each, and the hash table that finds a state's node."""

import numpy as np
from numpy.typing import NDArray

from ...envs.engine.compiler import kernel
from ...envs.engine.game import Game
from ...envs.engine.memory import Ints, words
from ...envs.engine.streams import advance, scramble

Nodes = NDArray[np.int32]

EMPTY = -1
_BITS = 63  # keys stay positive, so that shifts need no care for the sign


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


def pack(packing: Ints, fight: int, key: Ints) -> None:
    state, word, bits = words(fight), 0, 0
    for row in range(len(packing)):
        if packing[row, 2] != word:
            key[word] = bits
            word, bits = word + 1, 0
        bits |= (state[packing[row, 0]] - packing[row, 1]) << packing[row, 3]
    key[word] = bits


def unpack(packing: Ints, key: Ints, fight: int) -> None:
    for row in range(len(packing)):
        value = key[packing[row, 2]] >> packing[row, 3] & packing[row, 4]
        words(fight)[packing[row, 0]] = value + packing[row, 1]


def probe(index: Nodes, keys: Ints, key: Ints) -> int:
    """Where in `index` the key's node is, or would go. Its length is a power of two."""
    mixed = 0
    for word in range(len(key)):
        mixed = scramble(advance(mixed ^ int(key[word])))
    place = mixed & len(index) - 1
    while index[place] != EMPTY:
        difference = 0
        for word in range(len(key)):
            difference |= keys[index[place], word] ^ key[word]
        if difference == 0:
            break
        place = (place + 1) & len(index) - 1
    return place


@kernel
def fill_index(index: Nodes, keys: Ints) -> None:
    for node in range(len(keys)):
        index[probe(index, keys, keys[node])] = node


def make_index(keys: Ints, room: int) -> Nodes:
    """An index of `keys` that stays at most half full with `room` nodes in it."""
    index = np.full(1 << (2 * room - 1).bit_length(), EMPTY, dtype=np.int32)
    fill_index(index, keys)
    return index
