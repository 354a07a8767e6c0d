"""Settings that shorten a command. They suit a process that is hkgdb's own, and no other."""

import atexit
import ctypes
import gc
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import LazyLoader
from typing import Any

_SELDOM_USED = ("numpy.f2py", "numpy.polynomial", "numpy.testing")
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def tune_process() -> None:
    # Imports make objects that never die. Scanning them took a third of a short command.
    gc.set_threshold(400_000, 50, 100)
    atexit.register(gc.freeze)
    # OpenBLAS's idle threads spin on the cores that ours need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    sys.meta_path.insert(0, _Deferring())
    # Arrow and glibc would hand freed arrays back to the system, and fault in the next ones' pages.
    os.environ.setdefault("MIMALLOC_PURGE_DELAY", "5000")
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        mallopt(_M_TRIM_THRESHOLD, 128 << 20)


class _Deferring:
    """SciPy imports every part of NumPy. These parts are run only if something uses them."""

    def find_spec(self, name: str, path: Any, _target: Any = None) -> ModuleSpec | None:
        if name in _SELDOM_USED and (found := PathFinder.find_spec(name, path)) and found.loader:
            found.loader = LazyLoader(found.loader)
            return found
        return None
