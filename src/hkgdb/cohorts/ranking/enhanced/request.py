"""A request taken apart: the words and concepts that it asks for, and what the graphs add."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from enum import Enum, auto

import numpy as np

from hkgdb.annotation.annotator import Annotator
from hkgdb.cohorts.index.matching import plain_words, stem
from hkgdb.cohorts.index.postings import AFFIRMED, NEGATED, plain_states
from hkgdb.cohorts.index.tokens import character_spans, number_terms, tokenize
from hkgdb.cohorts.ranking.enhanced.knowledge import Knowledge
from hkgdb.cohorts.ranking.enhanced.wording import word_weight
from hkgdb.core.arrow import as_arrow
from hkgdb.core.mentions import Assertion, ConceptKey
from hkgdb.text.batches import visible_texts
from hkgdb.text.strings import Strings

CONCEPT_WEIGHT = 0.5
SYMPTOM_WEIGHT = 0.3
EXPLANATION_WEIGHT = 6.0

_TO_THE_FULL_STOP = r"(.*?)(?=[.;](?:\s|\Z)|\n|\Z)"
# A heading reaches to the next list of inclusions; a verb, to the end of its sentence or clause.
_EXCLUSION = re.compile(
    r"\bexclusions?\b(?: criteri\w+|(?=\s*:))(.*?)(?=\binclusions?\b|\Z)"
    rf"|\b(?:exclud(?:e|ing)|except)\b{_TO_THE_FULL_STOP}"
    r"|(?P<clause>\b(?:(?:who|that)(?: \w+)? (?:not|never)|but not|not (?:on|taking|treated))\b"
    r".*?(?=[.;](?:\s|\Z)|\n|\Z|\b(?:but|who|and (?:ha[sd]|have|are|were|take))\b))",
    re.IGNORECASE | re.DOTALL,
)
_CASE = re.compile(r"\d[ -]*(?:(?:year|month|week|day|yr)s?[ -]old\b(?! or| and)|y/?o\b)", re.I)
# What is negated after these is a condition, unless the request describes one patient's case.
_CONDITION = re.compile(
    rf"\b(?:without|(?:but|and|with) no|(?:who|that) ha[sd]?(?:ve)? no)\b{_TO_THE_FULL_STOP}",
    re.IGNORECASE | re.DOTALL,
)


class Role(Enum):
    ASKED = auto()
    UNWANTED = auto()
    EXCLUDED = auto()
    RELATED = auto()


@dataclass(frozen=True)
class Part:
    """Something to look for, in one ``state``: any form of ``words``, or one of ``concepts``.

    ``within`` is the name of a concept that the one word belongs to, and its place there.
    ``need`` is its share in meeting the whole request. A concept is met whole, not word by word.
    ``sign_of`` is the requested disease of which it is a symptom.
    """

    weight: float
    words: tuple[str, ...] = ()
    concepts: tuple[ConceptKey, ...] = ()
    state: int = AFFIRMED
    within: tuple[tuple[str, ...], int] | None = None
    role: Role = Role.ASKED
    need: float = 0
    sign_of: ConceptKey | None = None


@dataclass
class _Word:
    """Of the request, with the characters that its token spans."""

    text: str
    start: int
    end: int
    state: int
    excluded: bool = False
    concepts: list[ConceptKey] = field(default_factory=list)
    within: tuple[tuple[str, ...], int] | None = None


def read_request(
    text: str, annotator: Annotator, knowledge: Knowledge, settled: Collection[str] = ()
) -> list[Part]:
    """What is said of the family is sought there. What is negated or excluded is unwanted.

    The ``settled`` words are met in another way, as "children" is by the age.
    """
    text = visible_texts(Strings.of([text]).to_arrow())[0].as_py()
    words = _words(text)
    _name_concepts(text, words, annotator, knowledge)
    words = [word for word in words if word.concepts or word.text not in settled] or words
    parts = list(_own_parts(words, knowledge))
    if any(part.state != NEGATED and part.weight >= 1 for part in parts):
        parts = [_unwanted(part) if part.state == NEGATED else part for part in parts]
    else:
        parts = [replace(part, role=Role.ASKED) for part in parts]
    return parts + list(_related_parts(parts, knowledge))


def concept_part(concept: ConceptKey, knowledge: Knowledge, weight: float = 1) -> Part:
    return Part(weight, knowledge.own_words.get(concept, ()), (concept,))


def _unwanted(part: Part) -> Part:
    role = Role.EXCLUDED if part.role == Role.EXCLUDED else Role.UNWANTED
    return replace(part, state=AFFIRMED, role=role)


def _own_parts(words: list[_Word], knowledge: Knowledge) -> Iterator[Part]:
    """A part per stem and per concept. A word of a concept is also met by its synonyms."""
    speaks = any(word_weight(word.text) or word.concepts for word in words)
    parts: dict[tuple[str, int], Part] = {}
    roles: dict[tuple[ConceptKey, int], Role] = {}
    for word in words:
        role = Role.EXCLUDED if word.excluded else Role.ASKED
        roles |= {(concept, word.state): role for concept in word.concepts}
        if (weight := word_weight(word.text)) or not speaks:
            new = Part(0, (word.text,), state=word.state, within=word.within, role=role)
            before = parts.get((stem(word.text), word.state), new)
            total = before.weight + (weight or 1)
            concepts = tuple(dict.fromkeys([*before.concepts, *word.concepts]))
            need = 0 if concepts else min(total, 1)
            parts[stem(word.text), word.state] = replace(
                before, weight=total, concepts=concepts, need=need
            )
    yield from parts.values()
    # Words that name a disease and a symptom alike are one thing to meet.
    alike = defaultdict(list)
    for (concept, state), role in roles.items():
        first = next(word.start for word in words if concept in word.concepts)
        alike[first, state].append((concept, role))
    for (_, state), named in alike.items():
        for concept, role in named:
            part = concept_part(concept, knowledge, CONCEPT_WEIGHT)
            yield replace(part, state=state, role=role, need=1 / len(named))


def _words(text: str) -> list[_Word]:
    strings = Strings.of([text])
    tokens = tokenize(strings)
    terms, numbers = number_terms(strings, tokens)
    states = plain_states(strings, tokens)
    starts, ends = character_spans(strings, tokens)
    skipped, excluded = np.zeros((2, len(states)), bool)
    for condition in () if _CASE.search(text) else _CONDITION.finditer(text):
        excluded[slice(*np.searchsorted(starts, condition.span()))] = True
    for exclusion in _EXCLUSION.finditer(text):
        inside = slice(*np.searchsorted(starts, exclusion.span()))
        twice_denied = (states[inside] >= NEGATED) & (not exclusion["clause"])
        skipped[inside], states[inside], excluded[inside] = twice_denied, NEGATED, True
    excluded &= states == NEGATED
    return [
        _Word(word, starts[token], ends[token], int(states[token]), excluded[token])
        for token, term in enumerate(terms.take(as_arrow(numbers)).to_pylist())
        for word in (() if skipped[token] else plain_words(term))
    ]


def _name_concepts(
    text: str, words: list[_Word], annotator: Annotator, knowledge: Knowledge
) -> None:
    """Give each word the concepts that it helps to name, whose words come into one state."""
    found = annotator.texts([text])
    starts, ends = [word.start for word in words], [word.end for word in words]
    firsts, stops = np.searchsorted(ends, found.start, "right"), np.searchsorted(starts, found.end)
    mentions = zip(firsts, stops, found.concept, found.assertion, strict=True)
    # In "breast or prostate cancer", a word belongs to the shortest name that has it.
    for first, stop, number, assertion in sorted(mentions, key=lambda m: m[1] - m[0]):
        own = words[first:stop]
        # A concept is denied only as a whole: "no appetite" is a symptom.
        state, name = min((word.state for word in own), default=0), tuple(w.text for w in own)
        for place, word in enumerate(own):
            word.state, word.excluded = state, word.excluded and state == NEGATED
            # A word such as "afebrile" is sought as it stands, not as the concept that it denies.
            is_meant = assertion != Assertion.NEGATED or state >= NEGATED
            if is_meant and (not word.within or len(word.within[0]) == len(name)):
                word.concepts.append(found.concepts[number])
                word.within = name, place
    stems = [stem(word.text) for word in words]
    for size in range(1, knowledge.longest_own_name + 1):
        for first in range(len(words) - size + 1):
            if concept := knowledge.own_concept(stems[first : first + size]):
                for word in words[first : first + size]:
                    word.concepts.append(concept)


def _related_parts(parts: list[Part], knowledge: Knowledge) -> Iterator[Part]:
    """The symptoms of the diseases asked for, and the diseases that would explain the symptoms."""
    stated = [part for part in parts if part.concepts and part.need]
    asked = [p.concepts[0] for p in stated if p.role == Role.ASKED and p.state == AFFIRMED]
    unwanted = {part.concepts[0] for part in stated if part.role != Role.ASKED}
    related = [
        replace(concept_part(symptom, knowledge, SYMPTOM_WEIGHT * importance), sign_of=disease)
        for disease in asked
        if disease[0] == "disease"
        for symptom, importance in knowledge.symptoms_of(disease).items()
    ]
    related += [
        concept_part(disease, knowledge, EXPLANATION_WEIGHT * probability)
        for disease, probability in knowledge.explanations(asked).items()
    ]
    return (replace(p, role=Role.RELATED) for p in related if p.concepts[0] not in unwanted)
