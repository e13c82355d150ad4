"""Measures the figures in docs/benchmarks.md, on one core. Takes about eight minutes.

Usage: python benchmarks/run.py [compile] [solve] [audit] [rulesets] [steps] [refusal] [training]
"""

import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator

import gymnasium
import numpy as np

import tiltyard

Row = tuple[str, str, str]  # what, measured, target
DUELS = ("drolleries", "drolleries/exits")
REPEATS = 5


# A process inherits its parent's peak memory, so each command gets a small parent of its own.
WATCHER = """
import resource, subprocess, sys, time
began = time.perf_counter()
code = subprocess.run(sys.argv[1:], capture_output=True).returncode
print(code, time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def command(*arguments: str, expect: int = 0, **environment: str) -> tuple[float, float]:
    """The seconds and peak gigabytes of one whole `tiltyard` process."""
    line = [sys.executable, "-c", WATCHER, sys.executable, "-m", "tiltyard", *arguments]
    with tempfile.TemporaryDirectory() as folder:
        output = subprocess.check_output(line, cwd=folder, env=os.environ | environment)
    code, seconds, peak = map(float, output.split())
    if code != expect:
        raise SystemExit(f"`tiltyard {' '.join(arguments)}` did not exit with {expect}")
    return seconds, peak * (1 if sys.platform == "darwin" else 1024) / 1e9


def repeated(measure: Callable[[], float], digits: int) -> str:
    """The median and the range."""
    measure()  # to warm up
    found = [measure() for _ in range(REPEATS)]
    middle, low, high = (f"{f(found):.{digits}f}" for f in (statistics.median, min, max))
    return f"{middle} ({low} to {high})"


def compile_time() -> Iterator[Row]:
    job = ("audit", "drolleries/exits", "--train", "1")
    with tempfile.TemporaryDirectory() as cache:
        cold, warm = (command(*job, TILTYARD_CACHE=cache)[0] for _ in range(2))
    yield (
        "First-run compile of the main job (cold run less warm run)",
        f"{cold - warm:.0f} s",
        "40 s",
    )


def solve() -> Iterator[Row]:
    for name in DUELS:
        seconds = repeated(lambda name=name: tiltyard.solve(name).seconds, 2)
        yield f"Explore and solve `{name}`", f"{seconds} s", "1 s"


def audit() -> Iterator[Row]:
    for name in DUELS:
        seconds = repeated(lambda name=name: command("audit", name)[0], 1)
        yield f"`tiltyard audit {name}`, whole process", f"{seconds} s", "10 s"


def rulesets() -> Iterator[Row]:
    for ruleset in dict.fromkeys(each.ruleset for each in tiltyard.list_scenarios().scenarios):
        if ruleset not in DUELS:
            command("solve", ruleset)  # to warm up
            plain, exits = (command("audit", name)[0] for name in (ruleset, f"{ruleset}/exits"))
            what = f"`tiltyard audit {ruleset}`, and with exits, whole process"
            yield what, f"{plain:.1f} s, {exits:.1f} s", "30 s"


def step_rate(step: Callable[[np.ndarray], object], masks: Callable[[], np.ndarray]) -> float:
    """Millions of steps a second, choosing the first legal action. Choosing is timed too."""
    began = time.perf_counter()
    for _ in range(1000):
        actions = masks().argmax(-1)
        step(actions)
    return 1000 * actions.size / (time.perf_counter() - began) / 1e6


def steps() -> Iterator[Row]:
    for name in (*DUELS, "drolleries/party"):
        vector = gymnasium.make_vec("tiltyard/Drolleries-v0", 1024, scenario=name)
        sb3 = tiltyard.make_sb3_env(name, 1024)
        vector.reset(seed=0)
        sb3.seed(0)
        sb3.reset()
        for library, env in (("Gymnasium", vector), ("SB3", sb3)):
            rate = repeated(lambda env=env: step_rate(env.step, env.action_masks), 1)
            target = "2 million" if name in DUELS else ""
            yield (
                f"Steps a second, {library} batch of 1,024, `{name}`",
                f"{rate} million",
                target,
            )


def refusal() -> Iterator[Row]:
    for heroes, foes in ((1, 2), (2, 2), (12, 12)):
        sides = ("--set", f"heroes.0.count={heroes}", "--set", f"foes.0.count={foes}")
        seconds, peak = command("solve", "drolleries", *sides, expect=2)
        yield f"Refuse {heroes} against {foes}", f"{seconds:.1f} s, {peak:.2f} GB", "seconds, 2 GB"


def training() -> Iterator[Row]:
    for name in DUELS:
        with tempfile.TemporaryDirectory() as folder:
            run = tiltyard.train(name, seconds=60, out=folder)
        yield f"Exploitability after 60 s on `{name}`", f"{run.exploitability:.3f} points", "0.15"
        yield f"Training steps a second on `{name}`", f"{round(run.steps_per_second, -3):,.0f}", ""


PARTS = {
    "compile": compile_time,
    "solve": solve,
    "audit": audit,
    "rulesets": rulesets,
    "steps": steps,
    "refusal": refusal,
    "training": training,
}

if __name__ == "__main__":
    if set(sys.argv[1:]) - set(PARTS):
        raise SystemExit(__doc__)
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    print(f"{platform.platform()}, Python {platform.python_version()}\n")
    print("| What | Measured | Target |\n|---|---|---|")
    for part in sys.argv[1:] or PARTS:
        for row in PARTS[part]():
            print("|", " | ".join(row), "|", flush=True)
