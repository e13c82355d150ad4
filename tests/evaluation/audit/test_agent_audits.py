"""Audits by the planner, and the trained agents beside it."""

import re
from collections import Counter

import numpy as np
import pytest
from support import SMALL, game, random_legal, solver
from toys import toy

import tiltyard
from tiltyard.agents.at_random import RandomAgent
from tiltyard.agents.exact.solver import Solver
from tiltyard.agents.exact.tabular_agent import OptimalAgent
from tiltyard.agents.scripted import ScriptedAgent
from tiltyard.envs.adapters.batch import Batch, Setup, draw_seeds
from tiltyard.envs.adapters.survey import choices_among, survey
from tiltyard.envs.engine.restrictions import Restrictions
from tiltyard.envs.rulesets import ENV_IDS
from tiltyard.envs.settings import SIDES
from tiltyard.evaluation.analysis.sampled import SampledAnalysis
from tiltyard.evaluation.audit import opinions
from tiltyard.evaluation.audit.rows import targeting_rows
from tiltyard.evaluation.matches import rollouts
from tiltyard.evaluation.matches.strength import against_scripts, gain_over
from tiltyard.evaluation.results.estimates import sample_until_sure
from tiltyard.training.planner import Planner

EXITS = "drolleries/exits"
DUEL = tiltyard.load_scenario("classic-d20/exits", ["fighters.hit_points=6"])


def assert_holds_the_truth(exact_rows, learnt_rows):
    for exact, learnt in zip(exact_rows, learnt_rows, strict=True):
        assert (learnt.side, learnt.option) == (exact.side, exact.option)
        low, high = learnt.interval
        assert 0 <= low <= min(learnt.worth, exact.worth) <= max(learnt.worth, exact.worth) <= high
        assert exact.verdict in learnt.possible_verdicts
        assert (learnt.verdict == "unsure") == (len(learnt.possible_verdicts) > 1)
        assert learnt.worth == pytest.approx(exact.worth, abs=0.5, rel=0.15)
        if exact.stake is None:
            assert learnt.always_interval[0] <= exact.always_cost <= learnt.always_interval[1]


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    out = tmp_path_factory.mktemp("small")
    return tiltyard.train(DUEL, steps=500_000, out=out)


def test_agents_find_the_exact_figures_without_the_solver(small, monkeypatch):
    exact = tiltyard.audit(DUEL, quick=True)
    monkeypatch.delattr(Solver, "__init__")
    found = tiltyard.audit(DUEL, method="agents", agent=small.out, fights=20_000, quick=True)
    assert (found.method, found.too_large, found.states) == ("agents", False, None)
    assert found.interval[0] < exact.score < found.interval[1]
    assert_holds_the_truth(exact.options, found.options)
    assert all(a.gist == b.gist for a, b in zip(found.options, exact.options, strict=True))
    agent = found.agent
    assert agent.exploitability is None
    assert agent.exploiter_interval[0] < small.exploitability


def test_an_agent_prices_the_options_beside_the_solver(small, monkeypatch):
    monkeypatch.setattr(opinions, "_EFFORT_BESIDE_THE_SOLVER", 1.0)
    audit = tiltyard.audit(DUEL, agent=small.out, quick=True)
    assert audit.agent.exploitability == small.exploitability
    assert_holds_the_truth(audit.options, audit.agent.options)


def test_a_green_agent_is_unsure_and_not_wrong():
    exact = tiltyard.audit(DUEL, quick=True)
    weak = tiltyard.audit(DUEL, method="agents", train_steps=4000, fights=2000, quick=True)
    assert weak.agent.exploiter_interval[0] > 1
    assert sum(row.verdict == "unsure" for row in weak.options) >= len(weak.options) / 2
    for truth, row in zip(exact.options, weak.options, strict=True):
        assert truth.verdict in row.possible_verdicts


def test_a_guess_is_priced_rightly_though_the_agent_has_not_found_the_mix():
    scenario = toy("pennies", heads_heads=9, heads_tails=2, tails_heads=3, tails_tails=6)
    exact = tiltyard.audit(scenario, quick=True)
    weak = tiltyard.audit(scenario, method="agents", train_steps=100_000, fights=20_000, quick=True)
    for truth, row in zip(exact.options, weak.options, strict=True):
        assert row.interval[0] <= truth.worth <= row.interval[1]
        assert row.worth == pytest.approx(truth.worth, abs=0.5)
        assert truth.verdict in row.possible_verdicts


