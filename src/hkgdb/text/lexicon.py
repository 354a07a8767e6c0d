"""Terms compiled to bytes, which are searched where they lie, and the mentions that they find."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hkgdb.core.ordered import spans_between
from hkgdb.text.abbreviations import choose_defined
from hkgdb.text.batches import Positions
from hkgdb.text.buffers import CACHE_LINE, unpacked, zeros
from hkgdb.text.choosing import CHOICE, choose, choose_shared, nested_in, shared_runs
from hkgdb.text.matching import SPELLING, Filed, matches_in, promising_runs
from hkgdb.text.senses import CONTEXT, in_their_sense
from hkgdb.text.strings import Bytes, Strings
from hkgdb.text.tokens import Tokens
from hkgdb.text.words import WORD, look_up

# The arrays of a compiled lexicon, in their order.
LAYOUT: dict[str, Any] = {
    "word_slots": "u4",
    "word_keys": "u8",
    "words": WORD,
    "slots": "u4",
    "bags": "u8",
    "spellings": SPELLING,
    "pairs": "u1",
    "contexts": CONTEXT,
    "context_stems": "u4",
    "concept_bounds": "i8",
    "concepts": "i4",  # Those of each spelling. A twin's number is raised by the count of all.
    "kinds": "i4",
    "name_bounds": "i8",
    "names": "u1",  # Names of concepts, then of kinds.
}


class Occurrences(NamedTuple):
    """A row per concept of each term found, which covers the tokens from first up to stop."""

    first: Positions
    stop: Positions
    concept: NDArray[np.int32]
    origin: NDArray[np.uint8]

    def take(self, rows: NDArray[Any]) -> "Occurrences":
        return Occurrences(self.first[rows], self.stop[rows], self.concept[rows], self.origin[rows])


class Concepts:
    """The kind and name that each concept number stands for."""

    def __init__(self, kinds: NDArray[np.int32], names: Strings) -> None:
        """``names`` are those of the concepts, and then those of the kinds."""
        self._kinds, self._names = kinds.data, names.data.data
        bounds = names.offsets[: len(kinds) + 1].data
        self._starts, self._ends = bounds[:-1], bounds[1:]
        self.kinds = [name.decode() for name in names.encoded(len(kinds), names.size)]

    def __len__(self) -> int:
        return len(self._kinds)

    def __getitem__(self, number: int) -> tuple[str, str]:
        name = self._names[self._starts[number] : self._ends[number]]
        return self.kinds[self._kinds[number]], str(name, "utf-8")


class Lexicon:
    """Reads the bytes of ``packed`` in place. Raises ``ValueError`` if they are cut short."""

    def __init__(self, data: bytes | memoryview) -> None:
        self._data = data
        arrays = self._arrays = unpacked(LAYOUT, data)
        self._filed = Filed(*(arrays[name] for name in Filed._fields))
        self.concepts = Concepts(arrays["kinds"], Strings(arrays["names"], arrays["name_bounds"]))

    def __reduce__(self) -> tuple[Any, ...]:
        return Lexicon, (bytes(self._data),)

    def find(self, data: Bytes, tokens: Tokens, nested: bool = False) -> Occurrences:
        """The mentions in order of their first token and then their last."""
        arrays, filed = self._arrays, self._filed
        words = look_up(tokens, arrays["word_slots"], arrays["word_keys"], arrays["words"])
        _draw_in(len(tokens), filed.pairs)
        runs = promising_runs(words, filed.pairs)
        _draw_in(len(tokens), filed.slots, filed.bags, filed.spellings)
        matches = matches_in(runs, tokens, words, filed)
        contexts = arrays["contexts"], arrays["context_stems"]
        matches = matches[: in_their_sense(matches, tokens, words, filed.spellings, *contexts)]
        choices = zeros(len(words), CHOICE)
        choose(choices, matches, tokens)
        runs = shared_runs(choices, matches, tokens, words)
        choose_shared(choices, matches_in(runs, tokens, words, filed), runs, tokens, words)
        choose_defined(choices, tokens, data)
        covered = np.flatnonzero(choices["spelling"] != 0)
        found = self._occurrences(choices[covered[choices["first"][covered] == covered]])
        if not nested:
            return found.take(found.concept < len(self.concepts))
        inside = np.empty(len(matches), bool)
        nested_in(choices, matches, tokens, words, inside)
        return _with_inner(found, self._occurrences(matches[inside]), len(self.concepts))

    def _occurrences(self, found: NDArray[np.void]) -> Occurrences:
        bounds, spelling = self._arrays["concept_bounds"], found["spelling"]
        firsts, ends = bounds[spelling], bounds[spelling + 1]
        rows, counts = spans_between(firsts, ends), ends - firsts
        first, stop = (found[end].astype(np.int64).repeat(counts) for end in ("first", "stop"))
        origin = found["origin"].astype(np.uint8).repeat(counts)
        return Occurrences(first, stop, self._arrays["concepts"][rows], origin)


def _draw_in(reads: int, *tables: NDArray[Any]) -> None:
    """Before many reads at random, one sweep is the faster way into the processor's cache."""
    for table in tables:
        if reads * CACHE_LINE > table.nbytes:
            table.view(np.uint8)[::CACHE_LINE].max(initial=0)


def _with_inner(outer: Occurrences, inner: Occurrences, concepts: int) -> Occurrences:
    """Both, less each inner mention that overlaps another of its concept which starts no later."""
    columns: Any = zip(outer, inner, strict=True)
    both = Occurrences._make(map(np.concatenate, columns))
    is_inner = (np.arange(len(both.first)) >= len(outer.first)) | (both.concept >= concepts)
    both = both._replace(concept=both.concept % max(concepts, 1))
    order = np.lexsort((-both.stop, is_inner, both.first, both.concept))
    base = both.concept[order].astype(np.int64) << 32  # So that concepts cannot overlap.
    reached = np.maximum.accumulate(np.append(0, base + both.stop[order]))[:-1]
    kept = order[~is_inner[order] | (base + both.first[order] >= reached)]
    return both.take(kept[np.lexsort((both.stop[kept], both.first[kept]))])
