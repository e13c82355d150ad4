"""The readings and stand-ins that a `jorunequest` verdict rests on. Every report lists them."""

from collections.abc import Iterator
from typing import Any

from ..turns import shared_assumptions


def assumptions(scenario: Any) -> Iterator[str]:
    rules = scenario.rules
    yield (
        "From RuneQuest 3: skill rolls, parries, dodges, damage, armour and hit points. From "
        "Jorune: plans are declared from the lowest advantage."
    )
    yield (
        "Our stand-in: advantage uses the fighter's main attack or spell skill, in the column at "
        "or below it, and only the worst armour modifier."
    )
    yield (
        "Our stand-in: a skill is halved, rounding up, before a feint applies. A roll up to "
        f"{rules.always_succeeds_to} always succeeds, one from {rules.always_fails_from} always "
        "fails, and a fumble is a plain failure."
    )
    yield (
        "Our stand-in: two attacks are both made on the fighter's turn. One defence meets each "
        "attack that hits, picked once its level is known, and a parry uses the stouter of the "
        "shield and the weapon."
    )
    yield (
        "Our stand-in: the bundled fighter's characteristics, skills and gear, and the "
        "broadsword's armour points."
    )
    if any(each.spells for each in scenario.figures):
        yield (
            "Our stand-in: the damage spell. It costs its magic points when declared, cannot be "
            "parried or dodged, and ignores armour."
        )
    if rules.hit_locations:
        yield (
            "Our stand-in: the right arm holds the weapon and the left the shield, a bow takes "
            "both, and a leg at 0 halves attack skill."
        )
    else:
        yield "Our stand-in: without hit locations, the body's armour counts (rules.hit_locations)."
    yield from shared_assumptions(scenario)
