"""Quick and optimised code play alike, and so does code that goes on past a needless stop."""

import math

import gymnasium
import numpy as np
import pytest
from random_games import random_game
from support import game, python, random_legal
from written import scenario, score

import tiltyard
from tiltyard.envs.engine.game import Game
from tiltyard.envs.engine.machine import Machine
from tiltyard.envs.language.backend import tiers
from tiltyard.envs.language.source import RulesFileError

HEAD = "each fighter has\n  health 3, out at 0\neach turn\n"


@pytest.fixture
def tier(monkeypatch):
    """Call it to forget all code, and to say how long new code waits to be optimised."""
    kept = {}
    monkeypatch.setattr(tiers, "read", lambda _, key: kept.get(key))
    monkeypatch.setattr(tiers, "write", lambda _, key, code: kept.update({key: code}))

    def choose(patience):
        monkeypatch.setattr(tiers, "PATIENCE", patience)
        tiers.code_of.cache_clear()
        return kept

    yield choose
    tiers.code_of.cache_clear()


def played(name):
    env = gymnasium.make_vec("tiltyard/Rules-v0", 32, scenario=name, opponent="sensible")
    masks, random, seen = env.reset(seed=0)[1]["action_mask"], np.random.default_rng(0), []
    for _ in range(60):
        observations, rewards, *_, info = env.step(random_legal(masks, random))
        masks = info["action_mask"]
        seen.append(np.column_stack([observations, rewards, masks]))
    return np.array(seen)


@pytest.mark.parametrize("name", ["skirmish/party", "spellbook", "border-war"])
def test_both_tiers_play_the_same_fights(tier, name):
    assert not tier(math.inf)
    quick = played(name)
    kept = tier(0)
    np.testing.assert_array_equal(played(name), quick)
    assert len(kept) == 1


@pytest.mark.parametrize("seed", range(4))
def test_an_optimised_random_game_has_the_value_that_it_reads_as(tier, seed):
    kept, (text, foes, value) = tier(0), random_game(seed)
    assert score(text, foes=[{"count": foes}]) == pytest.approx(100 * value, abs=1e-5), text
    assert kept


def test_optimised_code_places_a_mistake_and_cannot_hang(tier):
    kept = tier(0)
    text = HEAD + "  enemy's health falls by d2\n  n is my health\n  while n = 1, n is n * n\n"
    with pytest.raises(RulesFileError, match=r"line 7: this goes round with no way out"):
        score(text)
    assert kept


def test_optimised_code_is_kept_for_the_next_run(tier, monkeypatch):
    tier(0)
    first = played("two-dice")
    tier(math.inf)
    monkeypatch.setattr(tiers, "_quick", None)
    np.testing.assert_array_equal(played("two-dice"), first)


def test_a_machine_takes_up_the_optimised_code(tier):
    tier(0)
    machine = Machine(game("two-dice"))
    before = machine.table.rules
    machine.run(lambda _: None)
    assert machine.table.rules not in (0, before)


def test_a_change_of_a_key_compiles_nothing():
    text = "the game has\n  blow 1\n" + HEAD + "  enemy's health falls by blow * d2\n"
    games = [
        Game(scenario(text, rules={"blow": blow}, foes=[{"health": 3 * blow}])) for blow in (1, 2)
    ]
    assert len({each.ruleset.code_for(each) for each in games}) == 1


@pytest.mark.parametrize(("top", "bottom"), [(7, 2), (-7, 2), (7, -2), (-7, -2), (-6, 2)])
def test_division_rounds_down(top, bottom):
    keys = f"the game has\n  top {top}\n  bottom {bottom}\n"
    rule = f"  if top / bottom = {top // bottom}, I win\n  enemy wins\n"
    assert score(keys + HEAD + rule) == 100


@pytest.mark.parametrize("name", ["fifth-edition/party", "dwindling-pools"])
def test_a_told_fight_which_makes_every_stop_is_the_same_fight(name):
    def fights(**options):
        env = gymnasium.make("tiltyard/Rules-v0", scenario=name, **options).unwrapped
        random, seen = np.random.default_rng(0), []
        for seed in range(5):
            info, is_over = env.reset(seed=seed)[1], False
            while not is_over:
                observation, reward, is_over, _, info = env.step(
                    random_legal(info["action_mask"][None], random)[0]
                )
                seen.append([*observation, reward])
        return seen

    assert fights(render_mode="ansi") == fights()


def test_with_the_jit_off_a_rules_file_gives_the_same_answer():
    changes = ["fighters.health=2", "fighters.die=d2"]
    program = f"import tiltyard; print(tiltyard.solve('two-dice', overrides={changes}).score)"
    run = python("-c", program, NUMBA_DISABLE_JIT="1")
    assert run.returncode == 0, run.stderr
    assert float(run.stdout) == pytest.approx(tiltyard.solve("two-dice", overrides=changes).score)
