"""Whoever makes a side's choices: random, scripted, exact and trained.

Private: only the names in `tiltyard.__all__` are kept from release to release.
"""
