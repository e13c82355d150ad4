"""What winning costs, fighters who start hurt, and fights in a row."""

import pickle
import re
from enum import auto

import numpy as np
import pytest
from support import assert_mean_is, assert_sampling_agrees, game, random_legal
from toys import toy

import tiltyard
from tiltyard import InputError, load_scenario
from tiltyard.agents.at_random import RandomAgent
from tiltyard.agents.exact.solver import Solver
from tiltyard.agents.exact.tabular_agent import OptimalAgent
from tiltyard.agents.scripted import ScriptedAgent
from tiltyard.envs.adapters.batch import Batch, Setup, draw_seeds
from tiltyard.envs.engine.sampling.replay import Replay
from tiltyard.envs.engine.table import SAMPLE
from tiltyard.envs.errors import RulesError
from tiltyard.envs.rulesets import ENV_IDS, add_ruleset
from tiltyard.rules import (
    Die,
    Fate,
    Fight,
    Fighter,
    Harm,
    Ruleset,
    Settings,
    Sheet,
    Study,
    Words,
    between,
)  # fmt: skip

RULESET = "classic-d20"
PLAIN = {"ruleset": RULESET, "rules": {"initiative": "heroes-first", "criticals": False}}
KNIGHT = {"hit_points": 12, "armour_class": 16, "attack_bonus": 5, "weapon": {"damage": "d8"}}
SQUIRE = {"hit_points": 4, "armour_class": 12, "attack_bonus": 5, "weapon": {"damage": "d6"}}
BANDIT = {"hit_points": 11, "armour_class": 12, "attack_bonus": 2, "weapon": {"damage": "d6"}}
PAIR = PLAIN | {"heroes": [KNIGHT, SQUIRE], "foes": [BANDIT]}
THREE_IN_A_ROW = PLAIN | {
    "heroes": [{"hit_points": 20, "attack_bonus": 5, "armour_class": 15}],
    "encounters": [{"foes": [{"hit_points": 7}]}, {"foes": [{"hit_points": 7}]}, {"foes": [{}]}],
}
MAY_YIELD = PAIR | {
    "heroes": [KNIGHT],
    "costs": {"hurt": 0.5},
    "stakes": {"foes": {"surrender": 0.6}},
}
# Everything at once, and small
HARD_DAY = PLAIN | {
    "heroes": [{"hit_points": 4, "starts": {"hit_points": 3}}, {"hit_points": 2, "manoeuvres": []}],
    "encounters": [
        {"foes": [{"hit_points": 2, "weapon": {"damage": "d2"}, "manoeuvres": [], "count": 2}]},
        {"foes": [{"hit_points": 5, "weapon": {"damage": "d3"}, "manoeuvres": []}]},
    ],
    "costs": {"fallen": 0.3, "hurt": 0.4},
    "stakes": {"retreat": 0.5, "foes": {"surrender": 0.8}},
}


def score(scenario, *overrides, **arguments):
    return tiltyard.solve(scenario, overrides=overrides, **arguments).score


@pytest.mark.parametrize(
    ("scenario", "ban", "expected"),
    [
        (THREE_IN_A_ROW, [], 95.487435),
        (THREE_IN_A_ROW, ["heroes:potion"], 90.989395),
        (PAIR, [], 99.396423),
        (PAIR | {"costs": {"fallen": 1}}, [], 73.329342),
        (PAIR | {"costs": {"fallen": 1}}, ["heroes:dodge"], 73.326943),
        (PAIR | {"costs": {"fallen": 0.3, "hurt": 0.5}}, [], 87.060406),
        (PLAIN | {"heroes": [{"hit_points": 20, "starts": {"hit_points": 6}}]}, [], 53.194902),
        (MAY_YIELD, [], 83.375),
    ],
)
def test_the_known_scores(scenario, ban, expected):
    assert score(scenario, ban=ban) == pytest.approx(expected, abs=1e-6)


def test_a_days_states_grow_by_the_same_number_with_each_encounter():
    days = (PLAIN | {"encounters": [{"foes": [{"hit_points": 3}]}] * n} for n in (3, 4, 5, 6))
    assert len(set(np.diff([Solver(game(day)).states for day in days]))) == 1


