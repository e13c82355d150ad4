"""Finds the graph of a fight by running every step with every roll, within a memory limit."""

import numpy as np

from ...envs.engine.compiler import kernel
from ...envs.engine.flow import check_ranges, copy_fight, offered_actions, proceed, result
from ...envs.engine.machine import Machine
from ...envs.engine.memory import Ints, lowest_bit
from ...envs.engine.rolling import turn_odometer
from ...envs.engine.state import Header, Step
from ...envs.engine.table import ENUMERATE, OVER, PASS
from ...envs.errors import TooLargeError
from .graph import Graph
from .keys import EMPTY, Finder, Nodes, key_length, make_finder, plan_packing
from .limits import describe_size

# At the peak, which counts the graph, its reordered copy and the solver's working arrays.
_NODE_BYTES, _KEY_WORD_BYTES, _EDGE_BYTES = 100, 16, 32
# Outcomes that merge take time and no memory, so the limit also caps how often steps are rerun.
_BYTES_PER_RERUN = 25
_BYTES_PER_RERUN_OF_ONE_STEP = 3000
# Nodes that wait to be expanded lead to yet more. A hopeless fight has many, and so fails early.
_BACKLOG_WEIGHT = 5
_RERUNS_PER_CALL = 1_000_000  # between which Ctrl-C is heard
_MOST_EDGES = 2**31 - 2

# The slots of the progress array, and why the kernel came back
_NODES, _EDGES, _EXPANDED = range(3)
_DONE, _PAUSED, _FULL, _TOO_WIDE = range(4)


def explore(machine: Machine, max_bytes: int) -> Graph:
    """Node 0 is where the fight starts."""
    machine.table.mode = ENUMERATE
    packing = plan_packing(machine.game)
    key_words = key_length(packing)
    node_bytes = _NODE_BYTES + _KEY_WORD_BYTES * key_words
    graph = Graph(
        keys=np.zeros((0, key_words), np.int64),
        steps=np.zeros(0, np.int16),
        choosers=np.zeros(0, np.int8),
        offered=np.zeros(0, np.int64),
        secret=np.zeros(0, np.bool_),
        results=np.zeros(0),
        edges=np.zeros(0, np.int32),
        targets=np.zeros(0, np.int32),
        chances=np.zeros(0),
    )
    progress = np.zeros(3, np.int64)
    work = np.zeros((len(machine.game.steps), 2), np.int64)  # by step: nodes expanded, and reruns
    rows = np.array([machine.blank] * 2)
    most_at_once = max_bytes // _BYTES_PER_RERUN_OF_ONE_STEP
    status = _FULL
    while status != _DONE:
        nodes, edges, expanded = map(int, progress)
        if status == _TOO_WIDE:
            step = machine.game.ruleset.steps[Step(machine.header(rows[0])._step)]
            roll = step.roll.name if step.roll else step.function.__name__
            why = f"one {roll} roll has over {most_at_once:,} outcomes"
            raise _refusal(machine, max_bytes, nodes, why)
        if nodes * node_bytes + edges * _EDGE_BYTES > max_bytes or edges > _MOST_EDGES // 2:
            raise _refusal(machine, max_bytes, nodes, "there were more to come")
        waiting = np.bincount(graph.steps[expanded:nodes], minlength=len(work))
        reruns, backlog = work[:, 1].sum(), waiting @ (work[:, 1] / work[:, 0].clip(min=1))
        if reruns + _BACKLOG_WEIGHT * backlog > max_bytes // _BYTES_PER_RERUN:
            why = f"it had tried {reruns:,} rolls, with more to come"
            raise _refusal(machine, max_bytes, nodes, why)
        if status == _FULL:
            _resize(graph, _room(nodes), _room(edges))
            latest_edge = np.zeros(len(graph.keys), np.int32)
            finder = make_finder(packing, graph.keys, nodes)
        status = machine.run(
            _expand, graph, finder.address, latest_edge, rows, progress, work, most_at_once
        )
    _resize(graph, int(progress[_NODES]), int(progress[_EDGES]))
    return graph


