"""How a package offers the calls that its ``__init__.pyi`` lists."""

import sys
from collections.abc import Callable
from types import FunctionType, ModuleType
from typing import Any

import lazy_loader


def attach_calls(
    package: str, file: str
) -> tuple[Callable[[str], Any], Callable[[], list[str]], list[str]]:
    """``__getattr__``, ``__dir__`` and ``__all__``.

    Each call is imported on first use, and none can write over its inputs.
    """
    find, names, public = lazy_loader.attach_stub(package, file)

    def attribute(name: str) -> Any:
        value = find(name)
        if isinstance(value, ModuleType):  # A group of commands, such as ``hkgdb.ontology``.
            for key, call in list(vars(value).items()):
                if key[0] != "_" and getattr(call, "__module__", None) == value.__name__:
                    _offer(value, key, call)
        return _offer(sys.modules[package], name, value)

    return attribute, names, public


def _offer(module: ModuleType, name: str, value: Any) -> Any:
    if isinstance(value, FunctionType):
        from hkgdb.storage.inputs import path_parameters, protecting_inputs

        if path_parameters(value):
            value = protecting_inputs(value, _earlier_index_built_from)
            value.__module__ = module.__name__  # Where pickle finds it again.
    setattr(module, name, value)
    return value


def _earlier_index_built_from(file: Any) -> str | None:
    from hkgdb.api.cohort.earlier_sources import earlier_index_built_from

    return earlier_index_built_from(file)
