"""Whatever befalls an index or a folder of runs, an answer is the right one or a clear error."""

import time
from contextlib import suppress
from random import Random

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import hkgdb
from hkgdb import InputError, StoreError
from hkgdb.cohorts.index import segment, writer
from hkgdb.cohorts.index.catalog import DRAFTS, index_folder, index_names, kept_open
from hkgdb.cohorts.index.reader import open_index
from hkgdb.cohorts.index.segment import draft_segment
from tests.cohorts.indexes import indexed, scores
from tests.folders import contents
from tests.released.archives import unpack

WORDS = ["fever", "no", "cough", "chest", "pain", "mother", "has", "asthma", "rash.", "Ménière"]
PARTS = ("postings", "details", "text", "checksums", "json")


def notes(count, first=0, words=12):
    random = Random(first)
    return pd.DataFrame(
        {
            "note_id": [f"n{number}" for number in range(first, first + count)],
            "patient_id": [f"p{number % 20}" for number in range(count)],
            "text": [" ".join(random.choices(WORDS, k=words)) for _ in range(count)],
        }
    )


def written(frame, path):
    frame.to_csv(path, index=False)
    return path


def file_of(part, name="i"):
    return next(index_folder(name).glob(f"*.{part}"))


def put(path, content):
    kept_open.cache_clear()
    path.unlink(missing_ok=True)
    path.write_bytes(content)


def flipped(content, count):
    random = Random(0)
    for _ in range(count):
        changed = bytearray(content)
        changed[random.randrange(len(changed))] ^= 1 << random.randrange(8)
        yield changed


def everything():
    """All that the index can give. Each item is read by itself, so one can fail and others not."""
    index = open_index("i")
    yield index.note_types, index.sources
    yield [index.segments[0].occurrences(term).tolist() for term in range(len(WORDS))]
    yield scores(" ".join(WORDS), model="bm25", aggregate="sum")
    yield index.read(range(len(index))).to_csv()


@pytest.mark.parametrize("part", PARTS)
def test_no_flipped_bit_changes_an_answer(part, monkeypatch):
    monkeypatch.setattr(segment, "BLOCK_BYTES", 2048)
    indexed(notes(600))
    expected, path, refused = list(everything()), file_of(part), 0
    for changed in flipped(path.read_bytes(), 40):
        put(path, changed)
        try:
            for found, right in zip(everything(), expected, strict=True):
                assert found == right
        except StoreError:
            refused += 1
    assert refused > 30


def test_a_search_checks_only_what_it_reads():
    indexed(notes(20_000))
    expected, path = scores("asthma", model="bm25"), file_of("postings")
    content = bytearray(path.read_bytes())
    content[-200_000] ^= 1  # Among the positions, which a plain model does not read.
    put(path, content)
    assert scores("asthma", model="bm25") == expected
    with pytest.raises(StoreError, match="damaged"):
        hkgdb.cohort.index(index="i", remove_patient="p1")


@pytest.mark.parametrize("part", PARTS)
@pytest.mark.parametrize("kept", [0, 0.5, 0.99])
def test_a_cut_off_file_is_named(part, kept, cli):
    indexed(notes(50))
    content = (path := file_of(part)).read_bytes()
    put(path, content[: int(len(content) * kept)])
    outcome = cli("cohort", "search", "fever", "--index", "i", "--model", "bm25")
    assert outcome.code == 1
    assert path.name in outcome.err
    assert "backup" in outcome.err
    hkgdb.drop(index="i")
    assert not index_folder("i").exists()


def test_a_segment_without_checksums_gets_the_same_ones_back():
    indexed(notes(600))
    before = contents(index_folder("i"))
    kept_open.cache_clear()
    file_of("checksums").unlink()
    assert len(scores("fever", model="bm25")) == 20
    assert contents(index_folder("i")) == before


@pytest.mark.parametrize("part", PARTS[:3])
def test_a_segment_without_checksums_is_inspected(part):
    """Letters can change unnoticed, but no kernel may crash and no count may differ."""
    index = indexed(notes(300))
    right = [index.postings[0].documents.tolist(), index.postings[0].counts.tolist()]
    path, checksums = file_of(part), file_of("checksums")
    for changed in flipped(path.read_bytes(), 60):
        put(path, changed)
        checksums.unlink(missing_ok=True)
        with suppress(StoreError):
            list(everything())
            postings = open_index("i").postings[0]
            assert [postings.documents.tolist(), postings.counts.tolist()] == right


def test_a_read_only_workspace_is_searched_but_not_changed(workspace, read_only, tmp_path, cli):
    indexed(notes(50))
    expected = scores("fever")
    kept_open.cache_clear()
    file_of("checksums").unlink()
    with read_only(workspace):
        assert scores("fever") == expected
        assert hkgdb.cohort.select("asthma", index="i").size
        outcome = cli("cohort", "index", written(notes(5, 50), tmp_path / "a.csv"), "--index", "i")
    assert outcome.code == 1
    assert "read-only" in outcome.err.lower()


