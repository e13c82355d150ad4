"""The core of an audit: the verdicts, the luck and the pace of one fight."""

import logging
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from ..agents.exact.book import OptimalAgent
from ..agents.exact.limits import DEFAULT_MEMORY, parse_size
from ..agents.exact.solver import Solver
from ..envs.engine.game import Game
from ..envs.errors import InputError, TooLargeError, require_whole, suggest
from ..envs.survey import Choices, choices_among, survey
from ..training.checkpoint import Checkpoint
from ..training.recipe import Budget
from .findings import Audit, TargetingRow
from .graded_training import check_device, run_self_play
from .matches import MOST_FIGHTS
from .opinion import ask_an_agent
from .pricing import AgentPricer, ExactPricer
from .results import Progress
from .rows import option_rows, targeting_rows
from .studies.exact import ExactWitness
from .studies.luck import roll_rows, shares_by_name
from .studies.pace import pace
from .studies.sampled import SampledWitness
from .studies.witness import Witness
from .verdicts import Thresholds

METHODS = ("auto", "exact", "agents")
DEFAULT_TRAINING = Budget(seconds=120)

_FIGHTS_BESIDE_THE_SOLVER = 50_000  # for a figure that is only a second opinion


@dataclass(frozen=True, kw_only=True)
class Terms:
    """How a fight is to be looked into."""

    method: str = "auto"
    budget: Budget = DEFAULT_TRAINING  # if an agent is needed
    fights: int | None = None
    thresholds: Thresholds = field(default_factory=Thresholds)
    device: str = "cpu"
    seed: int = 0
    max_memory: str | float = DEFAULT_MEMORY

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            advice = suggest(self.method, METHODS)
            raise InputError(f"--method {self.method}: is not a method. {advice}")
        require_whole("--seed", self.seed, 0)
        if self.fights is not None:
            require_whole("--fights", self.fights, 1, MOST_FIGHTS)
        parse_size(self.max_memory)
        check_device(self.device)

    @classmethod
    def given(
        cls,
        method: str,
        seconds: float | None,
        steps: int | None,
        fights: int | None,
        seed: int,
        max_memory: str | float,
    ) -> "Terms":
        budget = budget_of(seconds, steps) or DEFAULT_TRAINING
        return cls(method=method, budget=budget, fights=fights, seed=seed, max_memory=max_memory)


def budget_of(seconds: float | None, steps: int | None) -> Budget | None:
    return Budget(seconds or None, steps) if seconds or steps is not None else None


class Examined(NamedTuple):
    audit: Audit
    witness: Witness
    choices: Choices
    trained: Checkpoint | None


def explore(game: Game, terms: Terms, progress: Progress) -> Solver | None:
    """None where agents are to be asked."""
    if terms.method == "agents":
        return None
    progress("Exploring the fight", None)
    try:
        return Solver(game, terms.max_memory)
    except TooLargeError as error:
        if terms.method == "exact":
            raise
        logging.getLogger("tiltyard").warning(
            "%s Trained agents will carry the audit instead (--method agents). That takes "
            "minutes, and gives estimates.",
            str(error).partition("\n")[0],
        )
        return None


def self_taught(game: Game, terms: Terms, progress: Progress) -> Checkpoint:
    start = Checkpoint.untrained(game, terms.budget, terms.seed)
    return run_self_play(game, start, progress, device=terms.device)


def witness_of(
    game: Game, solver: Solver | None, trained: Checkpoint | None, terms: Terms
) -> Witness:
    if solver:
        return ExactWitness(solver)
    assert trained is not None
    return SampledWitness(game, trained.agent(), terms.seed, terms.fights)


def exact_choices(solver: Solver) -> Choices:
    return choices_among(
        solver.game, lambda fighters: solver.graph.offered[solver.offers(fighters)]
    )


def examine(
    game: Game, solver: Solver | None, trained: Checkpoint | None, terms: Terms, progress: Progress
) -> Examined:
    """The verdicts. With both a solver and an agent, the agent gives a second opinion."""
    seed, thresholds = terms.seed, terms.thresholds
    choices = exact_choices(solver) if solver else survey(game, np.random.default_rng(seed))
    if not solver and not trained:
        trained = self_taught(game, terms, progress)
    opinion = None
    if trained:
        opinion = ask_an_agent(
            game,
            trained,
            choices,
            solver=solver and solver.unmerged,
            thresholds=thresholds,
            most_fights=terms.fights or (_FIGHTS_BESIDE_THE_SOLVER if solver else None),
            seed=seed,
            device=terms.device,
            progress=progress,
        )
    if solver:
        progress("Pricing each option", 0.0)
        exact = ExactPricer(solver, choices)
        score, interval = exact.score.middle, exact.score.interval
        options, exits = option_rows(exact, choices, thresholds, progress, "Pricing each option")
        targeting: tuple[TargetingRow, ...] = ()
        if choices.aiming_sides:  # a habit remembers earlier picks, and the solver's states do not
            sampled = AgentPricer(game, OptimalAgent(solver), seed, 0.0, terms.fights)
            targeting = targeting_rows(game, sampled, choices)
    else:
        assert opinion is not None
        score, interval, targeting = opinion.score, opinion.interval, opinion.targeting
        options, exits = opinion.options, opinion.exits
    audit = Audit(
        scenario=game.scenario.name,
        ruleset=game.ruleset.name,
        credit=game.ruleset.credit,
        method="exact" if solver else "agents",
        too_large=terms.method == "auto" and not solver,
        score=score,
        interval=interval,
        states=solver.states if solver else None,
        options=options,
        exits=exits,
        targeting=targeting,
        agent=opinion,
        thresholds=thresholds,
        assumptions=game.scenario.assumptions,
        settings=game.scenario.to_dict(),
    )
    return Examined(audit, witness_of(game, solver, trained, terms), choices, trained)


def with_luck_and_pace(audit: Audit, witness: Witness, progress: Progress) -> Audit:
    progress("Following the course of the fight", None)
    rolls = roll_rows(witness)
    return replace(audit, luck=shares_by_name(rolls), rolls=rolls, pace=pace(witness.course))
