"""`tiltyard audit`: does each choice matter?"""

import logging
import os

import numpy as np

from ..agents.exact.book import OptimalAgent
from ..agents.exact.limits import DEFAULT_MEMORY, parse_size
from ..agents.exact.solver import Solver
from ..envs.engine.game import Game
from ..envs.errors import InputError, TooLargeError, require_whole, suggest
from ..envs.files import writable_folder, write_atomically
from ..envs.loading import Overrides, ScenarioSource, load_scenario
from ..envs.survey import choices_among, survey
from ..training import checkpoint
from ..training.checkpoint import Checkpoint
from ..training.recipe import Budget
from .findings import Audit, TargetingRow
from .graded_training import check_device, run_self_play
from .matches import MOST_FIGHTS
from .opinion import ask_an_agent
from .pricing import AgentPricer, ExactPricer
from .results import Progress, quietly
from .rows import option_rows, targeting_rows
from .verdicts import Thresholds

METHODS = ("auto", "exact", "agents")
DEFAULT_TRAINING = Budget(seconds=120)

_FIGHTS_BESIDE_THE_SOLVER = 50_000  # for a figure that is only a second opinion


def audit(
    scenario: ScenarioSource,
    *,
    out: str | os.PathLike[str] | None = None,
    train: float | None = None,
    train_steps: int | None = None,
    agent: str | os.PathLike[str] | None = None,
    method: str = "auto",
    fights: int | None = None,
    thresholds: Thresholds | None = None,
    device: str = "cpu",
    seed: int = 0,
    overrides: Overrides = (),
    max_memory: str | float = DEFAULT_MEMORY,
    progress: Progress = quietly,
) -> Audit:
    """Price every option of both sides, and give each a verdict.

    The method "exact" solves the fight, "agents" asks a self-taught agent, and "auto" solves it if
    it can. The agent trains for `train` seconds or `train_steps`, or is the one in the folder
    `agent`. Any of those adds its opinion to an exact audit. `out` is where `report.html` goes.
    """
    game = Game(load_scenario(scenario, overrides))
    if method not in METHODS:
        raise InputError(f"--method {method}: is not a method. {suggest(method, METHODS)}")
    require_whole("--seed", seed, 0)
    if fights is not None:
        require_whole("--fights", fights, 1, MOST_FIGHTS)
    parse_size(max_memory)
    check_device(device)
    budget = Budget(train or None, train_steps) if train or train_steps is not None else None
    if budget and agent is not None:
        raise InputError("Give --agent or a time to train, not both.")
    trained = None if agent is None else checkpoint.load(agent, game)
    if trained and trained.against:
        raise InputError(
            f"{agent}: was trained --against one opponent, and cannot price options. "
            "Give an agent that taught itself."
        )
    thresholds = thresholds or Thresholds()

    solver = None if method == "agents" else _explore(game, method, max_memory, progress)
    report = None if out is None else writable_folder(out) / "report.html"
    if solver:
        graph = solver.graph
        choices = choices_among(game, lambda fighters: graph.offered[solver.offers(fighters)])
    else:
        choices = survey(game, np.random.default_rng(seed))
    if trained is None and (budget or not solver):
        start = Checkpoint.untrained(game, budget or DEFAULT_TRAINING, seed)
        trained = run_self_play(game, start, progress, device=device)
    opinion = None
    if trained:
        opinion = ask_an_agent(
            game,
            trained,
            choices,
            solver=solver and solver.unmerged,
            thresholds=thresholds,
            most_fights=fights or (_FIGHTS_BESIDE_THE_SOLVER if solver else None),
            seed=seed,
            device=device,
            progress=progress,
        )
    if solver:
        exact = ExactPricer(solver)
        score, interval = exact.score.middle, exact.score.interval
        options, exits = option_rows(exact, choices, thresholds, progress, "Pricing each option")
        targeting: tuple[TargetingRow, ...] = ()
        if choices.aiming_sides:  # a habit remembers earlier picks, and the solver's states do not
            sampled = AgentPricer(game, OptimalAgent(solver), seed, 0.0, fights)
            targeting = targeting_rows(game, sampled, choices)
    else:
        assert opinion is not None
        score, interval, targeting = opinion.score, opinion.interval, opinion.targeting
        options, exits = opinion.options, opinion.exits
    findings = Audit(
        scenario=game.scenario.name,
        ruleset=game.ruleset.name,
        credit=game.ruleset.credit,
        method="exact" if solver else "agents",
        too_large=method == "auto" and not solver,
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
        report=str(report) if report else None,
    )
    if report:
        progress("Writing the report", None)
        from .report.page import render  # only now, because matplotlib is slow to import

        write_atomically(report, render(findings).encode(errors="replace"))
    return findings


def _explore(game: Game, method: str, max_memory: str | float, progress: Progress) -> Solver | None:
    progress("Exploring the fight", None)
    try:
        return Solver(game, max_memory)
    except TooLargeError as error:
        if method == "exact":
            raise
        logging.getLogger("tiltyard").warning(
            "%s Trained agents will carry the audit instead (--method agents). That takes "
            "minutes, and gives estimates.",
            str(error).partition("\n")[0],
        )
        return None
