"""The solver's memory limit, as users write it."""

import re

from ...envs.errors import InputError

DEFAULT_MEMORY = "1.5GB"

_UNITS = {"m": 10**6, "g": 10**9, "t": 10**12}


def parse_size(size: str | float) -> int:
    """Bytes, from "500MB", "4GB" or a number of gigabytes."""
    match = re.fullmatch(r"([0-9]{1,9}(?:\.[0-9]+)?) ?(?:([mgt])i?b?)?", str(size).strip().lower())
    amount = int(float(match[1]) * _UNITS[match[2] or "g"]) if match else 0
    if not 10**6 <= amount <= 10**13:
        raise InputError(
            f"--max-memory {size}: write a size from 1MB to 10TB, such as 500MB or 4GB."
        )
    return amount


def describe_size(amount: int) -> str:
    return f"{amount / 10**9:g} GB" if amount >= 10**9 else f"{amount / 10**6:g} MB"
