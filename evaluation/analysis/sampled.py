"""A fight as an agent plays it."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np

from ...envs.adapters.batch import draw_seeds
from ...envs.engine.agent import Agent
from ...envs.engine.fights import Columns, Fights, Pauses
from ...envs.engine.game import Game, Option
from ...envs.engine.jit.memory import Ints, Reals
from ...envs.engine.restrictions import Restrictions
from ...envs.engine.ruleset import Roll
from ...envs.engine.scenario import Kind
from ...envs.engine.table import OVER
from ...envs.parallel import side_by_side
from ..matches.rollouts import MOST_FIGHTS_PER_FIGURE, Arena, Record, lead_of
from ..results.estimates import FIRST_FIGHTS, Estimate, Z, mean_of
from .base import (
    Advice,
    Analysis,
    Partings,
    Policy,
    Secrecy,
    Situations,
    Team,
    luck_at,
    rolling_steps,
)
from .course import BATCHES, Course
from .cues import Cues
from .positions import Tally, describe, tally

FIGHTS = 4000
_MOST_SITUATIONS = 40_000
_CONTINUATIONS = 32  # from each of two outcomes of a roll
_ROLLOUTS_FOR_ODDS = 400
_ROWS_AT_ONCE = 4096


# Sampling goes on until the dice leave no more doubt than the larger of these.
_LEAST_MARGIN, _SHARE_OF_FIGURE = 0.08, 0.03
_FIGHTS_TO_SCORE = 20_000


class SampledAnalysis(Analysis):
    """Its intervals are for the dice alone, and nobody re-plans for a restriction."""

    is_exact = False
    mistakes = 0.0  # the points by which its play may move a score
    _most_stops = 2_000_000  # that are kept. Fights that drag on are sampled less

    def __init__(
        self,
        game: Game,
        agent: Agent | tuple[Agent, Agent],
        seed: int,
        most_fights: int | None = None,
    ) -> None:
        """With one agent for both sides, or one for each."""
        self.game, self._seed = game, seed
        self._agents = (agent, agent) if isinstance(agent, Agent) else agent
        self._most = max(BATCHES, min(FIGHTS, most_fights or FIGHTS))
        self._most_per_figure = most_fights or MOST_FIGHTS_PER_FIGURE
        self._cues: dict[tuple[Kind, int], Cues] = {}
        self._arena = Arena(game, *self._agents)
        self._records: dict[Restrictions, Record] = {}
        self._free = self._record(range(0), 0, 0)

    @property
    def agent(self) -> Agent:
        return self._agents[0]

    @property
    def agents(self) -> tuple[Agent, Agent]:
        return self._agents

    @cached_property
    def course(self) -> Course:
        steps, choosers, offered, actions, tallies, owners, nexts = [], [], [], [], [], [], []
        count, stall = len(self._seeds), None
        latest, results, stops = np.zeros(count, np.int64), np.zeros(count), 0
        for fights, rows, pauses in self._walk(self._fights(), self._seeds):
            # Fights pause in step, so each of these nodes follows one in the last lot.
            nodes = stops + np.arange(len(fights))
            if stops:
                nexts.append((latest[fights], nodes))
            latest[fights], results[fights], stops = nodes, pauses.results, stops + len(fights)
            steps.append(Columns(rows).step_number.astype(np.int16))
            choosers.append((Columns(rows).chooser + 1).astype(np.int8))
            offered.append(pauses.legal)
            actions.append(pauses.advice.astype(np.int16))
            tallies.append(tally(self.game, rows))
            owners.append(fights)
            if (stalled := ~pauses.going & (steps[-1] != OVER)).any():
                stall = stall or describe(self.game, rows[stalled.argmax()])
        backwards = np.arange(stops)[::-1]
        sources, targets = (np.concatenate(each)[::-1] for each in zip(*nexts, strict=True))
        owner = np.concatenate(owners)[::-1]
        return Course(
            game=self.game,
            fights=count,
            stall=stall,
            steps=np.concatenate(steps)[backwards],
            choosers=np.concatenate(choosers)[backwards],
            offered=np.concatenate(offered)[backwards],
            tally=Tally.joined(tallies).at(backwards),
            values=results[owner],
            starts=(backwards < count) / count,
            visits=np.full(stops, 1 / count),
            batches=(owner % BATCHES).astype(np.int16),
            sources=stops - 1 - sources,
            targets=stops - 1 - targets,
            chances=np.ones(len(sources)),
            actions=np.concatenate(actions)[sources],
            mistakes=self.mistakes,
        )

    def partings(self, seed: int) -> Partings:
        """Of the same fights as `course`."""
        walk = self._walk(self._fights([self.game.interlude]), self._seeds)
        return Partings(
            np.concatenate([rows.copy() for _, rows, _ in walk]), None, None, self.mistakes
        )

    def luck(self) -> dict[Roll, Estimate]:
        """One roll of each fight is made twice, and both outcomes are played out on shared dice.

        The product of two such continuations' differences is, on average, the square of the
        difference in value. So the estimate needs no model of the value, and has no bias from one.
        """
        random, player = np.random.default_rng([self._seed, 1]), self._fights()
        count = len(self._seeds)
        chosen, rolls = player.openings(count), np.zeros(count)
        is_roll = rolling_steps(self.game)
        for fights, rows, pauses in self._walk(player, self._seeds):
            chancy = is_roll[Columns(rows).step_number] | Columns(rows).is_secret
            rolls[fights] += chancy & pauses.going
            kept = chancy & pauses.going & (random.random(len(fights)) * rolls[fights] < 1)
            chosen[fights[kept]] = rows[kept]
        ends = []
        seeds = draw_seeds(random, count * _CONTINUATIONS).reshape(count, -1)
        for _ in range(2):
            rows = chosen.copy()
            player.go_on(rows, player.deal(rows, draw_seeds(random, count)).advice)
            ends.append(self._play_out(rows, seeds))
        gaps = ends[0] - ends[1]
        products = gaps.sum(1) ** 2 - (gaps**2).sum(1)
        variances = rolls * products / (2 * _CONTINUATIONS * (_CONTINUATIONS - 1))
        steps = Columns(chosen).step_number * (rolls > 0)
        kinds = luck_at(self.game, steps, Columns(chosen).is_secret)
        parts = {roll: max(0.0, float(variances[where].sum())) for roll, where in kinds.items()}
        whole, found = sum(parts.values()), {}
        for roll, where in kinds.items() if whole else ():
            share = parts[roll] / whole
            margin = Z * float(np.sqrt(((variances * (where - share)) ** 2).sum())) / whole
            found[roll] = Estimate(share, max(0.0, share - margin), min(1.0, share + margin))
        return found

    def situations(self, kind: Kind, step: int) -> Situations | None:
        course, actions = self.course, len(self.game.action_names)
        met = ((course.steps == step) & np.isin(course.choosers - 1, kind.fighters)).sum()
        if not met:
            return None
        seeds = self._seeds[: max(1, len(self._seeds) * _MOST_SITUATIONS // met)]
        lots = [
            (rows[pauses.going], pauses.legal[pauses.going], pauses.advice[pauses.going])
            for _, rows, pauses in self._walk(self._fights([step], kind.fighters), seeds)
        ]
        rows, legal, advice = map(np.concatenate, zip(*lots, strict=True))
        if not len(rows):
            return None
        cues = self._cues[kind, step] = Cues(self.game, rows)
        picks = np.eye(actions)[advice]
        return Situations(
            cues=cues,
            seen=cues.read(rows),
            legal=legal,
            weights=np.full(len(rows), 1 / len(seeds)),
            stray_weights=None,
            picks=picks,
            regrets=1 - picks,
            is_secret=bool(Columns(rows).is_secret.any()),
        )

    def cost(self, kind: Kind, policies: Mapping[int, Policy]) -> Estimate:
        """Against the agent, who does not adapt to the policies."""
        player = self._fights(list(policies), kind.fighters)
        random, results = np.random.default_rng([self._seed, 2]), np.zeros(len(self._seeds))
        for fights, rows, pauses in self._walk(player, self._seeds):
            results[fights] = pauses.results
            for step, policy in policies.items():
                asked = pauses.going & (Columns(rows).step_number == step)
                if policy.leaves_exits:
                    asked &= ~self.game.is_exit[pauses.advice]
                if asked.any():
                    seen = self._cues[kind, step].read(rows[asked])
                    running = policy.chances(seen, pauses.legal[asked]).cumsum(1)
                    luck = random.random((len(running), 1)) * running[:, -1:]
                    pauses.advice[asked] = (running > luck).argmax(1)
        losses = 50 * (self._results - results) * (-1 if kind.side else 1)
        return mean_of(losses, -100, 100).widened(self.mistakes, -100, 100)

    def odds(self, rows: Ints) -> list[Estimate]:
        rollouts = min(_ROLLOUTS_FOR_ODDS, self._most)
        seeds = draw_seeds(np.random.default_rng([self._seed, 3]), rollouts)
        ends = self._play_out(rows, np.tile(seeds, (len(rows), 1)))
        return [
            Estimate(*[float(each[0])] * 3) if step == OVER else mean_of(each, 0, 100)
            for each, step in zip(50 + 50 * ends, Columns(rows).step_number, strict=True)
        ]

    def advise(self, row: Ints, actions: list[int], side: int, secrecy: Secrecy | None) -> Advice:
        if secrecy:  # fights played on from here would use the enemy's pick
            return Advice(int(self._fights().deal(row.copy(), np.zeros(1, int)).advice[0]), {}, {})
        seeds = np.tile(self._seeds, (len(actions), 1))
        scores = 50 * (1 - 2 * side) * self._play_out(self.after_each(row, actions), seeds)
        best = scores.mean(1).argmax()
        costs = [mean_of(scores[best] - each, -100, 100) for each in scores]
        return Advice(actions[best], dict(zip(actions, costs, strict=True)), {})

    @property
    def score(self) -> Estimate:
        return mean_of(self._free.scores(self._enough), 0, 100)

    def score_under(self, restrictions: Restrictions) -> Estimate:
        return mean_of(self._record_under(restrictions).scores(self._enough), 0, 100)

    def price(
        self,
        kind: Kind | Team,
        *,
        ban: int = 0,
        always: int = 0,
        given: int = 0,
        routine: tuple[int, ...] = (),
    ) -> Estimate:
        free = self._record(kind.fighters, given, 0)
        found = self._lead(
            kind.side, free, self._record(kind.fighters, given | ban, always, routine)
        )
        # A restriction cannot help. One that seems to shows a mistake at least that large.
        middle = max(0.0, found.middle)
        return Estimate(middle, max(0.0, found.low), middle + max(found.margin, -found.middle))

    def lead(self, team: Team, habit: int, over: int) -> Estimate:
        """How much better the side does under one always-rule than under another."""
        return self._lead(team.side, *(self._record(team.fighters, 0, h) for h in (habit, over)))

    def picked(self, kind: Kind, option: Option) -> float | None:
        course = self.course
        asked = np.isin(course.choosers[course.sources] - 1, kind.fighters)
        offers = np.count_nonzero(course.offered[course.sources[asked]] & option.bit)
        return np.count_nonzero(course.actions[asked] == option.action) / offers if offers else None

    def _lead(self, side: int, first: Record, second: Record) -> Estimate:
        most = self._most_per_figure
        fights = min(len(first), len(second)) or min(FIRST_FIGHTS, most)
        return lead_of(
            first, second, side, lambda x: max(_LEAST_MARGIN, _SHARE_OF_FIGURE * x), fights, most
        )

    def _record(
        self, fighters: range, ban: int, always: int, routine: Sequence[int] = ()
    ) -> Record:
        bound = Restrictions.on(self.game, fighters, ban=ban, always=always, routine=routine)
        return self._record_under(bound)

    def _record_under(self, restrictions: Restrictions) -> Record:
        return self._records.setdefault(restrictions, Record(self._arena, self._seed, restrictions))

    @cached_property
    def _enough(self) -> int:
        first = len(self._free.scores(min(FIRST_FIGHTS, self._most_per_figure)))
        return min(_FIGHTS_TO_SCORE, max(first, self._free.affordable), self._most_per_figure)

    @cached_property
    def _seeds(self) -> Ints:
        seeds = draw_seeds(np.random.default_rng(self._seed), self._most)
        stops = sum(len(fights) for fights, _, _ in self._walk(self._fights(), seeds[:BATCHES]))
        return seeds[: max(BATCHES, self._most_stops * BATCHES // stops)]

    @cached_property
    def _results(self) -> Reals:
        player = self._fights(())
        return player.deal(player.openings(len(self._seeds)), self._seeds).results

    def _fights(self, steps: Sequence[int] | None = None, choosers: range | None = None) -> Fights:
        return Fights(self.game, self.agents, steps, choosers)

    def _walk(self, player: Fights, seeds: Ints) -> Iterator[tuple[Ints, Ints, Pauses]]:
        """Each pause of each fight, and its end. The fights go on with `Pauses.advice`."""
        fights, rows = np.arange(len(seeds)), player.openings(len(seeds))
        pauses = player.deal(rows, seeds)
        while len(fights):
            yield fights, rows, pauses
            fights, rows = fights[pauses.going], rows[pauses.going]
            pauses = player.go_on(rows, pauses.advice[pauses.going])

    def _play_out(self, rows: Ints, seeds: Ints) -> Reals:
        """The result from each row with each of its seeds, as (rows, seeds)."""
        size = max(1, _ROWS_AT_ONCE // seeds.shape[1])

        def play(first: int) -> Reals:
            some = slice(first, first + size)
            copies = np.repeat(rows[some], seeds.shape[1], axis=0)
            return self._fights(()).deal(copies, seeds[some].ravel()).results

        return np.concatenate(side_by_side(play, range(0, len(rows), size))).reshape(seeds.shape)
