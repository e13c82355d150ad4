"""Rulesets from outside the package. A scenario by itself never runs any of this."""

import os
import runpy
from pathlib import Path

_loaded: list[Path] = []


def load_plugin(path: str | os.PathLike[str]) -> None:
    """Run a Python file, and let scenarios name the rulesets that it makes."""
    from .engine.ruleset import Ruleset
    from .rulesets import add_ruleset

    file = Path(path).resolve()
    if file not in _loaded:
        for value in runpy.run_path(str(file)).values():
            if isinstance(value, Ruleset):
                add_ruleset(value)
        _loaded.append(file)


def loaded_plugins() -> tuple[Path, ...]:
    """The files that a worker process must load too."""
    return tuple(_loaded)