@pytest.mark.parametrize("name", ENV_IDS)
def test_a_rest_restores_what_the_ruleset_says_and_the_rest_is_carried(name):
    played, random = game(f"{name}/day"), np.random.default_rng(0)
    ruleset, fresh, seen = played.ruleset, None, set()
    for _ in range(16):
        replay = Replay(played)
        replay._machine.table.mode = SAMPLE
        replay.fight._dice = int(random.integers(2**62))
        while replay.waiting_for:
            hero, encounter = replay.fight.standing[0], replay.fight._encounter
            if not replay.fight._opening:
                fresh = fresh or {each: getattr(hero, each) for each in ruleset.carried}
            if replay.waiting_for == "the next encounter":
                left = {each: getattr(hero, each) for each in ruleset.carried}
                assert not any(getattr(hero, each) for each in set(ruleset.fields) - set(left))
                rests = played.scenario.encounters[encounter].rest
                seen.add((rests, left != fresh))
                replay.roll()
                expected = left | {each: fresh[each] for each in ruleset.restored if rests}
                assert {each: getattr(hero, each) for each in left} == expected
            elif replay.options:
                staying = [each for each in replay.options if each not in ("hide", "retreat")]
                replay.choose(staying[random.integers(len(staying))])
            else:
                replay.roll()
    assert {(False, True), (True, True)} <= seen


def test_with_full_rests_a_day_is_won_as_often_as_all_its_fights():
    foes = [[{"hit_points": 4}], [{"hit_points": 3, "count": 2}], [{"starts": {"hit_points": 5}}]]
    base = {"ruleset": RULESET, "rules": {"manoeuvres": [{"name": "potion", "uses": 0}]}}
    each = [score(base | {"foes": entries}) / 100 for entries in foes]
    day = base | {"encounters": [{"foes": entries, "rest": True} for entries in foes]}
    assert score(day) / 100 == pytest.approx(np.prod(each), abs=1e-8)


def test_a_day_by_the_dice(fight):
    day = fight(scenario=HARD_DAY)
    first, second = day.fight.standing[0], day.fight.standing[1]
    assert (first.hit_points, second.hit_points) == (3, 2)
    day.roll().choose("dodge").choose("attack").choose("0").roll(20).roll(8)
    assert set(day.options) == {"attack", "retreat", "surrender"}
    day.choose("attack").choose("1").roll(20).roll(1)
    day.roll()
    assert "surrender" not in day.options
    day.choose("dodge").choose("retreat").choose("surrender")
    assert (day.waiting_for, day.result) == ("the next encounter", 0)
    assert (first.hit_points, first.defence_bonus) == (3, 0)
    day.roll().roll().choose("attack").roll(20).roll(8)
    assert "Encounter 2 of 2: Foe B" in day.lines
    # Each lacks 1 of their 6 hit points, the one who left too, and only the last foe's fate counts.
    assert day.result == pytest.approx(1 - 0.4 * 2 / 6 * 2)


def test_costs_stop_at_one_and_the_story_still_says_who_won():
    scenario = PAIR | {"heroes": [{"hit_points": 1, "count": 3}], "costs": {"fallen": 1, "hurt": 1}}
    env = tiltyard.make_aec_env(scenario, render_mode="ansi")
    random, endings = np.random.default_rng(0), set()
    for seed in range(40):
        env.reset(seed=seed)
        while not env.last()[2]:
            env.step(int(random_legal(env.last()[0]["action_mask"], random)))
        endings.add(env.render().splitlines()[-1])
    assert endings == {
        "The heroes win. The heroes' result is +1.00.",
        "The heroes win. The heroes' result is -1.00.",
        "The foes win. The heroes' result is -1.00.",
    }


