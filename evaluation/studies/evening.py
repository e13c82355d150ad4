"""How many foes, or how tough, would make a fight even under plain play."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache

import numpy as np

from ...agents.scripted import ScriptedAgent
from ...envs.adapters.batch import draw_seeds
from ...envs.engine.fights import Columns, Fights
from ...envs.engine.game import Game
from ...envs.engine.scenario import Kind, Scenario
from ...envs.errors import InputError
from ...envs.scenarios.loading import load_scenario
from ...envs.settings import MOST_FOES
from ..results.estimates import Estimate, mean_of
from ..results.forecast import EvenAt
from .fighter_keys import figures_of, health_key

PLAIN = "sensible"

_FIGHTS = 2000
_TOUGHEST = 30  # times the health that they have
_NEAR = 0.05  # to a chance of one half

_Rung = tuple[int, ...]  # a value for each entry of the foes


def even_at(scenario: Scenario, seed: int) -> Iterator[EvenAt]:
    """Each keeps the foes' entries in proportion, in every encounter of a day."""
    foes = scenario.kinds_of(1)
    counts = _numbers([len(kind.fighters) for kind in foes])
    ladders = [("number", "count", counts)]
    if key := health_key(scenario, foes[0]):
        ladders.append(("health", key, _healths([int(figures_of(x)[key]) for x in foes])))
    for by, key, ladder in ladders:
        now = tuple(len(x.fighters) if by == "number" else int(figures_of(x)[key]) for x in foes)

        def changes(rung: _Rung, key: str = key) -> dict[str, int]:
            return {f"{kind.key}.{key}": x for kind, x in zip(foes, rung, strict=True)}

        @cache
        def wins(place: int, ladder: Sequence[_Rung] = tuple(ladder)) -> Estimate | None:
            try:
                return _wins(Game(load_scenario(scenario, changes(ladder[place]))), seed)
            except InputError:  # too many for the rules or the map, or past a key's range
                return None

        place = _nearest_to_even(wins, ladder.index(now), len(ladder))
        if place is not None and (found := wins(place)):
            yield EvenAt(
                by=by,
                key=key,
                values=dict(zip(_names(foes), ladder[place], strict=True)),
                changes=changes(ladder[place]),
                wins=found.middle,
                interval=found.interval,
            )


def _nearest_to_even(wins: Callable[[int], Estimate | None], start: int, rungs: int) -> int | None:
    """Strides that double find the far side of even, and halving then finds the edge."""
    here = wins(start)
    assert here is not None
    way = 1 if here.middle > 0.5 else -1

    def is_short(place: int) -> bool:
        found = wins(place) if 0 <= place < rungs else None
        return found is not None and (found.middle > 0.5) == (way > 0)

    near, stride = start, 1
    while is_short(near + way * stride):
        near, stride = near + way * stride, 2 * stride
    far = near + way * stride
    while abs(far - near) > 1:
        middle = (near + far) // 2
        near, far = (middle, far) if is_short(middle) else (near, middle)
    misses = {
        place: abs(found.middle - 0.5)
        for place in (near, far)
        if 0 <= place < rungs and (found := wins(place))
    }
    best = min(misses, key=misses.__getitem__)
    return best if len(misses) == 2 or misses[best] <= _NEAR else None


def _wins(game: Game, seed: int) -> Estimate:
    fights = Fights(game, [ScriptedAgent(game.ruleset, PLAIN)] * 2, ())
    rows = fights.openings(_FIGHTS)
    fights.deal(rows, draw_seeds(np.random.default_rng(seed), _FIGHTS))
    ends = Columns(rows)
    return mean_of(1.0 * (ends.is_finished & (ends.winner(game) == 0)), 0, 1)


def _numbers(counts: Sequence[int]) -> list[_Rung]:
    """From one of each, a foe at a time, by Sainte-Laguë's method. It passes through `counts`."""
    ladder = [(1,) * len(counts)]
    while sum(rung := ladder[-1]) < MOST_FOES:
        entry = max(range(len(rung)), key=lambda n: counts[n] / (rung[n] + 0.5))
        ladder.append(tuple(x + (n == entry) for n, x in enumerate(rung)))
    return ladder


def _healths(values: Sequence[int]) -> list[_Rung]:
    """The toughest goes a point at a time, and the rest keep pace."""
    top = max(1, *values)
    return [
        tuple(max(min(1, x), round(x * step / top)) if top in values else step for x in values)
        for step in range(int(top in values), _TOUGHEST * top)
    ]


def _names(foes: Sequence[Kind]) -> list[str]:
    return [x.name + f" (fight {(x.encounter or 0) + 1})" * (x.encounter is not None) for x in foes]
