"""A map in an entity observation: a row for each place, and where each fighter stands."""

import numpy as np

from ...engine.fights import State
from ...engine.jit.compiler import kernel
from ...engine.jit.memory import WORD, Ints
from ...engine.maps import FAR
from ...engine.scenario import Scenario
from ...settings import MOST_FIGHTERS
from .flat import Flat
from .keys import places_named
from .numbering import MAP_SIZES, padded_size

# Nearness is 1 / (1 + distance), and 0 where there is no way or nobody.
_CHANGING = ("nearness.chooser", "in_sight_of.chooser", "nearness.own", "nearness.enemy", "seen_by")
_NEAR_CHOOSER, _IN_SIGHT, _NEAR_OWN, _NEAR_ENEMY, _SEEN_BY = range(len(_CHANGING))


class PlaceTable:
    """A fighter's columns are their place's, with themselves left out."""

    def __init__(self, scenario: Scenario) -> None:
        tags, named = scenario.ruleset.tags, places_named(scenario.rules, scenario.places)
        fixed = ("in_use", "number", "down", "across", "holds", *(f"tag={tag}" for tag in tags))
        self.columns = (*_CHANGING, *fixed, *(f"is.{key}" for key in named))
        self.fighters_columns = tuple(f"at.{name}" for name in self.columns)
        shape = padded_size(len(scenario.places), MAP_SIZES), len(self.columns)
        self.unchanging = np.zeros((len(scenario.maps), *shape), np.float32)  # by encounter
        for table, board in zip(self.unchanging, scenario.maps, strict=True):
            own = set(board.names)
            for row, name in enumerate(scenario.places):
                if name in own:
                    square, has = board.squares.get(name, (0, 0)), board.tags_of(name)
                    marks = [tag in has for tag in tags] + [x == row + 1 for x in named.values()]
                    table[row, len(_CHANGING) :] = 1, row + 1, *square, board.room_in(name), *marks


@kernel
def show_places(
    root: int,
    fights: Ints,
    whole: Flat,
    by_viewer: Ints,
    count: int,
    first: int,
    places: Flat,
    fighters: Flat,
) -> None:
    """Fills in what changes in `count` places, and each fighter's columns from `first` on."""
    for each in range(len(fights)):
        fight = State(fights.ctypes.data + WORD * each * fights.shape[1], root)
        rows = by_viewer[int(whole[each, 1]), fight.encounter]
        for number in range(fight.fighters):
            there, is_own = fight.place_of(number), rows[number] < MOST_FIGHTERS
            if rows[number] < 0 or not there:
                continue
            for column in range(len(_CHANGING), places.shape[2]):
                fighters[each, rows[number], first + column] = places[each, there - 1, column]
            for place in range(count):
                _note(fight, number, is_own, there, place + 1, places[each, place])
            for other in range(fight.fighters):
                if other != number and rows[other] >= 0 and fight.place_of(other):
                    out = fighters[each, rows[other], first:]
                    _note(fight, number, is_own, there, fight.place_of(other), out)


def _note(fight: State, number: int, is_own: bool, there: int, here: int, out: Flat) -> None:
    """What one fighter, who is `there`, means for a place."""
    distance, is_seen = fight.board.distance(there, here), fight.board.in_sight(there, here)
    nearness = (distance < FAR) / (1 + distance)
    if number == fight.chooser:
        out[_NEAR_CHOOSER], out[_IN_SIGHT] = nearness, is_seen
    elif is_own:
        out[_NEAR_OWN] = max(out[_NEAR_OWN], nearness)
    if not is_own:
        out[_NEAR_ENEMY] = max(out[_NEAR_ENEMY], nearness)
        out[_SEEN_BY] += is_seen
