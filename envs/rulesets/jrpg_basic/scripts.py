"""Scripted `jrpg-basic` fighters: fixed habits to practise against and to measure others by."""

from .keys import Rules
from .positions import any_in_melee, can_target
from .rules import Spell, armour_class, choose_action, pick_spell, pick_target, ruleset
from .state import Action, Fight, Fighter, Position


def first_on_offer(fight: Fight, wishes: tuple[Action, ...]) -> Action:
    for action in wishes:
        if fight.is_offered(action):
            return action
    return Action.WAIT


def always_attack(fight: Fight, rules: Rules) -> Action:
    if fight.actor.melee == 0 and fight.is_offered(Action.SHOOT):
        return Action.SHOOT
    return first_on_offer(fight, (Action.ATTACK, Action.CHARGE, Action.ENGAGE, Action.SEARCH))


def keep_away(fight: Fight, rules: Rules) -> Action:
    return first_on_offer(fight, (Action.RETREAT, Action.HIDE, Action.INTERCEPT, Action.SHOOT))


def best_weapon_first(fight: Fight, rules: Rules) -> Action:
    """Cast while spells last. Shoot at anyone clear of melee. A thief hides before closing in."""
    me, clear = fight.actor, False
    for enemy in fight.enemies(me):
        clear |= enemy.position == Position.RANGED
    if fight.is_offered(Action.CAST) and (me.spells > 0 or not any_in_melee(fight, me.side)):
        return Action.CAST
    if fight.is_offered(Action.SHOOT) and me.melee == 0 and clear:
        return Action.SHOOT
    if fight.is_offered(Action.HIDE) and me.sheet.thief and not fight.is_offered(Action.WAIT):
        return Action.HIDE
    wishes = (Action.ATTACK, Action.CHARGE, Action.ENGAGE, Action.SHOOT, Action.SEARCH)
    return first_on_offer(fight, wishes)


def spare_friends(fight: Fight, rules: Rules) -> Spell:
    return Spell.SINGLE


def nearest_to_falling(fight: Fight, rules: Rules) -> Fighter:
    """But an arrow goes to someone clear of melee, if it can."""
    best, lowest = fight.actor, (2, 0)
    for enemy in fight.enemies(fight.actor):
        may_stray = fight.action == Action.SHOOT and enemy.melee > 0
        rank = (int(may_stray), enemy.hit_points + armour_class(enemy, rules))
        if can_target(fight, fight.action, fight.actor, enemy) and rank < lowest:
            best, lowest = enemy, rank
    return best


ruleset.script("always-attack", {choose_action: always_attack})
ruleset.script("turtle", {choose_action: keep_away})
ruleset.script(
    "sensible",
    {choose_action: best_weapon_first, pick_spell: spare_friends, pick_target: nearest_to_falling},
)
