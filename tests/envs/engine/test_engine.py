"""The engine's guards: each of these would otherwise be a silent wrong answer."""

import itertools
import json
import textwrap

import numpy as np
import pytest
from support import SMALL, game, python, solver
from toys import toy

import tiltyard
from tiltyard.envs.engine.enumeration.size_estimate import estimate_size
from tiltyard.envs.engine.enumeration.symmetry import Symmetry
from tiltyard.envs.engine.ruleset import Ruleset
from tiltyard.envs.engine.sampling.replay import Replay
from tiltyard.envs.engine.state import Fight, Fighter
from tiltyard.envs.errors import InputError, RulesError
from tiltyard.envs.rulesets import add_ruleset


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_an_exception_in_a_compiled_step_is_not_swallowed():
    with pytest.raises(RulesError, match="step 'take_coins': it raised"):
        tiltyard.solve(toy("pennies", raises=True))


def test_an_exception_in_an_interpreted_step_is_raised_as_it_is():
    replay = Replay(game(toy("pennies", raises=True)), interpret=True)
    with pytest.raises(AssertionError, match="a bad penny"):
        replay.roll()


def test_a_field_outside_its_range_stops_the_solver_and_the_sampler():
    scenario = toy("pennies", overflows=True)
    with pytest.raises(RulesError, match="_mood is 7, outside 0 to 1"):
        tiltyard.solve(scenario)
    with pytest.raises(RulesError, match="_mood is 7, outside 0 to 1"):
        tiltyard.evaluate(scenario, heroes="random", foes="random", fights=100)


def test_large_numbers_do_not_wrap():
    replay = Replay(game(toy("pig", goal=100_000, die="d1+999"))).roll().roll(1000)
    for _ in range(69):
        replay.choose("roll").roll(1000)
    assert replay.choose("hold").fight.standing[0].score == 70_000


def test_a_field_without_a_range_is_refused():
    class Careless(Fight[Fighter]):
        gold: int

    ruleset = Ruleset("careless", Careless)
    ruleset.step(opens_round=True)(lambda fight, rules: 1)
    add_ruleset(ruleset)
    with pytest.raises(RulesError, match=r"Careless\.gold .* between\(low, high\)"):
        game({"ruleset": "careless"})


def test_fields_are_plain_python_values_and_a_misspelt_one_is_named():
    replay = Replay(game("drolleries"), interpret=True)
    fight = replay.fight
    hero = fight.standing[0]
    assert (type(hero.armour), type(hero.defending)) == (int, bool)
    with pytest.raises(AttributeError, match="Fighter has no field 'scratchs'"):
        hero.scratchs = 1
    with pytest.raises(IndexError):
        fight.target  # noqa: B018


@pytest.mark.parametrize(
    ("totals", "message"),
    [((17, 2), "2d8 cannot come up 17"), ((5,), "needs another total"), ((5, 6, 7), r"use \[7\]")],
)
def test_a_script_must_fit_the_dice(totals, message):
    with pytest.raises(InputError, match=message):
        Replay(game("drolleries")).roll(*totals)


@pytest.mark.parametrize("interpret", [False, True])
def test_narration_keeps_any_letter(interpret):
    replay = Replay(game(toy("stand-off")), interpret=interpret).roll().choose("shoot").roll(1, 1)
    assert replay.lines[-2] == "  Hero fires \N{EM DASH} shot 1."


def test_every_order_of_a_three_way_tie_comes_from_one_pair_of_draws():
    orders = set()
    for lots in itertools.product(range(2), range(3)):
        replay = Replay(game("drolleries", "foes.0.count=2")).roll(9, 9, 9, *lots)
        orders.add(tuple(fighter.place for fighter in replay.fight.standing))
    assert orders == set(itertools.permutations((1, 2, 3)))


def test_the_chances_of_every_roll_sum_to_one():
    graph = solver("drolleries/exits").graph
    rolls = (graph.choosers == 0) & (np.diff(graph.edges) > 0)
    totals = np.diff(np.concatenate([[0], np.cumsum(graph.chances)])[graph.edges])
    assert rolls.sum() > 1000
    np.testing.assert_allclose(totals[rolls], 1, atol=1e-8)


def test_with_the_jit_off_the_answers_are_the_same():
    tiny = [*SMALL, "rules.advantage_dice=d4+6", "rules.wound_limits.minor=0", "rules.evade_die=d2"]
    program = f"""
        import json, tiltyard
        scenario = tiltyard.load_scenario("drolleries/exits", {tiny})
        match = tiltyard.evaluate(scenario, heroes="optimal", foes="sensible", fights=30)
        print(json.dumps([tiltyard.solve(scenario, ban=["foes:evade"]).value, match.score]))
    """
    runs = [python("-c", textwrap.dedent(program), NUMBA_DISABLE_JIT=off) for off in "01"]
    assert [run.returncode for run in runs] == [0, 0], runs[1].stderr
    compiled, interpreted = (json.loads(run.stdout) for run in runs)
    assert interpreted == pytest.approx(compiled, abs=1e-12)
    assert compiled[0] > 0


class TestCache:
    @pytest.fixture
    def run(self, tmp_path):
        (tmp_path / "callee.py").write_text("from number import N\ndef answer(): return N\n")
        (tmp_path / "number.py").write_text("N = 1\n")
        (tmp_path / "caller.py").write_text(
            "from callee import answer\n"
            "from tiltyard.envs.engine.jit.compiler import kernel\n"
            "print(kernel(lambda: answer())())\n"
        )

        def run(cache=tmp_path / "cache"):
            done = python("-B", tmp_path / "caller.py", TILTYARD_CACHE=str(cache))
            return int(done.stdout), done.stderr

        return run

    def test_compiling_is_announced_and_happens_once(self, run):
        assert "Compiling" in run()[1]
        assert run() == (1, "")

    def test_an_edit_in_another_file_is_noticed(self, run, tmp_path):
        assert run()[0] == 1
        (tmp_path / "number.py").write_text("N = 2\n")
        assert run()[0] == 2
        (tmp_path / "callee.py").write_text("from number import N\ndef answer(): return -N\n")
        assert run()[0] == -2

    def test_a_damaged_cache_costs_only_time(self, run, tmp_path):
        run()
        (stored,) = (tmp_path / "cache").iterdir()
        stored.write_bytes(stored.read_bytes()[:-100])
        assert run()[0] == 1
        assert run() == (1, "")

    def test_a_cache_that_cannot_be_written_costs_only_time(self, run, tmp_path):
        answer, notices = run(cache=tmp_path / "number.py" / "cache")
        assert answer == 1
        assert "TILTYARD_CACHE" in notices

    def test_a_change_of_numbers_or_headcount_compiles_nothing(self):
        tiltyard.evaluate("drolleries", heroes="sensible", foes="random", fights=1)
        estimate_size(game("drolleries"), Symmetry())  # which only a large fight needs
        changes = ["--set", "foes.0.count=9", "--set", "rules.parry_die=3d4", "--fights", "9"]
        agents = ["--heroes", "turtle", "--foes", "random"]
        done = python("-m", "tiltyard", "evaluate", "drolleries", *changes, *agents)
        assert done.returncode == 0
        assert done.stderr.splitlines() == ["Playing the fights", "Working the match out"]
