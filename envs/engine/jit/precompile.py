"""The second process that `ahead` starts: compiles kernels by their annotations."""

import gc
import importlib
import json
import sys
from typing import Any, get_args, get_type_hints

import numpy as np
from numba import typeof

from .compiler import dispatcher_of


def find(name: str, matrices: str) -> tuple[Any, tuple[Any, ...]]:
    """A kernel's dispatcher, and the types that its annotations say it will be called with."""
    module, _, function = name.partition(":")
    kernel = getattr(importlib.import_module(module), function)
    return dispatcher_of(kernel), tuple(map(typeof, _examples(kernel, matrices.split())))


def _examples(annotated: Any, matrices: list[str]) -> list[Any]:
    examples: list[Any] = []
    for name, kind in get_type_hints(annotated).items():
        if name == "return":
            continue
        if type(None) in get_args(kind):
            examples.append(None)
        elif get_args(kind):
            dtype = get_args(get_args(kind)[1])[0]
            examples.append(np.zeros((1, 1) if name in matrices else 1, dtype))
        else:
            examples.append(kind(*_examples(kind, matrices)) if issubclass(kind, tuple) else kind())
    return examples


if __name__ == "__main__":
    gc.disable()
    for each in json.loads(sys.argv[1]).items():
        dispatcher, signature = find(*each)
        dispatcher.compile(signature)
