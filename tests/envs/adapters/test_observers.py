"""Entities, text, both sides in a batch, and what `info` says at the end."""

import copy
import pickle
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, seed_test
from sb3_contrib import MaskablePPO
from stable_baselines3.common import env_checker
from stable_baselines3.common.vec_env import VecNormalize
from support import assert_mean_is, random_legal

import tiltyard
from tiltyard import InputError

ANY = "tiltyard/Rules-v0"
DUEL = tiltyard.load_scenario("classic-d20/exits", {"fighters.hit_points": 5})
BLIND = "deeper-bones/blind"
HEALERS = {
    "ruleset": "shield-wall",
    "heroes": [{"name": name, "health": 9, "mends": 3} for name in ("Ana", "Bo", "Çelik")],
    "foes": [{"name": "Ogre", "count": 2, "health": 9, "mends": 3}],
}
FAMILY = tiltyard.Family(DUEL, {"foes.0.count": [1, 3], "foes.0.armour_class": [9, 15]})
ON_A_MAP = tiltyard.Family("skirmish/zones", {"heroes.0.count": [1, 3]})
FORMS = {
    "blind": BLIND,
    "allies": HEALERS,
    "day": "skirmish/day",
    "family": FAMILY,
    "grid": "skirmish/party",
    "zones": ON_A_MAP,
    "list": "spellbook",
    "numbers": "border-war",
}
EVERY_FORM = pytest.mark.parametrize("scenario", FORMS.values(), ids=FORMS)
NEW_KINDS = pytest.mark.parametrize("kind", ["entities", "text"])


def make(scenario, kind, **more):
    return gymnasium.make(ANY, scenario=scenario, observations=kind, **more).unwrapped


def options_in(text):
    return [line[2:] for line in text.splitlines() if line.startswith("- ")]


def positions(env, seeds=range(5)):
    """Of fights that are played at random, with no exits."""
    random = np.random.default_rng(0)
    stays = np.array([not x.endswith(("retreat", "surrender")) for x in env.action_names])
    for seed in seeds:
        (seen, info), over = env.reset(seed=seed), False
        while not over:
            yield seen, info
            seen, _, over, _, info = env.step(random_legal(info["action_mask"] * stays, random))


@EVERY_FORM
@NEW_KINDS
def test_the_libraries_checkers(scenario, kind):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(make(scenario, kind, side="random"), skip_render_check=True)
        if kind == "entities":  # it would rather have a vector or a picture than a table
            warnings.filterwarnings("ignore", ".*unconventional shape")
            env_checker.check_env(make(scenario, kind))
        warnings.simplefilter("ignore")
        api_test(tiltyard.make_aec_env(scenario, observations=kind), num_cycles=30)
        seed_test(lambda: tiltyard.make_aec_env(scenario, observations=kind), num_cycles=10)


@EVERY_FORM
@NEW_KINDS
@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_a_batch_of_any_kind_plays_the_flat_fights(scenario, kind, mode):
    def history(kind):
        env = tiltyard.make_batch(scenario, 6, observations=kind, autoreset_mode=mode)
        (seen, info), found = env.reset(seed=0), []
        for step in range(40):
            assert env.observation_space.contains(seen)
            legal = [np.flatnonzero(mask) for mask in info["action_mask"]]
            seen, *arrays, info = env.step([each[step % len(each)] for each in legal])
            assert not info["illegal_action"].any()
            found.append([x.tolist() for x in (*arrays, info["side"], info["action_mask"].sum(1))])
        return found

    assert history(kind) == history("flat")


def test_every_scenario_of_a_ruleset_has_the_same_entity_spaces():
    by_ruleset = {}
    for each in tiltyard.list_scenarios().scenarios:
        env = make(each.name, "entities")
        form = each.ruleset, "places" in env.feature_names
        first = by_ruleset.setdefault(form, env)
        assert env.observation_space == first.observation_space, each.name
        assert (env.action_space, env.feature_names) == (first.action_space, first.feature_names)
    other = {"heroes.0.count": 12, "foes.0.hit_points": 300, "rules.manoeuvres": []}
    env, first = make("classic-d20", "entities", overrides=other), by_ruleset["classic-d20", False]
    assert (env.observation_space, env.action_space) == (
        first.observation_space,
        first.action_space,
    )


