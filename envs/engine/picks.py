"""The picks that the rules offer at a choice, and those of them that restrictions leave legal.

A set of picks is bits, counted within the decision, in as many words as the decision needs.
"""

from .jit.memory import WORD, Pointer, call, count_bits, lowest_bit, words
from .state import FREE, SPARING_EXITS, Fighter, Header
from .table import ALL_BITS, BITS, PASS

BANNED, FORCED, ROUTINE = range(3)  # a fighter's words of restrictions, in their order
RESTRICTION_WORDS = 3


def offered_word(fight: Header, word: int) -> int:
    return words(fight._address)[fight._table.more_offered + word] if word else fight._offered


def set_offered_word(fight: Header, word: int, picks: int) -> None:
    if word:
        words(fight._address)[fight._table.more_offered + word] = picks
    else:
        fight._offered = picks


def withdraw_offer(fight: Header) -> None:
    fight._offered = fight._planned = fight._to_plan = 0
    for word in range(1, fight._table.offer_words):
        set_offered_word(fight, word, 0)


def close_offer(fight: Header, step: int) -> int:
    """Drop what the chooser may never take. Gives how many picks are left."""
    table = fight._table
    first, open_ = (
        table.steps[step].decision * table.offer_words,
        table.seats[fight._chooser - 1].open,
    )
    fight._offered &= open_[first]
    count = count_bits(fight._offered)
    for word in range(1, table.offer_words):
        set_offered_word(fight, word, offered_word(fight, word) & open_[first + word])
        count += count_bits(offered_word(fight, word))
    return count


def picks_word(fight: Header, word: int, only_legal: bool) -> int:
    if only_legal and fight._chooser and fight._fighter(fight._chooser - 1)._bound != FREE:
        return call(fight._table.restricted, fight._root, fight._address, word, 0)
    return offered_word(fight, word)


def count_picks(fight: Header, only_legal: bool) -> int:
    """0 where nobody is being asked."""
    count = count_bits(picks_word(fight, 0, only_legal))
    for word in range(1, fight._table.offer_words):
        count += count_bits(picks_word(fight, word, only_legal))
    return count


def nth_pick(fight: Header, place: int, only_legal: bool) -> int:
    """Its action, counting from the lowest. `PASS` if there are too few."""
    table = fight._table
    for word in range(table.offer_words):
        picks = picks_word(fight, word, only_legal)
        if place < count_bits(picks):
            for _ in range(place):
                picks &= picks - 1
            return table.steps[fight._step].first_action + BITS * word + lowest_bit(picks)
        place -= count_bits(picks)
    return PASS


def next_pick(fight: Header, action: int, only_legal: bool) -> int:
    """The lowest action above this one, or `PASS`. So from `PASS` it goes through them all."""
    table = fight._table
    first = table.steps[fight._step].first_action
    word, skipped = _word_and_bit(max(0, action + 1 - first))
    while word < table.offer_words:
        picks = picks_word(fight, word, only_legal) >> skipped << skipped
        if picks:
            return first + BITS * word + lowest_bit(picks)
        word, skipped = word + 1, 0
    return PASS


def has_pick(fight: Header, action: int, only_legal: bool) -> bool:
    return is_among_picks(fight, action - fight._table.steps[fight._step].first_action, only_legal)


def is_among_picks(fight: Header, pick: int, only_legal: bool) -> bool:
    word, bit = _word_and_bit(pick)
    is_within = pick >= 0 and word < fight._table.offer_words
    return is_within and picks_word(fight, word, only_legal) >> bit & 1 == 1


def _word_and_bit(pick: int) -> tuple[int, int]:
    return (0, pick) if pick < BITS else divmod(pick, BITS)


def is_exit(fight: Header, action: int) -> bool:
    """Of the choice that is waiting. A decision's exits are in its first word."""
    plan = fight._table.steps[fight._step]
    return (
        0 <= action - plan.first_action < BITS and plan.exits >> action - plan.first_action & 1 > 0
    )


def count_staying(fight: Header, only_legal: bool) -> int:
    """Those that are no exit."""
    exits = picks_word(fight, 0, only_legal) & fight._table.steps[fight._step].exits
    return count_picks(fight, only_legal) - count_bits(exits)


def nth_staying(fight: Header, place: int, only_legal: bool) -> int:
    action = PASS
    while place >= 0:
        action = next_pick(fight, action, only_legal)
        place -= not is_exit(fight, action)
    return action


