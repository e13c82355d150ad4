"""Single rules of `fifth-edition`, with the dice given."""

from fractions import Fraction

import numpy as np
import pytest
from support import ROOT, game

import tiltyard
from tiltyard.agents.scripted import ScriptedAgent
from tiltyard.envs.adapters.batch import draw_seeds
from tiltyard.envs.engine.sampling.replay import Replay
from tiltyard.envs.scenarios.entries import entry_class
from tiltyard.evaluation.matches.rollouts import Arena


def begin(heroes, foes, first="heroes"):
    """One side acts first, and each in the order listed."""
    sides = {
        side: [{"is": each} if isinstance(each, str) else each for each in entries]
        for side, entries in (("heroes", heroes), ("foes", foes))
    }
    fight = Replay(game({"ruleset": "fifth-edition", **sides}))
    high, low = (20, 16), (6, 1)
    ours, theirs = (high, low) if first == "heroes" else (low, high)
    return fight.roll().roll(*ours[: len(heroes)], *theirs[: len(foes)]).roll()


def told(fight):
    return "\n".join(fight.lines)


def test_a_critical_doubles_the_dice_and_not_the_bonus():
    fight = begin(["Fighter"], ["Ogre"]).choose("attack").roll(20).roll(16)
    assert "rolls 2d8 for damage: 16.\n  Ogre now has 38 hit points." in told(fight)
    fight.choose("action-surge").roll(5)  # 5 + 5 misses armour class 11
    assert (fight.waiting_for, set(fight.options)) == ("bonus-action", {"no-bonus", "second-wind"})


def test_dodging_and_pack_tactics_cancel():
    fight = begin(["Guard"], ["Kobold", "Goblin"]).choose("dodge").choose("attack").roll(2)
    assert "Kobold rolls d20 for attack" in told(fight)
    assert "Goblin rolls 2d20kl1 for attack" in told(fight.choose("attack").roll(2))


def test_several_attacks():
    fight = begin(["Guard"], ["Thug"], "foes").choose("attack").roll(12).roll(3).roll(12).roll(3)
    assert "Guard now has 1 hit points" in told(fight)


def test_a_sneak_attack_comes_once_a_turn_and_the_off_hand_adds_no_bonus():
    fight = begin(["Rogue", "Guard"], ["Ogre"]).choose("attack").roll(10).roll(4).roll(6)
    assert "Ogre now has 46 hit points" in told(fight)
    assert "Ogre now has 44 hit points" in told(fight.choose("off-hand").roll(10).roll(2))


def test_a_cone_is_rolled_once_and_a_save_halves_it():
    fight = begin(["Wizard"], ["Orc", "Gnoll"]).choose("burning-hands").choose("0").roll(11)
    fight.roll(11).roll(12)  # with dexterity 1, against 13
    assert "Orc now has 4 hit points" in told(fight)
    assert "Gnoll now has 17 hit points" in told(fight)


def test_shield_turns_a_near_hit_for_a_slot():
    fight = begin(["Wizard"], ["Orc"], "foes").choose("attack").roll(11).choose("shield")
    assert "Wizard now has 2 slots" in told(fight)
    assert fight.waiting_for == "action"
    assert begin(["Wizard"], ["Orc"], "foes").choose("attack").roll(12).waiting_for == "damage"


def felled():
    fight = begin([{"is": "Rogue", "starts": {"hit_points": 3}}, "Cleric"], ["Orc"], "foes")
    return fight.choose("attack").choose("0").roll(15)


def test_a_hero_falls_and_a_healing_word_brings_them_back():
    fight = felled().roll(5).roll(1)
    assert "Rogue falls, dying" in told(fight)
    assert "Rogue now has 2 failures" in told(fight)
    fight.choose("dodge").choose("healing-word").roll(2)
    assert "Rogue now has 5 hit points" in told(fight)


def test_a_third_failure_or_a_great_blow_kills():
    fight = felled().roll(5).roll(1).choose("dodge").choose("no-bonus").roll().choose("dodge")
    assert "Rogue is out" in told(fight.roll(9))
    fight = begin([{"is": "Wizard", "starts": {"hit_points": 1}}, "Cleric"], ["Ogre"], "foes")
    assert "Wizard is out" in told(fight.choose("attack").choose("0").roll(19).roll(11))


def test_one_slot_a_turn():
    fight = begin([{"is": "Cleric", "starts": {"hit_points": 3}}], ["Orc"])
    assert "dodge" in fight.choose("cure-wounds").roll(1).options  # the orc's turn