@pytest.mark.parametrize("name", [f"{each}/exits" for each in ENV_IDS if each != "jorunequest"])
def test_random_play_finds_the_choices_that_the_solver_does(name):
    exact = solver(name)
    every = choices_among(exact.game, lambda fighters: exact.graph.offered[exact.offers(fighters)])
    assert survey(exact.game, np.random.default_rng(0)) == every


def test_the_gain_over_an_agent_is_the_mean_of_both_seats():
    exact = solver("jrpg-basic")
    script = ScriptedAgent(exact.game.ruleset, "always-attack")
    optimal = OptimalAgent(exact)
    gain = gain_over(exact.game, optimal, script, 0)
    truth = 25 * (
        exact.best_response(optimal, script).middle - exact.best_response(script, optimal).middle
    )
    assert 0 < gain.low < truth < gain.high
    assert gain_over(exact.game, script, script, 0).middle == 0


def test_leads_over_the_scripts_are_signed_for_each_seat():
    exact = solver("drolleries", *SMALL)
    optimal = OptimalAgent(exact)
    planner = Planner.untrained(exact.game, 0).after(300_000)
    for row in against_scripts(planner, optimal, 500_000):
        script = {row.side: ScriptedAgent(exact.game.ruleset, row.script)}
        value = exact.best_response(**{"heroes": optimal, "foes": optimal} | script).middle
        assert row.lead == pytest.approx(50 * abs(value), abs=row.interval[1] - row.interval[0])
    leads = against_scripts(
        Planner.untrained(game(EXITS), 0).after(300_000), RandomAgent(), 200_000
    )
    assert len(leads) == 6
    assert all(row.interval[1] < 0 for row in leads if row.script == "sensible")


@pytest.mark.parametrize(("habit", "first_nine"), [("focus", [9]), ("spread", [3, 3, 3])])
def test_a_habit_narrows_the_targets_of_one_side(habit, first_nine):
    fight = game("drolleries", *(f"{s}.0.{key}" for s in SIDES for key in ("count=3", "armour=50")))
    bound = Restrictions.on(fight, range(3), always=1 << fight.habits[habit])
    batch = Batch(Setup(fight, None, restrictions=[(bound, 1)]), 1, narrate=True)
    random = np.random.default_rng(0)
    masks = batch.reset(draw_seeds(random, 1)).masks
    for _ in range(150):
        masks = batch.step(random_legal(masks, random)).masks
    story = batch.story()
    foes, heroes = (re.findall(rf"targets ({name} \w)", story)[:9] for name in ("Foe", "Hero"))
    assert sorted(Counter(foes).values()) == first_nine != sorted(Counter(heroes).values())


def test_focus_fire_wins_where_wounds_do_not_slow_anyone():
    fight = game("jrpg-basic", "heroes.0.count=3", "foes.0.count=3", "foes.0.weapon=bow")
    analysis = SampledAnalysis(fight, ScriptedAgent(fight.ruleset, "always-attack"), 0, 20_000)
    rows = targeting_rows(fight, analysis, survey(fight, np.random.default_rng(0)))
    assert [(row.side, row.better) for row in rows] == [("heroes", "focus"), ("foes", "focus")]
    assert all(row.spread_cost > 1 > row.focus_cost for row in rows)


def test_rollouts_do_not_depend_on_the_number_of_cores(monkeypatch):
    fight, series, found = game("drolleries/party"), draw_seeds(np.random.default_rng(0), 3000), []
    for cores in (1, 3):
        monkeypatch.setattr("loky.cpu_count", lambda cores=cores: cores)
        arena = rollouts.Arena(fight, RandomAgent(), ScriptedAgent(fight.ruleset, "sensible"))
        found.append(arena.play(series).results.tolist())
    assert found[0] == found[1]


@pytest.mark.parametrize(("affordable", "is_met"), [(10**6, True), (5000, False)])
def test_sampling_stops_when_it_is_sure_enough_or_cannot_afford_more(affordable, is_met):
    points, asked = np.random.default_rng(0).normal(3, 20, 10**6), []

    def sample(fights):
        asked.append(fights)
        return points[:fights], affordable

    found = sample_until_sure(sample, lambda _: 0.2, 1000)
    assert (found.margin <= 0.2) == is_met
    assert asked[-1] <= min(affordable, 1.5 * (1.96 * 20 / 0.2) ** 2)
