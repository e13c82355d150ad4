from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import SMALL, assert_sampling_agrees, game, random_legal, solver
from toys import toy

import tiltyard
from tiltyard.agents.at_random import RandomAgent
from tiltyard.agents.exact.solver import Solver
from tiltyard.agents.exact.tabular_agent import OptimalAgent
from tiltyard.agents.scripted import ScriptedAgent
from tiltyard.envs.adapters.batch import Batch, Setup, draw_seeds
from tiltyard.envs.engine.fights import NOBODY, Columns
from tiltyard.envs.engine.restrictions import Restrictions
from tiltyard.envs.engine.state import header_field
from tiltyard.envs.errors import RulesError
from tiltyard.evaluation.matches.rollouts import Arena


def test_pig_has_its_known_value():
    assert tiltyard.solve(toy("pig", goal=20)).score == pytest.approx(61.5558550, abs=1e-6)


@pytest.mark.parametrize(
    ("hero_hits", "foe_hits", "value"),
    [(10, 0, 1), (8, 2, 0.6), (3, 3, 0), (5, 5, 0), (2, 7, -0.4), (7, 9, 0.4)],
)
def test_bounds_meet_where_both_sides_can_wait_for_ever(hero_hits, foe_hits, value):
    exact = Solver(game(toy("stand-off", hero_hits=hero_hits, foe_hits=foe_hits)))
    agent = OptimalAgent(exact)
    # Waiting ties with a winning shot, so this also shows that best play does take the shot.
    for found in (
        exact.value(),
        exact.best_response(heroes=agent),
        exact.best_response(foes=agent),
    ):
        assert (found.lower, found.upper) == pytest.approx((value, value), abs=1e-9)


def test_a_slow_fight_is_not_mistaken_for_a_settled_one():
    solution = tiltyard.solve(toy("stand-off", hero_hits=8, trigger="d1000"))
    assert (solution.lower, solution.upper) == pytest.approx((0.6, 0.6), abs=1e-9)


def test_bounds_that_do_not_meet_still_hold_the_value():
    solution = tiltyard.solve(toy("stand-off", hero_hits=8, trigger="10d10-9"))
    assert solution.lower <= 0.6 <= solution.upper
    assert solution.upper - solution.lower > 0.1


def test_a_fight_in_which_nobody_can_attack_scores_nothing():
    audit = tiltyard.audit("drolleries", overrides=["rules.advantage_dice=d4"])
    assert (audit.interval, audit.options) == ((50, 50), ())


@pytest.mark.parametrize("name", ["drolleries", "drolleries/exits"])
def test_best_play_earns_the_value(name):
    exact = solver(name)
    assert exact.exploitability(OptimalAgent(exact)) < 1e-6


def test_visits_are_finite_though_the_duel_can_stall():
    exact = solver("drolleries")
    visits = exact.visits(exact.best_play.chances)
    opens_round = np.array([step.opens_round for step in exact.game.steps])[exact.graph.steps]
    assert round(visits[opens_round].sum(), 1) == 19.0
    assert round(1 - visits[np.diff(exact.graph.edges) == 0].sum(), 4) == 0.0001


def test_exploitability_is_the_mean_loss_over_both_seats():
    exact = Solver(game(toy("stand-off", hero_hits=8, foe_hits=2)))
    # As the heroes, random play is waited out and gets 0.6, the value. As the foes it also gets
    # 0.6: its own shot is as bad for it as the heroes'.
    assert exact.exploitability(RandomAgent()) == pytest.approx(0, abs=1e-6)
    exact = Solver(game(toy("stand-off", hero_hits=2, foe_hits=4)))
    # The value is 0. It shoots in the end, and loses 0.6 as the heroes and 0.2 as the foes.
    assert exact.exploitability(RandomAgent()) == pytest.approx(50 * (0.6 + 0.2) / 2, abs=1e-6)


def test_the_sensible_script_is_the_least_exploitable():
    exact = solver("drolleries")
    losses = {
        name: exact.exploitability(ScriptedAgent(exact.game.ruleset, name))
        for name in exact.game.ruleset.scripts
    }
    assert 0 < losses["sensible"] < losses["always-attack"] < losses["turtle"]


def test_restrictions_name_sides_entries_and_decisions():
    party = game("drolleries/party")
    block = 1 << party.action_names.index("defence/block")

    def banned(text):
        return [bits // block for bits in Restrictions.parse(party, [text], []).banned]

    assert banned("block") == banned(":defence/block") == [1] * 8
    assert banned("Heroes:Block") == [1, 1, 1, 1, 0, 0, 0, 0]
    assert banned("foes.0:defence/block") == [0, 0, 0, 0, 1, 1, 1, 0]


def test_always_is_literal_in_solve():
    assert tiltyard.solve("drolleries/exits", always=["foes:surrender"]).value > 0.7 - 1e-9


def test_a_small_party_is_solved_and_sampled_alike():
    frail = "rules.wound_limits={scratch=0,minor=1,major=0}"
    exact = solver("drolleries/exits", *SMALL, frail, "rules.advantage_dice=d8+5", "foes.0.count=2")
    assert exact.value().upper < -0.2
    optimal = OptimalAgent(exact)
    assert_sampling_agrees(exact, optimal, optimal)
    sensible = ScriptedAgent(exact.game.ruleset, "sensible")
    assert_sampling_agrees(exact.unmerged, RandomAgent(), sensible)


def test_a_sampled_fight_is_found_in_the_graph_and_an_impossible_one_is_not():
    exact, random = solver("drolleries/exits"), np.random.default_rng(0)
    batch = Batch(Setup(exact.game, None), 500)
    masks = batch.reset(draw_seeds(random, 500)).masks
    for _ in range(6):
        masks = batch.step(random_legal(masks, random)).masks
    nodes, asked = exact.nodes_of(batch.fights), Columns(batch.fights).chooser != NOBODY
    state = [slot.is_state for slot in exact.game.slots]
    assert 0 < asked.sum() < 500
    assert (exact.fights(nodes[asked])[:, state] == batch.fights[asked][:, state]).all()
    assert (exact.graph.results[nodes[~asked]] != 0).all()
    header_field(batch.fights, "_standing")[:] = 0
    with pytest.raises(RulesError, match="did not find"):
        exact.nodes_of(batch.fights)


def test_answers_do_not_depend_on_the_number_of_threads(monkeypatch):
    exact = Solver(game("drolleries/exits", *SMALL))
    bans = [Restrictions.on(exact.game, [0], ban=option.bit) for option in exact.game.options]
    series, found = draw_seeds(np.random.default_rng(0), 9000), []
    for threads in (5, 1):
        monkeypatch.setattr("tiltyard.envs.parallel.cores", lambda count=threads: count)
        with ThreadPoolExecutor(threads) as pool:
            values = list(pool.map(exact.value, bans))
        played = Arena(exact.game, OptimalAgent(exact), RandomAgent()).play(series)
        found.append((values, played.results.tolist(), played.rounds.tolist()))
    assert found[0] == found[1]
    assert len(set(found[0][0])) > 2
