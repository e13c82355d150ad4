"""`tiltyard audit`: does each choice matter?"""

import logging
import math
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from ...agents.exact.limits import DEFAULT_MEMORY
from ...agents.outside import OutsideAgent, is_outside
from ...envs.engine.game import Game
from ...envs.errors import InputError
from ...envs.files import writable_folder
from ...envs.scenarios.loading import Overrides, ScenarioSource, load_scenario
from ...envs.scenarios.slips import with_slips
from ...training import checkpoint
from ...training.checkpoint import Checkpoint
from ..analysis.planned import PlannedAnalysis
from ..audit import opinions, what_if
from ..audit.at_a_cost import at_a_cost
from ..audit.examining import STOPS, Examined, Listener, analyse, examine, first_look, with_course
from ..audit.next_steps import fight_words, next_steps
from ..audit.options import DEFAULT_TRAINING, AuditOptions, budget_of
from ..audit.questions import named_in
from ..audit.switches import switch_rows
from ..audit.why import explained
from ..audit.yardstick import with_worth_in, yardstick_of
from ..matches.deadline import Deadline
from ..matches.lineup import Player, unless_best
from ..report.audit.contents import audit_page
from ..report.audit.headlines import top_findings
from ..report.page import write_report
from ..results.audit import Audit, Thresholds
from ..results.base import Progress, quietly
from ..results.estimates import Estimate
from ..studies.decisions import decision_rows
from ..studies.luck import first_turn
from ..studies.places import ground
from ..studies.skill import skill_rows
from ..studies.spiral import spiral
from ..studies.story import story

_TO_WRITE = 1.0  # seconds of a deadline, for the report


class _Agents(NamedTuple):
    """Those whose opinion is asked, beside the verdicts."""

    trained: Callable[[Progress], Checkpoint] | None = None  # waits for it, if it is in training
    own: OutsideAgent | None = None


def audit(
    scenario: ScenarioSource,
    *,
    out: str | os.PathLike[str] | None = None,
    quick: bool = False,
    only: str | Sequence[str] = (),
    yardstick: str | None = None,
    seconds: float | None = None,
    train: float | None = None,
    train_steps: int | None = None,
    agent: Player | None = None,
    heroes: Player | None = None,
    foes: Player | None = None,
    slips: float | str | Sequence[str] | Mapping[str, float] | None = None,
    method: str = "auto",
    fights: int | None = None,
    thresholds: Thresholds | None = None,
    device: str = "cpu",
    seed: int = 0,
    overrides: Overrides = (),
    max_memory: str | float = DEFAULT_MEMORY,
    progress: Progress = quietly,
    on_verdicts: Listener | None = None,
    on_settling: Listener | None = None,
) -> Audit:
    """Price every option of both sides, give each a verdict, and study how the fight plays.

    The method "exact" solves the fight, "agents" asks the planner, and "auto" solves it if it can.
    `quick` stops at the verdicts, outcomes, luck and pace. `only` names options to price alone,
    such as "heroes.0:dodge", or together, as in "heroes:fireball+lightning". Each is then also
    weighed in the fighter's key `yardstick`, by default their health. After `seconds`, or at
    Ctrl-C, it gives the answer so far, and `stage` says so. `out` is where `report.html` goes.

    `train` seconds or `train_steps` also trains a PPO agent, and sets the planner's effort. `agent`
    is the folder of one that is trained already, or your own model or function. Its opinion is set
    beside the verdicts. `heroes` or `foes` names an agent that plays that side. `slips` is the
    chance that a pick is made at random: one for both sides, or by side.

    `on_verdicts` hears the verdicts before the rest. `on_settling` hears the planner's first look,
    and then its verdicts while it is still at work.
    """
    game = Game(with_slips(load_scenario(scenario, overrides), slips))
    budget = budget_of(train, train_steps)
    if not (seconds is None or (isinstance(seconds, int | float) and 0 < seconds < math.inf)):
        raise InputError(f"--seconds must be a number above 0, not {seconds!r}.")
    settings = AuditOptions(
        method=method,
        budget=budget or DEFAULT_TRAINING,
        deadline=Deadline(seconds - min(_TO_WRITE, seconds / 4)) if seconds else None,
        only=(only,) if isinstance(only, str) else tuple(only),
        yardstick=yardstick,
        fights=fights,
        thresholds=thresholds or Thresholds(),
        device=device,
        seed=seed,
        max_memory=max_memory,
        heroes=unless_best(heroes, game),
        foes=unless_best(foes, game),
    )
    for text in settings.only:  # a mistake is told before any work is done
        for actions in named_in(game, text):
            for kind in (each for each in game.scenario.kinds if actions[each.fighters[0]]):
                yardstick_of(game.scenario, kind, yardstick)
    agents = _agents(game, agent, settings, is_training=budget is not None)
    report = None if out is None else writable_folder(out) / "report.html"

    with ExitStack() as stack:

        @cache
        def with_training() -> _Agents:
            """It runs beside the planner, but after the solver's verdicts, which it would delay."""
            if not budget:
                return agents
            return agents._replace(trained=stack.enter_context(opinions.training(game, settings)))

        examined = _verdicts(game, settings, progress, on_settling, with_training)
        found = examined.audit
        if on_verdicts:
            on_verdicts(found)
        timed = settings.deadline.checking(progress) if settings.deadline else progress
        try:
            for more in _the_rest(examined, with_training(), settings, timed, quick=quick):
                found = more
        except STOPS:
            found = replace(found, stage="stopped" if found.stage == "settled" else found.stage)
    if found.stage != "settled":
        logging.getLogger("tiltyard").warning("Stopped early. This is the report so far.")
    steps = next_steps(found, fight_words(scenario, overrides, game.scenario), game.scenario)
    found = replace(found, findings=top_findings(found), next_steps=steps)
    if report:
        progress("Writing the report", None)
        found = replace(found, report=str(write_report(audit_page(found), report)))
    return found


