"""Compiled kernels are kept, each under a hash of everything that it was compiled from."""

import enum
import hashlib
import os
import pickle
import zlib
from collections.abc import Hashable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.machinery import EXTENSION_SUFFIXES
from itertools import chain
from pathlib import Path
from types import CodeType, ModuleType

import llvmlite
import numpy as np
from platformdirs import user_cache_path

from hkgdb.compute.kernels import Kernel
from hkgdb.compute.machine_code import MachineCode, numba_folder, processor
from hkgdb.core.prepared import PREPARED

_HERE = Path(__file__).parent
_FOLDER = "hkgdb-kernels"
_LONGEST_WAIT_SECONDS = 60


class KeptKernel:
    """The file of one kernel, for one set of argument types."""

    def __init__(self, kernel: Kernel, types: Hashable) -> None:
        digest = _digest(f"{_compiler()} {_source(kernel)} {types}".encode())
        self.name = f"{kernel.function.__name__}-{digest}.kernel"

    def read(self) -> MachineCode | None:
        """Nothing if the file is missing or damaged."""
        for folder in chain([PREPARED / _FOLDER], _folders()):
            with suppress(OSError, zlib.error):
                return pickle.loads(zlib.decompress((folder / self.name).read_bytes()))
        return None

    def write(self, code: MachineCode) -> None:
        if folder := _writable_folder():
            with suppress(OSError):  # A full disk only costs the next process its compiling.
                (folder / self.name).write_bytes(zlib.compress(pickle.dumps(code), 1))

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Wait for another process that is compiling this kernel."""
        from filelock import FileLock

        if not (folder := _writable_folder()):
            yield
            return
        lock = FileLock(folder / f"{self.name}.lock")
        with suppress(OSError):
            lock.acquire(_LONGEST_WAIT_SECONDS)
        try:
            yield
        finally:
            lock.release()


def _folders() -> Iterator[Path]:
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        yield Path(chosen) / _FOLDER
        return
    yield _HERE / "__pycache__" / _FOLDER
    yield user_cache_path("hkgdb") / _FOLDER


def _writable_folder() -> Path | None:
    """None if both the installation and the user's home are read-only."""
    for folder in _folders():
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            return folder
    return None


@cache
def _compiler() -> str:
    settings = {
        name: value
        for name, value in sorted(os.environ.items())
        if name.startswith("NUMBA_") and name != "NUMBA_CACHE_DIR"
    }
    ours = [_HERE / f"{name}.py" for name in ("compiler", "intrinsics", "kernels", "machine_code")]
    files = [_digest(path.read_bytes()) for path in (numba_folder() / "_version.py", *ours)]
    python = EXTENSION_SUFFIXES[0]  # It names Python's version and kind of build.
    return str((python, np.__version__, llvmlite.__version__, processor(), settings, files))


@cache
def _source(kernel: Kernel) -> str:
    """A hash of the kernel's code, and of the kernels and constants that it names, in any file."""
    function = kernel.function
    names = _names(function.__code__)
    used = [function.__globals__[name] for name in names if name in function.__globals__]
    for module in [value for value in used if isinstance(value, ModuleType)]:
        if module.__name__.startswith("hkgdb."):
            used += [getattr(module, name) for name in names if hasattr(module, name)]
    used += [cell.cell_contents for cell in function.__closure__ or ()]
    parts = function.__code__, function.__defaults__, *(v for v in used if v is not kernel)
    return _digest(f"{kernel.options} {_described(parts)}".encode())


def _names(code: CodeType) -> list[str]:
    inner = [value for value in code.co_consts if isinstance(value, CodeType)]
    return [*code.co_names, *(name for nested in inner for name in _names(nested))]


def _described(value: object) -> str:
    match value:
        case Kernel():
            return _source(value)
        case CodeType():
            return _described((value.co_code, value.co_names, value.co_consts))
        case ModuleType():
            return value.__name__
        case np.ndarray():
            return f"{value.dtype} {value.shape} {_digest(value.tobytes())}"
        case tuple():
            return f"{type(value)} {[*map(_described, value)]}"
        case enum.EnumType():
            return str([*value.__members__.items()])
        case type():
            return f"{value} {getattr(value, '_fields', '')}"
    return str(value.__qualname__) if hasattr(value, "__qualname__") else repr(value)


def _digest(content: bytes) -> str:
    return hashlib.blake2b(content, digest_size=12).hexdigest()
