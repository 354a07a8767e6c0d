"""A graph as two plain tables, for the formats and views that have no place for provenance."""

import pandas as pd

from hkgdb.core.concepts import KINDS, Kind, concept_id
from hkgdb.core.graph import Graph
from hkgdb.exports.biolink import caveat, with_negation
from hkgdb.exports.resources import further_columns


def edge_table(graph: Graph) -> pd.DataFrame:
    """The edges, each with the graph's caveat if it has one."""
    keys, marked = ["disease", "symptom"], with_negation(graph)
    edges = marked[keys + further_columns(marked, keys)]
    return edges.assign(caveat=note) if (note := caveat(graph)) else edges


def node_table(graph: Graph, links: pd.DataFrame) -> pd.DataFrame:
    """``kind``, ``name``, the exactly matching terms as ``xref``, and the further columns."""
    tables = [graph.concepts(kind).sort_values("name").assign(kind=kind) for kind in KINDS]
    nodes = pd.concat(tables, ignore_index=True)
    exact = links[links["predicate"] == "skos:exactMatch"]
    terms = exact.groupby(["kind", "concept"])["term"].agg("|".join).to_dict()
    nodes["xref"] = [terms.get(key) for key in zip(nodes["kind"], nodes["name"], strict=True)]
    keys = ["kind", "name", "xref"]
    return nodes[keys + further_columns(nodes, keys)]


def concept_ids(kind: Kind, names: pd.Series) -> list[str]:
    """The ids that the concepts have in Neo4j."""
    ids = {name: concept_id(kind, name) for name in names.unique()}
    return list(map(ids.__getitem__, names.tolist()))


def graph_facts(graph: Graph) -> dict[str, str]:
    """The little provenance that fits beside a property graph."""
    origin = graph.provenance
    facts = {
        "name": graph.name,
        "kind": graph.kind,
        "description": origin.description,
        "caveat": caveat(graph),
        "model": origin.model,
        "dataset": origin.dataset.name if origin.dataset else None,
        "terms": origin.terms or (origin.dataset.terms if origin.dataset else None),
        "software": origin.software,
        "created": origin.created,
    }
    return {name: value for name, value in facts.items() if value}
