"""`tiltyard play`: fight an agent, with hints, and a review of what each mistake cost."""

import os
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...agents.exact.limits import DEFAULT_MEMORY
from ...envs.batch import draw_series
from ...envs.engine.game import Game
from ...envs.engine.narration import Narrator
from ...envs.engine.state import header_field
from ...envs.errors import require_whole, suggest
from ...envs.files import writable_folder
from ...envs.loading import Overrides, ScenarioSource, load_scenario
from ...envs.restrictions import side_number
from ...envs.stepping import Stepper
from ..lineup import AgentName, Lineup
from ..report.review import review_page
from ..results import Interval, Progress, Result, quietly, to_score
from ..strength import yardstick
from ..studies.cues import unspoken
from ..studies.positions import describe
from .coaches import Advice, Coach, ExactCoach, SampledCoach
from .writing import publish

_HINT, _QUIT = ("?", "hint"), ("q", "quit")


@dataclass(frozen=True, kw_only=True)
class Move:
    round: int
    fighter: str
    decision: str
    picked: str
    best: str
    cost: float | None  # in points; None for a secret pick in a fight too large to solve
    interval: Interval | None


@dataclass(frozen=True, kw_only=True)
class Review(Result):
    scenario: str
    side: str
    opponent: str
    judge: str  # "best play", or the agent whose fights price the picks
    seed: int
    score: float | None  # the player's, 0 to 100; None if they left before the end
    moves: tuple[Move, ...]
    credit: str
    assumptions: tuple[str, ...]
    report: str | None = None


def play(
    scenario: ScenarioSource,
    *,
    opponent: AgentName | None = None,
    side: str = "heroes",
    hints: bool = False,
    out: str | os.PathLike[str] | None = None,
    ask: Callable[[str], str] = input,
    say: Callable[[str], None] = print,
    seed: int | None = None,
    overrides: Overrides = (),
    max_memory: str | float = DEFAULT_MEMORY,
    progress: Progress = quietly,
) -> Review:
    """Play one side of a fight through `ask` and `say`. With no `seed` the dice are new each time.

    The opponent is by default "optimal", or in a fight too large to solve, the best script.
    """
    game, own = Game(load_scenario(scenario, overrides)), side_number(side)
    seed = int(np.random.default_rng().integers(10**6)) if seed is None else seed
    require_whole("--seed", seed, 0)
    lineup = Lineup(game, max_memory)
    progress("Exploring the fight", None)
    opponent = opponent or ("optimal" if lineup.solver else yardstick(game))
    agent = lineup.agent(opponent)
    folder = None if out is None else writable_folder(out)
    coach: Coach
    if lineup.solver:
        judge, coach = "best play", ExactCoach(lineup.solver, own)
    else:
        judge = str(opponent) if lineup.trained(opponent) else yardstick(game)
        coach = SampledCoach(game, lineup.agent(judge), own, seed)

    stepper = Stepper(game, [agent] * 2)
    row = stepper.openings(1)
    narrator, moves = Narrator(stepper.machine, row[0]), []
    pauses = stepper.deal(row, draw_series(np.random.default_rng(seed), 1))
    unseen = [*unspoken(game), *(slot.name for slot in game.fighter_slots if slot.is_secret)]
    say(f"You are the {side}, against {opponent}. Type an option, ? for a hint, or q to stop.")
    while pauses.going[0]:
        coach.watch(row)
        chooser = int(header_field(row, "_chooser")[0]) - 1
        if chooser in game.scenario.fighters_of(own):
            _catch_up(narrator, say)
            say(f"  [{describe(game, row[0], unseen)}]")
            options, name = (
                _options(game, int(pauses.legal[0]), own),
                game.scenario.fighter_names[chooser],
            )
            advice = coach.advise(row, list(options))
            decision = game.action_names[advice.best].partition("/")[0]
            action = _pick(f"{name}'s {decision}", options, advice, hints, ask, say)
            if action is None:
                break
            cost = advice.costs.get(action)
            moves.append(
                Move(
                    round=int(header_field(row, "_round")[0]),
                    fighter=name,
                    decision=decision,
                    picked=options[action],
                    best=options[action if cost and cost.middle == 0 else advice.best],
                    cost=cost.middle if cost else None,
                    interval=cost.interval if cost else None,
                )
            )
            coach.picked(action)
            pauses.advice[0] = action
        pauses = stepper.go_on(row, pauses.advice)
    _catch_up(narrator, say)
    say("You stop here." if pauses.going[0] else narrator.ending())
    review = Review(
        scenario=game.scenario.name,
        side=side,
        opponent=str(opponent),
        judge=judge,
        seed=seed,
        score=None if pauses.going[0] else to_score(float(pauses.results[0]) * (1 - 2 * own)),
        moves=tuple(moves),
        credit=game.ruleset.credit,
        assumptions=game.scenario.assumptions,
    )
    return publish(review, review_page, folder, "play", progress)


def _catch_up(narrator: Narrator, say: Callable[[str], None]) -> None:
    for line in narrator.lines:
        say(line)
    narrator.lines.clear()


def _options(game: Game, legal: int, side: int) -> dict[int, str]:
    enemies = [game.scenario.fighter_names[n] for n in game.scenario.fighters_of(1 - side)]
    names = [name.partition("/")[2] for name in game.action_names[: game.first_target]] + enemies
    return {action: name for action, name in enumerate(names) if legal >> action & 1}


def _pick(
    question: str,
    options: dict[int, str],
    advice: Advice,
    hints: bool,
    ask: Callable[[str], str],
    say: Callable[[str], None],
) -> int | None:
    """None if the player stops."""
    numbered = {str(number): action for number, action in enumerate(options, 1)}
    menu = ", ".join(f"{number} {options[action]}" for number, action in numbered.items())
    if hints:
        say(advice.hint(options))
    while True:
        try:
            answer = ask(f"{question}? {menu}: ").strip().casefold()
        except (EOFError, KeyboardInterrupt):
            return None
        named = [action for action, name in options.items() if name.casefold() == answer]
        begun = [a for a, name in options.items() if answer and name.casefold().startswith(answer)]
        if answer in numbered or named:
            return numbered.get(answer) or named[0]
        if answer in _QUIT:
            return None
        if answer in _HINT:
            say(advice.hint(options))
        elif len(begun) == 1:
            return begun[0]
        else:
            say(f"That is not one of the options. {suggest(answer, options.values())}")
