"""The combat of Skyrealms of Jorune (SkyRealms Publishing), as the Drolleries blog describes it."""

from . import scripts
from .rules import ruleset

__all__ = ["ruleset", "scripts"]
