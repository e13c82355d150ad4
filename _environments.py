"""Makes environments, with the scenario and the opponent given by name."""

from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

from .agents.exact.limits import DEFAULT_MEMORY
from .agents.outside import OutsideAgent, is_outside
from .envs.adapters.batch import Setup
from .envs.adapters.family import Family, as_changes, game_of
from .envs.adapters.family_batch import FamilySetup
from .envs.adapters.gym_env import FightEnv
from .envs.adapters.observers import checked_kind
from .envs.adapters.vector_env import FightVectorEnv
from .envs.engine.game import Game
from .envs.engine.table import MAX_ROUNDS
from .envs.errors import InputError, require_whole, suggest
from .envs.parallel import cores
from .envs.rulesets import ANY_RULES_ID
from .envs.scenarios.loading import Overrides, ScenarioSource
from .evaluation.grading.oracle import Oracle
from .evaluation.matches.lineup import Lineup, Player
from .evaluation.matches.strength import yardstick

if TYPE_CHECKING:
    from .envs.adapters.aec_env import FightAECEnv
    from .envs.adapters.sb3_env import FightVecEnv

_SEATS = {"heroes": (0,), "foes": (1,), "random": (0, 1)}
_FIGHTS_PER_THREAD = 2048  # With fewer, handing them over takes about as long as stepping them.
_MOST_THREADS = 256


def make_sb3_env(
    scenario: ScenarioSource | Family,
    num_envs: int = 1024,
    *,
    opponent: Player | None = None,
    side: str = "heroes",
    observations: str = "flat",
    max_rounds: int = MAX_ROUNDS,
    strict: bool = False,
    exact: bool = False,
    threads: int | None = None,
    overrides: Overrides = (),
    max_memory: str | float = DEFAULT_MEMORY,
) -> "FightVecEnv":
    """A batch of fights as a Stable-Baselines3 `VecEnv`."""
    if observations == "text":
        raise InputError("Stable-Baselines3 takes no text. For a batch of it, use make_vec.")
    count = _thread_count(threads, num_envs, scenario)
    terms = _Terms(None, opponent, side, observations, max_rounds, strict, exact, max_memory, count)
    plan = terms.plan(scenario, overrides)
    from .envs.adapters.sb3_env import FightVecEnv  # only now, because it imports torch

    return FightVecEnv(plan, num_envs)


def make_batch(
    scenario: ScenarioSource | Family,
    num_envs: int = 1024,
    *,
    observations: str = "flat",
    max_rounds: int = MAX_ROUNDS,
    max_episode_steps: int | None = None,
    autoreset_mode: Any = "NextStep",
    strict: bool = False,
    exact: bool = False,
    threads: int | None = None,
    overrides: Overrides = (),
    max_memory: str | float = DEFAULT_MEMORY,
) -> FightVectorEnv:
    """A Gymnasium vector environment in which you play both sides, for self-play.

    `info["side"]` is 0 where the heroes choose, and 1 for the foes. Rewards are the heroes'.
    """
    count = _thread_count(threads, num_envs, scenario)
    terms = _Terms(None, None, None, observations, max_rounds, strict, exact, max_memory, count)
    plan = terms.plan(scenario, overrides)
    return FightVectorEnv(plan, num_envs, max_episode_steps, autoreset_mode)


def make_aec_env(
    scenario: ScenarioSource | Family,
    *,
    per_fighter: bool = False,
    observations: str = "flat",
    max_rounds: int = MAX_ROUNDS,
    strict: bool = False,
    exact: bool = False,
    render_mode: str | None = None,
    overrides: Overrides = (),
    max_memory: str | float = DEFAULT_MEMORY,
) -> "FightAECEnv":
    """One fight as a PettingZoo AEC environment, with an agent for each side or each fighter."""
    from .envs.adapters.aec_env import FightAECEnv

    terms = _Terms(None, None, None, observations, max_rounds, strict, exact, max_memory)
    return FightAECEnv(terms.plan(scenario, overrides), render_mode, per_fighter=per_fighter)


