"""Finding things by name, as people write names."""

import gc
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import TypeVar

from hkgdb.core.concepts import name_key

Named = TypeVar("Named")

_MARKS = re.compile(r"[\u0300-\u036f]|'s\b|'")
_WORD = re.compile(r"[^\W_]+|[+<>%?]")
_PLURAL = re.compile(r"(?<=ch|sh|ss)es?$|(?<=\w\w[^s])s$")
_BRITISH = re.compile(r"(?<=[a-z])[ao](?=e[mdsa])|^o(?=e[ds])|(?<=[md]o)u(?=r$)")
_FILLERS = frozenset({"of", "the", "in", "on", "nos", "unspecified"})
_MOST_WORDS_WITHIN = 4
_MOST_NAMES = 1 << 19  # Building the vocabulary asks for each of its names several times.


@lru_cache(maxsize=_MOST_NAMES)
def spelling_key(name: str) -> str:
    """A name without accents, punctuation, possessives, plurals and British spellings.

    >>> spelling_key("Ménière’s  Diseases"), spelling_key("anaemia")
    ('meniere disease', 'anemia')
    """
    plain = name.lower() if name.isascii() else unicodedata.normalize("NFKD", name_key(name))
    if "'" in plain or not plain.isascii():
        plain = _MARKS.sub("", plain)
    return " ".join(map(_singular, _WORD.findall(plain)))


@lru_cache(maxsize=_MOST_NAMES)
def word_set_key(name: str) -> str:
    """As ``spelling_key``, and without word order, for the inverted names of thesauri.

    >>> word_set_key("Pain, Chest") == word_set_key("pain in the chest")
    True
    """
    return " ".join(sorted(set(spelling_key(name).split()) - _FILLERS))


@contextmanager
def indexing_many_names() -> Iterator[None]:
    """Spare a large build the garbage collector's passes, and free its keys afterwards."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        for keys in (spelling_key, word_set_key, _singular):
            keys.cache_clear()
        if collecting:
            gc.enable()


@lru_cache(maxsize=1 << 16)
def _singular(word: str) -> str:
    stem = word[:-3] + "y" if word.endswith("ies") else _PLURAL.sub("", word)
    return _BRITISH.sub("", stem)


def keys_within(key: str, things: Mapping[str, Named]) -> Iterator[Named]:
    """The things whose spelling keys a reader would find in this one, the longest first.

    >>> list(keys_within("acute chest pain", {"chest pain": 1, "pain": 2}))
    [1]
    """
    words, start = key.split(), 0
    while start < len(words):
        for stop in range(min(len(words), start + _MOST_WORDS_WITHIN), start, -1):
            if (part := " ".join(words[start:stop])) in things:
                yield things[part]
                break
        start = stop  # With no match, that is the next word.


def only(things: Sequence[Named]) -> Named | None:
    """The one thing, or None if there are several or none."""
    return things[0] if len(things) == 1 else None


def grouped(pairs: Iterable[tuple[str, Named]]) -> dict[str, tuple[Named, ...]]:
    """The distinct things under each key, in order."""
    groups: dict[str, dict[Named, None]] = {}
    for key, thing in pairs:
        groups.setdefault(key, {})[thing] = None
    return {key: tuple(things) for key, things in groups.items()}
