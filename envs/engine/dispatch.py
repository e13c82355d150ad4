"""Joins a ruleset's steps into the one routine through which the engine calls them."""

import linecache
from functools import cache
from typing import cast

from .flow import MOST_STEPS, copy_fight
from .jit.memory import Routine
from .rolling import Dice
from .ruleset import Decision, Habit, Ruleset, StepDefinition
from .state import Header
from .table import FIRST, OVER, Table

# Source text, because numba cannot call through a table of functions.
_SOURCE = """
def perform(root, address, code, choice):
    'Cached code imports these modules, so its key must hold their names: {modules}'
    fight = Fight(address, root)
    table, rules = fight._table, fight.rules
    if code == OVER:
        pass{stops}{habits}
    for _ in range(MOST_STEPS):
        if fight.is_over:
            return table.finish(OVER){bookkeeping}
        else:
            break
    assert OVER < code <= LAST_STEP
    return table.finish(code)
"""
# No later step may read a field before its start, or what is carried over, is put back.
_AFTER_SETTING_UP = (
    "if fight._opening and not fight.is_over and OVER < code <= LAST_STEP: "
    "return table.finish(code)"
)


@cache
def dispatcher(ruleset: Ruleset) -> Routine:
    """`perform(root, address, code, choice)` acts on the fight at `address`.

    Given a step, it runs that and any bookkeeping after it, and gives the step that comes next.
    Given a habit's code, it gives that habit's pick.
    """
    names: dict[str, object] = {"__name__": __name__, "Fight": ruleset.fight, "Dice": Dice}
    names["varied"] = _varied
    names |= {"OVER": OVER, "MOST_STEPS": MOST_STEPS, "LAST_STEP": len(ruleset.steps)}
    stops = habits = bookkeeping = ""
    for step, definition in ruleset.steps.items():
        names[f"step_{step}"] = definition.function
        if decision := definition.decision:
            names[f"options_{step}"] = (*decision.options, *decision.varied)
        # With `.real`, a step that returns no plain number fails on its own line of this source.
        run = f"code = step_{step}(fight, rules, {_last_arguments(step, definition)}).real"
        body = f"table.last_step = {step}", run, *[_AFTER_SETTING_UP] * (step == FIRST)
        if definition.roll or definition.decision or definition.opens_round:
            stops += _branch(1, step, *body)
        else:
            bookkeeping += _branch(2, step, *body)
    for (script, step), code in ruleset.habit_codes.items():
        habit = names[f"habit_{code}"] = ruleset.scripts[script][step]
        pick = _choice_made(f"habit_{code}(fight, rules)", habit, ruleset.decisions[step])
        habits += _branch(1, code, f"return table.finish({pick})")
    modules = " ".join(sorted({step.function.__module__ for step in ruleset.steps.values()}))
    source = _SOURCE.format(modules=modules, stops=stops, habits=habits, bookkeeping=bookkeeping)
    file = f"<steps of {ruleset.name}>"
    linecache.cache[file] = len(source), None, source.splitlines(keepends=True), file
    exec(compile(source, file, "exec"), names)
    return cast(Routine, names["perform"])


def _last_arguments(step: int, definition: StepDefinition) -> str:
    decision = definition.decision
    if decision is None:
        return "Dice(address, root)" if definition.roll else ""
    if decision.varied:
        words = len(decision.options)
        return f"options_{step}[min(choice, {words})], max(0, choice - {words - 1})"
    return "fight._enemy(choice)" if decision.is_target else f"options_{step}[choice]"


def _choice_made(call: str, habit: Habit, decision: Decision) -> str:
    if decision.varied and habit.__annotations__.get("return") is int:
        plain, last = decision.varied[0].value, len(decision.options) - 1
        return f"varied({call}, {plain}, {last})"
    return f"{call}.{'index' if decision.is_target else 'value'}"


def _varied(row: int, plain: int, last: int) -> int:
    return last + row if row else plain


def _branch(depth: int, code: int, *body: str) -> str:
    start = "\n" + "    " * depth
    return f"{start}elif code == {code}:" + "".join(f"{start}    {line}" for line in body)


class RecordingTable(Table):
    """A table that also keeps the last call of a plug-in's steps, so that it can be run again."""

    keeps_calls: bool
    before: int  # the address of a copy of the fight
    code: int  # 0 where what is kept is a whole step of a batch's fight, and `choice` its action
    choice: int

    def keep(self, fight: int, code: int, choice: int) -> None:
        self.code, self.choice = code, choice
        copy_fight(fight, Header(self.before, self._root))


@cache
def recorder(ruleset: Ruleset) -> Routine:
    """The dispatcher, keeping its calls on the table."""
    perform = dispatcher(ruleset)

    def record(root: int, address: int, code: int, choice: int) -> int:
        table = RecordingTable(root, root)
        if table.keeps_calls:
            table.keep(address, code, choice)
        try:
            return perform(root, address, code, choice)
        except Exception:  # C would print it. `Table.invoke` sees that the call did not finish
            return OVER

    return record
