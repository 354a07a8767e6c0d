"""Whether postings agree with themselves. This is the test for a segment that has no checksums.

What passes is safe for every kernel. Only a changed letter of a term, or a changed state of an
occurrence, can go unnoticed.
"""

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from hkgdb.cohorts.index.postings import DOCUMENT_SHIFT, POSITION_SHIFT, Postings, pack

_TYPES: dict[str, list[type]] = {
    **{field: [np.uint8] for field in ("term_data", "positions")},
    **{field: [np.int64] for field in ("term_offsets", "irregular", "distinct_counts")},
    "documents": [np.uint16],
    "counts": [np.uint8, np.uint16, np.uint32],
}


def is_consistent(postings: Postings) -> bool:
    """The postings decode to each place of each document once, and encode to themselves."""
    if not _decodable(postings):
        return False
    terms = postings.terms.to_arrow()
    terms.validate(full=True)
    occurrences = postings.occurrences(0, len(terms))
    if not (
        pc.all(pc.less(terms[:-1], terms[1:]), min_count=0).as_py()
        and np.isin(postings.irregular, np.arange(len(terms))).all()
        and _fill_the_documents(occurrences, postings.lengths)
    ):
        return False
    again = pack(terms, occurrences, postings.occurrence_starts.astype(np.int64), postings.lengths)
    # Which terms count as irregular is a matter of the version that wrote them.
    return all(
        np.array_equal(getattr(again, f), getattr(postings, f))
        for f in again._fields
        if f != "irregular"
    )


def _decodable(p: Postings) -> bool:
    tokens, terms = int(p.lengths.sum()), len(p.peaks)
    ends = (
        (p.term_offsets, len(p.term_data)),
        (p.starts, len(p.documents)),
        (p.position_starts, len(p.positions)),
        (p.occurrence_starts, tokens),
    )
    return (
        all(getattr(p, field).dtype in _TYPES.get(field, [np.uint32]) for field in p._fields)
        and all(len(starts) == terms + 1 and _rise_to(starts, end) for starts, end in ends)
        and len(p.counts) == len(p.documents)
        and p.counts.sum() == tokens == np.count_nonzero(p.positions < 0x80)
    )


def _rise_to(starts: NDArray[np.integer], end: int) -> bool:
    return bool(starts[0] == 0 and starts[-1] == end and (starts[1:] > starts[:-1]).all())


def _fill_the_documents(occurrences: NDArray[np.int64], lengths: NDArray[np.uint32]) -> bool:
    documents = occurrences >> DOCUMENT_SHIFT
    positions = (occurrences - (documents << DOCUMENT_SHIFT)) >> POSITION_SHIFT
    if len(documents) and not 0 <= documents.min() <= documents.max() < len(lengths):
        return False
    if (positions >= lengths[documents]).any():
        return False
    filled = np.zeros(len(occurrences), bool)
    filled[(np.cumsum(lengths, dtype=np.int64) - lengths)[documents] + positions] = True
    return bool(filled.all())
