import hashlib
import io
import json
import pickle
import random
import shutil

import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from support import ROOT, SMALL, game, random_legal, solver

import tiltyard
from tiltyard import InputError
from tiltyard.agents.exact.solver import Solver
from tiltyard.agents.scripted import ScriptedAgent
from tiltyard.agents.trained import League
from tiltyard.envs.batch import Batch, Setup, draw_series
from tiltyard.envs.engine.machine import Machine
from tiltyard.envs.restrictions import Restrictions
from tiltyard.training import checkpoint
from tiltyard.training.curriculum import curriculum
from tiltyard.training.lean import LeanPolicy
from tiltyard.training.recipe import Budget
from tiltyard.training.selfplay import self_play

EXITS = "drolleries/exits"


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    return tiltyard.train(EXITS, steps=1_500_000, out=tmp_path_factory.mktemp("agent"))


@pytest.fixture
def folder(trained, tmp_path):
    return shutil.copytree(trained.out, tmp_path / "agent")


def test_self_play_beats_every_script_by_far(trained):
    exact = solver(EXITS)
    ruleset = exact.game.ruleset
    best_script = min(
        exact.exploitability(ScriptedAgent(ruleset, name)) for name in ruleset.scripts
    )
    assert trained.exploitability < 1 < best_script / 5
    assert trained.steps >= 1_500_000


def test_a_saved_agent_plays_as_it_was_graded(trained):
    match = tiltyard.evaluate(EXITS, heroes=trained.out, foes="sensible")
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
    first, again, other = (self_play(game(EXITS), Budget(steps=60_000), s) for s in (1, 1, 2))
    assert all((first.weights[name] == again.weights[name]).all() for name in first.weights)
    assert (first.weights["action_net.weight"] != other.weights["action_net.weight"]).any()
    assert random.getstate() == generators[0]
    assert (np.random.get_state()[1] == generators[1]).all()
    assert (torch.get_rng_state() == generators[2]).all()


def test_a_party_trains_though_it_cannot_be_graded(tmp_path):
    training = tiltyard.train("drolleries/party", steps=600_000, out=tmp_path)
    assert training.exploitability is None
    match = tiltyard.evaluate("drolleries/party", heroes=tmp_path, foes="turtle", fights=2000)
    assert match.interval[0] > 75  # random play scores about 20


def policy_of(kind, saved, fight):
    batch = Batch(Setup(fight, None, restrictions=curriculum(fight, np.random.default_rng(0))), 500)
    settings = {"net_arch": list(saved.recipe.hidden), "activation_fn": torch.nn.ReLU}
    policy = kind(batch.observation_space, batch.action_space, lambda _: 0.0, **settings)
    policy.load_state_dict({name: torch.tensor(array) for name, array in saved.weights.items()})
    generator = np.random.default_rng(0)
    outcome = batch.reset(draw_series(generator, 500))
    for _ in range(5):
        staying = outcome.masks * ~(fight.exits >> np.arange(outcome.masks.shape[1])) % 2
        outcome = batch.step(random_legal(staying, generator))
    return policy, batch, outcome


def test_the_lean_policy_gives_what_the_stock_one_does(trained):
    fight = game(EXITS)
    saved = checkpoint.load(trained.out, fight)
    lean, _, outcome = policy_of(LeanPolicy, saved, fight)
    stock = policy_of(MaskableActorCriticPolicy, saved, fight)[0]
    seen, masks = torch.tensor(outcome.observations), outcome.masks
    with torch.no_grad(), torch.random.fork_rng():
        torch.manual_seed(0)
        actions, values, log_chances = lean(seen, action_masks=masks)
        expected = stock.evaluate_actions(seen, actions, masks)
        torch.testing.assert_close((values, log_chances), expected[:2], atol=1e-4, rtol=0)
        torch.testing.assert_close(lean.evaluate_actions(seen, actions, masks)[:2], expected[:2])
        draws = torch.stack([lean(seen, action_masks=masks)[0] for _ in range(400)])
        chances = stock.get_distribution(seen, masks).distribution.probs
    shares = torch.nn.functional.one_hot(draws, masks.shape[1]).float().mean(0)
    assert (shares - chances).abs().max() < 0.1
    assert not shares[masks == 0].any()


def test_the_compiled_network_picks_what_torch_picks(trained):
    fight = game(EXITS)
    saved = checkpoint.load(trained.out, fight)
    policy, batch, outcome = policy_of(MaskableActorCriticPolicy, saved, fight)
    wanted, _ = policy.predict(outcome.observations, deterministic=True, action_masks=outcome.masks)
    machine, asked = Machine(fight), np.flatnonzero(batch.field("_chooser"))
    machine.seat(saved.agent(), 0)
    table = machine.table
    picks = [
        table.invoke(table.heroes_agent, batch.fights[row].ctypes.data, table.heroes_data, legal)
        for row, legal in zip(asked, outcome.masks[asked] @ (1 << np.arange(13)), strict=True)
    ]
    assert picks == list(wanted[asked])
    assert len(set(picks)) > 4


