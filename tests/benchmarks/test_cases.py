import sys

import pytest

from benchmarks import scale
from benchmarks.case import Case, Trial
from benchmarks.cases.catalogue import GROUPS, chosen
from benchmarks.peer import Peer
from benchmarks.race import race
from benchmarks.timing import Cost, process_cost
from tests.docs.syntax import commands, is_group

CASES = [case for group in GROUPS.values() for case in group]


def answering(seconds, result):
    """A peer's program that reports this run."""
    code = f"import json, sys; json.dump({[seconds, result]!r}, open(sys.argv[1], 'w'))"
    return [sys.executable, "-c", code]


def test_every_command_has_a_case_and_every_case_a_name_of_its_own():
    every = {" ".join(words) for words in commands() if not is_group(words)}
    assert {case.command for case in CASES} == every
    assert len({case.name for case in CASES}) == len(CASES)


def test_cases_are_chosen_by_group_or_by_how_their_name_starts():
    names = [[case.name for case in group] for group in chosen(["ingest, F", "server"])]
    assert names == [["ingest, FHIR"], [case.name for case in GROUPS["server"]]]


def test_only_the_sampled_part_of_a_peers_time_is_scaled():
    peer = Peer("peer", answering(7, {"sampled_seconds": 2}), {}, print, scale=10)
    assert peer.measure(small=False).call_seconds == 5 + 2 * 10


def test_a_peer_with_another_result_gives_no_row():
    def check(ours, theirs):
        assert ours == theirs["total"]

    trial = Trial("", lambda: 3, peers=[Peer("peer", answering(7, {"total": 4}), {}, check)])
    with pytest.raises(AssertionError, match="3 == 4"):
        race(Case("--version", print), trial, small=False)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows keeps no mark for ended processes")
def test_peak_memory_holds_a_childs_brief_peak_and_none_of_the_callers():
    child = [sys.executable, "-c", "b'x' * 150_000_000"]
    ballast = b"x" * 300_000_000
    cost = process_cost([sys.executable, "-c", f"import subprocess; subprocess.run({child!r})"])
    assert 150 < cost.megabytes < len(ballast) / 1e6


def test_a_failed_command_is_an_error_with_its_message():
    with pytest.raises(RuntimeError, match="ended with 1:\nno such file"):
        process_cost([sys.executable, "-c", "exit('no such file')"])


def test_a_job_over_four_gigabytes_fails_the_run(tmp_path, monkeypatch):
    costs = [("lean", Cost(1, 3999)), ("greedy", Cost(20, 4100))]
    monkeypatch.setattr(scale, "costs", lambda *_: costs)
    page = tmp_path / "new.md"
    with pytest.raises(SystemExit, match=r"Over 4.0 GB: greedy \(1/10\)$"):
        scale.main([str(tmp_path), "--only", "records", "--share", "0.1", "--page", str(page)])
