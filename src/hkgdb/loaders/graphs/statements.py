"""The statements of an RDF file in any syntax."""

import sys
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from io import BufferedReader
from pathlib import Path
from typing import Any, cast
from urllib.parse import unquote

import msgspec
import pyoxigraph as ox

from hkgdb.core.errors import InputError
from hkgdb.loaders.graphs.nesting import checked_length
from hkgdb.loaders.graphs.packed_graphs import FREE_BYTES
from hkgdb.loaders.tables.grid import decompressed, format_suffix
from hkgdb.vocabulary.rdf_terms import RDF_SUFFIXES, SYNTAXES, expanded

MAX_EXPANSION = 50  # Our Turtle grows about fivefold.


def statements(path: Path) -> Iterator[tuple[str, str, Any]]:
    """Subject, property and value. IRIs and blank nodes are text, and literals Python values."""
    syntax = ox.RdfFormat.from_media_type(SYNTAXES[RDF_SUFFIXES[format_suffix(path)]])
    assert syntax
    try:
        room = FREE_BYTES + MAX_EXPANSION * checked_length(path, syntax)
        with decompressed(path) as stream:
            if cast(BufferedReader, stream).peek(len(BOM_UTF8)).startswith(BOM_UTF8):
                stream.read(len(BOM_UTF8))
            yield from _parsed(path, ox.parse(stream, syntax), room)
    except SyntaxError as error:
        message = f"this cannot be read as {syntax.name} ({error.msg[:300]}). Export it again."
        raise InputError.at(path, error.lineno, message) from error
    except MemoryError as error:  # Oxigraph's word for a literal or IRI of over 16 MB.
        raise InputError.at(path, None, f"this is too large to read ({error}).") from error


def _parsed(path: Path, quads: Iterator[ox.Quad], room: int) -> Iterator[tuple[str, str, Any]]:
    """A long prefix swells a file as compression does, so the expanded text is counted."""
    for subject, predicate, node, _ in quads:
        about, iri, text = subject.value, predicate.value, getattr(node, "value", "")
        if (room := room - len(about) - len(iri) - len(text)) < 0:
            raise SyntaxError(f"its prefixes make it over {MAX_EXPANSION} times as long")
        if type(node) is not ox.Triple:
            read = _READERS.get(node.datatype.value) if type(node) is ox.Literal else None
            try:
                value = read(text) if read else sys.intern(text)
            except (ValueError, msgspec.DecodeError, RecursionError) as error:
                message = f"a literal does not fit its datatype ({str(error)[:100]}). Correct it."
                raise InputError.at(path, None, message) from error
            yield sys.intern(about), iri, value


def _whole_number(text: str) -> int:
    if not -(2**63) <= (number := int(text)) < 2**63:
        raise ValueError("the number needs more than 64 bits")
    return number


_READERS: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys(map(expanded, ("xsd:double", "xsd:decimal", "xsd:float")), float),
    **dict.fromkeys(map(expanded, ("xsd:integer", "xsd:int", "xsd:long")), _whole_number),
    expanded("xsd:boolean"): lambda text: text in ("true", "1"),
    expanded("rdf:JSON"): msgspec.json.decode,
    expanded("hkg:escapedText"): unquote,
}
