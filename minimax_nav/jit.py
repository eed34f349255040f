"""The one way to declare a numba kernel: compiled at import, and cached where that is possible."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
import numpy as np

from minimax_nav.compiled import keys
from minimax_nav.compiled.store import KernelFile

Function = TypeVar("Function", bound=Callable[..., Any])
CHECKED: dict[Any, Any] = {}  # for each direct kernel, its twin that does look at the types
FILES: list[KernelFile] = []  # of the kernels imported so far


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
        if function.__closure__:  # twins compiled by two processes could get the same symbol
            function.__qualname__ += f"_{keys.closure(function)}"
        settings = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, **options}
        compiled: Any = numba.njit(**settings)(function)
        if signature is not None and compiled is not function:
            with suppress(OSError):  # no source file: compile at every start
                compiled._cache = KernelFile(compiled, signature, direct)
                FILES.append(compiled._cache)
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
