"""Writes a typed function as LLVM's instructions, in far fewer than numba would.

Each one costs Python's time to build and to print, and LLVM's to take out again. So the commonest
things are written here directly, with numba's meaning, and all else is left to numba.
"""

from collections import Counter
from typing import Any

from llvmlite.ir import Constant, InsertValue, IRBuilder
from numba import types
from numba.core import cgutils, ir
from numba.core.callconv import RETCODE_NONE, RETCODE_OK
from numba.core.imputils import user_function
from numba.core.ir_utils import find_topo_order
from numba.core.lowering import Lower
from numba.core.unsafe.eh import exception_check

# numba's contexts, builders, types and values have no annotations of their own.
Untyped = Any

_DATA, _SHAPE = 4, 5  # among an array's members


def calling(description: Untyped, library: Untyped) -> Untyped:
    """How to call a helper. Outside a `try`, it can leave an exception where its caller would."""

    def call(context: Untyped, builder: Untyped, sig: Untyped, args: Untyped) -> Untyped:
        context.add_linking_libs([library])
        if getattr(builder, "has_try", True) or isinstance(sig.return_type, types.Optional):
            return user_function(description, ())(context, builder, sig, args)
        callee = builder.module.globals.get(description.mangled_name)
        callee = callee or context.declare_function(builder.module, description)
        with builder.goto_entry_block():
            result = builder.alloca(callee.args[0].type.pointee)
        flat = context.get_arg_packer(description.argtypes).as_arguments(builder, args)
        code = builder.call(callee, [result, builder.function.args[1], *flat])
        fine, failed = builder.append_basic_block(), builder.append_basic_block()
        switch = builder.switch(code, failed)
        switch.add_case(RETCODE_OK, fine)
        switch.add_case(RETCODE_NONE, fine)
        switch.set_weights([1, 1000, 1000])
        builder.position_at_end(failed)
        builder.ret(code)
        builder.position_at_end(fine)
        return context.get_returned_value(builder, description.restype, builder.load(result))

    return call


class _FoldingBuilder(IRBuilder):
    has_try = False

    def extract_value(self, whole: Untyped, index: Untyped, name: str = "") -> Untyped:
        """A member that was just put in needs no taking out."""
        place = list(index) if isinstance(index, list | tuple) else [index]
        made = whole
        while isinstance(made, InsertValue) and len(place) == len(made.indices) == 1:
            if made.indices[0] == place[0]:
                return made.value
            made = made.aggregate
        return super().extract_value(whole, index, name)


