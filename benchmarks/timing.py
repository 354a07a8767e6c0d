"""What the benchmarks share: timing a call or a whole process, and printing the comparison."""

import json
import shlex
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

HKGDB = (sys.executable, "-m", "hkgdb")


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def seconds(call: Callable[[], object], runs: int = 3, before: Callable[[], object] = int) -> float:
    """The median wall time of ``call``. ``before`` runs ahead of each call, off the clock."""
    times = []
    for _ in range(runs):
        before()
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def process_cost(command: Sequence[object]) -> Cost:
    """The wall time and peak memory of a command and its children. It must succeed."""
    watcher = sys.executable, "-P", Path(__file__).with_name("watch.py")
    done = subprocess.run([*watcher, *map(str, command)], capture_output=True, text=True)
    code, elapsed, peak = json.loads(done.stdout or "[1, 0, 0]")
    if code:
        raise RuntimeError(f"{shlex.join(map(str, command))} ended with {code}:\n{done.stderr}")
    return Cost(elapsed, peak / 1e6)


def compare(job: str, ours: float, peer: str, theirs: float) -> None:
    """Print one line: both times in seconds, and how many times faster hkgdb is."""
    print(f"{job}: hkgdb {ours:.3g} s, {peer} {theirs:.3g} s, {theirs / ours:.1f}x", flush=True)
