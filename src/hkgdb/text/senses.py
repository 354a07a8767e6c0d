"""Matches that mean something else where they stand, by the words near them or their capitals."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hkgdb.compute.kernels import inner_kernel, kernel
from hkgdb.text.hashing import Rows
from hkgdb.text.matching import Matches, Spellings
from hkgdb.text.spellings import Fit
from hkgdb.text.tokens import LINE, NUMBER, TEXT, TITLE, UPPER, Tokens
from hkgdb.text.words import Part, Words

# A context's words are the stems from ``first`` up to ``stop``. Those before ``split`` rule it out.
CONTEXT = np.dtype([(name, "i4") for name in ("first", "split", "stop", "within")])
PLACE_TOKENS = 6  # "Dr. Smith, Ann Arbor, MI".


def context_words(rules: Sequence[Mapping[str, Any]]) -> list[list[str]]:
    """Two lists for each context: the words that rule it out, and those of which it needs one."""
    return [rule.get(field, "").split() for rule in rules for field in ("not_near", "only_near")]


def contexts_of(rules: Sequence[Mapping[str, Any]]) -> NDArray[np.void]:
    """The contexts of ``rules/senses.toml``, from row 1. They count in ``context_words``."""
    ends = np.cumsum([0, *map(len, context_words(rules))]).tolist()
    rows = [(*ends[2 * n : 2 * n + 3], rule["within"]) for n, rule in enumerate(rules)]
    return np.array([(0, 0, 0, 0), *rows], dtype=CONTEXT)


@kernel
def in_their_sense(
    matches: Matches,
    tokens: Tokens,
    words: Words,
    spellings: Spellings,
    contexts: NDArray[np.void],
    stems: Rows,
) -> int:
    """Close up the matches over those that something rules out, and tell how many are left."""
    count = 0
    for number in range(len(matches)):
        match = matches[number]
        context = spellings[match.spelling].context
        if context and not _suits(tokens, words, match, contexts[context], stems):
            continue
        at, short = match.first, match.fit == Fit.CASE and match.stop == match.first + 1
        if short and (_is_shouted(tokens, words, at) or _is_place(tokens, words, at)):
            continue
        matches[count], count = match, count + 1
    return count


@inner_kernel
def _suits(tokens: Tokens, words: Words, match: Any, rule: Any, stems: Rows) -> bool:
    first, stop, supported = match.first, match.stop, rule.split == rule.stop
    while first > match.first - rule.within and tokens[first].gap != TEXT:
        first -= 1
    while stop < min(match.stop + rule.within, len(tokens)) and tokens[stop].gap != TEXT:
        stop += 1
    for at in range(first, stop):
        if words[at].stem and not match.first <= at < match.stop:
            for number in range(rule.first, rule.stop):
                if stems[number] == words[at].stem:
                    if number < rule.split:
                        return False
                    supported = True
    return bool(supported)


@inner_kernel
def _is_shouted(tokens: Tokens, words: Words, at: int) -> bool:
    """A plain word among others in capitals: "HEARING AIDS", but not "HISTORY OF AIDS"."""
    if not words[at].parts & Part.ORDINARY:
        return False
    before = tokens[at - 1].shape == UPPER and tokens[at].gap < LINE
    after = at + 1 < len(tokens) and tokens[at + 1].shape == UPPER and tokens[at + 1].gap < LINE
    leads = words[at - 1].parts & (Part.INTRODUCER | Part.ALONE) != 0
    follows = words[at + 1].parts & (Part.FOLLOWER | Part.ALONE) != 0
    return bool((before and not leads) or (after and not follows))


@inner_kernel
def _is_place(tokens: Tokens, words: Words, at: int) -> bool:
    """A state after its town: "lives in Flint, MI", or "Flint MI 48502"."""
    town = at - 1 - (words[at - 1].parts & Part.COMMA != 0)
    if not words[at].parts & Part.REGION or (town == at - 1 and words[town].root):
        return False
    titled = tokens[town].shape == TITLE or (tokens[town].shape == UPPER and town < at - 1)
    if not titled or words[town].parts & Part.ALONE:
        return False
    following = tokens[min(at + 1, len(tokens) - 1)]
    if following.shape == NUMBER and following.end - following.start == 5 and following.gap < LINE:
        return True
    for before in range(town - 1, max(town - PLACE_TOKENS, 0), -1):
        if words[before].parts & Part.LOCATOR or tokens[before].gap == TEXT:
            return bool(words[before].parts & Part.LOCATOR)
    return False
