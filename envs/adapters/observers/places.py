"""A map in an entity observation: a row for each place, and where each fighter stands."""

import numpy as np

from ...engine.fights import State
from ...engine.jit.memory import HALF, halves, words
from ...engine.maps import FAR
from ...engine.scenario import Scenario
from ...settings import MOST_FIGHTERS
from .flat import Flat
from .keys import places_named
from .numbering import MAP_SIZES, padded_size

# Nearness is 1 / (1 + distance), and 0 where there is no way or nobody.
_CHANGING = ("nearness.chooser", "in_sight_of.chooser", "nearness.own", "nearness.enemy", "seen_by")
_NEAR_CHOOSER, _IN_SIGHT, _NEAR_OWN, _NEAR_ENEMY, _SEEN_BY = range(len(_CHANGING))
SCRATCH = 3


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


def show_places(fight: State, rows: int, count: int, room: int, places: Flat) -> None:
    """Fills in what changes in `count` places.

    `rows` is the address of each fighter's row, and `room` that of `SCRATCH` halves for each place.
    """
    board, own, enemy = fight.board, halves(room), halves(room + HALF * count)
    seen_by = halves(room + 2 * HALF * count)
    for place in range(count):
        own[place], enemy[place], seen_by[place] = FAR, FAR, 0
    for number in range(fight.fighters):
        there, row = fight.place_of(number), words(rows)[number]
        if row < 0 or not there:
            continue
        # A fighter at a time, over plain rows of numbers, so that these loops are vectorised.
        start = HALF * (there * board.size + 1)
        distances, sight = halves(board.distances + start), halves(board.sight + start)
        if number == fight.chooser:
            for place in range(count):
                places[place, _NEAR_CHOOSER] = _nearness(distances[place])
                places[place, _IN_SIGHT] = sight[place] != 0
        elif row < MOST_FIGHTERS:
            for place in range(count):
                own[place] = min(own[place], distances[place])
        if row >= MOST_FIGHTERS:
            for place in range(count):
                enemy[place] = min(enemy[place], distances[place])
                seen_by[place] += sight[place] != 0
    for place in range(count):
        places[place, _NEAR_OWN], places[place, _SEEN_BY] = _nearness(own[place]), seen_by[place]
        places[place, _NEAR_ENEMY] = _nearness(enemy[place])


def show_standing(fight: State, number: int, rows: int, places: Flat, out: Flat) -> None:
    """The columns of the fighter's place, with themselves left out."""
    board, here = fight.board, fight.place_of(number)
    own, enemy, seen_by = FAR, FAR, 0
    for other in range(fight.fighters):
        there, row = fight.place_of(other), words(rows)[other]
        if other == number or row < 0 or not there:
            continue
        distance, is_seen = board.distance(there, here), board.in_sight(there, here)
        if other == fight.chooser:
            out[_NEAR_CHOOSER], out[_IN_SIGHT] = _nearness(distance), is_seen
        elif row < MOST_FIGHTERS:
            own = min(own, distance)
        if row >= MOST_FIGHTERS:
            enemy, seen_by = min(enemy, distance), seen_by + is_seen
    out[_NEAR_OWN], out[_NEAR_ENEMY], out[_SEEN_BY] = _nearness(own), _nearness(enemy), seen_by
    for column in range(len(_CHANGING), places.shape[1]):
        out[column] = places[here - 1, column]


def _nearness(distance: int) -> float:
    return 1 / (1.0 + distance) if distance < FAR else 0.0
