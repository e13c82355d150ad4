"""Hit locations, and what a fighter can still do with a limb at 0 points."""

from .keys import Location
from .state import Action, Effort, Fighter


def hurt(fighter: Fighter, location: Location, damage: int) -> bool:
    """Add to the damage in one location, and say whether that leaves it at 0 points."""
    points = fighter.figures.location_points[location.value]
    taken = min(points, damage_to(fighter, location) + damage)
    if location == Location.RIGHT_LEG:
        fighter.right_leg = taken
    elif location == Location.LEFT_LEG:
        fighter.left_leg = taken
    elif location == Location.ABDOMEN:
        fighter.abdomen = taken
    elif location == Location.CHEST:
        fighter.chest = taken
    elif location == Location.RIGHT_ARM:
        fighter.right_arm = taken
    elif location == Location.LEFT_ARM:
        fighter.left_arm = taken
    else:
        fighter.head = taken
    return taken == points


def damage_to(fighter: Fighter, location: Location) -> int:
    legs, arms = (fighter.right_leg, fighter.left_leg), (fighter.right_arm, fighter.left_arm)
    return (*legs, fighter.abdomen, fighter.chest, *arms, fighter.head)[location.value]


def is_vital(location: Location) -> bool:
    return location == Location.HEAD or location == Location.CHEST or location == Location.ABDOMEN


def is_lame(fighter: Fighter) -> bool:
    points = fighter.figures.location_points[Location.RIGHT_LEG.value]
    return max(fighter.right_leg, fighter.left_leg) == points


def has_weapon(fighter: Fighter) -> bool:
    """Ours: the right arm holds the weapon and the left the shield. A bow takes both."""
    points = fighter.figures.location_points[Location.RIGHT_ARM.value]
    return max(fighter.right_arm, fighter.left_arm * fighter.sheet.weapon.ranged) < points


def parry_points(fighter: Fighter, effort: Effort) -> int:
    """Ours: a parry uses the stouter of the shield and the weapon."""
    has_shield = fighter.left_arm < fighter.figures.location_points[Location.LEFT_ARM.value]
    may_use_weapon = has_weapon(fighter) and effort != Effort.SHIELD_ONLY
    return max(
        fighter.sheet.shield * has_shield, fighter.sheet.weapon.armour_points * may_use_weapon
    )


def can_take(fighter: Fighter, action: Action, effort: Effort) -> bool:
    if action == Action.ATTACK:
        return has_weapon(fighter)
    if action == Action.PARRY:
        return parry_points(fighter, effort) > 0
    return action != Action.DODGE or not is_lame(fighter)
