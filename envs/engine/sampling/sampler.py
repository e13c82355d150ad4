"""Plays fights with sampled dice: a batch one decision at a time, or each one to its end."""

import numpy as np
from numpy.typing import NDArray

from ...errors import RulesError
from ..dispatch import RecordingTable
from ..flow import MOST_STEPS, check_ranges, copy_fight, is_out_of_rounds, proceed, result
from ..jit.compiler import kernel
from ..jit.memory import WORD, Ints, Reals, lowest_bit, reals, words
from ..observation import observe
from ..picks import (
    count_picks,
    count_staying,
    has_pick,
    is_exit,
    next_pick,
    nth_staying,
    picked_fighter,
    picks_word,
    plainest,
)
from ..state import Header
from ..streams import advance, scramble, uniform
from ..table import BITS, OVER, PASS, PLAN_SECRETS, ROUND, SLIP

BOTH_SIDES = 0b11
WAIT, TAKEN = -1, -2  # in place of an action: only observe, or the action has been played already
ONLY_THE_SIDE = 2  # the width of an observation that says no more than who sees it


def agent_random(fight: Header) -> float:
    """A random number for an agent, which leaves the dice as they were."""
    fight._agent_stream = advance(fight._agent_stream)
    return uniform(fight._agent_stream)


def pick_by_chance(fight: Header) -> int:
    """Draw a legal action by its chance in the table's `mix`, which the agent has filled in."""
    table = fight._table
    table.mixed = True
    luck, action = agent_random(fight), next_pick(fight, PASS, True)
    drawn = action
    while action != PASS and luck >= 0:
        if reals(table.mix)[action] > 0:
            drawn, luck = action, luck - reals(table.mix)[action]
        action = next_pick(fight, action, True)
    return drawn


def play_on(fight: Header, action: int, may_pause: bool = False) -> None:
    """Take an action, and play until Python must choose, the fight ends or the rounds run out.

    It also pauses at a stop that the table watches, but at the first only if `may_pause`.
    """
    table = fight._table
    steps_left = MOST_STEPS
    while has_more(fight):
        if table.planners and fight._secret:
            plan_secrets(fight)
        if table.watched and may_pause and words(table.watched)[fight._step] >> fight._chooser & 1:
            break
        if table.steps[fight._step].opens_round:
            steps_left = MOST_STEPS
        elif fight._chooser and action == PASS:
            if count_picks(fight, True) == 1:
                action = next_pick(fight, PASS, True)
            elif fight._outside >> fight._choosing_side & 1:
                break
            else:
                action = ask_agent(fight)
        if table.has_slips and fight._chooser:
            action = slipped(fight, action)
        table.plays_on = table.watched == 0 and table.narrator == 0
        take_step(fight, action)
        table.plays_on = False
        # While the call at fault is the last one
        if RecordingTable(fight._root, fight._root).keeps_calls:
            check_ranges(fight)
        action, may_pause = PASS, True
        steps_left -= 1
        if steps_left == 0:
            raise RulesError("a round goes on for ever")
    check_ranges(fight)


def take_step(fight: Header, action: int) -> None:
    """`proceed`, with what only played fights keep count of."""
    plan = fight._table.steps[fight._step]
    if plan.opens_round:
        open_round(fight)
    elif plan.of_enemies:
        picked_fighter(fight, action)._picked_on += 1
    proceed(fight, action)


def plan_secrets(fight: Header) -> None:
    sides = fight._table.planners & ~fight._outside
    if sides & 1 and fight._heroes_plan == 0:
        fight._heroes_plan = _call_agent(fight, 0, PLAN_SECRETS)
    if sides & 2 and fight._foes_plan == 0:
        fight._foes_plan = _call_agent(fight, 1, PLAN_SECRETS - 1)


def slipped(fight: Header, meant: int) -> int:
    """What is really done. An exit that is meant never slips, and no slip is into one."""
    table = fight._table
    staying, chance = count_staying(fight, True), table.slips[fight._choosing_side]
    if is_exit(fight, meant) or staying < 2 or agent_random(fight) >= chance:
        return meant
    action = nth_staying(fight, int(agent_random(fight) * staying), True)
    if action != meant:
        table.narrate(SLIP, fight._chooser - 1, 0, meant)
    return action


def has_more(fight: Header) -> bool:
    """Whether the fight has neither ended nor run out of rounds."""
    return fight._step != OVER and not is_out_of_rounds(fight)


