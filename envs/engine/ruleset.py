"""How a ruleset declares its steps, rolls, decisions and scripted habits."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Protocol, cast, get_args, get_type_hints

from pydantic import Field

from ..errors import RulesError, suggest
from ..settings import Settings, Sheet, Words
from ..spelling import NAME
from ..study import Study
from .jit.views import layout, member_class
from .state import FIRST_OWN_SLOT, Fate, Fight, Fighter, Figures, Step

StepFunction = Callable[..., Step]
Habit = Callable[..., Words | Fighter | int]


def whole(default: int, *, least: int, most: int) -> int:
    """Declare a key that is a whole number, with its default and its limits."""
    return Field(default, strict=True, ge=least, le=most)


@dataclass(frozen=True)
class Roll:
    name: str
    # Input randomness comes before a choice and informs it; output randomness follows one.
    randomness: Literal["input", "output"]


@dataclass(frozen=True)
class RowList:
    """A list that a scenario may fill, whose rows can be a decision's options."""

    row: type[Settings]
    rows: Mapping[str, Settings] = field(default_factory=dict)  # until the scenario gives others
    given_only: bool = False  # a fighter has none unless given, and not all


@dataclass(frozen=True)
class Decision:
    """Of options, or if it has none, of an enemy, an ally or a place."""

    name: str
    options: tuple[Words, ...]  # those that every scenario has
    exits: Mapping[Words, Fate]
    varied: tuple[Words, ...] = ()  # the option, if any, of which those in `more` are variants
    of_allies: bool = False
    of_places: bool = False
    more: Callable[[Any], Sequence[str]] | None = None  # the next options, given the scenario
    lists: tuple[str, ...] = ()  # those whose rows are the last options
    bookkeeping: tuple[str, ...] = ()  # options that get no verdict

    def names(self, scenario: Any) -> list[str]:
        """Of its options."""
        rows = (row for name in self.lists for row in scenario.row_names(name))
        return [*map(str, self.options), *(self.more(scenario) if self.more else ()), *rows]

    @property
    def is_target(self) -> bool:
        return not (self.options or self.more or self.lists or self.of_places)


def _manoeuvres(scenario: Any) -> list[str]:
    return [move.name for move in scenario.rules.moves[1:]]


@dataclass(frozen=True)
class StepDefinition:
    function: StepFunction
    roll: Roll | None = None
    decision: Decision | None = None
    opens_round: bool = False


class Debugger(Protocol):
    """Places the mistakes of a ruleset that a user wrote, in the user's own file."""

    def place_of_field(self, owner: type, name: str) -> Any: ...
    def explain_compiling(self, ruleset: "Ruleset", error: Exception) -> RulesError: ...
    def explain_running(self, game: Any, table: Any, problem: str) -> RulesError: ...


class MachineCode(Protocol):
    """A routine that may give way to a faster one, once it has been used enough to repay that."""

    address: int

    def ran_for(self, seconds: float) -> None: ...


