"""Exact values from a separate solver, and the published figures of the bundled duels."""

import pytest

import tiltyard


def fighter(speed, injury, defence, armour, ranged=False):
    weapon = {"speed": speed, "injury": injury, "defence": defence, "ranged": ranged}
    return [{"weapon": weapon, "armour": armour}]


SWORD, AXE = fighter(1, "d6", 2, armour=1), fighter(0, "d8", 1, armour=0)
BOW, SPEAR = fighter(2, "d6", 0, armour=0, ranged=True), fighter(0, "d6", 3, armour=2)
UNSEEN = {"defender_sees_injury": False}
EXITS = {"surrender": 0.7, "retreat": 0.5}

CASES = {
    "mirror-ban-defend": (SWORD, SWORD, {}, {}, ["heroes:defend"], -0.1158574062),
    "mirror-ban-block": (SWORD, SWORD, {}, {}, ["heroes:block"], -0.0088158692),
    "mirror-unseen-ban-block": (SWORD, SWORD, UNSEEN, {}, ["heroes:block"], -6.91e-08),
    "mirror-exits-ban-retreat": (SWORD, SWORD, {}, EXITS, ["heroes:retreat"], -0.0754198332),
    "sword1-axe0": (SWORD, AXE, {}, {}, [], 0.5944480399),
    "bow0-spear2": (BOW, SPEAR, {}, {}, [], -0.5758772482),
    "ban-leaves-only-exits": (SWORD, AXE, {}, EXITS, ["heroes:defend"], -0.3830531815),
}


@pytest.mark.parametrize("name", CASES)
def test_reference_value(name):
    heroes, foes, rules, stakes, ban, value = CASES[name]
    sides = {"heroes": heroes, "foes": foes}
    scenario = {"ruleset": "drolleries", "rules": rules, "stakes": stakes, **sides}
    solution = tiltyard.solve(scenario, ban=ban)
    assert solution.value == pytest.approx(value, abs=1e-8)
    assert solution.lower <= solution.value <= solution.upper < solution.lower + 2e-9
    assert solution.score == pytest.approx(50 + 50 * value, abs=1e-6)


def rows(audit, side="heroes"):
    return {row.option: row for row in audit.options if row.side == side}


@pytest.fixture(scope="module")
def duel():
    return tiltyard.audit("drolleries")


@pytest.mark.parametrize("side", ["heroes", "foes"])
def test_the_duel(duel, side):
    found = rows(duel, side)
    assert list(found) == ["attack", "defend", "evade", "block", "parry"]
    worths = {name: round(found[name].worth, 2) for name in ("defend", "evade", "parry", "block")}
    assert worths == {"defend": 5.79, "evade": 8.39, "parry": 1.40, "block": 0.44}
    block = found["block"]
    assert (round(block.picked, 2), round(block.always_cost, 2)) == (0.10, 14.77)
    assert (block.verdict, found["evade"].verdict) == ("marginal", "situational")
    assert duel.score == pytest.approx(50)
    assert (duel.agent, duel.exits, duel.report) == (None, (), None)


def test_block_is_dead_when_the_injury_is_unseen():
    audit = tiltyard.audit("drolleries", overrides=["rules.defender_sees_injury=false"])
    assert rows(audit)["block"].verdict == "dead"
    assert any("before seeing" in line for line in audit.assumptions)


def test_the_duel_with_exits():
    audit = tiltyard.audit("drolleries/exits")
    found = rows(audit)
    assert "hold" not in found
    assert (round(found["defend"].worth, 2), round(found["retreat"].worth, 2)) == (4.57, 3.77)
    assert [round(row.worth, 2) for row in audit.exits] == [10.74, 10.74]
    surrender = found["surrender"]
    assert (surrender.verdict, surrender.outclassed_by) == ("dead", "retreat")
    assert (surrender.stake, surrender.always_cost) == (0.7, None)
    # Always attacking is never defending by choice, as long as the exits stay open under both.
    assert found["attack"].always_cost == pytest.approx(found["defend"].worth, abs=1e-6)
