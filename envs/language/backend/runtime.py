"""The instructions that need the engine. It is compiled once, and every game's code calls it."""

from ...engine.jit.memory import WORD, lowest_bit, text_handle, words
from ...engine.maps import FAR
from ...engine.rolling import Dice
from ...engine.state import Fate
from ...engine.table import LINE, NAME, NUMBER, PLACE, WORDS
from ..bytecode import TRAPS, Circle, Op, Pause
from .bout import Bout
from .turn_order import leave_line, line_up, next_to_act

_FATES = tuple(Fate)


def perform(
    root: int, address: int, op: int, held: int, value: int, extra: int, target: int, place: int
) -> int:
    """Gives the accumulator, or for a jump whether it is taken."""
    fight = Bout(address, root)
    try:
        return _perform(fight, op, held, value, extra, target, place)
    except Exception:  # C would print it. `Table.invoke` sees a call that did not finish
        fight.table.calls_open += 1
        return 0


def _perform(
    fight: Bout, op: int, held: int, value: int, extra: int, target: int, place: int
) -> int:
    table, dice = fight.table, Dice(fight.address, fight.root)
    if op == Op.STORE:
        _change(fight, value, held, extra, target, place)
    elif op == Op.CLEAR_ALL:
        fight.clear_all(extra)
    elif op == Op.IS_IN:
        return int(fight.program.sets[value][held])

    elif op == Op.IF_OVER:
        return int(fight.is_over)
    elif op == Op.IF_AWAITING:
        return fight.waiting_set
    elif op == Op.IF_LACKING_A_SIDE:
        return int(
            fight.standing_set & table.heroes == 0 or fight.standing_set & ~table.heroes == 0
        )
    elif op == Op.UNLESS_OFFERED:
        return int(not fight.is_pick_offered(value))

    elif op == Op.ROLL or op == Op.ROLL_ONE_OF or op == Op.ROLL_ROW:
        roller = fight.player(max(1, value))
        if op == Op.ROLL_ROW:
            die = fight.program.row_dice[extra + target]
        else:
            die = roller.figures.dice[extra + (held if op == Op.ROLL_ONE_OF else 0)]
        return dice.roll(die, roller) if len(die.totals) > 1 else die.totals[0]
    elif op == Op.ROLL_AT_MOST:
        roller = fight.player(max(1, value))
        return int(dice.at_most(roller.figures.dice[extra], roller, held))
    elif op == Op.ROLL_FACE:
        return _roll_face(fight, extra, target, max(1, value))
    elif op == Op.DRAW:
        return dice.draw(held, fight.player(max(1, value)))

    elif op == Op.NEXT:
        later = _circle(fight, extra, held) >> value << value
        return lowest_bit(later) + 1 if later else 0
    elif op == Op.OPPONENT:
        return _opponent(fight, value)
    elif op == Op.SIDE:
        return fight.player(value).side if value else -1
    elif op == Op.LEADER:
        return _opponent(fight, 1) if held > 0 else held + 1
    elif op == Op.REMOVE:
        if fight.stands(value):
            leave_line(fight, value)
            fight.remove(fight.player(value), _FATES[extra])
    elif op == Op.DECLARE:
        fight.declare(held, value)
    elif op == Op.NOTE:
        if value:
            fight.note(value, extra)
    elif op == Op.NEXT_TURN:
        fight.set_actor(next_to_act(fight, extra != 0))
        return int(fight.actor_name == 0)
    elif op == Op.END_TURNS:
        fight.set_actor(0)
        words(fight.address)[fight.program.turns_taken] = 0
    elif op == Op.LINE_UP:
        standing = fight.standing_set
        fight.set_standing(standing | fight.waiting_set * target)
        line_up(fight, extra, value != 0)
        fight.set_standing(standing)

    elif op == Op.NEXT_ROW:
        return _next_row(fight, held, extra, fight.program.row_numbers[value])
    elif op == Op.ROW_OF:
        rows = fight.player(value).figures.rows[extra]
        return rows[held] if 0 <= held < len(rows) else 0

    elif op == Op.PLACE_OF:
        return fight.place_of(value)
    elif op == Op.PUT:
        fight.put(value, held)
    elif op == Op.MOVE:
        _move(fight, extra, value, held)
    elif op == Op.DISTANCE:
        return fight.distance(held, value) if fight.places else 0
    elif op == Op.SEES:
        return int(fight.places == 0 or fight.in_sight(held, value))
    elif op == Op.HAS_TAG:
        return int(value > 0 and fight.has_tag(value, extra))
    elif op == Op.IS_FULL:
        return int(value > 0 and not fight.has_room(value))
    elif op == Op.HAS_MAP:
        return int(fight.places > 0)
    elif op == Op.ROUTES:
        if fight.places:
            fight.find_routes(fight.place_of(value), held)
    elif op == Op.NEXT_PLACE:
        return _next_place(fight, value, extra != 0)
    elif op == Op.TOWARD or op == Op.AWAY:
        here = fight.place_of(target)
        if here == 0 or held == 0:
            return 0
        return fight.toward(here, held, value) if op == Op.TOWARD else fight.away(here, held, value)

    elif op == Op.OFFER:
        fight.offer_pick(value)
    elif op == Op.OFFER_HELD:
        fight.offer_pick(held)
    elif op == Op.INDEX:
        return fight.player(value).index
    elif op == Op.ASK:
        return int(not fight.ask_name(value, extra))
    elif op == Op.STOP:  # gives the accumulator to go on with, or -1 if the engine is needed
        return fight.take_only_pick(extra) if target == Pause.CHOICE else table.plays_on - 1
    elif op == Op.PICKED:
        return fight.picked_name(held)
    elif op == Op.WEAKEST:
        return _weakest(fight, extra, value)
    elif op == Op.HIDE:
        fight.choose_in_secret()
    elif op == Op.REVEAL:
        fight.reveal()

    elif op == Op.SAY_WORDS:
        _say(fight, extra + value)
    elif op == Op.SAY_NUMBER:
        table.narrate(NUMBER, 0, 0, value)
    elif op == Op.SAY_NAME:
        table.narrate(NAME, value - 1, 0, 0)
    elif op == Op.SAY_PLACE:
        table.narrate(PLACE, 0, 0, value)
    elif op == Op.SAY_LINE:
        table.narrate(LINE, 0, 0, 0)
    return held


