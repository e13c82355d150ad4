"""The scenario keys of `skill-2d10`. Every default is the author's unless it is marked as ours."""

from ...dice import Die
from ...settings import Count, Modifier, Positive, Settings, Sheet, Switch


class Rules(Settings):
    check_dice: Die = Die.parse("2d10")
    take_10: Modifier = 10  # what stands in for the dice, and the least that a shield roll gives
    death_save: Modifier = 15  # ours: the fortitude check of an unconscious fighter must meet it
    # From the d20 rules
    fight_defensively: Switch = False
    defensive_penalty: Count = 4
    defensive_bonus: Count = 2


class Weapon(Settings):
    max_damage: Count = 4
    crit_from: Modifier = 19
    crit_bonus: Count = 2


# The author gives the whole longsword, and one figure of each other. The rest are ours.
WEAPONS = {
    "dagger": Weapon(max_damage=1, crit_bonus=1),
    "rapier": Weapon(max_damage=3, crit_from=18, crit_bonus=2),
    "longsword": Weapon(),
    "greatsword": Weapon(max_damage=5),
}


class Armour(Settings):
    """A chain shirt."""

    reduction: Count = 4
    penalty: Count = 2  # to reflex


class Character(Sheet):
    fortitude: Positive = 5
    reflex: Modifier = 3
    attack: Modifier = 6
    shield: Switch = True  # or the dodge feat
    attacks: Positive = 1
    armour: Armour = Armour()
    weapon: Weapon = WEAPONS["longsword"]
