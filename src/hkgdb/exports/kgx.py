"""KGX TSV: the Biolink Model's exchange format, a file of nodes and a file of edges."""

import logging
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from hkgdb.core.graph import Graph
from hkgdb.exports.biolink import (
    ASSOCIATION,
    HAS_PHENOTYPE,
    associations,
    caveat,
    information_resource,
    known_links,
    with_defaults,
)
from hkgdb.exports.description import Presentation
from hkgdb.exports.flat import node_table, score_facts
from hkgdb.exports.iris import Iris
from hkgdb.exports.resources import batches, cell_text, cells, for_each, further_columns
from hkgdb.exports.text_files import write_text
from hkgdb.storage.files import replacing
from hkgdb.storage.spreadsheet import guarded_text
from hkgdb.vocabulary.rdf_terms import CATEGORIES

# The ontologies whose ids may stand for a concept, the best first. Biolink lacks the last four.
_FALLBACKS = (
    *("OMIM", "EFO", "NCIT", "UMLS", "MESH", "SNOMEDCT"),
    *("ORPHA", "SYMP", "ICD10CM", "ICD9CM"),
)
_ID_PREFIXES = {
    "disease": ("MONDO", "DOID", "HP", *_FALLBACKS),
    "symptom": ("HP", "MONDO", "DOID", *_FALLBACKS),
}
_LISTS = (
    *("xref", "provided_by", "publications", "has_evidence", "has_evidence_of_type"),
    *("aggregator_knowledge_source", "source_importances"),
)

log = logging.getLogger(__name__)


def kgx_paths(out: Path) -> tuple[Path, Path]:
    """KGX tells the two files apart by how their names end."""
    if out.is_dir():
        return out / "nodes.tsv", out / "edges.tsv"
    stem = re.sub(r"(\.kgx)?(\.tsv)?$", "", out.name, count=1, flags=re.IGNORECASE)
    return out.with_name(f"{stem}_nodes.tsv"), out.with_name(f"{stem}_edges.tsv")


def write_kgx(graph: Graph, out: Path, presentation: Presentation) -> None:
    """Write the files of ``kgx_paths``. Graphs go out as they are: apply ``shareable`` first."""
    iris = Iris(graph, presentation.base_iri)
    source = information_resource(graph, presentation.infores)
    nodes = node_table(graph, known_links(graph))
    nodes["id"] = _ids(nodes, iris)
    node_path, edge_path = kgx_paths(out)
    with replacing(node_path) as node_draft, replacing(edge_path) as edge_draft:
        write_text(_lines(_nodes(nodes, iris, source)), node_draft)
        write_text(_lines(_edges(graph, nodes, iris, source)), edge_draft)


def _ids(nodes: pd.DataFrame, iris: Iris) -> list[str]:
    """Each concept's best ontology id that no other has taken; else a fragment of its class.

    KGX refuses every prefix outside Biolink's own map, which has none for local ids.
    """
    rows = nodes.reindex(columns=["kind", "name", "xref", "source_id"]).astype("str").fillna("")
    claims = sorted(
        (_ID_PREFIXES[kind].index(prefix), curie != imported, row, curie)
        for row, kind, _, terms, imported in rows.itertuples()
        for curie in terms.split("|")
        if (prefix := curie.partition(":")[0]) in _ID_PREFIXES[kind]
    )
    ids: dict[int, str] = {}
    taken = set()
    for *_, row, curie in claims:
        if row not in ids and curie not in taken:
            ids[row] = curie
            taken.add(curie)
    if unlinked := len(rows) - len(ids):
        log.info("%d concepts have no ontology id of their own, so their ids are local.", unlinked)
    return [
        ids.get(row, f"{CATEGORIES[kind]}#{iris.slugs[kind][name]}")
        for row, kind, name, *_ in rows.itertuples()
    ]


def _nodes(nodes: pd.DataFrame, iris: Iris, source: str) -> pd.DataFrame:
    names = zip(nodes["kind"], nodes["name"], strict=True)
    fixed = {
        "id": nodes["id"],
        "category": nodes["kind"].map(CATEGORIES),
        "name": nodes["name"],
        "iri": [f"{iris.base}{kind}/{iris.slugs[kind][name]}" for kind, name in names],
    }
    further = with_defaults(nodes, {"provided_by": source})
    return _with_further(fixed, further.drop(columns=["kind", "id", "name"]))


def _edges(graph: Graph, nodes: pd.DataFrame, iris: Iris, source: str) -> pd.DataFrame:
    ids = {kind: nodes[nodes["kind"] == kind].set_index("name")["id"] for kind in CATEGORIES}
    edges = _with_sources_packed(associations(graph), graph)
    own_ids = iris.pairs("edge", edges["disease"], "symptom", edges["symptom"])
    defaults = {
        "id": pd.Series(own_ids, edges.index, "str"),
        "primary_knowledge_source": source,
        "description": caveat(graph),
    }
    edges = with_defaults(edges, defaults | score_facts(graph))
    fixed = {
        "id": edges.pop("id"),
        "subject": edges.pop("disease").map(ids["disease"]),
        "predicate": HAS_PHENOTYPE,
        "object": edges.pop("symptom").map(ids["symptom"]),
        "category": ASSOCIATION,
        **{s: edges.pop(s) for s in ("knowledge_level", "agent_type", "primary_knowledge_source")},
    }
    return _with_further(fixed, edges)


def _with_sources_packed(edges: pd.DataFrame, graph: Graph) -> pd.DataFrame:
    """A combined graph has a column for each source, and KGX a slot that must be declared."""
    packed = pd.Series("", edges.index, "str")
    for source in graph.provenance.settings.get("sources", []):
        scores = edges.pop(f"importance_{source['name']}").dropna()
        packed.loc[scores.index] += f"|{source['name']}=" + scores.map(repr).astype("str")
    return with_defaults(edges, {"source_importances": packed.str[1:].replace("", None)})


def _with_further(fixed: dict[str, Any], rows: pd.DataFrame) -> pd.DataFrame:
    further = {f"source_{n}" if n in fixed else n: rows[n] for n in further_columns(rows)}
    return pd.DataFrame(fixed | further)


def _lines(table: pd.DataFrame) -> Iterator[str]:
    yield "\t".join(map(_field, table.columns)) + "\n"
    for rows in batches(table):
        columns = [
            for_each(_values if name in _LISTS else _field, cells(column))
            for name, column in rows.items()
        ]
        yield "".join("\t".join(row) + "\n" for row in zip(*columns, strict=True))


def _field(value: Any) -> str:
    """A bar would split a text into a list."""
    return _values(value).replace("|", "¦")


def _values(value: Any) -> str:
    """KGX TSV has no quoting."""
    if not isinstance(value, str):
        return cell_text(value)
    return guarded_text(re.sub(r"[\t\n\r\0]", " ", value))
