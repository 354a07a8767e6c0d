"""A few documents to search, outside any workspace."""

import tempfile
from functools import cache
from pathlib import Path

import pandas as pd
import pyarrow as pa

from hkgdb.cohorts.index.catalog import DRAFTS, Manifest
from hkgdb.cohorts.index.postings import invert
from hkgdb.cohorts.index.reader import Index
from hkgdb.cohorts.index.segment import DOCUMENTS, accept_segment, draft_segment
from hkgdb.core.documents import documents
from hkgdb.text.extractor import Extractor

ROWS = {
    "note_id": ["1", "2", "3", "4"],
    "patient_id": ["a", "a", "b", "c"],
    "type": ["note", "lab", "note", "diagnosis"],
    "text": ["Gout, no fever. CRP >40", "CRP 7", "Mother has asthma. r/o Ménière’s", "Asthma"],
    "date": ["2020-01-01", "2020-03-01", None, "2021-06-30"],
    "age": [40, None, 7.5, 65],
    "sex": ["female", None, "male", None],
    "code": [None, "loinc:1988-5", None, "icd10:J45.9"],
    "value": [None, 7, None, None],
}


@cache
def small_index() -> Index:
    """Its files stay mapped once they are deleted."""
    table = pa.Table.from_pandas(documents(pd.DataFrame(ROWS)), DOCUMENTS).combine_chunks()
    texts = table["text"].chunk(0)
    postings = invert(texts, Extractor([]).byte_assertions(texts))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as place:
        (Path(place) / DRAFTS).mkdir()
        name = accept_segment(Path(place), draft_segment(Path(place), table, postings)).name
        tokens = int(postings.lengths.sum())
        return Index("small", Path(place), Manifest(segments=(name,), documents=4, tokens=tokens))
