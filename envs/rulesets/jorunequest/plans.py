"""A fighter's plan for the round: up to two actions, each at some skill, used up one by one.

It is kept in one order, so that equal plans are equal states: attacks and spells as they were
declared, then parries, then dodges, and the better of two like defences first.
"""

from .body import can_take
from .state import Action, Effort, Fight, Fighter


def is_offensive(action: Action) -> bool:
    return action == Action.ATTACK or action == Action.SPELL


def add_to_plan(fighter: Fighter, action: Action, effort: Effort, manoeuvre: int) -> None:
    if fighter.first == Action.NOTHING:
        fighter.first, fighter.first_effort, fighter.first_manoeuvre = action, effort, manoeuvre
    elif action < fighter.first and not is_offensive(fighter.first):
        fighter.second, fighter.second_effort = fighter.first, fighter.first_effort
        fighter.first, fighter.first_effort, fighter.first_manoeuvre = action, effort, manoeuvre
    else:
        fighter.second, fighter.second_effort, fighter.second_manoeuvre = action, effort, manoeuvre


def has_planned(fighter: Fighter, action: Action) -> bool:
    return fighter.first == action or fighter.second == action


def use_up(fighter: Fighter, action: Action) -> Effort:
    """Strike one such action from the plan, and give its effort."""
    effort = fighter.second_effort
    if fighter.first == action:
        effort = fighter.first_effort
        fighter.first, fighter.first_effort = fighter.second, fighter.second_effort
        fighter.first_manoeuvre = fighter.second_manoeuvre
    fighter.second, fighter.second_effort, fighter.second_manoeuvre = Action.NOTHING, Effort.FULL, 0
    return effort


def drop_what_is_pointless(fight: Fight, fighter: Fighter) -> None:
    """Actions that a wound has ruled out, and defences once no enemy has a blow left to strike."""
    threatened = False
    for enemy in fight.enemies(fighter):
        threatened |= has_planned(enemy, Action.ATTACK)
    for action, effort in (
        (fighter.second, fighter.second_effort),
        (fighter.first, fighter.first_effort),
    ):
        is_idle = not threatened and (action == Action.PARRY or action == Action.DODGE)
        if is_idle or not can_take(fighter, action, effort):
            use_up(fighter, action)
