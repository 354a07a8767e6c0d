"""Turtle, and TriG, which is Turtle with a block per named graph."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import repeat

from hkgdb.exports.resources import Iri, Resources, Term, Typed
from hkgdb.exports.syntaxes.syntax import Abbreviations, Syntax, lexical, quoted, rows

_NEXT = " ;\n    "
_LONGEST_LIST = 80


class Turtle(Syntax):
    def __init__(self, prefixes: Mapping[str, str]) -> None:
        super().__init__(prefixes)
        self._short = Abbreviations(prefixes, r"[A-Za-z0-9_%][A-Za-z0-9_%:.-]*(?<!\.)")

    def head(self) -> str:
        return "".join(f"@prefix {prefix}: <{iri}> .\n" for prefix, iri in self.prefixes.items())

    def resources(self, resources: Resources) -> str:
        first, *others = self.statements(resources)
        subjects = (f"\n{self._iri(subject)} " for subject in resources.subjects)
        opening = (statement.removeprefix(_NEXT) for statement in first)
        return "".join(rows(subjects, opening, *others, repeat(" .\n")))

    def statement(self, predicate: str, objects: tuple[Term, ...]) -> str:
        verb = "a" if predicate == "rdf:type" else predicate
        if len(objects) == 1:
            return f"{_NEXT}{verb} {self._term(objects[0])}"
        terms = list(map(self._term, objects))
        separator = ", " if sum(map(len, terms)) < _LONGEST_LIST else ",\n        "
        return f"{_NEXT}{verb} {separator.join(terms)}"

    def _iri(self, iri: str) -> str:
        return self._short(iri) or f"<{iri}>"

    def _term(self, value: Term) -> str:
        if isinstance(value, str):
            return self._iri(value) if isinstance(value, Iri) else quoted(value)
        text, datatype = lexical(value)
        bare = not isinstance(value, Typed) and not text.endswith("INF")
        return text if bare else f"{quoted(text)}^^{datatype}"


class TriG(Turtle):
    def graph(self, name: Iri, description: Iterable[Resources]) -> Iterator[str]:
        yield f"\n{self._iri(name)} {{\n"
        yield from super().graph(name, description)
        yield "\n}\n"
