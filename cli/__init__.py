"""The command line: parse, call, print.

Private: only the names in `tiltyard.__all__` are kept from release to release.
"""
