"""The triples of a graph, described once for every syntax."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

import pandas as pd

from hkgdb.core.concepts import KINDS, Kind
from hkgdb.core.errors import InputError, NotFoundError
from hkgdb.core.graph import COMORBIDITY_COLUMNS, LINK_COLUMNS, Graph
from hkgdb.exports.biolink import (
    ASSOCIATION,
    HAS_PHENOTYPE,
    associations,
    caveat,
    information_resource,
    known_links,
)
from hkgdb.exports.iris import Iris, checked_base, slug
from hkgdb.exports.lineage import lineage
from hkgdb.exports.resources import (
    Iri,
    Resources,
    batches,
    cells,
    further_columns,
    json_literal,
    term,
)
from hkgdb.exports.support import stated_edges
from hkgdb.vocabulary.prefixes import expand
from hkgdb.vocabulary.rdf_terms import (
    CATEGORIES,
    DEFAULT_BASE_IRI,
    FORMAT_VERSION,
    GRAPH_CLASSES,
    column_property,
)

View = Literal["associations", "direct", "both"]

_SCHEMA_CLASSES = {"disease": "schema:MedicalCondition", "symptom": "schema:MedicalSignOrSymptom"}
# Biolink's slots that stand beside our own properties: those of values, and those of terms.
_SLOTS = (
    *("adjusted_p_value", "has_count", "has_total", "has_percentage"),
    *("knowledge_level", "agent_type"),
)
_TERMS = ("frequency_qualifier", "onset_qualifier")


@dataclass(frozen=True)
class Presentation:
    """How graphs are described. ``selection`` records the rule that chose their edges."""

    base_iri: str = DEFAULT_BASE_IRI
    view: View = "associations"
    selection: dict[str, Any] = field(default_factory=dict)
    infores: str | None = None
    all_edges: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "base_iri", checked_base(self.base_iri))
        if self.view not in get_args(View):
            raise NotFoundError.among("view", self.view, get_args(View))
        if self.all_edges and self.view == "direct":
            raise InputError(
                "A plain triple states a fact, so it cannot hold an edge that the data do not "
                "support. Leave out --all-edges, or give --view both."
            )


def describe(graph: Graph, presentation: Presentation) -> Iterator[Resources]:
    """Metadata, edges, concepts and links, a thousand subjects at a time."""
    iris = Iris(graph, presentation.base_iri)
    yield from lineage(graph, iris, _metadata(graph, presentation))
    if presentation.view != "direct":
        yield from _associations(graph, iris)
        yield from _comorbidities(graph, iris)
    if presentation.view != "associations":
        yield from _direct_triples(graph, iris)
    links = known_links(graph)
    for kind in KINDS:
        yield from _concepts(graph, iris, kind, links[links["kind"] == kind])


def _metadata(graph: Graph, presentation: Presentation) -> dict[str, Any]:
    classes = (GRAPH_CLASSES[graph.kind], "void:Dataset", "dcat:Dataset", "prov:Entity")
    return {
        "rdf:type": tuple(map(term, classes)),
        "dcterms:title": graph.name,
        "owl:sameAs": term(information_resource(graph, presentation.infores)),
        "rdfs:comment": caveat(graph),
        "dcat:keyword": ("disease", "symptom"),
        "void:uriSpace": presentation.base_iri,
        "void:vocabulary": tuple(map(term, ("biolink:", "hkg:", "prov:", "schema:", "skos:"))),
        "void:entities": len(graph.diseases) + len(graph.symptoms),
        "hkg:edges": len(graph.edges),
        "hkg:selection": json_literal(presentation.selection) if presentation.selection else None,
        "hkg:formatVersion": FORMAT_VERSION,
    }


def _associations(graph: Graph, iris: Iris) -> Iterator[Resources]:
    own = _with_values(graph.edges, ["disease", "symptom"])
    for (rows, values), slots in zip(own, batches(associations(graph)), strict=True):
        yield Resources(
            iris.pairs("edge", rows["disease"], "symptom", rows["symptom"]),
            {
                "rdf:type": term(ASSOCIATION),
                "rdf:subject": iris.concepts("disease", rows["disease"]),
                "rdf:predicate": term(HAS_PHENOTYPE),
                "rdf:object": iris.concepts("symptom", rows["symptom"]),
                **values,
                **{f"biolink:{slot}": cells(slots[slot]) for slot in _SLOTS if slot in slots},
                **{f"biolink:{slot}": _linked(slots[slot]) for slot in _TERMS if slot in slots},
                "biolink:primary_knowledge_source": iris.graph,
                "prov:wasGeneratedBy": iris.own("origin", "making"),
            },
        )


def _comorbidities(graph: Graph, iris: Iris) -> Iterator[Resources]:
    pairs = graph.comorbidities.sort_values(COMORBIDITY_COLUMNS)
    for rows, values in _with_values(pairs, COMORBIDITY_COLUMNS):
        yield Resources(
            iris.pairs("comorbidity", rows["disease"], "disease", rows["other"]),
            {
                "rdf:type": term("hkg:Comorbidity"),
                "hkg:disease": iris.concepts("disease", rows["disease"]),
                "hkg:otherDisease": iris.concepts("disease", rows["other"]),
                **values,
                "dcterms:isPartOf": iris.graph,
            },
        )


def _direct_triples(graph: Graph, iris: Iris) -> Iterator[Resources]:
    for rows in batches(stated_edges(graph)):
        diseases = iris.concepts("disease", rows["disease"])
        symptoms = _grouped(diseases, iris.concepts("symptom", rows["symptom"]))
        objects = list(symptoms.values())
        yield Resources(list(symptoms), {"schema:signOrSymptom": objects, HAS_PHENOTYPE: objects})


def _concepts(graph: Graph, iris: Iris, kind: Kind, links: pd.DataFrame) -> Iterator[Resources]:
    """The node that all graphs share, then what this graph alone says of it."""
    table = graph.concepts(kind).sort_values("name")
    matches = {
        predicate: _grouped(iris.concepts(kind, rows["concept"]), _linked(rows["term"]))
        for predicate, rows in links.groupby("predicate")
    }
    for rows, values in _with_values(table, []):
        concepts = iris.concepts(kind, rows["name"])
        shared = {
            "rdf:type": (term(CATEGORIES[kind]), term(_SCHEMA_CLASSES[kind])),
            "rdfs:label": values["hkg:name"],
            **{p: list(map(terms.get, concepts)) for p, terms in matches.items()},
        }
        yield Resources(concepts, shared)
        covered = {"rdf:type": term("hkg:Coverage"), "hkg:concept": concepts, **values}
        yield Resources(
            [iris.own("coverage", kind, iris.slugs[kind][name]) for name in values["hkg:name"]],
            covered | {"dcterms:isPartOf": iris.graph},
        )
    yield from _justifications(iris, kind, links)


def _justifications(iris: Iris, kind: Kind, links: pd.DataFrame) -> Iterator[Resources]:
    """Each link again as an OWL axiom, which is how SSSOM says why a link holds."""
    for rows, values in _with_values(links, LINK_COLUMNS):
        ends = zip(rows["concept"].tolist(), rows["term"].tolist(), strict=True)
        yield Resources(
            [
                iris.own("link", kind, iris.slugs[kind][name], *map(slug, curie.split(":")))
                for name, curie in ends
            ],
            {
                "rdf:type": term("owl:Axiom"),
                "owl:annotatedSource": iris.concepts(kind, rows["concept"]),
                "owl:annotatedProperty": _linked(rows["predicate"]),
                "owl:annotatedTarget": _linked(rows["term"]),
                "sssom:mapping_justification": _linked(rows["justification"]),
                **values,
                "dcterms:isPartOf": iris.graph,
            },
        )


def _with_values(
    table: pd.DataFrame, keys: Sequence[str]
) -> Iterator[tuple[pd.DataFrame, dict[str, list[Any]]]]:
    """Batches of rows, each with its columns other than ``keys`` as properties."""
    columns = further_columns(table, keys)
    for rows in batches(table):
        yield rows, {column_property(name): cells(rows[name]) for name in columns}


def _linked(curies: pd.Series) -> list[Iri | None]:
    iris = {curie: Iri(iri) for curie in curies.dropna().unique() if (iri := expand(curie))}
    return list(map(iris.get, curies.tolist()))


def _grouped(keys: Sequence[Iri], values: Sequence[Any]) -> dict[Iri, tuple[Any, ...]]:
    groups: dict[Iri, list[Any]] = {}
    for key, value in zip(keys, values, strict=True):
        groups.setdefault(key, []).append(value)
    return {key: tuple(group) for key, group in groups.items()}
