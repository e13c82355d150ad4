"""What an environment's `info` says at the end of a fight."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..engine.fights import State
from ..engine.game import Flags, Game
from ..engine.jit.compiler import kernel
from ..engine.jit.memory import WORD, Ints, count_bits, lowest_bit
from ..engine.machine import Machine
from ..engine.state import NO_WINNER

FinalInfo = dict[str, NDArray[Any]]

# As a report says how a side lost. The three that follow the first are numbered as their `Fate`.
_WAYS = ("in several ways", "put out", "retreat", "surrender", "both sides are gone", "truncated")
_SEVERAL, _BOTH_GONE, _TRUNCATED, _FIRST_DECLARED = 0, 4, 5, 6


def final_info(machine: Machine, fights: Ints, has_ended: Flags, sides: Ints) -> FinalInfo:
    """For a side of each fight. One that has not ended has False, None and 0."""
    (names, foes), count = _tables(machine.game), len(fights)
    won, ways, rounds = (
        np.zeros(count, np.bool_),
        np.zeros(count, np.int64),
        np.zeros(count, np.int64),
    )
    machine.run(_read_endings, fights, has_ended, sides, foes, won, ways, rounds)
    return {"is_success": won, "ending": names.take(ways), "rounds": rounds}


@lru_cache(maxsize=64)
def _tables(game: Game) -> tuple[NDArray[Any], Ints]:
    declared = (name or "declared" for name in game.ruleset.endings)
    return np.array([None, *_WAYS, *declared], object), np.array([x.foes for x in game.encounters])


@kernel
def _read_endings(
    root: int,
    fights: Ints,
    has_ended: Flags,
    sides: Ints,
    foes: Ints,
    won: Flags,
    ways: Ints,
    rounds: Ints,
) -> None:
    for each in range(len(fights)):
        if not has_ended[each]:
            continue
        fight = State(fights.ctypes.data + WORD * each * fights.shape[1], root)
        winner, way = fight.winner, _BOTH_GONE
        if not fight.is_finished:
            winner, way = NO_WINNER, _TRUNCATED
        elif fight.ending >= 0:
            way = _FIRST_DECLARED + fight.ending
        elif winner != NO_WINNER:
            losers, fates = fight.heroes if winner else foes[fight.encounter], 0
            for number in range(fight.fighters):
                fates |= (losers >> number & 1) << fight.fighter(number).fate.value
            way = _SEVERAL if count_bits(fates) > 1 else lowest_bit(fates)
        won[each], ways[each], rounds[each] = winner == sides[each], 1 + way, fight.round