def _make_env(
    *,
    scenario: ScenarioSource | Family | None = None,
    overrides: Overrides = (),
    render_mode: str | None = None,
    side: str = "heroes",
    **terms: Any,
) -> FightEnv:
    """What `gymnasium.make` calls."""
    return FightEnv(_terms_of(terms, side=str(side)).plan(scenario, overrides), render_mode)


def _make_vector_env(
    *,
    num_envs: int,
    scenario: ScenarioSource | Family | None = None,
    overrides: Overrides = (),
    render_mode: str | None = None,
    max_episode_steps: int | None = None,
    autoreset_mode: Any = "NextStep",
    threads: int | None = None,
    side: str = "heroes",
    **terms: Any,
) -> FightVectorEnv:
    """What `gymnasium.make_vec` calls."""
    if render_mode is not None:
        raise InputError('A batch is not narrated. To render, add vectorization_mode="sync".')
    count = _thread_count(threads, num_envs, scenario)
    plan = _terms_of(terms, side=str(side), threads=count).plan(scenario, overrides)
    return FightVectorEnv(plan, num_envs, max_episode_steps, autoreset_mode)


def _terms_of(given: dict[str, Any], **more: Any) -> "_Terms":
    known = ["scenario", "overrides", "render_mode", *(each.name for each in fields(_Terms))]
    for name in given.keys() - known:
        raise InputError(f"{name}: is no argument of this environment. {suggest(name, known)}")
    return _Terms(**given, **more)


def _thread_count(threads: int | None, fights: int, scenario: object) -> int:
    require_whole("num_envs", fights, 1)
    if threads is None:
        threads = max(1, min(cores(), fights // _FIGHTS_PER_THREAD))
    require_whole("threads", threads, 1, _MOST_THREADS)
    return 1 if isinstance(scenario, Family) else min(threads, fights)


@dataclass(frozen=True)
class _Terms:
    """How any game is to be played."""

    ruleset: str | None
    opponent: Player | None = None
    side: str | None = "heroes"  # None for both, with no opponent
    observations: str = "flat"
    max_rounds: int = MAX_ROUNDS
    strict: bool = False
    exact: bool = False
    max_memory: str | float = DEFAULT_MEMORY
    threads: int = 1

    def __deepcopy__(self, memo: object) -> "_Terms":
        return self  # or a copy of an environment would copy a model

    def plan(
        self, scenario: ScenarioSource | Family | None, overrides: Overrides
    ) -> Setup | FamilySetup:
        if scenario is None:
            raise InputError(
                f'{ANY_RULES_ID} needs to be told what to play, as in scenario="my-game.rules".'
            )
        checked_kind(self.observations)
        if self.side is not None and self.side not in _SEATS:
            raise InputError(f"side: {self.side!r} is not a side. {suggest(self.side, _SEATS)}")
        if isinstance(scenario, Family):
            return FamilySetup(scenario, self.set_up, as_changes(overrides))
        return self.set_up(game_of(scenario, overrides))

    def set_up(self, game: Game) -> Setup:
        if self.ruleset not in (None, game.ruleset.name):
            raise InputError(
                f"{game.scenario.name} is a {game.ruleset.name} scenario, and this environment "
                f"plays {self.ruleset}. Use {ANY_RULES_ID}, which plays any."
            )
        lineup, sides = Lineup(game, self.max_memory), _SEATS[self.side or "heroes"]
        rival: Any = None
        if self.side and is_outside(self.opponent):
            rival = OutsideAgent(game, self.opponent, None, self.observations)  # type: ignore[arg-type]
        elif self.side:
            rival = lineup.agent(yardstick(game) if self.opponent is None else self.opponent)
        in_python = isinstance(rival, OutsideAgent)
        return Setup(
            game,
            None if in_python else rival,
            sides,
            self.max_rounds,
            self.strict,
            python_opponent=rival if in_python else None,
            threads=self.threads,
            oracle=Oracle(lineup, rival, sides if rival else (0, 1)) if self.exact else None,
            observations=self.observations,
        )
