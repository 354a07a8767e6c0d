"""Which matches become mentions, and the concepts that share words with them in a list."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from hkgdb.compute.kernels import inner_kernel, kernel
from hkgdb.text.matching import RUN, Matches, Runs
from hkgdb.text.spellings import Fit, Origin
from hkgdb.text.tokens import HYPHENATED, LINE, SYMBOL, Tokens, as_int, key_of
from hkgdb.text.words import Part, Words

Choices: TypeAlias = NDArray[np.void]

# For each token, the mention that covers it. Its spelling is 0 if there is none.
CHOICE = np.dtype([(name, "i4") for name in ("first", "stop", "spelling", "origin")])
LONGEST_LIST = 6  # Items that share words.

_NON = key_of("non")


@kernel
def choose(choices: Choices, matches: Matches, tokens: Tokens) -> None:
    """The longest match at each place, from left to right."""
    free = 0
    for number in range(len(matches)):
        match = matches[number]
        longer = match.first == choices[match.first].first and choices[match.first].spelling
        if (match.first >= free or longer) and not _gives_way(matches, tokens, number):
            cover(choices, as_int(match.first), as_int(match.stop), match.spelling, match.origin)
            free = match.stop


@inner_kernel
def cover(choices: Choices, first: int, stop: int, spelling: int, origin: int) -> None:
    for at in range(first, stop):
        choice = choices[at]
        choice.first, choice.stop, choice.spelling, choice.origin = first, stop, spelling, origin


@inner_kernel
def _gives_way(matches: Matches, tokens: Tokens, number: int) -> bool:
    """Whether a match that starts within this one has the better claim to its words.

    "Non-bloody diarrhea" affirms diarrhea. A term in other words, a drug and a test give way to
    a finding that reaches beyond them: "serum iron deficiency".
    """
    match = matches[number]
    if match.stop > match.first + 1 and tokens[match.first - 1].key == _NON:
        return True
    weak = match.fit < Fit.LEMMAS or match.origin >= Origin.DRUG_OR_TEST
    for later in range(number + 1, len(matches)):
        other = matches[later]
        if other.first >= match.stop:
            break
        strong = other.fit >= Fit.LEMMAS and other.origin < Origin.DRUG_OR_TEST
        if weak and strong and other.first > match.first and other.stop > match.stop:
            return True
    return False


@kernel
def nested_in(
    choices: Choices, matches: Matches, tokens: Tokens, words: Words, inside: NDArray[np.bool_]
) -> None:
    """Which matches lie in a mention of a finding, and before any "without" of that mention."""
    for number in range(len(matches)):
        match = matches[number]
        outer, last = choices[match.first], choices[match.stop - 1]
        hidden = Origin.DENIAL <= outer.origin <= Origin.DRUG_OR_TEST or outer.spelling == 0
        inside[number] = not hidden and (match.stop <= outer.stop or not last.spelling)
        if match.stop == match.first + 1:
            lesion = words[match.first].parts & Part.LESION != 0
            inside[number] &= match.origin == Origin.WRITTEN and not lesion
        else:
            inside[number] &= tokens[match.first].gap != HYPHENATED  # "Pre-auricular pit".
        for at in range(outer.first if outer.spelling else match.first, match.first):
            inside[number] &= words[at].parts & Part.DENIAL == 0


def shared_runs(choices: Choices, matches: Matches, tokens: Tokens, words: Words) -> Runs:
    """Each item of a list around a mention, joined to the words of it that they may share."""
    # Such a mention has two words or more. An item before it gives up to four runs, one after one.
    runs = np.empty(5 * LONGEST_LIST * min(len(matches), len(tokens) // 2), RUN)
    return runs[: _shared_runs(choices, matches, tokens, words, runs)]


@kernel
def _shared_runs(
    choices: Choices, matches: Matches, tokens: Tokens, words: Words, runs: Runs
) -> int:
    count = as_int(0)
    for number in range(len(matches)):
        first, stop = as_int(matches[number].first), as_int(matches[number].stop)
        choice = choices[first]
        chosen = choice.first == first and choice.stop == stop
        if chosen and stop > first + 1 and choice.origin <= Origin.VARIANT:
            count = _items_before(runs, count, tokens, words, first, stop)
            count = _items_after(runs, count, tokens, words, first, stop)
    return count


@inner_kernel
def _items_before(
    runs: Runs, count: int, tokens: Tokens, words: Words, first: int, stop: int
) -> int:
    """Items of one or two words that may take the end of the mention: "palmar and plantar pits"."""
    if not words[first - 1].parts & Part.CONJUNCTION:
        return count
    cut = first - 1 - (words[first - 2].parts & Part.COMMA != 0)
    for item in range(LONGEST_LIST):
        length = 0
        while length < 2 and _is_content(tokens, words, cut - length - 1):
            length += 1
        before = cut - length - 1
        listed = words[before].parts & Part.COMMA != 0
        governed = words[before].parts & Part.ARTICLE and words[before - 1].parts & Part.LINK
        if not length or governed or (cut < first - 1 and not item and not listed):
            break
        for start in range(cut - length, cut):
            for resume in range(first + 1, min(first + 3, stop)):
                count = _add(runs, count, start, cut, resume)
        if not listed:
            break
        cut -= length + 1
    return count


@inner_kernel
def _items_after(
    runs: Runs, count: int, tokens: Tokens, words: Words, first: int, stop: int
) -> int:
    """Items that may take its start: "pain in the neck and back", "joint pain or swelling"."""
    cut, like = stop - 1, words[stop - 1].parts & (Part.SITED | Part.LABEL)
    for link in range(first + 1, stop - 1):
        if words[link].parts & Part.LINK:
            cut, like = link + 1, 0
    if cut == stop - 1 and not like and not words[cut - 1].parts & Part.LINK:
        return count
    at = stop
    for _ in range(LONGEST_LIST):
        resume = at + (words[at].parts & Part.COMMA != 0 and like != Part.SITED)
        resume += words[resume].parts & Part.CONJUNCTION != 0
        if resume == at or (like and not words[resume].parts & like):
            break
        at = resume + (words[resume].parts & (Part.ARTICLE | Part.LABEL) == Part.ARTICLE)
        while (at < resume + 3 and _is_content(tokens, words, at)) or (like and at == resume):
            at += 1
        count = _add(runs, count, first, cut, resume)
    return count


@inner_kernel
def _is_content(tokens: Tokens, words: Words, at: int) -> bool:
    parts = words[at].parts
    article = parts & (Part.ARTICLE | Part.LABEL) == Part.ARTICLE
    grammar = article or parts & (Part.LINK | Part.BARRIER | Part.FOLLOWER)
    return at < len(tokens) and tokens[at].shape != SYMBOL and not grammar


@inner_kernel
def _add(runs: Runs, count: int, first: int, cut: int, resume: int) -> int:
    run = runs[count]
    run.first, run.cut, run.resume = first, cut, resume
    return count + 1


@kernel
def choose_shared(
    choices: Choices, matches: Matches, runs: Runs, tokens: Tokens, words: Words
) -> None:
    """Give each item, by itself, the concept that it spells with the shared words."""
    for number in range(len(matches)):
        match, run = matches[number], runs[matches[number].run]
        longest = number + 1 == len(matches) or matches[number + 1].run != match.run
        if not longest or match.origin in (Origin.OTHER_SENSE, Origin.DRUG_OR_TEST):
            continue
        source = choices[run.resume]
        if source.spelling and source.first < run.resume:
            first, stop, free = as_int(run.first), as_int(run.cut), match.stop >= source.stop
        else:
            first, stop = as_int(run.resume), as_int(match.stop)
            free = not _is_content(tokens, words, stop) or tokens[stop].gap >= LINE
        for at in range(first, stop):
            # "Swelling" in "joint pain and swelling" becomes the swelling of a joint.
            lone = words[at].parts & Part.SITED and choices[at].stop - choices[at].first == 1
            free &= not choices[at].spelling or (lone and first == run.resume)
        if free:
            cover(choices, first, stop, match.spelling, match.origin)
