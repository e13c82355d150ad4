"""Compiles plain functions on first use, with every helper that they call."""

import inspect
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, wraps
from types import FunctionType
from typing import Any, TypeVar, TypeVarTuple, cast

import numba
from numba.core.ccallback import CFunc
from numba.core.compiler import CompileResult
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.core.serialize import dumps

from . import ahead
from .cache import cache_folder, read, say, write
from .linking import KernelCompiler
from .shortcuts import shortcuts
from .sources import Sources

_Arguments = TypeVarTuple("_Arguments")
_Result = TypeVar("_Result")

# Compiled code never allocates, so it can do without reference counts.
_OPTIONS = {"_nrt": False}


def jit_is_off() -> bool:
    return bool(numba.config.DISABLE_JIT)


def kernel(function: Callable[[*_Arguments], _Result]) -> Callable[[*_Arguments], _Result]:
    """Mark a function that Python calls and that runs compiled."""
    if jit_is_off():
        return function

    @cache
    def compiled() -> Callable[[*_Arguments], _Result]:
        with global_compiler_lock:  # or two threads would each make one
            return cast(Callable[[*_Arguments], _Result], _compiled_kernel(function))

    @wraps(function)
    def run(*args: *_Arguments) -> _Result:
        return compiled()(*args)

    return run


def dispatcher_of(marked: Callable[..., object]) -> Any:
    """numba's own object for a kernel."""
    return _compiled_kernel(inspect.unwrap(marked))


def pointer_to(routine: Callable[..., int]) -> int:
    """The address of a routine's compiled form, for `memory.call`."""
    with global_compiler_lock:
        return int(_compiled_routine(routine).address)


def symbol_for(routine: Callable[..., int]) -> str:
    with global_compiler_lock:
        return str(_compiled_routine(routine).native_name)


def bitcode_of(routine: Callable[..., int]) -> bytes:
    """A routine as LLVM's optimised module, to be inlined elsewhere."""
    with global_compiler_lock:
        return bytes(_compiled_routine(routine)._library._get_module_for_linking().as_bitcode())


@cache
def processor() -> tuple[str, str, str]:
    """That numba compiles for: LLVM's triple, its name and its features."""
    with global_compiler_lock:
        return cast(tuple[str, str, str], cpu_target.target_context.codegen().magic_tuple())


@cache
def _compiled_kernel(function: Callable[..., object]) -> Any:
    renamed, store = _prepare(function)
    dispatcher = numba.njit(
        renamed, no_cfunc_wrapper=True, nogil=True, pipeline_class=KernelCompiler, **_OPTIONS
    )
    dispatcher._cache = store
    return dispatcher


@cache
def _compiled_routine(routine: Callable[..., int]) -> Any:
    renamed, store = _prepare(routine)
    compiled: Any = CFunc(
        renamed,
        ((numba.int64,) * routine.__code__.co_argcount, numba.int64),
        locals={},
        options=_OPTIONS,
        pipeline_class=KernelCompiler,
    )
    compiled._cache = store
    compiled.compile()
    return compiled


def _prepare(function: Callable[..., object]) -> tuple[FunctionType, "_SourceCache"]:
    plain = cast(FunctionType, function)
    sources = Sources(plain)
    # Machine code is looked up by name, so two versions of a function must not share one.
    name = f"{plain.__name__}_{sources.fingerprint()}"
    renamed = FunctionType(plain.__code__, plain.__globals__, name, None, plain.__closure__)
    renamed.__qualname__ = name
    return renamed, _SourceCache(name, sources)


class _SourceCache:
    """Stands in for numba's cache of one function, and readies numba where it has none."""

    def __init__(self, name: str, sources: Sources) -> None:
        self._name, self._sources = name, sources

    def load_overload(self, signature: object, context: Any) -> Any:
        if payload := read(self._name, _key(signature, context.codegen())):
            with suppress(OSError, ImportError):  # the code names the modules that it came from
                return CompileResult._rebuild(context, *pickle.loads(payload))
        say(
            "Compiling the rules and the engine to machine code. "
            f"This happens once: the result is kept in {cache_folder()}."
        )
        ahead.start()
        from . import lowering

        for helper in self._sources.helpers:
            lowering.allow(helper)
        for view in self._sources.views:
            lowering.record_type(view)
        with shortcuts():
            context.refresh()
        return None

    def save_overload(self, signature: object, result: Any) -> None:
        if not result.library.has_dynamic_globals:  # addresses, which die with this process
            write(self._name, _key(signature, result.codegen), dumps(result._reduce()))


def _key(signature: object, codegen: Any) -> object:
    return signature, codegen.magic_tuple(), numba.__version__, sys.version
