"""A scenario made ready for the engine: its actions, its record and its observation."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError, RulesError
from ..study import Harm
from .jit.memory import Ints, tag_of
from .observation import plan_observation
from .ruleset import Decision
from .scenario import Kind, Scenario
from .slots import fight_slots, fighter_slots, widest_choice
from .state import Fate, Step
from .table import (
    ALL_BITS,
    BITS,
    MOST_ACTIONS,
    TARGETS,
    CostPlan,
    EncounterPlan,
    Seat,
    Start,
    StepPlan,
)

MOST_IN_RULES_FILES = 4000  # actions

Flags = NDArray[np.bool_]
# Each item is a set of actions, as the bits of an int. Their type is the game's `set_type`.
Sets = NDArray[Any]


@dataclass(frozen=True)
class Option:
    """One named pick in one decision."""

    action: int
    decision: str
    name: str
    is_exit: bool
    stakes: tuple[float | None, ...]  # by side
    is_added: bool = False  # by the scenario: a row of a list, a manoeuvre or a number
    is_bookkeeping: bool = False

    @property
    def stake(self) -> float | None:
        """The first side's that has one."""
        return next(filter(None, self.stakes), None)

    @property
    def bit(self) -> int:
        return 1 << self.action

    def __str__(self) -> str:
        return f"{self.decision}/{self.name}"


class RowLayout(NamedTuple):
    """The slots that a rules file's machine code reads, beside those that the file declares."""

    step: int
    standing: int
    waiting: int
    first_fighter: int
    fighter_width: int


