"""The conformance check: does a ruleset keep the promises that every verdict rests on?

Private: only the names in `tiltyard.__all__` are kept from release to release.
"""
