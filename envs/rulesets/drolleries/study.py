"""What the report and the workbench need to know of `drolleries`."""

from typing import Any

import numpy as np

from ...study import Cue, Harm, Study

_DECLARED = ("hold", "defend", "attack", "attack and defend", "retreat")


def _declarations(rules: Any) -> list[str]:
    return [*_DECLARED, *(f"to come, on {label}" for label in _bands(rules))]


def _declaration(seen: Any) -> Any:
    foe = seen.foe
    attacks = foe.place > 0
    return np.select(
        [foe.undeclared, foe.retreating, attacks & foe.defending, attacks, foe.defending],
        [len(_DECLARED) + foe.band, 4, 3, 2, 1],
    )


def _bands(rules: Any) -> Any:
    return rules.advantage_chart.labels


def _sees_injury(seen: Any) -> bool:
    return bool(seen.rules.defender_sees_injury)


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
        Cue("the injury total", lambda seen: seen.fight.injury, when=_sees_injury),
        Cue("the injury bonus", lambda seen: seen.fight.injury, when=lambda s: not _sees_injury(s)),
        Cue("your advantage", lambda seen: seen.own.band, _bands, when=lambda s: s.own.undeclared),
        Cue(
            "the advantage of a foe yet to declare",
            lambda seen: seen.foe.band,
            _bands,
            when=lambda seen: seen.foe.undeclared,
        ),
        Cue(
            "the foe's declaration",
            _declaration,
            _declarations,
            is_ordered=False,
            when=lambda seen: seen.own.undeclared,
        ),
        Cue("your wound penalty", lambda seen: _penalty(seen.own, seen.rules)),
        Cue("the foe's wound penalty", lambda seen: _penalty(seen.foe, seen.rules)),
    ),
    bookkeeping=("injury", "band", "bonus", "defending", "retreating", "defence"),
    maps={"stance": ("your advantage", "the foe's declaration"), "defence": ("the injury total",)},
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
