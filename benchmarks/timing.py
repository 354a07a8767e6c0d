"""What the benchmarks share: timing a call or a whole process, and printing the comparison."""

import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

import psutil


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
    """The wall time and peak resident memory of one run of a command, which must succeed."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen([str(word) for word in command], stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, process.memory_info().rss)
        time.sleep(0.01)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return Cost(time.perf_counter() - start, peak / 1e6)


def compare(job: str, ours: float, peer: str, theirs: float) -> None:
    """Print one line: both times in seconds, and how many times faster hkgdb is."""
    print(f"{job}: hkgdb {ours:.3g} s, {peer} {theirs:.3g} s, {theirs / ours:.1f}x", flush=True)
