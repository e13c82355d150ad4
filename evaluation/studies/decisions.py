"""For each decision: what random play, a fixed habit and a rule of thumb cost, and its map."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...envs.engine.game import Game
from ...envs.engine.memory import Ints, Reals
from ...envs.scenario import Kind
from ...envs.settings import SIDES
from ...envs.survey import Choices
from ..results import Progress
from ..threads import on_all_cores
from .facts import DecisionRow, ThumbsRow
from .maps import choice_map
from .thumbs import Rule, Search
from .witness import Policy, Situations, Witness, spelt

_LEAST_POINTS = 0.01  # that a line must save
_LEAST_AGREEMENT = 0.01  # or the share of an agent's picks that it must explain
_HABITS_TRIED = 3


class _Plan(NamedTuple):
    step: int
    situations: Situations
    names: dict[int, str]  # of the options, by action
    rule: Rule
    habits: list[Rule]


def decision_rows(
    witness: Witness, choices: Choices, progress: Progress
) -> tuple[tuple[DecisionRow, ...], tuple[ThumbsRow, ...]]:
    scenario = witness.game.scenario
    mirrored = witness.is_mirrored
    kinds = [kind for kind in choices.options if not (mirrored and kind.side)]
    rows: list[DecisionRow] = []
    together = []
    for done, kind in enumerate(kinds):
        progress("Finding rules of thumb", done / len(kinds))
        asked = {option.decision for option in choices.options[kind]}
        plans = {
            decision.name: plan
            for step, decision in witness.game.ruleset.decisions.items()
            if decision.name in asked and (plan := _plan(witness, kind, step, decision.name))
        }
        if plans:
            own, all_rules = _priced(witness, kind, plans)
            rows += own
            together.append(all_rules)
    if mirrored:
        names = [kind.name for kind in scenario.kinds_of(1)]
        rows += [replace(row, side=SIDES[1], fighter=names[row.entry]) for row in rows]
        together += [replace(row, side=SIDES[1], fighter=names[row.entry]) for row in together]
    return tuple(rows), tuple(together)


def _plan(witness: Witness, kind: Kind, step: int, decision: str) -> _Plan | None:
    game, situations = witness.game, witness.situations(kind, step)
    if situations is None:
        return None
    names = {option.action: option.name for option in game.options if option.decision == decision}
    search = Search(situations)
    exits = [action for action in search.actions if game.exits >> action & 1]
    staying = [action for action in search.actions if action not in exits]
    least = _LEAST_POINTS if witness.is_exact else _LEAST_AGREEMENT * situations.weights.sum()
    plain = Rule((), (*staying, *exits))
    rule = search.rule(plain, len(staying), least)
    habits: list[Rule] = []
    if (np.bitwise_count(situations.legal & ~game.exits) > 1).any():
        stays = Search(situations, situations.picks[:, exits].sum(1) < 1)
        best = stays.ranked(plain, len(staying)).ranking[: len(staying)]
        # The foe may exploit a habit, which the search does not foresee. So its rivals are priced.
        tried = [Rule((), (first, *(a for a in best if a != first), *exits)) for first in best]
        offers = np.unique(situations.legal)
        distinct = {each.picks(offers, offers).tobytes(): each for each in tried}
        habits = sorted(distinct.values(), key=stays.loss)[
            : _HABITS_TRIED if witness.is_exact else 1
        ]
    return _Plan(step, situations, names, rule, habits)


def _priced(
    witness: Witness, kind: Kind, plans: dict[str, _Plan]
) -> tuple[list[DecisionRow], ThumbsRow]:
    game = witness.game
    rules = {plan.step: _following(game, plan.rule, False) for plan in plans.values()}
    questions: dict[object, dict[int, Policy]] = {tuple(rules): rules}
    for plan in plans.values():
        questions[plan.step,] = {plan.step: rules[plan.step]}
        for habit in plan.habits:
            questions[plan.step, habit] = {plan.step: _following(game, habit, True)}
            questions[plan.step, "random"] = {plan.step: _at_random(game)}
    answers = on_all_cores(lambda each: witness.cost(kind, each), list(questions.values()))
    costs = dict(zip(questions, answers, strict=True))
    rows = []
    for decision, plan in plans.items():
        habit_costs = {habit: costs[plan.step, habit] for habit in plan.habits}
        best = min(habit_costs, key=lambda habit: habit_costs[habit].middle, default=None)
        random, legal = costs.get((plan.step, "random")), plan.situations.legal
        rows.append(
            DecisionRow(
                side=SIDES[kind.side],
                fighter=kind.name,
                entry=kind.entry,
                decision=decision,
                is_secret=plan.situations.is_secret,
                random_cost=random.middle if random else None,
                random_interval=random.interval if random else None,
                habit=tuple(plan.names[action] for action in best.fallbacks(legal))
                if best
                else None,
                habit_cost=habit_costs[best].middle if best else None,
                habit_interval=habit_costs[best].interval if best else None,
                rule=_in_words(plan),
                rule_cost=costs[plan.step,].middle,
                rule_interval=costs[plan.step,].interval,
                map=choice_map(plan.situations, plan.names),
            )
        )
    cost = costs[tuple(rules)]
    return rows, ThumbsRow(
        side=SIDES[kind.side],
        fighter=kind.name,
        entry=kind.entry,
        cost=cost.middle,
        interval=cost.interval,
    )


def _following(game: Game, rule: Rule, leaves_exits: bool) -> Policy:
    # Play under the rule may come to options that good play never meets.
    rest = sorted(game.options, key=lambda option: option.is_exit)
    ranking = dict.fromkeys([*rule.ranking, *(option.action for option in rest)])
    whole, each = replace(rule, ranking=tuple(ranking)), np.eye(len(game.action_names))
    return Policy(lambda seen, legal: each[whole.picks(seen, legal)], leaves_exits)


def _at_random(game: Game) -> Policy:
    def chances(_: Ints, legal: Ints) -> Reals:
        staying = np.where(legal & ~game.exits, legal & ~game.exits, legal)
        return spelt(staying, len(game.action_names)) / np.bitwise_count(staying)[:, None]

    return Policy(chances, True)


def _in_words(plan: _Plan) -> tuple[str, ...]:
    signs, lines = plan.situations.cues.signs, []
    for line in plan.rule.lines:
        tests = " and ".join(signs[test.cue].says(*test[1:]) for test in line.tests)
        lines.append(f"If {tests}: {plan.names[line.action]}.")
    first, *others = (plan.names[action] for action in plan.rule.fallbacks(plan.situations.legal))
    failing = f", or if you cannot: {', then '.join(others)}" if others else ""
    return (*lines, f"{'Otherwise' if lines else 'Always'}: {first}{failing}.")
