"""An anytime search for a planner's verdicts: its work goes to the figures that are in doubt."""

import math
from collections.abc import Callable, Iterable, Iterator
from enum import IntEnum
from functools import partial
from typing import NamedTuple

from ...envs.adapters.survey import Choices
from ...envs.engine.game import Option
from ...envs.engine.restrictions import Restrictions
from ...envs.engine.scenario import Kind
from ..analysis.planned import PlannedAnalysis, cost_of
from ..matches.error_model import FITTED
from ..results.audit import Audit, Thresholds
from ..results.base import Progress
from ..results.estimates import Estimate
from .questions import Questions
from .verdicts import Judge

# For doubts, once every restriction has been learnt briefly: this, or a share of the planner's own
_WORK, _SHARE = 20_000_000, 0.35
_ON_MAPS = 2  # times that
_DEAR = 4  # times the threshold, for a routine's regret
_GROWTH = 3  # of a restriction's work, each time that it is learnt again
_CLOSE, _CLOSE_SHARE = 1.0, 0.15  # a worth is known well enough to so many points, or this share
_MOST_BYSTANDERS = 40  # restrictions on options that were not asked about


class Doubt(IntEnum):
    """What a figure leaves open, the most pressing first."""

    GIST = 0
    WORTH = 1
    VERDICT = 2


class _Open(NamedTuple):
    restrictions: Restrictions
    doubt: Doubt
    price: Estimate


