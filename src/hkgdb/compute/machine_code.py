"""A kernel's machine code: taken from Numba once, and then run without it.

``loaded`` does what Numba does with an entry of its own cache, by the same C extensions. That is
not Numba's public interface, so ``pyproject.toml`` allows no later version than was tried.
"""

import builtins
import ctypes
import importlib.machinery
import importlib.util
import pickle
import sys
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import llvmlite.binding as llvm

_loading = threading.Lock()
_engines: list[object] = []  # The code lives as long as its engine.


class MachineCode(NamedTuple):
    """An object file, its entry from Python, and the Python values that its functions look up."""

    object_file: bytes
    entry: str
    environment: str
    constants: dict[str, list[object]]


def compiled(dispatcher: Any, arguments: tuple[Any, ...]) -> MachineCode:
    """Have Numba compile a function for arguments like these."""
    types = tuple(map(dispatcher.typeof_pyval, arguments))
    dispatcher.compile(types)
    result = dispatcher.overloads[types]
    if result.library.has_dynamic_globals:
        raise TypeError(f"{dispatcher.__name__} must take its large arrays as arguments.")
    _name, _kind, (object_file, _bitcode) = result.library.serialize_using_object_code()
    environments = [result.environment, *result._find_referenced_environments()]
    return MachineCode(
        object_file,
        result.fndesc.llvm_cpython_wrapper_name,
        result.environment.env_name,
        {environment.env_name: environment.consts for environment in environments},
    )


def loaded(code: MachineCode) -> Callable[..., Any]:
    """The code as a Python function."""
    with _loading:
        functions = _runtime()
        machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(jit=True)
        engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
        engine.add_object_file(llvm.ObjectFileRef.from_data(code.object_file))
        engine.finalize_object()
        environments = {}
        for name, constants in code.constants.items():
            environments[name] = functions.Environment({})
            environments[name].consts[:] = constants
            if address := engine.get_global_value_address(name):
                ctypes.c_void_p.from_address(address).value = id(environments[name])
        _engines.append((engine, environments))
        address = engine.get_function_address(code.entry)
        return functions.make_function(
            sys.modules[__name__], "kernel", "", address, environments[code.environment], ()
        )


def processor() -> str:
    """What the code needs of the machine that runs it."""
    features = llvm.get_host_cpu_features().flatten()
    return f"{llvm.get_process_triple()} {llvm.get_host_cpu_name()} {features}"


def numba_folder() -> Path:
    found = importlib.util.find_spec("numba")
    assert found and found.origin
    return Path(found.origin).parent


@cache
def _runtime() -> Any:
    """Tell LLVM where the C functions are that Numba's code calls."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    functions, helpers = _extension("_dynfunc"), _extension("_helperlib")
    memory = _extension("core.runtime._nrt_python")
    memory.memsys_use_cpython_allocator()
    symbols = {"_Py_NoneStruct": id(None), **helpers.c_helpers}
    for name, address in (helpers.c_helpers | functions.c_helpers).items():
        symbols[f"numba_{name}"] = address
    for name, address in memory.c_helpers.items():
        symbols[name if name.startswith("_") else f"NRT_{name}"] = address
    for name, value in vars(builtins).items():
        if isinstance(value, type) and issubclass(value, BaseException):
            symbols[f"PyExc_{name}"] = id(value)
    symbols["numba_unpickle"] = ctypes.cast(_unpickle, ctypes.c_void_p).value
    for name, address in symbols.items():
        if not llvm.address_of_symbol(name):
            llvm.add_symbol(name, address)
    return functions


def _extension(name: str) -> ModuleType:
    """One of Numba's C modules, without the package around it."""
    folder = numba_folder().joinpath(*name.split(".")[:-1])
    name = f"numba.{name}"
    if name in sys.modules:
        return sys.modules[name]
    found = importlib.machinery.PathFinder.find_spec(name, [str(folder)])
    assert found
    module = importlib.util.module_from_spec(found)
    sys.modules.pop(name, None)  # So that Numba, if it comes later, imports it as usual.
    return module


@ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_int, ctypes.c_void_p)  # type: ignore[untyped-decorator]
def _unpickle(address: int, size: int, _hash: int) -> object:
    """The code holds pickles of the classes that it returns. Numba's reader needs all of Numba."""
    return _constant(address, size)


@cache
def _constant(address: int, size: int) -> object:
    return pickle.loads(ctypes.string_at(address, size))