def ask_agent(fight: Header) -> int:
    table = fight._table
    check_ranges(fight)
    table.mixed = False
    action = _call_agent(fight, fight._choosing_side, 0)
    if action < 0:
        raise RulesError("the solver never met this position. Is `treats_twins_alike` true?")
    if not has_pick(fight, action, True):
        raise RulesError("an agent made an illegal choice")
    return action


def _call_agent(fight: Header, side: int, request: int) -> int:
    table = fight._table
    agent = table.foes_agent if side else table.heroes_agent
    return table.invoke(
        agent, fight._address, table.foes_data if side else table.heroes_data, request
    )


def open_round(fight: Header) -> None:
    # Each round has its own dice, so two fights with one seed stay alike after they part ways.
    fight._round += 1
    deal_dice(fight, fight._round)
    fight._table.narrate(ROUND, 0, 0, fight._round)


def deal_dice(fight: Header, for_round: int) -> None:
    """From the fight's seed. Round 0 is whatever is played before a round opens."""
    fight._dice = scramble(advance(fight._seed, 2 * for_round))
    fight._agent_stream = scramble(advance(fight._seed, 2 * for_round + 1))


def _start_next(fight: Header, openings: int, shares: int) -> None:
    """`shares` holds the running total of the openings' chances, and ends with 1."""
    luck, stream, opening = uniform(advance(fight._next_seed)), advance(fight._next_seed, 2), 0
    while reals(shares)[opening] <= luck:
        opening += 1
    copy_fight(openings + WORD * opening * fight._table.width, fight)
    fight._next_seed, fight._seed = stream, scramble(stream)
    deal_dice(fight, 0)
    play_on(fight, PASS)


def mark_picks(fight: Header, mask: NDArray[np.int8], only_legal: bool) -> None:
    """Where nobody is asked, `PASS` is the one action."""
    for action in range(len(mask)):
        mask[action] = 0
    mask[PASS], first = fight._chooser == 0, fight._table.steps[fight._step].first_action
    for word in range(fight._table.offer_words):
        picks = picks_word(fight, word, only_legal)
        while picks:
            mask[first + BITS * word + lowest_bit(picks)], picks = 1, picks & picks - 1


def _viewer(fight: Header) -> int:
    if fight._outside & BOTH_SIDES != BOTH_SIDES:
        return lowest_bit(fight._outside)
    return fight._choosing_side if fight._chooser else fight._outside >> 2


@kernel
def step_fights(
    root: int,
    fights: Ints,
    actions: Ints,
    openings: Ints,
    shares: Reals,
    with_restrictions: bool,
    observations: NDArray[np.float32],
    masks: NDArray[np.int8],
    rewards: Reals,
    flags: NDArray[np.bool_],
) -> None:
    """Step each row of `fights`, or start it anew if its end has been reported.

    `flags` is (3, fights): terminated, truncated, illegal.
    """
    table, row_bytes = RecordingTable(root, root), 4 * observations.shape[1]
    # Keeping each call slows a plug-in. A fight that fails can be stepped again, alone.
    keeps_fights = table.keeps_calls and len(fights) > 1
    table.keeps_calls ^= keeps_fights
    for row in range(len(fights)):
        fight = Header(fights.ctypes.data + WORD * row * fights.shape[1], root)
        if keeps_fights:
            table.keep(fight._address, 0, actions[row])
        rewards[row] = 0.0
        flags[0, row] = flags[1, row] = flags[2, row] = False
        if actions[row] != WAIT and fight._reported:
            _start_next(fight, openings.ctypes.data, shares.ctypes.data)
        elif actions[row] != WAIT:
            if actions[row] != TAKEN:
                action = int(actions[row])
                if not (has_pick(fight, action, True) if fight._chooser else action == PASS):
                    action = plainest(fight)
                    flags[2, row] = True
                play_on(fight, action)
            if fight._chooser == 0:
                side = _viewer(fight)
                flags[0, row], flags[1, row] = fight._step == OVER, fight._step != OVER
                rewards[row] = 0.0 + (1 - 2 * side) * result(fight)
                fight._reported = True
        side, address = _viewer(fight), observations.ctypes.data + row * row_bytes
        if observations.shape[1] == ONLY_THE_SIDE:
            observations[row, 0], observations[row, 1] = 1 - side, side
        else:
            observe(fight, side, address, with_restrictions)
        mark_picks(fight, masks[row], True)
    table.keeps_calls |= keeps_fights


@kernel
def observe_side(root: int, row: Ints, side: int, observation: NDArray[np.float32]) -> None:
    observe(Header(row.ctypes.data, root), side, observation.ctypes.data, False)
