"""The parts of an audit that look at other fights: other stakes, and other readings of a rule."""

from collections.abc import Iterator
from dataclasses import replace

from ..agents.exact.solver import Solver
from ..envs.engine.game import Game
from ..envs.errors import TooLargeError
from ..envs.loading import as_text, load_scenario
from ..envs.scenario import Scenario
from ..training.checkpoint import Checkpoint
from ..training.recipe import Budget
from .changes import verdict_changes
from .estimates import Estimate
from .examining import Examined, Terms, examine, self_taught, witness_of
from .graded_training import run_self_play
from .pricing import exact_score
from .results import Progress, quietly
from .studies.exact import ExactWitness
from .studies.facts import Quitting, Reading, StakeRow
from .studies.quitting import STAND_IN_STAKES, exits_of, stake_rows, trials, with_stakes
from .studies.witness import Witness
from .threads import on_all_cores

_EXACT_STAKES = (0.1, 0.3, 0.5, 0.7, 0.9)
_SAMPLED_STAKES = (0.3, 0.5, 0.7)
# Of the first agent's steps, to get used to another stake and to learn another reading
_FOR_A_STAKE, _FOR_A_READING = 1 / 16, 1 / 6
_FIGHTS_FOR_A_READING = 2000


def quitting(examined: Examined, terms: Terms, progress: Progress) -> Quitting | None:
    """None if the ruleset has no exits."""
    witness, game = examined.witness, examined.witness.game
    keys = exits_of(game)
    if not keys:
        return None
    own = {key: x for key, x in game.scenario.stakes.model_dump().items() if x and key in keys}
    stakes = own or {key: STAND_IN_STAKES[key] for key in keys}
    task = "Trying other stakes for the exits"
    progress(task, None)
    if isinstance(witness, ExactWitness) and not own:
        try:
            witness = ExactWitness(Solver(with_stakes(game, stakes), terms.max_memory))
        except TooLargeError:
            why = "with exits the fight is too large to solve. Audit it with [stakes] set"
            return Quitting(stakes=stakes, added=True, rows=(), skipped_because=why)

    def rows_at(trial: dict[str, float]) -> list[StakeRow]:
        other, seer = with_stakes(game, trial), witness
        if other.scenario != witness.game.scenario:
            seer = _at_other_stakes(other, witness, examined.trained, terms)
        moved = [key for key in stakes if trial[key] != stakes[key]]
        return list(stake_rows(seer.course, moved or list(stakes)))

    if witness.is_exact:
        found = on_all_cores(rows_at, trials(stakes, _EXACT_STAKES))
    else:
        found, tried = [], trials(stakes, _SAMPLED_STAKES)
        for done, trial in enumerate(tried):
            progress(task, done / len(tried))
            found.append(rows_at(trial))
    rows = sorted(
        (row for each in found for row in each),
        key=lambda r: (r.side != "heroes", r.option, r.stake),
    )
    return Quitting(stakes=stakes, added=not own, rows=tuple(rows), skipped_because=None)


def _at_other_stakes(
    game: Game, witness: Witness, trained: Checkpoint | None, terms: Terms
) -> Witness:
    if isinstance(witness, ExactWitness):
        return witness.restaked(game)
    assert trained is not None
    start = replace(
        Checkpoint.untrained(game, _part_of(trained, _FOR_A_STAKE), terms.seed),
        recipe=trained.recipe,
        weights=trained.weights,
    )
    return witness_of(game, None, run_self_play(game, start, quietly, device=terms.device), terms)


def readings(examined: Examined, terms: Terms, progress: Progress) -> Iterator[Reading]:
    scenario = examined.witness.game.scenario
    others = {}
    for key, values in scenario.ruleset.study.readings.items():
        for value in values:
            setting = f"{key}={as_text(value)}"
            others[setting] = load_scenario(scenario, {key: value})
    others = {setting: other for setting, other in others.items() if other != scenario}
    for done, (setting, other) in enumerate(others.items()):
        progress("Trying the other readings of the rules", done / len(others))
        game = Game(other)
        try:
            solver = Solver(game, terms.max_memory) if examined.witness.is_exact else None
        except TooLargeError:
            yield Reading(
                setting=setting,
                score=None,
                interval=None,
                survives=None,
                changes=(),
                skipped_because="the fight is then too large to solve",
            )
            continue
        after = examine(
            game, solver, None, terms if solver else _lighter(examined, terms), quietly
        ).audit
        changes = verdict_changes(examined.audit.options, after.options)
        is_sure = all(row.verdict != "unsure" for row in examined.audit.options + after.options)
        yield Reading(
            setting=setting,
            score=after.score,
            interval=after.interval,
            survives=False if any(each.before for each in changes) else is_sure or None,
            changes=changes,
            skipped_because=None,
        )


def score_of(scenario: Scenario, examined: Examined, terms: Terms) -> Estimate | None:
    """Found in the same way as the audit's own score. None if it is too large for that."""
    game = Game(scenario)
    if not examined.witness.is_exact:
        trained = self_taught(game, _lighter(examined, terms), quietly)
        return witness_of(game, None, trained, terms).course.score
    try:
        return exact_score(Solver(game, terms.max_memory).value())
    except TooLargeError:
        return None


def _lighter(examined: Examined, terms: Terms) -> Terms:
    budget = _part_of(examined.trained, _FOR_A_READING) if examined.trained else terms.budget
    most = _FIGHTS_FOR_A_READING
    return replace(terms, budget=budget, fights=min(terms.fights or most, most))


def _part_of(trained: Checkpoint, share: float) -> Budget:
    return Budget(steps=max(1, int(trained.steps * share)))
