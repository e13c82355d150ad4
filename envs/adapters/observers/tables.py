"""The tables of an entity observation, in columns that follow from the ruleset alone.

Numbers are as the players know them, and are not scaled, since any scale would be one scenario's.
Most of them follow from the *view*: which side sees which encounter.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...engine.fights import State
from ...engine.game import Game
from ...engine.jit.memory import Ints
from ...engine.jit.views import View, is_words, layout
from ...engine.ruleset import Ruleset
from ...engine.scenario import Scenario
from ...engine.slots import Slot
from ...engine.state import Fighter
from ...scenarios.catalogue import find_ruleset
from ...settings import MOST_FIGHTERS, SIDES, Costs, SideStakes, Slips
from .flat import Flat, Masks
from .keys import as_numbers, switches_in
from .numbering import LIST_SIZES, MANOEUVRES, ROWS, padded_size, rows_by_viewer, rows_in
from .places import PlaceTable

LARGEST = 2.0**40  # of any field
_ROLES = ("own", "choosing", "acting", "targeted", "to_come")
_OWN, CHOOSING, ACTING, TARGETED, TO_COME, AT = range(len(_ROLES) + 1)
# The engine's own fields, which a scenario observes only if it has a use for them
_ENGINES = ("encounter", "round_while_some_are_to_come", "harm_of_heroes_who_left")
_SPARE_IN_A_FIGHT, _SPARE_IN_A_ROW = 32, 4
# How a field is shown: as it is, by a column for each word, as the row of the fighter whom it
# names, or as a mark in that row
NUMBER, ONE_HOT, FIGHTER, MARK = range(4)


class ShownField(View):
    slot: int
    column: int
    how: int
    is_secret: bool


class EntityTables:
    """All that never changes in a scenario, and the columns of what does."""

    def __init__(self, game: Game, whole: Ruleset) -> None:
        """`whole` is the game's ruleset, with all that was cut to fit its scenario."""
        scenario, rows = game.scenario, rows_by_viewer(game.scenario)
        places = PlaceTable(scenario) if scenario.places else None
        decisions = [f"decision={each.name}" for each in whole.decisions.values()]
        fight = [*(f"side={side}" for side in SIDES), *_ENGINES, *decisions]
        fighter = [*_ROLES, *(places.fighters_columns if places else ())]
        for name, kind, names_fighter in _declared(whole.fight, State):
            (fighter if names_fighter else fight).extend(_columns_of(name, kind, names_fighter))
        for name, kind, _ in _declared(whole.fighter, Fighter):
            fighter += _columns_of(name, kind, False)
        is_cut = bool(whole.fitted)
        self.fight_fields = _fields(game.fight_slots, fight, fighter, _SPARE_IN_A_FIGHT * is_cut)
        self.fighter_fields = _fields(game.fighter_slots, fighter, [], _SPARE_IN_A_ROW * is_cut)
        asked = game.ruleset.decisions.values()
        self.decisions = np.array([fight.index(f"decision={x.name}") for x in asked], np.int64)

        constants, tables = _constants(scenario), dict(_tables(scenario))
        numbers, traits = _sheets(scenario, whole)
        self.names = {"fight": (*fight, *constants), "fighters": (*fighter, *numbers[0])}
        of_sides = np.hstack([np.eye(2, len(fight), dtype=np.float32), _as_array([constants] * 2)])
        in_use = _by_row(rows, np.ones(len(numbers), np.int8))
        fighters = _by_row(rows, np.pad(_as_array(numbers), ((0, 0), (len(fighter), 0))))
        fighters[:, :, :MOST_FIGHTERS, _OWN] = in_use[:, :, :MOST_FIGHTERS]
        views = {"fight": of_sides[:, None], "fighters": fighters, "mask": in_use}
        if traits[0]:
            self.names["traits"] = tuple(traits[0])
            views["traits"] = _by_row(rows, _as_array(traits).astype(np.int8))
        if places:
            self.names["places"], views["places"] = places.columns, places.unchanging[None]
        self.names |= {name: tuple(table[0]) for name, table in tables.items()}
        if "manoeuvres" in tables:
            views["manoeuvres"] = _as_array(tables.pop("manoeuvres"))[None, None]
        views |= {f"holds_{x}": _by_row(rows, _holders(scenario, x)) for x in whole.lists}
        self.by_view = {name: _by_view(each, rows) for name, each in views.items()}
        self.rows = _by_view(rows, rows)  # by view and fighter, or -1 for none
        self.lists = {name: _as_array(table) for name, table in tables.items()}


def whole_of(ruleset: Ruleset) -> Ruleset:
    """With all that was cut to fit one scenario. It only gives names, and cannot be played."""
    if not ruleset.fitted:
        return ruleset
    return find_ruleset(ruleset.file, ruleset.text) if ruleset.file else find_ruleset(ruleset.name)


def _declared(view: Any, base: type[View]) -> Iterator[tuple[str, Any, bool]]:
    """Each field's name and type, and whether it names a fighter."""
    for name, field in layout(view).items():
        if name[0] != "_" and (name == "fate" or name not in layout(base)):
            yield name, field.kind, name in view._names


