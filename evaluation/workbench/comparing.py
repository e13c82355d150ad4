"""`tiltyard compare`: what a change to the rules did, or two rulesets side by side."""

import os
from dataclasses import dataclass

from ...agents.exact.limits import DEFAULT_MEMORY
from ...envs.errors import InputError
from ...envs.loading import Overrides, ScenarioSource, load_scenario
from ..changes import flattened, verdict_changes
from ..examining import Terms
from ..report.comparison import comparison_page
from ..results import Progress, Result, quietly
from ..studies.facts import VerdictChange
from .cells import Bench, Cell, Outcome
from .writing import assumptions_of, publish


@dataclass(frozen=True, kw_only=True)
class Difference:
    key: str
    before: str | None
    after: str | None


@dataclass(frozen=True, kw_only=True)
class Comparison(Result):
    scenarios: tuple[str, str]
    same_ruleset: bool
    before: Outcome
    after: Outcome
    differences: tuple[Difference, ...]  # these two are empty for two rulesets
    changes: tuple[VerdictChange, ...]
    credit: str
    assumptions: tuple[str, ...]
    report: str | None = None


def compare(
    scenario: ScenarioSource,
    other: ScenarioSource | None = None,
    *,
    out: str | os.PathLike[str] | None = None,
    method: str = "auto",
    train: float | None = None,
    train_steps: int | None = None,
    fights: int | None = None,
    seed: int = 0,
    overrides: Overrides = (),
    max_memory: str | float = DEFAULT_MEMORY,
    progress: Progress = quietly,
) -> Comparison:
    """The verdicts, pace and luck of two fights, side by side.

    With one scenario, `overrides` are the change. With two, they apply to both.
    """
    if other is None and not overrides:
        raise InputError("There is nothing to compare. Give a second scenario, or --set.")
    if other is None or other == scenario:
        pair = load_scenario(scenario), load_scenario(scenario, overrides)
    else:
        pair = load_scenario(scenario, overrides), load_scenario(other, overrides)
    terms = Terms.given(method, train, train_steps, fights, seed, max_memory)
    bench = Bench(out, None, None)
    cells = [Cell(each, terms, ("verdicts", "pace", "luck")) for each in pair]
    before, after = bench.run(cells, progress, "Auditing both")
    is_same = pair[0].ruleset is pair[1].ruleset
    old, new = (dict(flattened(each.to_dict())) for each in pair)
    found = Comparison(
        scenarios=(pair[0].name, pair[1].name),
        same_ruleset=is_same,
        before=before,
        after=after,
        differences=tuple(
            Difference(key=key, before=old.get(key), after=new.get(key))
            for key in old | new
            if is_same and old.get(key) != new.get(key)
        ),
        changes=verdict_changes(before.options, after.options) if is_same else (),
        credit="; ".join(filter(None, dict.fromkeys(each.ruleset.credit for each in pair))),
        assumptions=assumptions_of(pair, ("First", "Second")),
    )
    return publish(found, comparison_page, bench.folder, "compare", progress)
