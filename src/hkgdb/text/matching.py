"""Every place where the words of a spelling occur, in its own order or in another.

A spelling is filed under its *bag*: the sum of its words' roots, which does not depend on their
order. A run of tokens grows for as long as each next word shares some spelling with its first.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hkgdb.compute.kernels import inner_kernel, kernel
from hkgdb.text.batches import Positions
from hkgdb.text.buffers import empty
from hkgdb.text.hashing import Keys, Rows, home_of, mixed, place_of
from hkgdb.text.spellings import Fit, Origin
from hkgdb.text.strings import Bytes
from hkgdb.text.tokens import HYPHENATED, LINE, Tokens, as_int, continues, key_of
from hkgdb.text.words import Part, Words

Spellings: TypeAlias = NDArray[np.void]
Runs: TypeAlias = NDArray[np.void]
Matches: TypeAlias = NDArray[np.void]

SPELLING = np.dtype(
    [
        *((name, "u4") for name in ("letters", "lemmas", "stems")),  # Hashes, for each ``Fit``.
        ("origin", "u1"),
        ("needs", "u1"),
        ("context", "u2"),
    ]
)
# Where to look: the tokens from first up to cut, and then those from resume on.
RUN = np.dtype([(name, "i4") for name in ("first", "cut", "resume")])
MATCH = np.dtype([(name, "i4") for name in ("run", "first", "stop", "spelling", "fit", "origin")])

LONGEST_TERM = 256  # Tokens.
MOST_SKIPPED = 5  # In a row: "pain (in the left lower) leg".
MOST_READINGS = 8
MOST_MATCHES = 6  # That start at one token.

_SMALL = int(Part.LINK | Part.ARTICLE)
_LEADS_TO_NOUN = _SMALL | int(Part.MODIFIER)
_SKIPPABLE = _LEADS_TO_NOUN | int(Part.COPULA)
_WITH, _OF, _COLON = map(key_of, ("with", "of", ":"))


class Filed(NamedTuple):
    """Spellings in the order of their ``bags``. ``pairs`` has a bit for each two roots in one."""

    slots: Rows
    bags: Keys
    spellings: Spellings
    pairs: Bytes


@kernel
def describe(
    tokens: Tokens,
    words: Words,
    bounds: Positions,
    spellings: Spellings,
    bags: Keys,
    pairs: Bytes,
    parts: Rows,
    counting: Positions,
) -> None:
    """Fill in each spelling's bag and hashes, ``pairs``, and ``parts`` by root.

    ``counting`` is room for the tokens of a spelling that count.
    """
    for number in range(len(spellings)):
        spelling, first, stop = spellings[number], bounds[number] + 1, bounds[number + 1]
        count = leading = 0
        stems, sites = np.uint64(0), True
        for at in range(first, stop):
            if at == first or at == stop - 1 or not _is_link(words, at, at - 1):
                bags[number] = _added(bags[number], words[at])
                stems += mixed(words[at].stem)
                sites &= words[at].parts & Part.SITE != 0
                leading += leading == count and (not count or not words[at].parts & Part.BARRIER)
                counting[count], count = at, count + 1
        if count == 1 or sites or (words[first].parts | words[stop - 1].parts) & _SMALL:
            spelling.needs = max(spelling.needs, Fit.LEMMAS)
        for one in range(leading if spelling.needs < Fit.LEMMAS else min(leading, 1)):
            if one and words[counting[one]].parts & _SMALL:
                continue
            root, modified = words[counting[one]].root, True
            for other in range(min(count, LONGEST_TERM)):
                word = words[counting[other]]
                byte, bit = _pair(root, word.root, len(pairs))
                pairs[byte] |= (one != other) << bit
                modified &= one == other or word.parts & _SKIPPABLE != 0
            parts[root] |= Part.STARTS | (Part.ALONE if count == 1 else Part.MODIFIED * modified)
        case, letters, spelling.lemmas = _hashes(tokens, words, first, stop, stop, stop)
        spelling.letters, spelling.stems = case if spelling.needs == Fit.CASE else letters, stems


def promising_runs(words: Words, pairs: Bytes) -> Runs:
    """A run from each token at which a spelling may start."""
    runs = empty(len(words), RUN)
    return runs[_promising(words, pairs, runs) :]


@kernel
def _promising(words: Words, pairs: Bytes, runs: Runs) -> int:
    """Fill in the runs from the back, and tell where they start.

    Whether a word is known cannot be predicted, so arithmetic stands in for those branches.
    """
    free, ahead = len(runs) - 1, np.uint32(0)  # ``ahead`` is the next root that cannot be skipped.
    for at in range(len(words) - 2, -1, -1):
        word, following = words[np.uint64(at)], words[np.uint64(at + 1)]
        skippable = following.parts & _SKIPPABLE != 0
        ahead = np.uint32(ahead * skippable + following.root * (not skippable))
        starts = word.parts & Part.STARTS != 0
        paired = starts & _has_pair(pairs, np.uint32(word.root * starts), np.uint32(ahead * starts))
        modified = skippable & (word.parts & Part.MODIFIED != 0)
        run = runs[np.uint64(free)]
        run.first, run.cut, run.resume = at, at + 1, at + 1
        free -= paired | modified | (word.parts & (Part.ALONE | Part.TROUBLE) != 0)
    return free + 1


def matches_in(runs: Runs, tokens: Tokens, words: Words, filed: Filed) -> Matches:
    """The best spelling for each start of each run, in the order of the runs and then by length."""
    matches, room = empty(MOST_MATCHES * len(runs), MATCH), empty(4 * MOST_READINGS, np.uint64)
    return matches[: _match(runs, tokens, words, filed, matches, *room.reshape(2, -1, 2))]


@kernel
def _match(
    runs: Runs,
    tokens: Tokens,
    words: Words,
    filed: Filed,
    matches: Matches,
    readings: Keys,
    grown: Keys,
) -> int:
    """A word that may be skipped doubles the readings. Each is a bag and a sum of stems."""
    slots, bags, spellings, pairs = filed
    count = 0
    for number in range(len(runs)):
        run, last_place = runs[number], count + MOST_MATCHES - 1
        first, cut, resume = as_int(run.first), as_int(run.cut), as_int(run.resume)
        readings[0, 0] = readings[0, 1] = 0
        at, before, size, skipped, in_order = first, first, 1, 0, False
        while at < len(tokens) and at < first + LONGEST_TERM and skipped <= MOST_SKIPPED:
            word = words[at]
            counts = at == first or _has_pair(pairs, words[first].root, word.root)
            passable = at > first and _is_passable(tokens, words, at, before)
            follows = at == first or continues(tokens[at])
            if not (word.root and follows and (counts or passable)):
                break
            # Words on two lines are more likely two items than a term in other words.
            in_order |= at > first and tokens[at].gap == LINE and not passable and not skipped
            new = min(size, MOST_READINGS) if counts else 0
            found = False
            for reading in range(new):
                bag = _added(readings[reading, 0], word)
                stems = readings[reading, 1] + mixed(word.stem)
                grown[reading, 0], grown[reading, 1] = bag, stems
                sought = at >= resume or (cut == resume and word.parts & Part.ALONE != 0)
                row = as_int(slots[place_of(slots, bags, bag)]) if sought and not found else 0
                if row:
                    hashes = _hashes(tokens, words, first, cut, resume, at + 1)
                    strict = in_order or _is_attached(tokens, words, first, at + 1)
                    row, fit = _closest(bags, spellings, row, hashes, stems, strict)
                if row:
                    match, found = matches[min(count, last_place)], True
                    match.run, match.first, match.stop, match.spelling = number, first, at + 1, row
                    match.fit, match.origin = fit, spellings[row].origin
                    count = min(count, last_place) + 1
            size = _merged(readings, min(size, MOST_READINGS) if passable else 0, grown, new)
            skipped = skipped + 1 if passable else 0
            before, at = at, resume if at + 1 == cut else at + 1
    return count


@inner_kernel
def _merged(readings: Any, kept: int, grown: Any, new: int) -> int:
    """Put the readings that took the word first, and keep the last, which skipped the most."""
    for reading in range(kept - 1, -1, -1):
        place = min(new + reading, MOST_READINGS - kept + reading)
        readings[place, 0], readings[place, 1] = readings[reading, 0], readings[reading, 1]
    for reading in range(min(new, MOST_READINGS - kept)):
        readings[reading, 0], readings[reading, 1] = grown[reading, 0], grown[reading, 1]
    return min(new + kept, MOST_READINGS)


@inner_kernel
def _added(bag: np.uint64, word: Any) -> np.uint64:
    return (mixed(bag) if word.parts & Part.BARRIER else bag) + mixed(word.root)


@inner_kernel
def _pair(first: int, other: int, size: int) -> tuple[np.uint64, int]:
    """The byte and the bit of two roots."""
    return home_of(np.uint64(first) << np.uint64(20) ^ np.uint64(other), size), (first ^ other) & 7


@inner_kernel
def _has_pair(pairs: Bytes, first: Any, other: Any) -> bool:
    byte, bit = _pair(first, other, len(pairs))
    return bool(pairs[byte] >> bit & 1)


@inner_kernel
def _is_link(words: Words, at: int, before: int) -> bool:
    parts = words[at].parts
    if parts & Part.LINK:
        return words[before].parts & Part.BARRIER == 0  # "Secondary to hypertension".
    return parts & Part.ARTICLE != 0 and words[before].parts & Part.LINK != 0


@inner_kernel
def _is_passable(tokens: Tokens, words: Words, at: int, before: int) -> bool:
    parts = words[at].parts
    if parts & Part.COPULA:
        return words[at + 1 + (words[at + 1].parts & Part.MODIFIER != 0)].parts & Part.STATE != 0
    troubled = tokens[at].key == _WITH and words[before].parts & Part.TROUBLE != 0
    return troubled or parts & Part.MODIFIER != 0 or _is_link(words, at, before)


@inner_kernel
def _is_attached(tokens: Tokens, words: Words, first: int, stop: int) -> bool:
    """Whether an outer word belongs to something else, as in "pain in the back of the head"."""
    following = tokens[min(stop, len(tokens) - 1)]
    if stop < len(tokens) and (following.key in (_OF, _COLON) or following.gap == HYPHENATED):
        return True
    # In "loss of renal function", the noun is still to come.
    unfinished = words[stop - 1].parts & Part.ADJECTIVE and words[stop - 2].parts & _LEADS_TO_NOUN
    return bool(unfinished or tokens[first].gap == HYPHENATED)


@inner_kernel
def _hashes(tokens: Tokens, words: Words, first: int, cut: int, resume: int, stop: int) -> Any:
    """What the tokens must share with a spelling to fit its case, its letters and its lemmas."""
    case, letters, lemmas, at = np.uint64(1), np.uint64(0), np.uint64(0), first
    while at < stop:
        letters, lemmas = mixed(letters + tokens[at].key), mixed(lemmas + words[at].lemma)
        case = mixed(case + letters + tokens[at].capitals)
        at = resume if at + 1 == cut else at + 1
    return np.uint32(case), np.uint32(letters), np.uint32(lemmas)


@inner_kernel
def _closest(
    bags: Keys, spellings: Spellings, first: int, hashes: Any, stems: np.uint64, in_order: bool
) -> tuple[int, int]:
    """The spelling of this bag that fits best, and its fit; or 0 if none fits as it needs to."""
    best = best_fit = best_score = 0
    row = first
    while row < len(bags) and bags[row] == bags[first]:
        spelling = spellings[row]
        if spelling.letters == hashes[0] or spelling.letters == hashes[1]:
            fit = Fit.CASE if spelling.needs == Fit.CASE else Fit.LETTERS
        elif spelling.lemmas == hashes[2]:
            fit = Fit.LEMMAS
        else:
            fit = Fit.STEMS if spelling.stems == np.uint32(stems) else Fit.ROOTS
        rank = min(fit, Fit.LETTERS) + 4 * (spelling.origin < Origin.REWORDING)
        score = 16 * (rank + 1) - 2 * spelling.origin + (fit == Fit.CASE)
        if fit >= max(spelling.needs, Fit.LEMMAS * in_order) and score > best_score:
            best, best_fit, best_score = row, fit, score
        row += 1
    return best, best_fit