def test_monsters_whose_rules_differ_share_the_spaces_and_a_family():
    monsters = ["Goblin", "Troll", "Priest"]
    fight = {"ruleset": "fifth-edition", "heroes": [{"count": 2}], "foes": [{"is": "Goblin"}]}
    family = tiltyard.Family(fight, {"foes.0.is": monsters})
    envs = [make(fight, "entities", overrides={"foes.0.is": each}) for each in monsters]
    envs.append(pickle.loads(pickle.dumps(make(family, "entities"))))
    for env in envs:
        assert env.observation_space == envs[0].observation_space
        assert env.action_space == envs[0].action_space
        assert all(seen in env.observation_space for seen, _ in positions(env, range(4)))
    troll, names = envs[1].reset(seed=0)[0], envs[1].feature_names
    assert troll["fighters"][12, names["fighters"].index("sheet.hit_points")] == 84
    assert troll["holds_routine"][12].any()
    assert troll["traits"][[0, 12], names["traits"].index("sheet.size=large")].tolist() == [0, 1]


@pytest.mark.parametrize("side", ["foes", "random"])
def test_a_batch_shows_the_entities_that_each_fight_alone_does(side):
    fight = {"ruleset": "fifth-edition", "heroes": [{"count": 2}], "foes": [{"is": "Troll"}]}
    terms = {"scenario": fight, "observations": "entities", "side": side}
    batch, alone = gymnasium.make_vec(ANY, 6, **terms), gymnasium.make(ANY, **terms)
    seen = batch.reset(seed=list(range(6)))[0]
    for row in range(6):
        np.testing.assert_equal({key: x[row] for key, x in seen.items()}, alone.reset(seed=row)[0])
    assert len(set(seen["fight"][:, 0])) == 1 + (side == "random")
    assert all(
        x.flags.writeable for x in tiltyard.make_sb3_env(**terms, num_envs=2).reset().values()
    )


def test_a_field_may_be_called_as_a_role_is(tmp_path):
    path = tmp_path / "own.rules"
    rules = "game own\neach fighter has\n  own 7, out at 0\neach turn\n  choose blow\n"
    options = "    soft\n      enemy's own falls by 1\n    hard\n      enemy's own falls by d2\n"
    path.write_text(rules + options)
    env = make(path, "entities")
    columns = [n for n, name in enumerate(env.feature_names["fighters"]) if name == "own"]
    assert env.reset(seed=0)[0]["fighters"][12, columns].tolist() == [0, 7]


def test_a_row_has_the_fighters_state_and_sheet_from_the_viewers_side():
    changes = {"foes.0.count": 2, "foes.0.hit_points": 40, "foes.0.weapon.damage": "2d6+1"}
    env = make(DUEL, "entities", overrides=changes, side="foes")
    seen = env.reset(seed=0)[0]
    assert np.flatnonzero(seen["mask"]).tolist() == [0, 1, 12]
    assert not seen["fighters"][seen["mask"] == 0].any()
    column = dict(zip(env.feature_names["fighters"], seen["fighters"][[0, 1, 12]].T, strict=True))
    assert column["own"].tolist() == [1, 1, 0]
    assert column["sheet.hit_points"].tolist() == [40, 40, 5]
    assert column["sheet.weapon.damage.mean"].tolist() == [8, 8, 4.5]
    assert column["hit_points"][2] == 5
    assert column["choosing"][:2].sum() == 1
    fight = dict(zip(env.feature_names["fight"], seen["fight"], strict=True))
    assert (fight["side=foes"], fight["decision=action"], fight["stakes.foes.retreat"]) == (
        1,
        1,
        0.5,
    )
    power = dict(zip(env.feature_names["manoeuvres"], seen["manoeuvres"][0], strict=True))
    assert (power["in_use"], power["to_hit"], power["damage"]) == (1, -5, 5)


