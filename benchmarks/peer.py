"""Another tool at the same job, run as a process of its own that imports nothing of hkgdb."""

import json
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.timing import CALL_SECONDS, PROCESS_SECONDS, nothing, process_cost, repeats

SLOW_SECONDS = 4.0  # On a large input, a first call this long gains little from being warm.


class Answer(NamedTuple):
    process_seconds: float
    call_seconds: float
    result: dict[str, Any]


def python_peer(function: str, python: Path | str = sys.executable) -> list[object]:
    """The program for ``module.function`` of ``benchmarks.peers``."""
    return [python, "-m", "benchmarks.peers", function]


def ask(program: Sequence[object], arguments: Mapping[str, Any], budget: float = 0) -> Answer:
    """Run ``program ANSWER BUDGET NAME=VALUE...``.

    It repeats its job for BUDGET seconds, and writes the fastest run to the file ANSWER, as the
    JSON of [seconds, result].
    """
    with tempfile.TemporaryDirectory() as folder:
        answer = Path(folder, "answer.json")
        words = (f"{name}={value}" for name, value in arguments.items())
        cost = process_cost([*program, answer, budget, *words])
        return Answer(cost.seconds, *json.loads(answer.read_text("utf-8")))


@dataclass(frozen=True)
class Peer:
    """``check(ours, theirs)`` raises unless the results agree. With no program it is not run.

    scale:
        A peer that does a share of the job reports the ``sampled_seconds`` that it spent on that
        share. They count this many times. If it skips steps within the share too, it reports an
        estimate of the share's ``whole_seconds``, which count in their place.
    before:
        Undoes the job, if it cannot just be done again. Each run is then a new process.
    """

    name: str
    program: Sequence[object] | None
    arguments: Mapping[str, Any]
    check: Callable[[Any, dict[str, Any]], object]
    scale: float = 1
    before: Callable[[], object] = nothing
    warm_seconds: float = CALL_SECONDS

    def measure(self, small: bool) -> Answer:
        runs = [ask(self.program, self.arguments) for _ in repeats(PROCESS_SECONDS, self.before)]
        process = min(run.process_seconds for run in runs)
        if self.before is nothing and (small or runs[0].call_seconds < SLOW_SECONDS):
            runs.append(ask(self.program, self.arguments, runs[0].call_seconds + self.warm_seconds))
        _, call, result = min(runs, key=lambda run: run.call_seconds)
        sampled = result.get("sampled_seconds", 0)
        rest = result.get("whole_seconds", sampled) * self.scale - sampled
        return Answer(process + rest, call + rest, result)
