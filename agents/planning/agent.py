"""A learnt value function as an agent."""

import numpy as np

from ...envs.engine.agent import Agent
from ...envs.engine.fights import Fights, State
from ...envs.engine.game import Game
from ...envs.engine.jit.compiler import kernel
from ...envs.engine.jit.memory import WORD, Ints, Reals, Routine
from ...envs.engine.jit.views import Parcel
from ...envs.engine.table import PASS, PLAN_SECRETS
from .guessing import follow, has_secrets, plan
from .lookahead import Lookahead, make_lookahead
from .value_network import ValueFunction


class PlannerAgent(Agent):
    def __init__(self, game: Game, function: ValueFunction) -> None:
        self.game, self.function = game, function
        self.plans_secrets = has_secrets(game)

    def routine(self) -> tuple[Routine, Parcel]:
        look, parcel = make_lookahead(self.game, self.function)
        # It may have learnt without slips, and then knows only where a move can end.
        look.ignores_slips = bool(self.game.scenario.places)
        return _choose_or_guess if self.plans_secrets else _choose, parcel

    def values(self, rows: Ints) -> Reals:
        """The heroes' expected result from each position, none of them amid secret picks."""
        found, (_, parcel) = np.empty(len(rows)), make_lookahead(self.game, self.function)
        Fights(self.game).machine.run(_value, parcel.address, np.ascontiguousarray(rows), found)
        return found


def _choose(root: int, address: int, data: int, _: int) -> int:
    fight = State(address, root)
    try:
        return fight.finish(_pick(Lookahead(data, root), fight))
    except Exception:  # C would print it. The engine sees that the call did not finish
        return PASS


def _choose_or_guess(root: int, address: int, data: int, request: int) -> int:
    fight, look = State(address, root), Lookahead(data, root)
    try:
        if request <= PLAN_SECRETS:
            return fight.finish(plan(look, fight, PLAN_SECRETS - request))
        return fight.finish(follow(fight) if fight.is_secret else _pick(look, fight))
    except Exception:
        return PASS


def _pick(look: Lookahead, fight: State) -> int:
    look.open_picks(fight)
    look.evaluate(fight)
    look.slip = 0.0  # the engine makes the slips
    look.weigh(look.temperature_in(fight), 0.0)
    chance, action = 0.0, PASS
    for number in range(look.size):  # a pick's branches come together
        branch = look.branch(number)
        chance, action = branch.chance + chance * (branch.action == action), branch.action
        fight.set_chance(action, chance)
    return fight.pick_by_chance()


@kernel
def _value(root: int, address: int, rows: Ints, found: Reals) -> None:
    look = Lookahead(address, root)
    for row in range(len(rows)):
        fight = State(rows.ctypes.data + WORD * row * rows.shape[1], root)
        is_seen_through = look.picks_place(fight)  # in play, and so it is never learnt
        if is_seen_through:
            look.open_picks(fight)
        else:
            look.clear()
            look.open_branch(fight, PASS, 1.0)
        look.evaluate(fight)
        found[row] = look.best if is_seen_through else look.branch(0).value
