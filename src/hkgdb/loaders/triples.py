"""An RDF file in memory, looked up by property and then by subject."""

import gzip
import re
import sys
import zlib
from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, BinaryIO, cast
from urllib.parse import unquote

import msgspec
import numpy as np
import pyoxigraph as ox

from hkgdb.core.errors import InputError
from hkgdb.core.rdf_terms import RDF_SUFFIXES, expanded, plain_suffix

MAX_DEPTH = 64

# Ours can be read as a stream. Saved again with its keys in another order, it is held whole.
OWN_JSON_LD = b'{"@context": {\n  "biolink"'

_STRINGS = re.compile(rb'"(?:[^"\\\n]++|\\.)*+"?')

_FORMATS = {
    "turtle": ox.RdfFormat.TURTLE,
    "ntriples": ox.RdfFormat.N_TRIPLES,
    "jsonld": ox.RdfFormat.JSON_LD,
    "rdfxml": ox.RdfFormat.RDF_XML,
    "trig": ox.RdfFormat.TRIG,
    "nquads": ox.RdfFormat.N_QUADS,
}

_READERS: dict[str, Callable[[str], Any]] = {
    expanded("xsd:double"): float,
    expanded("xsd:decimal"): float,
    expanded("xsd:float"): float,
    expanded("xsd:integer"): int,
    expanded("xsd:int"): int,
    expanded("xsd:long"): int,
    expanded("xsd:boolean"): lambda text: text in ("true", "1"),
    expanded("rdf:JSON"): msgspec.json.decode,
    expanded("hkg:escapedText"): unquote,
}


class Triples:
    """The union of a file's graphs. IRIs are text, and literals are Python values."""

    def __init__(self, path: Path) -> None:
        self.path = path
        # Nearly every property has one value, so the rest are kept apart to spare a list each.
        self._first: dict[str, dict[str, Any]] = defaultdict(dict)
        self._further: dict[str, dict[str, list[Any]]] = defaultdict(dict)
        for subject, predicate, value in _statements(path):
            first = self._first[predicate].setdefault(subject, value)
            if first is not value and first != value:
                self._further[predicate].setdefault(subject, []).append(value)

    def properties(self) -> list[str]:
        return list(self._first)

    def values(self, iri: str, subjects: list[str]) -> list[Any]:
        """The one value of a property for each subject, or None."""
        if several := self._further[iri].keys() & subjects:
            raise self.error(f"<{min(several)}> has several values of <{iri}>. Keep one.")
        return list(map(self._first.get(iri, {}).get, subjects))

    def one(self, subject: str | None, curie: str) -> Any:
        return self.values(expanded(curie), [subject])[0] if subject else None

    def all(self, subject: str, curie: str) -> list[Any]:
        first = self._first.get(expanded(curie), {})
        further = self._further[expanded(curie)].get(subject, [])
        return list(dict.fromkeys([first[subject], *further])) if subject in first else []

    def subjects(self, curie: str, value: str) -> list[str]:
        """Those with this value of the property."""
        further = self._further[expanded(curie)]
        first = self._first.get(expanded(curie), {})
        return [s for s, found in first.items() if found == value or value in further.get(s, ())]

    def error(self, message: str) -> InputError:
        return InputError.at(self.path, None, message)


def _statements(path: Path) -> Iterator[tuple[str, str, Any]]:
    syntax = _FORMATS[RDF_SUFFIXES[plain_suffix(path)]]
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            opening = stream.read(len(OWN_JSON_LD))
            stream.seek(0)
            _check_limits(cast(BinaryIO, stream), syntax)
            stream.seek(len(BOM_UTF8) if opening.startswith(BOM_UTF8) else 0)
            dialect = ox.RdfFormat.STREAMING_JSON_LD if opening == OWN_JSON_LD else syntax
            for subject, predicate, value, _ in ox.parse(cast(BinaryIO, stream), dialect):
                yield sys.intern(subject.value), predicate.value, _value(value)
    except SyntaxError as error:
        message = f"this cannot be read as {syntax.name} ({error.msg}). Export it again."
        raise InputError.at(path, error.lineno, message) from error
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise InputError.at(path, None, f"the file is damaged ({error}). Copy it again.") from error
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        message = f"a literal does not fit its datatype ({error}). Correct it."
        raise InputError.at(path, None, message) from error


def _check_limits(stream: BinaryIO, syntax: ox.RdfFormat) -> None:
    """The parser overflows its stack on deep nesting, and expands XML entities without bound."""
    opening, closing = (b"[{", b"]}") if syntax == ox.RdfFormat.JSON_LD else (b"<", b">")
    depth = 0
    while text := b"".join(stream.readlines(1 << 22)):
        if syntax == ox.RdfFormat.RDF_XML:
            if b"<!ENTITY" in text:
                raise SyntaxError("it declares XML entities, which hkgdb does not read")
        elif syntax == ox.RdfFormat.JSON_LD or b"<<" in text:
            marks = np.frombuffer(_STRINGS.sub(b"", text), np.uint8)
            opens, closes = np.isin(marks, list(opening)), np.isin(marks, list(closing))
            depths = depth + np.cumsum(np.where(opens[opens | closes], 1, -1))
            if depths.max(initial=0) > MAX_DEPTH:
                raise SyntaxError(f"it nests more than {MAX_DEPTH} deep")
            depth += opens.sum() - closes.sum()


def _value(node: Any) -> Any:
    if type(node) is ox.Literal:
        return _READERS.get(node.datatype.value, sys.intern)(node.value)
    return None if type(node) is ox.Triple else sys.intern(node.value)
