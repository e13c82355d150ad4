"""What a side sees: every field of the state, with its own fighters first.

An observation is made from the state's declarations, so it tells apart any two states that differ
in more than the enemy's secrets.
"""

from collections.abc import Sequence

from ..settings import SIDES
from .jit.memory import HALF, count_bits, lowest_bit, singles, words
from .maps import FAR
from .picks import BANNED, FORCED, restricted_from, restriction_words
from .places import board_of, place_of
from .scenario import Scenario
from .slots import Slot
from .state import FREE, Fate, Fighter, Header
from .table import BITS, Feature, Features, ObservationLayout

MOST_ONE_HOT = 32  # a field with more values than this is one column, scaled to 0..1

_ROLES = ("choosing", "acting", "targeted")
_OWNERS = ("own", "enemy")
# Forced, banned, or banned with others. A ban on all exits costs far more than its parts, and a
# network that saw it in the same columns took each part for dearer than it is.
_MANNERS = 3


def plan_observation(
    scenario: Scenario, fight: Sequence[Slot], fighter: Sequence[Slot], restrictable: Sequence[int]
) -> tuple[ObservationLayout, tuple[str, ...]]:
    """The layout of an observation, and the name of each of its plain columns."""
    most = max(scenario.headcounts)
    names = [f"side={side}" for side in SIDES]
    decision_column = len(names)
    names += [f"decision={each.name}" for each in scenario.ruleset.decisions.values()]
    chooser_column = len(names)
    names += [f"chooser={index}" for index in range(most)]
    fight_features = _features(fight, names)
    first_block = len(names)
    block = list(_ROLES)
    fighter_features = _features(fighter, block)
    to_come_column = len(block) * (scenario.last_arrival > 1)
    block += ["to_come"] * bool(to_come_column)
    map_column = len(block) * bool(scenario.places)
    if map_column:
        block += ["down", "across", "in_sight_of.own.0", "nearness.enemy"]
        block += [f"tag={tag}" for tag in scenario.ruleset.tags]
        block += [f"nearness.{owner}.{index}" for owner in _OWNERS for index in range(most)]
    known = (
        tuple(each for each in kind if not fighter[each.slot].is_secret)
        for kind in (fighter_features.one_hot, fighter_features.scaled)
    )
    for owner in _OWNERS:
        names += [f"{owner}.{index}.{name}" for index in range(most) for name in block]
    columns = ObservationLayout(
        fight=fight_features,
        fighter=fighter_features,
        veiled=Features(*known),
        decision_column=decision_column,
        chooser_column=chooser_column,
        first_block=first_block,
        block_width=len(block),
        blocks_per_side=most,
        to_come_column=to_come_column,
        map_column=map_column,
        tags=len(scenario.ruleset.tags),
        width=len(names),
        restrictable=tuple(restrictable),
        restricted_width=len(names) + 2 * most * _MANNERS * len(restrictable),
        restriction_width=_MANNERS * len(restrictable),
    )
    return columns, tuple(names)


def _features(slots: Sequence[Slot], names: list[str]) -> Features:
    """Lay out the fields that can vary, adding their columns to `names`."""
    one_hot, scaled = [], []
    for number, slot in enumerate(slots):
        values = range(slot.low, slot.high + 1)
        name = slot.observed_as or slot.name
        if name.startswith("_") or not slot.is_state or len(values) == 1:
            continue
        feature = Feature(number, len(names), slot.low, 1 / (slot.high - slot.low))
        if 2 < len(values) <= MOST_ONE_HOT:
            one_hot.append(feature)
            names += [f"{name}={(slot.words or int)(value)}" for value in values]
        else:
            scaled.append(feature)
            names.append(name)
    return Features(tuple(one_hot), tuple(scaled))


