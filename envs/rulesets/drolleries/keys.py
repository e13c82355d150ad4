"""The scenario keys of `drolleries`. Every default is the author's unless it is marked as ours."""

from enum import auto
from typing import Any

from ...charts import Chart
from ...dice import Die
from ...settings import Count, Modifier, Settings, Sheet, Switch, Words


class May(Words):
    """What an advantage total allows."""

    HOLD = auto()
    DEFEND = auto()
    ATTACK_OR_DEFEND = auto()
    ATTACK_AND_DEFEND = auto()


class Wound(Words):
    MISS = auto()
    SCRATCH = auto()
    MINOR = auto()
    MAJOR = auto()
    CRITICAL = auto()


class ArmourUse(Words):
    FIRST = auto()  # it cancels the first wounds taken
    CHOSEN = auto()  # the wearer decides each time (ours)


class Band(Settings):
    may: May
    bonus: Modifier = 0  # to the injury total


class WoundLimits(Settings):
    scratch: Count = 3
    minor: Count = 2
    major: Count = 1


class WoundPenalties(Settings):
    """Taken off the advantage total."""

    scratch: Count = 1
    minor: Count = 2
    major: Count = 3


class Carry(Settings):
    """Added to the next round's advantage total."""

    evade: Modifier = -1
    block: Modifier = 1
    parry: Modifier = 2
    failed_parry: Modifier = 0


_ADVANTAGE_CHART: Any = {
    "5 or less": {"may": "hold"},
    "6-8": {"may": "defend"},
    "9": {"may": "attack or defend", "bonus": 0},
    "10-11": {"may": "attack or defend", "bonus": 1},
    "12-13": {"may": "attack or defend", "bonus": 2},
    "14 or more": {"may": "attack and defend", "bonus": 3},
}
_WOUND_CHART: Any = {
    "1 or less": "miss",
    "2-4": "scratch",
    "5-6": "minor",
    "7-8": "major",
    "9 or more": "critical",
}


class Rules(Settings):
    advantage_dice: Die = Die.parse("2d8")
    advantage_chart: Chart[Band] = _ADVANTAGE_CHART
    evade_die: Die = Die.parse("d10")
    parry_die: Die = Die.parse("d6")
    carry: Carry = Carry()
    defender_sees_injury: Switch = True  # the text allows both readings
    wound_chart: Chart[Wound] = _WOUND_CHART
    missiles_scratch: Switch = False
    wound_limits: WoundLimits = WoundLimits()
    wound_penalties: WoundPenalties = WoundPenalties()
    armour_use: ArmourUse = ArmourUse.FIRST
    called_shots: Switch = False  # the author's proposal
    called_shot_penalty: Count = 2  # ours


class Weapon(Settings):
    speed: Modifier = 1
    injury: Die = Die.parse("d6")
    defence: Count = 2
    ranged: Switch = False


# All ours: the author's spreadsheet of weapons was not available.
WEAPONS = {
    "knife": Weapon(speed=2, injury=Die.parse("d4"), defence=1),
    "sword": Weapon(speed=1, injury=Die.parse("d6"), defence=2),
    "spear": Weapon(speed=0, injury=Die.parse("d6"), defence=3),
    "axe": Weapon(speed=0, injury=Die.parse("d8"), defence=1),
    "greatsword": Weapon(speed=-1, injury=Die.parse("d8"), defence=3),
    "bow": Weapon(speed=2, injury=Die.parse("d6"), defence=0, ranged=True),
    "blaster": Weapon(speed=2, injury=Die.parse("d8"), defence=0, ranged=True),
}


class Character(Sheet):
    weapon: Weapon = WEAPONS["sword"]
    armour: Count = 1  # how many wounds it stops
