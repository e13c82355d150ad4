"""Has a second process compile kernels into the cache, while this one compiles the rules.

numba compiles on one core, and holds the GIL. This module is light, since every command loads it.
"""

import atexit
import json
import os
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import cache

from .cache import is_empty

# By `module:kernel`: the names of its arrays that have two axes, its tuples' arrays included
_wanted: dict[str, str] = {}


def expect(kernels: Mapping[str, str]) -> None:
    """Name those that this run may come to need, in the order in which to compile them."""
    _wanted.update(kernels)
    if is_empty():  # so there is no need to wait for the imports to find that out
        start()


@cache
def start() -> None:
    """For when something is missing from the cache. If the helper fails, nothing is lost."""
    if not _wanted:
        return
    from loky import cpu_count

    with suppress(OSError):
        if cpu_count() > 1:
            helper = subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.precompile", json.dumps(_wanted)],
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
            atexit.register(helper.wait)
            atexit.register(helper.kill)  # the last to be registered runs first
