"""An index that 0.2.0 made of ``small/raw_cells.csv``, whose cells it stored as written."""

import shutil
from pathlib import Path

import pytest

import hkgdb
from tests.released.archives import HERE, unpack

SMALL = HERE / "small"


@pytest.fixture(autouse=True)
def _unpacked(workspace):
    unpack("small/raw_cells_0.2.0", workspace)


def chosen(definition, index="old"):
    return " ".join(hkgdb.cohort.select(definition, index=index).patient_ids)


def test_it_answers_as_a_new_index_of_the_same_table():
    hkgdb.cohort.index(SMALL / "raw_cells.csv", index="new")
    right = {"gout AND asthma": "123", "gout": "123 note:n3", "type 2 diabetes AND code I10": "A"}
    right |= {"headache": "", "NEGATED headache": "B", "CRP > 200": "C", "HbA1c > 9%": "D"}
    for index in "old", "new":
        assert {text: chosen(text, index) for text in right} == right


@pytest.mark.parametrize("written", ["123", "123.0"])
def test_a_patient_goes_under_either_spelling(written):
    assert hkgdb.cohort.index(index="old", remove_patient=written).removed == 2
    assert (chosen("gout OR asthma"), chosen("NEGATED headache")) == ("note:n3 note:n4", "B")


def test_the_same_table_adds_nothing():
    done = hkgdb.cohort.index(SMALL / "raw_cells.csv", index="old")
    assert (done.added, done.documents, done.patients) == (0, 8, 7)


def test_its_source_is_known_by_content_even_after_a_change(tmp_path):
    source, other = Path(shutil.copy(SMALL / "raw_cells.csv", tmp_path)), tmp_path / "other.csv"
    for _ in range(2):
        with pytest.raises(hkgdb.InputError, match="built from this file"):
            hkgdb.cohort.select("gout", index="old", out=source)
        other.write_text("note_id,patient_id,text\nn3,Z,Something else\n")
        hkgdb.cohort.select("gout", index="old", out=other)
        assert "index_date" in other.read_text()
        hkgdb.cohort.index(index="old", note_type="letter")
    assert source.read_bytes() == (SMALL / "raw_cells.csv").read_bytes()
