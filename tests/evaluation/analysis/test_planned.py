"""The planner's figures, against the exact ones."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from support import ROOT, assert_sampling_agrees, game
from toys import toy

from tiltyard.agents.at_random import RandomAgent
from tiltyard.agents.exact.solver import Solver
from tiltyard.agents.scripted import ScriptedAgent
from tiltyard.envs.engine.fights import Fights
from tiltyard.envs.engine.restrictions import Restrictions
from tiltyard.evaluation.analysis.exact import ExactAnalysis
from tiltyard.evaluation.analysis.planned import PlannedAnalysis
from tiltyard.evaluation.matches.error_model import FITTED, Evidence
from tiltyard.evaluation.matches.learning import Effort, Learnt
from tiltyard.evaluation.matches.luck_adjusted import Rollouts, roll_out
from tiltyard.evaluation.matches.rollouts import Arena
from tiltyard.evaluation.matches.strength import exploiter_gain
from tiltyard.evaluation.studies.outcomes import outcomes_at
from tiltyard.training.planner import Planner

DUEL = "classic-d20", "fighters.hit_points=6", "rules.initiative=heroes-first"
PARTIES = ROOT / "benchmarks" / "parties"


def planned(fight, work, seats=(None, None)):
    planner = Planner.untrained(fight, 0, seats).after(work)
    return PlannedAnalysis(Learnt(planner, roll_out(planner, work / 5), 1e6), Effort())


def replan(analysis, fighter, option, work):
    fight = analysis.game
    kind = next(kind for kind in fight.scenario.kinds if kind.name == fighter)
    bit = next(each.bit for each in fight.options if each.name == option)
    analysis.replan({Restrictions.on(fight, kind.fighters, ban=bit): work})
    return kind, bit


@pytest.fixture(scope="module")
def knight_and_thief():
    return planned(game(PARTIES / "knight-and-thief.toml"), 7_000_000)


@pytest.fixture(scope="module")
def duel():
    return planned(game(*DUEL), 1_500_000)


def test_a_threat_that_is_rarely_carried_out_has_its_price(knight_and_thief):
    analysis = knight_and_thief
    assert analysis.score.low < 57.157491 < analysis.score.high < analysis.score.low + 0.6
    brute, power_attack = replan(analysis, "Brute", "power-attack", 2_000_000)
    *_, evidence = analysis.evidence.values()
    assert evidence.unplanned.regret < 2.5  # until the heroes change their plan
    worth = analysis.price(brute, ban=power_attack)
    assert worth.low < 4.9309 < worth.high
    assert worth.middle == pytest.approx(4.9309, abs=0.75)


def test_an_option_that_is_never_missed_is_shown_to_be_dead(knight_and_thief):
    brute, dodge = replan(knight_and_thief, "Brute", "dodge", 600_000)
    assert knight_and_thief.price(brute, ban=dodge).high < 0.1


def test_the_figures_of_a_page_agree_with_its_score(knight_and_thief):
    analysis = knight_and_thief
    assert analysis.course.score.middle == pytest.approx(analysis.score.middle, abs=0.05)
    course = analysis.course
    lost = course.per_fight(course.visits * course.is_ending * course.tally.has_won(1)).middle
    assert all(
        row.out + row.exited >= lost - 1e-9
        for row in outcomes_at(analysis.game, analysis.partings(0))[:2]
    )


def test_taking_the_luck_out_adds_no_bias_however_poor_the_values():
    fight, seats = game(*DUEL), (RandomAgent(), RandomAgent())
    found = roll_out(Planner.untrained(fight, 0, seats).after(40_000), 10**7, 20_000)
    exact = 50 + 50 * Solver(fight).best_response(*seats).middle
    assert found.residual > 3
    assert abs(found.score - exact) < 1.5 * found.margin


def test_the_planner_is_an_agent_that_the_solver_can_grade(duel):
    agent, solver = pickle.loads(pickle.dumps(duel.agent)), Solver(duel.game)
    assert solver.exploitability(agent) < 0.1
    assert_sampling_agrees(solver, agent, RandomAgent())


def test_its_hints_odds_and_luck_are_near_the_exact_ones(duel):
    exact, fights = ExactAnalysis(Solver(duel.game)), Fights(duel.game)
    row = fights.openings(1)
    pauses = fights.deal(row, np.zeros(1, int))
    while fights.state(row[0]).chooser < 0:
        pauses = fights.go_on(row, pauses.advice)
    actions = np.flatnonzero(duel.game.masks(pauses.legal)[0]).tolist()
    truth, hint = (each.advise(row, actions, 0, None) for each in (exact, duel))
    assert hint.best == truth.best
    for action in actions:
        assert hint.costs[action].middle == pytest.approx(truth.costs[action].middle, abs=0.5)
    assert duel.odds(row)[0].middle == pytest.approx(exact.odds(row)[0].middle, abs=0.5)
    for roll, share in exact.luck().items():
        assert duel.luck()[roll].low <= share.middle <= duel.luck()[roll].high
        assert duel.luck()[roll].margin < 0.05


def test_a_planner_plays_its_best_against_a_fixed_side_and_with_slips():
    fight = game(*DUEL, "slips.heroes=0.3")
    script = ScriptedAgent(fight.ruleset, "always-attack")
    exact = ExactAnalysis(Solver(fight, foes=script))
    analysis = planned(fight, 2_500_000, (None, script))
    assert analysis.score.middle == pytest.approx(exact.score.middle, abs=0.1)
    hero, dodge = replan(analysis, "Hero", "dodge", 800_000)
    trap = exact.gain(hero, dodge).middle
    assert trap > 1
    assert analysis.gain(hero, dodge).middle == pytest.approx(trap, abs=0.15)


def test_more_learning_narrows_an_interval_and_cores_do_not_change_it(monkeypatch):
    fight, found = game(*DUEL), []
    for cores, work in ((1, 80_000), (3, 80_000), (3, 800_000)):
        monkeypatch.setattr("loky.cpu_count", lambda cores=cores: cores)
        analysis = planned(fight, work)
        hero, attack = replan(analysis, "Hero", "attack", work)
        found.append(analysis.price(hero, ban=attack))
    assert found[0] == found[1]
    assert np.ptp(found[2]) < np.ptp(found[0]) / 2


def test_the_exploiter_finds_most_of_what_a_best_response_would(duel):
    gain = exploiter_gain(duel.learnt.planner, RandomAgent(), 500_000)
    assert 0.95 < gain.middle / Solver(duel.game).exploitability(RandomAgent()) < 1.02


def test_blind_declarations_of_several_fighters_are_mixed_without_peeking():
    fight = game("deeper-bones/blind", "fighters.hit_dice=1d6", "foes.0.count=2")
    analysis, exact = planned(fight, 8_000_000), ExactAnalysis(Solver(fight))
    assert analysis.score.middle == pytest.approx(exact.score.middle, abs=0.4)


@pytest.mark.parametrize("side", [0, 1])
def test_as_an_agent_it_makes_its_secret_picks_by_the_mix_from_either_seat(side):
    fight = game(toy("pennies", heads_heads=9, heads_tails=2, tails_heads=3, tails_tails=6))
    agent, value = planned(fight, 500_000).agent, Solver(fight).value().middle
    seats = (RandomAgent(), agent) if side else (agent, RandomAgent())
    results = Arena(fight, *seats).play(np.arange(20_000)).results
    # The mix scores the same against any play, and one who peeked would score far more.
    assert results.mean() == pytest.approx(value, abs=0.025)


def test_a_ban_that_lets_the_enemy_force_a_stalemate_costs_the_whole_lead():
    analysis = planned(game(PARTIES / "guards-and-ogre.toml"), 4_000_000)
    guard, attack = replan(analysis, "Guard", "attack", 600_000)
    worth = analysis.price(guard, ban=attack)
    assert worth.middle == pytest.approx(8.013, abs=1)
    assert worth.low < 8.013 < worth.high


def test_an_exit_is_missed_only_once_in_a_fight():
    fight = game("classic-d20/exits", "heroes.0.hit_points=8", "foes.0.hit_points=30")
    analysis, exact = planned(fight, 1_500_000), ExactAnalysis(Solver(fight))
    hero = fight.scenario.kinds[0]
    worth = exact.price(hero, ban=fight.exits).middle
    analysis.price(hero, ban=fight.exits)
    *_, evidence = analysis.evidence.values()
    assert worth > 5
    assert evidence.latest.regret < 1.5 * worth


def test_regrets_narrow_a_noisy_price_and_give_way_to_scores_that_are_at_odds_with_them():
    even = Rollouts(1000, 10**6, 50.0, 0.3, 0.0, 0.0, 0.0, 5.0, 0.0)

    def price(**figures):
        worse = replace(even, **figures)
        free, bound = Evidence(even, even, 10**7), Evidence(worse, worse, 10**6)
        return FITTED.price(0, free, bound, is_forced=False)

    assert price(score=49.0, margin=3.0, regret=0.2, regret_margin=0.1).high < 0.5
    assert price(score=49.0, margin=3.0, regret=None).high > 4
    at_odds = price(score=45.0, regret=0.2, regret_margin=0.1)
    assert at_odds.low < 5 < at_odds.high
    assert at_odds.middle == pytest.approx(5, abs=0.1)


def test_on_a_rough_map_a_swing_in_the_score_does_not_make_an_unmissed_option_matter():
    free = Rollouts(300, 10**6, 42.0, 1.3, 18.0, 0.0, 0.0, 20.0, 0.0, is_on_map=True)
    swung = Evidence(free, replace(free, score=52.0, margin=3.0), 750_000)
    assert FITTED.price(1, Evidence(free, free), swung, is_forced=False).high < 1


def test_a_threat_that_is_half_found_keeps_a_price_in_doubt():
    free = Rollouts(1000, 10**6, 50.0, 0.05, 0.5, 0.0, 0.0, 5.0, 0.0)
    missed = replace(free, regret=0.8)
    prices = [
        FITTED.price(0, Evidence(free, free), Evidence(free, after, work), is_forced=False)
        for after, work in ((free, 250_000), (missed, 250_000), (missed, 5_000_000))
    ]
    assert [price.high > 1 for price in prices] == [False, True, False]


@pytest.fixture(scope="module")
def pillar():
    return planned(game("skirmish/grid"), 3_000_000)


def test_a_fighter_who_can_keep_out_of_sight_for_ever_loses_only_his_lead(pillar):
    swordsman, strike = replan(pillar, "Swordsman", "strike", 500_000)
    *_, evidence = pillar.evidence.values()
    assert evidence.latest.score == pytest.approx(50, abs=1.5)
    worth = pillar.price(swordsman, ban=strike)
    assert worth.middle == pytest.approx(50 - pillar.score.middle, abs=1)
    assert worth.high < 10  # it is 3.04, and 53 if he is taken for lost


def test_a_chase_that_can_be_won_is_not_priced_as_a_draw():
    analysis = planned(game(PARTIES / "courtyard.toml"), 1_200_000)
    crossbowman, shoot = replan(analysis, "Crossbowman", "shoot", 750_000)
    worth = analysis.price(crossbowman, ban=shoot)
    assert worth.low < 15.11 < worth.high
    assert worth.middle == pytest.approx(15.11, abs=0.75)  # a draw would cost 13.78


def test_a_move_is_valued_by_the_best_place_that_it_can_end_in(pillar):
    fights = Fights(pillar.game)
    move = next(each.action for each in pillar.game.options if each.name == "move")
    row = fights.openings(1)
    pauses = fights.deal(row, np.zeros(1, int))
    while fights.state(row[0]).chooser < 0:
        pauses = fights.go_on(row, pauses.advice)
    fights.go_on(row, np.array([move]))
    places = pillar.agent.values(fights.successors(row[0]).rows)
    assert np.ptp(places) > 1e-3
    assert pillar.agent.values(row)[0] == pytest.approx(places.max(), abs=1e-4)


def test_a_long_run_of_misses_is_not_taken_for_a_stalemate():
    fight = game(
        "classic-d20",
        "fighters.hit_points=1",
        "fighters.armour_class=40",
        "rules.initiative=heroes-first",
    )
    found = roll_out(Planner.untrained(fight, 0).after(150_000), 200_000)
    assert found.rounds > 8
    assert found.score == pytest.approx(50 + 50 * Solver(fight).value().middle, abs=0.5)
