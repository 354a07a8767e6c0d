"""``hkgdb vocabulary``: look at the concepts, and bring your own."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import msgspec

from hkgdb.core.concepts import CONCEPT_KINDS, ConceptKind
from hkgdb.core.errors import InputError, NotFoundError
from hkgdb.storage.files import StrPath, path_list
from hkgdb.vocabulary.concept import CODE_SYSTEMS, Concept
from hkgdb.vocabulary.current import current_vocabulary
from hkgdb.vocabulary.names import indexing_many_names
from hkgdb.vocabulary.store import (
    Changes,
    LinkChanges,
    UnreadConcepts,
    changing,
    read_changes,
    read_part,
    write_changes,
)
from hkgdb.vocabulary.vocabulary import Vocabulary

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class VocabularySummary:
    """``own_concepts`` counts those that the workspace's tables add or add to.

    ``releases`` has the version of each ontology and mapping set.
    """

    source: Literal["packaged", "extended", "replaced"]
    model_labelled: bool
    diseases: int
    symptoms: int
    drugs: int
    tests: int
    own_concepts: int
    releases: dict[str, str]
    digest: str


def show_vocabulary() -> VocabularySummary:
    """Which vocabulary is in force, and its size."""
    changes, vocabulary = read_part(UnreadConcepts), current_vocabulary()
    own = len(msgspec.json.decode(changes.concepts, type=list[msgspec.Raw]))
    extended = own or changes.imports
    diseases, symptoms, drugs, tests = map(vocabulary.count, CONCEPT_KINDS)
    return VocabularySummary(
        source="replaced" if changes.replaces else "extended" if extended else "packaged",
        model_labelled=not changes.replaces,
        diseases=diseases,
        symptoms=symptoms,
        drugs=drugs,
        tests=tests,
        own_concepts=own,
        releases=vocabulary.releases,
        digest=vocabulary.digest,
    )


def find_concepts(text: str) -> list[Concept]:
    """The concepts that a name, an abbreviation, a code or an ontology id may mean."""
    vocabulary = current_vocabulary()
    named = [concept for kind in CONCEPT_KINDS for concept in vocabulary.candidates(text, kind)]
    found = [*vocabulary.candidates(text), *named, *_by_id(vocabulary, text)]
    if not found:
        names = {concept.name for concept in vocabulary.concepts}
        raise NotFoundError.among("concept", text, names, "Add it with 'hkgdb vocabulary extend'.")
    return [one.listing({s: one.listed(s) for s in CODE_SYSTEMS}) for one in dict.fromkeys(found)]


def export_vocabulary(out: StrPath, *, core: bool = False) -> VocabularySummary:
    """Write the vocabulary in force as a table (CSV, TSV or Parquet) to edit and bring back.

    core:
        Only the core concepts and your own, each under the nearest of them.
    """
    import pyarrow as pa

    from hkgdb.storage.spreadsheet import check_table_path, write_table

    check_table_path(out)
    vocabulary = current_vocabulary()
    if core:
        listed = sorted(vocabulary.listed(), key=lambda one: CONCEPT_KINDS.index(one.kind))
        concepts = [_under_listed(one, vocabulary) for one in listed]
    with indexing_many_names():
        rows = [concept.row() for concept in (concepts if core else vocabulary.every())]
    write_table(pa.Table.from_pylist(rows), out)
    return show_vocabulary()


def extend_vocabulary(
    file: StrPath | Iterable[StrPath], *, kind: ConceptKind | None = None
) -> VocabularySummary:
    """Add tables of concepts, ontologies, SSSOM mappings or an Athena folder, all or none.

    A row with a known kind and name adds to that concept. An ontology or mapping set takes the
    place of an earlier one of its name. No record is taken away from a core concept.

    kind:
        What an ontology's terms are, where neither its prefix nor their names tell.
    """
    from hkgdb.api.vocabulary_files import extended_by

    if kind not in (None, *CONCEPT_KINDS):
        raise NotFoundError.among("kind", str(kind), CONCEPT_KINDS)
    if not (paths := path_list(file)):
        raise InputError("Give at least one file to extend the vocabulary with.")
    return _change(lambda old: extended_by(old, paths, kind))


def replace_vocabulary(file: StrPath) -> VocabularySummary:
    """Use a table's concepts and no others."""
    from hkgdb.api.vocabulary_files import table_concepts

    concepts = table_concepts(Path(file), Vocabulary())
    return _change(lambda old: replace(old, replaces=True, concepts=concepts, imports=(), found=()))


def reset_vocabulary(*, links: bool = False) -> VocabularySummary:
    """Go back to the packaged concepts. With ``links``, forget your edits to links too."""
    with changing():
        old = read_part(LinkChanges)
        write_changes(Changes() if links else Changes(added=old.added, removed=old.removed))
    return show_vocabulary()


def _by_id(vocabulary: Vocabulary, text: str) -> list[Concept]:
    linked = [vocabulary.match_term(text, kind) for kind in CONCEPT_KINDS]
    coded: list[Concept] = []
    for system in CODE_SYSTEMS:
        concepts, assertion = vocabulary.read_code(system, text)
        coded += concepts
        if assertion != "present":
            whose = "A relative" if assertion == "family" else "The patient"
            log.info("%s is a history code. %s had this in the past:", text, whose)
    return [*filter(None, linked), *coded]


def _under_listed(concept: Concept, vocabulary: Vocabulary) -> Concept:
    above = [one for one in vocabulary.ancestors(concept.key) if one.origin != "ontology"]
    implied = {wider for one in above for wider in vocabulary.ancestors(one.key)}
    parents = tuple(one.name for one in above if one not in implied)
    return concept if parents == concept.parents else replace(concept, parents=parents)


def _change(changed: Callable[[Changes], Changes]) -> VocabularySummary:
    with changing():
        write_changes(changed(read_changes()))
    return show_vocabulary()
