"""Small games that are not `drolleries`, to show that the engine knows no one ruleset."""

from enum import auto

from tiltyard.envs.dice import Die
from tiltyard.envs.engine.ruleset import Ruleset
from tiltyard.envs.engine.state import Fate, Fight, Fighter, between
from tiltyard.envs.rulesets import add_ruleset
from tiltyard.envs.settings import Settings, Words

# Pig, the dice game


class PigRules(Settings):
    goal: int = 20
    die: Die = "d6"
    declared_most: int = 10_000  # lowered by a test, to push a field out of its range


class Player(Fighter):
    score: int = between(0, lambda s: min(s.rules.goal, s.rules.declared_most))


class Pig(Fight[Player]):
    rules: PigRules
    pot: int = between(0, lambda s: s.rules.goal)


class Move(Words):
    ROLL = auto()
    HOLD = auto()


pig = Ruleset("pig", Pig)


@pig.step()
def sit_down(fight, rules):
    fight.begin_turn(fight.standing[1])
    return pass_the_die


@pig.step(opens_round=True)
def pass_the_die(fight, rules):
    fight.pot = 0
    fight.begin_turn(fight.standing[1 - fight.actor.number])
    return roll_or_hold


@pig.step()
def roll_or_hold(fight, rules):
    fight.offer(Move.ROLL, Move.HOLD)
    return fight.ask(fight.actor, move)


@pig.decision("move")
def move(fight, rules, choice: Move):
    if choice == Move.ROLL:
        return throw
    fight.actor.score += fight.pot
    return pass_the_die


@pig.roll("die", "output")
def throw(fight, rules, dice):
    face = dice.roll(rules.die, fight.actor)
    assert face != 13, "an unlucky die"
    if face == 1:
        return pass_the_die
    if fight.actor.score + fight.pot + face >= rules.goal:
        fight.actor.tell("reaches {number} \N{EM DASH} the goal", rules.goal)
        fight.remove(fight.standing[1 - fight.actor.number], Fate.OUT)
    else:
        fight.pot += face
    return roll_or_hold


# A stand-off: in turn, each may wait or shoot once. A miss loses.


class StandOffRules(Settings):
    hero_hits: int = 10  # on a d10
    foe_hits: int = 0
    trigger: Die = "d1"  # a shot goes off only on a 1
    die: Die = "d10"


class StandOff(Fight[Fighter]):
    rules: StandOffRules


class Nerve(Words):
    WAIT = auto()  # first, so that a solver that breaks ties by order would wait for ever
    SHOOT = auto()


stand_off = Ruleset("stand-off", StandOff)


@stand_off.step(opens_round=True)
def stare(fight, rules):
    fight.offer(Nerve.WAIT, Nerve.SHOOT)
    return fight.ask(fight.standing[0], nerve)


@stand_off.decision("nerve")
def nerve(fight, rules, choice: Nerve):
    if choice == Nerve.SHOOT:
        fight.begin_turn(fight.chooser)
        return shoot
    if fight.chooser.side == 1:
        return stare
    fight.offer(Nerve.WAIT, Nerve.SHOOT)
    return fight.ask(fight.standing[1], nerve)


@stand_off.roll("shot", "output")
def shoot(fight, rules, dice):
    shooter = fight.actor
    fight.end_turn()
    if dice.roll(rules.trigger, shooter) == 1:
        hit = dice.roll(rules.die, shooter) <= (rules.foe_hits if shooter.side else rules.hero_hits)
        fight.remove(fight.standing[1 - shooter.number] if hit else shooter, Fate.OUT)
    return stare


add_ruleset(pig)
add_ruleset(stand_off)


def toy(name, **rules):
    return {"ruleset": name, "rules": rules}
