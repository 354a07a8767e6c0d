"""How Numba kernels are compiled: once per installation, and free of the GIL for ``map_tasks``."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile ``function`` on first use. Division by zero gives infinity, as in NumPy."""
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))
