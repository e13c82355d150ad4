"""Turn order and declaring, for rulesets in which everyone rolls for their place each round."""

from collections.abc import Iterator
from typing import TypeVar

from ..engine.rolling import Dice
from ..engine.state import Fate, Fight, Fighter, between
from ..scenario import Scenario


class FighterInLine(Fighter):
    initiative: int = between(0, 0)  # the total that `line_up` turns into a place
    place: int = between(0, lambda scenario: len(scenario.sheets))  # 1 acts next; 0 has no turn
    undeclared: bool


F = TypeVar("F", bound=FighterInLine)


def line_up(fight: Fight[F], dice: Dice) -> None:
    """Put everyone in line by initiative, highest first. A fair draw breaks each tie."""
    for fighter in fight.standing:
        ahead = level = 0
        for other in fight.listed_before(fighter):
            ahead += other.initiative > fighter.initiative
            level += other.initiative == fighter.initiative
        fighter.place = 1 + ahead + dice.draw(level + 1, fighter)
        for other in fight.listed_before(fighter):
            other.place += other.place >= fighter.place
    for fighter in fight.standing:
        fighter.initiative = 0
        fighter.undeclared = True


def next_to_declare(fight: Fight[F]) -> F | None:
    """Of those who have not declared, whoever is last in line."""
    last = None
    for fighter in fight.standing:
        if fighter.undeclared and (last is None or fighter.place > last.place):
            last = fighter
    return last


def next_to_act(fight: Fight[F]) -> F | None:
    """Take whoever is first in line out of it."""
    for fighter in fight.standing:
        if fighter.place == 1:
            leave_line(fight, fighter)
            return fighter
    return None


def leave_line(fight: Fight[F], fighter: F) -> None:
    """Give up a turn. Those behind move up, so that equal orders are equal states."""
    if fighter.place > 0:
        for other in fight.standing:
            other.place -= other.place > fighter.place
        fighter.place = 0


def take_out(fight: Fight[F], fighter: F, fate: Fate) -> None:
    leave_line(fight, fighter)
    fight.remove(fighter, fate)


def shared_assumptions(scenario: Scenario) -> Iterator[str]:
    yield "Our stand-in: a fair draw breaks a tie in turn order."
    if scenario.stakes.retreat is not None:
        yield (
            "Our stand-in: a fighter who retreats neither attacks nor defends, and leaves on "
            "their own turn if still up."
        )
    if scenario.stakes.surrender is not None:
        yield "Our stand-in: a surrender takes effect the moment it is declared."
