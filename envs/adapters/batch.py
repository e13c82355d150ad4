"""Many fights of one game, stepped together. Every environment is a thin layer over this."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple, Protocol, Self

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from ..engine.agent import Agent
from ..engine.game import Game
from ..engine.jit.memory import Ints, Reals
from ..engine.machine import Machine
from ..engine.restrictions import Restrictions
from ..engine.sampling.narration import Narrator
from ..engine.sampling.sampler import BOTH_SIDES, ONLY_THE_SIDE, WAIT, observe_side, step_fights
from ..engine.table import MAX_ROUNDS, PASS
from ..errors import InputError, RulesError, require_whole
from ..parallel import Threads
from .endings import FinalInfo, final_info
from .episodes import Episodes
from .family import traits_of
from .observers import observer_of
from .observers.flat import Flat, Masks, Observations, put_rows, rows_of, sides_seeing

Flags = NDArray[np.bool_]


class PythonOpponent(Protocol):
    """One who is not compiled into the step, and so is asked about many fights at once."""

    memory: int  # how many numbers it keeps for each fight. They start at 0
    sees_flat: bool

    def choose(self, fights: Ints, flat: Flat, masks: Masks, memories: Flat) -> Ints:
        """It may change `memories`, and draw on the agents' random stream in `fights`."""


@dataclass(frozen=True)
class Setup:
    """What is played, and by whom."""

    game: Game
    opponent: Agent | None  # None when both sides are played from Python
    sides: tuple[int, ...] = (0,)  # the learner's, drawn anew for each fight
    max_rounds: int = MAX_ROUNDS
    strict: bool = False
    # Restrictions to draw from for each fight, with their weights. Observations then show them.
    restrictions: Sequence[tuple[Restrictions, float]] = ()
    python_opponent: PythonOpponent | None = None  # in place of `opponent`
    threads: int = 1
    # From some fights, the side that sees each and whether it has paid out: each action's value
    oracle: Callable[[Ints, Ints, Flags], Reals] | None = None
    observations: str = "flat"


class Buffers(NamedTuple):
    """What the compiled step fills in."""

    flat: Flat
    masks: Masks
    rewards: Reals
    flags: Flags  # (3, fights): terminated, truncated, illegal


class Outcome(NamedTuple):
    """Fresh arrays, with a row per fight."""

    observations: Observations
    masks: Masks
    rewards: Reals
    terminated: Flags
    truncated: Flags
    illegal: Flags
    sides: Ints  # who sees each

    @property
    def has_ended(self) -> Flags:
        return self.terminated | self.truncated

    @property
    def ended(self) -> Ints:
        return np.flatnonzero(self.has_ended)


