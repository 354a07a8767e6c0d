import json
import stat
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from hkgdb import InputError, NotFoundError, StoreError
from hkgdb.cohorts.index import building
from hkgdb.cohorts.index.catalog import (
    describe_index,
    drop_index,
    index_folder,
    index_names,
    kept_open,
    read_manifest,
)
from hkgdb.cohorts.index.reader import open_index
from hkgdb.cohorts.index.writer import Changes, add_documents, remove_patients
from hkgdb.cohorts.ranking.choices import MODELS
from hkgdb.core.entries import Entries
from tests.cohorts.indexes import batch, indexed, notes_with, scores

WORDS = ["fever", "no", "cough", "chest", "pain", "mother", "has", "asthma", "rash.", "and"]


def random_documents(count):
    random = np.random.default_rng(0)
    texts = [" ".join(random.choice(WORDS, size)) for size in random.integers(0, 150, count)]
    return batch(pd.DataFrame({"text": texts, "patient_id": random.integers(0, 40, count)})).rows


def phrase_notes(name):
    return notes_with(open_index(name), "chest pain")


def files(name="i"):
    return {path.name: path.stat().st_mtime_ns for path in index_folder(name).iterdir()}


def test_a_changed_index_scores_as_a_fresh_one(monkeypatch):
    monkeypatch.setattr(building, "MAX_DOCUMENTS", 70)
    notes = random_documents(300)
    amended = notes[:5].assign(text="fever and more fever")
    for part in notes[:120], notes[100:], amended:
        add_documents("i", [Entries(part)])
    remove_patients("i", ["3", "7"])
    final = pd.concat([amended, notes[5:]])
    add_documents("fresh", [Entries(final[~final["patient_id"].isin(["3", "7"])])])
    for model in MODELS:
        options = {"model": model, "aggregate": "sum"}
        expected = scores("fever chest pain", "fresh", **options)
        assert len(expected) == 38
        assert scores("fever chest pain", **options) == pytest.approx(expected, rel=1e-7)
    assert phrase_notes("i") == phrase_notes("fresh") != set()


def test_adding_and_removing_leave_other_segments_alone():
    indexed({"a": "fever"})
    before = files()
    del before["manifest.json"]
    indexed({"b": "cough", "c": "rash"})
    remove_patients("i", ["b"])
    assert before.items() < files().items()


def test_a_note_never_counts_twice():
    twice = batch([{"note_id": "a", "text": "fever"}] * 2 + [{"note_id": "b", "text": "rash"}])
    assert add_documents("i", [twice]) == Changes(added=2, skipped=1)
    again = batch({"a": "fever", "b": "cough", "c": "rash"})
    assert add_documents("i", [again], corrected=True) == Changes(added=1, replaced=1, skipped=1)
    assert describe_index("i").documents == 3
    assert list(scores("rash", model="bm25")) == ["c"]


@pytest.mark.parametrize(
    ("rows", "fault"),
    [
        ([{"note_id": "1", "patient_id": "other", "text": "rash"}], "more than one patient"),
        ([{"note_id": "2", "text": "rash"}, {"note_id": "2", "text": "itch"}], "different doc"),
    ],
)
def test_ids_that_are_not_unique_lose_no_text(rows, fault):
    indexed([{"note_id": "1", "patient_id": "first", "text": "fever"}])
    before = files()
    with pytest.raises(InputError, match=fault):
        indexed(rows)
    assert files() == before


def test_a_note_without_a_patient_joins_nobody_elses_record():
    rows = [{"note_id": "1", "patient_id": "7", "text": "fever"}, {"note_id": "7", "text": "rash"}]
    assert indexed(rows).patient_ids.to_pylist() == ["7", "note:7"]


def test_nor_does_it_in_a_later_addition():
    indexed([{"note_id": "1", "patient_id": "7", "text": "fever"}])
    assert indexed({"7": "rash"}).patient_ids.to_pylist() == ["7", "note:7"]


def test_a_later_patient_does_not_take_over_such_a_note():
    indexed({"7": "rash"})
    assert len(indexed([{"note_id": "1", "patient_id": "8", "text": "fever"}])) == 2
    with pytest.raises(InputError, match="--replace"):
        indexed([{"note_id": "2", "patient_id": "7", "text": "fever"}])
    assert add_documents("i", [batch({"7": "rash"})]) == Changes(skipped=1)


