"""What an audit finds beyond its verdicts: rules of thumb, luck, pace, the spiral and the exits.

Private: only the names in `tiltyard.__all__` are kept from release to release.
"""
