"""A few documents to search, outside any workspace."""

import tempfile
from functools import cache, partial
from pathlib import Path

import pandas as pd

from hkgdb.cohorts.index.building import build_segments, documents_of
from hkgdb.cohorts.index.catalog import DRAFTS, Manifest
from hkgdb.cohorts.index.mentions import MentionFinder
from hkgdb.cohorts.index.reader import Index
from hkgdb.core.entries import NOTE, Entries
from hkgdb.vocabulary.current import packaged_vocabulary

ROWS = {
    "note_id": ["1", "2", "3", "4"],
    "patient_id": ["a", "a", "b", "c"],
    "type": ["note", "lab", "note", "diagnosis"],
    "text": ["Gout, no fever. CRP >40", "CRP 7", "Mother has asthma. r/o Ménière’s", "Asthma"],
    "date": ["2020-01-01", "2020-03-01", None, "2021-06-30"],
    "age": [40, None, 7.5, 65],
    "sex": ["female", None, "male", None],
    "codes": [None, "loinc:1988-5", None, "icd10:J45.9"],
    "value": [None, 7, None, None],
}


@cache
def small_index() -> Index:
    """Its files stay mapped once they are deleted."""
    vocabulary = packaged_vocabulary()
    entries, convert = Entries(pd.DataFrame(ROWS)), partial(documents_of, prefix="")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as place:
        (Path(place) / DRAFTS).mkdir()
        finder = MentionFinder(vocabulary, [NOTE])
        (segment,), _ = build_segments(Path(place), [entries], convert, finder)
        tokens = int(segment.postings.lengths.sum())
        manifest = Manifest(segments=(segment.name,), documents=4, tokens=tokens)
        return Index("small", Path(place), manifest)
