"""Compiles a kernel and its helpers as one piece.

Left to itself, numba optimises each helper and makes machine code of it, and then does so again
inside each caller, and each caller's caller. That was most of the first run's wait.
"""

from collections import Counter
from collections.abc import Callable

import llvmlite.binding as llvm
from numba.core import cgutils, ir, types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Flags
from numba.core.errors import TypingError

from .emitting import Untyped, calling
from .pipeline import LeanCompiler
from .shortcuts import shortcuts

_LARGE = 2500  # lines of a helper, past which it is not copied to each place that calls it

_helpers: dict[tuple[Callable[..., object], Untyped], Untyped] = {}


class OwnFlags(Flags):
    """numba compares its flags at each operator, option by option. Ours never differ in meaning."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, OwnFlags)

    def __hash__(self) -> int:
        return 0


class _Unoptimised(JITCodeLibrary):
    """Code as numba first writes it."""

    size = 0  # in lines, with all that it calls inlined

    def add_ir_module(self, module: Untyped) -> None:
        text = cgutils.normalize_ir_text(str(module))
        if 'define i64 @"cfunc.' in text:  # numba keeps a routine's body out of its C wrapper
            text = text.replace(") noinline\n", ")\n")
        self._final_module.link_in(llvm.parse_assembly(text))
        self.size = text.count("\n") + sum(each.size for each in self.calls)

    @property
    def calls(self) -> list["_Unoptimised"]:
        """The helpers that it calls, once for each place."""
        return [each for each in self._linking_libraries if isinstance(each, _Unoptimised)]

    def finalize(self) -> None:
        self._finalized = True


class _Whole(_Unoptimised):
    def finalize(self) -> None:
        module = self._final_module
        entries = {each.name for each in module.functions if not each.is_declaration}
        # A routine is called only through its C wrapper.
        entries = {name for name in entries if name.startswith("cfunc.")} or entries
        libraries = list(dict.fromkeys(self._linking_libraries))
        for library in libraries:
            if isinstance(library, _Unoptimised):
                module.link_in(library._final_module, preserve=True)
                called = dict.fromkeys(library._linking_libraries)
                libraries += [each for each in called if each not in libraries]
        for library in libraries:  # numba's own come last, since only what is called is taken
            if not isinstance(library, _Unoptimised):
                module.link_in(library._get_module_for_linking(), preserve=True)
        places = Counter(x for each in (self, *libraries) for x in getattr(each, "calls", ()))
        large = [each for each in places if places[each] > 1 and each.size > _LARGE]
        shared = {
            x.name for each in large for x in each._final_module.functions if not x.is_declaration
        }
        for function in module.functions:
            if not function.is_declaration and function.name not in entries:
                function.linkage = "internal"
                # It was Python. Its calls cost more than its size
                if function.name.startswith("_ZN") and function.name not in shared:
                    function.add_function_attribute("alwaysinline")
        # Our loops are short: over a fight's slots, or a node's edges. Unrolled ones never fill.
        tuning = llvm.create_pipeline_tuning_options(speed_level=3)
        tuning.loop_unrolling = tuning.loop_interleaving = False
        tuning.loop_vectorization = tuning.slp_vectorization = True
        builder = llvm.create_pass_builder(self._codegen._tm, tuning)
        builder.getModulePassManager().run(module, builder)
        module.verify()
        self._finalize_final_module()


class HelperCompiler(LeanCompiler):
    def compile_extra(self, function: Callable[..., object]) -> Untyped:
        state = self.state
        key = function, tuple(state.args)
        if key not in _helpers:
            state.library = _Unoptimised(state.targetctx.codegen(), function.__qualname__)
            state.flags = OwnFlags(state.flags)
            state.flags.no_compile = state.flags.no_cfunc_wrapper = True
            draft = super().compile_extra(function)
            _refuse_truncating(state)
            # numba files a helper under the built-in function that would run it. Any will do.
            handle = object().__dir__
            call = calling(draft.fndesc, draft.library)
            state.targetctx._defns[handle].append(call, draft.fndesc.argtypes)
            _helpers[key] = draft._replace(entry_point=handle)
        return _helpers[key]._replace(metadata={})  # each caller writes its timings there


def _refuse_truncating(state: Untyped) -> None:
    """numba would store a float in a whole-number field, where Python raises."""
    for block in state.func_ir.blocks.values():
        for store in block.find_insts(ir.SetAttr):
            given, held = state.typemap[store.value.name], state.calltypes[store].args[1]
            if isinstance(given, types.Float) and not isinstance(held, types.Float):
                raise TypingError(f"{store.attr} holds whole numbers. Divide with //", store.loc)


class KernelCompiler(LeanCompiler):
    def compile_extra(self, function: Callable[..., object]) -> Untyped:
        self.state.library = _Whole(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        self.state.flags = OwnFlags(self.state.flags)
        with shortcuts():
            return super().compile_extra(function)
