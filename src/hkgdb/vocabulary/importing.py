"""What a user's ontology, mappings or table add to a vocabulary.

None of them takes a record from a core concept: a code or wording that the vocabulary has stays
where it is, or goes to a subtype of the concept that had it.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from graphlib import CycleError, TopologicalSorter

from hkgdb.core.concepts import CONCEPT_KINDS, KINDS, ConceptKind, concept_id
from hkgdb.core.errors import InputError
from hkgdb.storage.cached import cached
from hkgdb.vocabulary.codes import code_key
from hkgdb.vocabulary.concept import CODE_PREFIXES, Concept
from hkgdb.vocabulary.extension import merged
from hkgdb.vocabulary.groupings import is_grouping
from hkgdb.vocabulary.layer import Layer, compiled
from hkgdb.vocabulary.links import BROAD, EXACT, NARROW
from hkgdb.vocabulary.names import indexing_many_names, keys_within, spelling_key
from hkgdb.vocabulary.packaged import build_folder, build_key
from hkgdb.vocabulary.prefixes import standard_curie
from hkgdb.vocabulary.safety import Prose, looser_synonyms
from hkgdb.vocabulary.terms import KIND_OF, Mapping, Ontology, OntologyTerm, is_rival, prefix_of
from hkgdb.vocabulary.vocabulary import Vocabulary


def term_concepts(
    ontology: Ontology, vocabulary: Vocabulary, kind: ConceptKind | None = None
) -> tuple[Concept, ...]:
    """A concept for each term: what it adds to one that the vocabulary has, or a new one.

    Where neither ``kind`` nor the ontology's prefix says what the terms are, a term has the kind
    of the concept that it names, or else that of its parents, or else that of most others.
    """
    with indexing_many_names():
        joining = _Joining(ontology, vocabulary, kind or KIND_OF.get(ontology.prefix))
        return merged(joining.concepts())


def vocabulary_of(sha256: str, read: Callable[[], Ontology]) -> Vocabulary:
    """One ontology's terms alone. They are read and compiled once for the file with this sum."""

    def build() -> bytes:
        ontology = read()
        concepts = term_concepts(ontology, Vocabulary())
        looser = looser_synonyms(ontology.terms, (w.text for c in concepts for w in c.wordings()))
        widened = (c.listing({"lay_terms": looser.get(c.curie or "", ())}) for c in concepts)
        return compiled(widened, {ontology.prefix: ontology.version or ""})

    folder = build_folder(f"{build_key()}-{sha256[:16]}")
    return Vocabulary(layers=[cached(folder / "concepts", build, partial(Layer, folder=folder))])


class _Joining:
    def __init__(self, ontology: Ontology, vocabulary: Vocabulary, kind: ConceptKind | None):
        self._vocabulary, self._kind = vocabulary, kind
        self._terms = _parents_first(ontology)
        self._prose = Prose(self._terms)
        capitalised = sum(term.name[0].isupper() for term in self._terms)
        self._all_capitalised = capitalised > 0.8 * len(self._terms)
        self._core = {
            spelling_key(wording.text): concept
            for concept in vocabulary.concepts
            if concept.core
            for wording in concept.wordings()
            if not wording.exact_case
        }
        self._labels = {spelling_key(term.name): term.id for term in reversed(self._terms)}
        self._of_term: dict[str, Concept] = {}
        self._above: dict[Concept, frozenset[Concept]] = {}
        self._taken: set[str] = set()

    def concepts(self) -> Iterator[Concept]:
        known = {term.id: self._known(term) for term in self._terms}
        kinds = Counter(concept.kind for concept, _ in known.values() if concept)
        usual = self._kind or max(kinds, key=kinds.__getitem__, default="disease")
        parts = [self._part(term, *known[term.id], usual) for term in self._terms]
        beneath = Counter(one for part in set(parts) for one in self._ancestors(part))
        return (replace(part, grouping=is_grouping(part.name, beneath[part])) for part in parts)

    def _known(self, term: OntologyTerm) -> tuple[Concept | None, bool]:
        """The concept that the term's id or label means, and whether the id does."""
        for kind in (self._kind,) if self._kind else KINDS:
            if concept := self._vocabulary.match_term(term.id, kind):
                return concept, True
        return self._vocabulary.match(term.name, self._kind), False

    def _part(
        self, term: OntologyTerm, known: Concept | None, by_id: bool, usual: ConceptKind
    ) -> Concept:
        parents = [self._of_term[id_] for id_ in term.parents if id_ in self._of_term]
        kinds = {parent.kind for parent in parents}
        kind = known.kind if known else kinds.pop() if len(kinds) == 1 else usual
        name = self._prose.uncapitalised(term.name) if self._all_capitalised else term.name
        if known and (by_id or self._is_same(term, known)):
            name = known.name
            # The core's place in the hierarchy has been reviewed, and no circle may arise.
            parents = [
                p for p in parents if not known.core and known not in {p, *self._ancestors(p)}
            ]
        else:
            if self._vocabulary.get(kind, name) or concept_id(kind, name) in self._taken:
                name = f"{name} ({term.id})"
            parents += [known] if known and known.core else []  # It had the name as a synonym.
        parents = [parent for parent in parents if parent.kind == kind]
        part = Concept(kind, name, parents=tuple(p.name for p in parents), origin="ontology")
        self._above[part] = self._ancestors(part).union(parents, *map(self._ancestors, parents))
        self._of_term[term.id] = part
        self._taken.add(concept_id(kind, name))
        is_new = part != known
        ids = {} if by_id else _listing(term.id, is_new)
        former = tuple(id_ for id_ in term.former_ids if not self._vocabulary.match_term(id_, kind))
        return part.listing({**ids, "former_terms": former, **self._wordings(term, part, is_new)})

    def _is_same(self, term: OntologyTerm, concept: Concept) -> bool:
        """A core concept's synonyms may be subtypes, so only its name counts."""
        named = not concept.core or spelling_key(concept.name) == spelling_key(term.name)
        free = concept_id(*concept.key) not in self._taken
        return named and free and not is_rival(term.id, concept.terms)

    def _ancestors(self, concept: Concept) -> frozenset[Concept]:
        if concept not in self._above:
            self._above[concept] = frozenset(self._vocabulary.ancestors(concept.key))
        return self._above[concept]

    def _wordings(
        self, term: OntologyTerm, part: Concept, is_new: bool
    ) -> dict[str, tuple[str, ...]]:
        lists: dict[str, list[str]] = {"synonyms": [], "abbreviations": [], "aliases": []}
        for text in term.names:
            key = spelling_key(text)
            free = self._labels.setdefault(key, term.id) == term.id
            if not free or self._vocabulary.candidates(text):
                continue
            column = self._prose.column(text, term.names)
            within = keys_within(key, self._core)
            if column and not all(c == part or c in self._above[part] for c in within):
                column = "aliases"  # In text it would hide a core concept that it is not under.
            if column:
                lists[column].append(text)
        sought = [text for text in lists["synonyms"] if text.lower() != part.name.lower()]
        # A name that is not listed as safe is an alias, whatever the lower layers say of it.
        if not is_new or len(sought) == len(lists["synonyms"]):
            lists["aliases"].append(part.name)
        return {column: tuple(texts) for column, texts in (lists | {"synonyms": sought}).items()}


