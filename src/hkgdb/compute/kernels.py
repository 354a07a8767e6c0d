"""Functions that Numba compiles: once per installation, and free of the GIL for ``map_tasks``.

Importing Numba and preparing its compiler takes longer than a small command's work. So a kernel
stands in for Numba's own function, and Numba is imported only if there is something to compile.
"""

import logging
import os
import threading
from collections.abc import Callable, Hashable
from functools import cache, cached_property, update_wrapper
from typing import Any, TypeVar, cast

import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

_C_ORDER, _FORTRAN_ORDER, _WRITEABLE = 0x1, 0x2, 0x400  # NumPy's flags.

_compiling = threading.RLock()


def kernel(function: Function) -> Function:
    """Compile ``function`` on first use. Division by zero gives infinity, as in NumPy.

    It takes arrays, numbers and tuples of them, by position.
    """
    return _compiled(function, nogil=True)


def inner_kernel(function: Function) -> Function:
    """For what only kernels call, and which neither makes nor returns an array.

    With no entry from Python and no counting of references to its arrays, it compiles sooner and
    runs faster.
    """
    return _compiled(function, no_cpython_wrapper=True, _nrt=False)


def _compiled(function: Function, **options: object) -> Function:
    if os.environ.get("NUMBA_DISABLE_JIT") == "1":
        return function
    return cast(Function, Kernel(function, options))


class Kernel:
    """A function with machine code for each set of argument types that it has met."""

    def __init__(self, function: Callable[..., Any], options: dict[str, object]) -> None:
        update_wrapper(self, function)
        self.function, self.options = function, options
        self._entries: dict[Hashable, Callable[..., Any]] = {}

    def __call__(self, *arguments: Any) -> Any:
        types = _type_of(arguments)
        if not (entry := self._entries.get(types)):
            entry = self._entries[types] = self._entry(types, arguments)
        return entry(*arguments)

    def __reduce__(self) -> str:
        return self.function.__qualname__

    @cached_property
    def dispatcher(self) -> Any:
        from hkgdb.compute.compiler import dispatcher_of

        return dispatcher_of(self.function, self.options)

    @property
    def _numba_type_(self) -> Any:
        """Numba asks for this when another kernel calls this one."""
        return self.dispatcher._numba_type_

    def _entry(self, types: Hashable, arguments: tuple[Any, ...]) -> Callable[..., Any]:
        from hkgdb.compute import kernel_cache, machine_code

        kept = kernel_cache.KeptKernel(self, types)
        if not (code := kept.read()):
            _announce()
            with _compiling, kept.lock():
                if not (code := kept.read()):  # Another thread or process may have been quicker.
                    kept.write(code := machine_code.compiled(self.dispatcher, arguments))
        return machine_code.loaded(code)


class Intrinsic:
    """An instruction for kernels, which ``compute.intrinsics`` defines under this name."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __repr__(self) -> str:
        return f"Intrinsic({self.name!r})"

    def __call__(self, *_arguments: Any) -> Any:
        raise NotImplementedError(f"Only a compiled kernel can call {self.name}.")

    @property
    def _numba_type_(self) -> Any:
        from hkgdb.compute import intrinsics

        return intrinsics.type_of(self.name)


trailing_zeros = Intrinsic("trailing_zeros")


@cache
def _announce() -> None:
    logging.getLogger(__name__).debug("Compiling for this machine, once...")


def _type_of(value: Any) -> Any:
    """What Numba tells arguments apart by."""
    if isinstance(value, np.ndarray):
        flags = value.flags.num
        order = flags & _C_ORDER or flags & _FORTRAN_ORDER
        return value.dtype, value.ndim, order, flags & _WRITEABLE
    if isinstance(value, tuple):
        return type(value), *map(_type_of, value)
    if isinstance(value, int):
        return type(value), value.bit_length() > 63
    if isinstance(value, float | np.number | np.bool_ | None):
        return type(value)
    raise TypeError(f"A kernel takes no {type(value).__name__}.")
