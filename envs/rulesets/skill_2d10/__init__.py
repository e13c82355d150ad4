"""Combat as 2d10 skill checks, from the Compromise and Conceit blog."""

from . import scripts
from .rules import ruleset

__all__ = ["ruleset", "scripts"]
