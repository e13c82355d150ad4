"""Charts that turn a total into a result, written as in a rulebook: "5 or less", "6-8", "14+"."""

import math
import re
from collections.abc import Mapping
from itertools import pairwise
from typing import Generic, Self, TypeVar, get_args

from pydantic import GetCoreSchemaHandler
from pydantic_core import core_schema

Row = TypeVar("Row")

MOST_ROWS = 100

_NUMBER = r"(-?[0-9]{1,6})"
_UP_TO = re.compile(rf"{_NUMBER} or (?:less|below|lower|under)")
_FROM = re.compile(rf"{_NUMBER} ?(?:\+|or (?:more|above|higher|over))")
_SPAN = re.compile(rf"{_NUMBER}(?: ?(?:-|to) ?{_NUMBER})?")


class Chart(Generic[Row]):
    """Rows from the lowest totals to the highest. Every total falls in exactly one."""

    labels: tuple[str, ...]
    tops: tuple[int, ...]  # the highest total of each row but the last
    rows: tuple[Row, ...]

    # Not a dataclass, because pydantic would then ignore the schema below.
    def __init__(self, labels: tuple[str, ...], tops: tuple[int, ...], rows: tuple[Row, ...]):
        self.labels, self.tops, self.rows = labels, tops, rows

    def __repr__(self) -> str:
        return f"Chart({dict(zip(self.labels, self.rows, strict=True))})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Chart) and (self.tops, self.rows) == (other.tops, other.rows)

    def __hash__(self) -> int:
        return hash((self.tops, self.rows))

    def band(self, total: int) -> int:
        """Which row a total falls in, counting from 0."""
        band = 0
        for row in range(len(self.tops)):
            band += total > self.tops[row]
        return band

    def read(self, total: int) -> Row:
        return self.rows[self.band(total)]

    @classmethod
    def _from_table(cls, table: Mapping[str, Row]) -> Self:
        if not 2 <= len(table) <= MOST_ROWS:
            raise ValueError(f"a chart needs 2 to {MOST_ROWS} rows. Give the whole chart.")
        spans = sorted((*_span(label), label) for label in table)
        for (_, top, below), (bottom, _, above) in pairwise(spans):
            if bottom <= top:
                raise ValueError(f"'{below}' and '{above}' overlap. Give each total one row.")
            if bottom > top + 1:
                raise ValueError(f"no row covers {top + 1:.0f}. Widen '{below}' or '{above}'.")
        if spans[0][0] != -math.inf:
            raise ValueError(
                f"no row covers totals under '{spans[0][2]}'. "
                f"Write that row as '{spans[0][1]:.0f} or less', or add one."
            )
        if spans[-1][1] != math.inf:
            raise ValueError(
                f"no row covers totals over '{spans[-1][2]}'. "
                f"Write that row as '{spans[-1][0]:.0f} or more', or add one."
            )
        labels = tuple(label for _, _, label in spans)
        tops = tuple(int(top) for _, top, _ in spans[:-1])
        return cls(labels, tops, tuple(table[label] for label in labels))

    @classmethod
    def __get_pydantic_core_schema__(
        cls, source: object, handler: GetCoreSchemaHandler
    ) -> core_schema.CoreSchema:
        table = core_schema.dict_schema(
            core_schema.str_schema(), handler.generate_schema(get_args(source)[0])
        )
        as_table = core_schema.plain_serializer_function_ser_schema(
            lambda chart: dict(zip(chart.labels, chart.rows, strict=True)), return_schema=table
        )
        return core_schema.no_info_after_validator_function(
            cls._from_table, table, serialization=as_table
        )


def _span(label: str) -> tuple[float, float]:
    text = re.sub("[\N{EN DASH}\N{MINUS SIGN}]", "-", " ".join(label.lower().split()))
    if match := _UP_TO.fullmatch(text):
        return -math.inf, int(match[1])
    if match := _FROM.fullmatch(text):
        return int(match[1]), math.inf
    if (match := _SPAN.fullmatch(text)) and int(match[1]) <= int(match[2] or match[1]):
        return int(match[1]), int(match[2] or match[1])
    raise ValueError(f"""'{label}' is not a range. Write "5 or less", "6-8", "9" or "14+".""")
