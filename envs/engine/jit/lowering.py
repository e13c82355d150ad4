"""Teaches numba what `memory` and `views` mean. Imported only when something must be compiled."""

import inspect
import operator
from collections.abc import Callable, Sequence
from functools import cache
from typing import get_args

from llvmlite import ir
from numba import types
from numba.core import cgutils, imputils
from numba.core.errors import TypingError
from numba.core.typing import signature
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import (
    intrinsic,
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    make_attribute_wrapper,
    models,
    overload,
    overload_attribute,
    overload_method,
    register_model,
    type_callable,
)

from . import built_ins, memory
from .emitting import Untyped
from .linking import HelperCompiler
from .sources import own_members
from .views import Annotation, Group, View, class_of, is_words, layout, member_class

_INT = ir.IntType(64)
_WORD = _INT(memory.WORD)
_VECTOR = 8  # singles
_LANE_NUMBERS = ir.VectorType(ir.IntType(32), _VECTOR)
_AS_HELPER = {"pipeline_class": HelperCompiler}

built_ins.declare()


class _RecordType(types.Type):
    def __init__(self, kind: Annotation) -> None:
        self.kind = kind
        super().__init__(f"{kind!r}@{id(kind):x}")


class _TupleType(_RecordType):
    """A constant tuple: its length, then a word for each item."""


class _GroupType(types.IterableType):
    def __init__(self, member: Annotation) -> None:
        self.member = member
        super().__init__(f"Group[{record_type(member)}]")

    @property
    def iterator_type(self) -> Untyped:
        return _WalkType(self.member)


class _WalkType(types.SimpleIteratorType):
    def __init__(self, member: Annotation) -> None:
        self.member = member
        super().__init__(f"Walk[{record_type(member)}]", record_type(member))


def _model(type_class: Untyped, **extra: Untyped) -> None:
    members = [("_address", types.int64), ("_root", types.int64), *extra.items()]
    register_model(type_class)(lambda manager, kind: models.StructModel(manager, kind, members))


_model(_TupleType)
_model(_GroupType, members=types.int64)
_model(_WalkType, left=types.EphemeralPointer(types.int64))
make_attribute_wrapper(_GroupType, "members", "members")


def _make(context: Untyped, builder: Untyped, kind: Untyped, *values: Untyped) -> Untyped:
    return cgutils.make_anonymous_struct(builder, values, context.get_value_type(kind))


def _value_type(kind: Annotation) -> Untyped:
    if is_words(kind):
        return types.IntEnumMember(kind, types.int64)
    plain = {int: types.int64, str: types.int64, bool: types.boolean, float: types.float64}
    return plain.get(kind) or record_type(kind)


@cache
def record_type(kind: Annotation) -> Untyped:
    """numba's type for a view or a constant, with the class's methods and properties."""
    if class_of(kind) is tuple:
        return _TupleType(kind)
    cls = class_of(kind)
    # numba finds methods by the class of a type, so each record needs a class of its own.
    type_class = type(f"{cls.__name__}Type", (_RecordType,), {})
    record = type_class(kind)
    _model(type_class)
    for name, member in own_members(cls).items():
        if isinstance(member, property):
            overload_attribute(type_class, name, strict=False, jit_options=_AS_HELPER)(
                _always(member.fget)
            )
        else:
            overload_method(type_class, name, strict=False, jit_options=_AS_HELPER)(_always(member))
    if issubclass(cls, View):
        type_callable(cls)(lambda _: lambda address, root: record)
        lower_builtin(cls, types.Integer, types.Integer)(
            lambda context, builder, _, args: _make(context, builder, record, *args)
        )
    return record


def _always(function: Untyped) -> Untyped:
    def choose(*_: Untyped, **__: Untyped) -> Untyped:
        return function

    choose.__signature__ = inspect.signature(function)  # type: ignore[attr-defined]
    return choose


@cache
def allow(function: Callable[..., object]) -> None:
    """Let compiled code call a plain function."""
    overload(function, strict=False, jit_options=_AS_HELPER)(_always(function))


def _is_view(kind: Annotation) -> bool:
    return issubclass(class_of(kind), View)


