"""What the report and the workbench need to know of `drolleries`."""

from typing import Any

import numpy as np

from ...study import Cue, Harm, Study

_DECLARATIONS = ("not made yet", "hold", "defend", "attack", "attack and defend", "retreat")


def _declaration(seen: Any) -> Any:
    foe = seen.foe
    attacks = foe.place > 0
    return np.select(
        [foe.undeclared, foe.retreating, attacks & foe.defending, attacks, foe.defending],
        [0, 5, 4, 3, 2],
        1,
    )


def _penalty(fighter: Any, rules: Any) -> Any:
    each = rules.wound_penalties
    return (
        fighter.scratches * each.scratch
        + fighter.minor_wounds * each.minor
        + fighter.major_wounds * each.major
    )


study = Study(
    harm=Harm("wounds", wounds=("scratches", "minor_wounds", "major_wounds"), armour=("armour",)),
    cues=(
        Cue("the injury total", lambda seen: seen.fight.injury),
        Cue("your advantage", lambda seen: seen.own.band, lambda r: r.advantage_chart.labels),
        Cue("the foe's advantage", lambda seen: seen.foe.band, lambda r: r.advantage_chart.labels),
        Cue("the foe's declaration", _declaration, lambda _: _DECLARATIONS, is_ordered=False),
        Cue("your wound penalty", lambda seen: _penalty(seen.own, seen.rules)),
        Cue("the foe's wound penalty", lambda seen: _penalty(seen.foe, seen.rules)),
    ),
    bookkeeping=("injury", "band", "bonus", "defending", "retreating", "defence"),
    readings={
        "rules.defender_sees_injury": (True, False),
        "rules.armour_use": ("first", "chosen"),
    },
    tunable=(
        "fighters.weapon.defence=0..5",
        "rules.evade_die=d4,d6,d8,d10,d12",
        "rules.parry_die=d4,d6,d8,d10,d12",
    ),
)
