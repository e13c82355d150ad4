"""Scripted `jorunequest` fighters: fixed habits to practise against and to measure others by."""

from .keys import Rules
from .plans import has_planned
from .rules import attack, plan, ruleset
from .state import Action, Fight, Fighter


def always_attack(fight: Fight, rules: Rules) -> Action:
    return Action.ATTACK


def always_defend(fight: Fight, rules: Rules) -> Action:
    return Action.PARRY if fight.is_offered(Action.PARRY) else Action.DODGE


def attack_and_parry(fight: Fight, rules: Rules) -> Action:
    """Attack, or cast if as skilled. Parry as well only when a lone enemy will act first."""
    me, enemies, ahead = fight.chooser, 0, 0
    for enemy in fight.enemies(me):
        enemies += 1
        ahead += enemy.undeclared
    if me.first == Action.NOTHING or enemies > 1 or ahead == 0:
        if fight.is_offered(Action.SPELL) and me.sheet.spell.skill >= me.sheet.attack:
            return Action.SPELL
        if fight.is_offered(Action.ATTACK):
            return Action.ATTACK
    return always_defend(fight, rules)


def open_and_weakest(fight: Fight, rules: Rules) -> Fighter:
    best, lowest = fight.chooser, (2, 0)
    for enemy in fight.enemies(fight.chooser):
        defends = has_planned(enemy, Action.PARRY) or has_planned(enemy, Action.DODGE)
        rank = (int(defends and fight.actor.first != Action.SPELL), enemy.hit_points)
        if rank < lowest:
            best, lowest = enemy, rank
    return best


ruleset.script("always-attack", {plan: always_attack})
ruleset.script("turtle", {plan: always_defend})
ruleset.script("sensible", {plan: attack_and_parry, attack: open_and_weakest})
