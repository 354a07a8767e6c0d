"""Ontology terms, and mappings between them."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from hkgdb.core.concepts import Kind
from hkgdb.vocabulary.names import grouped
from hkgdb.vocabulary.prefixes import THESAURI, standard_curie

SYNONYM_SCOPES = ("exact", "broad", "narrow", "related")

# Anemia the symptom is not anemia the disease. Other ontologies may hold both kinds.
KIND_OF: dict[str, Kind] = {
    "HP": "symptom",
    "SYMP": "symptom",
    "DOID": "disease",
    "MONDO": "disease",
    "OMIM": "disease",
    "ORPHA": "disease",
}
_OBO_IRI = re.compile(r"https?://purl\.obolibrary\.org/obo/([A-Za-z]\w*?)_(\w+)")
_MOST_REPLACEMENTS = 10  # In a row, which ends a circle.


@dataclass(frozen=True)
class OntologyTerm:
    """``synonyms`` are by scope. ``xrefs`` and ``parents`` are CURIEs.

    ``former_ids`` are the ids that were merged into this term, or that it replaces.
    """

    id: str
    name: str
    synonyms: dict[str, list[str]] = field(default_factory=dict)
    xrefs: list[str] = field(default_factory=list)
    parents: list[str] = field(default_factory=list)
    definition: str | None = None
    former_ids: list[str] = field(default_factory=list)

    @property
    def names(self) -> list[str]:
        """The name, and the synonyms that mean exactly the same."""
        return [self.name, *self.synonyms.get("exact", ())]


@dataclass(frozen=True)
class Ontology:
    """The terms under a file's commonest prefix. ``set_aside`` counts the others, by reason."""

    prefix: str
    version: str | None
    terms: list[OntologyTerm]
    set_aside: dict[str, int] = field(default_factory=dict)

    def branch(self, *roots: str) -> "Ontology":
        """Only these terms and their descendants."""
        children: dict[str, list[str]] = {}
        for term in self.terms:
            for parent in term.parents:
                children.setdefault(parent, []).append(term.id)
        reached = list(roots)
        for term_id in reached:  # It grows as it is read.
            reached += children.pop(term_id, ())
        kept = set(reached)
        return replace(self, terms=[term for term in self.terms if term.id in kept])


@dataclass
class TermDraft:
    """What a file has said about a term so far, with ids as they are written."""

    name: str = ""
    definition: str | None = None
    synonyms: dict[str, list[str]] = field(default_factory=dict)
    xrefs: list[str] = field(default_factory=list)
    parents: list[str] = field(default_factory=list)
    former_ids: list[str] = field(default_factory=list)
    replaced_by: list[str] = field(default_factory=list)
    obsolete: bool = False


def ontology_of(drafts: dict[str, TermDraft], version: str | None) -> Ontology:
    """The current terms, by their CURIEs. An id that one term replaces is a former id of it."""
    current = {id_: draft for id_, draft in drafts.items() if not draft.obsolete}
    heirs = {term_id(former): id_ for id_, draft in current.items() for former in draft.former_ids}
    for id_ in sorted(drafts.keys() - current.keys()):
        if heir := _heir(id_, drafts):
            heirs |= dict.fromkeys([id_, *map(term_id, drafts[id_].former_ids)], heir)
    former_ids = grouped((heir, id_) for id_, heir in sorted(heirs.items()) if id_ not in current)
    prefix = next(iter(Counter(map(prefix_of, current)).most_common(1)), [""])[0]
    # Files copy in terms of other ontologies, which must not overwrite the originals.
    terms = [
        OntologyTerm(
            id=id_,
            name=" ".join(draft.name.split()) or id_,
            synonyms=draft.synonyms,
            xrefs=_ids(draft.xrefs, id_),
            parents=_ids(draft.parents, id_),
            definition=draft.definition,
            former_ids=list(former_ids.get(id_, ())),
        )
        for id_, draft in current.items()
        if prefix_of(id_) == prefix
    ]
    reasons = {
        "obsolete": len(drafts) - len(current),
        "of another ontology": len(current) - len(terms),
    }
    return Ontology(prefix, version, terms, {reason: n for reason, n in reasons.items() if n})


def _heir(id_: str, drafts: dict[str, TermDraft]) -> str | None:
    """The current term that alone replaces an obsolete one, perhaps by way of others."""
    for _ in range(_MOST_REPLACEMENTS):
        if id_ not in drafts or (drafts[id_].obsolete and len(drafts[id_].replaced_by) != 1):
            return None
        if not drafts[id_].obsolete:
            return id_
        id_ = term_id(drafts[id_].replaced_by[0])
    return None


def term_id(written: str) -> str:
    """An id or IRI as a CURIE in our spelling, or as it is written if we do not know it."""
    if curie := standard_curie(written):
        return curie
    obo = _OBO_IRI.fullmatch(written)
    return f"{obo[1]}:{obo[2]}" if obo else written


def _ids(written: list[str], own: str) -> list[str]:
    return sorted(set(map(term_id, written)) - {"", own})


class Mapping(NamedTuple):
    """A row of an SSSOM file. ``negated`` says that the relation does not hold."""

    subject: str
    predicate: str
    object: str
    justification: str
    subject_label: str = ""
    object_label: str = ""
    negated: bool = False
    source: str = ""


def prefix_of(curie: str) -> str:
    return curie.partition(":")[0]


def is_rival(term: str, others: Iterable[str]) -> bool:
    """Is one of ``others`` another term of the same ontology, and so another concept?

    >>> is_rival("HP:0001336", ["HP:0002380"]), is_rival("UMLS:C1", ["UMLS:C2"])
    (True, False)
    """
    prefix = prefix_of(term)
    return prefix not in THESAURI and any(o != term and prefix_of(o) == prefix for o in others)
