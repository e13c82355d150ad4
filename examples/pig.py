"""The dice game Pig. Roll to add to the pot, or hold to bank it. A 1 loses the pot."""

from enum import auto

from tiltyard.rules import Die, Fight, Fighter, Ruleset, Settings, Words, between, whole


class Rules(Settings):
    goal: int = whole(100, least=1, most=100_000)
    """The score that wins."""
    die: Die = "d6"


class Player(Fighter):
    score: int = between(0, lambda scenario: scenario.rules.goal - 1)


class Pig(Fight[Player]):
    rules: Rules
    pot: int = between(0, lambda scenario: scenario.rules.goal - 1)


class Move(Words):
    ROLL = auto()
    HOLD = auto()


pig = Ruleset("pig", Pig, credit="Pig, a folk game that John Scarne described in 1945")


@pig.step(opens_round=True)
def next_player(fight, rules):
    fight.pass_turn()
    return throw


@pig.roll("die", "output")
def throw(fight, rules, dice):
    face = dice.roll(rules.die, fight.actor)
    if face <= 1:
        fight.pot = 0
        return next_player
    if fight.actor.score + fight.pot + face >= rules.goal:
        return fight.win(fight.actor)
    fight.pot += face
    fight.offer(Move.ROLL, Move.HOLD)
    return fight.ask(fight.actor, move)


@pig.decision("move")
def move(fight, rules, choice: Move):
    if choice == Move.ROLL:
        return throw
    fight.actor.score += fight.pot
    fight.pot = 0
    return next_player


pig.script("sensible", {move: lambda fight, rules: Move.HOLD if fight.pot >= 20 else Move.ROLL})
