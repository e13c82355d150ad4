"""A row for each fighter, in columns that follow from the ruleset and not from the scenario.

Numbers are as the players know them, and are not scaled, since any scale would be one scenario's.
Most of an observation follows from who sees which encounter. It starts as a copy of that *view*.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from ...engine.fights import State
from ...engine.game import Game
from ...engine.jit.compiler import kernel
from ...engine.jit.memory import HALF, WORD, Ints, Reals, singles, words
from ...engine.jit.views import Parcel, View, is_words, layout
from ...engine.ruleset import Ruleset
from ...engine.scenario import Scenario
from ...engine.slots import Slot
from ...engine.state import Fighter
from ...engine.table import PASS
from ...scenarios.catalogue import find_ruleset
from ...settings import MOST_FIGHTERS, SIDES, Costs, SideStakes, Slips
from .flat import Flat, Masks, Observations, Observer, rows_of
from .keys import as_numbers
from .numbering import (
    LIST_SIZES,
    MANOEUVRES,
    ROWS,
    EntityActions,
    context_of,
    padded_size,
    rows_by_viewer,
    rows_in,
)
from .places import PlaceTable, show_places

_LARGEST = 2.0**40  # of any field
_ROLES = ("own", "choosing", "acting", "targeted", "to_come")
_OWN, _CHOOSING, _ACTING, _TARGETED, _TO_COME = range(len(_ROLES))
# The engine's own fields, which a scenario observes only if it has a use for them
_ENGINES = ("encounter", "round_while_some_are_to_come", "harm_of_heroes_who_left")
_SPARE_IN_A_FIGHT, _SPARE_IN_A_ROW = 32, 4
# How a field is shown: as it is, by a column for each word, as the row of the fighter whom it
# names, or as a mark in that row
_NUMBER, _WORD, _FIGHTER, _MARK = range(4)

_Arrays = dict[str, NDArray[Any]]


class _Sources(View):
    """Where each column comes from. All but the counts are addresses."""

    fight_fields: int  # each is a `_Field`
    fight_count: int
    fighter_fields: int
    fighter_count: int
    rows: int  # by view and fighter: their row, or -1 for none
    decisions: int  # the column of each
    of_allies: int  # by step
    shown_actions: int  # by context and the engine's action
    engine_actions: int  # by context and the action shown
    actions: int  # how many are shown
    fights: int  # by view, as are the next two
    fighters: int
    places: int
    place_count: int


class _Field(View):
    slot: int
    column: int
    how: int
    is_secret: bool


_FIELD_BYTES = WORD * len(layout(_Field))
_CHANGING = ("fight", "fighters", "places")


class EntityObserver(Observer):
    is_flat = False

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        scenario, whole = game.scenario, _whole_of(game.ruleset)
        self._actions = actions = EntityActions(game, whole)
        self.action_names = actions.names
        self._places = PlaceTable(scenario) if scenario.places else None

        decisions = [f"decision={each.name}" for each in whole.decisions.values()]
        fight = [*(f"side={side}" for side in SIDES), *_ENGINES, *decisions]
        fighter = [*_ROLES, *(self._places.fighters_columns if self._places else ())]
        for name, kind, names_fighter in _declared(whole.fight, State):
            (fighter if names_fighter else fight).extend(_columns_of(name, kind, names_fighter))
        for name, kind, _ in _declared(whole.fighter, Fighter):
            fighter += _columns_of(name, kind, False)
        constants = _constants(scenario)
        sheets = [
            {"arrives": kind.arrives} | as_numbers(whole.sheet, kind.sheet, scenario.places)
            for kind in scenario.kinds
            for _ in kind.fighters
        ]
        rows = rows_by_viewer(scenario)
        of_fight = _fields(game.fight_slots, fight, fighter, _SPARE_IN_A_FIGHT * bool(whole.fitted))
        of_fighter = _fields(game.fighter_slots, fighter, [], _SPARE_IN_A_ROW * bool(whole.fitted))
        numbers, chosen = (
            [{f"sheet.{k}": x for k, x in each.items() if ("=" in k) == is_word} for each in sheets]
            for is_word in (False, True)
        )
        tables = dict(_tables(scenario))
        self.feature_names = {
            "fight": (*fight, *constants),
            "fighters": (*fighter, *numbers[0]),
            **({"words": tuple(chosen[0])} if chosen[0] else {}),
            **({"places": self._places.columns} if self._places else {}),
            **{name: tuple(table[0]) for name, table in tables.items()},
        }

        in_use = _by_row(rows, np.ones(len(sheets), np.int8))
        fighters = _by_row(rows, _as_array([dict.fromkeys(fighter, 0.0) | x for x in numbers]))
        fighters[:, :, :MOST_FIGHTERS, _OWN] = in_use[:, :, :MOST_FIGHTERS]
        of_sides = _as_array([dict.fromkeys(fight, 0.0) | {x: 1.0} | constants for x in fight[:2]])
        views: _Arrays = {"fight": of_sides[:, None], "fighters": fighters, "mask": in_use}
        if chosen[0]:
            views["words"] = _by_row(rows, _as_array(chosen).astype(np.int8))
        views |= {f"holds_{x}": _by_row(rows, _holders(scenario, x)) for x in whole.lists}
        if self._places:
            views["places"] = self._places.unchanging[None]
        if "manoeuvres" in tables:
            views["manoeuvres"] = _as_array(tables.pop("manoeuvres"))[None, None]
        self._lists = {name: _as_array(table) for name, table in tables.items()}
        views = {name: _by_view(each, rows) for name, each in views.items()}
        self._shapes = {name: views[name].shape[1:] for name in _CHANGING if name in views}
        self._fixed = {name: each for name, each in views.items() if name not in _CHANGING}
        self._sources = Parcel(
            _Sources,
            fight_fields=of_fight,
            fight_count=len(of_fight),
            fighter_fields=of_fighter,
            fighter_count=len(of_fighter),
            rows=_by_view(rows, rows),
            decisions=np.array(
                [fight.index(f"decision={x.name}") for x in game.ruleset.decisions.values()],
                np.int64,
            ),
            of_allies=actions.of_allies,
            shown_actions=actions.shown,
            engine_actions=actions.engines,
            actions=len(actions.names),
            fights=views["fight"],
            fighters=views["fighters"],
            places=views.get("places", 0),
            place_count=len(scenario.places),
        )
        # These kernels run no rules, and `Machine.run` would take as long as they do.
        self._given = self._machine.root, self._sources.address
        self._alone = _, _, *changing = self._blanks(1)
        own = {name: each[0] for name, each in zip(self._shapes, changing, strict=False)}
        self._each_view = [
            tuple((rows_of(views, n) | self._lists | own).items())
            for n in range(len(views["mask"]))
        ]

    def observation_space(self) -> spaces.Space[Any]:
        return spaces.Dict(
            {
                name: spaces.Box(0, 1, each.shape, np.int8)
                if each.dtype == np.int8
                else spaces.Box(-_LARGEST, _LARGEST, each.shape, np.float32)
                for name, each in self._each_view[0]
            }
        )

    def show(self, fights: Ints, flat: Flat, masks: Masks) -> tuple[Observations, Masks]:
        views, masks, *changing = blanks = self._blanks(len(fights))
        _show(*self._given, fights, flat, *blanks)
        seen = dict(zip(self._shapes, changing, strict=False))
        seen |= {name: each.take(views, 0) for name, each in self._fixed.items()}
        for name, table in self._lists.items():  # too large to copy for each fight
            seen[name] = np.broadcast_to(table.copy(), (len(fights), *table.shape))
        return seen, masks

    def show_one(self, fights: Ints, flat: Flat, masks: Masks) -> tuple[Observations, Masks]:
        _show(*self._given, fights, flat, *self._alone)
        view = self._each_view[self._alone[0].item()]
        return {name: each.copy() for name, each in view}, self._alone[1]

    def _blanks(self, count: int) -> tuple[Any, ...]:
        """For `_show` to fill in."""
        shapes = (self._shapes.get(name, (0, 0)) for name in _CHANGING)
        tables = (np.empty((count, *shape), np.float32) for shape in shapes)
        return (
            np.empty(count, np.int64),
            np.empty((count, len(self.action_names)), np.int8),
            *tables,
        )

    def engine_actions(self, fights: Ints, actions: Ints) -> Ints:
        _translate(*self._given, fights, actions)
        return actions

    def engine_chances(self, fights: Ints, chances: Reals) -> Reals:
        shown = self._actions.shown[self._contexts(fights)]
        return np.where(shown < 0, 0.0, np.take_along_axis(chances, shown, 1))

    def shown_values(self, fights: Ints, values: Reals) -> Reals:
        engines = self._actions.engines[self._contexts(fights)]
        return np.where(engines < 0, np.nan, np.take_along_axis(values, engines, 1))

    def _contexts(self, fights: Ints) -> Ints:
        found = np.empty(len(fights), np.int64)
        _find_contexts(*self._given, fights, found)
        return found


def _whole_of(ruleset: Ruleset) -> Ruleset:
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
    """`marks` are the fighters' columns, where the slots are the fight's.

    Rules that are cut to fit may hold a passing value under a name that the whole rules lack. So
    `spare` columns are added for those.
    """
    fields, first_spare, others = [], len(columns), 0
    for number, slot in enumerate(slots):
        if not ((slot.is_state and slot.name[0] != "_") or slot.observed_as in _ENGINES):
            continue
        how = _FIGHTER if slot.holds == "fighter" else _WORD * is_words(slot.words)
        name = _columns_of(slot.observed_as or slot.name, slot.words, False)[0]
        if how == _FIGHTER and f"is.{name}" in marks:
            fields.append((number, marks.index(f"is.{name}"), _MARK, False))
        elif name in columns:
            fields.append((number, columns.index(name), how, slot.is_secret))
        elif slot.low < slot.high:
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
    return np.array([list(each.values()) for each in rows], np.float32).clip(-_LARGEST, _LARGEST)


@kernel
def _show(
    root: int,
    address: int,
    fights: Ints,
    flat: Flat,
    views: Ints,
    masks: Masks,
    whole: Flat,
    fighters: Flat,
    places: Flat,
) -> None:
    sources = _Sources(address, root)
    for each in range(len(fights)):
        fight = State(fights.ctypes.data + WORD * each * fights.shape[1], root)
        views[each] = view = 2 * fight.encounter + int(flat[each, 1])
        rows = sources.rows + WORD * view * fight.fighters
        _copy(sources.fights, view, whole[each])
        _copy(sources.fighters, view, fighters[each])
        _show_fight(fight, rows, sources, whole[each], fighters[each])
        for number in range(fight.fighters):
            if words(rows)[number] >= 0:
                _show_fighter(fight, number, rows, sources, fighters[each, words(rows)[number]])
        if sources.place_count:
            _copy(sources.places, view, places[each])
            show_places(fight, rows, sources.place_count, len(_ROLES), places[each], fighters[each])
        shown = words(sources.shown_actions + WORD * _context(fight, sources) * fight.actions)
        for action in range(masks.shape[1]):
            masks[each, action] = 0
        masks[each, PASS] = fight.chooser < 0
        for pick in range(fight.legal_count):
            masks[each, shown[fight.legal_pick(pick)]] = 1


def _copy(views: int, view: int, table: Flat) -> None:
    before, after = singles(views + HALF * view * table.size), singles(table.ctypes.data)
    for cell in range(table.size):
        after[cell] = before[cell]


def _show_fight(fight: State, rows: int, sources: _Sources, out: Flat, fighters: Flat) -> None:
    if fight.chooser >= 0:
        out[words(sources.decisions)[fight.decision]] = 1
    for number in range(sources.fight_count):
        field = _Field(sources.fight_fields + _FIELD_BYTES * number, 0)
        value = words(fight.address)[field.slot]
        if field.how != _MARK:
            _show_field(field, value, rows, out)
        elif value and words(rows)[value - 1] >= 0:
            fighters[words(rows)[value - 1], field.column] = 1


def _show_fighter(fight: State, number: int, rows: int, sources: _Sources, out: Flat) -> None:
    out[_CHOOSING], out[_ACTING] = fight.chooser == number, fight.actor == number
    out[_TARGETED], out[_TO_COME] = fight.target == number, fight.waiting >> number & 1
    values = words(fight.fields_of(number))
    is_veiled = fight.is_secret and words(rows)[number] >= MOST_FIGHTERS
    for each in range(sources.fighter_count):
        field = _Field(sources.fighter_fields + _FIELD_BYTES * each, 0)
        if not (is_veiled and field.is_secret):
            _show_field(field, values[field.slot], rows, out)


def _show_field(field: _Field, value: int, rows: int, out: Flat) -> None:
    if field.how == _WORD:
        singles(out.ctypes.data)[field.column + value] = 1.0
    elif field.how == _FIGHTER and value:
        singles(out.ctypes.data)[field.column] = words(rows)[value - 1] + 1.0
    else:
        singles(out.ctypes.data)[field.column] = 1.0 * value


def _context(fight: State, sources: _Sources) -> int:
    return context_of(fight, words(sources.of_allies)[fight.step_number])


@kernel
def _translate(root: int, address: int, fights: Ints, actions: Ints) -> None:
    sources = _Sources(address, root)
    for each in range(len(fights)):
        fight = State(fights.ctypes.data + WORD * each * fights.shape[1], root)
        action = words(sources.engine_actions)[
            _context(fight, sources) * sources.actions + actions[each]
        ]
        # Passing is illegal wherever anything else is legal.
        actions[each] = action if action >= 0 else PASS + (fight.chooser < 0)


@kernel
def _find_contexts(root: int, address: int, fights: Ints, contexts: Ints) -> None:
    for each in range(len(fights)):
        fight = State(fights.ctypes.data + WORD * each * fights.shape[1], root)
        contexts[each] = _context(fight, _Sources(address, root))
