"""The scenario keys of `jorune`. The post's charts are pictures, so most numbers are ours."""

from enum import auto
from typing import Annotated, Any

from pydantic import Field

from ...charts import Chart
from ...dice import Die
from ...settings import Count, Modifier, Positive, Settings, Sheet, Switch, Words, all_over


class May(Words):
    """What an advantage total allows. Anyone may evade."""

    EVADE = auto()
    DEFEND = auto()
    ATTACK_OR_DEFEND = auto()
    ATTACK_AND_DEFEND = auto()


class Part(Words):
    HEAD = auto()
    TORSO = auto()
    ARMS = auto()
    LEGS = auto()


class Material(Words):
    NONE = auto()
    LEATHER = auto()
    MAIL = auto()
    PLATE = auto()


class WeaponClass(Words):
    LIGHT = auto()
    MEDIUM = auto()
    HEAVY = auto()


class Injury(Words):
    NOTHING = auto()
    SUPERFICIAL = auto()
    MINOR = auto()
    MAJOR = auto()
    OUT = auto()


class Band(Settings):
    may: May
    bonus: Modifier = 0  # to rank, for the round's attack and defence


class Through(Settings):
    """What it takes to get through one material."""

    # The penetration roll must beat these, by the weapon's class.
    light: Modifier
    medium: Modifier
    heavy: Modifier
    softens: Count  # taken off the injury roll


class Leather(Through):
    light: Modifier = 6
    medium: Modifier = 5
    heavy: Modifier = 4
    softens: Count = 1


class Mail(Through):
    light: Modifier = 8
    medium: Modifier = 7
    heavy: Modifier = 6
    softens: Count = 2


class Plate(Through):
    light: Modifier = 10
    medium: Modifier = 9
    heavy: Modifier = 8
    softens: Count = 2


def _injuries(*totals: str) -> Any:
    return dict(zip(totals, map(str, Injury), strict=True))


class MeleeCharts(Settings):
    light: Chart[Injury] = _injuries("4 or less", "5-6", "7-9", "10-11", "12 or more")
    medium: Chart[Injury] = _injuries("3 or less", "4-5", "6-8", "9-10", "11 or more")
    heavy: Chart[Injury] = _injuries("2 or less", "3-4", "5-7", "8-9", "10 or more")


class RangedCharts(MeleeCharts):
    """Missiles graze more often than blades, and wound as gravely."""

    light: Chart[Injury] = _injuries("5 or less", "6-7", "8-9", "10-11", "12 or more")
    medium: Chart[Injury] = _injuries("4 or less", "5-6", "7-8", "9-10", "11 or more")
    heavy: Chart[Injury] = _injuries("3 or less", "4-5", "6-7", "8-9", "10 or more")


class Penalties(Settings):
    """Taken off the advantage total."""

    superficial: Count = 1
    minor: Count = 2  # the author's
    major: Count = 4


class MovingTarget(Settings):
    """Taken off the rank of a ranged attack."""

    still: Count = 0
    walking: Count = 2
    running: Count = 4


_ADVANTAGE_CHART: Any = {
    "5 or less": {"may": "evade"},
    "6-10": {"may": "defend"},
    "11-15": {"may": "attack or defend"},
    "16-19": {"may": "attack and defend"},
    "20 or more": {"may": "attack and defend", "bonus": 5},
}
_LOCATION_CHART: Any = {"2 or less": "head", "3-10": "torso", "11-15": "arms", "16 or more": "legs"}


class Rules(Settings):
    advantage_die: Die = Die.parse("d20")
    advantage_chart: Chart[Band] = _ADVANTAGE_CHART
    check_die: Die = Die.parse("d20")  # to hit, defend, evade and manifest
    free_evade: Switch = False
    moving_target: MovingTarget = MovingTarget()
    called_shots: Switch = False
    called_shot_penalty: Count = 4
    location_die: Die = Die.parse("d20")
    location_chart: Chart[Part] = _LOCATION_CHART
    penetration_dice: Die = Die.parse("2d6")
    leather: Leather = Leather()
    mail: Mail = Mail()
    plate: Plate = Plate()
    injury_dice: Die = Die.parse("2d6")
    head_bonus: Modifier = 1
    melee_injury: MeleeCharts = MeleeCharts()
    ranged_injury: RangedCharts = RangedCharts()
    penalties: Penalties = Penalties()
    out_at_penalty: Positive = 10


class Weapon(Settings):
    weight: WeaponClass = Field(default=WeaponClass.MEDIUM, alias="class")
    ranged: Switch = False


# All ours: names for the classes.
WEAPONS = {
    name: Weapon.model_validate({"class": weight, "ranged": ranged})
    for name, weight, ranged in [
        ("knife", "light", False),
        ("sword", "medium", False),
        ("greatsword", "heavy", False),
        ("sling", "light", True),
        ("bow", "medium", True),
        ("blaster", "heavy", True),
    ]
}


class Armour(Settings):
    head: Material = Material.NONE
    torso: Material = Material.LEATHER
    arms: Material = Material.NONE
    legs: Material = Material.NONE


class Dysha(Settings):
    """A spell, which attacks as a missile."""

    cost: Positive = 5  # in isho points
    manifest: Count = 15  # roll at or under this
    weight: WeaponClass = Field(default=WeaponClass.HEAVY, alias="class")


class Character(Sheet):
    rank: Count = 10
    agility: Count = 8
    advantage: Modifier = 0
    weapon: Weapon = WEAPONS["sword"]
    armour: Annotated[Armour, all_over(Material, *map(str, Part))] = Armour()
    isho: Count = 0
    dysha: Dysha = Dysha()
