"""Tiltyard tells a tabletop designer whether the choices in their combat rules matter.

The names in `__all__` are public, and are kept from release to release. Every module is private.
"""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING

import gymnasium as _gymnasium

from .envs.errors import InputError, TooLargeError
from .envs.rulesets import ENV_IDS as _ENV_IDS

if TYPE_CHECKING:
    from ._environments import make_aec_env, make_sb3_env
    from .envs.loading import load_scenario
    from .envs.plugins import load_plugin
    from .envs.scenario import Scenario
    from .evaluation.auditing import audit
    from .evaluation.conformance.checking import Conformance, check
    from .evaluation.findings import Audit
    from .evaluation.graded_training import Training, train
    from .evaluation.listing import Listing, list_scenarios
    from .evaluation.matches import Evaluation, evaluate
    from .evaluation.solving import Solution, solve
    from .evaluation.verdicts import Thresholds

__all__ = [
    "Audit",
    "Conformance",
    "Evaluation",
    "InputError",
    "Listing",
    "Scenario",
    "Solution",
    "Thresholds",
    "TooLargeError",
    "Training",
    "audit",
    "check",
    "evaluate",
    "list_scenarios",
    "load_plugin",
    "load_scenario",
    "make_aec_env",
    "make_sb3_env",
    "solve",
    "train",
]

# Imported on first use, so that `import tiltyard` loads neither numba nor torch.
_HOMES = {
    "._environments": ("make_aec_env", "make_sb3_env"),
    ".envs.loading": ("load_scenario",),
    ".envs.plugins": ("load_plugin",),
    ".envs.scenario": ("Scenario",),
    ".evaluation.auditing": ("audit",),
    ".evaluation.conformance.checking": ("Conformance", "check"),
    ".evaluation.findings": ("Audit",),
    ".evaluation.graded_training": ("Training", "train"),
    ".evaluation.listing": ("Listing", "list_scenarios"),
    ".evaluation.matches": ("Evaluation", "evaluate"),
    ".evaluation.solving": ("Solution", "solve"),
    ".evaluation.verdicts": ("Thresholds",),
}

if not TYPE_CHECKING:

    def __getattr__(name):
        for module, names in _HOMES.items():
            if name in names:
                return getattr(_import_module(module, __name__), name)
        raise AttributeError(f"module 'tiltyard' has no attribute '{name}'")

    def __dir__():
        return __all__


for _ruleset, _env_id in _ENV_IDS.items():
    _gymnasium.register(
        _env_id,
        entry_point=f"{__name__}._environments:_make_env",
        vector_entry_point=f"{__name__}._environments:_make_vector_env",
        kwargs={"ruleset": _ruleset, "scenario": f"{_ruleset}/exits"},
    )
