"""The words of a list of terms, with the other forms that they take in notes.

Each word has three numbers, which ever more words share. Its *lemma* is the same in the singular
and the plural, its *stem* in "atrophy" and "atrophic", and its *root* in "renal" and "kidney".
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from enum import IntFlag, auto
from functools import cache
from itertools import count, takewhile
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hkgdb.compute.kernels import kernel
from hkgdb.text.buffers import empty
from hkgdb.text.hashing import Keys, Rows, find_rows
from hkgdb.text.rulebook import read_rules
from hkgdb.text.strings import Strings
from hkgdb.text.tokens import Tokens, tokenize

Words: TypeAlias = NDArray[np.void]

WORD = np.dtype([(name, "u4") for name in ("lemma", "stem", "root", "parts")])
SHORTEST_STEM = 4


class Part(IntFlag):
    """What a word does in a term or beside one. ``rules/forms.toml`` lists the words of each."""

    LINK = auto()  # Does not count: "pain (in) arm".
    ARTICLE = auto()  # Does not count after a link.
    MODIFIER = auto()  # May stand among the words of a term.
    BARRIER = auto()  # The words of a term cannot move past it: "migraine (without) aura".
    CONJUNCTION = auto()
    COMMA = auto()
    DENIAL = auto()
    COPULA = auto()  # Does not count before a state: "liver (is) enlarged".
    STATE = auto()
    TROUBLE = auto()  # "With" does not count after it.
    SITED = auto()  # Shares its site with its like: "joint pain and (swelling)".
    LABEL = auto()  # Shares its noun with its like: "hepatitis B and (C)".
    FOLLOWER = auto()  # Shows that the noun before it is complete.
    ORDINARY = auto()
    INTRODUCER = auto()
    REGION = auto()
    LOCATOR = auto()
    LESION = auto()  # Is no mention of its own within a longer one: "basal cell (carcinoma)".
    # The rest are not listed there.
    ADJECTIVE = auto()
    SITE = auto()
    STARTS = auto()  # May come first in a term.
    ALONE = auto()  # Is a term.
    MODIFIED = auto()  # Is a term with no more than modifiers and links: "acute pain".


class _Family(NamedTuple):
    endings: list[str]
    kept: str  # What they all start with.


def word_table(written: Iterable[str]) -> tuple[Keys, Words]:
    """A row for each of these words in small letters, each word of the rules, and their forms."""
    rules = read_rules("forms")
    groups = [group.split() for group in (*rules["sites"], *rules["synonyms"])]
    parts = {Part[name.upper()]: words.split() for name, words in rules["parts"].items()}
    listed = (word for words in (*groups, *parts.values()) for word in words)
    known = dict.fromkeys([*written, *listed])
    lemmas = {word: _lemma(word, known) for word in known}
    stems = {lemma: _stem(lemma) for lemma in lemmas.values()}
    roots = {stems[lemmas[word]]: stems[lemmas[group[0]]] for group in groups for word in group}
    for word, lemma in list(lemmas.items()):
        for form in _inflections(word):
            lemmas.setdefault(form, lemma)
    for lemma, stem in list(stems.items()):
        for form in _derivations(lemma):
            if form not in lemmas:
                lemmas[form], stems[form] = form, stems.get(form, stem)
    numbers: defaultdict[str, int] = defaultdict(count(1).__next__)
    table = np.zeros(len(lemmas) + 1, dtype=WORD)
    table["lemma"][1:] = [numbers[lemma] for lemma in lemmas.values()]
    table["stem"][1:] = [numbers[stems[lemma]] for lemma in lemmas.values()]
    table["root"][1:] = [numbers[roots.get(stem := stems[one], stem)] for one in lemmas.values()]
    rows = {word: row for row, word in enumerate(known, 1)}
    adjectives = [word for word in known if word.endswith(("al", "ar", "ic", "ous", "ary"))]
    signs = [word for word in known if not word[0].isalnum()]
    for part, words in (*parts.items(), (Part.BARRIER, signs), (Part.ADJECTIVE, adjectives)):
        table["parts"][[rows[word] for word in words]] |= np.uint32(part)
    sites = table["root"][[rows[group.split()[0]] for group in rules["sites"]]]
    table["parts"][np.isin(table["root"], sites)] |= np.uint32(Part.SITE)
    return np.append(np.uint64(0), keys_of(list(lemmas))), table


def keys_of(words: list[str]) -> Keys:
    """The key of each word's first token."""
    tokens = tokenize(Strings.of(words))
    return tokens["key"][np.flatnonzero(tokens["end"] == tokens["start"]) + 1]


