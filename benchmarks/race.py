"""Timing one trial: the call, the command and its peers, in turn and as often as is asked."""

from collections.abc import Iterable
from statistics import median
from typing import NamedTuple

import hkgdb
from benchmarks.case import Case, Trial
from benchmarks.page import Row, Table, duration, rounded, size
from benchmarks.timing import HKGDB, PROCESS_SECONDS, Cost, fastest, process_cost, repeats

TABLE = Table(
    "commands",
    [
        *("Command", "Size", "Input", "Process", "Memory", "Peer's process", "Call", "Peer's call"),
        *("Neo4j stopped", "Peer"),
    ],
    keys=2,
)


class Times(NamedTuple):
    process: float
    call: float


class Race(NamedTuple):
    """Medians over the rounds. A peer that is not installed has no times."""

    ours: Times
    megabytes: float
    peers: list[Times | None]


def race(case: Case, trial: Trial, small: bool, rounds: int = 1) -> Race:
    """The small trial comes first, and warms the call up for the large one."""
    if small and trial.warm_up:
        trial.before()
        trial.run()
    ours, memory, peers = zip(*(_round(case, trial, small) for _ in range(rounds)), strict=True)
    return Race(_medians(ours), median(memory), [*map(_medians, zip(*peers, strict=True))])


def cells(case: Case, trial: Trial, result: Race) -> Row:
    ours, peers = result.ours, result.peers
    return {
        "Input": trial.input,
        "Process": duration(ours.process),
        "Memory": size(result.megabytes),
        "Peer's process": _beside(ours.process, (peer and peer.process for peer in peers)),
        "Call": duration(ours.call),
        "Peer's call": _beside(ours.call, (peer and peer.call for peer in peers)),
        "Peer": "<br>".join(peer.name for peer in trial.peers) or f"None: {case.no_peer}",
    }


def with_stopped_server(case: Case, trial: Trial, rounds: int = 1) -> tuple[float, float]:
    """The seconds of the command, and those of ``db start`` alone."""
    pairs = []
    for _ in range(rounds):
        trial.before()
        hkgdb.db.stop()
        command = _command(case, trial).seconds
        hkgdb.db.stop()
        pairs.append((command, process_cost([*HKGDB, "db", "start"]).seconds))
    commands, starts = zip(*pairs, strict=True)
    return median(commands), median(starts)


def _round(case: Case, trial: Trial, small: bool) -> Race:
    call = fastest(trial.run, before=trial.before)
    costs = [_command(case, trial) for _ in repeats(PROCESS_SECONDS, trial.before)]
    process = min(costs, key=lambda cost: cost.seconds)
    peers: list[Times | None] = []
    for peer in trial.peers:
        if answer := peer.program and peer.measure(small):
            peer.check(call.result, answer.result)
        peers.append(answer and Times(answer.process_seconds, answer.call_seconds))
    return Race(Times(process.seconds, call.seconds), process.megabytes, peers)


def _medians(rounds: tuple[Times | None, ...]) -> Times | None:
    return rounds[0] and Times(*map(median, zip(*rounds, strict=True)))


def _command(case: Case, trial: Trial) -> Cost:
    return process_cost([*HKGDB, *case.command.split(), *trial.words()])


def _beside(ours: float, theirs: Iterable[float | None]) -> str:
    """
    >>> _beside(2.0, [5.0, None])
    '5.0 s (2.5x)<br>not installed'
    """
    return "<br>".join(
        "not installed" if one is None else f"{duration(one)} ({rounded(one / ours)}x)"
        for one in theirs
    )
