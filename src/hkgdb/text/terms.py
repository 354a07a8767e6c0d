"""Terms to look for, and the other ways in which notes spell them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from hkgdb.text.rulebook import read_rules
from hkgdb.vocabulary.concept import Concept

_POSSESSIVE = re.compile(r"(?<=\w)['’]s\b|(?<=s)['’](?!\w)")
# The noun that takes the plural: the last word, or the one before a preposition.
_HEAD = re.compile(r"[^\W\d_]{3,}(?= (?:of|in|on|with) |$)")
_PLURALS = (
    ("sis", "ses"),
    ("x", "xes"),
    ("ch", "ches"),
    ("sh", "shes"),
    ("ss", "sses"),
    ("us", "uses"),
    ("us", "i"),
    ("um", "a"),
    ("a", "ae"),
    ("y", "ies"),
    ("foot", "feet"),
    ("tooth", "teeth"),
)
# Short plurals are often other words in the singular: fits, piles, hives, shingles.
_SHORTEST_LONE_PLURAL = 7


@dataclass(frozen=True)
class Term:
    """A way to write a concept. An abbreviation is safe only in its ``exact_case``."""

    text: str
    concept: str
    kind: str = ""
    exact_case: bool = False


def concept_terms(concepts: Iterable[Concept]) -> Iterator[Term]:
    """The names, synonyms, lay terms and abbreviations of a vocabulary's concepts."""
    for concept in concepts:
        for text in (concept.name, *concept.synonyms, *concept.lay_terms):
            yield Term(text, concept.name, concept.kind, text in concept.abbreviations)
        for text in concept.abbreviations:
            yield Term(text, concept.name, concept.kind, exact_case=True)


def variants(term: Term) -> list[str]:
    """The term in the other number, without its possessive, and without its hyphens.

    >>> variants(Term("Bell's palsy", "facial palsy"))[:3]
    ['bell palsy', "bell's palsies", "bell's palsys"]
    """
    if term.exact_case:
        return [f"{term.text}s"] if len(term.text) > 2 and term.text.isupper() else []
    text = " ".join(term.text.lower().split())
    forms = list(dict.fromkeys([text, _POSSESSIVE.sub("", text), text.replace("-", "")]))
    return forms[1:] + [inflected for form in forms for inflected in _other_numbers(form)]


def denials(term: Term) -> list[str]:
    """Single words that deny the term, such as "nontender" and "afebrile"."""
    text = term.text.lower()
    if term.exact_case or not text.isalpha():
        return []
    prefixed = [f"non{text}"] if len(text) > 3 else []
    return prefixed + read_rules("words")["denials"].get(text, [])


def _other_numbers(text: str) -> list[str]:
    head = _HEAD.search(text)
    if not head:
        return []
    word = head.group()
    if not word.endswith("s") or word.endswith(("ss", "us", "is")):
        forms = [word.removesuffix(one) + many for one, many in _PLURALS if word.endswith(one)]
        forms += [] if word.endswith("s") else [f"{word}s"]
    elif len(text) >= _SHORTEST_LONE_PLURAL and word not in read_rules("words")["only_plural"]:
        forms = [word.removesuffix(many) + one for one, many in _PLURALS if word.endswith(many)]
        forms.append(word[:-1])
    else:
        return []
    return [text[: head.start()] + form + text[head.end() :] for form in forms]