@pytest.mark.parametrize("side", ["heroes", "foes"])
def test_target_n_is_the_fighter_in_row_n_whether_ally_or_enemy(side):
    env, picked = make(HEALERS, "entities", side=side, opponent="random", render_mode="ansi"), set()
    names = [["Ana", "Bo", "Çelik"], ["Ogre 1", "Ogre 2"]][:: 1 if side == "heroes" else -1]
    by_row = dict(enumerate(names[0])) | dict(enumerate(names[1], 12))
    for _, info in positions(env, range(12)):
        env.render()
        for action in np.flatnonzero(info["action_mask"]):
            decision, _, row = env.action_names[action].partition("/")
            if decision == "target":
                twin = copy.deepcopy(env) if int(row) not in picked else None
                if twin:
                    twin.step(action)
                    assert twin.render().splitlines()[0].endswith(f" {by_row[int(row)]}.")
                    picked.add(int(row))
    assert picked == set(by_row)


def test_a_days_rows_are_the_foes_at_hand():
    env = make("classic-d20/day", "entities", opponent="turtle")
    place = env.feature_names["fight"].index("encounter")
    met = {(seen["fight"][place], *np.flatnonzero(seen["mask"])) for seen, _ in positions(env)}
    assert len(met) > 1
    assert {rows[1:] for rows in met} == {(0, 12)}


@NEW_KINDS
def test_the_enemys_secret_is_kept_and_all_else_is_told_apart(kind):
    def look(pick):
        env = make(BLIND, kind, side="foes", opponent=lambda _, mask: np.flatnonzero(mask)[pick])
        return pickle.dumps(env.reset(seed=0)[0])

    assert look(0) == look(-1)
    flat, other = (tiltyard.make_batch(HEALERS, 40, observations=x) for x in ("flat", kind))
    flat.reset(seed=0), other.reset(seed=0)
    pairs = set()
    for _ in range(25):
        first, second = (env.step(env.action_masks().argmax(1))[0] for env in (flat, other))
        if kind == "entities":
            second = [b"".join(x[n].tobytes() for x in second.values()) for n in range(40)]
        pairs |= set(zip(map(bytes, first), second, strict=True))
    assert len(pairs) == len(dict(pairs)) == len({b for _, b in pairs}) > 100


@NEW_KINDS
def test_the_action_values_are_in_the_order_shown(kind):
    small = tiltyard.load_scenario(DUEL, {"fighters.hit_points": 2, "foes.0.count": 2})
    flat, other = (make(small, each, exact=True) for each in ("flat", kind))
    for seed in range(10):
        infos, over = [env.reset(seed=seed)[1] for env in (flat, other)], False
        while not over:
            first, second = (info["q_values"][info["action_mask"] > 0] for info in infos)
            np.testing.assert_array_equal(first, second)
            assert np.isfinite(infos[1]["q_values"]).sum() == len(second)
            steps = [
                env.step(np.nanargmax(info["q_values"]))
                for env, info in zip((flat, other), infos, strict=True)
            ]
            over, infos = steps[0][2], [each[-1] for each in steps]


def test_an_action_that_this_scenario_lacks_is_illegal():
    env, strict = (make(DUEL, "entities", strict=each) for each in (False, True))
    for each in (env, strict):
        each.reset(seed=0)
    assert env.step(env.action_names.index("target/20"))[-1]["illegal_action"]
    with pytest.raises(InputError, match=r"\(target/20\) is not legal"):
        strict.step(env.action_names.index("target/20"))


