"""What entries say: a concept, where it stands, and how it is asserted."""

from collections import Counter
from dataclasses import dataclass, field, replace
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from hkgdb.core.arrays import Booleans, Integers
from hkgdb.core.columns import gathered

ConceptKey = tuple[str, str]  # A concept's kind and name.

CODED = -1  # The start and end of a mention that is a code, or the entry as a whole.


class Assertion(IntEnum):
    PRESENT = 0
    NEGATED = 1
    POSSIBLE = 2
    HYPOTHETICAL = 3
    HISTORICAL = 4
    FAMILY = 5


ASSERTIONS = tuple(assertion.name.lower() for assertion in Assertion)


@dataclass(frozen=True, eq=False)
class Mentions:
    """Columns with a row per mention, in the order of the entries, each by its position.

    ``start`` and ``end`` count the characters of the entry's text. ``concept`` is a position in
    ``concepts``, which has the most specific concept, never its ancestors. ``codes`` counts the
    coded findings that were read, and ``unmapped`` those with no concept, by code, tab and name.
    ``own_concepts`` are those of ``concepts`` that the vocabulary lacks.
    """

    entry: Integers
    start: Integers
    end: Integers
    concept: Integers
    assertion: NDArray[np.uint8]
    concepts: tuple[ConceptKey, ...]
    codes: int = 0
    unmapped: Counter[str] = field(default_factory=Counter)
    own_concepts: frozenset[ConceptKey] = frozenset()

    def __len__(self) -> int:
        return len(self.entry)

    def of_kind(self, *kinds: str) -> Booleans:
        return gathered(np.array([kind in kinds for kind, _ in self.concepts], bool), self.concept)

    def are(self, assertion: Assertion, kind: str | None = None) -> Booleans:
        """Which mentions have this assertion, and this kind if one is given."""
        chosen = self.assertion == np.uint8(assertion)
        return chosen & self.of_kind(kind) if kind and chosen.any() else chosen

    def counted(self) -> Booleans:
        """Which mentions a record counts: the present ones, and historical ones of diseases."""
        return self.are(Assertion.PRESENT) | self.are(Assertion.HISTORICAL, "disease")

    def take(self, rows: Booleans | Integers) -> "Mentions":
        if rows.dtype == bool and rows.all():
            return self
        return replace(
            self,
            entry=self.entry[rows],
            start=self.start[rows],
            end=self.end[rows],
            concept=self.concept[rows],
            assertion=self.assertion[rows],
        )


def no_mentions() -> Mentions:
    nothing = np.empty(0, np.int64)
    return Mentions(nothing, nothing, nothing, np.empty(0, np.int32), np.empty(0, np.uint8), ())


def joined_mentions(first: Mentions, second: Mentions) -> Mentions:
    """Two sets of mentions in the same entries, as one."""
    if not (len(first) or first.codes):
        return second
    numbers = {key: number for number, key in enumerate(first.concepts)}
    places = [numbers.setdefault(key, len(numbers)) for key in second.concepts]
    both = Mentions(
        np.append(first.entry, second.entry),
        np.append(first.start, second.start),
        np.append(first.end, second.end),
        np.append(first.concept, np.array(places, np.int32)[second.concept]),
        np.append(first.assertion, second.assertion),
        tuple(numbers),
        first.codes + second.codes,
        first.unmapped + second.unmapped,
        first.own_concepts | second.own_concepts,
    )
    return both.take(np.argsort(both.entry, kind="stable"))
