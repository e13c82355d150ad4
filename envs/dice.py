"""Dice as designers write them, with the chance of each total."""

import re
from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate
from typing import Self

import icepool
from pydantic_core import core_schema

MOST_DICE = 100
MOST_TOTALS = 1000
LARGEST_MODIFIER = 1000

_SLICES = 256
_TERM = re.compile(r"\s*([+-])\s*(?:([0-9]{0,9})d([0-9]{1,9}|%)|([0-9]{1,9}))\s*")
_HOW = 'Write dice like "d6", "2d8" or "d6+d4-1".'


@dataclass(frozen=True)
class Die:
    """One roll: any sum of dice and numbers."""

    text: str
    totals: tuple[int, ...] = field(repr=False)
    chances: tuple[float, ...] = field(repr=False)
    at_most: tuple[float, ...] = field(repr=False)  # the running sum of the chances
    guide: tuple[int, ...] = field(repr=False)  # the first total that each slice of luck can give

    def total_for(self, luck: float) -> int:
        """Luck runs from 0 up to 1. More gives a higher total, which keeps paired fights alike."""
        index = self.guide[int(luck * len(self.guide))]
        while self.at_most[index] <= luck:
            index += 1
        return self.totals[index]

    def count_up_to(self, total: int) -> int:
        """How many of its totals are at or under this one."""
        low, high = 0, len(self.totals)
        while low < high:
            middle = (low + high) // 2
            if self.totals[middle] <= total:
                low = middle + 1
            else:
                high = middle
        return low

    @classmethod
    def with_chances(cls, text: str, chances: Mapping[int, float]) -> Self:
        """A roll whose chances a ruleset has worked out, such as one pool against another."""
        totals = tuple(sorted(total for total in chances if chances[total] > 0))
        shares = tuple(chances[total] for total in totals)
        return cls(text, totals, shares, (*accumulate(shares[:-1]), 1.0), (0,))

    @classmethod
    def parse(cls, text: object) -> Self:
        if isinstance(text, cls):
            return text
        if not isinstance(text, str):
            raise ValueError(f"{text!r} is not a die. {_HOW}")
        if not (_terms(text)[0] or issubclass(cls, Bonus)):
            raise ValueError(f"'{text}' has no die in it. {_HOW}")
        distribution = _distribution(text)
        ways, all_ways = distribution.quantities(), distribution.denominator()
        at_most = tuple(count / all_ways for count in accumulate(ways))
        return cls(
            text="".join(text.lower().split()),
            totals=tuple(distribution.outcomes()),
            chances=tuple(count / all_ways for count in ways),
            at_most=at_most,
            guide=tuple(bisect_right(at_most, each / _SLICES) for each in range(_SLICES)),
        )

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: object) -> core_schema.CoreSchema:
        as_text = core_schema.plain_serializer_function_ser_schema(lambda die: die.text)
        return core_schema.no_info_plain_validator_function(cls.parse, serialization=as_text)


class Bonus(Die):
    """A roll that may also be a plain number, such as "0"."""

    @classmethod
    def sum_of(cls, *texts: str) -> Self:
        terms = "+".join(text.lstrip("+") for text in texts if text != "0")
        return cls.parse(terms.replace("+-", "-") or "0")


def sizes_of(text: str) -> tuple[int, ...]:
    """The sides of each die of a pool, whose dice are read one by one and not added up."""
    dice, modifier = _terms(text)
    if modifier or any(sign < 0 for sign, _, _ in dice):
        raise ValueError(
            f"'{text}' adds or takes away, but these dice are read one by one. "
            'Write only dice, like "2d8" or "d6+d4".'
        )
    return tuple(sides for _, count, sides in dice for _ in range(count))


@lru_cache(maxsize=256)
def _distribution(text: str) -> icepool.Die[int]:
    dice, modifier = _terms(text)
    if any(count == 0 or sides == 0 for _, count, sides in dice):
        raise ValueError(f"'{text}' needs at least one die with at least one side. {_HOW}")
    if (
        sum(count for _, count, _ in dice) > MOST_DICE
        or sum(count * (sides - 1) for _, count, sides in dice) >= MOST_TOTALS
        or abs(modifier) > LARGEST_MODIFIER
    ):
        raise ValueError(
            f"'{text}' is too big. A roll may have {MOST_DICE} dice, {MOST_TOTALS} different "
            f"totals and a modifier of up to {LARGEST_MODIFIER}."
        )
    total: icepool.Die[int] = icepool.Die([modifier])
    for sign, count, sides in dice:
        total = total + sign * (count @ icepool.d(sides))
    return total


def _terms(text: str) -> tuple[list[tuple[int, int, int]], int]:
    """The (sign, count, sides) of each group of dice, and the sum of the plain numbers."""
    rest = text.strip().lower().replace("\N{MINUS SIGN}", "-")
    if not rest.startswith(("+", "-")):
        rest = "+" + rest
    dice, modifier, position = [], 0, 0
    while position < len(rest):
        term = _TERM.match(rest, position)
        if term is None:
            raise ValueError(f"'{text}' is not a die. {_HOW}")
        sign, (count, sides, number) = int(term[1] + "1"), term.groups()[1:]
        if number:
            modifier += sign * int(number)
        else:
            dice.append((sign, int(count or 1), 100 if sides == "%" else int(sides)))
        position = term.end()
    return dice, modifier
