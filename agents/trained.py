"""A trained network as an agent. It runs inside the compiled step, without torch."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..envs.engine.agent import Agent
from ..envs.engine.memory import Ints, Routine, lowest_bit, singles, words
from ..envs.engine.observation import observe
from ..envs.engine.sampler import whim
from ..envs.engine.state import Header
from ..envs.engine.views import Parcel, View

Singles = NDArray[np.float32]
# Each layer's weights, as (outputs, inputs), and its biases. ReLU comes between the layers.
Layers = Sequence[tuple[Singles, Singles]]

_SINGLE = 4


class _Brain(View):
    """A pool of networks of one shape, and room to run them."""

    pool: int
    size: int  # of one network, in bytes
    widths: int
    layers: int
    roster: int  # how many rows of the pool are in play, and then which
    inputs: int
    outputs: int


class NetworkAgent(Agent):
    """Takes the legal action that its network rates highest."""

    def __init__(self, layers: Layers) -> None:
        self._widths = np.array([layers[0][0].shape[1], *(len(biases) for _, biases in layers)])
        self._pool = _flatten(layers)[np.newaxis]
        self._roster = np.array([1, 0])

    def routine(self) -> tuple[Routine, Parcel]:
        inputs, outputs = np.zeros((2, self._widths.max()), np.float32)
        return _think, Parcel(
            _Brain,
            pool=self._pool,
            size=self._pool[0].nbytes,
            widths=self._widths,
            layers=len(self._widths) - 1,
            roster=self._roster,
            inputs=inputs,
            outputs=outputs,
        )


class League(NetworkAgent):
    """The latest few snapshots of a learner. Each fight draws one and keeps it to the end."""

    def __init__(self, layers: Layers, size: int) -> None:
        super().__init__(layers)
        # The spare rows hold retired snapshots until their last fights end.
        self._pool = np.tile(self._pool, (4 * size, 1))
        self._roster = np.array([size, *range(size)])

    def admit(self, layers: Layers, memos: Ints) -> None:
        """Replace the oldest snapshot, given the `_memo` of every fight under way."""
        busy = np.concatenate([self._roster[1:], memos - 1])
        free = np.setdiff1d(np.arange(len(self._pool)), busy)
        if len(free):
            self._pool[free[0]] = _flatten(layers)
            self._roster[1:] = [*self._roster[2:], free[0]]


def _flatten(layers: Layers) -> Singles:
    parts = [part for weights, biases in layers for part in (biases, weights.T.ravel())]
    return np.concatenate(parts, dtype=np.float32)


def _think(root: int, address: int, data: int, legal: int) -> int:
    fight, brain = Header(address, root), _Brain(data, root)
    roster, widths = words(brain.roster), words(brain.widths)
    row = roster[1]
    if roster[0] > 1:
        if fight._memo == 0:
            fight._memo = 1 + roster[1 + int(whim(fight) * roster[0])]
        row = fight._memo - 1
    layer, inputs, outputs = brain.pool + row * brain.size, brain.inputs, brain.outputs
    observe(fight, fight._choosing_side, inputs, True)
    for depth in range(brain.layers):
        _apply(layer, inputs, widths[depth], outputs, widths[depth + 1])
        layer += _SINGLE * (widths[depth] + 1) * widths[depth + 1]
        inputs, outputs = outputs, inputs
    best = lowest_bit(legal)
    while legal:
        if singles(inputs)[lowest_bit(legal)] > singles(inputs)[best]:
            best = lowest_bit(legal)
        legal &= legal - 1
    return fight._table.finish(best)


def _apply(layer: int, inputs: int, width: int, outputs: int, next_width: int) -> None:
    """Skipping inputs that are not positive is the ReLU, and spares most of a one-hot's work."""
    out = singles(outputs)
    for unit in range(next_width):
        out[unit] = singles(layer)[unit]
    for first in range(0, width, 62):
        active = 0
        for bit in range(min(62, width - first)):
            active |= (singles(inputs)[first + bit] > 0) << bit
        while active:
            source = first + lowest_bit(active)
            signal = singles(inputs)[source]
            weights = singles(layer + _SINGLE * (source + 1) * next_width)
            for unit in range(next_width):
                out[unit] += signal * weights[unit]
            active &= active - 1
