"""Self-play, and the network that it trains."""

import pickle
import random

import gymnasium
import numpy as np
import pytest
import torch
from support import SMALL, game, random_legal, solver

import tiltyard
from tiltyard.agents.exact.solver import Solver
from tiltyard.agents.network import Network, layer_sizes
from tiltyard.agents.scripted import ScriptedAgent
from tiltyard.agents.trained import NetworkAgent
from tiltyard.envs.adapters.batch import Batch, Setup, draw_seeds
from tiltyard.envs.engine.fights import Columns
from tiltyard.envs.engine.jit.compiler import kernel
from tiltyard.envs.engine.jit.memory import add_rows
from tiltyard.envs.engine.machine import Machine
from tiltyard.envs.engine.restrictions import Restrictions
from tiltyard.envs.rulesets import ENV_IDS
from tiltyard.evaluation.matches.rollouts import Arena
from tiltyard.training import checkpoint
from tiltyard.training.checkpoint import Checkpoint
from tiltyard.training.config import Budget, TrainingConfig
from tiltyard.training.curriculum import curriculum
from tiltyard.training.lookahead import PracticeEnv
from tiltyard.training.policy import FightPolicy
from tiltyard.training.run import self_play

EXITS = "drolleries/exits"


def taught(fight, steps, seed=0):
    return self_play(fight, Checkpoint.untrained(fight, Budget(steps=steps), seed))


def test_self_play_beats_every_script_by_far(trained):
    exact = solver(EXITS)
    ruleset = exact.game.ruleset
    best_script = min(
        exact.exploitability(ScriptedAgent(ruleset, name)) for name in ruleset.scripts
    )
    assert trained.exploitability < 1 < best_script / 5
    assert trained.steps >= 800_000


def test_a_saved_agent_plays_as_it_was_graded(trained):
    match = tiltyard.evaluate(EXITS, heroes=trained.out, foes="sensible", exact=False)
    exact = solver(EXITS)
    agent = checkpoint.load(trained.out, exact.game).agent()
    value = exact.best_response(agent, ScriptedAgent(exact.game.ruleset, "sensible")).middle
    assert 55 < match.interval[0] < 50 + 50 * value < match.interval[1]
    assert exact.exploitability(agent) == trained.exploitability


def test_a_saved_agent_is_an_opponent_that_survives_pickling(trained):
    env = gymnasium.make("tiltyard/Drolleries-v0", opponent=trained.out)
    twin = pickle.loads(pickle.dumps(env))
    assert all((env.reset(seed=s)[0] == twin.reset(seed=s)[0]).all() for s in range(30))


def test_training_never_asks_the_solver_and_is_repeatable(monkeypatch):
    monkeypatch.delattr(Solver, "__init__")
    generators = random.getstate(), np.random.get_state()[1].copy(), torch.get_rng_state()
    first, again, other = (taught(game(EXITS), 30_000, seed).weights for seed in (1, 1, 2))
    assert all((first[name] == again[name]).all() for name in first)
    assert all((first[name] != other[name]).any() for name in first)
    assert random.getstate() == generators[0]
    assert (np.random.get_state()[1] == generators[1]).all()
    assert (torch.get_rng_state() == generators[2]).all()


def test_logging_and_saving_do_not_change_the_agent(tmp_path):
    fight = game("skill-2d10/party")
    tiltyard.train(fight.scenario, steps=10_000, out=tmp_path, save_every=1e-3, max_memory="1MB")
    saved, plain = checkpoint.load(tmp_path, fight).weights, taught(fight, 10_000).weights
    assert all((saved[name] == plain[name]).all() for name in plain)


def test_a_party_learns_to_beat_the_scripts_though_it_cannot_be_graded(tmp_path):
    party = {"scenario": "drolleries", "overrides": ["heroes.0.count=2", "foes.0.count=3"]}
    party["max_memory"] = "1MB"
    assert tiltyard.train(steps=450_000, out=tmp_path, **party).exploitability is None
    ours, theirs = (
        tiltyard.evaluate(heroes=heroes, foes="sensible", fights=10_000, **party).interval
        for heroes in (tmp_path, "sensible")
    )
    assert ours[0] > theirs[1]


def test_an_agent_mixes_its_blind_declarations_and_gains_by_it():
    exact = solver("deeper-bones/blind")
    weights = taught(exact.game, 600_000).weights
    sure = {
        name: each * (1000 if name.startswith("stack_2") else 1) for name, each in weights.items()
    }
    mixing, fixed = (exact.exploitability(NetworkAgent(exact.game, w)) for w in (weights, sure))
    assert mixing < 0.75 * fixed < 1


