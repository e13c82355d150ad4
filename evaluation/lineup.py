"""Agents by name: "optimal", "random", one of the ruleset's scripts, or a trained folder."""

import os
from functools import cached_property
from pathlib import Path

from ..agents.at_random import RandomAgent
from ..agents.exact.limits import DEFAULT_MEMORY, parse_size
from ..agents.exact.optimal import OptimalAgent
from ..agents.exact.solver import Solver
from ..agents.scripted import ScriptedAgent
from ..envs.engine.agent import Agent
from ..envs.engine.game import Game
from ..envs.errors import InputError, suggest
from ..training import checkpoint

AgentName = str | os.PathLike[str]


class Lineup:
    def __init__(self, game: Game, max_memory: str | float = DEFAULT_MEMORY) -> None:
        parse_size(max_memory)  # a bad limit is an error even if nothing gets solved
        self._game, self._max_memory = game, max_memory

    def agent(self, name: AgentName) -> Agent:
        ruleset = self._game.ruleset
        if not isinstance(name, str | os.PathLike):
            raise InputError(f"An agent is given by a name or a folder, not {name!r}.")
        if name == "optimal":
            return self._optimal
        if name == "random":
            return RandomAgent()
        if name in ruleset.scripts:
            return ScriptedAgent(ruleset, str(name))
        if os.path.isdir(name):  # noqa: PTH112 - Path.is_dir raises on a name that is too long
            return checkpoint.load(Path(name), self._game).agent()
        raise InputError(
            f"'{os.fspath(name)}' is neither an agent nor a folder that `tiltyard train` wrote. "
            + suggest(name, ["optimal", "random", *ruleset.scripts])
        )

    @cached_property
    def _optimal(self) -> Agent:
        return OptimalAgent(Solver(self._game, self._max_memory))
