"""JRPG Basic's abstract positions, from the Necropraxis blog and its commenters."""

from . import scripts
from .rules import ruleset

__all__ = ["ruleset", "scripts"]
