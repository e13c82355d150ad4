"""The core of an audit: the verdicts, the luck and the pace of one fight."""

import logging
import os
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...agents.exact.limits import parse_size
from ...agents.exact.solver import Solver
from ...envs.adapters.survey import Choices, choices_among, survey
from ...envs.engine.game import Game
from ...envs.errors import TooLargeError
from ...envs.parallel import cores
from ...envs.settings import SIDES
from ...training.curriculum import single_restrictions
from ...training.planner import Planner, Seats
from ..analysis.base import Analysis
from ..analysis.exact import ExactAnalysis
from ..analysis.planned import PlannedAnalysis
from ..analysis.sampled import SampledAnalysis
from ..matches.deadline import OutOfTime
from ..matches.learning import Learnt, cache_for, learn, learn_from
from ..matches.lineup import Lineup
from ..results.audit import Audit, Stage
from ..results.base import Progress, quietly
from ..studies.day import encounter_rows
from ..studies.harmless import is_harmless
from ..studies.luck import roll_rows, shares_by_name
from ..studies.outcomes import outcomes_at
from ..studies.pace import pace
from .options import AuditOptions
from .questions import Questions
from .rows import bare_rows, group_rows, option_rows, targeting_rows
from .search import Search

Listener = Callable[[Audit], None]

STOPS = KeyboardInterrupt, OutOfTime  # after which the answer so far is given

_EVEN = 1e-4  # points. A fight that nobody can win scores 50
_BYTES_SOLVED_IN_A_SECOND = 15_000_000


class Examined(NamedTuple):
    audit: Audit
    analysis: Analysis
    choices: Choices


def fixed_agents(game: Game, settings: AuditOptions) -> Seats:
    """The heroes' and the foes'. None for a side that plays its best."""
    lineup = Lineup(game, settings.max_memory, seed=settings.seed)
    heroes, foes = (
        None if side in settings.free_sides else lineup.agent(name)
        for side, name in enumerate((settings.heroes, settings.foes))
    )
    return heroes, foes


def solver_of(game: Game, settings: AuditOptions) -> Solver:
    heroes, foes = fixed_agents(game, settings)
    is_auto = settings.method == "auto" or settings.is_a_try
    return Solver(game, settings.max_memory, heroes=heroes, foes=foes, trusts_estimate=is_auto)


def analyse(
    game: Game,
    settings: AuditOptions,
    progress: Progress = quietly,
    like: Analysis | None = None,
    on_stage: Callable[[PlannedAnalysis], None] | None = None,
    on_planning: Callable[[], object] = lambda: None,
) -> Analysis:
    """The solver's if the method and the fight allow, and else the planner's.

    `like` is of a fight that is much the same. Its method is kept, and its planner is the start.
    `on_planning` hears that a new planner is about to learn, and `on_stage` of it as it does.
    """
    if isinstance(like, PlannedAnalysis):
        learnt = learn_from(like.learnt, game, fixed_agents(game, settings), like.effort, progress)
        return PlannedAnalysis(learnt, like.effort)
    solver = solver_of(game, settings) if like else _explored(game, settings, progress)
    if solver:
        return ExactAnalysis(solver)
    on_planning()
    seats, effort = fixed_agents(game, settings), settings.effort()
    names = [
        name if agent else None
        for name, agent in zip((settings.heroes, settings.foes), seats, strict=True)
    ]
    cache = cache_for(game, names, settings.seed) if settings.remembers else None

    def analysis_of(learnt: Learnt) -> PlannedAnalysis:
        return PlannedAnalysis(learnt, effort, is_kept=cache is not None)

    start = Planner.untrained(game, settings.seed, seats)
    hear = (lambda learnt: on_stage(analysis_of(learnt))) if on_stage else None
    return analysis_of(learn(start, effort, cache, progress, hear))


def _explored(game: Game, settings: AuditOptions, progress: Progress) -> Solver | None:
    if settings.method == "agents":
        return None
    progress("Exploring the fight", None)
    deadline = settings.deadline if settings.method == "auto" else None
    try:
        if deadline is None:
            return solver_of(game, settings)
        most = min(parse_size(settings.max_memory), _BYTES_SOLVED_IN_A_SECOND * deadline.left)
        solver = solver_of(game, replace(settings, max_memory=max(0.001, most / 1e9)))
    except TooLargeError as error:
        if settings.method == "exact":
            raise
        why = str(error).partition("\n")[0] if deadline is None else "It cannot be solved in time."
        logging.getLogger("tiltyard").warning("%s The planner will estimate it instead.", why)
        return None
    left, solves = deadline.left, len(single_restrictions(game, exact_choices(solver)))
    solver.value()
    return solver if (left - deadline.left) * solves / cores() < deadline.left else None


def exact_choices(solver: Solver) -> Choices:
    return choices_among(solver.game, solver.offer_sets)