def _parents_first(ontology: Ontology) -> list[OntologyTerm]:
    terms = {term.id: term for term in ontology.terms}
    try:
        order = TopologicalSorter({id_: t.parents for id_, t in terms.items()}).static_order()
        return [terms[id_] for id_ in order if id_ in terms]
    except CycleError as error:
        circle = " is a ".join(reversed(error.args[1][:6]))
        raise InputError(f"The ontology goes in a circle: {circle}. Remove one parent.") from None


def _listing(term: str, as_id: bool = False) -> dict[str, tuple[str, ...]]:
    """The columns for a term. A code is listed as an id only by the concept that it defines."""
    prefix, _, code = term.partition(":")
    if prefix not in CODE_PREFIXES or not code_key(CODE_PREFIXES[prefix], code):
        return {"terms": (term,)}
    return {CODE_PREFIXES[prefix]: (code,), "terms": (term,) if as_id else ()}


def mapped_concepts(mappings: Iterable[Mapping], vocabulary: Vocabulary) -> tuple[Concept, ...]:
    """The ids and codes that mappings give the concepts that have their other ends."""
    parts: list[Concept] = []
    given: set[str] = set()
    ids: dict[Concept, list[str]] = {}
    for known, new in _known_and_new(mappings):
        concept = None if prefix_of(known) in CODE_PREFIXES else _concept_of(known, vocabulary)
        if not concept or new in given or not standard_curie(new):
            continue
        owner, own = _concept_of(new, vocabulary), ids.setdefault(concept, [*concept.terms])
        refines = prefix_of(new) == "SNOMEDCT" and owner in vocabulary.ancestors(concept.key)
        if (refines or not owner) and not is_rival(new, own):
            given.add(new)
            own.append(new)
            part = Concept(concept.kind, concept.name, aliases=(concept.name,), origin="ontology")
            parts.append(part.listing(_listing(new)))
    return merged(parts)


def _known_and_new(mappings: Iterable[Mapping]) -> Iterator[tuple[str, str]]:
    """An exact match holds both ways. A code also means whatever is wider than it."""
    for one in mappings:
        for known, new, wider in (
            (one.subject, one.object, NARROW),
            (one.object, one.subject, BROAD),
        ):
            coded = one.predicate == wider and prefix_of(new) in CODE_PREFIXES
            if not one.negated and (one.predicate == EXACT or coded):
                yield known, new


def _concept_of(term: str, vocabulary: Vocabulary) -> Concept | None:
    return next(filter(None, (vocabulary.match_term(term, kind) for kind in CONCEPT_KINDS)), None)


def placed(concepts: Sequence[Concept], vocabulary: Vocabulary) -> Iterator[Concept]:
    """The user's concepts, each new one under whatever had its name, or had all of its codes."""
    for concept in concepts:
        if concept.origin != "own" or concept.parents or vocabulary.get(*concept.key):
            yield concept
            continue
        named = vocabulary.match(concept.name, concept.kind)
        parents = [named] if named else _holding_all_codes(concept, vocabulary)
        yield replace(concept, parents=tuple(parent.name for parent in parents))


def _holding_all_codes(concept: Concept, vocabulary: Vocabulary) -> list[Concept]:
    lines = [
        {
            one
            for c in vocabulary.match_code(system, code)
            for one in (c, *vocabulary.ancestors(c.key))
        }
        for system, codes in concept.codes.items()
        for code in codes
    ]
    shared = set.intersection(*filter(None, lines)) if any(lines) else set()
    implied = {parent for one in shared for parent in vocabulary.parents(one.key)}
    return sorted((c for c in shared - implied if c.kind == concept.kind), key=lambda c: c.name)
