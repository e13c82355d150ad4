"""Solving, evaluating and auditing a scenario, and the report.

Private: only the names in `tiltyard.__all__` are kept from release to release.
"""
