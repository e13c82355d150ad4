"""Compiles a program twice: at once as it stands, and with care when it has run for long enough.

Optimising takes tens of times as long, which a small duel or one of a gauntlet's fights would never
repay. Both tiers come from one text and use no real numbers, so which one runs changes no result.
"""

import ctypes
import threading
from functools import cache, lru_cache
from typing import Any

import llvmlite.binding as llvm

from ...engine.jit.compiler import bitcode_of, jit_is_off, pointer_to
from ..bytecode import Listing
from . import runtime
from .lowering import CALLED, ENTRY, INLINED, Row, lowered

# For each instruction. About twice what optimising takes, since the rules are not all of a step.
PATIENCE = 0.002  # seconds
_LONGEST_OPTIMISED = 15_000  # instructions. The time grows faster than their number

# llvmlite has no annotations.
Untyped = Any


class TieredCode:
    def __init__(self, listing: Listing, row: Row) -> None:
        _link_runtime()
        self._text, size = lowered(listing, row), len(listing.code)
        self._engines: list[Untyped] = []  # each owns its code, which another thread may be in
        is_final = jit_is_off() or size > _LONGEST_OPTIMISED
        self._seconds_left = float("inf") if is_final else PATIENCE * size
        self._first_to_optimise = threading.Lock()
        self.address = self._load(_quick(self._text))

    def ran_for(self, seconds: float) -> None:
        self._seconds_left -= seconds
        if self._seconds_left <= 0 and self._first_to_optimise.acquire(blocking=False):
            self.address = self._load(_optimised(self._text))

    def _load(self, code: bytes) -> int:
        engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _target(0))
        engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        engine.finalize_object()
        self._engines.append(engine)
        return int(engine.get_function_address(ENTRY))


@lru_cache(maxsize=64)
def code_of(listing: Listing, row: Row) -> TieredCode:
    return TieredCode(listing, row)


@cache
def _link_runtime() -> object:
    """Gives what must be kept alive."""
    kept = ctypes.CFUNCTYPE(*[ctypes.c_int64] * 9)(runtime.perform)
    address = ctypes.cast(kept, ctypes.c_void_p).value
    for name in (CALLED, INLINED):
        llvm.add_symbol(name, address if jit_is_off() else pointer_to(runtime.perform))
    return kept


def _target(effort: int) -> Untyped:
    """As numba sets up its own. An engine takes over the one that it is given."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    reloc = "static" if target.name.startswith("x86") else "default"
    return target.create_target_machine(opt=effort, reloc=reloc, jit=True)


def _parsed(text: str, target: Untyped) -> Untyped:
    module = llvm.parse_assembly(text, llvm.create_context())
    module.triple, module.data_layout = target.triple, str(target.target_data)
    return module


def _quick(text: str) -> bytes:
    target = _target(0)
    return bytes(target.emit_object(_parsed(text, target)))


def _optimised(text: str) -> bytes:
    target = _target(2)
    module = _parsed(text, target)
    bitcode, name = bitcode_of(runtime.perform)
    library = llvm.parse_bitcode(bitcode, module._context)
    library.get_function(name).name = INLINED
    module.link_in(library)
    module.get_function(INLINED).add_function_attribute("alwaysinline")
    for each in (*module.functions, *module.global_variables):
        if not each.is_declaration and each.name != ENTRY:
            each.linkage = "internal"
    tuning = llvm.create_pipeline_tuning_options(speed_level=2)
    tuning.loop_unrolling = tuning.loop_interleaving = tuning.loop_vectorization = False
    builder = llvm.create_pass_builder(target, tuning)
    builder.getModulePassManager().run(module, builder)
    return bytes(target.emit_object(module))
