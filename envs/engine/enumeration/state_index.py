"""States packed into a few words each, and the hash table that finds a state's node."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..flow import check_ranges, copy_fight
from ..game import Game, Sets
from ..jit.compiler import kernel
from ..jit.memory import HALF, WORD, Ints, halves, prefetch, words
from ..jit.views import Parcel, layout
from ..state import FIRST_STATE_SLOT, Header
from ..streams import advance, scramble
from ..table import BITS, OVER
from .symmetry import Sorter, Symmetry, naming_slots, sort_twins

Nodes = NDArray[np.int32]

EMPTY = -1
_BITS = 63  # keys stay positive, so that shifts need no care for the sign
_ENTRY_BITS = 2**31 - 1
_AHEAD = 16  # keys between asking for a place in the index and reading it
_OF_PLANS = ("_planned", "_to_plan")
# These settle what a restriction allows.
_OF_OFFERS = ("_step", "_chooser", "_offered", "_secret", "_encounter", *_OF_PLANS)


class Packing(NamedTuple):
    """Where each slot of a fight lies in its key."""

    lows: Ints
    highs: Ints
    shifts: Ints
    masks: Ints  # 0 where the slot is no part of the key
    homes: Ints  # the word of the key
    varying: Ints  # the slots that are part of it, and then the end of the fight
    starts: Ints  # where among those each word of the key begins, and the last ends
    key_words: int
    symmetry: Symmetry
    naming: tuple[Ints, int]
    of_offers: list[int]  # slots

    @property
    def twins(self) -> int:
        return self.symmetry.twins

    def field(self, keys: Ints, slot: int) -> Ints:
        """One slot's value in each key."""
        values: Ints = keys[:, self.homes[slot]] >> self.shifts[slot] & self.masks[slot]
        values += self.lows[slot]
        return values

    def steps(self, keys: Ints) -> Ints:
        return self.field(keys, FIRST_STATE_SLOT)

    def choosers(self, keys: Ints) -> Ints:
        """Their numbers + 1, or 0 where nobody chooses."""
        return self.field(keys, layout(Header)["_chooser"].slot)

    def are_secret(self, keys: Ints) -> NDArray[np.bool_]:
        return self.field(keys, layout(Header)["_secret"].slot) > 0

    def offers(self, game: Game, keys: Ints) -> Sets:
        firsts = np.array([step.first_action for step in game.steps])[self.steps(keys)]
        slots = [number for number, slot in enumerate(game.fight_slots) if slot.name == "_offered"]
        sets = np.zeros(len(keys), game.set_type)
        for word, slot in enumerate(slots):
            shifts = (firsts + BITS * word).astype(game.set_type)
            sets |= self.field(keys, slot).astype(game.set_type) << shifts
        return sets

    def bits_of(self, slots: list[int]) -> Ints:
        """Those of a key that these slots take up."""
        bits = np.zeros(self.key_words, np.int64)
        np.add.at(bits, self.homes[slots], self.masks[slots] << self.shifts[slots])
        return bits

    def key(self, row: Ints) -> Ints:
        key = np.zeros(self.key_words, np.int64)
        np.add.at(key, self.homes, (row - self.lows & self.masks) << self.shifts)
        return key


def plan_packing(game: Game, symmetry: Symmetry, has_plans: bool = True) -> Packing:
    """Without plans, two fields that few rulesets use take no room."""
    varying: list[int] = []
    rows, starts, shift = [], [0], 0
    for number, slot in enumerate(game.slots):
        high = slot.high if has_plans or slot.name not in _OF_PLANS else 0
        bits = (high - slot.low).bit_length() * slot.is_state
        if shift + bits > _BITS:
            starts.append(len(varying))
            shift = 0
        rows.append((slot.low, high, shift, 2**bits - 1, len(starts) - 1))
        varying += [number] * bool(bits)
        shift += bits
    lows, highs, shifts, masks, homes = np.array(rows, np.int64).T.copy()
    slots, ends = np.array([*varying, len(rows)]), np.array([*starts, len(varying)])
    naming = naming_slots(game)
    offers = [number for number, slot in enumerate(game.fight_slots) if slot.name in _OF_OFFERS]
    return Packing(
        lows, highs, shifts, masks, homes, slots, ends, len(starts), symmetry, naming, offers
    )


