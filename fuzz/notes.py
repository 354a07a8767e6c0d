"""Mentions lie within their notes, in order, and do not depend on the notes beside them."""

from functools import cache

import numpy as np

from hkgdb.text.compiling import compiled
from hkgdb.text.extractor import Extractor
from hkgdb.text.lexicon import Lexicon
from hkgdb.text.rulebook import RULE_FILES, expand, read_rules
from hkgdb.text.terms import Term

COMPILED = True
SEEDS = [
    b"Denies fever, chest pain or SOB.\0Mother had Bell's palsy in 2003; r/o fever (-)",
    b"PAST MEDICAL HISTORY:\n1. Fever\n- non-chest pain\r\n\r\nAllergies: none\0\0Call if:\n-SOB",
    "Fiè\u00advre? No. ﬁne 3.5 chest-\npain 𝒳 +SOB\0?fever was ruled out\0-".encode(),
    b"<h2>FH</h2><tr><td>Fever<td><b>No</b>&amp;\0{\\rtf1 No\\~fever\\par}",
    b"pain in the chest (PC), PC",
    b"## Family history\n| Yes | No |\n| Fever | x |\0arm, leg or chest pain ....... no",
    bytes(range(1, 9)) + b" fever \x01a\x02b\x03c fever:\x04d\0\x05e",
]


def one_input(data: bytes) -> None:
    """NUL separates notes. A byte from 1 to 8 and the one after it stand for a cue phrase."""
    texts = _with_cues(data).decode(errors="ignore").split("\0")
    extractor = _extractor()
    together = np.array(extractor.mentions(texts, nested=True)).T.tolist()
    alone = [
        [number, *row[1:]]
        for number, text in enumerate(texts)
        for row in np.array(extractor.mentions([text], nested=True)).T.tolist()
    ]
    assert together == alone == sorted(together)
    for spans in (together, np.array(extractor.spans(texts)).T.tolist()):
        assert all(0 <= start < end <= len(texts[text]) for text, start, end, *_ in spans)
    assert len(extractor.byte_assertions(texts)) == len("".join(texts).encode())


def _with_cues(data: bytes) -> bytes:
    """The fuzzer cannot see into compiled kernels, and would not find their words by chance."""
    cues, written, stream = _cues(), bytearray(), iter(data)
    for byte in stream:
        is_cue = 1 <= byte <= 8
        written += cues[(byte * 256 + next(stream, 0)) % len(cues)] if is_cue else bytes([byte])
    return bytes(written)


@cache
def _cues() -> list[bytes]:
    groups = (group for name in RULE_FILES for group in read_rules(name)["cues"])
    phrases = [expand(pattern)[0] for group in groups for pattern in group["phrases"][:5]]
    return [f"{phrase} ".encode() for phrase in (*phrases, *["fever"] * 50)]


@cache
def _extractor() -> Extractor:
    terms = [
        Term(text, text)
        for text in ("fever", "fièvre", "chest pain", "arm pain", "not eating", "-")
    ]
    terms.append(Term("SOB", "dyspnea", exact_case=True))
    return Extractor(Lexicon(compiled(terms, {"other_senses": ["hay fever"]})))
