"""The RDF that ``export`` writes, in any of its syntaxes, back to a graph."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from hkgdb.core.concepts import GraphKind, Kind, name_key
from hkgdb.core.errors import listing
from hkgdb.core.graph import COMORBIDITY_COLUMNS, LINK_COLUMNS, Graph, ranked
from hkgdb.core.provenance import Provenance
from hkgdb.core.scores import with_score
from hkgdb.loaders.graphs.triples import Triples
from hkgdb.storage.files import StrPath
from hkgdb.storage.format_versions import check_format_version
from hkgdb.vocabulary.prefixes import standard_curie
from hkgdb.vocabulary.rdf_terms import (
    ACTIVITY_PROPERTIES,
    CATEGORIES,
    ENTITY_PROPERTIES,
    FORMAT_VERSION,
    GRAPH_CLASSES,
    SCORE_PROPERTIES,
    expanded,
    property_column,
)


def is_own(triples: Triples) -> bool:
    return any(triples.subjects("rdf:type", expanded(curie)) for curie in GRAPH_CLASSES.values())


def read_rdf(
    source: StrPath | Triples, name: str | None = None, kind: GraphKind | None = None
) -> Graph:
    """The file's one graph, or of several the one called ``name``, with its first provenance.

    ``name`` and ``kind`` replace those in the file. The edges keep the mark ``supported``, and
    have ``negated`` if hkgdb 0.2 gave any of them that one.
    """
    triples = source if isinstance(source, Triples) else Triples(Path(source))
    graph, own_kind = _chosen_graph(triples, name)
    check_format_version(
        triples.path, triples.whole_number(graph, "hkg:formatVersion") or 1, FORMAT_VERSION
    )
    parts = _Parts(triples, graph)
    return Graph(
        name=name or _title(triples, graph),
        kind=kind or own_kind,
        edges=parts.edges(),
        diseases=parts.concepts["disease"].reset_index(drop=True),
        symptoms=parts.concepts["symptom"].reset_index(drop=True),
        provenance=_provenance(triples, graph),
        links=parts.links(),
        comorbidities=parts.comorbidities(),
    )


def _chosen_graph(triples: Triples, name: str | None) -> tuple[str, GraphKind]:
    graphs = {
        _title(triples, graph): (graph, kind)
        for kind, curie in GRAPH_CLASSES.items()
        for graph in triples.subjects("rdf:type", expanded(curie))
    }
    if not graphs:
        raise triples.error("this RDF holds no graph written by 'hkgdb export'.")
    if len(graphs) > 1 and name not in graphs:
        raise triples.error(f"this file holds several graphs. Name one of {listing(graphs)}.")
    return graphs.get(name or "") or next(iter(graphs.values()))


def _title(triples: Triples, graph: str) -> str:
    if not (title := triples.text(graph, "dcterms:title")):
        raise triples.error(f"<{graph}> lacks its title. Export the graph again.")
    return title


class _Parts:
    """The tables of one graph of a file."""

    def __init__(self, triples: Triples, graph: str) -> None:
        self.triples, self.graph = triples, graph
        self._members = set(triples.subjects("dcterms:isPartOf", graph))
        covered = self._table(self._of_class("hkg:Coverage"), {"iri": "hkg:concept"}, ["name"])
        self.concepts = {
            kind: covered[covered["iri"].isin(triples.subjects("rdf:type", expanded(category)))]
            .set_index("iri")
            .pipe(_without_empty_columns)
            .sort_values("name")
            for kind, category in CATEGORIES.items()
        }
        for kind, concepts in self.concepts.items():
            twice = concepts.index.duplicated() | concepts["name"].map(name_key).duplicated()
            if twice.any():
                name = concepts["name"][twice].iat[0]
                raise triples.error(f"the {kind} {name!r} is there twice. Keep one.")
        self._expect("void:entities", "concepts", sum(map(len, self.concepts.values())))

    def edges(self) -> pd.DataFrame:
        subjects = self.triples.subjects("biolink:primary_knowledge_source", self.graph)
        edges = self._table(subjects, {"disease": "rdf:subject", "symptom": "rdf:object"})
        if any(negated := self.triples.typed("biolink:negated", subjects, bool)):
            edges["negated"] = list(map(bool, negated))
        edges = self._named(edges if subjects else self._direct_edges(), "symptom", "symptom")
        if "importance" in edges:
            scores = pd.to_numeric(edges["importance"], errors="coerce").astype(float)
            self._refuse(edges[~np.isfinite(scores)], "has no finite importance. Give it one")
        self._expect("hkg:edges", "edges", len(edges))
        return ranked(edges)

    def comorbidities(self) -> pd.DataFrame:
        ends = {"disease": "hkg:disease", "other": "hkg:otherDisease"}
        pairs = self._named(
            self._table(self._of_class("hkg:Comorbidity"), ends), "other", "disease"
        )
        return pairs.sort_values(COMORBIDITY_COLUMNS, ignore_index=True)

    def links(self) -> pd.DataFrame:
        columns = {
            "concept": "owl:annotatedSource",
            "term": "owl:annotatedTarget",
            "predicate": "owl:annotatedProperty",
        }
        subjects = self._of_class("owl:Axiom")
        links = self._table(subjects, columns)
        links["justification"] = self._values(subjects, "sssom:mapping_justification")
        for column in ("term", "predicate", "justification"):
            links[column] = links[column].map(_curie, na_action="ignore")
        both = pd.concat(
            links.assign(kind=kind, concept=links["concept"].map(concepts["name"].to_dict()))
            for kind, concepts in self.concepts.items()
        ).dropna(subset="concept")
        ordered = both[LINK_COLUMNS + [name for name in both if name not in LINK_COLUMNS]]
        texts = ordered.astype(dict.fromkeys(LINK_COLUMNS, "str"))
        return texts.sort_values(LINK_COLUMNS, ignore_index=True)

    def _direct_edges(self) -> pd.DataFrame:
        if self.triples.one(self.graph, "hkg:edges") == 0:
            return pd.DataFrame(columns=["disease", "symptom"])
        if len(self.triples.subjects("dcat:keyword", "disease")) > 1:
            raise self.triples.error(
                "direct triples do not say which of the file's graphs they belong to. "
                "Export with --view associations."
            )
        pairs = [
            (disease, symptom)
            for disease in self.concepts["disease"].index
            for symptom in self.triples.all(disease, "schema:signOrSymptom")
        ]
        return pd.DataFrame(pairs, columns=["disease", "symptom"])

    def _expect(self, curie: str, what: str, found: int) -> None:
        """A file of lines that is cut short is still valid RDF, so the stated sizes must hold."""
        if (stated := self.triples.one(self.graph, curie)) not in (None, found):
            raise self.triples.error(
                f"it holds {found} {what}, but its {curie} says {stated}. If it was cut short, "
                f"export it again; if you edited it, correct or remove {curie}."
            )

    def _of_class(self, curie: str) -> list[str]:
        found = self.triples.subjects("rdf:type", expanded(curie))
        return [subject for subject in found if subject in self._members]

    def _values(self, subjects: list[str], curie: str) -> list[str | None]:
        return self.triples.typed(curie, subjects, str)

    def _table(
        self, subjects: list[str], keys: Mapping[str, str], required: list[str] | None = None
    ) -> pd.DataFrame:
        """A row per subject: ``keys`` by property, then every column that any of them fills."""
        columns = {name: self._values(subjects, curie) for name, curie in keys.items()}
        columns |= {name: self._values(subjects, f"hkg:{name}") for name in required or ()}
        for name, values in columns.items():
            if None in values:
                subject = subjects[values.index(None)]
                raise self.triples.error(f"<{subject}> lacks its {name}. Export the graph again.")
        table = pd.DataFrame(columns, dtype="str")
        for iri in self.triples.properties():
            if (column := property_column(iri)) and column not in table:
                table[column] = self._series(iri, subjects)
        return _without_empty_columns(table, kept=len(columns))

    def _series(self, iri: str, subjects: list[str]) -> pd.Series:
        """Whole numbers stay whole where some are missing."""
        values = self.triples.values(iri, subjects)
        types = set(map(type, values)) - {type(None)}
        if len(types) > 1 and types != {int, float}:
            raise self.triples.error(f"<{iri}> has values of several types. Give them all one.")
        return pd.Series(values, dtype="Int64" if types == {int} and None in values else None)

    def _named(self, pairs: pd.DataFrame, other: str, kind: Kind) -> pd.DataFrame:
        """With names for the IRIs of both ends."""
        names = {
            "disease": pairs["disease"].map(self.concepts["disease"]["name"]),
            other: pairs[other].map(self.concepts[kind]["name"]),
        }
        uncovered = names["disease"].isna() | names[other].isna()
        self._refuse(pairs[uncovered], "has an end that the graph does not cover. Remove it")
        named = pairs.assign(**names).astype(dict.fromkeys(names, "str"))
        self._refuse(named[named.duplicated(list(names))], "is there twice. Keep one")
        return named

    def _refuse(self, pairs: pd.DataFrame, fault: str) -> None:
        if len(pairs):
            raise self.triples.error(f"the edge {pairs.iat[0, 0]} -> {pairs.iat[0, 1]} {fault}.")


def _without_empty_columns(table: pd.DataFrame, kept: int = 1) -> pd.DataFrame:
    return table[[name for i, name in enumerate(table) if i < kept or table[name].notna().any()]]


def _curie(iri: str) -> str:
    return standard_curie(iri) or iri


def _provenance(triples: Triples, graph: str) -> Provenance:
    fields = _origin(triples, graph)
    for source in triples.all(graph, "prov:wasDerivedFrom"):
        if expanded("hkg:Records") in triples.all(source, "rdf:type"):
            fields["dataset"] = _origin(triples, source)
    if triples.one(graph, SCORE_PROPERTIES["scale"]):
        fields["score"] = {field: triples.one(graph, p) for field, p in SCORE_PROPERTIES.items()}
    try:
        return with_score(msgspec.convert(fields, Provenance))
    except msgspec.ValidationError as error:
        raise triples.error(f"its provenance is damaged ({error}). Export it again.") from error


def _origin(triples: Triples, entity: str) -> dict[str, Any]:
    making = triples.text(entity, "prov:wasGeneratedBy")
    sources = triples.all(entity, "prov:wasDerivedFrom")
    files = [source for source in sources if triples.one(source, "schema:sha256") is not None]
    fields = {
        **{field: triples.one(entity, curie) for field, curie in ENTITY_PROPERTIES.items()},
        **{field: triples.one(making, curie) for field, curie in ACTIVITY_PROPERTIES.items()},
        "software": triples.one(triples.text(making, "prov:wasAssociatedWith"), "rdfs:label"),
        "files": [
            {"name": triples.one(f, "dcterms:title"), "sha256": triples.one(f, "schema:sha256")}
            for f in sorted(
                files, key=lambda file: triples.whole_number(file, "schema:position") or 0
            )
        ],
    }
    return {field: value for field, value in fields.items() if value is not None}