def test_the_text_says_who_stands_how_and_names_are_actions():
    numbered, named = make(HEALERS, "text"), make(HEALERS, "text")
    text = named.reset(seed=0)[0]
    assert "you play the heroes" in text
    assert "Çelik: health" in text.partition("Your side:")[2].partition("The enemy:")[0]
    assert "Sheet: health 9, hits on 3, damage d4, mends 3." in text
    info, over, said = numbered.reset(seed=0)[1], False, set()
    while not over:
        name = options_in(text)[-1]
        said.add(name)
        *expected, info = numbered.step(np.flatnonzero(info["action_mask"])[-1])
        text, _, over, _, other = named.step(f" {name.upper()}.\n")
        assert (text, other["illegal_action"]) == (expected[0], False)
    assert said >= {"mend", "Ogre 2"}


def test_a_name_that_is_not_on_offer_is_illegal_and_other_words_are_refused():
    env = make(DUEL, "text")
    env.reset(seed=0)
    with pytest.raises(InputError, match=r"'sing' is no action\. Choose from: attack, "):
        env.step("sing")
    assert not env.step("action/dodge")[-1]["illegal_action"]
    assert env.step("Foe")[-1]["illegal_action"]
    batch = gymnasium.make_vec(ANY, 2, scenario=FAMILY, observations="text")
    assert not batch.reset(seed=1)[1]["action_mask"][:, 0].any()
    assert batch.step(["Power attack", 0])[-1]["illegal_action"].tolist() == [False, True]
    flat = make(DUEL, "flat")
    flat.reset(seed=0)
    with pytest.raises(InputError, match='only with observations="text"'):
        flat.step("attack")
    with pytest.raises(InputError, match="Did you mean 'entities'"):
        make(DUEL, "entitys")
    with pytest.raises(InputError, match="Did you mean 'observations'"):
        gymnasium.make(ANY, scenario=DUEL, observation="text")
    with pytest.raises(InputError, match="takes no text"):
        tiltyard.make_sb3_env(DUEL, observations="text")


@pytest.mark.parametrize("scenario", [HEALERS, FAMILY], ids=["allies", "family"])
@NEW_KINDS
def test_a_function_that_picks_evenly_is_the_random_opponent(scenario, kind):
    def evenly(seen, mask):
        assert isinstance(seen, str if kind == "text" else dict)
        return mask / mask.sum()

    def rewards(opponent):
        env = gymnasium.make_vec(ANY, 8, scenario=scenario, observations=kind, opponent=opponent)
        env.reset(seed=0)
        return [env.step(env.action_masks().argmax(1))[1].tolist() for _ in range(40)]

    assert rewards(evenly) == rewards("random")
    assert np.any(rewards("random"))


def test_a_model_of_entities_is_graded_on_a_fight_that_it_never_met(tmp_path):
    env = tiltyard.make_sb3_env(FAMILY, 8, observations="entities")
    model = MaskablePPO("MultiInputPolicy", env, n_steps=8, n_epochs=1, seed=0, device="cpu")
    model.learn(64)
    new = tiltyard.load_scenario(DUEL, {"fighters.hit_points": 2, "foes.0.count": 2})
    match = tiltyard.evaluate(new, heroes=model, foes="sensible", fights=1)
    batch = gymnasium.make_vec(ANY, 2000, scenario=new, observations="entities")
    (seen, info), results = batch.reset(seed=0), np.full(2000, np.nan)
    while np.isnan(results).any():
        actions = model.predict(seen, deterministic=True, action_masks=info["action_mask"])[0]
        seen, rewards, ended, _, info = batch.step(actions)
        results = np.where(ended & np.isnan(results), rewards, results)
    assert results.mean() == pytest.approx(match.exact.score / 50 - 1, abs=0.08)
    with pytest.raises(InputError, match="Use the ruleset that it was trained on"):
        tiltyard.evaluate("jorune", heroes=model, foes="sensible")
    model = MaskablePPO("MultiInputPolicy", VecNormalize(env), n_steps=8, n_epochs=1, device="cpu")
    model.learn(64).save(tmp_path / "model.zip")
    with pytest.raises(InputError, match="a wrapper had changed"):
        tiltyard.evaluate(new, heroes=MaskablePPO.load(tmp_path / "model.zip"), foes="sensible")


