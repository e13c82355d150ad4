"""Measures the speed table of the benchmarks' page, each figure beside its peer's, and prints it.

Usage: python benchmarks/run.py [--write] [PART ...]

Parts, of a row or a few each: {parts}
With --write, each row also replaces the page's row for the same work.

The peers are in the `peers` extra, and a missing one is skipped. Needs Linux or macOS.
"""

# This process stays small and imports no Tiltyard, since a child inherits its parent's peak memory.

import json
import os
import platform
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from timing import Figures, peak_bytes

HERE = Path(__file__).resolve().parent
PAGE = HERE.parent / "docs" / "internals" / "benchmarks.md"
HEADER = "| Work | Tiltyard | Beside | Ratio |"
CORES = sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []
TEN_TIMES = [
    "rules.wound_limits={scratch=7,minor=5,major=2}",
    "heroes.0.armour=24",
    "foes.0.armour=24",
]
MOOKS = ["foes.0.count=3", "foes.0.hit_dice=1d8"]
PEASANT = {"hit_points": 4, "armour_class": 10, "attack_bonus": 2, "weapon": {"damage": "d4"}}
BEAST = {"hit_points": 7, "armour_class": 12, "attack_bonus": 4, "weapon": {"damage": "d3+2"}}
GIANT = {"hit_points": 105, "armour_class": 13, "attack_bonus": 8, "weapon": {"damage": "3d8+5"}}
# A compiled ruleset, and what both it and its rules file are played with
PORTS = {"pig": ["rules.goal=60"], "classic-d20": ["fighters.hit_points=60"]}
TURNS = 3
VERDICT = re.compile("real choice|rarely matters|automatic", re.IGNORECASE)


class Row(NamedTuple):
    work: str
    ours: str
    beside: str = ""
    ratio: str = ""

    def __str__(self) -> str:
        return f"| {' | '.join(self)} |"


class Process(NamedTuple):
    seconds: float
    peak: int  # bytes
    lines: list[tuple[float, str]]  # of its output, with when each came


def python(*arguments: str, expect: int = 0, cores: int = 1, **environment: str) -> Process:
    """One whole process. It is run again if it had to compile, unless it has a cache of its own."""
    if CORES:
        os.sched_setaffinity(0, CORES[-cores:])
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as errors:
        began = time.perf_counter()
        child = subprocess.Popen(
            [sys.executable, *arguments],
            cwd=folder,
            env=os.environ | environment,
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
        )
        lines = [(time.perf_counter() - began, line) for line in child.stdout]
        _, status, usage = os.wait4(child.pid, 0)
        seconds, child.returncode = time.perf_counter() - began, os.waitstatus_to_exitcode(status)
        errors.seek(0)
        said = errors.read()
    if child.returncode != expect:
        raise SystemExit(f"{said}\n`{' '.join(arguments)}` did not exit with {expect}")
    if "Compiling" in said and "cannot be kept" not in said and not environment:
        return python(*arguments, expect=expect, cores=cores)
    return Process(seconds, peak_bytes(usage), lines)


def tiltyard(*arguments: str, expect: int = 0, cores: int = 1, **environment: str) -> Process:
    return python("-m", "tiltyard", *arguments, expect=expect, cores=cores, **environment)


def trial(script: str, name: str, *arguments: object, cores: int = 1) -> Figures:
    done = python(str(HERE / f"{script}.py"), name, json.dumps(arguments), cores=cores)
    return json.loads(done.lines[-1][1]) | {"peak": done.peak}


