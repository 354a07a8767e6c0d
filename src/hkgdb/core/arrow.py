"""Numbers between Arrow and NumPy, for commands that are over before pandas would have loaded.

Arrow imports pandas in each of its own conversions: ``pa.array``, ``pa.scalar``, ``to_numpy``, and
any function that is given a NumPy array or a Python value.
"""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

_TYPES = {"float": "float32", "timestamp[s]": "datetime64[s]"}  # Others have one name in both.


def as_numpy(array: pa.Array, missing: Any = None) -> NDArray[Any]:
    """Numbers, times or truths. Unless ``missing`` takes a null's place, it is a read-only view.

    >>> as_numpy(pa.array([7, 8, None])[1:], -1).tolist(), as_numpy(pa.array([True])).tolist()
    ([8, -1], [True])
    """
    data = memoryview(array.buffers()[1] or b"").toreadonly()
    values: NDArray[Any]
    if array.type == pa.bool_():
        values = np.unpackbits(np.frombuffer(data, np.uint8), bitorder="little").view(bool)
    else:
        dtype = _TYPES.get(str(array.type), str(array.type))
        values = np.frombuffer(data, dtype, array.offset + len(array) if len(array) else 0)
    values = values[array.offset : array.offset + len(array)]
    return np.where(as_numpy(array.is_valid()), values, missing) if array.null_count else values


def as_arrow(values: NDArray[Any]) -> pa.Array:
    """Numbers or truths, as for ``take`` and ``filter``.

    >>> as_arrow(np.arange(4)[::2]).to_pylist(), as_arrow(np.arange(2) > 0).to_pylist()
    ([0, 2], [False, True])
    """
    data = np.packbits(values, bitorder="little") if values.dtype == bool else values
    buffers = [None, pa.py_buffer(np.ascontiguousarray(data))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)
