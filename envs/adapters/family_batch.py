"""Fights of a family: each is of a member of its own."""

import warnings
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..engine.game import Game
from ..engine.jit.memory import Ints, Reals
from ..engine.sampling.sampler import WAIT
from ..engine.streams import uniform
from ..errors import InputError
from .batch import Batch, Buffers, Flags, Outcome, Setup
from .endings import FinalInfo
from .family import Changes, Family, as_changes
from .observers.flat import Flat, Masks, Observations, blank_like, put_rows


class FamilySetup:
    """Sets each member up when it is first met, and numbers them in that order."""

    def __init__(self, family: Family, set_up: Callable[[Game], Setup], fixed: Changes) -> None:
        self.family, self._set_up, self.fixed = family, set_up, family._checked(fixed)
        self.setups: list[Setup] = []
        self.changes: list[Changes] = []
        self._numbers: dict[str, int] = {}
        self.number_of(family._longest)  # so that the first setup has room for any fight

    def draw(self, seed: int, wanted: Changes) -> int:
        """From the number that starts the fight, but apart from its dice."""
        members = self.family.members
        return self.number_of(members[int(uniform(~seed) * len(members))] | self.fixed | wanted)

    def number_of(self, changes: Changes) -> int:
        key = repr(sorted(changes.items()))
        if key not in self._numbers:
            self.setups.append(self._set_up(self.family._member(changes)))
            self.changes.append(changes)
            self._numbers[key] = len(self._numbers)
        return self._numbers[key]


class FamilyBatch(Batch):
    """Steps the fights of each member together, in a batch of that member's own."""

    _BY_FIGHT = (*Batch._BY_FIGHT, "_members")

    def __init__(self, plan: FamilySetup, size: int) -> None:
        super().__init__(plan.setups[0], size)
        self._plan, self._members = plan, np.zeros(size, np.int64)
        self._batches: dict[int, Batch] = {}
        self._wanted: Changes = {}

    def reset_as(self, wanted: Changes, seeds: Ints, only: Flags | None = None) -> Outcome:
        self._wanted = self._plan.family._checked(wanted)
        try:
            return self.reset(seeds, only)
        finally:
            self._wanted = {}

    def q_values(self, sides: Ints) -> Reals:
        found: Reals = self._gathered(lambda rows, batch: batch.q_values(sides[rows]))
        return found

    def final_info(self, has_ended: Flags, sides: Ints) -> FinalInfo:
        found: FinalInfo = self._gathered(
            lambda rows, batch: batch.final_info(has_ended[rows], sides[rows])
        )
        return found

    def advance(self, actions: Ints, buffers: Buffers) -> None:
        starting = (self.episodes.has_paid > 0) & (actions != WAIT)
        seeds = self.episodes.next_seed[starting].tolist()
        self._members[starting] = [self._plan.draw(each, self._wanted) for each in seeds]
        flat, masks, rewards, flags = buffers
        for rows, batch in self._by_member():
            own = batch.make_buffers()
            batch.advance(actions[rows], own)
            self.fights[rows, : batch.fights.shape[1]] = batch.fights
            flat[rows], masks[rows], rewards[rows], flags[:, rows] = own

    def _numbered(self, actions: NDArray[Any], masks: Masks) -> NDArray[Any]:
        found = self._gathered(
            lambda rows, batch: batch._numbered(actions[rows], masks[rows]).astype(object)
        )
        return np.array(found.tolist())

    def _engine_actions(self, actions: Ints) -> Ints:
        if self.observer.is_flat:
            return actions
        found: Ints = self._gathered(lambda rows, batch: batch._engine_actions(actions[rows]))
        return found

    def _shown(self, flat: Flat, masks: Masks) -> tuple[Observations, Masks]:
        if self.observer.is_flat:
            return flat, masks
        both = self._gathered(
            lambda rows, batch: dict(enumerate(batch._shown(flat[rows], masks[rows])))
        )
        return both[0], both[1]

    def _replies(self, flat: Flat, masks: Masks) -> Ints:
        assert self.setup.python_opponent
        if self.setup.python_opponent.sees_flat:  # so it can be asked about all members at once
            return super()._replies(flat, masks)

        def reply(rows: Ints, batch: Batch) -> Ints:
            batch.memories = self.memories[rows]
            actions = batch._replies(flat[rows], masks[rows])
            self.fights[rows, : batch.fights.shape[1]] = batch.fights
            self.memories[rows] = batch.memories
            return actions

        found: Ints = self._gathered(reply)
        return found

    def _gathered(self, work: Callable[[Ints, Batch], Any]) -> Any:
        """Each member's arrays, or dicts of them, as one with a row for each fight."""
        whole = None
        for rows, batch in self._by_member():
            found = work(rows, batch)
            whole = blank_like(found, len(self.fights)) if whole is None else whole
            put_rows(whole, rows, found)
        return whole

    def _by_member(self) -> Iterator[tuple[Ints, Batch]]:
        order = np.argsort(self._members, kind="stable")
        numbers, firsts = np.unique(self._members[order], return_index=True)
        for number, rows in zip(numbers.tolist(), np.split(order, firsts[1:]), strict=True):
            if number not in self._batches:
                self._batches[number] = Batch(self._plan.setups[number], 1)
            batch = self._batches[number]
            batch.fights = np.ascontiguousarray(self.fights[rows, : len(batch.setup.game.slots)])
            yield rows, batch


def batch_of(plan: Setup | FamilySetup, size: int) -> Batch:
    return FamilyBatch(plan, size) if isinstance(plan, FamilySetup) else Batch(plan, size)


def reset_with(
    batch: Batch, seeds: Ints, options: Mapping[str, Any] | None, only: Flags | None = None
) -> Outcome:
    wanted = member_wanted(options, isinstance(batch, FamilyBatch))
    if isinstance(batch, FamilyBatch):
        return batch.reset_as(wanted, seeds, only)
    return batch.reset(seeds, only)


def member_wanted(options: Mapping[str, Any] | None, is_family: bool) -> Changes:
    """What the `options` of a reset ask for."""
    if not options:
        return {}
    if unknown := [repr(name) for name in options if name != "overrides"]:
        warnings.warn(
            f"reset() ignores {', '.join(unknown)} in its options. It knows 'overrides', which "
            "picks a member of a tiltyard.Family.",
            stacklevel=3,
        )
    wanted = as_changes(options.get("overrides") or {})
    if wanted and not is_family:
        raise InputError(
            "This environment plays one scenario, so reset() cannot change it. Give overrides= "
            "when you make it, or make it with scenario=tiltyard.Family(base, {KEY: VALUES})."
        )
    return wanted
