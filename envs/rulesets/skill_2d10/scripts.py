"""Scripted `skill-2d10` fighters: fixed habits to practise against and to measure others by.

With no habit of its own a script takes the first option, so each of these rolls its shield.
"""

from .keys import Rules
from .rules import Action, act, attack, defence_number, ruleset
from .state import Fight, Fighter


def always_attack(fight: Fight, rules: Rules) -> Action:
    return Action.ATTACK


def always_defensively(fight: Fight, rules: Rules) -> int:
    return 1  # its row of `Rules.moves`


def easiest_to_fell(fight: Fight, rules: Rules) -> Fighter:
    best, lowest = fight.chooser, 10_000
    for enemy in fight.enemies(fight.chooser):
        left = enemy.sheet.fortitude - enemy.wounds
        needed = defence_number(enemy, rules) + enemy.sheet.armour.reduction + left
        if needed < lowest:
            best, lowest = enemy, needed
    return best


ruleset.script("always-attack", {act: always_attack})
ruleset.script("turtle", {act: always_defensively})
ruleset.script("sensible", {act: always_attack, attack: easiest_to_fell})
