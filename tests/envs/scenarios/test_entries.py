"""Fighters who differ, and players who slip."""

import re

import numpy as np
import pytest
from support import assert_mean_is, game

import tiltyard
from tiltyard import InputError, load_scenario
from tiltyard.agents.exact.solver import Solver
from tiltyard.agents.exact.tabular_agent import OptimalAgent
from tiltyard.agents.scripted import ScriptedAgent
from tiltyard.envs.adapters.batch import Batch, Setup, draw_seeds
from tiltyard.envs.adapters.survey import survey
from tiltyard.envs.engine.picks import has_pick
from tiltyard.envs.engine.restrictions import Restrictions
from tiltyard.envs.rulesets import ENV_IDS
from tiltyard.envs.scenarios.slips import with_slips
from tiltyard.evaluation.matches.rollouts import Arena

RULESET = "classic-d20"
PLAIN = {"ruleset": RULESET, "rules": {"initiative": "heroes-first", "criticals": False}}
KNIGHT = {"hit_points": 12, "armour_class": 16, "attack_bonus": 5, "weapon": {"damage": "d8"}}
SQUIRE = {"hit_points": 4, "armour_class": 12, "attack_bonus": 5, "weapon": {"damage": "d6"}}
OGRE = {"hit_points": 20, "armour_class": 13, "attack_bonus": 5, "manoeuvres": []}
RAT = {"hit_points": 7, "armour_class": 11, "attack_bonus": 6, "manoeuvres": []}
BARE = {"ruleset": RULESET, "rules": {"manoeuvres": []}}
VETERAN = {"hit_points": 25, "armour_class": 15, "attack_bonus": 5, "weapon": {"damage": "d8+3"}}


@pytest.mark.parametrize(
    ("base", "heroes", "foes", "expected"),
    [
        (
            PLAIN,
            [KNIGHT | {"manoeuvres": ["potion"]}, SQUIRE | {"manoeuvres": ["dodge"]}],
            [OGRE],
            "82.196874",
        ),
        (PLAIN, [KNIGHT | {"attacks": 2, "manoeuvres": ["power-attack"]}], [RAT, RAT], "88.282059"),
        (BARE, [VETERAN | {"attacks": 2}], [VETERAN | {"hit_points": 45}], "57.2666"),
        (BARE, [VETERAN | {"attack_die": "2d20kh1"}], [VETERAN], "75.3878"),
    ],
)
def test_the_known_scores(base, heroes, foes, expected):
    score = tiltyard.solve(base | {"heroes": heroes, "foes": foes}).score
    assert f"{score:.{len(expected) - 3}f}" == expected


@pytest.mark.parametrize(
    ("criticals", "rolls", "damage"), [("true", (5, 4), 9), ("dice", (5, 1), 6)]
)
def test_a_critical_of_dice_counts_the_flat_part_once(fight, criticals, rolls, damage):
    keys = f"rules.criticals={criticals}", "heroes.0.weapon.damage=d8+3"
    duel = (
        fight("rules.initiative=heroes-first", *keys).roll().choose("attack").roll(20).roll(*rolls)
    )
    assert duel.fight.standing[1].hit_points == 10 - damage


@pytest.mark.parametrize("name", ENV_IDS)
def test_a_fighter_is_offered_only_their_own_manoeuvres(name):
    rows = 'rules.manoeuvres=[{name="high"}, {name="Low Blow"}]'
    played = game(name, rows, 'heroes.0.maneuvers=["low blow"]', "foes.0.manoeuvres=[]")
    ours, theirs = survey(played, np.random.default_rng(0)).options.values()
    names = {move.name for move in played.scenario.rules.moves}
    assert [names & {option.name for option in each} for each in (ours, theirs)] == [
        {"low-blow"},
        set(),
    ]


