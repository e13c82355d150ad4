"""`min`, `max` and `int` as instructions. numba compiles each as a function, for each type."""

import operator

from numba import types
from numba.core.imputils import lower_builtin
from numba.core.targetconfig import ConfigStack
from numba.core.typing import signature
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.cpython.builtins import do_minmax

from .emitting import Untyped
from .linking import OwnFlags

_NUMBERS = types.Integer, types.Float, types.Boolean


def declare() -> None:
    _of_numbers(int, _whole, lambda c, b, sig, args: c.cast(b, *args, *sig.args, sig.return_type))
    _of_numbers(min, _widest, lambda c, b, sig, args: do_minmax(c, b, sig.args, args, operator.lt))
    _of_numbers(max, _widest, lambda c, b, sig, args: do_minmax(c, b, sig.args, args, operator.gt))


def _whole(_: Untyped, kinds: Untyped) -> Untyped:
    if len(kinds) != 1:
        return None
    return kinds[0] if isinstance(kinds[0], types.Integer) else types.intp


def _widest(context: Untyped, kinds: Untyped) -> Untyped:
    return context.unify_types(*kinds) if len(kinds) > 1 else None


def _of_numbers(function: Untyped, result_of: Untyped, build: Untyped) -> None:
    @infer_global(function)
    class OfNumbers(AbstractTemplate):
        metadata = {"target": "cpu"}  # noqa: RUF012  # which comes before numba's "generic"

        def generic(self, kinds: Untyped, keywords: Untyped) -> Untyped:
            is_ours = isinstance(ConfigStack.top_or_none(), OwnFlags)  # and not a user's own code
            is_plain = (
                is_ours and not keywords and all(isinstance(each, _NUMBERS) for each in kinds)
            )
            result = result_of(self.context, kinds) if is_plain else None
            return None if result is None else signature(result, *kinds)

        def get_impl_key(self, _: Untyped) -> Untyped:
            return build

    lower_builtin(build, types.VarArg(types.Any))(build)