def _slot(builder: Untyped, record: Untyped, slot: Untyped, kind: Annotation) -> Untyped:
    word = ir.DoubleType() if kind is float else _INT
    start = builder.inttoptr(builder.extract_value(record, 0), word.as_pointer())
    return builder.gep(start, [slot], inbounds=True)


def _mark_field(builder: Untyped, access: Untyped, view: Annotation, slot: int) -> None:
    """Tell LLVM that a view's field is no other field, so that a store to one spares the rest.

    Views of one record begin with the same field. Raw pointers may still touch anything.
    """
    module, family = builder.module, next(iter(layout(view)))
    root = module.add_metadata(["fields"])
    kind = module.add_metadata([f"{family}.{slot}", root, _INT(0)])
    access.set_metadata("tbaa", module.add_metadata([kind, kind, _INT(0)]))


def _load(
    context: Untyped,
    builder: Untyped,
    record: Untyped,
    slot: Untyped,
    kind: Annotation,
    view: Annotation = None,
) -> Untyped:
    word = builder.load(_slot(builder, record, slot, kind))
    if view:
        _mark_field(builder, word, view, slot.constant)
    else:  # a constant, so a store to the fight does not make LLVM read it again
        word.set_metadata("invariant.load", builder.module.add_metadata([]))
    if kind is bool:
        return builder.icmp_signed("!=", word, _INT(0))
    if not isinstance(_value_type(kind), _RecordType):
        return word
    root = builder.extract_value(record, 1)
    address = builder.add(root, builder.mul(word, _WORD))
    return _make(context, builder, _value_type(kind), address, root)


@infer_getattr
class _Fields(AttributeTemplate):
    key = _RecordType

    def generic_resolve(self, record: Untyped, name: str) -> Untyped:
        if name in View.__slots__:
            return types.int64
        field = None if isinstance(record, _TupleType) else layout(record.kind).get(name)
        return field and _value_type(field.kind)


@lower_getattr_generic(_RecordType)
def _get(context: Untyped, builder: Untyped, record: Untyped, value: Untyped, name: str) -> Untyped:
    if name in View.__slots__:
        return builder.extract_value(value, View.__slots__.index(name))
    field = layout(record.kind)[name]
    view = record.kind if _is_view(record.kind) else None
    return _load(context, builder, value, _INT(field.slot), field.kind, view)


@lower_setattr_generic(_RecordType)
def _set(context: Untyped, builder: Untyped, sig: Untyped, args: Untyped, name: str) -> None:
    owner = sig.args[0].kind
    field = layout(owner)[name]
    if not (_is_view(owner) and field.is_plain):
        raise TypingError(f"{owner.__name__}.{name} cannot be changed")
    word = context.cast(builder, args[1], sig.args[1], _value_type(field.kind))
    if field.kind is bool:
        word = builder.zext(word, _INT)
    store = builder.store(word, _slot(builder, args[0], _INT(field.slot), field.kind))
    _mark_field(builder, store, owner, field.slot)


@intrinsic
def _item(_: Untyped, items: Untyped, slot: Untyped) -> Untyped:
    kind = get_args(items.kind)[0]
    return signature(_value_type(kind), items, types.int64), (
        lambda context, builder, _, args: _load(context, builder, args[0], args[1], kind)
    )


@intrinsic
def _length(_: Untyped, items: Untyped) -> Untyped:
    return signature(types.int64, items), (
        lambda context, builder, _, args: _load(context, builder, args[0], _INT(0), int)
    )


def _member_at(
    context: Untyped, builder: Untyped, member: Annotation, group: Untyped, number: Untyped
) -> Untyped:
    offset = builder.mul(number, _INT(memory.WORD * len(layout(member))))
    address = builder.add(builder.extract_value(group, 0), offset)
    return _make(context, builder, record_type(member), address, builder.extract_value(group, 1))


@intrinsic
def _member(_: Untyped, group: Untyped, number: Untyped) -> Untyped:
    return signature(record_type(group.member), group, types.int64), (
        lambda context, builder, _, args: _member_at(context, builder, group.member, *args)
    )


def _tuple_item(items: Untyped, index: int) -> Untyped:
    if types.uint64(index) >= types.uint64(_length(items)):  # and so also if it is negative
        raise IndexError("there is no such row")
    return _item(items, index + 1)