@NEW_KINDS
def test_a_copy_and_a_snapshot_go_on_alike(kind):
    env = make(HEALERS, kind)
    first = env.reset(seed=0)[0]
    snapshot, twin = env.snapshot(), pickle.loads(pickle.dumps(env))
    np.testing.assert_equal(twin.step(1), env.step(1))
    np.testing.assert_equal(env.restore(snapshot)[0], first)


def test_in_a_batch_of_both_sides_best_play_scores_the_fights_value():
    uneven = tiltyard.load_scenario(DUEL, {"foes.0.hit_points": 9})
    env = tiltyard.make_batch(uneven, num_envs=6000, exact=True)
    (seen, info), results, sides = env.reset(seed=0), np.full(6000, np.nan), set()
    while np.isnan(results).any():
        assert (info["side"] == seen[:, env.feature_names.index("side=foes")]).all()
        sides |= set(info["side"].tolist())
        seen, rewards, ended, _, info = env.step(np.nanargmax(info["q_values"], axis=1))
        results = np.where(ended & np.isnan(results), rewards, results)
    assert sides == {0, 1}
    assert_mean_is(results, tiltyard.solve(uneven).value)


@pytest.mark.parametrize("scenario", [DUEL, FAMILY], ids=["duel", "family"])
def test_every_kind_of_environment_says_how_a_fight_ended(scenario):
    def check(reward, info):
        assert info["is_success"] == (reward > 0)
        stake = {"put out": 1, "retreat": 0.5, "surrender": 0.7}.get(info["ending"])
        assert abs(reward) == pytest.approx(stake) if stake else info["ending"] == "in several ways"
        assert 1 <= info["rounds"] < 50
        endings.add(info["ending"])

    random, endings = np.random.default_rng(0), set()
    terms = {"scenario": scenario, "opponent": "random", "side": "random"}
    one, vector = gymnasium.make(ANY, **terms).unwrapped, gymnasium.make_vec(ANY, 20, **terms)
    sb3, table = tiltyard.make_sb3_env(num_envs=20, **terms), tiltyard.make_aec_env(scenario)
    one.reset(seed=0), vector.reset(seed=0), sb3.seed(0), sb3.reset(), table.reset(seed=0)
    for _ in range(30):
        _, reward, ended, _, info = one.step(random_legal(one.action_masks(), random))
        assert ended == ("ending" in info)
        if ended:
            check(reward, info), one.reset()
        _, rewards, ended, _, info = vector.step(random_legal(vector.action_masks(), random))
        assert (info.get("_rounds", False) == ended).all()
        for row in np.flatnonzero(ended):
            check(rewards[row], {name: each[row] for name, each in info.items()})
        _, rewards, ended, infos = sb3.step(random_legal(sb3.action_masks(), random))
        for row in np.flatnonzero(ended):
            check(rewards[row], infos[row])
    while not table.terminations["heroes"]:
        table.step(random_legal(table.last()[0]["action_mask"], random))
    for side in table.agents:
        check(table.rewards[side], table.infos[side])
    assert endings >= {"put out", "retreat", "surrender"}


def test_a_costly_win_is_a_success_and_a_stopped_fight_is_not():
    env = gymnasium.make_vec(ANY, 200, scenario=DUEL, overrides={"costs.hurt": 1}, max_rounds=3)
    env.reset(seed=0)
    met = set()
    for _ in range(4):
        _, rewards, ended, cut, info = env.step(env.action_masks().argmax(1))
        for row in np.flatnonzero(ended | cut):
            assert cut[row] == (info["ending"][row] == "truncated") <= (info["rounds"][row] == 3)
            met.add((info["is_success"][row], info["ending"][row], rewards[row] < 0))
    assert (True, "put out", True) in met
    assert {won for won, how, _ in met if how == "truncated"} == {False}


