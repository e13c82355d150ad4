"""The hit-point game of the d20 System, cut down to what most of its editions share."""

from . import scripts
from .rules import ruleset

__all__ = ["ruleset", "scripts"]
