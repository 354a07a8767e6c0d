"""A set of concepts, their hierarchy, and how names, codes and ontology ids find them."""

import hashlib
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from hkgdb.core.concepts import CONCEPT_KINDS, KINDS, ConceptKind, Kind, concept_id, name_key
from hkgdb.core.errors import NotFoundError
from hkgdb.storage.cached import cached
from hkgdb.vocabulary.codes import enclosing_keys, is_sequela
from hkgdb.vocabulary.concept import CODE_PREFIXES, CODE_SYSTEMS, HISTORY_COLUMNS, Concept, Wording
from hkgdb.vocabulary.extension import joined
from hkgdb.vocabulary.layer import Layer, compiled
from hkgdb.vocabulary.links import EXACT, Link, LinkEdits, link_table, listed_links
from hkgdb.vocabulary.names import grouped, only, spelling_key, word_set_key
from hkgdb.vocabulary.prefixes import THESAURI, standard_curie

if TYPE_CHECKING:
    import pandas as pd

Key = tuple[str, str]  # A concept's kind and name.
Step = Callable[[Key], list[Concept]]
Value = TypeVar("Value")

_MOST_CODES = 1 << 16
_PAST = ("historical", "family")  # The assertions of ``HISTORY_COLUMNS``.


class CodeReading(NamedTuple):
    """What a code is about. ``assertion`` is "present", "historical" or "family"."""

    concepts: tuple[Concept, ...] = ()
    assertion: str = "present"


