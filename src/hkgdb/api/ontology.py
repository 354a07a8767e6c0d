"""``hkgdb ontology``: terms in Neo4j, and the links from concepts to them."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from hkgdb.api.link_edits import EditedLinks
from hkgdb.api.link_state import LinkState, editing_links
from hkgdb.api.ontology_files import ImportedOntology, import_file, read_file
from hkgdb.api.sharing import withheld_concepts
from hkgdb.core.concepts import ConceptKind, Kind, concept_id
from hkgdb.core.errors import InputError, NotFoundError, listing
from hkgdb.database.catalogue import find_loaded, loaded_graphs
from hkgdb.database.connection import Database, connect, without_cycle_collection
from hkgdb.database.ontologies import (
    OntologySource,
    read_mappings,
    read_terms,
    remove_source,
    sources,
    term_names,
)
from hkgdb.database.reading import read_graph
from hkgdb.database.schema import writing
from hkgdb.exports.sssom import check_sssom_path, write_sssom
from hkgdb.storage.files import StrPath, path_list
from hkgdb.vocabulary.current import current_vocabulary
from hkgdb.vocabulary.linking import Ambiguity, by_hierarchy, propose_links
from hkgdb.vocabulary.links import EXACT, Link
from hkgdb.vocabulary.prefixes import standard_curie
from hkgdb.vocabulary.rdf_terms import DEFAULT_BASE_IRI
from hkgdb.vocabulary.review import hand_out
from hkgdb.vocabulary.terms import prefix_of
from hkgdb.vocabulary.vocabulary import Vocabulary

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Coverage:
    """How many of a graph's concepts link to an imported term: at all, and exactly."""

    graph: str
    kind: Kind
    concepts: int
    linked: int
    exact: int


@dataclass(frozen=True)
class Candidate:
    """One of several terms that fit a concept equally well. None of them is linked."""

    kind: ConceptKind
    concept: str
    term: str
    label: str
    evidence: str


@dataclass(frozen=True)
class Linked:
    """``found`` counts the links beyond those of the vocabulary, the graphs and your edits."""

    found: int
    ambiguous: list[Candidate]
    coverage: list[Coverage]


@dataclass(frozen=True)
class ExportedLinks:
    out: Path
    links: int
    rejected: int


def import_(files: StrPath | Sequence[StrPath]) -> list[ImportedOntology | EditedLinks]:
    """Import ontologies (OBO, OWL, OBO Graphs JSON) and SSSOM files, each whole or not at all.

    Each takes the place of an earlier one of its name. An SSSOM file whose subjects are concepts,
    as ``export`` and ``link`` write them, is taken as your edits to the links.
    """
    paths = path_list(files)
    with without_cycle_collection():
        contents = [read_file(path) for path in paths]
    with connect() as db:
        return [import_file(db, *pair) for pair in zip(paths, contents, strict=True)]


def link(*, review: StrPath | None = None) -> Linked:
    """Link the vocabulary's and the loaded graphs' concepts to the imported terms.

    review:
        Write the ambiguous matches to this SSSOM file. Delete the wrong rows, and import it.
    """
    if review is not None:
        check_sssom_path(Path(review))
    with connect() as db:
        withheld = _withheld(db) if review is not None else set()
    with connect() as db, without_cycle_collection(), editing_links(db) as state:
        terms = read_terms(state.tx)
        if not terms:
            raise InputError("No ontology is imported. Run 'hkgdb ontology import FILE' first.")
        labels = {term.id: term.name for term in terms}
        concepts = list(state.concepts.values())
        found, ambiguous = propose_links(concepts, terms, read_mappings(state.tx), _settled(state))
        found = list(by_hierarchy(found, Vocabulary(layers=state.vocabulary.layers)))
        undecided = _undecided(ambiguous, state)
        if review is not None and undecided:
            shared = [one for one, _ in undecided if one.ends[0] not in withheld]
            _write(shared, [], Path(review), labels, DEFAULT_BASE_IRI)
        # Links of concepts that are not loaded now stay, for when their graph is.
        absent = [one for one in state.changes.found if one.ends[0] not in state.concepts]
        state = state.store(replace(state.changes, found=(*absent, *found)))
        return Linked(
            found=sum(one.ends in state.links for one in found),
            ambiguous=[Candidate(*one[:3], labels[one.term], why) for one, why in undecided],
            coverage=_coverage(state, labels),
        )


