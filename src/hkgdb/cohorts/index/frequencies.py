"""How common terms are over all segments, which is what makes scores independent of segments."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hkgdb.cohorts.index.postings import Postings
from hkgdb.compute.kernels import kernel
from hkgdb.text.strings import Strings


class Frequencies(NamedTuple):
    """Per term: its postings' bounds in each segment, its occurrences, and its highest count."""

    spans: NDArray[np.int64]
    occurrences: NDArray[np.int64]
    peaks: NDArray[np.int64]

    @property
    def documents(self) -> NDArray[np.int64]:
        return np.diff(self.spans).sum(axis=(0, 2))


def look_up(segments: Sequence[Postings], terms: Strings) -> Frequencies:
    count = terms.size
    spans = np.zeros((len(segments), count, 2), np.int64)
    occurrences, peaks = np.zeros((2, count), np.int64)
    for share, postings in zip(spans, segments, strict=True):
        known = postings.starts, postings.occurrence_starts, postings.peaks
        _note_terms(*postings.terms.locate(terms), *known, share, occurrences, peaks)
    return Frequencies(spans, occurrences, peaks)


@kernel
def _note_terms(
    places: NDArray[np.int64],
    found: NDArray[np.bool_],
    starts: NDArray[np.uint32],
    occurrence_starts: NDArray[np.uint32],
    segment_peaks: NDArray[np.uint32],
    spans: NDArray[np.int64],
    occurrences: NDArray[np.int64],
    peaks: NDArray[np.int64],
) -> None:
    for term, place in enumerate(places):
        if found[term]:
            spans[term, 0], spans[term, 1] = starts[place], starts[place + 1]
            occurrences[term] += occurrence_starts[place + 1] - occurrence_starts[place]
            peaks[term] = max(peaks[term], segment_peaks[place])