def test_sampled_days_agree_with_the_solver():
    exact = Solver(game(HARD_DAY), merge=False)
    assert_sampling_agrees(
        exact, OptimalAgent(exact), ScriptedAgent(exact.game.ruleset, "sensible")
    )
    batch, random = Batch(Setup(exact.game, RandomAgent()), 20_000), np.random.default_rng(0)
    seen, rewards = batch.reset(draw_seeds(random, 20_000)), np.full(20_000, np.nan)
    while np.isnan(rewards).any():
        seen = batch.step(random_legal(seen.masks, random))
        rewards = np.where(np.isnan(rewards) & seen.terminated, seen.rewards, rewards)
    assert_mean_is(rewards, exact.best_response(RandomAgent(), RandomAgent()).middle)


def test_a_day_passes_the_checks_and_is_stored_whole():
    assert tiltyard.check(HARD_DAY).passed
    day = load_scenario(HARD_DAY)
    assert load_scenario(day.to_dict()) == pickle.loads(pickle.dumps(day)) == day
    assert "foes" not in day.to_dict()
    assert {"encounter", "harm_of_heroes_who_left=1"} <= set(game(day).feature_names)


def test_a_foe_of_one_encounter_has_a_key():
    weaker = load_scenario(THREE_IN_A_ROW, ["encounters.1.foes.0.hit_points=2"])
    assert [sheet.hit_points for sheet in weaker.sheets] == [20, 7, 2, 10]
    assert [kind.key for kind in weaker.kinds][1:] == [f"encounters.{n}.foes.0" for n in range(3)]
    one, every = (
        score(THREE_IN_A_ROW, ban=[f"{whose}:power-attack", f"{whose}:potion"])
        for whose in ("encounters.1.foes.0", "foes")
    )
    assert 95.4875 < one < every


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"costs": {"fallen": 1.5}}, "costs.fallen: must be at most 1, not 1.5"),
        ({"costs": {"hurt": -0.1}}, "costs.hurt: must be 0 or more"),
        ({"costs": {"falen": 1}}, "Did you mean 'fallen'?"),
        ({"stakes": {"foes": {"surrender": 0}}}, "stakes.foes.surrender: must be above 0"),
        (
            {"heroes": [{"starts": {"hit_points": 0}}]},
            "starts.hit_points: must be a whole number from 1 to 10",
        ),
        (
            {"heroes": [{"starts": {"hit_points": 11}}], "foes": [{"hit_points": 30}]},
            "from 1 to 10 for this",
        ),
        (
            {"heroes": [{"starts": {"hit_points": 2.5}}]},
            "heroes.0.starts.hit_points: must be a whole",
        ),
        ({"heroes": [{"starts": {"hit_point": 2}}]}, "Did you mean 'hit_points'?"),
        ({"heroes": [{"starts": {"place": 1}}]}, "heroes.0.starts.place: is not a known key"),
        ({"foes": [{}], "encounters": [{}]}, "foes: cannot stand beside encounters"),
        ({"encounters": []}, "encounters: has 0. A day needs 1 to 30"),
        ({"encounters": [{"foes": []}]}, "encounters.0.foes: has 0 fighters"),
        ({"encounters": [{"foes": [{"count": 12}]}] * 3}, "has 36 foes in all"),
        ({"encounters": [{}, {"foes": [{"weapon": "axe"}]}]}, "encounters.1.foes.0.weapon: 'axe'"),
        ({"encounters": [{"rests": True}]}, "Did you mean 'rest'?"),
    ],
)
def test_a_mistake_names_its_key(keys, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load_scenario(PLAIN | keys)


def test_a_start_may_be_a_word():
    drunk = PLAIN | {"heroes": [{"starts": {"uses_spent": "1 potion"}}]}
    assert score(drunk) == pytest.approx(score(PLAIN, ban=["heroes:potion"]), abs=1e-6)


# A plug-in that knows nothing of days. It sets up in a step that rolls, and its losers may bolt.


class ScuffleRules(Settings):
    die: Die = "d2"
    losers_bolt: bool = False
    muddles_words: bool = False


class Scrapper(Sheet):
    starts: int = 2  # its own meaning


class Lad(Fighter):
    sheet: Scrapper
    puff: int = between(0, 2)
    bruises: int = between(0, 3)


class Scuffle(Fight[Lad]):
    rules: ScuffleRules


class Shove(Words):
    PUSH = auto()


class Other(Words):
    PULL = auto()


scuffle = Ruleset(
    "scuffle", Scuffle, study=Study(harm=Harm("knocks", wounds=("bruises",), health=("puff",)))
)


@scuffle.roll("start", "input", opens_round=True)
def square_up(fight, rules, dice):
    for lad in fight.standing:
        lad.puff = lad.sheet.starts
    fight.standing[0].bruises += 1
    return call_for_shove


@scuffle.step()
def call_for_shove(fight, rules):
    fight.standing[0].tell("has {number} puff", fight.standing[0].puff)
    if rules.muddles_words:
        fight.offer(Other.PULL)
    fight.offer(Shove.PUSH)
    return fight.ask(fight.standing[0], shove)


@scuffle.decision("shove")
def shove(fight, rules, choice: Shove):
    return tumble


@scuffle.roll("tumble", "output")
def tumble(fight, rules, dice):
    side = dice.roll(rules.die, fight.standing[0]) - 1
    for lad in fight.side(side):
        lad.puff -= 1
        if lad.puff == 0:
            fight.remove(lad, Fate.RETREATED if rules.losers_bolt else Fate.OUT)
    return call_for_shove


add_ruleset(scuffle)


def test_a_plug_in_that_marks_nothing_carries_its_harm_and_says_so():
    day = {"ruleset": "scuffle", "encounters": [{"foes": [{"starts": 1}]}] * 2}
    # Two tumbles to win before two to lose, with no fresh start
    assert score(day) == pytest.approx(50)
    assert score(day, "encounters.0.rest=true") == pytest.approx(75 * 0.75)
    assert any("so those of its Harm do" in line for line in load_scenario(day).assumptions)
    replay = Replay(game(day)).roll().roll(1).roll(2).roll().roll()
    assert replay.lines[-2] == "  Hero has 1 puff."
    assert replay.fight.standing[0].bruises == 2


def test_a_plug_in_with_no_harm_has_starts_days_and_the_cost_of_the_fallen():
    pig = toy("pig", goal=8)
    day = pig | {"encounters": [{}, {}], "costs": {"fallen": 1}}
    assert score(day) / 100 == pytest.approx((score(pig) / 100) ** 2)
    assert score(pig, "heroes.0.starts.score=7", "foes.0.starts.score=7") == pytest.approx(600 / 7)


@pytest.mark.parametrize("name", ["pig", "scuffle"])
def test_a_plug_in_is_told_what_to_add_for_the_cost_of_harm(name):
    with pytest.raises(InputError, match=r"costs\.hurt: .* how much harm .*capacity=lambda"):
        load_scenario({"ruleset": name, "costs": {"hurt": 0.5}})


def test_a_forced_flight_needs_its_stake():
    bolting = toy("scuffle", losers_bolt=True) | {"foes": [{"starts": 1}]}
    with pytest.raises(InputError, match=r"stakes\.retreat: is missing, .* make \w+ retreat"):
        score(bolting)
    with pytest.raises(InputError, match="make Hero retreat"):
        tiltyard.evaluate(
            bolting, overrides=["stakes.foes.retreat=0.5"], heroes="random", foes="random"
        )
    assert score(bolting, "stakes.retreat=0.5") == pytest.approx(62.5)


def test_another_decisions_words_are_refused():
    with pytest.raises(RulesError, match="not those of the decision that it asks"):
        score(toy("scuffle", muddles_words=True))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Ruleset("a", Scuffle, study=Study(Harm("", ("bruise",)))), "mean 'bruises'"),
        (lambda: Ruleset("a", Scuffle, study=Study(Harm("", "bruises"))), "with the comma"),
        (lambda: Ruleset("a", Scuffle, carries=("puf",)), "carries names 'puf'"),
        (lambda: Ruleset("a", Scuffle).decision("b", exits={Shove.PUSH: Fate.OUT}), "exit's fate"),
    ],
)
def test_a_wrong_declaration_is_refused_as_it_is_made(make, message):
    with pytest.raises(RulesError, match=message):
        make()
