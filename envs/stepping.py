"""Fights that an agent plays on both sides, and that pause wherever someone wants to look."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .batch import MAX_ROUNDS
from .engine.agent import Agent
from .engine.compiler import kernel
from .engine.flow import check_ranges, legal_actions, proceed, result
from .engine.game import Game
from .engine.machine import Machine
from .engine.memory import WORD, Ints, Reals
from .engine.sampler import ask_agent, deal_dice, open_round
from .engine.state import Header, header_field
from .engine.table import OVER, PASS


class Pauses(NamedTuple):
    """Where each fight stands."""

    going: NDArray[np.bool_]  # false once it is over, or has run out of rounds
    legal: Ints  # as bits of actions
    advice: Ints  # the agent's pick, or `PASS` at a roll
    results: Reals


class Stepper:
    """Not for sharing between threads."""

    def __init__(
        self,
        game: Game,
        agents: Sequence[Agent],
        steps: Sequence[int] | None = None,
        choosers: Sequence[int] | None = None,
    ) -> None:
        """Fights pause at these steps, and at a choice only for these fighters. None is all."""
        self.machine = Machine(game)
        for side, agent in enumerate(agents):
            self.machine.seat(agent, side)
        stops = [plan.stops or plan.decision >= 0 for plan in game.steps]
        self._watched = np.array(stops) & (steps is None or np.isin(range(len(stops)), steps))
        self._choosers = -1 if choosers is None else sum(1 << number for number in choosers)

    def openings(self, count: int) -> Ints:
        return np.tile(self.machine.blank, (count, 1))

    def deal(self, rows: Ints, seeds: Ints) -> Pauses:
        """Give the fights new dice from here on, and bring each to its first pause."""
        header_field(rows, "_seed")[:] = seeds
        return self._run(rows, np.full(len(rows), PASS), True)

    def go_on(self, rows: Ints, actions: Ints) -> Pauses:
        """Take a legal action in each fight, or make its roll, and play to the next pause."""
        return self._run(rows, actions, False)

    def _run(self, rows: Ints, actions: Ints, is_new: bool) -> Pauses:
        count = len(rows)
        pauses = Pauses(np.empty(count, np.bool_), *np.empty((2, count), np.int64), np.empty(count))  # type: ignore[call-arg]
        self.machine.run(_to_pause, rows, actions, is_new, self._watched, self._choosers, pauses)
        return pauses


@kernel
def _to_pause(
    root: int,
    rows: Ints,
    actions: Ints,
    is_new: bool,
    watched: NDArray[np.bool_],
    choosers: int,
    pauses: Pauses,
) -> None:
    for row in range(len(rows)):
        fight = Header(rows.ctypes.data + WORD * row * rows.shape[1], root)
        if is_new:
            deal_dice(fight, 0)
        action, may_pause, going = actions[row], is_new, False
        while fight._step != OVER:
            opens_round = fight._table.steps[fight._step].opens_round
            if opens_round and fight._round == MAX_ROUNDS:
                break
            if may_pause:
                action = ask_agent(fight, legal_actions(fight)) if fight._chooser else PASS
                if watched[fight._step] and (choosers << 1 | 1) >> fight._chooser & 1:
                    going = True
                    break
            if opens_round:
                open_round(fight)
            proceed(fight, action)
            may_pause = True
        check_ranges(fight)
        pauses.going[row], pauses.legal[row] = going, legal_actions(fight)
        pauses.advice[row], pauses.results[row] = action, result(fight)
