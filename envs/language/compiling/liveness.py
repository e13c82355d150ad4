"""Clears each passing value before a stop once nothing can read it, so that states merge."""

from collections.abc import Iterator
from functools import reduce
from operator import or_

from ..bytecode import Op
from .assembly import ENDS, JUMPS, Assembly, Instruction, Reference, Variable

_MOST_PASSES = 100


def forget_the_dead(assembly: Assembly) -> None:
    """Sets of variables are bits here."""
    code, places = assembly.code, assembly.places()
    passing = [each for each in assembly.variables if each.is_local]
    bits = {variable: 1 << number for number, variable in enumerate(passing)}
    following = [list(successors(code, places, place)) for place in range(len(code))]
    reads, writes, ends = zip(*(_effects(each, bits) for each in code), strict=True)

    live, after = [0] * len(code), [0] * len(code)
    shown = [sum(bits[x] for x in {*each.shown}) if each.shown else 0 for each in code]
    for _ in _passes(assembly):
        before = live.copy()
        for place in reversed(range(len(code))):
            after[place] = shown[place]
            for later in following[place]:
                after[place] |= live[later]
            live[place] = reads[place] | after[place] & ~ends[place]
        if live == before:
            break
    is_idle = [
        each.op in (Op.STORE, Op.CLEAR, Op.COUNT) and bool(own) and not own & after[place]
        for place, each in enumerate(code)
        for own in [writes[place] if each.op is Op.COUNT else ends[place]]
    ]

    dirty = [0] * len(code)  # may not be 0
    for _ in _passes(assembly):
        before = dirty.copy()
        for place, each in enumerate(code):
            left = dirty[place] if is_idle[place] else dirty[place] & ~ends[place] | writes[place]
            if each.op is Op.STOP:  # and a habit has only its own to clear
                dirty[place + 1] |= left & after[place]
            else:
                for later in following[place]:
                    dirty[later] |= left
        if dirty == before:
            break

    kept = reduce(or_, (after[place] for place, x in enumerate(code) if x.op is Op.STOP), 0)
    for variable in passing:
        variable.is_scratch = not kept & bits[variable]
    assembly.code, in_the_fight = [], [each for each in passing if not each.is_register]
    for place, each in enumerate(code):
        dead = dirty[place] & ~after[place] if each.op in (Op.STOP, Op.RETURN) else 0
        if dead:
            assembly.code += (_clearing(x, each) for x in in_the_fight if dead & bits[x])
        assembly.code += [each] * (not is_idle[place])
    _drop_idle_loads(assembly)


def successors(
    code: list[Instruction], places: dict[Instruction, int], place: int
) -> Iterator[int]:
    each = code[place]
    if each.op not in ENDS:
        yield place + 1
    if each.target and (each.op in JUMPS or each.op in (Op.JUMP, Op.STOP)):
        yield places[each.target]


def _passes(assembly: Assembly) -> Iterator[int]:
    yield from range(_MOST_PASSES)
    raise assembly.book.at.error("these rules have too many loops within loops. Make them simpler.")


def _effects(each: Instruction, bits: dict[Variable, int]) -> tuple[int, int, int]:
    """What it reads, what it may leave other than 0, and whose earlier value it ends."""
    if each.op is Op.CLEAR_ALL and each.variable:
        return 0, 0, bits.get(each.variable, 0)
    second = bits.get(each.second, 0) if each.second else 0
    if not isinstance(place := each.operand, Reference):
        return second, 0, 0
    own, owner = bits.get(place.variable, 0), bits.get(place.owner, 0) if place.owner else 0
    if each.op is Op.STORE:
        return owner, own, 0 if place.owner else own
    if each.op is Op.COUNT:  # which is no reason to keep the count
        return owner, own, 0
    return (0, 0, own) if each.op is Op.CLEAR else (own | owner | second, 0, 0)


def _clearing(variable: Variable, before: Instruction) -> Instruction:
    if variable.is_fighters:
        return Instruction(Op.CLEAR_ALL, before.at, variable=variable)
    return Instruction(Op.CLEAR, before.at, Reference(variable))


def _drop_idle_loads(assembly: Assembly) -> None:
    """Those whose stores have gone, and those of what the accumulator already holds."""
    loads, kept = (Op.LOAD, Op.OPPONENT), list[Instruction]()
    for each in assembly.code:
        last = kept[-1] if kept else each
        is_local = isinstance(each.operand, Reference) and not each.operand.owner
        if each.op is Op.LOAD and last.op is Op.STORE and last.operand == each.operand and is_local:
            continue
        if each.op in (*loads, Op.STOP) and last.op in loads and kept:
            kept.pop()
        kept.append(each)
    assembly.code = kept
