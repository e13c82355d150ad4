"""`tiltyard list`: the bundled scenarios."""

from dataclasses import dataclass

from ..envs.rulesets import bundled_scenarios, env_id, plugin_rulesets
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
    """The bundled scenarios, each plug-in's default one, and their Gymnasium ids."""
    scenarios = []
    for name, path in bundled_scenarios().items():
        ruleset = name.partition("/")[0]
        comment = path.read_text(encoding="utf-8").partition("\n")[0].removeprefix("# ")
        scenarios.append(
            BundledScenario(name=name, ruleset=ruleset, env_id=env_id(ruleset), description=comment)
        )
    for name, about in plugin_rulesets().items():
        scenarios.append(
            BundledScenario(name=name, ruleset=name, env_id=env_id(name), description=about)
        )
    return Listing(scenarios=tuple(scenarios))