def export(
    out: StrPath, *, graph: str | None = None, base_iri: str = DEFAULT_BASE_IRI
) -> ExportedLinks:
    """Write the links as SSSOM, with those that you removed as negated rows.

    graph:
        Only the links of this loaded graph's concepts.
    base_iri:
        The start of the concepts' IRIs, as in ``hkgdb export``.
    """
    check_sssom_path(Path(out))
    with connect() as db:
        if graph is not None:
            find_loaded(db, graph)
        withheld = _withheld(db, graph)
        with db.transaction(read_only=True) as tx:
            state = LinkState.seen_by(tx)
            written = (*state.links.values(), *state.changes.removed)
            labels = term_names(tx, list({one.term for one in written}))
    covered = {concept_id(c.kind, c.name) for c in state.loaded if graph in c.graphs}
    wanted = (covered if graph else {one.ends[0] for one in written}) - withheld
    links, rejected = (
        [one for one in some if one.ends[0] in wanted]
        for some in (state.links.values(), state.changes.removed)
    )
    return _write(links, rejected, Path(out), labels, base_iri)


def inventory() -> list[OntologySource]:
    """The imported ontologies and mapping sets."""
    with connect() as db, db.transaction(read_only=True) as tx:
        return sources(tx)


def drop(name: str) -> OntologySource:
    """Remove an ontology or a mapping set, by its name in ``inventory``. Links stay."""
    with connect() as db, writing(db) as tx:
        known = {source.name: source for source in sources(tx)}
        if name not in known:
            raise NotFoundError.among("imported ontology or mapping set", name, known)
        remove_source(tx, known[name])
    return known[name]


def _withheld(db: Database, graph: str | None = None) -> set[str]:
    """The concepts that too few of a private graph's patients have for a file to name them."""
    private = [
        g.name for g in loaded_graphs(db) if g.provenance.private and graph in (None, g.name)
    ]
    withheld = {id_ for name in private for id_ in withheld_concepts(read_graph(db, name))}
    if graph is None:  # These are written whatever is loaded, so a gap would tell.
        withheld -= {concept_id(*concept.key) for concept in current_vocabulary().concepts}
    return withheld


def _settled(state: LinkState) -> list[Link]:
    """The links that no earlier run found, so that each run starts afresh."""
    found = {one.ends for one in state.changes.found} - {one.ends for one in state.changes.added}
    return [one for ends, one in state.links.items() if ends not in found]


def _undecided(ambiguous: Iterable[Ambiguity], state: LinkState) -> list[tuple[Link, str]]:
    rejected = {one.ends for one in state.changes.removed}
    return [
        (candidate, match.evidence)
        for match in ambiguous
        for candidate in match.candidates
        if candidate.ends not in rejected
    ]


def _coverage(state: LinkState, labels: dict[str, str]) -> list[Coverage]:
    total, linked, exact = (Counter[tuple[str, Kind]]() for _ in range(3))
    for concept in state.loaded:
        predicates = {one.predicate for one in concept.links if one.term in labels}
        for graph in concept.graphs:
            total[graph, concept.kind] += 1
            linked[graph, concept.kind] += bool(predicates)
            exact[graph, concept.kind] += EXACT in predicates
    return [Coverage(*key, total[key], linked[key], exact[key]) for key in sorted(total)]


def _write(
    links: list[Link], rejected: list[Link], out: Path, labels: dict[str, str], base_iri: str
) -> ExportedLinks:
    unknown = {one for one in (*links, *rejected) if not standard_curie(one.term)}
    if unknown:
        prefixes = listing(sorted({prefix_of(one.term) for one in unknown}))
        log.warning(
            "Left out %d links, since no namespace is known for %s.", len(unknown), prefixes
        )
    links, rejected = ([one for one in some if one not in unknown] for some in (links, rejected))
    write_sssom(
        links, out, rejected=rejected, labels=labels, handout_id=hand_out(links), base_iri=base_iri
    )
    return ExportedLinks(out, len(links), len(rejected))
