"""GraphML, for Gephi, Cytoscape, yEd and igraph."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import repeat
from typing import Any

import pandas as pd

from hkgdb.core.graph import Graph
from hkgdb.exports.biolink import known_links
from hkgdb.exports.flat import graph_facts, node_table
from hkgdb.exports.iris import Iris
from hkgdb.exports.markup import DECLARATION, xml_text
from hkgdb.exports.resources import batches, cell_text, cells, for_each, further_columns
from hkgdb.exports.text_files import write_text
from hkgdb.storage.files import StrPath, replacing
from hkgdb.vocabulary.rdf_terms import DEFAULT_BASE_IRI

_TYPES = {bool: "boolean", int: "long", float: "double"}


def write_graphml(graph: Graph, path: StrPath) -> None:
    """Graphs go out as they are: apply ``shareable`` first."""
    with replacing(path) as draft:
        write_text(_document(graph), draft)


def _document(graph: Graph) -> Iterator[str]:
    slugs = Iris(graph, DEFAULT_BASE_IRI).slugs
    nodes = node_table(graph, known_links(graph))
    facts = pd.DataFrame([graph_facts(graph)])
    edges = graph.edges
    edge_columns = further_columns(edges, ["disease", "symptom"])
    yield f'{DECLARATION}<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    yield from _keys("graph", facts)
    yield from _keys("node", nodes)
    yield from _keys("edge", edges[edge_columns])
    yield '<graph edgedefault="directed">\n'
    yield from _rows(*_data("graph", facts), ["\n"])
    for batch in batches(nodes):
        names = zip(batch["kind"], batch["name"], strict=True)
        tags = (f'<node id="{kind}:{slugs[kind][name]}">' for kind, name in names)
        yield "".join(_rows(tags, *_data("node", batch), repeat("</node>\n")))
    for batch in batches(edges):
        tags = (
            f'<edge source="disease:{slugs["disease"][d]}" target="symptom:{slugs["symptom"][s]}">'
            for d, s in zip(batch["disease"].tolist(), batch["symptom"].tolist(), strict=True)
        )
        yield "".join(_rows(tags, *_data("edge", batch[edge_columns]), repeat("</edge>\n")))
    yield "</graph>\n</graphml>\n"


def _rows(*columns: Iterable[str]) -> Iterator[str]:
    return map("".join, zip(*columns, strict=False))


def _keys(scope: str, table: pd.DataFrame) -> Iterator[str]:
    for place, (name, column) in enumerate(table.items()):
        sample = cells(column.dropna().head(1))
        value_type = _TYPES.get(type(sample[0]), "string") if sample else "string"
        attribute = f'attr.name="{xml_text(str(name))}" attr.type="{value_type}"'
        yield f'<key id="{scope}{place}" for="{scope}" {attribute}/>\n'


def _data(scope: str, table: pd.DataFrame) -> Iterator[list[str]]:
    for place, (_, column) in enumerate(table.items()):
        yield for_each(partial(_datum, f"{scope}{place}"), cells(column))


def _datum(key: str, value: Any) -> str:
    return "" if value is None else f'<data key="{key}">{xml_text(cell_text(value))}</data>'
