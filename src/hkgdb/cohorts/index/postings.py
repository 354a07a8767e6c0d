"""Where each term occurs in the documents of one segment.

An occurrence is one integer, ``document << 32 | position << 2 | state``, so that occurrences sort
in reading order. Its state is affirmed, negated, or said of the family. The last two are the denied
states. Earlier releases wrote 1 for a word in capitals, which is affirmed too.
"""

from functools import cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from hkgdb.cohorts.index.tokens import Tokens, number_terms, tokenize
from hkgdb.compute.kernels import kernel
from hkgdb.core.mentions import Assertion
from hkgdb.text.buffers import empty
from hkgdb.text.strings import Strings

if TYPE_CHECKING:
    from hkgdb.text.extractor import Extractor

MAX_DOCUMENTS = 1 << 16
DOCUMENT_SHIFT = 32
POSITION_SHIFT = 2
STATE = 3
AFFIRMED, NEGATED, FAMILY = 0, 2, 3

_IRREGULAR = r"[^\x00-\x7f]|[a-z_][.:'_][a-z_]"
_DENIALS = {Assertion.NEGATED: NEGATED, Assertion.FAMILY: FAMILY}
_STATES = np.array([_DENIALS.get(assertion, AFFIRMED) for assertion in Assertion], np.uint8)


class Postings(NamedTuple):
    """Ranking reads ``documents`` and ``counts`` alone, so they are stored plain.

    term_data, term_offsets:
        The terms, sorted.
    irregular:
        The terms that have accents or inner punctuation.
    starts, position_starts, occurrence_starts:
        Where each term's share of the postings, the positions and all occurrences begins.
    peaks:
        Each term's highest count.
    documents, counts:
        The postings: a document that has the term, and how often.
    positions:
        Per occurrence, the step from the one before in its document and the state, as a
        variable-length integer.
    distinct_counts:
        Every value in ``counts``.
    lengths:
        The tokens in each document.
    """

    term_data: NDArray[np.uint8]
    term_offsets: NDArray[np.int64]
    irregular: NDArray[np.int64]
    starts: NDArray[np.uint32]
    position_starts: NDArray[np.uint32]
    occurrence_starts: NDArray[np.uint32]
    peaks: NDArray[np.uint32]
    documents: NDArray[np.uint16]
    counts: NDArray[np.uint32]
    positions: NDArray[np.uint8]
    distinct_counts: NDArray[np.int64]
    lengths: NDArray[np.uint32]

    @property
    def terms(self) -> Strings:
        return Strings(self.term_data, self.term_offsets)

    def occurrences(
        self, first: int, end: int, among: NDArray[np.int64] | None = None
    ) -> NDArray[np.int64]:
        """The occurrences of the terms from ``first`` up to ``end``, term by term.

        For one term, the ascending places ``among`` can name the only documents wanted.
        """
        postings = slice(self.starts[first], self.starts[end])
        found = np.empty(self.occurrence_starts[end] - self.occurrence_starts[first], np.int64)
        positions = self.positions[self.position_starts[first] :]
        arrays = self.documents[postings], self.counts[postings], positions
        return found[: _decode(*arrays, among is None, found if among is None else among, found)]

    def only(self, kept: NDArray[np.bool_]) -> "Postings":
        """The postings of the kept documents, with no trace of the others."""
        occurrences = self.occurrences(0, len(self.peaks))
        starts = self.occurrence_starts.astype(np.int64)
        _keep(occurrences, starts, np.where(kept, np.cumsum(kept) - 1, -1))
        used = np.diff(starts) > 0
        terms = self.terms.to_arrow().filter(used)
        return pack(terms, occurrences, np.unique(starts), self.lengths[kept])


def invert(texts: pa.LargeStringArray, assertions: NDArray[np.uint8]) -> Postings:
    """The postings of whole (unsliced) ``texts``, given the assertion of each of their bytes."""
    strings = Strings.from_arrow(texts)
    tokens = tokenize(strings)
    terms, numbers = number_terms(strings, tokens)
    states = _token_states(tokens.spans, assertions)
    occurrences = tokens.spans.ravel().view(np.int64)  # Spent, and cheaper than fresh memory.
    starts = _group(numbers, len(terms), states, tokens.lengths, occurrences)
    return pack(terms, occurrences, starts, tokens.lengths)


def plain_states(texts: Strings, tokens: Tokens) -> NDArray[np.uint8]:
    return _token_states(tokens.spans, plain_assertions(texts.to_arrow()))


def plain_assertions(texts: pa.LargeStringArray) -> NDArray[np.uint8]:
    """Of each byte, by the assertion rules alone."""
    return _without_terms().byte_assertions(texts)


@cache
def _without_terms() -> "Extractor":
    from hkgdb.text.extractor import Extractor

    return Extractor([])


