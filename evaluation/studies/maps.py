"""The best choice, laid out over the one or two cues that tell most about it."""

import math
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from ...envs.engine.memory import Ints, Reals
from .course import summed
from .cues import Sign
from .facts import ChoiceMap, MapCell
from .witness import Situations

_MOST_BANDS = 10
_MOST_SITUATIONS = 20_000  # to choose the cues by
_WORTH_A_CUE = 0.02  # of the picks that could be guessed wrongly
_RAREST = 2e-4  # of the picks


class _Axis(NamedTuple):
    name: str
    labels: list[str]
    bands: Ints  # by situation


def choice_map(situations: Situations, names: dict[int, str]) -> ChoiceMap | None:
    """`names` are the options', by action. None if no cue helps to guess the pick."""
    likeliest = np.argsort(-situations.weights, kind="stable")
    kept = likeliest[: (situations.weights > 0).sum()]
    picks = situations.picks[kept][:, list(names)] * situations.weights[kept, None]
    axes = [
        _axis(sign, values)
        for sign, values in zip(situations.cues.signs, situations.seen[kept].T, strict=True)
        if np.ptp(values)
    ]

    def totals(chosen: tuple[_Axis, ...], most: int | None = None) -> Reals:
        cells = np.zeros(len(kept[:most]), np.int64)
        for axis in chosen:
            cells = cells * len(axis.labels) + axis.bands[:most]
        size = math.prod(len(axis.labels) for axis in chosen)
        return np.array([summed(cells, each, size) for each in picks[:most].T]).T

    def doubt(chosen: tuple[_Axis, ...]) -> float:
        """Gini's impurity of the picks within the cells."""
        found = totals(chosen, _MOST_SITUATIONS)
        sums = found.sum(1)
        return float(sums.sum() - ((found**2).sum(1)[sums > 0] / sums[sums > 0]).sum())

    price = _WORTH_A_CUE * doubt(()) + 1e-9
    layouts = [each for count in (0, 1, 2) for each in combinations(axes, count)]
    best = min(layouts, key=lambda chosen: doubt(chosen) + price * len(chosen))
    if not best:
        return None
    # Long labels read better down the side.
    best = tuple(sorted(best, key=lambda axis: max(map(len, axis.labels))))
    across, down = best[0], best[1] if len(best) > 1 else None
    rows: list[str | None] = [*down.labels] if down else [None]
    found, options = totals(best), list(names.values())
    cells = tuple(
        MapCell(
            across=column,
            down=row,
            best=options[each.argmax()],
            share=float(each.max() / each.sum()),
        )
        for (column, row), each in zip(product(across.labels, rows), found, strict=True)
        if each.sum() > _RAREST * found.sum()
    )
    return ChoiceMap(
        across=across.name,
        down=down.name if down else None,
        columns=tuple(each for each in across.labels if any(c.across == each for c in cells)),
        rows=tuple(each for each in rows if each and any(c.down == each for c in cells)),
        cells=cells,
    )


def _axis(sign: Sign, values: Ints) -> _Axis:
    distinct, bands = np.unique(values, return_inverse=True)
    width = -(-len(distinct) // _MOST_BANDS) if sign.is_ordered and not sign.labels else 1
    groups = [distinct[first : first + width].tolist() for first in range(0, len(distinct), width)]
    labels = [" to ".join(map(sign.label, dict.fromkeys([each[0], each[-1]]))) for each in groups]
    return _Axis(sign.name, labels, bands // width)
