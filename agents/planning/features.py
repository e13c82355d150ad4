"""What the value network sees of a position: one row of its first layer for each field's value.

Whoever is choosing, acting or targeted has a second set of rows, by their kind, since that is what
the next roll turns on. A field that is 0 has no row, and so costs nothing.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...envs.engine.fights import NOBODY, State
from ...envs.engine.game import Game
from ...envs.engine.jit.memory import HALF, WORD, count_bits, halves, words
from ...envs.engine.jit.views import Parcel, View, layout
from ...envs.engine.slots import Slot
from .map_features import MapEncoder, MapFeatures

BLANK, BIASES = 0, 1  # rows

_ROLES = "chooser", "actor", "target"
_IMPLIED = "_standing", "_offered", "_chooser", "_actor", "_target"
_WIDEST, _DIGIT_BITS = 1024, 6  # a field with more values is cut into digits


class FeatureRun(NamedTuple):
    """A run of rows. Its name finds it again in a fight that is much the same."""

    name: str
    first: int
    size: int
    low: int  # the value that the first row stands for


class _Digit(View):
    slot: int
    low: int
    shift: int
    mask: int
    top: int
    blank: int
    row: int


_DIGIT_BYTES = WORD * len(layout(_Digit))


def _digits(slots: Sequence[Slot], *left_out: str) -> Iterator[tuple[FeatureRun, tuple[int, ...]]]:
    """Their rows count from 0."""
    row = 0
    for number, slot in enumerate(slots):
        if not slot.is_state or slot.name in left_out or slot.high == slot.low:
            continue
        span = slot.high - slot.low
        bits = span.bit_length()
        size = bits if span < _WIDEST else math.ceil(bits / math.ceil(bits / _DIGIT_BITS))
        for shift in range(0, bits, size):
            mask = 2**size - 1
            top = min(mask, span >> shift)
            field = FeatureRun(f"{slot.name}>>{shift}", row, top + 1, slot.low >> shift)
            yield field, (number, slot.low, shift, mask, top, -slot.low >> shift & mask, row)
            row += top + 1


class FeatureTable:
    def __init__(self, game: Game) -> None:
        scenario = game.scenario
        (heroes, foes), count = scenario.headcounts, len(scenario.sheets)
        self.fields: list[FeatureRun] = []
        self.rows = 1 + BIASES
        shared = list(_digits(game.fight_slots, *_IMPLIED))
        own = list(_digits(game.fighter_slots, *_IMPLIED, "_place"))  # which the map's rows have
        self._fight = np.array([digit for _, digit in shared], np.int64)
        self._fighter = np.array([digit for _, digit in own], np.int64)

        def add(owner: str, fields: Sequence[FeatureRun]) -> int:
            first = self.rows
            self.fields += [
                each._replace(name=f"{owner}.{each.name}", first=first + each.first)
                for each in fields
            ]
            self.rows += sum(each.size for each in fields)
            return first

        def add_one(name: str, size: int) -> int:
            return add(name, [FeatureRun("", 0, size, 0)])

        add("fight", [field for field, _ in shared])
        self._odds = add_one("odds", (heroes + 1) * (foes + 1))
        self._roles = add_one("roles", len(_ROLES) * count)
        fields = [field for field, _ in own]
        self._firsts = np.zeros((count, 1 + len(_ROLES)), np.int64)
        for kind in scenario.kinds:
            in_role = [add(f"{role}.{kind.fighters[0]}", fields) for role in _ROLES]
            for number in kind.fighters:
                self._firsts[number] = add(str(number), fields), *in_role
        self._map = MapFeatures(scenario, add_one)
        self.inputs = 2 + len(shared) + len(_ROLES) + (count + len(_ROLES)) * len(own)
        self.inputs += self._map.inputs

    def parcel(self) -> Parcel:
        return Parcel(
            Encoder,
            inputs=self.inputs,
            fight=self._fight,
            fight_digits=len(self._fight),
            fighter=self._fighter,
            fighter_digits=len(self._fighter),
            firsts=self._firsts,
            odds=self._odds,
            roles=self._roles,
            map=self._map.parcel(),
        )


class Encoder(View):
    inputs: int  # each has a place of its own in a list of rows, and is `BLANK` where it has none
    fight: int
    fight_digits: int
    fighter: int
    fighter_digits: int
    firsts: int  # by fighter: where their own rows begin, and those of each role
    odds: int  # where the rows begin that say how many stand on each side
    roles: int  # or who has each role
    map: int

    def encode(self, fight: State, address: int, last: int) -> None:
        """`last` is the address of the fight whose rows are there already, or 0."""
        rows, heroes, count = halves(address), fight.heroes, fight.fighters
        rows[0] = BIASES
        rows[1] = self.odds + count_bits(fight.standing & heroes)
        rows[1] += count_bits(fight.standing & ~heroes) * (count_bits(heroes) + 1)
        _encode(self.fight, self.fight_digits, fight.address, 1 + BIASES, address + 2 * HALF)
        place, width = 2 + self.fight_digits, (fight.fields_of(1) - fight.fields_of(0)) // WORD
        for block in range(count + len(_ROLES)):
            number, role = block, max(0, block + 1 - count)
            if role:
                number = fight.chooser if role == 1 else fight.actor if role == 2 else fight.target
                rows[place] = (self.roles + len(_ROLES) * number + role - 1) * (number != NOBODY)
                place += 1
            if number == NOBODY or (role == 1 and number in (fight.actor, fight.target)):
                for digit in range(self.fighter_digits):
                    rows[place + digit] = BLANK
            else:
                record = fight.fields_of(number)
                if role or not last or differ(record, last + record - fight.address, width):
                    first = words(self.firsts)[number * (1 + len(_ROLES)) + role]
                    at = address + HALF * place
                    _encode(self.fighter, self.fighter_digits, record, first, at)
            place += self.fighter_digits
        if place < self.inputs:
            MapEncoder(self.map, self._root).encode(fight, address + HALF * place)


def differ(one: int, other: int, size: int) -> bool:
    """Of so many words at two addresses. A loop with no way out is vectorised."""
    changes = 0
    for slot in range(size):
        changes |= words(one)[slot] ^ words(other)[slot]
    return changes != 0


def _encode(digits: int, size: int, record: int, first: int, address: int) -> None:
    for number in range(size):
        digit = _Digit(digits + _DIGIT_BYTES * number, 0)
        value = words(record)[digit.slot] - digit.low >> digit.shift & digit.mask
        row = first + digit.row + min(value, digit.top)
        halves(address)[number] = row * (value != digit.blank)
