"""The one way to declare a numba kernel: compiled at import, and cached where that is possible."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from inspect import ismodule
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.extending import is_jitted

Function = TypeVar("Function", bound=Callable[..., Any])
CHECKED: dict[Any, Any] = {}  # for each direct kernel, its twin that does look at the types


@cache
def _fingerprint(function: Callable[..., Any]) -> str:
    """A digest of the kernels and constants that numba freezes into `function`."""
    digest = hashlib.sha256(Path(function.__code__.co_filename).read_bytes())
    names, scope = function.__code__.co_names, function.__globals__
    scopes = [scope, *(vars(scope[name]) for name in names if ismodule(scope.get(name)))]
    used: Any
    for used in (scope.get(name) for scope in scopes for name in names):
        if is_jitted(used):
            digest.update(_fingerprint(used.py_func).encode())
        elif isinstance(used, int | float | tuple | np.ndarray):
            digest.update(repr(used).encode())
    return digest.hexdigest()


class _Cache(FunctionCache):
    """numba's cache, but it sees edits to callees and survives damaged files and full disks."""

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        return super()._index_key(sig, codegen), _fingerprint(self._py_func)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # a file cut by a power loss can fail to unpickle in any way
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):  # a damaged index that could not be replaced, or no room
            super().save_overload(sig, data)


def kernel(
    signature: str | tuple[Any, ...] | None = None, *, direct: bool = False, **options: Any
) -> Callable[[Function], Function]:
    """Compile a function with numba, releasing the GIL while it runs.

    With a signature it is compiled now and never again, so no call can start a compilation in
    mid-flight. Without one it is a helper, compiled into the kernels that call it.

    A `direct` kernel is called from Python alone, and without numba's look at the types, which
    takes longer than most kernels do if they are named tuples or records. Give it only arrays
    that were made like those of its signature.
    """

    def decorate(function: Function) -> Function:
        settings = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, **options}
        compiled: Any = numba.njit(**settings)(function)
        if signature is not None and compiled is not function:
            with suppress(RuntimeError):  # no writable directory: compile at every start
                compiled._cache = _Cache(function)
            entry = compiled.compile(signature)
            compiled.disable_compile()
            if direct:
                CHECKED[entry] = compiled
                return cast(Function, entry)
        return cast(Function, compiled)

    return decorate


@kernel(inline="always")
def quick_exp(x: Any) -> Any:
    """exp(x) in single precision, as (1 + x / 256) ** 256, which runs on many items at once.

    It is within 10% up to |x| = 7, and exact in order everywhere, which is enough for odds.
    """
    value = np.float32(1) + min(max(x, np.float32(-40)), np.float32(40)) / np.float32(256)
    for _ in range(8):
        value *= value
    return value


def like(*examples: Any) -> tuple[Any, ...]:
    """The signature of a kernel whose arguments are like these, named tuples included."""
    return tuple(map(numba.typeof, examples))
