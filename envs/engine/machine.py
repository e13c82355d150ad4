"""The memory that one user of a game runs it in, and the errors that come out of it."""

import copy
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple, TypeVar, TypeVarTuple
from weakref import WeakKeyDictionary

import numpy as np

from ..errors import InputError, RulesError
from .agent import Agent
from .dispatch import RecordingTable, dispatcher, recorder
from .encounters import meet, perform_in_a_day
from .game import Game
from .jit.compiler import jit_is_off, pointer_to
from .jit.memory import Callback, Ints, Routine, call, words
from .jit.views import Block, Parcel, layout
from .maps import Map, tables_of
from .picks import RESTRICTION_WORDS, restricted
from .rolling.ordering import ORDER_ROLL_WORDS
from .ruleset import MachineCode
from .state import Fate, Fighter, Header, Step
from .table import FIRST, MAX_ROUNDS, MOST_ROLLS, Table

_Arguments = TypeVarTuple("_Arguments")
_Result = TypeVar("_Result")

_TRIAL_SEEDS = range(4)
_NO_MAP = Map((), (), (), ())


@cache
def _factors(slots: int) -> Ints:
    return np.random.default_rng(0).integers(-(2**63), 2**63, slots) | 1


class _Constants(NamedTuple):
    """A block that is yet to be sealed, and where things lie in it."""

    block: Block
    of_table: dict[str, int]
    rules: int
    sheets: list[tuple[int, int]]  # with their figures
    code: MachineCode | None


_laid_out: WeakKeyDictionary[Game, _Constants] = WeakKeyDictionary()


def _constants_of(game: Game) -> _Constants:
    """Once for each game, since it takes most of the time of making a machine."""
    if game not in _laid_out:
        scenario, ruleset = game.scenario, game.ruleset
        block, fields = Block(RecordingTable), layout(Table)
        names = "steps", "seats", "encounters", "costs", "slips", "observation"
        constants = {name: getattr(game, name) for name in names}
        constants["carried"] = tuple(slot.name in game.carried for slot in game.fighter_slots)
        offsets = {name: block.add(constants[name], fields[name].kind) for name in constants}
        rules = block.add(scenario.rules, ruleset.rules)
        figures = layout(ruleset.fighter)["figures"].kind
        sheets = [
            (block.add(sheet, ruleset.sheet), block.add(worked_out, figures))
            for sheet, worked_out in zip(scenario.sheets, scenario.figures, strict=True)
        ]
        code = ruleset.code_for(game) if ruleset.code_for else None
        _laid_out[game] = _Constants(block, offsets, rules, sheets, code)
    return _laid_out[game]


