"""Keeps numba from working the same thing out again and again, while it compiles our code.

It holds its lock all that time, so no other code in the process is compiled with these.
"""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from numba.core import errors, types
from numba.core.typeinfer import ConstraintNetwork
from numba.core.typing.context import BaseContext

from .emitting import Untyped


def _remembered(ask: Untyped, key_of: Callable[..., object]) -> Untyped:
    """Keys are ids, since numba has one object for each type, and is slow to hash it."""
    answers: dict[object, tuple[Untyped, object]] = {}

    def remembered(*question: Untyped) -> Untyped:
        key = key_of(*question)
        if key not in answers:
            if (answer := ask(*question)) is None:  # it may be one that is declared later
                return None
            answers[key] = answer, question  # kept, so that its ids stay its own
        return answers[key][0]

    return remembered


def _call(function: Untyped, _: Untyped, args: Untyped, keywords: Untyped) -> object:
    return id(function), *map(id, args), *keywords, *map(id, dict(keywords).values())


_propagate_all = ConstraintNetwork.propagate


class _Watched(dict[str, Untyped]):
    """A function's type variables, which notes those that are looked at."""

    def __init__(self, variables: Untyped) -> None:
        super().__init__(variables)
        self._variables, self.seen = variables, list[Untyped]()

    def __getitem__(self, name: str) -> Untyped:
        self.seen.append(variable := self._variables[name])
        return variable


def _propagate(network: Untyped, inferer: Untyped) -> list[Exception]:
    """One round of type inference, without the constraints whose variables have not changed."""
    settled, variables = network.__dict__.setdefault("settled", {}), inferer.typevars
    inferer.typevars, failed = _Watched(variables), ConstraintNetwork()
    try:
        for number, constraint in enumerate(network.constraints):
            if number in settled and all(each.type is was for each, was in settled[number]):
                continue
            (seen := inferer.typevars.seen).clear()
            try:
                constraint(inferer)
                settled[number] = [(each, each.type) for each in seen]
            except (errors.TypingError, errors.ForceLiteralArg):
                failed.append(constraint)
    finally:
        inferer.typevars = variables
    return list(_propagate_all(failed, inferer))  # which says what is wrong with them


_SHORTCUTS = {
    (types.Function, "get_call_type"): _remembered(types.Function.get_call_type, _call),
    (BaseContext, "resolve_getattr"): _remembered(
        BaseContext.resolve_getattr, lambda _, owner, name: (id(owner), name)
    ),
    (ConstraintNetwork, "propagate"): _propagate,
}


@contextmanager
def shortcuts() -> Iterator[None]:
    """Also no garbage is collected: there are millions of objects, and all of torch, to walk."""
    from numba.np import linalg

    # To learn whether there is a BLAS, numba would import much of scipy. We depend on scipy.
    wanted = _SHORTCUTS | {(linalg, "ensure_blas"): lambda: None}
    before, was_collecting = {place: getattr(*place) for place in wanted}, gc.isenabled()
    try:
        gc.disable()
        for (owner, name), shortcut in wanted.items():
            setattr(owner, name, shortcut)
        yield
    finally:
        for (owner, name), original in before.items():
            setattr(owner, name, original)
        if not gc.get_freeze_count():  # this makes all objects old, without looking at them
            gc.freeze()
            gc.unfreeze()
        if was_collecting:
            gc.enable()
