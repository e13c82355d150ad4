"""The table that fights are played on: one scenario's constants, and how its dice behave."""

from dataclasses import dataclass

from ..errors import RulesError
from .jit.memory import call
from .jit.views import View

# How dice behave
SAMPLE, ENUMERATE, SCRIPT = range(3)
# What the narrator, or a script of dice, is told of
ROUND, ROLL, DRAW, CHOICE, REMARK, REVEAL, IMPOSSIBLE, ENCOUNTER, SLIP = range(9)
WORDS, NUMBER, NAME, LINE, PLACE = range(9, 14)  # a line that is told in pieces, and its end
ARRIVAL = 14

OVER = 0  # the step of a fight that has ended
FIRST = 1  # the step that sets a fight up
PASS = 0  # the one legal action when there is nothing to choose
TARGETS, MIXED = 1, -1  # in place of the tag of a class of words
MAX_ROUNDS = 1000
MOST_ROLLS = 256  # in one step

BITS = 63  # of a set that lie in one word, which so stays positive
ALL_BITS = 2**BITS - 1
# For a compiled ruleset, whose records have room for one word of actions and targeting habits
MOST_ACTIONS = BITS - 2
PLAN_SECRETS = -1  # less the side: what an agent that `plans_secrets` is called with


@dataclass(frozen=True)
class StepPlan:
    """What the engine needs to know of a step. Sets of options are bits, counted per decision."""

    stops: bool = False  # a node of the graph: it rolls, opens a round or is the end
    opens_round: bool = False
    decision: int = -1
    first_action: int = 0
    exits: int = 0
    words: int = 0  # the tag of its options' class
    of_enemies: bool = False
    of_allies: bool = False


@dataclass(frozen=True)
class Seat:
    """What the engine needs to know of one fighter."""

    # By decision and word: all picks but exits with no stake, and others' rows and manoeuvres
    open: tuple[int, ...]
    closed_rows: int  # others' manoeuvres, as bits of rows
    stakes: tuple[float, ...]  # by fate, with 0 for none
    capacity: int  # the harm that puts them out, or 0 if the ruleset does not say
    full_health: int


@dataclass(frozen=True)
class Start:
    slot: int
    value: int


@dataclass(frozen=True)
class EncounterPlan:
    """How one fight of a day begins. A plain fight is a day of one. Slots count from the row."""

    foes: int  # as bits of fighters
    restored: tuple[int, ...]  # the slots that a rest before it leaves to the first step
    starts: tuple[Start, ...]
    kept: tuple[int, ...]  # the slots that the first step must leave as they are
    places: tuple[int, ...]  # by fighter: where they come on, or 0 with no map
    arrivals: tuple[int, ...]  # by fighter: the round
    late: int  # as bits of fighters: those who come after the first
    last_arrival: int


@dataclass(frozen=True)
class CostPlan:
    """What harm to the heroes costs. Slots count from the fighter."""

    fallen: float
    per_harm: float
    wounds: tuple[int, ...]
    health: tuple[int, ...]


@dataclass(frozen=True)
class Feature:
    """Where one field of the state goes in an observation."""

    slot: int
    column: int
    low: int
    scale: float  # what brings the value within 0 to 1, where it has one column


@dataclass(frozen=True)
class Features:
    one_hot: tuple[Feature, ...]  # each value has a column of its own
    scaled: tuple[Feature, ...]


@dataclass(frozen=True)
class ObservationLayout:
    """The columns of an observation: the fight, a block per fighter, then any restrictions."""

    fight: Features
    fighter: Features
    veiled: Features  # an enemy, without their secrets
    decision_column: int
    chooser_column: int
    first_block: int
    block_width: int
    blocks_per_side: int
    to_come_column: int  # within a block, or 0 for none, as is the next
    map_column: int
    tags: int
    width: int
    restrictable: tuple[int, ...]  # the actions and habits that a restriction can name
    restriction_width: int  # for each fighter
    restricted_width: int


class Table(View):
    """The head of a block. Every view leads back here through its `_root`."""

    steps: tuple[StepPlan, ...]
    seats: tuple[Seat, ...]  # by fighter
    encounters: tuple[EncounterPlan, ...]
    carried: tuple[bool, ...]  # by a fighter's slot
    costs: CostPlan
    slips: tuple[float, ...]  # by side
    observation: ObservationLayout
    actions: int
    first_target: int  # the action that picks the first enemy
    has_exits: bool  # whether any has a stake
    has_slips: bool
    interlude: int  # the step between two encounters, or -1
    heroes: int  # as bits of fighters
    headcount: int
    first_fighter: int  # in words, as are the next two
    fighter_width: int
    width: int
    # A set of picks or of actions may take several words. All but the first come after the
    # ruleset's own fields, as do a fighter's place and events. Slots count from their record.
    offer_words: int
    more_offered: int  # the slot before the second word
    fields_end: int  # of those of a fighter that are part of the state
    place_slot: int  # 0 for none, as is the next
    events_slot: int
    restriction_size: int  # in words, of each of a fighter's sets
    restrictions: int
    more_restrictions: int  # where the first words would be, if they lay before the second
    action_bits: int  # of each action of a routine
    boards: int  # the address of a `Board` for each encounter
    lows: int  # addresses of each slot's declared range
    highs: int
    factors: int  # the address of each slot's, for a hash

    rules: int  # the routine that performs a step
    own_rules: int  # the ruleset's routine, where that one wraps it
    restricted: int  # the routine that gives a word of the legal picks
    set_up: int  # the address, for each of a fighter's slots, of whether the first step sets it
    saved: int  # the address of room for a row
    narrator: int
    script: int
    heroes_agent: int
    heroes_data: int
    foes_agent: int
    foes_data: int
    planners: int  # as bits: the sides whose agents plan their secret picks
    mix: int  # the address of a chance for each action, for an agent that leaves it to chance
    mixed: bool  # whether the last agent asked did so
    max_rounds: int
    plays_on: bool  # whether a routine may go straight on past a stop for a roll
    watched: int  # the address, for each step, of whose stops pause there (bit 0: nobody's), or 0

    mode: int
    chance: float  # of the rolls enumerated so far in this step
    rolled: int
    known: int
    digits: int  # addresses of the odometer's positions and sizes
    sizes: int
    order_rolls: int  # the address of room for everyone's rolls for order
    twins: int  # as bits: the fighters whom the solver lets trade places with the one before

    # For error reports
    calls_open: int
    last_step: int
    bad_slot: int
    bad_value: int
    unpriced: int  # the number + 1 of a fighter who left with no stake. `bad_value` is their fate
    offered_words: int  # the tag of those that this step has offered, or 0 if it has not said
    fault: int  # the instruction of a rules file that went wrong

    def invoke(self, routine: int, fight: int, a: int, b: int) -> int:
        """Call a routine, which must end with `finish`: C swallows a routine's exceptions."""
        before = self.calls_open
        self.calls_open = before + 1
        result = call(routine, self._root, fight, a, b)
        if self.calls_open != before:
            raise RulesError("it raised an exception. Set NUMBA_DISABLE_JIT=1 to see the line")
        return result

    def finish(self, result: int) -> int:
        self.calls_open -= 1
        return result

    def note_offer(self, words: int) -> None:
        is_same = self.offered_words == 0 or self.offered_words == words
        self.offered_words = words if is_same else MIXED

    def narrate(self, event: int, fighter: int, text: int, number: int) -> None:
        if self.narrator:
            call(self.narrator, event, fighter, text, number)
