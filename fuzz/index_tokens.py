"""The index's tokenizer equals a regular expression, and postings give back every token."""

import re

import numpy as np
import pyarrow as pa

from fuzz.pieces import CHARACTERS, spelt
from hkgdb.cohorts.index import tokens
from hkgdb.cohorts.index.consistency import is_consistent
from hkgdb.cohorts.index.matching import plain_words
from hkgdb.cohorts.index.postings import DOCUMENT_SHIFT, POSITION_SHIFT, invert

COMPILED = True
SEEDS = [
    b"",
    b"PMH:asthma, Crohn's; 1,200.5 mg\0a.b 3.x __init__ _ a_ pain___and",
    bytes(range(128, 150)) + b"\0\0internationalisation a\x80b \x91 1\x81\x88",
]

_KINDS = {
    tokens.LETTER: "a",
    tokens.DIGIT: "0",
    tokens.JOINS_LETTERS: ":",
    tokens.JOINS_DIGITS: ",",
    tokens.JOINS_LETTERS | tokens.JOINS_DIGITS: ".",
    tokens.UNDERSCORE: "_",
    tokens.IDEOGRAPH: "X",
}
_TOKEN = re.compile(r"X|_*[a0](?:[a0_]|(?<=a)[:.]a|(?<=0)[,.]0)*")


def one_input(data: bytes) -> None:
    """Zero bytes part the documents."""
    texts = spelt(data, CHARACTERS).split("\0")
    array = pa.array(texts, pa.large_string())
    postings = invert(array, np.zeros(array.nbytes, np.uint8))
    assert is_consistent(postings)
    terms = postings.terms.to_arrow().to_pylist()
    found = {
        int(place) >> POSITION_SHIFT: term
        for number, term in enumerate(terms)
        for place in postings.occurrences(number, number + 1)
    }
    assert found == {
        (document << DOCUMENT_SHIFT - POSITION_SHIFT) + position: term
        for document, text in enumerate(texts)
        for position, term in enumerate(_terms(text))
    }
    irregular = {number for number, term in enumerate(terms) if plain_words(term) != [term]}
    assert irregular <= set(postings.irregular)


def _terms(text: str) -> list[str]:
    table = tokens._character_kinds(0x10000)
    kinds = "".join(_KINDS.get(table[ord(c)], " ") if ord(c) < len(table) else " " for c in text)
    spellings = pa.array([text[slice(*m.span())] for m in _TOKEN.finditer(kinds)], pa.string())
    return [re.sub("[‘’]", "'", term) for term in pa.compute.utf8_lower(spellings).to_pylist()]
