"""The rules of `deeper-bones`, in the order in which a round is played.

The numbers and dice are in `keys.py`, and the pairing of damage dice with hit dice in `damage.py`.
Every action but the plain attack is ours.
"""

from ...engine.rolling import Dice
from ...engine.ruleset import Ruleset
from ...engine.state import Fate, Step
from ..turns import (
    ask_for_target,
    begin_declaring,
    begin_next_turn,
    get_away,
    leave_line,
    line_up,
    take_out,
)
from .assumptions import assumptions
from .damage import figures
from .keys import WEAPONS, Declare, Rules
from .state import Action, Fight, Fighter
from .study import study


def turned_round(rules: Rules) -> Rules:
    other_way = {Declare.GM_FIRST: Declare.ALIEN, Declare.ALIEN: Declare.GM_FIRST}
    return rules.model_copy(update={"declare": other_way.get(rules.declare, rules.declare)})


ruleset = Ruleset(
    "deeper-bones",
    Fight,
    credit="Them Deeper Bones (themdeeperbones.com), from its author's third design diary",
    assumptions=assumptions,
    weapons=WEAPONS,
    figures=figures,
    turned_round=turned_round,
    study=study,
)


@ruleset.step()
def take_up_hit_dice(fight: Fight, rules: Rules) -> Step:
    for fighter in fight.standing:
        fighter.hit_dice = fighter.figures.hit_dice
    return begin_round


# 1. Declare


@ruleset.step(opens_round=True)
def begin_round(fight: Fight, rules: Rules) -> Step:
    if rules.declare == Declare.IN_TURN:
        return roll_order
    begin_declaring(fight)
    if rules.declare == Declare.BLIND:
        fight.choose_in_secret()
    return call_for_declaration


@ruleset.step()
def call_for_declaration(fight: Fight, rules: Rules) -> Step:
    first = int(rules.declare == Declare.GM_FIRST)
    for side in (first, 1 - first):
        for fighter in fight.side(side):
            if fighter.undeclared:
                return ask_for_action(fight, fighter)
    fight.reveal()
    for fighter in fight.standing:
        if fighter.action == Action.SURRENDER:
            take_out(fight, fighter, Fate.SURRENDERED)
    return roll_order


def ask_for_action(fight: Fight, fighter: Fighter) -> Step:
    fight.offer(Action.ATTACK, Action.RECKLESS, Action.GUARD, Action.RECOVER)
    fight.offer(Action.RETREAT, Action.SURRENDER)
    return fight.ask(fighter, declare)


@ruleset.decision(
    "action", exits={Action.RETREAT: Fate.RETREATED, Action.SURRENDER: Fate.SURRENDERED}
)
def declare(fight: Fight, rules: Rules, action: Action) -> Step:
    fighter = fight.chooser
    fighter.action = action
    fighter.undeclared = False
    if action == Action.SURRENDER and rules.declare != Declare.BLIND:
        take_out(fight, fighter, Fate.SURRENDERED)
        return take_turn if rules.declare == Declare.IN_TURN else call_for_declaration
    return act if rules.declare == Declare.IN_TURN else call_for_declaration


# 2. Order


@ruleset.roll("order", "output")
def roll_order(fight: Fight, rules: Rules, dice: Dice) -> Step:
    for fighter in fight.standing:
        fighter.initiative = -dice.roll(rules.order_die, fighter)
    line_up(fight, dice)
    for fighter in fight.standing:
        if fighter.action == Action.GUARD and rules.declare != Declare.IN_TURN:
            leave_line(fight, fighter)
    return take_turn


# 3. Actions


@ruleset.step()
def take_turn(fight: Fight, rules: Rules) -> Step:
    if not begin_next_turn(fight):
        if rules.declare != Declare.IN_TURN:  # there, an action lasts until the fighter's next turn
            for fighter in fight.standing:
                fighter.action = Action.ATTACK
        return begin_round
    if rules.declare != Declare.IN_TURN:
        return act
    fight.actor.action = Action.ATTACK
    return ask_for_action(fight, fight.actor)


@ruleset.step()
def act(fight: Fight, rules: Rules) -> Step:
    fighter = fight.actor
    if fighter.action == Action.ATTACK or fighter.action == Action.RECKLESS:
        return ask_for_target(fight, attack)
    if fighter.action == Action.RECOVER:
        fighter.tell("recovers, and clears their bank")
        set_bank(fighter, 0)
        fighter.action = Action.ATTACK
    elif fighter.action == Action.RETREAT:
        get_away(fight, fighter)
    return take_turn


@ruleset.decision("target")
def attack(fight: Fight, rules: Rules, target: Fighter) -> Step:
    fight.aim_at(target)
    return roll_attack


@ruleset.roll("attack", "output")
def roll_attack(fight: Fight, rules: Rules, dice: Dice) -> Step:
    attacker, target = fight.actor, fight.target
    is_reckless = attacker.action == Action.RECKLESS
    bonus = attacker.sheet.attack_bonus + rules.reckless_bonus * is_reckless
    if dice.at_least(rules.attack_die, attacker, armour_class(target, rules) - bonus):
        return roll_damage
    attacker.tell("misses")
    if is_reckless and target.action == Action.GUARD:
        fight.begin_turn(target)
        fight.aim_at(attacker)
        target.tell("strikes back at {target}")
        return roll_attack
    return take_turn


def armour_class(fighter: Fighter, rules: Rules) -> int:
    return (
        fighter.sheet.armour_class
        + rules.guard_bonus * (fighter.action == Action.GUARD)
        - rules.reckless_penalty * (fighter.action == Action.RECKLESS)
    )


# 4. Damage: the weapon's dice and the banked dice, against the target's remaining hit dice


@ruleset.roll("hit dice taken", "output")
def roll_damage(fight: Fight, rules: Rules, dice: Dice) -> Step:
    target = fight.target
    blow = target.figures.banks[target.bank].blows[fight.actor.index]
    lost = dice.roll(blow.losses[target.hit_dice - 1], fight.actor)
    target.hit_dice -= lost
    if lost == 0:
        set_bank(target, blow.banked)
        target.tell("loses no hit dice, and has {number} in the bank", target.banked)
    elif target.hit_dice > 0:
        set_bank(target, 0)
        target.tell("loses {number} of their hit dice", lost)
    else:
        target.tell("has no hit dice left, and is out")
        take_out(fight, target, Fate.OUT)
    return take_turn


def set_bank(fighter: Fighter, bank: int) -> None:
    fighter.bank = bank
    fighter.banked = fighter.figures.banks[bank].dice
