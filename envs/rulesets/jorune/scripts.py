"""Scripted `jorune` fighters: fixed habits to practise against and to measure others by."""

from .keys import Aim, Material, Part, Rules
from .rules import Means, Stance, attack, call_shot, declare, pick_means, ruleset, worn
from .state import Fight, Fighter


def always_attack(fight: Fight, rules: Rules) -> Stance:
    return Stance.ATTACK


def best_protection(fight: Fight, rules: Rules) -> Stance:
    """Evade when nimble, or when only missiles can come."""
    me, blades = fight.chooser, 0
    for enemy in fight.enemies(me):
        blades += not enemy.sheet.weapon.ranged
    can_defend = blades > 0 and fight.is_offered(Stance.DEFEND)
    return Stance.DEFEND if can_defend and me.sheet.rank >= me.sheet.agility else Stance.EVADE


def attack_when_able(fight: Fight, rules: Rules) -> Stance:
    return Stance.ATTACK if fight.is_offered(Stance.ATTACK) else best_protection(fight, rules)


def most_dangerous_opening(fight: Fight, rules: Rules) -> Fighter:
    """Unprotected enemies first, then the least injured."""
    best, lowest = fight.chooser, (2, 0)
    for enemy in fight.enemies(fight.chooser):
        stops_me = enemy.evading or (enemy.defending and not fight.chooser.sheet.weapon.ranged)
        if (int(stops_me), enemy.penalty) < lowest:
            best, lowest = enemy, (int(stops_me), enemy.penalty)
    return best


def dysha_past_a_defence(fight: Fight, rules: Rules) -> Means:
    sheet = fight.actor.sheet
    better = fight.target.defending or sheet.dysha.weight.value > sheet.weapon.weight.value + 1
    return Means.DYSHA if better else Means.WEAPON


def aim_for_a_bare_head(fight: Fight, rules: Rules) -> int:
    """The called shots are the first rows of `Rules.moves`."""
    bare = worn(fight.target, Part.HEAD) == Material.NONE
    return Aim.HEAD.value if bare and worn(fight.target, Part.TORSO) >= Material.MAIL else 0


ruleset.script("always-attack", {declare: always_attack})
ruleset.script("turtle", {declare: best_protection})
ruleset.script(
    "sensible",
    {
        declare: attack_when_able,
        attack: most_dangerous_opening,
        pick_means: dysha_past_a_defence,
        call_shot: aim_for_a_bare_head,
    },
)
