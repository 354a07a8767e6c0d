"""Sixteen single-precision numbers as one value in a kernel, which then stays in registers.

The compiler's own vectors serve long loops. Over a few numbers at a time, its checks of length
and overlap cost several times the arithmetic. LLVM splits these values to suit any processor.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

from hkgdb.core.arrays import Floats

LANES = 16
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


def aligned_zeros(vectors: int) -> Floats:
    """Zeros that start on a cache line. Vectors that straddle two lines take 40% longer."""
    room = np.zeros((vectors + 1) * LANES, np.float32)
    first = -room.ctypes.data // room.itemsize % LANES
    return room[first : first + vectors * LANES]


class _Lanes(types.Type):
    pass


@register_model(_Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)  # type: ignore[no-untyped-call]


_TYPE = _Lanes("lanes")


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.gep(builder.bitcast(data, _VECTOR.as_pointer()), [arguments[1]])


def _load(_typing: Any, array: Any, place: Any) -> Any:
    """Vector number ``place`` of a flat array of float32."""

    def code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return _TYPE(array, types.intp), code


def _store(_typing: Any, array: Any, place: Any, value: Any) -> Any:
    def code(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)

    return types.void(array, types.intp, _TYPE), code


def _filled(_typing: Any, number: Any) -> Any:
    def code(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), arguments[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))

    return _TYPE(types.float32), code


def _arithmetic(instruction: str) -> Any:
    def operation(_typing: Any, left: Any, right: Any) -> Any:
        def code(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            return getattr(builder, instruction)(*arguments)

        return _TYPE(_TYPE, _TYPE), code

    return intrinsic(operation)


load: Any = intrinsic(_load)
store: Any = intrinsic(_store)
filled: Any = intrinsic(_filled)
plus, minus, times, over = map(_arithmetic, ("fadd", "fsub", "fmul", "fdiv"))
