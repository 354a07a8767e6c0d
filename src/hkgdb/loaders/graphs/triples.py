"""An RDF file in memory, looked up by property and then by subject."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

from hkgdb.core.errors import InputError
from hkgdb.loaders.graphs.statements import statements
from hkgdb.vocabulary.rdf_terms import expanded

Value = TypeVar("Value")


class Triples:
    """The union of a file's graphs. IRIs are text, and literals are Python values."""

    def __init__(self, path: Path) -> None:
        self.path = path
        # Nearly every property has one value, so the rest are kept apart to spare a list each.
        self._first: dict[str, dict[str, Any]] = defaultdict(dict)
        self._further: dict[str, dict[str, list[Any]]] = defaultdict(dict)
        for subject, predicate, value in statements(path):
            first = self._first[predicate].setdefault(subject, value)
            if first is not value and first != value:
                self._further[predicate].setdefault(subject, []).append(value)

    def properties(self) -> list[str]:
        return list(self._first)

    def statements(self, iri: str) -> Iterator[tuple[str, list[Any]]]:
        """Each subject of a property, with all of its values."""
        further = self._further[iri]
        return ((s, [first, *further.get(s, ())]) for s, first in self._first[iri].items())

    def values(self, iri: str, subjects: list[str]) -> list[Any]:
        """The one value of a property for each subject, or None."""
        if several := self._further[iri].keys() & subjects:
            raise self.error(f"<{min(several)}> has several values of <{iri}>. Keep one.")
        return list(map(self._first.get(iri, {}).get, subjects))

    def typed(self, curie: str, subjects: list[str], kind: type[Value]) -> list[Value | None]:
        """As ``values``, for a property whose values must be of one type."""
        values = self.values(expanded(curie), subjects)
        if others := set(map(type, values)) - {kind, type(None)}:
            wrong = next(s for s, v in zip(subjects, values, strict=True) if type(v) in others)
            raise self.error(f"<{wrong}> has the wrong type of {curie}. Export the graph again.")
        return values

    def one(self, subject: str | None, curie: str) -> Any:
        return self.values(expanded(curie), [subject])[0] if subject else None

    def text(self, subject: str | None, curie: str) -> str | None:
        """The one IRI or string."""
        return self.typed(curie, [subject], str)[0] if subject else None

    def whole_number(self, subject: str, curie: str) -> int | None:
        return self.typed(curie, [subject], int)[0]

    def all(self, subject: str, curie: str) -> list[str]:
        """Every IRI and string."""
        first = self._first.get(expanded(curie), {}).get(subject)
        further = self._further[expanded(curie)].get(subject, [])
        return list(dict.fromkeys(value for value in (first, *further) if type(value) is str))

    def subjects(self, curie: str, value: str) -> list[str]:
        """Those with this value of the property."""
        further = self._further[expanded(curie)]
        first = self._first.get(expanded(curie), {})
        return [s for s, found in first.items() if found == value or value in further.get(s, ())]

    def error(self, message: str) -> InputError:
        return InputError.at(self.path, None, message)
