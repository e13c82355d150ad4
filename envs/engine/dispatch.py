"""Joins a ruleset's steps into the one routine through which the engine calls them."""

from functools import cache
from typing import cast

from .memory import Routine
from .rolling import Dice
from .ruleset import Ruleset

_SOURCE = """
def perform(root, address, code, choice):
    fight = Fight(address, root)
    {branches}else:
        return 0
    return fight._table.finish(result)
"""


@cache
def dispatcher(ruleset: Ruleset) -> Routine:
    """`perform(root, address, code, choice)` runs step or habit `code` on the fight at `address`.

    It is written as source text because numba cannot call through a table of functions.
    """
    names: dict[str, object] = {"__name__": __name__, "Fight": ruleset.fight, "Dice": Dice}
    calls = {}
    for step, definition in ruleset.steps.items():
        names[f"step_{step}"] = definition.function
        extra = ""
        if definition.roll:
            extra = "Dice(address, root)"
        elif definition.decision and definition.decision.is_target:
            extra = "fight._enemy(choice)"
        elif definition.decision:
            names[f"options_{step}"] = definition.decision.options
            extra = f"options_{step}[choice]"
        calls[int(step)] = f"step_{step}(fight, fight.rules, {extra})"
    for (script, step), code in ruleset.habit_codes.items():
        names[f"habit_{code}"] = ruleset.scripts[script][step]
        number = "index" if ruleset.decisions[step].is_target else "value"
        calls[code] = f"habit_{code}(fight, fight.rules).{number}"

    branches = "el".join(
        f"if code == {code}:\n        result = {call}\n    " for code, call in calls.items()
    )
    source = _SOURCE.format(branches=branches)
    exec(compile(source, f"<steps of {ruleset.name}>", "exec"), names)
    return cast(Routine, names["perform"])
