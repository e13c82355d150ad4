"""The scores of matches: exact where they can be, and else sampled. Each is found once."""

from dataclasses import replace
from functools import cache

import numpy as np

from ...agents.outside import UngradableError
from ...envs.adapters.batch import draw_seeds
from ...envs.engine.agent import Agent
from ...envs.engine.jit.memory import Ints
from ..matches.lineup import Lineup, seated
from ..results.agents import Pairing, Showing
from ..results.base import Progress, quietly, to_score
from ..results.estimates import Estimate, mean_of
from .named_agents import NamedAgent
from .sampling import Endings, play_match

EXPLOITER_STEPS = 200_000
MOST_FIGHTS_BESIDE = 10_000  # in each match but the first


class Evaluator:
    def __init__(self, lineup: Lineup, fights: int, seed: int, *, exact: bool) -> None:
        self.lineup, self.game, self.seed = lineup, lineup.game, seed
        self._fights, self._exact = min(fights, MOST_FIGHTS_BESIDE), exact
        self.gradable, self.pairing = cache(self._gradable), cache(self._pairing)
        self.best_against, self.built_in = cache(self._best_against), cache(self._built_in)
        self._scores: dict[tuple[NamedAgent, NamedAgent], Estimate] = {}  # of sampled matches

    @property
    def can_solve(self) -> bool:
        return self._exact and self.lineup.solver is not None

    def forget(self) -> None:
        for found in (self.gradable, self.pairing, self.best_against):
            found.cache_clear()
        self._scores.clear()

    def seeds(self, fights: int) -> Ints:
        return draw_seeds(np.random.default_rng(self.seed), fights)

    def play(
        self, heroes: NamedAgent, foes: NamedAgent, seeds: Ints, progress: Progress = quietly
    ) -> tuple[Endings, Estimate]:
        """A sampled match. Its score stands for that pairing from then on, so a page has one."""
        played = play_match(self.game, (heroes.agent, foes.agent), seeds, progress)
        self._scores[heroes, foes] = mean_of(50 + 50 * played.results, 0, 100)
        return played, self._scores[heroes, foes]

    def _built_in(self, name: str) -> NamedAgent:
        return NamedAgent(name, name, self.lineup.agent(name), is_own=False)

    def _gradable(self, subject: NamedAgent, side: int) -> Agent | str:
        """The agent as the solver can grade it, or why it cannot."""
        if not self._exact:
            return "they were not asked for"
        if self.lineup.solver is None:
            return "the scenario is too large to solve"
        try:
            return self.lineup.gradable(subject.agent, (side,))
        except UngradableError as error:
            return str(error).rstrip(".")

    def _pairing(self, heroes: NamedAgent, foes: NamedAgent) -> Pairing:
        first, second = self.gradable(heroes, 0), self.gradable(foes, 1)
        if isinstance(first, Agent) and isinstance(second, Agent):
            value = self.lineup.require_solver().best_response(first, second)
            if value.is_sure:
                score = to_score(value.middle)
                return Pairing(heroes=heroes.name, foes=foes.name, score=score, interval=None)
        if (heroes, foes) not in self._scores:
            self.play(heroes, foes, self.seeds(self._fights))
        found = self._scores[heroes, foes]
        return Pairing(
            heroes=heroes.name, foes=foes.name, score=found.middle, interval=found.interval
        )

    def _best_against(self, subject: NamedAgent, side: int) -> float | None:
        """What a best response scores against an agent who is on this side."""
        if isinstance(known := self.gradable(subject, side), str):
            return None
        value = self.lineup.require_solver().best_response(*seated(side, known, None))
        return to_score((2 * side - 1) * value.middle) if value.is_sure else None

    def showing(self, subject: NamedAgent, side: int, opponent: NamedAgent) -> Showing:
        pairing = self.pairing(*seated(side, subject, opponent))
        score, interval = pairing.score, pairing.interval
        if side:
            score, interval = 100 - score, interval and (100 - interval[1], 100 - interval[0])
        best = self.best_against(opponent, 1 - side)
        regret = None if best is None else best - score if interval else max(0.0, best - score)
        return Showing(opponent=opponent.name, score=score, interval=interval, regret=regret)

    def exploitability(self, subject: NamedAgent, side: int) -> float | None:
        if (taken := self.best_against(subject, side)) is None:
            return None
        fair = to_score((2 * side - 1) * self.lineup.require_solver().value().middle)
        return max(0.0, taken - fair)

    def exploiter(
        self, subject: NamedAgent, side: int, steps: int, progress: Progress
    ) -> NamedAgent:
        """A copy of the planner, which goes on to learn this agent's habits on this side."""
        start, task = self.lineup.learnt.planner, f"Training an exploiter of {subject.name}"
        against = replace(start, seed=self.seed, seats=seated(side, subject.agent, None))
        learnt = against.after(steps * start.work / start.steps, lambda done: progress(task, done))
        name = f"an exploiter trained for {steps:,} steps"
        return NamedAgent(name, name, learnt.agent(), is_own=False)