def _group_member(group: Untyped, number: int) -> Untyped:
    if number < 0 or number > 62 or not group.members >> number & 1:
        raise IndexError("there is no such fighter")
    return _member(group, number)


def _for_type(function: Untyped, kind: Untyped, implementation: Untyped) -> None:
    overload(function, strict=False, jit_options=_AS_HELPER)(
        lambda *args: implementation if isinstance(args[0], kind) else None
    )


_for_type(operator.getitem, _TupleType, _tuple_item)
_for_type(operator.getitem, _GroupType, _group_member)
_for_type(len, _TupleType, lambda items: _length(items))
_for_type(len, _GroupType, lambda group: memory.count_bits(group.members))
_for_type(bool, _GroupType, lambda group: group.members != 0)


@type_callable(Group)
def _type_group(_: Untyped) -> Untyped:
    return lambda owner, members: _GroupType(member_class(owner.kind))


@lower_builtin(Group, _RecordType, types.Integer)
def _new_group(context: Untyped, builder: Untyped, sig: Untyped, args: Untyped) -> Untyped:
    owner, members = args
    header = _INT(memory.WORD * len(layout(sig.args[0].kind)))
    first = builder.add(builder.extract_value(owner, 0), header)
    return _make(context, builder, sig.return_type, first, builder.extract_value(owner, 1), members)


@lower_builtin("getiter", _GroupType)
def _start_walk(context: Untyped, builder: Untyped, sig: Untyped, args: Untyped) -> Untyped:
    first, root, members = (builder.extract_value(args[0], index) for index in range(3))
    left = cgutils.alloca_once_value(builder, members)
    return _make(context, builder, sig.return_type, first, root, left)


@lower_builtin("iternext", _WalkType)
@imputils.iternext_impl(imputils.RefType.UNTRACKED)
def _walk(context: Untyped, builder: Untyped, sig: Untyped, args: Untyped, result: Untyped) -> None:
    pointer = builder.extract_value(args[0], 2)
    left = builder.load(pointer)
    result.set_valid(builder.icmp_signed("!=", left, _INT(0)))
    number = builder.cttz(left, cgutils.false_bit)
    result.yield_(_member_at(context, builder, sig.args[0].member, args[0], number))
    builder.store(builder.and_(left, builder.sub(left, _INT(1))), pointer)


def _primitive(function: Untyped, result: Untyped, build: Callable[..., Untyped]) -> None:
    """Compile a function of integers as `build(builder, *arguments)`."""
    integers: Sequence[Untyped] = [types.int64] * len(inspect.signature(function).parameters)

    def typer(*_: Untyped) -> Untyped:
        return signature(result, *integers)

    typer.__signature__ = inspect.signature(function)  # type: ignore[attr-defined]
    type_callable(function)(lambda _: typer)
    lower_builtin(function, *integers)(lambda _, builder, __, args: build(builder, *args))


def _pointer(function: Untyped, item: Untyped, word: Untyped) -> None:
    _primitive(function, types.CPointer(item), lambda b, at: b.inttoptr(at, word.as_pointer()))


_ROUTINE = ir.FunctionType(_INT, [_INT] * 4).as_pointer()
_pointer(memory.words, types.int64, _INT)
_pointer(memory.halves, types.int32, ir.IntType(32))
_pointer(memory.reals, types.float64, ir.DoubleType())
_pointer(memory.singles, types.float32, ir.FloatType())
_primitive(memory.call, types.int64, lambda b, at, *args: b.call(b.inttoptr(at, _ROUTINE), args))
_primitive(memory.wrap, types.int64, lambda _, number: number)
_primitive(memory.lowest_bit, types.int64, lambda b, bits: b.cttz(bits, cgutils.false_bit))
_primitive(memory.count_bits, types.int64, lambda b, bits: b.ctpop(bits))


def _grid(function: Untyped, item: Untyped, word: Untyped) -> None:
    def build(builder: Untyped, address: Untyped, rows: Untyped, columns: Untyped) -> Untyped:
        unowned, data = cgutils.voidptr_t(None), builder.inttoptr(address, word.as_pointer())
        shape = cgutils.pack_array(builder, [rows, columns])
        strides = cgutils.pack_array(builder, [builder.mul(columns, _WORD), _WORD])
        parts = unowned, unowned, builder.mul(rows, columns), _WORD, data, shape, strides
        return cgutils.make_anonymous_struct(builder, parts)

    _primitive(function, types.Array(item, 2, "C"), build)


