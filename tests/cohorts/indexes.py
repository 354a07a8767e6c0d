"""Small indexes for tests."""

import pandas as pd

import hkgdb
from hkgdb.cohorts.index.matching import Matcher, words_of
from hkgdb.cohorts.index.postings import DOCUMENT_SHIFT
from hkgdb.cohorts.index.reader import open_index
from hkgdb.cohorts.index.writer import add_documents
from hkgdb.core.documents import documents


def batch(rows):
    """Documents from dictionaries, or from a text per patient."""
    if isinstance(rows, dict):
        rows = [{"note_id": name, "text": text} for name, text in rows.items()]
    frame = pd.DataFrame(rows)
    if "note_id" not in frame:
        frame["note_id"] = [f"n{number}" for number in range(len(frame))]
    return documents(frame)


def indexed(rows, name="i"):
    add_documents(name, [batch(rows)])
    return open_index(name)


def notes_with(index, phrase, **options):
    matcher = Matcher(index)
    places = matcher.places([matcher.spellings(word) for word in words_of(phrase)], **options)
    return set(index.read(places >> DOCUMENT_SHIFT)["note_id"])


def scores(text, index="i", **options):
    """The score of each patient found, in order."""
    found = hkgdb.cohort.search(text, index=index, top=10_000, passages=0, **options)
    return dict(zip(found["patient_id"], found["score"], strict=True))