def test_an_exploiter_recovers_most_of_a_handicapped_agents_exploitability(tmp_path):
    weak = tiltyard.train(EXITS, steps=60_000, out=tmp_path / "weak", overrides=SMALL)
    found = tiltyard.train(
        EXITS, steps=400_000, out=tmp_path / "x", overrides=SMALL, against=weak.out
    )
    assert weak.exploitability > 1
    assert 0.8 * weak.exploitability < found.gain
    assert found.gain_interval[0] < weak.exploitability
    with pytest.raises(tiltyard.InputError, match="cannot price options"):
        tiltyard.audit(EXITS, overrides=SMALL, agent=found.out)


def test_an_exploiter_of_a_script_starts_from_nothing(tmp_path):
    found = tiltyard.train("jrpg-basic", steps=100_000, out=tmp_path, against="turtle")
    exact = solver("jrpg-basic")
    most = exact.exploitability(ScriptedAgent(exact.game.ruleset, "turtle"))
    assert 0.8 * most < found.gain_interval[0] < most


def mid_fight(fight, size=300):
    """Positions under all kinds of restriction, and a policy with large random weights."""
    generator = np.random.default_rng(0)
    batch = Batch(Setup(fight, None, restrictions=curriculum(fight, 0.1, generator)), size)
    outcome = batch.reset(draw_seeds(generator, size))
    staying = 1 - (fight.exits >> np.arange(len(fight.action_names)) & 1)
    for _ in range(12):
        outcome = batch.step(random_legal(outcome.masks * (0.1 + staying), generator))
    spaces = batch.observation_space, batch.action_space, lambda _: 0.0
    with torch.random.fork_rng():
        policy = FightPolicy(*spaces, game=fight, recipe=TrainingConfig.for_game(fight))
    weights = policy.weights()
    policy.take(
        {k: generator.normal(0, 0.2, v.shape).astype(np.float32) for k, v in weights.items()}
    )
    return policy, batch, outcome


@pytest.mark.parametrize(
    "scenario",
    [
        (EXITS,),
        *((f"{name}/party",) for name in ENV_IDS),
        ("shield-wall", "heroes=[{mends=2},{mends=2},{mends=2}]", "foes.0.count=3"),
        ("drolleries/exits", "heroes.0.count=5", "foes.0.count=12"),
    ],
    ids=str,
)
def test_the_compiled_network_gives_the_chances_that_torch_does(scenario):
    fight = game(*scenario)
    policy, batch, outcome = mid_fight(fight)
    with torch.no_grad():
        wanted = policy.judge(torch.tensor(outcome.observations), torch.tensor(outcome.masks.T > 0))
    machine, asked = Machine(fight), np.flatnonzero(Columns(batch.fights).chooser >= 0)
    machine.seat(NetworkAgent(fight, policy.weights()), 0)
    table, actions = machine.table, len(fight.action_names)
    odds = (1.5 * wanted[1]).softmax(0).numpy().T
    picks = []
    for row in asked:
        legal = outcome.masks[row] @ (1 << np.arange(actions))
        address, table.mixed = batch.fights[row].ctypes.data, False
        picks.append(table.invoke(table.heroes_agent, address, table.heroes_data, legal))
        chances = machine._mix * outcome.masks[row] if table.mixed else np.eye(actions)[picks[-1]]
        assert chances == pytest.approx(odds[row], abs=0.008)  # it drops the longest odds
    assert len(set(picks)) > 2
    assert (max(picks) >= fight.first_target) == bool(fight.habits)


@pytest.mark.parametrize("scenario", [EXITS, "jrpg-basic/party"])
def test_the_look_ahead_gives_each_action_the_value_of_where_it_leads(scenario):
    fight, generator = game(scenario), np.random.default_rng(0)
    policy = mid_fight(fight)[0]
    opponent = ScriptedAgent(fight.ruleset, "sensible")
    setup = Setup(fight, opponent, (0, 1), restrictions=curriculum(fight, 0.5, generator))
    env = PracticeEnv(setup, 400, Network(fight, policy.weights()), 0.9)
    env.seed(0)
    env.reset()
    for _ in range(4):
        actions = random_legal(env.action_masks(), generator)
        seen, rewards, ended, _ = env.step(actions)
        with torch.no_grad():
            values = policy.judge(torch.tensor(seen), torch.tensor(env.action_masks().T))[0]
        wanted = np.where(ended, rewards, 0.9 * values.clamp(-1, 1).numpy())
        assert env.tries[-1].worths[actions, np.arange(400)] == pytest.approx(wanted, abs=1e-4)
    assert 0 < ended.mean() < 1


