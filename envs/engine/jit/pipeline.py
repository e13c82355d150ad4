"""Takes a function from bytecode to LLVM's instructions, by the few steps that it needs."""

from types import CodeType

from numba.core import typed_passes, types, untyped_passes
from numba.core.analysis import dead_branch_prune, rewrite_semantic_constants
from numba.core.compiler import Compiler
from numba.core.compiler_machinery import PassManager, register_pass
from numba.core.ir_utils import build_definitions
from numba.core.rewrites import rewrite_registry
from numba.core.ssa import reconstruct_ssa

from .emitting import Emitter, Untyped


class LeanCompiler(Compiler):
    """A generator, or a function with another inside it, gets all of numba's passes."""

    def define_pipelines(self) -> list[Untyped]:
        function = self.state.func_id
        if function.is_generator or any(isinstance(x, CodeType) for x in function.code.co_consts):
            return list(super().define_pipelines())
        passes = PassManager("nopython")
        passes.add_pass(_PlainFunction)
        passes.finalize()
        return [passes]


@register_pass(mutates_CFG=True, analysis_only=False)
class _PlainFunction(typed_passes.BaseNativeLowering):
    """numba works out after most passes when each variable dies. Our code has nothing to free."""

    _name = "tiltyard_plain_function"
    lowering_class = Emitter

    def run_pass(self, state: Untyped) -> bool:
        _run(state, untyped_passes.TranslateByteCode, untyped_passes.FixupArgs)
        function = state.func_ir
        rewrite_semantic_constants(function, state.args)
        dead_branch_prune(function, state.args)
        for rewrite in (each(state) for each in rewrite_registry.rewrites["before-inference"]):
            for label in function.blocks:
                while rewrite.match(function, function.blocks[label], None, None):
                    function.blocks[label] = rewrite.apply()
        _run(state, untyped_passes.RewriteDynamicRaises)
        function._definitions = build_definitions(reconstruct_ssa(function).blocks)
        dead_branch_prune(function, state.args)
        _run(state, typed_passes.NopythonTypeInference)
        typed_passes.PreLowerStripPhis()._strip_phi_nodes(function)
        function._definitions = build_definitions(function.blocks)
        if any(each and each.args == (types.none,) for each in state.calltypes.values()):
            _run(state, typed_passes.InlineOverloads)  # numba has only `bool(None)` to inline
        super().run_pass(state)
        _run(state, typed_passes.NoPythonBackend)
        return True


def _run(state: Untyped, *passes: Untyped) -> None:
    for each in passes:
        each().run_pass(state)
