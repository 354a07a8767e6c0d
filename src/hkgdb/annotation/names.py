"""The concepts that some words name as a whole, or give the ontology id of."""

from itertools import chain

from hkgdb.core.concepts import CONCEPT_KINDS, ConceptKind
from hkgdb.vocabulary.concept import Concept
from hkgdb.vocabulary.vocabulary import Vocabulary


def named_concepts(vocabulary: Vocabulary, kind: ConceptKind, words: str) -> tuple[Concept, ...]:
    """A name with commas is several, if it is no concept as a whole and each part is one."""
    if whole := _of_kind(vocabulary, kind, words):
        return (whole,)
    listed = [_of_kind(vocabulary, kind, part) for part in words.split(",") if "," in words]
    return tuple(filter(None, listed)) if all(listed) else ()


def named_finding(vocabulary: Vocabulary, words: str) -> Concept | None:
    """A name that fits both a disease and a symptom is the disease."""
    return vocabulary.match(words) or vocabulary.match(words, "disease")


def kind_of(vocabulary: Vocabulary, words: str) -> str | None:
    of_each = (_of_kind(vocabulary, kind, words) for kind in CONCEPT_KINDS)
    concepts = chain([named_finding(vocabulary, words)], of_each)
    return next((concept.kind for concept in concepts if concept), None)


def _of_kind(vocabulary: Vocabulary, kind: ConceptKind, words: str) -> Concept | None:
    by_id = vocabulary.match_term(words, kind) if ":" in words else None
    return by_id or vocabulary.match(words, kind)
