"""What the report and the workbench need to know of `jorune`."""

from typing import Any

import numpy as np

from ...study import Cue, Harm, Study

_DECLARATIONS = ("not made yet", "evade", "defend", "attack", "attack and defend", "retreat")


def _declaration(seen: Any) -> Any:
    foe = seen.foe
    attacks = foe.place > 0
    return np.select(
        [foe.undeclared, foe.retreating, attacks & foe.defending, attacks, foe.defending],
        [0, 5, 4, 3, 2],
        1,
    )


study = Study(
    harm=Harm("points of injury penalty", wounds=("penalty",)),
    cues=(
        Cue("your advantage", lambda seen: seen.own.band, lambda r: r.advantage_chart.labels),
        Cue("the foe's advantage", lambda seen: seen.foe.band, lambda r: r.advantage_chart.labels),
        Cue("the foe's declaration", _declaration, lambda _: _DECLARATIONS, is_ordered=False),
    ),
    bookkeeping=("band", "bonus", "defending", "evading", "retreating"),
    readings={"rules.free_evade": (False, True)},
    tunable=("fighters.agility=6..14", "fighters.rank=8..12"),
)
