"""Options that hide each other's worth: banned together, they cost more than they do apart."""

from functools import cached_property
from itertools import combinations, islice
from typing import NamedTuple

from ...envs.engine.game import Option
from ...envs.parallel import side_by_side
from ..results.audit import Thresholds
from ..results.estimates import Estimate
from .prices import Order, Prices

_MOST_OPTIONS = 8  # that are tried in groups, of a list that may have hundreds
_GROUPS_EACH = 3  # of each size, that a party's minor options can count on
_HARDLY_PICKED = 0.05
_ROUGHLY = 3  # times that a planner's reliance on an option may fall short of its price


class OptionGroup(NamedTuple):
    options: Order
    worth: Estimate
    is_sure: bool


class Substitutes:
    """Tries pairs, and then threes for each minor option that is in no such pair."""

    def __init__(self, prices: Prices, limits: Thresholds) -> None:
        self._prices, self._limits = prices, limits
        self._worths = {each: prices.worth(each).middle for each in prices.options}
        self._minor = {each for each, worth in self._worths.items() if worth < limits.small}
        self._questions = prices.analysis.questions

    def group_of(self, option: Option) -> OptionGroup | None:
        """The smallest, and the dearest among equals."""
        own = (group for group in self._groups if option in group.options)
        return min(
            own, key=lambda x: (not x.is_sure, len(x.options), -x.worth.middle), default=None
        )

    @cached_property
    def _groups(self) -> list[OptionGroup]:
        if not self._minor:
            return []
        prices = self._prices
        ranked = prices.most_used_first(prices.options)
        ranked = (
            sorted(ranked, key=self._minor.__contains__)[:_MOST_OPTIONS]
            + [each for each in ranked if each in self._minor][:2]
        )
        ranked = prices.most_used_first(dict.fromkeys(ranked))
        return self._solved(ranked) if prices.analysis.is_exact else self._suspected(ranked)

    def _solved(self, ranked: list[Option]) -> list[OptionGroup]:
        """The solver tries each group that no known price rules out, the likeliest first."""
        prices, found = self._prices, list[OptionGroup]()
        self._rule_out_the_unused(ranked)
        for size in (2, 3):
            wanting = self._wanting(found)
            tried = [x for x in combinations(ranked, size) if wanting.intersection(x)]
            tried.sort(key=lambda x: (_spans_decisions(x), -self._at_stake(x)))
            if prices.analysis.game.scenario.is_party:  # large, and with many minor options
                self._questions = max(self._questions, _GROUPS_EACH * len(wanting))
            if size == 2:
                open_ = [x for x in tried if prices.ceiling(x) >= self._enough(x)]
                side_by_side(prices.foresee, open_[: self._questions])
            found += filter(None, (self._tried(each, wanting) for each in tried))
        return found

    def _at_stake(self, options: Order) -> float:
        """The dearest known ban within a group. An option can only stand in for what is missed."""
        prices = self._prices
        parts = (x for x in combinations(options, len(options) - 1) if prices.is_known(x))
        dearest = max((prices.of_ban(each).middle for each in parts), default=0.0)
        return dearest + sum(prices.picked(each) or 0 for each in options)

    def _suspected(self, ranked: list[Option]) -> list[OptionGroup]:
        """A planner must learn each group, so it tries an option with what it stands in for."""
        found, minor = list[OptionGroup](), [x for x in self._prices.options if x in self._minor]
        for option in minor:
            if option in self._wanting(found):
                found += self._stood_in_for(option, [(x,) for x in ranked], self._limits.small)
        pairs = [group.options for group in found if group.is_sure]
        for option in (each for each in minor if each in self._wanting(found)):
            found += self._stood_in_for(option, pairs, self._limits.negligible)
        # Of three that are alike, none stands in until both the others are gone.
        wanting = self._wanting(found)
        threes = combinations([x for x in ranked if x in wanting], 3)
        return found + list(filter(None, (self._tried(x, wanting) for x in threes)))

    def _stood_in_for(
        self, option: Option, others: list[Order], enough: float
    ) -> list[OptionGroup]:
        """Its likeliest group, if that passes. It must add `enough` to the others' price."""
        prices, worth = self._prices, self._worths[option]
        others = [x for x in others if option not in x and prices.is_tighter((*x, option), x)]
        gains = {each: prices.adds(option, each) for each in others}
        if None in gains.values():
            groups = (self._tried((*each, option), {option}) for each in others)
            return list(islice(filter(None, groups), 1))
        best = max(others, key=lambda x: gains[x] or 0, default=None)
        gain = (gains[best] or 0) - worth if best else 0.0
        if best is None or gain < enough / _ROUGHLY:
            return []
        return list(filter(None, [self._group((*best, option), {option})]))

    def _wanting(self, found: list[OptionGroup]) -> set[Option]:
        return self._minor.difference(*(group.options for group in found))

    def _rule_out_the_unused(self, ranked: list[Option]) -> None:
        """One ban on as many minor options as can go puts a ceiling on every group of them."""
        spare: list[Option] = []
        for option in reversed(ranked):
            if option in self._minor and self._prices.takes_effect([*spare, option]):
                spare.append(option)
        if len(spare) > 2:
            self._prices.of_ban(spare)

    def _tried(self, options: Order, wanting: set[Option]) -> OptionGroup | None:
        """Unless it is ruled out, or the ration of questions is spent."""
        is_open = self._prices.ceiling(options) >= self._enough(options)
        if is_open and self._is_likely(options) and self._ask(options):
            return self._group(options, wanting)
        return None

    def _group(self, options: Order, wanting: set[Option]) -> OptionGroup | None:
        """If it passes. Any useless option would, along with a pair that does, so each must add."""
        prices = self._prices
        for option in (each for each in options if each in wanting):
            others = tuple(each for each in options if each != option)
            if not self._comes_to(self._enough(options), option, others):
                return None
            without = prices.of_ban(others).middle + self._worths[option]
            if others[1:] and not self._comes_to(without + self._limits.negligible, option, others):
                return None
        worth, own = prices.of_ban(options), tuple(x for x in prices.options if x in options)
        return OptionGroup(own, worth, is_sure=worth.low >= self._limits.small)

    def _enough(self, options: Order) -> float:
        return sum(self._worths[each] for each in options) + self._limits.small

    def _comes_to(self, least: float, option: Option, others: Order) -> bool:
        """Their price together. Where its error hides that, reliance on the option tells."""
        prices = self._prices
        whole = prices.of_ban((*others, option))
        if abs(whole.middle - least) >= whole.margin / 2:
            return whole.middle >= least
        more = prices.adds(option, others)
        return more is not None and prices.of_ban(others).middle + more >= least

    def _is_likely(self, options: Order) -> bool:
        if self._prices.analysis.is_exact:
            return True
        picked = sum(self._prices.picked(each) or 0 for each in options)
        return picked >= _HARDLY_PICKED and not _spans_decisions(options)

    def _ask(self, options: Order) -> bool:
        if self._prices.is_known(options):
            return True
        self._questions -= 1
        return self._questions >= 0


def _spans_decisions(options: Order) -> bool:
    return len({each.decision for each in options}) > 1
