"""`tiltyard play`: fight an agent, with hints, and a review of what each mistake cost."""

import os
from collections.abc import Callable, Iterator

import numpy as np

from ...agents.exact.limits import DEFAULT_MEMORY
from ...envs.adapters.batch import draw_seeds
from ...envs.engine.drawing import map_in_text
from ...envs.engine.fights import Fights, State
from ...envs.engine.game import Game
from ...envs.engine.restrictions import side_number
from ...envs.engine.sampling.narration import Narrator
from ...envs.engine.state import Fate
from ...envs.errors import require_whole, suggest
from ...envs.files import writable_folder
from ...envs.scenarios.loading import Overrides, ScenarioSource, load_scenario
from ...envs.settings import SIDES
from ..analysis.base import Advice, Analysis, Secrecy
from ..analysis.cues import unspoken
from ..analysis.exact import ExactAnalysis
from ..analysis.planned import PlannedAnalysis
from ..analysis.positions import describe
from ..matches.learning import Effort
from ..matches.lineup import AgentName, Lineup
from ..matches.strength import yardstick
from ..report.blocks import Figure
from ..report.publish import publish
from ..report.workbench.review import review_page
from ..results.base import Progress, quietly, to_score
from ..results.workbench import Prompting, Question, Review, ReviewedMove, Standing

_HINT, _QUIT = ("?", "hint"), ("q", "quit")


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
    lineup = Lineup(game, max_memory, progress=progress)
    progress("Exploring the fight", None)
    opponent = opponent or ("optimal" if lineup.solver else yardstick(game))
    agent = lineup.agent(opponent)
    folder = None if out is None else writable_folder(out)
    coach: Analysis
    if lineup.solver:
        judge, coach = "best play", ExactAnalysis(lineup.solver)
    else:
        # Not the player's seed, or the hints would know the enemy's secret picks.
        judge, coach = "the planner", PlannedAnalysis(lineup.learnt, Effort(seed=seed + 1))

    fights = Fights(game, [agent] * 2)
    row = fights.openings(1)
    fight = fights.state(row[0])
    narrator, moves, secrecy = Narrator(fights.machine, row[0]), [], None
    pauses = fights.deal(row, draw_seeds(np.random.default_rng(seed), 1))
    unseen = [*unspoken(game), *(slot.name for slot in game.fighter_slots if slot.is_secret)]
    how = "Type an option, ? for a hint, or q to stop."
    say(Prompting(f"You are the {side}, against {opponent}. {how}"))
    while pauses.going[0]:
        secrecy = (secrecy or Secrecy(row.copy(), [])) if fight.is_secret else None
        chooser = fight.chooser
        if chooser in game.scenario.fighters_of(own):
            _catch_up(narrator, say)
            position = describe(game, row[0], unseen)
            say(Prompting(f"  [{position}]"))
            options, name = _options(game, fight), game.scenario.fighter_names[chooser]
            if min(options) >= game.first_place and not fight.picks_fighter:
                places = [fight.place_of(number) for number in range(fight.fighters)]
                for line in map_in_text(game.scenario, fight.encounter, places):
                    say(Prompting(f"  {line}"))
            advice = coach.advise(row, list(options), own, secrecy)
            decision = game.action_names[advice.best].partition("/")[0]
            menu = ", ".join(f"{number} {each}" for number, each in enumerate(options.values(), 1))
            question = Question(f"{name}'s {decision}? {menu}: ")
            question.fighter, question.decision = name, decision
            question.options, question.best = tuple(options.values()), options[advice.best]
            question.hint, question.round = _hint(advice, options), fight.round
            question.position, question.fighters = position, tuple(_standings(game, fight))
            action = _pick(question, options, hints, ask, say)
            if action is None:
                break
            cost = advice.costs.get(action)
            moves.append(
                ReviewedMove(
                    round=question.round,
                    fighter=name,
                    decision=decision,
                    picked=options[action],
                    best=options[action if cost and cost.middle == 0 else advice.best],
                    cost=cost.middle if cost else None,
                    interval=cost.interval if cost else None,
                )
            )
            if secrecy:
                secrecy.picks.append(action)
            pauses.advice[0] = action
        pauses = fights.go_on(row, pauses.advice)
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


def _hint(advice: Advice, names: dict[int, str]) -> str:
    parts = [f"{names[advice.best]} looks best"]
    if len(advice.mix) > 1:
        parts = ["mix " + ", ".join(f"{names[a]} {advice.mix[a]:.0%}" for a in advice.mix)]
    for action, cost in advice.costs.items():
        if action != advice.best and action not in advice.mix:
            parts.append(f"{names[action]} costs {Figure(cost.middle, cost.interval)}")
    return f"Hint: {'; '.join(parts)}."


def _standings(game: Game, fight: State) -> Iterator[Standing]:
    """Of the heroes, and the foes of this encounter."""
    for kind in game.scenario.kinds:
        for number in kind.fighters if kind.encounter in (None, fight.encounter) else ():
            fate, name = fight.fighter(number).fate, game.scenario.fighter_names[number]
            is_out, most = fate != Fate.FIGHTING, game.seats[number].capacity
            taken = fight.harm_taken(number) if fight.standing >> number & 1 else 0
            taken, place = most if fate == Fate.OUT else taken, fight.place_of(number)
            at = game.scenario.places[place - 1] if place else None
            yield Standing(name, SIDES[kind.side], is_out, taken, most or None, at)


def _catch_up(narrator: Narrator, say: Callable[[str], None]) -> None:
    for line in narrator.lines:
        say(line)
    narrator.lines.clear()


def _options(game: Game, fight: State) -> dict[int, str]:
    actions = map(fight.legal_pick, range(fight.legal_count))
    return {each: game.name_of_pick(each, fight.step_number, fight.chooser) for each in actions}


def _pick(
    question: Question,
    options: dict[int, str],
    hints: bool,
    ask: Callable[[str], str],
    say: Callable[[str], None],
) -> int | None:
    """None if the player stops."""
    numbered = {str(number): action for number, action in enumerate(options, 1)}
    if hints:
        say(f"  {question.hint}")
    while True:
        try:
            answer = ask(question).strip().casefold()
        except (EOFError, KeyboardInterrupt):
            return None
        named = [action for action, name in options.items() if name.casefold() == answer]
        begun = [a for a, name in options.items() if answer and name.casefold().startswith(answer)]
        if answer in numbered or named:
            return numbered.get(answer) or named[0]
        if answer in _QUIT:
            return None
        if answer in _HINT:
            say(f"  {question.hint}")
        elif len(begun) == 1:
            return begun[0]
        else:
            say(f"That is not one of the options. {suggest(answer, options.values())}")