@dataclass(eq=False)
class Ruleset:
    """A game. Its first step starts each fight, and each step returns the next."""

    name: str
    fight: type[Fight[Any]]
    credit: str = ""
    # Takes a scenario, and gives the readings and stand-ins that its verdicts rest on.
    assumptions: Callable[[Any], Iterable[str]] = lambda _: ()
    weapons: Mapping[str, Settings] = field(default_factory=dict)
    # Takes a scenario and one of its kinds of fighter, and gives that kind's `figures`.
    figures: Callable[[Any, Any], Figures] = lambda scenario, kind: Figures()
    # Takes the rules, and gives those under which the sides have traded places: the same ones
    # where they treat both alike, and None where no setting does that.
    turned_round: Callable[[Any], Settings | None] = lambda _: None
    # Takes the rules, and says whether fighters of one kind could trade places unnoticed: no field
    # names a fighter, nobody picks in secret, and nothing turns on who is listed first. The solver
    # then keeps one state for all such arrangements. Without it the solver tests for this as it
    # goes, which takes longer.
    treats_twins_alike: Callable[[Any], bool] = lambda _: False
    study: Study = field(default_factory=Study)
    # The fighter's fields that last from one encounter to the next, and those that a rest puts
    # back as the first step sets them. Each is by default those of the study's `Harm`.
    carries: Sequence[str] | None = None
    rest_restores: Sequence[str] | None = None
    steps: dict[Step, StepDefinition] = field(default_factory=dict, init=False)
    scripts: dict[str, Mapping[Step, Habit]] = field(default_factory=dict, init=False)
    debugger: Debugger | None = field(default=None, init=False)
    # A rules file's: what takes a game and gives its code, and the text that it came from
    code_for: Callable[[Any], MachineCode] | None = field(default=None, init=False)
    file: str = field(default="", init=False)  # as the scenario names it; empty if it is bundled
    text: str = field(default="", init=False)
    # What only rules files have, through `RuntimeFight`
    endings: tuple[str, ...] = field(default=(), init=False)  # that they declare. "" has no name
    events: tuple[str, ...] = field(default=(), init=False)  # that happen to a fighter
    lists: Mapping[str, RowList] = field(default_factory=dict, init=False)
    uses_map: Literal["never", "optional", "required"] = field(default="never", init=False)
    tags: tuple[str, ...] = field(default=(), init=False)  # of places, that the rules test
    # Takes a scenario, and gives the same game without what that has no use for.
    fitted: "Callable[[Any], Ruleset] | None" = field(default=None, init=False)

    def __post_init__(self) -> None:
        if not (isinstance(self.name, str) and NAME.fullmatch(self.name)):
            raise RulesError('a ruleset\'s name is small letters, digits and hyphens: "my-game"')
        bases = getattr(self.fight, "__orig_bases__", [None])
        fighter = (get_args(bases[0]) or [None])[0]
        if not (isinstance(fighter, type) and issubclass(fighter, Fighter)):
            raise RulesError("a ruleset needs a class such as `class MyFight(Fight[MyFighter])`")
        self.check_field_names()

    def check_field_names(self) -> None:
        harm = self.study.harm
        named = {"carries": self.carries, "rest_restores": self.rest_restores}
        if harm:
            named |= {f"Harm's {key}": getattr(harm, key) for key in ("wounds", "health", "armour")}
        for what, names in named.items():
            if isinstance(names, str):
                raise RulesError(f'{what} is a tuple of names. Write ("{names}",), with the comma.')
            for name in names or ():
                if name not in self.fields:
                    raise RulesError(
                        f"{what} names '{name}', which is no field of {self.fighter.__name__}. "
                        f"{suggest(name, self.fields)}"
                    )

    @property
    def fields(self) -> list[str]:
        """The names of those that it adds to every fighter's."""
        return list(layout(self.fighter))[FIRST_OWN_SLOT:]

    @property
    def carried(self) -> tuple[str, ...]:
        marked = self._harm_fields if self.carries is None else self.carries
        return tuple(dict.fromkeys([*marked, *self.fighter._spent]))

    @property
    def restored(self) -> tuple[str, ...]:
        marked = self._harm_fields if self.rest_restores is None else self.rest_restores
        return tuple(name for name in self.carried if name in marked)

    @property
    def _harm_fields(self) -> tuple[str, ...]:
        return self.study.harm.fields if self.study.harm else ()

    @property
    def is_rules_file(self) -> bool:
        return self.code_for is not None

    @property
    def fighter(self) -> type[Fighter]:
        return cast(type[Fighter], member_class(self.fight))

    @property
    def rules(self) -> type[Settings]:
        return cast(type[Settings], layout(self.fight)["rules"].kind)

    @property
    def sheet(self) -> type[Sheet]:
        return cast(type[Sheet], layout(self.fighter)["sheet"].kind)

    @property
    def decisions(self) -> dict[Step, Decision]:
        return {step: each.decision for step, each in self.steps.items() if each.decision}

    def step(self, *, opens_round: bool = False) -> Callable[[StepFunction], Step]:
        """Bookkeeping: `def step(fight, rules)`."""
        return lambda function: self._add(StepDefinition(function, opens_round=opens_round))

    def roll(
        self, name: str, randomness: Literal["input", "output"], *, opens_round: bool = False
    ) -> Callable[[StepFunction], Step]:
        """One named roll, of any number of dice: `def step(fight, rules, dice)`."""
        if randomness not in ("input", "output"):
            raise RulesError('a roll is "input" if it informs a choice, and otherwise "output"')
        roll = Roll(name, randomness)
        return lambda function: self._add(StepDefinition(function, roll, None, opens_round))

    def decision(
        self, name: str, *, exits: Mapping[Words, Fate] | None = None, varied: Words | None = None
    ) -> Callable[[StepFunction], Step]:
        """One choice, carried out: `def step(fight, rules, choice)`.

        The annotation of `choice` gives the options: a `Words` class, or the fighter class
        to choose an enemy. `exits` marks the options that leave the fight, and at which stake.

        With `varied`, each of `rules.moves` after the first is an option too. The step gets that
        word for it, and its row as a further argument, which is 0 for any fixed option.
        """
        if not (isinstance(name, str) and NAME.fullmatch(name)):
            raise RulesError('name a decision in small letters and hyphens: `decision("move")`')
        if any(fate not in (Fate.RETREATED, Fate.SURRENDERED) for fate in (exits or {}).values()):
            raise RulesError(
                "an exit's fate is Fate.RETREATED or Fate.SURRENDERED, which have stakes. Leave an "
                "option that puts its chooser out off `exits`, and let its step `remove` them"
            )

        def add(function: StepFunction) -> Step:
            if any(name == other.name for other in self.decisions.values()):
                raise RulesError(f"{self.name} has two decisions called '{name}'")
            third = [*inspect.signature(function).parameters, "", "", ""][2]
            choice = get_type_hints(function).get(third)
            if not (isinstance(choice, type) and issubclass(choice, Words | Fighter)):
                raise RulesError(
                    "a decision takes `(fight, rules, choice: X)`, where X is the Words class of "
                    "its options, or the fighter class"
                )
            options = () if issubclass(choice, Fighter) else tuple(choice)
            for word in (*(exits or {}), *([] if varied is None else [varied])):
                if not any(word is option for option in options):
                    raise RulesError(f"{word!r} is not one of this decision's own options")
            decision = Decision(name, options, exits or {})
            if varied is not None:
                decision = replace(decision, varied=(varied,), more=_manoeuvres)
            return self._add(StepDefinition(function, decision=decision))

        return add

    def script(self, name: str, habits: Mapping[Step, Habit]) -> None:
        """A scripted agent: for each decision, `def habit(fight, rules)` gives its pick.

        Where it has no habit, or its pick is not legal, it takes the first option that is no exit.
        A habit that is annotated to return an int gives the row of a manoeuvre, or 0 for none.
        """
        if name in ("optimal", "random"):
            raise RulesError(f"'{name}' is a built-in agent. Call the script something else")
        if not all(step in self.decisions and callable(habits[step]) for step in habits):
            raise RulesError("a script is `{decision: habit}`, with a decision's step as each key")
        self.scripts[name] = habits

    @property
    def habit_codes(self) -> dict[tuple[str, Step], int]:
        """Habits are performed like steps, and numbered after them."""
        habits = [(name, step) for name, script in self.scripts.items() for step in script]
        return {habit: code for code, habit in enumerate(habits, len(self.steps) + 1)}

    def _add(self, definition: StepDefinition) -> Step:
        wanted = ["fight", "rules", *["dice"] * bool(definition.roll)]
        if definition.decision:
            wanted += ["choice", *["row"] * len(definition.decision.varied)]
        if len(inspect.signature(definition.function).parameters) != len(wanted):
            raise RulesError(f"this step must take `({', '.join(wanted)})`")
        step = Step(len(self.steps) + 1)
        self.steps[step] = definition
        return step
