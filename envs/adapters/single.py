"""One fight at a time, which can be copied, told and drawn."""

import hashlib
import json
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..engine.jit.memory import Ints
from ..engine.sampling.sampler import WAIT
from ..engine.table import PASS
from ..errors import InputError, suggest
from .batch import Batch, Buffers, Setup
from .family import Changes
from .family_batch import FamilySetup, member_wanted
from .observers.flat import Flat, Masks, Observations
from .secret_picks import Move, Rewinder, plan_again
from .streams import redeal

RENDER_MODES = ["ansi", "human", "rgb_array"]

# One fight's observation, reward, terminated, truncated, mask, and whether its action was illegal
Turn = tuple[Observations, float, bool, bool, Masks, bool]

_MOVES_KEPT, _MOVES_RETOLD = 64, 12


class Snapshot(NamedTuple):
    """A fight as it stood. Its fields are private."""

    game: str
    member: Changes
    fight: Ints
    memories: Flat
    trail: tuple[Move, ...]
    untold: tuple[list[str], list[str]] | None
    ending: tuple[bool, bool]


class Single(Batch):
    """One fight. Its time would go on making and checking arrays, so it keeps one set of them."""

    def __init__(self, setup: Setup, render_mode: str | None, member: Changes) -> None:
        if render_mode is not None and render_mode not in RENDER_MODES:
            raise InputError(
                f"render_mode {render_mode!r} is not known. {suggest('', RENDER_MODES)}"
            )
        super().__init__(setup, 1, narrate=render_mode in ("ansi", "human"))
        self.member, self._render_mode = member, render_mode
        self.ending = (False, False)  # terminated, truncated
        self._trail: tuple[Move, ...] = ()  # the latest moves, where they may be needed
        has_secrets = any(slot.is_secret for slot in setup.game.fighter_slots)
        self._keeps_trail = has_secrets or render_mode == "rgb_array"

    def _attach(self) -> None:
        super()._attach()
        self._action, self._buffers = np.zeros(1, np.int64), self.make_buffers()
        self._flags, episode = self._buffers.flags[:, 0], self.episodes
        self._seed, self._has_paid = episode.next_seed, episode.has_paid
        self._is_secret = episode.is_secret
        # Those that need no closer look
        self._plain = range(0 if self.setup.strict else len(self.action_names))

    def start(self, seed: int) -> Turn:
        self._seed[0], self._has_paid[0] = seed, True
        self._trail = ()
        if self._narrator:
            self._narrator.lines.clear()
        return self._turn(PASS)

    def act(self, action: Any) -> Turn:
        is_plain = type(action) in (int, np.int64) and int(action) in self._plain
        if not (is_plain and self._masks is not None):
            action = self._checked(action)[0]
        return self._turn(self.observer.engine_action(self.fights, int(action)))

    @property
    def side(self) -> int:
        """The one that was last shown the fight."""
        return int(self._buffers.flat.item(1))

    def shown(self, flat: Flat) -> Observations:
        """From either side's flat observation of the fight as it stands."""
        return self.observer.show_one(self.fights, flat[None], self._buffers.masks)[0]

    def info_at_the_end(self, side: int) -> dict[str, Any]:
        found = self.final_info(np.array([True]), np.array([side]))
        return {name: each.item() for name, each in found.items()}

    def snapshot(self) -> Snapshot:
        self._require_a_fight()
        narrator = self._narrator
        untold = (narrator.lines.copy(), narrator.held.copy()) if narrator else None
        fight, memories = self.fights.copy(), self.memories.copy()
        return Snapshot(self._key, self.member, fight, memories, self._trail, untold, self.ending)

    def restore(self, snapshot: Snapshot, seed: int | None) -> Turn:
        """With `seed`, the dice to come are new."""
        if snapshot.game != self._key:
            raise InputError(
                "The snapshot is of another scenario, or of another kind of opponent. Restore it "
                "in the environment that it came from, or in a copy of that."
            )
        self.fights[:], self.memories[:] = snapshot.fight, snapshot.memories
        self._trail = snapshot.trail
        if self._narrator:
            self._narrator.lines[:], self._narrator.held[:] = snapshot.untold or ((), ())
        if seed is not None:
            self.redeal(seed)
        self.ending = snapshot.ending
        return self.as_it_stands()

    def as_it_stands(self) -> Turn:
        ending, turn = self.ending, self._turn(WAIT)
        self.ending = ending
        return turn

    def redeal(self, seed: int) -> None:
        """New dice from here on. An opponent who has picked in secret picks again."""
        rewound = None
        if self._is_secret[0] and not self.memories.size:
            rewound = self._rewinder.rewound(self, self._trail)
        if rewound:
            self.fights[:] = rewound[0]
        self._action[0] = seed
        redeal(self.fights, self._action)
        if rewound:
            self._pick_again(rewound[1])
        elif self._is_secret[0]:
            self.machine.run(plan_again, self.fights, False)

    def _pick_again(self, own: list[int]) -> None:
        trail, narrator = self._trail, self._narrator
        if narrator:
            narrator.held.clear()
        self.machine.run(plan_again, self.fights, self.setup.opponent is not None)
        self._turn(WAIT)
        for action in own:
            self._turn(action)
        # The new moves lead to the same position, but for the secrets, so the old can stand.
        self._trail = trail

    def render(self) -> Any:
        """The dice and choices since the last call, or a picture of the fight."""
        if self._render_mode == "rgb_array":
            from .picture import picture  # only now, since most who ask for this mode never draw

            self._require_a_fight()
            offered = np.flatnonzero(self._buffers.masks[0]).tolist()
            return picture(self.machine, self.fights[0], self.side, offered, self._retold())
        if self._render_mode == "human":
            print(self.story(), end="")
        return self.story() if self._render_mode == "ansi" else None

    def advance(self, actions: Ints, buffers: Buffers) -> None:
        if self._keeps_trail and actions[0] != WAIT:
            self._trail = (*self._trail[-_MOVES_KEPT:], (self.fights.copy(), int(actions[0])))
        self._advance_some(self.machine, self.fights, actions, buffers)

    def _retold(self) -> list[str]:
        """The latest steps are played again to tell them, as narration slows a step twentyfold."""
        teller = self._teller
        narrator, buffers = teller._narrator, teller.make_buffers()
        assert narrator
        narrator.lines[:] = narrator.held[:] = ()
        for teller.fights[:], action in self._trail[-_MOVES_RETOLD:]:
            teller.advance(np.array([action], np.int64), buffers)
        teller.fights[:] = self.fights
        return [*narrator.lines, *([narrator.ending()] if any(self.ending) else [])]

    @cached_property
    def _teller(self) -> Batch:
        return Batch(self.setup, 1, narrate=True)

    @cached_property
    def _rewinder(self) -> Rewinder:
        return Rewinder(self.setup)

    @cached_property
    def _key(self) -> str:
        game = self.setup.game
        facts = game.scenario.to_dict(), game.feature_names, self.setup.opponent is None
        return hashlib.sha256(json.dumps([*facts, self.memories.shape]).encode()).hexdigest()

    def _turn(self, action: int) -> Turn:
        self._action[0] = action
        self._play(self._action, self._buffers)
        flat, masks, reward, _ = self._buffers
        seen, self._masks = self.observer.show_one(self.fights, flat, masks)
        terminated, truncated, illegal = self._flags.tolist()
        self.ending = terminated, truncated
        return seen, reward.item(), terminated, truncated, self._masks[0].copy(), illegal


class SinglesByMember:
    """The `Single` of a scenario, or one for each member of a family."""

    def __init__(self, plan: Setup | FamilySetup, render_mode: str | None) -> None:
        self.family = plan if isinstance(plan, FamilySetup) else None
        self._render_mode = render_mode
        self._made = {} if isinstance(plan, FamilySetup) else {0: Single(plan, render_mode, {})}

    def numbered(self, number: int) -> Single:
        if self.family and number not in self._made:
            setup, member = self.family.setups[number], self.family.changes[number]
            self._made[number] = Single(setup, self._render_mode, member)
        return self._made[number]

    def drawn(self, seed: int, options: dict[str, Any] | None) -> Single:
        wanted = member_wanted(options, self.family is not None)
        return self.numbered(self.family.draw(seed, wanted) if self.family else 0)

    def holding(self, snapshot: Snapshot) -> Single:
        if not isinstance(snapshot, Snapshot):
            raise InputError(f"restore() takes what snapshot() gave, not {snapshot!r}.")
        return self.numbered(self.family.number_of(snapshot.member) if self.family else 0)
