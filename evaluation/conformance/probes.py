"""Looks at single positions, which works for a fight of any size."""

import numpy as np

from ...envs.adapters.batch import draw_seeds
from ...envs.engine.fights import NOBODY, Fights, State
from ...envs.engine.game import Game
from ...envs.engine.jit.compiler import kernel
from ...envs.engine.jit.memory import WORD, Ints, Reals

MOST_OUTCOMES = 100_000

_STOPS_PER_FIGHT = 500
_EXIT_SHARE = 0.02  # or few fights would get past their first round


class Probe:
    def __init__(self, game: Game, random: np.random.Generator) -> None:
        self.fights, self._random = Fights(game), random

    def survey(self, stops: int) -> Ints:
        """A row for each roll, choice and ending that random play comes to."""
        rows, machine = self.fights.openings(stops), self.fights.machine
        machine.run(_survey, machine.blank, rows, draw_seeds(self._random, stops))
        return rows

    def enumerate(self, row: Ints) -> tuple[Ints, Reals] | None:
        """A hash and a chance for each outcome of the waiting roll. None if there are too many."""
        hashes, chances = np.empty(MOST_OUTCOMES, np.int64), np.empty(MOST_OUTCOMES)
        count = self.fights.machine.run(_rerun, row, row.copy(), False, hashes, chances)
        return (hashes[:count], chances[:count]) if count < MOST_OUTCOMES else None

    def sample(self, row: Ints, times: int) -> Ints:
        """The hashes of as many sampled outcomes."""
        hashes = draw_seeds(self._random, times)
        self.fights.machine.run(_rerun, row, row.copy(), True, hashes, np.ones(times))
        return hashes

    def after(self, row: Ints, action: int) -> Ints:
        """The next stop after a choice."""
        later = row.copy()
        self.fights.machine.run(lambda _: self.fights.state(later).step(action))
        return later


@kernel
def _survey(root: int, blank: Ints, rows: Ints, seeds: Ints) -> None:
    began = 0
    for stop in range(len(rows)):
        fight = State(rows.ctypes.data + WORD * stop * rows.shape[1], root)
        if stop > began:
            fight.copy_from(fight.address - WORD * fight.width)
        if stop == began or fight.is_finished or stop - began == _STOPS_PER_FIGHT:
            fight.start(blank.ctypes.data, int(seeds[stop]))
            began = stop
        elif fight.chooser != NOBODY and fight.staying_count and fight.random() > _EXIT_SHARE:
            fight.step(fight.staying_pick(int(fight.random() * fight.staying_count)))
        else:
            fight.step(fight.legal_pick(int(fight.random() * fight.legal_count)))
        fight.check_ranges()


@kernel
def _rerun(root: int, row: Ints, work: Ints, samples: bool, hashes: Ints, chances: Reals) -> int:
    """To sample, `hashes` comes in holding a seed for each run."""
    fight, after = State(row.ctypes.data, root), State(work.ctypes.data, root)
    for run in range(len(hashes)):
        if samples:
            after.sample_outcome(fight, int(hashes[run]))
        else:
            chances[run] = after.next_outcome(fight, run == 0)
        if chances[run] < 0:
            return run
        after.check_ranges()
        hashes[run] = after.key
    return len(hashes)
