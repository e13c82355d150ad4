"""Which roll decides the fight, and what going first is worth."""

import math
from collections.abc import Callable

import numpy as np

from ...agents.at_random import RandomAgent
from ...envs.adapters.batch import draw_seeds
from ...envs.engine.fights import NOBODY, Fights
from ...envs.engine.game import Game
from ...envs.engine.scenario import Scenario
from ...envs.scenarios.loading import load_scenario
from ..analysis.base import Analysis
from ..analysis.course import Course
from ..analysis.mirrors import has_equal_sides, with_sides_swapped
from ..analysis.positions import tally
from ..results.estimates import Estimate
from ..results.facts import FirstTurn, RollRow

_OPENINGS = 200


def roll_rows(analysis: Analysis) -> tuple[RollRow, ...]:
    rows = (
        RollRow(
            roll=roll.name, randomness=roll.randomness, share=share.middle, interval=share.interval
        )
        for roll, share in analysis.luck().items()
    )
    return tuple(sorted(rows, key=lambda row: -row.share))


def shares_by_name(rows: tuple[RollRow, ...]) -> dict[str, float]:
    return {row.roll: sum(each.share for each in rows if each.roll == row.roll) for row in rows}


def first_turn(
    course: Course,
    score: Estimate,
    score_of: Callable[[Scenario], Estimate | None],
    *,
    may_swap: bool = True,
) -> FirstTurn | None:
    """The heroes' score in the fights where they act first, less that where the foes do.

    If the rules always let one side start, the audit's own `score` is set beside what `score_of`
    says of the fight turned round.
    """
    scores = _scores_by_starter(course)
    is_fixed = any(scores) and not all(scores)
    if is_fixed:
        side = scores.index(None)
        other = _if_started_by(side, course.game.scenario, score, score_of, may_swap)
        scores = [score, other] if side else [other, score]
    first, second = scores
    if first is None or second is None:
        return None
    worth = first.middle - second.middle
    margin = first.margin + second.margin if is_fixed else math.hypot(first.margin, second.margin)
    interval = max(-100.0, worth - margin), min(100.0, worth + margin)
    return FirstTurn(worth=worth, interval=interval, is_fixed=is_fixed)


def _scores_by_starter(course: Course) -> list[Estimate | None]:
    acting = course.tally.acting
    acts = acting != NOBODY
    mass = course.starts * acts + course.carry(course.starts * ~acts, acts)
    return [course.score_at(mass * (acting == side)) for side in (0, 1)]


def _if_started_by(
    side: int,
    scenario: Scenario,
    own: Estimate,
    score_of: Callable[[Scenario], Estimate | None],
    may_swap: bool,
) -> Estimate | None:
    """None where neither another rule nor another seat would let that side start."""
    if scenario.encounters:  # turning the rules round would change every fight of the day
        return None
    rules = scenario.ruleset.turned_round(scenario.rules)
    if rules is not None and rules != scenario.rules:
        turned = load_scenario(scenario.to_dict() | {"rules": rules.model_dump(mode="json")})
        return score_of(turned) if _always_starts(side, turned) else None
    if not (may_swap and scenario.favours_neither):
        return None
    # Where the quicker fighter starts, they do so from either seat.
    swapped = with_sides_swapped(scenario)
    if not _always_starts(1 - side, swapped):
        return None
    score = own if has_equal_sides(scenario) else score_of(swapped)
    return Estimate(100 - score.middle, 100 - score.high, 100 - score.low) if score else None


def _always_starts(side: int, scenario: Scenario) -> bool:
    game = Game(scenario)
    stepper = Fights(game, [RandomAgent()] * 2)
    rows = stepper.openings(_OPENINGS)
    pauses = stepper.deal(rows, draw_seeds(np.random.default_rng(0), _OPENINGS))
    while len(rows):
        acting = tally(game, rows).acting
        if (acting == 1 - side).any():
            return False
        waiting = pauses.going & (acting == NOBODY)
        rows = rows[waiting]
        pauses = stepper.go_on(rows, pauses.advice[waiting])
    return True