def ours(name: str, *arguments: object, times: int = 1, cores: int = 1) -> Figures:
    """Of several, the one with the median time."""
    found = [trial("ours", name, *arguments, cores=cores) for _ in range(times)]
    return sorted(found, key=lambda each: each.get("seconds", 0))[times // 2]


def peer(needs: str, name: str, *arguments: object) -> Figures | None:
    return trial("peers", name, *arguments) if all(map(find_spec, needs.split())) else None


def figure(number: float) -> str:
    """To two or three digits."""
    return f"{float(f'{number:.3g}'):,.0f}" if number >= 100 else f"{number:.{2 + (number >= 10)}g}"


SHOWN: dict[str, Callable[[float], str]] = {
    "seconds": lambda seconds: f"{figure(seconds)} s",
    "peak": lambda size: f"{figure(size / 1e6)} MB",
    "rate": lambda rate: f"{figure(rate / 1e6)} million" if rate >= 1e6 else figure(rate),
}


def versus(work: str, key: str, own: Figures, who: str, other: Figures | None) -> Row:
    """The ratio is above 1 where we are ahead."""
    show = SHOWN[key]
    if other is None:
        return Row(work, show(own[key]), f"{who}: skipped, not installed")
    ratio = own[key] / other[key] if key == "rate" else other[key] / own[key]
    return Row(work, show(own[key]), f"{who}: {show(other[key])}", figure(ratio))


def require_agreement(own: Figures, other: Figures | None, within: float) -> None:
    if other and not abs(own["value"] - other["value"]) < within:
        raise SystemExit(f"Our value is {own['value']}, and the peer's is {other['value']}")


def pig() -> Iterator[Row]:
    own, storm = ours("pig", 100, times=3, cores=2), peer("stormpy payntbind", "storm_pig")
    require_agreement(own, storm, 1e-4)
    work = "Pig to 100, explored and solved on two cores"
    yield versus(work, "seconds", own, "Storm with PAYNT", storm)
    yield versus("Pig to 100: peak memory of the process", "peak", own, "the same", storm)


def small_pig() -> Iterator[Row]:
    own, spiel = ours("pig", 30, times=3), peer("pyspiel cvxpy", "open_spiel_pig", 30)
    require_agreement(own, spiel, 1e-7)
    yield versus("Pig to 30", "seconds", own, "OpenSpiel's `value_iteration`", spiel)


def by_turns(*trials: Callable[[], Figures | None]) -> list[Figures | None]:
    """Each one's median rate. They take turns, since a shared machine's speed drifts."""
    rounds = [[each() for each in trials] for _ in range(TURNS)]
    return [
        found[0] and {"rate": statistics.median(each["rate"] for each in found)}
        for found in zip(*rounds, strict=True)
    ]


def pig_steps() -> Iterator[Row]:
    both, spiel, one = by_turns(
        partial(ours, "both_sides"),
        partial(peer, "pyspiel", "open_spiel_steps"),
        partial(ours, "steps", "pig"),
    )
    work = "Batched Pig, both players' steps a second"
    yield versus(work, "rate", both, "OpenSpiel's `pig`", spiel)
    yield versus("Batched Pig, against `sensible`", "rate", one, "the same", spiel)


def duel_steps() -> Iterator[Row]:
    names = "drolleries", "drolleries/exits", "two-dice", "dwindling-pools", "test-your-luck"
    pgx, *duels = by_turns(
        partial(peer, "pgx jax", "pgx_steps"), *(partial(ours, "steps", name) for name in names)
    )
    for name, own in zip(names, duels, strict=True):
        work = f"Batched `{name}`, steps a second"
        yield versus(work, "rate", own, "Pgx `tic_tac_toe`", pgx)


def rules_files() -> Iterator[Row]:
    for name, changes in PORTS.items():
        forms = str(HERE.parent / "tests" / "envs" / "language" / f"{name}.rules"), name
        ours("steps", forms[0], *changes)  # which leaves its optimised code in the cache
        for trial_name, what in (("states", "states solved"), ("steps", "batched steps")):
            own, compiled = by_turns(*(partial(ours, trial_name, x, *changes) for x in forms))
            work = f"`{name}` as a rules file: {what} a second"
            yield versus(work, "rate", own, "compiled", compiled)


def edits() -> Iterator[Row]:
    """Each run is a whole process, on rules that have never been seen."""
    text = (HERE.parent / "envs" / "language" / "games" / "two-dice.rules").read_text("utf-8")
    assert "enemy's guard)" in text
    for flags in (["--quick"], []):
        with tempfile.TemporaryDirectory() as folder:
            file, seconds = Path(folder, "mine.rules"), []
            for _ in range(TURNS):
                number = time.time_ns() // 1000 % 10**6
                edited = text.replace("enemy's guard)", f"enemy's guard + {number} - {number})")
                file.write_text(edited.replace("game two-dice", "game mine"), "utf-8")
                seconds.append(tiltyard("audit", str(file), *flags, cores=2).seconds)
        work = f"An edit of `two-dice`, and `{' '.join(['tiltyard audit', *flags])}` on two cores"
        yield Row(work, f"{statistics.median(seconds):.1f} s")


def threaded_steps() -> Iterator[Row]:
    two, one = by_turns(*(partial(ours, "threaded_steps", n, 16_384, cores=n) for n in (2, 1)))
    work = "A batch of 16,384 `drolleries` fights on two threads, steps a second"
    yield versus(work, "rate", two, "on one", one)


def sb3_steps() -> Iterator[Row]:
    name = "drolleries/party"
    own, plain = by_turns(partial(ours, "sb3_steps", name), partial(ours, "steps", name))
    yield versus(f"SB3's batch of `{name}`, steps a second", "rate", own, "Gymnasium's", plain)


def single_steps() -> Iterator[Row]:
    own, cards = by_turns(partial(ours, "single"), partial(peer, "", "blackjack"))
    work = "One `gymnasium.make` environment, steps a second"
    yield versus(work, "rate", own, "`Blackjack-v1`", cards)


def training() -> Iterator[Row]:
    own, plain = by_turns(
        partial(ours, "training", "drolleries/exits", 10), partial(peer, "", "default_ppo")
    )
    yield versus("Training, steps a second", "rate", own, "MaskablePPO's defaults", plain)


def first_verdict(done: Process) -> str:
    return f"{next(when for when, line in done.lines if VERDICT.search(line)):.1f} s"


def audit() -> Iterator[Row]:
    done, work = (
        tiltyard("audit", "drolleries", cores=2),
        "`tiltyard audit drolleries` on two cores",
    )
    yield Row(f"{work}, whole process", f"{done.seconds:.1f} s")
    yield Row(f"{work}, until its first verdict", first_verdict(done))


def start() -> Iterator[Row]:
    for command in ("--help", "list"):
        seconds = statistics.median(tiltyard(command).seconds for _ in range(5))
        yield Row(f"`tiltyard {command}`", f"{seconds:.2f} s")


def compiling() -> Iterator[Row]:
    for job in ("drolleries/exits", "two-dice", "drolleries/exits --train 1"):
        with tempfile.TemporaryDirectory() as cache:
            run = partial(tiltyard, "audit", *job.split(), cores=2, TILTYARD_CACHE=cache)
            cold, warm = run(), run()
        work = f"The first `tiltyard audit {job}` on two cores"
        yield Row(
            f"{work}: until its first verdict", first_verdict(cold), f"later: {first_verdict(warm)}"
        )
        yield Row(f"{work}: compiling (cold less warm)", f"{cold.seconds - warm.seconds:.1f} s")


def threads() -> Iterator[Row]:
    found = ours("threads", CORES[-2:], cores=2) if len(CORES) > 1 else None
    for key, work in (("fights", "100,000 fights"), ("solves", "An audit's re-solves")):
        work += ", on two cores"
        if found is None:
            yield Row(work, "skipped: needs Linux and two cores")
        else:
            one, two = found[key]
            yield Row(work, f"{two:.2f} s", f"on one: {one:.2f} s", figure(one / two))


def growth() -> Iterator[Row]:
    usual, large = (
        ours("solved", "drolleries", [], times=3),
        ours("solved", "drolleries", TEN_TIMES),
    )
    size, times = large["states"] / usual["states"], large["seconds"] / usual["seconds"]
    own, beside = (SHOWN["seconds"](each["seconds"]) for each in (large, usual))
    work = f"A `drolleries` duel of {size:.1f} times the usual states"
    yield Row(work, own, f"the usual: {beside}", f"costs {figure(times)}")
    headcounts = [1, 2, 4, 8, 12]
    sides = [[f"heroes.0.count={count}", f"foes.0.count={count}"] for count in headcounts]
    rates = [ours("steps", "drolleries", *each)["rate"] for each in sides]
    work = f"Microseconds a step, at {', '.join(map(str, headcounts))} a side"
    costs = ", ".join(figure(1e6 / rate) for rate in rates)
    yield Row(work, costs, "12 against 1", f"costs {figure(rates[0] / rates[-1])}")


def size_and_time(found: Figures) -> str:
    return f"{found['states']:,} states, {SHOWN['seconds'](found['seconds'])}"


def mobs() -> Iterator[Row]:
    for what, count, foe, rules in (
        ("Four farmhands against a beast", 4, BEAST | {"initiative_bonus": 2}, {}),
        ("Twelve villagers against a giant", 12, GIANT, {"initiative": "heroes-first"}),
    ):
        fight = {"ruleset": "classic-d20", "rules": {"manoeuvres": [], **rules}}
        fight |= {"heroes": [PEASANT | {"count": count}], "foes": [foe]}
        yield Row(f"{what}, in `classic-d20`", size_and_time(ours("solved", fight, [])))


def crowd() -> Iterator[Row]:
    two, one = (ours("solved", "deeper-bones", MOOKS, cores=cores) for cores in (2, 1))
    if two["value"] != one["value"]:
        raise SystemExit("The value changed with the number of cores")
    work = "`deeper-bones`, one hero against three mooks"
    row = versus(f"{work}, on two cores", "seconds", two, "on one", one)
    yield row._replace(ours=size_and_time(two))
    yield Row(f"{work}: bytes a state", figure(two["added"] / two["states"]))


def party() -> Iterator[Row]:
    found = ours("solved", "drolleries", ["foes.0.count=2"], cores=2)
    spent = f"{size_and_time(found)}, {found['peak'] / 1e9:.1f} GB"
    yield Row("`drolleries`, 1 against 2, on two cores", spent)
    size = figure(found["added"] / found["states"])
    yield Row("`drolleries`, 1 against 2: bytes a state", size)


def refusal() -> Iterator[Row]:
    listed = json.loads("".join(line for _, line in tiltyard("list", "--json").lines))
    names = [each["name"] for each in listed["scenarios"] if each["name"].endswith("/party")]
    done = [tiltyard("solve", name, "--max-memory", "8GB", expect=2, cores=2) for name in names]
    spent = f"{max(x.seconds for x in done):.1f} s, {max(x.peak for x in done) / 1e9:.2f} GB"
    yield Row("Refusing a bundled party on two cores, at most", spent)


PARTS = (
    *(pig, small_pig, mobs, crowd, party, refusal, growth, audit, compiling, start, threads),
    *(rules_files, edits, pig_steps, duel_steps, threaded_steps, sb3_steps, single_steps, training),
)


def write(row: Row) -> None:
    """A row for new work goes last."""
    lines = PAGE.read_text(encoding="utf-8").splitlines()
    end = lines.index("", lines.index(HEADER))
    same = [n for n, line in enumerate(lines) if line.startswith(f"| {row.work} |")]
    lines[slice(same[0], same[0] + 1) if same else slice(end, end)] = [str(row)]
    PAGE.write_text("\n".join(lines) + "\n", encoding="utf-8")


def main(arguments: list[str]) -> None:
    parts = {part.__name__: part for part in PARTS}
    names = [each for each in arguments if each != "--write"]
    if set(names) - set(parts):
        raise SystemExit(__doc__.format(parts=" ".join(parts)))
    print(f"{platform.platform()}, Python {platform.python_version()}\n")
    print(f"{HEADER}\n|---|---|---|---|")
    for name in names or parts:
        for row in parts[name]():
            print(row, flush=True)
            if "--write" in arguments and "skipped" not in str(row):
                write(row)


if __name__ == "__main__":
    main(sys.argv[1:])
