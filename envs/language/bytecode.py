"""A game's program: code for a machine with one accumulator, and the data that it reads.

A fighter is named by their number + 1, and 0 is nobody. So is a place, and a row among those that
the scenario's fighters have. A word is its place in the game's words.
"""

from dataclasses import dataclass
from enum import IntEnum, auto
from typing import NamedTuple

from ..dice.die import Die
from ..engine.state import Figures

LARGEST = 10**9  # so that a product of two values cannot overflow
MOST_LOOPS = 500_000  # jumps back, between two stops


class Op(IntEnum):
    """Each works on the accumulator and its operand. A jump goes to its `target`."""

    LOAD = auto()
    STORE = auto()  # `extra` is its first text, or -1, and `target` how many name its values
    CLEAR = auto()  # the operand, and not the accumulator
    CLEAR_ALL = auto()  # the field `extra` of every fighter
    COUNT = auto()  # adds 1 to the operand, and not to the accumulator
    GUARD = auto()  # against harm that heals past the key `extra`. `target` is the sign of health
    ADD = auto()
    SUBTRACT = auto()
    TAKE_FROM = auto()  # the operand less the accumulator
    MULTIPLY = auto()
    DIVIDE = auto()
    HIGHEST = auto()
    LOWEST = auto()
    IS_IN = auto()  # whether the word is in the operand's set

    JUMP = auto()
    IF_LESS = auto()
    IF_AT_MOST = auto()
    IF_MORE = auto()
    IF_AT_LEAST = auto()
    IF_EQUAL = auto()
    IF_UNEQUAL = auto()
    IF_STANDING = auto()
    IF_GONE = auto()
    IF_OVER = auto()
    IF_AWAITING = auto()  # anyone who is yet to come
    IF_LACKING_A_SIDE = auto()  # of those who are standing
    IF_SILENT = auto()
    UNLESS_OFFERED = auto()

    # The operand rolls, and `extra` is the die.
    ROLL = auto()
    ROLL_ONE_OF = auto()  # the accumulator counts on from that die, among `target` of them
    ROLL_AT_MOST = auto()
    ROLL_ROW = auto()  # that of the row in the slot `target`
    ROLL_FACE = auto()  # `target` is the first of the texts that tell it
    DRAW = auto()

    NEXT = auto()  # after the operand, of the accumulator's `extra` group
    OPPONENT = auto()
    SIDE = auto()
    LEADER = auto()  # the first who is listed on the accumulator's side
    REMOVE = auto()  # with the fate `extra`
    DECLARE = auto()  # the accumulator's side wins, or with 2 nobody, by the operand's ending
    NOTE = auto()  # the event `extra`
    NEXT_TURN = auto()  # jumps when all have had one. `extra`: whether the order is kept
    END_TURNS = auto()
    LINE_UP = auto()  # adding the die `extra`, unless it is -1. Operand: whether ties are drawn
    # Its `target` says whether those who are yet to come take a place too.

    NEXT_ROW = auto()  # after the operand, of those that the accumulator has of the list `extra`
    ROW_OF = auto()  # the operand's row that has this number in the list `extra`, or none

    PLACE_OF = auto()
    PUT = auto()  # the operand there, whoever is there and untold
    MOVE = auto()  # if there is room. `extra` is its first text
    DISTANCE = auto()
    SEES = auto()
    HAS_TAG = auto()  # the tag `extra`
    IS_FULL = auto()
    HAS_MAP = auto()
    ROUTES = auto()  # finds where the operand can get to, in the accumulator's steps
    NEXT_PLACE = auto()  # after the operand. With `extra`, of those that were found
    TOWARD = auto()  # where the operand's steps take the fighter in the slot `target`
    AWAY = auto()

    OFFER = auto()
    OFFER_HELD = auto()
    TO_PICK = auto()  # from a number, or a row's, to its pick in the step `extra`. Linked as a sum
    FROM_PICK = auto()
    INDEX = auto()  # of the operand, within their side
    ASK = auto()  # jumps if the step `extra` has nothing to offer
    PICKED = auto()
    WEAKEST = auto()  # of those on offer, by the field `extra` times the operand
    HIDE = auto()
    REVEAL = auto()

    SAY_WORDS = auto()  # the text `extra` + the operand
    SAY_NUMBER = auto()
    SAY_NAME = auto()
    SAY_PLACE = auto()
    SAY_LINE = auto()

    STOP = auto()  # for the step `extra`. The operand is which of its occasions, `target` a Pause
    RETURN = auto()  # the accumulator: the end of the fight, or a habit's pick
    FAIL = auto()

    LABEL = auto()  # where jumps go, until the code is linked


class Mode(IntEnum):
    """What an instruction's `number` is."""

    NUMBER = auto()
    SLOT = auto()  # of the fight. One below 0 is `~` a register, which lasts until the next stop
    SETTING = auto()  # a key of the game, which is among every fighter's `numbers`
    FIELD = auto()  # of the fighter who is named in the slot `owner`
    KEY = auto()  # of that fighter's `numbers`
    ROW = auto()  # where a key's `row_numbers` begin, for the row that is named in that slot


class Pause(IntEnum):
    """Why the code stops. To return to the engine and be called again costs as much as a rule."""

    ALWAYS = 0  # a round opens, or the fight has been set up
    ROLL = auto()
    CHOICE = auto()


class Circle(IntEnum):
    FIGHTERS = auto()
    HEROES = auto()
    FOES = auto()
    ENEMIES = auto()
    ALLIES = auto()
    SIDE = auto()
    EVERYONE = auto()  # with those who are yet to come


class Trap(IntEnum):
    """A table's `fault` is the instruction's place times `len(Trap)`, plus one of these."""

    OUT_OF_RANGE = 0  # only a note: a value may leave its range between two stops
    NOBODY = auto()
    TOO_LARGE = auto()
    BY_ZERO = auto()
    ENDLESS = auto()
    NO_SUCH_DIE = auto()
    HEALED = auto()
    STATED = auto()  # by a `FAIL`


TRAPS = len(Trap)


class Code(NamedTuple):
    op: Op
    mode: Mode
    number: int
    owner: int
    target: int
    extra: int


class Bytecode(NamedTuple):
    """What becomes machine code. It holds no key's value, so most edits of one compile nothing."""

    code: tuple[Code, ...]
    starts: tuple[tuple[int, ...], ...]  # by step or habit, and then by occasion
    occasion: int  # the slot that says where the waiting choice is, if it is made in several places
    registers: int


@dataclass(frozen=True)
class Program:
    texts: tuple[str, ...]
    sets: tuple[tuple[bool, ...], ...]  # by word
    row_numbers: tuple[int, ...]  # key after key, each by row. The first is its number in its list
    row_dice: tuple[Die, ...]
    turns_taken: int  # a slot of the fight: how many this round, where the order is kept
    # Fields of a fighter
    order: int  # their place in line, from 1. It is 0 where all go in the order listed
    initiative: int


@dataclass(frozen=True)
class Kit(Figures):
    """All that the code reads of a scenario."""

    program: Program
    numbers: tuple[int, ...]
    dice: tuple[Die, ...]
    rows: tuple[tuple[int, ...], ...]  # by list and by number in it: the fighter's own, or none
