"""Proposing links from concepts to the terms of ontologies."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from hkgdb.core.concepts import concept_id
from hkgdb.vocabulary.codes import code_key
from hkgdb.vocabulary.concept import CODE_PREFIXES, Concept
from hkgdb.vocabulary.links import BROAD, BY_CODE, BY_NAME, CLOSE, EXACT, NARROW, RELATED, Link
from hkgdb.vocabulary.names import grouped, word_set_key
from hkgdb.vocabulary.terms import KIND_OF, Mapping, OntologyTerm, prefix_of
from hkgdb.vocabulary.vocabulary import Vocabulary


@dataclass(frozen=True)
class Ambiguity:
    """Links of which the same evidence supports each. A person has to choose."""

    evidence: str
    candidates: tuple[Link, ...]


@dataclass(frozen=True)
class _Rule:
    """A concept's keys of one sort, looked up among the terms' keys of one sort."""

    evidence: str
    concept_keys: str
    term_keys: str
    predicate: str
    justification: str


# The strongest evidence comes first. Synonyms and xrefs, even those called exact, are often wider
# or narrower than their term, and one of a concept's many codes may be a neighbour's too.
_RULES = (
    _Rule("mapping", "terms", "mapped", EXACT, BY_CODE),
    _Rule("label", "name", "label", EXACT, BY_NAME),
    _Rule("exact synonym", "name", "exact", CLOSE, BY_NAME),
    _Rule("cross-reference", "terms", "xrefs", CLOSE, BY_CODE),
    _Rule("synonym as label", "other names", "label", CLOSE, BY_NAME),
    _Rule("code", "codes", "xrefs", RELATED, BY_CODE),
    _Rule("shared synonym", "other names", "exact", RELATED, BY_NAME),
    _Rule("narrow synonym", "name", "narrow", BROAD, BY_NAME),
    _Rule("broad synonym", "name", "broad", NARROW, BY_NAME),
    _Rule("related synonym", "name", "related", RELATED, BY_NAME),
)

_Index = dict[str, tuple[str, ...]]


def propose_links(
    concepts: Sequence[Concept],
    terms: Sequence[OntologyTerm],
    mappings: Sequence[Mapping],
    settled: Sequence[Link],
) -> tuple[list[Link], list[Ambiguity]]:
    """For each concept, a link into each ontology that none of its ``settled`` links reaches."""
    indexes = _indexes(terms, mappings)
    links_of = grouped((link.ends[0], link) for link in settled)
    found: list[Link] = []
    ambiguous = []
    for concept in concepts:
        own = links_of.get(concept_id(concept.kind, concept.name), ())
        keys = _concept_keys(concept, own)
        linked = {prefix_of(link.term) for link in own}
        for ontology in sorted(indexes.keys() - linked):
            if KIND_OF.get(ontology, concept.kind) == concept.kind:
                evidence, links = _candidates(concept, keys, indexes[ontology])
                if len(links) > 1:
                    ambiguous.append(Ambiguity(evidence, links))
                else:
                    found += links
    return _one_exact_concept_per_term(found, settled), ambiguous


def _candidates(
    concept: Concept, keys: dict[str, list[str]], indexes: dict[str, _Index]
) -> tuple[str, tuple[Link, ...]]:
    """The links that the first rule to find any finds."""
    for rule in _RULES:
        index = indexes[rule.term_keys]
        if ids := {term for key in keys[rule.concept_keys] for term in index.get(key, ())}:
            return rule.evidence, tuple(
                Link(concept.kind, concept.name, term, rule.predicate, rule.justification)
                for term in sorted(ids)
            )
    return "", ()


def _one_exact_concept_per_term(found: list[Link], settled: Sequence[Link]) -> list[Link]:
    """Two concepts that are kept apart cannot both be the term, and its id must align with one."""
    exact = grouped(
        (link.term, link.ends) for link in (*settled, *found) if link.predicate == EXACT
    )
    return [
        link._replace(predicate=CLOSE)
        if link.predicate == EXACT and len(exact[link.term]) > 1
        else link
        for link in found
    ]


def by_hierarchy(links: Iterable[Link], vocabulary: Vocabulary) -> Iterator[Link]:
    """A term that is another concept's is a wider, a narrower or a related one."""
    for link in links:
        other, key = vocabulary.match_term(link.term, link.kind), (link.kind, link.concept)
        same = link.predicate in (EXACT, CLOSE)
        if not (same and vocabulary.contradicts(link._replace(predicate=EXACT))):
            yield link
        elif other in vocabulary.ancestors(key):
            yield link._replace(predicate=BROAD)
        elif other and vocabulary.get(*key) in vocabulary.ancestors(other.key):
            yield link._replace(predicate=NARROW)
        else:
            yield link._replace(predicate=RELATED)


def _concept_keys(concept: Concept, links: Iterable[Link]) -> dict[str, list[str]]:
    return {
        "name": [word_set_key(concept.name)],
        "other names": [word_set_key(name) for name in concept.other_names],
        "terms": [_id_key(link.term) for link in links if link.predicate == EXACT],
        "codes": [
            _id_key(f"{prefix}:{code}")
            for prefix, system in CODE_PREFIXES.items()
            for code in concept.listed(system)
        ],
    }


def _indexes(
    terms: Sequence[OntologyTerm], mappings: Sequence[Mapping]
) -> dict[str, dict[str, _Index]]:
    """By ontology and sort of key, the ids of the terms under each key."""
    pairs: dict[str, dict[str, list[tuple[str, str]]]] = {
        ontology: {rule.term_keys: [] for rule in _RULES}
        for ontology in {prefix_of(term.id) for term in terms} - CODE_PREFIXES.keys()
    }
    # A mapping set has no other way to mark a retired term than by its label.
    current = (term.id for term in terms if not term.name.startswith("obsolete "))
    known = {term_id for term_id in current if prefix_of(term_id) in pairs}
    for term_id, sort, key in (*_term_keys(terms), *_mapping_keys(mappings)):
        if key and term_id in known:
            pairs[prefix_of(term_id)][sort].append((key, term_id))
    return {name: {sort: grouped(p) for sort, p in sorts.items()} for name, sorts in pairs.items()}


def _term_keys(terms: Iterable[OntologyTerm]) -> Iterator[tuple[str, str, str]]:
    for term in terms:
        yield term.id, "label", word_set_key(term.name)
        yield from ((term.id, "xrefs", _id_key(xref)) for xref in term.xrefs)
        for scope, synonyms in term.synonyms.items():
            yield from ((term.id, scope, word_set_key(synonym)) for synonym in synonyms)


def _mapping_keys(mappings: Iterable[Mapping]) -> Iterator[tuple[str, str, str]]:
    for mapping in mappings:
        if mapping.predicate not in (BROAD, NARROW, RELATED):
            for one, other in (mapping.subject, mapping.object), (mapping.object, mapping.subject):
                yield one, "xrefs", _id_key(other)
                if mapping.predicate == EXACT:
                    yield one, "mapped", _id_key(other)


def _id_key(curie: str) -> str:
    prefix, _, local = curie.partition(":")
    if prefix not in CODE_PREFIXES:
        return curie
    key = code_key(CODE_PREFIXES[prefix], local)
    return key and f"{prefix}:{key}"
