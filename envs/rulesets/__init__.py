"""The catalogue of rulesets. Importing it loads none of them, so `import tiltyard` stays quick.

Private: only the names in `tiltyard.__all__` are kept from release to release.
"""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import InputError, suggest

if TYPE_CHECKING:
    from ..engine.ruleset import Ruleset

# A ruleset's folder is its name with "_" for "-".
ENV_IDS = {
    "drolleries": "tiltyard/Drolleries-v0",
    "jorune": "tiltyard/Jorune-v0",
    "jorunequest": "tiltyard/JoRuneQuest-v0",
    "skill-2d10": "tiltyard/Skill2d10-v0",
    "jrpg-basic": "tiltyard/JrpgBasic-v0",
    "deeper-bones": "tiltyard/DeeperBones-v0",
}

_added: dict[str, "Ruleset"] = {}


def add_ruleset(ruleset: "Ruleset") -> None:
    """Let scenarios name a ruleset that is not bundled."""
    _added[ruleset.name] = ruleset


def find_ruleset(given: object) -> "Ruleset":
    name = str(given).strip().lower()
    if name in _added:
        return _added[name]
    if name not in ENV_IDS:
        raise InputError(
            f"ruleset: {given!r} is not a ruleset. {suggest(name, [*ENV_IDS, *_added])}"
        )
    ruleset: Ruleset = import_module(f".{_folder(name).name}", __name__).ruleset
    return ruleset


def bundled_scenarios() -> dict[str, Path]:
    """Each ruleset's `duel.toml` goes by the ruleset's name, and any other as `ruleset/file`."""
    return {
        name if path.stem == "duel" else f"{name}/{path.stem}": path
        for name in ENV_IDS
        for path in sorted(
            _folder(name).glob("*.toml"), key=lambda each: (each.stem != "duel", each)
        )
    }


def _folder(name: str) -> Path:
    return Path(__file__).parent / name.replace("-", "_")