class Game:
    """Actions are numbered: pass, each decision's options, (in a party) the targets, the places."""

    def __init__(self, scenario: Scenario, least_targets: int = 0) -> None:
        """With `least_targets`, games of different headcounts number their places alike."""
        self.scenario, self._least_targets = scenario, least_targets
        self.ruleset = scenario.ruleset
        if not any(step.opens_round for step in self.ruleset.steps.values()):
            raise RulesError(f"{self.ruleset.name} needs a step with opens_round=True")
        self.ruleset.check_field_names()
        self.slips = scenario.slips.heroes, scenario.slips.foes
        self._stakes: list[dict[Fate, float | None]] = [
            dict.fromkeys(Fate, 1.0) | {Fate.RETREATED: x.retreat, Fate.SURRENDERED: x.surrender}
            for x in map(scenario.stakes.of, (0, 1))
        ]
        self.options: list[Option] = []
        self._picks: dict[str, range] = {}  # each decision's actions
        for decision in self.ruleset.decisions.values():
            self._add_options(decision)
        self._refuse_namesakes()
        self.exits = sum(option.bit for option in self.options if option.is_exit)

        most, decisions = max(*scenario.headcounts, least_targets), self.ruleset.decisions.values()
        aims = (scenario.is_party or least_targets > 0) and any(
            each.is_target for each in decisions
        )
        targets = [f"target/{index}" for index in range(most if aims else 0)]
        places = [f"place/{name}" for name in scenario.places] * any(x.of_places for x in decisions)
        self.action_names = ("pass", *map(str, self.options), *targets, *places)
        self.first_target, actions = len(self.options) + 1, len(self.action_names)
        self.first_place = self.first_target + len(targets)
        for decision in decisions:
            if decision.is_target:
                self._picks[decision.name] = range(self.first_target, self.first_target + most)
            elif decision.of_places:
                self._picks[decision.name] = range(self.first_place, actions)
        # Forced as actions are: pick the enemy who was picked most so far, or least.
        self.habits = {"focus": actions, "spread": actions + 1} if aims else {}
        if not self.ruleset.is_rules_file:
            self._refuse_many_actions()
        elif actions > MOST_IN_RULES_FILES:
            raise InputError(
                f"{scenario.name}: has {actions:,} options, targets and places in all. Keep to "
                f"{MOST_IN_RULES_FILES:,}, by giving the fighters fewer rows."
            )
        self.is_exit = np.array([self.exits >> action & 1 for action in range(actions)], np.bool_)
        self.set_type = np.dtype(np.int64 if actions <= MOST_ACTIONS else object)
        self.offer_words = -(-widest_choice(scenario) // BITS)
        self.restriction_size = -(-(actions + 2) // BITS)
        self.action_bits = self.first_target.bit_length()
        self.steps = (StepPlan(stops=True), *map(self._plan, self.ruleset.steps))
        # The stop between two encounters, which is no step of the ruleset's
        self.interlude = len(self.steps) if len(scenario.encounters) > 1 else -1
        self.steps += (StepPlan(stops=True),) * (self.interlude > 0)

        self.fight_slots = fight_slots(scenario)
        self.fighter_slots = fighter_slots(scenario, self.restriction_size)
        self.slots = self.fight_slots + self.fighter_slots * len(scenario.sheets)
        self.carried = self.ruleset.carried
        self.seats = tuple(self._seat(kind) for kind in scenario.kinds for _ in kind.fighters)
        self.encounters = tuple(map(self._encounter, range(len(scenario.encounters) or 1)))
        self.costs = self._costs()
        restrictable = [*(each.action for each in self.options), *self.habits.values()]
        self.observation, self.feature_names = plan_observation(
            scenario, self.fight_slots, self.fighter_slots, restrictable
        )

    def __reduce__(self) -> tuple[type["Game"], tuple[Scenario, int]]:
        return Game, (self.scenario, self._least_targets)

    @property
    def row_layout(self) -> RowLayout:
        names = [slot.name for slot in self.fight_slots]
        own = map(names.index, ("_step", "_standing", "_waiting"))
        return RowLayout._make([*own, len(names), len(self.fighter_slots)])

    @property
    def longest_routine(self) -> int:
        """The most options that `Restrictions.routine` may have, which is 10 at least."""
        return self.restriction_size * (BITS // self.action_bits)

    def masks(self, sets: Sets | Sequence[int]) -> Flags:
        """For each set of actions, whether it has each action."""
        count, sets = len(self.action_names), np.asarray(sets, self.set_type)
        if self.set_type == np.int64:
            return np.asarray(sets[..., None] >> np.arange(count) & 1 == 1)
        size = -(-(count + 2) // 8)
        packed = b"".join(int(each).to_bytes(size, "little") for each in sets.flat)
        table = np.frombuffer(packed, np.uint8).reshape(*sets.shape, size)
        return np.unpackbits(table, -1, count, "little").view(np.bool_)

    def sets(self, masks: NDArray[Any]) -> Sets:
        """The other way round, for rows of masks."""
        if self.set_type == np.int64:
            return np.asarray((masks != 0) @ (1 << np.arange(masks.shape[1])))
        rows = np.packbits(masks != 0, 1, "little")
        return np.array([int.from_bytes(row.tobytes(), "little") for row in rows], object)

    def name_of_pick(self, action: int, step: int, chooser: int) -> str:
        """That of its option, its place or its fighter, at this step."""
        plan, scenario = self.steps[step], self.scenario
        if not (plan.of_enemies or plan.of_allies):
            return self.action_names[action].partition("/")[2]
        fighters = scenario.fighters_of(int((chooser < scenario.headcounts[0]) != plan.of_allies))
        return scenario.fighter_names[fighters[action - self.first_target]]

    def fighters(self, rows: Ints) -> Ints:
        """A view of the fights' `fighter_slots`, as (fights, fighters, slots)."""
        shape = len(rows), len(self.scenario.sheets), len(self.fighter_slots)
        return rows[:, len(self.fight_slots) : len(self.slots)].reshape(shape)

    def contested(self, offers: Sets) -> list[Option]:
        """The options that have a rival other than an exit, in any of these sets of actions.

        A decision's exits come last, though its manoeuvres and rows have higher numbers.
        """
        with_rivals = 0
        for offer in set(map(int, np.unique(offers))):
            staying = offer & ~self.exits
            with_rivals |= offer if staying.bit_count() > 1 else offer & self.exits * bool(staying)
        found = [x for x in self.options if with_rivals & x.bit and not x.is_bookkeeping]
        return sorted(found, key=lambda each: (self._picks[each.decision].start, each.is_exit))

    def _add_options(self, decision: Decision) -> None:
        exits, first = {str(x): fate for x, fate in decision.exits.items()}, len(self.options) + 1
        for pick, name in enumerate(decision.names(self.scenario)):
            fate, is_added = exits.get(name), pick >= len(decision.options)
            stakes = tuple(None if fate is None else own[fate] for own in self._stakes)
            flags = is_added, name in decision.bookkeeping
            self.options.append(
                Option(first + pick, decision.name, name, fate is not None, stakes, *flags)
            )
        self._picks[decision.name] = range(first, len(self.options) + 1)

    def _refuse_namesakes(self) -> None:
        names = [option.name for option in self.options]
        for decision in self.ruleset.decisions.values():
            for name in decision.names(self.scenario)[len(decision.options) :]:
                if decision.varied and names.count(name) > 1:
                    raise InputError(
                        f"{self.scenario.name}: rules.manoeuvres: {self.ruleset.name} already has "
                        f"an option called '{name}'. Give the manoeuvre another name."
                    )

    def _refuse_many_actions(self) -> None:
        scenario = self.scenario
        if scenario.encounters and self.first_target + max(scenario.headcounts) > MOST_ACTIONS:
            raise InputError(
                f"{scenario.name}: encounters: with its options, {self.ruleset.name} has room for "
                f"{MOST_ACTIONS - self.first_target} foes in a day. Use fewer."
            )
        if len(self.action_names) > MOST_ACTIONS:
            raise RulesError(f"{self.ruleset.name} has more than {MOST_ACTIONS} actions")

    def _plan(self, step: Step) -> StepPlan:
        definition = self.ruleset.steps[step]
        if definition.decision is None:
            stops = definition.opens_round or definition.roll is not None
            return StepPlan(stops, definition.opens_round)
        decision = definition.decision
        return StepPlan(
            decision=list(self.ruleset.decisions).index(step),
            first_action=self._picks[decision.name].start,
            exits=sum(1 << option.value for option in decision.exits),
            words=tag_of(decision.options[0]) if decision.options else TARGETS,
            of_enemies=decision.is_target and not decision.of_allies,
            of_allies=decision.of_allies,
        )

    def _seat(self, kind: Kind) -> Seat:
        scenario, harm = self.scenario, self.ruleset.study.harm or Harm("")
        closed = sum(
            each.bit for each in self.options if each.is_exit and not each.stakes[kind.side]
        )
        open_ = []
        for decision in self.ruleset.decisions.values():
            actions = self._picks[decision.name]
            if decision.varied:
                closed |= kind.closed_rows << actions.start + len(decision.options) - 1
            picks = 2 ** len(actions) - 1 & ~self._rows_lacking(kind, decision, len(actions))
            if decision.options:
                picks &= ~(closed >> actions.start)
            open_ += in_words(picks, self.offer_words)
        capacity = scenario.capacity_of(kind) if scenario.measures_harm else 0
        return Seat(
            tuple(open_),
            kind.closed_rows,
            tuple(self._stakes[kind.side].get(fate) or 0.0 for fate in Fate),
            capacity,
            scenario.full_health_of(kind) if capacity and harm.health else 0,
        )

    def _rows_lacking(self, kind: Kind, decision: Decision, picks: int) -> int:
        held = {(within, name) for within, name, _ in kind.rows}
        rows = [(within, x) for within in decision.lists for x in self.scenario.row_names(within)]
        return sum((row not in held) << pick for pick, row in enumerate(rows, picks - len(rows)))

    def _encounter(self, number: int) -> EncounterPlan:
        scenario = self.scenario
        foes = scenario.encounters[number].foes if scenario.encounters else scenario.fighters_of(1)
        starts = tuple(
            Start(slot, value)
            for kind in scenario.kinds
            if (kind.encounter or 0) == number
            for name, value in kind.starts
            for slot in self._slots_of(kind.fighters, [name])
        )
        heroes = scenario.fighters_of(0) if number else ()
        restored = self.ruleset.restored if number and scenario.encounters[number - 1].rest else ()
        carried = self._slots_of(heroes, [name for name in self.carried if name not in restored])
        places = scenario.places_in(number)
        arrivals = [kind.arrives for kind in scenario.kinds for _ in kind.fighters]
        return EncounterPlan(
            sum(1 << foe for foe in foes),
            self._slots_of(heroes, restored),
            starts,
            (*carried, *(start.slot for start in starts)),
            tuple(scenario.place_number(places.get(n, "")) for n in range(len(arrivals))),
            tuple(arrivals),
            sum(1 << fighter for fighter, round_ in enumerate(arrivals) if round_ > 1),
            max(arrivals[fighter] for fighter in (*scenario.fighters_of(0), *foes)),
        )

    def _costs(self) -> CostPlan:
        costs, capacity = self.scenario.costs, self.scenario.heroes_capacity
        harm = self.ruleset.study.harm
        if not (harm and self.scenario.measures_harm):
            return CostPlan(costs.fallen, 0.0, (), ())
        wounds, health = (tuple(map(self.slot_of, each)) for each in (harm.wounds, harm.health))
        return CostPlan(costs.fallen, costs.hurt and costs.hurt / capacity, wounds, health)

    def slot_of(self, field: str) -> int:
        """Within a fighter."""
        return [slot.name for slot in self.fighter_slots].index(field)

    def _slots_of(self, fighters: Iterable[int], fields: Sequence[str]) -> tuple[int, ...]:
        """Within a row."""
        first, width = len(self.fight_slots), len(self.fighter_slots)
        return tuple(first + each * width + self.slot_of(f) for each in fighters for f in fields)


def in_words(bits: int, count: int) -> list[int]:
    """A set as a record holds it."""
    return [bits >> BITS * word & ALL_BITS for word in range(count)]
