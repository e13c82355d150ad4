"""What changes during a `classic-d20` fight. These fields are also what an agent observes."""

from ...engine import state
from ...engine.state import spanning
from ..manoeuvring import any_manoeuvre
from ..turns import KeepsOrder
from .keys import Character, Rules


class Fighter(KeepsOrder):
    sheet: Character
    hit_points: int = spanning(lambda scenario: [sheet.hit_points for sheet in scenario.sheets])


class Fight(state.Fight[Fighter]):
    rules: Rules
    # The action under way
    manoeuvre: int = any_manoeuvre()
    critical: bool
