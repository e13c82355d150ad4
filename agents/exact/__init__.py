"""The exact solver: the graph of a fight, its values, and best play.

Private: only the names in `tiltyard.__all__` are kept from release to release.
"""
