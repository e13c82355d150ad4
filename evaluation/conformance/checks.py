"""The checks. Each says what it looked at, raises `Breach`, or gives None if it does not apply."""

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

import numpy as np

from ...agents.at_random import RandomAgent
from ...agents.exact.solver import Solver
from ...agents.exact.tabular_agent import OptimalAgent
from ...agents.scripted import ScriptedAgent
from ...envs.adapters.batch import draw_seeds, look_at
from ...envs.engine.fights import NOBODY, Columns
from ...envs.engine.game import Game
from ...envs.engine.jit.memory import Ints, Reals
from ...envs.engine.restrictions import Restrictions
from ...envs.engine.state import Step
from ...envs.errors import TooLargeError
from ...envs.scenarios.validation import from_document
from ..matches.rollouts import Arena
from .probes import Probe

_STOPS = 20_000
_POSITIONS_PER_ROLL = 12
_SAMPLES = 20_000
_FIGHTS = 10_000
_ROUNDS = 30
_SECRETS = 100
_ROWS_AT_ONCE = 20_000
_FALSE_ALARMS = 1e-7  # the chance that one sampled comparison fails on sound rules
_SIGMAS = math.sqrt(2 * math.log(2 / _FALSE_ALARMS))
_ROUNDING = 1e-9


class Breach(Exception):  # noqa: N818 - it is a finding, not an error of ours
    """What a ruleset got wrong."""


