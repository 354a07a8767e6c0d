"""Verdicts are hours of an assessor's work: no fault may lose or change one unnoticed."""

import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

import hkgdb
from hkgdb.cohorts.judging import file
from hkgdb.cohorts.judging.store import Assessment
from hkgdb.core.errors import DamagedError, StoreError
from tests.cohorts.judging.conftest import clinic  # noqa: F401
from tests.cohorts.judging.test_server import call, items

TOPICS = {"gout": {"A": "Adults with gout"}}
POOL = [("gout", f"MRN-{number}") for number in range(6)]


def judged():
    store = Assessment("clinic", "main")
    store.set_pool(TOPICS, POOL)
    for number, (item, _) in enumerate(store.queue("a", "gout")[:4]):
        store.judge("a", item, number % 3)
    return store


def grades(store):
    return store.verdicts().to_numpy().tolist()


def test_a_flipped_byte_or_a_cut_is_noticed_or_harmless():
    store = judged()
    whole, expected = store.path.read_bytes(), grades(store)
    places = [at for at, byte in enumerate(whole) if byte or at < 100]
    flipped = [whole[:at] + bytes([whole[at] ^ 1 << at % 8]) + whole[at + 1 :] for at in places]
    refused = 0
    for content in flipped + [whole[:size] for size in range(512, len(whole), 1536)]:
        store.path.write_bytes(content)
        try:
            assert grades(store) == expected
        except StoreError as error:
            assert "MRN" not in str(error)
            assert store.path.read_bytes() == content
            refused += 1
    assert refused > len(places) / 2


def test_later_verdicts_do_not_hide_damage():
    store = judged()
    store.path.write_bytes(store.path.read_bytes().replace(b"with gout", b"with goat"))
    for item, _ in store.queue("a", "gout"):
        store.judge("a", item, 0)
    for command in store.verdicts, store.assessors, lambda: store.set_pool(TOPICS, POOL, True):
        with pytest.raises(DamagedError, match="is damaged"):
            command()


def test_format_1_reads_unchanged_and_gets_its_checksum_with_the_next_verdict():
    store = judged()
    expected = grades(store)
    with closing(sqlite3.connect(store.path)) as db:
        db.executescript("DROP TABLE checksum; PRAGMA user_version = 1")
    before = store.path.read_bytes()
    assert grades(store) == expected
    assert store.path.read_bytes() == before
    store.judge("b", store.queue("b", "gout")[0][0], 2)
    assert [row for row in grades(store) if row[2] == "a"] == expected
    store.path.write_bytes(store.path.read_bytes().replace(b"with gout", b"with goat"))
    with pytest.raises(DamagedError, match="is damaged"):
        store.verdicts()


def test_a_full_disk(small_disk, monkeypatch, cli):
    disk = small_disk(1)
    monkeypatch.setenv("HKGDB_HOME", str(disk.path))
    store = judged()
    expected, (item, _) = grades(store), store.queue("a", "gout")[-1]
    with disk.full():
        with pytest.raises(StoreError, match="disk is full"):
            store.judge("a", item, 2)
        export = cli("cohort", "judge", "--index=clinic", "--export", disk.path / "qrels.txt")
        assert (export.code, "No space left" in export.err) == (1, True)
        assert grades(store) == expected
    store.judge("a", item, 2)
    assert len(grades(store)) == len(expected) + 1
    assert [path.name for path in disk.path.rglob("*.*")] == [store.path.name]


def test_a_read_only_workspace_with_an_odd_path(read_only, monkeypatch, tmp_path, cli):
    monkeypatch.setenv("HKGDB_HOME", str(home := tmp_path / "hôme [1] ?#%20"))
    store = judged()
    with read_only(home):
        assert cli("cohort", "judge", "--index=clinic", "--status", "--json").json["judged"] == 4
        with pytest.raises(StoreError, match="read-only"):
            store.judge("a", store.queue("a", "gout")[0][0], 2)


def test_a_kill_in_the_middle_of_a_new_pool(forked):
    store = judged()
    expected, size = grades(store), store.path.stat().st_size
    script = f"""
import os
from hkgdb.cohorts.judging import file, store
crc, last = file._crc, f"{{19_999:0200}}"
file._crc = lambda *row: os.kill(os.getpid(), 9) if last in row else crc(*row)
pool = [("gout", f"{{number:0200}}") for number in range(20_000)]
store.Assessment("clinic", "main").set_pool({TOPICS}, pool)
"""
    assert forked(exec, script, {}).wait() == -9
    assert store.path.stat().st_size > size  # Half of the change is in the file.
    assert grades(store) == expected
    assert store.patients() == {patient for _, patient in POOL}


def test_a_file_that_another_program_holds(monkeypatch):
    store = judged()
    monkeypatch.setattr(file, "WAIT_SECONDS", 0.05)
    with closing(sqlite3.connect(store.path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        with pytest.raises(StoreError, match="held by another program"):
            store.verdicts()


def test_two_servers_at_once_keep_every_verdict(clinic, start):  # noqa: F811
    options = [f"--{name}={value}" for name, value in clinic.items()]
    other = start("cohort", "judge", *options, "--assessor=b", "--json")
    with hkgdb.cohort.judge(**clinic, assessor="a") as server:
        links = (
            server.links | json.loads("".join(other.stdout.readline() for _ in range(5)))["links"]
        )

        def judge_all(name):
            for grade in (0, 2, 0, 2, 1):
                for item in items().values():
                    assert call(links[name], "verdict", item=item, grade=grade).ok

        with ThreadPoolExecutor(2) as threads:
            list(threads.map(judge_all, links))
        assert hkgdb.cohort.judgements(index="clinic").verdicts["grade"].tolist() == [1] * 8

        def terms():
            record = call(links["a"], "record", item=items()["MRN-3"]).json()
            return dict(record["summary"]["terms"])

        assert "warfarin" in terms()
        clinic["topics"].write_text("topic,text\nfever 1,Fever\nlong,Gout\n")
        hkgdb.cohort.judge(**clinic, reworded=True).close()
        assert "warfarin" not in terms()


def test_an_account_without_a_name(clinic, monkeypatch):  # noqa: F811
    for variable in ("LOGNAME", "USER", "LNAME", "USERNAME"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setattr("os.getuid", lambda: 987_654)
    with pytest.raises(hkgdb.InputError, match="Give --assessor"):
        hkgdb.cohort.judge(**clinic)
