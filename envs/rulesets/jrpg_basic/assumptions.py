"""The readings and stand-ins that a `jrpg-basic` verdict rests on. Every report lists them."""

from collections.abc import Iterator
from typing import Any

from ..turns import shared_assumptions
from .keys import Surprise


def assumptions(scenario: Any) -> Iterator[str]:
    rules, sheets = scenario.rules, scenario.sheets
    yield (
        "From B/X, since the author gives no dice: initiative by side, the attack roll, armour "
        "classes, weapon damage and ability checks."
    )
    yield (
        "Our stand-in: the fighters' numbers; a save is an ability check, made before the perilous "
        "action; an archer has a sidearm; and only someone with nothing to do may wait."
    )
    yield (
        "Our stand-in: a fighter may engage from range too, which forms a new melee, and a melee "
        "with one side left dissolves."
    )
    if max(scenario.headcounts) > 1:
        yield (
            "Our stand-in: a side acts in the order listed, and an intercept takes the first "
            "engage against a ranged ally before the holder's next turn."
        )
    if rules.cover or rules.surprise != Surprise.NONE:
        yield (
            f"Our stand-in: an attack from concealment has {rules.surprise_bonus:+} to hit, and a "
            "keen-sensed fighter's search finds every concealed enemy."
        )
    if any(sheet.spell.uses or sheet.area_spell.uses for sheet in sheets):
        yield "Our stand-in: spells have limited uses, never miss, and do one roll of damage."
    if any(sheet.out_of_reach for sheet in sheets):
        yield "Our stand-in: a fighter who is out of reach stays there, and joins no melee."
    if rules.reach:
        yield (
            "Our stand-in: a fighter with a long weapon who charges or engages stops at reach, "
            "where shooting and casting are as perilous as in melee."
        )
    if rules.pursuit:
        yield (
            "Our stand-in: a side flees together, once nobody is in melee. Between tries it can be "
            "shot or chased but not engaged, and once it fails or is caught it cannot flee again."
        )
    yield from shared_assumptions(scenario, retreat="")
