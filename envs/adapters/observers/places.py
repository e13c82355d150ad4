"""A map in an entity observation: a row for each place, and where each fighter stands."""

import numpy as np

from ...engine.fights import State
from ...engine.jit.memory import HALF, singles, words
from ...engine.maps import FAR
from ...engine.places import Board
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


def show_places(
    fight: State, rows: int, count: int, first: int, places: Flat, fighters: Flat
) -> None:
    """Fills in what changes in `count` places, and each fighter's columns from `first` on.

    `rows` is the address of each fighter's row.
    """
    board, width = fight.board, places.shape[1]
    for number in range(fight.fighters):
        there, row = fight.place_of(number), words(rows)[number]
        if row < 0 or not there:
            continue
        for column in range(len(_CHANGING), width):
            fighters[row, first + column] = places[there - 1, column]
        roles = number == fight.chooser, row < MOST_FIGHTERS
        for place in range(count):
            _note(board, there, place + 1, roles, places.ctypes.data + HALF * width * place)
        for other in range(fight.fighters):
            if other != number and words(rows)[other] >= 0 and fight.place_of(other):
                out = fighters[words(rows)[other], first:]
                _note(board, there, fight.place_of(other), roles, out.ctypes.data)


def _note(board: Board, there: int, here: int, roles: tuple[bool, bool], address: int) -> None:
    """What one fighter, who is `there`, means for a place."""
    (is_chooser, is_own), out = roles, singles(address)
    distance, is_seen = board.distance(there, here), 1.0 * board.in_sight(there, here)
    nearness = (distance < FAR) / (1 + distance)
    if is_chooser:
        out[_NEAR_CHOOSER], out[_IN_SIGHT] = nearness, is_seen
    elif is_own:
        out[_NEAR_OWN] = max(out[_NEAR_OWN], nearness)
    if not is_own:
        out[_NEAR_ENEMY] = max(out[_NEAR_ENEMY], nearness)
        out[_SEEN_BY] += is_seen