class Search:
    def __init__(
        self, analysis: PlannedAnalysis, choices: Choices, asked: Questions, thresholds: Thresholds
    ) -> None:
        self._analysis, self._choices, self._asked = analysis, choices, asked
        self._limits = thresholds
        self.has_gists = False  # whether all that is left to do is to narrow intervals

    def rounds(self, judge: Callable[[], Audit], progress: Progress) -> Iterator[Audit]:
        """`judge` asks for every price that the answer needs. Gives its answer between rounds."""
        analysis, effort = self._analysis, self._analysis.effort
        progress, analysis.glances = effort.deadline.checking(progress), True
        budget = max(_WORK * analysis.learnt.scale, _SHARE * analysis.learnt.planner.work)
        budget *= _ON_MAPS if analysis.learnt.rollouts.is_on_map else 1
        if self._limits.is_lopsided(analysis.score.middle):  # it is priced again at a cost
            budget /= 4
        elif effort.is_timed:
            budget = math.inf
        wanted = Doubt.VERDICT if effort.is_timed or effort.scale > 1 else Doubt.WORTH
        work = self._briefly(self._asked.restrictions(analysis.game))
        task = "Learning the fight under each restriction"
        while work:
            analysis.replan(work, partial(progress, task))
            analysis.asked.clear()
            audit = judge()
            if work := self._briefly(self._unplanned()):
                task = "Learning the fight under groups and routines"
            elif work := self._afforded(budget, wanted):
                task, budget = f"Settling what is in doubt ({len(work)})", budget - cost_of(work)
                yield audit

    def _briefly(self, restrictions: Iterable[Restrictions]) -> dict[Restrictions, int]:
        """A threat shows only in a ban, and has to be learnt before it is seen to matter."""
        brief, ordered = self._analysis.brief, sorted(restrictions, key=lambda x: not any(x.banned))
        return {each: brief if any(each.banned) else brief // 2 for each in ordered}

    def _unplanned(self) -> list[Restrictions]:
        evidence = self._analysis.evidence
        new = sorted((x for x in self._analysis.asked if not evidence[x].planned), key=repr)
        is_few = len(self._analysis.asked) <= _MOST_BYSTANDERS
        new = [each for each in new if is_few or self._asked.bears_on(each)]
        # All that is told of a routine that surely costs much is that it does.
        return [
            x
            for x in new
            if not x.routines or (evidence[x].latest.regret or 0) < _DEAR * self._limits.small
        ]

    def _afforded(self, budget: float, wanted: Doubt) -> dict[Restrictions, int]:
        """The cheapest and most pressing, so that the work is never all spent on one figure."""
        evidence, costs = self._analysis.evidence, dict[Restrictions, float]()
        doubts = [each for each in self._doubts() if each.doubt <= wanted]
        self.has_gists = all(each.doubt != Doubt.GIST for each in doubts)
        for restrictions, doubt, price in doubts:
            times = self._to_settle(price) if doubt == Doubt.GIST else _GROWTH ** int(doubt)
            cost = (1 + evidence[restrictions].work) * times
            costs[restrictions] = min(cost, costs.get(restrictions, math.inf))
        work: dict[Restrictions, int] = {}
        for restrictions in sorted(costs, key=costs.__getitem__):
            more = {restrictions: max(self._analysis.brief, _GROWTH * evidence[restrictions].work)}
            is_next = not work or costs[restrictions] < _GROWTH * costs[next(iter(work))]
            if is_next and cost_of(work | more) <= budget:
                work |= more
        return work

    def _to_settle(self, price: Estimate) -> float:
        """About how many times its work a price needs, for its interval to clear the threshold."""
        gap = self._limits.small - price.middle
        reach = (price.high if gap > 0 else price.low) - price.middle
        return float(min(_GROWTH**2, max(1.0, (reach / gap) ** 2 if gap else math.inf)))

    def _doubts(self) -> Iterator[_Open]:
        game = self._analysis.game
        for kind, options in self._asked.choices.options.items():
            judge = Judge(self._analysis, kind, self._choices.options[kind], self._limits)
            for option in options:
                yield from self._doubts_of(judge, kind, option)
        for kind, group in self._asked.groups:
            ban = sum(each.bit for each in group)
            worth = self._analysis.price(kind, ban=ban)
            if _spans(worth, self._limits.small) or self._is_vague(worth):
                yield _Open(Restrictions.on(game, kind.fighters, ban=ban), Doubt.WORTH, worth)

    def _is_vague(self, worth: Estimate) -> bool:
        free = self._analysis.learnt.rollouts
        floor = FITTED.mistakes_between(free, free)
        return worth.margin > max(_CLOSE, _CLOSE_SHARE * worth.middle, 1.2 * floor)

    def _doubts_of(self, judge: Judge, kind: Kind, option: Option) -> Iterator[_Open]:
        game, (negligible, small) = (
            self._analysis.game,
            (self._limits.negligible, self._limits.small),
        )
        ban = Restrictions.on(game, kind.fighters, ban=option.bit)
        always = Restrictions.on(game, kind.fighters, always=option.bit)
        worth, cost, figure = judge.worth(option), judge.always_cost(option), judge.in_doubt(option)
        if figure == "worth" and self._may_settle(ban, worth):
            yield _Open(ban, Doubt.GIST, worth)
        elif figure == "always" and cost and self._may_settle(always, cost):
            yield _Open(always, Doubt.GIST, cost)
        elif figure in ("twins", "routine"):
            for restrictions, price in self._wider_than(kind, option, figure == "routine"):
                if _spans(price, small) and self._may_settle(restrictions, price):
                    yield _Open(restrictions, Doubt.GIST, price)
        if self._is_vague(worth):
            yield _Open(ban, Doubt.WORTH, worth)
        if _spans(worth, negligible):
            yield _Open(ban, Doubt.VERDICT, worth)
        if cost and worth.high >= negligible and (_spans(cost, negligible) or _spans(cost, small)):
            yield _Open(always, Doubt.VERDICT, cost)

    def _wider_than(
        self, kind: Kind, option: Option, is_routine: bool
    ) -> Iterator[tuple[Restrictions, Estimate]]:
        """The routines, or else the groups, that have been asked about and hold the option."""
        analysis = self._analysis
        for restrictions in sorted(analysis.asked, key=repr):
            ban, _, routine = restrictions.of(kind.fighters[0])
            if option.action in routine if is_routine else ban & option.bit and ban != option.bit:
                yield restrictions, analysis.price(kind, ban=ban, routine=routine)

    def _may_settle(self, restrictions: Restrictions, price: Estimate) -> bool:
        """Not if it lies so near the threshold that the planner's own mistakes would hide it."""
        analysis = self._analysis
        floor = FITTED.least_margin(analysis.learnt.rollouts)
        is_early = analysis.evidence[restrictions].work < _GROWTH * analysis.brief
        return is_early or abs(price.middle - self._limits.small) + price.margin / 2 > 1.5 * floor


def _spans(figure: Estimate, threshold: float) -> bool:
    return figure.low < threshold <= figure.high
