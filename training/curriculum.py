"""The restrictions that an agent trains under, so that one network can price every option.

Masking an option of an agent that has never gone without it overprices that option.
"""

from itertools import combinations

import numpy as np

from ..envs.batch import Batch, Setup, draw_series
from ..envs.engine.game import Game, Option
from ..envs.restrictions import Restrictions

_UNRESTRICTED = 0.5  # the share of fights
_PAIR_WEIGHT = 0.25  # of banning two options, beside 1 for restricting one
_SURVEY_FIGHTS, _SURVEY_STEPS = 512, 200


def curriculum(game: Game, random: np.random.Generator) -> list[tuple[Restrictions, float]]:
    """Each restriction that an audit may ask about, with its weight."""
    restricted = []
    for kind, options in zip(game.scenario.kinds, _survey(game, random), strict=True):
        bans = {
            first.bit | second.bit: _PAIR_WEIGHT
            for first, second in combinations(options, 2)
            if first.decision == second.decision
        }
        bans |= {option.bit: 1.0 for option in options}
        bans[sum(option.bit for option in options if option.is_exit)] = 1.0
        for ban, weight in bans.items():
            if ban:
                restricted.append((Restrictions.on(game, kind.fighters, ban=ban), weight))
        for option in options:
            if not option.is_exit:
                restricted.append((Restrictions.on(game, kind.fighters, always=option.bit), 1.0))
    total = sum(weight for _, weight in restricted)
    shares = [(each, weight / total * (1 - _UNRESTRICTED)) for each, weight in restricted]
    return [(Restrictions.on(game, ()), _UNRESTRICTED), *shares]


def _survey(game: Game, random: np.random.Generator) -> list[list[Option]]:
    """For each kind of fighter, the options that random play finds to be real choices."""
    batch = Batch(Setup(game, opponent=None), _SURVEY_FIGHTS)
    masks = batch.reset(draw_series(random, _SURVEY_FIGHTS)).masks
    bits = 1 << np.arange(len(game.action_names))
    liking = np.where(bits & game.exits, 1, 2)  # or few fights would get past their first round
    offers = np.zeros((2, _SURVEY_STEPS, _SURVEY_FIGHTS), np.int64)
    for step in range(_SURVEY_STEPS):
        offers[:, step] = batch.field("_chooser") - 1, masks @ bits
        masks = batch.step((masks * (liking + random.random(masks.shape))).argmax(1)).masks
    choosers, offered = offers
    return [
        game.contested(offered[(choosers >= kind.fighters.start) & (choosers < kind.fighters.stop)])
        for kind in game.scenario.kinds
    ]
