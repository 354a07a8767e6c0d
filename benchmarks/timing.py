"""Timing a call or a whole process. Peers import this too, so it needs no other package."""

import json
import shlex
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

HKGDB = (sys.executable, "-m", "hkgdb")
CALL_SECONDS = 0.2
PROCESS_SECONDS = 0.4


class Timed(NamedTuple):
    seconds: float
    result: Any


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def nothing() -> None:
    pass


def timed(call: Callable[[], object]) -> Timed:
    start = time.perf_counter()
    result = call()
    return Timed(time.perf_counter() - start, result)


def repeats(budget: float, before: Callable[[], object] = nothing) -> Iterator[None]:
    """Once, and then again until ``budget`` seconds have passed, each time after ``before``."""
    end = time.perf_counter() + budget
    while True:
        before()
        yield
        if time.perf_counter() >= end:
            return


def fastest(
    call: Callable[[], object], budget: float = CALL_SECONDS, before: Callable[[], object] = nothing
) -> Timed:
    """The best of the runs that fit the budget: whatever else the machine does only adds time."""
    return min((timed(call) for _ in repeats(budget, before)), key=lambda run: run.seconds)


def process_cost(command: Sequence[object], env: Mapping[str, str] | None = None) -> Cost:
    """The wall time and peak memory of a command and its children. It must succeed."""
    words = list(map(str, command))
    watcher = sys.executable, "-P", Path(__file__).with_name("watch.py")
    done = subprocess.run([*watcher, *words], capture_output=True, text=True, env=env)
    code, elapsed, peak = json.loads(done.stdout or "[1, 0, 0]")
    if code:
        raise RuntimeError(f"{shlex.join(words)} ended with {code}:\n{done.stderr}")
    return Cost(elapsed, peak / 1e6)