def observe(fight: Header, side: int, address: int, with_restrictions: bool) -> None:
    """Write a side's observation, as float32, at `address`. Ranges must have been checked."""
    table = fight._table
    columns, out = table.observation, singles(address)
    for column in range(columns.restricted_width if with_restrictions else columns.width):
        out[column] = 0.0
    out[side] = 1.0
    lead = 0
    if fight._chooser:
        out[columns.decision_column + table.steps[fight._step].decision] = 1.0
        chooser = fight._fighter(fight._chooser - 1)
        if chooser.side == side:
            lead = chooser.index
            out[columns.chooser_column + lead] = 1.0
    _show(columns.fight, fight._address, address)
    for number in range(table.headcount):
        fighter = fight._fighter(number)
        block = block_of(fighter, side, lead)
        start = columns.first_block + block * columns.block_width
        out[start] = 1.0 * (fight._chooser == number + 1)
        out[start + 1] = 1.0 * (fight._actor == number + 1)
        out[start + 2] = 1.0 * (fight._target == number + 1)
        shown = columns.veiled if fight._secret and fighter.side != side else columns.fighter
        _show(shown, fighter._address, address + HALF * start)
        if fight._ending | fight._waiting | table.place_slot:
            _show_the_rest(fight, fighter, side, lead, address + HALF * start)
        if with_restrictions and fighter._bound != FREE:
            start = columns.width + block * columns.restriction_width
            _show_restrictions(fighter, address + HALF * start)


def block_of(fighter: Fighter, side: int, lead: int) -> int:
    """The viewer's chooser first, then the rest of their side in order, and then the enemies."""
    if fighter.side != side:
        return fighter._table.observation.blocks_per_side + fighter.index
    return 0 if fighter.index == lead else fighter.index + (fighter.index < lead)


def _show_the_rest(fight: Header, fighter: Fighter, side: int, lead: int, address: int) -> None:
    """What only rules files have."""
    out, columns = singles(address), fight._table.observation
    if fight._waiting >> fighter.number & 1:
        out[columns.to_come_column] = 1.0
    elif fighter.fate == Fate.FIGHTING and not fight._standing >> fighter.number & 1:
        # Released agents saw the losers of a declared ending as out.
        fates = columns.fighter.one_hot[0].column
        out[fates + Fate.FIGHTING.value], out[fates + Fate.OUT.value] = 0.0, 1.0
    if place_of(fight, fighter.number):
        _show_place(fight, fighter, side, lead, address + HALF * columns.map_column)


def _show_place(fight: Header, fighter: Fighter, side: int, lead: int, address: int) -> None:
    """Nearness is 1 / (1 + distance), which is finest where a step matters most."""
    out, board, tags = singles(address), board_of(fight), fight._table.observation.tags
    here = place_of(fight, fighter.number)
    out[0], out[1] = board.share_down(here), board.share_across(here)
    for tag in range(tags):
        out[4 + tag] = 1.0 * board.has_tag(here, tag)
    for number in range(fight._table.headcount):
        other, there = fight._fighter(number), place_of(fight, number)
        block, distance = block_of(other, side, lead), board.distance(here, there)
        nearness = (distance < FAR) / (1 + distance)
        out[4 + tags + block] = nearness
        if block == 0:
            out[2] = 1.0 * board.in_sight(there, here)
        if other.side != fighter.side and nearness > out[3]:
            out[3] = nearness


def _show_restrictions(fighter: Fighter, address: int) -> None:
    out, table, count = singles(address), fighter._table, 0
    restrictable = table.observation.restrictable
    for word in range(table.restriction_size):
        count += count_bits(restriction_words(fighter, word)[BANNED])
    bans = len(restrictable) * min(2, max(1, count))
    for option in range(len(restrictable)):
        out[option] = 1.0 * (restricted_from(fighter, FORCED, restrictable[option]) & 1)
        out[bans + option] = 1.0 * (restricted_from(fighter, BANNED, restrictable[option]) & 1)


def _show(features: Features, record: int, address: int) -> None:
    """Ones are gathered as bits, since a store to a place that is still unknown holds up loads."""
    out, fields, first, ones = singles(address), words(record), 0, 0
    for index in range(len(features.one_hot)):
        feature = features.one_hot[index]
        if feature.column - first > BITS - MOST_ONE_HOT:
            _show_ones(ones, address + HALF * first)
            first, ones = feature.column, 0
        ones |= 1 << feature.column - first + fields[feature.slot] - feature.low
    _show_ones(ones, address + HALF * first)
    for index in range(len(features.scaled)):
        feature = features.scaled[index]
        out[feature.column] = (fields[feature.slot] - feature.low) * feature.scale


def _show_ones(columns: int, address: int) -> None:
    while columns:
        singles(address)[lowest_bit(columns)], columns = 1.0, columns & columns - 1
