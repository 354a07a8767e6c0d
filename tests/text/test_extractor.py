import re
from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hkgdb import InputError
from hkgdb.compute.parallel import map_tasks
from hkgdb.core.mentions import Assertion
from hkgdb.text import batches
from hkgdb.text.extractor import Extractor
from hkgdb.text.terms import Term


@cache
def fever():
    return Extractor([Term("fever", "fever")])


def matches(terms, text):
    extractor = Extractor(Term(term, term) if isinstance(term, str) else term for term in terms)
    found = extractor.frame(extractor.mentions([text]))
    return [(text[row.start : row.end], row.concept) for row in found.itertuples()]


@pytest.mark.parametrize(
    ("term", "written"),
    [
        ("fever", "FEVERS"),
        ("rash", "rashes"),
        ("allergy", "allergies"),
        ("metastasis", "metastases"),
        ("palpitations", "palpitation"),
        ("pain in chest", "pains in chest"),
        ("Ménière's disease", "Meniere’s disease"),
        ("Meniere's disease", "Me\u0301nie\u0300re disease"),
        ("Crohn's disease", "crohns disease"),
        ("light-headed", "lightheaded"),
        ("light headed", "light‑headed"),
        ("light-headed", "light-\nheaded"),
        ("chest pain", "chest\r\n  pain"),
        ("chest pain", "chest\xa0pain"),
        ("fibrillation", "ﬁbrillation"),
        ("fracture #2", "fracture #2"),
        ("pain[left]", "pain [left]"),
        ("кашель", "Кашель"),
        ("咳嗽", "咳嗽"),
    ],
)
def test_spellings_match_with_exact_offsets(term, written):
    assert matches([term], f"😀 “é” {written}, 𝒳") == [(written, term)]


@pytest.mark.parametrize(
    ("term", "text"),
    [
        ("pain", "Spain, painting"),
        ("chest pain", "chest. Pain"),
        ("chest pain", "chest\n\npain"),
        ("chest pain", "Site: chest\nPain: 3"),
        ("fits", "fit and well"),
        ("shingles", "a shingle"),
        ("...", "fever"),
    ],
)
def test_near_misses_do_not_match(term, text):
    assert matches([term], text) == []


def test_the_longest_term_wins():
    found = matches(["pain", "chest pain", "chest pain at rest"], "chest pain at night, pain")
    assert found == [("chest pain", "chest pain"), ("pain", "pain")]


def test_a_written_term_wins_over_the_plural_of_another():
    assert matches(["cramp", "cramps"], "cramps") == [("cramps", "cramps")]


def test_an_abbreviation_matches_only_in_its_case():
    terms = [Term("ALL", "leukemia", exact_case=True), Term("UTI", "uti", exact_case=True)]
    assert matches(terms, "All of all ALL, UTIs") == [("ALL", "leukemia"), ("UTIs", "uti")]


def test_shorthand_yields_each_of_its_concepts():
    terms = [Term("n/v", "nausea"), Term("n/v", "vomiting"), Term("n/v", "nausea")]
    assert matches(terms, "N/V") == [("N/V", "nausea"), ("N/V", "vomiting")]


def test_non_before_a_term_keeps_the_finding():
    assert matches(["bloody stool", "stool"], "non-bloody stool") == [("stool", "stool")]


def test_single_words_deny():
    extractor = Extractor([Term("fever", "fever"), Term("tender", "tender")])
    assert extractor.mentions(["Afebrile and nontender"]).assertion.tolist() == [1, 1]


@given(st.lists(st.lists(st.text() | st.sampled_from(["fever", "no", "\n", ":"])), max_size=5))
def test_offsets_agree_with_a_regular_expression(pieces):
    texts = [" ".join(words) for words in pieces]
    found = fever().mentions(texts)
    expected = [
        (number, *match.span())
        for number, text in enumerate(texts)
        for match in re.finditer(r"(?<!\S)fever(?!\S)", text)
    ]
    assert list(zip(found.text, found.start, found.end, strict=True)) == expected


