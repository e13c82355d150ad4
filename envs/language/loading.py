"""Makes a ruleset of a rules file."""

from collections.abc import Iterator
from functools import lru_cache, partial
from pathlib import Path
from typing import NoReturn

from ..dice.notation import DEPTH
from ..engine.game import Game
from ..engine.ruleset import Decision, Ruleset, StepDefinition
from ..engine.scenario import Scenario
from ..engine.state import Between, Fight, Fighter, Step
from ..settings import Settings, Sheet
from .backend.tiers import TieredCode, code_of
from .classes import key_tables, slot_names, state_classes, words_class
from .compiling.assembly import Assembly, Sort, Stop, Variable
from .compiling.changes import FATES
from .compiling.rolls import EXPLODING
from .compiling.rounds import assemble
from .debugger import RulesDebugger
from .fitting import Uses, uses_of
from .linking import Linked
from .lists import row_lists
from .reading import syntax as s
from .reading.headings import parse
from .studying import study_of

_OF_PLACES = "places", "routes"


def starter() -> str:
    """A small game to begin one's own from."""
    return Path(__file__).with_name("starter.rules").read_text(encoding="utf-8")


@lru_cache(maxsize=64)
def ruleset_from(text: str, file: str = "my-game.rules") -> Ruleset:
    """One object for one text, so that two scenarios of it can be equal."""
    return _Game(text, Path(file).name, file).whole


@lru_cache
def bundled_ruleset(name: str) -> Ruleset:
    path = Path(__file__).with_name("games") / f"{name}.rules"
    return _Game(path.read_text(encoding="utf-8"), path.name, "").whole


class _Game:
    """A rules file, and the keys that all of its rulesets share.

    Where fighters `may have` things, each scenario gets a ruleset without those that it lacks.
    """

    def __init__(self, text: str, name: str, file: str) -> None:
        self.text, self.file, self.assembly = text, file, assemble(parse(text, name))
        self.tables, self.lists = key_tables(self.assembly), row_lists(self.assembly)
        self._folded_for = lru_cache(maxsize=64)(self._folded)
        self.whole = self._ruleset(self.assembly)

    def _ruleset(self, assembly: Assembly) -> Ruleset:
        ruleset = _Maker(assembly).ruleset(self.tables)
        ruleset.text, ruleset.file, ruleset.lists = self.text, self.file, self.lists
        ruleset.uses_map = "optional" if _has_places(self.assembly.book) else "never"
        ruleset.fitted = self._fitted if self.assembly.is_outline else None
        return ruleset

    def _fitted(self, *scenarios: Scenario) -> Ruleset:
        """One that plays them all."""
        return self._folded_for(uses_of(self.assembly, scenarios))

    def _folded(self, uses: Uses) -> Ruleset:
        return self._ruleset(assemble(uses.folded(self.assembly.book), self.assembly.tags))


