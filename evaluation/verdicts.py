"""From the prices of the options to a verdict on each."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass

from ..envs.engine.game import Option
from ..envs.errors import InputError
from ..envs.scenario import Kind
from .estimates import Estimate
from .pricing import Pricer

# What a test of an interval can come to. `and` is `min` of these, and `or` is `max`.
_NO, _MAYBE, _YES = range(3)


@dataclass(frozen=True, kw_only=True)
class Thresholds:
    """Where the verdicts divide, in points."""

    negligible: float = 0.1  # under this, a worth is dead and an always-cost dominant
    small: float = 1.0  # under this, a worth is marginal and an always-cost near-dominant
    lopsided: float = 5.0  # a score this close to 0 or 100

    def __post_init__(self) -> None:
        numbers = all(isinstance(x, int | float) and math.isfinite(x) for x in astuple(self))
        if not (numbers and 0 < self.negligible <= self.small and 0 <= self.lopsided < 50):
            raise InputError(
                "The thresholds need 0 < --negligible <= --small and 0 <= --lopsided < 50, "
                f"not {self.negligible}, {self.small} and {self.lopsided}."
            )


class Judge:
    """Gives verdicts on the options of one kind of fighter."""

    def __init__(
        self, pricer: Pricer, kind: Kind, options: Sequence[Option], thresholds: Thresholds
    ) -> None:
        self._pricer, self._kind, self._options, self._limits = pricer, kind, options, thresholds

    def worth(self, option: Option) -> Estimate:
        return self._pricer.cost(self._kind, ban=option.bit)

    def always_cost(self, option: Option) -> Estimate | None:
        return None if option.is_exit else self._pricer.cost(self._kind, always=option.bit)

    def possible_verdicts(self, option: Option) -> list[str]:
        """The first verdict that surely fits, after any earlier ones that might."""
        possible = []
        for verdict, fits in self._tests(option):
            if fits != _NO:
                possible.append(verdict)
            if fits == _YES:
                break
        return possible

    def outclassed_by(self, option: Option) -> Option | None:
        """The rival whose ban would do most to bring a dead option to life, if any would."""
        revivals = {
            rival: self._pricer.cost(self._kind, ban=option.bit, given=rival.bit)
            for rival in self._rivals(option)
        }
        revivers = [
            rival for rival in revivals if _under(revivals[rival], self._limits.negligible) == _NO
        ]
        return max(revivers, key=lambda rival: revivals[rival].middle, default=None)

    def _tests(self, option: Option) -> Iterator[tuple[str, int]]:
        limits, score = self._limits, self._pricer.score
        from_the_top = Estimate(100 - score.middle, 100 - score.high, 100 - score.low)
        yield "lopsided", max(_under(score, limits.lopsided), _under(from_the_top, limits.lopsided))
        worthless = _under(self.worth(option), limits.negligible)
        if worthless != _NO:
            twinned = (self._is_twin(option, rival) for rival in self._rivals(option))
            yield "interchangeable", max(twinned, default=_NO)
        yield "dead", worthless
        yield "dominant", _under(self.always_cost(option), limits.negligible)
        nearly = _under(self.always_cost(option), limits.small)
        rivals = (_under(self.always_cost(rival), limits.small) for rival in self._rivals(option))
        yield "low-stakes", min(nearly, max(rivals, default=_NO))
        yield "near-dominant", nearly
        yield "marginal", _under(self.worth(option), limits.small)
        yield "situational", _YES

    def _is_twin(self, option: Option, rival: Option) -> int:
        worthless = min(
            _under(self.worth(each), self._limits.negligible) for each in (option, rival)
        )
        # With the exits set aside, two options that are alone cannot both be banned.
        staying = {each for each in (option, *self._rivals(option)) if not each.is_exit}
        if worthless != _YES or staying == {option, rival} or len(self._rivals(option)) == 1:
            return worthless
        both = self._pricer.cost(self._kind, ban=option.bit | rival.bit)
        return _YES - _under(both, self._limits.negligible)

    def _rivals(self, option: Option) -> list[Option]:
        return [
            each for each in self._options if each.decision == option.decision and each != option
        ]


def _under(figure: Estimate | None, threshold: float) -> int:
    if figure is None or figure.low >= threshold:
        return _NO
    return _YES if figure.high < threshold else _MAYBE