@pytest.mark.parametrize(
    "container",
    [
        list,
        lambda texts: pd.Series(texts, dtype="str", index=[7, 8, 9]),
        lambda texts: pa.array(["skipped fever", *texts])[1:],
        lambda texts: pa.chunked_array([texts[:1], texts[1:]]),
    ],
)
def test_containers_and_missing_texts(container):
    found = fever().mentions(container(["é fever", None, "fever"]))
    assert (found.text.tolist(), found.start.tolist()) == ([0, 2], [2, 0])


@pytest.mark.parametrize("texts", [[], [""], [None], pa.chunked_array([], pa.string())])
def test_nothing_to_read(texts):
    extractor = Extractor([Term("fever", "fever")])
    assert extractor.frame(extractor.mentions(texts)).empty
    assert len(extractor.byte_assertions(texts)) == 0


def test_batches_and_threads_change_nothing(monkeypatch):
    extractor = Extractor([Term("fever", "fever"), Term("cough", "cough")])
    texts = [f"{'é' * n} no fever but cough" for n in range(60)]
    whole, by_byte = extractor.frame(extractor.mentions(texts)), extractor.byte_assertions(texts)
    monkeypatch.setattr(batches, "BATCH_BYTES", 100)
    for found in map_tasks(extractor.mentions, [texts] * 4):
        pd.testing.assert_frame_equal(extractor.frame(found), whole)
    assert np.array_equal(extractor.byte_assertions(texts), by_byte)
    in_one_pass = np.zeros_like(by_byte)
    extractor.mentions(texts, byte_assertions=in_one_pass)
    assert np.array_equal(in_one_pass, by_byte)


def test_a_text_over_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(batches, "MAX_TEXT_BYTES", 10)
    with pytest.raises(InputError, match="Split it"):
        Extractor([]).mentions(["a long, long note"])


def test_spans_and_bytes_cover_words_that_are_not_terms():
    texts = ["Café: denies naïve wobbles but limps.", "Her mother has gout."]
    spans = Extractor([]).spans(texts)
    covered = [
        (texts[text][start:end], Assertion(a).name)
        for text, start, end, a in zip(*spans, strict=True)
    ]
    assert covered == [("naïve wobbles", "NEGATED"), ("has gout.", "FAMILY")]
    data = np.frombuffer("".join(texts).encode(), np.uint8)
    denied = Extractor([]).byte_assertions(texts) == Assertion.NEGATED
    assert data[denied].tobytes().decode() == "naïvewobbles"


def test_the_assertion_of_a_given_span():
    extractor = Extractor([])
    assert extractor.assertions(["é no rash", "é, a rash"], [5, 5], [9, 9]).tolist() == [1, 0]
    with pytest.raises(InputError, match="outside"):
        extractor.assertions(["no", "rash"], [0, 0], [5, 4])


def test_emergency_shorthand_with_the_vocabulary(whole):
    found = whole.frame(whole.mentions(["+SOB, -CP. Denies n/v/d."]))
    assert dict(zip(found["concept"], found["assertion"], strict=True)) == {
        "shortness of breath": "present",
        **dict.fromkeys(["chest pain", "nausea", "vomiting", "diarrhea"], "negated"),
    }


CUES = ["no", "not", "denies", "if", "or", "(-)", "negative", "was", "FH", "Fever", *",.:?-+()1x"]
SOUP = st.lists(st.tuples(st.sampled_from(CUES), st.sampled_from([" ", "", "\n"])), max_size=12)


@given(st.lists(SOUP.map(lambda pairs: "".join(map("".join, pairs))), min_size=2, max_size=6))
def test_a_text_reads_the_same_whatever_its_neighbours(texts):
    extractor = Extractor([])
    alone = np.concatenate([extractor.byte_assertions([text]) for text in texts])
    assert np.array_equal(extractor.byte_assertions(texts), alone)


def test_a_word_of_the_vocabulary_in_another_sense_is_no_mention(whole):
    texts = ["ST depression, normal stroke volume.", "Depression after a stroke."]
    found = whole.frame(whole.mentions(texts))
    assert found[["text", "concept"]].to_numpy().tolist() == [[1, "depression"], [1, "stroke"]]


def test_concepts_are_indexed_as_a_list_is():
    concepts = Extractor([Term("fever", "fever"), Term("Ménière", "Ménière disease")]).concepts
    assert [name for _, name in concepts] == ["fever", "Ménière disease"]
    assert [concepts[-2], concepts[-1]] == list(concepts)