def _agents(
    game: Game, agent: Player | None, settings: AuditOptions, *, is_training: bool
) -> _Agents:
    if is_outside(agent):
        if len(settings.free_sides) < 2:
            raise InputError(
                "Your own agent plays both sides. Give `agent`, or `heroes` or `foes`."
            )
        return _Agents(own=OutsideAgent(game, agent))  # type: ignore[arg-type]
    if agent is None:
        return _Agents()
    if not isinstance(agent, str | os.PathLike):
        raise InputError(f"An agent is a folder, a model or a function, not {agent!r}.")
    if is_training:
        raise InputError("Give --agent or a time to train, not both.")
    trained = checkpoint.load(agent, game)
    if trained.against:
        raise InputError(
            f"{agent}: was trained --against one opponent, and cannot price options. "
            "Give an agent that taught itself."
        )
    return _Agents(lambda _: trained)


def _verdicts(
    game: Game,
    settings: AuditOptions,
    progress: Progress,
    on_settling: Listener | None,
    on_planning: Callable[[], object],
) -> Examined:
    """If the planner is stopped while it is still learning, all that there is is a first look."""
    stages: list[PlannedAnalysis] = []

    def on_stage(analysis: PlannedAnalysis) -> None:
        stages.append(analysis)
        if on_settling and len(stages) == 1:
            on_settling(first_look(analysis, settings).audit)

    try:
        analysis = analyse(game, settings, progress, on_stage=on_stage, on_planning=on_planning)
    except KeyboardInterrupt:
        if not stages:
            raise
        return first_look(stages[-1], settings)
    return examine(analysis, settings, progress, on_settling)


def _the_rest(
    examined: Examined,
    agents: _Agents,
    settings: AuditOptions,
    progress: Progress,
    *,
    quick: bool,
) -> Iterator[Audit]:
    """The audit after each chapter, the most wanted first."""
    found, analysis, seed = examined.audit, examined.analysis, settings.seed
    if not settings.only:
        yield (found := with_course(found, analysis, seed, progress))
    if found.stage != "settled":
        return
    yield (found := replace(found, options=explained(examined, settings, progress, quick=quick)))
    if settings.only or not quick:
        yield (found := replace(found, options=with_worth_in(found, analysis, settings, progress)))
    if not settings.only:
        costly = at_a_cost(examined, settings, progress, quick=quick)
        yield (found := replace(found, at_a_cost=costly))
    if agents.trained or not analysis.is_exact:
        planned = examined
        if analysis.is_exact:
            planned = opinions.second_opinion(examined, settings, progress)
        trained = agents.trained(progress) if agents.trained else None
        yield (
            found := replace(found, agent=opinions.findings(examined, planned, trained, progress))
        )
    if agents.own:
        own = opinions.own_findings(examined, agents.own, settings, progress)
        yield (found := replace(found, own_agent=own, agent=found.agent or own))
    if quick or settings.only or found.is_harmless:
        return
    quitting = what_if.begun(what_if.quitting, examined, settings, progress)
    readings = what_if.begun(what_if.readings, examined, settings, progress)
    yield (found := replace(found, ground=ground(analysis, settings.free_sides, seed, progress)))
    decisions, rules = decision_rows(analysis, examined.choices, progress)
    yield (found := replace(found, decisions=decisions, rules_of_thumb=rules))
    progress("Weighing skill against luck", None)
    choosing = {kind.side for kind, options in examined.choices.options.items() if options}
    skill = skill_rows(analysis, sorted({*choosing, *examined.choices.aiming_sides}), seed)
    progress("Telling one fight", None)
    yield (found := replace(found, skill=skill, story=story(analysis, seed)))
    turn = first_turn(
        analysis.course,
        Estimate(found.score, *found.interval),
        lambda other: what_if.score_of(other, examined, settings, progress),
        may_swap=not found.played_by,
    )
    yield (found := replace(found, first_turn=turn, spiral=spiral(analysis.course)))
    yield (found := replace(found, quitting=quitting()))
    yield (found := replace(found, readings=readings()))
    yield replace(found, switches=switch_rows(examined, settings, found.readings, progress))
