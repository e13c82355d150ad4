"""A row for each fighter. Each table starts as a copy of its view, and a kernel adds the rest."""

from typing import Any

import numpy as np
from gymnasium import spaces

from ...engine.fights import State
from ...engine.game import Game
from ...engine.jit.compiler import kernel
from ...engine.jit.memory import HALF, WORD, Ints, Reals, singles, words
from ...engine.jit.views import Parcel, View, layout
from ...engine.table import PASS
from ...settings import MOST_FIGHTERS
from .flat import Flat, Masks, Observations, Observer, rows_of
from .numbering import EntityActions, context_of
from .places import SCRATCH, show_places, show_standing
from .tables import (
    ACTING,
    AT,
    CHOOSING,
    FIGHTER,
    LARGEST,
    MARK,
    ONE_HOT,
    TARGETED,
    TO_COME,
    EntityTables,
    ShownField,
    whole_of,
)

_FIELD_BYTES = WORD * len(layout(ShownField))
_CHANGING = ("fight", "fighters", "places")


class _Sources(View):
    """Where each column comes from. All but the counts are addresses."""

    fight_fields: int  # each is a `ShownField`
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
    room: int  # to work the places out in


class EntityObserver(Observer):
    is_flat = False

    def __init__(self, game: Game, side: int | None = None) -> None:
        super().__init__(game, side)
        scenario, whole = game.scenario, whole_of(game.ruleset)
        self._actions, tables = EntityActions(game, whole), EntityTables(game, whole)
        self.action_names, self.feature_names = self._actions.names, tables.names
        views = tables.by_view
        self._shapes = {name: views[name].shape[1:] for name in _CHANGING if name in views}
        self._shared = dict(tables.lists)  # too large to copy for each fight of a batch
        if side is not None and not scenario.encounters:
            self._shared |= {x: views[x][side] for x in views if x.startswith(("traits", "holds_"))}
        self._fixed = {x: views[x] for x in views if x not in (*_CHANGING, *self._shared)}
        self._sources = Parcel(
            _Sources,
            fight_fields=tables.fight_fields,
            fight_count=len(tables.fight_fields),
            fighter_fields=tables.fighter_fields,
            fighter_count=len(tables.fighter_fields),
            rows=tables.rows,
            decisions=tables.decisions,
            of_allies=self._actions.of_allies,
            shown_actions=self._actions.shown,
            engine_actions=self._actions.engines,
            actions=len(self.action_names),
            fights=views["fight"],
            fighters=views["fighters"],
            places=views.get("places", 0),
            place_count=len(scenario.places),
            room=np.empty((SCRATCH, len(scenario.places)), np.int32),
        )
        # These kernels run no rules, and `Machine.run` would take as long as they do.
        self._root, self._address = self._machine.root, self._sources.address
        self._alone = _, _, *changing = self._blanks(1)
        own = {name: each[0] for name, each in zip(self._shapes, changing, strict=False)}
        self._each_view = [
            tuple((rows_of(views, n) | tables.lists | own).items()) for n in range(len(tables.rows))
        ]

    def observation_space(self) -> spaces.Space[Any]:
        return spaces.Dict(
            {
                name: spaces.Box(0, 1, each.shape, np.int8)
                if each.dtype == np.int8
                else spaces.Box(-LARGEST, LARGEST, each.shape, np.float32)
                for name, each in self._each_view[0]
            }
        )

    def show(self, fights: Ints, flat: Flat, masks: Masks) -> tuple[Observations, Masks]:
        views, masks, *changing = blanks = self._blanks(len(fights))
        _show(self._root, self._address, fights, flat, *blanks)
        seen = dict(zip(self._shapes, changing, strict=False))
        seen |= {name: each.take(views, 0) for name, each in self._fixed.items()}
        for name, table in self._shared.items():
            seen[name] = np.broadcast_to(table.copy(), (len(fights), *table.shape))
        return seen, masks

    def show_one(self, fights: Ints, flat: Flat, masks: Masks) -> tuple[Observations, Masks]:
        """Written out, since Python's own work is most of its time."""
        (views, masks, whole, fighters, places), seen = self._alone, {}
        _show(self._root, self._address, fights, flat, views, masks, whole, fighters, places)
        for name, table in self._each_view[views.item()]:
            seen[name] = table.copy()
        return seen, masks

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
        _translate(self._root, self._address, fights, actions)
        return actions

    def engine_action(self, fights: Ints, action: int) -> int:
        return _translate_one(self._root, self._address, fights, action)

    def engine_chances(self, fights: Ints, chances: Reals) -> Reals:
        shown = self._actions.shown[self._contexts(fights)]
        return np.where(shown < 0, 0.0, np.take_along_axis(chances, shown, 1))

    def shown_values(self, fights: Ints, values: Reals) -> Reals:
        engines = self._actions.engines[self._contexts(fights)]
        return np.where(engines < 0, np.nan, np.take_along_axis(values, engines, 1))

    def _contexts(self, fights: Ints) -> Ints:
        found = np.empty(len(fights), np.int64)
        _find_contexts(self._root, self._address, fights, found)
        return found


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
        if sources.place_count:
            _copy(sources.places, view, places[each])
            show_places(fight, rows, sources.place_count, sources.room, places[each])
        for number in range(fight.fighters):
            row = words(rows)[number]
            if row >= 0:
                _show_fighter(fight, number, rows, sources, fighters[each, row])
            if row >= 0 and fight.place_of(number):
                show_standing(fight, number, rows, places[each], fighters[each, row, AT:])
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
        field = ShownField(sources.fight_fields + _FIELD_BYTES * number, 0)
        value = words(fight.address)[field.slot]
        if field.how != MARK:
            _show_field(field, value, rows, out)
        elif value and words(rows)[value - 1] >= 0:
            fighters[words(rows)[value - 1], field.column] = 1


