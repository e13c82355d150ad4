"""A fight that is too large to solve, as a planner plays it. Both sides learn each restriction."""

import math
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace
from functools import cached_property

import numpy as np

from ...envs.adapters.batch import draw_seeds
from ...envs.engine.fights import Columns
from ...envs.engine.game import Option
from ...envs.engine.jit.memory import Ints
from ...envs.engine.restrictions import Restrictions
from ...envs.engine.ruleset import Roll
from ...envs.engine.scenario import Kind
from ...envs.parallel import Threads, cores
from ...training.planner import Planner, Tick
from ...training.planner_cache import digest_of, read_notes, write_notes
from ..matches.error_model import FITTED, Evidence
from ..matches.learning import Effort, Learnt
from ..matches.luck_adjusted import Rollouts, roll_out
from ..results.estimates import Estimate, Z
from .base import Advice, Secrecy, Team, luck_at
from .course import BATCHES, misplay
from .sampled import SampledAnalysis

_GLANCE, _BRIEF = 30_000, 250_000  # work: to play a restricted fight as it is, and to learn it
_LEAST_BRIEF, _WORK_PER_BRIEF = 20_000, 200  # what took long to learn takes long to learn again
_TO_SCORE, _TO_GLANCE = 0.4, 0.2  # of the work of learning
_FOR_GUESSES = 4  # times the brief work, since each run of secret picks is a whole matrix game
_FOR_MAPS = 3  # where even an unused option can be all that holds off an enemy's plan
_WORK_PER_STOP = 100  # of the planner's own, for each stop that the other chapters may sample
_FEWEST_STOPS, _MOST_STOPS = 20_000, 300_000


def cost_of(work: Mapping[Restrictions, int]) -> float:
    """Of `replan`, with its scoring."""
    return sum(work.values()) * (1 + _TO_SCORE + _TO_GLANCE)


