"""What every command's result has in common."""

import dataclasses
import json
from collections.abc import Callable
from typing import Any

FORMAT = 1

Interval = tuple[float, float]
# Hears what is being done, and what share of it is done (None where that is not known).
Progress = Callable[[str, float | None], None]


def quietly(task: str, done: float | None) -> None:
    """The `Progress` that shows nothing."""


def to_score(value: float) -> float:
    return 50 + 50 * value


@dataclasses.dataclass(frozen=True)
class Result:
    def to_dict(self) -> dict[str, Any]:
        """What the command prints under `--json`."""
        return {"format": FORMAT, **json.loads(json.dumps(dataclasses.asdict(self)))}