def test_a_script_picks_among_its_own_manoeuvres():
    rows = 'rules.manoeuvres=[{name="wall", attacks=false, defence=9}]'
    played = game(PLAIN, rows, 'foes.0.manoeuvres="dodge, potion"')
    batch = Batch(Setup(played, ScriptedAgent(played.ruleset, "turtle")), 1, narrate=True)
    batch.reset(np.zeros(1, np.int64))
    batch.step([played.action_names.index("action/dodge")])
    assert "Foe chooses 'dodge'" in batch.story()


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        (
            'heroes.0.manoeuvres=["poton"]',
            "'poton' is not among the rules' manoeuvres. Did you mean 'potion'?",
        ),
        ("heroes.0.manoeuvres=3", "heroes.0.manoeuvres: must be a list of names"),
        ("heroes.0.attacks=0", "heroes.0.attacks: must be 1 or more"),
        (
            "rules.criticals=die",
            'rules.criticals: must be true or false, without quotes, or "dice"',
        ),
        ("slips.foes=2", "slips.foes: must be at most 1"),
    ],
)
def test_a_mistake_names_its_key(setting, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load_scenario(RULESET, [setting])


def test_namesakes_are_numbered_and_stored_as_they_were_given():
    twins = {
        "heroes": [{"name": "Bo"}, {"name": "Al 1"}],
        "foes": [{"name": "bo"}, {"name": "Al", "count": 2}],
    }
    scenario = load_scenario(PLAIN | twins)
    assert scenario.fighter_names == ["Bo (1)", "Al 1 (1)", "bo (2)", "Al (1) 1", "Al (1) 2"]
    assert scenario.to_dict()["foes"][0]["name"] == "bo"


def test_a_users_weapon_is_not_called_ours_for_having_the_same_figures():
    dagger = {"speed": 2, "injury": "d4", "defence": 1}
    own = {"ruleset": "drolleries", "weapons": {"Dagger": dagger}, "heroes": [{"weapon": "dagger"}]}
    imp = {"ruleset": "drolleries", "roster": {"Imp": {"weapon": dagger}}, "foes": [{"is": "Imp"}]}
    for scenario in (own, load_scenario(own).to_dict(), imp):
        (line,) = (each for each in load_scenario(scenario).assumptions if "these weapons" in each)
        assert line.endswith(": sword.")


@pytest.mark.parametrize(
    ("given", "chances"),
    [
        (0.2, (0.2, 0.2)),
        ("heroes=0.3", (0.3, 0)),
        (["10%", "Foes = 1"], (0.1, 1)),
        ("heroes=0.3,foes=0.1", (0.3, 0.1)),
        ({"foes": 0.5}, (0, 0.5)),
    ],
)
def test_slips_are_read_as_people_give_them(given, chances):
    assert game(with_slips(load_scenario(RULESET), given).to_dict()).slips == chances


@pytest.mark.parametrize("given", ["1.5", "nan", "heros=0.1", "heroes=", "0,2", True])
def test_a_wrong_slip_is_refused(given):
    with pytest.raises(InputError, match=r"^--slips "):
        with_slips(load_scenario(RULESET), given)


def test_a_slip_is_drawn_evenly_from_what_is_no_exit_and_an_exit_never_slips():
    played = game(PLAIN, "slips.heroes=0.4", "stakes.retreat=0.5")
    batch, count = Batch(Setup(played, opponent=None), 20_000), 20_000
    series = draw_seeds(np.random.default_rng(0), count)
    batch.reset(series)
    seen = batch.step(np.full(count, played.action_names.index("action/attack")))
    dodged = batch.fights[:, len(played.fight_slots) + played.slot_of("defence_bonus")] > 0
    assert_mean_is(dodged, 0.4 / 4)
    assert not (seen.rewards == -0.5).any()
    batch.reset(series)
    assert (
        batch.step(np.full(count, played.action_names.index("action/retreat"))).rewards == -0.5
    ).all()


def test_sampled_best_play_under_slips_has_the_known_score():
    played = game(PLAIN, "slips.heroes=0.3")
    best = OptimalAgent(Solver(played))
    results = Arena(played, best, best).play(draw_seeds(np.random.default_rng(0), 100_000)).results
    assert_mean_is(50 + 50 * results, 47.946113)


def test_always_keeps_a_fighter_with_two_actions_from_leaving(fight):
    duel = fight(scenario="jorunequest/exits").roll(17, 20)
    played = duel._game
    for rule, may_leave in (
        (Restrictions.parse(played, [], ["heroes:attack"]), False),
        (Restrictions.on(played, [0], always=1 << duel.options["attack"]), True),
    ):
        rule.impose(duel._machine, duel._row)
        legal = sum(1 << each for each in duel.options.values() if has_pick(duel.fight, each, True))
        assert legal >> duel.options["parry"] & 1
        assert bool(legal & played.exits) == may_leave
