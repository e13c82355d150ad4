"""What changes during a `skill-2d10` fight. These fields are also what an agent observes."""

from typing import Any

from ...engine import state
from ...engine.state import between, spanning
from ..turns import Declarer
from .keys import Character, Rules


def _best_shield_roll(scenario: Any) -> int:
    rules, shields = scenario.rules, any(sheet.shield for sheet in scenario.sheets)
    return int(rules.check_dice.totals[-1] - rules.take_10) * shields


class Fighter(Declarer):
    sheet: Character
    wounds: int = spanning(lambda scenario: [sheet.fortitude - 1 for sheet in scenario.sheets])
    order: int = between(0, lambda scenario: len(scenario.sheets))  # their place in every round
    shield_roll: int = between(0, _best_shield_roll)  # by how much it beat taking 10
    defensive: bool


class Fight(state.Fight[Fighter]):
    rules: Rules
