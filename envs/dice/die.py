"""Dice as designers write them, with the chance of each total."""

from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate
from typing import Self

from pydantic_core import core_schema

from .notation import read_dice, terms_of
from .pools import Sum, distribution

LUCK_BITS = 53  # as many as a float holds
LUCK = 1 << LUCK_BITS

_SLICES = 256


@dataclass(frozen=True)
class Die:
    """One roll: any sum of dice and numbers."""

    text: str
    totals: tuple[int, ...] = field(repr=False)
    chances: tuple[float, ...] = field(repr=False)
    at_most: tuple[float, ...] = field(repr=False)  # the running sum of the chances
    # For each slice of luck, the index of its one total, or where it has several, `~` the first
    guide: tuple[int, ...] = field(repr=False)

    def total_for(self, luck: int) -> int:
        """Luck runs from 0 up to `LUCK`. More gives more, which keeps paired fights alike."""
        index = self.guide[luck * len(self.guide) >> LUCK_BITS]
        if index < 0:
            index = ~index
            while self.at_most[index] * LUCK <= luck:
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
        at_most = (*accumulate(shares[:-1]), 1.0)
        # A ruleset may make hundreds of these, so each has only a few slices for each total.
        slices = min(_SLICES, 2 << len(totals).bit_length())
        return cls(text, totals, shares, at_most, _guide(at_most, slices))

    @classmethod
    def parse(cls, given: object) -> Self:
        """From text such as "2d8+1", or from a list of faces."""
        if isinstance(given, cls):
            return given
        return cls._typed(given) if isinstance(given, str) else cls._of(read_dice(given))

    @classmethod
    @lru_cache(maxsize=1024)  # a sheet's rows repeat a few
    def _typed(cls, text: str) -> Self:
        return cls._of(read_dice(text))

    def dice_only(self) -> "Bonus":
        """The roll without its flat part."""
        return Bonus._of(Sum(tuple(terms_of(self.text).pools)))

    @classmethod
    def _for_key(cls, given: object, key: core_schema.ValidationInfo) -> Self:
        # Damage may be flat, but whoever writes `attack_die = 20` means a d20.
        is_a_die = (key.field_name or "").rpartition("_")[2] in ("die", "dice")
        if is_a_die and not issubclass(cls, Bonus) and not isinstance(given, Die):
            return cls._of(read_dice(given, needs_a_die=True))
        return cls.parse(given)

    @classmethod
    def _of(cls, dice: Sum) -> Self:
        rolled = distribution(dice)
        ways, all_ways = rolled.quantities(), rolled.denominator()
        at_most = tuple(count / all_ways for count in accumulate(ways))
        return cls(
            text=str(dice),
            totals=tuple(rolled.outcomes()),
            chances=tuple(count / all_ways for count in ways),
            at_most=at_most,
            guide=_guide(at_most, _SLICES),
        )

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: object) -> core_schema.CoreSchema:
        number = core_schema.int_schema()
        forms = core_schema.str_schema(), core_schema.list_schema(number)
        return core_schema.with_info_plain_validator_function(
            cls._for_key,
            json_schema_input_schema=core_schema.union_schema([*forms, number]),
            serialization=core_schema.plain_serializer_function_ser_schema(lambda die: die.text),
        )


def _guide(at_most: tuple[float, ...], slices: int) -> tuple[int, ...]:
    """`slices` is a power of two, so that their ends are exact."""
    firsts = (bisect_right(at_most, each / slices) for each in range(slices))
    return tuple(x if at_most[x] * slices >= end else ~x for end, x in enumerate(firsts, 1))


class Bonus(Die):
    """A roll that is added to another, and is often a plain number, such as "0"."""

    @classmethod
    def sum_of(cls, *texts: str) -> Self:
        """The sum of rolls that are each within the limits, though it may not be."""
        return cls._of(Sum(tuple(term for text in texts for term in terms_of(text).terms)))


def sizes_of(text: str) -> tuple[int, ...]:
    """The sides of each die of a pool, whose dice are read one by one and not added up."""
    dice = terms_of(text)
    if not dice.pools:
        fault = "has no die in it"
    elif dice.modifier or any(pool.sign < 0 for pool in dice.pools):
        fault = "adds or takes away"
    elif not all(pool.is_plain for pool in dice.pools):
        fault = "keeps, explodes, counts or changes its faces"
    else:
        return tuple(len(pool.faces) for pool in dice.pools for _ in range(pool.count))
    raise ValueError(
        f"'{text}' {fault}, but these dice are read one by one. "
        'Write only plain dice, like "2d8" or "d6+d4".'
    )
