from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hkgdb.cohorts.index.matching import Matcher
from hkgdb.cohorts.index.reader import open_index
from hkgdb.cohorts.index.writer import add_documents
from tests.cohorts.indexes import batch, indexed, notes_with

NOTES = {
    "present": "Chest pain since Monday. PMH:asthma",
    "negated": "Denies chest pain.",
    "family": "Her mother had chest pain.",
    "apart": "Pain in the chest. Ménière’s disease. Asthmatic.",
}


@pytest.mark.parametrize(
    ("phrase", "notes"),
    [
        ("chest pain", {"present"}),
        ("denies chest pain", {"negated"}),
        ("meniere disease", {"apart"}),
        ("Meniere's", {"apart"}),
        ("asthma", {"present"}),
        ("chest absent pain", set()),
        ("", set()),
    ],
)
def test_phrases(phrase, notes):
    assert notes_with(indexed(NOTES), phrase) == notes


def test_denied_mentions_count_on_request():
    assert notes_with(indexed(NOTES), "chest pain", denied=True) == {"present", "negated", "family"}


def test_words_by_their_start():
    assert Matcher(indexed(NOTES)).starting_with("asth") == {"asthma", "asthmatic"}


words = st.lists(st.sampled_from(["x", "y", "z " * 70 + "z"]), max_size=12).map(" ".join)


@settings(max_examples=8)
@given(st.lists(words, min_size=1, max_size=12))
def test_phrases_agree_with_substrings(texts):
    notes = {str(number): text for number, text in enumerate(texts)}
    add_documents("i", [batch(notes)], afresh=True)
    for phrase in (" ".join(some) for n in (1, 2, 3) for some in product("xyz", repeat=n)):
        expected = {name for name in notes if phrase in notes[name]}
        assert notes_with(open_index("i"), phrase) == expected
