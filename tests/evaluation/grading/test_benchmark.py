"""The suites, and grading on a few positions."""

import hashlib
import json
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

import tiltyard
from tiltyard import InputError
from tiltyard.cli.main import app
from tiltyard.evaluation.grading.intervals import interquartile_mean
from tiltyard.evaluation.grading.suites import SUITES, graded_games, read_suite, task_of
from tiltyard.evaluation.matches.learning import Effort

DUEL = tiltyard.load_scenario("classic-d20/exits", {"fighters.hit_points": 6})
SMALL = ["jrpg-basic", "deeper-bones"]

# A released suite never changes. If one of these fails, undo the change, and add a new suite.
DIGESTS = {
    "duels-1": "fac5d90be792d0ef",
    "parties-1": "07752c54514ef01d",
    "transfer-1": "df7c979b98d80da6",
}
# By task: the best response's score, and random play's
SCORES = {
    "duels-1": {
        "drolleries": (62.7897, 19.8734),
        "jorune": (55.527, 20.0125),
        "jorunequest": (50.4647, 23.608),
        "skill-2d10": (50.5864, 35.8666),
        "jrpg-basic": (39.1119, 17.3102),
        "deeper-bones": (51.4022, 31.7865),
        "classic-d20": (60.5697, 35.9575),
        "hand-of-cards": (88.1612, 36.9074),
        "test-your-luck": (51.5763, 38.4101),
        "two-dice": (89.7861, 60.7874),
    },
    "transfer-1": {
        "monsters": (75.151, 48.1966),
        "headcounts": (64.9413, 48.0834),
        "weapons": (56.8514, 20.7509),
    },
}


def dodger(share):
    def policy(text, mask):
        legal = np.flatnonzero(mask)
        names = [line[2:] for line in text.splitlines() if line.startswith("- ")]
        return np.bincount(legal[[0, names.index("dodge")]], [1 - share, share], len(mask))

    return policy


def first_legal(observation, mask):
    return mask.argmax()


def test_no_suite_has_changed():
    def digest(name):
        return hashlib.sha256(json.dumps(read_suite(name)).encode()).hexdigest()[:16]

    assert {name: digest(name) for name in SUITES} == DIGESTS


@pytest.mark.parametrize("suite", SCORES)
def test_each_task_is_worth_what_it_was_and_random_play_has_no_skill(suite):
    found = tiltyard.benchmark("random", suite)
    scores = {row.task: (row.best_score, row.random_score) for row in found.rows}
    assert scores == {name: pytest.approx(x, abs=1e-4) for name, x in SCORES[suite].items()}
    assert [row.skill for row in found.rows] == pytest.approx([0] * len(scores), abs=1e-9)
    assert found.is_whole
    assert found.skill_interval is None


@pytest.mark.parametrize("suite", SUITES)
def test_a_task_rests_on_no_bundled_rules_file(suite):
    for entry in read_suite(suite)["tasks"]:
        ruleset = graded_games(task_of(entry))[0].ruleset
        assert ruleset.text == entry["scenario"].get("rules_text", "")


def test_a_known_value_follows_from_the_duels_that_stand_side_by_side():
    known = [each for each in read_suite("parties-1")["tasks"] if "value" in each]
    assert len(known) == 2
    for entry in known:
        fight, wins = entry["scenario"], np.ones(1)
        for hero, foe in zip(fight["heroes"], fight["foes"], strict=True):
            duel = fight | {"rules": {"to_win": 1}, "heroes": [hero], "foes": [foe]}
            chance = tiltyard.solve(duel).score / 100
            wins = np.convolve(wins, [1 - chance, chance])
        assert 100 * wins[fight["rules"]["to_win"] :].sum() == pytest.approx(entry["value"])


def test_a_large_fight_is_graded_beside_the_planner_and_by_an_exploiter(monkeypatch):
    monkeypatch.setattr("tiltyard.evaluation.matches.lineup.Effort", partial(Effort, scale=0.05))
    terms = {"tasks": "three-rings", "fights": 600, "exploiter_steps": 5000}
    (row,) = tiltyard.benchmark(lambda _: ["best", "random"], "parties-1", **terms).rows
    best, random = row.runs
    assert (best.skill, random.skill) == pytest.approx((1, 0))
    assert random.interval[0] > 10
    assert row.best_score == pytest.approx(row.value, abs=8)
    assert random.exploitability >= row.value - random.score > best.exploitability
    with pytest.raises(InputError, match="no exact values"):
        tiltyard.benchmark("random", "parties-1", positions=10)


