"""Joins a ruleset's steps into the one routine through which the engine calls them."""

from functools import cache
from typing import cast

from .flow import MOST_STEPS
from .memory import Routine
from .rolling import Dice
from .ruleset import Ruleset, StepDefinition
from .table import OVER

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
    return table.finish(code)
"""


@cache
def dispatcher(ruleset: Ruleset) -> Routine:
    """`perform(root, address, code, choice)` acts on the fight at `address`.

    Given a step, it runs that and any bookkeeping after it, and gives the step that comes next.
    Given a habit's code, it gives that habit's pick.
    """
    names: dict[str, object] = {"__name__": __name__, "Fight": ruleset.fight, "Dice": Dice}
    names |= {"OVER": OVER, "MOST_STEPS": MOST_STEPS}
    stops = habits = bookkeeping = ""
    for step, definition in ruleset.steps.items():
        names[f"step_{step}"] = definition.function
        names[f"options_{step}"] = definition.decision.options if definition.decision else ()
        run = f"code = step_{step}(fight, rules, {_last_argument(step, definition)})"
        if definition.roll or definition.decision or definition.opens_round:
            stops += _branch(1, step, f"table.last_step = {step}", run)
        else:
            bookkeeping += _branch(2, step, f"table.last_step = {step}", run)
    for (script, step), code in ruleset.habit_codes.items():
        names[f"habit_{code}"] = ruleset.scripts[script][step]
        number = "index" if ruleset.decisions[step].is_target else "value"
        habits += _branch(1, code, f"return table.finish(habit_{code}(fight, rules).{number})")
    modules = " ".join(sorted({step.function.__module__ for step in ruleset.steps.values()}))
    source = _SOURCE.format(modules=modules, stops=stops, habits=habits, bookkeeping=bookkeeping)
    exec(compile(source, f"<steps of {ruleset.name}>", "exec"), names)
    return cast(Routine, names["perform"])


def _last_argument(step: int, definition: StepDefinition) -> str:
    if definition.decision is None:
        return "Dice(address, root)" if definition.roll else ""
    return "fight._enemy(choice)" if definition.decision.is_target else f"options_{step}[choice]"


def _branch(depth: int, code: int, *body: str) -> str:
    start = "\n" + "    " * depth
    return f"{start}elif code == {code}:" + "".join(f"{start}    {line}" for line in body)
