"""Grades agents on one task of a suite."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from ...agents.outside import OutsideAgent
from ...envs.adapters.family import in_own_columns
from ...envs.engine.game import Game
from ...envs.engine.jit.memory import Reals
from ...envs.settings import SIDES
from ..matches.lineup import Lineup, seated
from ..results.base import Interval, Progress
from ..results.benchmark import BenchmarkRow, BenchmarkRun
from ..results.estimates import mean_of
from .evaluator import Evaluator
from .intervals import mean_interval, students_interval
from .named_agents import NamedAgent, Players, Sight, named_agents
from .sampled_regret import sampled_regret
from .suites import Task, graded_games

# For the solver: ample for any solvable task, and little for the rest, so that `best` is the
# planner on every machine.
_MEMORY = {True: "1.5GB", False: "16MB"}


@dataclass(frozen=True)
class Sampling:
    """How much work goes into the figures that are not exact."""

    fights: int
    positions: int | None
    exploiter_steps: int


class _Grade(NamedTuple):
    """One agent in one fight."""

    best: float
    random: float
    regret: float
    interval: Interval | None
    exploitability: float | None
    illegal: float


class TaskGrader:
    def __init__(self, task: Task, sampling: Sampling, progress: Progress) -> None:
        self._task = task
        self._fights = [_FightGrader(task, x, sampling, progress) for x in graded_games(task)]
        self._runs: list[tuple[int, tuple[_Grade, ...]]] = []

    def grade(self, players: Players, seed: int) -> None:
        """Each agent of a list is a run of its own."""
        by_fight = [each.grade(players, seed) for each in self._fights]
        self._runs += [(seed, grades) for grades in zip(*by_fight, strict=True)]

    def row(self) -> BenchmarkRow:
        task, everything = self._task, [x for _, grades in self._runs for x in grades]
        best, random = fmean(x.best for x in everything), fmean(x.random for x in everything)

        def skill(regret: float) -> float:
            return 1 - regret / (best - random)

        runs = []
        for seed, grades in self._runs:
            regrets = tuple(each.regret for each in grades)
            runs.append(
                BenchmarkRun(
                    seed=seed,
                    score=fmean(each.best - each.regret for each in grades),
                    regret=fmean(regrets),
                    interval=mean_interval(regrets, [each.interval for each in grades]),
                    skill=skill(fmean(regrets)),
                    exploitability=_mean_if_known([each.exploitability for each in grades]),
                    illegal_actions=fmean(each.illegal for each in grades),
                    regrets=regrets,
                )
            )
        regret = fmean(each.regret for each in runs)
        interval = students_interval([x.regret for x in runs]) if runs[1:] else runs[0].interval
        if interval and task.is_solvable:  # nobody beats the best response
            interval = max(min(0.0, regret), interval[0]), interval[1]
        return BenchmarkRow(
            task=task.name,
            side=task.side,
            opponent=task.opponent,
            fights=tuple(each.game.scenario.name for each in self._fights),
            is_exact=not any(each.interval for each in runs),
            score=best - regret,
            regret=regret,
            regret_interval=interval,
            skill=skill(regret),
            skill_interval=interval and (skill(interval[1]), skill(interval[0])),
            exploitability=_mean_if_known([each.exploitability for each in runs]),
            best_score=best,
            random_score=random,
            value=task.value,
            runs=tuple(runs),
        )


class _FightGrader:
    def __init__(self, task: Task, game: Game, sampling: Sampling, progress: Progress) -> None:
        self.game, self._task, self._sampling, self._progress = game, task, sampling, progress
        self._side = SIDES.index(task.side)
        self._lineup = Lineup(in_own_columns(game), _MEMORY[task.is_solvable], progress=progress)
        self._evaluator = Evaluator(self._lineup, sampling.fights, 0, exact=task.is_solvable)

    def grade(self, players: Players, seed: int) -> list[_Grade]:
        sight = Sight(self.game, self._task.observations)
        lineup = self._lineup
        if seed and isinstance(players, str) and players == "planner":  # it learns, so seeds differ
            lineup = Lineup(lineup.game, seed=seed, progress=self._progress)
        subjects = named_agents(lineup, players, "make_agent", sight)
        self._evaluator.forget()
        self._evaluator.seed = seed
        if self._task.is_solvable:
            return [self._exactly(each) for each in subjects]
        best, random = (self._scores(self._evaluator.built_in(x)) for x in ("best", "random"))
        return [self._beside_best(each, best, float(random.mean())) for each in subjects]

    @property
    def _opponent(self) -> NamedAgent:
        return self._evaluator.built_in(self._task.opponent)

    @cached_property
    def _best_and_random(self) -> tuple[float, float]:
        evaluator = self._evaluator
        random = evaluator.showing(evaluator.built_in("random"), self._side, self._opponent)
        assert random.regret is not None, "a test solves every task"
        return random.score + random.regret, random.score

    def _exactly(self, subject: NamedAgent) -> _Grade:
        evaluator, side, positions = self._evaluator, self._side, self._sampling.positions
        anchors, opponent = self._best_and_random, self._opponent
        if positions and isinstance(subject.agent, OutsideAgent):
            found = sampled_regret(evaluator, subject, side, opponent, positions, self._progress)
            regret = found.regret
            return _Grade(*anchors, regret.middle, regret.interval, None, _illegal(subject))
        if isinstance(evaluator.gradable(subject, side), str):  # it draws its picks, or remembers
            regret = mean_of(self._scores(subject), 0, 100)
            middle, high, low = (anchors[0] - each for each in regret)
            return _Grade(*anchors, middle, (low, high), None, _illegal(subject))
        showing = evaluator.showing(subject, side, opponent)
        exploitability = evaluator.exploitability(subject, side)
        # It is sampled where the solver's bounds stay apart, as they may in a near stalemate.
        ends = showing.interval and (
            anchors[0] - showing.interval[1],
            anchors[0] - showing.interval[0],
        )
        return _Grade(*anchors, showing.regret or 0.0, ends, exploitability, _illegal(subject))

    def _beside_best(self, subject: NamedAgent, best: Reals, random: float) -> _Grade:
        """With the same dice, so that some of the luck cancels."""
        evaluator, steps = self._evaluator, self._sampling.exploiter_steps
        scores = self._scores(subject)
        regret, exploitability = mean_of(best - scores, -100, 100), None
        if steps and not getattr(subject.agent, "memory", 0):
            exploiter = evaluator.exploiter(subject, self._side, steps, self._progress)
            worst = min(scores.mean(), self._scores(subject, exploiter).mean())
            fair = best.mean() if self._task.value is None else self._task.value
            exploitability = max(0.0, float(fair - worst))
        anchors = float(best.mean()), random
        return _Grade(*anchors, regret.middle, regret.interval, exploitability, _illegal(subject))

    def _scores(self, subject: NamedAgent, opponent: NamedAgent | None = None) -> Reals:
        evaluator, seats = self._evaluator, seated(self._side, subject, opponent or self._opponent)
        played, _ = evaluator.play(*seats, evaluator.seeds(self._sampling.fights))
        return 50 + 50 * (1 - 2 * self._side) * played.results


def _illegal(subject: NamedAgent) -> float:
    agent = subject.agent
    return agent.illegal / max(1, agent.asked) if isinstance(agent, OutsideAgent) else 0.0


def _mean_if_known(figures: Sequence[float | None]) -> float | None:
    known = [each for each in figures if each is not None]
    return fmean(known) if len(known) == len(figures) else None