def test_a_row_is_what_evaluate_finds_and_the_best_response_has_all_the_skill(tmp_path):
    tasks = []

    def best_response(task):
        tasks.append(task)
        env, path = task.make_env(), tmp_path / f"{task.name}.npz"
        other = "foes" if task.side == "heroes" else "heroes"
        with np.load(
            tiltyard.export(task.scenario, out=path, **{other: task.opponent}).out
        ) as data:
            values = dict(zip(map(bytes, data["observations"]), data["q_values"], strict=True))
        assert bytes(env.reset(seed=0)[0]) in values
        return lambda observation, mask: np.nanargmax(values[bytes(observation)])

    found = tiltyard.benchmark(best_response, tasks=SMALL)
    assert [(row.regret, row.skill) for row in found.rows] == [pytest.approx((0, 1), abs=1e-5)] * 2
    assert not found.is_whole
    for task, row in zip(tasks, tiltyard.benchmark("turtle", tasks=SMALL).rows, strict=True):
        seats = dict.fromkeys(("heroes", "foes"), task.opponent) | {task.side: "turtle"}
        match = tiltyard.evaluate(task.scenario, **seats, fights=1).exact
        assert row.score == pytest.approx(
            match.score if task.side == "heroes" else 100 - match.score
        )
        assert row.exploitability == pytest.approx(
            match.policies[task.side == "foes"].exploitability
        )
        gain = (row.score - row.random_score) / (row.best_score - row.random_score)
        assert row.skill == pytest.approx(gain)


def test_seeds_give_intervals_and_a_run_gives_a_page_and_its_json(tmp_path):
    agents = ["random", "sensible", "always-attack"]
    found = tiltyard.benchmark(
        lambda task: agents[task.seed], tasks=SMALL, seeds=3, name="<b>ours", out=tmp_path
    )
    by_seed = np.mean([[run.skill for run in row.runs] for row in found.rows], axis=0)
    assert found.skill == pytest.approx(by_seed.mean())
    margin = 4.303 * by_seed.std(ddof=1) / 3**0.5
    assert found.skill_interval[0] == pytest.approx(found.skill - margin, abs=1e-3)
    assert found.iqm_interval[0] < found.iqm < found.iqm_interval[1]
    assert tiltyard.benchmark(lambda _: agents, tasks=SMALL).skill == pytest.approx(found.skill)
    saved = json.loads((tmp_path / "benchmark.json").read_bytes())
    assert (saved["format"], saved["rows"]) == (1, found.to_dict()["rows"])
    page = (tmp_path / "benchmark.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;ours on part of duels-1" in page
    assert "<b>ours" not in page


def test_the_interquartile_mean_leaves_out_the_ends_and_resamples_within_tasks():
    assert interquartile_mean(np.array([[-50.0], [1], [2], [90]])) == (1.5, None)
    assert interquartile_mean(np.repeat([[0.0], [1], [2], [9]], 5, axis=1)) == (1.5, (1.5, 1.5))


def test_an_agent_that_draws_its_picks_is_sampled():
    random = np.random.default_rng(0)
    found = tiltyard.benchmark(
        lambda _: lambda _, mask: random.choice(np.flatnonzero(mask)), tasks=SMALL[0], fights=2000
    )
    assert not found.rows[0].is_exact
    assert found.skill_interval[0] < 0 < found.skill_interval[1] < 0.3


def test_transfer_grades_only_the_fights_that_training_never_draws():
    def make_agent(task):
        env = task.make_env()
        drawn = {env.reset(seed=seed)[1]["overrides"]["foes.0.is"] for seed in range(80)}
        assert len(drawn) == 12
        met.update(drawn)
        return first_legal

    met = set()
    (row,) = tiltyard.benchmark(
        make_agent, "transfer-1", tasks="monsters", observations="entities"
    ).rows
    assert len(row.fights) == len(row.runs[0].regrets) == 4
    assert not met & {name.rpartition("=")[2] for name in row.fights}
    assert row.regret == pytest.approx(np.mean(row.runs[0].regrets))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"suite": "duels"}, "Did you mean 'duels-1'"),
        ({"tasks": ["chess"]}, "is not in this suite"),
        ({"seeds": 0}, "--seeds must be"),
        ({"make_agent": first_legal}, "write lambda task: agent"),
        ({"make_agent": lambda task: None}, "An agent is a name"),
        ({"make_agent": lambda task: ["random"] * len(task.name)}, "as many for every task"),
    ],
)
def test_wrong_arguments(arguments, message):
    with pytest.raises(InputError, match=message):
        tiltyard.benchmark(**{"make_agent": "random", "tasks": SMALL} | arguments)