class Emitter(Lower):
    """For a function in SSA form, with no `del`s, that is no generator."""

    def _find_singly_assigned_variable(self) -> None:
        """Such a one is given its value before any use, and so needs no place in memory."""
        self._made = [x for block in self.blocks.values() for x in block.find_insts(ir.Assign)]
        counts = Counter(each.target.name for each in self._made)
        self._singly_assigned_vars = {name for name, count in counts.items() if count == 1}
        self._blk_local_varmap: dict[str, Untyped] = {}

    def setup_function(self, description: Untyped) -> None:
        super().setup_function(description)
        self.builder = _FoldingBuilder(self.entry_block)
        self.call_helper = self.call_conv.init_call_helper(self.builder)
        named = (each.value.value for each in self._made if isinstance(each.value, ir.Global))
        self.builder.has_try = any(each is exception_check for each in named)

    def lower_function_body(self) -> Untyped:
        order = find_topo_order(self.func_ir.blocks)
        self.blkmap = {label: self.function.append_basic_block(f"B{label}") for label in order}
        self.pre_lower()
        entry = self.builder.basic_block
        for label in order:
            self.builder.position_at_end(self.blkmap[label])
            self.lower_block(self.func_ir.blocks[label])
        return entry

    def lower_inst(self, inst: Untyped) -> None:
        if isinstance(inst, ir.Assign):
            name = inst.target.name
            self.storevar(self.lower_assign(self.typeof(name), inst), name)
        elif isinstance(inst, ir.SetItem | ir.StaticSetItem) and (
            place := self._item(inst.target, getattr(inst, "index_var", inst.index))
        ):
            given, held = self.fndesc.calltypes[inst].args[2], self.typeof(inst.target.name).dtype
            value = self.context.cast(self.builder, self._cast(inst.value, given), given, held)
            self.context.pack_value(self.builder, held, value, place)
        else:
            super().lower_inst(inst)

    def storevar(self, value: Untyped, name: str, argidx: None = None) -> None:
        if name in self._singly_assigned_vars:
            self._blk_local_varmap[name] = value
        else:
            self.builder.store(value, self.getvar(name))

    def lower_expr(self, kind: Untyped, expr: Untyped) -> Untyped:
        found = getattr(self, f"_emit_{expr.op}", None)
        return (found and found(kind, expr)) or super().lower_expr(kind, expr)

    # Each of these gives None to leave the expression to numba.

    def _emit_getitem(self, kind: Untyped, expr: Untyped) -> Untyped:
        if place := self._item(expr.value, expr.index if expr.op == "getitem" else expr.index_var):
            held = self.typeof(expr.value.name).dtype
            value = self.context.unpack_value(self.builder, held, place)
            return self.context.cast(self.builder, value, held, kind)
        return None

    _emit_static_getitem = _emit_getitem

    def _emit_call(self, kind: Untyped, expr: Untyped) -> Untyped:
        function = getattr(self.typeof(expr.func.name), "typing_key", None)
        if expr.kws or expr.vararg:
            return None
        sig = self.fndesc.calltypes[expr]
        if function is range and len(expr.args) < 3 and kind == sig.return_type:
            ends = [self._cast(each, sig.args[0]) for each in expr.args]
            return self._pack(kind, *[ends[0].type(0), *ends][-2:], ends[0].type(1))
        return None

    def _emit_getiter(self, kind: Untyped, expr: Untyped) -> Untyped:
        whole, builder = self.typeof(expr.value.name), self.builder
        if not (isinstance(whole, types.RangeType) and whole.iterator_type == kind):
            return None
        start, stop, step = cgutils.unpack_tuple(builder, self.loadvar(expr.value.name), 3)
        if not (isinstance(step, Constant) and step.constant == 1):
            return None
        number, left = (
            cgutils.alloca_once_value(builder, x) for x in (start, builder.sub(stop, start))
        )
        return self._pack(kind, number, stop, step, left)

    def _item(self, items: Untyped, index: Untyped) -> Untyped:
        """The address of one number in an array or behind a pointer, or None."""
        kind, builder = self.typeof(items.name), self.builder
        if not (index and isinstance(kind, types.Array | types.CPointer)):
            return None
        given = self.typeof(index.name)
        kinds = list(given) if isinstance(given, types.BaseTuple) else [given]
        if not all(isinstance(each, types.Integer) for each in kinds):
            return None
        whole, value = self.loadvar(items.name), self.loadvar(index.name)
        values = [value] if kinds == [given] else cgutils.unpack_tuple(builder, value)
        values = [
            self.context.cast(builder, *x, types.intp) for x in zip(values, kinds, strict=True)
        ]
        if isinstance(kind, types.CPointer):
            return builder.gep(whole, values)
        if kind.layout != "C" or kind.ndim != len(kinds) or self.context.enable_boundscheck:
            return None
        shape, place = builder.extract_value(whole, _SHAPE), None
        for axis, (number, its_kind) in enumerate(zip(values, kinds, strict=True)):
            size = builder.extract_value(shape, axis)
            if its_kind.signed:
                is_negative = builder.icmp_signed("<", number, number.type(0))
                number = builder.select(is_negative, builder.add(number, size), number)
            place = builder.add(builder.mul(place, size), number) if axis else number
        return builder.gep(builder.extract_value(whole, _DATA), [place])

    def _cast(self, variable: Untyped, kind: Untyped) -> Untyped:
        name = variable.name
        return self.context.cast(self.builder, self.loadvar(name), self.typeof(name), kind)

    def _pack(self, kind: Untyped, *members: Untyped) -> Untyped:
        return cgutils.make_anonymous_struct(
            self.builder, members, self.context.get_value_type(kind)
        )