class Machine:
    """Not for sharing between threads: the table holds the state of the dice."""

    def __init__(self, game: Game, *, interpret: bool = False) -> None:
        """With `interpret`, steps that are written in Python run as such."""
        self.game = game
        self._callbacks: dict[Routine, Callback] = {}
        self._seated: dict[int, Parcel] = {}
        self._error: BaseException | None = None
        self._lows = np.array([slot.low for slot in game.slots], dtype=np.int64)
        self._highs = np.array([slot.high for slot in game.slots], dtype=np.int64)
        self._factors = _factors(len(game.slots))
        self._odometer = np.zeros((2, MOST_ROLLS), dtype=np.int64)
        self._mix = np.zeros(len(game.action_names))

        scenario, ruleset = game.scenario, game.ruleset
        block, offsets, rules, sheets, self._code = _constants_of(game)
        self._block, fields = copy.copy(block), layout(Table)
        try:
            self.root = self._block.seal()
        except OverflowError:  # a plug-in's key that has no limits
            raise InputError(
                f"{scenario.name}: has a number of over 18 digits. Lower it."
            ) from None
        for name, offset in offsets.items():
            words(self.root)[fields[name].slot] = offset

        self.table = table = RecordingTable(self.root, self.root)
        table.actions, table.first_target = len(game.action_names), game.first_target
        table.interlude, table.max_rounds = game.interlude, MAX_ROUNDS
        table.has_exits, table.has_slips = bool(scenario.exits_with_stakes), any(game.slips)
        table.heroes, table.headcount = 2 ** scenario.headcounts[0] - 1, len(sheets)
        table.first_fighter, table.fighter_width = len(game.fight_slots), len(game.fighter_slots)
        table.width = len(game.slots)
        self._place_extra_words()
        self._lay_boards()
        table.restricted = self._pointer(restricted)
        table.lows, table.highs = self._lows.ctypes.data, self._highs.ctypes.data
        table.factors = self._factors.ctypes.data
        self._order_rolls = np.zeros((table.headcount + 1, ORDER_ROLL_WORDS), dtype=np.int64)
        table.order_rolls = self._order_rolls.ctypes.data
        table.digits, table.sizes = (row.ctypes.data for row in self._odometer)
        table.mix, table.last_step = self._mix.ctypes.data, 1
        self.before = np.zeros(table.width, np.int64)
        table.before = self.before.ctypes.data
        table.keeps_calls = bool(ruleset.debugger) and not ruleset.is_rules_file
        table.rules = self._address = self._rules(interpret or jit_is_off())
        if scenario.needs_setting_up:
            table.own_rules, table.rules = table.rules, self._pointer(perform_in_a_day)
        self.blank = self._blank_fight(rules, sheets)
        self._saved = np.zeros(table.width, np.int64)
        self._set_up = np.array(
            [self._is_set_up(slot) for slot in range(table.fighter_width)], np.int64
        )
        table.saved, table.set_up = self._saved.ctypes.data, self._set_up.ctypes.data

    def header(self, row: Ints) -> Header:
        return Header(row.ctypes.data, self.root)

    def seat(self, agent: Agent, side: int) -> None:
        routine, data = agent.routine()
        self._seated[side] = data
        pointer = self._pointer(routine) if agent.is_compiled else self.callback(routine)
        self.table.planners = self.table.planners & ~(1 << side) | agent.plans_secrets << side
        if side == 0:
            self.table.heroes_agent, self.table.heroes_data = pointer, data.address
        else:
            self.table.foes_agent, self.table.foes_data = pointer, data.address

    def _place_extra_words(self) -> None:
        game, table = self.game, self.table
        slots = {slot.name: number for number, slot in enumerate(game.fighter_slots)}
        table.offer_words, table.action_bits = game.offer_words, game.action_bits
        table.more_offered = len(game.fight_slots) - game.offer_words
        table.place_slot, table.events_slot = slots.get("_place", 0), slots.get("_events", 0)
        table.fields_end = 1 + max(n for n, slot in enumerate(game.fighter_slots) if slot.is_state)
        table.restriction_size = game.restriction_size
        table.restrictions = layout(Fighter)["_banned"].slot
        table.more_restrictions = table.fighter_width - RESTRICTION_WORDS * game.restriction_size

    def _lay_boards(self) -> None:
        scenario, size = self.game.scenario, len(self.game.scenario.places) + 1
        maps = scenario.maps or [_NO_MAP] * len(self.game.encounters)
        scratch = np.zeros((2, size), np.int64)
        self._tables: list[tuple[Any, ...]] = [
            (*tables_of(x, scenario.places, scenario.ruleset.tags), *scratch) for x in maps
        ]
        self._boards = np.array([[size, *(x.ctypes.data for x in each)] for each in self._tables])
        self.table.boards = self._boards.ctypes.data

    def _rules(self, interpret: bool) -> int:
        ruleset = self.game.ruleset
        if self._code:
            return self._code.address
        if interpret:
            return self.callback(dispatcher(ruleset))
        if not ruleset.debugger:
            return pointer_to(dispatcher(ruleset))
        try:
            return pointer_to(recorder(ruleset))
        except Exception as error:  # numba raises many kinds
            raise ruleset.debugger.explain_compiling(ruleset, error) from None

    def _pointer(self, routine: Routine) -> int:
        return self.callback(routine) if jit_is_off() else pointer_to(routine)

    def callback(self, function: Routine) -> int:
        """A pointer to a Python function. `run` raises whatever that function raised."""
        if function not in self._callbacks:
            self._callbacks[function] = Callback(function, self._stop)
        return self._callbacks[function].pointer

    def run(self, kernel: Callable[[int, *_Arguments], _Result], *args: *_Arguments) -> _Result:
        """Call a kernel whose first argument is the root."""
        began = time.perf_counter()
        try:
            result = kernel(self.root, *args)
        except RulesError as error:
            raise self._explain(error) from None
        if self._error is not None:
            raise self._explain(RulesError())
        if self._code:
            self._keep_up_with(self._code, time.perf_counter() - began)
        return result

    def _keep_up_with(self, code: MachineCode, seconds: float) -> None:
        code.ran_for(seconds)
        if self._address != code.address:
            self._address = code.address
            setattr(self.table, "own_rules" if self.table.own_rules else "rules", code.address)

    def hurry(self, work: Callable[[], _Result]) -> _Result:
        """For work that can be done twice: a plug-in's calls are kept only after it has failed."""
        if self.table.keeps_calls:
            self.table.keeps_calls = False
            try:
                with suppress(RulesError):
                    return work()
            finally:
                self.table.keeps_calls = True
        return work()

    def _stop(self, error: BaseException) -> None:
        self._error = self._error or error
        self.table.calls_open += 1  # so that the step around the callback counts as failed

    def _explain(self, error: RulesError) -> BaseException:
        original, self._error, self.table.plays_on = self._error, None, False
        if original is not None and not isinstance(original, RulesError):
            return original
        table, problem = self.table, str(original or error)
        if table.unpriced:
            return self._missing_stake()
        if table.bad_slot:
            slot = self.game.slots[table.bad_slot]
            problem = f"{slot.name} is {table.bad_value}, outside {slot.low} to {slot.high}"
        ruleset = self.game.ruleset
        step = ruleset.steps[Step(table.last_step)].function.__name__
        explained = RulesError(f"The {ruleset.name} rules failed by step '{step}': {problem}.")
        if (table.code or self._code) and ruleset.debugger:  # only a plug-in's calls are kept
            explained = ruleset.debugger.explain_running(self.game, table, problem)
        table.bad_slot = 0
        return explained

    def _missing_stake(self) -> InputError:
        scenario, table = self.game.scenario, self.table
        name, table.unpriced = scenario.fighter_names[table.unpriced - 1], 0
        key = "retreat" if table.bad_value == Fate.RETREATED else "surrender"
        return InputError(
            f"{scenario.name}: stakes.{key}: is missing, and the {scenario.ruleset.name} rules can "
            f"make {name} {key}. Say what that costs, where being put out costs 1: write "
            f"{key} = 0.5 under [stakes], or add --set stakes.{key}=0.5."
        )

    def _is_set_up(self, slot: int) -> bool:
        """Whether the first step gives this field of a fighter its value.

        A first step that rolls, or opens a round, may play on from the field as it finds it. So it
        is tried: it sets the field if what the field held makes no difference.
        """
        game, table = self.game, self.table
        kept = (each - table.first_fighter for plan in game.encounters for each in plan.kept)
        if not game.steps[FIRST].stops or slot not in {each % table.fighter_width for each in kept}:
            return True
        low, high = game.fighter_slots[slot].low, game.fighter_slots[slot].high
        return all(
            np.array_equal(self._first_step(slot, low, seed), self._first_step(slot, high, seed))
            for seed in _TRIAL_SEEDS
        )

    def _first_step(self, slot: int, value: int, seed: int) -> Ints:
        row, table = self.blank.copy(), self.table
        fight = self.header(row)
        for number in range(table.headcount):
            if fight._standing >> number & 1:
                words(fight._fighter(number)._address)[slot] = value
        fight._dice = seed
        call(self._address, self.root, row.ctypes.data, FIRST, 0)
        # A mistake is placed when the fight is really played.
        table.calls_open, table.fault, table.code, self._error = 0, 0, 0, None
        return row

    def _blank_fight(self, rules: int, sheets: list[tuple[int, int]]) -> Ints:
        """A fight waiting at its first step. It holds no addresses, so it can be pickled."""
        row = np.zeros(len(self.game.slots), dtype=np.int64)
        fight = self.header(row)
        row[0] = rules
        fight._standing = self.table.heroes
        heroes = self.game.scenario.headcounts[0]
        for number, sheet in enumerate(sheets):
            fighter = fight._fighter(number)
            words(fighter._address)[0], words(fighter._address)[1] = sheet
            fighter.number, fighter.side = number, number >= heroes
            fighter.index = number - heroes * fighter.side
        meet(fight, 0)
        return row