def _circle(fight: Bout, circle: int, owner: int) -> int:
    """Those of it who are standing, as bits."""
    heroes, standing = fight.table.heroes, fight.standing_set
    if circle == Circle.FIGHTERS:
        return standing
    if circle == Circle.EVERYONE:
        return standing | fight.waiting_set
    if circle == Circle.HEROES or circle == Circle.FOES:
        return standing & (heroes if circle == Circle.HEROES else ~heroes)
    if owner == 0:
        return 0
    side = heroes if heroes >> owner - 1 & 1 else ~heroes
    if circle == Circle.ENEMIES:
        return standing & ~side
    return standing & side & ~(int(circle == Circle.ALLIES) << owner - 1)


def _opponent(fight: Bout, who: int) -> int:
    """In a duel, standing or not."""
    return 1 if who > 1 else lowest_bit(fight.table.encounters[fight.encounter].foes) + 1


def _weakest(fight: Bout, field: int, sign: int) -> int:
    best, least, pick = -1, 0, fight.next_offered(-1)
    while pick >= 0:
        health = sign * words(fight.field(fight.picked_name(pick), field))[0]
        if best < 0 or health < least:
            best, least = pick, health
        pick = fight.next_offered(pick)
    return best


def _next_row(fight: Bout, who: int, within: int, after: int) -> int:
    if who:
        rows = fight.player(who).figures.rows[within]
        for number in range(after + 1, len(rows)):
            if rows[number]:
                return rows[number]
    return 0


def _next_place(fight: Bout, after: int, on_routes: bool) -> int:
    for place in range(after + 1, fight.places + 1):
        if 0 < fight.route_length(place) < FAR if on_routes else fight.is_on_map(place):
            return place
    return 0


def _move(fight: Bout, text: int, who: int, place: int) -> None:
    if place and fight.stands(who) and place != fight.place_of(who) and fight.has_room(place):
        fight.put(who, place)
        if fight.table.narrator:
            fight.table.narrate(NAME, who - 1, 0, 0)
            _say(fight, text)
            fight.table.narrate(PLACE, 0, 0, place)
            _say(fight, text + 1)
            fight.table.narrate(LINE, 0, 0, 0)


def _roll_face(fight: Bout, die: int, text: int, who: int) -> int:
    """It is told by its face's name, where the narrator would give the word's number."""
    table, roller = fight.table, fight.player(who)
    narrator, table.narrator = table.narrator, 0
    face = Dice(fight.address, fight.root).roll(roller.figures.dice[die], roller)
    table.narrator = narrator
    if narrator:
        table.narrate(NAME, who - 1, 0, 0)
        _say(fight, text + face)
        table.narrate(LINE, 0, 0, 0)
    return face


def _say(fight: Bout, text: int) -> None:
    fight.table.narrate(WORDS, 0, text_handle(fight.program.texts[text]), 0)


def _change(fight: Bout, address: int, value: int, text: int, texts: int, place: int) -> None:
    """Of a value that the file lists. It may leave its range between two stops."""
    table, before, slot = fight.table, words(address)[0], (address - fight.address) // WORD
    words(address)[0] = value
    if not words(table.lows)[slot] <= value <= words(table.highs)[slot]:
        table.fault = place * TRAPS
    if table.narrator and value != before:
        _tell_change(fight, slot, value, text, texts)


def _tell_change(fight: Bout, slot: int, value: int, text: int, texts: int) -> None:
    table = fight.table
    if slot >= table.first_fighter:
        table.narrate(NAME, (slot - table.first_fighter) // table.fighter_width, 0, 0)
    if texts:
        _say(fight, text + min(value, texts - 1))
    else:
        _say(fight, text)
        table.narrate(NUMBER, 0, 0, value)
        _say(fight, text + 1)
    table.narrate(LINE, 0, 0, 0)
