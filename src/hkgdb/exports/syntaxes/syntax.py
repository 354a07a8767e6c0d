"""What the syntaxes share: text is built a column at a time, and each distinct value once."""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import repeat

from hkgdb.exports.resources import Cell, Iri, Resources, Term, Typed, for_each

_NEEDS_ESCAPE = re.compile(r'[\x00-\x1f"\\\x7f\x85\u2028\u2029]')
_SHORT_ESCAPES = {'"': r"\"", "\\": r"\\", "\n": r"\n", "\r": r"\r", "\t": r"\t"}


class Syntax(ABC):
    """One file's spelling. ``prefixes`` maps each prefix to its namespace."""

    def __init__(self, prefixes: Mapping[str, str]) -> None:
        self.prefixes = prefixes

    def document(self, graphs: Iterable[tuple[Iri, Iterable[Resources]]]) -> Iterator[str]:
        """The text of a file that holds these named graphs, in pieces."""
        yield self.head()
        for name, description in graphs:
            yield from self.graph(name, description)
        yield self.tail()

    def head(self) -> str:
        return ""

    def tail(self) -> str:
        return ""

    def graph(self, name: Iri, description: Iterable[Resources]) -> Iterator[str]:
        """Without a place for its name, a graph's triples join those of the others."""
        return map(self.resources, description)

    @abstractmethod
    def resources(self, resources: Resources) -> str:
        """The text of a table of resources."""

    @abstractmethod
    def statement(self, predicate: str, objects: tuple[Term, ...]) -> str:
        """A property and its values, without the subject."""

    def statements(self, resources: Resources) -> list[Iterable[str]]:
        """For each property, its statement about each subject; empty text where there is none."""
        return [
            self._column(predicate, column)
            if isinstance(column, list)
            else repeat(self._cell(predicate, column), len(resources.subjects))
            for predicate, column in resources.properties.items()
        ]

    def _column(self, predicate: str, cells: list[Cell]) -> list[str]:
        if not any(type(cell) is float for cell in cells[:8]):
            return for_each(partial(self._cell, predicate), cells)
        # Doubles seldom repeat, but their statements differ only in the digits.
        before, _, after = self.statement(predicate, (0.5,)).partition(_digits(0.5))
        return [
            f"{before}{_digits(cell)}{after}"
            if type(cell) is float and math.isfinite(cell)
            else self._cell(predicate, cell)
            for cell in cells
        ]

    def _cell(self, predicate: str, cell: Cell) -> str:
        if isinstance(cell, tuple):
            return self.statement(predicate, cell) if cell else ""
        return "" if cell is None else self.statement(predicate, (cell,))


class Abbreviations:
    """Shortens the IRIs whose local part matches ``local`` to prefixed names."""

    def __init__(self, prefixes: Mapping[str, str], local: str) -> None:
        self._prefixes = {namespace: prefix for prefix, namespace in prefixes.items()}
        longest_first = sorted(self._prefixes, key=len, reverse=True)
        self._pattern = re.compile(f"({'|'.join(map(re.escape, longest_first))})({local})")

    def __call__(self, iri: str) -> str | None:
        found = self._pattern.fullmatch(iri)
        return f"{self._prefixes[found[1]]}:{found[2]}" if found else None


def rows(*columns: Iterable[str]) -> Iterator[str]:
    """Each row's pieces, joined."""
    return map("".join, zip(*columns, strict=False))


def lexical(value: bool | int | float | Typed) -> tuple[str, str]:
    """A literal's text and datatype."""
    if isinstance(value, float):
        return _digits(value) if math.isfinite(value) else repr(value).upper(), "xsd:double"
    if isinstance(value, Typed):
        return value.text, value.datatype
    if isinstance(value, bool):
        return str(value).lower(), "xsd:boolean"
    return str(value), "xsd:integer"


def quoted(text: str) -> str:
    """A string on one line, as Turtle, N-Triples and JSON all spell it."""
    return f'"{_NEEDS_ESCAPE.sub(_escape, text)}"'


def _digits(number: float) -> str:
    """The fewest that give the double back exactly. Without an exponent, Turtle reads a decimal."""
    text = repr(number)
    return text if "e" in text else f"{text}e0"


def _escape(found: re.Match[str]) -> str:
    return _SHORT_ESCAPES.get(found[0]) or f"\\u{ord(found[0]):04X}"
