"""`tiltyard audit`: does each choice matter?"""

import os
from collections.abc import Mapping

import numpy as np

from ..agents.exact.limits import DEFAULT_MEMORY
from ..agents.exact.solver import Solver
from ..envs.batch import draw_series
from ..envs.engine.game import Game, Option
from ..envs.errors import InputError, require_whole
from ..envs.files import writable_folder, write_atomically
from ..envs.loading import Overrides, ScenarioSource, load_scenario
from ..envs.scenario import Kind
from ..envs.settings import SIDES
from ..training.recipe import Budget
from .findings import AgentFindings, Audit, ExitsRow, OptionRow
from .graded_training import run_self_play
from .pricing import AgentPricer, ExactPricer, Pricer
from .results import Progress, quietly
from .verdicts import Judge, Thresholds

AGENT_FIGHTS = 50_000

_Choices = Mapping[Kind, list[Option]]


def audit(
    scenario: ScenarioSource,
    *,
    out: str | os.PathLike[str] | None = None,
    train: float | None = None,
    train_steps: int | None = None,
    method: str = "exact",
    thresholds: Thresholds | None = None,
    seed: int = 0,
    overrides: Overrides = (),
    max_memory: str | float = DEFAULT_MEMORY,
    progress: Progress = quietly,
) -> Audit:
    """Price every option of both sides exactly, and give each a verdict.

    With `out`, writes `report.html` in that folder. With `train` (seconds) or `train_steps`, an
    agent also teaches itself the fight and prices the same options.
    """
    game = Game(load_scenario(scenario, overrides))
    if method != "exact":
        raise InputError(
            f"--method {method}: the only method is 'exact'. To see an agent's figures beside "
            "the exact ones, add --train SECONDS."
        )
    require_whole("--seed", seed, 0)
    budget = Budget(train or None, train_steps) if train or train_steps is not None else None
    thresholds = thresholds or Thresholds()

    progress("Exploring the fight", None)
    solver = Solver(game, max_memory)
    report = None if out is None else writable_folder(out) / "report.html"
    choices = {
        kind: game.contested(solver.graph.offered[solver.offers(kind.fighters)])
        for kind in game.scenario.kinds
    }
    exact = ExactPricer(solver)
    options, exits = _rows(exact, choices, thresholds, progress, "Pricing each option")
    agent = _ask_an_agent(solver, choices, thresholds, budget, seed, progress) if budget else None
    findings = Audit(
        scenario=game.scenario.name,
        ruleset=game.ruleset.name,
        credit=game.ruleset.credit,
        method=method,
        score=exact.score.middle,
        interval=(exact.score.low, exact.score.high),
        states=solver.states,
        options=options,
        exits=exits,
        agent=agent,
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


def _ask_an_agent(
    solver: Solver,
    choices: _Choices,
    thresholds: Thresholds,
    budget: Budget,
    seed: int,
    progress: Progress,
) -> AgentFindings:
    """The agent never sees the solver's answers. Its grade only widens its intervals."""
    trained = run_self_play(solver.game, budget, seed, None, progress)
    agent = trained.agent()
    task = "Asking the agent"
    progress(task, 0.0)
    exploitability = solver.exploitability(agent)
    series = draw_series(np.random.default_rng(seed), AGENT_FIGHTS)
    pricer = AgentPricer(solver.game, agent, series, slack=exploitability)
    options, exits = _rows(pricer, choices, thresholds, progress, task)
    return AgentFindings(
        exploitability=exploitability,
        steps=trained.steps,
        seconds=trained.seconds,
        fights=AGENT_FIGHTS,
        score=pricer.score.middle,
        interval=(pricer.score.low, pricer.score.high),
        options=options,
        exits=exits,
    )


def _rows(
    pricer: Pricer, choices: _Choices, thresholds: Thresholds, progress: Progress, task: str
) -> tuple[tuple[OptionRow, ...], tuple[ExitsRow, ...]]:
    rows: list[OptionRow] = []
    together = []
    for kind, options in choices.items():
        judge = Judge(pricer, kind, options, thresholds)
        for option in options:
            progress(task, len(rows) / sum(map(len, choices.values())))
            rows.append(_option_row(judge, kind, option, pricer.picked(kind, option)))
        if exits := [option for option in options if option.is_exit]:
            worth = pricer.cost(kind, ban=sum(option.bit for option in exits))
            together.append(
                ExitsRow(
                    side=SIDES[kind.side],
                    fighter=kind.name,
                    entry=kind.entry,
                    options=tuple(option.name for option in exits),
                    worth=worth.middle,
                    interval=(worth.low, worth.high),
                )
            )
    progress(task, 1.0)
    return tuple(rows), tuple(together)


def _option_row(judge: Judge, kind: Kind, option: Option, picked: float | None) -> OptionRow:
    worth, always = judge.worth(option), judge.always_cost(option)
    possible = judge.possible_verdicts(option)
    rival = judge.outclassed_by(option) if possible == ["dead"] else None
    return OptionRow(
        side=SIDES[kind.side],
        fighter=kind.name,
        entry=kind.entry,
        decision=option.decision,
        option=option.name,
        stake=option.stake,
        picked=picked,
        worth=worth.middle,
        interval=(worth.low, worth.high),
        always_cost=always.middle if always else None,
        always_interval=(always.low, always.high) if always else None,
        verdict=possible[0] if len(possible) == 1 else "unsure",
        possible_verdicts=tuple(possible),
        outclassed_by=rival.name if rival else None,
    )