def test_the_paralysed_are_hit_with_advantage_for_criticals():
    fight = begin(["Fighter"], ["Ghoul"], "foes").choose("attack").roll(15).roll(2).roll(7)
    fight.roll(7).roll().choose("attack").roll(14).roll(4)
    assert "rolls 2d20kh1 for attack: 14.\n  Ghoul rolls 2 times 2d4" in told(fight)


def score(heroes, foes):
    scenario = {"ruleset": "fifth-edition", "heroes": heroes, "foes": foes}
    return tiltyard.solve(scenario, ban=["foes:dodge"]).score


def test_martial_advantage_needs_an_ally_and_advantage_is_no_substitute():
    hero = {"hit_points": 9, "armour_class": 14, "attack_bonus": 5, "damage": "d8"}
    hero |= {"damage_bonus": 3, "dexterity": -20, "starts": {"prone": True}}
    assert score([hero], [{"is": "Hobgoblin", "hit_points": 5}]) == pytest.approx(54.424, abs=1e-3)


def test_an_ally_allows_a_sneak_attack_where_advantage_and_disadvantage_cancel():
    hero = {"hit_points": 8, "attack_bonus": 4, "damage_bonus": 2, "dexterity": -20}
    hero["starts"] = {"dodging": True, "prone": True}
    rogue = {"hit_points": 3, "armour_class": 13, "attack_bonus": 5, "damage": "d4"}
    rogue |= {"damage_bonus": 2, "dexterity": 0, "sneaks": True, "sneak_attack": "2d6"}
    post = {"hit_points": 1, "armour_class": 30, "attack_bonus": 0, "damage": "0"}
    post |= {"damage_bonus": 0, "dexterity": 0}
    assert score([hero], [rogue, post]) == pytest.approx(23.9519, abs=1e-4)


def test_a_shove_needs_someone_at_most_one_size_larger():
    assert "shove" in begin(["Fighter"], ["Ogre"]).options
    assert "shove" not in begin(["Fighter"], ["Hill Giant"]).options


def test_a_ghoul_does_not_paralyse_the_undead():
    fight = begin(["Skeleton"], ["Ghoul"], "foes").choose("attack").roll(15).roll(2)
    assert fight.waiting_for == "action"


def test_a_breath_comes_back_though_its_owner_cannot_act():
    hound = {"is": "Hell Hound", "starts": {"winded": True, "paralysed": 10}}
    fight = begin([hound], [{"paralyses_at": 10}]).roll(5)
    assert "Hell Hound is no longer winded" in told(fight)


def test_every_bundled_row_is_a_valid_fighter():
    scenario = tiltyard.load_scenario("fifth-edition")
    entry = entry_class(scenario.ruleset)
    for row in scenario.roster.values():
        entry.model_validate(row.figures)
    assert len(scenario.roster) == 334 + 12 * 3 + 4


def test_most_monsters_up_to_challenge_5_have_nothing_left_out():
    rows = tiltyard.load_scenario("fifth-edition").roster.values()
    low = [row for row in rows if Fraction(row.columns.get("challenge", 99)) <= 5]
    assert sum(not row.left_out for row in low) >= 0.7 * len(low) > 170


def test_a_fight_has_only_the_columns_that_its_fighters_need():
    def columns(foe):
        fight = game({"ruleset": "fifth-edition", "foes": [foe]})
        return {name.split(".")[-1].split("=")[0] for name in fight.feature_names}

    plain = columns({})
    assert columns({"is": "Goblin"}) == plain
    assert columns({"regenerates": 2, "seared_by": ["acid"]}) == plain
    assert columns({"is": "Giant Crab"}) >= plain | {"escape_at", "holder"}


def test_the_sensible_party_usually_wins():
    assert 0.35 < result_of(game("fifth-edition/party"), 1000) < 0.55


def result_of(fight, times):
    sensible = ScriptedAgent(fight.ruleset, "sensible")
    series = draw_seeds(np.random.default_rng(0), times)
    return Arena(fight, sensible, sensible).play(series).results.mean()


@pytest.mark.parametrize(("name", "then"), [("ghoul", 73.63), ("hound", 18.08)])
def test_an_agent_of_3e20717_still_plays_a_monster_that_has_gained_rules(name, then):
    """Those are the scores that the release gave. The hound's dice now fall in another order."""
    folder = ROOT / "tests" / "stored" / "grown-monsters"
    agent = folder / f"{name}-agent"
    match = tiltyard.evaluate(
        folder / f"{name}.toml", heroes=agent, foes=agent, fights=20_000, exact=False
    )
    assert match.score == pytest.approx(then, abs=0.005 if name == "ghoul" else 0.3)
    with pytest.raises(tiltyard.InputError, match="armour_class is"):
        tiltyard.evaluate(
            folder / f"{name}.toml", heroes=agent, foes=agent, overrides=["foes.0.armour_class=9"]
        )
