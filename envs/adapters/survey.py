"""Which choices a fight really offers, found by playing it at random."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..engine.fights import Columns
from ..engine.game import Game, Option, Sets
from ..engine.scenario import Kind
from .batch import Batch, Setup, draw_seeds

_FIGHTS, _STEPS = 1024, 300


class Choices(NamedTuple):
    options: dict[Kind, list[Option]]  # those that have a rival
    aiming_sides: tuple[int, ...]  # those that have a choice of targets


def choices_among(game: Game, offers_to: Callable[[range], Sets]) -> Choices:
    """`offers_to` gives the sets of actions that are put to any of some fighters."""
    scenario, aims = game.scenario, 2**game.first_place - 2**game.first_target
    targets = (offers_to(scenario.fighters_of(side)) & aims for side in (0, 1))
    return Choices(
        {kind: game.contested(offers_to(kind.fighters)) for kind in scenario.kinds},
        tuple(side for side, offers in enumerate(targets) if (offers & (offers - 1)).any()),
    )


def survey(game: Game, random: np.random.Generator) -> Choices:
    batch = Batch(Setup(game, opponent=None), _FIGHTS)
    masks = batch.reset(draw_seeds(random, _FIGHTS)).masks
    liking = np.where(game.is_exit, 1, 2)  # or few fights would get past their first round
    choosers, offered = np.zeros((_STEPS, _FIGHTS), np.int64), []
    for step in range(_STEPS):
        choosers[step] = Columns(batch.fights).chooser
        offered.append(game.sets(masks))
        masks = batch.step((masks * (liking + random.random(masks.shape))).argmax(1)).masks
    sets = np.array(offered)
    return choices_among(
        game, lambda fighters: sets[(choosers >= fighters.start) & (choosers < fighters.stop)]
    )
