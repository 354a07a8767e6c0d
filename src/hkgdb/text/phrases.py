"""The longest known phrase at each token, from a tree of the phrases' beginnings."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hkgdb.compute.kernels import inner_kernel, kernel
from hkgdb.core.arrays import Integers
from hkgdb.text.buffers import empty
from hkgdb.text.hashing import Keys, Rows, find_rows, slots_of
from hkgdb.text.strings import Bytes, Strings
from hkgdb.text.tokens import NUMBER, YEAR, Tokens, as_int, borders_of, continues, tokenize

NO_PHRASE = 0

_STEP = np.dtype([("key", "u8"), ("first", "u4")], align=True)


class Phrases(NamedTuple):
    """Each beginning of a phrase is a *node* with a number, and longer ones have higher numbers.

    The first nodes are the single words, and 1 and 2 stand for any number and any year. A later
    node is found by its *step*: the node before it, joined to its last word.
    """

    word_slots: Rows
    word_keys: Keys
    step_slots: Rows
    step_keys: Keys
    followers: Keys  # A bit for each word that may follow a node, by the word's last six bits.
    lengths: Bytes  # In tokens; 0 for a node that is no whole phrase.

    @classmethod
    def of(cls, phrases: Sequence[str], other_words: Keys) -> tuple["Phrases", Integers]:
        """The tree, and the node of each phrase. ``other_words`` get nodes too."""
        tokens = tokenize(Strings.of(phrases))
        borders = borders_of(tokens)
        sizes = np.diff(borders, append=len(tokens)) - 1
        keys = np.where(np.isin(tokens["shape"], (NUMBER, YEAR)), tokens["shape"], tokens["key"])
        word_keys = np.unique(
            np.concatenate([np.array([0, NUMBER, YEAR], "u8"), keys, other_words])
        )
        words = np.searchsorted(word_keys, keys)
        nodes, steps = words[borders + 1], np.zeros(len(word_keys), np.int64)
        for length in range(2, sizes.max() + 1):
            long = sizes >= length
            taken = nodes[long] << 32 | words[borders[long] + length]
            new, places = np.unique(taken, return_inverse=True)
            nodes[long], steps = len(steps) + places, np.append(steps, new)
        followers, lengths = np.zeros(len(steps), np.int64), np.zeros(len(steps), np.uint8)
        np.bitwise_or.at(followers, steps >> 32, 1 << (steps & 63))
        followers[NO_PHRASE], lengths[nodes] = 0, sizes
        step_keys = steps.view(np.uint64)
        indexes = slots_of(word_keys, room=8), word_keys, slots_of(step_keys), step_keys
        return cls(*indexes, followers.view(np.uint64), lengths), nodes

    def find(self, tokens: Tokens) -> tuple[Rows, Rows]:
        """For each token, the node of its word and that of the longest phrase that starts there."""
        words, longest, nodes = (empty(len(tokens) + 1, np.uint32) for _ in range(3))
        _find(self, tokens, words, longest, empty(len(tokens) + 1, _STEP), nodes)
        return words, longest


@kernel
def _find(
    tree: Phrases, tokens: Tokens, words: Rows, longest: Rows, steps: NDArray[np.void], nodes: Rows
) -> None:
    """All phrases grow by a token in step, so that their waits for memory overlap.

    Whether a word is known cannot be predicted, so arithmetic stands in for those branches.
    """
    word_slots, word_keys, step_slots, step_keys, followers, lengths = tree
    find_rows(tokens, len(tokens), word_slots, word_keys, words)
    count, length, words[len(tokens)], node = 0, 2, NO_PHRASE, np.uint32(NO_PHRASE)
    for at in range(len(tokens)):
        shape = tokens[at].shape
        word = np.uint32(shape - NUMBER + 1) if (shape == NUMBER) | (shape == YEAR) else words[at]
        words[at], longest[at] = word, word * (lengths[word] > 0)
        goes_on = _step(steps[np.uint64(count)], at - 1, node, word, followers[node])
        count, node = count + (goes_on & continues(tokens[at])), word
    while count:
        find_rows(steps, count, step_slots, step_keys, nodes)
        growing, count = count, 0
        for number in range(growing):
            first, node = as_int(steps[number].first), nodes[number]
            longest[first] = max(longest[first], np.uint32(node * (lengths[node] > 0)))
            goes_on = _step(steps[count], first, node, words[first + length], followers[node])
            count += goes_on & continues(tokens[min(first + length, len(tokens) - 1)])
        length += 1


@inner_kernel
def _step(step: Any, first: int, node: Any, word: Any, followers: Any) -> bool:
    """Write the step down, and tell whether it may lead anywhere."""
    step.first, step.key = first, node << 32 | word
    return bool((followers >> (word & 63) & 1 != 0) & (word != 0))
