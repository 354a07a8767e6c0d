"""JSON-LD with its context inline, so that reading it needs no network. One resource a line.

"@type" is always the first key, as the streaming profile asks, so readers need not hold the file.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from itertools import repeat

from hkgdb.exports.resources import Iri, Resources, Term
from hkgdb.exports.syntaxes.syntax import Abbreviations, Syntax, lexical, quoted, rows


class JsonLd(Syntax):
    def __init__(self, prefixes: Mapping[str, str]) -> None:
        # JSON-LD 1.1 takes a term for a prefix only if its IRI ends in a delimiter.
        super().__init__({p: iri for p, iri in prefixes.items() if iri.endswith(("/", "#"))})
        self._short = Abbreviations(self.prefixes, ".+")

    def document(self, graphs: Iterable[tuple[Iri, Iterable[Resources]]]) -> Iterator[str]:
        pieces = super().document(graphs)
        yield next(pieces)
        yield next(pieces).removeprefix(",")
        yield from pieces

    def head(self) -> str:
        return f'{{"@context": {json.dumps(self.prefixes, indent=2)},\n"@graph": ['

    def tail(self) -> str:
        return "\n]}\n"

    def resources(self, resources: Resources) -> str:
        subjects = (f'"@id": {self._iri(subject)}' for subject in resources.subjects)
        statements = self.statements(resources)
        types = [statements.pop(0)] if "rdf:type" in resources.properties else []
        return "".join(rows(repeat(",\n{"), *types, subjects, *statements, repeat("}")))

    def statement(self, predicate: str, objects: tuple[Term, ...]) -> str:
        typed = predicate == "rdf:type"
        values = ", ".join(map(self._iri if typed else self._term, objects))
        value = values if len(objects) == 1 else f"[{values}]"
        return f'"@type": {value}, ' if typed else f', "{predicate}": {value}'

    def _iri(self, iri: Term) -> str:
        return f'"{self._short(str(iri)) or iri}"'

    def _term(self, value: Term) -> str:
        if isinstance(value, str):
            return f'{{"@id": {self._iri(value)}}}' if isinstance(value, Iri) else quoted(value)
        text, datatype = lexical(value)
        # Processors round a JSON number to 16 digits, and read a whole one as an integer.
        if isinstance(value, int) and abs(value) < 10**15:
            return text
        return f'{{"@type": "{datatype}", "@value": {quoted(text)}}}'
