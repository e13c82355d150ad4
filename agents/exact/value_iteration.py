"""A lower and an upper bound on the value of every node, closed in from -1 and +1.

Every step keeps the true value between them, so they are valid whenever the work stops.
"""

import operator
from functools import partial

import numpy as np

from ...envs.engine.jit.compiler import kernel
from ...envs.engine.jit.memory import WORD, Callback, Pointer, Reals, call, halves, reals
from ...envs.parallel import Threads, cores
from .extrapolation import (
    Extrapolation,
    begin_part,
    check_extrapolation,
    make_extrapolation,
    try_extrapolating,
)
from .graph import BLIND, STAYING, Guesses, Parts, Play, Skeleton, draw_in
from .simultaneous import assured, game_at, keep_mix

LOWER, UPPER = 0, 1

_ROUNDING = 1e-14
_PROGRESS = 1e-11
_FIRST_REPAIR = 64  # sweeps, since most parts never need one. Each that fails doubles the wait
_PATIENT_PASSES, _OVERSHOOT = 3, 0.75
_MOST_WORK = 100_000_000  # edges visited in one part, and between which Ctrl-C is heard
_LEAST_SWEEPS = 2000  # that a part is allowed however large it is
_WORTH_SHARING = 60_000  # edges visited in one level
_USUAL_SWEEPS = 12
_LEAST_TIERED = 2000  # nodes, below which no part is worth asking about
_FAILED, _STILL, _MOVED = range(3)  # what a shared sweep comes to


def find_bounds(
    graph: Skeleton,
    parts: Parts,
    play: Play,
    guesses: Guesses,
    gap: float,
    extrapolate: bool = True,
) -> Reals:
    """(nodes, 2). The two are within `gap` unless some part converges too slowly.

    The mixes left in `guesses` are best play's only without `extrapolate`.
    """
    games = guesses if len(guesses.roots) else None  # so that most fights never compile them
    bounds = np.empty((len(graph.shapes), 2))
    largest, most_heads = (int(np.diff(each).max()) for each in (parts.starts, parts.first_heads))
    has_loops = np.diff(parts.first_heads[parts.levels]) > 0
    work = np.diff(graph.edges[parts.starts[parts.levels]]) * np.where(has_loops, _USUAL_SWEEPS, 1)
    is_wide = (work > _WORTH_SHARING) & (np.diff(parts.levels) > 1)
    is_wide[np.searchsorted(parts.starts[parts.levels], parts.tiers[::2], side="right") - 1] = False
    errors: list[BaseException] = []

    def solve(room: tuple[Reals, Extrapolation], part: int, end: int, sweep: int = 0) -> None:
        while part < end and not threads.is_stopping:
            part = _solve_parts(
                graph, parts, part, end, play, games, gap, bounds, *room, extrapolate, sweep
            )
            if part < 0:  # Ctrl-C may also come just outside the callback's guard
                raise errors[0] if errors else KeyboardInterrupt

    # The matrix games have room for one thread only.
    can_share = (is_wide.any() or len(parts.tiers) > 0) and games is None
    with Threads(cores() if can_share else 1) as threads:
        rooms = [(np.empty(largest), make_extrapolation(most_heads)) for _ in range(threads.size)]
        shared = Callback(
            partial(_shared_sweep, threads, graph, parts, play, bounds), errors.append
        )
        sweep, done = shared.pointer * (threads.size > 1 and len(parts.tiers) > 0), 0
        for level in np.flatnonzero(is_wide & (threads.size > 1)).tolist():
            first, end = parts.levels[level : level + 2].tolist()
            solve(rooms[0], done, first, sweep)
            starts = parts.starts[first : end + 1]
            shares = np.array(threads.shares(int(starts[0]), int(starts[-1])), np.int32)
            runs = (first + np.searchsorted(starts, shares)).tolist()
            threads.map(
                operator.call,
                [partial(solve, room, *run) for room, run in zip(rooms, runs, strict=True)],
            )
            done = end
        solve(rooms[0], done, len(parts.starts) - 1, sweep)
    return bounds


