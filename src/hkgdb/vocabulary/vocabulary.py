"""A set of concepts, and how names, codes and ontology ids find them."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from hkgdb.core.concepts import Kind, concept_id, name_key
from hkgdb.core.errors import NotFoundError
from hkgdb.vocabulary.codes import code_key, enclosing_keys
from hkgdb.vocabulary.concept import CODE_SYSTEMS, WORDING_COLUMNS, Concept
from hkgdb.vocabulary.links import EXACT, Link, LinkEdits, link_table, listed_links
from hkgdb.vocabulary.names import NameIndex, grouped, spelling_key, word_set_key
from hkgdb.vocabulary.prefixes import standard_curie

if TYPE_CHECKING:
    import pandas as pd

CODE_PREFIXES = {"ICD9CM": "icd9", "ICD10CM": "icd10", "SNOMEDCT": "snomed"}


@dataclass(frozen=True, eq=False)
class Vocabulary:
    concepts: tuple[Concept, ...] = field(repr=False)
    edits: LinkEdits = field(default_factory=LinkEdits, repr=False)

    def names(self, kind: Kind) -> list[str]:
        return [concept.name for concept in self.concepts if concept.kind == kind]

    @cached_property
    def digest(self) -> str:
        """SHA-256 of what decides the concepts in a record: wordings and codes, in any order."""
        columns = (*WORDING_COLUMNS, *CODE_SYSTEMS)
        rows = sorted(
            (concept.kind, concept.name, [sorted(concept.listed(column)) for column in columns])
            for concept in self.concepts
        )
        return hashlib.sha256(json.dumps(rows).encode()).hexdigest()

    def match(self, name: str, kind: Kind | None = None) -> Concept | None:
        """The concept that ``name`` means; None if there is none, or if two fit equally well."""
        return _only(self.candidates(name, kind))

    def candidates(self, name: str, kind: Kind | None = None) -> list[Concept]:
        """The concepts that fit ``name`` at the strictest reading under which any does."""
        for index in self._name_indexes:
            if found := [concept for concept in index.find(name) if kind in (None, concept.kind)]:
                return found
        return []

    def match_code(self, system: str, code: str) -> tuple[Concept, ...]:
        """The concepts that list the code, or else the narrowest category that holds it.

        A combination code, such as nausea with vomiting, gives several. A code that was cut
        short gives a concept only if that concept lists all that is left of it.
        """
        if system not in CODE_SYSTEMS:
            raise NotFoundError.among("code system", system, CODE_SYSTEMS)
        owners = self._code_owners[system]
        return next((owners[key] for key in enclosing_keys(system, code) if key in owners), ())

    def match_term(self, curie: str, kind: Kind) -> Concept | None:
        """The one concept that has an exact link to the term, or that the code stands for."""
        term = standard_curie(curie) or curie.strip()
        found = self._term_owners.get(term, ())
        prefix, _, code = term.partition(":")
        if not found and prefix in CODE_PREFIXES:
            found = self.match_code(CODE_PREFIXES[prefix], code)
        return _only([concept for concept in found if concept.kind == kind])

    def links(self, kind: Kind, names: Iterable[str]) -> "pd.DataFrame":
        """The rows of ``Graph.links`` for the concepts with these names."""
        return link_table(
            link._replace(concept=name)
            for name in names
            for link in self._links_by_concept.get(concept_id(kind, name), ())
        )

    @cached_property
    def all_links(self) -> list[Link]:
        """The links that the concepts list, as the workspace has edited them."""
        return self.edits.applied_to(
            link for concept in self.concepts for link in listed_links(concept)
        )

    @cached_property
    def _name_indexes(self) -> list[NameIndex[Concept]]:
        names = [(concept.name, concept) for concept in self.concepts]
        others = [(text, concept) for concept in self.concepts for text in concept.other_names]
        short = [(text, concept) for concept in self.concepts for text in concept.abbreviations]
        return [
            NameIndex(name_key, names),
            NameIndex(name_key, others),
            NameIndex(str.strip, short),
            NameIndex(spelling_key, names),
            NameIndex(spelling_key, others + short),
            NameIndex(word_set_key, names),
            NameIndex(word_set_key, others),
        ]

    @cached_property
    def _code_owners(self) -> dict[str, dict[str, tuple[Concept, ...]]]:
        return {
            system: grouped(
                (code_key(system, code), concept)
                for concept in self.concepts
                for code in concept.listed(system)
            )
            for system in CODE_SYSTEMS
        }

    @cached_property
    def _links_by_concept(self) -> dict[str, tuple[Link, ...]]:
        return grouped((link.ends[0], link) for link in self.all_links)

    @cached_property
    def _term_owners(self) -> dict[str, tuple[Concept, ...]]:
        # A workspace may link concepts of its own graphs, which the vocabulary does not hold.
        known = {concept_id(concept.kind, concept.name): concept for concept in self.concepts}
        return grouped(
            (link.term, known.get(link.ends[0]) or Concept(link.kind, link.concept))
            for link in self.all_links
            if link.predicate == EXACT
        )


def _only(concepts: Sequence[Concept]) -> Concept | None:
    return concepts[0] if len(concepts) == 1 else None