class _Maker:
    def __init__(self, assembly: Assembly) -> None:
        self._assembly = assembly
        used = {
            getattr(x.operand, part, None) for x in assembly.code for part in ("variable", "owner")
        }
        used |= {each.variable for each in assembly.code} | {each.second for each in assembly.code}
        kept = [
            x
            for x in assembly.everything
            if x.changes or x.is_engines or (x.is_local and x in used and not x.is_register)
        ]
        header = [each for each in kept if each.name in ("_actor", "_target")]
        self._fight = slot_names([x for x in kept if not x.is_fighters and x not in header], Fight)
        self._fighter = slot_names([each for each in kept if each.is_fighters], Fighter)
        self._names = {each: each.name for each in header} | self._fight | self._fighter
        self._link = lru_cache(maxsize=8)(partial(Linked, assembly, self._names))
        self._last: tuple[Scenario, Linked] | None = None

    def linked(self, scenario: Scenario) -> Linked:
        last = self._last  # since a scenario with many rows is slow to hash
        if last is None or last[0] is not scenario:
            last = self._last = scenario, self._link(scenario)
        return last[1]

    def ruleset(self, tables: tuple[type[Settings], type[Sheet]]) -> Ruleset:
        assembly, book = self._assembly, self._assembly.book
        fight = state_classes(
            tables,
            {name: self._field(variable) for variable, name in self._fight.items()},
            {name: self._field(variable) for variable, name in self._fighter.items()},
            lambda is_fighters: tuple(
                name
                for variable, name in (self._fighter if is_fighters else self._fight).items()
                if variable.sort is Sort.FIGHTER
            ),
        )
        lasts = {name: self._lasts(variable) for variable, name in self._fighter.items()}
        ruleset = Ruleset(
            book.name,
            fight,
            credit=book.credit or f"{book.name}, a game from a rules file",
            assumptions=self._assumptions,
            figures=lambda scenario, kind: self.linked(scenario).kit(kind),
            study=study_of(assembly, self._names, self.linked),
            carries=[name for name in lasts if lasts[name] != "fight"],
            rest_restores=[name for name in lasts if lasts[name] == "rest"],
        )
        for step, stop in enumerate(assembly.stops, 1):
            ruleset.steps[Step(step)] = self._step(stop)
        ruleset.script("sensible", {x: ruleset.steps[x].function for x in ruleset.decisions})
        ruleset.code_for, ruleset.tags = self._code_for, tuple(assembly.tags)
        ruleset.endings, ruleset.events = tuple(assembly.endings), tuple(assembly.events)
        ruleset.debugger = RulesDebugger(self._names, self.linked)
        return ruleset

    def _code_for(self, game: Game) -> TieredCode:
        return code_of(self.linked(game.scenario).bytecode, game.row_layout)

    def _field(self, variable: Variable) -> tuple[type, object]:
        if variable.sort is Sort.FLAG and not (variable.is_timed or variable.is_scratch):
            return bool, None
        low, high = (partial(self._end, variable, end) for end in (0, 1))
        is_named = variable.sort is not Sort.NUMBER
        names = partial(self._name_of, variable) if is_named else None
        return int, Between(low, high, names, variable.is_fighters and variable.is_local)

    def _end(self, variable: Variable, end: int, scenario: Scenario) -> int:
        return self.linked(scenario).range_of(variable)[end]

    def _name_of(self, variable: Variable, scenario: Scenario, value: int) -> str:
        if variable.sort is Sort.FIGHTER:
            return ["nobody", *scenario.fighter_names][value]
        if variable.sort is Sort.PLACE:
            return ["nowhere", *scenario.places][value]
        if variable.sort is Sort.ROW:
            return self.linked(scenario).held.rows[value - 1][1] if value else "none"
        if variable.sort is Sort.WORD:
            return self._assembly.words[value].replace("_", "-")
        return ("no", "yes")[value] if value < 2 else f"for {value - 1} turn{'s' * (value > 2)}"

    def _lasts(self, variable: Variable) -> str:
        if variable.entry is None:
            return "fight"
        is_health = self._assembly.health and self._assembly.health.variable is variable
        is_lasting = variable.is_key or is_health or variable.entry.out_at
        return variable.entry.lasts or ("rest" if is_lasting else "fight")

    def _assumptions(self, scenario: Scenario) -> Iterator[str]:
        book = self._assembly.book
        yield from book.assumptions
        if book.initiative and not book.initiative.ties_in_order:
            yield "Our stand-in: a fair draw breaks a tie in turn order."
        rolled = {each.variable.start for each in self._assembly.code if each.variable}
        if EXPLODING in rolled:
            yield f"Our stand-in: an exploding die is rolled again at most {DEPTH} times."

    def _step(self, stop: Stop) -> StepDefinition:
        def function(*_: object) -> NoReturn:
            raise NotImplementedError("the game's machine code performs it, and this only names it")

        def numbers(scenario: Scenario) -> list[str]:
            return list(map(str, self.linked(scenario).numbers_of(stop)))

        function.__name__ = f"{stop.name} (line {stop.at.line})"
        if not stop.is_choice:
            return StepDefinition(function, stop.roll, None, stop.opens_round)
        options = tuple(words_class(stop.name, stop.options)) if stop.options else ()
        exits = {
            x: FATES[how] for x, how in zip(options, stop.options.values(), strict=True) if how
        }
        decision = Decision(
            stop.name,
            options,
            exits,
            of_allies=stop.circle == "allies",
            of_places=stop.circle == "places",
            more=numbers if stop.numbers else None,
            lists=tuple(stop.lists),
            bookkeeping=tuple(name.replace("_", "-") for name in stop.bookkeeping),
        )
        return StepDefinition(function, decision=decision)


def _has_places(book: s.Rulebook) -> bool:
    return any(
        isinstance(x, s.Survey | s.Movement) or (isinstance(x, s.Among) and x.group in _OF_PLACES)
        for x in book.everything()
    )
