"""Fits a game's program to one scenario: its numbers, its dice and its ranges."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from ..dice.die import Bonus, Die
from ..dice.notation import DEPTH
from ..engine.jit.views import layout
from ..engine.scenario import Kind, Scenario
from .bytecode import Bytecode, Code, Kit, Mode, Op, Pause, Program
from .compiling.assembly import (
    JUMPS,
    ROW_NUMBER,
    Assembly,
    Instruction,
    Reference,
    Sort,
    Stop,
    Variable,
)
from .compiling.pools import MOST_IN_POOL
from .compiling.rolls import EXPLODING, SIZED, average_of
from .compiling.rounds import INITIATIVE, OCCASION, ORDER, TURNS_TAKEN
from .figures import ScenarioFigures
from .ranges import Interval, Ranges
from .reading import syntax as s

MOST_NUMBERS = 201  # that one choice offers
_WIDEST_POOL = 2000  # totals
_MOST_POOLS = 600  # whose chances are worked out beforehand
_UNBOUNDED = 999  # as far as a value may go if its rules set it no limit, or 10 times any number

_WHOLES = Sort.DECK, Sort.POOL  # which are only their counts


class Linked(ScenarioFigures):
    def __init__(self, assembly: Assembly, names: Mapping[Variable, str], scenario: Scenario):
        super().__init__(assembly, names, scenario)
        self._ruleset, self._headcount = scenario.ruleset, len(scenario.sheets)
        if assembly.duel_because and scenario.is_party:
            raise assembly.duel_because.error(
                f"'{assembly.duel_because.text}' could be any of several fighters in "
                f"{scenario.name}, so these rules are for duels. Give each side one fighter, or "
                "let the rules say who, with 'pick an enemy'."
            )
        self._stated = {
            variable: (self.limit(limits[0])[0], self.limit(limits[1])[1])
            for variable in assembly.listed.values()
            if variable.changes and variable.entry and (limits := variable.entry.limits)
        }
        self._dice: dict[tuple[Variable, int], int] = {}  # by die and size of pool, or 0 for none
        self._registers: dict[Variable, int] = {}
        self._texts: list[str] = []
        self._told_from: dict[tuple[str, ...], int] = {}  # where each run of them begins
        self._keys = [x for x in assembly.listed.values() if x.sort not in _WHOLES]
        self._columns: dict[tuple[Variable, bool], int] = {}  # where each key of the rows begins
        self._row_numbers = [-1, *(self.held.names[x].index(name) for x, name, _ in self.held.rows)]
        self._row_dice: list[Die] = []
        self._first_stop = next(each for each in assembly.code if each.op is Op.STOP)

    @cached_property
    def _ranges(self) -> Ranges:
        """The slow part, which a scenario that is only being checked may never need."""
        counts = self._headcount, len(self.held.rows), len(self._scenario.places)
        named = dict(zip((Sort.FIGHTER, Sort.ROW, Sort.PLACE), counts, strict=True))
        return Ranges(self._assembly, self.span, self._stated, named)

    @cached_property
    def sources(self) -> list[Instruction]:
        """Of the bytecode's instructions."""
        return [each for each in self._assembly.code if self._is_performed(each)]

    def _is_performed(self, each: Instruction) -> bool:
        variable = each.operand.variable if isinstance(each.operand, Reference) else None
        if each.op is Op.GUARD and variable:  # needed only where nothing else stops the healing
            end = self.range_of(variable)[not self._counts_up(variable)]
            return variable not in self._stated and abs(end) == self.unbounded
        return each.op is not Op.LABEL and not (variable and variable.is_bound)

    def _counts_up(self, variable: Variable) -> bool:
        health = self._assembly.health
        return health.counts_up if health and health.variable is variable else variable.counts_up

    # Numbers

    def numbers_of(self, stop: Stop) -> range:
        """That are a choice's options."""
        low, high = self._ranges.bounds.get(stop.numbers, (0, -1)) if stop.numbers else (0, -1)
        if high - low >= MOST_NUMBERS:
            raise stop.at.error(
                f"this could offer over {MOST_NUMBERS} numbers. Write its ends as numbers or keys, "
                "and narrow it with 'where', as in 'from 1 to 10 where bid <= my gold'."
            )
        return range(low, high + 1)

    @cached_property
    def unbounded(self) -> int:
        written = (x.value for x in self._assembly.book.everything() if isinstance(x, s.Numeral))
        listed = [x for x in self._assembly.listed.values() if x.sort not in _WHOLES]
        listed += (x for each in self._assembly.families.values() for x in each.keys.values())
        numbers = [0, *written, *(end for each in listed for end in self.span(each))]
        return max(_UNBOUNDED, 10 * max(map(abs, numbers)))

    def range_of(self, variable: Variable) -> Interval:
        if not variable.is_engines:
            return self._ranges.of(variable, self.unbounded)
        initiative = self._assembly.book.initiative
        most = {
            OCCASION: max(1, *(stop.occasions for stop in self._assembly.stops)) - 1,
            TURNS_TAKEN: self._headcount if initiative and not initiative.is_each_round else 0,
            ORDER: self._headcount,
        }
        return 0, most.get(variable.name, 0)

    # The program

    def kit(self, kind: Kind) -> Kit:
        program, sheet = self.program, kind.sheet
        numbers = tuple(_number(self.start_of(variable, sheet)) for variable in self._keys)
        dice = (die for variable, size in self._dice for die in self._pool(variable, size, sheet))
        return Kit(program, numbers, tuple(dice), self.held.of(kind))

    @cached_property
    def bytecode(self) -> Bytecode:
        places, count, performed = {}, 0, set(self.sources)
        for each in self._assembly.code:
            places[each], count = count, count + (each in performed)
        steps: list[list[int]] = [[0], [0], *([] for _ in self._assembly.stops[1:])]
        habits: dict[int, list[int]] = {step: [] for step in self._ruleset.decisions}
        for each in self.sources:
            if each.op is Op.STOP:
                steps[each.extra].append(places[each] + 1)
                if each.target:
                    habits[each.extra].append(places[each.target])
        code = tuple(self._code(each, places) for each in self.sources)
        starts = tuple(map(tuple, (*steps, *habits.values())))
        return Bytecode(code, starts, self._own_slot(OCCASION), len(self._registers))

    @cached_property
    def program(self) -> Program:
        _ = self.bytecode  # which numbers the texts, the columns and the dice
        for key in self._keys:  # so that every set is numbered
            self.span(key)
        words = range(len(self._assembly.words))
        return Program(
            tuple(self._texts),
            tuple(tuple(word in each for word in words) for each in self.sets),
            tuple(self._row_numbers),
            tuple(self._row_dice),
            *map(self._own_slot, (TURNS_TAKEN, ORDER, INITIATIVE)),
        )

    def _own_slot(self, name: str) -> int:
        """0 for none."""
        own = (x for x in self._assembly.variables if x.is_engines and x.name == name)
        return next(map(self.slot_of, own), 0)

    def slot_of(self, variable: Variable) -> int:
        if variable.is_register:
            return ~self._registers.setdefault(variable, len(self._registers))
        view = self._ruleset.fighter if variable.is_fighters else self._ruleset.fight
        return layout(view)[self._names[variable]].slot

    def _code(self, each: Instruction, places: Mapping[Instruction, int]) -> Code:
        op, variable, extra = each.op, each.variable, int(each.extra)
        target = places[each.target] if each.target and (op in JUMPS or op is Op.JUMP) else 0
        if op is Op.STORE and isinstance(each.operand, Reference):
            texts, target = self._told(each.operand.variable) if extra else ([], 0)
            extra = self._text(*texts) if texts else -1
        elif op is Op.SAY_WORDS:
            extra = self._text(*self._spoken(variable) if variable else [each.text])
        elif op in (Op.TO_PICK, Op.FROM_PICK):
            shift = self._first_pick(self._assembly.stops[extra - 1], each.text)
            return Code(Op.ADD if op is Op.TO_PICK else Op.SUBTRACT, Mode.NUMBER, shift, 0, 0, 0)
        elif op is Op.GUARD and isinstance(each.operand, Reference):
            health = each.operand.variable
            extra, target = self._keys.index(health), -1 if self._counts_up(health) else 1
        elif op is Op.STOP:
            stop = self._assembly.stops[extra - 1]
            if not (stop.opens_round or each is self._first_stop):
                target = Pause.CHOICE if stop.is_choice else Pause.ROLL
        elif op is Op.MOVE:
            extra = self._text(" moves to ", ".")
        elif op is Op.ROLL_ROW and variable:
            extra = self._column(variable, is_rolled=True)
        elif op is Op.COUNT:
            pass
        elif op in (Op.CLEAR_ALL, Op.WEAKEST) and variable:
            extra = self.slot_of(variable) if variable in self._names else 0
        elif variable:
            target = self._pool_size(each, variable) if op is Op.ROLL_ONE_OF else 0
            first = sum(max(1, size) for _, size in self._dice)
            extra = self._dice.setdefault((variable, target), first)
            if first + target > _MOST_POOLS:
                raise each.at.error(
                    f"by here, pools come in over {_MOST_POOLS} sizes and kinds. Limit their sizes "
                    "with 'lowest(...)'."
                )
        elif op is Op.LINE_UP:
            extra = -1
        if op is Op.LINE_UP and (initiative := self._assembly.book.initiative):
            target = int(not initiative.is_each_round)
        if op is Op.ROLL_FACE and variable:
            name, faces = variable.name.replace("_", " "), self._spoken(variable)
            target = self._text(*(f" rolls {name}: {face}." for face in faces))
        return Code(
            op, *self._operand(each), self.slot_of(each.second) if each.second else target, extra
        )

    def _first_pick(self, stop: Stop, list_name: str) -> int:
        """That of the number 0, or of a list's first row."""
        if not list_name:
            return len(stop.options) - self.numbers_of(stop).start
        before = stop.lists[: stop.lists.index(list_name)]
        return len(stop.options) + sum(len(self.held.names[name]) for name in before)

    def _column(self, key: Variable, is_rolled: bool = False) -> int:
        """Where its figures begin, with that of no row."""
        if key.name == ROW_NUMBER:
            return 0
        if (key, is_rolled) not in self._columns:
            figures = [None, *self.by_row(key)]
            if is_rolled:
                self._columns[key, True] = len(self._row_dice)
                alike = {die.text: die for die in figures if die}  # so that each is stored once
                self._row_dice += (alike[x.text] if x else Bonus.parse("0") for x in figures)
            else:
                self._columns[key, False] = len(self._row_numbers)
                self._row_numbers += (_number(x or 0) for x in figures)
        return self._columns[key, is_rolled]

    def _operand(self, each: Instruction) -> tuple[Mode, int, int]:
        if not isinstance(place := each.operand, Reference):
            return Mode.NUMBER, place, 0
        variable, owner = place.variable, self.slot_of(place.owner) if place.owner else 0
        if variable.is_rows:
            return Mode.ROW, self._column(variable), owner
        if variable.is_register or (variable in self._names and not place.is_full):
            return Mode.FIELD if owner else Mode.SLOT, self.slot_of(variable), owner
        if variable.is_fighters:
            return Mode.KEY, self._keys.index(variable), owner
        if variable.is_key:
            return Mode.SETTING, self._keys.index(variable), 0
        return Mode.NUMBER, _number(self.start_of(variable, None)), 0

    def _text(self, *texts: str) -> int:
        if texts not in self._told_from:
            self._told_from[texts] = len(self._texts)
            self._texts += texts
        return self._told_from[texts]

    def _spoken(self, variable: Variable) -> list[str]:
        if variable.sort is Sort.ROW:
            return ["none", *(name for _, name, _ in self.held.rows)]
        words = [word.replace("_", "-") for word in self._assembly.words]
        return ["no", "yes"] if variable.sort is Sort.FLAG else words

    def _told(self, variable: Variable) -> tuple[list[str], int]:
        """How a change is narrated: a text for each value, or else those round the number."""
        name, is_own = variable.name.replace("_", " "), variable.is_fighters
        if variable.sort in (Sort.FIGHTER, Sort.PLACE) or (
            variable.sort is Sort.FLAG and not is_own
        ):
            return [], 0
        if variable.sort is Sort.NUMBER:
            return [" now has ", f" {name}."] if is_own else [f"The {name} is now ", "."], 0
        if variable.sort is Sort.FLAG:
            return [f" is no longer {name}.", f" is {name}."], 2
        subject = f"'s {name}" if is_own else f"The {name}"
        texts = [f"{subject} is now {word}." for word in self._spoken(variable)]
        return texts, len(texts)

    # Dice

    def _pool_size(self, each: Instruction, variable: Variable) -> int:
        """How many pools, from no dice up, or how many dice, from one side up."""
        if variable.start in SIZED:
            return min(self._ranges.pools.get(each, 0) + 1, MOST_IN_POOL)
        low, high = self.span(variable)
        most = min(MOST_IN_POOL, _WIDEST_POOL // max(1, high - low))
        return max(0, min(self._ranges.pools.get(each, 0), most)) + 1

    def _pool(self, variable: Variable, size: int, sheet: Any) -> Iterator[Die]:
        if variable.start in SIZED:
            for sides in range(1, max(1, size) + 1):
                yield _sized(sides, variable.start == EXPLODING)
            return
        die = self.start_of(variable, sheet)
        if size == 0:
            yield die
        one, chances = np.zeros(die.totals[-1] - die.totals[0] + 1), np.ones(1)
        one[np.array(die.totals) - die.totals[0]] = die.chances
        for count in range(size):
            is_plain = re.fullmatch("d([0-9]+|F)", die.text)
            text = f"{count}{die.text}" if is_plain else f"{count} times {die.text}"
            text = die.text if count == 1 else text
            yield Die.with_chances(text, dict(enumerate(chances.tolist(), count * die.totals[0])))
            chances = np.convolve(chances, one)


def _number(figure: Die | int) -> int:
    return average_of(figure) if isinstance(figure, Die) else figure


@lru_cache(maxsize=256)
def _sized(sides: int, explodes: bool) -> Die:
    """A die with one side never explodes."""
    last = DEPTH * (explodes and sides > 1)
    chances = {
        depth * sides + face: float(sides) ** -(depth + 1)
        for depth in range(last + 1)
        for face in range(1, sides + (depth == last))
    }
    return Die.with_chances(f"d{sides}{'!' * bool(last)}", chances)