class Finder(Sorter):
    """Turns a fight into its node, and back."""

    lows: int
    highs: int
    shifts: int
    masks: int
    varying: int
    starts: int
    key_words: int
    keys: int  # each node's
    index: int  # nodes by the hash of their keys. An entry's spare bits hold more of that hash
    places: int
    spare: int  # those bits
    is_cramped: bool  # a fight had a value that its key has no room for
    # Working memory
    key: int
    row: int

    def key_of(self, node: int) -> int:
        return self.keys + WORD * node * self.key_words

    def unpack(self, node: int, fight: int) -> None:
        lows, shifts, masks = words(self.lows), words(self.shifts), words(self.masks)
        varying, starts = words(self.varying), words(self.starts)
        for word in range(self.key_words):
            bits = words(self.key_of(node))[word]
            for number in range(starts[word], starts[word + 1]):
                slot = varying[number]
                words(fight)[slot] = (bits >> shifts[slot] & masks[slot]) + lows[slot]

    def normalise(self, fight: Header) -> None:
        """Forget what makes no difference."""
        if fight._step == OVER:
            check_ranges(fight)
            fight._keep_only_fates()  # the many ways to reach one ending are one node
        if self.twins:
            sort_twins(fight, self)

    def pack(self, fight: int, key: int) -> None:
        """Its ranges must have been checked."""
        lows, shifts = words(self.lows), words(self.shifts)
        varying, starts = words(self.varying), words(self.starts)
        for word in range(self.key_words):
            bits = 0
            for number in range(starts[word], starts[word + 1]):
                slot = varying[number]
                bits |= words(fight)[slot] - lows[slot] << shifts[slot]
            words(key)[word] = bits

    def check_and_pack(self, fight: Header, key: int) -> None:
        """Faster than one after the other. With every slot and no branch, it is vectorised."""
        state, lows, highs = words(fight._address), words(self.lows), words(self.highs)
        shifts, masks = words(self.shifts), words(self.masks)
        first, wrong = FIRST_STATE_SLOT, 0
        for word in range(self.key_words):
            bits, end = 0, words(self.varying)[words(self.starts)[word + 1]]
            for slot in range(first, end):
                wrong |= (state[slot] < lows[slot]) | (state[slot] > highs[slot])
                bits |= (state[slot] - lows[slot] & masks[slot]) << shifts[slot]
            words(key)[word], first = bits, end
        if wrong:
            check_ranges(fight)
            self.is_cramped = True

    def hash_of(self, key: int) -> int:
        mixed = 0
        for word in range(self.key_words):
            mixed = scramble(advance(mixed ^ words(key)[word]))
        return mixed

    def first_place(self, hashed: int) -> int:
        """The address in the index at which the search for a key begins."""
        return self.index + HALF * ((hashed >> 33 & _ENTRY_BITS) * self.places >> 31)

    def likely_node(self, hashed: int) -> int:
        """The node in the first place, if it has the hash's bits, and otherwise 0. No branch."""
        entry = halves(self.first_place(hashed))[0]
        return (entry & _ENTRY_BITS & ~self.spare) * ((entry ^ hashed) & self.spare == 0)

    def place_of(self, key: int, hashed: int) -> int:
        """Where the key's node is, or else where it belongs."""
        place = self.first_place(hashed)
        while halves(place)[0] != EMPTY:
            entry = halves(place)[0]
            has_its_bits = (entry ^ hashed) & self.spare == 0
            if has_its_bits and self.are_equal(key, self.key_of(entry & ~self.spare)):
                break
            place = place + HALF if place + HALF < self.index + HALF * self.places else self.index
        return place

    def node_at(self, place: int) -> int:
        entry = halves(place)[0]
        return EMPTY if entry == EMPTY else entry & ~self.spare

    def are_equal(self, key: int, other: int) -> bool:
        word = 0
        while word < self.key_words and words(key)[word] == words(other)[word]:
            word += 1
        return word == self.key_words

    def find(self, fight: Header) -> int:
        """The fight's node, or `EMPTY`. `origins` then has its fighters' numbers in the fight."""
        copy = Header(self.row, fight._root)
        copy_fight(fight._address, copy)
        for number in range(fight._table.headcount):
            words(self.origins)[number] = number
        check_ranges(copy)
        self.normalise(copy)
        self.pack(self.row, self.key)
        return self.node_at(self.place_of(self.key, self.hash_of(self.key)))


def make_finder(packing: Packing, keys: Ints, index: Nodes | None = None) -> Parcel:
    """Without an index it can only unpack."""
    places, (names, roles) = 0 if index is None else len(index), packing.naming
    return Parcel(
        Finder,
        **packing._asdict(),
        **packing.symmetry._asdict(),
        names=names,
        name_count=len(names),
        role_count=roles,
        keys=keys,
        index=0 if index is None else index,
        places=places,
        is_cramped=False,
        spare=_ENTRY_BITS & -1 << places.bit_length(),
        **{name: np.zeros_like(packing.lows) for name in ("key", "row", "origins")},
    )


def make_index(packing: Packing, keys: Ints, places: int = 0) -> Nodes:
    """Of these keys. By default it has twice as many places."""
    index = np.full(min(places or 2 * max(len(keys), 1), _ENTRY_BITS), EMPTY, np.int32)
    if len(keys):
        finder = make_finder(packing, keys, index)
        _fill_index(finder.address, len(keys))
    return index


@kernel
def _fill_index(address: int, nodes: int) -> None:
    finder = Finder(address, 0)
    for node in range(nodes):
        prefetch(finder.first_place(finder.hash_of(finder.key_of(min(node + _AHEAD, nodes - 1)))))
        hashed = finder.hash_of(finder.key_of(node))
        halves(finder.place_of(finder.key_of(node), hashed))[0] = node | hashed & finder.spare


@kernel
def unpack_all(finder: int, nodes: Ints, rows: Ints) -> None:
    for index in range(len(nodes)):
        Finder(finder, 0).unpack(nodes[index], rows.ctypes.data + WORD * index * rows.shape[1])


@kernel
def find_all(root: int, finder: int, rows: Ints, nodes: Ints) -> None:
    for index in range(len(rows)):
        fight = Header(rows.ctypes.data + WORD * index * rows.shape[1], root)
        nodes[index] = Finder(finder, root).find(fight)
