"""The combat of Them Deeper Bones, from its third design diary."""

from . import scripts
from .rules import ruleset

__all__ = ["ruleset", "scripts"]