def choices_in(analysis: Analysis, settings: AuditOptions) -> Choices:
    if isinstance(analysis, ExactAnalysis):
        return of_sides(exact_choices(analysis.solver), settings.free_sides)
    found = survey(analysis.game, np.random.default_rng(settings.seed))
    return of_sides(found, settings.free_sides)


def first_look(analysis: PlannedAnalysis, settings: AuditOptions) -> Examined:
    """What each restriction costs with nobody planning for it. That is no verdict."""
    choices = choices_in(analysis, settings)
    asked = Questions.of(analysis.game, choices, settings.only)
    analysis.glances = True
    analysis.replan(dict.fromkeys(asked.restrictions(analysis.game), 0))
    audit = _audit(analysis, settings, "first-look")
    rows = bare_rows(analysis, asked.choices, settings.thresholds)
    return Examined(
        replace(audit, options=rows, groups=group_rows(analysis, asked)), analysis, choices
    )


def examine(
    analysis: Analysis,
    settings: AuditOptions,
    progress: Progress = quietly,
    on_settling: Listener | None = None,
) -> Examined:
    """The verdicts. A planner that is stopped gives them as they stand."""
    game, choices = analysis.game, choices_in(analysis, settings)
    asked, task = Questions.of(game, choices, settings.only), "Pricing each option"

    def judged(stage: Stage, progress: Progress = quietly) -> Audit:
        options, exits = option_rows(analysis, choices, settings.thresholds, progress, task, asked)
        audit = _audit(analysis, settings, stage)
        audit = replace(audit, options=options, exits=exits, groups=group_rows(analysis, asked))
        if not (asked.choices.aiming_sides and game.habits):
            return audit
        # A habit remembers earlier picks, and the solver's states do not.
        sampled = analysis
        if not isinstance(sampled, SampledAnalysis):
            sampled = SampledAnalysis(game, analysis.agents, settings.seed, settings.fights)
        return replace(audit, targeting=targeting_rows(game, sampled, choices))

    if isinstance(analysis, PlannedAnalysis):
        search = Search(analysis, choices, asked, settings.thresholds)
        stage: Stage = "settled"
        try:
            for audit in search.rounds(lambda: judged("settling"), progress):
                if on_settling:
                    on_settling(audit)
        except STOPS as stop:
            is_done = isinstance(stop, OutOfTime) and search.has_gists
            stage = "settled" if is_done else "stopped"
        audit = judged(stage)
        analysis.glances = stage == "stopped" or analysis.effort.is_timed
    else:
        assert isinstance(analysis, ExactAnalysis)
        progress(task, 0.0)
        analysis.solve_ahead(asked.choices)
        audit = judged("settled", progress)
    if audit.interval[0] - _EVEN < 50 < audit.interval[1] + _EVEN:
        audit = replace(audit, is_harmless=is_harmless(analysis, settings.seed))
    return Examined(audit, analysis, choices)


def _audit(analysis: Analysis, settings: AuditOptions, stage: Stage) -> Audit:
    game = analysis.game
    return Audit(
        scenario=game.scenario.name,
        ruleset=game.ruleset.name,
        credit=game.ruleset.credit,
        method="exact" if analysis.is_exact else "agents",
        too_large=settings.method == "auto" and not analysis.is_exact,
        stage=stage,
        only=settings.only,
        score=analysis.score.middle,
        interval=analysis.score.interval,
        states=analysis.solver.states if isinstance(analysis, ExactAnalysis) else None,
        options=(),
        exits=(),
        targeting=(),
        played_by={
            SIDES[side]: _name_of(agent)
            for side, agent in enumerate((settings.heroes, settings.foes))
            if side not in settings.free_sides
        },
        agent=None,
        thresholds=settings.thresholds,
        assumptions=game.scenario.assumptions,
        settings=game.scenario.to_dict(),
    )


def of_sides(choices: Choices, sides: Collection[int]) -> Choices:
    return Choices(
        {kind: options for kind, options in choices.options.items() if kind.side in sides},
        tuple(side for side in choices.aiming_sides if side in sides),
    )


def _name_of(agent: object) -> str:
    if isinstance(agent, str | os.PathLike):
        return str(agent)
    return str(getattr(agent, "__name__", type(agent).__name__))


def with_course(audit: Audit, analysis: Analysis, seed: int, progress: Progress) -> Audit:
    """All that a quick audit says of how the fight goes."""
    progress("Following the course of the fight", None)
    game, rolls, partings = analysis.game, roll_rows(analysis), analysis.partings(seed)
    return replace(
        audit,
        outcomes=outcomes_at(game, partings),
        day=encounter_rows(analysis.course, partings),
        luck=shares_by_name(rolls),
        rolls=rolls,
        pace=pace(analysis.course),
    )
