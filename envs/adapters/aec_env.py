"""Both sides of one fight, as a PettingZoo AEC environment."""

import copy
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from ..engine.fights import Columns
from ..engine.table import PASS
from ..settings import SIDES
from .batch import Setup, draw_seeds
from .episodes import Episodes
from .family_batch import FamilySetup
from .observers.flat import Flat, Observer
from .single import RENDER_MODES, SinglesByMember, Turn

Observation = dict[str, Any]


class _Place(NamedTuple):
    side: int
    fighter: int | None  # within the side, or None for all of it


class _TypedText(str):
    """PettingZoo's checker asks every observation for its `dtype`."""

    dtype = np.dtype(str)


class FightAECEnv(AECEnv[str, Observation, int | None]):
    """The agents are "heroes" and "foes", or "heroes_0" and so on.

    One may be asked several times in a row. A fighter who is out stays an agent, for their side's
    reward at the end.
    """

    def __init__(
        self,
        plan: Setup | FamilySetup,
        render_mode: str | None = None,
        *,
        per_fighter: bool = False,
    ) -> None:
        self._singles, self._per_fighter = SinglesByMember(plan, render_mode), per_fighter
        self._batch = self._singles.numbered(0)
        self._random, game = np.random.default_rng(), self._batch.setup.game
        self.render_mode = render_mode
        self.metadata = {
            "name": f"tiltyard_{game.ruleset.name}_v0",
            "render_modes": RENDER_MODES,
            "render_fps": 1,
            "is_parallelizable": False,
        }
        self.action_names = self._batch.action_names
        self.feature_names = self._batch.observer.feature_names
        family = self._singles.family
        self._places = self._agents(
            family.family._headcounts if family else game.scenario.headcounts
        )
        self.possible_agents = list(self._places)
        self.state_space = Observer(game).observation_space()
        mask = spaces.Box(0, 1, (len(self.action_names),), np.int8)
        seen = spaces.Dict({"observation": self._batch.observation_space, "action_mask": mask})
        self.observation_spaces = {name: copy.deepcopy(seen) for name in self._places}
        self.action_spaces = {
            name: copy.deepcopy(self._batch.action_space) for name in self._places
        }

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._random = np.random.default_rng(seed)
        dice = int(draw_seeds(self._random, 1)[0])
        self._batch = self._singles.drawn(dice, options)
        self.agents = list(self._agents(self._batch.setup.game.scenario.headcounts))
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.agent_selection = self.agents[0]
        self._skip_agent_selection = None
        self._report(self._batch.start(dice))

    def step(self, action: int | str | None) -> None:
        mover = self.agent_selection
        if self.terminations[mover] or self.truncations[mover]:
            self._was_dead_step(action)
            return
        turn = self._batch.act(action)
        self._cumulative_rewards[mover] = 0.0
        self._report(turn)
        self.infos[mover]["illegal_action"] = turn[-1]
        self._accumulate_rewards()

    def observe(self, agent: str) -> Observation:
        """A fighter sees what their side does, with themselves first where that is flat."""
        side, fighter = self._places[agent]
        flat = self._batch.observe(side)
        if fighter is not None:
            self._put_first(flat, fighter)
        seen = self._batch.shown(flat)
        observation = _TypedText(seen) if isinstance(seen, str) else seen
        return {"observation": observation, "action_mask": self._mask(agent)}

    def state(self) -> Flat:
        """The heroes' flat observation, with each fighter in their own place and no secrets."""
        fight = self._batch.fights[:1].copy()
        Episodes(fight).is_secret[:] = False
        state = self._batch.observe(0, fight[0])
        self._put_first(state, 0)
        return state

    def render(self) -> Any:
        return self._batch.render()

    def close(self) -> None:
        """There is nothing to release."""

    def _agents(self, headcounts: tuple[int, ...]) -> dict[str, _Place]:
        if not self._per_fighter:
            return {name: _Place(side, None) for side, name in enumerate(SIDES)}
        places = (_Place(side, n) for side, count in enumerate(headcounts) for n in range(count))
        return {f"{SIDES[each.side]}_{each.fighter}": each for each in places}

    def _put_first(self, observation: Flat, fighter: int) -> None:
        """In place of the chooser, among the blocks of the side that sees it."""
        layout = self._batch.setup.game.observation
        most = layout.blocks_per_side
        own = observation[layout.first_block :][: most * layout.block_width].reshape(most, -1)
        chooser = int(observation[layout.chooser_column :][:most].argmax())
        was, wanted = ([lead, *np.delete(np.arange(most), lead)] for lead in (chooser, fighter))
        own[:] = own[np.argsort(was)[wanted]]

    def _mask(self, agent: str) -> Any:
        mask = self._batch.masks[0]
        if agent != self.agent_selection:
            mask[:] = 0
            mask[PASS] = 1
        return mask

    def _report(self, turn: Turn) -> None:
        _, result, terminated, truncated, *_ = turn
        batch, agents = self._batch, self.agents
        if (chooser := int(Columns(batch.fights).chooser[0])) >= 0:
            is_foe = chooser >= batch.setup.game.scenario.headcounts[0]
            self.agent_selection = agents[chooser if self._per_fighter else is_foe]
        self.rewards = {
            name: 0.0 - result if self._places[name].side else result for name in agents
        }
        self.terminations = dict.fromkeys(agents, terminated)
        self.truncations = dict.fromkeys(agents, truncated)
        self.infos = {
            name: {"action_mask": self._mask(name), "illegal_action": False} for name in agents
        }
        if batch.setup.oracle:
            sides = np.array([self._places[self.agent_selection].side])
            self.infos[self.agent_selection]["q_values"] = batch.q_values(sides)[0]
        for name in agents if terminated or truncated else ():
            self.infos[name] |= batch.info_at_the_end(self._places[name].side)
        if self.render_mode == "human":
            self.render()
