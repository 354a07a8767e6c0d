"""Small indexes for tests."""

import numpy as np
import pandas as pd

import hkgdb
from hkgdb.cohorts.index.matching import Matcher, words_of
from hkgdb.cohorts.index.postings import DOCUMENT_SHIFT, NEGATED, STATE
from hkgdb.cohorts.index.reader import open_index
from hkgdb.cohorts.index.writer import add_documents
from hkgdb.core.entries import Entries
from hkgdb.loaders.answers import observation_status
from hkgdb.loaders.records.codes import written_codes


def batch(rows):
    """Entries from the rows of a table, or from a text per patient."""
    if isinstance(rows, dict):
        rows = [{"note_id": name, "text": text} for name, text in rows.items()]
    frame = pd.DataFrame(rows)
    if "note_id" not in frame:
        frame["note_id"] = [f"n{number}" for number in range(len(frame))]
    if "code" in frame:
        frame["codes"] = written_codes(frame["code"].astype("str"))
    rows = Entries(frame).complete().join(frame.filter(["broader"]).reset_index(drop=True))
    return Entries(rows.assign(status=rows["status"].fillna(observation_status(rows))))


def indexed(rows, name="i"):
    add_documents(name, [batch(rows)])
    return open_index(name)


def notes_with(index, phrase, denied=False):
    matcher = Matcher(index)
    places = matcher.places([matcher.spellings(word) for word in words_of(phrase)])
    places = places if denied else places[places & STATE < NEGATED]
    return set(index.table(np.unique(places >> DOCUMENT_SHIFT), ["note_id"])[0].to_pylist())


def scores(text, index="i", **options):
    """The score of each patient found, in order."""
    found = hkgdb.cohort.search(text, index=index, top=10_000, passages=0, **options)
    return dict(zip(found["patient_id"], found["score"], strict=True))
