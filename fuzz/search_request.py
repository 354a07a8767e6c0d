"""Any request gives the enhanced search finite scores, and passages that are in the documents."""

from functools import cache

import numpy as np

from fuzz.pieces import CHARACTERS, UNDECODED, spelt
from fuzz.small_index import ROWS, small_index
from hkgdb.cohorts.ranking.enhanced.knowledge import Edges, Knowledge
from hkgdb.cohorts.ranking.enhanced.query import EnhancedQuery
from hkgdb.cohorts.ranking.search import search_patients
from hkgdb.vocabulary.concept import Concept
from hkgdb.vocabulary.vocabulary import Vocabulary

COMPILED = True
SEEDS = [
    b"gout with CRP > 40, without fever",
    b"family history of asthma; afebrile; Meniere's. Exclusion criteria: no gout",
    b"PMH:asthma except SOB. \x91 \x89 \x94 \x8f\x90",
]
PHRASES = "gout|asthma|fever|SOB|no|without|mother|excluding|Exclusions:|inclusion|the"
PIECES = [*CHARACTERS, UNDECODED, *(f" {phrase} " for phrase in PHRASES.split("|"))]


def one_input(data: bytes) -> None:
    index = small_index()
    query = EnhancedQuery(index, spelt(data, PIECES), _knowledge())
    options = {"subset": "all", "aggregate": "sum", "allowed": None, "top": 3, "passages": 1}
    found = search_patients(index, query, **options)
    assert np.isfinite(found.scores).all()
    assert (np.diff(found.scores) <= 0).all()
    texts = dict(zip(ROWS["note_id"], ROWS["text"], strict=True))
    for (passage,) in found.passages:
        assert texts[passage.note_id].startswith(passage.text, passage.start)
        assert passage.matches or passage.type != "note"


@cache
def _knowledge() -> Knowledge:
    concepts = [
        Concept("disease", "gout"),
        Concept("disease", "asthma"),
        Concept("symptom", "fever", synonyms=("febrile",)),
        Concept("symptom", "shortness of breath", abbreviations=("SOB",)),
    ]
    return Knowledge(Vocabulary(concepts), Edges({}, {}))