def test_the_command_runs_a_file_of_the_users(tmp_path):
    path = tmp_path / "mine.py"
    path.write_text("def make_agent(task):\n    return lambda text, mask: text.split('- ')[-1]\n")
    words = ["benchmark", str(path), "--tasks", "jrpg-basic", "--out", str(tmp_path / "out")]
    done = CliRunner().invoke(
        app, [*words, "--observations", "text", "--positions", "20", "--json"]
    )
    found = json.loads(done.stdout)
    assert (found["agent"], found["positions"]) == ("mine", 20)
    assert found["rows"][0]["regret_interval"][0] > 0
    assert found["rows"][0]["runs"][0]["illegal_actions"] == 0
    path.write_text("")
    assert "has no make_agent" in CliRunner().invoke(app, words).output


@pytest.mark.parametrize("side", ["heroes", "foes"])
def test_a_slow_policy_is_asked_so_often_and_its_interval_holds_its_regret(side):
    def graded(**more):
        seats = {"heroes": "sensible", "foes": "sensible", side: counted}
        return tiltyard.evaluate(DUEL, **seats, observations="text", **more)

    def counted(text, mask):
        asked.append(text)
        return dodger(0.4)(text, mask)

    asked = []
    exact = graded(fights=1).exact
    best = exact.best_score if side == "heroes" else 100 - exact.best_score
    own = exact.score if side == "heroes" else 100 - exact.score
    regret = best + exact.policies[side == "heroes"].exploitability - own
    asked.clear()
    found = [graded(positions=150, seed=seed) for seed in range(8)]
    assert len(asked) == 8 * 150
    assert sum(x.regret_interval[0] < regret < x.regret_interval[1] for x in found) >= 7
    assert sum(x.interval[0] < exact.score < x.interval[1] for x in found) >= 7
    assert np.mean([each.regret for each in found]) == pytest.approx(regret, rel=0.15)
    assert np.mean([np.ptp(each.regret_interval) for each in found]) < 1.5 * regret
    assert (found[0].graded, found[0].departures[0].picked) == (side, "dodge")


def test_a_policy_that_stalls_or_babbles_is_not_taken_for_a_good_one(tmp_path):
    def graded(scenario, policy, **more):
        return tiltyard.evaluate(
            scenario, heroes=policy, foes="turtle", observations="text", positions=30, **more
        )

    stalling = graded("drolleries", lambda text, mask: "defend" if "- defend" in text else 0)
    assert stalling.regret_interval[1] > 40
    terms = {"foes": "sensible", "observations": "text", "positions": 200}
    hopeless = tiltyard.evaluate("jorune", heroes=lambda text, _: text.split("- ")[-1], **terms)
    assert hopeless.regret_interval[0] < hopeless.regret == hopeless.regret_interval[1]
    babbling = graded(DUEL, lambda *_: "I think I shall sing.", out=tmp_path)
    assert babbling.illegal_actions == 1
    assert "That is their regret" in Path(babbling.report).read_text(encoding="utf-8")
    with pytest.raises(InputError, match="one function or model"):
        graded(DUEL, "random")
    with pytest.raises(tiltyard.TooLargeError, match="fights="):
        graded("classic-d20/party", first_legal, max_memory="1MB")
