"""The engine that samples, enumerates and replays any ruleset.

Private: only the names in `tiltyard.__all__` are kept from release to release.
"""
