"""The words of a list of terms, with the other forms that they take in notes.

Each word has three numbers, which ever more words share. Its *lemma* is the same in the singular
and the plural, its *stem* in "atrophy" and "atrophic", and its *root* in "renal" and "kidney".
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from enum import IntFlag, auto
from functools import cache
from itertools import chain, count
from os.path import commonprefix
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hkgdb.compute.kernels import kernel
from hkgdb.text.buffers import empty
from hkgdb.text.hashing import Keys, Rows, find_rows
from hkgdb.text.rulebook import read_rules
from hkgdb.text.strings import Strings
from hkgdb.text.tokens import Tokens, borders_of, tokenize
from hkgdb.vocabulary.names import grouped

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


def word_table(written: Iterable[str]) -> tuple[Keys, Words]:
    """A row for each of these words in small letters, each word of the rules, and their forms."""
    rules, forms = read_rules("forms"), _forms()
    groups = [group.split() for group in (*rules["sites"], *rules["synonyms"])]
    parts = {Part[name.upper()]: words.split() for name, words in rules["parts"].items()}
    listed = (word for words in (*groups, *parts.values()) for word in words)
    known = dict.fromkeys([*written, *listed])
    lemmas = {word: forms.lemma(word, known) for word in known}
    families = {lemma: forms.family(lemma) for lemma in lemmas.values()}
    stems = {lemma: stem for lemma, (stem, _) in families.items()}
    roots = {stems[lemmas[word]]: stems[lemmas[group[0]]] for group in groups for word in group}
    for word, lemma in list(lemmas.items()):
        for form in forms.inflections(word):
            lemmas.setdefault(form, lemma)
    for stem, relatives in families.values():
        for form in relatives:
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
    tokens = tokenize(Strings.of(lemmas))
    return np.append(np.uint64(0), tokens["key"][borders_of(tokens) + 1]), table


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


class _Forms:
    """The rules of ``rules/forms.toml`` for the other forms of a word."""

    def __init__(self, rules: Mapping[str, Any]) -> None:
        self._only_plural, self._british = frozenset(rules["only_plural"]), rules["british"]
        self._varies = re.compile("|".join(chain(*self._british))).search
        # Both by their last letter.
        self._to_plural = grouped((one[-1], (one, many)) for one, many in rules["plurals"])
        self._to_singular = grouped((many[-1], (many, one)) for one, many in rules["plurals"])
        # For each ending, what all endings of its family start with, and those endings.
        self._families = grouped(
            (ending, (commonprefix(family), tuple(family)))  # noqa: RUF071
            for family in rules["families"]
            for ending in family
        )
        self._longest_ending = max(map(len, self._families))
        grammar = (rules["parts"][part] for part in ("link", "article", "barrier", "copula"))
        self._unrelated = frozenset(" ".join([rules["unrelated"], *grammar]).split())

    def lemma(self, word: str, known: Collection[str]) -> str:
        """The singular, in American spelling."""
        if len(word) <= 3 or not word.isalpha() or word in self._only_plural:
            return word
        for american, british in self._british if self._varies(word) else ():
            word = word.replace(british, american)
        for singular in _with_other_ending(word, self._to_singular):
            if singular in known:
                return singular
        return word[:-1] if _is_plural(word) else word

    def inflections(self, word: str) -> list[str]:
        """The word in the other number and the other spelling."""
        if len(word) < 3 or not word.isalpha():
            return []
        if _is_plural(word):
            forms = [*_with_other_ending(word, self._to_singular), word[:-1]]
        else:
            forms = _with_other_ending(word, self._to_plural)
            forms += [] if word.endswith("s") else [f"{word}s"]
        for pair in self._british if self._varies(word) else ():
            if pair[0] in word or pair[1] in word:
                old, new = pair[::-1] if pair[1] in word else pair
                forms += [form.replace(old, new) for form in (word, *forms)]
        return forms

    def family(self, lemma: str) -> tuple[str, list[str]]:
        """The stem that is left without the longest ending, and the words with other endings."""
        if lemma.isalpha() and lemma not in self._unrelated:
            for cut in range(max(len(lemma) - self._longest_ending, 2), len(lemma) + 1):
                if families := self._families.get(lemma[cut:]):
                    base = lemma[:cut]
                    if fitting := [one for one in families if len(base + one[0]) >= SHORTEST_STEM]:
                        forms = [base + ending for _, endings in fitting for ending in endings]
                        return base + fitting[0][0], forms
        return lemma, []


@cache
def _forms() -> _Forms:
    return _Forms(read_rules("forms"))


def _with_other_ending(word: str, changes: Mapping[str, Iterable[tuple[str, str]]]) -> list[str]:
    return [word[: -len(old)] + new for old, new in changes.get(word[-1], ()) if word.endswith(old)]


def _is_plural(word: str) -> bool:
    return word.endswith("s") and not word.endswith(("ss", "us", "is"))
