"""The scenario keys of `jrpg-basic`. The author leaves out the dice, so they are those of B/X."""

from enum import auto

from ...dice import Die
from ...settings import Count, Modifier, Positive, Settings, Sheet, Switch, Words


class Surprise(Words):
    """The side that starts concealed."""

    NONE = auto()
    HEROES = auto()
    FOES = auto()


class Armour(Words):
    NONE = auto()
    LEATHER = auto()
    CHAIN = auto()
    PLATE = auto()


class ArmourClasses(Settings):
    none: Modifier = 10
    leather: Modifier = 12
    chain: Modifier = 14
    plate: Modifier = 16
    shield: Modifier = 1  # added


class Rules(Settings):
    # The ground
    surprise: Surprise = Surprise.NONE
    cover: Switch = True
    escape_route: Switch = True
    # The dice
    initiative_die: Die = Die.parse("d6")
    attack_die: Die = Die.parse("d20")
    check_die: Die = Die.parse("d20")
    armour_class: ArmourClasses = ArmourClasses()
    peril_damage: Die = Die.parse("d6")  # the author's
    surprise_bonus: Modifier = 4  # ours
    thief_multiple: Positive = 2
    # What the author and the commenters propose
    perilous_retreat: Switch = False
    flee_concealed: Switch = False
    pursuit: Switch = False
    reach: Switch = False


class Weapon(Settings):
    damage: Die = Die.parse("d8")
    ranged: Switch = False
    long: Switch = False


WEAPONS = {
    "dagger": Weapon(damage=Die.parse("d4")),
    "sword": Weapon(),
    "bow": Weapon(damage=Die.parse("d6"), ranged=True),
    "spear": Weapon(damage=Die.parse("d6"), long=True),
}


class Spell(Settings):
    """Ours: it needs no attack roll."""

    uses: Count = 0
    damage: Die = Die.parse("2d4")


class AreaSpell(Spell):
    damage: Die = Die.parse("d6")
    reaches_concealed: Switch = False


class Character(Sheet):
    """The defaults are ours: the duel's swordsman."""

    hit_points: Positive = 8
    attack_bonus: Modifier = 1
    armour: Armour = Armour.CHAIN
    shield: Switch = False
    weapon: Weapon = WEAPONS["sword"]
    sidearm: Die = Die.parse("d4")  # the melee damage of a fighter whose weapon is ranged
    dexterity: Count = 10
    stealth: Count = 5
    thief: Switch = False
    keen_senses: Switch = False
    out_of_reach: Switch = False  # on a balcony, say
    spell: Spell = Spell()
    area_spell: AreaSpell = AreaSpell()
