"""Where states lead: each one's step, run with every roll or every option."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..flow import copy_fight, proceed
from ..game import Game
from ..jit.compiler import kernel
from ..jit.memory import WORD, Ints, Reals, halves, reals, words
from ..jit.views import View, layout
from ..machine import Machine
from ..picks import next_pick
from ..rolling import turn_odometer
from ..state import Header
from ..table import ENUMERATE, OVER, PASS
from .state_index import Finder, Packing, make_finder

_RERUNS_PER_CALL = 500_000  # between which Ctrl-C is heard
_ENOUGH = 200_000  # outcomes, after which no further state is begun
_FIRST_ROOM, _FIRST_PLACES = 2**15, 2**11
_DONE, _PAUSED, _FULL, _CROWDED = range(4)  # why the kernel came back


class Outcomes(NamedTuple):
    """Those of some states, one after another. Rolls that lead to one state are one outcome."""

    ends: Ints  # where each state's end
    keys: Ints
    hashes: Ints
    chances: Reals
    reruns: int  # of steps, which is the work that they took


class CrampedError(Exception):
    """The keys were packed for a ruleset without plans, and this one has them."""


class _Job(View):
    # How far it has come
    done: int
    size: int
    first: int  # of the outcomes of the state that is under way
    reruns: int  # of its step so far
    action: int  # that it is to try next
    all_reruns: int
    # What it is given
    states: int
    most_reruns: int
    room: int
    places: int  # a power of two
    # Addresses
    seen: int  # by hash: an outcome's number + 1
    before: int
    ends: int
    keys: int
    hashes: int
    chances: int


_DONE_AT, _SIZE, _FIRST, _RERUNS, _, _ALL_RERUNS, _STATES = range(7)
_KEYS_AT = layout(Finder)["keys"].slot


def enumerating(game: Game, packing: Packing) -> Machine:
    machine, symmetry = Machine(game), packing.symmetry
    machine.table.mode = ENUMERATE
    machine.table.twins = symmetry.twins * symmetry.is_claimed
    return machine


class Expander:
    """Not for sharing between threads."""

    def __init__(self, game: Game, packing: Packing, should_stop: Callable[[], bool]) -> None:
        self.machine, self._should_stop = enumerating(game, packing), should_stop
        self._words = packing.key_words
        self._finder = make_finder(packing, np.zeros(0, np.int64))
        self._row, self._before = self.machine.blank.copy(), self.machine.blank.copy()
        self._make_room(_FIRST_ROOM, _FIRST_PLACES)

    def start(self, packing: Packing) -> Ints:
        """The key of the fight's first stop."""
        key = packing.key(self.machine.blank)
        has_stopped = self.machine.game.steps[packing.steps(key[None])[0]].stops
        return key if has_stopped else self.expand(key[None], 1).keys[0]

    def expand(self, keys: Ints, most_reruns: int) -> Outcomes:
        """It may stop short, and does at any state whose step needs over `most_reruns`."""
        return self.machine.hurry(lambda: self._expand(keys, most_reruns))

    def _expand(self, keys: Ints, most_reruns: int) -> Outcomes:
        job, ends = np.zeros(len(layout(_Job)), np.int64), np.empty(len(keys), np.int64)
        words(self._finder.address)[_KEYS_AT] = keys.ctypes.data
        self._row[:] = self.machine.blank  # a step that failed may have left anything
        self._seen[:], status = 0, _PAUSED
        while status != _DONE and not self._should_stop():
            room, places = len(self._hashes), len(self._seen)
            arrays = self._seen, self._before, ends, self._keys, self._hashes, self._chances
            job[_STATES:] = len(keys), most_reruns, room, places, *(a.ctypes.data for a in arrays)
            status = self.machine.run(_expand, job, self._finder.address, self._row)
            if Finder(self._finder.address, 0).is_cramped:
                raise CrampedError
            if status in (_FULL, _CROWDED):  # so that state is begun again
                kept = job[_SIZE] = job[_FIRST]
                job[_RERUNS], old = 0, (self._keys, self._hashes, self._chances)
                self._make_room(room << 2 * (status == _FULL), places << 2 * (status == _CROWDED))
                self._keys[:kept], self._hashes[:kept], self._chances[:kept] = (
                    each[:kept] for each in old
                )
        size, ends = ends[job[_DONE_AT] - 1] if job[_DONE_AT] else 0, ends[: job[_DONE_AT]]
        found = self._keys[:size].copy(), self._hashes[:size].copy(), self._chances[:size].copy()
        return Outcomes(ends, *found, int(job[_ALL_RERUNS]))

    def _make_room(self, room: int, places: int) -> None:
        self._keys, self._seen = np.empty((room, self._words), np.int64), np.zeros(places, np.int32)
        self._hashes, self._chances = np.empty(room, np.int64), np.empty(room)


@kernel
def _expand(root: int, fields: Ints, finder_address: int, row: Ints) -> int:
    """Go on from wherever the last call stopped."""
    fight, job = Header(row.ctypes.data, root), _Job(fields.ctypes.data, root)
    finder, table = Finder(finder_address, root), fight._table
    for _ in range(_RERUNS_PER_CALL):
        if job.reruns == 0:
            if job.done == job.states or job.size > _ENOUGH:
                return _DONE
            finder.unpack(job.done, fight._address)
            copy_fight(fight._address, Header(job.before, root))
            job.first, job.action, table.known = job.size, next_pick(fight, PASS, False), 0
        if job.reruns > job.most_reruns:
            return _DONE
        if job.size == job.room:
            return _FULL
        if 2 * (job.size - job.first) > job.places:
            return _CROWDED
        if fight._step != OVER:
            action, key = job.action, job.keys + WORD * finder.key_words * job.size
            table.rolled, table.chance = 0, 1.0
            proceed(fight, action)
            finder.normalise(fight)
            finder.check_and_pack(fight, key)
            copy_fight(job.before, fight)
            hashed = finder.hash_of(key)
            if action != PASS or not _merge(job, finder, key, hashed, table.chance):
                words(job.hashes)[job.size], reals(job.chances)[job.size] = hashed, table.chance
                job.size += 1
            job.reruns, job.action = (
                job.reruns + 1,
                next_pick(fight, action, False) if action else PASS,
            )
        if job.action == PASS and not turn_odometer(table):
            words(job.ends)[job.done] = job.size
            job.done, job.all_reruns, job.reruns = job.done + 1, job.all_reruns + job.reruns, 0
    return _PAUSED


def _merge(job: _Job, finder: Finder, key: int, hashed: int, chance: float) -> bool:
    """With an equal outcome of the same roll, if there is one. Earlier rolls' count as empty."""
    place, seen = hashed & job.places - 1, halves(job.seen)
    while seen[place] > job.first:
        other = seen[place] - 1
        if finder.are_equal(key, job.keys + WORD * finder.key_words * other):
            reals(job.chances)[other] += chance
            return True
        place = place + 1 & job.places - 1
    seen[place] = job.size + 1
    return False