def look_up(tokens: Tokens, slots: Rows, keys: Keys, table: Words) -> Words:
    """The row of each token, and an empty one to close the run."""
    words = empty(len(tokens) + 1, WORD)
    _look_up(tokens, slots, keys, table, empty(len(words), np.uint32), words)
    return words


@kernel
def _look_up(
    tokens: Tokens, slots: Rows, keys: Keys, table: Words, rows: Rows, words: Words
) -> None:
    find_rows(tokens, len(tokens), slots, keys, rows)
    rows[len(tokens)] = 0
    for at in range(len(words)):
        words[at] = table[rows[at]]


def _lemma(word: str, known: Collection[str]) -> str:
    """The singular, in American spelling."""
    rules = read_rules("forms")
    if len(word) <= 3 or not word.isalpha() or word in rules["only_plural"]:
        return word
    for american, british in rules["british"]:
        if british in word:
            word = word.replace(british, american)
    for one, many in rules["plurals"]:
        if word.endswith(many) and (singular := word.removesuffix(many) + one) in known:
            return singular
    return word[:-1] if _is_plural(word) else word


def _is_plural(word: str) -> bool:
    return word.endswith("s") and not word.endswith(("ss", "us", "is"))


def _inflections(word: str) -> list[str]:
    """The word in the other number and the other spelling."""
    if len(word) < 3 or not word.isalpha():
        return []
    rules = read_rules("forms")
    if _is_plural(word):
        forms = [word[: -len(many)] + one for one, many in rules["plurals"] if word.endswith(many)]
        forms.append(word[:-1])
    else:
        forms = [word[: -len(one)] + many for one, many in rules["plurals"] if word.endswith(one)]
        forms += [] if word.endswith("s") else [f"{word}s"]
    for pair in rules["british"]:
        if pair[0] in word or pair[1] in word:
            old, new = pair[::-1] if pair[1] in word else pair
            forms += [form.replace(old, new) for form in (word, *forms)]
    return forms


def _stem(lemma: str) -> str:
    return next((base + family.kept for base, family in _splits(lemma)), lemma)


def _derivations(lemma: str) -> list[str]:
    return [base + ending for base, family in _splits(lemma) for ending in family.endings]


def _splits(lemma: str) -> Iterator[tuple[str, _Family]]:
    """The word without its longest ending, with each family that has that ending."""
    families, unrelated = _endings()
    if lemma in unrelated or not lemma.isalpha():
        return
    for cut in range(max(len(lemma) - 7, 2), len(lemma) + 1):
        fitting = families.get(lemma[cut:], ())
        splits = [(lemma[:cut], one) for one in fitting if cut + len(one.kept) >= SHORTEST_STEM]
        if splits:
            yield from splits
            return


@cache
def _endings() -> tuple[dict[str, list[_Family]], frozenset[str]]:
    """The families of each ending, and the words that belong to none."""
    rules, families = read_rules("forms"), defaultdict(list)
    for family in rules["families"]:
        shared = takewhile(lambda letters: len(set(letters)) == 1, zip(*family, strict=False))
        kept = "".join(letters[0] for letters in shared)
        for ending in family:
            families[ending].append(_Family(family, kept))
    grammar = " ".join(rules["parts"][part] for part in ("link", "article", "barrier", "copula"))
    return dict(families), frozenset(f"{rules['unrelated']} {grammar}".split())
