"""Turns restrictions, slips and agents' picks into the weights on a graph's edges."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...envs.engine.enumeration.state_index import Finder, Packing, make_finder
from ...envs.engine.fights import State
from ...envs.engine.game import Sets
from ...envs.engine.jit.compiler import kernel
from ...envs.engine.jit.memory import Ints, Reals
from ...envs.engine.machine import Machine
from .graph import LEAVING, STAYING, Flags, Nodes, Parts, Play, ranges
from .states.builder import Shapes


class Traits(NamedTuple):
    """Of each shape."""

    steps: NDArray[np.int16]
    choosers: NDArray[np.int8]
    offered: Sets
    secret: Flags
    sides: NDArray[np.int8]  # 1 where the heroes choose, and -1 where the foes do


class FixedPicks(NamedTuple):
    """What is meant at some choices."""

    nodes: Ints
    chances: Reals  # of their edges, one node after another


class ShapeFacts(NamedTuple):
    """What the rules say of each shape, under some restrictions."""

    actions: Ints  # of each edge: `PASS` at a roll
    is_legal: Flags  # likewise
    results: Reals
    plain_results: Reals  # with no costs


def read_shapes(machine: Machine, packing: Packing, shapes: Shapes, row: Ints) -> ShapeFacts:
    """Under the restrictions in `row`."""
    edges, finder = len(shapes.chances), make_finder(packing, shapes.keys)
    results, plain_results = np.zeros((2, len(shapes.keys)))
    found = ShapeFacts(np.zeros(edges, np.int64), np.ones(edges, np.bool_), results, plain_results)
    machine.run(_read_shapes, finder.address, row, shapes.runs, found)
    return found


def traits_of(machine: Machine, packing: Packing, shapes: Shapes) -> Traits:
    heroes, foes = machine.game.scenario.headcounts
    choosers = packing.choosers(shapes.keys)
    return Traits(
        packing.steps(shapes.keys).astype(np.int16),
        choosers.astype(np.int8),
        packing.offers(machine.game, shapes.keys),
        packing.are_secret(shapes.keys),
        np.array([0] + [1] * heroes + [-1] * foes, np.int8)[choosers],
    )


def draws_of(machine: Machine, finder: int, parts: Parts) -> Reals:
    """By part. Where harm comes and goes within one, it is charged at its worst."""
    draws = np.zeros(len(parts.starts) - 1)
    machine.run(_find_draws, finder, machine.blank.copy(), parts, draws)
    return draws


def open_play(
    shape_of: Nodes, shapes: Shapes, sides: NDArray[np.int8], reading: ShapeFacts, machine: Machine
) -> Play:
    """Both sides choose, among the legal actions of each shape."""
    game, whose = machine.game, np.repeat(sides, np.diff(shapes.runs))
    slips = np.array([game.slips[1], 0.0, game.slips[0]])
    is_leaving = np.isin(reading.actions, np.flatnonzero(game.is_exit)) & (slips[whose + 1] > 0)
    picks = reading.is_legal * np.where(is_leaving, LEAVING, STAYING)
    return Play(shape_of, sides, shapes.runs, np.where(whose == 0, shapes.chances, picks), slips)


def ask(machine: Machine, finder: int, row: Ints, edges: Nodes, nodes: Ints) -> FixedPicks:
    """Of the machine's seated agents, under the restrictions in `row`."""
    chances = np.empty((edges[nodes + 1] - edges[nodes]).sum())
    machine.run(_ask, finder, row, nodes, chances)
    return FixedPicks(nodes, chances)


def after_slips(play: Play, edges: Nodes, picks: FixedPicks) -> Reals:
    """The chances of what is then done. `play` is an open one."""
    if not play.slips.any():
        return picks.chances
    rows, counts = play.rows[picks.nodes], edges[picks.nodes + 1] - edges[picks.nodes]
    sources = np.repeat(np.arange(len(rows)), counts)
    stays = play.weights[ranges(play.runs[rows], counts)] == STAYING
    evenly = np.bincount(sources, picks.chances * stays) / np.bincount(sources, stays).clip(min=1)
    slips = play.slips[play.aims[rows] + 1]
    chances: Reals = picks.chances + stays * slips[sources] * (evenly[sources] - picks.chances)
    return chances


def following(play: Play, edges: Nodes, all_picks: list[FixedPicks]) -> Play:
    """An open play, but with these picks made. A node's last pick counts."""
    if not all_picks:
        return play
    rows, runs, weights = play.rows.astype(np.int32), [play.runs], [play.weights]
    for picks in all_picks:
        counts = edges[picks.nodes + 1] - edges[picks.nodes]
        rows[picks.nodes] = sum(map(len, runs)) + np.arange(len(counts))
        runs.append(sum(map(len, weights)) + np.cumsum(counts, dtype=np.int32) - counts)
        weights.append(after_slips(play, edges, picks))
    aims = np.pad(play.aims, (0, sum(map(len, runs)) - len(play.aims)))
    return Play(rows, aims, np.concatenate(runs), np.concatenate(weights), play.slips)


@kernel
def _read_shapes(root: int, finder: int, row: Ints, runs: Nodes, found: ShapeFacts) -> None:
    fight = State(row.ctypes.data, root)
    for shape in range(len(found.results)):
        Finder(finder, root).unpack(shape, fight.address)
        for place in range(fight.offered_count):
            action = found.actions[runs[shape] + place] = fight.offered_pick(place)
            found.is_legal[runs[shape] + place] = fight.is_legal(action)
        if fight.is_finished:
            found.results[shape], found.plain_results[shape] = fight.result, fight.plain_result


@kernel
def _find_draws(root: int, finder: int, row: Ints, parts: Parts, draws: Reals) -> None:
    fight = State(row.ctypes.data, root)
    for part in range(len(draws)):
        for node in range(parts.starts[part], parts.starts[part + 1]):
            Finder(finder, root).unpack(node, fight.address)
            draws[part] = min(draws[part], fight.endless_result)


@kernel
def _ask(root: int, finder: int, row: Ints, nodes: Ints, chances: Reals) -> None:
    fight, edge = State(row.ctypes.data, root), 0
    for index in range(len(nodes)):
        Finder(finder, root).unpack(nodes[index], fight.address)
        picked = fight.ask_agent()
        for place in range(fight.offered_count):
            action = fight.offered_pick(place)
            chances[edge] = fight.chance_of(action, picked) if fight.is_legal(action) else 0.0
            edge += 1
