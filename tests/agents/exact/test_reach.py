"""Fights that are just within the solver's reach, and what it says of those beyond it."""

import pickle
import re

import pytest
from support import game
from toys import toy

import tiltyard
from tiltyard.agents.exact.solver import Solver

PEASANT = {"hit_points": 4, "armour_class": 10, "attack_bonus": 2, "weapon": {"damage": "d4"}}
BEAST = {"hit_points": 7, "armour_class": 12, "attack_bonus": 4, "weapon": {"damage": "d3+2"}}
GIANT = {"hit_points": 105, "armour_class": 13, "attack_bonus": 8, "weapon": {"damage": "3d8+5"}}


def mob(count, foe, **rules):
    sides = {"heroes": [PEASANT | {"count": count}], "foes": [foe]}
    return {"ruleset": "classic-d20", "rules": {"manoeuvres": [], **rules}, **sides}


def refusal(scenario, *overrides, max_memory="8GB"):
    with pytest.raises(tiltyard.TooLargeError) as caught:
        tiltyard.solve(scenario, overrides=overrides, max_memory=max_memory)
    return caught.value


def test_four_farmhands():
    assert round(tiltyard.solve(mob(4, BEAST | {"initiative_bonus": 2})).score, 3) == 97.126


def test_a_village_is_counted_and_not_listed():
    solution = tiltyard.solve(mob(12, GIANT, initiative="heroes-first"))
    assert round(solution.score, 4) == 67.3555
    assert solution.states < 60_000


def test_each_encounter_adds_as_many_states_as_the_last():
    day = {"ruleset": "classic-d20", "heroes": [{}]}
    three, four, eight = (
        tiltyard.solve(day | {"encounters": [{"foes": [{"hit_points": 3}]}] * count}).states
        for count in (3, 4, 8)
    )
    assert eight - four == 4 * (four - three)


@pytest.mark.parametrize(
    "fight",
    [
        ("jrpg-basic/party",),
        ("classic-d20/party",),
        ("drolleries/exits", "heroes.0.count=12", "foes.0.count=12"),
    ],
    ids=" ".join,
)
def test_a_hopeless_fight_is_refused_with_little_of_the_memory_used(fight):
    message = str(refusal(*fight, max_memory="64GB"))
    assert int(re.search(r"stopped at ([\d,]+)", message)[1].replace(",", "")) < 100_000
    for part in ("too large", "roughly", "--max-memory", "tiltyard train"):
        assert part in message


def test_a_refusal_names_the_cause_and_fixes_that_work():
    changes = ("foes.0={name='Ogre',hit_points=300,count=2}", "heroes.0.hit_points=6")
    changes += ("rules.manoeuvres=[]",)
    error = refusal("classic-d20", *changes, max_memory="40MB")
    assert "is Ogre (foes.0, 2 of them), by hit_points" in str(error)
    assert pickle.loads(pickle.dumps(error)).args == (str(error),)
    fixes = [re.findall(r"--set (\S+\d)", fix) for fix in str(error).split("It should fit")[1:]]
    assert [fix[-1].partition("=")[0] for fix in fixes] == ["foes.0.count", "foes.0.hit_points"]
    for fix in fixes:
        tiltyard.solve("classic-d20", overrides=[*changes, *fix], max_memory="40MB")


def test_a_value_alone_is_the_same_when_it_is_found_as_a_large_graphs_is(monkeypatch):
    value = Solver(game("drolleries")).value()
    for module in ("components", "solver"):
        monkeypatch.setattr(f"tiltyard.agents.exact.{module}.MANY_EDGES", 0)
    found = tiltyard.solve("drolleries")
    assert (found.lower, found.upper) == (value.lower, value.upper)


def test_max_memory_moves_the_limit_and_a_value_alone_needs_less():
    pig = toy("pig", goal=50)
    assert "within 5 MB" in str(refusal(pig, max_memory="5MB"))
    assert 50 < tiltyard.solve(pig, max_memory="20MB").score < 60
    with pytest.raises(tiltyard.TooLargeError):
        Solver(game(pig), "20MB")


@pytest.mark.parametrize(
    "fight",
    [
        ("drolleries",),
        ("deeper-bones", "foes.0.count=2", "foes.0.hit_dice=1d8", "rules.bank_limit=3"),
    ],
    ids=["many parts", "huge parts"],
)
def test_the_graph_and_its_values_are_the_same_on_any_number_of_cores(fight, monkeypatch):
    value = Solver(game(*fight)).value().middle
    monkeypatch.setattr("tiltyard.agents.exact.value_iteration._WORTH_SHARING", 5000)
    for name, nodes in {"_HUGE_PART": 10_000, "_BLOCK": 2**14, "_LONG_TIER": 500}.items():
        monkeypatch.setattr(f"tiltyard.agents.exact.components.{name}", nodes)
    found = []
    for cores in (1, 3):
        monkeypatch.setattr("loky.cpu_count", lambda count=cores: count)
        if cores > 1:  # and as if it were large
            monkeypatch.setattr("tiltyard.agents.exact.components.MANY_EDGES", 0)
            monkeypatch.setattr("tiltyard.agents.exact.states.builder._FEW_SHAPES", 20)
        exact = Solver(game(*fight))
        found.append([each.tobytes() for each in (*exact.graph, *exact.best_play)])
    assert found[0] == found[1]
    assert exact.value().middle == pytest.approx(value, abs=1e-9)
    assert (len(exact._parts.tiers) > 0) == (len(fight) > 1)
