"""An index as a vocabulary reads it."""

import re
from collections.abc import Collection
from functools import cached_property, lru_cache
from weakref import proxy

import numpy as np

from hkgdb.annotation.annotator import Role
from hkgdb.cohorts.index.mentions import IndexMentions, MentionFinder
from hkgdb.cohorts.index.reader import Index, per_index
from hkgdb.core.arrays import Booleans
from hkgdb.core.mentions import ConceptKey, Mentions
from hkgdb.vocabulary.vocabulary import Vocabulary

_FEWEST_TOKENS_IN_A_NOTE = 12
_JOINED = re.compile(r" (and|or|with|without|not|before|after) |,")


class AnnotatedIndex:
    def __init__(self, index: Index, vocabulary: Vocabulary) -> None:
        self._index: Index = proxy(index)
        self._finder = MentionFinder(vocabulary, index.note_types)
        self.vocabulary, self.annotator = vocabulary, self._finder.annotator

    @cached_property
    def mentions(self) -> IndexMentions:
        return IndexMentions(self._index.segments, self._finder)

    def mentions_under(self, concepts: Collection[ConceptKey]) -> Mentions:
        """Of these concepts, and of their descendants."""
        below = (other for key in concepts for other in _descendants(self.vocabulary, key))
        return self.mentions.of(dict.fromkeys([*concepts, *below]))

    @cached_property
    def joined_names(self) -> list[str]:
        """Those of the core's concepts and the index's that hold a comma or a joining word."""
        names = [*(concept.name for concept in self.vocabulary.concepts), *self.mentions.names()]
        return list(filter(_JOINED.search, names))

    @cached_property
    def records_findings(self) -> Booleans:
        """The documents that may say that the patient has a disease or a symptom."""
        index, annotator = self._index, self.annotator
        roles = index.types.mapped(lambda type: annotator.role_of(type).value, Role.PROSE.value)
        # A long text may be a note, whatever its type.
        long = (roles == Role.SILENT.value) & (index.lengths >= _FEWEST_TOKENS_IN_A_NOTE)
        if long.any() and len(numbers := np.flatnonzero(long & (index.labels("codes").places < 0))):
            roles[numbers] = annotator.roles(index.read(numbers, ("type", "name", "text")))
        return roles < Role.TEST.value


@lru_cache(maxsize=4096)
def _descendants(vocabulary: Vocabulary, key: ConceptKey) -> list[ConceptKey]:
    return [concept.key for concept in vocabulary.descendants(key)]


@per_index
def _by_vocabulary(_index: Index) -> dict[str, AnnotatedIndex]:
    return {}


def annotated(index: Index, vocabulary: Vocabulary) -> AnnotatedIndex:
    known = _by_vocabulary(index)
    if vocabulary.digest not in known:
        known.clear()
        known[vocabulary.digest] = AnnotatedIndex(index, vocabulary)
    return known[vocabulary.digest]
