"""Which options can run out in a day, found by playing it at random."""

from functools import lru_cache

import numpy as np

from ...agents.at_random import RandomAgent
from ...envs.adapters.batch import draw_seeds
from ...envs.engine.fights import Columns, Fights
from ...envs.engine.game import Game, Option
from ...envs.engine.scenario import Kind
from ...envs.engine.table import PASS
from ..analysis.base import staying_picks

_FIGHTS, _PAUSES = 200, 150
_SOON = 3  # pauses after the pick: there may be a target to pick, and a roll
_NEARLY_ALWAYS = 0.9


@lru_cache(maxsize=2)
def limited_options(game: Game, side: int = 0) -> list[tuple[Kind, Option]]:
    """A side's options after which something of theirs that carries over is soon changed."""
    harm, random = game.ruleset.study.harm, np.random.default_rng(0)
    names = set(game.carried) - set(harm.fields if harm else ())
    columns = [n for n, slot in enumerate(game.fighter_slots) if slot.name in names]
    stepper, fights = Fights(game, [RandomAgent()] * 2), np.arange(_FIGHTS)
    rows = stepper.openings(_FIGHTS)
    pauses = stepper.deal(rows, draw_seeds(random, _FIGHTS))
    choosers, picks = np.full((2, _PAUSES, _FIGHTS), -1)
    stores = np.zeros((_PAUSES, _FIGHTS, len(game.scenario.sheets), len(columns)), np.int64)
    for pause in range(_PAUSES):
        fights, rows, legal = (each[pauses.going] for each in (fights, rows, pauses.legal))
        # Nobody leaves, or few days would get far.
        staying = staying_picks(game, legal)
        actions = (staying * (1 + random.random(staying.shape))).argmax(1)
        choosers[pause, fights], picks[pause, fights] = Columns(rows).chooser, actions
        stores[pause, fights] = game.fighters(rows)[:, :, columns]
        pauses = stepper.go_on(rows, actions)
    found = []
    for kind in game.scenario.kinds_of(side):
        is_own = np.isin(choosers[:-_SOON], kind.fighters) & (picks[_SOON:] >= PASS)
        for option in game.options:
            when, where = np.nonzero(is_own & (picks[:-_SOON] == option.action))
            before, after = (
                stores[when + later, where, choosers[when, where]] for later in (0, _SOON)
            )
            if len(when) and (before != after).any(1).mean() >= _NEARLY_ALWAYS:
                found.append((kind, option))
    return found