def test_a_secret_pick_is_tried_on_fresh_dice_which_leave_the_fight_as_it_was():
    fight = game("deeper-bones/blind")
    setup = Setup(fight, ScriptedAgent(fight.ruleset, "sensible"), (0, 1))
    critic = Network(fight, mid_fight(fight)[0].weights())

    def attacks(tries):
        env = PracticeEnv(setup, 4000, critic, 0.9, tries)
        env.seed(0)
        env.reset()
        seen = env.step(np.ones(4000, np.int64))[0]
        return seen, env.tries[-1].worths[1].astype(float)

    (seen, once), (also_seen, often) = attacks(1), attacks(16)
    assert (seen == also_seen).all()
    assert often.mean() == pytest.approx(once.mean(), abs=4 * once.std() / 4000**0.5)
    assert often.std() < 0.5 * once.std()


def test_a_party_network_hardly_grows_with_the_headcount():
    def weights(count):
        fight = game(EXITS, f"heroes.0.count={count}", f"foes.0.count={count}")
        recipe = TrainingConfig.for_game(fight)
        return sum(a * b for a, b in layer_sizes(fight, recipe.hidden, recipe.summary).values())

    assert weights(12) < 1.2 * weights(2)


def test_remembering_positions_changes_no_pick(trained):
    fight = game(EXITS)
    weights, series = (
        checkpoint.load(trained.out, fight).weights,
        draw_seeds(np.random.default_rng(0), 5000),
    )
    arenas = [Arena(fight, *[NetworkAgent(fight, weights, learning=x)] * 2) for x in (False, True)]
    for ban in (0, 1 << 3, 1 << 4):
        restrictions = Restrictions.on(fight, [0], ban=ban)
        remembered, fresh = (arena.play(series, restrictions).results for arena in arenas)
        assert (remembered == fresh).all()


def test_restrictions_are_obeyed_and_shown_to_both_sides():
    fight = game(EXITS)
    no_defend = Restrictions.on(fight, [0], ban=1 << 3)
    batch = Batch(Setup(fight, None, restrictions=[(no_defend, 1)]), 2000)
    outcome = batch.reset(draw_seeds(np.random.default_rng(0), 2000))
    heroes = Columns(batch.fights).chooser == 0
    both_open = outcome.masks[:, 2] & outcome.masks[:, 3]
    assert not both_open[heroes].any()
    assert both_open[~heroes].any()
    shown = outcome.observations[:, fight.observation.width :]
    assert (shown.sum(axis=1) == 1).all()
    assert set(shown[heroes].argmax(1)).isdisjoint(shown[~heroes].argmax(1))


def test_the_curriculum_holds_what_the_audit_asks_about():
    fight = game(EXITS)
    lessons = curriculum(fight, 0.3, np.random.default_rng(0))
    assert sum(weight for _, weight in lessons) == pytest.approx(1)
    singles = {each.banned[1] for each, _ in lessons if each.banned[1].bit_count() == 1}
    assert singles == {option.bit for option in fight.contested(solver(EXITS).graph.offered)}


@pytest.mark.parametrize(("lanes", "count"), [(1, 1), (13, 64), (48, 37)])
def test_adding_rows_is_the_same_compiled_and_as_python(lanes, count):
    sums, weights, *rows = np.random.default_rng(0).normal(size=(66, 64)).astype(np.float32)
    rows, weights[0], wanted = np.array(rows), 0.5, sums.copy()
    wanted[:lanes] += weights[:count].clip(min=0) @ rows[:count, :lanes]
    for add in (add_rows, kernel(lambda a, b, c, d, e, f: add_rows(a, b, c, d, e, f))):
        found = sums.copy()
        add(found.ctypes.data, lanes, rows.ctypes.data, rows.strides[0], weights.ctypes.data, count)
        np.testing.assert_allclose(found, wanted, atol=1e-4)


def test_a_device_that_holds_tensors_but_cannot_run_the_optimiser_is_refused(monkeypatch, tmp_path):
    def as_on_a_mac(matrix):
        raise NotImplementedError("The operator 'aten::linalg_qr.out' is not implemented for MPS")

    monkeypatch.setattr(torch.linalg, "qr", as_on_a_mac)
    with pytest.raises(tiltyard.InputError, match=r"--device cpu:0: .*linalg_qr.* Try cpu"):
        tiltyard.train(EXITS, steps=1, device="cpu:0", out=tmp_path)
