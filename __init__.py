"""Tiltyard tells a tabletop designer whether the choices in their combat rules matter.

The names in `__all__` are public, and are kept from release to release, as are those of
`tiltyard.rules`. Every other module is private.
"""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING

from .envs.errors import InputError, TooLargeError
from .envs.rulesets import register_environments as _register_environments

if TYPE_CHECKING:
    from ._environments import make_aec_env, make_sb3_env
    from .envs.loading import load_scenario
    from .envs.plugins import load_plugin
    from .envs.scenario import Scenario
    from .evaluation.auditing import audit
    from .evaluation.authoring import Written, new, schema
    from .evaluation.conformance.checking import Conformance, check
    from .evaluation.findings import Audit
    from .evaluation.graded_training import Training, train
    from .evaluation.listing import Listing, list_scenarios
    from .evaluation.matches import Evaluation, evaluate
    from .evaluation.solving import Solution, solve
    from .evaluation.verdicts import Thresholds
    from .evaluation.workbench.comparing import Comparison, compare
    from .evaluation.workbench.pairing import Matchups, matchups
    from .evaluation.workbench.playing import Review, play
    from .evaluation.workbench.seeds import Trainings, train_seeds
    from .evaluation.workbench.sweeping import Sweep, sweep
    from .evaluation.workbench.tuning import Tuning, tune

__all__ = [
    "Audit",
    "Comparison",
    "Conformance",
    "Evaluation",
    "InputError",
    "Listing",
    "Matchups",
    "Review",
    "Scenario",
    "Solution",
    "Sweep",
    "Thresholds",
    "TooLargeError",
    "Training",
    "Trainings",
    "Tuning",
    "Written",
    "audit",
    "check",
    "compare",
    "evaluate",
    "list_scenarios",
    "load_plugin",
    "load_scenario",
    "make_aec_env",
    "make_sb3_env",
    "matchups",
    "new",
    "play",
    "schema",
    "solve",
    "sweep",
    "train",
    "train_seeds",
    "tune",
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
    ".evaluation.authoring": ("Written", "new", "schema"),
    ".evaluation.workbench.comparing": ("Comparison", "compare"),
    ".evaluation.workbench.pairing": ("Matchups", "matchups"),
    ".evaluation.workbench.playing": ("Review", "play"),
    ".evaluation.workbench.seeds": ("Trainings", "train_seeds"),
    ".evaluation.workbench.sweeping": ("Sweep", "sweep"),
    ".evaluation.workbench.tuning": ("Tuning", "tune"),
}

if not TYPE_CHECKING:

    def __getattr__(name):
        for module, names in _HOMES.items():
            if name in names:
                return getattr(_import_module(module, __name__), name)
        raise AttributeError(f"module 'tiltyard' has no attribute '{name}'")

    def __dir__():
        return __all__


_register_environments()
