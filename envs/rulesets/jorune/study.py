"""What the report and the workbench need to know of `jorune`."""

from typing import Any

import numpy as np

from ...study import Cue, Harm, Study

_DECLARED = ("evade", "defend", "attack", "attack and defend", "retreat")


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


study = Study(
    harm=Harm("points of injury penalty", wounds=("penalty",)),
    cues=(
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
    ),
    bookkeeping=("band", "bonus", "defending", "evading", "retreating"),
    maps={"stance": ("your advantage", "the foe's declaration")},
    readings={"rules.free_evade": (False, True)},
    tunable=("fighters.agility=6..14", "fighters.rank=8..12"),
)
