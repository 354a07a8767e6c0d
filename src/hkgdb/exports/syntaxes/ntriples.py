"""N-Triples, and N-Quads, which adds the graph's name to each line."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import repeat

from hkgdb.core.rdf_terms import expanded
from hkgdb.exports.resources import Iri, Resources, Term
from hkgdb.exports.syntaxes.syntax import Syntax, lexical, quoted, rows

# Holds the subject's place in a line. Literals escape it and IRIs cannot hold it.
_SUBJECT = "\0"

_expanded = cache(expanded)


class NTriples(Syntax):
    _end = " .\n"

    def resources(self, resources: Resources) -> str:
        lines = rows(*self.statements(resources))
        return "".join(map(str.replace, lines, repeat(_SUBJECT), resources.subjects))

    def statement(self, predicate: str, objects: tuple[Term, ...]) -> str:
        start = f"<{_SUBJECT}> <{_expanded(predicate)}> "
        return start + (self._end + start).join(map(_term, objects)) + self._end


class NQuads(NTriples):
    def graph(self, name: Iri, description: Iterable[Resources]) -> Iterator[str]:
        self._end = f" <{name}> .\n"
        return super().graph(name, description)


def _term(value: Term) -> str:
    if isinstance(value, str):
        return f"<{value}>" if isinstance(value, Iri) else quoted(value)
    text, datatype = lexical(value)
    return f"{quoted(text)}^^<{_expanded(datatype)}>"
