"""``Resources`` as lines of N-Quads, the form in which Oxigraph takes them fastest.

Lines are built a column at a time, and each distinct value once. Making a Python object for each
triple instead takes three times as long as the whole export.
"""

import math
from collections.abc import Callable, Iterable
from itertools import repeat

from pyoxigraph import Literal, NamedNode

from hkgdb.exports.markup import fits_xml, percent_escaped
from hkgdb.exports.resources import Cell, Iri, Resources, Term, Typed, for_each
from hkgdb.vocabulary.rdf_terms import expanded

# The subject's place in a statement. No literal or IRI holds it raw.
_SUBJECT = "\0"
_DOUBLE, _INTEGER = expanded("xsd:double"), expanded("xsd:integer")


def quads(resources: Resources, graph: Iri | None, *, for_xml: bool = False) -> str:
    """Without a ``graph``, the lines are N-Triples too."""
    end = f" <{graph}> .\n" if graph else " .\n"
    columns: list[Iterable[str]] = []
    for predicate, cells in resources.properties.items():
        spell = _speller(f"{_SUBJECT} <{expanded(predicate)}> ", end, for_xml)
        columns.append(for_each(spell, cells) if isinstance(cells, list) else repeat(spell(cells)))
    rows = zip(resources.subjects, map("".join, zip(*columns, strict=False)), strict=False)
    return "".join([lines.replace(_SUBJECT, f"<{subject}>") for subject, lines in rows])


def _speller(start: str, end: str, for_xml: bool) -> Callable[[Cell], str]:
    def statements(cell: Cell) -> str:
        if isinstance(cell, float):
            return f'{start}"{_digits(cell)}"^^<{_DOUBLE}>{end}'
        if isinstance(cell, tuple):
            return "".join(map(statements, cell))
        return "" if cell is None else f"{start}{_term(cell, for_xml)}{end}"

    return statements


def _term(value: Term, for_xml: bool) -> str:
    if isinstance(value, Iri):
        return f"<{value}>"
    if type(value) is int:
        return f'"{value}"^^<{_INTEGER}>'
    if for_xml and isinstance(value, str) and not fits_xml(value):
        value = Typed(percent_escaped(value), "hkg:escapedText")
    if isinstance(value, Typed):
        return str(Literal(value.text, datatype=NamedNode(expanded(value.datatype))))
    return str(Literal(value))


def _digits(number: float) -> str:
    """The fewest that give the double back exactly. With an exponent, Turtle writes it bare."""
    text = repr(number)
    if not math.isfinite(number):
        return text.upper()
    return text if "e" in text else f"{text}e0"