def plainest(fight: Header) -> int:
    """The first legal action that is no exit, if there is one."""
    return nth_staying(fight, 0, True) or next_pick(fight, PASS, True)


def picked_fighter(fight: Header, action: int) -> Fighter:
    """The enemy or the ally that an action stands for, in the choice that is waiting."""
    table = fight._table
    of_foes = (fight._choosing_side == 0) != table.steps[fight._step].of_allies
    return fight._fighter(count_bits(table.heroes) * of_foes + action - table.first_target)


def restriction_words(fighter: Fighter, word: int) -> Pointer[int]:
    """`BANNED`, `FORCED` and `ROUTINE`. The first two are sets of actions, counted from 0."""
    first = fighter._table.more_restrictions + RESTRICTION_WORDS * word
    return words(fighter._address + WORD * (first if word else fighter._table.restrictions))


def restricted_from(fighter: Fighter, manner: int, action: int) -> int:
    """A word's worth of their banned or forced actions, from this one on."""
    word, shift = divmod(action, BITS)
    count = fighter._table.restriction_size
    bits = restriction_words(fighter, word)[manner] >> shift if word < count else 0
    if shift and word + 1 < count:
        bits |= restriction_words(fighter, word + 1)[manner] << BITS - shift & ALL_BITS
    return bits


def restricted(root: int, address: int, word: int, _: int) -> int:
    """One word of the picks that the chooser's restrictions leave. They never leave none.

    It is a routine, so that it is compiled once and not into every kernel.
    """
    fight = Header(address, root)
    table, fighter = fight._table, fight._fighter(fight._chooser - 1)
    plan, habits = table.steps[fight._step], restricted_from(fighter, FORCED, table.actions)
    if habits and plan.of_enemies:
        return 0 if word else _habitual_targets(fight, -1 if habits > 1 else 1)
    aside = plan.exits if fighter._bound == SPARING_EXITS else 0
    routine, forced = _first_of_routine(fight, fighter), 0
    for each in range(table.offer_words):
        forced += count_bits(_forced(fight, fighter, each, routine))
    # A later part of a plan can still take it, unless the fighter leaves now.
    can_wait = routine == PASS and 0 < forced <= fight._to_plan
    can_wait &= _forced(fight, fighter, 0, routine) & plan.exits == 0
    free = not_aside = own = own_banned = 0
    for each in range(table.offer_words):
        picks, spared = offered_word(fight, each), aside * (each == 0)
        banned = restricted_from(fighter, BANNED, plan.first_action + BITS * each)
        if can_wait:
            banned |= plan.exits * (each == 0) & ~spared
        elif forced:
            picks &= _forced(fight, fighter, each, routine) | spared
        free |= picks & ~banned & ~spared
        not_aside |= picks & ~(banned & spared)
        if each == word:
            own, own_banned = picks, banned
    if free == 0:  # a ban never forces a fighter into what is set aside
        own_banned &= aside * (word == 0) if not_aside else 0
    return own & ~own_banned


def _forced(fight: Header, fighter: Fighter, word: int, routine: int) -> int:
    first = fight._table.steps[fight._step].first_action + BITS * word
    if routine != PASS:
        return 1 << routine - first if 0 <= routine - first < BITS else 0
    planned = fight._planned * (word == 0)
    return restricted_from(fighter, FORCED, first) & offered_word(fight, word) & ~planned


def _first_of_routine(fight: Header, fighter: Fighter) -> int:
    """That is on offer and not banned, or `PASS`."""
    table = fight._table
    for word in range(table.restriction_size):
        left = restriction_words(fighter, word)[ROUTINE]
        while left:
            action, left = left & (1 << table.action_bits) - 1, left >> table.action_bits
            if has_pick(fight, action, False) and restricted_from(fighter, BANNED, action) & 1 == 0:
                return action
    return PASS


def _habitual_targets(fight: Header, sign: int) -> int:
    """Those picked on most (`sign` 1) or least (-1) so far."""
    targets, best, left = 0, 0, fight._offered
    while left:
        index, left = lowest_bit(left), left & left - 1
        count = sign * picked_fighter(fight, fight._table.first_target + index)._picked_on
        if targets == 0 or count > best:
            targets, best = 0, count
        targets |= (count == best) << index
    return targets
