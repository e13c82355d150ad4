"""A game's values and instructions, before a scenario gives them slots and ranges."""

from dataclasses import dataclass, field
from enum import Enum

from ...engine.ruleset import Roll
from ..bytecode import Op
from ..reading import syntax as s
from ..source import Excerpt


class Sort(Enum):
    NUMBER = "a number"
    FLAG = "yes or no"
    WORD = "a word"
    FIGHTER = "a fighter"
    DICE = "dice"
    DECK = "a deck"
    POOL = "a pool"
    ROW = "a row of a list"
    PLACE = "a place"
    SET = "a set of words"


NAMING = frozenset((Sort.FIGHTER, Sort.ROW, Sort.PLACE))  # 0 is none, and the rest have no order
NO_WORD = "none"
ROW_NUMBER = "_number"  # the key that gives a row's place in its list


@dataclass(eq=False)
class ListFamily:
    """Lists whose rows have the same keys."""

    lists: list[str]
    keys: dict[str, "Variable"] = field(default_factory=dict)


@dataclass(eq=False)
class Variable:
    name: str
    sort: Sort
    at: Excerpt
    is_fighters: bool = False  # each fighter has their own
    entry: s.Entry | None = None  # where the file lists it. The rest are passing: see `is_local`
    words: list[str] = field(default_factory=list)
    cards: dict[str | int, "Variable"] = field(default_factory=dict)  # a deck's or a pool's counts
    drawn: "Variable | None" = None  # of a count of cards that the rules change: how many are out
    die: "Variable | None" = None  # of a pool
    size: "Variable | None" = None  # a bound on it
    family: ListFamily | None = None  # of a row, or of a row's key
    row_name: str = ""  # of a key that says whether a row is the one so called
    start: int | str = 0  # a number, or dice
    changes: bool = False
    counts_up: bool = False  # to its 'out at'
    is_timed: bool = False  # a flag that is 0, 1 for good, or else 1 + the turns left
    is_borrowed: bool = False  # by one line after another
    is_spoken: bool = False  # though borrowed, it has a name from the file
    is_scratch: bool = False  # it is never needed across a stop
    home: str = ""  # the part of the rules that it belongs to
    is_engines: bool = False  # the runtime or the engine keeps it
    is_bound: bool = False  # it and its instructions are only for working out ranges

    @property
    def is_rows(self) -> bool:
        """Whether it is a key of a list's rows."""
        return self.entry is not None and self.entry.whose == "row"

    @property
    def is_key(self) -> bool:
        return self.entry is not None and self.entry.is_key

    @property
    def is_local(self) -> bool:
        """Such a value is cleared once nothing can read it, or the states would multiply."""
        return self.entry is None and not self.is_engines

    @property
    def is_register(self) -> bool:
        """Whether it needs no room in the fight."""
        return self.is_scratch and not self.is_fighters and self.name not in ("_actor", "_target")


@dataclass(frozen=True)
class Reference:
    """A value, and for a fighter's the variable that names that fighter."""

    variable: Variable
    owner: Variable | None = None
    is_full: bool = False  # what it started at


Operand = int | Reference


@dataclass(eq=False)
class Instruction:
    op: Op
    at: Excerpt
    operand: Operand = 0
    # A label. For a stop it is that of its habit, and for an offer that of what the option does
    target: "Instruction | None" = None
    extra: int = 0
    variable: Variable | None = None  # a die, or a field of every fighter
    text: str = ""  # what is said, or what went wrong, or the list that is meant
    second: Variable | None = None  # that it reads too
    shown: list[Variable] = field(default_factory=list)  # at a stop, though nothing reads them


@dataclass(eq=False)
class Stop:
    """A step of the ruleset, which is a roll, a choice or the start of a round."""

    name: str
    at: Excerpt
    roll: Roll | None = None
    opens_round: bool = False
    is_choice: bool = False
    options: dict[str, str] = field(default_factory=dict)  # each one's kind of exit, or ""
    bookkeeping: list[str] = field(default_factory=list)  # of those
    lists: list[str] = field(default_factory=list)  # whose rows are options too
    numbers: Variable | None = None  # a bound on those that are options too
    circle: str = ""  # of a pick: "enemies", "allies" or "places"
    occasions: int = 0


@dataclass(frozen=True)
class Health:
    """The value that measures being hurt."""

    variable: Variable
    counts_up: bool
    out_at: s.Node | None  # if the sheet alone says where


@dataclass
class Assembly:
    book: s.Rulebook
    listed: dict[str, Variable]
    words: list[str]
    health: Health | None
    families: dict[str, ListFamily]  # by list
    rounds: tuple[Variable, s.Node | None] | None  # how many are over, and the most that matter
    is_outline: bool = False  # it is only checked, so each procedure is written out just once
    endings: list[str] = field(default_factory=list)
    events: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    code: list[Instruction] = field(default_factory=list)
    stops: list[Stop] = field(default_factory=list)  # from step 1
    variables: list[Variable] = field(default_factory=list)  # those that are not listed
    option_keys: dict[str, list[Variable]] = field(default_factory=dict)  # that each one reads
    duel_because: Excerpt | None = None

    @property
    def everything(self) -> list[Variable]:
        return [*self.listed.values(), *self.variables]

    def places(self) -> dict[Instruction, int]:
        return {each: place for place, each in enumerate(self.code)}


JUMPS = frozenset(
    op for op in Op if op.name.startswith(("IF_", "UNLESS_")) or op in (Op.NEXT_TURN, Op.ASK)
)
OFFERS = frozenset((Op.OFFER, Op.OFFER_HELD))
ENDS = frozenset((Op.JUMP, Op.RETURN, Op.FAIL))  # the next instruction does not follow
