"""Who stands where in `jrpg-basic`, and so who can be reached by what."""

from .keys import Rules
from .state import Action, Fight, Fighter, Position


def can_target(fight: Fight, action: Action, fighter: Fighter, enemy: Fighter) -> bool:
    """Ours: whoever is out of reach stays there, and a side that is running joins no melee."""
    if enemy.position == Position.CONCEALED:
        return False
    if action == Action.SHOOT or action == Action.CAST:
        return not fight.area or enemy.melee > 0
    if fighter.sheet.out_of_reach or fighter.running:
        return False
    if action == Action.ATTACK:
        return fighter.melee > 0 and enemy.melee == fighter.melee
    if action == Action.CHARGE:
        return fighter.melee == 0 and enemy.melee > 0
    is_exposed = enemy.melee == 0 and not enemy.sheet.out_of_reach and not enemy.running
    return is_exposed and fighter.position != Position.REACH


def has_target(fight: Fight, action: Action, fighter: Fighter) -> bool:
    found = False
    for enemy in fight.enemies(fighter):
        found |= can_target(fight, action, fighter, enemy)
    return found


def any_concealed(fight: Fight, side: int) -> bool:
    found = False
    for fighter in fight.side(side):
        found |= fighter.position == Position.CONCEALED
    return found


def any_in_melee(fight: Fight, side: int) -> bool:
    found = False
    for fighter in fight.side(side):
        found |= fighter.melee > 0
    return found


def interceptor(fight: Fight, target: Fighter) -> Fighter:
    """The first listed ally who holds an intercept, or else the target."""
    for ally in fight.side(target.side):
        if ally.intercepting and ally.number != target.number:
            return ally
    return target


def come_to_blows(fight: Fight, rules: Rules, attacker: Fighter, target: Fighter) -> None:
    """One joins the other's melee, or the two form a new one. A long weapon stops at reach."""
    melee = max(attacker.melee, target.melee)
    if melee == 0:
        melee = fight.actor.number + 100  # any number that no melee has, until they are renumbered
    if attacker.melee == 0:
        keeps_off = rules.reach and attacker.sheet.weapon.long and not attacker.sheet.weapon.ranged
        attacker.position = Position.REACH if keeps_off else Position.MELEE
        if keeps_off:
            attacker.tell("stops at reach")
    if target.melee == 0:
        target.tell("is drawn into melee")
        target.position, target.intercepting = Position.MELEE, False
    attacker.melee = target.melee = melee
    settle_melees(fight)


def break_cover(fighter: Fighter) -> None:
    if fighter.position == Position.CONCEALED:
        fighter.tell("breaks cover")
        fighter.position = Position.RANGED


def go_to_range(fighter: Fighter) -> None:
    fighter.position, fighter.melee = Position.RANGED, 0


def settle_melees(fight: Fight) -> None:
    """A melee with one side left dissolves. The rest are numbered by their first heroes."""
    for fighter in fight.standing:
        opposed = False
        for enemy in fight.enemies(fighter):
            opposed |= enemy.melee == fighter.melee
        if fighter.melee > 0 and not opposed:
            fighter.tell("is no longer in melee")
            go_to_range(fighter)
    for hero in fight.side(0):
        melee = hero.melee
        for fighter in fight.standing:
            if melee > 0 and fighter.melee == melee:
                fighter.melee = -1 - hero.index  # negative, to tell it from those still to do
    for fighter in fight.standing:
        fighter.melee = -fighter.melee
