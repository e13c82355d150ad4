"""Compiles a program twice: at once as it stands, and with care when it has run for long enough.

Optimising takes tens of times as long, which a small duel or one of a gauntlet's fights would never
repay. Both tiers come from one text, so which one runs changes no result.
"""

import ctypes
import math
import threading
from functools import cache, lru_cache
from typing import Any

import llvmlite
import llvmlite.binding as llvm

from ...engine.game import RowLayout
from ...engine.jit.cache import read, write
from ...engine.jit.compiler import bitcode_of, jit_is_off, pointer_to, processor, symbol_for
from ..bytecode import Bytecode, Op
from . import runtime
from .lowering import ENTRY, lowered, symbol_of

# About twice what optimising takes, since it saves only part of a step's time
PATIENCE = 0.001  # seconds, for each instruction
_OVERHEAD = 300  # of optimising any program, in instructions
_LONGEST_OPTIMISED = 15_000  # instructions, which take about ten seconds that Ctrl-C must wait for
# Rare or long, so that a copy of one would cost more to compile than it saved.
_NEVER_COPIED = {
    *(op for op in Op if op.name.startswith("SAY_")),
    *(Op.IF_LACKING_A_SIDE, Op.LINE_UP, Op.REMOVE, Op.DECLARE, Op.ROLL_FACE, Op.REVEAL),
    *(Op.MOVE, Op.ROUTES, Op.TOWARD, Op.AWAY),
}
_ARGUMENTS = [f"i64 %{name}" for name in runtime.perform.__annotations__ if name != "return"]

# llvmlite has no annotations.
Untyped = Any


class TieredCode:
    def __init__(self, bytecode: Bytecode, row: RowLayout) -> None:
        _link_runtime()
        self._text, size = lowered(bytecode, row), len(bytecode.code)
        self._engines: list[Untyped] = []  # each owns its code, which another thread may be in
        self._first_to_optimise = threading.Lock()
        can_optimise = size <= _LONGEST_OPTIMISED and not jit_is_off()
        kept = read("rules", _key(self._text)) if can_optimise else None
        self._seconds_left = (
            PATIENCE * (size + _OVERHEAD) if can_optimise and not kept else math.inf
        )
        self.address = self._load(kept or _quick(self._text))

    def ran_for(self, seconds: float) -> None:
        self._seconds_left -= seconds
        if self._seconds_left <= 0 and self._first_to_optimise.acquire(blocking=False):
            key = _key(self._text)
            if not (code := read("rules", key)):  # another process may have got there first
                write("rules", key, code := _optimised(self._text))
            self.address = self._load(code)

    def _load(self, code: bytes) -> int:
        engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _target(0))
        engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        engine.finalize_object()
        self._engines.append(engine)
        return int(engine.get_function_address(ENTRY))


@lru_cache(maxsize=64)
def code_of(bytecode: Bytecode, row: RowLayout) -> TieredCode:
    return TieredCode(bytecode, row)


@cache
def _link_runtime() -> object:
    """Gives what must be kept alive."""
    plain = ctypes.CFUNCTYPE(*[ctypes.c_int64] * (1 + len(_ARGUMENTS)))(runtime.perform)
    address = (
        ctypes.cast(plain, ctypes.c_void_p).value if jit_is_off() else pointer_to(runtime.perform)
    )
    for op in Op:
        llvm.add_symbol(symbol_of(op), address)
    return plain


def _key(text: str) -> object:
    return text, symbol_for(runtime.perform), processor(), llvmlite.__version__


def _target(effort: int) -> Untyped:
    """As numba sets up its own. An engine takes over the one that it is given."""
    triple, name, features = processor()
    target = llvm.Target.from_triple(triple)
    reloc = "static" if target.name.startswith("x86") else "default"
    return target.create_target_machine(name, features, opt=effort, reloc=reloc, jit=True)


def _declaration(op: Op) -> str:
    return f"declare i64 @{symbol_of(op)}({', '.join(_ARGUMENTS)})"


def _copy(op: Op, name: str) -> str:
    """The runtime for this instruction alone, which LLVM may then find short enough to inline."""
    arguments = ", ".join(_ARGUMENTS)
    body = f'%result = call i64 @"{name}"({arguments.replace("%op", str(int(op)))}) alwaysinline'
    return f"define internal i64 @{symbol_of(op)}({arguments}) {{\n{body}\nret i64 %result\n}}"


def _parsed(parts: list[str], target: Untyped, context: Untyped) -> Untyped:
    module = llvm.parse_assembly("\n".join(parts), context)
    module.triple, module.data_layout = processor()[0], str(target.target_data)
    return module


def _quick(text: str) -> bytes:
    target = _target(0)
    module = _parsed([text, *map(_declaration, Op)], target, llvm.create_context())
    return bytes(target.emit_object(module))


def _optimised(text: str) -> bytes:
    target, context, name = _target(2), llvm.create_context(), symbol_for(runtime.perform)
    called = (op for op in Op if f"@{symbol_of(op)}(" in text)
    parts = [_declaration(op) if op in _NEVER_COPIED else _copy(op, name) for op in called]
    parts.append(f'declare i64 @"{name}"({", ".join(_ARGUMENTS)})')
    module = _parsed([text, *parts], target, context)
    module.link_in(llvm.parse_bitcode(bitcode_of(runtime.perform), context))
    for each in (*module.functions, *module.global_variables):
        if not each.is_declaration and each.name != ENTRY:
            each.linkage = "internal"
    tuning = llvm.create_pipeline_tuning_options(speed_level=1)  # 2 gives code that is no faster
    tuning.loop_unrolling = tuning.loop_interleaving = tuning.loop_vectorization = False
    builder = llvm.create_pass_builder(target, tuning)
    builder.getModulePassManager().run(module, builder)
    return bytes(target.emit_object(module))
