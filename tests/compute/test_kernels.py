"""Kernels run from kept machine code as they would in Numba, and are never stale."""

import importlib
import pickle
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest

from hkgdb.compute import machine_code

INNER = """
from hkgdb.compute.kernels import inner_kernel
STEP = {step}

@inner_kernel
def stepped(value):
    return value {sign} STEP
"""
OUTER = """
from typing import NamedTuple
import numpy as np
from hkgdb.compute.kernels import kernel
from inner import stepped

class Pair(NamedTuple):
    given: np.ndarray
    made: np.ndarray

@kernel
def paired(values, count):
    made = np.empty(count)
    for place in range(count):
        made[place] = stepped(values[place])
    return Pair(values, made)
"""


@pytest.fixture
def written(tmp_path, monkeypatch):
    """Write two modules of kernels, and import them as a new process would."""
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "kept"))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.syspath_prepend(tmp_path)

    def write(step=1, sign="+"):
        (tmp_path / "inner.py").write_text(INNER.format(step=step, sign=sign), encoding="utf-8")
        (tmp_path / "outer.py").write_text(OUTER, encoding="utf-8")
        forget()
        importlib.invalidate_caches()
        return importlib.import_module("outer")

    def forget():
        sys.modules.pop("inner", None)
        sys.modules.pop("outer", None)

    yield write
    forget()


def test_a_later_process_needs_no_numba_and_may_still_use_it(written, tmp_path):
    written().paired(np.arange(3.0), 3)
    program = """
import sys, numpy as np, outer
given = np.arange(3.0)
pair = outer.paired(given, 3)
assert type(pair) is outer.Pair and pair.given is given and pair.made.tolist() == [1, 2, 3]
for count, expected in ((-1, ValueError), (2**58, MemoryError)):
    try:
        outer.paired(given, count)
    except expected:
        continue
    sys.exit("no error")
assert "numba" not in sys.modules
import numba
assert numba.njit(lambda values: values[1:])(pair.made).tolist() == [2, 3]
"""
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True, timeout=100)


def test_each_kind_of_array_gets_its_own_code(written):
    paired, numbers = written().paired, np.arange(6.0)
    for values in (numbers, numbers[::2], numbers.astype(np.int32)):
        assert paired(values, 3).made.tolist() == (values[:3] + 1).tolist()
    with pytest.raises(TypeError, match="list"):
        paired([1.0], 1)


def test_calls_leak_nothing(written):
    module, values = written(), np.arange(1000.0)
    module.paired(values, 1000)
    references = sys.getrefcount(values), sys.getrefcount(module.Pair)
    tracemalloc.start()
    for _ in range(1000):
        module.paired(values, 1000)
    held, _peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < 100_000
    assert (sys.getrefcount(values), sys.getrefcount(module.Pair)) == references


def test_a_change_in_another_file_is_compiled_and_nothing_else_is(written, monkeypatch):
    def result(**source):
        return written(**source).paired(np.ones(1), 1).made[0]

    assert [result(), result(step=5), result(step=5, sign="-")] == [2, 6, -4]
    monkeypatch.delattr(machine_code, "compiled")
    assert result() == 2


def test_a_damaged_file_is_compiled_again(written, tmp_path):
    written().paired(np.ones(1), 1)
    (file,) = tmp_path.rglob("*.kernel")
    whole = file.read_bytes()
    for damaged in (whole[:-9], whole[:200] + bytes([whole[200] ^ 1]) + whole[201:]):
        file.write_bytes(damaged)
        assert written().paired(np.ones(1), 1).made[0] == 2
        assert file.read_bytes() != damaged


def test_kernels_work_where_nothing_can_be_kept(written, tmp_path):
    (tmp_path / "kept").write_text("A file in the folder's place.", encoding="utf-8")
    module = written()
    assert module.paired(np.ones(1), 1).made[0] == 2
    assert pickle.loads(pickle.dumps(module.paired)) is module.paired


def test_every_kernel_has_the_same_name_in_each_process():
    program = """
import importlib, pathlib, hkgdb
from hkgdb.compute.kernel_cache import KeptKernel, Kernel
root = pathlib.Path(hkgdb.__file__).parent
for path in sorted(root.rglob("*.py")):
    if "@kernel" in path.read_text(encoding="utf-8"):
        name = ".".join(path.relative_to(root.parent).with_suffix("").parts)
        members = vars(importlib.import_module(name)).values()
        print(*(KeptKernel(k, ()).name for k in members if type(k) is Kernel))
"""
    there = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True)
    here = []
    exec(program, {"print": lambda *names: here.extend(names)})
    assert len(names := set(there.stdout.decode().split())) > 30
    assert names <= set(here)