def test_a_map_is_a_table_of_places_and_a_place_is_picked_by_its_row_or_its_name():
    env, told = (make("skirmish/grid", kind) for kind in ("entities", "text"))
    seen, _ = env.reset(seed=0), told.reset(seed=0)
    names = [x.partition("/")[2] for x in env.action_names if x.startswith("place/")]
    seen, *_, info = env.step(env.action_names.index("footwork/move"))
    places = dict(zip(env.feature_names["places"], seen["places"].T, strict=True))
    assert places["in_use"].sum() == 22
    assert [names[row] for row in np.flatnonzero(places["tag=cover"])] == ["E3"]
    offered = [names[row] for row in np.flatnonzero(info["action_mask"][-len(names) :])]
    assert offered == [names[row] for row in np.flatnonzero(places["nearness.chooser"] == 0.5)]
    assert offered == options_in(told.step("move")[0]) == ["B1", "A2", "B2"]
    assert places["in_sight_of.chooser"][[names.index(x) for x in ("F1", "D3")]].tolist() == [1, 0]
    assert places["nearness.enemy"][names.index("F4")] == 1
    fighters = env.step(env.action_names.index("place/A2"))[0]["fighters"]
    archer = dict(zip(env.feature_names["fighters"], fighters[0], strict=True))
    assert (archer["at.number"], archer["at.down"], archer["at.across"]) == (7, 1, 0)
    assert "Archer: acting, health 6, at A2." in told.step("a2")[0]
    zones = make("skirmish/zones", "entities")
    goal = zones.reset(seed=0)[0]["places"][:, zones.feature_names["places"].index("is.goal")]
    assert zones.action_names[goal.argmax() - len(goal)] == "place/shrine"


def test_a_lists_rows_are_a_table_in_the_order_of_their_actions():
    rows = {f"spell-{n}": {"damage": f"d4+{n}", "cost": 0} for n in range(70)}
    few = {"heroes.0.spells": ["spell-3", "spell-69"]}
    env = make({"ruleset": "spellbook", "lists": {"spells": rows}}, "entities", overrides=few)
    seen, info = env.reset(seed=0)
    assert np.flatnonzero(seen["holds_spells"][0]).tolist() == [3, 69]
    assert seen["holds_spells"][12].sum() == 70
    assert seen["list_spells"][69, env.feature_names["list_spells"].index("damage.mean")] == 71.5
    assert np.flatnonzero(info["action_mask"][-128:]).tolist() == [3, 69]
    *_, ended, _, info = env.step(len(env.action_names) - 128 + 69)
    assert (ended, info["is_success"]) == (True, True)


def test_an_ending_that_the_rules_name_has_that_name():
    env, met = tiltyard.make_batch("skirmish/zones", 200), set()
    random, info = np.random.default_rng(0), env.reset(seed=0)[1]
    for _ in range(60):
        *_, ended, _, info = env.step(random_legal(info["action_mask"], random))
        met |= {(info["ending"][row], info["is_success"][row]) for row in np.flatnonzero(ended)}
    assert met >= {("reaching the goal", True), ("time", False)}
    assert ("time", True) not in met


@pytest.mark.parametrize("scenario", ["skirmish/party", ON_A_MAP], ids=["grid", "family"])
def test_a_function_of_any_kind_plays_on_a_map(scenario):
    member = {"heroes.0.count": 1} if scenario is ON_A_MAP else {}
    terms = {"foes": "sensible", "fights": 10, "exact": False, "overrides": member}
    found = [
        tiltyard.evaluate(scenario, heroes=lambda _, x: x / x.sum(), observations=kind, **terms)
        for kind in ("flat", "entities", "text")
    ]
    assert len({(each.score, each.rounds, each.illegal_actions) for each in found}) == 1
