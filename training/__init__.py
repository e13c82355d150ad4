"""Self-play and checkpoints.

Private: only the names in `tiltyard.__all__` are kept from release to release.
"""