def unpacked(path):
    if path.suffix in (".json", ".checksums"):
        return path.read_bytes()
    table = pa.ipc.open_file(path.read_bytes()[8 * (path.suffix == ".mentions") :]).read_all()
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as stream:
        stream.write_table(table)
    return sink.getvalue().to_pybytes()


def test_a_removed_patient_leaves_the_disk():
    secret = {
        "patient_id": "zelda",
        "note_id": "zeta",
        "text": "herpes zoster",
        "code": "icd10:Z99",
    }
    indexed([secret, {"patient_id": "amy", "note_id": "1", "text": "fever"}])

    def traces():
        contents = b"".join(map(unpacked, index_folder("i").iterdir()))
        return [value for value in (*secret.values(), "shingles") if value.encode() in contents]

    assert len(traces()) == 5
    assert remove_patients("i", ["zelda"]) == Changes(removed=1)
    assert traces() == []


def test_removing_an_unknown_patient_removes_nobody():
    indexed({"a": "fever"})
    with pytest.raises(NotFoundError, match="lacks 1 of the 2") as error:
        remove_patients("i", ["a", "zelda"])
    assert "zelda" not in str(error.value)
    assert describe_index("i").patients == 1


@pytest.mark.parametrize("model", MODELS)
def test_an_index_without_words_or_patients_finds_nobody(model):
    indexed({"a": "", "b": "..."})
    assert scores("fever", model=model) == {}
    remove_patients("i", ["a", "b"])
    assert scores("fever", model=model) == {}


def test_a_killed_writer_leaves_the_last_good_index(forked):
    indexed({"a": "fever"})
    before = files()
    killed = (
        "import os; from hkgdb.cohorts.index import writer; from tests.cohorts.indexes import *;"
        "writer.write_manifest = lambda *_: os._exit(9); indexed({'b': 'fever'})"
    )
    assert forked(exec, killed, {}).wait() == 9
    assert len(files()) > len(before)
    kept_open.cache_clear()
    assert list(scores("fever", model="bm25")) == ["a"]
    indexed({"a": "fever"})
    assert files().keys() == before.keys()


def test_a_failed_first_build_leaves_nothing():
    def interrupted():
        yield batch({"a": "fever"})
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        add_documents("i", interrupted())
    assert not index_folder("i").exists()


def test_writers_take_turns_and_small_segments_merge():
    with ThreadPoolExecutor(4) as writers:
        list(writers.map(lambda number: indexed({f"p{number}": "fever"}), range(10)))
    assert len(scores("fever", model="bm25")) == 10
    assert len(read_manifest("i").segments) == 2


def test_an_open_index_outlives_a_change():
    index = indexed({"a": "fever", "b": "cough"})
    add_documents("i", [batch({"c": "rash"})], afresh=True)
    assert index.record("b")["text"].tolist() == ["cough"]
    assert open_index("i").patient_ids.to_pylist() == ["c"]


def test_only_the_owner_can_read_an_index():
    indexed({"a": "fever"})
    for path in index_folder("i"), *index_folder("i").iterdir():
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0


def test_a_newer_format_is_left_alone():
    indexed({"a": "fever"})
    (index_folder("i") / "manifest.json").write_text(json.dumps({"format_version": 3}))
    before = files()
    with pytest.raises(StoreError, match="Upgrade"):
        indexed({"b": "cough"})
    assert files() == before


def test_a_damaged_index_is_reported_and_can_be_dropped():
    indexed({"a": "fever"}, "../Odd name")
    assert index_names() == ["../Odd name"]
    kept_open.cache_clear()
    postings = next(index_folder("../Odd name").glob("*.postings"))
    postings.write_bytes(postings.read_bytes()[:-20])
    with pytest.raises(StoreError, match="damaged"):
        open_index("../Odd name")
    drop_index("../Odd name")
    assert index_names() == []
    with pytest.raises(NotFoundError, match="cohort index"):
        drop_index("../Odd name")


def test_an_oversized_document_is_refused(monkeypatch):
    monkeypatch.setattr(building, "MAX_DOCUMENT_BYTES", 10)
    with pytest.raises(InputError, match="Split it"):
        indexed({"a": "fever and cough"})
