"""Places a mistake that shows only in play, and finds a short fight that leads to it."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ..engine.fights import State
from ..engine.game import Game
from ..engine.jit.compiler import kernel
from ..engine.jit.memory import Ints
from ..engine.machine import Machine
from ..engine.ruleset import Ruleset
from ..engine.sampling.narration import Narrator
from ..engine.sampling.sampler import take_step
from ..engine.scenario import Scenario
from ..engine.state import Fighter
from ..engine.streams import scramble
from ..engine.table import PASS, Table
from ..errors import RulesError
from .bytecode import LARGEST, TRAPS, Op, Trap
from .compiling.assembly import Instruction, Reference, Sort, Variable
from .compiling.pools import MOST_IN_POOL
from .compiling.rolls import SIZED
from .linking import Linked
from .source import Excerpt, RulesFileError

# How many random fights to try, and for how many steps each: the short ones first
_SEARCHES = ((5000, 10), (5000, 40), (2000, 200), (100, 5000))
_LONGEST_ROUND = 2000  # steps
_MOST_LINES = 40
_ENDLESS = "this goes round with no way out. Give the loop a 'stop', or change what it tests."


class RulesDebugger:
    def __init__(self, names: Mapping[Variable, str], linked: Callable[[Scenario], Linked]) -> None:
        self._names, self._linked = names, linked

    def place_of_field(self, owner: type, name: str) -> Excerpt:
        return self._variable(issubclass(owner, Fighter), name).at

    def explain_compiling(self, ruleset: Ruleset, error: Exception) -> RulesError:
        return RulesError(f"The runtime of rules files could not be compiled: {error}")

    def explain_running(self, game: Any, desk: Any, problem: str) -> RulesError:
        at, said = self._placed(game, desk, problem)
        machine, progress = Machine(game), np.zeros(1, np.int64)
        row, longest = machine.blank.copy(), _LONGEST_ROUND if said == _ENDLESS else -1
        for fights, steps in _SEARCHES:
            try:
                _wander(machine.root, machine.blank, row, progress, fights, steps, longest)
            except RulesError:
                return self._retold(game, int(progress[0]), steps, longest) or at.error(said)
        return at.error(f"{said} It is rare: thousands of random fights did not come to it.")

    def _retold(self, game: Game, seed: int, steps: int, longest: int) -> RulesFileError | None:
        machine = Machine(game)
        row = machine.blank.copy()
        lines = Narrator(machine, row).lines
        try:
            _wander(machine.root, machine.blank, row, np.array([seed]), 1, steps, longest)
        except RulesError as error:
            at, said = self._placed(game, machine.table, str(error))
            if len(lines) > _MOST_LINES:
                kept = lines[:_MOST_LINES] if said == _ENDLESS else lines[-_MOST_LINES:]
                lines = [*kept, "  ..."] if said == _ENDLESS else ["  ...", *kept]
            return RulesFileError(at, said, lines or ["  Nothing has happened yet."])
        return None

    def _variable(self, is_fighters: bool, name: str) -> Variable:
        return next(
            x for x in self._names if (x.is_fighters, self._names[x]) == (is_fighters, name)
        )

    def _placed(self, game: Game, table: Table, problem: str) -> tuple[Excerpt, str]:
        linked = self._linked(game.scenario)
        sources = linked.sources
        place, fault = divmod(table.fault, TRAPS)
        each, table.fault = sources[place], 0
        if fault == Trap.ENDLESS:
            return _loop_round(linked, place), _ENDLESS
        if fault != Trap.OUT_OF_RANGE:
            return each.at, _in_words(Trap(fault), each, table.bad_value)
        if table.bad_slot:
            return self._out_of_range(game, table, each)
        place = next(
            (n for n, x in enumerate(sources) if x.op is Op.STOP and x.extra == table.last_step), 0
        )
        if "for ever" in problem:
            return _loop_round(linked, place), _ENDLESS
        return sources[place].at, f"{problem}."

    def _out_of_range(self, game: Game, table: Table, store: Instruction) -> tuple[Excerpt, str]:
        slot, value = game.slots[table.bad_slot], table.bad_value
        number = (table.bad_slot - table.first_fighter) // table.fighter_width
        variable = self._variable(number >= 0, slot.name)
        whose = f"{game.scenario.fighter_names[number]}'s " if number >= 0 else ""
        limit = f"down to {slot.low}" if value < slot.low else f"up to {slot.high}"
        advice = f"To hold it there, end the line that changes it with ', {limit}'."
        if variable.entry:
            wider = f"from {min(value, slot.low)} to {max(value, slot.high)}"
            advice += f" To let it go further, give line {variable.at.line} a range like '{wider}'."
        is_cause = isinstance(store.operand, Reference) and store.operand.variable is variable
        return (
            store.at if is_cause else variable.at,
            f"{whose}{variable.name} comes to {value}, outside {slot.low} to {slot.high}. {advice}",
        )


def _loop_round(linked: Linked, place: int) -> Excerpt:
    """The innermost `while` or bare `repeat` that holds this instruction."""
    for each, code in zip(linked.sources[place:], linked.bytecode.code[place:], strict=True):
        if each.op is Op.JUMP and each.extra and code.target <= place:
            return each.at
    return linked.sources[place].at


def _in_words(fault: Trap, each: Instruction, value: int) -> str:
    if fault is Trap.NOBODY:
        place = each.operand
        who = each.second or (
            place.owner or place.variable if isinstance(place, Reference) else None
        )
        name = "that" if who is None else "enemy" if who.name == "_target" else who.name
        nobody = "none" if who and who.sort is Sort.ROW else "nobody"
        return (
            f"'{name}' is {nobody} here: it was not picked, or there was {nobody} to pick. Pick "
            f"one first, or put this under 'if {name} is not {nobody}'."
        )
    if fault is Trap.NO_SUCH_DIE:
        if each.variable and each.variable.start in SIZED:
            return f"this die would have {value + 1} sides. Keep it from 1 to {MOST_IN_POOL}."
        return f"{value} dice are too many for this pool. Limit them with 'lowest(...)'."
    return {
        Trap.TOO_LARGE: f"this comes to over {LARGEST:,}. Limit it with 'lowest(...)'.",
        Trap.BY_ZERO: "this divides by 0. Test for that first, or divide by 'highest(1, ...)'.",
        Trap.HEALED: f"the harm here comes to -{value}, so it heals, and nothing limits that. For "
        "no harm, write 'highest(0, ...)' round it. To let it heal, give the value a range.",
        Trap.STATED: each.text.replace("{}", str(value)),
    }[fault]


@kernel
def _wander(
    root: int, blank: Ints, row: Ints, seed: Ints, fights: int, steps: int, longest: int
) -> None:
    """Play at random, counting `seed` on, until the rules fail."""
    fight = State(row.ctypes.data, root)
    for _ in range(fights):
        fight.copy_from(blank.ctypes.data)
        fight.reseed(scramble(int(seed[0])))
        began = 0
        for step in range(steps):
            if fight.is_finished:
                break
            began = step if fight.opens_round else began
            if step - began == longest:
                raise RulesError("a round goes on for ever")
            picks = fight.legal_count
            take_step(fight, fight.legal_pick(int(fight.random() * picks)) if picks else PASS)
            fight.check_ranges()
        seed[0] += 1