def test_a_released_index_has_mentions_even_when_read_only(workspace, read_only):
    unpack("small/raw_cells_0.2.0", workspace)
    with read_only(workspace):
        assert hkgdb.cohort.select("hypertension", index="old").patient_ids == ["A"]
    assert not list(index_folder("old").glob("*.mentions"))
    kept_open.cache_clear()
    assert hkgdb.cohort.select("hypertension", index="old").patient_ids == ["A"]
    assert file_of("mentions", "old").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("spare", [0, 12_288, 16_384 + 8192])
def test_a_full_disk_leaves_the_index_as_it_was(spare, small_disk, tmp_path, monkeypatch, cli):
    disk = small_disk(2)
    monkeypatch.setenv("HKGDB_HOME", str(disk.path))
    indexed(notes(50))
    before, more = contents(index_folder("i")), written(notes(200, 50), tmp_path / "more.csv")
    with disk.full(spare):
        outcome = cli("cohort", "index", more, "--index", "i")
    assert outcome.code == 1
    assert f"{disk.path}" in outcome.err
    assert "No space" in outcome.err
    assert contents(index_folder("i")) == before


def test_a_full_disk_leaves_no_mixture_of_old_and_new_runs(small_disk, tmp_path, cli):
    indexed(notes(50))
    disk, topics = small_disk(1), tmp_path / "topics.csv"
    command = "cohort", "grid", "--index", "i", "--topics", topics, "--out", disk.path / "runs"
    topics.write_text("topic,text\n1,fever\n")
    assert cli(*command).code == 0
    before = contents(disk.path / "runs")
    topics.write_text("topic,text\n1,cough\n")
    with disk.full(spare=5 * 4096):
        assert "No space" in cli(*command).err
    assert contents(disk.path / "runs") == before


def test_what_a_killed_first_build_left_goes_with_the_next_command(forked):
    killed = (
        "import os; from hkgdb.cohorts.index import building; from tests.cohorts.indexes import *;"
        "building.accept_segment = lambda *_: os._exit(9); indexed({'a': 'fever'}, 'first')"
    )
    assert forked(exec, killed, {}).wait() == 9
    assert any((index_folder("first") / DRAFTS).glob("*.text"))
    assert index_names() == []
    indexed(notes(5), "other")
    assert not index_folder("first").exists()


def test_a_task_that_outlives_its_command_writes_nothing():
    index = indexed(notes(5))
    before, old = contents(index.folder), index.segments[0]
    with pytest.raises(StoreError):
        draft_segment(index.folder, old.documents(pd.RangeIndex(5).to_numpy()), old.postings)
    assert contents(index.folder) == before


def test_two_writers_take_turns_while_searches_go_on(start, tmp_path):
    indexed(notes(20))
    additions = [
        notes(100, first).assign(patient_id=lambda frame: frame["note_id"]) for first in (100, 200)
    ]
    writers = [
        start("cohort", "index", written(frame, tmp_path / f"{number}.csv"), "--index", "i")
        for number, frame in enumerate(additions)
    ]
    seen = set()
    while not seen or any(process.poll() is None for process in writers):
        seen.add(len(scores(" ".join(WORDS), model="bm25")))
        time.sleep(0.03)
    assert [process.wait() for process in writers] == [0, 0]
    assert seen <= {20, 120, 220}
    assert len(scores(" ".join(WORDS), model="bm25")) == 220


def test_files_that_cannot_be_deleted_are_reported(monkeypatch, caplog):
    """As on Windows, while another program has them mapped."""
    old = indexed(notes(50)).segments[0].name

    def refuse(path, missing_ok=False):
        if path.stem == old:
            raise PermissionError(13, "in use")

    with monkeypatch.context() as patch:
        patch.setattr(type(index_folder("i")), "unlink", refuse)
        writer.remove_patients("i", ["p1"])
    assert "still in" in caplog.text
    indexed(notes(5), "other")
    assert not list(index_folder("i").glob(f"{old}.*"))


def test_text_that_is_not_utf_8_reaches_no_kernel(tmp_path):
    text = pa.array([b"fever \xe2"]).view(pa.string())
    pq.write_table(pa.table({"note_id": ["1"], "text": text}), tmp_path / "notes.parquet")
    with pytest.raises(InputError, match=r"UTF-?8"):
        hkgdb.cohort.index(tmp_path / "notes.parquet", index="i")


def test_a_workspace_with_an_odd_path(tmp_path, monkeypatch):
    monkeypatch.setenv("HKGDB_HOME", str(tmp_path / "Données [2024] *"))
    indexed(notes(50), "Hôpital [A]")
    (topics := tmp_path / "topics.csv").write_text("topic,text\n1,fever\n")
    runs = hkgdb.cohort.grid(index="Hôpital [A]", topics=topics, out=tmp_path / "é [runs]")
    assert runs["topics"].tolist() == [1] * 16
