"""An audit in words, tables and charts.

Private: only the names in `tiltyard.__all__` are kept from release to release.
"""