def _shared_sweep(
    threads: Threads,
    graph: Skeleton,
    parts: Parts,
    play: Play,
    bounds: Reals,
    first: int,
    end: int,
    widest: int,
    _: int,
) -> int:
    """Just as `_sweep`, since no node of a tier reads another. `widest` is an address."""
    sweep, found = partial(_sweep_run, graph, play, bounds), []
    for low, high in parts.tiers.reshape(-1, 2).tolist():
        if first <= low < end:
            found.append(sweep(first, low))
            found += threads.map(
                operator.call,
                [partial(sweep, *run) for run in threads.shares(low, high)],
            )
            first = high
    gaps, moves = zip(*found, sweep(first, end), strict=True)
    reals(widest)[0] = max(gaps)
    return _MOVED if any(moves) else _STILL


@kernel
def _sweep_run(
    graph: Skeleton, play: Play, bounds: Reals, first: int, end: int
) -> tuple[float, bool]:
    return _sweep(graph, play, None, first, end, bounds, 0.0)


@kernel
def _solve_parts(
    graph: Skeleton,
    parts: Parts,
    part: int,
    last: int,
    play: Play,
    guesses: Guesses | None,
    gap: float,
    bounds: Reals,
    scratch: Reals,
    extrapolation: Extrapolation,
    extrapolate: bool,
    shared_sweep: int,
) -> int:
    """Gives the part to go on from, or -1 if a shared sweep failed."""
    work = 0
    while part < last and work < _MOST_WORK:
        first, end = parts.starts[part], parts.starts[part + 1]
        heads = parts.heads[parts.first_heads[part] : parts.first_heads[part + 1]]
        draw, part = draw_in(parts, part), part + 1
        edges = graph.edges[end] - graph.edges[first]
        if edges == 0:
            bounds[first, LOWER] = bounds[first, UPPER] = graph.results[graph.shapes[first]]
            continue
        for node in range(first, end):
            bounds[node, LOWER], bounds[node, UPPER] = -1.0, 1.0
        # A part can be no surer than those that it leads to. It may use some of what is left.
        inherited = _inherited_gap(graph, play, first, end, bounds) if len(heads) else 0.0
        wanted = inherited + max((gap - inherited) / 8, _ROUNDING)
        repair_at = wait = _FIRST_REPAIR
        most_sweeps = max(_LEAST_SWEEPS, _MOST_WORK // edges) if len(heads) else 1
        if len(heads):
            begin_part(extrapolation, heads, bounds)
        for sweeps in range(1, most_sweeps + 1):
            work += edges
            if shared_sweep and end - first > _LEAST_TIERED:
                outcome = call(shared_sweep, first, end, scratch.ctypes.data, 0)
                if outcome == _FAILED:
                    return -1
                widest, moved = scratch[0], outcome == _MOVED
            else:
                widest, moved = _sweep(graph, play, guesses, first, end, bounds, draw)
            for column in range(2 * (len(heads) > 0)):
                if not check_extrapolation(extrapolation, heads, bounds, column, first, end):
                    widest, moved = 2.0, True
            if widest <= wanted or sweeps == most_sweeps:
                break
            if sweeps == repair_at or not moved:
                mended = False
                for column in range(2):
                    mended |= _repair(
                        graph, play, guesses, draw, first, end, bounds, column, scratch
                    )
                if not (moved or mended):
                    break
                wait = 1 if mended else 2 * wait
                repair_at = sweeps + wait
            for column in range(2 * extrapolate):
                try_extrapolating(extrapolation, heads, bounds, column)
    return part


def _inherited_gap(graph: Skeleton, play: Play, first: int, end: int, bounds: Reals) -> float:
    widest = 0.0
    for node in range(first, end):
        for edge in range(graph.edges[node], graph.edges[node + 1]):
            target = halves(graph.targets.ctypes.data)[edge]
            if target < first and _weights_at(graph, play, node)[edge] > 0:
                widest = _larger(widest, bounds[target, UPPER] - bounds[target, LOWER])
    return widest


def _weights_at(graph: Skeleton, play: Play, node: int) -> Pointer[float]:
    """To be indexed by the node's edges."""
    run = halves(play.runs.ctypes.data)[_row_at(play, node)]
    return reals(play.weights.ctypes.data + WORD * (run - halves(graph.edges.ctypes.data)[node]))


def _aim_at(play: Play, node: int) -> int:
    return int(play.aims[_row_at(play, node)])


def _row_at(play: Play, node: int) -> int:
    """Unsigned, so that numba need not allow for a negative index."""
    return np.uint32(play.rows[np.uint32(node)])  # type: ignore[return-value]


def slip_mean(graph: Skeleton, play: Play, bounds: Reals, node: int, column: int) -> float:
    """The bound, on average, after a pick is drawn from the open ones that are no exit."""
    weights, total, count = _weights_at(graph, play, node), 0.0, 0
    for edge in range(graph.edges[node], graph.edges[node + 1]):
        if weights[edge] == STAYING:
            total, count = total + bounds[graph.targets[edge], column], count + 1
    return total / max(1, count)


def _unusual_choice(
    graph: Skeleton,
    play: Play,
    guesses: Guesses | None,
    bounds: Reals,
    node: int,
    column: int,
    draw: float,
) -> float:
    """One bound of a choice that is made blind, or that may slip."""
    aim, weights, best = _aim_at(play, node), _weights_at(graph, play, node), -2.0
    if guesses is not None and aim == BLIND:
        return _guess(guesses, node, bounds, column, draw)
    mean = slip_mean(graph, play, bounds, node, column)
    for edge in range(graph.edges[node], graph.edges[node + 1]):
        if weights[edge] > 0:
            there = bounds[graph.targets[edge], column]
            there += (weights[edge] == STAYING) * play.slips[aim + 1] * (mean - there)
            best = _larger(best, aim * there)
    return aim * best


def _sweep(
    graph: Skeleton,
    play: Play,
    guesses: Guesses | None,
    first: int,
    end: int,
    bounds: Reals,
    draw: float,
) -> tuple[float, bool]:
    # Through pointers, since at each look into an array numba allows for a negative index.
    edges, targets = halves(graph.edges.ctypes.data), halves(graph.targets.ctypes.data)
    known, widest, moved = reals(bounds.ctypes.data), 0.0, False
    for node in range(first, end):
        aim, weights = _aim_at(play, node), _weights_at(graph, play, node)
        if aim == 0:
            lower = upper = 0.0
            for edge in range(edges[node], edges[node + 1]):
                lower += weights[edge] * known[2 * targets[edge] + LOWER]
                upper += weights[edge] * known[2 * targets[edge] + UPPER]
        elif aim == BLIND or reals(play.slips.ctypes.data)[aim + 1] > 0:
            lower = upper = 0.0
            for column in range(2):  # a loop, so that all this is compiled once
                lower = upper
                upper = _unusual_choice(graph, play, guesses, bounds, node, column, draw)
        else:
            lower = upper = -2.0
            for edge in range(edges[node], edges[node + 1]):
                if weights[edge] > 0:
                    lower = _larger(lower, aim * known[2 * targets[edge] + LOWER])
                    upper = _larger(upper, aim * known[2 * targets[edge] + UPPER])
            lower, upper = aim * lower, aim * upper
        floor, ceiling = known[2 * node + LOWER], known[2 * node + UPPER]
        lower, upper = _larger(lower, floor), -_larger(-upper, -ceiling)
        moved |= (lower != floor) | (upper != ceiling)
        # Without the additions, LLVM makes this a masked store, which is slow on AMD.
        known[2 * node + LOWER], known[2 * node + UPPER] = lower + 0.0, upper + 0.0
        widest = _larger(widest, upper - lower)
    return widest, moved


def _larger(one: float, other: float) -> float:
    """One instruction. `max` takes several, to look out for NaN."""
    return one if one > other else other


def _guess(guesses: Guesses, node: int, bounds: Reals, column: int, draw: float) -> float:
    """One bound of a matrix game: what the side that it protects can make sure of."""
    side, game = 1 - 2 * column, game_at(guesses, node)
    for cell in range(guesses.shapes[game, 2] * guesses.shapes[game, 3]):
        guesses.values[cell] = side * bounds[guesses.cells[guesses.shapes[game, 0] + cell], column]
    sure, before = assured(guesses, game, side), side * bounds[node, column]
    # A mix that only holds a winning bound may do so by stalling. One that raised it cannot.
    if before <= side * draw or sure > before + _PROGRESS:
        keep_mix(guesses, game, side)
    return side * sure


def _repair(
    graph: Skeleton,
    play: Play,
    guesses: Guesses | None,
    draw: float,
    first: int,
    end: int,
    bounds: Reals,
    column: int,
    reach: Reals,
) -> bool:
    """Tighten one bound where a fight can stall, which sweeps alone never do.

    Take the upper bound. Even if the dice too were the heroes' to choose, they could get no more
    than a draw, by stalling, or the best bound that the foes cannot keep them from reaching. That
    is the least fixed point of `reach`, built up from there. The lower bound is the mirror image.
    """
    sign = 2 * column - 1
    for node in range(first, end):
        reach[node - first] = min(sign * draw, sign * bounds[node, column])
    rising, passes = True, 0
    while rising:
        rising, passes = False, passes + 1
        for node in range(first, end):
            aim, weights = _aim_at(play, node), _weights_at(graph, play, node)
            slips = aim == -sign and play.slips[aim + 1] > 0
            most, least, most_by_slip = -1.0, 1.0, -2.0
            for edge in range(graph.edges[node], graph.edges[node + 1]):
                target = graph.targets[edge]
                if weights[edge] > 0:
                    there = (
                        sign * bounds[target, column] if target < first else reach[target - first]
                    )
                    if slips and weights[edge] == STAYING:  # a slip is one more roll
                        most_by_slip = max(most_by_slip, there)
                    else:
                        most, least = max(most, there), min(least, there)
            if most_by_slip > -2:
                least = min(least, most_by_slip)
            best = least if aim == -sign else most
            if guesses is not None and aim == BLIND:
                best = _reach_in_secret(guesses, node, first, bounds, column, reach)
                # This one could creep up for ever. Any level that holds will do, so overshoot.
                if passes > _PATIENT_PASSES and best > reach[node - first]:
                    best += _OVERSHOOT * (sign * bounds[node, column] - best) + _ROUNDING
            best = min(best, sign * bounds[node, column])
            if best > reach[node - first]:
                reach[node - first] = best
                rising = True
    moved = False
    for node in range(first, end):
        moved |= sign * bounds[node, column] > reach[node - first] + _ROUNDING
        bounds[node, column] = sign * reach[node - first]
    return moved


def _reach_in_secret(
    guesses: Guesses, node: int, first: int, bounds: Reals, column: int, reach: Reals
) -> float:
    sign, game = 2 * column - 1, game_at(guesses, node)
    for cell in range(guesses.shapes[game, 2] * guesses.shapes[game, 3]):
        target = guesses.cells[guesses.shapes[game, 0] + cell]
        there = sign * bounds[target, column] if target < first else reach[target - first]
        guesses.values[cell] = -there
    needed = -assured(guesses, game, -sign)
    return needed if needed > reach[node - first] + _ROUNDING / 10 else float(reach[node - first])
