"""The scenario keys of `deeper-bones`. The diary gives few numbers, so most are ours."""

from enum import auto
from typing import Annotated

from pydantic import AfterValidator, Field

from ...dice import Die, sizes_of
from ...settings import Count, Modifier, Settings, Sheet, Words

MOST_HIT_DICE = 20
MOST_DAMAGE_DICE = 10
MOST_SIDES = 100


class Declare(Words):
    GM_FIRST = auto()  # the foes, and then the heroes, who have heard them
    ALIEN = auto()  # the heroes, and then the foes
    BLIND = auto()  # both at once, as in AD&D 2e
    IN_TURN = auto()  # the order is rolled, and each chooses on their own turn


class Rules(Settings):
    declare: Declare = Declare.GM_FIRST
    order_die: Die = Die.parse("d10")  # from AD&D 2e: the lowest acts first
    attack_die: Die = Die.parse("d20")
    reckless_bonus: Count = 4  # to the attack
    reckless_penalty: Count = 4  # to the attacker's own armour class
    guard_bonus: Count = 4  # to armour class
    bank_limit: Annotated[int, Field(strict=True, ge=0, le=30)] = 8


def _pool(most: int, *, alike: bool) -> AfterValidator:
    def check(die: Die) -> Die:
        sizes = sizes_of(die.text)
        if len(sizes) > most or max(sizes) > MOST_SIDES:
            raise ValueError(
                f"'{die.text}' is too big. Use up to {most} dice of {MOST_SIDES} sides."
            )
        if alike and len(set(sizes)) > 1:
            raise ValueError(f"""'{die.text}' mixes sizes. Use dice of one size, like "2d8".""")
        return die

    return AfterValidator(check)


class Weapon(Settings):
    damage: Annotated[Die, _pool(MOST_DAMAGE_DICE, alike=False)] = Die.parse("d6")


WEAPONS = {
    "improvised": Weapon(damage=Die.parse("d4")),
    "sword": Weapon(damage=Die.parse("d6")),
    # These two are ours.
    "axe": Weapon(damage=Die.parse("d8")),
    "flail": Weapon(damage=Die.parse("2d4")),
}


class Character(Sheet):
    hit_dice: Annotated[Die, _pool(MOST_HIT_DICE, alike=True)] = Die.parse("2d8")
    armour_class: Modifier = 13
    attack_bonus: Modifier = 1
    weapon: Weapon = WEAPONS["sword"]
