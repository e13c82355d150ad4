"""The result of an audit, as the Python function returns it and `--json` prints it."""

from dataclasses import dataclass
from typing import Any

from .results import Interval, Result
from .verdicts import Thresholds


@dataclass(frozen=True, kw_only=True)
class OptionRow:
    """One option of one kind of fighter. Figures are points, lost by that fighter's side."""

    side: str
    fighter: str
    entry: int  # the N of `heroes.N`
    decision: str
    option: str
    stake: float | None  # an exit's, which is our stand-in
    picked: float | None  # None if play never reaches it
    worth: float
    interval: Interval  # the solver's bounds, or an agent's margin for its dice and mistakes
    always_cost: float | None  # None for an exit
    always_interval: Interval | None
    verdict: str
    possible_verdicts: tuple[str, ...]  # more than one when the verdict is "unsure"
    outclassed_by: str | None


@dataclass(frozen=True, kw_only=True)
class ExitsRow:
    """All of one kind of fighter's exits, priced together."""

    side: str
    fighter: str
    entry: int
    options: tuple[str, ...]
    worth: float
    interval: Interval


@dataclass(frozen=True, kw_only=True)
class AgentFindings:
    """What a self-taught agent makes of the same questions."""

    exploitability: float
    steps: int
    seconds: float
    fights: int  # behind each figure
    score: float
    interval: Interval
    options: tuple[OptionRow, ...]
    exits: tuple[ExitsRow, ...]


@dataclass(frozen=True, kw_only=True)
class Audit(Result):
    scenario: str
    ruleset: str
    credit: str
    method: str
    score: float
    interval: Interval  # the solver's bounds
    states: int
    options: tuple[OptionRow, ...]
    exits: tuple[ExitsRow, ...]
    agent: AgentFindings | None
    thresholds: Thresholds
    assumptions: tuple[str, ...]
    settings: dict[str, Any]  # the whole scenario
    report: str | None  # the path of the HTML file
