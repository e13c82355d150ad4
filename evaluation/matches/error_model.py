"""How far a planner's figures may be from the truth. Every fitted constant is in `FITTED`.

`benchmarks/verdicts.py` fits them on some fights whose truth is known, and checks them on others.
"""

import math
from dataclasses import dataclass

from ..results.estimates import Estimate
from .luck_adjusted import Rollouts

_UNIT = 1e6  # of work


@dataclass(frozen=True)
class Evidence:
    """What is known of the fight under some restrictions."""

    unplanned: Rollouts  # with both sides still playing for the free fight
    planned: Rollouts | None = None  # after they have learnt the restricted one
    work: int = 0  # of that learning

    @property
    def latest(self) -> Rollouts:
        return self.planned or self.unplanned

    @property
    def threat(self) -> float:
        """How much more the forbidden picks are missed, now that the enemy has re-planned."""
        before, after = self.unplanned, self.latest
        if before.regret is None or after.regret is None:
            return 0.0
        noise = math.hypot(before.regret_margin, after.regret_margin)
        return max(0.0, after.regret - before.regret - noise)


@dataclass(frozen=True)
class ErrorModel:
    """Margins are in points, and those from separate causes add as squares."""

    per_residual: float  # of a score, for the mistakes that errors in the values cause
    compounding: float  # on a map, the share by which that grows for each point of residual
    inherited: float  # the share of those that does not cancel between two scores
    per_surprise: float  # for values that have not caught up with a restriction
    per_regret: float  # of a price that is told by its regrets, which more often fall short
    unseen: float  # and on top of that, for each point of residual
    unfound: float  # of any price, for the plans that re-planning has not found
    upward: float  # how much further that goes up than down, under a ban
    upward_if_forced: float  # a fighter who must always do one thing is exploited in more ways
    brewing: float  # for each point of a threat, after a unit of work
    lurking: float  # the same on a map, where a faint threat is often all that shows of a great one
    guessed: float  # for the root of a residual: a mix of secret picks errs far more than a pick
    tied: float  # for the root of a residual: the regret that errors find between places that tie
    unsettled: float  # on a map, for each point by which a restriction leaves the residual higher
    untried: float  # that a first look may miss. A threat is worth nothing until it is gone
    roughly: float  # times that it may be out by
    exact: float  # the residual under which values are all but exact
    course: float  # hundredths of an even chance, for the root of a score's mistakes

    def mistakes(self, rollouts: Rollouts) -> float:
        residual = rollouts.residual
        residual *= 1 + self.compounding * residual * rollouts.is_on_map
        return math.hypot(self.per_residual * residual, self._unmixed(rollouts) / 2)

    def mistakes_between(self, *rollouts: Rollouts) -> float:
        """In a difference of scores. On a map each planner has an opening of its own."""
        each = [self.mistakes(x) for x in rollouts]
        if any(x.is_on_map for x in rollouts):
            return math.hypot(*each)
        return self.inherited * max(each, default=0.0)

    def score(self, free: Rollouts) -> Estimate:
        margin = math.hypot(free.margin, self.mistakes(free), self.per_surprise * free.surprise)
        return Estimate(free.score, free.score, free.score).widened(margin, 0, 100)

    def lead(self, side: int, free: Evidence, first: Evidence, second: Evidence) -> Estimate:
        """By how much a side does better in the first, from the two scores."""
        lead, margin = self._by_scores(side, first, second)
        for each in (each for each in (first, second) if each is not free):
            margin = math.hypot(margin, self._unfound(free, each) * lead)
            margin = math.hypot(margin, self.untried * (each.planned is None))
        return Estimate(lead, lead, lead).widened(margin * (first is not second), -100, 100)

    def price(self, side: int, free: Evidence, bound: Evidence, *, is_forced: bool) -> Estimate:
        """What a side loses by a restriction, which cannot help it."""
        score = 100 - free.latest.score if side else free.latest.score
        if bound is free:
            return Estimate(0.0, 0.0, 0.0)
        upward = self.upward_if_forced if is_forced else self.upward
        price, margin, unfound = self._blended(side, free, bound, upward)
        price = min(score, max(0.0, price))
        if bound.planned is None:
            low, high = (
                (price - margin) / self.roughly,
                self.roughly * (price + margin) + self.untried,
            )
        else:
            unfound = math.hypot(unfound, self._unfound(free, bound) * price)
            tied = self.tied * math.sqrt(0.5 + free.latest.residual) * free.latest.is_on_map
            low = price - math.hypot(margin, unfound, tied)
            high = price + math.hypot(margin, upward * unfound, self._brewing(bound, price))
            # It more often falls short, unless the values are all but exact.
            lift = max(0.0, upward - 1) * unfound * min(1.0, free.latest.residual / self.exact) / 4
            price = min(score, price + lift)
        return Estimate(price, max(0.0, low), min(100.0, high))

    def _blended(
        self, side: int, free: Evidence, bound: Evidence, upward: float
    ) -> tuple[float, float, float]:
        """Two estimates, each weighted by its precision: a price, its margin and a lopsided one.

        The difference of two scores is unbiased, but a long fight's is noisy. The sum of what the
        forbidden picks would have gained needs no difference, and so can tell a small price.
        """
        lead, margin = self._by_scores(side, free, bound)
        before, after = bound.unplanned, bound.latest
        rougher = max(0.0, after.residual - free.latest.residual)
        unsettled = self.unsettled * rougher * (after.is_on_map and bound.planned is not None)
        margin = math.hypot(margin, unsettled)
        if before.regret is None or after.regret is None:
            return lead, margin, self._unmixed(free.latest)
        regret = (before.regret + after.regret) / 2  # the trapezoid rule
        noise = math.hypot(before.regret_margin, after.regret_margin) / 2
        doubt = math.hypot(
            noise, (before.regret - after.regret) / 2, self.unseen * free.latest.residual
        )
        if bound.planned is None:
            return regret, doubt, 0.0
        doubt = math.hypot(doubt, unsettled * min(1.0, regret))
        doubt = max(doubt, abs(lead - regret) - margin)  # where they are at odds, trust the scores
        short = self.per_regret * regret
        trust = margin**2 / (margin**2 + doubt**2 + (upward * short) ** 2)
        margin = math.hypot((1 - trust) * margin, trust * doubt)
        return lead + trust * (regret - lead), margin, trust * short

    def _by_scores(self, side: int, first: Evidence, second: Evidence) -> tuple[float, float]:
        one, other = first.latest, second.latest
        mistakes = self.mistakes_between(*(x.planned for x in (first, second) if x.planned))
        surprise = self.per_surprise * max(one.surprise, other.surprise)
        margin = math.hypot(one.margin, other.margin, mistakes, surprise)
        return (1 - 2 * side) * (one.score - other.score), margin

    def _unfound(self, free: Evidence, bound: Evidence) -> float:
        """As a share of the price. It grows with how hard the fight is to learn."""
        effort = (max(1, bound.work) / _UNIT) ** 0.25 if bound.planned else 1.0
        return float(self.unfound * math.sqrt(0.5 + free.latest.residual) / effort)

    def _brewing(self, bound: Evidence, price: float) -> float:
        """A threat that is not yet in the price may be a plan that is half found."""
        unpriced = max(0.0, bound.threat - price / 2)
        if bound.latest.is_on_map:
            more = self.lurking * min(1.0, unpriced) / (1 + price)
        else:
            more = self.brewing * min(self.untried, unpriced)
        return more * _UNIT / max(_UNIT / 4, bound.work)

    def _unmixed(self, rollouts: Rollouts) -> float:
        return self.guessed * math.sqrt(rollouts.residual) * rollouts.is_guessed

    def least_margin(self, free: Rollouts) -> float:
        """That no amount of re-planning would take away."""
        return self.unseen * free.residual


FITTED = ErrorModel(
    per_residual=0.2,
    compounding=0.09,
    inherited=0.6,
    per_surprise=0.4,
    per_regret=0.3,
    unseen=0.01,
    unfound=0.055,
    upward=2.2,
    upward_if_forced=3.5,
    brewing=0.6,
    lurking=8.0,
    guessed=0.8,
    tied=0.17,
    unsettled=0.5,
    untried=5.0,
    roughly=3.0,
    exact=0.2,
    course=4.0,
)
