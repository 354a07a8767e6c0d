"""Timing one trial: the call, the command and its peers, as cells of the table."""

import os
import tempfile
from collections.abc import Iterable
from pathlib import Path

import hkgdb
from benchmarks.case import Case, Trial
from benchmarks.page import Row, Table, duration, rounded, size
from benchmarks.peer import Answer, Peer
from benchmarks.timing import HKGDB, PROCESS_SECONDS, Cost, fastest, process_cost, repeats

TABLE = Table(
    "commands",
    [
        *("Command", "Size", "Input", "Process", "Memory", "Peer's process", "Call", "Peer's call"),
        *("Empty Numba cache", "Neo4j stopped", "Peer"),
    ],
    keys=2,
)


def race(case: Case, trial: Trial, small: bool, cold: bool) -> Row:
    """The small trial comes first, and warms the call up for the large one."""
    if small and trial.warm_up:
        trial.before()
        trial.run()
    call = fastest(trial.run, before=trial.before)
    costs, first_use = [_command(case, trial) for _ in repeats(PROCESS_SECONDS, trial.before)], {}
    if small and cold and trial.warm_up:
        cost, compiled = _with_empty_cache(case, trial)
        first_use["Empty Numba cache"] = duration(cost.seconds) if compiled else ""
        costs += [] if compiled else [cost]
    process = min(costs, key=lambda cost: cost.seconds)
    answers = [_answer(peer, call.result, small) for peer in trial.peers]
    return {
        "Input": trial.input,
        "Process": duration(process.seconds),
        "Memory": size(process.megabytes),
        "Peer's process": _beside(process.seconds, (a and a.process_seconds for a in answers)),
        "Call": duration(call.seconds),
        "Peer's call": _beside(call.seconds, (a and a.call_seconds for a in answers)),
        "Peer": "<br>".join(peer.name for peer in trial.peers) or f"None: {case.no_peer}",
        **first_use,
    }


def with_stopped_server(case: Case, trial: Trial) -> Row:
    trial.before()
    hkgdb.db.stop()
    return {"Neo4j stopped": duration(_command(case, trial).seconds)}


def _with_empty_cache(case: Case, trial: Trial) -> tuple[Cost, bool]:
    """The command's cost, and whether it compiled anything."""
    trial.before()
    with tempfile.TemporaryDirectory() as cache:
        return _command(case, trial, NUMBA_CACHE_DIR=cache), any(Path(cache).rglob("*.nbi"))


def _command(case: Case, trial: Trial, **variables: str) -> Cost:
    return process_cost([*HKGDB, *case.command.split(), *trial.words()], os.environ | variables)


def _answer(peer: Peer, ours: object, small: bool) -> Answer | None:
    if peer.program is None:
        return None
    answer = peer.measure(small)
    peer.check(ours, answer.result)
    return answer


def _beside(ours: float, theirs: Iterable[float | None]) -> str:
    """
    >>> _beside(2.0, [5.0, None])
    '5.0 s (2.5x)<br>not installed'
    """
    return "<br>".join(
        "not installed" if one is None else f"{duration(one)} ({rounded(one / ours)}x)"
        for one in theirs
    )
