"""Dice, scenarios, the engine, the rulesets and the environment adapters.

Private: only the names in `tiltyard.__all__` are kept from release to release.
"""
