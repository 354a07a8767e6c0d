"""Runs, qrels, pools, rating sheets, simulated collections and recommenders under faults."""

import gzip
from contextlib import suppress

import pytest

import hkgdb
from hkgdb.cohorts.taxonomy.explanation import explain
from hkgdb.cohorts.taxonomy.origin import Origin
from hkgdb.cohorts.taxonomy.recommender import get_recommender, save_recommender
from hkgdb.core.errors import InputError, StoreError
from hkgdb.loaders.retrieval.trec import read_qrels, read_run
from hkgdb.loaders.tables import compression
from hkgdb.storage import bundle
from hkgdb.storage.stores import RECOMMENDERS
from tests.cohorts.taxonomy.planted import planted
from tests.folders import contents

RUN = b"".join(b"T1 Q0 MRN-%d %d %d.25 A.all.sum.bm25\n" % (n, n, 99 - n) for n in range(40))
QRELS = b"".join(b"T1 0 MRN-%d %d\n" % (n, n % 2) for n in range(40))


@pytest.mark.parametrize(("whole", "read"), [(RUN, read_run), (QRELS, read_qrels)])
def test_a_cut_within_a_line_is_refused(whole, read, tmp_path):
    path, start = tmp_path / "cut", whole.index(b"\n", 200) + 1
    for size in range(start + 1, whole.index(b"\n", start)):
        path.write_bytes(whole[:size])
        with pytest.raises(InputError, match=r"cut, line \d+") as refusal:
            read(path)
        assert "MRN" not in str(refusal.value)
    path.write_bytes(whole.rstrip())
    assert read(path)


def test_any_cut_or_flip_of_a_compressed_run_is_refused_or_harmless(tmp_path):
    (path := tmp_path / "a.run.gz").write_bytes(whole := gzip.compress(RUN))
    expected = read_run(path)
    for at in range(1, len(whole)):
        for content in whole[:at], whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :]:
            path.write_bytes(content)
            with suppress(InputError):
                assert read_run(path) == expected


@pytest.mark.parametrize("filling", [b"\n", b"# \n", b"x", b"1 0 a 1" + b" " * 1000 + b"\n"])
def test_a_decompression_bomb(filling, tmp_path, monkeypatch):
    monkeypatch.setattr(compression, "FREE_BYTES", 1 << 20)
    monkeypatch.setattr(compression, "MAX_RATIO", 100)
    (path := tmp_path / "qrels.gz").write_bytes(gzip.compress(filling * (2**24 // len(filling))))
    with pytest.raises(InputError, match=r"hold nothing|unpacks"):
        read_qrels(path)


def test_a_pool_on_a_full_disk_leaves_the_old_one(small_disk, tmp_path, cli):
    disk = small_disk(1)
    (run := tmp_path / "rún [1].run").write_bytes(RUN)
    assert not cli("cohort", "pool", "--run", run, "--out", disk.path / "pool.csv").code
    before = contents(disk.path)
    with disk.full():
        refusal = cli("cohort", "pool", "--run", run, "--size=3", "--out", disk.path / "pool.csv")
    assert (refusal.code, "No space left" in refusal.err) == (1, True)
    assert contents(disk.path) == before


def test_sheets_are_written_all_or_none(small_disk, tmp_path):
    disk = small_disk(1)
    (topics := tmp_path / "topics.csv").write_text("topic,text\n1,Gout\n")
    size = hkgdb.cohort.taxonomy.sheets(topics=topics, out=tmp_path)[0].stat().st_size
    with disk.full(spare=(size // 4096 + 2) * 4096), pytest.raises(StoreError, match="No space"):
        hkgdb.cohort.taxonomy.sheets(topics=topics, out=disk.path)
    assert len(hkgdb.cohort.taxonomy.sheets(topics=topics, out=disk.path)) == 3
    with pytest.raises(InputError, match="letter case"):
        hkgdb.cohort.taxonomy.sheets(topics=topics, out=tmp_path, rater=["al", "Al"])


def test_documents_and_qrels_always_belong_together(small_disk):
    disk = small_disk(1)
    hkgdb.cohort.simulate(out=disk.path, patients=3)
    before, outcomes = contents(disk.path), set()
    for pages in range(8):
        with disk.full(spare=pages * 4096), suppress(StoreError):
            hkgdb.cohort.simulate(out=disk.path, patients=4, replace=True)
        after = contents(disk.path)
        assert set(after) == set(before)
        outcomes.add(tuple(after[name] == before[name] for name in ("documents.csv", "qrels.txt")))
    assert outcomes == {(True, True), (False, False)}


def test_a_killed_simulation_leaves_the_old_collection(killed, tmp_path):
    hkgdb.cohort.simulate(out=(out := tmp_path / "collection"), patients=3)
    before = contents(out)
    command = "cohort", "simulate", "--out", out, "--patients=9", "--replace"
    killed(*command, when=lambda: len(list(out.glob(".*"))) == 2)
    assert before.items() < contents(out).items()
    hkgdb.cohort.simulate(out=out, patients=3, replace=True)
    assert contents(out) == before


def test_a_recommender(small_disk, read_only, monkeypatch, cli):
    disk = small_disk(1)
    monkeypatch.setenv("HKGDB_HOME", str(disk.path))
    scores, features = planted(0)
    scores = scores.query("form == 'A' and subset == 'all'")
    fitted = explain(scores, features, Origin((), simulated=True)).recommender
    save_recommender("default", fitted)
    path = RECOMMENDERS.find("default")
    whole = path.read_bytes()
    with disk.full(), pytest.raises(StoreError, match="No space"):
        save_recommender("default", fitted)
    with read_only(disk.path):
        assert cli("cohort", "recommend", "gout", "--json").json["run"]
    for content in whole[:-40], whole[:200] + b"\0" + whole[201:]:
        path.write_bytes(content)
        assert "is damaged" in cli("cohort", "recommend", "gout").err
    with monkeypatch.context() as later:
        later.setattr(bundle, "FORMAT_VERSION", 99)
        save_recommender("default", fitted)
    with pytest.raises(StoreError, match="Upgrade hkgdb"):
        get_recommender("default")
