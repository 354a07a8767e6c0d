"""A number per model in one processor register, so that four models cost a kernel as much as one.

Numba has no vector type, and does not vectorise loops as short as these by itself. Arrays are
flat, and ``row`` counts whole vectors.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model


class Lanes(types.Type):
    def __init__(self, count: int) -> None:
        self.count = count
        super().__init__(f"Lanes({count})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, ir.VectorType(ir.DoubleType(), lanes.count))  # type: ignore[no-untyped-call]


def _zeros(_typing: Any, per_lane: Any) -> Any:
    """As many zeros as the tuple has items."""

    def emit(context: Any, _builder: Any, signature: Any, _arguments: Any) -> Any:
        return context.get_constant_null(signature.return_type)

    return Lanes(per_lane.count)(per_lane), emit


def _load(_typing: Any, array: Any, row: Any, like: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=8)

    return like(array, types.int64, like), emit


def _store(_typing: Any, array: Any, row: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=8)

    return types.void(array, types.int64, lanes), emit


def _add(_typing: Any, left: Any, right: Any) -> Any:
    return left(left, right), lambda _context, builder, _signature, pair: builder.fadd(*pair)


def _larger(_typing: Any, left: Any, right: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, pair: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *pair), *pair)

    return left(left, right), emit


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array, row, lanes = arguments
    data = context.make_array(signature.args[0])(context, builder, array).data
    return builder.gep(builder.bitcast(data, lanes.type.as_pointer()), [row])


_intrinsic: Any = intrinsic
zeros, load, store, add, larger = map(_intrinsic, (_zeros, _load, _store, _add, _larger))