def _room(used: int) -> int:
    return used + max(used // 2, 100_000)


def _resize(graph: Graph, nodes: int, edges: int) -> None:
    # In place, so that two copies are never held.
    graph.keys.resize((nodes, graph.keys.shape[1]), refcheck=False)
    for per_node in (graph.steps, graph.choosers, graph.offered, graph.secret, graph.results):
        per_node.resize(nodes, refcheck=False)
    graph.edges.resize(nodes + 1, refcheck=False)
    for per_edge in (graph.targets, graph.chances):
        per_edge.resize(edges, refcheck=False)


def _refusal(machine: Machine, max_bytes: int, nodes: int, why: str) -> TooLargeError:
    return TooLargeError(
        f"{machine.game.scenario.name} is too large to solve exactly within "
        f"{describe_size(max_bytes)}: the search stopped at {nodes:,} state{'s' * (nodes != 1)}, "
        f"and {why}.\nUse fewer fighters or smaller dice, or raise --max-memory. "
        "`tiltyard audit --method agents` and `tiltyard train` work at any size."
    )


@kernel
def _expand(
    root: int,
    graph: Graph,
    finder_address: int,
    latest_edge: Nodes,
    rows: Ints,
    progress: Ints,
    work: Ints,
    most_at_once: int,
) -> int:
    """Expand nodes in the order found. A node that does not fit is begun again next time."""
    before, after = Header(rows[0].ctypes.data, root), Header(rows[1].ctypes.data, root)
    table, finder = before._table, Finder(finder_address, root)
    if progress[_NODES] == 0:
        if not table.steps[after._step].stops:
            proceed(after, PASS)
        _node_of(after, graph, finder, progress)
    until_pause = _RERUNS_PER_CALL
    while progress[_EXPANDED] < progress[_NODES]:
        if until_pause < 0:
            return _PAUSED
        node = progress[_EXPANDED]
        finder.unpack(node, before._address)
        first = edge = graph.edges[node]
        actions, reruns = graph.offered[node], 0
        table.known = 0
        more = before._step != OVER
        while more:
            if edge == len(graph.targets) or progress[_NODES] == len(graph.keys):
                progress[_EDGES] = edge
                return _FULL
            copy_fight(before._address, after)
            table.rolled, table.chance = 0, 1.0
            proceed(after, lowest_bit(actions) if actions else PASS)
            target = _node_of(after, graph, finder, progress)
            twin = latest_edge[target]
            if actions == 0 and first <= twin < edge and graph.targets[twin] == target:
                graph.chances[twin] += table.chance
            else:
                graph.targets[edge], graph.chances[edge] = target, table.chance
                latest_edge[target] = edge
                edge += 1
            reruns += 1
            if reruns > most_at_once:
                return _TOO_WIDE
            actions &= actions - 1
            more = actions != 0 or turn_odometer(table)
        graph.edges[node + 1] = progress[_EDGES] = edge
        work[before._step, 0] += 1
        work[before._step, 1] += reruns
        until_pause -= reruns
        progress[_EXPANDED] += 1
    return _DONE


def _node_of(fight: Header, graph: Graph, finder: Finder, progress: Ints) -> int:
    check_ranges(fight)
    if fight._step == OVER:
        fight._keep_only_fates()  # the many ways to reach one ending are one node
    place = finder.place_of(fight._address)
    if finder.node_at(place) == EMPTY:
        node = progress[_NODES]
        progress[_NODES] += 1
        finder.add(place, node)
        graph.steps[node], graph.choosers[node] = fight._step, fight._chooser
        graph.offered[node], graph.results[node] = offered_actions(fight), result(fight)
        graph.secret[node] = fight._secret
    return finder.node_at(place)
