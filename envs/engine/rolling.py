"""The `dice` that a step is given. They sample, enumerate or follow a script."""

from ..dice import Die
from ..errors import RulesError
from .memory import call, text_handle, words
from .state import Fighter, Header
from .streams import advance, uniform
from .table import DRAW, ENUMERATE, MOST_ROLLS, ROLL, SAMPLE, Table


class Dice(Header):
    def roll(self, die: Die, fighter: Fighter) -> int:
        table = self._table
        if table.mode == SAMPLE:
            self._dice = advance(self._dice)
            total = die.total_for(uniform(self._dice))
        elif table.mode == ENUMERATE:
            digit = _next_digit(table, len(die.totals))
            table.chance *= die.chances[digit]
            total = die.totals[digit]
        else:
            total = call(table.script, ROLL, fighter.number, text_handle(die.text), 0)
        table.narrate(ROLL, fighter.number, text_handle(die.text), total)
        return total

    def draw(self, lots: int, fighter: Fighter) -> int:
        """A fair draw, from 0 to `lots` - 1."""
        table = self._table
        if lots <= 1:
            return 0
        if table.mode == SAMPLE:
            self._dice = advance(self._dice)
            lot = int(uniform(self._dice) * lots)
        elif table.mode == ENUMERATE:
            lot = _next_digit(table, lots)
            table.chance /= lots
        else:
            lot = call(table.script, DRAW, fighter.number, 0, lots)
        table.narrate(DRAW, fighter.number, lots, lot)
        return lot


def _next_digit(table: Table, size: int) -> int:
    position = table.rolled
    if position == table.known:
        if position == MOST_ROLLS:
            raise RulesError("it rolls too many dice")
        words(table.digits)[position] = 0
        words(table.sizes)[position] = size
        table.known += 1
    table.rolled += 1
    return words(table.digits)[position]


def turn_odometer(table: Table) -> bool:
    """Set the dice to the step's next combination of rolls. False when there are no more."""
    digits, sizes = words(table.digits), words(table.sizes)
    while table.known > 0 and digits[table.known - 1] + 1 == sizes[table.known - 1]:
        table.known -= 1
    if table.known > 0:
        digits[table.known - 1] += 1
    return table.known > 0
