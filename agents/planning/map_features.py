"""What the value network sees of a map: where each fighter is, and how they stand to the others.

Most rows are by kind and not by fighter, so that twins learn from each other.
"""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from ...envs.engine.fights import State
from ...envs.engine.jit.memory import HALF, WORD, count_bits, halves, lowest_bit, words
from ...envs.engine.jit.views import Parcel, View, layout
from ...envs.engine.maps import Halves, Map, tables_of
from ...envs.engine.scenario import Scenario

_BANDS = *range(1, 13), 14, 18, 24  # the distances at which a new one begins
_BAND_BITS = 4
_SPANS = 2**_BAND_BITS
_HIDDEN = 4  # steps round a corner, beyond which one place is as well hidden as another
_MIDDLE, _LONG, _RANGES = 5, 9, 3  # the bands at which two of the three ranges begin
_TAGS = 8  # sets of the first three


class _Pair(View):
    """Of a hero and a foe: where each run of rows begins."""

    own: int  # by their distance, and whether they see each other
    kinds: int  # the same
    hero_acts: int
    foe_acts: int
    corner: int  # by how many steps each is from seeing the other


class _Fighter(View):
    own_sighted: int  # by the distance to the nearest enemy in sight
    sighted: int
    enemy: int  # the nearest of all
    ally: int
    tags: int
    place: int
    place_if_acting: int


_PER_PAIR, _PER_FIGHTER = len(layout(_Pair)), len(layout(_Fighter))


class MapFeatures:
    def __init__(self, scenario: Scenario, add: Callable[[str, int], int]) -> None:
        """`add` makes a run of so many rows, and gives its first."""
        self._scenario, places = scenario, 1 + len(scenario.places)
        heroes, foes = scenario.headcounts if scenario.places else (0, 0)
        self.inputs = _PER_FIGHTER * (heroes + foes) + _PER_PAIR * heroes * foes
        self._fighters = np.zeros((heroes + foes, _PER_FIGHTER), np.int64)
        self._pairs = np.zeros((heroes, foes, _PER_PAIR), np.int64)
        of_fighter = dict.fromkeys(layout(_Fighter), _SPANS)
        of_fighter |= {"tags": _TAGS, "place": places, "place_if_acting": places}
        of_pair = dict.fromkeys(layout(_Pair), 2 * _SPANS) | {"corner": _RANGES * _HIDDEN**2}
        kin = {number: kind.fighters[0] for kind in scenario.kinds for number in kind.fighters}
        firsts: dict[str, int] = {}

        def runs(sizes: dict[str, int], *fighters: int) -> list[int]:
            found = []
            for run, size in sizes.items():
                owners = fighters if run.startswith("own") else map(kin.get, fighters)
                name = ".".join(["map", run, *map(str, owners)])
                found.append(firsts.get(name) or firsts.setdefault(name, add(name, size)))
            return found

        for number in range(heroes + foes):
            self._fighters[number] = runs(of_fighter, number)
        for hero, foe in np.ndindex(heroes, foes):
            self._pairs[hero, foe] = runs(of_pair, hero, heroes + foe)

    def parcel(self) -> Parcel:
        scenario = self._scenario
        return Parcel(
            MapEncoder,
            inputs=self.inputs,
            bearings=_bearings(scenario.maps, scenario.places, scenario.ruleset.tags),
            fighters=self._fighters,
            pairs=self._pairs,
        )


@lru_cache(maxsize=8)
def _bearings(maps: tuple[Map, ...], places: tuple[str, ...], tags: tuple[str, ...]) -> Halves:
    """From one place to another: the steps until it is in sight, and its band of distance."""
    found = []
    for tables in (tables_of(each, places, tags) for each in maps):
        sight = tables.sight.astype(np.float32)
        steps = sum((tables.distances <= n).astype(np.float32) @ sight == 0 for n in range(_HIDDEN))
        found.append(steps << _BAND_BITS | np.digitize(tables.distances, _BANDS))
    return np.array(found, np.int32)


class MapEncoder(View):
    inputs: int
    bearings: int  # by encounter and two places
    fighters: int
    pairs: int

    def encode(self, fight: State, address: int) -> None:
        for place in range(self.inputs):
            halves(address)[place] = 0
        left = fight.standing
        while left:
            self._encode_fighter(fight, lowest_bit(left), address)
            left &= left - 1

    def _bearing(self, fight: State, here: int, there: int) -> int:
        size = fight.board.size
        return halves(self.bearings)[(fight.encounter * size + here) * size + there]

    def _encode_fighter(self, fight: State, one: int, address: int) -> None:
        here, others = fight.place_of(one), fight.standing & ~(1 << one)
        heroes, sighted, enemy, ally = count_bits(fight.heroes), _SPANS, _SPANS, _SPANS
        while others:
            other, others = lowest_bit(others), others & others - 1
            bearing = self._bearing(fight, here, fight.place_of(other))
            if (one < heroes) == (other < heroes):
                ally = min(ally, bearing & _SPANS - 1)
                continue
            sighted, enemy = min(sighted, bearing), min(enemy, bearing & _SPANS - 1)
            if one < heroes:
                pair = one * (fight.fighters - heroes) + other - heroes
                at = address + HALF * (_PER_FIGHTER * fight.fighters + _PER_PAIR * pair)
                firsts = _Pair(self.pairs + WORD * _PER_PAIR * pair, 0)
                back = self._bearing(fight, fight.place_of(other), here)
                _encode_pair(firsts, bearing, back, fight.actor == one, fight.actor == other, at)
        own = _Fighter(self.fighters + WORD * _PER_FIGHTER * one, 0)
        rows, tags = halves(address + HALF * _PER_FIGHTER * one), words(fight.board.tags)[here]
        rows[0] = (own.own_sighted + sighted) * (sighted < _SPANS)
        rows[1] = (own.sighted + sighted) * (sighted < _SPANS)
        rows[2] = (own.enemy + enemy) * (enemy < _SPANS)
        rows[3] = (own.ally + ally) * (ally < _SPANS)
        rows[4] = (own.tags + (tags & _TAGS - 1)) * (tags & _TAGS - 1 > 0)
        rows[5] = own.place + here
        rows[6] = (own.place_if_acting + here) * (fight.actor == one)


def _encode_pair(
    firsts: _Pair, bearing: int, back: int, hero_acts: bool, foe_acts: bool, address: int
) -> None:
    rows, band, steps = halves(address), bearing & _SPANS - 1, bearing >> _BAND_BITS
    apart = band + _SPANS * (steps > 0)
    rows[0], rows[1] = firsts.own + apart, firsts.kinds + apart
    rows[2], rows[3] = (firsts.hero_acts + apart) * hero_acts, (firsts.foe_acts + apart) * foe_acts
    if steps:
        corner = _HIDDEN * (steps - 1) + max(0, (back >> _BAND_BITS) - 1)
        rows[4] = firsts.corner + _RANGES * corner + (band >= _MIDDLE) + (band >= _LONG)
