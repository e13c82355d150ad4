"""Colin's 2d8 redesign of Skyrealms of Jorune's combat, from the Drolleries blog."""

from . import scripts
from .rules import ruleset

__all__ = ["ruleset", "scripts"]
