"""Learns a fight in stages, until the planner is good enough or the effort is spent."""

import hashlib
import math
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import NamedTuple

from ...envs.engine.game import Game
from ...training.planner import Planner, Seats
from ...training.planner_cache import Kept, PlannerCache
from ..results.base import Progress, quietly
from .deadline import Deadline
from .luck_adjusted import Rollouts, roll_out

# Work, in positions, of which a core makes about a million and a half in a second
USUAL_WORK = 80_000_000  # that a hard audit takes in all
_FIRST, _FIRST_WHEN_WARM, _LEAST_LATER, _LEAST = 4_000_000, 1_500_000, 6_000_000, 100_000
_GROWTH = 2.5  # of a stage, over all those before it
_TO_CHECK = 0.1  # of a stage's work, to see how well it has learnt
_USUAL, _GOOD = 36_000_000, 3.6  # it stops at this work, or this residual
# Unless the residual is still this high, and fell in the last stage by as much, or by this share
_ROUGH, _WELL_SPENT, _MOST = 4.5, 0.35, 200_000_000
_STILL = 0.5  # points between two stages' scores
_FOR_ONE_QUESTION = 0.37
_TIME_FOR_THE_FIRST, _TIME_FOR_ALL = 0.25, 0.55


@dataclass(frozen=True, kw_only=True)
class Effort:
    scale: float = 1.0  # of the usual work. A deadline sets it instead
    deadline: Deadline = field(default_factory=Deadline)
    most_fights: int | None = None  # for one figure
    seed: int = 0
    is_for_one_question: bool = False

    @property
    def is_timed(self) -> bool:
        return self.deadline.left < math.inf


class Learnt(NamedTuple):
    planner: Planner
    rollouts: Rollouts
    speed: float  # work in a second
    scale: float = 1.0  # of the usual work, that the effort came to

    @property
    def seconds(self) -> float:
        return self.planner.work / self.speed

    @property
    def digest(self) -> str:
        facts = self.planner.function.weights.tobytes() + repr(self.rollouts).encode()
        return hashlib.sha256(facts).hexdigest()[:20]


def cache_for(game: Game, players: Sequence[object], seed: int) -> PlannerCache | None:
    """None if a side is played by a folder, a model or a function, which may change unseen."""
    known = None, "random", *game.ruleset.scripts
    is_known = all(isinstance(each, str | None) and each in known for each in players)
    return PlannerCache(game, list(players), seed) if is_known else None


def learn(
    start: Planner,
    effort: Effort,
    cache: PlannerCache | None = None,
    progress: Progress = quietly,
    on_stage: Callable[[Learnt], None] | None = None,
) -> Learnt:
    """Each stage is kept, and is read back in place of the same work on the same weights."""
    seconds, ends = effort.deadline.left, effort.deadline.sooner(_TIME_FOR_ALL)
    first = max(_LEAST, int(_FIRST * min(1.0, 4 * effort.scale)))

    def stage(planner: Planner, work: float, key: object, limit: float = math.inf) -> Learnt:
        if cache and (kept := cache.get(key)):
            return _recalled(start, kept)
        if not planner.work and cache and (kept := cache.nearest()):
            planner, work = _warmed(_recalled(start, kept).planner), min(work, _FIRST_WHEN_WARM)
        began, task = time.perf_counter(), "Learning the fight"
        after = planner.after(work, lambda done: progress(task, done), limit)
        spent = after.work - planner.work
        speed = spent / (time.perf_counter() - began)
        found = roll_out(after, _TO_CHECK * spent, effort.most_fights, lambda _: progress(task, 1))
        if cache:
            notes = {
                "work": after.work,
                "steps": after.steps,
                "speed": speed,
                "rollouts": asdict(found),
            }
            cache.put(key if spent >= work else [key, spent], Kept(after.function.knowledge, notes))
        return Learnt(after, found, speed)

    limits = effort.most_fights
    learnt = stage(start, first, [first, limits], _TIME_FOR_THE_FIRST * seconds)
    scale = learnt.speed * seconds / USUAL_WORK if effort.is_timed else effort.scale
    own, before = first, None
    while work := _next_stage(learnt, own, before, scale, effort):
        work = int(min(work, learnt.speed * ends.left / (1 + _TO_CHECK)))
        if work < own / 3:
            break
        if on_stage:
            on_stage(learnt._replace(scale=scale))
        before, own = learnt.rollouts, own + work
        learnt = stage(learnt.planner, work, [learnt.digest, work, limits])
    return learnt._replace(scale=scale)


def _next_stage(
    learnt: Learnt, own: int, before: Rollouts | None, scale: float, effort: Effort
) -> int:
    """Its work, or 0 for none. `before` is of the stage before the last, if there was one."""
    residual, done = learnt.rollouts.residual, learnt.planner.work
    is_brief = effort.is_for_one_question and not effort.is_timed
    usual = _USUAL * scale * (_FOR_ONE_QUESTION if is_brief else 1)
    if before is None:  # a plan that has not been found yet leaves no residual
        growth = _GROWTH if residual > _GOOD / 2 else 1
        return int(min(growth * own, max(usual - done, _LEAST_LATER * scale)))
    # Nor does a way to win a chase that is only half found, but the score moves as it is found.
    now = learnt.rollouts
    is_moving = now.is_on_map and abs(now.score - before.score) > _STILL + now.margin
    if residual < _GOOD / math.sqrt(max(1.0, scale)) and not is_moving:
        return 0
    if usual - done > own / 3:
        return int(min(_GROWTH * own, usual - done))
    is_slowing = before.residual - residual < min(_ROUGH, _WELL_SPENT * before.residual)
    if is_brief or effort.is_timed or residual < _ROUGH or is_slowing:
        return 0
    return int(max(0, min(1.4 * done, _MOST * scale - done)))


def learn_from(
    like: Learnt, game: Game, seats: Seats, effort: Effort, progress: Progress
) -> Learnt:
    """A fight that is much like one that has been learnt, in a fraction of the work."""
    old = like.planner
    planner = Planner.knowing(game, old.function.knowledge, effort.seed, seats, old.work)
    work = max(_LEAST, min(old.work / 2, _LEAST_LATER * max(1.0, like.scale)))
    after = planner.after(work, lambda done: progress("Learning a fight like it", done))
    found = roll_out(after, 2 * _TO_CHECK * work, effort.most_fights)
    return Learnt(after, found, like.speed, like.scale / 5)


def _warmed(planner: Planner) -> Planner:
    """What it knows is of another fight, and so counts for less."""
    return replace(planner, work=planner.work // 2)


def _recalled(start: Planner, kept: Kept) -> Learnt:
    notes = kept.notes
    planner = Planner.knowing(start.game, kept.knowledge, start.seed, start.seats, notes["work"])
    rollouts = Rollouts(**notes["rollouts"])
    return Learnt(replace(planner, steps=notes["steps"]), rollouts, notes["speed"])
