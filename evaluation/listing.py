"""`tiltyard list`: the bundled scenarios."""

from dataclasses import dataclass

from ..envs.rulesets import ENV_IDS, bundled_scenarios
from .results import Result


@dataclass(frozen=True, kw_only=True)
class BundledScenario:
    name: str
    ruleset: str
    env_id: str
    description: str


@dataclass(frozen=True, kw_only=True)
class Listing(Result):
    scenarios: tuple[BundledScenario, ...]


def list_scenarios() -> Listing:
    """The scenarios that come with Tiltyard, and the Gymnasium id that plays each."""
    scenarios = []
    for name, path in bundled_scenarios().items():
        ruleset = name.partition("/")[0]
        comment = path.read_text(encoding="utf-8").partition("\n")[0].removeprefix("# ")
        scenarios.append(
            BundledScenario(
                name=name, ruleset=ruleset, env_id=ENV_IDS[ruleset], description=comment
            )
        )
    return Listing(scenarios=tuple(scenarios))