def test_restrictions_are_obeyed_and_shown_to_both_sides():
    fight = game(EXITS)
    no_defend = Restrictions.on(fight, [0], ban=1 << 3)
    batch = Batch(Setup(fight, None, restrictions=[(no_defend, 1)]), 2000)
    outcome = batch.reset(draw_series(np.random.default_rng(0), 2000))
    heroes = batch.field("_chooser") == 1
    both_open = outcome.masks[:, 2] & outcome.masks[:, 3]
    assert not both_open[heroes].any()
    assert both_open[~heroes].any()
    shown = outcome.observations[:, fight.sight.width :]
    assert (shown.sum(axis=1) == 1).all()
    assert set(shown[heroes].argmax(1)).isdisjoint(shown[~heroes].argmax(1))


def test_the_curriculum_holds_what_the_audit_asks_about():
    fight = game(EXITS)
    lessons = curriculum(fight, np.random.default_rng(0))
    assert sum(weight for _, weight in lessons) == pytest.approx(1)
    singles = {each.banned[1] for each, _ in lessons if each.banned[1].bit_count() == 1}
    assert singles == {option.bit for option in fight.contested(solver(EXITS).graph.offered)}


def test_a_snapshot_is_not_replaced_while_a_fight_uses_it():
    def network(value):
        return [(np.full((2, 3), value, np.float32), np.zeros(2, np.float32))]

    league = League(network(1), size=2)
    for newer in range(2, 30):
        league.admit(network(newer), memos=np.array([1]))  # a fight against row 0
    assert league._pool[0].max() == 1
    assert [league._pool[row].max() for row in league._roster[1:]] == [28, 29]


def test_an_agent_is_never_overwritten_but_can_be_resumed(trained, folder):
    with pytest.raises(InputError, match=r"already holds an agent\. Add --resume"):
        tiltyard.train(EXITS, steps=1, out=folder)
    resumed = tiltyard.train(EXITS, steps=100_000, out=folder, resume=True)
    assert resumed.steps >= trained.steps + 100_000
    assert resumed.exploitability < 3  # a fresh agent loses over 5 after so few steps
    assert len(list(folder.iterdir())) == 2


def test_an_agent_for_another_fight_is_refused_but_names_do_not_matter(folder):
    with pytest.raises(InputError, match=r'where rules\.parry_die is "d6", not "d8"'):
        checkpoint.load(folder, game(EXITS, "rules.parry_die=d8"))
    with pytest.raises(InputError, match=r"stakes\.surrender is 0\.7, not unset"):
        checkpoint.load(folder, game("drolleries"))
    assert checkpoint.load(folder, game(EXITS, "heroes.0.name=Ilsa")).steps > 0


def edit_manifest(folder, **changes):
    path = folder / "agent.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def weights_file(folder):
    return next(folder.glob("*.npz"))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda f: (f / "agent.json").unlink(), "has no agent.json"),
        (lambda f: (f / "agent.json").write_text("{"), "agent.json: is damaged"),
        (lambda f: (f / "agent.json").write_text("[]"), "agent.json: is damaged"),
        (lambda f: edit_manifest(f, format=2), "newer Tiltyard"),
        (lambda f: edit_manifest(f, weights_sha256="../x"), "weights_sha256"),
        (lambda f: edit_manifest(f, features=["a"]), "features"),
        (lambda f: edit_manifest(f, recipe={"hidden": [8]}), "layers"),
        (lambda f: weights_file(f).unlink(), "npz: is damaged"),
        (lambda f: weights_file(f).write_bytes(b"PK"), "checksum"),
    ],
)
def test_a_damaged_agent_is_refused_with_the_reason(folder, damage, message):
    damage(folder)
    with pytest.raises(InputError, match=message):
        checkpoint.load(folder, game(EXITS))


def test_loading_an_agent_runs_no_code(folder, tmp_path):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    archive = io.BytesIO()
    np.savez(archive, trap=np.array([Trap()]))
    digest = hashlib.sha256(archive.getvalue()).hexdigest()
    (folder / f"weights-{digest[:16]}.npz").write_bytes(archive.getvalue())
    edit_manifest(folder, weights_sha256=digest)
    with pytest.raises(InputError, match="damaged"):
        checkpoint.load(folder, game(EXITS))
    assert not (tmp_path / "ran").exists()


def test_an_agent_prices_the_options_beside_the_solver():
    audit = tiltyard.audit(EXITS, overrides=SMALL, train_steps=1_500_000)
    agent = audit.agent
    assert agent.exploitability < 1
    for exact, learnt in zip(audit.options, agent.options, strict=True):
        assert (learnt.side, learnt.option) == (exact.side, exact.option)
        low, high = learnt.interval
        assert low <= min(learnt.worth, exact.worth) <= max(learnt.worth, exact.worth) <= high
        assert 0 < high - low - 2 * (agent.exploitability + 0.05 * abs(learnt.worth)) < 1
        assert exact.verdict in learnt.possible_verdicts
        assert learnt.worth == pytest.approx(exact.worth, abs=0.5, rel=0.15)
        if exact.stake is None:
            assert learnt.always_cost == pytest.approx(exact.always_cost, abs=0.5, rel=0.15)


def test_an_agent_stored_in_format_1_still_opens_and_plays_as_it_did():
    exact = solver(EXITS)
    stored = checkpoint.load(ROOT / "tests" / "stored" / "agent-format-1", exact.game)
    assert exact.exploitability(stored.agent()) == pytest.approx(0.392, abs=1e-3)
