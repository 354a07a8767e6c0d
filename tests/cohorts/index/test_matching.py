import pytest
from hypothesis import given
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


@given(
    st.lists(words, min_size=1, max_size=6),
    st.lists(st.sampled_from("xyz"), min_size=1, max_size=3),
)
def test_phrases_agree_with_substrings(texts, phrase):
    notes, phrase = {str(number): text for number, text in enumerate(texts)}, " ".join(phrase)
    add_documents("i", [batch(notes)], afresh=True)
    assert notes_with(open_index("i"), phrase) == {name for name in notes if phrase in notes[name]}