def pack(
    terms: pa.Array,
    occurrences: NDArray[np.int64],
    occurrence_starts: NDArray[np.int64],
    lengths: NDArray[np.integer],
) -> Postings:
    """Postings from the occurrences of each term in turn."""
    size = occurrence_starts[-1]
    documents, counts = empty(size, np.uint16), empty(size, np.uint32)
    positions = empty(5 * size, np.uint8)
    starts, position_starts = _encode(occurrences, occurrence_starts, documents, counts, positions)
    counts = counts[: starts[-1]]
    peaks = np.maximum.reduceat(counts, starts[:-1])
    counts = counts.astype(np.min_scalar_type(peaks.max(initial=0)))
    irregular = pc.match_substring_regex(terms, _IRREGULAR).to_numpy(zero_copy_only=False)
    return Postings(
        *Strings.from_arrow(terms),
        irregular=np.flatnonzero(irregular),
        starts=starts,
        position_starts=position_starts,
        occurrence_starts=occurrence_starts.astype(np.uint32),
        peaks=peaks,
        documents=documents[: starts[-1]],
        counts=counts,
        positions=positions[: position_starts[-1]],
        distinct_counts=np.flatnonzero(np.bincount(np.append(counts[counts > 3], [1, 2, 3]))),
        lengths=lengths.astype(np.uint32),
    )


@kernel
def _token_states(spans: NDArray[np.uint32], assertions: NDArray[np.uint8]) -> NDArray[np.uint8]:
    states = np.empty(len(spans), np.uint8)
    for token in range(len(spans)):
        states[token] = _STATES[assertions[spans[token, 0]]]
    return states


@kernel
def _group(
    numbers: NDArray[np.uint32],
    terms: int,
    states: NDArray[np.uint8],
    lengths: NDArray[np.int64],
    occurrences: NDArray[np.int64],
) -> NDArray[np.int64]:
    """A counting sort of the tokens by term. Gives where each term's occurrences start."""
    starts = np.zeros(terms + 1, np.int64)
    for number in numbers:
        starts[number + 1] += 1
    for term in range(terms):
        starts[term + 1] += starts[term]
    free, token = starts.copy(), 0
    for document in range(len(lengths)):
        for position in range(lengths[document]):
            place = document << DOCUMENT_SHIFT | position << POSITION_SHIFT
            occurrences[free[numbers[token]]] = place | states[token]
            free[numbers[token]] += 1
            token += 1
    return starts


@kernel
def _encode(
    occurrences: NDArray[np.int64],
    occurrence_starts: NDArray[np.int64],
    documents: NDArray[np.uint16],
    counts: NDArray[np.uint32],
    positions: NDArray[np.uint8],
) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
    starts = np.zeros(len(occurrence_starts), np.uint32)
    position_starts = np.zeros(len(occurrence_starts), np.uint32)
    posting, byte, count = np.int64(-1), 0, np.int64(0)
    for term in range(len(starts) - 1):
        previous = -1
        for occurrence in occurrences[occurrence_starts[term] : occurrence_starts[term + 1]]:
            again = np.int64(occurrence >> DOCUMENT_SHIFT == previous >> DOCUMENT_SHIFT)
            posting, count = posting + 1 - again, count * again + 1
            documents[posting], counts[posting] = occurrence >> DOCUMENT_SHIFT, count
            step = (occurrence - (previous & ~STATE) * again) & 0xFFFFFFFF
            while step >= 0x80:
                positions[byte] = step & 0x7F | 0x80
                byte, step = byte + 1, step >> 7
            positions[byte] = step
            byte, previous = byte + 1, occurrence
        starts[term + 1], position_starts[term + 1] = posting + 1, byte
    return starts, position_starts


@kernel
def _decode(
    documents: NDArray[np.uint16],
    counts: NDArray[np.uint32],
    positions: NDArray[np.uint8],
    everywhere: bool,
    among: NDArray[np.int64],
    occurrences: NDArray[np.int64],
) -> int:
    """Gives how many occurrences it wrote."""
    byte, done, place, passed = 0, 0, 0, np.int64(0)
    for posting in range(len(documents)):
        occurrence = np.int64(documents[posting]) << DOCUMENT_SHIFT
        if not everywhere:
            while place < len(among) and among[place] < occurrence:
                place += 1
            if place == len(among):
                break
            if among[place] >> DOCUMENT_SHIFT != documents[posting]:
                passed += counts[posting]
                continue
            while passed:
                byte, passed = byte + 1, passed - (positions[byte] < 0x80)
        for _ in range(counts[posting]):
            occurrence, shift = occurrence & ~STATE, 0
            while positions[byte] >= 0x80:
                occurrence += np.int64(positions[byte] & 0x7F) << shift
                byte, shift = byte + 1, shift + 7
            occurrence += np.int64(positions[byte]) << shift
            occurrences[done] = occurrence
            byte, done = byte + 1, done + 1
    return done


@kernel
def _keep(
    occurrences: NDArray[np.int64], starts: NDArray[np.int64], renumbered: NDArray[np.int64]
) -> None:
    """Close up the occurrences, in place, over the documents whose new number is negative."""
    done, at = 0, 0
    for term in range(1, len(starts)):
        while at < starts[term]:
            document = renumbered[occurrences[at] >> DOCUMENT_SHIFT]
            occurrences[done] = document << DOCUMENT_SHIFT | occurrences[at] & 0xFFFFFFFF
            done, at = done + (document >= 0), at + 1
        starts[term] = done
