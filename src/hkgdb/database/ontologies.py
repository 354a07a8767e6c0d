"""Ontologies in Neo4j: terms, their hierarchy, mappings between them, and links to them."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import Any, Literal

from hkgdb.core.concepts import Kind
from hkgdb.core.provenance import now
from hkgdb.cypher.files import statement
from hkgdb.database.connection import Transaction
from hkgdb.database.relationships import batches
from hkgdb.vocabulary.links import Link
from hkgdb.vocabulary.terms import SYNONYM_SCOPES, Mapping, OntologyTerm


@dataclass(frozen=True)
class OntologySource:
    """An imported file. An ontology goes by its prefix, a mapping set by the end of its id."""

    name: str
    format: Literal["obo", "sssom"]
    file: str
    sha256: str
    version: str | None = None
    terms: int = 0
    parents: int = 0
    mappings: int = 0
    imported: str = field(default_factory=now)

    @property
    def id(self) -> str:
        return f"ontology:{self.format}:{self.name}"


@dataclass(frozen=True)
class LoadedConcept:
    kind: Kind
    name: str
    graphs: list[str]
    links: list[Link]


def write_ontology(tx: Transaction, source: OntologySource, terms: Sequence[OntologyTerm]) -> None:
    """In place of any ontology of that name."""
    _clear(tx, source)
    for batch in batches(terms):
        rows = [_term_properties(term, source.name) for term in batch]
        tx.run(statement("ontology/merge_terms"), terms=rows)
    for pairs in batches([[term.id, parent] for term in terms for parent in term.parents]):
        tx.run(statement("ontology/create_parents"), pairs=pairs)
    _record(tx, source)


def write_mappings(tx: Transaction, source: OntologySource, mappings: Sequence[Mapping]) -> None:
    """In place of any mapping set of that name."""
    _clear(tx, source)
    for batch in batches(mappings):
        rows = list(map(_mapping_row, batch))
        tx.run(statement("ontology/create_mappings"), mappings=rows, name=source.name)
    _record(tx, source)


def remove_source(tx: Transaction, source: OntologySource) -> None:
    """Terms that are still linked or mapped stay, as bare ids."""
    _clear(tx, source)
    tx.run(statement("load/delete_graph"), id=source.id)
    _tidy(tx)


def sources(tx: Transaction) -> list[OntologySource]:
    names = {one.name for one in fields(OntologySource)}
    return [
        OntologySource(**{name: value for name, value in row["source"].items() if name in names})
        for row in tx.run(statement("ontology/sources"))
    ]


def read_terms(tx: Transaction) -> list[OntologyTerm]:
    """The terms that have names, without their hierarchy."""
    rows = (
        row.values() for row in tx.run(statement("ontology/terms"), scopes=list(SYNONYM_SCOPES))
    )
    return [
        OntologyTerm(id_, name, dict(zip(SYNONYM_SCOPES, synonyms, strict=True)), xrefs)
        for id_, name, synonyms, xrefs in rows
    ]


def term_names(tx: Transaction, ids: list[str]) -> dict[str, str]:
    """The names of those of these terms that have one."""
    terms = (row["node"] for row in tx.run(statement("read/nodes"), ids=ids))
    return {term["id"]: term["name"] for term in terms if "name" in term}


def read_mappings(tx: Transaction) -> list[Mapping]:
    return [Mapping(**row) for row in tx.run(statement("ontology/mappings"))]


def loaded_concepts(tx: Transaction) -> list[LoadedConcept]:
    rows = (row.values() for row in tx.run(statement("ontology/concepts")))
    return [
        LoadedConcept(kind, name, graphs, [Link(kind, name, *link) for link in links])
        for kind, name, graphs, links in rows
    ]


def write_links(tx: Transaction, links: Iterable[Link], removed: Iterable[Link]) -> None:
    """Links of concepts that no loaded graph covers are passed over: a load brings them."""
    tx.run(statement("ontology/delete_links"), ends=[list(link.ends) for link in removed])
    rows = [link._asdict() | {"concept": link.ends[0]} for link in links]
    tx.run(statement("ontology/merge_links"), links=rows)
    tx.run(statement("load/delete_unused_nodes"))


def _clear(tx: Transaction, source: OntologySource) -> None:
    what = "terms" if source.format == "obo" else "mappings"
    tx.run(statement(f"ontology/clear_{what}"), name=source.name)


def _record(tx: Transaction, source: OntologySource) -> None:
    tx.run(statement("ontology/merge_source"), source=asdict(source) | {"id": source.id})
    _tidy(tx)


def _tidy(tx: Transaction) -> None:
    tx.run(statement("ontology/name_mapped_terms"))
    tx.run(statement("load/delete_unused_nodes"))


def _term_properties(term: OntologyTerm, ontology: str) -> dict[str, Any]:
    synonyms = {f"{scope}_synonyms": names for scope, names in term.synonyms.items()}
    details = {"definition": term.definition, "xrefs": term.xrefs or None}
    return {"id": term.id, "name": term.name, "ontology": ontology, **details, **synonyms}


def _mapping_row(mapping: Mapping) -> dict[str, Any]:
    names = ("predicate", "justification", "subject_label", "object_label")
    properties = {name: getattr(mapping, name) or None for name in names}
    return {"subject": mapping.subject, "object": mapping.object, "properties": properties}
