"""Pseudo-relevance feedback: the words that the best documents share."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from hkgdb.cohorts.index.frequencies import look_up
from hkgdb.cohorts.index.matching import plain_words, stem
from hkgdb.cohorts.index.postings import NEGATED, plain_states
from hkgdb.cohorts.index.reader import Index
from hkgdb.cohorts.index.tokens import number_terms, tokenize
from hkgdb.cohorts.ranking.enhanced.request import Part, Role
from hkgdb.cohorts.ranking.enhanced.wording import word_weight
from hkgdb.cohorts.ranking.formulas import Statistics, h2, informativeness
from hkgdb.core.arrow import as_arrow
from hkgdb.text.strings import Strings

FEEDBACK_WORDS = 30


def shared_words(
    index: Index, documents: NDArray[np.int64], trust: NDArray[np.float64]
) -> list[Part]:
    """The most telling words that two or more of the documents, which ascend, affirm."""
    counts: dict[str, Counter[int]] = defaultdict(Counter)
    forms: dict[str, set[tuple[str, str]]] = defaultdict(set)
    for (place, term), count in Counter(_affirmed_terms(index, documents)).items():
        for word in plain_words(term):
            if word_weight(word) == 1:
                counts[root := stem(word)][place] += count
                forms[root].add((word, term))
    if not (shared := sorted(root for root, found in counts.items() if len(found) > 1)):
        return []
    table = np.array([[counts[root][place] for place in range(len(documents))] for root in shared])
    t = h2(table, index.lengths[documents].clip(1), index.tokens / index.searchable)
    weights = (t / (t + 1) * trust).sum(axis=1)
    terms = [(n, term) for n, root in enumerate(shared) for term in {t for _, t in forms[root]}]
    owners, known = [n for n, _ in terms], look_up(index.postings, Strings.of(t for _, t in terms))
    n, occurrences = np.bincount(owners, known.documents), np.bincount(owners, known.occurrences)
    worth = informativeness(Statistics(n, occurrences, index.searchable, index.tokens))
    best = np.argsort(-weights * worth, kind="stable")[:FEEDBACK_WORDS]
    return [Part(weights[n], (min(forms[shared[n]])[0],), role=Role.RELATED) for n in best]


def _affirmed_terms(index: Index, documents: NDArray[np.int64]) -> Iterator[tuple[int, str]]:
    """Each token that is not denied, with the place of its document."""
    texts = Strings.of(index.table(documents, ["text"])["text"].to_pylist())
    tokens = tokenize(texts)
    terms, numbers = number_terms(texts, tokens)
    affirmed = plain_states(texts, tokens) < NEGATED
    places = np.repeat(np.arange(len(documents)), tokens.lengths)[affirmed]
    return zip(places.tolist(), terms.take(as_arrow(numbers[affirmed])).to_pylist(), strict=True)
