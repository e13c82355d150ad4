"""All that a plug-in needs to define a game. docs/plugins.md is its manual.

These names are public, and so are those of their members that the manual lists.
"""

from .envs.charts import Chart
from .envs.dice import Die
from .envs.engine.rolling import Dice
from .envs.engine.ruleset import Ruleset, whole
from .envs.engine.state import Fate, Fight, Fighter, Step, between, secret
from .envs.settings import Settings, Sheet, Words
from .envs.study import Cue, Harm, Study

__all__ = [
    "Chart",
    "Cue",
    "Dice",
    "Die",
    "Fate",
    "Fight",
    "Fighter",
    "Harm",
    "Ruleset",
    "Settings",
    "Sheet",
    "Step",
    "Study",
    "Words",
    "between",
    "secret",
    "whole",
]