def _columns_of(name: str, kind: Any, is_mark: bool) -> list[str]:
    """A field of the fight that names a fighter is a mark in that fighter's row."""
    if is_words(kind):
        return [f"{name}={word}" for word in kind]
    return [f"is.{name}" if is_mark else name]


def _fields(slots: Sequence[Slot], columns: list[str], marks: list[str], spare: int) -> Ints:
    """A row for each `ShownField`. `marks` are the fighters' columns, for the fight's slots.

    Rules that are cut to fit may hold a passing value under a name that the whole rules lack. So
    `spare` columns are added for those.
    """
    fields, first_spare, others = [], len(columns), 0
    # The last of a name, since the rules may have a field that is called as one of ours is
    last = {name: column for column, name in enumerate(columns)}
    for number, slot in enumerate(slots):
        if not ((slot.is_state and slot.name[0] != "_") or slot.observed_as in _ENGINES):
            continue
        how = FIGHTER if slot.holds == "fighter" else ONE_HOT * is_words(slot.words)
        name = _columns_of(slot.observed_as or slot.name, slot.words, False)[0]
        if how == FIGHTER and f"is.{name}" in marks:
            fields.append((number, marks.index(f"is.{name}"), MARK, False))
        elif name in columns:
            column = columns.index(name) if slot.name[0] == "_" else last[name]
            fields.append((number, column, how, slot.is_secret))
        elif slot.low < slot.high:
            how = NUMBER if how == ONE_HOT else how
            fields.append((number, first_spare + others, how, slot.is_secret))
            others += 1
    columns += [f"other.{number}" for number in range(max(spare, others))]
    return np.array(fields, np.int64).reshape(-1, 4)


def _constants(scenario: Scenario) -> dict[str, float]:
    tables: dict[str, tuple[type, object]] = {
        **{f"stakes.{side}": (SideStakes, scenario.stakes.of(n)) for n, side in enumerate(SIDES)},
        "costs": (Costs, scenario.costs),
        "slips": (Slips, scenario.slips),
        "rules": (scenario.ruleset.rules, scenario.rules),
    }
    return {"encounters": len(scenario.encounters) or 1} | {
        f"{name}.{key}": number
        for name, table in tables.items()
        for key, number in as_numbers(*table, scenario.places).items()
    }


def _sheets(scenario: Scenario, whole: Ruleset) -> Iterator[list[dict[str, float]]]:
    """Each fighter's numbers, and then their words and switches, which need only a byte each."""
    sheets = [
        {"arrives": kind.arrives} | as_numbers(whole.sheet, kind.sheet, scenario.places)
        for kind in scenario.kinds
        for _ in kind.fighters
    ]
    traits = switches_in(whole.sheet) | {key for key in sheets[0] if "=" in key}
    for is_trait in (False, True):
        yield [{f"sheet.{k}": x[k] for k in x if (k in traits) == is_trait} for x in sheets]


def _tables(scenario: Scenario) -> Iterator[tuple[str, list[dict[str, float]]]]:
    """Those that never change in a scenario. Row n is the decision's nth added option."""

    def table(kind: type, rows: Sequence[object], size: int) -> list[dict[str, float]]:
        used = [{"in_use": 1.0} | as_numbers(kind, each) for each in rows]
        return used + [{"in_use": 0.0} | as_numbers(kind, None)] * (size - len(rows))

    if moves := getattr(scenario.rules, "moves", ()):
        yield "manoeuvres", table(type(moves[0]), moves[1:], max(MANOEUVRES, len(moves) - 1))
    for name, listed in scenario.ruleset.lists.items():
        rows = [figures for _, figures in rows_in(scenario, name)]
        yield f"list_{name}", table(listed.row, rows, padded_size(len(rows), LIST_SIZES))


def _holders(scenario: Scenario, list_name: str) -> Masks:
    """As (fighter, list's row): whether they have it."""
    listed = rows_in(scenario, list_name)
    found = np.zeros((len(scenario.sheets), padded_size(len(listed), LIST_SIZES)), np.int8)
    for kind in scenario.kinds:
        own = kind.rows_of(list_name)
        found[kind.fighters, : len(listed)] = [own.get(name) == each for name, each in listed]
    return found


def _by_row(rows: Ints, by_fighter: NDArray[Any]) -> NDArray[Any]:
    """As (side, encounter, row), with zeros in the rows that are not in use."""
    found = np.zeros((*rows.shape[:2], ROWS, *by_fighter.shape[1:]), by_fighter.dtype)
    sides, encounters, fighters = np.nonzero(rows >= 0)
    found[sides, encounters, rows[rows >= 0]] = by_fighter[fighters]
    return found


def _by_view(table: NDArray[Any], rows: Ints) -> NDArray[Any]:
    """From (side, encounter). A view's number is twice its encounter, plus its side."""
    whole = np.broadcast_to(table, rows.shape[:2] + table.shape[2:])
    return np.ascontiguousarray(np.concatenate(whole.swapaxes(0, 1)))


def _as_array(rows: Sequence[dict[str, float]]) -> Flat:
    return np.array([list(each.values()) for each in rows], np.float32).clip(-LARGEST, LARGEST)
