"""The LLVM instructions behind ``compute.vectors``. Only a process that compiles imports this."""

from collections.abc import Callable
from functools import cache
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.registry import cpu_target
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic, models, register_model

_intrinsic: Any = intrinsic


class Vector(types.Type):
    def __init__(self, number: types.Float, count: int) -> None:
        self.number, self.count = number, count
        super().__init__(f"Vector({number}, {count})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        llvm = ir.VectorType(manager.lookup(vector.number).get_value_type(), vector.count)
        super().__init__(manager, vector, llvm)  # type: ignore[no-untyped-call]


def _zeros(_typing: Any, array: Any, per_element: Any) -> Any:
    """Zeros of the array's type, as many as the tuple has items."""

    def emit(context: Any, _builder: Any, signature: Any, _arguments: Any) -> Any:
        return context.get_constant_null(signature.return_type)

    return Vector(array.dtype, per_element.count)(array, per_element), emit


def _filled(_typing: Any, number: Any, like: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        index = ir.IntType(32)
        first = builder.insert_element(arguments[1], arguments[0], index(0))
        return builder.shuffle_vector(first, first, ir.VectorType(index, like.count)(None))

    return like(like.number, like), emit


def _load(_typing: Any, array: Any, place: Any, like: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return like(array, types.int64, like), emit


def _store(_typing: Any, array: Any, place: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)

    return types.void(array, types.int64, vector), emit


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array, place, vector = arguments
    data = context.make_array(signature.args[0])(context, builder, array).data
    return builder.gep(builder.bitcast(data, vector.type.as_pointer()), [place])


def _elementwise(instruction: Callable[..., Any]) -> Any:
    def operation(_typing: Any, left: Any, right: Any) -> Any:
        return left(left, right), lambda _context, builder, _sign, pair: instruction(builder, *pair)

    return operation


def _larger(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right), left, right)


_DEFINITIONS = {
    "zeros": _zeros,
    "filled": _filled,
    "load": _load,
    "store": _store,
    "plus": _elementwise(ir.IRBuilder.fadd),
    "minus": _elementwise(ir.IRBuilder.fsub),
    "times": _elementwise(ir.IRBuilder.fmul),
    "over": _elementwise(ir.IRBuilder.fdiv),
    "larger": _elementwise(_larger),
    "trailing_zeros": trailing_zeros._defn,
}


@cache
def type_of(name: str) -> Any:
    """Numba's type for a call of the intrinsic."""
    defined = _intrinsic(_DEFINITIONS[name])
    cpu_target.typing_context.refresh()
    return cpu_target.typing_context.resolve_value_type(defined)
