"""From terms to the bytes of a lexicon."""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hkgdb.text.buffers import packed
from hkgdb.text.hashing import Keys, slots_of
from hkgdb.text.lexicon import LAYOUT
from hkgdb.text.matching import SPELLING, describe
from hkgdb.text.senses import context_words, contexts_of
from hkgdb.text.spellings import NO_CONCEPT, Origin, Spelling, spellings_of
from hkgdb.text.strings import Strings
from hkgdb.text.terms import Term
from hkgdb.text.tokens import Tokens, borders_of, tokenize
from hkgdb.text.words import look_up, word_table
from hkgdb.vocabulary.concept import Wording

MOST_PAIR_BYTES = 1 << 22
SPARSEST_PAIRS = 0.015  # The share of set bits. A smaller table stays in the processor's cache.

# The files that decide a lexicon's bytes.
SOURCES = """buffers.py characters.py compiling.py hashing.py lexicon.py matching.py senses.py
spellings.py tokens.py words.py rules/forms.toml rules/senses.toml rules/words.toml"""


def compiled(
    terms: Iterable[Term | Wording], senses: Mapping[str, Any], twins: Iterable[Wording] = ()
) -> bytes:
    """A lexicon's bytes. ``senses`` may have any of the tables of ``rules/senses.toml``.

    ``twins`` count only where a term reads the same, and then only among nested mentions.
    """
    own = list(terms)
    texts = {term.text.lower() for term in own}
    shared = [twin for twin in twins if twin.text.lower() in texts]
    concepts = _numbered((term.kind, term.concept) for term in (*own, *shared))
    numbered = chain(
        ((term, concepts[term.kind, term.concept]) for term in own),
        ((twin, concepts[twin.kind, twin.concept] + len(concepts)) for twin in shared),
    )
    arrays = {name: np.zeros(1, dtype) for name, dtype in LAYOUT.items()}  # These find nothing.
    if concepts:
        arrays = _searchable(spellings_of(numbered, senses), senses.get("contexts", ()))
    kinds = _numbered(kind for kind, _ in concepts)
    names = Strings.of([*(name for _, name in concepts), *kinds])
    numbers = np.array([kinds[kind] for kind, _ in concepts])
    return packed(
        LAYOUT, arrays | {"kinds": numbers, "name_bounds": names.offsets, "names": names.data}
    )


def _numbered(values: Iterable[Any]) -> dict[Any, int]:
    return {value: number for number, value in enumerate(dict.fromkeys(values))}


def _searchable(spellings: list[Spelling], rules: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    texts, near = Strings.of([one.text for one in spellings]), list(chain(*context_words(rules)))
    tokens = tokenize(texts)
    keys, table = word_table([*_distinct_words(texts, tokens), *near])
    word_slots = slots_of(keys, room=4)
    for array in (word_slots, keys, table):
        array.flags.writeable = False  # As they will be when read, so that Numba compiles once.
    numbers = {text: number for number, rule in enumerate(rules, 1) for text in rule["wordings"]}
    rows = np.zeros(len(spellings), dtype=SPELLING)
    rows["origin"] = [one.origin for one in spellings]
    rows["needs"] = [one.needs for one in spellings]
    rows["context"] = [numbers.get(one.text, 0) for one in spellings]
    bounds = np.append(borders_of(tokens), len(tokens))
    pairs = np.zeros(min(8 << len(tokens).bit_length(), MOST_PAIR_BYTES), dtype=np.uint8)
    parts = np.zeros(table["root"].max() + 1, dtype=np.uint32)
    words, bags = look_up(tokens, word_slots, keys, table), np.zeros(len(rows), np.uint64)
    describe(tokens, words, bounds, rows, bags, pairs, parts, np.empty(len(tokens), np.int64))
    while len(pairs) > 8 and np.bitwise_count(pairs).mean() < 8 * SPARSEST_PAIRS:
        pairs = np.bitwise_or(*np.split(pairs, 2))
    stems = look_up(tokenize(Strings.of([" ".join(near)])), word_slots, keys, table)["stem"][1:-1]
    table = table.copy()
    table["parts"] |= parts[table["root"]]
    return _filed(bags, rows, spellings) | {
        "word_slots": word_slots,
        "word_keys": keys,
        "words": table,
        "pairs": pairs,
        "contexts": contexts_of(rules),
        "context_stems": stems,
    }


def _distinct_words(texts: Strings, tokens: Tokens) -> Iterator[str]:
    """Each word once, as its key reads it: in small letters, without accents or apostrophes."""
    data, distinct = texts.data.tobytes(), tokens[np.unique(tokens["key"], return_index=True)[1]]
    for start, end in sorted(distinct[["start", "end"]][distinct["key"] != 0].tolist()):
        word = data[start:end].decode()
        plain = unicodedata.normalize("NFKD", word.casefold())
        letters = "".join(filter(str.isalnum, plain))
        yield letters if len(word) > 1 and letters.isascii() and letters.isalpha() else word.lower()


def _filed(bags: Keys, rows: NDArray[np.void], spellings: list[Spelling]) -> dict[str, Any]:
    """One row for the spellings that read alike, with the concepts of their first origin."""
    alike: dict[tuple[int, int], tuple[int, set[int]]] = {}
    readings = list(zip(bags.tolist(), rows["letters"].tolist(), strict=True))
    for number in np.argsort(rows["origin"], kind="stable").tolist():
        _, concept, origin, _ = spellings[number]
        first, concepts = alike.setdefault(readings[number], (number, set()))
        shares = origin == spellings[first].origin != Origin.REWORDING
        if concept != NO_CONCEPT and (first == number or shares):
            concepts.add(concept)
    alike.pop((0, 0), None)  # A term with no words.
    filed = sorted(alike.values(), key=lambda entry: readings[entry[0]][0])
    firsts = np.array([first for first, _ in filed], dtype=np.int64)
    filed_bags = np.append(np.uint64(0), bags[firsts])
    return {
        "slots": slots_of(filed_bags),
        "bags": filed_bags,
        "spellings": np.append(np.zeros(1, SPELLING), rows[firsts]),
        "concept_bounds": np.cumsum([0, 0, *(len(concepts) for _, concepts in filed)]),
        "concepts": np.array([one for _, concepts in filed for one in sorted(concepts)]),
    }
