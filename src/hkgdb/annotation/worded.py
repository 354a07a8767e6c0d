"""The concepts in an entry's words, as the vocabulary's terms or the user's own find them."""

from __future__ import annotations

from collections.abc import Collection
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import NDArray

from hkgdb.core.arrays import Booleans
from hkgdb.core.mentions import Mentions
from hkgdb.text.digest import rules_digest
from hkgdb.vocabulary.vocabulary import Vocabulary

if TYPE_CHECKING:
    import pandas as pd

    from hkgdb.text.extractor import Extractor


class TextReader(Protocol):
    """Finds the mentions in the column ``text``. ``complaints`` marks the chief complaints."""

    @property
    def digest(self) -> str: ...
    def __call__(self, rows: pd.DataFrame, complaints: Booleans) -> Mentions: ...


class TermFinder:
    """Finds a vocabulary's terms, or an extractor's. ``nested`` adds those within longer ones."""

    def __init__(self, terms: Vocabulary | Extractor, nested: bool = False) -> None:
        self._terms, self._nested = terms, nested

    @property
    def digest(self) -> str:
        return f"terms {self._nested} {rules_digest()}"

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_extractor"}

    def __call__(
        self, rows: pd.DataFrame, complaints: Booleans, assertions: NDArray[np.uint8] | None = None
    ) -> Mentions:
        return self.find(rows["text"], complaints, assertions)

    def find(
        self,
        texts: Collection[str],
        complaints: Booleans,
        assertions: NDArray[np.uint8] | None = None,
    ) -> Mentions:
        """The same pass fills ``assertions`` with that of each byte of the texts."""
        found = self._extractor.mentions(texts, self._nested, complaints, assertions)
        used = np.bincount(found.concept) > 0
        concepts = tuple(self._extractor.concepts[i] for i in np.flatnonzero(used).tolist())
        numbers = np.cumsum(used, dtype=np.int32)[found.concept] - 1
        return Mentions(found.text, found.start, found.end, numbers, found.assertion, concepts)

    @cached_property
    def _extractor(self) -> Extractor:
        """Codes alone do not wait for the text kernels."""
        from hkgdb.text.extractor import Extractor

        terms = self._terms
        return Extractor.from_vocabulary(terms) if isinstance(terms, Vocabulary) else terms
