"""Small games that are not bundled, to show that the engine knows no one ruleset."""

from dataclasses import dataclass
from enum import auto

from tiltyard.envs.dice import Die
from tiltyard.envs.engine.ruleset import Ruleset
from tiltyard.envs.engine.state import Fate, Fight, Fighter, Figures, between, secret
from tiltyard.envs.engine.table import SAMPLE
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


# Pennies: both show a coin at once, and the pair says how likely the heroes are to win. Its
# switches each break one of the engine's rules, for the conformance check to find.


class PenniesRules(Settings):
    # On a d10, by the hero's coin and then the foe's. At -1 they play again.
    heads_heads: int = 10
    heads_tails: int = 0
    tails_heads: int = 0
    tails_tails: int = 10
    die: Die = "d10"
    leaks: bool = False
    peeks: bool = False
    shows_in_options: bool = False
    forgets_to_reveal: bool = False
    loads_the_die: bool = False
    loses_a_face: bool = False
    hides_a_field: bool = False
    claims_fairness: bool = False


class Coin(Words):
    HEADS = auto()
    TAILS = auto()
    EDGE = auto()  # as tails


@dataclass(frozen=True)
class Purse(Figures):
    short_die: Die


class Gambler(Fighter):
    figures: Purse
    coin: Coin = secret()
    grinning: bool


class Pennies(Fight[Gambler]):
    rules: PenniesRules
    _mood: int = between(0, 1)


pennies = Ruleset(
    "pennies",
    Pennies,
    figures=lambda scenario, kind: Purse(Die.with_chances("d2", {1: 0.5, 2: 0.4})),
    turned_round=lambda rules: rules if rules.claims_fairness else None,
)


@pennies.roll("mood", "input", opens_round=True)
def take_coins(fight, rules, dice):
    hero = fight.standing[0]
    fight._mood = dice.draw(2 * rules.hides_a_field, hero)
    if rules.loses_a_face:
        dice.roll(hero.figures.short_die, hero)
    fight.choose_in_secret()
    fight.offer(Coin.HEADS, Coin.TAILS)
    return fight.ask(hero, show)


@pennies.decision("coin")
def show(fight, rules, coin: Coin):
    fight.chooser.coin = coin
    fight.chooser.grinning = rules.leaks and coin == Coin.TAILS
    if fight.chooser.side == 0:
        fight.offer(Coin.HEADS, Coin.TAILS)
        if rules.shows_in_options and coin == Coin.TAILS:
            fight.offer(Coin.EDGE)
        return fight.ask(fight.standing[1], show)
    if not rules.forgets_to_reveal:
        fight.reveal()
    return pay_up


@pennies.roll("luck", "output")
def pay_up(fight, rules, dice):
    hero, foe = fight.standing[0], fight.standing[1]
    table = (rules.heads_heads, rules.heads_tails, rules.tails_heads, rules.tails_tails)
    wins = table[2 * (hero.coin != Coin.HEADS) + (foe.coin != Coin.HEADS)]
    hero.coin = foe.coin = Coin.HEADS
    hero.grinning = foe.grinning = False
    if wins >= 0:
        wins += rules.loads_the_die and dice._table.mode == SAMPLE
        fight.remove(foe if dice.at_most(rules.die, hero, wins) else hero, Fate.OUT)
    return take_coins


def copy_the_hero(fight, rules):
    return fight.standing[0].coin if rules.peeks else Coin.HEADS


pennies.script("sensible", {show: copy_the_hero})

add_ruleset(pennies)
add_ruleset(pig)
add_ruleset(stand_off)


def toy(name, **rules):
    return {"ruleset": name, "rules": rules}