class Batch:
    _BY_FIGHT: tuple[str, ...] = ("fights", "memories")

    def __init__(self, setup: Setup, size: int, *, narrate: bool = False) -> None:
        require_whole("num_envs", size, 1)
        require_whole("max_rounds", setup.max_rounds, 1)
        game, rival = setup.game, setup.python_opponent
        side = setup.sides[0] if (setup.opponent or rival) and len(setup.sides) == 1 else None
        self.setup, self.observer = setup, observer_of(game, setup.observations, side)
        self._width = len(game.feature_names)
        self.observation_space = self.observer.observation_space()
        if setup.restrictions:
            self._width = game.observation.restricted_width
            self.observation_space = spaces.Box(0.0, 1.0, (self._width,), np.float32)
        self.action_names = self.observer.action_names
        self.action_space: spaces.Discrete[np.int64] = spaces.Discrete(len(self.action_names))
        self.fights = np.zeros((size, len(game.slots)), np.int64)
        self.memories = np.zeros((size, rival.memory if rival else 0), np.float32)
        self._masks: Masks | None = None
        self._narrate, self._traits = narrate, traits_of(game)
        if not (self.observer.is_flat or (rival and rival.sees_flat)):
            self._width = ONLY_THE_SIDE
        self._attach()

    def _attach(self) -> None:
        """Make everything that holds an address, and so cannot be pickled."""
        setup = self.setup
        self._machines = [Machine(setup.game) for _ in range(setup.threads)]
        for machine in self._machines:
            machine.table.max_rounds = setup.max_rounds
            for side in (0, 1) if setup.opponent else ():
                machine.seat(setup.opponent, side)  # type: ignore[arg-type]
        self.machine = machine = self._machines[0]
        self._narrator = Narrator(machine, self.fights[0]) if self._narrate else None

        variants = [(each.opening(machine), weight) for each, weight in setup.restrictions]
        seats = [1 << side if setup.opponent else BOTH_SIDES | side << 2 for side in setup.sides]
        openings, weights = [], []
        for row, weight in variants or [(machine.blank, 1.0)]:
            for seat in seats:
                openings.append(row.copy())
                Episodes(openings[-1][None]).python_sides[:] = seat
                weights.append(weight)
        self._blanks, self._weights = np.array(openings), np.array(weights) / sum(weights)
        self.also_start_from(self._blanks[:0], 0.0)

    def also_start_from(self, positions: Ints, share: float) -> None:
        """Start this share of new fights from these rows of `fights`, not from the beginning."""
        extra = np.full(len(positions), share / max(1, len(positions)))
        totals = np.cumsum([*(1 - share) * self._weights, *extra])
        openings = np.concatenate([self._blanks, positions])
        self._starts = openings, totals / totals[-1], bool(self.setup.restrictions)

    def __getstate__(self) -> dict[str, Any]:
        state = {k: value for k, value in vars(self).items() if k not in ("machine", "_machines")}
        narrator = self._narrator
        return state | {"_narrator": narrator and (narrator.lines, narrator.held)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        # An unpickled array may be read-only.
        self.fights, self.memories = self.fights.copy(), self.memories.copy()
        self._attach()
        if self._narrator:
            self._narrator.lines[:], self._narrator.held[:] = state["_narrator"]

    @property
    def episodes(self) -> Episodes:
        return Episodes(self.fights)

    @property
    def has_started(self) -> bool:
        return self._masks is not None

    @property
    def masks(self) -> Masks:
        return self._require_a_fight().copy()

    @property
    def seats(self) -> Ints:
        """The learner's side in each fight."""
        return self.episodes.python_sides >> (1 if self.setup.opponent else 2)

    def q_values(self, sides: Ints) -> Reals:
        assert self.setup.oracle
        values = self.setup.oracle(self.fights, sides, self.episodes.has_paid > 0)
        return self.observer.shown_values(self.fights, values)

    def final_info(self, has_ended: Flags, sides: Ints) -> FinalInfo:
        """Before the fights that have ended start anew."""
        return final_info(self.machine, self.fights, has_ended, sides)

    def reset(self, seeds: Ints, only: Flags | None = None) -> Outcome:
        """Start each fight, or only some, from a random 64-bit number."""
        chosen = slice(None) if only is None else only
        self.episodes.next_seed[chosen] = seeds[chosen]
        self.episodes.has_paid[chosen] = True
        if self._narrator:
            self._narrator.lines.clear()
        actions = np.full(len(seeds), WAIT, np.int64)
        actions[chosen] = PASS
        return self.run(actions)

    def look(self) -> Outcome:
        """Every fight as it stands."""
        return self.run(np.full(len(self.fights), WAIT, np.int64))

    def look_at(self, fights: Ints) -> Outcome:
        """Other fights, each as its chooser sees it, or as the heroes do where nobody chooses."""
        self.fights = fights.copy()
        self.episodes.python_sides[:] = BOTH_SIDES
        return self.look()

    def step(self, actions: object, *, restart_at_once: bool = False) -> Outcome:
        """A fight whose end was reported starts anew in this step, unless it already has."""
        chosen = self._engine_actions(self._checked(actions))
        return self.run(chosen, restart_at_once=restart_at_once)

    def run(self, actions: Ints, *, restart_at_once: bool = False) -> Outcome:
        """As `step`, for the engine's own actions, unchecked. They may be `WAIT` or `TAKEN`."""
        flat, masks, rewards, flags = buffers = self.make_buffers()
        self._play(actions, buffers)
        seen, masks = self._shown(flat, masks)
        self._masks = masks.copy()
        outcome = Outcome(seen, masks, rewards, flags[0], flags[1], flags[2], sides_seeing(flat))
        if restart_at_once:
            self.restart(outcome, outcome.ended)
        return outcome

    def restart(self, outcome: Outcome, rows: Ints) -> Observations:
        """Start these ended fights anew, and show that in `outcome`. Gives what it showed."""
        last = rows_of(outcome.observations, rows)
        if len(rows):
            with self._some(rows) as ended:
                new = ended.run(np.full(len(rows), PASS, np.int64))
            put_rows(outcome.observations, rows, new.observations)
            outcome.masks[rows] = self._require_a_fight()[rows] = new.masks
            outcome.sides[rows] = new.sides
        return last

    def observe(self, side: int, fight: Ints | None = None) -> Flat:
        """A fight, by default the first, as either side sees it."""
        observation = np.empty(len(self.setup.game.feature_names), np.float32)
        self.machine.run(
            observe_side, self.fights[0] if fight is None else fight, side, observation
        )
        observation[self.setup.game.observation.width :] = self._traits
        return observation

    def story(self) -> str:
        """What has happened in the first fight since this was last asked."""
        if self._narrator is None:
            return ""
        lines = self._narrator.lines
        text = "".join(f"{line}\n" for line in lines)
        lines.clear()
        return text

    def _require_a_fight(self) -> Masks:
        if self._masks is None:
            raise InputError("No fight has started. Call reset() first.")
        return self._masks

    def _checked(self, actions: Any) -> Ints:
        masks = self._require_a_fight()
        chosen, count = np.asarray(actions), masks.shape[1]
        if chosen.dtype.kind in "UO" and chosen.size == len(self.fights):
            chosen = self._numbered(np.asarray(actions, object).ravel(), masks)
        if chosen.dtype.kind not in "iu" or chosen.size != len(self.fights):
            raise InputError(
                f"Give one whole number per fight ({len(self.fights)}) as the action, "
                f"not {chosen.size} of type {chosen.dtype}."
            )
        chosen = chosen.astype(np.int64).ravel()
        unsigned = chosen.view(np.uint64)
        if unsigned[unsigned.argmax()] >= count:  # far quicker than `max`
            raise InputError(f"Actions are numbered from 0 to {count - 1}.")
        if self.setup.strict:
            self._refuse_illegal(chosen, masks)
        return chosen

    def _numbered(self, actions: NDArray[Any], masks: Masks) -> NDArray[Any]:
        """With a number for each name, where the observations give names."""
        numbers = actions.tolist()
        for row, name in enumerate(numbers):
            if isinstance(name, str):
                numbers[row] = self.observer.named(self.fights[row], masks[row], name)
        return np.array(numbers)

    def _refuse_illegal(self, actions: Ints, masks: Masks) -> None:
        legal = masks[np.arange(len(actions)), actions] | self.episodes.has_paid
        if not legal.all():
            row, names = int(legal.argmin()), self.action_names
            allowed = ", ".join(f"{each} ({names[each]})" for each in np.flatnonzero(masks[row]))
            raise InputError(
                f"Action {actions[row]} ({names[actions[row]]}) is not legal in fight {row}. "
                f"Its action mask allows {allowed}."
            )

    def _engine_actions(self, actions: Ints) -> Ints:
        return self.observer.engine_actions(self.fights, actions)

    def _shown(self, flat: Flat, masks: Masks) -> tuple[Observations, Masks]:
        return self.observer.show(self.fights, flat, masks)

    def make_buffers(self) -> Buffers:
        size = len(self.fights)
        return Buffers(
            np.empty((size, self._width), np.float32),
            np.empty((size, len(self.setup.game.action_names)), np.int8),
            np.empty(size),
            np.empty((3, size), np.bool_),
        )

    @contextmanager
    def _some(self, rows: Ints) -> Iterator[Self]:
        """A batch of just these fights. What happens to them there happens here."""
        part = object.__new__(type(self))
        vars(part).update(vars(self), **{k: getattr(self, k)[rows] for k in self._BY_FIGHT})
        yield part
        for name in self._BY_FIGHT:
            getattr(self, name)[rows] = getattr(part, name)

    def _play(self, actions: Ints, buffers: Buffers) -> None:
        """Bring each fight to the learner's next choice."""
        if self.setup.python_opponent:
            self._play_with_replies(actions, buffers)
        else:
            self.advance(actions, buffers)
        if self._narrator and buffers.flags[:2, 0].any():
            self._narrator.lines.append(self._narrator.ending())

    def _play_with_replies(self, actions: Ints, buffers: Buffers) -> None:
        flat, masks, rewards, flags = buffers
        is_new = (self.episodes.has_paid > 0) & (actions != WAIT)
        self.memories[is_new] = 0
        self.advance(actions, buffers)
        paid, raised, seats = rewards.copy(), flags.copy(), self.seats
        while len(asked := np.flatnonzero(sides_seeing(flat) != seats)):
            replies = np.full(len(actions), WAIT, np.int64)
            with self._some(asked) as waiting:
                replies[asked] = waiting._replies(flat[asked], masks[asked])
            self.advance(replies, buffers)
            paid += rewards
            raised |= flags
        # One that ended before the learner's first choice pays out at the next step.
        self.episodes.has_paid[is_new] = False
        rewards[:], flags[:] = np.where(is_new, 0.0, paid), raised & ~is_new

    def _replies(self, flat: Flat, masks: Masks) -> Ints:
        assert self.setup.python_opponent
        return self.setup.python_opponent.choose(self.fights, flat, masks, self.memories)

    def advance(self, actions: Ints, buffers: Buffers) -> None:
        """Bring each fight to the next choice that is made in Python."""
        count = len(self._machines)
        if count == 1:
            self._advance_some(self.machine, self.fights, actions, buffers)
            return
        flat, masks, rewards, flags = buffers
        ends = list(pairwise(len(actions) * n // count for n in range(count + 1)))

        def advance_share(number: int) -> None:
            # Each fight carries its own dice, so it does not matter who steps it.
            some = slice(*ends[number])
            own = Buffers(flat[some], masks[some], rewards[some], np.empty_like(flags[:, some]))
            self._advance_some(self._machines[number], self.fights[some], actions[some], own)
            flags[:, some] = own.flags

        with Threads(count) as threads:
            threads.map(advance_share, range(count))

    def _advance_some(self, machine: Machine, fights: Ints, actions: Ints, out: Buffers) -> None:
        rest: Any = *self._starts, *out
        try:
            machine.run(step_fights, fights, actions, *rest)
        except RulesError:
            if machine.game.ruleset.debugger and len(fights) > 1:
                machine.table.keeps_calls = True  # to find the line at which that fight failed
                fight, action = np.array([machine.before]), np.array([machine.table.choice])
                machine.run(step_fights, fight, action, *rest)
            raise
        if self._traits and self._width != ONLY_THE_SIDE:
            out.flat[:, -len(self._traits) :] = self._traits


def look_at(game: Game, rows: Ints) -> Outcome:
    return Batch(Setup(game, opponent=None), 1).look_at(rows)


def draw_seeds(random: np.random.Generator, count: int) -> Ints:
    """Starting points for streams of dice, too far apart ever to meet."""
    return random.integers(-(2**63), 2**63, size=count, dtype=np.int64)