def _show_fighter(fight: State, number: int, rows: int, sources: _Sources, out: Flat) -> None:
    out[CHOOSING], out[ACTING] = fight.chooser == number, fight.actor == number
    out[TARGETED], out[TO_COME] = fight.target == number, fight.waiting >> number & 1
    values = words(fight.fields_of(number))
    is_veiled = fight.is_secret and words(rows)[number] >= MOST_FIGHTERS
    for each in range(sources.fighter_count):
        field = ShownField(sources.fighter_fields + _FIELD_BYTES * each, 0)
        if not (is_veiled and field.is_secret):
            _show_field(field, values[field.slot], rows, out)


def _show_field(field: ShownField, value: int, rows: int, out: Flat) -> None:
    if field.how == ONE_HOT:
        singles(out.ctypes.data)[field.column + value] = 1.0
    elif field.how == FIGHTER and value:
        singles(out.ctypes.data)[field.column] = words(rows)[value - 1] + 1.0
    else:
        singles(out.ctypes.data)[field.column] = 1.0 * value


def _context(fight: State, sources: _Sources) -> int:
    return context_of(fight, words(sources.of_allies)[fight.step_number])


def _meant(fight: State, sources: _Sources, shown: int) -> int:
    action = words(sources.engine_actions)[_context(fight, sources) * sources.actions + shown]
    # Passing is illegal wherever anything else is legal.
    return action if action >= 0 else PASS + (fight.chooser < 0)


@kernel
def _translate(root: int, address: int, fights: Ints, actions: Ints) -> None:
    for each in range(len(fights)):
        fight = State(fights.ctypes.data + WORD * each * fights.shape[1], root)
        actions[each] = _meant(fight, _Sources(address, root), actions[each])


@kernel
def _translate_one(root: int, address: int, fight: Ints, action: int) -> int:
    return _meant(State(fight.ctypes.data, root), _Sources(address, root), action)


@kernel
def _find_contexts(root: int, address: int, fights: Ints, contexts: Ints) -> None:
    for each in range(len(fights)):
        fight = State(fights.ctypes.data + WORD * each * fights.shape[1], root)
        contexts[each] = _context(fight, _Sources(address, root))
