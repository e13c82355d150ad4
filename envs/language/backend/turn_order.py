"""Whose turn is next. With initiative, each fighter's `order` field is their place in line."""

from ...engine.jit.memory import count_bits, lowest_bit, words
from ...engine.rolling import Dice
from .bout import Bout


def next_to_act(fight: Bout, keeps_order: bool) -> int:
    if fight.program.order == 0:
        later = fight.standing_set >> fight.actor_name << fight.actor_name
        return lowest_bit(later) + 1 if later else 0
    state = words(fight.address)
    while True:
        who = _in_line(fight, state[fight.program.turns_taken] + 1)
        if who and keeps_order:
            state[fight.program.turns_taken] += 1
        elif who:
            leave_line(fight, who)
        if who == 0 or fight.stands(who):  # one who is yet to come keeps their place
            return who


def _in_line(fight: Bout, place: int) -> int:
    for who in range(1, fight.table.headcount + 1):
        if words(fight.field(who, fight.program.order))[0] == place:
            return who
    return 0


def leave_line(fight: Bout, who: int) -> None:
    """Those behind move up, so that equal orders are equal states."""
    state = words(fight.address)
    place = words(fight.field(who, fight.program.order))[0] if fight.program.order else 0
    if place:
        words(fight.field(who, fight.program.order))[0] = 0
        for other in range(1, fight.table.headcount + 1):
            order = words(fight.field(other, fight.program.order))
            order[0] -= order[0] > place
        state[fight.program.turns_taken] -= state[fight.program.turns_taken] >= place


def line_up(fight: Bout, die: int, draws_ties: bool) -> None:
    dice, everyone = Dice(fight.address, fight.root), fight.table.headcount
    rolled = fight.player(1).figures.dice
    for who in range(1, everyone + 1):
        if die >= 0 and fight.stands(who):
            player, total = fight.player(who), words(fight.field(who, fight.program.initiative))
            if draws_ties:
                total[0] = dice.roll_for_order(rolled[die], player, total[0])
            else:
                total[0] += dice.roll(rolled[die], player)
    if die >= 0 and draws_ties and dice._enumerates_order(rolled[die]):
        for place in range(count_bits(fight.standing_set)):
            words(fight.field(dice._number_in_line(place) + 1, fight.program.order))[0] = place + 1
    else:
        for who in range(1, everyone + 1):
            if fight.stands(who):
                _join_line(fight, who, draws_ties)
    fight.clear_all(fight.program.initiative)


def _join_line(fight: Bout, who: int, draws_ties: bool) -> None:
    """Among those listed before them."""
    dice, total = (
        Dice(fight.address, fight.root),
        words(fight.field(who, fight.program.initiative))[0],
    )
    ahead = level = 0
    for other in range(1, who):
        if fight.stands(other):
            theirs = words(fight.field(other, fight.program.initiative))[0]
            ahead += theirs > total
            level += theirs == total
    place = 1 + ahead + (dice.draw(level + 1, fight.player(who)) if draws_ties else level)
    for other in range(1, who):
        order = words(fight.field(other, fight.program.order))
        order[0] += order[0] >= place
    words(fight.field(who, fight.program.order))[0] = place