class Checks:
    def __init__(self, game: Game, seed: int, max_memory: str | float) -> None:
        self._game, self._max_memory = game, max_memory
        self._random = np.random.default_rng(seed)
        self._probe = Probe(game, self._random)

    @cached_property
    def solver(self) -> Solver | None:
        with suppress(TooLargeError):
            return Solver(self._game, self._max_memory)
        return None

    def chances(self) -> str:
        totals = [(name, chances.sum()) for name, _, _, chances in self._rolls]
        count = len(totals)
        if self.solver:
            graph = self.solver.graph
            rolls = np.flatnonzero((graph.choosers == 0) & (np.diff(graph.edges) > 0))
            sums = np.add.reduceat(np.append(graph.chances, 0.0), graph.edges[:-1])[rolls]
            worst, count = np.argsort(np.abs(sums - 1))[-1:], len(rolls)
            totals += [(self._name(graph.steps[rolls[each]]), sums[each]) for each in worst]
        for name, total in totals:
            if not abs(total - 1) < _ROUNDING:
                raise Breach(f"The chances of step '{name}' add up to {total:.9g}.")
        return f"{count:,} rolls{self._too_wide}"

    def sampling(self) -> str:
        for name, row, hashes, chances in self._rolls:
            sampled, order = np.sort(self._probe.sample(row, _SAMPLES)), np.argsort(hashes)
            if not np.isin(sampled, hashes).all():
                raise Breach(f"Step '{name}' sampled an outcome that enumerating it never gave.")
            ends = np.searchsorted(hashes[order], hashes[order], "right") - 1
            seen = np.searchsorted(sampled, hashes[order], "right") / _SAMPLES
            # The Dvoretzky-Kiefer-Wolfowitz bound, which holds however many outcomes there are
            if np.abs(seen - chances[order].cumsum()[ends]).max() > _SIGMAS / 2 / _SAMPLES**0.5:
                raise Breach(f"Step '{name}' samples its outcomes at other rates than it lists.")
        looked = f"{len(self._rolls)} rolls, {_SAMPLES:,} times each{self._too_wide}"
        if self.solver is None:
            return looked
        optimal = OptimalAgent(self.solver)
        for heroes, foes in ((optimal, RandomAgent()), (RandomAgent(), optimal), (optimal,) * 2):
            played = Arena(self._game, heroes, foes).play(draw_seeds(self._random, _FIGHTS))
            exact, mean = self.solver.best_response(heroes, foes), played.results.mean()
            margin = _margin(played.results) + played.unfinished / _FIGHTS
            if not exact.lower - margin <= mean <= exact.upper + margin:
                raise Breach(f"Sampled fights gave {mean:.4f}, and the solver {exact.middle:.4f}.")
        return f"{looked}; and {3 * _FIGHTS:,} whole fights against the solver"

    def masks(self) -> str:
        everything, fighters = 2 ** len(self._game.action_names) - 1, self._everyone
        for restrictions in (
            Restrictions.on(self._game, fighters),
            Restrictions.on(self._game, fighters, ban=everything),
            Restrictions.on(self._game, fighters, always=self._game.exits),
        ):
            rows = self._stops.copy()
            blank, opening = (self._probe.fights.openings(1, x)[0] for x in (None, restrictions))
            changed = opening != blank
            rows[:, changed] = opening[changed]
            if not look_at(self._game, rows).masks.any(axis=1).all():
                raise Breach("A position has no legal action.")
        return f"{_STOPS:,} positions, with and without restrictions"

    def bounds(self) -> str:
        count = 0
        for rows in (self._stops, *self._choices()):
            seen = look_at(self._game, rows).observations
            if not ((seen >= 0) & (seen <= 1)).all():
                raise Breach("An observation is outside 0 to 1.")
            count += len(rows)
        return f"{count:,} positions"

    def distinctness(self) -> str:
        """Two choices may look alike only if they differ in nothing but the enemy's secrets."""
        game, found = self._game, []
        is_state = np.array([slot.is_state for slot in game.slots])
        is_secret = np.array([slot.is_secret for slot in game.slots])
        heroes_end = len(game.fight_slots) + game.scenario.headcounts[0] * len(game.fighter_slots)
        is_foes = np.arange(len(game.slots)) >= heroes_end
        salts = draw_seeds(self._random, max(len(game.slots), game.observation.width)) | 1
        for rows in self._choices():
            foes_choose = Columns(rows).chooser >= game.scenario.headcounts[0]
            veiled = is_secret & (is_foes != foes_choose[:, None])
            known = rows * (is_state & ~(veiled & Columns(rows).is_secret[:, None]))
            seen = look_at(game, rows).observations.view(np.int32).astype(np.int64)
            seen ^= seen >> 23  # a float's low bits are mostly 0, which would weaken the hash
            found.append([each @ salts[: each.shape[1]] for each in (seen, known)])
        sights, states = np.concatenate(found, axis=1)
        if (alike := len(np.unique(states)) - len(np.unique(sights))) > 0:
            raise Breach(f"{alike:,} choices look just like another that is not the same.")
        return f"{len(np.unique(states)):,} different choices"

    def secrecy(self) -> str | None:
        """Whatever one side picks in secret, the other must see, be offered and do the same."""
        rows = self._stops[Columns(self._stops).is_secret]
        rows = rows[Columns(rows).chooser != NOBODY][:_SECRETS]
        for row, mask in zip(rows, look_at(self._game, rows).masks, strict=True):
            replies = [
                self._other_sides_turn(row, action) for action in np.flatnonzero(mask).tolist()
            ]
            asked = np.array([reply for reply in replies if reply is not None])
            if len(asked) == 0:
                continue
            seen = look_at(self._game, asked)
            if len(asked) < len(replies) or np.ptp(seen.masks, axis=0).any():
                raise Breach("The options of one side show what the other picked in secret.")
            if (columns := np.flatnonzero(np.ptp(seen.observations, axis=0))).size:
                feature = self._game.feature_names[columns[0]]
                raise Breach(f"'{feature}' shows a secret pick. Declare that field `secret()`.")
            for script in self._game.ruleset.scripts:
                if len({self._scripted_pick(script, each) for each in asked}) > 1:
                    raise Breach(f"The script '{script}' looks at the other side's secret pick.")
        return f"{len(rows)} secret choices" if len(rows) else None

    def bans(self) -> str | None:
        if self.solver is None or any(self._game.slips):  # banning a trap helps one who slips
            return None
        free, count = self.solver.value(), 0
        for kind in self._game.scenario.kinds:
            for option in self._game.contested(self.solver.offer_sets(kind.fighters)):
                text = f"{kind.key}:{option}"
                bound = self.solver.value(Restrictions.parse(self._game, [text], []))
                gain = free.lower - bound.upper if kind.side else bound.lower - free.upper
                if gain > _ROUNDING:
                    raise Breach(f"Banning {text} gains that side {50 * gain:.3g} points.")
                count += 1
        return f"{count} bans"

    def swapping(self) -> str | None:
        scenario = self._game.scenario
        rules = scenario.ruleset.turned_round(scenario.rules)
        if rules is None or not scenario.favours_neither:
            return None
        document = scenario.to_dict()
        document |= {"heroes": document["foes"], "foes": document["heroes"]}
        swapped = Game(from_document(document | {"rules": rules}, scenario.name))
        if self.solver:
            same = swapped.scenario == scenario
            ours = self.solver.value()
            theirs = ours if same else Solver(swapped, self._max_memory).value()
            total, margin = ours.middle + theirs.middle, _ROUNDING
            margin += (ours.upper - ours.lower + theirs.upper - theirs.lower) / 2
        else:
            results = self._random_play(self._game) + self._random_play(swapped)
            total, margin = float(results.mean()), _margin(results)
        if abs(total) > margin:
            raise Breach(f"The values of the fight and of its swap add up to {total:.3g}, not 0.")
        return "exactly" if self.solver else f"{_FIGHTS:,} fights of random play, each way round"

    @property
    def _everyone(self) -> range:
        return range(len(self._game.scenario.sheets))

    @cached_property
    def _stops(self) -> Ints:
        return self._probe.survey(_STOPS)

    @cached_property
    def _rolls(self) -> list[tuple[str, Ints, Ints, Reals]]:
        """Some positions of each roll: the step's name, the row, and its outcomes."""
        found, steps = [], Columns(self._stops).step_number
        is_state = [slot.is_state for slot in self._game.slots]
        for step, definition in self._game.ruleset.steps.items():
            rows = self._stops[steps == step] if definition.roll else self._stops[:0]
            drawn, too_wide = self._random.permutation(rows)[:_POSITIONS_PER_ROLL], set[int]()
            for row in drawn[np.unique(drawn[:, is_state], axis=0, return_index=True)[1]]:
                # What makes a roll too wide is how many make it, and finding that out is slow.
                if (standing := int(Columns(row[None]).standing[0]).bit_count()) in too_wide:
                    continue
                if outcomes := self._probe.enumerate(row):
                    found.append((self._name(step), row, *outcomes))
                else:
                    too_wide.update(range(standing, len(self._everyone) + 1))
        return found

    @property
    def _too_wide(self) -> str:
        steps, listed = self._game.ruleset.steps, {name for name, *_ in self._rolls}
        met = [Step(step) for step in np.unique(Columns(self._stops).step_number) if step in steps]
        left = [
            name for step in met if steps[step].roll and (name := self._name(step)) not in listed
        ]
        return f", but not {' or '.join(left)}, which has too many outcomes" if left else ""

    def _choices(self) -> Iterator[Ints]:
        """Every choice if the fight is solved, and else those that random play came to."""
        if self.solver is None:
            yield self._stops[Columns(self._stops).chooser != NOBODY]
            return
        nodes = np.flatnonzero(self.solver.graph.choosers)
        for first in range(0, max(1, len(nodes)), _ROWS_AT_ONCE):
            yield self.solver.fights(nodes[first : first + _ROWS_AT_ONCE])

    def _other_sides_turn(self, row: Ints, action: int) -> Ints | None:
        side = self._probe.fights.state(row).side
        while True:
            row = self._probe.after(row, action)
            fight = self._probe.fights.state(row)
            if not fight.is_secret or fight.chooser == NOBODY:
                return None
            if fight.side != side:
                return row
            action = fight.legal_pick(0)

    def _scripted_pick(self, script: str, row: Ints) -> int:
        machine, fight = self._probe.fights.machine, self._probe.fights.state(row)
        machine.seat(ScriptedAgent(self._game.ruleset, script), fight.side)
        return machine.run(lambda _: fight.ask_agent())

    def _random_play(self, game: Game) -> Reals:
        staying = Restrictions.on(game, self._everyone, ban=game.exits)
        # A round cap treats both sides alike, and random play can be very slow to end a fight.
        arena = Arena(game, RandomAgent(), RandomAgent(), _ROUNDS)
        return arena.play(draw_seeds(self._random, _FIGHTS), staying).results

    def _name(self, step: int) -> str:
        if step == self._game.interlude:
            return "the next encounter"
        return self._game.ruleset.steps[Step(step)].function.__name__


def _margin(samples: Reals) -> float:
    """The second term allows for a rare result that no sample happened to show."""
    return float(_SIGMAS * samples.std() / len(samples) ** 0.5 + _SIGMAS**2 / len(samples))