_grid(memory.word_grid, types.int64, _INT)
_grid(memory.real_grid, types.float64, ir.DoubleType())


def _prefetch(builder: Untyped, address: Untyped) -> Untyped:
    pointer, flag = builder.inttoptr(address, cgutils.voidptr_t), ir.IntType(32)
    kind = ir.FunctionType(ir.VoidType(), [pointer.type, flag, flag, flag])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(function, [pointer, flag(0), flag(3), flag(1)])  # to read, and keep, as data
    return address


def _add_rows(builder: Untyped, *arguments: Untyped) -> Untyped:
    """By hand, since LLVM will not keep an array's sums in registers."""
    sums, lanes, rows, stride, weights, count = arguments
    firsts = range(0, memory.LANES, _VECTOR)

    def place(address: Untyped, first: int, size: int = _VECTOR) -> Untyped:
        address = builder.add(address, _INT(memory.HALF * first))
        return builder.inttoptr(address, ir.VectorType(ir.FloatType(), size).as_pointer())

    def load(address: Untyped, first: int, size: int = _VECTOR) -> Untyped:
        return builder.load(place(address, first, size), align=memory.HALF)

    def everywhere(vector: Untyped) -> Untyped:
        return builder.shuffle_vector(vector, vector, _LANE_NUMBERS(None))

    all_weights = load(weights, 0, memory.MOST_ROWS)
    positive = builder.fcmp_ordered(">", all_weights, all_weights.type(None))
    given = builder.lshr(_INT(-1), builder.sub(_INT(memory.MOST_ROWS), count))
    left = cgutils.alloca_once_value(builder, builder.and_(builder.bitcast(positive, _INT), given))
    totals = [cgutils.alloca_once_value(builder, load(sums, first)) for first in firsts]
    with cgutils.for_range(builder, builder.ctpop(builder.load(left))):
        bits = builder.load(left)
        builder.store(builder.and_(bits, builder.sub(bits, _INT(1))), left)
        number = builder.cttz(bits, cgutils.true_bit)
        row = builder.add(rows, builder.mul(number, stride))
        weight = load(builder.add(weights, builder.mul(number, _INT(memory.HALF))), 0, 1)
        for first, total in zip(firsts, totals, strict=True):
            term = builder.fmul(everywhere(weight), load(row, first), flags=["contract"])
            builder.store(builder.fadd(builder.load(total), term, flags=["contract"]), total)
    lanes = builder.trunc(lanes, _LANE_NUMBERS.element)
    limit = everywhere(builder.insert_element(_LANE_NUMBERS(None), lanes, _INT(0)))
    for first, total in zip(firsts, totals, strict=True):
        used = builder.icmp_signed("<", _LANE_NUMBERS(list(range(first, first + _VECTOR))), limit)
        after = builder.select(used, builder.load(total), load(sums, first))
        builder.store(after, place(sums, first), align=memory.HALF)
    return sums


_primitive(memory.prefetch, types.int64, _prefetch)
_primitive(memory.add_rows, types.int64, _add_rows)


@intrinsic
def _tag(_: Untyped, word: Untyped) -> Untyped:
    tag = memory.class_tag(getattr(word, "instance_class", int))
    return signature(types.int64, word), lambda *_: _INT(tag)


_for_type(memory.tag_of, types.Type, lambda word: _tag(word))


@intrinsic
def _letters(_: Untyped, text: Untyped) -> Untyped:
    def build(context: Untyped, builder: Untyped, _: Untyped, args: Untyped) -> Untyped:
        string = context.make_helper(builder, types.unicode_type, args[0])
        extra = builder.sub(builder.zext(string.kind, _INT), _INT(1))
        size = builder.shl(extra, _INT(memory.ADDRESS_BITS))
        return builder.add(builder.ptrtoint(string.data, _INT), size)

    return signature(types.int64, types.unicode_type), build


# A string among the constants was turned into its handle when the block was made.
_for_type(memory.text_handle, types.Integer, lambda text: text)
_for_type(memory.text_handle, types.UnicodeType, lambda text: _letters(text))
