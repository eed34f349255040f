"""A compiled kernel as bytes, and back, without waking the compiler.

numba's own cache first imports everything that it could compile, and SciPy with it, which takes
longer than the loading. This is the one module that knows the parts of numba's `CompileResult`.
"""

import pickle
from functools import cache
from typing import Any

import llvmlite.binding as llvm
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

_address = cache(llvm.address_of_symbol)


def _outside_symbols(bitcode: bytes) -> list[str]:
    """What the code takes from the process that it runs in."""
    module = llvm.parse_bitcode(bitcode)
    values = (*module.functions, *module.global_variables)
    return [v.name for v in values if v.is_declaration and llvm.address_of_symbol(v.name)]


def _names_only(*functions: str) -> bytes:
    text = "\n".join(f'define void @"{name}"() {{ unreachable }}' for name in functions)
    return bytes(llvm.parse_assembly(text).as_bitcode())


def pack(result: Any, direct: bool) -> bytes:
    (name, kind, (code, bitcode)), described, *rest, environments = result._reduce()
    symbols = _outside_symbols(bitcode)
    if direct:  # the bitcode is for other kernels to link, and numba looks up names in it
        bitcode = _names_only(described.llvm_func_name, described.llvm_cpython_wrapper_name)
    # Unpickling a callee's environment imports its module, even if it holds nothing.
    held = tuple(environment for environment in environments if environment.consts)
    return bytes(dumps((symbols, ((name, kind, (code, bitcode)), described, *rest, held))))


def unpack(data: bytes, context: Any) -> Any:
    symbols, parts = pickle.loads(data)
    rtsys.initialize(context)
    if not all(map(_address, symbols)):  # LLVM would abort on one that is missing
        context.refresh()
    return CompileResult._rebuild(context, *parts)
