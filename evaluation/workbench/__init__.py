"""The commands that try changes: compare, sweep, matchups, tune and play.

Private: only the names in `tiltyard.__all__` are kept from release to release.
"""
