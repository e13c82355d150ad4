"""How long a party's first look takes, cold and after an edit, and how long one question does.

python benchmarks/first_look.py SCENARIO EDIT [QUESTION]

EDIT is as for --set, and QUESTION as for --only. The kernels should be compiled already.
"""

import sys
import time
from contextlib import suppress
from typing import Any

import tiltyard


class HeardError(Exception):
    pass


def stop(_: object) -> None:
    raise HeardError


def timed(what: str, **arguments: Any) -> None:
    began = time.perf_counter()
    with suppress(HeardError):
        tiltyard.audit(sys.argv[1], quick=True, **arguments)
    print(f"{what}: {time.perf_counter() - began:.1f} s", flush=True)


seed = time.time_ns() % 2**31  # of its own, so that no planner is found in the cache
timed("First look", seed=seed, on_settling=stop)
timed("After the edit", seed=seed, overrides=[sys.argv[2]], on_settling=stop)
for question in sys.argv[3:]:
    timed("One question", seed=seed + 1, only=[question])
