"""The scenario keys of `jorunequest`. Advantage is the author's, and the rest is RuneQuest 3's."""

import re
from enum import auto
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from ...charts import Chart
from ...dice import Bonus, Die
from ...settings import Count, Modifier, Positive, Settings, Sheet, Switch, Words, all_over

Percent = Annotated[int, Field(strict=True, ge=0, le=300)]


def _fraction(text: str) -> str:
    if not re.fullmatch("[1-9][0-9]{0,2}/[1-9][0-9]{0,2}", text):
        raise ValueError(f"""'{text}' is not a fraction. Write it like "1/3".""")
    return text


Share = Annotated[str, Field(strict=True), AfterValidator(_fraction)]


class May(Words):
    """What an advantage total allows."""

    SHIELD_PARRY = auto()
    ONE_DEFENCE = auto()
    FULL_AND_HALF = auto()
    TWO_ACTIONS = auto()
    TWO_WITH_BONUS = auto()
    DODGE = auto()
    ATTACK_OR_DODGE = auto()
    ATTACK_AND_DODGE = auto()  # both with the bonus


class Location(Words):
    RIGHT_LEG = auto()
    LEFT_LEG = auto()
    ABDOMEN = auto()
    CHEST = auto()
    RIGHT_ARM = auto()
    LEFT_ARM = auto()
    HEAD = auto()


class Material(Words):
    NONE = auto()
    LEATHER = auto()
    CUIRBOUILLI = auto()
    RINGMAIL = auto()  # this and those after it are metal
    CHAIN = auto()
    PLATE = auto()


class ArmourPoints(Settings):
    leather: Count = 2
    cuirbouilli: Count = 3
    ringmail: Count = 5
    chain: Count = 7
    plate: Count = 8


class ArmourModifiers(Settings):
    """To advantage. Ours: only the worst that applies counts."""

    any_on_limbs: Modifier = -1
    metal_on_body: Modifier = -2
    metal_on_legs: Modifier = -3


class Feint(Settings):
    attack: Count = 25  # taken off the attack skill
    defence: Count = 20  # and off the skill that meets it


class LocationShares(Settings):
    """Of total hit points, rounded up."""

    leg: Share = "1/3"
    abdomen: Share = "1/3"
    chest: Share = "4/10"
    arm: Share = "1/4"
    head: Share = "1/3"


def _by_skill(*modifiers: int) -> Any:
    columns = ["9 or less", *(f"{skill}-{skill + 9}" for skill in range(10, 100, 10)), "100+"]
    return dict(zip(columns, modifiers, strict=True))


_MELEE_CHART: Any = {
    "5 or less": "shield parry",
    "6-10": "one defence",
    "11-15": "full and half",
    "16-19": "two actions",
    "20 or more": "two with bonus",
}
_MISSILE_CHART: Any = {
    "5 or less": "dodge",
    "6-19": "attack or dodge",
    "20 or more": "attack and dodge",
}
_CHARACTERISTIC_CHART: Any = {"9 or less": -1, "10-15": 0, "16-19": 1, "20 or more": 2}
_FUMBLE_CHART: Any = {"10 or less": 96, "11-30": 97, "31-50": 98, "51-70": 99, "71 or more": 100}
_DAMAGE_BONUS_CHART: Any = {
    "12 or less": "-d4",
    "13-24": "0",
    "25-32": "d4",
    "33-40": "d6",
    "41-56": "2d6",
    "57-72": "3d6",
    "73 or more": "4d6",
}
_LOCATION_CHART: Any = {
    "4 or less": "right leg",
    "5-8": "left leg",
    "9-11": "abdomen",
    "12": "chest",
    "13-15": "right arm",
    "16-18": "left arm",
    "19 or more": "head",
}


class Rules(Settings):
    advantage_die: Die = Die.parse("d20")
    melee_skill_chart: Chart[Modifier] = _by_skill(-5, -2, 0, 1, 1, 2, 2, 3, 3, 4, 5)
    missile_skill_chart: Chart[Modifier] = _by_skill(-4, -2, 0, 1, 2, 3, 4, 5, 6, 7, 8)
    each_10_over_100: Modifier = 1
    armour_modifiers: ArmourModifiers = ArmourModifiers()
    characteristic_chart: Chart[Modifier] = _CHARACTERISTIC_CHART
    melee_chart: Chart[May] = _MELEE_CHART
    missile_chart: Chart[May] = _MISSILE_CHART
    skill_bonus: Count = 25
    feint: Feint = Feint()
    skill_die: Die = Die.parse("d100")
    always_succeeds_to: Percent = 5  # ours
    always_fails_from: Percent = 96  # ours
    critical_divisor: Positive = 20
    special_divisor: Positive = 5
    fumble_chart: Chart[Percent] = _FUMBLE_CHART  # by skill: the lowest roll that fumbles
    damage_bonus_chart: Chart[Bonus] = _DAMAGE_BONUS_CHART  # by strength + size
    armour_points: ArmourPoints = ArmourPoints()
    out_at: Count = 2  # hit points
    hit_locations: Switch = False
    location_die: Die = Die.parse("d20")
    location_chart: Chart[Location] = _LOCATION_CHART
    location_shares: LocationShares = LocationShares()
    limb_multiple: Positive = 2  # one blow does at most so many times a limb's points


class Weapon(Settings):
    damage: Die = Die.parse("d8+1")
    armour_points: Count = 10
    thrusting: Switch = True
    ranged: Switch = False


WEAPONS = {
    "dagger": Weapon(damage=Die.parse("d4+2"), armour_points=6),
    "broadsword": Weapon(),
    "battleaxe": Weapon(damage=Die.parse("d8+2"), armour_points=8, thrusting=False),
    "self bow": Weapon(damage=Die.parse("d6+1"), armour_points=0, ranged=True),
}


class Armour(Settings):
    head: Material = Material.CUIRBOUILLI
    body: Material = Material.CUIRBOUILLI
    arms: Material = Material.CUIRBOUILLI
    legs: Material = Material.CUIRBOUILLI


class Spell(Settings):
    """Ours."""

    skill: Percent = 60
    damage: Die = Die.parse("d6")
    cost: Positive = 3  # in magic points


class Character(Sheet):
    """The defaults are ours."""

    strength: Positive = 13
    constitution: Positive = 13
    size: Positive = 13
    dexterity: Positive = 13
    attack: Percent = 60
    parry: Percent = 60
    dodge: Percent = 40
    weapon: Weapon = WEAPONS["broadsword"]
    shield: Count = 12  # its armour points, or 0 for none
    armour: Annotated[Armour, all_over(Material, "head", "body", "arms", "legs")] = Armour()
    magic_points: Count = 0
    spell: Spell = Spell()