class Vocabulary:
    """``concepts`` laid over ``layers``, of which an earlier one has the say over a later one."""

    def __init__(
        self,
        concepts: Collection[Concept] = (),
        edits: LinkEdits | None = None,
        layers: Sequence[Layer] = (),
    ) -> None:
        self.layers = (Layer(compiled(concepts)), *layers) if concepts or not layers else layers
        self.edits = edits or LinkEdits()
        self._by_key: dict[Key, Concept | None] = {}
        self._read_code = lru_cache(_MOST_CODES)(self._reading)
        self._ancestors: dict[Key, list[Concept]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Vocabulary, ((), self.edits, self.layers)

    @cached_property
    def digest(self) -> str:
        """SHA-256 of what decides the concepts in a record: wordings, codes and parents."""
        return hashlib.sha256("".join(one.digest for one in self.layers).encode()).hexdigest()

    @property
    def releases(self) -> dict[str, str]:
        """The version of each ontology that it holds."""
        return {name: v for layer in reversed(self.layers) for name, v in layer.releases.items()}

    def derived(
        self, name: str, build: Callable[[], bytes], read: Callable[[memoryview], Value]
    ) -> Value:
        """Something made from this vocabulary, which is kept as a file beside it where it can be.

        ``name`` must change with the format, as in ``lexicon-2f1c``. See ``cached`` for the rest.
        """
        if not (folder := self.layers[0].folder):
            return read(memoryview(build()))
        return cached(folder / name, build, read)

    def get(self, kind: str, name: str) -> Concept | None:
        """The concept with this very name, in any letter case."""
        if (kind, name) not in self._by_key:
            wanted = concept_id(kind, name)
            parts = [part for layer in reversed(self.layers) for part in layer.find("id", wanted)]
            self._by_key[kind, name] = joined(*parts) if parts else None
        return self._by_key[kind, name]

    @cached_property
    def concepts(self) -> tuple[Concept, ...]:
        """The core's and the user's own diseases and symptoms. ``every`` gives the ontologies'."""
        return tuple(concept for concept in self.listed() if concept.kind in KINDS)

    def listed(self) -> list[Concept]:
        """The core's and the user's own concepts, of every kind."""
        wanted = [(layer, origin) for layer in reversed(self.layers) for origin in ("core", "own")]
        return self._whole(part for one, origin in wanted for part in one.find("origin", origin))

    def every(self, kinds: Collection[str] = CONCEPT_KINDS) -> list[Concept]:
        """All concepts of these kinds, which takes a second or two."""
        layers = reversed(self.layers)
        return self._whole(part for one in layers for k in kinds for part in one.find("kind", k))

    def count(self, kind: str) -> int:
        *upper, lowest = self.layers
        added = {concept_id(kind, part.name) for one in upper for part in one.find("kind", kind)}
        return lowest.count("kind", kind) + sum(not lowest.count("id", id_) for id_ in added)

    def names(self, kind: Kind) -> list[str]:
        """The names of ``concepts`` of one kind."""
        return [concept.name for concept in self.concepts if concept.kind == kind]

    def wordings(self, kinds: Collection[str] = KINDS) -> Iterator[Wording]:
        """All that is sought in text. Several concepts may share a wording.

        A layer takes a wording from those beneath it, but never from a core concept.
        """
        taken: set[str] = set()
        for layer in self.layers:
            parts = [part for kind in kinds for part in layer.find("kind", kind)]
            for part in parts:
                name = self._complete(part).name
                for wording in part.wordings():
                    if not (taken and name_key(wording.text) in taken) or self._is_under_core(part):
                        yield wording if name == part.name else wording._replace(concept=name)
            if layer is not self.layers[-1]:
                taken |= {name_key(one.text) for part in parts for one in part.wordings()}

    def parents(self, key: Key) -> list[Concept]:
        concept = self.get(*key)
        found = (self.get(key[0], name) for name in (concept.parents if concept else ()))
        return list(dict.fromkeys(filter(None, found)))

    def children(self, key: Key) -> list[Concept]:
        wanted = concept_id(*key)
        return self._whole(part for one in self.layers for part in one.find("parent", wanted))

    def ancestors(self, key: Key) -> list[Concept]:
        """What the concept is a subtype of, the nearest first. Unknown keys have none."""
        if key not in self._ancestors:
            self._ancestors[key] = self._reached(key, self.parents)
        return list(self._ancestors[key])

    def descendants(self, key: Key) -> list[Concept]:
        """The concept's subtypes, the nearest first."""
        return self._reached(key, self.children)

    def ancestry(self, kind: str, names: Iterable[str]) -> list[tuple[Concept, Concept]]:
        """Each child and parent on the ways from these concepts up to the roots."""
        return self._walk([(kind, name) for name in names], self.parents)

    def match(self, name: str, kind: ConceptKind | None = None) -> Concept | None:
        """The concept that ``name`` means; None if there is none, or if two fit equally well.

        Without a kind it is a disease or a symptom.
        """
        return only(self.candidates(name, kind))

    def candidates(self, name: str, kind: ConceptKind | None = None) -> list[Concept]:
        """The concepts that fit ``name`` at the strictest reading under which any does."""
        words, kinds = word_set_key(name), (kind,) if kind else KINDS
        fits = [
            (fit, part)
            for depth, layer in enumerate(self.layers)
            for part in layer.find("words", words)
            if part.kind in kinds and (fit := _fit(name, part, depth))
        ]
        best = min((fit for fit, _ in fits), default=None)
        return self._whole(part for fit, part in fits if fit == best)

    def match_code(self, system: str, code: str) -> tuple[Concept, ...]:
        """The concepts that a code says the patient has. A history code gives none."""
        concepts, assertion = self.read_code(system, code)
        return concepts if assertion == "present" else ()

    def read_code(self, system: str, code: str) -> CodeReading:
        """The concepts that list the code, or else the narrowest category that holds it.

        A combination code, such as nausea with vomiting, gives several. A code that was cut
        short gives a concept only if that concept lists all that is left of it.
        """
        if system not in CODE_SYSTEMS:
            raise NotFoundError.among("code system", system, CODE_SYSTEMS)
        return self._read_code(system, code)

    def _reading(self, system: str, code: str) -> CodeReading:
        keys = [f"{system}:{key}" for key in enclosing_keys(system, code)]
        readings = [found for layer in self.layers if (found := self._listed_under(layer, keys))]
        if not readings:
            return CodeReading()
        (concepts, assertion), *lower = readings
        if lower:
            others = [one for found in lower if found[1] == assertion for one in found.concepts]
            concepts = self._most_specific(concepts, others)
        if assertion == "present" and is_sequela(system, code):
            assertion = "historical"
        return CodeReading(concepts, assertion)

    def match_term(self, curie: str, kind: ConceptKind) -> Concept | None:
        """The one concept that has an exact link to the term, or that the code stands for."""
        term = standard_curie(curie) or curie.strip()
        found = self._term_owners(term, kind)
        prefix, _, code = term.partition(":")
        if not found and prefix in CODE_PREFIXES:
            found = [c for c in self.match_code(CODE_PREFIXES[prefix], code) if c.kind == kind]
        # A thesaurus has one id for a symptom and the disease of its name, so neither is exact.
        if not found and prefix in THESAURI:
            close = (part for layer in self.layers for part in layer.find("close", term))
            found = self._whole(part for part in close if part.kind == kind)
        return only(found)

    def links(self, kind: Kind, names: Iterable[str]) -> "pd.DataFrame":
        """The rows of ``Graph.links`` for the concepts with these names."""
        return link_table(link for name in names for link in self.links_of(kind, name))

    def links_of(self, kind: Kind, name: str) -> list[Link]:
        """The links that a concept lists, as the workspace has edited them."""
        concept, own = self.get(kind, name), concept_id(kind, name)
        edits = LinkEdits(*(edited.get(own, ()) for edited in self._edits_by_concept))
        links = edits.applied_to(listed_links(concept) if concept else ())
        return [link._replace(concept=name) for link in links]

    def contradicts(self, link: Link) -> bool:
        """Is it an exact link to a term that is another concept's, and would equate the two?"""
        owners = (one for kind in KINDS for one in self._term_owners(link.term, kind))
        return link.predicate == EXACT and any(concept_id(*o.key) != link.ends[0] for o in owners)

    def _complete(self, part: Concept) -> Concept:
        """What all layers say about a concept that one of them lists."""
        if len(self.layers) == 1:
            return part
        own = concept_id(part.kind, part.name)
        shared = sum(layer.count("id", own) for layer in self.layers) > 1
        return (shared and self.get(*part.key)) or part

    def _whole(self, parts: Iterable[Concept]) -> list[Concept]:
        return list(dict.fromkeys(map(self._complete, parts)))

    def _reached(self, key: Key, step: Step) -> list[Concept]:
        start = self.get(*key)
        return list(dict.fromkeys(to for _, to in self._walk([key], step) if to != start))

    def _walk(self, keys: Iterable[Key], step: Step) -> list[tuple[Concept, Concept]]:
        """Every step that leads on from these concepts, breadth first."""
        reached = list(dict.fromkeys(filter(None, (self.get(*key) for key in keys))))
        steps, seen = [], set(reached)
        for concept in reached:  # It grows as it is read.
            for other in step(concept.key):
                steps.append((concept, other))
                if other not in seen:
                    seen.add(other)
                    reached.append(other)
        return steps

    def _is_under_core(self, concept: Concept) -> bool:
        return concept.core or any(ancestor.core for ancestor in self.ancestors(concept.key))

    def _listed_under(self, layer: Layer, keys: list[str]) -> CodeReading | None:
        for key in keys:
            if parts := layer.find("codes", key):
                for column, assertion in zip(HISTORY_COLUMNS, _PAST, strict=True):
                    if getattr(parts[0], column) and (about := layer.find(column, key)):
                        return CodeReading(tuple(self._whole(about)), assertion)
                return CodeReading(tuple(self._whole(parts)))
        return None

    def _most_specific(
        self, upper: tuple[Concept, ...], lower: list[Concept]
    ) -> tuple[Concept, ...]:
        """An upper layer's reading of a code, and what it must not take away from a lower one's."""
        above = {concept: set(self.ancestors(concept.key)) for concept in (*upper, *lower)}
        kept = [*upper, *(c for c in lower if self._is_under_core(c) or above[c] & set(upper))]
        implied = {
            one for concept in kept for one in above[concept] if concept not in above.get(one, ())
        }
        return tuple(concept for concept in dict.fromkeys(kept) if concept not in implied)

    def _term_owners(self, term: str, kind: ConceptKind) -> list[Concept]:
        edited, exact = self._edits_by_term
        # A workspace may link concepts of its own graphs, which the vocabulary does not hold.
        added = [
            self.get(kind, link.concept) or Concept(kind, link.concept)
            for link in exact.get(term, ())
            if link.kind == kind
        ]
        for layer in self.layers:
            if parts := [
                part
                for part in layer.find("term", term)
                if part.kind == kind and (concept_id(kind, part.name), term) not in edited
            ]:
                return self._whole(
                    [*added, *(p for p in parts if p.origin != "ontology" or not added)]
                )
        return added

    @cached_property
    def _edits_by_concept(self) -> list[dict[str, tuple[Link, ...]]]:
        return [grouped((link.ends[0], link) for link in links) for links in self.edits]

    @cached_property
    def _edits_by_term(self) -> tuple[set[tuple[str, str]], dict[str, tuple[Link, ...]]]:
        """The ends of all edited links, and the exact links that the edits leave."""
        left = self.edits.applied_to(())
        return (
            {link.ends for links in self.edits for link in links},
            grouped((link.term, link) for link in left if link.predicate == EXACT),
        )


def _fit(name: str, concept: Concept, depth: int) -> tuple[int, ...] | None:
    """How well a concept that has the same words fits a name. The least is the best."""
    others, short = concept.other_names, concept.abbreviations
    readings: list[tuple[Callable[[str], str], Sequence[str]]] = [
        (name_key, [concept.name]),
        (name_key, others),
        (str.strip, short),
        (spelling_key, [concept.name]),
        (spelling_key, [*others, *short] if concept.origin != "ontology" else others),
        (word_set_key, [concept.name]),
        (word_set_key, others),
    ]
    for strictness, (key, texts) in enumerate(readings):
        if (wanted := key(name)) and wanted in map(key, texts):
            if concept.origin != "ontology":
                return key is word_set_key, 0, strictness, depth
            # Where two ontologies have a name, it means what it means in text.
            sought = any(key(wording.text) == wanted for wording in concept.wordings())
            return key is word_set_key, 1, not sought, strictness, concept.kind != "disease", -depth
    return None
