"""JoRunequest: Paul Kemper's RuneQuest 3 with Jorune's advantage roll."""

from . import scripts
from .rules import ruleset

__all__ = ["ruleset", "scripts"]
