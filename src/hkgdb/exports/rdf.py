"""Graphs as RDF, in any of the syntaxes that Oxigraph writes."""

import io
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import IO

from pyoxigraph import RdfFormat, parse, serialize

from hkgdb.core.graph import Graph
from hkgdb.exports.description import Presentation, describe
from hkgdb.exports.iris import graph_iri, prefixes
from hkgdb.exports.quads import quads
from hkgdb.exports.resources import Iri, Resources
from hkgdb.exports.text_files import output
from hkgdb.storage.files import StrPath, replacing
from hkgdb.vocabulary.rdf_terms import SYNTAXES

SCHEMA_FOLDER = Path(__file__).with_name("schema")


def write_rdf(
    graphs: Sequence[Graph], path: StrPath, syntax: str, presentation: Presentation
) -> None:
    """Graphs go out as they are: apply ``shareable`` first."""
    with replacing(path) as draft, output(draft) as sink:
        _write_graphs(graphs, sink, syntax, presentation)


def rdf_text(graphs: Sequence[Graph], syntax: str, presentation: Presentation) -> str:
    """What ``write_rdf`` would write."""
    _write_graphs(graphs, sink := io.BytesIO(), syntax, presentation)
    return sink.getvalue().decode()


def write_resources(
    graphs: Iterable[tuple[Iri, Iterable[Resources]]],
    sink: IO[bytes],
    syntax: str,
    namespaces: dict[str, str],
) -> None:
    """Only TriG and N-Quads name the graphs. Elsewhere their triples are joined."""
    named = syntax in ("trig", "nquads")
    pieces = (
        quads(resources, name if named else None, for_xml=syntax == "rdfxml").encode()
        for name, description in graphs
        for resources in description
        if resources.subjects
    )
    batches = (parse(piece, RdfFormat.N_QUADS, lenient=True) for piece in pieces)
    if syntax in ("ntriples", "nquads"):
        sink.writelines(pieces)
    elif syntax == "jsonld":
        # Oxigraph would put a file of any size on one line.
        for place, batch in enumerate(batches):
            sink.write(b",\n" if place else b"[")
            sink.write((serialize(batch, format=RdfFormat.JSON_LD) or b"")[1:-1])
        sink.write(b"]\n")
    else:
        format = RdfFormat.from_media_type(SYNTAXES[syntax])
        serialize(chain.from_iterable(batches), sink, format, prefixes=namespaces)


def _write_graphs(
    graphs: Sequence[Graph], sink: IO[bytes], syntax: str, presentation: Presentation
) -> None:
    base = presentation.base_iri
    ordered = sorted(graphs, key=lambda graph: graph.name)
    described = ((graph_iri(graph, base), describe(graph, presentation)) for graph in ordered)
    write_resources(described, sink, syntax, prefixes(base, graphs))
