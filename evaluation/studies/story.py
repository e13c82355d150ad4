"""One fight, told with its dice and the odds after each."""

import numpy as np

from ...envs.adapters.batch import draw_seeds
from ...envs.engine.fights import Columns, Fights
from ...envs.engine.sampling.narration import Narrator
from ..analysis.base import Analysis
from ..results.facts import Beat

_CANDIDATES = 15
_MOST_FIGHTER_ROUNDS = 24  # where a typical fight is longer, a shorter one is told
_MOST_BEATS = 400


def story(analysis: Analysis, seed: int) -> tuple[Beat, ...]:
    game, agents = analysis.game, analysis.agents
    seeds, straight = (
        draw_seeds(np.random.default_rng(seed), _CANDIDATES),
        Fights(game, agents, ()),
    )
    rows = straight.openings(_CANDIDATES)
    straight.deal(rows, seeds)
    rounds = Columns(rows).round
    wanted = min(float(np.median(rounds)), _MOST_FIGHTER_ROUNDS / len(game.scenario.sheets))

    stepper = Fights(game, agents)
    row = stepper.openings(1)
    narrator = Narrator(stepper.machine, row[0])
    pauses = stepper.deal(row, seeds[[np.abs(rounds - wanted).argmin()]])
    told, positions = [(0, ("The fight begins.", *narrator.lines))], [row[0].copy()]
    while pauses.going[0] and len(told) < _MOST_BEATS:
        narrator.lines.clear()
        pauses = stepper.go_on(row, pauses.advice)
        if lines := tuple(line.strip() for line in narrator.lines if line.startswith(" ")):
            told.append((int(Columns(row).round[0]), lines))
            positions.append(row[0].copy())
    odds = analysis.odds(np.array(positions))
    last = "The fight goes on from here." if pauses.going[0] else narrator.ending()
    told[-1] = told[-1][0], (*told[-1][1], last)
    return tuple(
        Beat(round=number, lines=lines, score=score.middle, interval=score.interval)
        for (number, lines), score in zip(told, odds, strict=True)
    )