class PlannedAnalysis(SampledAnalysis):
    """Any restriction is priced when it is first asked about. `replan` narrows its interval."""

    def __init__(self, learnt: Learnt, effort: Effort, *, is_kept: bool = False) -> None:
        """With `is_kept`, work that an earlier run did for this very planner is read back."""
        planner, free = learnt.planner, learnt.rollouts
        self.learnt, self.effort, self._planner = learnt, effort, planner.agent()
        heroes, foes = (agent or self._planner for agent in planner.seats)
        super().__init__(planner.game, (heroes, foes), effort.seed, effort.most_fights)
        self.mistakes = FITTED.mistakes(free)
        self._most_stops = min(_MOST_STOPS, max(_FEWEST_STOPS, planner.work // _WORK_PER_STOP))
        self._unrestricted = Evidence(free, free, planner.work)
        self.evidence = {planner.restrictions: self._unrestricted}
        self.brief = max(
            _LEAST_BRIEF, int(_BRIEF * min(1.0, learnt.scale)), planner.work // _WORK_PER_BRIEF
        )
        self.brief *= _FOR_GUESSES if free.is_guessed else 1
        self.brief *= _FOR_MAPS if free.is_on_map else 1
        self.glances = False  # at what is new, and leaves it to the caller to `replan` that
        self.asked: set[Restrictions] = set()
        self._kept = read_notes(learnt.digest) if is_kept else None

    @property
    def questions(self) -> int:
        return 4

    @property
    def score(self) -> Estimate:
        return FITTED.score(self.learnt.rollouts)

    def score_under(self, restrictions: Restrictions) -> Estimate:
        lead = FITTED.lead(0, self._unrestricted, self._known(restrictions), self._unrestricted)
        score = self.score.middle
        return Estimate(*(score + x for x in lead)).widened(self.score.margin, 0, 100)

    def price(
        self,
        kind: Kind | Team,
        *,
        ban: int = 0,
        always: int = 0,
        given: int = 0,
        routine: tuple[int, ...] = (),
    ) -> Estimate:
        free, bound = self._under(kind, given), self._under(kind, given | ban, always, routine)
        if any(self.game.slips):  # a restriction also takes away ways to slip, so it can help
            return Estimate(
                *(
                    max(0.0, each)
                    for each in FITTED.lead(kind.side, self._unrestricted, free, bound)
                )
            )
        return FITTED.price(kind.side, free, bound, is_forced=bool(always or routine))

    def adds(self, kind: Kind, option: Option, given: int) -> float | None:
        """By how much it is then relied on, since two large prices' errors would hide it."""
        found = self._under(kind, given).latest
        if found.is_guessed:
            return None
        # Errors in the values add up over a fight, but a fighter leaves only once.
        noise = FITTED.least_margin(found) if option.is_exit else FITTED.mistakes(found)
        return found.reliance[option.action] - noise

    def gain(self, kind: Kind, ban: int) -> Estimate:
        found = FITTED.lead(
            kind.side, self._unrestricted, self._under(kind, ban), self._unrestricted
        )
        return Estimate(*(max(0.0, each) for each in found))

    def lead(self, team: Team, habit: int, over: int) -> Estimate:
        return FITTED.lead(
            team.side, self._unrestricted, *(self._under(team, 0, each) for each in (habit, over))
        )

    def replan(self, work: Mapping[Restrictions, int], tick: Tick = lambda done: None) -> None:
        """Learn each restricted fight afresh with so much work, or with none only glance at it."""
        work = {x: work[x] for x in work if work[x] or x not in self.evidence}
        done, turn = dict.fromkeys(work, 0.0), threading.Lock()  # `tick` need not suit threads
        total = sum(work.values()) + _GLANCE * len(work)

        def learn(restrictions: Restrictions) -> None:
            def note(share: float) -> None:
                if threads.is_stopping:
                    raise KeyboardInterrupt
                with turn:
                    done[restrictions] = share * (work[restrictions] + _GLANCE)
                    tick(sum(done.values()) / total)

            self.evidence[restrictions] = self._replanned(restrictions, work[restrictions], note)

        try:
            with Threads(min(cores(), len(work))) as threads:
                threads.map(learn, list(work))
        finally:
            if self._kept is not None and work:
                write_notes(self.learnt.digest, self._kept)

    def luck(self) -> dict[Roll, Estimate]:
        """From how far each roll moves the planner's values, whose errors also move them."""
        count, steps, are_secret, swings, owners = len(self._seeds), [], [], [], []
        latest, step, is_secret = np.zeros(count), np.zeros(count, int), np.zeros(count, bool)
        for stop, (fights, rows, _) in enumerate(self._walk(self._fights(), self._seeds)):
            where = Columns(rows)
            is_open = ~where.is_secret  # amid secret picks nobody knows the odds
            known, values = fights[is_open], self._planner.values(rows[is_open])
            if stop:
                swings.append((values - latest[known]) ** 2)
                steps.append(step[known])
                are_secret.append(is_secret[known])
                owners.append(known)
            latest[known], step[fights], is_secret[fights] = values, where.step_number, ~is_open
        if not swings:
            return {}
        swing, owner = np.concatenate(swings), np.concatenate(owners)
        rolls = luck_at(self.game, np.concatenate(steps), np.concatenate(are_secret))
        parts = {roll: np.bincount(owner, swing * where, count) for roll, where in rolls.items()}
        whole, found = sum(parts.values(), np.zeros(count)), {}
        for roll, part in parts.items() if whole.any() else ():
            share = float(part.sum() / whole.sum())
            margin = Z * float(np.linalg.norm(part - share * whole) / whole.sum())
            errors = (self.learnt.rollouts.residual / 50) ** 2 / whole.mean()
            margin = math.hypot(margin, errors) + misplay(self.mistakes, share)
            found[roll] = Estimate(share, share, share).widened(margin, 0, 1)
        return found

    def odds(self, rows: Ints) -> list[Estimate]:
        where, scores = Columns(rows), 50 + 50 * self._planner.values(rows)
        for place in np.flatnonzero(where.is_secret).tolist():  # which would give a pick away
            scores[place] = scores[place - 1] if place else self.score.middle
        return [
            Estimate(score, score, score).widened(self._value_error * (not is_over), 0, 100)
            for score, is_over in zip(scores.tolist(), where.is_finished, strict=True)
        ]

    def advise(self, row: Ints, actions: list[int], side: int, secrecy: Secrecy | None) -> Advice:
        if secrecy:
            return self._advice_in_secret(side, secrecy, actions)
        scores = 50 * (1 - 2 * side) * self._planner.values(self.after_each(row, actions))
        costs = [  # what best play avoids is the least well learnt
            Estimate(loss, loss, loss).widened(
                (self._value_error + FITTED.per_regret * FITTED.upward * loss) * (loss > 0),
                -100,
                100,
            )
            for loss in (scores.max() - scores).tolist()
        ]
        return Advice(actions[scores.argmax()], dict(zip(actions, costs, strict=True)), {})

    def _advice_in_secret(self, side: int, secrecy: Secrecy, actions: list[int]) -> Advice:
        """The planner's mix, from where the run began, among the runs that match the player's."""
        player, count = self._fights(), 10 * BATCHES
        rows, picks = np.repeat(secrecy.began, count, axis=0), list(secrecy.picks)
        for row in rows:
            for each in (0, 1):
                player.state(row).set_secret_plan(each, 0)
        pauses = player.deal(rows, draw_seeds(np.random.default_rng(self._seed), count))
        own, is_alike = self.game.scenario.fighters_of(side), np.ones(count, bool)
        while (is_theirs := Columns(rows).chooser[0] not in own) or picks:
            if not is_theirs:
                is_alike &= pauses.advice == picks[0]
                pauses.advice[:] = picks.pop(0)
            pauses = player.go_on(rows, pauses.advice)
            # Only the player's own picks shape what they are asked next.
            rows[Columns(rows).chooser != Columns(rows).chooser[0]] = rows[0]
        advice = pauses.advice[is_alike] if is_alike.any() else pauses.advice
        mix = {action: float(np.mean(advice == action)) for action in actions}
        return Advice(max(mix, key=mix.__getitem__), {}, {x: mix[x] for x in mix if mix[x]})

    @property
    def _value_error(self) -> float:
        """Of one position's value. Many such errors make up the residual."""
        free = self.learnt.rollouts
        return math.hypot(Z * free.residual / math.sqrt(max(1.0, free.rounds)), free.margin)

    @cached_property
    def _seeds(self) -> Ints:
        """Of fights that score what the planner does, so that all the figures on a page agree.

        Its own score has the luck taken out. So the few wins or losses too many are left out.
        """
        seeds = super()._seeds
        excess = 50 + 50 * self._arena.play(seeds).results - self.score.middle
        surplus = np.flatnonzero(excess * excess.sum() > 0)[: len(seeds) // 4]
        left = np.abs(excess.sum() - np.cumsum([0, *excess[surplus]]))
        return np.delete(seeds, surplus[: left.argmin()])

    def _under(
        self, kind: Kind | Team, ban: int, always: int = 0, routine: Sequence[int] = ()
    ) -> Evidence:
        bound = Restrictions.on(self.game, kind.fighters, ban=ban, always=always, routine=routine)
        return self._known(bound)

    def _known(self, restrictions: Restrictions) -> Evidence:
        self.asked.add(restrictions)
        if restrictions not in self.evidence:
            self.replan({restrictions: 0 if self.glances else 2 * self.brief})
        return self.evidence[restrictions]

    def _replanned(self, restrictions: Restrictions, work: int, tick: Tick) -> Evidence:
        planner = replace(self.learnt.planner, restrictions=restrictions)
        glance = min(_GLANCE, self.brief) + _TO_GLANCE * work
        unplanned = self._rollouts(planner, 0, glance, lambda _: tick(0))
        if not work:
            return Evidence(unplanned)
        return Evidence(unplanned, self._rollouts(planner, work, _TO_SCORE * work, tick), work)

    def _rollouts(
        self, planner: Planner, work: int, scoring: float, tick: Callable[[float], None]
    ) -> Rollouts:
        most = self.effort.most_fights
        key = digest_of([repr(planner.restrictions), work, scoring, most])
        if self._kept and key in self._kept:
            return Rollouts(**self._kept[key])
        planner = planner.after(work, tick) if work else planner
        # Under slips or secrets a price is a difference of scores, and no sum of regrets.
        for_regret = not (work or any(self.game.slips) or self._planner.plans_secrets)
        found = roll_out(planner, scoring, most, lambda _: tick(1), for_regret=for_regret)
        if self._kept is not None:
            self._kept[key] = asdict(found)
        return found
