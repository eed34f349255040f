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
from llvmlite import ir
from numba.core import cgutils
from numba.core.caching import FunctionCache
from numba.extending import intrinsic, is_jitted, overload

Function = TypeVar("Function", bound=Callable[..., Any])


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


def kernel(signature: str | None = None, **options: Any) -> Callable[[Function], Function]:
    """Compile a function with numba, releasing the GIL while it runs.

    With a signature it is compiled now and never again, so no call can start a compilation in
    mid-flight. Without one it is a helper, compiled into the kernels that call it.
    """

    def decorate(function: Function) -> Function:
        settings = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, **options}
        compiled: Any = numba.njit(**settings)(function)
        if signature is not None and compiled is not function:
            with suppress(RuntimeError):  # no writable directory: compile at every start
                compiled._cache = _Cache(function)
            compiled.compile(signature)
            compiled.disable_compile()
        return cast(Function, compiled)

    return decorate


def prefetch(array: np.ndarray, index: int) -> None:
    """Inside a kernel, ask the processor to load an item that will soon be needed."""


@overload(prefetch)
def _compiled_prefetch(array: Any, index: Any) -> Any:
    def call(array: Any, index: Any) -> None:
        _llvm_prefetch(array, index)  # type: ignore[call-arg]

    return call


@intrinsic
def _llvm_prefetch(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        byte, word = cgutils.voidptr_t, cgutils.int32_t
        kind = ir.FunctionType(ir.VoidType(), [byte, word, word, word])
        load = builder.module.declare_intrinsic("llvm.prefetch", [byte], kind)
        address = builder.bitcast(builder.gep(data, [arguments[1]]), byte)
        builder.call(load, [address, word(0), word(3), word(1)])  # read, keep, data
        return context.get_dummy_value()

    return numba.void(array, numba.intp), generate
