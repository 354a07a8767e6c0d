import pandas as pd
import pytest

from hkgdb.core.entries import COLUMNS
from hkgdb.core.errors import InputError
from hkgdb.core.records import DETAILS
from hkgdb.loaders.documents import iter_documents
from tests.ingesting import write


def test_a_table_gives_every_column_and_leaves_text_as_it_is(tmp_path):
    table = write(
        tmp_path / "documents.csv",
        "Note ID,Text,patient_id,type,code,value",
        '007,"  Fever.\n",NA,,,',
        "008,anti-CCP 52,p1,lab,loinc:33935-8,52",
    )
    found = pd.concat(iter_documents(table))
    assert (
        found.drop(columns="code").dtypes.to_dict()
        == pd.DataFrame(columns=list(COLUMNS))
        .astype(COLUMNS | {"sex": DETAILS["sex"]})
        .dtypes.to_dict()
    )
    assert found["text"].tolist() == ["  Fever.\n", "anti-CCP 52"]
    assert found["type"].tolist() == ["note", "lab"]
    assert found.iloc[0].dropna().index.tolist() == ["note_id", "text", "type"]
    assert found.iloc[1][["patient_id", "code", "value"]].tolist() == ["p1", "loinc:33935-8", 52]


def test_a_column_that_the_user_names_wins(tmp_path):
    table = write(tmp_path / "documents.csv", "note_id,text,summary", "1,long,short")
    assert next(iter_documents(table, columns={"text": "Summary"}))["text"].tolist() == ["short"]


def test_text_files_of_several_folders_keep_apart(tmp_path):
    folders = [write(tmp_path / month / "1.txt", "Seen.").parent for month in ("jan", "feb")]
    assert next(iter_documents(folders))["note_id"].tolist() == ["jan/1", "feb/1"]


def test_a_table_with_no_text_says_what_is_missing(tmp_path):
    with pytest.raises(InputError, match="no column named text"):
        next(iter_documents(write(tmp_path / "other.csv", "note_id,words", "1,fever")))
