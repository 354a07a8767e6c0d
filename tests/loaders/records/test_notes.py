import csv
import gzip
import shutil

import pytest

import hkgdb
from hkgdb.text.extractor import Extractor
from hkgdb.vocabulary.current import packaged_vocabulary
from tests.ingesting import mentions, write


def test_present_mentions_and_past_diseases_count(tmp_path):
    table = write(
        tmp_path / "notes.csv",
        "note_id,text,patient_id,date",
        '1,"Reports cough.\nDenies fever. History of asthma. Mother had pneumonia.",a,2024-01-01',
        "2,,a,2024-01-01",
        "3,Headache.,a,2024-01-09",
    )
    summary = hkgdb.ingest(table, "ed")
    assert mentions() == {"1": {"cough", "asthma"}, "2": set(), "3": {"headache"}}
    assert summary.unit == "note"
    assert summary.set_aside == {"negated mentions in text": 1, "family mentions in text": 1}
    sizes = [hkgdb.ingest(table, "ed", unit=unit).records for unit in ("visit", "episode")]
    assert sizes == [2, 1]


@pytest.mark.parametrize("zipped", [False, True])
def test_a_folder_of_text_files_leaves_no_name_in_provenance(tmp_path, zipped):
    write(tmp_path / "notes" / "smith" / "1.txt", "fever, cough")
    write(tmp_path / "notes" / "jones.TXT", "No fever.")
    write(tmp_path / "notes" / "README.txt", "Notes on asthma.")
    write(tmp_path / "notes" / "._jones.txt", "rash")
    folder = tmp_path / "notes"
    hkgdb.ingest(shutil.make_archive(folder, "zip", folder) if zipped else folder, "ed")
    found = {name.partition("#")[0]: concepts for name, concepts in mentions().items()}
    assert found == {"jones": set(), "smith/1": {"fever", "cough"}}
    provenance = repr(hkgdb.get_dataset("ed").provenance)
    assert "smith" not in provenance
    assert "jones" not in provenance


@pytest.mark.parametrize(
    "note", ["CC\tfever\nHPI\tcough", "Patient | Date | Diagnosis\nJo | | cough\nHas a fever."]
)
def test_a_note_that_starts_like_a_table_is_a_note(tmp_path, note):
    hkgdb.ingest(write(tmp_path / "notes" / "1.txt", note).parent, "ed")
    assert list(mentions().values()) == [{"fever", "cough"}]


@pytest.mark.parametrize(
    "lines", [["id\ticd", "1\tR05"], ["id\tcough\tgout", "1\t1\t0"], ["id\ttext", "1\tcough"]]
)
def test_a_table_saved_as_text_is_a_table_beside_its_codebook(tmp_path, lines):
    write(tmp_path / "export" / "codebook.txt", "Visits for asthma.")
    hkgdb.ingest(write(tmp_path / "export" / "data.txt", *lines).parent, "ed")
    assert mentions() == {"1": {"cough"}}


def test_another_folders_first_note_is_another_note(tmp_path):
    for month, text in [("jan", "Fever."), ("feb", "Cough."), ("jan", "Fever.")]:
        hkgdb.ingest(write(tmp_path / month / "1.txt", text).parent, "ed", append=True)
    assert list(mentions().values()) == [{"fever"}, {"cough"}]


def test_a_note_in_another_encoding_is_refused(tmp_path):
    write(tmp_path / "n" / "a.txt", "Fever.")
    (tmp_path / "n" / "b.txt").write_bytes("Seen.\nMénière".encode("latin-1"))
    with pytest.raises(hkgdb.InputError, match=r"b\.txt, line 2: this is not UTF-8"):
        hkgdb.ingest(tmp_path / "n", "ed")


def test_each_mtsamples_note_has_the_mentions_that_count(shared_data):
    table = shared_data / "records" / "mtsamples" / "mtsamples_unique.csv.gz"
    with gzip.open(table, "rt", newline="") as file:
        notes = {row["sample_id"]: row["text"] for row in csv.DictReader(file)}
    extractor = Extractor.from_vocabulary(packaged_vocabulary())
    expected = {note: set() for note in notes}
    ids = list(notes)
    found = extractor.frame(extractor.mentions(list(notes.values())))
    for row in found[found["kind"].isin(["disease", "symptom"])].itertuples():
        if row.assertion == "present" or (row.assertion, row.kind) == ("historical", "disease"):
            expected[ids[row.text]].add(row.concept)

    assert hkgdb.ingest(table, "mt").records == 2376
    assert mentions("mt") == expected


def test_a_measurement_of_sodium_is_not_an_unknown_answer(tmp_path):
    rows = "1,Serum Na,140", "2,SODIUM (NA),139", "3,Na+,141", "4,Cough: NA,9", "5,Fever NA,"
    lines = (f"{row},observation" for row in rows)
    summary = hkgdb.ingest(write(tmp_path / "n.csv", "note_id,text,value,type", *lines), "ed")
    assert set(mentions()) == {"1", "2", "3"}
    assert summary.set_aside == {"observations with no known answer": 2}


def test_input_that_makes_no_record_replaces_no_dataset(tmp_path):
    hkgdb.ingest(write(tmp_path / "a.csv", "note_id,text", "1,Cough."), "ed")
    survey = write(tmp_path / "b.csv", "note_id,text,type", "1,Lives alone,observation")
    with pytest.raises(hkgdb.InputError, match="holds no records"):
        hkgdb.ingest(survey, "ed", unit="visit")
    assert mentions() == {"1": {"cough"}}
