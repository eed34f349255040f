"""Digests of all that a kernel's machine code depends on. No path and no date is among it."""

import hashlib
import sys
from collections.abc import Callable
from functools import cache
from inspect import ismodule
from pathlib import Path
from typing import Any, cast

import numba
import numpy as np
from numba.extending import is_jitted

# Those of numba's settings that change the code, beside the choice of processor.
SWITCHES = ("OPT", "BOUNDSCHECK", "DEBUGINFO_DEFAULT", "LOOP_VECTORIZE", "SLP_VECTORIZE")


def _described(value: Any) -> Any:
    """What numba would freeze of a value or a type, in a form that every process prints alike."""
    if is_jitted(value):
        return _source(value.py_func)
    if isinstance(value, np.ndarray | np.generic):
        return value.dtype.descr, value.shape, value.tobytes()
    if isinstance(value, tuple):
        return _described(type(value)), [_described(item) for item in value]
    if isinstance(value, numba.types.BaseTuple):
        return str(value), getattr(value, "fields", None), _described(tuple(cast(Any, value)))
    if isinstance(value, int | float | str | numba.types.Type):
        return str(value)
    return getattr(value, "_fields", None) if isinstance(value, type) else None


def _digest(*values: Any) -> str:
    return hashlib.sha256(repr(_described(values)).encode()).hexdigest()[:16]


def closure(function: Callable[..., Any]) -> str:
    return _digest(*(cell.cell_contents for cell in function.__closure__ or ()))


@cache
def _source(function: Callable[..., Any]) -> str:
    code, scope = function.__code__, function.__globals__
    names = code.co_names
    scopes = [scope, *(vars(scope[name]) for name in names if ismodule(scope.get(name)))]
    used = (scope[name] for scope in scopes for name in names if name in scope)
    constants = repr([text for text in map(_described, used) if text is not None])
    file = hashlib.sha256(Path(code.co_filename).read_bytes()).hexdigest()
    return _digest(file, code.co_firstlineno, constants, closure(function))


def content(kernel: Any, signature: Any) -> str:
    """Of its file, types and options, and of the kernels and constants that it names."""
    return _digest(_source(kernel.py_func), signature, *sorted(kernel.targetoptions.items()))


def machine(kernel: Any) -> str:
    """Of Python, numba and the processor."""
    return _digest(
        sys.implementation.cache_tag,
        numba.__version__,
        kernel.targetctx.codegen().magic_tuple(),
        *(getattr(numba.config, name, None) for name in SWITCHES),
    )
